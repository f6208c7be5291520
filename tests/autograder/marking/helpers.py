"""Builders of small questions, and accessors for their marks."""

from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic

STEP_TEXT = {"label": "It", "hint": "Think.", "working": "Worked."}
FIRST_SLIP, SECOND_SLIP = (
    Slip("one", "One", "The one slip."),
    Slip("other", "Other", "The other slip."),
)
ANCHOR = {"anchor": [1234, 5678]}
LESSON_REFERENCE = "See lesson 3, Why the mean."


def make_question(record_steps, topic=Topic.MEAN):
    return exercise("own", "Own", topic)(record_steps).question()


def make_number_question(value, **settings):
    """Return a question with one numeric step, `x`."""
    return make_question(lambda ask: ask.numbers("x", value, **STEP_TEXT | settings))


def list_outcomes(question, **answers):
    return [str(mark.outcome) for mark in question.check(**answers).steps.values()]


def filter_accepted(question, name, answers, **earlier_answers):
    """Return the `answers` to step `name` that earn marks, given `earlier_answers`."""
    return [x for x in answers if question.check(**earlier_answers, **{name: x}).steps[name].score]


def make_anchored_question(record_steps):
    """Return a question with an extra first step, whose answer `ANCHOR` is sufficient evidence."""

    def record_anchored_steps(ask):
        ask.numbers("anchor", ANCHOR["anchor"], columns="ab", **STEP_TEXT)
        record_steps(ask)

    return make_question(record_anchored_steps)


def get_message(question, name="x", **answers):
    return question.check(**answers).steps[name].message
