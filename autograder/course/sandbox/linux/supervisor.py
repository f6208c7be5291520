"""Enforces the limits on one student's processes from a separate process.

The supervisor traces them, so it sees each new process or thread before that runs, and Linux kills
them all if the supervisor is killed. See ptrace(2).
"""

import contextlib
import os
import select
import signal
import socket
import time
from collections.abc import Iterable
from pathlib import Path

from autograder.course.sandbox.limits import Limits, measure_disk_usage
from autograder.course.sandbox.linux.libc import call_libc
from autograder.course.sandbox.linux.seccomp import handle_signal_request

_POLL_SECONDS = 0.1
_CONT, _SEIZE, _LISTEN = 7, 0x4206, 0x4208
_PTRACE_OPTIONS = 0x10000E  # PTRACE_O_TRACEFORK, TRACEVFORK, TRACECLONE and EXITKILL
_EVENT_STOP = 128
_WAIT_ALL = 0x40000000  # __WALL
_PR_SET_CHILD_SUBREAPER = 36

type Termination = dict[str, object]  # why the kernel ended, as `KernelSession` reads it


class Supervisor:
    """The parent and tracer of one kernel."""

    def __init__(self, kernel: int, home: Path, limits: Limits) -> None:
        self._kernel, self._home, self._limits = kernel, home, limits
        self._tasks = {kernel}  # processes and threads, until they are reaped
        call_libc("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        call_libc("ptrace", _SEIZE, kernel, 0, _PTRACE_OPTIONS)

    def watch_kernel(self, signal_listener: int, sockets: Iterable[socket.socket]) -> Termination:
        """Wait until the kernel ends, exceeds a limit, or the grader closes one of `sockets`."""
        wakeup_reader, wakeup_writer = os.pipe2(os.O_NONBLOCK)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wakeup_writer, warn_on_full_buffer=False)
        events = select.poll()
        events.register(wakeup_reader, select.POLLIN)
        events.register(signal_listener, select.POLLIN)
        for connection in sockets:
            events.register(connection, select.POLLRDHUP)
        next_check_time = time.monotonic() + _POLL_SECONDS
        while not (termination := self._resume_stopped()):
            for source, event in events.poll(_POLL_SECONDS * 1000):
                if source == wakeup_reader:
                    os.read(wakeup_reader, 4096)
                elif source != signal_listener:
                    return {}
                elif event & select.POLLIN:
                    handle_signal_request(signal_listener, _is_allowed_target)
            if time.monotonic() > next_check_time:
                if limit := self._find_exceeded_limit():
                    return {"stopped": limit}
                next_check_time = time.monotonic() + _POLL_SECONDS
        return termination

    def kill_all(self) -> None:
        """Kill every traced process, and wait until all have ended."""
        tasks: Iterable[int] = self._tasks
        with contextlib.suppress(ChildProcessError):
            while True:
                for task in filter(_read_tracee_status, tasks):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(task, signal.SIGKILL)
                tasks = [os.waitpid(-1, _WAIT_ALL)[0]]  # it may be new

    def _resume_stopped(self) -> Termination:
        """Resume the tasks that stopped at a start, fork or signal. Return any termination."""
        stopped = {}
        while (change := os.waitpid(-1, os.WNOHANG | _WAIT_ALL))[0]:
            task, status = change
            if os.WIFSTOPPED(status):
                stopped[task] = status >> 16, os.WSTOPSIG(status)
                self._tasks.add(task)
            elif task == self._kernel:
                return {"status": os.waitstatus_to_exitcode(status)}
        if len(self._tasks) > self._limits.processes:
            self._tasks = {task for task in self._tasks if Path(f"/proc/{task}").exists()}
            if len(self._tasks) > self._limits.processes:
                return {"stopped": "processes"}
        for task, (event, number) in stopped.items():
            suspended = event == _EVENT_STOP and number != signal.SIGTRAP
            with contextlib.suppress(ProcessLookupError):
                call_libc(
                    "ptrace", _LISTEN if suspended else _CONT, task, 0, 0 if event else number
                )
        return {}

    def _find_exceeded_limit(self) -> str:
        """Return "memory", "disk" or an empty string."""
        # Use one live thread for each process, as its main thread may have ended.
        live_statuses = {
            s["Tgid"]: s for s in map(_read_tracee_status, self._tasks) if "VmRSS" in s
        }.values()
        max_kb = self._limits.memory * 1.25 / 1024
        if (
            sum(map(_get_resident_kb, live_statuses)) > max_kb
            and sum(map(_read_proportional_kb, live_statuses)) > max_kb
        ):
            return "memory"
        deleted: dict[int, float] = {}
        for task in (int(status["Pid"]) for status in live_statuses):
            try:
                deleted |= self._measure_deleted_files(task)
            except OSError:
                if "VmRSS" in _read_tracee_status(task):  # still alive, so it is hiding them
                    return "disk"
        used_bytes = measure_disk_usage(self._home) + sum(deleted.values())
        return "disk" if used_bytes > self._limits.disk else ""

    def _measure_deleted_files(self, task: int) -> dict[int, float]:
        """Return the size, by inode, of each deleted file that `task` has open or mapped."""
        maps = Path(f"/proc/{task}/maps").read_bytes().split(b"\n")
        mapped = (
            line for line in maps if line.endswith(b"(deleted)") and bytes(self._home) in line
        )
        # A mapped, closed file cannot be measured. This estimate allows only one of them.
        sizes = {int(line.split()[4]): self._limits.disk * 0.6 for line in mapped}
        for descriptor in Path(f"/proc/{task}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                if not (file := descriptor.stat()).st_nlink:
                    sizes[file.st_ino] = file.st_size
        return sizes


def _is_allowed_target(target: int) -> bool:
    """Return whether a signal may go to `target`. 0 is the sender's group, and -N the group N."""
    return not target or bool(_read_tracee_status(abs(target)))


def _get_resident_kb(status: dict[str, str]) -> int:
    return int(status["VmRSS"].split()[0])


def _read_proportional_kb(status: dict[str, str]) -> int:
    """Return the proportional set size. It is slower to read, but counts a shared page once."""
    try:
        usage = Path(f"/proc/{int(status['Pid'])}/smaps_rollup").read_bytes()
    except PermissionError:
        return _get_resident_kb(status)
    except OSError:  # it has just ended
        return 0
    return int(usage.partition(b"Pss:")[2].split()[0])


def _read_tracee_status(task: int) -> dict[str, str]:
    """Return the fields of /proc/TASK/status, or an empty dict unless this process traces it."""
    try:
        lines = Path(f"/proc/{task}/status").read_bytes().decode("latin-1").split("\n")
    except OSError:
        return {}
    status = dict(line.partition(":")[::2] for line in lines)
    return status if int(status["TracerPid"]) == os.getpid() else {}
