"""The two ways to start a kernel: confined by Landlock, or with the instructor's privileges."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import psutil

from autograder.course.sandbox import visibility
from autograder.course.sandbox.availability import (
    SandboxError,
    SandboxUnavailableError,
    require_confinement,
)
from autograder.course.sandbox.limits import Limits
from autograder.course.sandbox.session import START_TIMEOUT_SECONDS, KernelSession
from autograder.course.sandbox.standalone import kill_process_tree


class LandlockSandbox:
    """Forks each kernel from one preloaded server, which forks of the grader can share."""

    def __init__(self, limits: Limits, private_paths: Sequence[Path]) -> None:
        require_confinement()
        self._limits = limits
        self._homes = Path(tempfile.mkdtemp(prefix="riskclust-")).resolve()
        self._control, child_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with child_socket:
            self._server = subprocess.Popen(
                _build_python_command("linux.fork_server", str(child_socket.fileno())),
                env=visibility.build_environment(str(self._homes), private_paths),
                cwd="/",
                pass_fds=[child_socket.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=(log := tempfile.TemporaryFile()),  # noqa: SIM115
                start_new_session=True,
            )
        self._log = log
        assert self._server.stdin
        with self._server.stdin as pipe:
            pipe.write(
                json.dumps(visibility.list_visible_paths(private_paths), default=str).encode()
            )

    def prepare_kernels(self, libraries: Sequence[str] = ()) -> None:
        """Preload `libraries` for later kernels. Raise `SandboxUnavailableError` if none starts."""
        try:
            with self.open_session({}, [], libraries):
                pass
        except OSError as error:
            self._log.seek(0)
            log_lines = self._log.read().decode(errors="replace").strip().splitlines()
            raise SandboxUnavailableError(log_lines[-1] if log_lines else str(error)) from error

    @contextlib.contextmanager
    def open_session(
        self, files: Mapping[str, Path], library_names: list[str], libraries: Sequence[str]
    ) -> Iterator[KernelSession]:
        """Start a kernel with `files`. It guards `library_names` and preloads `libraries`."""
        limits = _extend_disk_limit(files, self._limits)
        request = json.dumps({"libraries": libraries, "limits": asdict(limits)}).encode()
        grader_socket, child_socket = socket.socketpair()
        with grader_socket:
            with child_socket:
                socket.send_fds(self._control, [request], [child_socket.fileno()])
            session = KernelSession(grader_socket, limits)
            session.start(files, library_names)
            yield session

    def close(self) -> None:
        """Stop the server, and wait until every process in the sandbox has ended."""
        self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._server.wait()
        self._log.close()
        shutil.rmtree(self._homes, ignore_errors=True)


class UnconfinedSandbox:
    """Starts a new interpreter for each kernel. It works on every operating system."""

    def __init__(self, limits: Limits, private_paths: Sequence[Path]) -> None:
        self._limits, self._private_paths = limits, private_paths
        self._running: set[psutil.Popen] = set()

    def prepare_kernels(self, libraries: Sequence[str] = ()) -> None:
        """Do nothing: these kernels share no state."""

    @contextlib.contextmanager
    def open_session(
        self, files: Mapping[str, Path], library_names: list[str], libraries: Sequence[str]
    ) -> Iterator[KernelSession]:
        limits = _extend_disk_limit(files, self._limits)
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            process = psutil.Popen(
                _build_python_command("standalone"),
                env=visibility.build_environment(home, self._private_paths),
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            self._running.add(process)
            try:
                with _accept_kernel_connection(listener, process) as channel:
                    session = KernelSession(
                        channel, limits, lambda: self._is_over_memory_limit(process)
                    )
                    session.start(files, library_names)
                    yield session
            finally:
                self._running.discard(process)
                _kill_kernel(process, home)

    def close(self) -> None:
        for process in list(self._running):
            kill_process_tree(process)

    def _is_over_memory_limit(self, process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            processes = [process, *process.children(recursive=True)]
            return sum(member.memory_info().rss for member in processes) > self._limits.memory
        return False


type Sandbox = LandlockSandbox | UnconfinedSandbox


def _extend_disk_limit(files: Mapping[str, Path], limits: Limits) -> Limits:
    """Return `limits` with the total size of `files` added to the disk limit."""
    return replace(limits, disk=limits.disk + sum(path.stat().st_size for path in files.values()))


def _build_python_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]


def _accept_kernel_connection(listener: socket.socket, process: psutil.Popen) -> socket.socket:
    """Send `process` the port and a password, and return its authenticated connection."""
    password = secrets.token_hex(16)
    with process.stdin:
        process.stdin.write(f"{listener.getsockname()[1]} {password} {os.getpid()}\n".encode())
    listener.settimeout(1)
    for _ in range(START_TIMEOUT_SECONDS):
        with contextlib.suppress(TimeoutError):
            channel = listener.accept()[0]
            channel.settimeout(START_TIMEOUT_SECONDS)
            if channel.recv(len(password)) == password.encode():
                return channel
            channel.close()
        if process.poll() is not None:
            break
    raise SandboxError("the kernel did not start")


def _kill_kernel(process: psutil.Popen, home: str) -> None:
    """Kill the kernel and its descendants. Detached ones are identified by their HOME, `home`."""
    started = process.create_time()
    kill_process_tree(process)
    process.wait()
    for other in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if other.create_time() >= started and other.environ().get("HOME") == home:
                other.kill()
