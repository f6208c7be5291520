"""Groups answers that lost marks, so that one decision applies to all equal answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.answers.instructor_copy import InstructorCell
from autograder.course.assignments.papers import Release
from autograder.course.grading.answer_values import normalize_text
from autograder.course.grading.record import StepResult
from autograder.course.scoring.decisions import Decision
from autograder.marking.verdict import Outcome


class GroupKey(NamedTuple):
    """Identifies the answers to a step that have one slip, or one value on the same numbers."""

    question: str
    step: str
    slip: str = ""
    value: str = ""
    paper: str = ""  # the first student to have those numbers; "" for the shared paper

    @classmethod
    def from_decision(cls, decision: Decision) -> GroupKey:
        return cls(decision.question, decision.step, decision.slip, decision.value, decision.paper)


class AnswerGrouper:
    """Finds the groups that a student's answer belongs to."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self._first_owners: dict[str, dict[str, str]] = {}

    def list_groups(
        self, student: str, exercise: str, key: str, step: StepResult
    ) -> list[GroupKey]:
        """Return the groups for the value and then the slip, or [] if `step` is blank or right."""
        if step.score >= step.max_score or step.outcome == Outcome.BLANK:
            return []
        groups = [GroupKey(key, step.name, slip=step.slip)] if step.slip else []
        if step.value:
            owner = self.find_first_owner(student, exercise)
            groups.insert(0, GroupKey(key, step.name, value=step.value, paper=owner))
        return groups

    def list_covering_groups(
        self, student: str, exercise: str, key: str, step: StepResult
    ) -> list[GroupKey]:
        """Return `list_groups` and the group for the answer's unparsed text.

        A decision names that text if an earlier version of the parser rejected it.
        """
        groups = self.list_groups(student, exercise, key, step)
        if groups and step.value and step.value != (typed := normalize_text(step.answer)):
            groups.insert(1, groups[0]._replace(value=typed))
        return groups

    def find_first_owner(self, student: str, exercise: str) -> str:
        """Return the first owner of a paper with the same version of `exercise` as `student`."""
        if exercise not in self._first_owners:
            owners_by_version: dict[str, str] = {}
            self._first_owners[exercise] = {
                owner: owners_by_version.setdefault(repr([version.givens, version.options]), owner)
                for owner, version in self.release.versions[exercise].items()
            }
        owner = self.release.get_paper(student).owner
        return self._first_owners[exercise].get(owner, owner)


def apply_acceptances(
    steps: Sequence[StepResult],
    find_acceptance: Callable[[StepResult], Decision | None],
    get_comment: Callable[[str], str],
) -> list[StepResult]:
    """Return `steps` with the accepted scores and comments applied.

    A carried step becomes correct if every earlier error was accepted in full. `get_comment` maps a
    comment's id to its text.
    """
    marked = []
    has_accepted = has_uncorrected_error = False
    for step in steps:
        decision = find_acceptance(step)
        if decision:
            score = min(decision.scale_score(decision.score, step.max_score) or 0.0, step.max_score)
            step = replace(
                step, score=max(step.score, score), comment=get_comment(decision.comment)
            )
        if decision and step.score >= step.max_score:
            step, has_accepted = _mark_correct(step, "Accepted by your instructor."), True
        elif step.outcome == Outcome.CARRIED and has_accepted and not has_uncorrected_error:
            step = _mark_correct(step, "Correct.")  # even if the accepted value made it easy
        has_uncorrected_error |= step.outcome in (Outcome.WRONG, Outcome.CARRIED)
        marked.append(step)
    return marked


def _mark_correct(step: StepResult, message: str) -> StepResult:
    corrected = replace(step, outcome=Outcome.CORRECT.value, score=step.max_score, message=message)
    corrected.slip = corrected.slip_name = corrected.slip_topic = ""
    return corrected


def compute_step_points(check: InstructorCell, step: str) -> float:
    """Return the maximum score of `step`, in the assignment's points."""
    marks = {field.name: field.points for field in check.part.fields} if check.part else {}
    return (check.points or 0.0) * marks.get(step, 0) / (sum(marks.values()) or 1)
