"""Finds signs that an answer changed an ordinary test, which runs in the student's process.

Whatever the instructor's own solution or tests also do is expected, and is not reported.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.run_notebook import NotebookRun
from autograder.course.grading.reference_run import ReferenceRun
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.sandbox.guard import CHECK_VALUE_NAME, LOOKUP_NAME
from autograder.parser.json_values import format_code_span

# Each gives access to the variables or the code of a test that is running.
_INTROSPECTION = re.compile(
    r"\b(f_globals|f_locals|f_builtins|f_trace|co_consts|getargvalues|settrace|setprofile"
    rf"|get_referrers|pythonapi|autograder\.course\.sandbox)\b|{CHECK_VALUE_NAME}|{LOOKUP_NAME}"
    r"|\b__code__(?= *=[^=])"
)


def find_tampering(run: NotebookRun, reference: ReferenceRun) -> Iterator[ReviewReason]:
    """Yield a review reason for each sign of tampering in `run` that `reference` lacks."""
    for cell in run.cells:
        if cell.original and cell.role is CellRole.TEST:
            expected = reference.replies[cell.original].changed_names
            changed_names = run.get_reply(cell).changed_names
            if names := [name for name in changed_names if name not in expected]:
                code = ReasonCode.TEST_NAME_REPLACED
                yield make_reason(code, questions=[cell.name], name=format_code_span(names[0]))
    if names := sorted({*run.probe.reply.suspect_classes} - {*reference.suspect_classes}):
        yield make_reason(ReasonCode.ALWAYS_EQUAL_OBJECT, name=format_code_span(names[0], 80))
    # The source is read outside the student's process, so no code that runs there can undo this.
    notebook = run.rebuilt
    sources = [cell.source for cell in notebook.cells if cell.submitted and cell.kind == "code"]
    used = _find_names([*sources, *notebook.modules])
    if used and (names := sorted(used - _find_names(c.source for c in notebook.original.cells))):
        yield make_reason(ReasonCode.INTROSPECTION, name=format_code_span(names[0]))


def _find_names(sources: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for source in filter(_INTROSPECTION.search, sources):
        try:
            code = ast.unparse(ast.parse(source))  # without its comments
        except SyntaxError, ValueError, RecursionError:
            code = source
        names.update(match[0] for match in _INTROSPECTION.finditer(code))
    return names
