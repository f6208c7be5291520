"""The marks of an ordinary notebook, given what each cell did when it ran (docs/grading.md)."""

import pytest

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.rebuild import build_reference_notebook, rebuild_notebook
from autograder.course.answers.run_notebook import NotebookRunner
from autograder.course.grading.notebook_marker import NotebookMarker
from autograder.course.grading.reference_run import analyze_reference_run
from autograder.course.sandbox.session import KernelReply
from riskclust.errors import UserError
from tests.autograder.course.scoring.helpers import (
    make_code_cell,
    make_instructor_cell,
    make_instructor_notebook,
)

TEST = "y = x\nassert y == 1\nassert y"
FAILS = KernelReply(error="AssertionError", line=2)
RAISES = KernelReply(error="KeyError", message="'secret'", code="d[k]", line=2)
HANGS = KernelReply(stop_message="ran past the time limit")


def make_homework(solution="x = 1", tags=(), points=2.0, **test):
    return make_instructor_notebook(
        make_instructor_cell("setup", source="import data", metadata={"tags": list(tags)}),
        make_instructor_cell("answer", CellRole.ANSWER, solution, released="x = ..."),
        make_instructor_cell("test", CellRole.TEST, TEST, points=points, **test),
        make_instructor_cell("tidy", source="data.close()"),
    )


def simulate_run(rebuilt, replies):
    run = NotebookRunner(rebuilt.original).plan_run(rebuilt)
    for rebuilt_cell, step in run.cells.items():
        step.reply = replies.get(rebuilt_cell.name, KernelReply())
    return run


def simulate_reference_run(instructors, ignored="", **replies):
    return analyze_reference_run(
        simulate_run(build_reference_notebook(instructors), replies), ignored
    )


def mark_test(replies, reference_replies=None, answer="x = 2", ignored="", **test):
    """Return the result of the test cell, and the review reasons."""
    instructors = make_homework(**test)
    run = simulate_run(rebuild_notebook(instructors, [make_code_cell(answer, "answer")]), replies)
    marker = NotebookMarker(
        run, simulate_reference_run(instructors, ignored, **reference_replies or {}), None
    )
    ((result, _),) = marker.mark_questions()
    return result, marker.reasons


def make_builtin_reply(number):
    return KernelReply(number=number, is_builtin_number=True)


def make_numpy_reply(number):
    return KernelReply(number=number)


@pytest.mark.parametrize(
    ("instructors", "students", "score"),
    [
        (make_builtin_reply(2), make_builtin_reply(0), 0),
        (make_builtin_reply(2), make_builtin_reply(2), 2),
        (make_builtin_reply(2), make_builtin_reply(2.001), None),
        (make_builtin_reply(2), make_builtin_reply(-0.5), None),
        (make_builtin_reply(2), make_builtin_reply(float("nan")), None),
        (make_builtin_reply(1), make_numpy_reply(0.5), 0.5),
        (make_numpy_reply(2), make_numpy_reply(0.5), 0.5),
        (KernelReply(), make_numpy_reply(0.5), 0.5),
        # The solution shows that the closing value is no score.
        (make_numpy_reply(9), make_numpy_reply(0.5), 2),
        (make_numpy_reply(1), make_numpy_reply(0), 2),
        (make_builtin_reply(9), make_builtin_reply(7), 2),
        (make_builtin_reply(-1), make_builtin_reply(-1), 2),
        (make_builtin_reply(9), make_builtin_reply(0), 0),  # but nbgrader would take this for one
        (make_builtin_reply(9), make_builtin_reply(1), 1),
    ],
)
def test_a_closing_value_is_the_score_if_it_is_for_the_solution(instructors, students, score):
    result, reasons = mark_test({"test": students}, {"test": instructors})
    assert (result.score, bool(reasons)) == (score, score is None)


@pytest.mark.parametrize(("ignored", "score"), [("", 0), ("Deprecat", 2), ("Future", 0)])
def test_a_test_that_writes_to_stderr_fails_unless_that_is_ignored(ignored, score):
    result, _ = mark_test(
        {"test": KernelReply(instructor_stderr="A DeprecationWarning")}, ignored=ignored
    )
    assert result.score == score


@pytest.mark.parametrize("reply", [FAILS, make_builtin_reply(-1)])
def test_blank_answer_scores_zero_even_if_test_is_broken(reply):
    result, reasons = mark_test({"test": reply}, {"test": FAILS}, answer="x = ...")
    assert (result.score, result.cause, reasons) == (0, "Not attempted.", [])


def test_blank_answer_retains_partial_test_score():
    assert mark_test({"test": make_builtin_reply(1)}, answer="x = ...")[0].score == 1


@pytest.mark.parametrize(("reply", "score"), [(KernelReply(), 2), (make_builtin_reply(1), None)])
def test_a_test_that_the_solution_fails_gives_full_marks_or_none(reply, score):
    result, reasons = mark_test({"test": reply}, {"test": FAILS})
    assert (result.score, bool(reasons)) == (score, score is None)


@pytest.mark.parametrize(("reply", "reason_count"), [(KernelReply(), 0), (FAILS, 1)])
def test_a_harmless_failure_in_setup_is_a_review_for_those_who_lose_marks(reply, reason_count):
    _, reasons = mark_test({"test": reply}, {"setup": RAISES})
    assert ["cell setup raised KeyError" in str(reason) for reason in reasons] == [
        True
    ] * reason_count


@pytest.mark.parametrize(
    ("instructors", "replies", "broken"),
    [
        (make_homework(), {"setup": RAISES}, (1, 0)),
        (make_homework(tags=["raises-exception"]), {"setup": RAISES, "test": FAILS}, (0, 1)),
        (make_homework(), {"test": make_builtin_reply(0)}, (0, 1)),
        (make_homework(), {"test": make_builtin_reply(1)}, (0, 0)),
        (make_homework(points=0.0), {"test": FAILS}, (0, 0)),
        (make_homework("x = ..."), {"test": FAILS, "tidy": RAISES}, (0, 0)),  # there is no solution
    ],
)
def test_the_solution_shows_which_setup_cells_and_tests_are_broken(instructors, replies, broken):
    reference = simulate_reference_run(instructors, **replies)
    assert (len(reference.broken_setup), len(reference.broken_tests)) == broken


@pytest.mark.parametrize(
    ("instructors", "replies"),
    [
        (make_homework(), {"setup": HANGS, "tidy": RAISES}),
        (make_homework("x = ..."), {"setup": RAISES}),  # nothing shows that it is harmless
    ],
)
def test_fatal_setup_failure_stops_grading(instructors, replies):
    with pytest.raises(UserError, match=r"cell setup .* nobody was graded"):
        simulate_reference_run(instructors, **replies)


@pytest.mark.parametrize(
    ("replies", "visible", "hidden"),
    [
        (
            {"test": FAILS},
            "The test raised AssertionError, at `assert y == 1`.",
            "The answer did not pass the tests.",
        ),
        (
            {"test": RAISES},
            "The test raised KeyError: 'secret', at `d[k]`.",
            "When it was tested, the answer raised KeyError, at `d[k]`.",
        ),
        (
            {"test": make_builtin_reply(1), "answer": KernelReply(error="NotImplementedError")},
            "The test gave 1 as the score.",
            "The answer did not pass the tests.",
        ),
    ],
)
def test_the_cause_quotes_a_test_only_if_none_of_it_is_hidden(replies, visible, hidden):
    assert mark_test(replies)[0].cause == visible
    assert mark_test(replies, released="y = x")[0].cause == hidden


def test_work_is_stored_with_text_and_image_output():
    reply = KernelReply(
        error="KeyError", outputs=[("stdout", "1\n"), ("image", "PNG"), ("stderr", "2\n")]
    )
    result, _ = mark_test({"answer": reply, "test": FAILS})
    (work,) = result.work
    assert (work.source, work.is_added, work.images) == ("x = 2", False, ["PNG"])
    assert work.printed == "1\n2\nThis cell raised KeyError.\n"
    assert result.test == f"{TEST}\n# It raised AssertionError"


def test_long_answer_is_truncated_in_record():
    (work,) = mark_test({}, answer="#" * 500_000)[0].work
    assert len(work.source) < 51_000
    assert work.source.endswith("[Cut short here.]")
