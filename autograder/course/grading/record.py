"""A student's automatic marks, as stored in grades/records/NAME/ID.json.

Every string is plain text that a student may have chosen, unless it is marked as Markdown.
"""

from datetime import datetime
from pathlib import Path
from typing import Any, Self

from msgspec import Struct, field, to_builtins

from autograder.course.answers.instructor_copy import InstructorCell
from autograder.course.course_files import CorruptFileError
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.review_reasons.version_1 import convert_version_1_text
from autograder.course.storage import JsonFormat
from autograder.marking.verdict import Outcome


class StepResult(Struct, omit_defaults=True):
    """The result of one step of an exercise, in the exercise's own marks."""

    name: str = field(name="name")
    label: str = field(name="label")
    outcome: str = field(name="outcome")  # a value of `Outcome`
    score: float = field(name="score")
    max_score: float = field(name="max_score")
    message: str = field(name="message")  # Markdown
    answer: Any = field(default=None, name="answer")  # as plain data; None for a function
    slip: str = field(default="", name="slip")  # the id of a recognized slip
    slip_name: str = field(default="", name="slip_name")
    slip_topic: str = field(default="", name="slip_topic")  # for `Topic.named`
    value: str = field(default="", name="value")  # `normalize_answer`, if it lost marks
    comment: str = field(default="", name="comment")  # to everyone who gave that answer


class WorkCell(Struct, omit_defaults=True):
    """A cell that the student wrote, with its output when it was graded."""

    kind: str = field(name="kind")  # "code" or "markdown"
    source: str = field(name="source")
    is_added: bool = field(default=False, name="added")  # a cell of their own, not an answer cell
    printed: str = field(default="", name="printed")
    images: list[str] = field(default_factory=list, name="images")  # PNG, in checked base64
    attachments: dict[str, dict[str, str]] = field(default_factory=dict, name="attachments")


class ProblemStatement(Struct):
    """The text of one exercise on one student's paper, in Markdown."""

    prompt: str = field(name="prompt")
    options: dict[str, list[str]] = field(name="options")  # lettered, by step
    tasks: dict[str, str] = field(name="tasks")  # by written cell


class QuestionResult(Struct, omit_defaults=True):
    """The result of one graded cell of the gradebook."""

    notebook: str = field(name="notebook")
    cell: str = field(name="cell")  # nbgrader's grade_id
    id: str = field(name="id")  # the column in the table: for an exercise, its id
    title: str = field(name="title")
    max_score: float = field(name="max_score")
    score: float | None = field(default=None, name="score")  # None until a person has marked it
    cause: str = field(default="", name="cause")  # how the code failed; never quotes a hidden test
    work: list[WorkCell] = field(default_factory=list, name="work")
    steps: list[StepResult] = field(default_factory=list, name="steps")
    topic: str = field(default="", name="topic")  # for `Topic.named`
    test: str = field(default="", name="test")  # a test cell and its failure, for the instructor
    # For a per-student paper, so that writing feedback need not compute the exercise again.
    statement: ProblemStatement | None = field(default=None, name="statement")
    # Scoring sets the remaining fields, on a copy.
    comment: str = field(default="", name="comment")
    is_manual: bool = field(default=False, name="by_hand")
    ticks: tuple[int, ...] | None = field(default=None, name="ticks")  # rubric lines met, from 1

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.cell}"

    @classmethod
    def from_cell(cls, cell: InstructorCell) -> Self:
        """Return an unmarked result for `cell`."""
        notebook = cell.key.removesuffix(f"/{cell.name}")
        return cls(notebook, cell.name, cell.column, cell.column, cell.points or 0.0)


class GradingRecord(Struct, omit_defaults=True):
    """The last automatic result. If `failure` is set, the marks are those of earlier files."""

    # A digest of everything that the marks depend on; "" if they came from the gradebook.
    fingerprint: str = field(default="", name="fingerprint")
    questions: list[QuestionResult] = field(default_factory=list, name="questions")
    answers: dict[str, str] = field(default_factory=dict, name="answers")  # digests, by key
    blank_cells: list[str] = field(default_factory=list, name="blank_cells")  # keys
    submitted_at: datetime | None = field(default=None, name="submitted_at")  # in UTC, naive
    reasons: list[ReviewReason] = field(default_factory=list, name="reasons")
    notes: list[str] = field(default_factory=list, name="notes")
    failure: ReviewReason | None = field(default=None, name="failure")  # of the latest files
    # Set by the migration until `submitted_at` and `blank_cells` are imported from the gradebook.
    needs_import: bool = field(default=False, name="needs_import")
    # From version 1: manual marks that were given to an earlier answer, by key.
    outdated: dict[str, float] = field(default_factory=dict, name="outdated")

    def __post_init__(self) -> None:
        for question in self.questions:
            if not 0 <= (question.score or 0) <= question.max_score + 1e-3:
                raise ValueError(f"the score for {question.id} is impossible")
            for step in question.steps:
                Outcome(step.outcome)

    @property
    def files_digest(self) -> str:
        """The part of `fingerprint` that identifies the student's files."""
        return self.fingerprint[32:64]

    @property
    def is_unreadable(self) -> bool:
        return bool(self.failure and self.failure.code is ReasonCode.UNREADABLE_FILES)

    @property
    def has_grader_error(self) -> bool:
        return bool(self.failure and self.failure.code is ReasonCode.GRADER_ERROR)


def _migrate_record(document: dict[str, Any], version: int) -> None:
    """Convert versions 1 and 2, which stored reasons as text, and no time or blank cells."""
    document["needs_import"] = True
    document["reasons"] = to_builtins([*map(convert_version_1_text, document.get("reasons", []))])
    if error := document.get("fault"):
        document["failure"] = to_builtins(make_reason(ReasonCode.GRADER_ERROR, error=error))
    elif text := document.get("unreadable"):
        document["failure"] = to_builtins(make_reason(ReasonCode.UNREADABLE_FILES, text=text))


RECORD_FORMAT = JsonFormat(GradingRecord, version=3, migrate=_migrate_record)


def read_grading_record(path: Path) -> GradingRecord:
    """Return an empty record if the file is absent or corrupt, as grading can make it again."""
    try:
        return RECORD_FORMAT.read(path) or GradingRecord()
    except CorruptFileError:
        return GradingRecord()
