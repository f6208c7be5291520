"""The live site in Chromium, on a phone's screen, from a host under a sub-path."""

import json
import re
import sqlite3
import threading
from contextlib import closing, contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from autograder import practice
from autograder.publish import live
from autograder.study.form import Form
from autograder.study.progress_store import ProgressStore
from benchmarks.host import StaticServer
from tests.autograder.publish.inspection import PAGE_OVERFLOW, needs_node

pytestmark = [pytest.mark.thorough, needs_node]

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
TIMEOUT_MS = 45_000
START = "00_start_here.html"  # its one check asks for a mean
MEAN = str(*practice("first-check").key.values())
FUNCTION = "question.html?exercise=write-standardize"

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="module")
def chromium(chromium):
    """No page here lives long enough to gain from optimized WebAssembly, which is slow to make."""
    return chromium | {"args": [*chromium["args"], "--js-flags=--liftoff-only"]}


@contextmanager
def open_monitored_page(context, host):
    """Yield a new page. On exit, assert that it had no error and requested no other host."""
    errors = []
    context.set_default_timeout(TIMEOUT_MS)
    context.on("weberror", lambda failure: errors.append(failure.error))
    context.on(
        "console", lambda message: "snapshot" in message.text and errors.append(message.text)
    )
    allowed_prefixes = (host.url, "data:", "blob:")
    context.on(
        "request",
        lambda request: request.url.startswith(allowed_prefixes) or errors.append(request.url),
    )
    with closing(context):
        yield context.new_page()
    assert errors == []


@contextmanager
def open_first_visit(site_files, browser, **options):
    """Yield a host, and a page that has never visited it."""
    with (
        StaticServer(site_files) as host,
        open_monitored_page(
            browser.new_context(base_url=host.url, **PHONE, **options), host
        ) as page,
    ):
        yield host, page


@pytest.fixture
def first_visit(site_files, browser):
    """A host, and a page on its first visit."""
    with open_first_visit(site_files, browser) as visit:
        yield visit


@pytest.fixture
def visit_without_service_worker(site_files, browser):
    """A first visit with service workers blocked, which skips making the offline copy."""
    with open_first_visit(site_files, browser, service_workers="block") as visit:
        yield visit


@pytest.fixture(scope="module")
def cached_visit(site_files, browser):
    """A host, a browser context that has visited it once, and the bytes sent in that visit."""
    with open_first_visit(site_files, browser) as (host, page):
        page.goto("./")
        wait_until_cached(page)
        yield host, page.context, sum(size for _, size in host.responses)


@pytest.fixture
def page(cached_visit):
    """A tab with the site in its cache, which starts sooner, but with no progress."""
    host, context, _ = cached_visit
    for tab in context.pages:
        tab.close()
    page = context.new_page()
    storage_request = {"origin": re.match("http://[^/]+", host.url)[0]}
    storage_request["storageTypes"] = "indexeddb,local_storage"
    context.new_cdp_session(page).send("Storage.clearDataForOrigin", storage_request)
    return page


def wait_until_cached(page):
    page.wait_for_function("navigator.serviceWorker.controller")


def press_button(container, name):
    container.get_by_role("button", name=name, exact=True).first.click()


def get_first_input(page):
    return page.locator(".rc :is(input[type=text], textarea)").first


def submit_first_check(page):
    page.goto(START)
    submit_mean(page)


def submit_mean(page):
    get_first_input(page).fill(MEAN)
    get_first_input(page).press("Enter")
    expect(page.locator(".rc-score")).to_have_text("1 of 1 mark")


def read_stored_progress(page):
    """Return the progress store in the browser's storage, read without starting Python."""
    read = """() => new Promise((resolve) => {
      indexedDB.open("riskclust").onsuccess = ({ target: { result: database } }) => {
        const file = database.transaction("files").objectStore("files").get("progress.sqlite");
        file.onsuccess = () => resolve(file.result.join());
        database.close();
      };
    })"""
    return ProgressStore.from_bytes(bytes(map(int, page.evaluate(read).split(","))))


def get_credits(store):
    return {attempt.exercise: attempt.credit for attempt in store.list_attempts()}


def expect_answered(page, count):
    page.evaluate("localStorage.clear()")  # so that the count comes from the progress store
    page.goto("./")
    expect(page.locator(".rc-title")).to_have_text(re.compile(rf"^{count} of \d+ checks"))


def start_an_exam_and_choose(page):
    page.goto("exam.html")
    press_button(page, "Start the exam")
    page.get_by_role("timer").wait_for()
    page.locator(".rc-option").nth(2).click()
    expect(page.locator(".rc-answered")).to_have_count(1)


def test_first_visit_accepts_input_before_python_starts_and_then_works_offline(first_visit):
    host, page = first_visit
    host.blocked_suffixes["libraries.bin"] = arrival = threading.Event()
    page.goto(START)
    get_first_input(page).fill(MEAN)
    page.wait_for_function("document.querySelector('progress').value > 0")
    expect(page.locator("#status")).to_contain_text("Fetching")
    page.reload()
    expect(get_first_input(page)).to_have_value(MEAN)
    press_button(page, "Check")
    arrival.set()
    expect(page.locator(".rc-score")).to_have_text("1 of 1 mark")
    expect(page.locator("#status")).to_contain_text("with no network")
    wait_until_cached(page)

    host.is_up = False
    expect_answered(page, 1)
    page.goto("question.html?exercise=read-scatter&seed=3")
    page.wait_for_function("document.querySelector('.rc-figure')?.naturalWidth")
    page.goto("04_new_profiles_and_ties.html")
    explorer = page.locator(".output:has(script[data-frames])").first
    explorer.scroll_into_view_if_needed()
    slider = page.locator(".explorer [type=range]").first
    slider.wait_for()
    before = explorer.locator("img").get_attribute("src")
    slider.press("Home")
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")


def test_the_first_visit_fetches_at_most_15_mb(cached_visit):
    assert 5e6 < cached_visit[2] <= 15e6


def test_truncated_download_is_not_cached_and_can_be_retried(
    visit_without_service_worker, site_files
):
    host, page = visit_without_service_worker
    name = next(path for path in site_files if path.endswith("libraries.bin"))
    host.files = site_files | {name: site_files[name][:1000]}
    page.goto(START)
    get_first_input(page).fill(MEAN)
    press_button(page, "Check")
    expect(page.locator("#status")).to_contain_text("could not start")
    expect(page.locator(".solution > summary")).to_be_visible()
    host.files = site_files
    press_button(page, "Try again")
    expect(page.locator(".rc-score")).to_have_text("1 of 1 mark")


def test_a_closed_browser_keeps_marks_drafts_and_an_exam(site_files, browser, chromium, tmp_path):
    def launch_browser():
        options = chromium | PHONE | {"base_url": host.url, "service_workers": "block"}
        return open_monitored_page(
            browser.browser_type.launch_persistent_context(tmp_path, **options), host
        )

    with StaticServer(site_files) as host:
        with launch_browser() as page:
            submit_first_check(page)
            start_an_exam_and_choose(page)
            page.goto("drill.html")
            version = page.locator(".rc-eyebrow").first.text_content()
            press_button(page, "Hint")
            hint = page.locator("[data-part=hints] .rc-text").text_content()
            page.goto(FUNCTION)
            get_first_input(page).fill("half a thought")
        with launch_browser() as page:
            page.goto(FUNCTION)
            expect(get_first_input(page)).to_have_value("half a thought")
            expect_answered(page, 1)
            page.click("text=Back to the exam")
            expect(page.locator(".rc-answered")).to_have_count(1)
            page.goto("drill.html")
            expect(page.locator(".rc-eyebrow").first).to_have_text(version)
            expect(page.locator("[data-part=hints] .rc-text")).to_have_text(hint)


def test_two_tabs_both_keep_their_work(page):
    other = page.context.new_page()
    other.goto("question.html?exercise=nearer-center")
    other.get_by_label("Center 1", exact=True).wait_for()
    submit_first_check(page)
    for field, distance in zip(other.locator(".rc [type=text]").all(), "12", strict=True):
        field.fill(distance)
    other.get_by_label("Center 1", exact=True).check()
    press_button(other, "Check")
    expect(other.locator(".rc-score")).to_have_text("3 of 3 marks")
    press_button(page, "Hint")
    expect(page.locator("[data-part=hints]")).not_to_be_empty()
    assert get_credits(read_stored_progress(page)) == pytest.approx(
        {"first-check": 1, "nearer-center": 1}
    )


def test_a_new_site_replaces_the_old_and_keeps_progress(page, cached_visit, site_files):
    host = cached_visit[0]
    submit_first_check(page)
    old = re.search(r"live/\w+", site_files[START].decode())[0]
    newer = {
        path.replace(old, "live/new"): content.replace(old.encode(), b"live/new")
        for path, content in site_files.items()
        if path != "offline.js"
    }
    newer["drill.html"] = newer["drill.html"].replace(b"<h1>Drill", b"<h1>New drill")
    cached = """async (part) => (await (await caches.open((await caches.keys())[0])).keys())
        .some(({url}) => url.includes(part))"""
    try:
        host.files, request_count = newer | live.build_service_worker(newer), len(host.responses)
        expect_answered(page, 1)
        for _ in range(TIMEOUT_MS // 100):
            if not page.evaluate(cached, old):
                break
            page.wait_for_timeout(100)
        assert not page.evaluate(cached, old) and page.evaluate(cached, "snapshot")
        assert not [
            path for path, _ in host.responses[request_count:] if path.startswith("python/")
        ]
        host.is_up = False
        page.goto("drill.html")
        expect(page.locator("h1")).to_have_text("New drill")
        expect_answered(page, 1)
    finally:
        host.is_up = True


def test_code_that_never_returns_is_stopped_and_nothing_is_lost(page):
    page.clock.install()
    submit_first_check(page)
    page.goto(FUNCTION)
    start, draft = (
        get_first_input(page).input_value(),
        page.locator(".rc form").get_attribute("data-draft"),
    )
    hints = page.locator("[data-part=hints]")
    for body, message in [
        ("while True: pass", "stopped after"),
        ("return sum(iter(int, 1))", "stopped after 8"),  # no line of Python runs in this loop
        ("import os; os._exit(1)", "starting again"),
    ]:
        get_first_input(page).fill(start + body)
        press_button(page, "Check")
        for _ in range(TIMEOUT_MS // 100 if "8" in message else 0):  # at ten times the speed
            if not page.locator(".rc[aria-busy]").count():
                break
            page.wait_for_timeout(100)
            page.clock.fast_forward(1000)
        expect(page.locator(".rc")).to_contain_text(message)
        before = hints.text_content()
        press_button(page, "Hint")
        expect(hints).not_to_have_text(before)
        assert get_credits(store := read_stored_progress(page)) == {"first-check": 1}
        assert store.read_draft(draft)["standardize"] == [start + body]


def test_a_learners_function_can_use_the_usual_libraries(page):
    page.goto(FUNCTION)
    modules = "bisect, copy, dataclasses, decimal, fractions, heapq, random, statistics, typing"
    uses = (
        "statistics.stdev([1, 3, 5]), np.median([1, 2, 9]), np.unique([[1], [1]], axis=0).size, "
        "np.random.default_rng(0).integers(1), np.linalg.eigh([[4]])[0][0], "
        "sp.simplify(sp.sqrt(8) / sp.sqrt(2)), sp.Matrix([[2, 1], [1, 2]]).eigenvects()[1][0]"
    )
    get_first_input(page).fill(f"import {modules}\nprint({uses})")
    press_button(page, "Check")
    expect(page.locator("[data-part=printed] pre")).to_have_text("2.0 2.0 1 0 4.0 2 3")


def test_progress_moves_to_and_from_a_file_and_a_bad_file_changes_nothing(page, tmp_path):
    laptop = tmp_path / "laptop.sqlite"
    Form(practice("nearer-center"), ProgressStore(laptop)).dispatch_action(
        "check", fields={"d2": ["1", "2"], "nearest": ["1"]}
    )
    (damaged := tmp_path / "damaged.sqlite").write_bytes(laptop.read_bytes()[:5000])
    (newer := tmp_path / "newer.sqlite").write_bytes(laptop.read_bytes())
    with closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 99")

    submit_first_check(page)
    page.goto("progress.html")
    for file, message in ((damaged, "damaged"), (newer, "newer"), (laptop, "Loaded")):
        page.set_input_files("[type=file]", file)
        expect(page.locator("[data-part=news]")).to_contain_text(message)
    with page.expect_download() as saving:
        page.click("[data-action=save]")
    assert saving.value.suggested_filename == "progress.sqlite"
    both = {"first-check": 1, "nearer-center": 1}
    assert get_credits(ProgressStore(saving.value.path())) == pytest.approx(both)


def test_unavailable_storage_is_reported_immediately_and_marking_still_works(
    visit_without_service_worker, site_files
):
    host, page = visit_without_service_worker
    refuse = b'indexedDB.open = () => { throw new DOMException("", "SecurityError"); };\n'
    store = next(path for path in site_files if path.endswith("store.js"))
    host.files = site_files | {store: refuse + site_files[store]}
    host.blocked_suffixes["libraries.bin"] = arrival = threading.Event()
    page.goto(START)
    expect(page.get_by_text("not storing your progress")).to_be_visible()
    arrival.set()
    submit_mean(page)
    with page.expect_download() as saving:
        press_button(page, "save it to a file")
    assert get_credits(ProgressStore(saving.value.path())) == {"first-check": 1}


def test_a_link_names_an_exercise_and_a_seed(page):
    page.goto("question.html?exercise=new-profile&seed=7")
    expect(page.locator(".rc form")).to_have_attribute(
        "data-draft", Form(practice("new-profile", 7), ProgressStore(None)).page
    )
    press_button(page, "Another")
    expect(page).not_to_have_url(re.compile("seed=7$"))
    assert page.locator(".share a").evaluate("link => link.href") == page.url
    for query, message in (
        ("exercise=<b>x", "no exercise “<b>x”"),
        ("exercise=tie&seed=1.5", "1.5"),
    ):
        page.goto(f"question.html?{query}")
        expect(page.locator(".mount")).to_contain_text(message)


APPLE_DESKTOP = {"vendor": "Apple Computer, Inc.", "platform": "MacIntel", "maxTouchPoints": 0}


@pytest.mark.parametrize(
    ("navigator", "expected"),
    [
        ({"standalone": False, "maxTouchPoints": 5}, ["Add to Home Screen"]),
        ({"standalone": True, "maxTouchPoints": 5}, []),
        (APPLE_DESKTOP | {"standalone": False, "maxTouchPoints": 5}, ["Add to Home Screen"]),
        (APPLE_DESKTOP | {"standalone": False}, ["another browser"]),
        (APPLE_DESKTOP, ["another browser"]),
        (APPLE_DESKTOP | {"vendor": "Google Inc."}, []),
    ],
    ids=["iPhone", "Home Screen", "iPad", "Mac", "Mac before Safari 17", "Chrome on a Mac"],
)
def test_safari_gets_the_storage_advice_for_its_device(page, navigator, expected):
    page.add_init_script(
        f"for (const [name, value] of Object.entries({json.dumps(navigator)}))"
        "Object.defineProperty(navigator, name, { value })"
    )
    page.goto("./")
    page.wait_for_selector(".rc")
    advice = ("Add to Home Screen", "another browser")
    assert [text for text in advice if page.get_by_text(text).is_visible()] == expected


def wait_for_layout(page):
    """Wait until every form and explorer of a lesson has its final height."""
    page.wait_for_selector("[data-python=ready] .explorer")
    expect(page.locator(".screen:not(.mounted)")).to_have_count(0)
    page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")


def test_reload_back_and_go_on_restore_the_position_and_the_explorer(page):
    def assert_restored():
        wait_for_layout(page)
        assert heading.bounding_box()["y"] == pytest.approx(expected_y, abs=2)
        expect(slider).to_have_attribute("aria-valuetext", expected_step)

    page.goto("02_kmeans_by_hand.html")
    wait_for_layout(page)
    slider, heading = page.get_by_role("slider"), page.locator("article h2").last
    slider.press("End")
    expected_step = slider.get_attribute("aria-valuetext")
    assert expected_step != "0"
    heading.evaluate("heading => scrollBy(0, heading.getBoundingClientRect().top - 200)")
    page.evaluate("new Promise(requestAnimationFrame)")
    expected_y = heading.bounding_box()["y"]
    for _ in range(2):
        page.reload()
        assert_restored()

    page.click(".menu summary")
    page.locator(".menu ul a").first.click()
    expect(page.locator("article h2").first).to_be_in_viewport()
    page.go_back()
    expect(heading).to_be_in_viewport()
    assert_restored()

    page.get_by_label("riskclust: home").click()
    page.get_by_role("link", name="Go on", exact=True).click()
    assert_restored()
    assert page.url.endswith(".html")

    page.get_by_label("riskclust: home").click()
    page.locator(".lessons h3 a[href^='02_']").click()  # the contents open a lesson at its top
    wait_for_layout(page)
    assert page.evaluate("scrollY") == 0
    expect(slider).to_have_attribute("aria-valuetext", "0")


def test_uncached_deck_explains_itself_and_cached_decks_survive_an_update(first_visit, site_files):
    host, page = first_visit
    deck = "slides/02_kmeans_by_hand.html"
    page.goto("./")
    expect(page.locator("#offline-files")).to_contain_text("need a network")
    wait_until_cached(page)
    host.is_up = False
    press_button(page, "Keep them all, about 12 MB")
    expect(page.locator("#offline-files")).to_contain_text("The download stopped")
    page.goto(deck)
    expect(page.locator("h1")).to_have_text("This needs a network")

    host.is_up, request_count = True, len(host.responses)
    page.get_by_role("link", name="home page").click()
    press_button(page, "Keep them all, about 12 MB")
    expect(page.locator("#offline-files")).to_contain_text("also work here with no network")
    assert 10e6 < sum(size for _, size in host.responses[request_count:]) < 14e6

    newer = {path: content for path, content in site_files.items() if path != "offline.js"}
    newer[deck] = newer[deck].replace(b"<title>", b"<title>Revised ", 1)
    host.files = newer | live.build_service_worker(newer)
    page.evaluate("""async () => {
      const registration = await navigator.serviceWorker.ready;
      await new Promise((resolve) => {
        navigator.serviceWorker.oncontrollerchange = resolve;
        registration.update();
      });
    }""")
    host.is_up = False
    with page.expect_download() as download:
        page.locator("a[download][href*='04_']").click()
    name = download.value.suggested_filename
    assert download.value.path().read_bytes() == site_files[f"downloads/{name}"]
    page.goto(deck)
    expect(page).to_have_title(re.compile("^Revised"))


def test_the_keyboard_alone_answers_a_check(page):
    page.goto(START)
    get_first_input(page).wait_for()
    for _ in range(40):
        if not get_first_input(page).evaluate("box => box === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.type("-1/2\n")
    expect(page.locator("[aria-live] .rc-wrong")).to_be_visible()
    expect(get_first_input(page)).to_be_focused()


def test_without_scripts_a_lesson_reads_and_says_how_to_make_it_live(cached_visit, browser):
    with closing(browser.new_context(java_script_enabled=False, **PHONE)) as context:
        page = context.new_page()
        page.goto(cached_visit[0].url + START)
        expect(page.get_by_text("To have your answers marked")).to_be_visible()
        page.click(".solution > summary")
        expect(page.locator(".solution > p").first).to_be_visible()


def list_violations(page):
    """Return axe-core's violations in both themes, and the elements that overflow."""
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"))
    # axe-core takes a header that is only a formula for an empty one.
    page.evaluate("() => { window.isFormula = (at) => document.querySelector(`${at} math`) }")
    run = """async (options) => (await axe.run(options)).violations.flatMap(({id, nodes}) => nodes
        .filter(({target}) => !(id == "empty-table-header" && isFormula(target)))
        .map(({html}) => `${id}: ${html.slice(0, 150)}`))"""
    violations = page.evaluate(run, {"resultTypes": ["violations"]})
    page.emulate_media(color_scheme="dark")
    violations += page.evaluate(run, {"resultTypes": ["violations"], "runOnly": ["color-contrast"]})
    page.emulate_media(color_scheme="light")
    violations += page.evaluate(PAGE_OVERFLOW)
    return [f"{page.url.rpartition('/')[2]}: {fault}" for fault in violations]


def test_axe_finds_no_violation_on_a_phone_in_either_theme(page):
    def audit_when_idle():
        page.wait_for_selector("[data-python=ready] .rc")
        expect(page.locator(".rc[aria-busy], .waiting")).to_have_count(0)
        return list_violations(page)

    submit_first_check(page)
    violations = audit_when_idle()
    for path in ("04_new_profiles_and_ties.html", FUNCTION, "drill.html"):
        page.goto(path)
        for button in ("Check", "Hint", "Solution"):
            press_button(page, button)
            expect(page.locator(".rc[aria-busy]")).to_have_count(0)
        violations += audit_when_idle()
    start_an_exam_and_choose(page)
    violations += audit_when_idle()
    press_button(page, "Hand in")
    page.get_by_role("button", name="Yes, hand it in").press("Enter")
    page.locator(".rc-review summary").first.press("Enter")
    violations += audit_when_idle()
    for path in ("./", "10_practice.html", "progress.html"):
        page.goto(path)
        violations += audit_when_idle()
    page.click(".menu summary")
    violations += audit_when_idle()
    assert not violations, "\n".join(violations)
    page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert "label: <input>" in list_violations(page)[0]
