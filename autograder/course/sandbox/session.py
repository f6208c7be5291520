"""The grader's connection to a kernel. Replies are validated, as student code can forge them."""

import base64
import contextlib
import json
import secrets
import signal
import socket
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from autograder.course.sandbox.availability import SandboxError
from autograder.course.sandbox.limits import (
    MAX_CELL_IMAGE_LENGTH,
    MAX_CELL_TEXT_LENGTH,
    MAX_REPLY_BYTES,
    MB,
    Limits,
    is_timed_out,
)

START_TIMEOUT_SECONDS = 300  # libraries may load first, on a busy machine
_GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.2
_MAX_NAMES = 50  # in each list of a reply
_STOP_MESSAGES = {
    "time": "ran past the time limit of {seconds:g} seconds",
    "input": "waited for input(), and nobody can type during grading",
    "exit": "exited Python",
    "crash": "crashed Python",
    "memory": "ran out of memory",
    "disk": "wrote or opened too many files",
    "processes": "started too many processes",
}
_RECOVERABLE_STOPS = ("", "time", "input", "exit")


@dataclass
class KernelReply:
    """The result of one request."""

    stop_message: str = ""  # why the code was stopped, as a phrase to follow "It"
    is_kernel_lost: bool = False  # whether the kernel has ended, or cannot run later cells
    is_timed_out: bool = False  # whether it was interrupted at the time limit
    error: str = ""  # the name of the exception raised
    message: str = ""
    code: str = ""  # the student's line that raised it
    line: int = 0  # the line of the instructor's cell that raised it
    instructor_stderr: str = ""  # the first text that the instructor's code wrote to stderr
    outputs: list[tuple[str, str]] = field(default_factory=list)  # stdout, stderr or image
    value: Any = None
    number: float | None = None
    is_builtin_number: bool = False  # whether the number was a built-in int or float
    missing_paths: list[str] = field(default_factory=list)  # that student code could not reach
    fallback_paths: list[str] = field(default_factory=list)  # files that replace such paths
    changed_names: list[str] = field(default_factory=list)  # rebound during an instructor's cell
    suspect_classes: list[str] = field(default_factory=list)  # equal to several different values

    @property
    def failed(self) -> bool:
        return bool(self.stop_message or self.error)

    @property
    def failure_message(self) -> str:
        """A description of the failure, as a phrase to follow "It"."""
        if self.stop_message or not self.error:
            return self.stop_message
        location = f", at `{self.code}`" if self.code else ""
        return f"raised {self.error}{': ' if self.message else ''}{self.message}{location}"


class KernelSession:
    """One running kernel, which handles one request at a time."""

    def __init__(
        self,
        channel: socket.socket,
        limits: Limits,
        is_over_memory_limit: Callable[[], bool] = lambda: False,
    ) -> None:
        self._channel, self._limits = channel, limits
        self._is_over_memory_limit = is_over_memory_limit
        self._pid = 0  # the kernel's, once it is ready

    def start(self, files: Mapping[str, Path], library_names: list[str]) -> None:
        """Copy `files` into the kernel's working directory. `library_names` are for its `Guard`."""
        sizes = {name: path.stat().st_size for name, path in files.items()}
        limits = {"seconds": self._limits.seconds, "disk": self._limits.disk}
        with contextlib.suppress(ConnectionError):  # it has ended, and may have sent the reason
            self._send_message(
                {"files": sizes, "library_names": library_names, **limits}, START_TIMEOUT_SECONDS
            )
            for name, path in files.items():
                with path.open("rb") as file:
                    self._channel.sendall(file.read(sizes[name]))
        response = self._receive_message(START_TIMEOUT_SECONDS)
        if not response.get("ready"):
            raise SandboxError(response.get("fault", "the kernel did not start"))
        self._pid = response["ready"]

    def send_request(self, request: Mapping[str, Any]) -> KernelReply:
        """Send `request` and return its reply. An invalid reply counts as a crash."""
        request_id, seconds = secrets.token_hex(8), self._limits.seconds + _GRACE_SECONDS
        try:
            self._send_message({**request, "request_id": request_id}, seconds)
            response = self._receive_message(seconds)
            if response.get("request_id") == request_id:
                return self._validate_reply(response)
            return self._build_termination_reply(response)
        except OSError, ValueError, TypeError, ArithmeticError, AttributeError, RecursionError:
            return self._build_termination_reply({})

    def _send_message(self, message: Mapping[str, Any], seconds: float) -> None:
        self._channel.settimeout(seconds)
        self._channel.sendall(json.dumps(message).encode() + b"\n")

    def _receive_message(self, seconds: float) -> dict[str, Any]:
        start_time, start_cpu_seconds, data = time.monotonic(), None, bytearray()
        self._channel.settimeout(_POLL_SECONDS)
        while not data.endswith(b"\n"):
            try:
                chunk = self._channel.recv(MB // 16)
            except TimeoutError:
                if self._is_over_memory_limit():
                    return {"stopped": "memory"}
            else:
                data += chunk
                if not chunk or len(data) > MAX_REPLY_BYTES:
                    return {}
            elapsed = time.monotonic() - start_time
            if elapsed > _POLL_SECONDS and not data.endswith(b"\n"):
                cpu_seconds = self._measure_cpu_seconds()  # most replies come too soon to need this
                start_cpu_seconds = cpu_seconds if start_cpu_seconds is None else start_cpu_seconds
                if is_timed_out(seconds, elapsed, cpu_seconds - start_cpu_seconds):
                    return {"stopped": "time"}
        return json.loads(data.partition(b"\n")[0])

    def _measure_cpu_seconds(self) -> float:
        with contextlib.suppress(psutil.Error):
            return sum(psutil.Process(self._pid).cpu_times()[:2]) if self._pid else 0.0
        return 0.0

    def _build_termination_reply(self, response: dict[str, Any]) -> KernelReply:
        status = response.get("status")
        if not isinstance(status, int):
            message = self._describe_stop(response.get("stopped", "crash"))
        elif status >= 0:
            message = self._describe_stop("exit")
        else:
            message = f"{self._describe_stop('crash')} ({signal.strsignal(-status)})"
        return KernelReply(message, is_kernel_lost=True)

    def _describe_stop(self, stop: str) -> str:
        template = _STOP_MESSAGES.get(stop, _STOP_MESSAGES["crash"])
        return template.format(seconds=self._limits.seconds)

    def _validate_reply(self, response: dict[str, Any]) -> KernelReply:
        stop, number = response.get("stopped", ""), response.get("number")
        error, message, code, instructor_stderr = (
            replace_invalid_unicode(response.get(name, ""))[:500]
            for name in ("error", "message", "code", "instructor_stderr")
        )
        return KernelReply(
            stop_message=self._describe_stop(stop) if stop else "",
            is_kernel_lost=stop not in _RECOVERABLE_STOPS,
            is_timed_out=stop == "time",
            error=error,
            message=message,
            code=code,
            line=int(response.get("line", 0)),
            instructor_stderr=instructor_stderr,
            outputs=_validate_outputs(response.get("outputs", [])),
            value=response.get("value"),
            number=None if number is None else float(number),
            is_builtin_number=bool(response.get("builtin")),
            missing_paths=_clean_names(response.get("missing_paths", [])),
            fallback_paths=_clean_names(response.get("fallback_paths", [])),
            changed_names=_clean_names(response.get("changed_names", [])),
            suspect_classes=_clean_names(response.get("suspect_classes", [])),
        )


def replace_invalid_unicode(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def _clean_names(names: list[str]) -> list[str]:
    return [replace_invalid_unicode(name)[:500] for name in names[:_MAX_NAMES]]


def normalize_base64(text: str) -> str:
    """Re-encode `text`, so that it contains only base64 characters."""
    return base64.b64encode(base64.b64decode(text)).decode()


def _validate_outputs(outputs: list[list[str]]) -> list[tuple[str, str]]:
    length = sum(len(content) for _, content in outputs)
    max_length = 2 * MAX_CELL_TEXT_LENGTH + MAX_CELL_IMAGE_LENGTH
    if length > max_length:
        raise ValueError(f"outputs must have at most {max_length} characters; got {length}")
    return [
        (kind, normalize_base64(content))
        if kind == "image"
        else ("stderr" if kind == "stderr" else "stdout", replace_invalid_unicode(content))
        for kind, content in outputs
    ]
