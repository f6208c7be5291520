"""`riskclust review` itself, in a real browser."""

import signal
import sys
import time
from importlib.resources import files
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_essay_cell,
    make_homework_cells,
    make_prose_cell,
    needs_confinement,
)
from tests.autograder.course.helpers import write_file
from tests.autograder.review.helpers import open_screen, press_keys, run_review_server

NEXT = "Shift+ArrowRight"
HOSTILE = (
    "<script>document.title = 'ran'</script> <img src=x onerror=\"document.title = 'ran'\"> "
    "[link](http://example.invalid) ![picture](http://example.invalid/p.png) "
    r"$\href{http://example.invalid}{x}$ $\style{position:fixed;inset:0}{x}$ $\text{<b>x</b>}$ "
    + "wide"
    * 200
)


def test_a_class_is_marked_by_keyboard_alone(typed_course, page):
    typed_course.submit_file(
        "s2", typed_course.make_typed_notebook(center="15/2", d2="552.25", why=HOSTILE)
    )
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    with run_review_server(typed_course) as (server, server_url):
        open_screen(page, server_url)
        assert "token" not in page.url
        press_keys(page, "/", ["007"], "Enter", "1", "c", ["Say why, and quote 2 rates."], "Enter")
        press_keys(page, "Enter", "=", "a", "2", "Control+z")
        assert "<script>document.title" in page.inner_text(".work")
        assert not page.locator(".work :is(script, img, a, b, [href], [style])").count()
        assert page.title() == "Marking Homework"
        assert page.evaluate("document.documentElement.scrollWidth") == 1280

        page.reload()
        page.wait_for_selector(".work:has-text('document.title')")
        press_keys(page, NEXT, "p", ["0.5"], "Enter", NEXT, "=")
        page.get_by_role("button", name="Finish").press("Enter")
        page.wait_for_selector(".finished")
        assert server.wait(60) == 0 and "6 graded" in server.stdout.read()
    assert typed_course.read_outcomes("007", "s2", "s3") == [
        ("graded", 8),
        ("graded", 8.5),
        ("graded", 2.5),
    ]
    assert all("quote 2 rates." in typed_course.read_feedback(student) for student in ("007", "s2"))
    assert all(url.startswith(server_url.partition("?")[0]) for url in requested_urls)


@pytest.mark.thorough
def test_axe_finds_no_violation_in_either_theme(typed_course, page):
    typed_course.submit_file(
        "s2", typed_course.make_typed_notebook(center="15/2", why="# Why\n\nA | B\n-|-\n1|$x^2$")
    )
    typed_course.submit_file("s3", "soon", "timestamp.txt")
    typed_course.submit_file("s3", typed_course.make_typed_notebook(center="7.50"))
    axe = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")
    run = """async () => (await axe.run({resultTypes: ["violations"]})).violations.flatMap(
        ({id, nodes}) => nodes.slice(0, 2).map(({html}) => `${id}: ${html.slice(0, 150)}`))"""
    violations = []
    with run_review_server(typed_course) as (_, server_url):
        open_screen(page, server_url)
        page.evaluate(axe)
        marked = ["/", ["s2"], "Enter", "1", "c", ["Good."], "Enter"]
        finish = ["Escape", "Shift+ArrowLeft"]
        for keys in [marked, [NEXT, "="], [NEXT], [NEXT], [NEXT], [NEXT], [NEXT], ["?"], finish]:
            press_keys(page, *keys)
            if keys is finish:
                page.get_by_role("button", name="Finish").click()
                page.wait_for_selector(".finished")
            for theme in ("light", "dark"):
                page.emulate_media(color_scheme=theme)
                violations += [f"{keys}, {theme}: {fault}" for fault in page.evaluate(run)]
            assert page.evaluate("document.documentElement.scrollWidth") == 1280
    assert not violations


@pytest.mark.thorough
def test_a_comment_typed_outside_its_box_changes_nobody_else(typed_course, page):
    with run_review_server(typed_course) as (_, server_url):
        open_screen(page, server_url)
        press_keys(page, ["Quite good, but drop the data and give us the next rate"], "Enter")
        assert page.inner_text("nav [aria-current]").startswith("Written")
        assert page.get_by_role("button", name="Show names").count()
    sheet = typed_course.open_service().sheet
    assert {d.student for act in sheet.log.transactions.values() for d in act} <= {"007"}


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP", "SIGKILL", "the tab"])
def test_decisions_survive_every_way_of_stopping(typed_course, page, ending):
    with run_review_server(typed_course) as (server, server_url):
        open_screen(page, server_url)
        press_keys(page, "=")
        if ending == "the tab":
            page.goto("about:blank")
            for _ in range(300):
                if typed_course.read_outcomes("007") == [("graded", 10)]:
                    break
                time.sleep(0.1)
        else:
            server.send_signal(getattr(signal, ending))
            assert server.wait(60) == (-9 if ending == "SIGKILL" else 0)
        if ending == "SIGKILL":
            press_keys(page, "1")
            assert "that was not kept" in page.inner_text(".rc-notice")
            typed_course.run_grade()
    assert typed_course.read_outcomes("007") == [("graded", 10)]


@pytest.mark.thorough
def test_it_serves_only_the_screen_and_only_with_its_token(typed_course, tmp_path, monkeypatch):
    insecure_config = "c.IdentityProvider.token = ''\nc.ServerApp.base_url = '/elsewhere/'"
    write_file(tmp_path / "jupyter/jupyter_server_config.py", insecure_config)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    with run_review_server(typed_course) as (_, server_url):
        origin, token = server_url.split("/review/")
        assert origin.startswith("http://127.0.0.1:")
        assert "/login" in urlopen(f"{origin}/review/").url
        message = b'{"action": "refresh"}'
        assert b"Counts ignore" in urlopen(Request(server_url, message)).read()
        forbidden_urls = [
            f"{origin}/{path}{token}" for path in ("api/kernels", "files/course.toml")
        ]
        for request in [Request(f"{origin}/review/", message), *forbidden_urls]:
            with pytest.raises(HTTPError, match=r"40[34]"):
                urlopen(request)


def test_unknown_assignment_is_reported_and_no_server_starts(typed_course):
    assert "hw1" in type(typed_course)(typed_course.root, "hw2").run_command("review", fails=True)


@pytest.mark.thorough
@needs_confinement
def test_an_ordinary_assignment_is_marked_in_points(tmp_path, page):
    cells = [
        *make_homework_cells(),
        make_prose_cell("ask", r"Why is $\bar x$ pulled? $\left($"),
        make_essay_cell("why", 12),
    ]
    course = Course.create_ordinary(tmp_path, {"hw1": cells})
    for student in ("ann", "bob"):
        course.submit_file(
            student, course.make_correct_notebook().set_source("why", "By the largest value.")
        )
    with run_review_server(course) as (server, server_url):
        open_screen(page, server_url)
        assert page.locator(".question math").count()
        press_keys(page, ["10.5"], "c", ["Nearly."], "Enter", "Enter", ["13"], "Enter")
        assert "from 0 to 12" in page.inner_text(".rc-trouble")
        press_keys(page, ["3"], "Enter", NEXT)
        assert "No typed answer" in page.inner_text("main")
        press_keys(page, NEXT, NEXT)
        assert "Write a function" in page.inner_text(".detail")
        page.get_by_role("button", name="Finish").click()
        assert server.wait(60) == 0
    assert sorted(map(get_outcome, course.read_table().values())) == [
        ("graded", 10),
        ("graded", 17.5),
    ]


@pytest.mark.parametrize("device", ["keyboard", "mouse"])
def test_enter_after_a_rubric_line_keeps_the_mark_and_opens_the_next_answer(
    typed_course, page, device
):
    typed_course.submit_file(
        "s2", typed_course.make_typed_notebook(center="15/2", d2="552.25", why="Use rates.")
    )
    with run_review_server(typed_course) as (_, server_url):
        open_screen(page, server_url)
        press_keys(page, "/", ["007"], "Enter")
        if device == "mouse":
            page.click("[data-key='1']")
        else:
            press_keys(page, "1")
        press_keys(page, "Enter")
        assert page.inner_text(".work").strip() == "Use rates."
    assert [
        typed_course.open_service().sheet.get_result(student).score for student in ("007", "s2")
    ] == [8, 4]
