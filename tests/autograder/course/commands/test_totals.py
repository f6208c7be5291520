import csv
import shutil

import pytest
from nbgrader.converters import Autograde

from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.release import release_assignment
from autograder.course.reports.totals import (
    AssignmentColumn,
    AssignmentMark,
    SubmissionStanding,
    TotalRules,
    compute_total,
)
from tests.autograder.course.grading.helpers import Course
from tests.autograder.course.helpers import (
    fill_cells,
    read_released_notebook,
    run_riskclust,
    submit_notebook,
    write_file,
)

# In the book's numbers, the center is (1, 0) and earns 1 mark, and the WCSS is 2 and earns 2.
RIGHT, CENTER, WRONG = 'center = "(1, 0)"\nwcss = 2', 'center = "(1, 0)"', "wcss = 77"
WORK = {"hw1": {"007": RIGHT, "s2": WRONG}, "hw2": {"007": CENTER, "s2": RIGHT, "s3": RIGHT}}


def submit_answer(root, student, name, text):
    submit_notebook(
        root,
        student,
        name,
        fill_cells(read_released_notebook(root, name), {"center-and-wcss-answer": text}),
    )


@pytest.fixture(scope="module")
def graded_root(new_course, tmp_path_factory):
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("term") / "course")
    for name, points in (("hw1", 3), ("hw2", 30)):
        text = f'title = "{name}"\nexercises = ["center-and-wcss"]\npoints = {points}\n'
        write_file(root / f"assignments/{name}.toml", text)
        release_assignment(root, name)
        for student, text in WORK[name].items():
            submit_answer(root, student, name, text)
        grade_assignment(root, name)
    return root


@pytest.fixture
def root(graded_root, tmp_path):
    return shutil.copytree(graded_root, tmp_path / "course")


def run_totals(root, *options, columns=("hw1", "hw2", "total", "max_total", "status")):
    run_riskclust(root, "totals", *options)
    with (root / "grades/totals.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: [row[c] for c in columns] for row in csv.DictReader(file)}


def test_marks_add_up_and_missing_work_is_not_a_zero(root):
    assert run_totals(root) == {
        "007": ["3", "10", "13", "33", "final"],
        "s2": ["0", "30", "30", "33", "final"],
        "s3": ["missing", "30", "30", "33", "final"],
    }
    weights = "--weight", "hw1=40", "--weight", "hw2=60"
    assert run_totals(root, *weights, columns=["total", "percent"])["007"] == ["60", "60"]
    assert run_totals(root, "--drop-lowest", 1, columns=["total", "note"])["007"] == [
        "3",
        "Dropped: hw2.",
    ]

    assert "78%  Lesson" in run_riskclust(root, "totals", "hw2")  # 70 of 90


def test_decisions_count_before_anything_is_graded_again(root):
    service = open_decision_service(root, "hw1")
    service.excuse_student("s3")
    service.set_mark("s2", "center-and-wcss", 2)
    rows = run_totals(root)
    assert rows["s2"] == ["2", "30", "32", "33", "final"]
    assert rows["s3"] == ["excused", "30", "30", "30", "final"]


CHANGES = {
    "a decision": lambda root: open_decision_service(root, "hw1").excuse_student("s3"),
    "new work": lambda root: submit_answer(root, "s3", "hw1", RIGHT),
    "a new student": lambda root: run_riskclust(
        root, "roster", write_file(root / "new.csv", "id\ns4\n")
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_outdated_totals_are_removed(root, change):
    command = "totals hw1 hw2 --weight hw1=12.5 --weight hw2=60 --drop-lowest 1 --keep hw2"
    run_riskclust(root, *command.split())
    assert "totals" not in run_riskclust(root, "grade", "hw1").replace(str(root), "")
    assert (path := root / "grades/totals.csv").exists()
    CHANGES[change](root)
    assert path.exists() == (change == "new work")  # no command has run since
    assert f"run: riskclust {command}" in run_riskclust(root, "grade", "hw1")
    assert not path.exists()
    run_riskclust(root, *command.split())
    assert "out of date" not in run_riskclust(root, "grade", "hw1")


@pytest.mark.parametrize("then", ["totals", "excuse hw1 --student s3"])
def test_edited_totals_are_backed_up(root, then):
    run_riskclust(root, "totals")
    assert "superseded" not in run_riskclust(root, "totals", "hw1")
    edited = (path := root / "grades/totals.csv").read_bytes() + b"Letter grades,A,B\n"
    path.write_bytes(edited)
    assert "superseded/" in run_riskclust(root, *then.split())
    assert [backup.read_bytes() for backup in root.glob("superseded/*.csv")] == [edited]


def test_an_assignment_called_totals_keeps_its_table(root):
    shutil.copy(root / "assignments/hw1.toml", root / "assignments/totals.toml")
    release_assignment(root, "totals")
    grade_assignment(root, "totals")
    run_riskclust(root, "totals")
    assert (path := root / "grades/totals of the term.csv").exists()
    open_decision_service(root, "hw1").excuse_student("s3")
    assert (path.exists(), (root / "grades/totals.csv").exists()) == (False, True)


def test_pending_work_has_no_total(root):
    write_file(root / "submitted/s3/hw1/hw1.ipynb", "{")
    grade_assignment(root, "hw1")
    submit_answer(root, "s2", "hw1", RIGHT)
    rows = run_totals(root)
    assert rows["s2"] == ["ungraded", "30", "", "", "waiting"]
    assert rows["s3"] == ["unreadable", "30", "", "", "waiting"]
    write_file(root / "assignments/hw2.toml", "title =")
    assert run_totals(root)["007"] == ["3", "ungraded", "", "", "waiting"]


def test_missing_work_is_open_before_due_date_or_with_unmatched_work(root):
    with (root / "assignments/hw1.toml").open("a") as file:
        file.write("due = 2220-01-01")
    assert run_totals(root)["s3"] == ["missing", "30", "30", "33", "open"]
    submit_answer(root, "canvas-9", "hw1", RIGHT)
    rows = run_totals(root)
    assert (list(rows), rows["s3"][0]) == (["007", "s2", "s3"], "unmatched")


def test_formula_in_name_is_escaped(root):
    names = "id,first name,last name\ns2,=1+1,Żółć\n"
    run_riskclust(root, "roster", write_file(root / "class.csv", names))
    assert run_totals(root, columns=["name"])["s2"] == ["'=1+1 Żółć"]
    assert (root / "grades/totals.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["hw11"], "Did you mean 'hw1'?"),
        (["--keep", "HW2"], "Did you mean 'hw2'?"),
        (["--weight", "hw1=1"], "Give hw2 a --weight too"),
        (["--weight", "hw1=nan"], "Write a weight as"),
    ],
)
def test_invalid_option_writes_nothing(graded_root, options, expected):
    assert expected in run_riskclust(graded_root, "totals", *options, fails=True)
    assert not (graded_root / "grades/totals.csv").exists()


@pytest.mark.parametrize(
    ("rules", "total", "max_total"),
    [
        (TotalRules(drop_lowest=1), 13, 20),
        (TotalRules(drop_lowest=1, never_drop=["exam"]), 49, 110),
        (TotalRules(drop_lowest=9), 9, 10),
        (TotalRules({"a": 1, "b": 0, "exam": 3, "off": 5}), 2.1, 4),
    ],
)
def test_the_lowest_percentage_is_dropped_but_never_the_last(rules, total, max_total):
    marks = [("a", 9, 10), ("b", 4, 10), ("exam", 40, 100)]
    columns = [
        AssignmentColumn(n, max_score, {"s": AssignmentMark(SubmissionStanding.GRADED, s)})
        for n, s, max_score in marks
    ]
    result = compute_total(
        "s",
        [*columns, AssignmentColumn("off", 10, {"s": AssignmentMark(SubmissionStanding.EXCUSED)})],
        rules,
    )
    assert (result.total, result.max_total) == pytest.approx((total, max_total))


@pytest.mark.thorough
def test_marks_that_nbgrader_gave_count_until_the_work_changes(tmp_path):
    course = Course.create_ordinary(tmp_path)
    for student in ("a", "b"):
        course.submit_file(student, course.make_correct_notebook().set_source("a2", "x = 0"))
    course.run_converter(Autograde)
    course.submit_file("b", course.make_correct_notebook())
    course.submit_file("c", course.make_correct_notebook())
    assert run_totals(tmp_path, columns=["hw1", "total"]) == {
        "a": ["5", "5"],
        "b": ["ungraded", ""],
        "c": ["ungraded", ""],
    }
    course.run_grade("--unconfined")
    assert run_totals(tmp_path, columns=["total"]) == {"a": ["5"], "b": ["7"], "c": ["7"]}
