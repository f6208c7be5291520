"""Times the published site in Chromium, from a loopback host, at a phone's size.

python benchmarks/browser.py [RUNS]

Each run is a new profile. A visit opens a lesson, types an answer as soon as there is a box, and
presses Enter. The return visit is in a browser that has been closed and started again. The peer is
Pyodide's own start, from the same host, with nothing of ours to load.
"""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from statistics import median

from host import Host
from playwright.sync_api import Page, sync_playwright

from autograder.publish.lessons import find_lessons
from autograder.publish.live import build_live_runtime
from autograder.publish.packages import PYODIDE
from autograder.publish.site import build_site

LESSON = "04_new_profiles_and_ties.html"
TARGETS_MS = {"first visit: mark": 5000, "return visit: mark": 2000, "later check, slowest": 100}

# It runs in the page, so that the times are the page's own and not the driver's.
_LEARNER_SCRIPT = """
const change = (target, isDone) => new Promise((resolve) => {
  const look = () => isDone() && (watcher.disconnect(), resolve(performance.now()));
  const watcher = new MutationObserver(look);
  watcher.observe(target, { subtree: true, childList: true, attributes: true });
});
window.check = async (root) => {
  const box = root.querySelector("input[type=text]");
  box.value = `${Date.now() % 1000}/7`;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  const pressed = performance.now();
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  return [pressed, await change(root, () => !root.ariaBusy && root.querySelector(".rc-mark"))];
};
const form = () => document.querySelector(".rc:has(input[type=text])");
window.visit = change(document, form).then(() => check(form()));
"""
_LATER_CHECKS_SCRIPT = """async () => {
  const times = [];
  for (let round = 0; round < 3; round++) {
    for (const root of document.querySelectorAll(".rc:has(input[type=text])")) {
      const [pressed, marked] = await check(root);
      times.push(marked - pressed);
    }
  }
  return times;
}"""
_PEER_PAGE = b"""<script type="module">
import { loadPyodide } from "./pyodide.mjs";
await loadPyodide();
window.started = performance.now();
</script>"""


def time_visit(page: Page, url: str) -> dict[str, float]:
    page.add_init_script(_LEARNER_SCRIPT)
    page.goto(url + LESSON)
    typed, marked = page.evaluate("visit")
    painted = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime")
    return {"text": painted, "typing": typed, "mark": marked}


def main(run_count: int) -> None:
    names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
    peer = {f"peer/{name}": PYODIDE.read_bytes(name) for name in (*names, "pyodide-lock.json")}
    files = (
        build_site(find_lessons(), build_live_runtime()) | peer | {"peer/index.html": _PEER_PAGE}
    )
    options = {
        "executable_path": os.environ.get("RISKCLUST_BROWSER") or shutil.which("chromium"),
        "args": ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
        "viewport": {"width": 360, "height": 740},
    }
    times: dict[str, list[float]] = defaultdict(list)
    with sync_playwright() as driver:
        for _ in range(run_count):
            with Host(files) as host, tempfile.TemporaryDirectory() as profile:
                for kind in ("first visit", "return visit"):
                    with driver.chromium.launch_persistent_context(profile, **options) as browser:
                        page = browser.pages[0]
                        page.wait_for_timeout(2000)  # the browser's own start is over
                        for name, time in time_visit(page, host.url).items():
                            times[f"{kind}: {name}"].append(time)
                        page.wait_for_function("navigator.serviceWorker.controller")
                        if kind == "first visit":
                            fetched_bytes = sum(size for _, size in host.sent)
                            continue
                        checks = page.evaluate(_LATER_CHECKS_SCRIPT)
                        times["later check, median"].append(median(checks))
                        times["later check, slowest"].append(max(checks))
                        page.goto(f"{host.url}peer/index.html")
                        started = page.wait_for_function("window.started").json_value()
                        times["peer: bare Pyodide starts"].append(started)
    print(f"| Median of {run_count} runs | Measured | Target |\n|---|--:|--:|")
    for name, samples in times.items():
        target = f"{TARGETS_MS[name]:,} ms" if name in TARGETS_MS else ""
        print(f"| {name} | {median(samples):,.0f} ms | {target} |")
    print(f"| first visit: fetched, with the offline copy | {fetched_bytes / 1e6:.1f} MB | 15 MB |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
