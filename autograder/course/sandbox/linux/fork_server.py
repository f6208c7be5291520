"""A preloaded interpreter that forks once for each notebook.

It receives only a socket and the names of libraries, so it never holds a key or a submission. Each
fork is a supervisor, with the confined kernel as its child. Landlock applies twice: the server
drops access to the keys and the course, and each kernel to /proc and the other homes.
"""

import contextlib
import gc
import json
import os
import resource
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.sandbox.libraries import load_modules
from autograder.course.sandbox.limits import MB, Limits
from autograder.course.sandbox.linux import landlock, stdlib_patches
from autograder.course.sandbox.linux.landlock import LIST, READ, WRITE
from autograder.course.sandbox.linux.libc import call_libc
from autograder.course.sandbox.linux.seccomp import SeccompFilters
from autograder.course.sandbox.linux.supervisor import Supervisor
from autograder.course.sandbox.path_fallback import PATH_FALLBACK
from autograder.course.sandbox.visibility import HOME_VARIABLES

_DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom")]
_READABLE_PROC_FILES = (
    "self/stat",
    "self/statm",
    "self/status",
    "self/maps",
    "cpuinfo",
    "meminfo",
    "stat",
)
_CAPABILITIES_VERSION = 0x20080522


class ForkServer:
    """Starts a confined kernel for each socket that the grader sends."""

    def __init__(self, software: list[Path], readable: list[Path], listable: list[Path]) -> None:
        """Restrict this process to the paths from `visibility.list_visible_paths`."""
        self._root = Path.home()  # holds each student's home
        links = self._root / "modules"
        _link_modules(software, links)
        common = {links: READ} | dict.fromkeys(_DEVICES, WRITE)
        self._kernel_rights = dict.fromkeys(software, READ) | common
        self._kernel_rights |= {Path("/proc", name): READ for name in _READABLE_PROC_FILES}
        if any(self._root.is_relative_to(path) for path in software):
            raise OSError(f"the temporary folder {self._root.parent} is among the software")
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")  # the grader is killed last
        rights = dict.fromkeys(listable, LIST) | dict.fromkeys(readable, READ) | common
        landlock.restrict_paths(rights | {self._root: WRITE, Path("/proc"): READ})
        self._filters = SeccompFilters()
        stdlib_patches.install_patches([*software, self._root, *map(Path, sys.path)])
        PATH_FALLBACK.install()
        from autograder.course.sandbox.kernel import Kernel  # IPython binds `open` at import

        self._kernel = Kernel()

    def serve(self, control: socket.socket) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            gc.freeze()  # or each child's collector would copy every page
            message, descriptors, *_ = socket.recv_fds(control, MB, 1)
            if not message:
                break
            request = json.loads(message)
            load_modules(request["libraries"])
            with socket.socket(fileno=descriptors[0]) as channel:
                if os.fork() == 0:
                    with _exit_afterwards(channel):
                        self._run_supervisor(control, channel, Limits(**request["limits"]))
        with contextlib.suppress(ChildProcessError):
            os.wait()  # for every supervisor, as SIGCHLD is ignored
        shutil.rmtree(self._root, ignore_errors=True)

    def _run_supervisor(
        self, control: socket.socket, channel: socket.socket, limits: Limits
    ) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        (home := self._root / os.urandom(8).hex()).mkdir()
        supervisor_socket, kernel_socket = socket.socketpair()
        if (pid := os.fork()) == 0:
            with _exit_afterwards(channel):
                control.close()
                supervisor_socket.close()
                self._confine_kernel(home, limits, kernel_socket)
                kernel_socket.close()  # not on failure, or it is killed before it reports
                self._kernel.serve(channel)
        kernel_socket.close()
        supervisor = Supervisor(pid, home, limits)
        try:
            supervisor_socket.send(b".")
            listeners = socket.recv_fds(supervisor_socket, 1, 1)[1]  # empty if the kernel failed
            for signal_listener in listeners:
                if termination := supervisor.watch_kernel(signal_listener, [channel, control]):
                    _send_report(channel, termination)
        finally:
            supervisor.kill_all()
            _remove_home(home)

    def _confine_kernel(self, home: Path, limits: Limits, supervisor: socket.socket) -> None:
        """Apply the limits, Landlock and seccomp. Any failure raises, so that no code is run."""
        os.setsid()
        os.environ.update(dict.fromkeys(HOME_VARIABLES, str(home)))
        (temporary := home / "tmp").mkdir()
        tempfile.tempdir = os.environ["TMPDIR"] = str(temporary)
        for kind, requested in (
            (resource.RLIMIT_DATA, limits.memory),
            (resource.RLIMIT_FSIZE, limits.disk),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ):
            hard_limit = resource.getrlimit(kind)[1]
            limit = (
                requested if hard_limit == resource.RLIM_INFINITY else min(requested, hard_limit)
            )
            resource.setrlimit(kind, (limit, limit))
        landlock.restrict_paths(self._kernel_rights | {home: WRITE})
        # Drop every capability, even as root.
        call_libc("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
        os.close(os.open(__file__, os.O_RDONLY))  # fails if root needed one to reach the software
        if not supervisor.recv(1):
            raise OSError("the supervisor did not start")
        self._filters.load(supervisor)


def _link_modules(software: list[Path], links: Path) -> None:
    """Replace each partly visible directory on `sys.path` with a directory of symlinks in `links`.

    Python must list such a directory, and that right would extend to a course inside it.
    """
    for index, directory in enumerate(Path(entry).resolve() for entry in sys.path):
        if modules := [path for path in software if path.parent == directory]:
            (link_directory := links / str(index)).mkdir(parents=True)
            for module in modules:
                (link_directory / module.name).symlink_to(module)
            sys.path[index] = str(link_directory)
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)


@contextlib.contextmanager
def _exit_afterwards(channel: socket.socket) -> Iterator[None]:
    """Report any exception on `channel`, then exit: a fork must not return to the server's loop."""
    try:
        yield
    except Exception as error:
        _send_report(channel, {"fault": str(error)})
    finally:
        os._exit(0)


def _send_report(channel: socket.socket, message: dict[str, object]) -> None:
    with contextlib.suppress(OSError):
        channel.send(json.dumps(message).encode() + b"\n", socket.MSG_DONTWAIT)


def _remove_home(home: Path) -> None:
    try:
        shutil.rmtree(home)
    except OSError, RecursionError:  # unreadable or deeply nested directories
        subprocess.run(["chmod", "-R", "u+rwx", home])
        subprocess.run(["rm", "-rf", home])


if __name__ == "__main__":
    try:
        server = ForkServer(*([Path(p) for p in part] for part in json.load(sys.stdin)))
    except OSError as error:
        sys.exit(str(error))
    server.serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
