"""Drafts, undo and stale views with two windows, by the messages that a browser sends."""

import pytest

from tests.autograder.course.grading.typed_course import WRITTEN_CELL
from tests.autograder.review.helpers import ScreenDriver


@pytest.fixture
def windows(typed_course):
    """Two windows on the one written answer, that of 007, who has 6 points without it."""
    first = ScreenDriver(typed_course)
    return first, ScreenDriver(typed_course, first.screen)


def get_comment(tab, student="007"):
    questions = tab.screen.service.sheet.get_result(student).questions
    return next(question.comment for question in questions if question.cell == WRITTEN_CELL)


def test_a_draft_is_not_shown_submitted_or_cleared_by_another_window(windows):
    first, second = windows
    first.type_inputs(comment="Unfinished")
    assert second.send_action("refresh").view["typed"]["comment"] == [""]
    second.press_buttons("1", "Enter")
    assert get_comment(second) == ""
    assert first.send_action("refresh").view["typed"]["comment"] == ["Unfinished"]


@pytest.mark.parametrize(
    ("section", "first_key", "second_key"),
    [
        ("written", "1", "1"),
        ("written", "=", "0"),
        ("typed", "=", "="),
        ("reviews", "=", "="),
        ("questions", "Give to everyone", "Drop"),
        ("students", "Excuse from the assignment", "Excuse from the assignment"),
    ],
)
def test_a_key_on_a_stale_view_decides_nothing(
    typed_course, windows, section, first_key, second_key
):
    first, second = (window.send_action("go", section) for window in windows)
    first.press_buttons(first_key)
    stored = typed_course.read_decision_text()
    assert second.press_buttons(second_key).view["is_stale"]
    assert typed_course.read_decision_text() == stored != ""


def test_a_draft_on_a_stale_view_is_kept_until_it_is_submitted_again(windows):
    first, second = windows
    first.press_buttons("=")
    assert second.type_inputs(points="1").press_buttons("Enter").view["is_stale"]
    assert (second.get_score("007"), second.view["typed"]["points"]) == (10, ["1"])
    assert second.press_buttons("Enter").get_score("007") == 7


def test_a_stale_view_can_be_left(windows):
    first, second = windows
    first.press_buttons("=")
    assert not second.press_buttons("ArrowRight").view["trouble"]


def test_undo_never_reverts_another_windows_decision(windows):
    first, second = windows
    first.press_buttons("1")
    assert "Nothing is left" in second.press_buttons("Control+z").view["said"]
    assert second.press_buttons("2").get_score("007") == 10
    assert "changed elsewhere" in first.press_buttons("Control+z").view["trouble"]
    assert first.get_score("007") == 10
    assert second.press_buttons("Control+z").get_score("007") == 8


def test_undoing_a_new_comment_leaves_it_with_another_student_who_has_it(windows):
    first, second = windows
    first.type_inputs(comment="Why?").send_action("save")
    second.type_inputs(find="s2").send_action("find").press_buttons("a")
    first.press_buttons("Control+z")
    assert (get_comment(first), get_comment(first, "s2")) == ("", "Why?")


def test_showing_names_affects_one_window(windows):
    first, second = windows
    assert "007" in first.press_buttons("@").select_text("h2")
    assert "007" not in second.press_buttons("1").select_text("h2") + second.view["said"]


@pytest.mark.parametrize("ending", ["window closed", "process stopped"])
def test_a_restored_draft_is_given_only_on_request(typed_course, ending):
    first = ScreenDriver(typed_course).type_inputs(comment="Half a")
    if ending == "window closed":
        first.post_message("close")
    second = ScreenDriver(typed_course, first.screen if ending == "window closed" else None)
    assert second.view["typed"]["comment"] == ["Half a"] and "not been given" in second.select_text(
        "p"
    )
    second.press_buttons("1", "Questions")
    assert get_comment(second) == ""
    assert get_comment(second.press_buttons("Go there").send_action("save")) == "Half a"
    assert not ScreenDriver(typed_course).html.select(".draft")


def test_a_draft_for_an_answer_that_has_changed_is_quoted_and_not_given(typed_course):
    ScreenDriver(typed_course).type_inputs(comment="Half a")
    typed_course.submit_file("007", typed_course.make_typed_notebook(why="Something else."))
    typed_course.run_grade()
    tab = ScreenDriver(typed_course)
    assert "“Half a”" in tab.view["trouble"] and tab.view["typed"]["comment"] == [""]
