"""Work that could be an answer is shown to a person before a zero stands (docs/grading.md)."""

import pytest

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.rebuild import rebuild_notebook
from autograder.course.answers.uncounted import (
    extract_id_cell_note,
    find_line_for_blanks,
    find_misplaced_prose,
    list_documents,
)
from autograder.course.assignments.parts import Part
from autograder.parser.fields import NearestField, NumbersField, WrittenField
from tests.autograder.course.scoring.helpers import (
    make_code_cell,
    make_instructor_cell,
    make_instructor_notebook,
    make_markdown_cell,
)

WCSS, NEAREST = (
    NumbersField(name="wcss", label="WCSS"),
    NearestField(name="near", label="Near", count=2),
)
ONE = Part("one", "One", (WCSS, NEAREST), (WrittenField(name="why", label="Why"),), (2, 1))
TWO = Part("two", "Two", (NumbersField(name="z", label="Z"),), (), (1,))
SAME_NAME = Part("three", "Three", (WCSS,), (), (1,))
STUB = '# To 2 places\nwcss = ""\nnear = ""'
HOMEWORK = make_instructor_notebook(
    make_instructor_cell("intro", source="Welcome.", kind="markdown"),
    make_instructor_cell("student-id", CellRole.ANSWER, 'student_id = ""'),
    make_instructor_cell("one-question", source="Find the WCSS.", kind="markdown"),
    make_instructor_cell("one-answer", CellRole.ANSWER, STUB),
    make_instructor_cell("one-check", CellRole.CHECK, "check(1)", points=2, part=ONE),
    make_instructor_cell(
        "one-written-why", CellRole.ANSWER, "Say why.", points=1, part=ONE, kind="markdown"
    ),
    make_instructor_cell("two-question", source="Find z.", kind="markdown"),
    make_instructor_cell("two-answer", CellRole.ANSWER, 'z = ""'),
    make_instructor_cell("two-check", CellRole.CHECK, "check(2)", points=1, part=TWO),
    make_instructor_cell(
        "two-written-how", CellRole.ANSWER, "Say how.", points=1, part=TWO, kind="markdown"
    ),
    make_instructor_cell("three-question", source="Find another WCSS.", kind="markdown"),
    make_instructor_cell("three-answer", CellRole.ANSWER, 'wcss = ""'),
    make_instructor_cell("three-check", CellRole.CHECK, "check(3)", points=1, part=SAME_NAME),
    parts=(ONE, TWO, SAME_NAME),
)


def rebuild_with_work(cell_name, work):
    """Rebuild the notebook with `work` replacing the cell `cell_name`, or added below it."""
    cells = []
    for original in HOMEWORK.cells:
        typed = work if original.name == cell_name and isinstance(work, str) else original.released
        cells.append(
            (make_code_cell if original.kind == "code" else make_markdown_cell)(
                typed, original.name
            )
        )
        if original.name == cell_name and not isinstance(work, str):
            cells.append(work)
    return rebuild_notebook(HOMEWORK, cells)


@pytest.mark.parametrize(
    ("cell_name", "work", "line", "even_if_code_failed"),
    [
        ("one-answer", STUB, "", False),
        ("one-answer", 'WCSS = ""\nimport numpy', "", False),
        ("one-answer", make_code_cell("import numpy"), "", False),
        ("one-answer", make_code_cell("# see wcss"), "# see wcss", False),
        ("one-answer", make_code_cell("total = 12"), "total = 12", False),
        ("one-answer", make_code_cell("# tie"), "# tie", False),
        ("one-answer", make_code_cell("wcss = f(12)"), "wcss = f(12)", False),
        ("one-answer", make_code_cell("f(wcss, 12)"), "f(wcss, 12)", False),
        ("one-answer", make_code_cell("WCSS is 12"), "WCSS is 12", True),
        ("one-check", make_markdown_cell("A dozen"), "A dozen", True),
        ("one-written-why", "The wcss is 12", "", False),  # a person reads that anyway
        # Outside its heading, a line must set the step's name.
        ("intro", make_code_cell("wcss = 12"), "wcss = 12", True),
        ("intro", make_markdown_cell("I found the wcss hard"), "", False),
        ("two-check", make_markdown_cell("Near: 2"), "Near: 2", True),
        ("two-answer", "z = 12", "", False),
        ("three-answer", "wcss = 12", "", False),  # it answers that exercise
        ("three-answer", make_code_cell("wcss = 12"), "", False),
        ("three-check", make_code_cell("wcss = 12"), "wcss = 12", True),
    ],
)
def test_a_line_that_could_fill_a_blank_is_quoted(cell_name, work, line, even_if_code_failed):
    rebuilt = rebuild_with_work(cell_name, work)
    assert find_line_for_blanks(rebuilt, ONE, ONE.fields, False) == line
    assert find_line_for_blanks(rebuilt, ONE, ONE.fields, True) == (
        line if even_if_code_failed else ""
    )


@pytest.mark.parametrize(
    ("cell_name", "work", "is_included"),
    [
        ("one-check", make_code_cell("x"), True),  # beside it
        ("one-written-why", make_code_cell("x"), True),
        ("one-question", make_markdown_cell("Size"), True),
        ("one-question", make_code_cell("x = 1"), False),
        ("one-answer", "wcss = 1  # size", True),
        ("one-answer", 'why = "Large fleets, I think, claim more"', True),
        ("one-answer", 'near = "it is a tie"', False),
        ("intro", make_markdown_cell("Hello"), False),
        ("three-check", make_markdown_cell("Size"), True),
        ("three-check", make_code_cell("# Size"), False),
        ("two-written-how", make_markdown_cell("By hand"), False),  # it belongs to that answer
    ],
)
def test_blank_written_answer_includes_candidate_cells(cell_name, work, is_included):
    cells = rebuild_with_work(cell_name, work).cells
    (answer,) = (rebuilt_cell for rebuilt_cell in cells if rebuilt_cell.name == "one-written-why")
    sources = [rebuilt_cell.source for rebuilt_cell in find_misplaced_prose(cells, answer)]
    assert sources == [getattr(work, "source", work)] * is_included


def test_answers_may_be_in_documents_and_pictures_but_not_in_data():
    document_names = [
        "a.PDF",
        "b.doc",
        "c.docx",
        "d.xlsx",
        "e.jpg",
        "f.jpeg",
        "g.png",
        "IMG_1.HEIC",
    ]
    assert (
        list_documents([*document_names, "claims.csv", "helper.py", "hw.ipynb"]) == document_names
    )


@pytest.mark.parametrize(
    ("typed", "note"),
    [("Student_ID = 7", ""), ('student_id = "7"  # Ill\n# on Monday', "Ill on Monday")],
)
def test_only_what_is_beside_the_id_is_a_note(typed, note):
    assert extract_id_cell_note(rebuild_with_work("student-id", typed).cells) == note
