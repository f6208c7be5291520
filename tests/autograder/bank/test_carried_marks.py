"""In every exercise, follow-through marks go only to work on the learner's own version."""

import random
from itertools import product

import numpy as np
import pytest

from tests.autograder.bank import sheets
from tests.autograder.bank.helpers import get_question, to_floats

parametrize_versions = pytest.mark.parametrize(
    "versions",
    [
        pytest.param(list(product(sheets.MULTI_STEP_IDS[::2], [1])), id="few"),
        pytest.param(
            list(product(sheets.MULTI_STEP_IDS, [2, 3])), id="many", marks=pytest.mark.thorough
        ),
    ],
)


def iterate_questions(versions):
    for id, seed in versions:
        yield get_question(id, seed), random.Random(f"{id}:{seed}")


def get_lost_outcomes(question, name, sheet):
    """Return the outcome of each step, other than `name`, that lost marks."""
    marks = question.check(**sheet).steps
    return {marks[n].outcome for n in sheet if n != name and marks[n].score < marks[n].max_score}


@parametrize_versions
def test_named_slip_keeps_every_later_mark(versions):
    for question, _ in iterate_questions(versions):
        for name, slip_id, sheet in sheets.make_slip_sheets(question):
            assert not get_lost_outcomes(question, name, sheet), (question.id, name, slip_id)


@parametrize_versions
def test_unnamed_error_keeps_later_marks_in_95_percent_of_cases_and_is_otherwise_carried(versions):
    is_retained = []
    for question, rng in iterate_questions(versions):
        for name, _, sheet in sheets.make_error_sheets(question, rng):
            lost_outcomes = get_lost_outcomes(question, name, sheet)
            assert lost_outcomes <= {"carried"}, (question.id, question.seed, sheet)
            is_retained.append(not lost_outcomes)
    assert len(is_retained) > 5 * len(versions)
    assert np.mean(is_retained) >= 0.95


@parametrize_versions
def test_constant_sheet_earns_no_carried_mark(versions):
    for question, rng in iterate_questions(versions):
        for constant in rng.sample(sheets.CONSTANTS, 3):
            verdict = question.check(**sheets.make_constant_sheet(question, constant, rng))
            assert not verdict.carried_score, (question.id, question.seed, constant)


@parametrize_versions
@pytest.mark.parametrize("kind", ["key", "fixed"])
def test_sheet_for_another_version_earns_carried_marks_only_by_rare_coincidence(kind, versions):
    """If two versions differ in one step, one's key looks like a single error in the other."""
    carried_count, earned = 0, []
    for question, rng in iterate_questions(versions):
        for other in (get_question(question.id, seed) for seed in (5, 6)):
            is_key = kind == "key"
            sheet = sheets.make_key_sheet(other) if is_key else sheets.make_fixed_sheet(other, rng)
            verdict = question.check(**sheet or {})
            outcomes = [mark.outcome for mark in verdict.steps.values()]
            carried_count += "carried" in outcomes
            if verdict.carried_score:
                assert outcomes.count("wrong") == 1, (question.id, question.seed, other.seed)
                earned.append((question.id, question.seed, other.seed))
    sheet_count = 2 * len(versions)
    assert carried_count > 0.2 * sheet_count
    assert len(earned) <= 0.03 * sheet_count, earned


@pytest.mark.parametrize(
    ("id", "sheet"),
    [
        (
            "four-linkages",
            {"distances": [[7, 7], [7, 7]], "single": 7, "complete": 7, "average": 7},
        ),
        ("compare-rmse", {"sse": "16, 4", "mse": "4, 1", "rmse": "2, 1", "reduction": 1}),
        ("nearer-center", {"d2": "5, 5", "nearest": "tie"}),
    ],
)
def test_fixed_sheet_earns_no_carried_mark(id, sheet):
    for seed in (None, *range(1, 13)):
        assert not get_question(id, seed).check(**sheet).carried_score, seed


@pytest.mark.parametrize(
    ("id", "seed", "earlier", "name", "right", "wrong"),
    [
        ("closest-line", 14, {"score": "1.996"}, "d2", [0.036, 0.04], [0.02, 0.05, 0.10]),
        ("closest-line", 14, {"score": "2.00"}, "d2", [0.02, 0.04], [0.10]),
        ("closest-line", 14, {"score": "1.99"}, "d2", [0.06], [0.10]),
        ("read-printout", 12, {}, "total", [44.5], [43.5, 46.4]),
    ],
)
def test_rounding_allowance_follows_earlier_answer(id, seed, earlier, name, right, wrong):
    question = get_question(id, seed)
    marks = {x: question.check(**earlier, **{name: x}).steps[name] for x in right + wrong}
    assert [x for x, mark in marks.items() if mark.outcome == "correct"] == right


@parametrize_versions
def test_answer_six_units_from_key_is_wrong_after_exact_earlier_answers(versions):
    for question, rng in iterate_questions(versions):
        for step in (step for step in question.steps[1:] if step.field.kind == "numbers"):
            answer = to_floats(step.round_value(step.value)).flatten()
            answer[-1] += rng.choice([-6, 6]) * 10.0**-step.field.places
            sheet = question.key | {step.field.name: answer.reshape(step.field.shape)}
            mark = question.check(**sheet).steps[step.field.name]
            assert mark.outcome == "wrong", (question.id, question.seed, step.field.name)


@pytest.mark.parametrize("id", ["component-score", "closest-line", "read-rotation"])
def test_score_with_wrong_sign_is_told_so(id):
    question = get_question(id, 1)
    mark = question.check(score=f"{-float(question.key['score']):.2f}").steps["score"]
    assert mark.score == 0
    assert mark.message.startswith("Only the sign is wrong.")
