"""The live site in Chromium, Firefox and WebKit, each driven by its own WebDriver."""

import inspect
import json
import os
import re
import shutil
import subprocess
import textwrap
from contextlib import ExitStack, contextmanager

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from autograder import exercises, practice
from autograder.bank import get_exercise
from autograder.browser.session import BrowserSession
from benchmarks.host import StaticServer
from tests.autograder.publish.inspection import needs_node
from tests.autograder.study.helpers import build_fields

pytestmark = [pytest.mark.thorough, needs_node]

TIMEOUT_SECONDS = 300

_SEND_REQUESTS_SCRIPT = """const [script, requests, done] = arguments;
import(script).then(async ({ PythonWorker }) => {
  const python = new PythonWorker({ onLoading() {}, onReady() {}, onStored() {}, onFailed: done });
  const replies = [];
  for (const request of JSON.parse(requests)) replies.push(await python.sendRequest(request));
  return JSON.stringify(replies);
}).then(done, (error) => done(String(error)));"""
_SHORTEN_TIMEOUTS_SCRIPT = """const wait = setTimeout;
window.setTimeout = (action, milliseconds) => wait(action, Math.min(milliseconds, 1500));"""


def require_program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or pytest.skip(f"{names[0]} is not on PATH")


def start_chromium(chromium, _stack):
    options = webdriver.ChromeOptions()
    options.binary_location = chromium["executable_path"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    root_arguments = ["--no-sandbox"] if is_root else []
    for argument in ["--headless", *chromium["args"], *root_arguments]:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(require_program("chromedriver")))


def start_firefox(_chromium, _stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("firefox-esr", "firefox")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(require_program("geckodriver")))


def start_webkit(_chromium, stack):
    driver = require_program("WebKitWebDriver")
    command = [require_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    x_server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(x_server.terminate)
    env = os.environ | {"DISPLAY": f":{x_server.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(
        webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(driver, env=env)
    )


class WebDriverTab:
    """A WebDriver session on the site that `host` serves."""

    def __init__(self, driver, host):
        self.driver, self.host = driver, host
        driver.set_script_timeout(TIMEOUT_SECONDS)
        driver.command_executor.client_config.timeout = TIMEOUT_SECONDS

    def open_path(self, path):
        self.driver.get(self.host.url + path)

    def wait_until(self, condition):
        stale = [StaleElementReferenceException]
        return WebDriverWait(self.driver, TIMEOUT_SECONDS / 3, 0.1, stale).until(condition)

    def find_element(self, selector, text=""):
        def find_match(driver):
            matches = driver.find_elements("css selector", selector)
            return next(
                (element for element in matches if text in element.get_property("textContent")),
                None,
            )

        return self.wait_until(find_match)

    @contextmanager
    def simulate_offline(self):
        self.wait_until(lambda d: d.execute_script("return !!navigator.serviceWorker.controller"))
        self.host.is_up = False
        try:
            yield
        finally:
            self.host.is_up = True


@pytest.fixture(scope="module", params=[start_chromium, start_firefox, start_webkit])
def tab(request, site_files, chromium):
    with ExitStack() as stack:
        host = stack.enter_context(StaticServer(site_files))
        yield WebDriverTab(stack.enter_context(request.param(chromium, stack)), host)


def build_typed_fields(question, answers):
    """Return `answers` as fields. A function's field is its source, after that of its helpers."""
    fields = build_fields(question, answers)
    for step in question.steps:
        if step.field.kind == "function":
            functions = [*step.helpers.values(), answers[step.field.name]]
            fields[step.field.name] = [
                textwrap.dedent("\n".join(map(inspect.getsource, functions)))
            ]
    return fields


@pytest.fixture(scope="module")
def requests_and_replies(tmp_path_factory):
    """Requests that check and solve two versions of each exercise, and CPython's replies."""
    requests = []
    for id in exercises():
        for seed in (None, 11) if get_exercise(id).draw else (None,):
            question = get_exercise(id).question(seed)
            slips = [] if seed is None else list(question.build_slip_answers().values())[:2]
            checks = [build_typed_fields(question, answers) for answers in [*slips, question.key]]
            messages = [{"action": "check", "fields": fields} for fields in checks]
            messages += [{"action": "solution"}] if seed else []
            screen_spec = {"kind": "link", "exercise": id, "seed": str(seed or "")}
            requests += [{"screen": screen_spec, "message": message} for message in messages]
    session = BrowserSession(str(tmp_path_factory.mktemp("record") / "progress.sqlite"))
    return requests, [
        json.loads(session.handle_request(json.dumps(request))) for request in requests
    ]


def test_every_exercise_gives_the_same_prompt_and_marks_as_in_cpython(
    tab, requests_and_replies, site_files
):
    requests, expected = requests_and_replies
    serialized = json.dumps(expected)
    assert '"error"' not in serialized
    assert all(f"rc-mark rc-{word}" in serialized for word in ("correct", "carried", "wrong"))
    tab.open_path("question.html")
    tab.find_element("[data-python=ready]")
    directory = re.search(r"live/\w+", site_files["index.html"].decode())[0]
    url = f"{tab.host.url}{directory}/python.js"
    replies = tab.driver.execute_async_script(_SEND_REQUESTS_SCRIPT, url, json.dumps(requests))
    assert replies.startswith("["), replies
    for request, expected_reply, actual_reply in zip(
        requests, expected, json.loads(replies), strict=True
    ):
        assert actual_reply.get("parts", actual_reply) == expected_reply["parts"], request


def test_a_check_is_marked_and_is_there_when_opened_again_offline(tab):
    tab.open_path("question.html?exercise=first-check&seed=5")
    mean = str(*practice("first-check", 5).key.values())
    tab.find_element(".rc [type=text]").send_keys(mean, Keys.ENTER)
    tab.find_element(".rc-score", "1 of 1 mark")
    with tab.simulate_offline():
        tab.driver.execute_script("localStorage.clear()")
        tab.open_path("question.html?exercise=first-check&seed=5")
        tab.find_element(".rc-score", "1 of 1 mark")
        assert tab.find_element(".rc [type=text]").get_property("value") == mean
        tab.open_path("01_scale_and_distance.html")
        tab.find_element("[data-action=hint]").send_keys(Keys.ENTER)
        tab.find_element("[data-part=hints] .rc-text")
        tab.open_path("exam.html")
        tab.find_element("[data-action=start]").send_keys(Keys.ENTER)
        tab.find_element(".rc-title", "Question 1 of")
        tab.driver.back()
        tab.find_element("[data-action=solution]").send_keys(Keys.ENTER)
        tab.find_element("[data-part=solution] .rc-text")


def test_terminating_a_looping_worker_releases_the_store(tab):
    tab.open_path("question.html?exercise=write-standardize")
    editor = tab.find_element(".rc-code")
    editor.send_keys(Keys.CONTROL, "a")  # Firefox's clear() sends no input event, as keys do
    editor.send_keys("sum(iter(int, 1))")
    tab.driver.execute_script(_SHORTEN_TIMEOUTS_SCRIPT)
    tab.find_element("[data-action=check]").send_keys(Keys.ENTER)
    tab.find_element(".rc-notice", "stopped after")
    tab.find_element("[data-action=hint]").send_keys(Keys.ENTER)
    tab.find_element("[data-part=hints] .rc-text")
    assert not tab.find_element("#unsaved").is_displayed()
    tab.open_path("question.html?exercise=write-standardize")
    assert tab.find_element(".rc-code").get_property("value") == "sum(iter(int, 1))"
