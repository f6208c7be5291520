"""Two copies of one course, as git shares them: equal marks, and no outdated output in either."""

import shutil
import time
from datetime import datetime

import pytest

from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment
from autograder.course.formgrader_hook import watch_gradebook
from tests.autograder.course.grading.helpers import Course, get_outcome, make_essay_cell
from tests.autograder.course.grading.typed_course import (
    ANSWERS_BY_STUDENT,
    SETTINGS,
    THIRD_EXERCISE,
    WRITTEN_CELL,
    TypedCourse,
)
from tests.autograder.course.helpers import run_riskclust, write_file

TRACKED = ("assignments", "decisions", "exercises", "papers", "source")
OUTPUTS = ("hw1-upload.csv", "totals.csv")
EXPORT = "Student,ID,SIS User ID,Homework (12)\n    Points Possible,,,10.00\n" + "".join(
    f'"{student}, Student",{number},{student},\n'
    for number, student in enumerate(ANSWERS_BY_STUDENT, 901)
)
DUE, LATER_DUE = datetime(2030, 3, 1, 22), datetime(2030, 3, 9, 22)


def pull_tracked_files(source, target):
    """Copy the tracked files that differ, as `git pull` would."""
    for path in (path for name in TRACKED for path in (source.root / name).rglob("*.*")):
        copy = target.root / path.relative_to(source.root)
        if not (copy.exists() and copy.read_bytes() == path.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def list_outputs(course):
    return [name for name in OUTPUTS if (course.root / "grades" / name).exists()]


@pytest.fixture(scope="module")
def exported_template(new_course, tmp_path_factory):
    course = TypedCourse.create_graded(new_course, tmp_path_factory.mktemp("exported"))
    course.run_grade("--fill", write_file(course.root / "export.csv", EXPORT))
    run_riskclust(course.root, "totals")
    return course


@pytest.fixture
def exported_course(exported_template, tmp_path):
    return exported_template.copy_to(tmp_path / "course")


@pytest.mark.parametrize(
    "command",
    [["decisions", "hw1"], ["accept", "hw1"], ["roster"], ["release", "cluster-predictors"]],
)
def test_any_command_removes_outputs_outdated_by_pulled_decision(
    exported_course, tmp_path, command
):
    run_riskclust(exported_course.root, *command)
    assert list_outputs(exported_course) == list(OUTPUTS)
    colleague = exported_course.copy_to(tmp_path / "colleague")
    colleague.open_service().set_full_marks("third")
    pull_tracked_files(colleague, exported_course)

    assert "riskclust grade hw1" in run_riskclust(exported_course.root, *command)
    assert list_outputs(exported_course) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("assignments/hw1.toml", SETTINGS.replace("= 10 }", "= 5 }")),
        ("exercises/third.py", THIRD_EXERCISE.replace("2 * x", "3 * x")),
        ("submitted/s2/hw1/timestamp.txt", "2030-03-05 09:00:00 UTC"),
    ],
    ids=["late policy", "key", "submission"],
)
def test_totals_removes_upload_outdated_by_edited_file(exported_course, path, text):
    write_file(exported_course.root / path, text)
    run_riskclust(exported_course.root, "totals")
    run_riskclust(exported_course.root, "roster")
    assert list_outputs(exported_course) == ["totals.csv"]


def test_outputs_survive_formgrader_edit_that_they_include(exported_course):
    exported_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    exported_course.run_grade("--lms-unchanged")
    run_riskclust(exported_course.root, "totals")
    assert "out of date" not in exported_course.run_command("decisions")
    assert list_outputs(exported_course) == list(OUTPUTS)


def test_grade_removes_temporary_files_of_killed_run(exported_course):
    directories = ("feedback/007/hw1", "autograded/007/hw1", "grades", "grades/records/hw1")
    leftovers = [
        write_file(exported_course.root / name / ".0a1b2c3d-hw1.html", "<p") for name in directories
    ]
    exported_course.run_grade()
    assert [path for path in leftovers if path.exists()] == []


def test_summary_counts_unmarked_answers_of_students_with_other_reviews(exported_course):
    exported_course.submit_file(
        "words",
        exported_course.make_typed_notebook(center="Nine, or ten", why="It ignores exposure."),
    )
    exported_course.run_grade()
    assert "To mark by hand: the answers of 2 students." in exported_course.last_result.output


def test_table_shows_scores_to_two_decimals(exported_course):
    exported_course.set_points(
        8.03
    )  # the typed steps are worth 4.01, so the score is 0.8 * (2 + 4.01)
    row = exported_course.run_grade()["late"]
    assert (row["score"], row["max_score"]) == ("4.81", "10.03")


def set_due_date(course, due):
    with course.open_gradebook() as gradebook:
        gradebook.find_assignment("hw1").duedate = due
        gradebook.db.commit()


@pytest.fixture
def ordinary_copies(tmp_path):
    """An ordinary assignment with one late answer, marked 4, and a clone without a gradebook."""
    create_course(tmp_path / "first")
    first, clone = Course(tmp_path / "first"), Course(tmp_path / "clone")
    with (first.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    first.write_source([make_essay_cell("why", 5)])
    first.generate_assignment()
    set_due_date(first, DUE)
    first.submit_file("s1", first.load_released().set_source("why", "Because."))
    first.submit_file("s1", "2030-03-03 09:00:00 UTC", "timestamp.txt")
    first.run_grade("--unconfined", "--timeout", 90)
    run_riskclust(first.root, "mark", "hw1", "why", 4, "--student", "s1", "--unconfined")
    untracked = shutil.ignore_patterns("gradebook.db", "grades", "autograded", "feedback")
    shutil.copytree(first.root, clone.root, ignore=untracked)
    return first, clone


def test_due_date_and_timeout_reach_clone_and_changes_return(ordinary_copies):
    first, clone = ordinary_copies
    assert get_outcome(clone.run_grade("--unconfined")["s1"]) == ("graded", 0)
    assert '"timeout": 90' in (clone.root / "decisions/hw1/timeout.json").read_text()

    watch_gradebook()
    set_due_date(clone, LATER_DUE)  # and no riskclust command before the commit
    pull_tracked_files(clone, first)
    assert get_outcome(first.run_grade("--unconfined")["s1"]) == ("graded", 4)

    shutil.rmtree(first.root / "decisions")
    first.run_grade("--unconfined")
    assert "2030-03-09T22:00" in (first.root / "decisions/hw1/due.json").read_text()


def test_conflicting_due_dates_stop_grading(ordinary_copies):
    course, _ = ordinary_copies
    set_due_date(course, LATER_DUE)
    path = write_file(course.root / "decisions/hw1/due.json", '{"due": "2030-03-02T00:00:00Z"}')
    message = run_riskclust(course.root, "grade", "hw1", "--unconfined", fails=True)
    assert "2030-03-09 22:00" in message
    assert "2030-03-02 00:00" in message
    path.unlink()
    assert get_outcome(course.run_grade("--unconfined")["s1"]) == ("graded", 4)


def test_due_date_removed_from_settings_is_removed_in_other_copy(exported_course, tmp_path):
    colleague = exported_course.copy_to(tmp_path / "colleague")
    write_file(colleague.root / "assignments/hw1.toml", SETTINGS.partition("due =")[0])
    release_assignment(colleague.root, "hw1")
    pull_tracked_files(colleague, exported_course)
    exported_course.run_grade()
    with exported_course.open_gradebook() as gradebook:
        assert gradebook.find_assignment("hw1").duedate is None
    assert exported_course.read_outcomes("late") == [("graded", 6)]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs time.tzset")
def test_due_date_without_offset_is_the_same_instant_in_another_time_zone(exported_course):
    settings = SETTINGS.replace("2030-03-01 17:00:00-05:00", "2030-03-02")
    write_file(exported_course.root / "assignments/hw1.toml", settings)
    exported_course.submit_file("late", "2030-03-03 02:00:00 UTC", "timestamp.txt")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "UTC")
            time.tzset()
            release_assignment(exported_course.root, "hw1")
            patch.setenv("TZ", "EST5")
            time.tzset()
            assert get_outcome(exported_course.run_grade()["late"]) == (
                "graded",
                5.4,
            )  # two hours late
    finally:
        time.tzset()


def test_summary_lists_final_scores_that_a_regrade_changed(exported_course):
    exported_course.submit_file("late", exported_course.make_typed_notebook(twice="5"))
    exported_course.run_grade()
    assert "Final scores that have changed: late (4.8 to 4)." in exported_course.last_result.output
