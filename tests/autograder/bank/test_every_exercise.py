"""What must hold for each exercise, in the book's version and in drawn ones."""

import json
import random
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from autograder.bank import BANK, get_exercise, slips
from autograder.marking.question import Question
from autograder.marking.slips import Slip
from autograder.markup import to_html
from autograder.parser.json_values import to_json_value
from tests.autograder.bank.helpers import (
    CALCULATOR_IDS,
    format_answers,
    get_outcomes,
    get_step_kinds,
    list_questions,
    to_floats,
)

parametrize_all_ids = pytest.mark.parametrize("id", BANK)
parametrize_calculator_ids = pytest.mark.parametrize("id", CALCULATOR_IDS)


@parametrize_all_ids
def test_the_key_earns_full_marks_and_a_blank_earns_none(id):
    for question in list_questions(id):
        assert question.check(**question.key).score == question.max_score
        assert question.check(**format_answers(question, question.key)).score == question.max_score
        assert set(get_outcomes(question.check()).values()) == {"blank"}
        assert question.check().score == 0


@parametrize_all_ids
def test_invalid_text_is_marked_unreadable(id):
    question = list_questions(id)[1]
    marked = [step.field.name for step in question.steps if step.max_score]
    outcomes = get_outcomes(question.check(**dict.fromkeys(marked, "__import__('os') why")))
    assert {outcomes[name] for name in marked} <= {"unreadable"}


@parametrize_calculator_ids
def test_each_slip_is_diagnosed_as_typed(id):
    for question in list_questions(id)[1:3]:
        for step in question.steps:
            name = step.field.name
            for slip, value in step.slips.items():
                answer = step.to_answer([min(value)] if step.field.kind == "choice" else value)
                mark = question.check(**format_answers(question, {name: answer})).steps[name]
                assert (mark.outcome, mark.slip) == ("wrong", slip), (question.seed, name)


@parametrize_calculator_ids
def test_a_slip_is_followed_through(id):
    question = list_questions(id)[1]
    for slip, answers in question.build_slip_answers().items():
        outcomes = list(get_outcomes(question.check(**answers)).values())
        assert outcomes.count("wrong") == 1, slip.id
        assert "unreadable" not in outcomes, slip.id


@parametrize_calculator_ids
def test_any_readable_numbers_can_be_marked(id):
    question = list_questions(id)[1]
    for scale in (0, -1):
        answers = question.key | {
            step.field.name: scale * to_floats(step.value)
            for step in question.steps
            if step.field.kind == "numbers"
        }
        assert "unreadable" not in get_outcomes(question.check(**answers)).values()


@parametrize_all_ids
def test_stored_givens_rebuild_the_same_question(id):
    question = list_questions(id)[2]
    rebuilt = Question(BANK[id], json.loads(json.dumps(question.givens)))
    assert (rebuilt.prompt, rebuilt.solution()) == (question.prompt, question.solution())
    assert BANK[id].draw_givens(question.seed) == question.givens


@parametrize_calculator_ids
def test_every_version_has_the_same_answer_fields(id):
    """A class shares one notebook, although each student has different givens."""
    field_layouts = {
        tuple((s.field.name, s.field.points, getattr(s.field, "shape", ())) for s in question.steps)
        for question in list_questions(id)
    }
    assert len(field_layouts) == 1


@parametrize_calculator_ids
def test_rendered_text_has_no_raw_markup(id):
    for question in list_questions(id)[:2]:
        hints = [hint for step in question.steps for hint in step.hints]
        html = to_html("\n\n".join([question._repr_markdown_(), question.solution(), *hints]))
        prose = re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)
        assert not re.search(r"\\[a-zA-Z]|\$|\*\*|sqrt\(|\bnan\b|\bzoo\b|array\(", prose)


@parametrize_calculator_ids
def test_hints_hold_none_of_the_drawn_answers(id):
    """A hint that is identical in every version cannot reveal a key."""
    varying = r"Leave \w|\w+ linkage takes[^.]*"  # a name or a rule that the prompt sets
    hints = {
        re.sub(varying, "", " ".join(hint for step in question.steps for hint in step.hints))
        for question in list_questions(id)
    }
    assert len(hints) == 1


@pytest.mark.parametrize("id", [id for id in CALCULATOR_IDS if "numbers" in get_step_kinds(id)])
def test_exercise_has_at_least_1000_versions(id):
    """Estimate distinct draws times the acceptance rate. benchmarks/practice.py counts them."""
    exercise, drawn = BANK[id], []

    def record_draw(rng):
        drawn.append(exercise.draw(rng))
        return drawn[-1]

    for seed in range(10):
        replace(exercise, draw=record_draw).draw_givens(seed)
    acceptance_rate = 10 / sum(givens is not None for givens in drawn)
    rng = random.Random(0)
    sample = []
    while len(sample) < 200:
        if (givens := exercise.draw(rng)) is not None:
            sample.append(json.dumps(to_json_value(givens)))
    # Among N equally likely versions, 200 draws hold about 200 * 199 / 2N repeats.
    repeats = len(sample) - len(set(sample))
    assert acceptance_rate * 200 * 199 / 2 >= 1000 * repeats


def list_step_slips():
    return [
        slip for id in BANK for q in list_questions(id) for step in q.steps for slip in step.slips
    ]


def test_every_declared_slip_is_used_by_a_step():
    declared = [slip for slip in vars(slips).values() if isinstance(slip, Slip)]
    assert set(declared) <= set(list_step_slips())


def test_each_slip_id_has_one_name():
    """A learner's slips are counted by id, and a class's by name."""
    named = {(slip.id, slip.name) for slip in list_step_slips()}
    assert len(dict(named)) == len({name for _, name in named}) == len(named)


def test_every_lesson_has_exercises_of_several_kinds():
    assert len(CALCULATOR_IDS) >= 40
    for lesson in range(1, 10):
        ids = [id for id in CALCULATOR_IDS if BANK[id].topic.number == lesson]
        assert len(ids) >= 4
        assert {"numbers", "choice"} <= set().union(*map(get_step_kinds, ids))


def test_figures_import_matplotlib_only_when_drawn():
    script = """
import sys
from autograder.bank import BANK
figures = [BANK[id].question(1).figure for id in ("read-scatter", "read-elbow", "read-dendrogram")]
assert "matplotlib" not in sys.modules and "pandas" not in sys.modules
assert all(figure.alt and figure.draw().png().startswith(b"\\x89PNG") for figure in figures)
"""
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


def test_a_mistyped_id_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'z-score'"):
        get_exercise("zscore")
