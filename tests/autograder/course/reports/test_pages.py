from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from autograder.course.assignments import papers
from autograder.course.grading.record import QuestionResult, StepResult, WorkCell
from autograder.course.reports import class_report, feedback
from autograder.course.scoring.results import Result, Status
from tests.autograder.course.helpers import write_file

SCRIPT = "<script>alert(1)</script>"
SLIP = {"slip": "tie", "slip_name": "Named one center", "slip_topic": "NEW_PROFILES"}


def make_tie_question(score=6.0, **fields):
    """The question `tie`, worth twice its own marks, with the last step wrong."""
    steps = [
        StepResult("z", "Profile", "correct", 1, 1, "Correct.", [1, "-1/2"]),
        StepResult("d2", "Distances", "correct", 2, 2, "Correct.", "1.25, 1.25"),
        StepResult("nearest", "Nearest", "wrong", 0, 1, "Compare them.", SCRIPT, **SLIP),
    ]
    return QuestionResult("hw", "tie-check", "tie", "A tie", 8, score, steps=steps, **fields)


def make_result(student="s1", status=Status.GRADED, questions=None, **fields):
    return Result(
        student,
        "",
        status,
        8,
        questions=[make_tie_question()] if questions is None else questions,
        **fields,
    )


def select_text(html, selector="main"):
    elements = BeautifulSoup(html, "html.parser").select(selector)
    return [" ".join(element.get_text(" ").split()) for element in elements]


@pytest.fixture(scope="module")
def paper(new_course):
    return papers.load_release(new_course, "risk-profiles").get_paper("007")


def test_feedback_gives_marks_by_step_the_slip_and_the_lesson(paper):
    page = feedback.render_page(make_result(penalty=0.6), title="Homework", paper=paper)
    assert select_text(page, ".total") == ["5.4 / 8"]
    assert select_text(page, ".step .marks") == ["2 / 2", "4 / 4", "0 / 2"]
    assert select_text(page, ".correct code") == ["(1, -1/2)", "1.25, 1.25"]
    assert select_text(page, ".box li") == ["Lesson 4, New profiles and ties. Named one center."]
    assert "The fitted centers are" in page


def test_solutions_and_tests_appear_only_when_asked_for(paper):
    marked = make_result(questions=[make_tie_question(test="assert hidden == 42")])
    for show_solutions in (False, True):
        page = feedback.render_page(
            marked, title="Homework", paper=paper, show_solutions=show_solutions
        )
        assert ("share the smallest" in page, "hidden == 42" in page) == (
            show_solutions,
            show_solutions,
        )


def test_feedback_has_unreadable_reason_but_no_review_reason():
    copied = feedback.render_page(
        make_result(status=Status.REVIEW, reasons=["Matches s2."]), title="Homework"
    )
    assert "s2" not in select_text(copied)[0]
    assert "yet to confirm" in copied
    broken = make_result(status=Status.UNREADABLE, questions=[], reasons=["It is a PDF."])
    page = feedback.render_page(broken, title="Homework")
    assert (select_text(page, ".total"), "It is a PDF." in page) == (["Not marked"], True)


def test_student_text_is_escaped_in_both_pages():
    work = [WorkCell("code", SCRIPT, printed=SCRIPT), WorkCell("markdown", SCRIPT)]
    question = make_tie_question(work=work, cause=SCRIPT, comment=SCRIPT)
    hostile = replace(make_result(SCRIPT, Status.REVIEW, [question], reasons=[SCRIPT]), name=SCRIPT)
    for page in (
        feedback.render_page(hostile, title=SCRIPT),
        class_report.render_page(
            [hostile], title=SCRIPT, notes=[SCRIPT], links={SCRIPT: f'"{SCRIPT}'}
        ),
    ):
        assert "<script" not in page
        assert SCRIPT in select_text(page)[0]


def test_the_report_counts_only_those_with_a_score():
    results = [
        *(make_result(f"s{score}", questions=[make_tie_question(score)]) for score in (0, 4, 8, 8)),
        make_result("absent", Status.MISSING, [], reasons=["Nothing came."]),
        make_result("broken", Status.UNREADABLE, [], reasons=["It is a PDF."]),
    ]
    page = class_report.render_page(results, title="Homework")
    assert select_text(page, ".total") == ["mean 5 / 8"]
    assert select_text(page, ".tiles div") == ["4 graded", "0 review", "1 unreadable", "1 missing"]
    assert select_text(page, ".column") == ["1", "", "", "", "", "1", "", "", "", "2"]
    assert select_text(page, "tbody tr")[:4] == [
        "broken unreadable It is a PDF. –",
        "absent missing Nothing came. –",
        "A tie Missed most: Nearest (4) 2 5 / 8",
        "Named one center Lesson 4, New profiles and ties 4",
    ]


def test_large_group_with_one_reason_is_collapsed():
    waiting = [
        make_result(f"s{n}", Status.REVIEW, [make_tie_question(None)], reasons=["To mark."])
        for n in range(9)
    ]
    page = class_report.render_page(
        [*waiting, make_result("x", Status.REVIEW, reasons=["Copied."])], title="Homework"
    )
    assert select_text(page, "tbody tr")[0] == "x review Copied. 6"
    assert select_text(page, "summary")[0] == "9 students: To mark."


def test_a_class_with_no_scores_has_a_report():
    page = class_report.render_page(
        [make_result(status=Status.MISSING, questions=[])], title="Homework"
    )
    assert select_text(page, "h2") == ["Who needs a look", "Everyone"]


def test_pages_fit_phone_width_and_make_no_requests(browser, paper, tmp_path):
    marked = make_result(
        status=Status.REVIEW, reasons=["Look."], questions=[make_tie_question(cause="x" * 300)]
    )
    tab, requests = browser.new_page(viewport={"width": 380, "height": 700}), []
    tab.on("request", lambda request: requests.append(request.url))
    for page in (
        feedback.render_page(marked, title="Homework", paper=paper, show_solutions=True),
        class_report.render_page([marked], title="Homework"),
    ):
        tab.goto(write_file(tmp_path / "page.html", page).as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 380
    assert set(requests) == {tab.url}
