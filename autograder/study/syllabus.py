"""The exams that a candidate can prepare for: their question kinds, topics and proportions.

docs/study-reference.md says which of these figures are published, and which are estimates.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from autograder.bank import BANK
from autograder.marking.exercise import Exercise
from autograder.marking.topics import Topic
from autograder.study.progress_store import ProgressStore

SETTINGS_PAGE = "exam"
"""The page whose draft stores the selected exam."""

_K_MEANS = (1, 2, 7, 8)
_PROFILES = (3, 4, 5, 6)
_TREES = (9,)
_COMPONENTS = (14, 15)
_CASE_STUDY = (12,)


class QuestionKind(Enum):
    """The format of an exercise on an exam."""

    STATEMENTS = auto()
    PROBLEM = auto()
    WRITTEN = auto()


@cache
def classify_exercise(exercise: Exercise) -> QuestionKind:
    if exercise.id.endswith("-statements"):
        return QuestionKind.STATEMENTS
    steps = exercise.record_steps(exercise.draw_givens()).steps.values()
    return (
        QuestionKind.WRITTEN
        if any(step.field.kind == "written" for step in steps)
        else QuestionKind.PROBLEM
    )


def _list_pen_and_paper_exercises() -> list[Exercise]:
    return [e for e in BANK.values() if e.draw and not e.id.startswith("write-")]


def list_examinable_exercises() -> list[Exercise]:
    """Return the exercises on the exams' topics that can draw new versions and need no Python."""
    return [
        e for e in _list_pen_and_paper_exercises() if e.topic not in (Topic.START, Topic.PORTFOLIOS)
    ]


@dataclass(frozen=True)
class Strand:
    """The `count` questions of one `kind`, on the numbered `lessons`, in a full paper."""

    count: int
    kind: QuestionKind
    lessons: tuple[int, ...]

    @property
    def exercises(self) -> list[Exercise]:
        on_topic = (e for e in _list_pen_and_paper_exercises() if e.topic.number in self.lessons)
        return [exercise for exercise in on_topic if classify_exercise(exercise) == self.kind]


@dataclass(frozen=True)
class Syllabus:
    """The structure of one exam's mock papers."""

    name: str
    description: str
    minutes_per_mark: int  # a five-option question is worth one mark
    short_length: int  # questions in a short paper
    strands: tuple[Strand, ...]

    @property
    def lengths(self) -> dict[str, int]:
        return {"Short": self.short_length, "Full": sum(strand.count for strand in self.strands)}

    @property
    def is_written(self) -> bool:
        return all(strand.kind == QuestionKind.WRITTEN for strand in self.strands)

    @property
    def skills(self) -> list[Exercise]:
        """The exercises that its papers can ask. A written exam adds every examinable exercise."""
        included = {exercise for strand in self.strands for exercise in strand.exercises}
        if self.is_written:
            included |= set(list_examinable_exercises())
        return [exercise for exercise in BANK.values() if exercise in included]


SRM = Syllabus(
    "SRM",
    "five options; half on principal components, and half on clustering",
    minutes_per_mark=6,
    short_length=5,
    strands=(
        Strand(4, QuestionKind.STATEMENTS, _COMPONENTS),
        Strand(6, QuestionKind.PROBLEM, _COMPONENTS),
        Strand(3, QuestionKind.STATEMENTS, _TREES),
        Strand(2, QuestionKind.PROBLEM, _TREES),
        Strand(3, QuestionKind.STATEMENTS, _K_MEANS),
        Strand(2, QuestionKind.PROBLEM, _K_MEANS),
    ),
)
PA = Syllabus(
    "PA",
    "written tasks, which you mark yourself against a rubric",
    minutes_per_mark=3,
    short_length=2,
    strands=(
        Strand(2, QuestionKind.WRITTEN, _COMPONENTS),
        Strand(4, QuestionKind.WRITTEN, _K_MEANS + _PROFILES + _TREES + _CASE_STUDY),
    ),
)
MAS_II = Syllabus(
    "MAS-II",
    "five options; mostly calculations, on k-means, trees and components",
    minutes_per_mark=5,
    short_length=5,
    strands=(
        Strand(1, QuestionKind.STATEMENTS, _COMPONENTS),
        Strand(5, QuestionKind.PROBLEM, _COMPONENTS),
        Strand(1, QuestionKind.STATEMENTS, _TREES),
        Strand(4, QuestionKind.PROBLEM, _TREES),
        Strand(2, QuestionKind.STATEMENTS, _K_MEANS + _PROFILES),
        Strand(5, QuestionKind.PROBLEM, _K_MEANS),
        Strand(2, QuestionKind.PROBLEM, _PROFILES),
    ),
)
SYLLABI = {syllabus.name: syllabus for syllabus in (SRM, PA, MAS_II)}


def read_selected_syllabus(store: ProgressStore) -> Syllabus | None:
    """Return the exam that the candidate has selected, or None."""
    return SYLLABI.get(store.read_draft_text(SETTINGS_PAGE, "syllabus"))


def get_counted_skills(store: ProgressStore) -> list[Exercise]:
    """Return the skills that the drill asks and the report counts: the selected exam's, or all."""
    return (
        syllabus.skills
        if (syllabus := read_selected_syllabus(store))
        else list_examinable_exercises()
    )
