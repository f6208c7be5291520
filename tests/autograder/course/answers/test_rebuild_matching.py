"""Which of a student's cells stands for which of the instructor's (docs/grading.md)."""

import pytest

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.rebuild import find_defined_names, rebuild_notebook
from tests.autograder.course.scoring.helpers import (
    make_code_cell,
    make_instructor_cell,
    make_instructor_notebook,
    make_markdown_cell,
)

ASK = "Set x to the mean of the claims.\nGive two places."
HOMEWORK = make_instructor_notebook(
    make_instructor_cell("setup", source="import math"),
    make_instructor_cell("ask", source=ASK, kind="markdown"),
    make_instructor_cell("x", CellRole.ANSWER, "x = 1", released="x = ..."),
    make_instructor_cell("test-x", CellRole.TEST, "assert x\nassert x == 1", released="assert x"),
    make_instructor_cell("y", CellRole.ANSWER, "y = 2", released="y = ..."),
    make_instructor_cell("test-y", CellRole.TEST, "assert y > 0, 'too small'"),
)
SETUP, PROMPT = make_code_cell("import math", "setup"), make_markdown_cell(ASK, "ask")
X, TEST_X = make_code_cell("x = 5", "x"), make_code_cell("assert x", "test-x")
Y, TEST_Y = make_code_cell("y = 6", "y"), make_code_cell("assert y > 0, 'too small'", "test-y")
CLEAN = "setup | ask | x: x = 5 | test-x | y: y = 6 | test-y"


def format_layout(rebuilt):
    """Each cell's name, or `+` if the student added it, with any text of the student's."""
    return " | ".join(
        (rebuilt_cell.name or "+") + (f": {rebuilt_cell.source}" if rebuilt_cell.submitted else "")
        for rebuilt_cell in rebuilt.cells
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        # A label is surer than an id, and an id than the text.
        ([make_code_cell("x = 5", "x", id="id-y"), make_code_cell("y = 6", id="id-y")], CLEAN),
        (
            [
                make_code_cell("import  math"),
                make_markdown_cell(ASK),
                X,
                make_code_cell("assert x\n"),
                Y,
            ],
            CLEAN,
        ),
        ([X, make_code_cell("assert x", id="id-y")], CLEAN.replace("y = 6", "assert x")),
        ([X, Y, make_code_cell("assert y > 1, 'too small'")], CLEAN),
        ([X, make_code_cell(" \n"), Y], CLEAN),
        (
            [X, Y, make_code_cell("import  math"), make_code_cell("assert x")],
            CLEAN,
        ),  # far from their places
        # Copies that say nothing new go.
        ([X, make_code_cell("x = ...", "x"), make_code_cell("", "x"), Y], CLEAN),
        ([make_code_cell("x=5", "x"), X, Y], CLEAN),
        ([X, make_code_cell("x = ...  \n", "x"), Y], CLEAN),
        (
            [X, Y, make_code_cell("z = 1", "test-y"), TEST_Y],
            CLEAN.replace("| test-y", "| +: z = 1 | test-y"),
        ),
        # An added cell follows the cell that it followed, but runs before an answer that it led to.
        ([make_code_cell("z = 1"), SETUP, X, Y], f"+: z = 1 | {CLEAN}"),
        ([X, Y, TEST_Y, make_code_cell("z = 1")], f"{CLEAN} | +: z = 1"),
        (
            [SETUP, make_code_cell("z = 1"), PROMPT, X, Y],
            CLEAN.replace("| ask", "| +: z = 1 | ask"),
        ),
        ([Y, make_code_cell("z = 1"), X], CLEAN.replace("ask |", "ask | +: z = 1 |")),
        (
            [X, Y, make_markdown_cell("assert y > 1, 'too small'")],
            CLEAN.replace("| test-y", "| +: assert y > 1, 'too small' | test-y"),
        ),
    ],
)
def test_unambiguous_layout_is_repaired_without_review(cells, expected):
    rebuilt = rebuild_notebook(HOMEWORK, cells)
    assert (format_layout(rebuilt), rebuilt.review_reasons) == (expected, [])


@pytest.mark.parametrize(
    ("cells", "x", "y"),
    [
        (
            [
                PROMPT,
                make_code_cell("z = 0"),
                make_code_cell("x = 5"),
                make_code_cell("z = 1"),
                TEST_X,
                Y,
            ],
            "x = 5",
            "y = 6",
        ),
        ([PROMPT, make_markdown_cell("x = 4"), make_code_cell("5"), TEST_X, Y], "5", "y = 6"),
        ([make_code_cell("x = 4"), PROMPT, make_code_cell("x = 5"), TEST_X, Y], "x = 5", "y = 6"),
        ([PROMPT, TEST_X, Y, make_code_cell("def x(): pass")], "def x(): pass", "y = 6"),
        ([X, make_code_cell("6"), TEST_Y], "x = 5", "6"),  # by the cell below it alone
        ([X, TEST_X, make_code_cell("6")], "x = 5", "6"),  # or the cell above
        ([make_code_cell("y = 6"), make_code_cell("x = 5")], "x = 5", "y = 6"),
        ([make_code_cell("x = 4", "x"), X, Y], "x = 5", "y = 6"),
        (
            [make_code_cell("x = 5", "x", id="id-x"), Y, make_code_cell("x = 4", "x", id="new")],
            "x = 5",
            "y = 6",
        ),
    ],
)
def test_an_answer_that_had_to_be_guessed_is_for_review(cells, x, y):
    rebuilt = rebuild_notebook(HOMEWORK, cells)
    assert len(rebuilt.review_reasons) == 1
    assert [
        rebuilt_cell.source
        for rebuilt_cell in rebuilt.cells
        if rebuilt_cell.role is CellRole.ANSWER
    ] == [x, y]
    submitted_cells = {rebuilt_cell.submitted for rebuilt_cell in rebuilt.cells}
    assert submitted_cells.issuperset(set(cells) - {PROMPT, TEST_X, TEST_Y})


@pytest.mark.parametrize(
    ("cells", "is_review"),
    [
        ([PROMPT, TEST_X, Y], False),
        ([PROMPT, TEST_X, make_code_cell("5"), Y], False),  # it is not in the place of x
        ([SETUP, make_code_cell("5"), Y], False),  # nothing shows where it was
        ([PROMPT, TEST_X, Y, make_code_cell("z = 1", "week2")], True),
        ([SETUP, PROMPT, TEST_X, TEST_Y], True),
    ],
)
def test_missing_answers_are_a_review_if_most_are_or_other_labels_are_there(cells, is_review):
    rebuilt = rebuild_notebook(HOMEWORK, cells)
    assert (len(rebuilt.review_reasons), len(rebuilt.notes)) == (is_review, not is_review)
    (missing,) = (rebuilt_cell for rebuilt_cell in rebuilt.cells if rebuilt_cell.name == "x")
    assert (missing.source, missing.is_blank) == ("x = ...", True)  # and never the solution


@pytest.mark.parametrize(
    ("text", "added"),
    [
        (f"{ASK} I get 5.", "I get 5."),
        (f"  {ASK}\n\nI get 5.\nOr 6.", "I get 5.\nOr 6."),
        (ASK.replace("the claims", "our claims"), None),  # an earlier wording
        ("Give two places.", None),
    ],
)
def test_text_added_to_instructor_cell_becomes_new_cell(text, added):
    rebuilt = rebuild_notebook(HOMEWORK, [make_markdown_cell(text, "ask"), X, Y])
    added_cells = [
        (rebuilt_cell.kind, rebuilt_cell.source)
        for rebuilt_cell in rebuilt.cells
        if not rebuilt_cell.name
    ]
    assert added_cells == ([("markdown", added)] if added else [])


@pytest.mark.parametrize(
    ("typed", "blank"),
    [(" ", True), ("Say  why.", True), ("Say why. Be brief.", True), ("Say why. Because.", False)],
)
def test_a_written_answer_is_blank_if_it_has_only_the_instructions(typed, blank):
    essay = make_instructor_cell(
        "why", CellRole.ANSWER, "Model.", released="Say why.\nBe brief.", kind="markdown"
    )
    (rebuilt_cell,) = rebuild_notebook(
        make_instructor_notebook(essay), [make_markdown_cell(typed, "why")]
    ).cells
    assert rebuilt_cell.is_blank == blank


def test_code_is_not_blank_for_keeping_one_line_of_its_stub():
    stub = make_instructor_cell(
        "x", CellRole.ANSWER, "x = 1", released="x = 0\nraise NotImplementedError"
    )
    assert (
        not rebuild_notebook(make_instructor_notebook(stub), [make_code_cell("x = 0", "x")])
        .cells[0]
        .is_blank
    )


def test_a_picture_that_was_lost_is_a_review_only_in_an_answer():
    lost = {"has_omitted_images": True}
    assert rebuild_notebook(HOMEWORK, [make_code_cell("x = 5", "x", **lost), Y]).review_reasons
    assert not rebuild_notebook(
        HOMEWORK, [make_markdown_cell(ASK, "ask", **lost), X, Y]
    ).review_reasons


@pytest.mark.parametrize(
    ("typed", "runs"),
    [("if a:\n  b = 1 \n", False), ("if a:\nb = 1", True), ("if a:\n  b = 2", True)],
)
def test_unlocked_cell_counts_as_submitted_only_if_edited(typed, runs):
    unlocked = make_instructor_notebook(
        make_instructor_cell("", CellRole.OPEN, "if a:\n  b = 1", id="open")
    )
    (rebuilt_cell,) = rebuild_notebook(unlocked, [make_code_cell(typed, id="open")]).cells
    assert bool(rebuilt_cell.submitted) == runs


def test_only_a_line_that_starts_by_setting_a_name_defines_it():
    source = "a = 1\nb == 2\n  c = 3\ndef d(): pass\nclass E: pass\nf=4"
    assert find_defined_names([source]) == {"a", "d", "E", "f"}


def test_a_test_is_put_back_with_its_hidden_part():
    rebuilt = rebuild_notebook(HOMEWORK, [X, make_code_cell("pass", "test-x"), Y])
    assert (format_layout(rebuilt), rebuilt.cells[3].source) == (CLEAN, "assert x\nassert x == 1")
