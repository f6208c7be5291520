import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import exercises, practice
from autograder.study.form import Form
from autograder.study.progress_store import get_default_store
from tests.autograder.study.helpers import build_fields, get_key, render_html

TIE = {"z": ["1", "-1/2"], "d2": ["5/4", "1.25"], "nearest": ["tie"]}


def list_credits():
    return [attempt.credit for attempt in get_default_store().list_attempts()]


@pytest.mark.parametrize("id", exercises())
def test_every_exercise_can_be_answered_in_its_form(id, monkeypatch):
    question = practice(id)
    question.image = None  # drawing is slow, and has a test of its own
    form, fields = Form(question), build_fields(question, get_key(question))
    page = form.render_parts()["page"]
    for step in question.steps:
        name = step.field.name
        if step.field.kind == "function":
            monkeypatch.setattr(sys.modules["__main__"], "mine", step.key, raising=False)
            fields[name] = ["mine"]
        elif step.field.kind in ("choice", "nearest"):
            assert all(f'name="{name}" value="{value}"' in page for value in fields[name])
        else:
            assert len(re.findall(f'<(?:input|textarea)[^>]* name="{name}"', page)) == len(
                fields[name]
            )
    form.dispatch_action("check", fields=fields)
    assert {mark.outcome for mark in form.marks.values()} <= {"correct", "written"}
    form.dispatch_action("solution")
    prose = re.sub("<code.*?</code>", "", render_html(form))  # R's names have dollar signs
    assert not re.search(r"\$|\\[a-z]+|&amp;=|<mi>&</mi>", prose), "raw TeX"


def test_the_static_version_names_its_source_and_hides_the_answer():
    data, metadata = practice("tie")._repr_mimebundle_()
    assert metadata == {"riskclust": {"exercise": "tie", "seed": None}}
    assert "application/vnd.jupyter.widget-view+json" in data
    assert "Nearest center" in data["text/markdown"]
    assert not re.search(r"1\.25|5/4|\{5\}\{4\}|-0\.5", data["text/markdown"])


def test_a_figure_is_in_the_form_and_in_the_static_version():
    form = Form(practice("read-elbow"))
    for text in (render_html(form), form.render_static()):
        assert re.search(r'<img[^>]* src="data:image/svg\+xml;base64,[^"]+" alt="\w', text)


def test_an_unreadable_grid_is_explained_in_terms_of_boxes_and_costs_nothing():
    form = Form(practice("tie"))
    form.dispatch_action("check", fields={"z": ["1", ""]})
    assert form.marks["z"].outcome == "unreadable"
    assert "in each box" in form.marks["z"].message
    form.dispatch_action("check", fields=TIE)
    assert list_credits() == [1]


def test_typed_html_is_escaped():
    form = Form(practice("tie"))
    form.dispatch_action("check", fields={"z": ["<img src=x>", "1"], "nearest": ["`<script>`"]})
    assert not re.search("<img|<script", render_html(form))


def test_steps_may_be_checked_one_at_a_time():
    form = Form(practice("tie"))
    form.dispatch_action("check", fields={"z": TIE["z"]})
    form.dispatch_action("check", fields=TIE)
    assert "4 of 4 marks" in render_html(form)
    assert list_credits() == [1]


def test_corrected_or_repeated_answer_adds_no_credit():
    form = Form(practice("tie"))
    form.dispatch_action("check", fields=TIE | {"nearest": ["1"]})
    form.dispatch_action("check", fields=TIE)
    Form(practice("tie")).dispatch_action("check", fields=TIE)
    assert list_credits() == [3 / 4]
    assert get_default_store().list_frequent_slips(0) == [
        ("Named one center in a tie", "04_new_profiles_and_ties", 1)
    ]


def test_answers_after_the_solution_earn_nothing_even_in_a_new_form():
    Form(practice("tie")).dispatch_action("solution")
    Form(practice("tie")).dispatch_action("check", fields=TIE)
    assert list_credits() == [0]


def test_a_hinted_step_earns_half():
    form = Form(practice("tie"))
    form.dispatch_action("hint")
    form.dispatch_action("check", fields=TIE)
    assert list_credits() == [3.5 / 4]


def test_hint_remains_visible_after_a_check():
    form = Form(practice("tie"))
    form.dispatch_action("hint")
    form.dispatch_action("check", fields={"z": ["9", "9"]})
    assert "Hints" in render_html(form)


def test_another_opens_a_new_version_without_the_solution():
    form = Form(practice("tie"))
    form.dispatch_action("solution")
    form.dispatch_action("another")
    assert "Worked solution" not in render_html(form)
    form.dispatch_action("check", fields=build_fields(form.question, get_key(form.question)))
    assert list_credits() == [0, 1]


def make_written_form():
    """Return a form and its correct fields. The center is worth 1 mark, and the description 4."""
    form = Form(practice("explain-cluster"))
    assert [step.field.points for step in form.question.steps] == [1, 4]
    return form, build_fields(form.question, get_key(form.question)) | {
        "description": ["They claim."]
    }


def test_self_score_of_a_written_answer_is_recorded_as_displayed():
    form, fields = make_written_form()
    form.dispatch_action("check")
    assert "model answer" not in render_html(form)
    form.dispatch_action("check", fields=fields)
    assert render_html(form).count('type="checkbox"') == 4
    form.dispatch_action("rubric", "description", {"description-rubric": ["1", "2"]})
    assert ("3 of 5 marks" in render_html(form), list_credits()) == (True, [pytest.approx(3 / 5)])
    form.dispatch_action("type", fields={"description-rubric": ["1"]})
    assert ("2 of 5 marks" in render_html(form), list_credits()) == (True, [pytest.approx(2 / 5)])
    assert "Progress counts" not in render_html(form)


def test_a_written_answer_keeps_its_marks_if_the_solution_is_read_before_they_are_counted():
    form, fields = make_written_form()
    form.dispatch_action("check", fields=fields)
    form.dispatch_action("solution")
    form.dispatch_action("rubric", "description", {"description-rubric": ["1", "2"]})
    assert list_credits() == [pytest.approx(3 / 5)]


@pytest.mark.parametrize("center", [["1", "what"], ["", ""]], ids=["unreadable", "blank"])
def test_rubric_is_withheld_without_penalty_until_the_other_steps_are_answered(center):
    form, fields = make_written_form()
    form.dispatch_action("check", fields=fields | {"center": center})
    form.dispatch_action("rubric", "description", {"description-rubric": ["1"]})
    assert "A model answer" not in render_html(form)
    assert list_credits() == []
    form.dispatch_action("check", fields=fields)
    form.dispatch_action("rubric", "description", {"description-rubric": list("1234")})
    assert ("5 of 5 marks" in render_html(form), list_credits()) == (True, [1])


def test_recorded_score_is_displayed_when_it_differs_from_the_current_one():
    form = Form(practice("tie"))
    form.dispatch_action("check", fields=TIE | {"nearest": ["1"]})
    assert "Progress counts" not in render_html(form)
    form.dispatch_action("check", fields=TIE)
    assert re.search("4 of 4 marks.*Progress counts 3:", render_html(form))


def test_recording_can_be_turned_off(monkeypatch):
    path = get_default_store().path
    monkeypatch.setenv("RISKCLUST_PROGRESS", "off")
    Form(practice("tie")).dispatch_action("check", fields=TIE)
    assert not path.exists()


def test_a_script_records_nothing_and_loads_no_widgets():
    script = (
        "import sys; from autograder import practice; q = practice('tie')\n"
        "assert q.check(**q.key).score == 4; q.solution()\n"
        "assert not {'ipywidgets', 'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not get_default_store().path.exists()


def test_a_notebook_run_by_a_grader_records_nothing():
    cells = [
        "from autograder import practice, drill, mock_exam, progress",
        "q = practice('tie'); display(q, drill(), mock_exam(), progress())",
        "assert q.check(z=(1, -0.5)).score == 1; q.solution()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300).execute()  # as nbgrader does
    assert [output.output_type for output in notebook.cells[1].outputs] == ["display_data"] * 4
    assert not get_default_store().path.exists()


def test_withheld_follow_through_adds_nothing_to_mastery_and_says_why():
    form = Form(practice("compare-rmse"))
    fields = {"sse": ["16", "4"], "mse": ["4", "1"], "rmse": ["2", "1"], "reduction": ["1"]}
    form.dispatch_action("check", fields=fields)
    assert list_credits() == [0]
    assert "too little of your work matches this question" in render_html(form)
