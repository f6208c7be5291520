"""The committed explorers work on a site that is served under a sub-path."""

import gzip
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from autograder.publish import player
from autograder.publish.compare import find_first_difference
from autograder.publish.lessons import find_lessons
from autograder.publish.live import build_live_runtime
from autograder.publish.site import build_site
from tests.autograder.publish.inspection import needs_node

expect = pytest.importorskip("playwright.sync_api").expect


def test_every_explorer_in_a_lesson_has_a_frame_for_each_setting():
    explorer_count = 0
    for built in (lesson.load_build() for lesson in find_lessons()):
        for cell in built.notebook.cells:
            outputs = cell.get("outputs", [])
            if any(
                "image/png" in o.get("data", {}) and o.metadata.get("interactive") for o in outputs
            ):
                recording, explorer_count = built.explorers[cell.id], explorer_count + 1
                settings = [""]
                for _ in recording["controls"]:
                    indices_by_prefix = ((s, range(len(recording["stops"][s]))) for s in settings)
                    settings = [
                        f"{s},{index}".lstrip(",")
                        for s, indices in indices_by_prefix
                        for index in indices
                    ]
                assert list(recording["frames"]) == settings
    assert explorer_count >= 6


@needs_node
@pytest.mark.thorough
def test_all_the_frames_fit_in_a_megabyte():
    files = player.build_player_files(
        {lesson.name: lesson.load_build().explorers for lesson in find_lessons()}
    )
    assert sum(map(len, files.values())) < 1_000_000
    for path in (path for path in files if path.endswith(".bin")):
        assert "<tex-" not in str(json.loads(gzip.decompress(files[path]))["frames"]["html"])


@pytest.fixture(scope="module")
def hosted_site(tmp_path_factory):
    root = tmp_path_factory.mktemp("host")
    for path, content in build_site(find_lessons("01", "02"), build_live_runtime()).items():
        (root / "a course" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "a course" / path).write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(
            directory=root / "a course", url=f"http://127.0.0.1:{server.server_port}/a course"
        )
        server.shutdown()


@pytest.fixture
def phone_page(browser):
    page = browser.new_page(viewport={"width": 360, "height": 740}, service_workers="block")
    yield page
    page.close()


@needs_node
def test_lloyds_algorithm_is_stepped_by_keyboard_on_a_phone(hosted_site, phone_page):
    phone_page.goto(f"{hosted_site.url}/02_kmeans_by_hand.html")
    explorer = phone_page.get_by_role("group", name="Explorer")
    step, forward = explorer.get_by_role("slider"), explorer.get_by_role("button", name="Next")
    step.press("End")
    expect(explorer).to_contain_text("the run has converged")
    explorer.get_by_label("Start").select_option(label="ABC ∣ DEF")
    expect(step).to_have_attribute("aria-valuetext", "0")
    start = explorer.get_by_role("img").first.get_attribute("src")
    forward.focus()
    for _ in range(3):
        phone_page.keyboard.press("Enter")
    expect(step).to_have_attribute("aria-valuetext", "2")
    expect(forward).to_be_focused()
    expect(forward).to_be_disabled()
    expect(explorer.get_by_role("status")).to_contain_text("Nothing moves: WCSS 2.67")
    expect(explorer.locator("img")).not_to_have_attribute("src", start)
    assert explorer.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)")
    assert phone_page.evaluate("document.documentElement.scrollWidth") == 360


@needs_node
@pytest.mark.thorough
def test_failed_frame_load_is_reported_and_can_be_retried(hosted_site, phone_page):
    phone_page.route("**/explorers/*.bin", lambda route: route.abort(), times=1)
    phone_page.goto(f"{hosted_site.url}/01_scale_and_distance.html")
    phone_page.get_by_text("This is a still picture").get_by_role("button").click()
    explorer = phone_page.get_by_role("group", name="Explorer")
    explorer.get_by_role("slider").press("Home")
    expect(explorer).to_contain_text("Nearest to center 1")
    explorer.get_by_label("Standardize first").check()
    expect(explorer).to_contain_text("Nearest to center 2")


@needs_node
@pytest.mark.thorough
def test_page_opened_from_disk_shows_the_static_picture(hosted_site, phone_page):
    phone_page.goto((hosted_site.directory / "02_kmeans_by_hand.html").as_uri())
    expect(phone_page.locator(".output:has(script[data-frames]) figure img")).to_be_visible()
    expect(phone_page.get_by_role("slider")).to_have_count(0)


def test_frames_are_out_of_date_when_their_text_or_stops_change():
    [lesson] = find_lessons("08")
    built = lesson.load_build()
    [(cell, recording)] = built.explorers.items()
    *_, (setting, last) = recording["frames"].items()

    def find_difference(**changes):
        return find_first_difference(built, replace(built, explorers={cell: recording | changes}))

    assert find_difference(frames={setting: last | {"svg": "<svg/>"}}) is None
    assert "explorer 1" in find_difference(frames={setting: last | {"text": "Other words."}})
    assert "explorer 1" in find_difference(stops={"": ["1", "2"]})
