"""Run a command as an ordinary user: `python as_user.py UID COMMAND...`, as root.

Python may be installed where only root can reach it. So, in a mount namespace of this process's
own, each inaccessible parent directory is replaced by a public one that holds only the software.
"""

import os
import sys
from pathlib import Path

from autograder.course.sandbox.linux.libc import call_libc

CLONE_NEWNS, MS_BIND, MS_REC, MS_PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000

user, *command = sys.argv[1:]
call_libc("unshare", CLONE_NEWNS)
call_libc("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)
# A symlink inside a replaced directory disappears with it, so mount the unresolved paths too.
import_paths = [Path(entry).absolute() for entry in (sys.base_prefix, *sys.path) if entry]
software = {*import_paths, *(path.resolve() for path in import_paths)}
directories = sorted(
    path for path in software if path.is_dir() and software.isdisjoint(path.parents)
)
descriptors = {path: os.open(path, os.O_PATH) for path in directories}
inaccessible = {p for path in directories for p in path.parents if not p.stat().st_mode & 0o001}
for directory in inaccessible:
    if inaccessible.isdisjoint(directory.parents):
        call_libc("mount", b"tmpfs", bytes(directory), b"tmpfs", 0, b"mode=755")
for path, descriptor in descriptors.items():
    if not inaccessible.isdisjoint(path.parents):
        path.mkdir(parents=True)
        source = f"/proc/self/fd/{descriptor}".encode()
        call_libc("mount", source, bytes(path), None, MS_BIND | MS_REC, None)
os.setgroups([])
os.setgid(int(user))
os.setuid(int(user))
os.execv(command[0], command)
