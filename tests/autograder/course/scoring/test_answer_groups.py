"""What accepting an answer does to its step, and to the steps after it (docs/decisions.md)."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.assignments.frozen_question import FrozenQuestion
from autograder.course.assignments.parts import Part
from autograder.course.grading.answer_values import normalize_answer
from autograder.course.grading.record import StepResult
from autograder.course.scoring.answer_groups import AnswerGrouper, apply_acceptances
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.marking_sheet import MarkingSheet
from autograder.parser.fields import ChoiceField, NearestField, NumbersField, PartitionField

FIELD_NAMES = {"name": "x", "label": "X"}
PARTITION_OPTIONS = {"rows": (*"ABC",), "count": 3, **FIELD_NAMES}


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        (NumbersField(**FIELD_NAMES), "1/8", "0.13"),
        (NumbersField(**FIELD_NAMES), "-1/8", "-0.13"),
        (NumbersField(**FIELD_NAMES), "0.1249", "0.12"),
        (NumbersField(**FIELD_NAMES), "120", "120"),
        (NumbersField(**FIELD_NAMES, places=1), "0.25", "0.3"),
        (NumbersField(**FIELD_NAMES, places=0), "2.345", "2.35"),
        (NumbersField(**FIELD_NAMES, shape=(2,), columns=("a", "b")), "(1/2, -1)", "0.5, -1"),
        (NumbersField(**FIELD_NAMES), " ", ""),
        (NumbersField(**FIELD_NAMES), ["É", "b"], '“["é", "b"]”'),
        (NearestField(**FIELD_NAMES, count=3), "3", "3"),
        (NearestField(**FIELD_NAMES, count=3), "tie", "tie"),
        (ChoiceField(**FIELD_NAMES, options=(*"pqr",), several=True), "c, a", "A, C"),
        (PartitionField(**PARTITION_OPTIONS), "3, 3, 1", "3, 3, 1"),
        (PartitionField(**PARTITION_OPTIONS, numbered=False), "3, 3, 1", "1, 1, 2"),
    ],
)
def test_a_value_is_spelled_as_stored_decisions_have_it(field, typed, stored):
    assert normalize_answer(field, typed) == stored


def test_truncated_answers_remain_distinct():
    whole, one, other = (
        normalize_answer(NumbersField(**FIELD_NAMES), "w" * 198 + end) for end in ("", "a", "b")
    )
    assert whole == f"“{'w' * 198}”"
    assert one != other
    assert (
        max(len(normalize_answer(NumbersField(**FIELD_NAMES), "w" * 900 + end)) for end in "ab")
        < 220
    )
    assert (
        len({normalize_answer(NumbersField(**FIELD_NAMES), "w" * 900 + end) for end in "ab"}) == 2
    )


# Each step is worth 2. It is given as its outcome, its score, and any share that was accepted.
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([("wrong", 0, 0.25)], [("wrong", 0.5)]),
        ([("wrong", 0, 0)], [("wrong", 0)]),
        ([("wrong", 1, 0.25)], [("wrong", 1)]),  # it never lowers a mark
        ([("unreadable", 0, 3)], [("correct", 2)]),
        ([("wrong", 0, 1), ("carried", 0, None), ("carried", 1, None)], [("correct", 2)] * 3),
        ([("wrong", 0, 0.5), ("carried", 1, None)], [("wrong", 1), ("carried", 1)]),
        ([("wrong", 0, 1), ("wrong", 0, None)], [("correct", 2), ("wrong", 0)]),
        ([("correct", 2, None), ("carried", 1, None)], [("correct", 2), ("carried", 1)]),
        (
            [("wrong", 0, None), ("wrong", 0, 1), ("carried", 1, None)],
            [("wrong", 0), ("correct", 2), ("carried", 1)],  # it may follow from the first
        ),
    ],
)
def test_later_steps_are_correct_only_if_all_that_they_follow_from_is(steps, expected):
    results = [
        StepResult(str(index), "", outcome, score, 2, "", slip="s", slip_name="S", slip_topic="t")
        for index, (outcome, score, _) in enumerate(steps)
    ]
    typed_course = {
        str(index): Decision(kind=DecisionKind.ACCEPT, score=fraction, max_score=1)
        for index, (*_, fraction) in enumerate(steps)
        if fraction is not None
    }
    marked = apply_acceptances(results, lambda step: typed_course.get(step.name), str)
    assert [(step.outcome, step.score) for step in marked] == expected
    for before, step in zip(results, marked, strict=True):
        slip = step.slip, step.slip_name, step.slip_topic
        assert slip == (("s", "S", "t") if step.outcome == before.outcome else ("", "", ""))


@pytest.fixture
def exercise(student):
    """`a` is an exercise whose steps have 1 and 2 marks. `twin` had the same numbers as `s`."""
    fields = NumbersField(**FIELD_NAMES), NumbersField(name="y", label="Y", points=2)
    calculator, part = student.calculator, Part("a", "A", fields, (), (4,))
    calculator.cells = [
        replace(calculator.cells[0], role=CellRole.CHECK, part=part),
        calculator.cells[1],
    ]
    papers = {"numbers": (2, "pq"), "options": (1, "qp"), "twin": (1, "pq"), "s": (1, "pq")}
    versions = {
        owner: FrozenQuestion({"n": n}, {"z": [*options]}, "", {})
        for owner, (n, options) in papers.items()
    }
    release = SimpleNamespace(
        versions={"a": versions}, get_paper=lambda s: SimpleNamespace(owner=s)
    )
    release.assignment = SimpleNamespace(per_student=False)
    calculator.grouper = AnswerGrouper(release)
    student.submit_work(a=1.3333).submission.record.questions[0].steps = [
        StepResult("x", "X", "correct", 1, 1, "", "5"),
        StepResult("y", "Y", "wrong", 0, 2, "", "7", slip="summed", value="7"),
    ]
    return student


def accept_answer(student, fraction, step="y", **group):
    student.record_decision(
        DecisionKind.ACCEPT, "a", step=step, score=fraction, max_score=1, **group
    )
    return student.result.questions[0].score


@pytest.mark.parametrize(
    ("paper", "score"), [("twin", 4), ("numbers", 1.3333), ("options", 1.3333)]
)
def test_a_value_is_accepted_only_on_papers_that_ask_the_same(exercise, paper, score):
    assert accept_answer(exercise, 1, value="7", paper=paper) == score


def test_text_that_was_accepted_as_unreadable_still_counts_once_it_can_be_read(exercise):
    exercise.submission.record.questions[0].steps[1].answer = "7 (2 DP)"
    assert accept_answer(exercise, 1, value="“7 (2 dp)”", paper="twin") == 4
    listed = [
        group.key.value
        for group in MarkingSheet(exercise.calculator, [exercise.submission]).list_groups()
    ]
    assert "“7 (2 dp)”" in listed and "7" not in listed
    assert (
        accept_answer(exercise, 0.25, value="7", paper="twin") == 2
    )  # its value decides from now on


def test_value_overrides_slip_and_manual_mark_overrides_both(exercise):
    assert accept_answer(exercise, 1, step="x", slip="summed") == 1.3333
    assert accept_answer(exercise, 0.5, slip="summed") == 2.6667  # 2 of its 3 marks, as 4 points
    assert accept_answer(exercise, 0.25, value="7", paper="twin") == 2
    remarks = exercise.calculator.score_submission(exercise.submission).cells["hw/a"].remarks
    assert remarks == ["Y: given 0.6667 of 2.667."]
    exercise.set_mark("a", 1)
    assert exercise.outcome == ("graded", 1 + 5)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("seven", "review"),
        (["7", "or 8"], "review"),
        ([7, "8"], "review"),
        ({"y": 7}, "review"),
        ([2, 100], "review"),  # as Python reads 2,100
        ([2, 1000], "graded"),
        ([200, 99], "graded"),
        (7, "graded"),
        ("?", "graded"),
        ([7, 8.5], "graded"),  # there is no doubt that these are too many
        ({"unreadable": "a module"}, "graded"),
    ],
)
def test_plausible_unreadable_answer_is_review(exercise, answer, status):
    value = "“?”" if answer == "?" else f"“{answer}”"
    steps = exercise.submission.record.questions[0].steps
    steps[1] = StepResult("y", "Y", "unreadable", 0, 2, "", answer, value=value)
    assert exercise.outcome == (status, 6.3333)
