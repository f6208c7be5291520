"""A whole class in a real browser: by keyboard and mouse, at two speeds, and in two windows."""

import signal
import socket
import sys

import pytest

from autograder.course.reports.revision import are_outputs_current
from tests.autograder.course.grading.typed_course import ANSWERS_BY_STUDENT, WRITTEN_CELL
from tests.autograder.review.helpers import ScreenDriver, open_screen, press_keys, run_review_server

HUMAN_DELAY_MS = 120
PAST_REACTION_TIME_MS = 450  # input.js ignores input for 400 ms after it refuses a stale view
# The keys for each essay, and the points that they give. Each rubric line is worth 2.
PLANS = [(["1"], 2), (["2"], 2), (["1", "2"], 4), (["0"], 0), (["="], 4), (["=", "1"], 2)]


@pytest.fixture(scope="module")
def graded_essays(typed_course_template, tmp_path_factory):
    course = typed_course_template.copy_to(tmp_path_factory.mktemp("essays"))
    for index, student in enumerate(ANSWERS_BY_STUDENT):
        course.submit_file(student, course.make_typed_notebook(why=f"Essay {index}"))
    course.run_grade()
    return course


@pytest.fixture
def essays(graded_essays, tmp_path):
    return graded_essays.copy_to(tmp_path / "course")


def get_essay_index(page):
    return int(page.inner_text(".work").split()[-1])


def read_essay_results(course):
    """Return each essay's points and comment, in the order of CLASS."""
    results = map(course.open_service().sheet.get_result, ANSWERS_BY_STUDENT)
    return [
        (q.score, q.comment)
        for result in results
        for q in result.questions
        if q.cell == WRITTEN_CELL
    ]


def hold_requests(page):
    """Hold every request until the returned function is called, so that input is queued."""
    routes = []
    page.route("**/review/", lambda route: routes.append(route))

    def release_requests():
        while not routes:
            page.wait_for_timeout(10)
        routes[0].continue_()
        page.unroute("**/review/")
        press_keys(page)

    return release_requests


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("device", "delay_ms"),
    [("keyboard", 0), ("keyboard", HUMAN_DELAY_MS), ("mouse", 0), ("mouse", HUMAN_DELAY_MS)],
)
def test_a_whole_class_is_marked_and_written_to_the_table(essays, page, device, delay_ms):
    expected = {}
    with run_review_server(essays) as (server, url):
        open_screen(page, url)
        for _ in ANSWERS_BY_STUDENT:
            index = get_essay_index(page)
            keys, expected[index] = PLANS[index]
            for key in [*keys, "Enter"]:
                if device == "mouse":
                    box = page.evaluate(
                        "s => document.querySelector(s).getBoundingClientRect().toJSON()",
                        f"[data-key='{key}']",
                    )
                    page.mouse.click(box["x"] + 10, box["y"] + 10, delay=delay_ms / 2)
                else:
                    page.keyboard.press(key)
                page.wait_for_timeout(delay_ms)
            press_keys(page)
        page.get_by_role("button", name="Finish").click()
        assert server.wait(60) == 0
    totals = [6 + expected[index] for index in range(len(ANSWERS_BY_STUDENT))]
    totals[-1] *= 0.8  # two days late
    assert essays.read_outcomes(*ANSWERS_BY_STUDENT) == [
        ("graded", pytest.approx(total)) for total in totals
    ]


def test_two_windows_keep_their_own_drafts_and_undo_and_refuse_stale_keys(essays, page):
    other = page.context.new_page()
    with run_review_server(essays) as (_, url):
        for window in (page, other):
            open_screen(window, url)
            press_keys(window, "/", ["007"], "Enter")
        press_keys(page, "1", "c", ["Half a thou"])
        press_keys(other, "1", "2")
        assert "nothing was decided" in other.inner_text(".rc-trouble")
        assert other.input_value("[name=comment]") == ""
        other.wait_for_timeout(PAST_REACTION_TIME_MS)
        press_keys(other, "Control+z", "Enter", "=")
        assert read_essay_results(essays)[0] == (2, "")

        press_keys(page, ["ght."], "Enter")
        assert read_essay_results(essays)[0] == (2, "Half a thought.")
        press_keys(page, "Control+z", "Control+z")
        expected = [
            (4 if i == get_essay_index(other) else None, "") for i in range(len(ANSWERS_BY_STUDENT))
        ]
    assert read_essay_results(essays) == expected


@pytest.mark.thorough
def test_a_queued_click_applies_only_to_the_answer_that_it_was_made_on(essays, page):
    with run_review_server(essays) as (_, url):
        open_screen(page, url)
        first = get_essay_index(page)
        release_requests = hold_requests(page)
        for key in ("1", "2", "Enter", "0"):
            page.click(f"[data-key='{key}']")
        release_requests()
        assert "decided nothing" in page.inner_text(".rc-notice")
        assert get_essay_index(page) != first
    assert read_essay_results(essays) == [(4 if i == first else None, "") for i in range(6)]


@pytest.mark.thorough
def test_invalid_mark_in_reviews_saves_none_and_focuses_its_input(typed_course, page):
    typed_course.submit_file("words", typed_course.make_typed_notebook())
    typed_course.submit_file("paper", "On your desk.")
    with run_review_server(typed_course) as (_, url):
        open_screen(page, url)
        press_keys(page, "Shift+ArrowRight")
        release_requests = hold_requests(page)
        for key in ("Shift+ArrowRight", "p", "2", "Tab", "9", "Tab", "3", "Enter"):
            page.keyboard.press(key)
        release_requests()
        assert (
            "fleet" in page.inner_text(".rc-trouble").lower()
            and not typed_course.read_decision_text()
        )
        assert page.evaluate("document.activeElement.name") == "points-1"
        press_keys(page, "1", "Enter")
    assert [q.score for q in typed_course.open_service().sheet.get_result("paper").questions] == [
        2,
        1,
        3,
    ]


@pytest.mark.thorough
def test_marks_separated_by_one_tab_reach_their_own_boxes_past_the_evidence(typed_course, page):
    with run_review_server(typed_course) as (_, url):
        open_screen(page, url)
        press_keys(page, "Shift+ArrowRight", "Shift+ArrowRight", "p", "1", "Tab", "2", "Tab", "3")
        assert [box.input_value() for box in page.locator(".marked input").all()] == [*"123"]


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_a_restart_after_a_kill_writes_the_files_and_restores_the_draft(essays, page):
    with run_review_server(essays) as (server, url):
        open_screen(page, url)
        press_keys(page, "/", ["007"], "Enter", "=")
        with page.expect_response(lambda response: "thou" in response.request.post_data):
            press_keys(page, "c", ["Half a thou"])
        server.send_signal(signal.SIGKILL)
    assert essays.read_outcomes("007") == [("review", 6)]
    with run_review_server(essays) as (_, url):
        assert essays.read_outcomes("007") == [("graded", 10)]
        open_screen(page, url)
        assert page.input_value("[name=comment]") == "Half a thou"
        press_keys(page, "c", ["ght."], "Enter")
    assert read_essay_results(essays)[0] == (4, "Half a thought.")


def test_files_are_outdated_only_after_a_decision(essays):
    tab = ScreenDriver(essays)
    paths = tab.screen.service.paths
    assert are_outputs_current(paths)
    tab.press_buttons("1")
    assert not are_outputs_current(paths)
    tab.press_buttons("Write files")
    assert are_outputs_current(paths)


def test_a_busy_port_is_reported_in_one_line(typed_course):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        output = typed_course.run_command("review", "--no-launch", "--port", str(port), fails=True)
    assert f"Port {port} cannot be used" in output and len(output.strip().splitlines()) == 1
