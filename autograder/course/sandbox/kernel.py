"""The kernel in the student's process. Each request and each reply is one line of JSON."""

import ast
import base64
import builtins
import contextlib
import errno
import getpass
import linecache
import marshal
import numbers
import os
import random
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from json import dumps, loads
from pathlib import Path
from time import monotonic, perf_counter, process_time
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np
import numpy.random

from autograder.course.sandbox.cells import STUDENT_FILE, TEST_FILE, CellEvaluator, compile_cell
from autograder.course.sandbox.colab import install_colab_stub
from autograder.course.sandbox.guard import Guard
from autograder.course.sandbox.libraries import LIBRARIES_KEY, SOLVER_LIBRARIES, load_modules
from autograder.course.sandbox.limits import is_timed_out, measure_disk_usage
from autograder.course.sandbox.path_fallback import PATH_FALLBACK
from autograder.course.sandbox.shell import Shell, Stream
from autograder.parser.json_values import record_calls, to_json_value

type Message = dict[str, Any]
_MIN_DISK_CHECK_SECONDS = 0.001  # a faster request cannot have filled the disk
_ALARM_INTERVAL_SECONDS = 0.1
_RESOURCE_BY_ERRNO = {
    errno.ENOSPC: "disk",
    errno.EFBIG: "disk",
    errno.EMFILE: "disk",
    errno.EAGAIN: "processes",
    errno.ENOMEM: "memory",
}


# The names of these two exceptions appear in a graded notebook's error output.
class OutOfTime(BaseException):
    """The cell ran past its time limit."""


class NoKeyboard(BaseException):
    """The cell asked for keyboard input, which is unavailable during grading."""


class Kernel:
    """Runs the cells of one notebook. A request's "do" names a public method other than `serve`."""

    def __init__(self) -> None:
        self._shell = Shell.start()
        self._namespace = self._shell.user_ns
        self._capture = self._shell.capture
        self._streams = Stream(self._capture, "stdout", 1), Stream(self._capture, "stderr", 2)
        self._inputs = [""]
        self._evaluator = CellEvaluator()
        self._previous_callables = _filter_callables(vars(builtins))  # the last one of each name
        self._shell.transform_cell("x = 1")  # the first call compiles the tokenizer's patterns

    def serve(self, channel: socket.socket) -> None:
        """Initialize the session from the first message, then handle requests until end of file."""
        requests, pid, getpid = channel.makefile("rb"), os.getpid(), os.getpid
        self._initialize_session(requests, **loads(requests.readline()))
        channel.sendall(dumps({"ready": pid}).encode() + b"\n")
        for line in requests:
            request = loads(line)
            request_id = request.pop("request_id")
            start_time = perf_counter()
            reply = self._handle_request(getattr(self, request.pop("do")), request)
            # The supervisor would find this too, but perhaps during a later cell.
            if (
                perf_counter() - start_time > _MIN_DISK_CHECK_SECONDS
                and measure_disk_usage(self._working_directory.parent) > self._max_disk_bytes
            ):
                reply = {"stopped": "disk"}
            if getpid() != pid:  # the cell forked, and this is the child
                os._exit(0)
            reply |= PATH_FALLBACK.pop_report()
            channel.sendall(dumps({**reply, "request_id": request_id}).encode() + b"\n")

    def configure(self, redirect_paths: bool, use_event_loop: bool) -> Message:
        """Set how later cells run. `redirect_paths` also provides `google.colab`."""
        self._evaluator.always_use_event_loop = use_event_loop
        PATH_FALLBACK.redirect = redirect_paths
        if redirect_paths:
            install_colab_stub(self._working_directory, self._file_names)
        return {}

    def run_cell(self, source: str) -> Message:
        """Run a cell that the student wrote."""
        name = f"{STUDENT_FILE} {self._add_to_history(source)}>"
        self._previous_callables |= _filter_callables(self._namespace)
        python = self._shell.transform_cell(source)
        linecache.cache[name] = (len(python), None, python.splitlines(keepends=True), name)
        tree = ast.parse(python, name)
        PATH_FALLBACK.add_code(tree)
        compiled = compile_cell(tree, python, name)
        self._shell.display_value(self._evaluator.evaluate(compiled, self._namespace))
        return {}

    def run_statements(self, statements: list[str]) -> Message:
        """Run every statement even if one fails, then raise the first error."""
        first_error = None
        for statement in statements:
            try:
                self.run_cell(statement)
            except Exception as error:
                if _describe_error(error)["stopped"]:
                    raise
                first_error = first_error or error
        if first_error:
            raise first_error
        return {}

    def run_instructor_cell(self, code: str, defines: list[str]) -> Message:
        """Run an instructor's cell. `code` is marshaled, so its source never enters this process.

        `defines` lists the names that the cell defines or imports.
        """
        self._add_to_history("")
        self._guard.restore_libraries()
        self._guard.discard_names(defines)
        try:
            value = self._run_with_directory_fallback(marshal.loads(base64.b64decode(code)))
            changed_names = self._guard.get_changed_names()
        finally:
            self._guard.record_names(defines)
        self._shell.display_value(value)
        return _extract_score(value) | {"changed_names": changed_names}

    def read_variables(self, names: list[str]) -> Message:
        return {"value": {name: to_json_value(self._namespace.get(name)) for name in names}}

    def call_function(self, name: str, cases: list[list[Any]]) -> Message:
        """Call the student's function `name` on each of `cases`.

        If a call fails, retry it with shadowed functions restored: the student may have written
        `max = 5` or `wcss = wcss(Z)`.
        """
        results = record_calls(self._namespace.get(name), cases)
        callables = _filter_callables(self._namespace)
        reused = (self._namespace.keys() & self._previous_callables.keys()) - callables.keys()
        if reused and not _has_returned(results):
            data = {other: self._namespace[other] for other in reused}
            self._namespace |= {other: self._previous_callables[other] for other in reused}
            try:
                retried = record_calls(self._namespace.get(name), cases)
            finally:
                self._namespace |= data
            results = retried if _has_returned(retried) else results
        libraries = _trace_library_calls(self._namespace.get(name), cases[:1])
        return {"value": {name: results, LIBRARIES_KEY: libraries}}

    def retire_variables(self, names: list[str]) -> Message:
        """Move `names` to the builtins, so that they are no longer answers but remain usable."""
        for name in self._namespace.keys() & names:
            value = self._namespace.pop(name)
            if name not in self._builtin_names:
                setattr(builtins, name, value)
        return {}

    def probe_comparisons(self) -> Message:
        return {"suspect_classes": self._guard.equality.find_suspect_classes()}

    def list_modules(self) -> Message:
        return {"value": list(sys.modules)}

    def _run_with_directory_fallback(self, cell: Any) -> Any:
        """Run `cell`. If a file is missing after a student's `chdir`, change back and retry."""
        try:
            return self._evaluator.evaluate(cell, self._namespace, self._guard.start_cell())
        except FileNotFoundError:
            if self._working_directory.samefile(os.curdir):
                raise
        os.chdir(self._working_directory)
        return self._evaluator.evaluate(cell, self._namespace, self._guard.start_cell())

    def _add_to_history(self, source: str) -> int:
        """Append `source` to IPython's history, which some tests read. Return its 1-based index."""
        self._namespace.update(In=self._inputs, _ih=self._inputs, _i=self._inputs[-1])
        self._inputs.append(source)
        return len(self._inputs) - 1

    def _initialize_session(
        self,
        stream: BinaryIO,
        files: dict[str, int],
        library_names: list[str],
        seconds: float,
        disk: int,
    ) -> None:
        """Copy `files`, whose values are sizes, from `stream`, and prepare the interpreter."""
        directory = Path.home() / "work"
        directory.mkdir()
        os.chdir(directory)
        self._working_directory, self._file_names = directory, list(files)
        for name, size in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(stream.read(size))
        with Path(os.devnull).open("r+b") as devnull:
            for descriptor in range(3):
                os.dup2(devnull.fileno(), descriptor)
        load_modules(name.partition(".")[0] for name in library_names)
        sys.path.insert(0, str(directory))
        sys.dont_write_bytecode = True
        random.seed(0)  # a regrade gives the same marks
        np.random.seed(0)
        builtins.input = getpass.getpass = _reject_input
        vars(builtins)["get_ipython"] = self._shell.get_ipython
        self._builtin_names = set(vars(builtins))
        self._guard = Guard(self._namespace, library_names)
        self._timeout_seconds, self._max_disk_bytes = seconds, disk
        PATH_FALLBACK.start(directory, files)

    def _handle_request(self, action: Callable[..., Message], arguments: dict[str, Any]) -> Message:
        self._capture.clear()
        sys.stdout, sys.stderr = self._streams
        depth = sys.getrecursionlimit()
        try:
            with _enforce_timeout(self._timeout_seconds):
                try:
                    reply = action(**arguments)
                    if self._capture.error:
                        raise self._capture.error
                finally:
                    self._guard.restore_builtins()
                    sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))
                    instructor_stderr = self._capture.instructor_stderr.strip()
                    self._shell.events.trigger("post_execute")  # shows any figures
        except BaseException as error:
            return {**_describe_error(error), "outputs": self._capture.outputs}
        return {**reply, "outputs": self._capture.outputs, "instructor_stderr": instructor_stderr}


@contextlib.contextmanager
def _enforce_timeout(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` after `seconds`, except on Windows.

    The grader kills a kernel that continues to run.
    """

    def interrupt(*_: object) -> None:
        if is_timed_out(seconds, monotonic() - start_time, process_time() - start_cpu_time):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise OutOfTime

    if sys.platform == "win32":
        yield
        return
    start_time, start_cpu_time = monotonic(), process_time()
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds, _ALARM_INTERVAL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _filter_callables(namespace: dict[str, Any]) -> dict[str, Any]:
    """Return the public callables and modules in `namespace`, whose names students often reuse."""
    return {
        name: value
        for name, value in namespace.items()
        if not name.startswith("_") and (callable(value) or isinstance(value, ModuleType))
    }


def _trace_library_calls(function: object, cases: list[list[Any]]) -> list[str]:
    """Call `function` on `cases`, and return the `SOLVER_LIBRARIES` that it enters."""
    entered = set()
    if watched := sys.modules.keys() & SOLVER_LIBRARIES:
        sys.setprofile(lambda frame, *_: entered.add(frame.f_globals.get("__name__")))
        try:
            record_calls(function, cases)
        finally:
            sys.setprofile(None)
    return sorted(watched & {str(module).partition(".")[0] for module in entered})


def _has_returned(results: Any) -> bool:
    call_records = results.get("calls") if isinstance(results, dict) else None
    return bool(call_records and all("returned" in call for call in call_records))


def _reject_input(*_: object, **__: object) -> str:
    raise NoKeyboard


def _extract_score(value: Any) -> Message:
    """Return the reply fields for the score that a test cell's final value represents."""
    if isinstance(value, bool | np.bool_) or type(value).__name__.startswith("Boolean"):
        return {} if value else {"number": 0.0}
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        return {"number": float(value), "builtin": type(value) in (int, float)}  # type: ignore[arg-type]
    return {}


def _describe_error(error: BaseException) -> Message:
    kinds = {OutOfTime: "time", NoKeyboard: "input", SystemExit: "exit", MemoryError: "memory"}
    stopped = next((reason for kind, reason in kinds.items() if isinstance(error, kind)), "")
    if isinstance(error, OSError):
        stopped = _RESOURCE_BY_ERRNO.get(error.errno or 0, "")
    if stopped == "memory":  # building a longer reply could fail too
        return {"stopped": stopped}
    locations = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    student_lines = [
        linecache.getline(*location)
        for location in locations
        if location[0].startswith(STUDENT_FILE)
    ]
    syntax = isinstance(error, SyntaxError) and error.text
    return {
        "stopped": stopped,
        "error": type(error).__name__,
        "message": str(getattr(error, "msg", error) if syntax else error)[:500],
        "code": str(syntax or (student_lines[-1] if student_lines else "")).strip()[:200],
        "line": next((line for name, line in locations if name == TEST_FILE), 0),
    }
