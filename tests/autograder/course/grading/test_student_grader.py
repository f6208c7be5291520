"""From one student's files to their automatic marks, without running code (docs/grading.md)."""

import shutil

import pytest

from autograder.course import workspace
from autograder.course.commands.release import release_assignment
from autograder.course.grading.record import RECORD_FORMAT
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.session import open_grading_session
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.scoring.answer_groups import AnswerGrouper
from tests.autograder.course.grading.helpers import Course
from tests.autograder.course.helpers import write_file

# The center is (4 + 7 + 16)/3 = 9, and (31 - 9)^2 = 484. Each is worth 1, and the caution 2.
ANSWER, CHECK, WHY = (f"fleet-center-{cell}" for cell in ("answer", "check", "written-caution"))
RIGHT = "center = 9\nd2 = 484"


@pytest.fixture(scope="module")
def course(new_course, tmp_path_factory):
    course = Course(new_course).copy_to(tmp_path_factory.mktemp("typed"))
    write_file(
        course.root / "assignments/hw1.toml", 'title = "Fleets"\nexercises = ["fleet-center"]'
    )
    release_assignment(course.root, "hw1")
    write_file(course.root / "source/hw1/fleets.png", "the instructor's")
    return course


def find_question(record, cell):
    return next(question for question in record.questions if question.cell == cell)


def load_grader(course):
    paths = AssignmentPaths(workspace.load_course_directory(course.root), "hw1")
    with open_grading_session(paths, unconfined=True) as session:
        return session.grader


@pytest.fixture(scope="module")
def grader(course):
    return load_grader(course)


@pytest.fixture
def grade_answer(course, grader, tmp_path):
    def grade_answer(answer, why="Exposure.", added=(), beside=()):
        paper, student = (
            course.load_released().fill_cells({ANSWER: answer, WHY: why}),
            tmp_path.name,
        )
        for after, source in added:
            paper.add_cell(after, source)
        course.submit_file(student, paper)
        for name in beside:
            course.submit_file(student, "the student's", name)
        output = grader.grade_student(student)
        assert not output.record.has_grader_error
        return output

    return grade_answer


def test_only_a_step_that_lost_marks_is_grouped_by_its_value_and_then_its_slip(
    grade_answer, grader
):
    def list_groups(answer):
        question = find_question(grade_answer(answer).record, CHECK)
        list_step_groups = AnswerGrouper(grader.release).list_groups
        groups_by_step = (
            list_step_groups("s2", "fleet-center", question.key, step) for step in question.steps
        )
        return [
            [(group.step, group.value, group.slip) for group in step_groups]
            for step_groups in groups_by_step
        ]

    summed = [("center", "27", ""), ("center", "", "sum-for-mean")]
    assert list_groups("center = 54/2") == [summed, []]
    assert list_groups("center = 9\nd2 = 5") == [[], [("d2", "5", "")]]


@pytest.mark.parametrize(
    ("answer", "added", "score", "reason"),
    [
        ("center = 9\nd2 = 5", [(CHECK, "d2 = 6")], 1, ""),  # it would earn no more
        ("center = 9\nd2 = 5", [(ANSWER, "d2 = 6")], 1, ""),
        (RIGHT, [(ANSWER, "d2 = 6")], 1, "changed d2, and that was marked"),
        ("center = 9\nd2 = 5", [(ANSWER, "# 22 squared")], 1, ""),  # nothing is blank
        ("center = 9", [(ANSWER, "# 22 squared")], 1, "not counted: `# 22 squared`"),
        (f"{RIGHT}\n\n22", [], 2, ""),  # no mark was lost
    ],
)
def test_other_work_is_a_review_only_if_it_could_earn_more(
    grade_answer, answer, added, score, reason
):
    record = grade_answer(answer, added=added).record
    assert find_question(record, CHECK).score == score
    assert [reason in str(actual) for actual in record.reasons] == [True] * bool(reason)


@pytest.mark.parametrize(
    ("answer", "why", "beside", "is_review"),
    [
        (RIGHT, "", "essay.docx", True),
        ("center = 9", "Exposure.", "scan.jpg", True),
        ("center = 9\nd2 = 5", "Exposure.", "scan.jpg", False),
        ("center = 9", "", "fleets.png", False),  # it was given out with the notebook
    ],
)
def test_a_document_may_hold_a_blank_answer(grade_answer, answer, why, beside, is_review):
    reasons = grade_answer(answer, why, beside=[beside]).record.reasons
    assert [beside in str(reason) for reason in reasons] == [True] * is_review


@pytest.mark.parametrize(("why", "score", "blanks"), [("Exposure.", None, []), ("", 0, [WHY])])
def test_only_a_blank_written_answer_is_marked_as_no_response(grade_answer, why, score, blanks):
    output = grade_answer(RIGHT, why)
    assert find_question(output.record, WHY).score == score
    assert output.record.blank_cells == [f"hw1/{name}" for name in blanks]


def test_instructor_file_is_used_unless_editable(course, tmp_path):
    course_copy = course.copy_to(tmp_path)
    course_copy.submit_file("s2", course_copy.load_released())
    course_copy.submit_file("s3", course_copy.load_released())
    course_copy.submit_file("s2", "the student's", "fleets.png")

    def read_used_files():
        grader = load_grader(course_copy)
        return [
            grader.grade_student(s).files["fleets.png"].read_text("utf-8") for s in ("s2", "s3")
        ]

    assert read_used_files() == ["the instructor's"] * 2
    write_file(
        tmp_path / "nbgrader_config.py", "c.Autograde.exclude_overwriting={'hw1':['fleets.png']}"
    )
    assert read_used_files() == ["the student's", "the instructor's"]


@pytest.mark.parametrize(
    ("file", "text", "again"),
    [
        ("source/hw1/fleets.png", "corrected", True),
        ("source/hw1/draft.ipynb", "{}", False),
        ("nbgrader_config.py", "c.Execute.timeout = 99", True),
        ("nbgrader_config.py", "c.Autograde.exclude_overwriting = {'hw1': ['fleets.png']}", True),
    ],
)
def test_changed_grading_input_outdates_every_record(course, grader, tmp_path, file, text, again):
    changed = course.copy_to(tmp_path)
    write_file(tmp_path / file, text)
    assert load_grader(changed).is_current(grader.grade_student("nobody").record, {}) != again


def test_every_repair_adds_a_note(course, grader):
    course.submit_file(
        "twice", course.load_released().set_source(ANSWER, "center = 1"), modified=1e9
    )
    course.submit_file(
        "twice", course.load_released().set_source(ANSWER, RIGHT).remove_cells(WHY), "hw1 (1).ipynb"
    )
    record = grader.grade_student("twice").record
    assert (len(record.notes), record.reasons) == (2, [])


def test_an_answer_is_stored_as_text_that_can_be_written(grade_answer, tmp_path):
    record = grade_answer('center = ["nine\\ud800"]\nd2 = "484"').record
    RECORD_FORMAT.write(tmp_path / "record.json", record)
    center, d2 = find_question(RECORD_FORMAT.read(tmp_path / "record.json"), CHECK).steps
    assert (center.outcome, d2.answer, d2.value) == ("unreadable", "484", "")


def test_work_that_cannot_be_run_is_graded_again_only_where_it_can(course, grader):
    path = course.submit_file(
        "computed", course.load_released().set_source(ANSWER, "center = np.mean([4, 7, 16])")
    )
    laptop = load_grader(course)
    laptop.sandbox_unavailable_reason = "this is a laptop"
    record, files = laptop.grade_student("computed").record, {path.name: path}
    assert (laptop.is_current(record, files), grader.is_current(record, files)) == (True, False)


def test_classmate_id_in_notebook_is_review(course, tmp_path):
    course_copy = course.copy_to(tmp_path)
    shutil.rmtree(tmp_path / "submitted", ignore_errors=True)
    settings = 'title = "Fleets"\nexercises = ["fleet-center"]\nper_student = true'
    write_file(tmp_path / "assignments/hw1.toml", settings)
    release_assignment(tmp_path, "hw1")
    for student in ("s2", "s3"):
        course_copy.submit_file(
            student, course_copy.load_released().set_source("student-id", 'student_id = "s2"')
        )
    grader = load_grader(course_copy)
    assert [grader.grade_student(student).record.reasons for student in ("s2", "s3")] == [
        [],
        [make_reason(ReasonCode.OPENS_OTHER_PAPER, students=["s2"])],
    ]
