"""Correct working earns its marks, a slip never does, and feedback fits its question."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from autograder.bank import BANK
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats as flat
from tests.autograder.bank.by_hand import SOLVERS
from tests.autograder.bank.helpers import (
    format_answers,
    get_float_givens,
    get_outcomes,
    get_question,
    get_step_kinds,
    to_floats,
)

parametrize_seeds = pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(11, 13), id="few"),
        pytest.param(range(13, 28), id="many", marks=pytest.mark.thorough),
    ],
)
NUMERIC_IDS = [id for id in BANK if "numbers" in get_step_kinds(id)]


def round_half_up(value, places):
    def round_scalar(x):
        return float(Decimal(f"{x:.10f}").quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP))

    return np.vectorize(round_scalar)(value)[()]


class SimulatedLearner:
    """Solves a question, rounding when `should_round()` is true and erring in `error_step`."""

    def __init__(self, question, should_round, error_step=None):
        self.fields = {step.field.name: step.field for step in question.steps}
        self.should_round, self.error_step, self.answers = should_round, error_step, {}
        SOLVERS[question.id](get_float_givens(question), self)

    def get_rounder(self, name):
        return lambda x: round_half_up(x, self.fields[name].places) if self.should_round() else x

    def answer(self, name, value):
        """Record `value` for the step `name`, and return the value that later steps use."""
        field, has_error = self.fields[name], name == self.error_step
        if field.kind == "numbers":
            value = to_floats(value)
            if has_error:
                value = round_half_up(
                    1.07 * value
                    + 0.13 * np.arange(1, value.size + 1).reshape(value.shape) / value.size,
                    field.places,
                )
            self.answers[name] = round_half_up(value, field.places)
            return self.get_rounder(name)(value[()])
        if field.kind == "partition":
            value = np.array(value)
            if has_error:
                row = np.flatnonzero(value == np.bincount(value).argmax())[0]
                value[row] = (value[row] + 1) % field.count
            self.answers[name] = value + 1
        elif field.kind == "choice":
            index = (field.options.index(value) + has_error) % len(field.options)
            self.answers[name], value = field.letters[index], field.options[index]
        else:
            self.answers[name] = value
        return value


@parametrize_seeds
@pytest.mark.parametrize("id", SOLVERS)
def test_rounding_any_of_the_intermediates_earns_every_step(id, seeds):
    for seed in seeds:
        question = get_question(id, seed)
        for should_round in (lambda: True, lambda: False):
            answers = SimulatedLearner(question, should_round).answers
            outcomes = get_outcomes(question.check(**answers))
            assert {outcomes[name] for name in answers} == {"correct"}, (seed, answers, outcomes)


@parametrize_seeds
@pytest.mark.parametrize("id", SOLVERS)
def test_a_rounded_answer_is_correct_with_the_steps_before_it_left_blank(id, seeds):
    for seed in seeds:
        question = get_question(id, seed)
        for name, answer in SimulatedLearner(question, lambda: True).answers.items():
            assert question.check(**{name: answer}).steps[name].outcome == "correct", (seed, name)


@parametrize_seeds
@pytest.mark.parametrize("id", sorted(set(SOLVERS) - {"merge-heights", "cut-the-tree"}))
def test_an_error_in_any_step_costs_only_that_step(id, seeds):
    for seed in seeds:
        question = get_question(id, seed)
        for name in list(SimulatedLearner(question, lambda: True).answers)[:-1]:
            answers = SimulatedLearner(question, lambda: True, error_step=name).answers
            marks = question.check(**answers).steps
            lost = {step for step in answers if marks[step].outcome not in ("correct", "carried")}
            assert lost <= {name}, (seed, name, answers)


@parametrize_seeds
@pytest.mark.parametrize("id", NUMERIC_IDS)
def test_no_slip_earns_its_step_and_none_costs_another(id, seeds):
    for seed in seeds:
        question = get_question(id, seed)
        for step in question.steps:
            for slip, value in step.slips.items():
                if step.field.kind == "numbers":
                    name = step.field.name
                    answers = format_answers(question, question.key | {name: step.to_answer(value)})
                    mark = question.check(**answers).steps[name]
                    assert (mark.score, mark.slip) == (0, slip), (seed, name)
        for slip, answers in question.build_slip_answers().items():
            outcomes = get_outcomes(question.check(**format_answers(question, answers)))
            assert [name for name in outcomes if outcomes[name] == "wrong"] == [slip.step], (
                seed,
                slip,
            )


@pytest.mark.parametrize("id", NUMERIC_IDS)
def test_rounding_routes_reach_key_and_reject_distant_values(id):
    for step in get_question(id, 11).steps:
        for route in getattr(step, "routes", ()):
            assert flat(route(to_floats)) == pytest.approx(flat(step.value))
            distant_value = 1.03 * to_floats(step.value) + 0.1 * np.sign(
                to_floats(step.value) + 1e-9
            )
            assert not step.is_within_rounding(distant_value.ravel())


def test_every_multi_step_numeric_exercise_has_a_solver():
    # These answers are read from a figure or computed in Python.
    exempt_ids = {"read-dendrogram", "portfolio-scale", "portfolio-clusters"}
    steps = {id: [step.field.kind for step in get_question(id, 11).steps] for id in NUMERIC_IDS}
    assert {id for id in steps if steps[id].count("numbers") > 1} - exempt_ids <= set(SOLVERS)


@pytest.mark.parametrize("id", BANK)
def test_feedback_never_refers_to_a_later_lesson(id):
    question = get_question(id, 11)
    for step in question.steps:
        for topic in (step.topic, *(slip.topic for slip in step.slips)):
            assert topic.order <= question.topic.order or step.field.kind == "nearest"


@pytest.mark.parametrize(("wcss", "expected"), [("49.34", "correct"), ("49.4", "wrong")])
def test_sum_of_rounded_parts_is_accepted_only_within_rounding_error(wcss, expected):
    question = Question(
        BANK["run-to-the-end"], {"severities": [11, 13, 20, 25, 27, 28], "centers": [25, 28]}
    )
    assert question.check(wcss=wcss).steps["wcss"].outcome == expected


@pytest.mark.parametrize(
    ("id", "seed", "answers", "expected"),
    [
        ("center-and-wcss", 4, {"center": "(0, 0)", "wcss": "20"}, ["wrong", "carried"]),
        ("read-elbow", 2, {"k": "B", "explained": "55.6"}, ["wrong", "carried"]),
        ("choose-model", 2, {"model": "C", "reduction": "-0.10"}, ["wrong", "carried"]),
    ],
)
def test_step_that_follows_from_wrong_answer_is_carried(id, seed, answers, expected):
    marks = [get_question(id, seed).check(**answers).steps[name] for name in answers]
    assert [mark.outcome for mark in marks] == expected
    assert all(mark.score == mark.max_score * (mark.outcome != "wrong") for mark in marks)


@pytest.mark.parametrize(
    ("id", "numbers", "tied", "step", "either", "neither"),
    [
        (
            "one-iteration",
            {"z": [[-2, 0], [-1, 1], [0, -2], [1, 1], [2, 2]], "centers": [[-1, 0], [2, 1]]},
            {"d2": [[1, 5], [3, 3], [3, 5], [3, 1], [1, 5]]},
            "clusters",
            [[1, 1, 1, 2, 1], [1, 2, 1, 2, 1]],
            [2, 1, 1, 2, 1],
        ),
        (
            "best-split",
            {"severities": [2, 4, 7, 11, 24]},
            {"wcss": [20, 20, 30, 40]},
            "clusters",
            [[1, 2, 2, 2, 2], [1, 1, 2, 2, 2]],
            [1, 1, 1, 2, 2],
        ),
        (
            "cluster-spread",
            {"sizes": [10, 20, 80], "squares": [12, 18, 24]},
            {"radius": [0.2, 0.2, 0.3]},
            "tightest",
            ["A", "B"],
            None,
        ),
    ],
)
def test_a_tie_in_a_learners_own_figures_may_go_either_way(
    id, numbers, tied, step, either, neither
):
    question = Question(BANK[id], numbers)
    for answer in either:
        assert question.check(**tied, **{step: answer}).steps[step].outcome == "carried"
        assert question.check(**{step: answer}).steps[step].outcome == "wrong"
    assert question.check(**tied, **{step: neither}).steps[step].score == 0


@pytest.mark.parametrize(
    ("id", "answers"),
    [
        ("unweighted-center", {"z": [[0, 0]] * 3, "center": [0, 0]}),
        ("describe-clusters", {"centers": [[0, 0]] * 2, "centers_original": [[10, 5]] * 2}),
        ("compare-rmse", {"mse": [1, 1], "rmse": [1, 1]}),
    ],
)
def test_trivial_follow_through_scores_zero(id, answers):
    verdict = BANK[id].question().check(**answers)
    assert ([verdict.steps[name].outcome for name in answers], verdict.score) == (
        ["wrong", "carried"],
        0,
    )


@pytest.mark.parametrize("id", ["merge-heights", "cut-the-tree"])
def test_cut_follows_through_from_wrong_linkage(id):
    carried = 0
    for seed in range(1, 9):
        question = get_question(id, seed)
        if question.givens["linkage"] != "single":
            single = type(question)(question.exercise, question.givens | {"linkage": "single"})
            verdict = question.check(**SimulatedLearner(single, lambda: True).answers)
            assert verdict.score == 1
            carried += verdict.steps["clusters"].outcome == "carried"
    assert carried


@pytest.mark.parametrize(
    ("id", "step", "slip", "lesson"),
    [
        ("silhouette", "silhouette", "reversed-sign", 8),
        ("silhouette", "silhouette", "wrong-base", 8),
        ("compare-rmse", "reduction", "reversed-sign", 6),
        ("compare-rmse", "sse", "absolute-gaps", 6),
        ("repeated-splits", "mean", "reversed-sign", 12),
        ("cluster-spread", "radius", "mse-for-rmse", 5),
        ("center-and-wcss", "wcss", "extra-factor-2", 2),
        ("new-profile", "z", "reversed-sign", 1),
        ("new-profile", "d2", "raw-units", 4),
        ("scaling-matters", "d2", "raw-units", 1),
        ("unweighted-center", "center_original", "weighted-for-unweighted", 5),
    ],
)
def test_a_slip_names_the_lesson_that_teaches_its_step(id, step, slip, lesson):
    question = get_question(id, 11)
    (values,) = (s.slips for s in question.steps if s.field.name == step)
    (value,) = (value for step_slip, value in values.items() if step_slip.id == slip)
    assert f"See lesson {lesson}," in question.check(**{step: value}).steps[step].message


def test_reversed_silhouette_feedback_refers_to_lesson_8():
    assert (
        "lesson 8,"
        in get_question("silhouette", 11).check(silhouette="3/16").steps["silhouette"].message
    )


def test_radius_feedback_does_not_mention_original_units():
    question = get_question("cluster-spread", 11)
    given = get_float_givens(question)
    message = question.check(radius=given.squares / given.sizes).steps["radius"].message
    assert "square root" in message
    assert "original units" not in message


def test_choose_model_warns_of_selection_bias():
    question = get_question("choose-model", 2)
    assert "new policies" not in question.steps[1].field.label
    assert "partly luck" in question.solution()


def test_conclusion_follows_through_from_reversed_sign():
    question = BANK["repeated-splits"].question()
    question = type(question)(
        question.exercise, {"without": [800] * 5, "with_clusters": [780, 782, 778, 785, 775]}
    )
    worse = "The clusters make the model consistently worse."
    outcomes = get_outcomes(question.check(mean=20, sd=3.81, conclusion=worse))
    assert outcomes == {"mean": "wrong", "sd": "correct", "conclusion": "carried"}
    assert question.check(mean=-20, conclusion=worse).score == 1
