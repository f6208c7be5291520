"""Formats grades/NAME.csv, the table of results."""

import contextlib
import csv
import io
from collections.abc import Iterable, Sequence

from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.scoring.results import Result, Status
from autograder.formatting import format_number
from riskclust.tables import escape_formula


def format_table(results: Sequence[Result], graded_cells: Sequence[InstructorCell]) -> str:
    # The check of an exercise whose every step is written has no points.
    cells = [
        c for c in graded_cells if not (c.role is CellRole.CHECK and c.part and not c.part.fields)
    ]
    headings = (escape_formula(cell.column) for cell in cells)
    rows = [["student", "status", "score", "max_score", "reason", *headings]]
    for result in results:
        scores = {q.key: q.score for q in result.questions}
        causes = [f"{q.id}: {q.cause}" for q in result.questions if q.cause]
        reason = " ".join(" ".join([*map(str, result.reasons), *result.notes, *causes]).split())
        totals = format_cell(result.score), format_cell(result.max_score)
        marks = (format_cell(scores.get(cell.key)) for cell in cells)
        rows.append(
            [escape_formula(result.student), result.status, *totals, escape_formula(reason), *marks]
        )
    return format_csv(rows)


def list_changed_scores(previous_table: str, results: Sequence[Result]) -> list[str]:
    """Describe each score that was final in `previous_table` and differs in `results`."""
    changes = []
    scores = {escape_formula(result.student): result.score for result in results}
    with contextlib.suppress(csv.Error, KeyError, TypeError, ValueError):  # an edited table
        for row in csv.DictReader(io.StringIO(previous_table)):
            if row["status"] == Status.GRADED and row["student"] in scores:
                old, new = format_cell(float(row["score"])), format_cell(scores[row["student"]])
                if old != new:
                    changes.append(f"{row['student']} ({old} to {new or 'none'})")
    return changes


def format_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def format_cell(value: float | None) -> str:
    return "" if value is None else format_number(value)
