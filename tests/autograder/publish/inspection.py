"""Opens a page or a deck from disk in a browser, and lists its faults."""

import re
import shutil
from contextlib import contextmanager
from functools import cache

import pytest

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("npm")), reason="making pages needs Node.js and npm"
)

PHONE, LAPTOP, PROJECTOR = (360, 740), (1280, 720), (1024, 768)
MIN_FONT_SIZE = 20  # pixels on the screen, for the text of a slide

_RAW_TEX = r"""() => {
  const copy = document.body.cloneNode(true);
  copy.querySelectorAll("script, style, pre, code, annotation").forEach((node) => node.remove());
  const tex = /.{0,30}(\\[a-zA-Z]{2,}|\$|[_^]\{|\{,\}|\{\{ |\*\*|<\/?[a-z]+>).{0,30}/g;
  return [...copy.textContent.matchAll(tex)].map((found) => `raw TeX or markup: ${found[0]}`);
}"""

_PICTURE_FAULTS = """() => [...document.images].flatMap((image) => [
  ...(image.alt.trim() ? [] : ["no alt text"]),
  ...(image.naturalWidth ? [] : [`broken picture: ${image.alt}`]),
])"""

# Lists a page that scrolls sideways, and each box that hides content, by scrolling or by clipping.
PAGE_OVERFLOW = """async () => {
  document.querySelectorAll("main details").forEach((details) => (details.open = true));
  document.body.offsetHeight; // lays out the opened parts, which requests their fonts
  await document.fonts.ready;
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const root = document.documentElement;
  const getExcess = (box) => box.scrollWidth - box.clientWidth;
  const isCutOff = (box) => box.clientWidth > 1 && getExcess(box) > 1 && box.textContent.trim()
    && !box.matches("select, textarea") && getComputedStyle(box).overflowX !== "visible";
  const width = root.clientWidth;
  return [
    ...(getExcess(root) > 0 ? [`overflow: ${getExcess(root)} px too wide at ${width}`] : []),
    ...[...document.querySelectorAll("main *")].filter(isCutOff).map((box) =>
      `cut off by ${getExcess(box)} px at ${width}: ${box.textContent.trim().slice(0, 60)}`),
  ];
}"""

# Measures what is on the screen, and takes nothing from the deck's own fitting.
_SLIDE_OVERFLOW = """(smallest) => Reveal.getSlides().flatMap((slide, index) => {
  const name = `slide ${index + 1} (${slide.querySelector("h1, h2").textContent}) at ${innerWidth}`;
  const box = (node) => node.getBoundingClientRect();
  const room = box(slide.querySelector(".body") ?? slide.querySelector(".frame"));
  const parts = slide.querySelectorAll("h1, .words :is(p, li, table, pre, .katex-base), img");
  const beyond = Math.max(
    -room.top, -room.left, room.bottom - innerHeight, room.right - innerWidth,
    ...[...parts].filter((part) => box(part).height).flatMap((part) => [
      room.top - box(part).top, box(part).bottom - room.bottom, room.left - box(part).left,
      box(part).right - room.right,
      part.matches("p, pre") ? part.scrollWidth - part.clientWidth : 0,
    ]),
  );
  const size = parseFloat(getComputedStyle(slide.querySelector(".words, h1, h2")).fontSize);
  return [
    ...(beyond > 4 ? [`overflow: ${name}, by ${Math.round(beyond)} px`] : []),
    ...(size * Reveal.getScale() < smallest ? [`small type: ${name}`] : []),
  ];
})"""


@cache
def _get_shared_tab(browser):
    """Return one offline tab for all tests, since opening one is slow, and its list of faults."""
    context = browser.new_context(offline=True)
    faults = []

    def block_request(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def record_console_message(message):
        if message.type in ("error", "warning"):
            faults.append(f"console: {message.text}")

    context.route(re.compile("^https?:"), block_request)
    context.on("console", record_console_message)
    context.on("weberror", lambda failure: faults.append(f"console: {failure.error}"))
    return context.new_page(), faults


@contextmanager
def open_page(browser, path, size=LAPTOP):
    """Open `path` at the viewport `size`. Yield the page and a live list of errors and requests."""
    page, faults = _get_shared_tab(browser)
    faults.clear()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(path.resolve().as_uri())
    page.evaluate("document.fonts.ready")
    if is_deck(page):
        page.wait_for_selector(".reveal.ready")
    try:
        yield page, faults
    finally:
        for popup in page.context.pages[1:]:
            popup.close()


def is_deck(page):
    return page.evaluate("'Reveal' in window")


def find_faults(browser, path):
    with open_page(browser, path) as (page, faults):
        faults += page.evaluate(_RAW_TEX) + page.evaluate(_PICTURE_FAULTS)
        if deck := is_deck(page):  # a step that waits for its click already takes up its room
            page.add_style_tag(content=".reveal .slides > section { display: block !important }")
        for width, height in (LAPTOP, PROJECTOR if deck else PHONE):
            page.set_viewport_size({"width": width, "height": height})
            if deck:
                page.evaluate("Reveal.layout()")
            faults += page.evaluate(_SLIDE_OVERFLOW if deck else PAGE_OVERFLOW, MIN_FONT_SIZE)
        return list(faults)
