"""Access to the system calls that Python does not wrap."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)


def call_libc(function: str, *arguments: int | bytes | None, purpose: str = "") -> int:
    """Call `function` in the C library. On failure, raise an `OSError` that names `purpose`."""
    c_arguments = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    result = getattr(_LIBC, function)(*c_arguments)
    if result == -1:
        error_number = ctypes.get_errno()
        raise OSError(error_number, f"{purpose or function} failed: {os.strerror(error_number)}")
    return result
