"""Builds the course's site: the index, a page per lesson, the practice pages and the decks."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from nbformat import NotebookNode

from autograder.bank import BANK
from autograder.browser.session import SCREENS, build_links, open_screen
from autograder.lesson_order import get_lesson_index
from autograder.publish import assets, live, player, render
from autograder.publish.lessons import Lesson
from autograder.publish.packages import MATH
from autograder.publish.page import LessonPage, find_check_question
from autograder.publish.slides import render_deck
from autograder.publish.typeset import typeset_pages
from autograder.study.progress_store import ProgressStore

_HEADING = re.compile(r"<(h[23])>(.*?)</\1>")
_NAVIGATION_LINKS = re.compile(r"^---\s+(Previous|Next): .*", re.MULTILINE | re.DOTALL)
_NOTEBOOK_LINK = re.compile(r'(?<=href=")(?:\./)?(\w+)\.ipynb(?=[#"])')
_STYLES = ("site.css", "live.css", "dark.css")
_WEB_APP_FILES = ("manifest.json", "icon.png")

PRACTICE_PAGES = {  # by the function that shows the same screen in a notebook
    "drill": ("drill.html", "Drill"),
    "mock_exam": ("exam.html", "Mock exam"),
    "progress": ("progress.html", "Progress"),
}


def build_site(lessons: Sequence[Lesson], live_runtime: live.LiveRuntime) -> dict[str, bytes]:
    """Return the contents of every file of the site, by relative path."""
    ordered_lessons = sorted(lessons, key=lambda lesson: get_lesson_index(lesson.name))
    pages = [LessonPage.from_lesson(lesson) for lesson in ordered_lessons]
    html = {
        path: _NOTEBOOK_LINK.sub(r"\1.html", text)
        for path, text in _render_pages(pages, live_runtime)
    }
    styles = [
        render.build_base_style(),
        MATH.license_comment,
        live.read_screen_style(),
        *map(render.read_static, _STYLES),
    ]
    texts = typeset_pages(html) | {"site.css": "".join(styles)}
    explorers = {page.name: page.built.explorers for page in pages}
    files = live_runtime.files | player.build_player_files(explorers)
    files["math.woff2"] = MATH.read_bytes("files/stix-two-math-latin-400-normal.woff2")
    files |= {name: (render.STATIC_DIRECTORY / name).read_bytes() for name in _WEB_APP_FILES}
    for path in texts:
        if not path.startswith("slides/"):  # a deck must remain self-contained
            texts[path] = assets.extract_assets(texts[path], files)
    for lesson in lessons:
        name, notebook = lesson.notebook_path.name, lesson.notebook_path.read_text(encoding="utf-8")
        texts[f"downloads/{name}"] = notebook
        texts[f"downloads/{name}.js"] = f"saveNotebook(...{json.dumps([name, notebook])});"
    files |= {path: text.encode() for path, text in texts.items()}
    return files | live.build_service_worker(files)


def _render_pages(
    pages: list[LessonPage], live_runtime: live.LiveRuntime
) -> Iterator[tuple[str, str]]:
    render_page = partial(
        render.render_template,
        pages=pages,
        page=None,
        script_directory=live_runtime.script_directory,
        practice_pages=PRACTICE_PAGES,
        render_initial_view=_render_initial_view,
    )
    lessons = {page.name: (f"{page.number}. {page.title}", page.check_names) for page in pages}
    yield "index.html", render_page("index.html", lessons=lessons)
    yield "question.html", render_page("question.html", exercises=list(BANK.values()))
    for kind, (path, title) in PRACTICE_PAGES.items():
        yield path, render_page("practice.html", kind=kind, title=title)
    helpers = {
        "render_prose": _render_prose,
        "make_heading_id": _make_heading_id,
        "find_check_question": find_check_question,
        "find_screen_kind": _find_screen_kind,
    }
    for page in pages:
        yield f"{page.name}.html", render_page("lesson.html", page=page, **helpers)
        if page.slides:
            deck = render_deck(page.title, f"Lesson {page.number}", page.slides)
            yield f"slides/{page.name}.html", deck


def _render_initial_view(screen_spec: Mapping[str, Any]) -> Markup:
    """Return a screen's view for a new learner as JSON, to display before Python has loaded."""
    screen = open_screen(screen_spec, ProgressStore(None))
    return htmlsafe_json_dumps(screen.render_view() | build_links(screen), ensure_ascii=False)


def _make_heading_id(heading: str) -> str:
    """Return the id that JupyterLab gives `heading`, so that a link works there and on the site."""
    return Markup(heading).striptags().replace(" ", "-")


def _render_prose(text: str) -> Markup:
    """Render a Markdown cell with heading ids, and without its Previous and Next links."""

    def add_id(heading: re.Match[str]) -> str:
        tag, content = heading.groups()
        return Markup('<{0} id="{1}">{2}</{0}>').format(
            tag, _make_heading_id(content), Markup(content)
        )

    return Markup(_HEADING.sub(add_id, render.render_markdown(_NAVIGATION_LINKS.sub("", text))))


def _find_screen_kind(cell: NotebookNode) -> str | None:
    """Return the kind of practice screen that `cell` opens, or None."""
    return next((kind for kind in SCREENS if cell.source.strip() == f"{kind}()"), None)
