"""Converting the sentences that releases 0.3 and 0.4 stored, listed in tests/stored/."""

import json
import re
from pathlib import Path

import pytest

from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.review_reasons.version_1 import convert_version_1_text, matches_unconverted

LINES = (Path(__file__).parents[3] / "stored/reasons-1.jsonl").read_text("utf-8").splitlines()
STORED = [json.loads(line) for line in LINES]


def test_stored_settlement_matches_stored_message():
    def is_matched(text, settled):
        reason, settlement = map(convert_version_1_text, (text, settled))
        is_unconverted = settlement.code is ReasonCode.UNCONVERTED
        return reason.key == settlement.key or (
            is_unconverted and matches_unconverted(reason, settled)
        )

    # The old key dropped any text between two backticks, so such a file name reopens its review.
    unmatched = [line["text"] for line in STORED if not is_matched(**line)]
    assert [text for text in unmatched if not re.search("`[bx]`", text)] == []


def test_converted_reason_shows_stored_message():
    texts = [line["text"] for line in STORED]
    assert [str(convert_version_1_text(text)) for text in texts] == texts


def test_only_unreadable_files_and_unmarked_answers_stay_unconverted():
    reasons = (convert_version_1_text(line["text"]) for line in STORED)
    unconverted = [str(reason) for reason in reasons if reason.code is ReasonCode.UNCONVERTED]
    pattern = re.compile(r"\.(ipynb|pdf) (is|holds|has) |^To mark by hand")
    assert [text for text in unconverted if not pattern.search(text)] == []


@pytest.mark.parametrize(
    ("sentence", "reason", "is_match"),
    [
        ("1.", make_reason(ReasonCode.UNKNOWN_ASSIGNMENT, "1. Homework.ipynb"), True),
        ("1.", make_reason(ReasonCode.UNKNOWN_ASSIGNMENT, "2. Homework.ipynb"), False),
        ("hw.pdf is a PDF.", make_reason(ReasonCode.UNREADABLE_FILES, text="Reworded."), True),
        ("hw.pdf is a PDF.", make_reason(ReasonCode.NOT_ON_ROSTER, "hw.pdf"), False),
    ],
)
def test_unconverted_settlement_matches_only_its_reason(sentence, reason, is_match):
    assert matches_unconverted(reason, sentence) == is_match
