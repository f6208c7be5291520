"""The published site, opened from disk in a browser."""

import html
import re
import socket
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from autograder.lesson_order import sort_lessons
from autograder.publish.lessons import Lesson, find_lessons
from autograder.publish.live import LiveRuntime
from autograder.publish.render import build_base_style, read_static, render_markdown
from autograder.publish.site import build_site as make_site
from autograder.publish.slides import parse_slide, render_deck
from autograder.publish.typeset import make_placeholder, typeset_pages
from riskclust.display import plot
from tests.autograder.publish.inspection import LAPTOP, PHONE, find_faults, needs_node, open_page

pytestmark = needs_node

LESSONS = [lesson.name for lesson in find_lessons()]
LESSONS_WITH_DECKS = [lesson.name for lesson in find_lessons() if lesson.deck_path.exists()]
FILES = ["index", "drill", "question", *LESSONS, *(f"slides/{name}" for name in LESSONS_WITH_DECKS)]
NO_PYTHON = LiveRuntime("live/none", {})  # a page from disk never asks for it


@pytest.fixture
def site(published_site):
    return published_site


@pytest.mark.parametrize("name", FILES)
def test_page_has_no_faults(name, site, browser):
    assert find_faults(browser, site / f"{name}.html") == []


def test_every_internal_link_and_fragment_resolves(site):
    texts = {path.name: path.read_text(encoding="utf-8") for path in site.glob("*.html")}
    for name, text in texts.items():
        for link in map(urlsplit, re.findall(r'<a [^>]*href="([^"]*)"', text)):
            if not link.scheme:
                target = link.path or name
                assert (site / target).is_file(), f"{name} links to {target}"
                if link.fragment:
                    ids = map(html.unescape, re.findall(r' id="([^"]*)"', texts[target]))
                    assert html.unescape(unquote(link.fragment)) in ids, f"{name}: {link.fragment}"


def test_a_reader_on_a_phone_finds_a_lesson_and_unfolds_a_solution(site, browser):
    with open_page(browser, site / "index.html", PHONE) as (page, _):
        page.click("text=Start reading")
        page.click("summary:text('Contents')")
        page.click(".menu a[href^='04_']")
        check = page.locator(".check").first
        hint, working = (check.locator(f"{part} > p").first for part in ("details", ".solution"))
        assert not hint.is_visible() and not working.is_visible()
        check.locator("summary").first.click()
        assert hint.is_visible() and not working.is_visible()
        check.get_by_text("Solution", exact=True).click()
        assert working.is_visible()

        with page.expect_download() as download:
            page.click("text=Download the notebook")
        assert download.value.suggested_filename == "04_new_profiles_and_ties.ipynb"
        assert (
            download.value.path().read_bytes() == find_lessons("04")[0].notebook_path.read_bytes()
        )


@pytest.mark.parametrize(("screen", "is_initially_visible"), [(PHONE, False), (LAPTOP, True)])
def test_code_starts_hidden_on_a_phone_and_the_preference_persists(
    site, browser, screen, is_initially_visible
):
    with open_page(browser, site / "04_new_profiles_and_ties.html", screen) as (page, _):
        code = page.locator(".code").first
        assert code.is_visible() == is_initially_visible
        page.click("#show-code")
        page.reload()
        page.evaluate("localStorage.clear()")  # the tab is shared
        assert code.is_visible() != is_initially_visible


@pytest.mark.parametrize(("screen", "is_stacked"), [(PHONE, True), (LAPTOP, False)])
def test_two_panels_are_side_by_side_except_on_a_phone(site, browser, screen, is_stacked):
    with open_page(browser, site / "07_starts_and_local_optima.html", screen) as (page, _):
        box = page.get_by_alt_text("First analyst").bounding_box()
    assert (box["height"] > box["width"]) == is_stacked
    assert box["x"] + box["width"] <= screen[0]


def test_period_after_a_formula_does_not_wrap_to_the_next_line(tmp_path, browser):
    path = tmp_path / "page.html"
    style = build_base_style() + read_static("site.css")
    page = f"<style>{style}</style>{render_markdown('It is $x + 1$. So')}"
    path.write_text(typeset_pages({"": f'<meta charset="utf-8">{page}'})[""], encoding="utf-8")
    is_period_on_same_line = """(paragraph, width) => {
      paragraph.style.width = `${width}px`;
      const formula = paragraph.querySelector(".math"), stop = new Range();
      stop.setStart(formula.nextSibling, 0), stop.setEnd(formula.nextSibling, 1);
      return stop.getBoundingClientRect().left >= formula.getBoundingClientRect().right - 1;
    }"""
    with open_page(browser, path) as (page, _):
        assert all(page.locator("p").evaluate(is_period_on_same_line, w) for w in range(70, 110, 2))


def test_contents_menu_closes_on_link_click_escape_and_outside_click(site, browser):
    with open_page(browser, site / "01_scale_and_distance.html", PHONE) as (page, _):
        for dismiss_menu in (
            page.locator(".menu ul a").first.click,
            lambda: page.keyboard.press("Escape"),
            lambda: page.mouse.click(5, PHONE[1] - 5),
        ):
            page.click(".menu summary")
            assert page.is_visible(".menu nav")
            dismiss_menu()
            assert not page.is_visible(".menu nav")


def test_page_opened_from_disk_shows_a_notice_and_hides_live_controls(site, browser):
    with open_page(browser, site / "01_scale_and_distance.html") as (page, _):
        assert page.is_visible("text=To have your answers marked")
        assert page.locator("main input[type=text]:visible, .practice:visible").count() == 0


def test_index_contents_and_next_links_follow_the_lesson_order(site):
    order = sort_lessons(LESSONS)
    index = (site / "index.html").read_text(encoding="utf-8")
    assert re.findall(r'<h3><a href="(\w+)', index) == order
    for lesson_index, name in enumerate(order):
        page = (site / f"{name}.html").read_text(encoding="utf-8")
        assert re.findall(r'<li>\s*<a href="(\w+)\.html"[^>]*>\s*<span', page) == order * 2
        assert (
            re.findall(r'rel="next" href="(\w+)', page)
            == order[lesson_index + 1 : lesson_index + 2]
        )


def test_lesson_is_ordered_by_part_and_uses_its_site_text(tmp_path):
    cells = [
        new_markdown_cell("# A title\n\nAn opening."),
        new_markdown_cell("Press Shift.", metadata={"tags": ["notebook-only"]}),
        new_markdown_cell("Press Enter.", metadata={"site": "Just read."}),
        new_code_cell("arrange", metadata={"jupyter": {"source_hidden": True}}),
    ]
    lessons = [Lesson(name, tmp_path) for name in ("09_trees", "10_practice", "14_components")]
    for lesson in lessons:
        nbformat.write(new_notebook(cells=cells), lesson.notebook_path)
    page = make_site(lessons, NO_PYTHON)["14_components.html"].decode()
    assert re.findall(r'rel="(?:prev|next)" href="(\d+)', page) == ["09", "10"]
    assert "Just read." in page and "Press" not in page
    assert re.search(r'(?s)<details class="folded">.*arrange.*</details>', page)


@pytest.mark.parametrize("paper", ["Letter", "A4"])
def test_the_formula_sheet_prints_on_the_two_sides_of_one_sheet(site, browser, paper):
    with open_page(browser, site / "11_formula_sheet.html") as (page, _):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2


def make_text_output(markdown):
    return new_output("display_data", {"text/markdown": markdown})


def make_picture_output(alt):
    with plot.canvas(alt, size=(1, 1)) as picture:
        data, metadata = picture._repr_mimebundle_()
    return new_output("display_data", data, metadata=metadata)


def write_deck(directory, *outputs):
    slide = parse_slide(
        [
            make_text_output("## A slide\n"),
            *outputs,
            make_text_output("Notes (1.5 min): Take it slowly."),
        ]
    )
    path = directory / "deck.html"
    path.write_text(
        typeset_pages({"": render_deck("A deck", "Lesson 1", [slide])})[""], encoding="utf-8"
    )
    return path


def test_each_click_shows_one_more_step(tmp_path, browser):
    steps = r"$$\begin{aligned} x &= 11 \\ &= 22 \end{aligned}$$"
    path = write_deck(
        tmp_path,
        make_picture_output("one"),
        make_picture_output("two"),
        make_text_output(f"...\n{steps}\n...\nDone"),
    )
    with open_page(browser, path) as (page, _):
        parts = {name: page.get_by_alt_text(name) for name in ("one", "two")}
        parts |= {n: page.locator(".katex-html").get_by_text(n) for n in ("11", "22")}
        parts["Done"] = page.get_by_text("Done", exact=True)
        visible_by_click = []
        for _ in range(5):
            page.keyboard.press("Space")
            visible_by_click.append(
                " ".join(name for name, part in parts.items() if part.is_visible())
            )
    assert visible_by_click == ["one", "two", "two 11", "two 11 22", "two 11 22 Done"]


def test_a_handout_prints_each_picture_with_the_lines_shown_by_then(tmp_path, browser):
    path = write_deck(
        tmp_path,
        make_picture_output("one"),
        make_text_output("First"),
        make_picture_output("two"),
        make_text_output("Second"),
    )
    with open_page(browser, path) as (page, _):
        page.goto(f"{path.as_uri()}?print-pdf")
        page.wait_for_selector(".pdf-page .fragment.visible", state="attached")
        visible_selector = ":is(img, .passage p):visible"
        sheets = [
            sheet.locator(visible_selector).evaluate_all(
                "all => all.map(one => one.alt ?? one.textContent)"
            )
            for sheet in page.locator(".pdf-page").all()
        ]
    assert list(map(set, sheets)) == [set(), {"one", "First"}, {"two", "First", "Second"}]


def test_the_speakers_window_shows_notes_and_pacing(tmp_path, browser):
    with open_page(browser, write_deck(tmp_path, make_text_output("A line"))) as (page, faults):
        page.keyboard.press("Space")
        with page.expect_popup() as popup:
            page.keyboard.press("s")
        popup.value.get_by_text("1.5 min. Take it slowly.").first.wait_for()
        popup.value.get_by_text("Pacing").wait_for()
    assert faults == []


def test_a_slide_needs_its_notes():
    with pytest.raises(ValueError, match="Notes"):
        parse_slide([make_text_output("## A slide\nwith no notes")])


def test_faulty_tex_is_reported_with_its_page():
    with pytest.raises(ValueError, match=r"a\.html: .*nosuchthing"):
        typeset_pages({"a.html": make_placeholder(r"\nosuchthing", displayed=False)})


def test_the_inspection_finds_each_fault_of_a_page(tmp_path, browser):
    path = tmp_path / "bad.html"
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        path.write_text(
            f'<img src="http://127.0.0.1:{reserved.getsockname()[1]}/picture.png">'
            r'<script>noSuchFunction()</script><p style="width: 500px">\frac{1}{2}</p>'
        )
        faults = "\n".join(find_faults(browser, path))
    for fault in ("outside request", "noSuchFunction", "raw TeX", "no alt text", "wide at 360"):
        assert fault in faults


@pytest.mark.parametrize("overflow", ["auto", "hidden", "clip"])
def test_inspection_finds_content_cut_off_inside_a_box(tmp_path, browser, overflow):
    path = tmp_path / "page.html"
    path.write_text(f'<main><pre style="overflow: {overflow}">{"wide " * 20}</pre></main>')
    (fault,) = find_faults(browser, path)
    assert re.match(r"cut off by \d+ px at 360: wide", fault)


def test_wide_matrix_continues_below_on_a_phone_and_is_whole_on_a_laptop(tmp_path, browser):
    lines = [
        "Importance of components:",
        "                          PC1    PC2     PC3      PC4",
        "Standard deviation     1.6685 1.3220 0.50180 -0.34820",
        "Proportion of Variance 0.5568 0.3496 0.05036  0.02425",
    ]
    path = tmp_path / "page.html"
    printout = render_markdown("\n".join(["```text", *lines, "```"]))
    style = "pre { max-width: 100%; overflow: auto; font: 14px monospace }"
    path.write_text(
        f"<style>{style}</style><main>{printout}</main><script>{read_static('fit.js')}</script>"
    )
    with open_page(browser, path, PHONE) as (page, _):
        assert page.locator("pre").text_content().splitlines() == [
            "Importance of components:",
            "                          PC1    PC2",
            "Standard deviation     1.6685 1.3220",
            "Proportion of Variance 0.5568 0.3496",
            "                           PC3      PC4",
            "Standard deviation     0.50180 -0.34820",
            "Proportion of Variance 0.05036  0.02425",
        ]
        page.set_viewport_size({"width": 1280, "height": 720})
        page.wait_for_function("document.querySelector('pre').innerText.includes('PC2     PC3')")
        assert page.locator("pre").text_content().splitlines() == lines


@pytest.mark.parametrize("content", ["- a line\n" * 14, "$$\\text{" + "wide " * 30 + "}$$"])
def test_the_inspection_finds_an_overfull_slide(tmp_path, browser, content):
    faults = "\n".join(find_faults(browser, write_deck(tmp_path, make_text_output(content))))
    assert "overflow: slide 2 (A slide) at 1280" in faults
    assert "overflow: slide 2 (A slide) at 1024" in faults
    assert "Overfull slide: A slide" in faults
