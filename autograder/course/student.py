"""Supplies a notebook's `paper` from the installed riskclust instead of the embedded copy.

This applies under `nbgrader autograde`, and to notebooks of format 1, which import this module.
nbgrader gives full marks to a test cell unless it raises or ends in a built-in float, so under
`nbgrader autograde` a check always does one of the two.
"""

import os
import warnings
from pathlib import Path
from typing import Any

from autograder.course.course_files import find_course_root
from autograder.in_notebook.cell_runner import display_markdown
from autograder.in_notebook.notebook_format import VERSION, unpack_paper
from autograder.in_notebook.view import StudentView
from autograder.parser.fields import Field
from riskclust.errors import UserError, check_version
lazy from autograder.course.assignments import papers  # has the keys, so only marking loads it


def open_paper(namespace: dict[str, Any], packed: str) -> StudentView:
    """Return the `paper` for the notebook with the globals `namespace` and questions `packed`."""
    check_version(unpack_paper(packed)["version"], VERSION, "This notebook")
    is_autograding = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    return (MarkingView if is_autograding else StudentView)(namespace, packed)


class MarkingView(StudentView):
    """The `paper` under `nbgrader autograde`, which runs in autograded/STUDENT/NAME."""

    def __init__(self, namespace: dict[str, Any], packed: str) -> None:
        super().__init__(namespace, packed)
        name = self._contents["assignment"]
        release = papers.load_release(find_course_root(), name)
        if release is None:
            raise UserError(f"This course has no assignment {name}.")
        self._paper = release.get_paper(Path.cwd().parent.name)

    def show(self, exercise: str) -> None:
        display_markdown(self._paper.format_question(exercise))

    def check(self, exercise: str) -> float:
        with warnings.catch_warnings(action="ignore"):  # anything on stderr would score 0
            mark = self._paper.mark_exercise(exercise, self._collect_answers(exercise))
        display_markdown(*self._paper.format_check_output(exercise, mark))
        return float(mark.score)

    def _get_fields(self, exercise: str) -> list[Field]:
        return self._paper.list_fields(exercise)
