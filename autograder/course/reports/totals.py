"""Computes and formats grades/totals.csv: each student's marks by assignment, and their total."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.course.reports.table import format_cell, format_csv
from riskclust.tables import escape_formula

_LEADING_COLUMNS = ("student", "name")
_TRAILING_COLUMNS = ("total", "max_total", "percent", "status", "note")


class SubmissionStanding(StrEnum):
    """The status of one submission. Any but `GRADED` is written instead of its score."""

    GRADED = "graded"
    MISSING = "missing"
    EXCUSED = "excused"
    REVIEW = "review"
    UNREADABLE = "unreadable"
    UNGRADED = "ungraded"  # never graded, or the work or the assignment has changed since
    UNMATCHED = "unmatched"  # none of their own, but some work has no known owner

    @property
    def is_pending(self) -> bool:
        return self not in (
            SubmissionStanding.GRADED,
            SubmissionStanding.MISSING,
            SubmissionStanding.EXCUSED,
        )


@dataclass(frozen=True)
class AssignmentMark:
    """One student's standing and score in one assignment."""

    standing: SubmissionStanding
    score: float = 0.0  # only if it is graded
    caveat: str = ""  # why missing work may still get a score

    @property
    def text(self) -> str:
        return (
            format_cell(self.score) if self.standing is SubmissionStanding.GRADED else self.standing
        )


@dataclass
class AssignmentColumn:
    """One assignment, with a mark for every student."""

    name: str
    max_score: float
    marks: dict[str, AssignmentMark]

    def get_fraction(self, student: str) -> float:
        return self.marks[student].score / self.max_score


@dataclass(frozen=True)
class TotalRules:
    """The weights and drop rules for summing assignments."""

    weights: Mapping[str, float] = field(default_factory=dict)  # by default, each one's points
    drop_lowest: int = 0
    never_drop: Collection[str] = ()  # assignments' names

    def get_weight(self, column: AssignmentColumn) -> float:
        return self.weights.get(column.name, column.max_score)


@dataclass(frozen=True)
class StudentTotal:
    """One student's total, which is None while any counted work is pending."""

    student: str
    status: str  # "final", "open" or "waiting"
    note: str = ""
    total: float | None = None
    max_total: float | None = None

    @property
    def percent(self) -> float | None:
        return round(100 * (self.total or 0) / self.max_total, 2) if self.max_total else None


def compute_total(
    student: str, columns: Sequence[AssignmentColumn], rules: TotalRules
) -> StudentTotal:
    columns = [column for column in columns if rules.weights.get(column.name) != 0]
    if pending_names := [c.name for c in columns if c.marks[student].standing.is_pending]:
        return StudentTotal(student, "waiting", f"Waiting for {', '.join(pending_names)}.")
    counted = [
        c
        for c in columns
        if c.max_score and c.marks[student].standing is not SubmissionStanding.EXCUSED
    ]
    caveats = [column.marks[student].caveat for column in counted]
    droppable = [column for column in counted if column.name not in rules.never_drop]
    droppable.sort(
        key=lambda column: (round(column.get_fraction(student), 9), -rules.get_weight(column))
    )
    dropped = [column.name for column in droppable[: min(rules.drop_lowest, len(counted) - 1)]]
    counted = [column for column in counted if column.name not in dropped]
    notes = [f"Dropped: {', '.join(dropped)}."] if dropped else []
    note = " ".join(notes + [caveat for caveat in caveats if caveat])
    if not counted:
        return StudentTotal(student, "final", "No work counts.")
    total = sum(rules.get_weight(column) * column.get_fraction(student) for column in counted)
    status = "open" if any(caveats) else "final"
    return StudentTotal(student, status, note, total, sum(map(rules.get_weight, counted)))


def encode_totals_table(
    totals: Iterable[StudentTotal], columns: Sequence[AssignmentColumn], names: Mapping[str, str]
) -> bytes:
    """Return the CSV file's content. `names` has each student's name by id."""
    headings = (
        f"{c.name} (assignment)" if c.name in _LEADING_COLUMNS + _TRAILING_COLUMNS else c.name
        for c in columns
    )
    rows = [[*_LEADING_COLUMNS, *map(escape_formula, headings), *_TRAILING_COLUMNS]]
    for row in totals:
        identity = map(escape_formula, (row.student, names[row.student]))
        marks = (column.marks[row.student].text for column in columns)
        sums = map(format_cell, (row.total, row.max_total, row.percent))
        rows.append([*identity, *marks, *sums, row.status, row.note])
    text = format_csv(rows)  # Excel decodes UTF-8 only after a byte order mark
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
