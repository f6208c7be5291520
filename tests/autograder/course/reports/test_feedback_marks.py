"""Feedback after a decision: steps that add up, typeset answers and rubric lines."""

import json

import pytest
from bs4 import BeautifulSoup

from autograder.course.assignments import papers
from autograder.course.reports import feedback, feedback_notebook
from tests.autograder.course.grading.conftest import typed_course, typed_course_template
from tests.autograder.course.grading.typed_course import SETTINGS
from tests.autograder.course.helpers import write_file

__all__ = ["typed_course", "typed_course_template"]


def render_feedback(service, student, show_solutions=False):
    """Return the student's page, parsed, and the Markdown of their notebook."""
    result, paper = (
        service.sheet.get_result(student),
        papers.load_release(service.root, "hw1").get_paper(student),
    )
    options = {"title": "Homework", "paper": paper, "show_solutions": show_solutions}
    cells = json.loads(feedback_notebook.render_notebook(result, **options))["cells"]
    page = BeautifulSoup(feedback.render_page(result, **options), "html.parser")
    return page, "\n".join(cell["source"] for cell in cells)


def select_text(page, selector):
    return [" ".join(element.get_text(" ").split()) for element in page.select(selector)]


def test_steps_sum_to_score_of_given_or_manually_marked_question(typed_course):
    service = typed_course.open_service()
    service.set_mark("zero", "third", 1.5)
    page, markdown = render_feedback(service, "zero")
    assert select_text(page, "#question-1 .marks") == ["1.5 / 2", "0 / 1", "0 / 1", "+1.5"]
    assert "set this mark to 1.5 (+1.5)" in markdown
    service.set_full_marks("third")
    page, markdown = render_feedback(service, "zero")
    assert select_text(page, "#question-1 .marks") == ["2 / 2", "1 / 1", "1 / 1"]
    assert "**A third** (1 / 1)" in markdown


def test_a_written_answer_is_typeset_and_cannot_link(typed_course):
    answer = r"Use $\frac{a}{b} < 1$, not $5 or $6. <b>x</b> $\href{http://example.invalid}{x}$"
    typed_course.submit_file("007", typed_course.make_typed_notebook(why=answer))
    typed_course.run_grade()
    page, markdown = render_feedback(typed_course.open_service(), "007")
    assert page.select(".answer mfrac") and not page.select(".answer :is(b, a, [href])")
    assert r"Use $\frac{a}{b} \lt  1$, not &#36;5 or &#36;6. &#60;b" in markdown
    assert r"\href" not in markdown


@pytest.mark.parametrize(
    ("setting", "show_solutions", "expected"),
    [
        ("", False, []),
        ("", True, []),
        ("show_rubric = true", False, ["not met", "met"]),
        ("show_rubric = true", True, ["not met", "met"]),
    ],
)
def test_rubric_lines_are_rendered_only_with_show_rubric(
    typed_course, setting, show_solutions, expected
):
    write_file(typed_course.root / "assignments/hw1.toml", f"{SETTINGS}{setting}")
    service = typed_course.open_service()
    service.mark_by_rubric("007", "fleet-center.caution", [2])
    page, markdown = render_feedback(service, "007", show_solutions)
    assert [sign["aria-label"] for sign in page.select(".criterion .sign")] == expected
    rubric = service.sheet.get_task(
        "007", service.resolve_questions("fleet-center.caution")[0]
    ).rubric
    assert (f"{rubric[1]} (2 / 2)" in markdown) == bool(expected)
