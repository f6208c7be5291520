"""When the values in a student's saved check disagree with the grader's run."""

import pytest

from autograder.course.grading.saved_check import find_disagreement
from autograder.in_notebook.readback import describe_answer
from autograder.parser.fields import ChoiceField, NearestField, NumbersField, PartitionField

NUMBER = NumbersField(name="x", label="X (**bold**)")
TABLE = NumbersField(name="x", label="X", shape=(2, 2), rows=("A", "B"), columns=("c1", "c2"))
CHOICE = ChoiceField(name="x", label="X", options=("Mean", "Mode"))
NEAREST = NearestField(name="x", label="X in [0, 1)", count=3)
PARTITION = PartitionField(name="x", label="X", rows=("A", "B", "C"), count=2)
NEXT_PARAGRAPHS = "\n\n● `y` (Y) is read as **9**\n\n**Before you hand in, see question 2.**"


@pytest.mark.parametrize(
    ("field", "saved", "new", "disagrees"),
    [
        (NUMBER, 2, 2.0, False),
        (NUMBER, "8/3", 8 / 3 + 1e-12, False),
        (NUMBER, 2, 2.001, True),
        (NUMBER, 2, None, True),
        (NUMBER, 2, [1, 2], True),
        (NUMBER, None, 2, False),
        (NUMBER, [1, 2], 2, False),
        (TABLE, [[1, 2], [3, 4]], "B: 3, 4; A: 1, 2", False),
        (TABLE, [[1, 2], [3, 4]], [[1, 2], [3, 5]], True),
        (CHOICE, "B", "mode", False),
        (CHOICE, "A", "mode", True),
    ],
)
def test_only_a_different_saved_value_is_a_disagreement(field, saved, new, disagrees):
    saved_text = describe_answer(field, saved)[1] + NEXT_PARAGRAPHS
    assert bool(find_disagreement(saved_text, [field], {"x": new})) == disagrees


@pytest.mark.parametrize(
    ("field", "saved_text", "same_answer", "other_answer"),
    [
        # As releases 0.2.0 to 0.4.0 wrote them.
        (NUMBER, "● `x` (X (**bold**)) is read as **8/3 ≈ 2.666667**", "8/3", 3),
        (CHOICE, "● `x` (X) is read as **B.** Mode", "B", "A"),
        (NEAREST, "● `x` (X in [0, 1)) is read as **center 2**", 2, 1),
        (NEAREST, "● `x` (X in [0, 1)) is read as **a tie**", "tie", None),
        (PARTITION, "● `x` (X) is read as cluster 1: **A, B**; cluster 2: **C**", "1 1 2", "1 2 2"),
        (
            TABLE,
            "● `x` (X) is read as\n\n| A | **1** | **2** |\n| B | **3** | **4** |",
            "1 2; 3 4",
            "1 2; 3 5",
        ),
        # With every word changed.
        (NUMBER, "● `x` (Its **old** (first) name) vaut **2**", 2, 3),
        (NUMBER, "● `x` vaut **2**", 2, 3),
        (CHOICE, "● `x` (Y) vaut **B.** La plus **fréquente**", "B", "A"),
        (NEAREST, "● `x` (Y) vaut **le centre 2**", 2, 1),
    ],
)
def test_saved_check_is_compared_in_any_wording(field, saved_text, same_answer, other_answer):
    assert not find_disagreement(saved_text + NEXT_PARAGRAPHS, [field], {"x": same_answer})
    assert find_disagreement(saved_text + NEXT_PARAGRAPHS, [field], {"x": other_answer})
