"""What the formgrader shows, and what a change there decides (docs/decisions.md)."""

import shutil
from datetime import timedelta
from types import SimpleNamespace as Row

import pytest

from autograder.course.gradebook_sync.edits import (
    build_initial_snapshot,
    build_snapshot,
    find_edits,
)
from autograder.course.gradebook_sync.marks import fill_rows
from autograder.course.gradebook_sync.rows import StudentRows
from autograder.course.scoring.decisions import DecisionKind
from tests.autograder.course.scoring.helpers import DUE, NO_PART_2, NO_PART_3, StudentScenario

DAY = timedelta(days=1)


class FakeFormgrader:
    """The student's rows in the gradebook, over two notebooks."""

    def __init__(self, student):
        self.student = student
        self.a, self.b = (Row(manual_score=None, extra_credit=None) for _ in "ab")
        self.box = Row(auto_comment=None, manual_comment=None)
        self.first, self.second = Row(flagged=False), Row(flagged=False)
        self.submission = Row(student_id="s", extension=None, timestamp=None)
        self.rows = StudentRows(
            self.submission,
            Row(),
            notebooks={"hw": self.first, "part2": self.second},
            grades={"hw/a": self.a, "hw/b": self.b},
            comments={"hw/b": self.box},
        )
        self.write_marks()

    def import_edits(self):
        if edits := list(find_edits(self.rows, self.student.calculator)):
            self.student.log.record(*edits)
            self.rows.snapshot = build_snapshot(self.rows, self.student.log)

    def write_marks(self):
        calculator = self.student.calculator
        fill_rows(self.rows, calculator.score_submission(self.student.submission), calculator)

    def sync_rows(self):
        """As a run of riskclust does. Returns the status and the score."""
        self.import_edits()
        self.write_marks()
        return self.student.outcome


@pytest.fixture
def formgrader(student):
    return FakeFormgrader(student)


def test_the_gradebook_shows_each_part_of_a_mark_and_showing_decides_nothing(student):
    student.submit_work(b=None, submitted_at=DUE + 2 * DAY).set_mark("a", 1, extra=1)
    student.record_decision(DecisionKind.EXTEND, until=DUE + DAY)
    student.record_decision(DecisionKind.NOTE, "b", text="See me.")
    formgrader = FakeFormgrader(student)
    assert formgrader.sync_rows() == ("review", 1.8)
    assert (formgrader.a.auto_score, formgrader.a.manual_score, formgrader.a.extra_credit) == (
        3,
        1,
        1,
    )
    assert (formgrader.a.needs_manual_grade, formgrader.b.needs_manual_grade) == (False, True)
    assert (formgrader.first.late_submission_penalty, formgrader.first.flagged) == (0.2, False)
    assert (formgrader.submission.extension, formgrader.box.manual_comment) == (DAY, "See me.")
    assert (formgrader.box.auto_comment, len(student.log.transactions)) == (None, 3)


@pytest.mark.parametrize(("typed", "score"), [(0, 5), (-2, 5), (None, 8)])
def test_a_mark_can_be_changed_to_nothing_or_erased(student, formgrader, typed, score):
    student.set_mark("a", 1)
    formgrader.sync_rows()
    formgrader.a.manual_score = typed
    assert formgrader.sync_rows() == ("graded", score)


def test_edit_is_imported_once_without_intervening_write(student, formgrader):
    formgrader.a.manual_score = 1
    formgrader.import_edits()
    student.set_mark("a", 2)
    assert formgrader.sync_rows() == ("graded", 7)


def test_a_mark_typed_over_one_that_it_did_not_show_is_a_dispute(student, formgrader):
    student.set_mark("a", 2)
    formgrader.a.manual_score = 1
    assert formgrader.sync_rows() == ("review", 6)


def test_formgrader_mark_applies_to_displayed_answer(student, formgrader):
    formgrader.b.manual_score = 1
    student.submit_work(answer="second")
    assert formgrader.sync_rows() == ("review", 4)
    assert formgrader.b.needs_manual_grade
    formgrader.b.extra_credit = 1  # without saying that it has been looked at again
    assert formgrader.sync_rows() == ("review", 5)
    formgrader.b.needs_manual_grade = False
    assert formgrader.sync_rows() == ("graded", 5)


def test_a_zero_typed_for_a_dropped_question_does_not_replace_its_mark(student, formgrader):
    student.set_mark("a", 1)
    dropped = student.record_decision(DecisionKind.DROP, "a")
    formgrader.sync_rows()
    formgrader.a.manual_score, formgrader.b.manual_score = 0, 2
    formgrader.sync_rows()
    student.log.undo(dropped)
    assert formgrader.sync_rows() == ("graded", 1 + 2)


def test_an_extension_and_a_comment_can_be_given_and_taken_away(student, formgrader):
    student.submit_work(submitted_at=DUE + DAY)
    for span, text, score in [(DAY, "Good.", 8), (None, "", 7.2)]:
        formgrader.submission.extension, formgrader.box.manual_comment = span, text
        assert formgrader.sync_rows() == ("graded", score)
        assert student.result.questions[1].comment == text


def test_a_reusable_comment_shows_once_and_below_no_response(student, formgrader):
    student.record_decision(DecisionKind.COMMENT, comment="c", text="Try it.")
    student.record_decision(DecisionKind.ATTACH, "b", comment="c")
    student.submit_work(blank_cells=["hw/b"])
    for _ in range(2):
        formgrader.sync_rows()
        assert (formgrader.box.auto_comment, formgrader.box.manual_comment) == (
            "No response.\n\nTry it.",
            None,
        )


def test_the_flag_of_any_notebook_opens_a_review_and_ends_it(formgrader):
    for _ in range(3):
        formgrader.second.flagged = True
        assert formgrader.sync_rows() == formgrader.sync_rows() == ("review", 8)
        formgrader.first.flagged = False
        assert formgrader.sync_rows() == ("graded", 8)


def test_clearing_flag_settles_only_reviews_in_snapshot(student, formgrader):
    student.submit_work(reasons=[NO_PART_2])
    formgrader.sync_rows()
    formgrader.a.manual_score = 1
    formgrader.import_edits()
    formgrader.first.flagged = False
    student.submit_work(reasons=[NO_PART_2, NO_PART_3])
    formgrader.sync_rows()
    assert student.result.reasons == [NO_PART_3]


def test_lost_decisions_come_back_from_the_gradebook(student, formgrader, tmp_path):
    student.submit_work(submitted_at=DUE + DAY).set_mark("a", 0)
    student.record_decision(DecisionKind.NOTE, "b", text="Good.")
    student.record_decision(DecisionKind.EXTEND, until=DUE + DAY)
    formgrader.sync_rows()
    shutil.rmtree(tmp_path / "decisions")
    formgrader.student = StudentScenario(tmp_path).submit_work(submitted_at=DUE + DAY)
    assert formgrader.sync_rows() == ("graded", 5)
    assert formgrader.student.result.questions[1].comment == "Good."


def test_a_version_1_mark_for_an_earlier_answer_stays_for_review_unless_it_was_changed(student):
    formgrader = FakeFormgrader(student.submit_work(outdated={"hw/a": 1, "hw/b": 2, "hw/gone": 1}))
    formgrader.a.manual_score, formgrader.b.manual_score = 1, 4
    formgrader.a.needs_manual_grade = formgrader.b.needs_manual_grade = True
    formgrader.first.flagged = formgrader.second.flagged = True
    formgrader.rows.snapshot = build_initial_snapshot(
        student.submission, formgrader.rows, {"hw/a": 8, "hw/b": 6}
    )
    assert formgrader.sync_rows() == ("review", 1 + 4)
    assert ["answer to a has changed" in reason for reason in student.messages] == [True]
