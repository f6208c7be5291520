"""Drivers for the marking screen: by its messages, and in a real browser."""

import re
import subprocess
import uuid
from contextlib import contextmanager

from bs4 import BeautifulSoup

from autograder.review.screen import MarkingScreen


class ScreenDriver:
    """Presses the screen's buttons and sends its input values, as review.js does."""

    def __init__(self, course, screen=None):
        self.screen = screen or MarkingScreen(course.open_service())
        self.window_id = uuid.uuid4().hex
        self.view = {"page": "", "typed": {}}
        self.send_action("refresh")

    def post_message(self, action, value="", fields=None):
        message = {"action": action, "value": value, "page": self.view["page"]}
        return self.screen.handle_message(
            message | {"fields": fields or {}, "window": self.window_id}
        )

    def send_action(self, action, value=""):
        self.view = self.post_message(action, value, self.view["typed"])
        self.html = BeautifulSoup("".join(self.view["parts"].values()), "html.parser")
        return self

    def type_inputs(self, **inputs):
        fields = {name.replace("_", "-"): [text] for name, text in inputs.items()}
        self.post_message("type", "", fields)
        self.view["typed"] |= fields
        return self

    def press_buttons(self, *keys):
        for key in keys:
            buttons = self.html.select("button[data-action]")
            button = next(b for b in buttons if key in (b.get("data-key"), get_text(b)))
            self.send_action(button["data-action"], button.get("value", ""))
        return self

    def select_text(self, selector="main, section"):
        return " ".join(map(get_text, self.html.select(selector)))

    def get_score(self, student):
        return self.screen.service.sheet.get_result(student).score


def get_text(element):
    return " ".join(element.get_text(" ").split())


@contextmanager
def run_review_server(course):
    command = ["riskclust", "review", course.name, "--no-launch"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            matches = (re.search(r"http\S+", line) for line in server.stdout)
            yield server, next(filter(None, matches))[0]
        finally:
            server.kill()


def open_screen(page, url):
    page.goto(url)
    page.wait_for_selector(".rc-title:focus")


def press_keys(page, *keys):
    """Press `keys` without pausing, so that most precede the previous reply. A list is text."""
    for key in keys:
        page.keyboard.type(*key) if isinstance(key, list) else page.keyboard.press(key)
    page.wait_for_selector(".rc:not([aria-busy])")
