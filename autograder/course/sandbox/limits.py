"""The resource limits on one student's code."""

import contextlib
import math
import os
from dataclasses import dataclass
from pathlib import Path

MB = 2**20
MAX_CELL_TEXT_LENGTH = 20_000  # characters retained of a cell's text output
MAX_CELL_IMAGE_LENGTH = 2 * MB  # characters of base64
MAX_REPLY_BYTES = 16 * MB  # bytes in one message from the student's process
_MAX_FILES = 20_000
_MIN_CPU_FRACTION = 0.1  # code that uses less of a core counts as idle


@dataclass(frozen=True)
class Limits:
    """The resource limits for one notebook. Sizes are in bytes."""

    seconds: float = 30.0  # for each cell
    memory: int = 2048 * MB
    disk: int = 256 * MB  # beyond the files that the code starts with
    processes: int = 64  # threads count too


def is_timed_out(timeout_seconds: float, elapsed_seconds: float, cpu_seconds: float) -> bool:
    """Return whether code has used `timeout_seconds` of CPU time, or of wall time while idle.

    Counting CPU time ensures that a busy machine costs no marks.
    """
    return elapsed_seconds >= timeout_seconds and (
        cpu_seconds >= timeout_seconds or cpu_seconds < _MIN_CPU_FRACTION * elapsed_seconds
    )


def measure_disk_usage(home: Path) -> float:
    """Return the bytes below `home`, or infinity if the files are too many or cannot be listed."""
    size, count, directories = 0, 0, [str(home)]
    while directories:
        try:
            with os.scandir(directories.pop()) as entries:
                for entry in entries:
                    if (count := count + 1) > _MAX_FILES:
                        return math.inf
                    if entry.is_dir(follow_symlinks=False):
                        directories.append(entry.path)
                    else:
                        with contextlib.suppress(FileNotFoundError):
                            size += entry.stat(follow_symlinks=False).st_size
        except FileNotFoundError, NotADirectoryError:  # it has just been removed
            continue
        except OSError:
            return math.inf
    return size
