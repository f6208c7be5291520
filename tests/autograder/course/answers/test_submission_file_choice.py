"""Which of a student's files count, and when that choice needs review (docs/grading.md)."""

import json
import os
import zipfile

import pytest

from autograder.course.answers import working_directory
from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.submission import (
    compute_fingerprint,
    extract_zipped_notebooks,
    read_submission,
)
from autograder.course.answers.wrong_notebook import OtherNotebook, find_wrong_notebook
from tests.autograder.course.helpers import write_file, write_zip
from tests.autograder.course.scoring.helpers import (
    make_code_cell,
    make_instructor_cell,
    make_instructor_notebook,
)

CELLS = (
    make_instructor_cell("setup", source="import math"),
    make_instructor_cell("x", CellRole.ANSWER, "x = 1", released="x = ..."),
)
HOMEWORK = make_instructor_notebook(*CELLS)
NOON = 1_900_000_000


def serialize_cells(**cells):
    labeled = [
        {"cell_type": "code", "source": text, "metadata": {"nbgrader": {"grade_id": name}}}
        for name, text in cells.items()
    ]
    return json.dumps({"cells": labeled})


def serialize_answer(text):
    return serialize_cells(setup="import math", x=text)


OLD, NEW, BLANK = serialize_answer("x = 4"), serialize_answer("x = 5"), serialize_answer("x = ...")


@pytest.fixture
def write_submission(tmp_path):
    def write_files(*files):
        """Each is given as its name, its text, and the seconds after noon when it was saved."""
        for name, text, seconds in files:
            os.utime(write_file(tmp_path / name, text), (NOON + seconds, NOON + seconds))
        return {name: tmp_path / name for name, *_ in files}

    return write_files


@pytest.mark.parametrize(
    ("other", "counted", "seconds_later", "is_review"),
    [
        ("draft", "final", 2, False),
        ("draft", "final", 1, True),  # too close to tell
        ("hw", "hw (1)", -1, False),
        ("hw (1)", "hw", 2, True),
        ("hw (9)", "hw (10)", 0, False),
        ("hw-Copy1", "hw-Copy2", -1, False),
        ("hw copy 2", "hw copy 3", 0, False),
        ("hw-2030", "hw", 60, False),  # a year is no copy number
        ("hw-3", "hw-3 (1)", 0, False),
    ],
)
def test_latest_file_counts_and_tie_goes_to_highest_copy_number(
    write_submission, other, counted, seconds_later, is_review
):
    files = write_submission((f"{other}.ipynb", OLD, 0), (f"{counted}.ipynb", NEW, seconds_later))
    submission = read_submission(files, [HOMEWORK], [])
    assert submission.notebooks["hw"].cells[-1].source == "x = 5"
    assert (len(submission.review_reasons), len(submission.notes)) == (is_review, not is_review)


@pytest.mark.parametrize(
    ("earlier", "later", "counted", "guesses", "damage"),
    [
        (NEW, NEW, "x = 5", 0, 0),
        (BLANK, BLANK, "x = ...", 0, 0),
        ("{", NEW, "x = 5", 0, 0),
        (serialize_cells(x="x = 5"), BLANK, "x = 5", 1, 0),
        (NEW, "{", "x = 5", 0, 1),
        (NEW, serialize_cells(lesson="z = 1"), "x = 5", 0, 0),
    ],
)
def test_another_file_matters_only_if_it_might_have_counted(
    write_submission, earlier, later, counted, guesses, damage
):
    files = write_submission(("hw (1).ipynb", earlier, 0), ("hw.IPYNB", later, 60))
    submission = read_submission(files, [HOMEWORK], [])
    assert submission.notebooks["hw"].cells[-1].source == counted
    assert (len(submission.review_reasons), len(submission.file_errors), submission.notes) == (
        guesses,
        damage,
        [],
    )


@pytest.mark.parametrize(
    ("name", "text", "marked", "is_review"),
    [
        ("mine", NEW, True, False),
        ("hw (1)", serialize_cells(x="x = 5"), True, False),
        ("mine", serialize_cells(x="x = 5"), True, True),  # only a label says that it is this one
        ("hw", serialize_cells(x="x = 5", a="1"), True, False),
        ("hw", serialize_cells(x="x = 5", a="1", b="2"), False, False),
    ],
)
def test_a_notebook_is_known_by_its_labels_its_text_and_its_name(
    write_submission, name, text, marked, is_review
):
    submission = read_submission(write_submission((f"{name}.ipynb", text, 0)), [HOMEWORK], [])
    assert (bool(submission.notebooks), bool(submission.file_errors)) == (marked, not marked)
    assert any(rebuilt.review_reasons for rebuilt in submission.notebooks.values()) == is_review


@pytest.mark.parametrize(
    ("name", "setup", "taken_for"),
    [
        ("hw", "import math", "hw"),
        ("twin", "import math", "twin"),
        ("hw", "import os", "other"),
        ("long", "import math", "hw"),  # it has all of hw, and only a part of long
    ],
)
def test_notebooks_with_equal_labels_match_by_text_then_name(
    write_submission, name, setup, taken_for
):
    long = make_instructor_notebook(*CELLS, make_instructor_cell("more", source="1"), name="long")
    other = make_instructor_notebook(
        make_instructor_cell("setup", source="import os"), CELLS[1], name="other"
    )
    notebooks = [long, HOMEWORK, make_instructor_notebook(*CELLS, name="twin"), other]
    files = write_submission((f"{name}.ipynb", serialize_cells(setup=setup, x="x = 5"), 0))
    assert list(read_submission(files, notebooks, []).notebooks) == [taken_for]


@pytest.mark.parametrize(
    ("name", "sibling", "submitted_sources", "certain"),
    [
        ("hw", "retake", "abcd", None),
        ("hw", "retake", "abcdE", None),  # d is ours alone
        ("hw", "retake", "abc", None),  # nothing is the other's alone
        ("hw (1)", "retake", "abE", False),
        ("hw", "hw", "abE", False),
        ("hw", "h", "abE", False),
        ("hw", "retake", "aE", True),  # less than half of ours
        ("mine", "retake", "abE", True),
        ("hw-retake", "hw-retake", "abE", True),
    ],
)
def test_similar_notebook_needs_matching_name_and_half_of_text(
    name, sibling, submitted_sources, certain
):
    original = make_instructor_notebook(
        *(make_instructor_cell(text, source=text) for text in "abcd"), make_instructor_cell("empty")
    )
    other = OtherNotebook("retake", sibling, frozenset("abcE"), "")
    wrong = find_wrong_notebook(
        f"{name}.ipynb",
        [*map(make_code_cell, submitted_sources), make_code_cell(" ")],
        original,
        [other],
    )
    assert (wrong and wrong.is_certain) == certain


def test_the_fingerprint_follows_the_names_the_contents_and_which_is_latest(write_submission):
    def compute_digest(*files, setting=""):
        return compute_fingerprint(write_submission(*files), setting)

    first, second = ("a.ipynb", OLD, 0), ("b.ipynb", NEW, 60)
    assert compute_digest(first, second) == compute_digest(first, ("b.ipynb", NEW, 600))
    different = [
        compute_digest(first, second),
        compute_digest(first, ("b.ipynb", NEW, -60)),
        compute_digest(first, second, setting="a new test"),
        compute_digest(first, second, ("data.csv", "1", 0)),
        compute_digest(first, second, ("data.csv", "2", 0)),
        compute_digest(first, second, ("other.csv", "2", 0)),
    ]
    assert len(set(different)) == len(different)


def test_zipped_notebooks_retain_times_and_corrupt_zip_is_skipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.ZIP", "w") as archive:
        for name, text, hour in [("a", OLD, 9), ("b", NEW, 11), ("c", OLD, 10)]:
            archive.writestr(zipfile.ZipInfo(f"{name}.ipynb", (2030, 3, 1, hour, 0, 0)), text)
    files = {"bad.zip": write_file(tmp_path / "bad.zip", "PK"), "work.ZIP": tmp_path / "work.ZIP"}
    with extract_zipped_notebooks(files) as opened:
        submission = read_submission(opened, [HOMEWORK], [])
    assert (submission.notebooks["hw"].cells[-1].source, submission.review_reasons) == ("x = 5", [])


def test_student_files_are_added_up_to_size_limit(write_submission, monkeypatch):
    monkeypatch.setattr(working_directory, "MAX_BYTES", 10)
    conflicting = ["hw.ipynb", "hw.ipynb/a/b", "old/hw.ipynb", "data", "n.txt/inside"]
    sizes = dict.fromkeys(conflicting, 0) | {"n.txt": 0, "four": 4, "six": 6, "seven": 7}
    student_files = {
        name: write_submission((f"{size}", "x" * size, 0))[f"{size}"]
        for name, size in sizes.items()
    }
    instructor_files = write_submission(("n.txt", "4", 0), ("data/claims.csv", "", 0))
    included = {name: student_files[name] for name in ("six", "four")}
    assert (
        working_directory.select_working_files(student_files, instructor_files)
        == included | instructor_files
    )


@pytest.mark.parametrize(("present_cell", "marked"), [("x", True), ("setup", False)])
def test_one_cell_in_three_is_enough_only_if_it_is_an_answer(
    write_submission, present_cell, marked
):
    files = write_submission(("hw.ipynb", serialize_cells(**{present_cell: "import math"}), 0))
    original = make_instructor_notebook(*CELLS, make_instructor_cell("more", source="1"))
    assert bool(read_submission(files, [original], []).notebooks) == marked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["hw1.json", "hw1", "hw1.txt", "work/hw1.py"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_notebook_is_recognized_by_content(tmp_path, name, encoding, is_zipped):
    contents = {name: NEW.encode(encoding), "data.json": b'{"metadata": {"rows": 3}}'}
    if is_zipped:
        files = {"hw.zip": write_zip(tmp_path / "hw.zip", contents)}
    else:
        files = {name: tmp_path / str(index) for index, name in enumerate(contents)}
        for file_name, path in files.items():
            path.write_bytes(contents[file_name])
    with extract_zipped_notebooks(files) as opened:
        submission = read_submission(opened, [HOMEWORK], [])
    assert submission.notebooks["hw"].cells[1].source == "x = 5"
    assert (submission.file_errors, submission.review_reasons) == ({}, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [(NEW[:40], "is cut short or damaged"), ('{"rows": 3}', "some other file, not a notebook")],
)
def test_only_truncated_notebook_is_reported_as_corrupt(write_submission, text, expected):
    (message,) = read_submission(
        write_submission(("hw1.json", text, 0)), [HOMEWORK], []
    ).file_errors.values()
    assert expected in message
