"""Restricts the files that a process can open. See landlock(7)."""

import os
import struct
from collections.abc import Mapping
from pathlib import Path

from autograder.course.sandbox.linux.libc import call_libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_NO_NEW_PRIVS = 38
_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_MOVE = 1 << 13  # to another directory, which version 1 always denies
_SIGNALS = 2  # a scope, from version 6

READ = _EXECUTE | _READ_FILE | LIST
WRITE = (1 << 14) - 1  # every right up to version 2. The seccomp filter covers later ones


def get_abi_version() -> int:
    return call_libc("syscall", _CREATE_RULESET, None, 0, 1, purpose="Landlock")


def restrict_paths(rights: Mapping[Path, int]) -> None:
    """Restrict this process and its future children to `rights`, a bit mask for each path."""
    abi_version = get_abi_version()
    supported_rights = WRITE if abi_version > 1 else WRITE & ~_MOVE
    handled = struct.pack("QQQ", supported_rights, 0, _SIGNALS if abi_version >= 6 else 0)
    ruleset = call_libc("syscall", _CREATE_RULESET, handled, len(handled), 0, purpose="Landlock")
    for path, allowed in rights.items():
        try:
            target = os.open(path, os.O_PATH)
        except FileNotFoundError, PermissionError:  # there is nothing to allow
            continue
        allowed &= supported_rights if path.is_dir() else _EXECUTE | _WRITE_FILE | _READ_FILE
        rule = struct.pack("Qi", allowed, target)
        call_libc("syscall", _ADD_RULE, ruleset, 1, rule, 0, purpose=f"Landlock's rule for {path}")
        if not str(path).startswith("/proc/"):  # there, a rule lasts only while its file is open
            os.close(target)
    call_libc("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call_libc("syscall", _RESTRICT_SELF, ruleset, 0, purpose="Landlock")
    os.close(ruleset)
