"""Which assignments, students and marks go into the totals (docs/totals.md)."""

import shutil

import pytest

from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.release import release_assignment
from autograder.course.commands.totals import write_totals
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.reports.totals import TotalRules
from riskclust.errors import UserError
from tests.autograder.course.helpers import (
    fill_cells,
    read_released_notebook,
    submit_notebook,
    write_file,
)

# The first exercise is worth 3: 1 for the center, (1, 0), and 2 for the WCSS, 2. `tie` is worth 4.
CENTER = {"center-and-wcss-answer": 'center = "(1, 0)"'}
RIGHT = {"center-and-wcss-answer": 'center = "(1, 0)"\nwcss = 2'}
PAST = 'exercises = ["center-and-wcss", "tie"]\ndue = 2020-03-01\nlate = { percent_per_day = 10 }'
LATER = 'exercises = ["center-and-wcss"]\ndue = 2020-04-01'


def submit_answers(root, student, answers, name="week9"):
    submit_notebook(root, student, name, fill_cells(read_released_notebook(root, name), answers))


@pytest.fixture(scope="module")
def graded_root(new_course, tmp_path_factory):
    """In week9, 007 earned 3 and is a day late, s2 earned 1, and s3 handed in nothing."""
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("term") / "course")
    for name, settings in {"week9": PAST, "week10": LATER}.items():
        write_file(root / f"assignments/{name}.toml", f'title = "{name}"\n{settings}')
        release_assignment(root, name)
    submit_answers(root, "007", RIGHT)
    write_file(root / "submitted/007/week9/timestamp.txt", "2020-03-02 12:00")
    submit_answers(root, "s2", CENTER)
    grade_assignment(root, "week9")
    return root


@pytest.fixture
def root(graded_root, tmp_path):
    return shutil.copytree(graded_root, tmp_path / "course")


def compute_totals(root, *selected_names):
    term = write_totals(root, selected_names, TotalRules())
    rows = {t.student: (t.status, t.total and round(t.total, 6), t.max_total) for t in term.totals}
    return rows, term


def test_the_total_has_the_late_penalty_and_the_topics_do_not(root):
    rows, term = compute_totals(root)
    assert rows == {"007": ("final", 2.7, 7), "s2": ("final", 1, 7), "s3": ("final", 0, 7)}
    assert [fraction for fraction, _ in term.rank_topics()] == [0, 4 / 6]
    assert term.notes == ["Left out, as nothing has been handed in: week10."]


@pytest.mark.parametrize(
    ("method_name", "marks"), [("drop_question", (1, 3)), ("set_full_marks", (5, 7))]
)
def test_a_question_that_is_the_same_for_everyone_is_no_weak_topic(root, method_name, marks):
    getattr(open_decision_service(root, "week9"), method_name)("tie")
    rows, term = compute_totals(root)
    assert rows["s2"] == ("final", *marks)
    assert [fraction for fraction, _ in term.rank_topics()] == [4 / 6]


def test_an_assignment_counts_in_order_of_due_date_once_it_has_work_or_a_mark(root):
    service = open_decision_service(root, "week10")
    service.undo_decision(service.excuse_student("s2"))
    service.extend_due_date("s2", "2020-05-01")
    assert [column.name for column in compute_totals(root)[1].columns] == ["week9"]
    assert compute_totals(root, "week10")[0]["s2"] == ("final", 0, 3)
    service.set_mark("s2", "center-and-wcss", 2)  # of work on paper
    rows, term = compute_totals(root)
    assert [column.name for column in term.columns] == ["week9", "week10"]
    assert rows["s2"] == ("waiting", None, None)
    assert term.notes == ["1 under review or unreadable. Run: riskclust review week10"]


def test_missing_work_is_open_during_extension(root):
    open_decision_service(root, "week9").extend_due_date("s3", "2220-01-01")
    assert compute_totals(root)[0]["s3"] == ("open", 0, 7)


def test_excused_work_does_not_block_total(root):
    for student in ("s2", "canvas-9", "visitor"):
        submit_answers(root, student, RIGHT)
    service = open_decision_service(root, "week9")
    service.excuse_student("s2")
    service.excuse_student("canvas-9")
    rows, term = compute_totals(root)
    statuses = {student: status for student, (status, *_) in rows.items()}
    assert statuses == {"007": "final", "s2": "final", "s3": "final", "visitor": "waiting"}
    assert "1 ungraded, or changed since. Run: riskclust grade week9" in term.notes


def test_totals_omit_excluded_students_and_avoid_assignment_file_name(root):
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write('\nc.CourseDirectory.student_id_exclude = "007,s3"')
    write_file(root / "assignments/Totals.toml", f'title = "Totals"\n{LATER}')
    release_assignment(root, "Totals")
    rows, term = compute_totals(root)
    assert (list(rows), term.path.name) == (["s2"], "totals of the term.csv")


def test_a_course_with_no_work_has_no_totals(course_root):
    with pytest.raises(UserError, match="nothing to add up"):
        compute_totals(course_root)


def test_an_assignment_that_was_never_graded_is_not_left_out(root):
    submit_answers(root, "s2", RIGHT, "week10")
    rows, _ = compute_totals(root)
    assert (rows["s2"], rows["007"]) == (("waiting", None, None), ("final", 2.7, 10))


@pytest.mark.parametrize(("account", "status"), [("Canvas 902", "open"), ("Moodle 42", "final")])
def test_missing_work_is_open_where_canvas_may_have_filed_it_under_a_group(root, account, status):
    SubmissionMetadata(account=account, group="blue").write(root / "submitted/s2/week9")
    assert compute_totals(root)[0]["s3"] == (status, 0, 7)
