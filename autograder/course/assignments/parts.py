"""The cell names and points of each exercise in an assignment."""

from dataclasses import dataclass
from typing import Literal

from autograder.course.assignments.settings import Assignment
from autograder.marking.question import Question
from autograder.parser.fields import Field, WrittenField
from riskclust.errors import UserError


@dataclass(frozen=True)
class Part:
    """One exercise of an assignment."""

    id: str
    title: str
    fields: tuple[Field, ...]  # the steps that are marked automatically
    written: tuple[Field, ...]
    cell_points: tuple[float, ...]  # of the check, then of each written answer

    @property
    def points(self) -> float:
        return self.cell_points[0]

    def get_cell_name(self, kind: Literal["question", "show", "answer", "check"]) -> str:
        return f"{self.id}-{kind}"

    @property
    def graded_cells(self) -> list[str]:
        return [self.get_cell_name("check"), *map(self.get_written_cell_name, self.written)]

    def get_written_cell_name(self, field: Field) -> str:
        return f"{self.id}-written-{field.name}"


def list_automatic_fields(question: Question) -> list[Field]:
    """Return the fields that the answer cell sets: all except the written ones."""
    return [step.field for step in question.steps if not isinstance(step.field, WrittenField)]


def build_parts(assignment: Assignment, questions: list[Question]) -> tuple[Part, ...]:
    """Return a part for each question, with its points scaled to the assignment's settings."""
    groups = []
    for question in questions:
        if not question.steps:
            raise UserError(f"The exercise {question.id} asks for no answer.")
        automatic = tuple(list_automatic_fields(question))
        written = tuple(
            step.field for step in question.steps if isinstance(step.field, WrittenField)
        )
        marks: list[float] = [question.max_score, *(field.points for field in written)]
        marks = _allocate_points(marks, assignment.points.get(question.id))
        groups.append((automatic, written, marks))
    all_marks = [mark for *_, marks in groups for mark in marks]
    points = iter(_allocate_points(all_marks, assignment.total))
    return tuple(
        Part(question.id, question.title, automatic, written, tuple(next(points) for _ in marks))
        for question, (automatic, written, marks) in zip(questions, groups, strict=True)
    )


def _allocate_points(marks: list[float], total: float | None) -> list[float]:
    """Divide `total` in proportion to `marks`, in hundredths that sum to `total`."""
    if total is None:
        return [float(mark) for mark in marks]
    ends = [round(total * sum(marks[:end]) / sum(marks), 2) for end in range(len(marks) + 1)]
    return [round(ends[i + 1] - ends[i], 2) for i in range(len(marks))]
