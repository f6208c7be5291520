"""From a download to the file to upload."""

import csv

import pytest

from autograder.course.commands import demo
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, get_outcome, uses_any_sandbox
from tests.autograder.course.helpers import write_zip

pytestmark = uses_any_sandbox


@pytest.fixture(scope="module")
def graded_demo(tmp_path_factory):
    demo_course = demo.create_demo(
        tmp_path_factory.mktemp("demo"), student_count=10, per_student=True
    )
    course = Course(demo_course.root, "risk-profiles")
    return (
        demo_course,
        course,
        course.run_grade(str(demo_course.download), "--fill", str(demo_course.export)),
    )


def test_the_table_and_the_upload_hold_the_expected_marks(graded_demo):
    demo_course, course, rows = graded_demo
    assert {
        student: get_outcome(row)[1] for student, row in rows.items()
    } == demo_course.expected_scores
    with (course.root / "grades/risk-profiles-upload.csv").open() as file:
        uploaded = {row[2]: row[4] for row in list(csv.reader(file))[2:]}
    for student, score in demo_course.expected_scores.items():
        is_final = rows[student]["status"] == "graded"
        percent = 100 * score / float(rows[student]["max_score"]) if is_final else None
        assert (float(uploaded[student]) if student in uploaded else None) == pytest.approx(
            percent, abs=0.01
        )


def test_copied_work_is_flagged_for_the_instructor_only(graded_demo):
    _, course, rows = graded_demo
    (copier,) = (student for student, row in rows.items() if row["status"] == "review")
    assert "s001" in rows[copier]["reason"]
    assert "s001" not in course.read_feedback(copier)
    report = (course.root / "grades/risk-profiles-report.html").read_text(encoding="utf-8")
    assert f"../feedback/{copier}/risk-profiles/risk-profiles.html" in report


def test_late_policy_deducts_percentage(graded_demo, tmp_path):
    demo_course, course, _ = graded_demo
    course = course.copy_to(tmp_path)
    settings = tmp_path / "assignments/risk-profiles.toml"
    policy = "due = 2030-03-01T12:00:00-05:00\nlate = { percent_per_day = 10 }\n"
    settings.write_text(policy + settings.read_text(encoding="utf-8"), encoding="utf-8")
    release_assignment(tmp_path, "risk-profiles")
    course.submit_file("s001", "2030-03-02 17:30:00 UTC", "timestamp.txt")
    course.submit_file("s002", "2030-03-01 16:59:00 UTC", "timestamp.txt")
    rows = course.run_grade()
    assert get_outcome(rows["s001"]) == (
        "graded",
        pytest.approx(0.8 * demo_course.expected_scores["s001"]),
    )
    assert get_outcome(rows["s002"]) == ("graded", demo_course.expected_scores["s002"])


def test_correct_download_replaces_wrong_assignment_download(ordinary_course, tmp_path):
    course = ordinary_course
    course.run_grade(write_zip(tmp_path / "wrong.zip", {"student001_11_900_a.ipynb": b"%PDF-1.4"}))
    right = write_zip(
        tmp_path / "right.zip", {"student001_11_100_a.ipynb": course.make_correct_notebook()}
    )
    assert get_outcome(course.run_grade(right)["11"]) == ("graded", 7)


def test_marks_follow_misfiled_work_to_its_owner(ordinary_course, tmp_path):
    course = ordinary_course
    with course.open_gradebook() as gradebook:
        gradebook.add_student("guessed", first_name="Student", last_name="001")
    files = {"Student 001_51_assignsubmission_file_a.ipynb": course.make_correct_notebook()}
    files["Student 002_52_assignsubmission_file_a.ipynb"] = course.make_correct_notebook()
    download = write_zip(tmp_path / "moodle.zip", files)
    assert set(course.run_grade(download)) == {"guessed", "participant-52"}
    with course.open_gradebook() as gradebook:
        gradebook.find_grade("t3", "hw1", "hw1", "participant-52").manual_score = 3
        gradebook.add_student("s1", email="s1@example.edu")
        gradebook.db.commit()
    (tmp_path / "sheet.csv").write_text(
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
        "Participant 51,Student 001,s1@example.edu,Submitted for grading,,7\n"
        "Participant 52,Student 002,s2@example.edu,Submitted for grading,,7\n"
    )
    rows = course.run_grade(download, "--fill", "sheet.csv")
    assert {student: get_outcome(row) for student, row in rows.items()} == {
        "guessed": ("missing", None),
        "s1": ("graded", 7),
        "s2@example.edu": ("graded", 6),
    }
    assert not (tmp_path / "feedback/guessed/hw1").exists()


def test_moodle_work_of_unknown_time_is_for_review_under_a_late_policy(tmp_path):
    policy = "c = get_config()\nc.LateSubmissionPlugin.penalty_method = 'zero'"
    course = Course.create_ordinary(tmp_path, config=policy)
    with course.open_gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate="2030-03-05 12:00:00 UTC")
    (tmp_path / "sheet.csv").write_text(
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 51,Student 001,s1@example.edu,Submitted for grading,,7,1 March 2030 10:00\n"
    )
    name = "Student 001_51_assignsubmission_file_a.ipynb"
    rows = course.run_grade(
        write_zip(tmp_path / "1.zip", {name: course.load_released()}), "--fill", "sheet.csv"
    )
    assert get_outcome(rows["s1@example.edu"]) == ("graded", 0)
    rows = course.run_grade(write_zip(tmp_path / "2.zip", {name: course.make_correct_notebook()}))
    assert get_outcome(rows["s1@example.edu"]) == ("review", 7)
    assert "time of submission is unknown" in rows["s1@example.edu"]["reason"]
