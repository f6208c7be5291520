"""Grades many students in parallel."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent import futures
from itertools import islice

import psutil
from tqdm import tqdm

from autograder.course.grading.student_grader import AutogradeOutput, StudentGrader
from autograder.course.sandbox.limits import Limits
from autograder.course.sandbox.sandboxes import LandlockSandbox

_MAX_PENDING_PER_WORKER = 16  # bounds the outputs held in memory
_grader: StudentGrader  # in a worker process


def grade_in_parallel(grader: StudentGrader, students: Sequence[str]) -> Iterator[AutogradeOutput]:
    """Yield each student's output as it is finished."""
    worker_count = min(_count_usable_cores(), len(students))
    pool: futures.Executor
    if worker_count > 1 and isinstance(grader.sandbox, LandlockSandbox):
        fork = multiprocessing.get_context("fork")
        pool = futures.ProcessPoolExecutor(worker_count, fork, _initialize_worker, (grader,))
        grade = _grade_in_worker
    else:
        pool, grade = futures.ThreadPoolExecutor(worker_count), grader.grade_student
    unsubmitted = iter(students)
    pending: set[futures.Future[AutogradeOutput]] = set()
    try:
        pending = {
            pool.submit(grade, student)
            for student in islice(unsubmitted, _MAX_PENDING_PER_WORKER * worker_count)
        }
        # The workers have forked by now, before the bar starts its thread.
        with tqdm(
            desc="Running", total=len(students), leave=False, disable=None, unit=" students"
        ) as progress_bar:
            while pending:
                done, pending = futures.wait(pending, return_when=futures.FIRST_COMPLETED)
                pending |= {
                    pool.submit(grade, student) for student in islice(unsubmitted, len(done))
                }
                progress_bar.update(len(done))
                yield from (future.result() for future in done)
    except futures.BrokenExecutor as error:
        raise OSError("A grading process was killed. Grade again to finish the rest.") from error
    finally:
        pool.shutdown(wait=not pending, cancel_futures=True)


def _count_usable_cores() -> int:
    """Return the number of cores, limited to the number of sandboxes that fit in memory."""
    cores = os.process_cpu_count() or 1
    return max(min(cores, psutil.virtual_memory().total // Limits.memory), 1)


def _initialize_worker(grader: StudentGrader) -> None:
    global _grader
    _grader = grader
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _grade_in_worker(student: str) -> AutogradeOutput:
    return _grader.grade_student(student)
