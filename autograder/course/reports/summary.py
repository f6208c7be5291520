"""The summary of a grading run, for the terminal and the marking screen."""

import os
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from autograder.course.reports.output_files import FEEDBACK_ZIP_SUFFIX, UPLOAD_SUFFIX
from autograder.course.scoring.results import Result, Status
from autograder.formatting import MAX_LISTED_ITEMS, format_count


@dataclass
class GradingSummary:
    """The results, counts and notes of one grading run."""

    results: list[Result] = field(default_factory=list)  # without the students' work
    graded_count: int = 0  # submissions graded in this run
    error_count: int = 0  # those of them on which the grader itself failed
    notes: list[str] = field(default_factory=list)
    written_paths: list[Path] = field(default_factory=list)
    upload_question: str = ""  # what the instructor must confirm, if the upload is withheld
    is_repeatable: bool = True  # whether importing the same files again gives the same notes

    def add_result(self, result: Result) -> None:
        """Append `result` without its work and messages, to limit memory in a large class."""
        for question in result.questions:
            question.work, question.statement = [], None
            for step in question.steps:
                step.answer, step.message, step.label = None, "", sys.intern(step.label)
        self.results.append(result)


def format_summary(name: str, summary: GradingSummary, list_students: bool = True) -> list[str]:
    """Return the lines to print. With `list_students`, name the first few who need review."""
    results = summary.results
    if not results:
        return [*summary.notes, f"Nobody has handed in {name}, and the roster is empty."]
    counts = Counter(result.status for result in results)
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    lines = [f"{name}: {statuses} ({summary.graded_count} new or changed)."]
    if scores := [result.score for result in results if result.score is not None]:
        has_unmarked = any(r.questions and not r.is_complete for r in results)
        qualifier = " so far" if has_unmarked else ""
        lines.append(f"Mean score {mean(scores):.1f} of {results[0].max_score:g}{qualifier}.")
    if list_students:
        lines += _format_pending_students(results)
    # The notes end with the files to upload.
    report_paths = [
        path
        for path in summary.written_paths
        if not path.name.endswith((UPLOAD_SUFFIX, FEEDBACK_ZIP_SUFFIX))
    ]
    lines.append(f"Wrote {' and '.join(map(os.path.relpath, sorted(report_paths)))}")
    return lines + summary.notes


def _format_pending_students(results: list[Result]) -> list[str]:
    """List the students with a review reason, and only count those who await manual marks."""
    pending = [r for r in results if r.status in (Status.REVIEW, Status.UNREADABLE)]
    with_reasons = [r for r in pending if r.pending_reviews or not r.questions]
    lines = [f"  {r.student} ({r.status}): {r.reasons[0]}" for r in with_reasons[:MAX_LISTED_ITEMS]]
    if len(with_reasons) > MAX_LISTED_ITEMS:
        lines.append(f"  and {len(with_reasons) - MAX_LISTED_ITEMS} more, listed in the report.")
    unmarked_count = sum(bool(r.questions) and not r.is_complete for r in pending)
    if unmarked_count:
        lines.append(
            f"  To mark by hand: the answers of {format_count(unmarked_count, 'student')}."
        )
    return lines
