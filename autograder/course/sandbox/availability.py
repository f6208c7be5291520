"""Checks whether this machine can confine code. It starts no process and imports no library."""

import os
import sys
from pathlib import Path
lazy import ctypes

_OVERRIDE_VARIABLE = "RISKCLUST_CANNOT_CONFINE"  # simulates a failure with its value as the reason
_PTRACE_SCOPE_PATH = Path("/proc/sys/kernel/yama/ptrace_scope")


class SandboxError(OSError):
    """The kernel did not start, for a reason unrelated to the student's code."""


class SandboxUnavailableError(SandboxError):
    """This machine lacks the protection that `reason` names, so no code was run."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return (
            f"Student code cannot be confined here ({self.reason}). "
            "To run it with your own access to files and the network, add --unconfined."
        )


def require_confinement() -> None:
    if reason := get_unavailable_reason():
        raise SandboxUnavailableError(reason)


def get_unavailable_reason() -> str:
    """Return what this machine lacks for confinement, or an empty string.

    Failures that appear only when a kernel starts are found by `LandlockSandbox.prepare_kernels`.
    """
    if override := os.environ.get(_OVERRIDE_VARIABLE):
        return override
    if sys.platform != "linux":
        return "that needs Linux"
    from autograder.course.sandbox.linux import landlock  # importable only on Linux

    try:
        landlock.get_abi_version()
    except OSError:
        return "that needs Linux 5.13 or later, with Landlock turned on"
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return "that needs the system's libseccomp"
    max_ptrace_scope = 1 if os.getuid() else 2
    if _PTRACE_SCOPE_PATH.exists() and int(_PTRACE_SCOPE_PATH.read_bytes()) > max_ptrace_scope:
        return "kernel.yama.ptrace_scope forbids a process to trace its own children"
    return ""
