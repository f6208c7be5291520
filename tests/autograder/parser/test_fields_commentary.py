"""Answers with a student's own names, units, working and reasons around the value."""

import contextlib
import json
import random
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from autograder.bank import BANK
from autograder.parser.answer_cell import parse_cell
from autograder.parser.clauses import MAX_OMITTED_CLAUSES, MAX_TOKENS, parse_claim
from autograder.parser.fields import Field, NearestField, NumbersField, link_fields
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import tokenize


def load_examples():
    """Return, for each heading of student_answers.txt, whether each of its answers is right."""
    text = Path(__file__).with_name("student_answers.txt").read_text(encoding="utf-8")
    examples = {}
    for section in text.split("\n== ")[1:]:
        heading, *lines = section.strip().split("\n")
        examples[heading] = {
            answer.replace("\\n", "\n"): label == "right"
            for label, answers in (line.split("  ", 1) for line in lines)
            for answer in answers.split(" ¦ ")
        }
    return examples


EXAMPLES = load_examples()


def is_credited(step, answer):
    try:
        parsed = step.parse_answer(answer)
    except AnswerParseError:
        return False
    return step.is_correct(parsed) or step.is_within_rounding(parsed)


def get_step(heading):
    exercise, seed, name = heading.split()
    return next(s for s in BANK[exercise].question(int(seed)).steps if s.field.name == name)


@pytest.mark.parametrize("heading", EXAMPLES)
def test_only_right_answers_are_credited(heading):
    step, expected = get_step(heading), EXAMPLES[heading]
    assert {answer: is_credited(step, answer) for answer in expected} == expected


@pytest.mark.parametrize(
    ("heading", "answer"),
    [
        ("explain-restarts 58 chance", "q = 0.097, so 1 - q = 0.903"),
        ("explain-restarts 58 chance", "m = 0.097\n1 - m = 0.903"),
        ("correlation-distance 58 distance", "ρ = -0.825 → 1 − ρ = 1.825"),
        ("two-distances 58 d", "6.5; r = 2.55"),
        ("first-check 58 mean", "20 + 21 + 25 = 66, x = 22"),
        ("first-check 58 mean", "20 + 21 + 25 = 66 (x̄ = 22)"),
        ("component-regression 58 effect", "the prediction loses 1.1"),
        ("repeated-splits 58 mean", "improves by 26.2"),
    ],
)
def test_right_answer_is_credited_or_unreadable_and_never_wrong(heading, answer):
    exercise, seed, name = heading.split()
    mark = BANK[exercise].question(int(seed)).check(**{name: answer}).steps[name]
    assert str(mark.outcome) in ("correct", "unreadable")


def make_field(label, name="x", **settings):
    return NumbersField(name=name, label=label, **settings)


PAIR = {"shape": (2,), "columns": ("first", "second")}


@pytest.mark.parametrize(
    ("field", "answer", "expected"),
    [
        (make_field("Standardized age"), "z-score = 1.50", [1.5]),
        (make_field("SD of severity"), "std dev = 5.29", [5.29]),
        (make_field("Number of indicators", places=0), "K-1 = 4", [4]),
        (make_field("The intercept, in dollars"), "β0 = 490", [490]),
        (make_field("Probability that C is drawn"), "P(C) = 1/19", [1 / 19]),
        (make_field("The credibility constant"), "EPV/VHM = 221.05", [221.05]),
        (make_field("The credibility constant"), "K = 221.05", [221.05]),
        (make_field("Number of indicators", places=0), "4 dummies", [4]),
        (make_field("Expected count"), "11 claims", [11]),
        (make_field("Standardized age"), "1.5 SDs above the mean", [1.5]),
        (make_field("Standardized age"), "1.5 SDs below the mean", [-1.5]),
        (make_field("The premium, in dollars"), "$470.70 per vehicle", [470.7]),
        (make_field("The credibility premium"), "$470.70 per vehicle", [470.7]),
        (make_field("Mileage, in thousands of miles", **PAIR), "10,000 and 18,000 miles", [10, 18]),
        (make_field("Loadings", **PAIR), "(1,2)/sqrt(5)", [5**-0.5, 2 * 5**-0.5]),
        (make_field("The premium"), "0.564(856.64) + 0.436(420) = 666.26", [666.26]),
        (make_field("Total exposure", places=0), "62,287", [62287]),
        (make_field("The reserve, in dollars", places=0), "85,948 dollars", [85948]),
        (make_field("The reserve", places=0), "85,948 dollars", [85948]),
        (make_field("Theft", units=("thefts per 10,000 vehicles",)), "3 per 1000 vehicles", [30]),
        (make_field("Mean"), "\u202d2.67\u202c", [2.67]),
        (make_field("Mean", **PAIR), ["1\u200e", "\u00ad2"], [1, 2]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_answer_to_an_instructors_own_step_is_read(field, answer, expected):
    assert [float(value) for value in field.parse_answer(answer)] == pytest.approx(expected)


def test_reason_after_a_center_is_ignored():
    field = NearestField(name="nearest", label="Nearest center", count=2)
    assert field.parse_answer("Center 2, since 1.48 < 3.88") == {2}


@pytest.mark.parametrize(
    "answer",
    ["353.2 - 45 = 307.2", "0.564(856.64) + 0.436(420) = 669.26", "300 + 6 = 307", "8.70 = 8.67"],
)
def test_sides_of_an_equation_may_differ_only_by_their_rounding(answer):
    with pytest.raises(AnswerParseError, match="two sides"):
        make_field("Total").parse_answer(answer)


def test_name_is_refused_only_if_the_question_has_that_other_quantity():
    premium = make_field("The amount charged", name="premium")
    linked, _ = link_fields([premium, make_field("The amount held", name="reserve")])
    stored = Field.from_json(json.loads(json.dumps(linked.to_json())))
    assert premium.parse_answer("reserve = 5") == linked.parse_answer("charge = 5") == (5,)
    for field in (linked, stored):
        with pytest.raises(AnswerParseError, match="`reserve` is not what this step asks for"):
            field.parse_answer("reserve = 5")


def test_count_of_clusters_is_not_credited_as_the_count_of_indicators():
    question = BANK["indicator-model"].question()
    marks = [question.check(indicators=a).steps["indicators"] for a in ("K = 4", "K - 1 = 4")]
    assert [str(mark.outcome) for mark in marks] == ["unreadable", "correct"]


@pytest.mark.parametrize(
    "cell",
    ["x = scores.mean(2)", "x = total(2)", "x = f(2)", "x = ''\nfor i in (2):\n    print(i)"],
)
def test_code_in_an_answer_cell_is_not_read_as_words_around_a_number(cell):
    assert not any(statement.value for statement in parse_cell(cell, [make_field("Mean")]))


RIGHT_TEMPLATES = [
    "I got {key}",
    "The answer is {key}.",
    "{key} (see my working)",
    "{key} because that is what the method gives",
    "{key}\u202c",
]
HEDGED_TEMPLATES = [
    "not {key}",
    "{key}?",
    "{key} or {other}",
    "{key} ({other})",
    "{key}; {other}",
    "{key} is wrong",
    "anything but {key}",
    "{other}, not {key}",
    "{key}, no wait, {other}",
    "{key} because the answer is {other}",
    "I first got {key} but it is {other}",
]


def format_key_and_other(step):
    """Return the key and a wrong answer as text, or None for a step that has no such pair."""
    field = step.field
    if field.kind == "numbers":
        key = np.ravel(np.array(step.key, dtype=float))
        return [", ".join(f"{x:.{field.places}f}" for x in row) for row in (key, 2 * abs(key) + 9)]
    if field.kind == "choice" and not field.several:
        return step.key, next(x for x in field.letters if not is_credited(step, x))
    if field.kind == "nearest" and len(step.key) == 1:
        return f"center {step.key[0]}", f"center {step.key[0] % 2 + 1}"
    if field.kind == "partition":
        other = [step.key[0] % field.count + 1, *step.key[1:]]
        return [",".join(map(str, labels)) for labels in (step.key, other)]
    return None


@pytest.mark.thorough
@pytest.mark.parametrize("exercise", BANK)
def test_commentary_keeps_the_mark_and_a_hedge_loses_it_in_every_step(exercise):
    for step in BANK[exercise].question().steps:
        if pair := format_key_and_other(step):
            credited = [
                template
                for template in RIGHT_TEMPLATES + HEDGED_TEMPLATES
                if is_credited(step, template.format(key=pair[0], other=pair[1]))
            ]
            assert credited == RIGHT_TEMPLATES, step.field.name


def test_mutated_answers_raise_only_parse_errors():
    rng = random.Random(0)
    pieces = re.findall(r"\w+|\W", " ".join(a for answers in EXAMPLES.values() for a in answers))
    parsed_count = 0
    for heading, answers in EXAMPLES.items():
        field = get_step(heading).field
        for answer in answers:
            parts = re.findall(r"\w+|\W", answer)
            parts[rng.randrange(len(parts))] = rng.choice(pieces)
            with contextlib.suppress(AnswerParseError):
                parsed_count += field.parse_answer("".join(parts)) is not None
    assert parsed_count > 50


@pytest.mark.parametrize(
    ("clause_count", "max_attempts"),
    [(MAX_TOKENS // 2, 1 + 2 * (MAX_OMITTED_CLAUSES + 1) ** 2), (MAX_TOKENS, 1)],
)
def test_attempts_to_find_a_claim_are_bounded(clause_count, max_attempts):
    attempts = []

    def reject_tokens(tokens):
        attempts.append(tokens)
        raise AnswerParseError("it is refused")

    with pytest.raises(AnswerParseError):
        parse_claim(tokenize(", ".join(["word"] * clause_count)), reject_tokens, print)
    assert 1 <= len(attempts) <= max_attempts


def test_either_sign_allows_both_directions_to_be_given():
    answer = "(0.8, 0.6) or (-0.8, -0.6)"
    field = make_field("Loadings", either_sign=True, **PAIR)
    assert field.parse_answer(answer) == (Fraction(4, 5), Fraction(3, 5))
    with pytest.raises(AnswerParseError):
        make_field("Loadings", **PAIR).parse_answer(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "1.5 - mean",
        "1.5-exp(-lam)",
        "1 - a/b",
        "1 - P(all miss)",
        "-ve 1.5",
        "1.5 SDs to the left of the mean",
        "1.5 SDs short of the mean",
    ],
)
def test_unevaluated_subtraction_or_unknown_direction_is_unreadable(answer):
    assert BANK["z-score"].question().check(z=answer).steps["z"].outcome == "unreadable"
