"""The display of a question, and the drawing of its versions."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from autograder.marking.ask import Figure, Option
from autograder.marking.exercise import exercise
from autograder.marking.question import Question
from autograder.marking.topics import Topic
from tests.autograder.marking.helpers import FIRST_SLIP, SECOND_SLIP, STEP_TEXT, make_question


def twice(x):
    return 2 * x


def record_every_step_kind(ask):
    ask.prompt("First.", "Second.")
    ask.prompt("Third.")
    ask.figure(print, alt="A picture.")
    ask.numbers("table", [[1, 2], [3, 4]], rows="AB", columns="pq", points=2, **STEP_TEXT)
    ask.numbers(
        "row",
        [1, 2],
        columns="pq",
        places=1,
        slips={FIRST_SLIP: [2, 1], SECOND_SLIP: [1, 2]},
        **STEP_TEXT,
    )
    ask.nearest("nearest", [4, 1], points=2)
    ask.nearest("tied", [1, 1], label="Tied")
    ask.partition("groups", [1, 0], rows="AB", count=2, points=2, topic="Groups", **STEP_TEXT)
    options = [Option("Yes", "So.", right=True), Option("No", "Not so.")]
    ask.choice("pick", options, label="Pick", hint="Think.", shuffle=False)
    ask.function(twice, cases=[(1,)], label="Code", hint="Think.", points=3, allows=["scipy"])
    ask.written("why", label="Why", hint="Think.", rubric=["Says so", "Says why"], model="So.")


def test_question_markdown_describes_each_step():
    question = make_question(record_every_step_kind)
    assert repr(question).startswith("<Own: check(table=..., row=..., nearest=...,")
    assert question._repr_markdown_().split("\n\n") == [
        "**Own**",
        "First.",
        "Second.",
        "Third.",
        "1. **It** (rows A, B; columns p, q) — give 2 rows of 2 numbers, each row in parentheses, "
        "exact or to 2 decimal places.",
        "2. **It** (p, q) — give 2 numbers with commas between them, exact or to 1 decimal place.",
        "3. **Nearest center** — give the center's number, or `tie`.",
        "4. **Tied** — give the center's number, or `tie`.",
        "5. **It** — give a cluster number from 1 to 2 for each of A, B, in that order.",
        "6. **Pick** — give one letter, from A to B.\n   - **A.** Yes\n   - **B.** No",
        "7. **Code** — give a Python function `twice(x)`.",
        "8. **Why** — give a few sentences.",
    ]
    assert question.prompt._repr_markdown_() == "First.\n\nSecond.\n\nThird."
    assert question.figure == Figure(print, "A picture.")


def test_steps_retain_declared_attributes():
    question = make_question(record_every_step_kind)
    *_, groups, _, code, why = question.steps
    assert [step.field.points for step in question.steps] == [2, 1, 2, 1, 2, 1, 3, 2]
    assert question.check(**question.key).score == question.max_score == 12
    assert [len(step.hints) for step in question.steps] == [1] * 8
    assert (groups.topic.title, code.allows) == ("Groups", ("scipy",))
    assert why.rubric == ("Says so", "Says why")


def test_solution_includes_every_step():
    assert make_question(record_every_step_kind).solution().split("\n\n") == [
        *("**It**", "Worked.") * 2,
        "**Nearest center**",
        "The smallest squared distance is the one to **center 2**.",
        "**Tied**",
        "Centers 1 and 2 share the smallest squared distance, so this is a **tie**. Distance "
        "cannot decide it: state a rule, such as taking the lowest-numbered center.",
        *("**It**", "Worked."),
        *("**Pick**", "- **A is right.** So.\n- **B.** Not so."),
        *("**Code**", "```python\ndef twice(x):\n    return 2 * x\n```"),
        *("**Why**", "A model answer: So.", "One mark for each of these:", "- Says so\n- Says why"),
    ]


def record_two_steps(ask):
    ask.numbers("x", 1, label="X", hint=("A", "B"), working="W")
    ask.numbers("y", 2, label="Y", hint="C", working="W", points=2)


def test_a_verdict_shows_the_total_and_each_step():
    verdict = make_question(record_two_steps).check(x=1)
    assert repr(verdict) == "1 of 3 marks\nx: correct. Correct.\ny: blank. Not attempted."
    assert verdict._repr_markdown_() == (
        "**1 of 3 marks**\n\n✓ **X** — Correct.\n\n○ **Y** — Not attempted."
    )
    written = make_question(
        lambda ask: ask.written("x", label="X", hint="H", rubric=["R"], model="M")
    )
    assert written.check(x="M")._repr_markdown_() == (
        "✎ **X** — A person marks this, against a rubric."
    )


def test_hint_reports_when_hints_are_exhausted():
    question = make_question(record_two_steps)
    last_lines = [question.hint().split("\n")[-1] for _ in range(4)]
    assert last_lines == ["**X** — A", "**X** — B", "**Y** — C", "There are no more hints."]
    question.check(x=1, y=2)
    assert question.hint() == "Every step is right already."


def test_slip_answers_select_one_option_and_omit_accepted_slip():
    def record_steps(ask):
        options = [
            Option("Red", "", True),
            *(Option(t, "", slip=FIRST_SLIP) for t in ("Blue", "Pink")),
        ]
        ask.choice("pick", options, shuffle=False, **STEP_TEXT)
        both = [Option("Red", "", True, value=2), Option("Blue", "", True, value=3)]
        values = ask.choice("tick", both, several=True, shuffle=False, **STEP_TEXT)
        ask.numbers("x", sum(values), slips={FIRST_SLIP: 1, SECOND_SLIP: 5}, **STEP_TEXT)

    assert make_question(record_steps).build_slip_answers() == {
        FIRST_SLIP: {"pick": "B", "tick": "A, B", "x": 5}
    }


def make_exercise(**settings):
    return exercise("own", "Own", Topic.MEAN, **settings)(lambda ask, **givens: None)


def test_seed_selects_generator_and_none_selects_book():
    def draw(rng):
        return {"v": rng.random()}

    with_book, without = make_exercise(book={"v": 5}, draw=draw), make_exercise(draw=draw)
    assert with_book.draw_givens() == make_exercise(book={"v": 5}).draw_givens(7) == {"v": 5}
    assert with_book.draw_givens(np.int64(7)) == {"v": random.Random("own:7").random()}
    assert (
        without.draw_givens() == with_book.draw_givens(0) == {"v": random.Random("own:0").random()}
    )
    assert (with_book.question(7).seed, with_book.question(7).id) == (7, "own")


def test_another_version_differs_and_its_seed_draws_it_again():
    declared = make_exercise(book={"v": 0}, draw=lambda rng: {"v": rng.randrange(4)})
    for other in (declared.question().another() for _ in range(20)):
        assert other.givens == declared.draw_givens(other.seed) != {"v": 0}


def test_givens_are_converted_to_exact_numbers():
    book = {"n": 3, "x": 9.2, "text": "-9.2", "part": Fraction(8, 3), "name": "A", "flag": True}
    book |= {"table": [[1, 2], [3, 4]], "ragged": [[1], [2, 3]], "mixed": [1, "A"]}
    given = make_exercise(book=book).question().given
    numbers = [given[name] for name in ("n", "x", "text", "part")]
    assert numbers == [3, sp.Rational(46, 5), sp.Rational(-46, 5), sp.Rational(8, 3)]
    assert given["n"] / 2 == sp.Rational(3, 2)
    assert given["table"].mean() == sp.Rational(5, 2)
    assert (given["name"], given["flag"], given["mixed"]) == ("A", True, [1, "A"])
    assert [list(row) for row in given["ragged"]] == [[1], [2, 3]]


@pytest.mark.parametrize(
    ("call", "expected_text"),
    [
        (lambda: make_exercise().question("7"), "seed must be a whole number"),
        (lambda: make_exercise().question(True), "seed must be a whole number"),
        (
            lambda: make_exercise(book={"v": print}).question(),
            "must be numbers and text: it holds a",
        ),
        (lambda: exercise("Own", "Own", Topic.MEAN), "lowercase words"),
    ],
)
def test_invalid_seed_givens_or_id_raises_value_error(call, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        call()


def test_option_order_depends_on_givens_but_not_their_key_order():
    @exercise("own", "Own", Topic.MEAN)
    def declared(ask, a, b):
        ask.choice("x", [Option(f"Option {n}", "", right=n == 0) for n in range(6)], **STEP_TEXT)

    versions = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 3}]
    first, same, other = (Question(declared, givens).steps[0].field.options for givens in versions)
    assert first == same != other
