import json

import numpy as np
import pytest
import sympy as sp

from autograder.marking.ask import Option
from autograder.marking.exercise import exercise
from autograder.marking.question import Question
from autograder.marking.slips import FARTHEST_CENTER, ONE_CENTER_IN_A_TIE, Slip
from autograder.marking.topics import Topic
from autograder.markup import to_html
from autograder.parser.json_values import record_calls

SUMMED = Slip("summed", "Summed", "That is the sum.", Topic.KMEANS)
STEP_TEXT = {"hint": "Think.", "working": "Worked."}


def draw_values(rng):
    return {"values": [rng.randint(-3, 3) for _ in range(3)], "centers": [0, rng.randint(1, 9)]}


@exercise(
    "chain", "Chain", Topic.KMEANS, book={"values": [1, 3, 4], "centers": [0, 9]}, draw=draw_values
)
def chain(ask, values, centers):
    total = values.sum()
    mean = ask.numbers(
        "mean", total / 3, label="Mean", hint=("A", "B"), working="W", slips={SUMMED: total}
    )
    d2 = ask.numbers(
        "d2", (mean - centers) ** 2, label="d2", columns=["p", "q"], points=2, **STEP_TEXT
    )
    ask.nearest("nearest", d2)


def list_outcomes(verdict):
    return [mark.outcome for mark in verdict.steps.values()]


@pytest.mark.parametrize("answer", ["8/3", "16/6", 2.67, "2.6667", sp.Rational(8, 3)])
def test_an_answer_within_half_a_unit_of_the_last_place_is_correct(answer):
    assert list_outcomes(chain.question().check(mean=answer)) == ["correct", "blank", "blank"]


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        (2.7, "rounded too far"),
        (2.66, "last place"),
        (8, "the sum. See lesson 2"),
        (2667, "which units"),
        (5, "not right"),
    ],
)
def test_a_wrong_answer_is_diagnosed_without_the_key(answer, expected_text):
    mark = chain.question().check(mean=answer).steps["mean"]
    assert (mark.outcome, mark.score) == ("wrong", 0)
    assert expected_text in mark.message
    assert "2.67" not in mark.message
    assert "8/3" not in mark.message


def test_a_slip_costs_only_its_own_step():
    verdict = chain.question().check(mean=8, d2=(64, 1), nearest=2)
    assert list_outcomes(verdict) == ["wrong", "carried", "carried"]
    assert (verdict.score, verdict.max_score) == (3, 4)
    assert chain.question().build_slip_answers()[SUMMED] == {
        "mean": 8,
        "d2": [64, 1],
        "nearest": [2],
    }


@pytest.mark.parametrize("d2", [(7.11, 40.11), (7.13, 40.07)])
def test_later_step_may_use_exact_or_rounded_value(d2):
    assert list_outcomes(chain.question().check(mean=2.67, d2=d2, nearest=1)) == ["correct"] * 3


def test_a_right_answer_after_a_wrong_one_is_correct():
    assert chain.question().check(mean=8, d2="64/9, 361/9").steps["d2"].outcome == "correct"


def test_work_from_transposed_digits_earns_its_marks_and_work_from_zeros_does_not():
    verdict = chain.question().check(mean=2.76, d2=(7.62, 38.94), nearest=1)
    assert (list_outcomes(verdict), verdict.score) == (["wrong", "carried", "correct"], 3)
    verdict = chain.question().check(mean=0, d2=(0, 81), nearest=1)
    assert (list_outcomes(verdict), verdict.score) == (["wrong", "carried", "correct"], 1)
    verdict = chain.question().check(d2=(0, 0), nearest="tie")
    assert (list_outcomes(verdict), verdict.score) == (["blank", "wrong", "carried"], 0)


def test_the_wrong_entry_of_a_row_is_named():
    assert "at q." in chain.question().check(d2=(7.11, 30)).steps["d2"].message


def test_overridden_equality_is_ignored():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert chain.question().check(mean=Agreeable(1)).steps["mean"].outcome == "wrong"


def test_nearest_step_diagnoses_tie_and_farthest_center():
    tied = Question(chain, {"values": [1, 1, 1], "centers": [0, 2]})
    assert [tied.check(nearest=answer).score for answer in ("tie", [1, 2], 1, 2)] == [1, 1, 0, 0]
    assert {tied.check(nearest=n).steps["nearest"].slip for n in (1, 2)} == {ONE_CENTER_IN_A_TIE}
    assert chain.question().check(nearest="tie").score == 0
    assert chain.question().check(nearest=2).steps["nearest"].slip == FARTHEST_CENTER


def test_a_misspelled_step_is_named():
    with pytest.raises(ValueError, match=r"no step 'maen'.*mean, d2, nearest"):
        chain.question().check(maen=1)


def test_draws_repeat_by_seed_and_never_reward_a_slip():
    versions = [chain.question(seed) for seed in range(40)]
    assert all(sum(q.given["values"]) != 0 for q in versions)  # where the sum is the mean
    assert chain.question(7).givens == versions[7].givens
    assert versions[7].another().givens != versions[7].givens


def test_hints_come_one_at_a_time_and_skip_steps_that_are_right():
    question = chain.question()
    assert question.hint() == "**Mean** — A"
    assert question.hint() == "**Mean** — A\n\n**Mean** — B"
    question.check(mean="8/3")
    assert question.hint() == "**d2** — Think."


@exercise("mixed", "Mixed", Topic.STARTS)
def mixed(ask):
    ask.partition(
        "split",
        [0, 0, 1],
        label="Split",
        rows="ABC",
        count=2,
        numbered=False,
        equally_good=[[0, 1, 1]],
        **STEP_TEXT,
    )
    options = [Option("Yes", "So.", right=True), Option("No", "Not so.", slip=SUMMED)]
    ask.choice("pick", options, label="Pick", hint="Think.")
    ask.written("why", label="Why", hint="Think.", rubric=["Says so", "Says why"], model="So.")


@pytest.mark.parametrize(
    ("split", "score"), [("2 2 1", 1), ([0, 0, 1], 1), ("A|BC", 1), ("AC|B", 0), ("1 1 1", 0)]
)
def test_any_numbering_of_any_best_partition_is_right(split, score):
    assert mixed.question().check(split=split).score == score


def test_wrong_option_shows_reason_and_written_step_is_not_scored():
    question = mixed.question()
    full = question.check(**question.key)
    assert (full.score, full.max_score, full.steps["why"].outcome) == (2, 2, "written")
    assert question.check(pick="no").steps["pick"].message.startswith("Not so. See lesson 2")


def middle(values):
    return values.mean(axis=0)


@exercise("write", "Write", Topic.KMEANS)
def write(ask):
    cases = [([[1, 2], [2, 4], [9, 9]],), ([[1, 2], [3, 6]],)]
    ask.function(middle, cases=cases, label="F", hint="H", slips={SUMMED: lambda v: v.sum(axis=0)})


def raise_not_implemented(values):
    raise NotImplementedError


def raise_markup(values):
    raise SystemExit("`<script>` ![x](y)")


@pytest.mark.parametrize(
    ("function", "outcome", "expected_text"),
    [
        (lambda v: [sum(column) / len(v) for column in v.T], "correct", "Correct"),
        (lambda v: np.median(v, axis=0), "wrong", "[9, 9]])` returned `[2, 4]`"),
        (lambda v: v.sum(axis=0), "wrong", "K-means by hand. `middle([[1, 2], [3, 6]])`"),
        (lambda v: None, "wrong", "returned nothing"),
        (lambda v: v.mean(axis=0) * np.nan, "wrong", "missing or infinite"),
        (raise_markup, "wrong", "raised `SystemExit"),
        (raise_not_implemented, "blank", "Not attempted"),
        ("lambda v: v.mean(axis=0)", "unreadable", "not a function"),
    ],
)
def test_function_and_its_call_record_get_same_mark(function, outcome, expected_text):
    question = write.question()
    recorded = json.loads(json.dumps(record_calls(function, question.steps[0].cases)))
    mark = question.check(middle=function).steps["middle"]
    assert mark == question.check(middle=recorded).steps["middle"]
    assert mark.outcome == outcome
    assert expected_text in mark.message
    assert not any(tag in to_html(mark.message) for tag in ("<script", "<img"))


@pytest.mark.parametrize(
    ("key", "error", "outcome"),
    [(1000, 9e-4, "correct"), (1000, 11e-4, "wrong"), (0, 9e-9, "correct"), (0, 11e-9, "wrong")],
)
def test_function_result_has_relative_and_absolute_tolerance(key, error, outcome):
    @exercise("near", "Near", Topic.KMEANS)
    def near(ask):
        ask.function(middle, cases=[([[key], [key]],)], label="F", hint="H")

    verdict = near.question().check(middle=lambda v: v.mean(axis=0) + error)
    assert verdict.steps["middle"].outcome == outcome
