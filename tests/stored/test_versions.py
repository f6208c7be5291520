"""Versions of each exercise as release 1 froze them for a paper, with their keys at the time."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from autograder.bank import BANK
from autograder.course.assignments.frozen_question import FrozenQuestion
from tests.autograder.course.assignments.rewording import reword_exercises

LINES = Path(__file__).with_name("versions-1.jsonl").read_text(encoding="utf-8").splitlines()
RELEASED = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("id", dict.fromkeys(line["exercise"] for line in RELEASED))
def test_released_version_keeps_its_keys_and_letters_in_any_wording(id):
    for line in (line for line in RELEASED if line["exercise"] == id):
        released = msgspec.convert(line["version"], FrozenQuestion)
        question = released.build_question(BANK[id], lambda: True)
        current = FrozenQuestion.from_question(question)
        assert {name: question.key[name] for name in line["keys"]} == line["keys"]
        assert current.numbers.keys() == released.numbers.keys()
        for name, key in released.numbers.items():
            np.testing.assert_allclose(current.numbers[name], key, atol=1e-7, err_msg=name)
        assert released.has_changed(question, lambda: True) == (BANK[id].revision > 1)

        assert current.options.keys() == released.options.keys()
        for name, texts in released.options.items():
            for old, new in zip(texts, current.options[name], strict=True):
                assert old == new or old not in current.options[name]
        if released.options:
            with reword_exercises():
                reworded = FrozenQuestion.from_question(
                    released.build_question(BANK[id], lambda: True)
                )
            assert reworded.options != current.options
            assert reworded.order == current.order
