"""Times the marking screen in Chromium, from a key press to the frame that shows its answer.

python benchmarks/review.py [STUDENTS]

The class has per-student papers with two written questions, of which one is marked already. A
tenth of it is under review. The peer is the same server's answer to a request that does no work.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from autograder.course.assignments.source_notebook import get_grade_id
from autograder.course.commands import demo
from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment

NAME = "homework"
TARGET_MS = 200  # milliseconds
ROUNDS = 20
SETTINGS = """\
title = "Homework"
exercises = ["fleet-center", "new-profile", "advise-tree"]
per_student = true
"""
ESSAY = "Counts ignore *exposure*, so I would divide by it: $f = \\frac{{{}}}{{{}}}$. " * 5

# It runs in the page, so that the times are the page's own and not the driver's.
_TIMER_SCRIPT = """
addEventListener("keydown", ({ timeStamp }) => {
  window.answered = new Promise((resolve) => {
    const look = () => {
      if (document.querySelector(".rc").ariaBusy) requestAnimationFrame(look);
      else setTimeout(() => resolve(performance.now() - timeStamp));
    };
    requestAnimationFrame(look);
  });
}, true);
"""
_PEER_SCRIPT = """async () => {
  const start = performance.now();
  await (await fetch("review.css")).text();
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def make_course(root: Path, student_count: int) -> None:
    ids, rng = [f"s{number:04}" for number in range(student_count)], random.Random(0)
    roster = root / "roster.csv"
    roster.write_text("\n".join(["id", *ids]), encoding="utf-8")
    create_course(root, roster)
    (root / "assignments" / f"{NAME}.toml").write_text(SETTINGS, encoding="utf-8")
    release_assignment(root, NAME)
    for number, (id_, notebook, _) in enumerate(demo.generate_submissions(root, NAME, ids)):
        for cell in notebook["cells"]:
            if "-written-" in get_grade_id(cell):
                cell["source"] = ESSAY.format(*rng.sample(range(1, 999), 10))
        directory = root / "submitted" / id_ / NAME
        directory.mkdir(parents=True)
        (directory / f"{NAME}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        if number % 10 == 0:
            (directory / "timestamp.txt").write_text("some time", encoding="utf-8")
    grade_assignment(root, NAME)
    marking = open_decision_service(root, NAME)
    first = next(filter(marking.sheet.list_manual_students, marking.sheet.cells))
    for student in marking.sheet.list_manual_students(first):
        marking.mark_by_rubric(student, first, [1])


def time_key_presses(page: Page) -> dict[str, list[float]]:
    times = defaultdict(list)

    def press_key(action: str, key: str) -> None:
        page.keyboard.press(key)
        times[action].append(page.evaluate("answered"))
        assert not page.text_content(".rc-trouble"), page.text_content(".rc-trouble")

    def repeat_keys(*presses: tuple[str, str], rounds: int = ROUNDS) -> None:
        for action, key in presses * rounds:
            press_key(action, key)

    section, undo = ("next section", "Shift+ArrowRight"), "Control+z"
    page.keyboard.type("cSay what exposure would change.")
    press_key("write a comment", "Enter")
    repeat_keys(("next unmarked", "Enter"), ("tick", "1"), ("reuse a comment", "a"))
    repeat_keys(("undo a mark", undo))
    press_key(*section)
    repeat_keys(("accept for a group", "="), ("undo that", undo), ("next group", "ArrowDown"))
    press_key(*section)
    repeat_keys(("settle", "="), ("next review", "ArrowDown"), rounds=3)
    repeat_keys(("settle a reason", "*"), ("undo that", undo), rounds=3)
    press_key(*section)
    for _ in range(3):
        page.get_by_role("button", name="Drop", exact=True).focus()
        press_key("drop a question", "Enter")
        press_key("undo the drop", undo)
    repeat_keys(section, rounds=2)
    repeat_keys(("next decision", "ArrowDown"))
    repeat_keys(section, rounds=6)
    times["peer: a file from the server"] = [page.evaluate(_PEER_SCRIPT) for _ in range(ROUNDS)]
    return times


def main(student_count: int) -> None:
    program = os.environ.get("RISKCLUST_BROWSER") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as driver:
        make_course(Path(directory), student_count)
        browser = driver.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.add_init_script(_TIMER_SCRIPT)
        command = [shutil.which("riskclust") or "riskclust", "review", NAME, "--no-launch"]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                page.goto(next(filter(None, (re.search(r"http\S+", s) for s in server.stdout)))[0])
                page.wait_for_selector(".rc-title")
                opened = time.perf_counter() - start
                times = time_key_presses(page)
            finally:
                server.kill()
        browser.close()
    print(f"{student_count:,} students. From the command to the first answer: {opened:.1f} s")
    print(f"{'ms, against ' + str(TARGET_MS):30}{'median':>8}{'slowest':>9}")
    for action, samples in times.items():
        warning = "  OVER" if max(samples) > TARGET_MS else ""
        print(f"{action:30}{median(samples):8.0f}{max(samples):9.0f}{warning}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
