"""The entry point of an unconfined kernel's process, which connects back to the grader."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress

import psutil

from autograder.course.sandbox.path_fallback import PATH_FALLBACK


def kill_process_tree(process: psutil.Process) -> None:
    with suppress(psutil.Error):  # it has just ended
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                member.kill()


def _exit_with_grader(grader: psutil.Process) -> None:
    """Wait until `grader` ends, then kill this process and its descendants."""
    while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    kill_process_tree(psutil.Process())


if __name__ == "__main__":
    PATH_FALLBACK.install()
    from autograder.course.sandbox.kernel import Kernel

    port, password, pid = sys.stdin.readline().split()
    threading.Thread(target=_exit_with_grader, args=[psutil.Process(int(pid))], daemon=True).start()
    with socket.create_connection(("127.0.0.1", int(port))) as connection:
        connection.sendall(password.encode())
        Kernel().serve(connection)
    os._exit(0)
