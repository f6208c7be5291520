"""Confinement that needs no privilege: Landlock for files, seccomp for calls, and a supervisor."""
