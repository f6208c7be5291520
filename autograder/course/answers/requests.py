"""Executes a notebook's kernel requests so that a cell that kills the kernel fails alone.

After such a cell a new kernel starts, and the cells that had finished are run again in it.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from autograder.course.answers.instructor_copy import InstructorCell
from autograder.course.sandbox.limits import MB
from autograder.course.sandbox.session import KernelReply, KernelSession

MAX_STOPPED_CELLS = 5  # added cells that hang or crash, before the rest are skipped
MAX_OUTPUT_LENGTH = 4 * MB  # characters retained for one notebook


@dataclass(eq=False)
class KernelRequest:
    """One message for the kernel, and its reply."""

    message: dict[str, Any] = field(default_factory=dict)  # "do" names a method of `Kernel`
    instructor_cell: InstructorCell | None = None  # compiled into `message` before a run
    is_added_cell: bool = False  # whether it runs a cell that the student added
    is_needed: Callable[[], bool] = lambda: True  # called after the earlier requests have run
    literals: dict[str, Any] = field(default_factory=dict)  # values known without a run
    reply: KernelReply = field(default_factory=KernelReply)
    has_run: bool = False


def execute_requests(
    requests: Sequence[KernelRequest],
    open_session: Callable[[], AbstractContextManager[KernelSession]],
) -> None:
    """Set each request's reply. A request that is rerun after a restart retains its first reply."""
    while True:
        with open_session() as session:
            if _run_requests(requests, session):
                return


def count_skipped_cells(requests: Sequence[KernelRequest]) -> int:
    return sum(request.is_added_cell and not request.has_run for request in requests)


def _run_requests(requests: Sequence[KernelRequest], session: KernelSession) -> bool:
    """Send the requests to `session`, and return whether the kernel survived them all."""
    stopped_count, remaining_length = 0, MAX_OUTPUT_LENGTH
    for request in requests:
        skipped = request.is_added_cell and stopped_count >= MAX_STOPPED_CELLS
        if request.is_needed() and not (request.reply.is_kernel_lost or skipped):
            reply = session.send_request(request.message)
            if reply.is_kernel_lost or not request.has_run:
                request.reply, request.has_run = reply, True
            if reply.is_kernel_lost:
                return False
        if request.is_added_cell and (request.reply.is_kernel_lost or request.reply.is_timed_out):
            stopped_count += 1
        remaining_length -= sum(len(content) for _, content in request.reply.outputs)
        if remaining_length < 0:
            request.reply.outputs = []
    return True
