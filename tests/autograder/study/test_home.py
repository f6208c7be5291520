"""The home page's counts, and the lesson that it offers next."""

import pytest

from autograder import drill, mock_exam, practice
from autograder.study.form import ANSWERED_KEY, Form
from autograder.study.home import HomeScreen, build_summary, record_visit
from autograder.study.progress_store import get_default_store
from tests.autograder.study.helpers import build_answer, build_fields, get_key, render_html


def build_lessons(checks_by_lesson):
    return {
        name: (name, [Form(practice(id)).page for id in ids])
        for name, ids in checks_by_lesson.items()
    }


@pytest.fixture
def lessons():
    return build_lessons({"01_a": ["tie"], "02_b": ["rmse", "centroid"], "03_c": []})


def get_state(lessons):
    result = build_summary(get_default_store(), lessons)
    return (
        [lesson.answered_count for lesson in result.lessons],
        result.next_lesson.lesson,
        result.reason,
    )


def submit_key(form):
    form.dispatch_action("check", fields=build_fields(form.question, get_key(form.question)))


def finish_lesson(name, *ids):
    record_visit(get_default_store(), name)
    for id in ids:
        submit_key(Form(practice(id)))


def test_summary_counts_a_check_once_every_step_is_answered(lessons):
    assert get_state(lessons) == ([0, 0, 0], "01_a", "start")
    record_visit(get_default_store(), "01_a")
    form = Form(practice("tie"))
    for z in (["9", "9"], ["1", "-1/2"]):
        form.dispatch_action("check", fields={"z": z})
        assert get_state(lessons) == ([0, 0, 0], "01_a", "resume")
    submit_key(form)
    assert get_state(lessons) == ([1, 0, 0], "02_b", "next")
    assert "1 of 3 checks" in render_html(HomeScreen(lessons))


def test_drill_question_is_not_a_lesson_check(lessons):
    get_default_store().run_statements(build_answer("tie", 0))
    screen = drill()
    submit_key(screen)
    assert (screen.question.id, get_default_store().list_attempts()[-1].credit) == ("tie", 1)
    assert get_state(lessons) == ([0, 0, 0], "01_a", "start")


def test_exam_question_is_not_a_lesson_check():
    exam = mock_exam()
    exam.dispatch_action("start", fields={"seed": ["7"]})
    exam.dispatch_action("type", fields={"option-0": [str(exam.attempt.items[0].correct_index)]})
    exam.dispatch_action("hand_in")
    lessons = build_lessons({"01_a": [item.exercise for item in exam.attempt.items]})
    assert "0 of 5 checks" in render_html(HomeScreen(lessons))


def test_opened_solution_counts_only_after_the_check_is_answered(lessons):
    form = Form(practice("tie"))
    form.dispatch_action("solution")
    assert get_state(lessons)[0] == [0, 0, 0]
    submit_key(form)
    assert get_state(lessons)[0] == [1, 0, 0]


def test_another_version_in_the_lesson_counts_and_stays_counted(lessons):
    form = Form(practice("tie"))
    form.dispatch_action("another")
    submit_key(form)
    form.dispatch_action("another")
    assert get_state(lessons)[0] == [1, 0, 0]


def test_checks_answered_in_an_older_release_count(lessons):
    submit_key(Form(practice("tie")))
    form = Form(practice("rmse"))
    form.dispatch_action("another")
    submit_key(form)
    get_default_store().run_statements(("DELETE FROM drafts WHERE name = ?", [ANSWERED_KEY]))
    assert get_state(lessons) == ([1, 1, 0], "02_b", "resume")


def test_unopened_lesson_is_never_skipped(lessons):
    finish_lesson("02_b", "rmse", "centroid")
    assert get_state(lessons)[1:] == ("01_a", "skipped")
    assert "You have not yet opened" in render_html(HomeScreen(lessons))
    finish_lesson("01_a", "tie")
    assert get_state(lessons)[1:] == ("03_c", "next")


def test_unfinished_lesson_is_offered_after_the_last_one(lessons):
    for name in ("01_a", "03_c"):
        record_visit(get_default_store(), name)
    finish_lesson("02_b", "rmse", "centroid")
    assert get_state(lessons)[1:] == ("01_a", "resume")


def test_formula_sheet_does_not_replace_the_lesson_to_resume(lessons):
    lessons |= {"11_formula_sheet": ("Formulas", [])}
    for name in ("02_b", "11_formula_sheet"):
        record_visit(get_default_store(), name)
    assert get_state(lessons)[1:] == ("02_b", "resume")
