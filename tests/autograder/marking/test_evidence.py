"""A carried step earns its marks only if the answers fit this version's numbers."""

import pytest

from autograder.marking.exercise import exercise
from tests.autograder.marking.helpers import FIRST_SLIP, STEP_TEXT


def record_steps(ask, x, offset):
    total = ask.numbers("total", 2 * x, slips={FIRST_SLIP: x}, **STEP_TEXT)
    ask.numbers("half", total / 2, **STEP_TEXT)  # the same in every version, given the total
    ask.numbers("shifted", total + offset, **STEP_TEXT)  # needs this version's offset


def draw_givens(rng):
    return {"x": rng.randint(100, 400), "offset": rng.randint(1000, 9000)}


def make_question(draw=draw_givens):
    book = {"x": 181, "offset": 500}
    return exercise("own", "Own", "Own", book=book, draw=draw)(record_steps).question()


@pytest.mark.parametrize(
    ("total", "score"),
    [
        pytest.param(181, 1, id="named slip"),
        pytest.param(-362, 1, id="sign"),
        pytest.param(3620, 1, id="ten times"),
        pytest.param(36.2, 1, id="a tenth"),
        pytest.param(326, 1, id="transposed digits"),
        pytest.param(382, 0, id="one digit, as in many other versions"),
        pytest.param(500, 0, id="unrelated"),
    ],
)
def test_step_that_needs_no_givens_earns_marks_only_after_slip_or_near_miss(total, score):
    mark = make_question().check(total=total, half=total / 2).steps["half"]
    assert (mark.outcome, mark.score) == ("carried", score)
    assert ("too little of your work matches" in mark.message) == (score == 0)


def test_step_that_needs_the_givens_confirms_every_carried_step():
    assert make_question().check(total=500, half=250, shifted=1000).score == 2


def test_given_that_most_versions_share_is_no_evidence():
    question = make_question(lambda rng: draw_givens(rng) | {"offset": rng.choice([500, 600])})
    assert question.check(total=500, half=250, shifted=1000).score == 0


def test_carried_step_is_no_evidence_without_other_versions():
    assert make_question(draw=None).check(total=500, half=250, shifted=1000).score == 0
    assert make_question(draw=None).check(total=500, half=250, shifted=862).score == 2


def test_other_versions_are_drawn_only_if_needed():
    def fail_on_draw(rng):
        raise AssertionError("drawn")

    question = make_question(fail_on_draw)
    assert question.check(total=362, half=181, shifted=862).score == 3
    assert question.check(total=181, half=90.5, shifted=681).score == 2
    assert question.check(total=326, half=163, shifted=826).score == 2
