"""How the automatic marks and the decisions give a status and a score (docs/decisions.md)."""

from dataclasses import replace

import pytest

from autograder.course.grading.record import GradingRecord, QuestionResult, WorkCell
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.scoring.decisions import DecisionKind
from tests.autograder.course.scoring.helpers import NO_PART_2, NO_PART_3

NO_MARKS = {"questions": [], "answers": {}}
EMPTY, PDF = (make_reason(ReasonCode.UNREADABLE_FILES, text=text) for text in ("Empty.", "A PDF."))
DRAFT = make_reason(ReasonCode.MOODLE_DRAFT)


@pytest.mark.parametrize(
    ("record", "has_files", "outcome", "reason"),
    [
        ({"a": 0, "b": None}, True, ("review", 0), "To mark by hand: b."),
        ({"a": None, "b": None}, True, ("review", None), "To mark by hand: a, b."),
        ({"receipt": {"status_reason": DRAFT}}, True, ("review", 8), str(DRAFT)),
        ({"reasons": [NO_PART_2, NO_PART_2]}, True, ("review", 8), str(NO_PART_2)),
        ({"failure": EMPTY}, True, ("review", 8), "Empty. The earlier result stands."),
        ({}, False, ("review", 8), "The submitted files are gone. The earlier result stands."),
        (NO_MARKS, True, ("review", None), "Not graded."),
        (NO_MARKS | {"failure": EMPTY}, False, ("missing", None), "Nothing was handed in."),
        (
            NO_MARKS | {"failure": make_reason(ReasonCode.GRADER_ERROR, error="disk full")},
            True,
            ("review", None),
            "Not graded, through no fault of the student: disk full.",
        ),
    ],
)
def test_each_status_has_its_one_reason(student, record, has_files, outcome, reason):
    student.submit_work(**record)
    if not has_files:
        student.submission.files = {}
    assert (student.outcome, student.messages) == (outcome, [reason])


@pytest.mark.parametrize(
    ("score", "extra", "outcome", "is_manual"),
    [
        (0, None, ("graded", 5), True),
        (4, None, ("graded", 9), True),
        (4.0005, None, ("graded", 9), True),  # as rounding leaves it
        (4.01, None, ("review", 9), True),
        (1, 3, ("graded", 9), True),
        (1, 3.5, ("review", 9), True),
        (2, -0.5, ("graded", 6.5), True),
        (2, -3, ("graded", 5), True),  # it takes nothing from the other question
        (None, 1, ("graded", 9), False),
        (None, 1.5, ("review", 9), False),
        (None, -9, ("graded", 5), False),
        (None, None, ("graded", 8), False),
    ],
)
def test_manual_mark_is_clamped_to_zero_and_maximum(student, score, extra, outcome, is_manual):
    student.set_mark("a", score, extra=extra)
    assert (student.outcome, student.result.questions[0].is_manual) == (outcome, is_manual)


def test_extra_credit_is_a_share_of_the_question_too(student):
    student.set_mark("a", 2, extra=1, max_score=16)
    assert student.outcome == ("graded", 0.5 + 0.25 + 5)


def test_extra_credit_alone_is_no_mark(student):
    student.submit_work(b=None).set_mark("b", None, extra=1)
    assert student.outcome == ("review", 3)


def test_each_mark_past_the_maximum_is_a_review_of_its_own(student):
    student.set_mark("a", 5)
    student.settle_reviews()
    assert student.outcome == ("graded", 9)
    student.set_mark("a", 50)
    assert student.outcome == ("review", 9)


@pytest.mark.parametrize(
    ("a", "max_score", "expected"), [(1, 3, 1.3333), (0, 0, None), (None, 2, None)]
)
def test_an_earlier_automatic_mark_follows_the_points(student, a, max_score, expected):
    assert student.submit_work(a, max_score=max_score).result.questions[0].score == expected


@pytest.mark.parametrize(
    ("kind", "score", "max_score"), [(DecisionKind.DROP, 3, 4), (DecisionKind.GIVE, 9, 10)]
)
def test_drop_or_give_overrides_manual_mark_and_its_review(student, kind, score, max_score):
    student.set_mark("b", 1)
    student.submit_work(b=None, answer="second").record_decision(kind, "b")
    assert (student.outcome, student.result.max_score) == (("graded", score), max_score)
    assert not student.result.questions[1].is_manual
    assert ("dropped" in student.result.questions[1].comment) == (kind is DecisionKind.DROP)


def test_the_later_of_dropping_and_giving_counts(student):
    student.record_decision(DecisionKind.DROP, "b")
    student.record_decision(DecisionKind.GIVE, "b")
    assert (student.outcome, student.result.max_score) == (("graded", 9), 10)


def test_dropping_a_question_settles_no_review(student):
    student.submit_work(reasons=[NO_PART_2]).record_decision(DecisionKind.DROP, "b")
    assert student.outcome == ("review", 3)


def test_giving_a_question_gives_nothing_to_work_without_marks(student):
    student.submit_work(**NO_MARKS, failure=EMPTY).record_decision(DecisionKind.GIVE, "b")
    assert student.outcome == ("unreadable", None)


def test_work_without_files_is_marked_manually_and_settled(student):
    student.submit_work(**NO_MARKS).submission.files = {}
    first = student.set_mark("a", 0)
    assert student.outcome == ("review", 0)
    student.log.undo(first)
    assert student.outcome == ("missing", None)
    student.set_mark("a", 1)
    student.set_mark("a", None)
    assert student.outcome == ("missing", None)

    student.set_mark("a", 1)
    student.settle_reviews()
    assert (student.messages, student.result.is_complete) == (["To mark by hand: b."], False)
    student.set_mark("b", 2)
    assert (student.outcome, student.result.is_complete) == (("graded", 3), True)


def test_mark_for_unreadable_file_is_review_after_resubmission(student):
    student.submit_work(**NO_MARKS, failure=PDF)
    student.set_mark("a", 1)
    student.set_mark("b", 1)
    student.settle_reviews()
    assert student.outcome == ("graded", 2)
    student.submit_work(**NO_MARKS, failure=PDF, answer="another scan")
    assert ["has changed" in reason for reason in student.messages] == [False, True, True]


def test_an_excused_student_has_no_score_and_no_review(student):
    student.submit_work(b=None, reasons=[NO_PART_2]).record_decision(DecisionKind.EXCUSE)
    result = student.result
    assert (student.outcome, result.reasons, result.is_complete) == (("excused", None), [], False)
    assert (result.student, result.name, result.max_score) == ("s", "Sam", 10)


@pytest.mark.parametrize("kind", [DecisionKind.EXCUSE, DecisionKind.FLAG])
def test_a_decision_about_a_classmate_changes_nothing(student, kind):
    student.record_decision(kind, student="other")
    student.record_decision(DecisionKind.MARK, "a", student="other", score=0, max_score=4)
    assert student.outcome == ("graded", 8)


@pytest.mark.parametrize(
    ("cells", "status"),
    [(["x = 1\n", " "], "graded"), (["x = 2"], "review"), (["x = 1", "# more"], "review")],
)
def test_a_settled_review_reopens_only_if_something_else_is_written(student, cells, status):
    def submit_sources(sources):
        student.submit_work(reasons=[NO_PART_2])
        student.submission.record.questions[0].work = [
            WorkCell("code", source) for source in sources
        ]

    submit_sources(["x = 1"])
    student.settle_reviews()
    submit_sources(cells)
    assert student.result.status == status


def test_a_different_reason_is_a_different_review(student):
    student.submit_work(reasons=[NO_PART_2]).settle_reviews()
    assert student.submit_work(reasons=[NO_PART_2, NO_PART_3]).result.reasons == [NO_PART_3]


def test_a_confirmed_mark_stays_settled_while_only_other_answers_change(student):
    student.set_mark("b", 2)
    student.submit_work(answer="second").settle_reviews()
    student.submit_work(a=4, answers={"hw/a": "mended", "hw/b": "second"})
    assert student.outcome == ("graded", 6)


@pytest.mark.parametrize(
    ("other_mark", "outcome"),
    [
        ({"score": 3}, ("review", 8)),
        ({"score": 1, "extra": 1}, ("review", 7)),
        ({"score": 2, "max_score": 8}, ("graded", 6)),  # the same share
    ],
)
def test_two_markers_who_disagree_give_a_review_and_the_later_mark(student, other_mark, outcome):
    student.set_mark("a", 1)
    student.set_mark("a", replaces=(), **other_mark)
    assert student.outcome == outcome
    student.settle_reviews()
    assert student.outcome == ("graded", outcome[1])


def test_conflicting_drop_and_give_is_review(student):
    student.record_decision(DecisionKind.GIVE, "b")
    student.record_decision(DecisionKind.DROP, "b", replaces=())
    assert (student.outcome, student.result.max_score) == (("review", 3), 4)


def test_a_question_has_the_comments_attached_to_it_and_then_the_formgrader_s(student):
    for name in ("Kept", "Removed"):
        student.record_decision(DecisionKind.COMMENT, comment=name, text=f"{name}.")
        student.record_decision(DecisionKind.ATTACH, "a", comment=name)
    student.record_decision(DecisionKind.DETACH, "a", comment="Removed")
    student.record_decision(DecisionKind.NOTE, "code", text="Typed.")
    student.record_decision(DecisionKind.NOTE, "b", text="")
    assert [question.comment for question in student.result.questions] == ["Kept.\n\nTyped.", ""]


@pytest.mark.parametrize("score", [-0.01, 4.01])
def test_a_record_with_an_impossible_score_is_refused(score):
    with pytest.raises(ValueError, match="impossible"):
        GradingRecord(questions=[QuestionResult("hw", "a", "a", "a", 4, score)])


@pytest.mark.parametrize("answer", ["first", "second"], ids=["no review", "a review of b"])
def test_rescoring_one_question_equals_full_scoring(student, answer):
    student.set_mark("b", 2)
    student.record_decision(DecisionKind.COMMENT, comment="c", text="Good.")
    student.record_decision(DecisionKind.ATTACH, "b", comment="c")
    calculator, submission = student.calculator, student.submit_work(answer=answer).submission
    before = calculator.score_submission(submission)
    student.set_mark("a", 1)
    assert (
        calculator.rescore_questions(before, {"hw/a"})
        == calculator.score_submission(submission)
        != before
    )


def test_a_settled_dispute_reopens_when_a_third_marker_joins_it(student):
    student.set_mark("a", 1)
    student.set_mark("a", 2, replaces=())
    student.settle_reviews()
    student.set_mark("a", 3, replaces=())
    assert student.outcome == ("review", 8)


def test_points_can_be_fractional(student):
    a, b = student.calculator.cells
    student.calculator.cells = [replace(a, points=0.1), replace(b, points=0.2)]
    assert (student.submit_work(4, 6).outcome, student.result.max_score) == (("graded", 0.3), 0.3)
