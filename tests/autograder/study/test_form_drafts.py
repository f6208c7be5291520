"""A new screen, as after a reload, restores the state that the learner left."""

import json
import re
import subprocess
import sys

import pytest

from autograder import drill, practice
from autograder.study import editor
from autograder.study.form import Form
from autograder.study.progress_store import ProgressStore, get_default_store
from tests.autograder.course.assignments.rewording import reword_exercises
from tests.autograder.study.helpers import build_answer, render_html

Z = {"z": ["1", "-1/2"]}
STANDARDIZE = "def standardize(X, mean, sd):\n    "


def reopen_form(id="tie", **options):
    return Form(practice(id), ProgressStore(get_default_store().path), **options)


def test_reload_restores_answers_marks_hints_and_solution():
    form = reopen_form()
    form.dispatch_action("check", fields=Z | {"nearest": ["1"]})
    form.dispatch_action("hint")
    form.dispatch_action("solution")
    form.dispatch_action("type", fields={"d2": ["5/", ""]})
    view = reopen_form().render_view()
    assert view == json.loads(json.dumps(form.render_view()))
    assert view["typed"] == Z | {"nearest": ["1"], "d2": ["5/", ""]}
    for text in ("Correct.", "distance cannot choose", "1 of 4 marks", "Hints", "Worked solution"):
        assert text in render_html(reopen_form())


def test_a_reload_does_not_hide_that_a_hint_was_taken():
    reopen_form().dispatch_action("hint")
    reopen_form().dispatch_action("check", fields=Z)
    assert [attempt.credit for attempt in get_default_store().list_attempts()] == [0.5 / 4]


def test_rewording_does_not_hide_that_a_hint_was_taken():
    reopen_form().dispatch_action("hint")
    with reword_exercises():
        reopen_form().dispatch_action("check", fields=Z)
    assert [attempt.credit for attempt in get_default_store().list_attempts()] == [0.5 / 4]


@pytest.mark.parametrize(("step_index", "credit"), [(0, 0.5 / 4), (1, 1 / 4), (None, 0.5 / 4)])
def test_hint_that_release_0_4_stored_by_label_still_counts(step_index, credit):
    form = reopen_form()
    label = "Reworded" if step_index is None else form.question.steps[step_index].field.label
    form.store.update_draft(form.page, {".hinted": [label, "A hint."]})
    reopen_form().dispatch_action("check", fields=Z)
    assert [attempt.credit for attempt in get_default_store().list_attempts()] == [credit]


def test_ticked_option_is_the_same_option_after_a_rewording():
    letter = practice("cluster-codes").key["cure"]
    reopen_form("cluster-codes").dispatch_action("type", fields={"cure": [letter]})
    with reword_exercises():
        form = reopen_form("cluster-codes")
        form.dispatch_action("check")
        assert form.marks["cure"].outcome == "correct"


def test_mark_is_stale_while_its_answer_differs_from_the_checked_one():
    form = reopen_form()
    form.dispatch_action("check", fields=Z)
    form.dispatch_action("type", fields={"z": ["2", "-1/2"]})
    assert "rc-stale" in reopen_form().render_parts()["mark-z"]
    form.dispatch_action("type", fields=Z)
    assert "rc-correct" in reopen_form().render_parts()["mark-z"]


def test_a_form_opens_on_its_latest_version_and_can_go_back():
    form = reopen_form()
    form.dispatch_action("type", fields=Z)
    form.dispatch_action("another")
    assert reopen_form().question.givens == form.question.givens != practice("tie").givens
    assert reopen_form().render_static() == reopen_form(resume=False).render_static()
    assert reopen_form(resume=False).get_field_values() == Z != reopen_form().get_field_values()
    form.dispatch_action("first")
    assert reopen_form().get_field_values() == Z


def test_stale_tab_is_marked_on_the_question_that_it_displays():
    stale_page = reopen_form().page
    reopen_form().dispatch_action("another")
    view = reopen_form().handle_message({"action": "check", "fields": Z, "page": stale_page})
    assert (view["page"], "Correct." in view["parts"]["mark-z"]) == (stale_page, True)


def test_answers_to_a_question_that_cannot_be_rebuilt_are_kept_and_not_marked():
    reopen_form().dispatch_action("type", fields=Z, page="retired/0")
    reopen_form().dispatch_action("check", fields=Z, page="retired/0")
    assert (get_default_store().read_draft("retired/0"), get_default_store().list_attempts()) == (
        Z,
        [],
    )


def test_two_tabs_do_not_clear_each_others_inputs():
    one, other = reopen_form(), reopen_form()
    one.dispatch_action("type", fields=Z)
    other.dispatch_action("type", fields={"nearest": ["tie"]})
    assert one.handle_message({"action": "refresh"})["typed"] == Z | {"nearest": ["tie"]}


def test_drill_restores_its_question_and_topic_after_answers_elsewhere():
    screen = drill()
    assert drill().page == screen.page
    screen.dispatch_action("refresh")
    get_default_store().run_statements(build_answer("rmse", 0))
    assert drill().page == screen.page
    screen.dispatch_action("next", fields={"topic": ["MEAN"]})
    assert drill().render_view() == screen.render_view()
    assert re.search('"MEAN" selected', render_html(drill()))


def check_code(code):
    form = reopen_form("write-standardize")
    form.dispatch_action("check", fields={"standardize": [code]})
    return form.marks["standardize"]


@pytest.mark.parametrize(
    ("code", "outcome", "message"),
    [
        (STANDARDIZE + "return np.subtract(X, mean) / sd", "correct", "Correct"),
        ("import numpy\n" + STANDARDIZE + "return numpy.array(X) / sd", "wrong", "should return"),
        (STANDARDIZE, "blank", "Not attempted"),
        (STANDARDIZE + "return (X - mean / sd", "unreadable", "line 2"),
        ("def scale(X):\n    return X", "unreadable", "No function `standardize`"),
        ("import nowhere\n" + STANDARDIZE + "pass", "unreadable", "ModuleNotFoundError"),
        ("raise SystemExit", "unreadable", "SystemExit"),
    ],
)
def test_code_in_the_editor_is_marked(code, outcome, message):
    mark = check_code(code)
    assert (mark.outcome, message in mark.message) == (outcome, True)
    assert bool(get_default_store().list_attempts()) == (outcome in ("correct", "wrong"))


@pytest.mark.parametrize("start", ["", STANDARDIZE])
def test_infinite_loop_times_out_and_preserves_code_and_output(start, monkeypatch):
    monkeypatch.setattr(editor, "TIMEOUT_SECONDS", 0.1)
    code = start + "while True: print('<b>')"
    assert "was stopped" in check_code(code).message
    reloaded = reopen_form("write-standardize")
    assert reloaded.get_field_values() == {"standardize": [code]}
    assert "&lt;b&gt;" in reloaded.render_parts()["printed"]
    assert get_default_store().list_attempts() == []


def test_every_screen_works_without_the_libraries_that_a_browser_lacks(tmp_path):
    script = f"""
import sys
for name in "matplotlib pandas scipy ipywidgets anywidget IPython platformdirs numba".split():
    sys.modules[name] = None
from autograder import practice
from autograder.study import drill, exam, form, progress, progress_store
store = progress_store.ProgressStore({str(tmp_path / "elsewhere.sqlite")!r})
for screen, message in [
    (form.Form(practice("read-elbow"), store), dict(action="solution")),
    (drill.Drill(store), dict(action="next")),
    (exam.MockExam(store), dict(action="start", fields=dict(syllabus=["SRM"], length=["Short"]))),
    (progress.Progress(store), dict(action="save")),
]:
    assert "error" not in (view := screen.handle_message(message)), view
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert ProgressStore(tmp_path / "elsewhere.sqlite").list_attempts()
    assert not get_default_store().path.exists()
