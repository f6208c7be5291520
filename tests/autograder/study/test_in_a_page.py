"""The screens in a plain web page, over a transport that is not Jupyter's."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import pytest

from autograder import drill, exercises, mock_exam, practice, progress
from autograder.study.form import Form
from autograder.study.home import HomeScreen
from autograder.study.progress_store import ProgressStore, get_default_store
from tests.autograder.study.helpers import build_answer, build_fields, get_key

expect = pytest.importorskip("playwright.sync_api").expect

PAGE = """<!doctype html><html lang="en"><title>A screen</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="stylesheet" href="screen.css"><main><h1>A screen</h1><h2>Here</h2><div></div></main>"""
MOUNT = """async (view) => {
  const { mountScreen } = await import("/screen.js");
  const send = async (message) => (await window.ready, window.python(message));
  window.screen_?.destroy();
  const options = { view, send, timeoutMessage: "No answer." };
  window.screen_ = mountScreen(document.querySelector("div"), options);
}"""


@pytest.fixture(scope="module")
def assets_url():
    handler = partial(SimpleHTTPRequestHandler, directory=files("autograder.study") / "assets")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Phone:
    """A page 360 pixels wide that displays one screen at a time."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        page.route(url, lambda route: route.fulfill(body=PAGE, content_type="text/html"))
        page.expose_function("python", lambda message: self.screen.handle_message(message))
        page.goto(url)

    def show_screen(self, screen, initial_view=None):
        self.screen = screen
        self.page.evaluate(MOUNT, initial_view or screen.render_view())

    def press_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def phone(browser, assets_url):
    with browser.new_context(viewport={"width": 360, "height": 640}, has_touch=True) as context:
        yield Phone(context.new_page(), assets_url)


def test_input_before_python_responds_survives_a_reload_and_overrides_an_older_draft(phone):
    page, blank = phone.page, Form(practice("tie"), ProgressStore(None)).render_view()
    Form(practice("tie")).dispatch_action("type", fields={"z": ["old", ""], "d2": ["5/4", ""]})
    page.evaluate("void (window.ready = new Promise(() => {}))")
    phone.show_screen(Form(practice("tie")), blank)
    page.locator("[name=z]").first.fill("-1/2")
    page.reload()
    phone.show_screen(Form(practice("tie")), blank)
    expect(page.locator("[name=d2]").first).to_have_value("5/4")
    expect(page.locator("[name=z]").first).to_have_value("-1/2")
    assert Form(practice("tie")).get_field_values()["z"] == ["-1/2", ""]
    assert page.evaluate("localStorage.length") == 0


def test_code_editor_supports_indentation_keys_without_trapping_focus(phone):
    page, keys = phone.page, phone.page.keyboard
    phone.show_screen(Form(practice("write-standardize")))
    editor, check = page.get_by_role("textbox"), page.get_by_role("button", name="Check")
    editor.focus()
    keys.press("Tab")
    expect(check).to_be_focused()
    keys.press("Shift+Tab")
    keys.press("ControlOrMeta+End")
    keys.type("if sd.all():\nX = X - mean\n")
    for key in ("Backspace", "Backspace", "Tab"):
        keys.press(key)
    keys.type("return X / sd")
    for key in ("Escape", "Tab", "Enter"):
        keys.press(key)
    expect(page.get_by_role("status")).to_contain_text("2 of 2")
    assert editor.input_value().endswith("all():\n        X = X - mean\n    return X / sd")


def test_double_tap_advances_one_question(phone):
    exam = mock_exam()
    exam.dispatch_action("start", fields={"syllabus": ["SRM"], "length": ["Short"], "seed": ["7"]})
    phone.show_screen(exam)
    button = phone.page.get_by_role("button", name="Next")
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    phone.page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(phone.page.get_by_role("heading", name="Question 2 of")).to_be_focused()
    phone.page.mouse.down(click_count=2)  # wherever on the new question that is
    phone.page.mouse.up(click_count=2)
    phone.page.get_by_label("Come back").check()
    expect(phone.page.get_by_label("Question 2, blank, flagged")).to_be_visible()
    assert exam.current_index == 1


def test_result_of_a_button_scrolls_into_view_even_in_safari(phone):
    page = phone.page
    # Safari leaves the focus nowhere when a button is pressed.
    page.evaluate("addEventListener('mousedown', (event) => event.preventDefault())")
    phone.show_screen(Form(practice("tie")))
    for button, result in [
        ("Hint", "[data-part=hints] p"),
        ("Solution", "[data-part=solution] p"),
        ("Check", ".rc-blank"),
        ("Another", ".rc-title"),
    ]:
        page.get_by_role("button", name=button).evaluate("button => button.scrollIntoView(false)")
        phone.press_button(button)
        expect(page.locator(result).first).to_be_in_viewport()


THEMES = {"light": {}, "dark": {"runOnly": ["color-contrast"]}}  # only the colors differ
AXE = "async (rules) => (await axe.run({ ...rules, resultTypes: ['violations'] })).violations"


def iter_screen_states(ids):
    """Yield each exercise's form with marks, a hint and its solution, then the other screens."""
    for id in ids:
        form = Form(question := practice(id), ProgressStore(None))
        answers = next(iter(question.build_slip_answers().values()), {})
        written = {s.field.name: "Words." for s in question.steps if s.field.kind == "written"}
        form.dispatch_action(
            "check", fields=build_fields(question, get_key(question) | answers | written)
        )
        form.dispatch_action("hint")
        form.dispatch_action("solution")
        yield form
    get_default_store().run_statements(build_answer("tie", 1), build_answer("rmse", 1))
    (form := Form(practice("first-check"))).dispatch_action("check", fields={"mean": ["1"]})
    yield from (
        drill(),
        HomeScreen({"04_new": ("4. New profiles and ties", [form.page, "rmse/0"])}),
    )
    for syllabus in ("SRM", "PA"):
        yield (exam := mock_exam())
        exam.dispatch_action(
            "start", fields={"syllabus": [syllabus], "length": ["Short"], "seed": ["7"]}
        )
        exam.dispatch_action("type", fields={"flag-0": ["yes"]})
        exam.dispatch_action("finish")
        yield exam
        exam.dispatch_action("hand_in")
        yield exam
        exam.dispatch_action("cover")
    yield progress()


@pytest.mark.thorough
def test_every_screen_fits_a_phone_and_passes_axe_in_both_themes(phone):
    axe = files(pytest.importorskip("axe_playwright_python")) / "axe.min.js"
    page, audited_kinds, violations = phone.page, set(), []
    page.add_script_tag(content=axe.read_text(encoding="utf-8"))
    for screen in iter_screen_states(exercises()):
        phone.show_screen(screen)
        page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
        if page.evaluate("document.documentElement.scrollWidth") > 360:
            violations.append((screen.page, "scrolls sideways"))
        steps = screen.question.steps if isinstance(screen, Form) else []
        step_kinds = {(s.field.kind, len(getattr(s.field, "shape", ()))) for s in steps}
        for theme, rules in THEMES.items() if not step_kinds or step_kinds - audited_kinds else ():
            page.emulate_media(color_scheme=theme)
            for violation in page.evaluate(AXE, rules):
                violations.append(
                    (screen.page, theme, violation["id"], violation["nodes"][0]["html"][:200])
                )
        audited_kinds |= step_kinds
    assert violations == []


@pytest.mark.parametrize("button", ["Check", "Hint", "Another"])
def test_button_in_a_stale_tab_keeps_the_other_tabs_text(phone, button):
    other_tab = Form(practice("tie"))
    other_tab.dispatch_action("type", fields={"z": ["old", "old"]})
    phone.show_screen(Form(practice("tie")))
    expect(phone.page.locator("[name=z]").first).to_have_value("old")
    phone.page.get_by_label("Center 2", exact=True).check()
    phone.page.wait_for_function("!localStorage.length")  # every reply so far has been rendered
    newer = {"z": ["1", "-1/2"], "d2": ["5/4", "5/4"]}
    other_tab.dispatch_action("type", fields=newer)
    phone.press_button(button)
    expect(phone.page.locator(".rc[aria-busy]")).to_have_count(0)
    assert Form(practice("tie"), resume=False).get_field_values() == newer | {"nearest": ["2"]}
