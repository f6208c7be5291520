"""Restricts the system calls of student code. See seccomp(2) and seccomp_unotify(2).

Landlock does not cover sockets, signals, a file's mode, owner and times, or truncation before Linux
6.2. The filter denies them identically on every kernel version. It is an allow-list, so a system
call that Linux adds later is denied.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable

import pyseccomp
from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NOTIFY, Arg, SyscallFilter

from autograder.course.sandbox.linux.libc import call_libc

_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"  # each names its target first
_ALLOWED = f"""
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile
    close dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate fadvise64 creat umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir mknod mknodat
    rename renameat renameat2 link linkat symlink symlinkat unlink unlinkat
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    fork vfork execve exit exit_group wait4 waitid setsid setpgid getsid getpgid getpgrp
    arch_prctl set_tid_address set_robust_list rseq futex sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max getpriority
    getpid getppid gettid getuid geteuid getresuid getgid getegid getresgid getgroups
    getrlimit setrlimit getrusage times uname sysinfo getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer {_SIGNALS}
    time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep
    timer_create timer_settime timer_gettime timer_delete timerfd_create timerfd_settime
    poll ppoll select pselect6 eventfd2 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
"""
# Unlisted calls fail with ENOSYS, so that libraries use an older one. These have another errno.
_REFUSED = {
    errno.EPERM: """socket connect bind truncate ptrace chmod fchmod fchmodat
        chown fchown lchown fchownat utime utimes utimensat""",
    errno.ENOTSUP: "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr",
}
_INT_MASK = 0xFFFFFFFF
_THREAD_CLONE_FLAGS = 0x10400  # CLONE_THREAD and CLONE_FILES
_DENIED_CLONE_FLAGS = 0x7E828000  # new namespaces, CLONE_UNTRACED and CLONE_PARENT
_OPEN_MODES = [os.O_RDONLY, *(m | t for m in (os.O_WRONLY, os.O_RDWR) for t in (0, os.O_TRUNC))]
_FCNTLS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"
_IOCTLS = "TCGETS TIOCGWINSZ FIONREAD FIONBIO FIOCLEX FIONCLEX"
# For each call: the position of an argument, the bits of it that matter, and their allowed values.
_ALLOWED_ARGUMENTS = {
    "open": (1, os.O_ACCMODE | os.O_TRUNC, _OPEN_MODES),
    "openat": (2, os.O_ACCMODE | os.O_TRUNC, _OPEN_MODES),
    "clone": (0, _DENIED_CLONE_FLAGS | _THREAD_CLONE_FLAGS, [0, _THREAD_CLONE_FLAGS]),
    "fcntl": (1, _INT_MASK, [getattr(fcntl, f"F_{name}") for name in _FCNTLS.split()]),
    "ioctl": (1, _INT_MASK, [getattr(termios, name) for name in _IOCTLS.split()]),
    "socketpair": (1, 0xF, [socket.SOCK_STREAM]),  # one for datagrams can send to any address
    "prctl": (0, _INT_MASK, [15, 16]),  # a thread's name
    "close_range": (2, _INT_MASK, [0]),
    "prlimit64": (0, _INT_MASK, [0]),  # its own
    "sched_setaffinity": (0, _INT_MASK, [0]),
}
_SECCOMP = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
_SET_FILTER, _NEW_LISTENER, _CONTINUE = 1, 8, 1
_RECEIVE, _RESPOND = 0xC0502100, 0xC0182101


class SeccompFilters:
    """The signal filter and the system call filter, compiled once for all forks."""

    def __init__(self) -> None:
        signals, calls = SyscallFilter(ALLOW), SyscallFilter(ERRNO(errno.ENOSYS))
        for name in _SIGNALS.split():
            signals.add_rule(NOTIFY, name)
        for name in _ALLOWED.split():
            calls.add_rule(ALLOW, name)
        for number, names in _REFUSED.items():
            for name in names.split():
                calls.add_rule(ERRNO(number), name)
        for name, (position, bits, values) in _ALLOWED_ARGUMENTS.items():
            for value in values:
                calls.add_rule(ALLOW, name, Arg(position, MASKED_EQ, bits, value))
        self._signals, self._calls = _compile_filter(signals), _compile_filter(calls)

    def load(self, supervisor: socket.socket) -> None:
        """Load both filters, and send `supervisor` the descriptor for `handle_signal_request`."""
        listener = _load_filter(self._signals, _NEW_LISTENER)
        socket.send_fds(supervisor, [b"."], [listener])
        os.close(listener)
        _load_filter(self._calls, 0)


def handle_signal_request(listener: int, is_allowed: Callable[[int], bool]) -> None:
    """Deliver a pending signal if `is_allowed(target)`, and otherwise fail it with ESRCH."""
    with contextlib.suppress(FileNotFoundError):  # the sender was interrupted
        notification_id, argument = struct.unpack_from(
            "Q24xQ", fcntl.ioctl(listener, _RECEIVE, bytes(80))
        )
        response = (0, _CONTINUE) if is_allowed(ctypes.c_int(argument).value) else (-errno.ESRCH, 0)
        fcntl.ioctl(listener, _RESPOND, struct.pack("QqiI", notification_id, 0, *response))


def _compile_filter(rules: SyscallFilter) -> bytes:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _load_filter(code: bytes, flags: int) -> int:
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    return call_libc("syscall", _SECCOMP, _SET_FILTER, flags, program, purpose="seccomp")
