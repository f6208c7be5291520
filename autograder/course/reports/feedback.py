"""One student's feedback page: their work, their marks by step, and what to reread."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from autograder.course.assignments.papers import Paper
from autograder.course.assignments.parts import Part
from autograder.course.grading.notebook_marker import build_statement
from autograder.course.grading.record import QuestionResult, StepResult
from autograder.course.reports import pages
from autograder.course.scoring.results import Result, Status
from autograder.marking.steps import WrittenStep
from autograder.marking.topics import Topic
from autograder.marking.verdict import Outcome
from autograder.parser.fields import FunctionField

_MAX_ANSWER_LENGTH = 300
_OUTCOME_SYMBOLS = {outcome.value: outcome.symbol for outcome in Outcome}


class StepMark(NamedTuple):
    """A step with its marks in the assignment's points."""

    step: StepResult
    score: float
    max_score: float
    is_given: bool  # it has full marks only because the whole question has


class RubricLine(NamedTuple):
    """One line of a written answer's rubric, with its marks in the assignment's points."""

    text: str  # Markdown
    score: float
    max_score: float


@dataclass
class PageSection:
    """An exercise with all its graded cells, or one cell of an ordinary notebook."""

    title: str
    questions: list[QuestionResult]
    prompt: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)  # by step
    tasks: dict[str, str] = field(default_factory=dict)  # what each written cell asks for
    rubrics: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by cell, if visible
    has_code: bool = False
    solution: str = ""

    @property
    def score(self) -> float | None:
        scores = [question.score for question in self.questions if question.max_score]
        marked = [score for score in scores if score is not None]
        return sum(marked) if marked or not scores else None

    @property
    def max_score(self) -> float:
        return sum(question.max_score for question in self.questions)

    @property
    def percent(self) -> int:
        return round(100 * (self.score or 0) / self.max_score) if self.max_score else 0

    def list_rubric_lines(self, question: QuestionResult) -> list[RubricLine]:
        """Return the rubric's lines, or [] unless they are visible and were used for the mark."""
        if question.ticks is None or not (lines := self.rubrics.get(question.cell)):
            return []
        line_points = question.max_score / len(lines)
        return [
            RubricLine(text, line_points if number in question.ticks else 0.0, line_points)
            for number, text in enumerate(lines, 1)
        ]


def list_step_marks(question: QuestionResult) -> list[StepMark]:
    """Return the steps' marks. A question with automatic full marks has them in every step."""
    total = sum(step.max_score for step in question.steps)
    is_full = 0 < question.max_score == question.score and not question.is_manual
    return [
        StepMark(
            step,
            question.max_score * (step.max_score if is_full else step.score) / total,
            question.max_score * step.max_score / total,
            is_given=is_full and step.score < step.max_score,
        )
        for step in question.steps
        if step.max_score
    ]


def format_adjustment(question: QuestionResult) -> str:
    """Return the signed difference between the question's score and its steps' sum, or ""."""
    marks = list_step_marks(question)
    difference = (question.score or 0) - sum(mark.score for mark in marks)
    if not marks or question.score is None or abs(difference) < 0.005:
        return ""
    return f"{'+' if difference > 0 else '−'}{pages.format_score(abs(difference))}"


def render_page(
    result: Result, *, title: str, paper: Paper | None = None, show_solutions: bool = False
) -> str:
    return pages.render_template(
        "feedback.html",
        title=title,
        result=result,
        notices=list_notices(result),
        sections=build_sections(result, paper, show_solutions),
        topics_to_reread=find_topics_to_reread(result),
        show_solutions=show_solutions,
        symbols=_OUTCOME_SYMBOLS,
        format_answer=format_answer,
        list_step_marks=list_step_marks,
        format_adjustment=format_adjustment,
    )


def build_sections(result: Result, paper: Paper | None, show_solutions: bool) -> list[PageSection]:
    if paper and result.questions:
        return [
            _build_exercise_section(result, paper, part, show_solutions)
            for part in paper.release.parts
        ]
    return [PageSection(question.title, [question]) for question in result.questions]


def _build_exercise_section(
    result: Result, paper: Paper, part: Part, show_solutions: bool
) -> PageSection:
    questions = {question.cell: question for question in result.questions}
    check = questions.get(part.get_cell_name("check"))
    statement = check.statement if check and check.statement else build_statement(paper, part)
    steps = paper.get_question(part.id).steps if paper.release.assignment.show_rubric else ()
    cell_names = part.get_cell_name("check"), *statement.tasks
    return PageSection(
        part.title,
        [questions[name] for name in cell_names if name in questions],
        prompt=statement.prompt,
        options=statement.options,
        tasks=statement.tasks,
        rubrics={
            part.get_written_cell_name(s.field): s.rubric
            for s in steps
            if isinstance(s, WrittenStep)
        },
        has_code=any(isinstance(field, FunctionField) for field in part.fields),
        solution=paper.get_question(part.id).solution() if show_solutions else "",
    )


def list_notices(result: Result) -> list[str]:
    """Return the notices for the student. They omit review reasons, which can name classmates."""
    if result.status == Status.UNREADABLE:
        reasons = map(str, result.reasons)
        return ["Your file could not be read, so it has no mark.", *reasons, *result.notes]
    if result.status == Status.REVIEW:
        return ["Your instructor has yet to confirm this mark.", *result.notes]
    return result.notes


def find_topics_to_reread(result: Result) -> dict[Topic, list[str]]:
    """Return the topics in which marks were lost, in lesson order, each with its slips' names."""
    topics: dict[Topic, list[str]] = {}
    for question in result.questions:
        for step in question.steps:
            has_lost_marks = step.outcome in (Outcome.WRONG, Outcome.BLANK) and step.max_score
            if has_lost_marks and (name := step.slip_topic or question.topic):
                slips = topics.setdefault(Topic.named(name), [])
                if step.slip_name and step.slip_name not in slips:
                    slips.append(step.slip_name)
    return dict(sorted(topics.items(), key=lambda item: item[0].order))


def format_answer(answer: Any) -> str:
    text = f"({', '.join(map(format_answer, answer))})" if isinstance(answer, list) else str(answer)
    return text if len(text) <= _MAX_ANSWER_LENGTH else f"{text[:_MAX_ANSWER_LENGTH]}…"
