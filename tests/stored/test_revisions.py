"""Fails if a built-in exercise changes its meaning and keeps its `revision`.

revisions.jsonl has a line for each exercise's latest revision. After adding an exercise, raising
a revision or adding to a pool of statements, run `python -m tests.stored.test_revisions`. It never
changes what it recorded for the same revision.
"""

import inspect
import json
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.bank import BANK
from autograder.bank.shared.statements import statements
from autograder.marking.ask import Option
from autograder.marking.exercise import exercise
from autograder.marking.function_step import FunctionStep
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats
from autograder.marking.steps import ChoiceStep, NumbersStep, WrittenStep
from autograder.marking.topics import Topic
from autograder.parser.json_values import to_json_value

PATH = Path(__file__).with_name("revisions.jsonl")
RECORDS = {r["exercise"]: r for r in map(json.loads, PATH.read_text(encoding="utf-8").splitlines())}
SEEDS = (None, 1, 2)
ADVICE = "Undo the change or raise `revision`, then run: python -m tests.stored.test_revisions"


def round_numbers(value):
    return (to_floats(value).round(6) + 0).tolist()


def describe_step(step):
    """Return what the step asks for and accepts, without any of its wording."""
    meaning = {"name": step.field.name, "kind": step.field.kind, "points": step.field.points}
    if isinstance(step, ChoiceStep):
        meaning |= {"order": step.order, "key": step.key, "accepted": sorted(step.accepted)}
        meaning["several"] = step.field.several
    elif isinstance(step, NumbersStep):
        meaning |= {"key": round_numbers(step.value), "also": list(map(round_numbers, step.also))}
        meaning |= {"places": step.field.places, "percent": step.field.percent}
    elif isinstance(step, FunctionStep):
        meaning["parameters"] = step.field.parameters
    elif not isinstance(step, WrittenStep):
        meaning["key"] = to_json_value(step.key)
    return {key: value for key, value in json.loads(json.dumps(meaning)).items() if value}


def checksum(text):
    return f"{zlib.crc32(text.encode()):08x}"


def list_statements(declared):
    """Return the checksum of each wording in an exercise's pool, by its position."""
    pool = inspect.getclosurevars(declared.declare).nonlocals.get("pool", ())
    return {
        f"{index} {'true' if is_true else 'false'} {wording}": checksum(text)
        for index, idea in enumerate(pool)
        for is_true in (True, False)
        for wording, text in enumerate(idea.wordings(is_true))
    }


def record_version(declared, givens):
    steps = Question(declared, givens).steps
    options = {
        step.field.name: dict(
            zip(step.field.letters, map(checksum, step.field.options), strict=True)
        )
        for step in steps
        if isinstance(step, ChoiceStep)
    }
    return {"givens": givens, "steps": list(map(describe_step, steps)), "options": options}


def record_exercise(declared):
    seeds = SEEDS if declared.draw else SEEDS[:1]
    return {
        "exercise": declared.id,
        "revision": declared.revision,
        "versions": [record_version(declared, declared.draw_givens(seed)) for seed in seeds],
        "statements": list_statements(declared),
    }


def check_positions(recorded, current):
    """A text may be reworded or added. It may not be removed, or be found at another position."""
    for position, text in recorded.items():
        assert position in current, f"{position} was removed. {ADVICE}"
        has_moved = current[position] != text and text in current.values()
        assert not has_moved, f"{position} was moved. {ADVICE}"


def check_meaning(declared, record):
    check_positions(record["statements"], list_statements(declared))
    for version in record["versions"]:
        current = record_version(declared, version["givens"])
        assert current["steps"] == version["steps"], ADVICE
        for name, options in version["options"].items():
            check_positions(options, current["options"][name])


@pytest.mark.parametrize("id_", BANK)
def test_exercise_means_what_its_revision_meant(id_):
    recorded_revision = RECORDS.get(id_, {}).get("revision")
    assert recorded_revision == BANK[id_].revision, "Run: python -m tests.stored.test_revisions"
    check_meaning(BANK[id_], RECORDS[id_])


def test_no_exercise_is_removed():
    assert RECORDS.keys() <= BANK.keys()


def declare_example(factor=2, texts=("Even", "Odd", "Prime"), right=0, label="Twice"):
    @exercise("example", "Example", Topic.MEAN, book={"x": 4})
    def example(ask, x):
        ask.numbers("y", factor * x, label=label, hint="Add.", working="")
        options = [Option(text, "So.", right=index == right) for index, text in enumerate(texts)]
        ask.choice("kind", options, label="Kind", hint="Halve it.", shuffle=False)

    return example


@pytest.mark.parametrize(
    "change",
    [
        {"factor": 3},
        {"right": 1},
        {"texts": ("Even", "Odd")},
        {"texts": ("Even", "Odd", "Prime", "Negative")},
        {"texts": ("Even", "Prime", "Odd")},
    ],
)
def test_guard_fails_for_other_keys_or_options(change):
    with pytest.raises(AssertionError, match="raise `revision`"):
        check_meaning(declare_example(**change), record_exercise(declare_example()))


def test_guard_passes_a_rewording():
    reworded = declare_example(texts=("A multiple of 2", "Not one", "Indivisible"), label="Double")
    check_meaning(reworded, record_exercise(declare_example()))


def test_guard_passes_a_statement_added_at_the_end_and_fails_one_inserted():
    declared = BANK["mean-statements"]
    pool = inspect.getclosurevars(declared.declare).nonlocals["pool"]
    new_idea = replace(pool[0], true="New and true.", false="New and false.")
    record = RECORDS[declared.id]
    check_meaning(statements(declared.id, declared.topic, [*pool, new_idea]), record)
    with pytest.raises(AssertionError, match="raise `revision`"):
        check_meaning(statements(declared.id, declared.topic, [new_idea, *pool]), record)


def write_records():
    records = dict(RECORDS)
    for id_, declared in BANK.items():
        if id_ not in records or declared.revision > records[id_]["revision"]:
            records[id_] = record_exercise(declared)
        records[id_]["statements"] = list_statements(declared) | records[id_]["statements"]
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records.values())
    PATH.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write_records()
