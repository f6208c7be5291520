"""Answers to the bank's questions in many notations."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autograder.bank import BANK
from autograder.parser.json_values import AnswerParseError


def iter_examples():
    lines = Path(__file__).with_name("typed_answers.txt").read_text(encoding="utf-8")
    for section in lines.split("\n== ")[1:]:
        heading, *rows = section.strip().split("\n")
        yield pytest.param(heading, [row.split("  ", 1) for row in rows], id=heading)


@pytest.mark.parametrize(("heading", "rows"), list(iter_examples()))
def test_typed_answers_get_their_outcomes(heading, rows):
    exercise, *seed, step = heading.split()
    question = BANK[exercise].question(*map(int, seed))
    expected = {
        answer.replace("\\n", "\n").replace("\\r", "\r"): outcome
        for outcome, answers in rows
        for answer in answers.split(" ¦ ")
    }
    actual = {text: str(question.check(**{step: text}).steps[step].outcome) for text in expected}
    assert actual == expected


def shuffle_items(rng, items):
    return rng.sample(list(items), len(items))


def format_labelled_pairs(rng, pairs):
    """Format (name, value) pairs as text, in a random order and notation."""
    form = rng.choice(
        ["{0} = {1}", "{0}: {1}", "{0}={1}", "{0} is {1}", "{1} for {0}", "{1} ({0})"]
    )
    case = rng.choice([str, str.lower, str.upper])
    separator = rng.choice([", ", "; ", "\n", " and "])
    return separator.join(
        form.format(case(name), value) for name, value in shuffle_items(rng, pairs)
    )


def format_number(rng, field, value):
    text = f"{value:.{field.places + rng.choice([1, 3])}f}"
    forms = [text, text.replace("-", "−"), f"{2 * float(text):.9f}/2", f"{float(text):.12e}"]
    if field.percent:
        forms.append(f"{text}%")
    if ", in thousands of dollars" in field.label and abs(value) >= 1:
        forms += [f"{text}k", f"${1000 * float(text):,.4f}"]
    return rng.choice(forms)


def iter_numbers_notations(rng, field, values):
    values = np.reshape(values, field.shape)
    typed = np.vectorize(lambda value: format_number(rng, field, value), otypes=[object])(values)
    yield from (values, typed.tolist())
    if not field.shape:
        yield from (f"{field.name} = {typed}", f"≈{typed}", {field.name: typed.item()})
    elif not field.rows:
        pairs = list(zip(field.columns, typed, strict=True))
        yield from (f"({', '.join(typed)})", "\n".join(typed), f"{field.name} = {'; '.join(typed)}")
        yield from (format_labelled_pairs(rng, pairs), dict(shuffle_items(rng, pairs)))
        yield pd.Series(values, field.columns)[shuffle_items(rng, field.columns)]
    else:
        frame = pd.DataFrame(typed, field.rows, field.columns)
        yield "\n".join(map(", ".join, typed))
        for table in (frame, frame.T):
            yield format_labelled_pairs(
                rng, [(name, f"({', '.join(row)})") for name, row in table.iterrows()]
            )
        frame = frame.loc[shuffle_items(rng, field.rows), shuffle_items(rng, field.columns)]
        yield from (frame, frame.to_dict(), frame.to_string())
        yield "; ".join(
            f"{name}: {', '.join(f'{column} = {value}' for column, value in row.items())}"
            for name, row in frame.iterrows()
        )


def iter_partition_notations(rng, field, labels):
    pairs = list(zip(field.rows, labels, strict=True))
    groups = {
        n: shuffle_items(rng, [row for row, label in pairs if label == n])
        for n in sorted(set(labels))
    }
    yield from (labels, " ".join(map(str, labels)), "".join(map(str, labels)))
    yield format_labelled_pairs(rng, pairs)
    is_lettered = all(
        row.isalpha() for row in field.rows
    )  # "observation 6" and 3 cannot run together
    if is_lettered:
        yield " ".join(f"{row}{n}" for row, n in shuffle_items(rng, pairs))
    yield from (dict(shuffle_items(rng, pairs)), pd.Series(dict(shuffle_items(rng, pairs))))
    yield dict(shuffle_items(rng, groups.items()))
    noun = rng.choice(["", "cluster ", "C"])
    yield format_labelled_pairs(
        rng, [(f"{noun}{n}", ", ".join(rows)) for n, rows in groups.items()]
    )
    if len(groups) == field.count:
        yield " | ".join(map(("" if is_lettered else ", ").join, groups.values()))


def iter_nearest_notations(rng, field, centers):
    yield from (centers, {field.name: centers})
    yield " and ".join(
        rng.choice(["", "center ", "c"]) + str(n) for n in shuffle_items(rng, centers)
    )
    if len(centers) > 1:
        yield from ("tie", f"a tie between {' and '.join(map(str, centers))}")
    else:
        yield f"the {['first', '2nd', 'third', '4th'][centers[0] - 1]} one"


def iter_choice_notations(rng, field, letters):
    letters = shuffle_items(rng, letters)
    yield from (letters, "".join(letters).lower(), f"{field.name}: {' and '.join(letters)}")
    if len(letters) == 1:
        option = field.options[field.letters.index(letters[0])]
        yield from (option, f"({letters[0]}) {option}", f"Option {letters[0]}.")


NOTATIONS_BY_KIND = {
    "numbers": iter_numbers_notations,
    "partition": iter_partition_notations,
    "nearest": iter_nearest_notations,
    "choice": iter_choice_notations,
}


def make_key_and_wrong_answers(rng, step):
    """Return the key, and answers with one entry changed or two entries swapped."""
    field, key = step.field, step.key
    if field.kind == "choice":
        key = key.split(", ")
        return key, [[rng.choice([x for x in field.letters if [x] != key])]]
    if field.kind == "nearest":
        others = [[n] for n in range(1, field.count + 1)] + [[1, 2]]
        return key, [rng.choice([other for other in others if other != key])]
    key = np.ravel(np.array(key, dtype=float if field.kind == "numbers" else int)).tolist()
    changed, swapped, index = list(key), list(key), rng.randrange(len(key))
    changed[index] = key[index] + 1 if field.kind == "numbers" else key[index] % field.count + 1
    low, high = key.index(min(key)), key.index(max(key))
    swapped[low], swapped[high] = key[high], key[low]
    wrong = [changed, swapped] if key[high] - key[low] >= 1 else [changed]
    # Another numbering, or another partition as good, is right where the prompt numbers nothing.
    return key, [
        value for value in wrong if getattr(field, "numbered", True) or not is_correct(step, value)
    ]


def is_correct(step, answer):
    try:
        return step.is_correct(step.parse_answer(answer))
    except AnswerParseError as error:
        pytest.fail(f"{step.field.name}: {answer!r}: {error}")


@pytest.mark.parametrize(
    "seed", [None, *(pytest.param(n, marks=pytest.mark.thorough) for n in (1, 2, 3))]
)
@pytest.mark.parametrize("exercise", BANK)
def test_notation_does_not_change_correctness(exercise, seed):
    rng = random.Random(f"{exercise} {seed}")
    for step in BANK[exercise].question(seed).steps:
        if iter_notations := NOTATIONS_BY_KIND.get(step.field.kind):
            key, wrong = make_key_and_wrong_answers(rng, step)
            for answer in iter_notations(rng, step.field, key):
                assert is_correct(step, answer), (step.field.name, answer)
            for answer in (
                notation for value in wrong for notation in iter_notations(rng, step.field, value)
            ):
                assert not is_correct(step, answer), (step.field.name, answer)
