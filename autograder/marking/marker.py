"""Marking of a question's answers, with follow-through.

An answer that differs from the key is compared with the step recomputed from the learner's earlier
answers. If they match, it is carried. A carried answer earns its marks when every earlier error is
a named slip, or when it shows a method and `evidence.py` finds that the work used this version's
givens. Otherwise its marks are withheld.

If a step accepts either sign, there is a key for each sign, and the learner's sign selects one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from autograder.marking.evidence import Evidence, NumericAnswer
from autograder.marking.follow_through import FollowThrough, Rework
from autograder.marking.function_step import FunctionStep
from autograder.marking.steps import ChoiceStep, NumbersStep, Step, WrittenStep
from autograder.marking.verdict import Mark, Outcome, Verdict
from autograder.parser.json_values import AnswerParseError

_Errors = list[tuple[Step, Any]]
"""The earlier answers that were not correct, which later ones may follow."""

_CARRIED_MESSAGE = "Right, given your earlier answer, so it earns its marks."
_WRONG_HELPER_MESSAGE = (
    "Right in itself, so it earns its marks. An earlier function that it calls is wrong."
)
_NO_METHOD_MESSAGE = (
    "It follows from your earlier answer, but that left nothing to work out, so it earns no "
    "automatic marks."
)
_NO_EVIDENCE_MESSAGE = (
    "It follows from your earlier answer, but too little of your work matches this question's "
    "numbers, so it earns no automatic marks."
)
_OTHER_SIGN_MESSAGE = (
    "Its sign does not go with your earlier answer. Either sign is right, but keep to one."
)


def mark_answers(
    steps: Mapping[str, Step],
    answers: Mapping[str, object],
    rework: Rework,
    get_other_versions: Callable[[], Sequence[Rework]],
) -> Verdict:
    """Parse and mark `answers`, which are keyed by step name.

    `rework` recomputes this version, and `get_other_versions` returns such a function for each of
    several other versions.
    """
    parsed_answers, parse_errors = {}, {}
    for name, step in steps.items():
        try:
            if (parsed := step.parse_answer(answers.get(name))) is not None:
                parsed_answers[name] = parsed
        except AnswerParseError as error:
            parse_errors[name] = str(error)

    either_sign_names = [
        name for name, s in steps.items() if isinstance(s, NumbersStep) and s.either_sign
    ]
    evidence = Evidence(parsed_answers, get_other_versions)
    candidates = []
    for flipped in _iter_subsets(either_sign_names):
        signed_rework = partial(_rework_with_signs, rework, flipped)
        signed_steps = _collect_steps(signed_rework) if flipped else steps
        verdict = _mark_against_key(
            signed_steps, answers, parsed_answers, parse_errors, signed_rework, evidence
        )
        sign_match_count = sum(
            _has_key_sign(signed_steps[name], parsed_answers.get(name))
            for name in either_sign_names
        )
        slip_count = sum(mark.slip is not None for mark in verdict.steps.values())
        candidates.append(((sign_match_count, verdict.score, slip_count), verdict))
    _, best_verdict = max(candidates, key=lambda candidate: candidate[0])
    marks = dict(best_verdict.steps)
    for name, mark in marks.items():
        outcomes = (verdict.steps[name].outcome for _, verdict in candidates)
        if mark.outcome == Outcome.WRONG and not mark.slip and Outcome.CORRECT in outcomes:
            message = f"{_OTHER_SIGN_MESSAGE} {steps[name].lesson_reference}"
            marks[name] = replace(mark, message=message)
    return Verdict(marks)


def _iter_subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(names) + 1):
        yield from combinations(names, size)


def _rework_with_signs(
    rework: Rework, flipped: tuple[str, ...], adopt: Callable[[Step], Any]
) -> object:
    """Call `rework` with the opposite sign in each step named in `flipped`."""

    def adopt_signed(step: Step) -> Any:
        if isinstance(step, NumbersStep) and step.field.name in flipped:
            step = step.to_opposite_sign()
        return adopt(step)

    return rework(adopt_signed)


def _collect_steps(rework: Rework) -> dict[str, Step]:
    steps: dict[str, Step] = {}
    rework(lambda step: steps.setdefault(step.field.name, step).value)
    return steps


def _has_key_sign(step: Step, parsed: Any) -> bool:
    return parsed is not None and (
        step.is_match(parsed, step.value) or step.is_within_rounding(parsed)
    )


def _mark_against_key(
    steps: Mapping[str, Step],
    answers: Mapping[str, object],
    parsed_answers: Mapping[str, Any],
    parse_errors: Mapping[str, str],
    rework: Rework,
    evidence: Evidence,
) -> Verdict:
    """Mark the answers against `steps`, which fix one sign for each step."""
    automatic_names = [name for name in parsed_answers if not isinstance(steps[name], WrittenStep)]
    differing_names = [
        name for name in automatic_names if not steps[name].is_correct(parsed_answers[name])
    ]
    follow_through = FollowThrough(
        steps, parsed_answers, rework, last_name=differing_names[-1] if differing_names else ""
    )

    marks = {}
    errors: _Errors = []
    numeric_answers = []
    unconfirmed = []  # carried steps that follow an error other than a named slip
    for name, step in steps.items():
        expected, follows_error, answer = step, bool(errors), answers.get(name)
        if name in automatic_names and name not in differing_names:
            marks[name] = _make_correct_mark(step)
        elif isinstance(step, FunctionStep) and step.is_passing_with_reference_helpers(answer):
            marks[name] = _make_mark(step, Outcome.CARRIED, _WRONG_HELPER_MESSAGE, is_earned=True)
        elif name in parse_errors:
            marks[name] = _make_mark(step, Outcome.UNREADABLE, parse_errors[name])
        elif name not in parsed_answers:
            marks[name] = _make_mark(step, Outcome.BLANK, "Not attempted.")
        elif isinstance(step, WrittenStep):
            marks[name] = _make_mark(
                step, Outcome.WRITTEN, "A person marks this, against a rubric."
            )
        else:
            marks[name], expected = _mark_difference(
                step, parsed_answers[name], follow_through, errors
            )
            if marks[name].outcome == Outcome.CARRIED and _has_unnamed_error(marks):
                if _has_method(expected, parsed_answers[name], errors):
                    unconfirmed.append(name)
                else:
                    marks[name] = _make_mark(step, Outcome.CARRIED, _NO_METHOD_MESSAGE)
            if marks[name].outcome != Outcome.CORRECT:
                errors.append((step, parsed_answers[name]))
        if isinstance(expected, NumbersStep) and name in parsed_answers:
            numeric_answers.append(
                NumericAnswer(expected, parsed_answers[name], marks[name], follows_error)
            )
    if unconfirmed and not evidence.is_sufficient(numeric_answers):
        marks |= {
            name: _make_mark(steps[name], Outcome.CARRIED, _NO_EVIDENCE_MESSAGE)
            for name in unconfirmed
        }
    return Verdict(marks)


def _mark_difference(
    step: Step, parsed: Any, follow_through: FollowThrough, errors: _Errors
) -> tuple[Mark, Step]:
    """Mark an answer that differs from the key, and return the step that it was compared with.

    An answer that matches a slip is never accepted as a rounding of the key.
    """
    reworked_steps = follow_through.list_reworked_steps(step.field.name)
    slips = (candidate.find_slip(parsed) for candidate in (*reworked_steps, step))
    slip = next(filter(None, slips), None)
    matching_step = next((s for s in reworked_steps if s.is_correct(parsed)), None)
    if isinstance(step, NumbersStep) and reworked_steps and matching_step is reworked_steps[0]:
        slip = None  # the answer follows directly from the submitted values
    if not slip and follow_through.is_allowed_rounding(step, parsed):
        return _make_correct_mark(step), step
    if not matching_step:
        matching_step = next((s for s in reworked_steps if s.is_within_rounding(parsed)), None)
    if not (matching_step or slip):
        mixed = follow_through.find_mixed_step(step.field.name)
        if mixed and (mixed.is_correct(parsed) or mixed.is_within_rounding(parsed)):
            matching_step = mixed
    if matching_step and errors:
        return _make_mark(step, Outcome.CARRIED, _CARRIED_MESSAGE, is_earned=True), matching_step
    if matching_step and not slip:  # it differs only through earlier answers that were accepted
        return _make_correct_mark(step), step

    expected = reworked_steps[0] if reworked_steps and errors else step
    diagnosis = expected.describe_error(parsed)
    if isinstance(step, FunctionStep):
        message = f"{slip.message} {diagnosis}" if slip else f"{diagnosis} {step.lesson_reference}"
    else:  # an option carries its own reason
        message = slip.message if slip and not isinstance(step, ChoiceStep) else diagnosis
    return Mark(step.field.label, Outcome.WRONG, message, 0, step.max_score, slip), expected


def _has_unnamed_error(marks: Mapping[str, Mark]) -> bool:
    return any(mark.outcome == Outcome.WRONG and not mark.slip for mark in marks.values())


def _has_method(step: Step, parsed: Any, errors: _Errors) -> bool:
    """Return whether a carried answer differs from a copy, and from what most slips give."""
    numeric_errors = [
        value for earlier_step, value in errors if isinstance(earlier_step, NumbersStep)
    ]
    latest_error = numeric_errors[-1] if numeric_errors else ()
    if not isinstance(step, NumbersStep):
        return len(latest_error) < 2 or len(set(latest_error)) > 1
    if len({*latest_error, *parsed}) == 1 and latest_error:
        return False
    slip_count = sum(step.is_match(parsed, value) for value in step.slips.values())
    return slip_count < max(2, len(step.slips) / 2)


def _make_correct_mark(step: Step) -> Mark:
    return _make_mark(step, Outcome.CORRECT, "Correct.", is_earned=True)


def _make_mark(step: Step, outcome: Outcome, message: str, *, is_earned: bool = False) -> Mark:
    score = step.max_score if is_earned else 0
    return Mark(step.field.label, outcome, message, score, step.max_score)
