"""Parses slides, and renders them as a self-contained reveal.js deck."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup
from nbformat import NotebookNode

from autograder.publish.lessons import StoredSlide
from autograder.publish.packages import REVEAL
from autograder.publish.render import (
    PageImage,
    find_image,
    render_markdown,
    render_output,
    render_template,
)
from riskclust.errors import UserError

_HEADING = re.compile(r"\A\s*## (.+)\n")
_NOTES = re.compile(r"^Notes \((\d*\.?\d+) min\):((?s:.+))", re.MULTILINE)
_CLICK = re.compile(r"^\.\.\.[ \t]*$", re.MULTILINE)


@dataclass
class Slide:
    """One slide. Each block and picture is paired with the click that reveals it, or with 0."""

    heading: str  # Markdown, as are the notes
    notes: str
    minutes: float
    subtitle: str = ""  # small text under the heading
    blocks: list[tuple[int, Markup]] = field(default_factory=list)
    pictures: list[tuple[int, PageImage]] = field(default_factory=list)
    blocks_above: int = 0  # how many blocks come before the first picture
    _click_count: int = 0

    def add_click(self) -> None:
        self._click_count += 1

    def add_markdown(self, text: str) -> None:
        if text.strip():
            self.blocks.append((self._click_count, render_markdown(text)))

    def add_output(self, output: NotebookNode) -> None:
        if not (picture := find_image(output)):
            self.blocks.append((self._click_count, render_output(output)))
            return
        if not self.pictures:
            self.blocks_above = len(self.blocks)
        elif self.pictures[-1][0] == self._click_count:  # each picture replaces the one before
            self.add_click()
        self.pictures.append((self._click_count, picture))

    @property
    def layout(self) -> str:
        has_wide_picture = any(picture.is_wide for _, picture in self.pictures)
        return "beside" if self.pictures and self.blocks and not has_wide_picture else "column"


def parse_slide(stored: StoredSlide) -> Slide:
    """Build a `Slide` from its stored outputs. Raise UserError if it lacks a heading or notes."""
    texts = [output.get("data", {}).get("text/markdown", "") for output in stored]
    heading, notes = _HEADING.match(texts[0]), _NOTES.search(texts[-1])
    if not (heading and notes):
        raise UserError("A slide starts with '## A heading' and ends with 'Notes (2 min): ...'.")
    texts[-1] = texts[-1][: notes.start()]
    texts[0] = texts[0][heading.end() :]
    slide = Slide(heading[1], notes[2].strip(), float(notes[1]))
    for output, text in zip(stored, texts, strict=True):
        if "text/markdown" not in output.get("data", {}) or find_image(output):
            slide.add_output(output)
            continue
        for index, piece in enumerate(_CLICK.split(text)):
            if index:
                slide.add_click()
            slide.add_markdown(piece)
    return slide


def render_deck(
    title: str, label: str, slides: list[Slide], *, allow_continuation: bool = False
) -> str:
    """Render a title slide and `slides`. With `allow_continuation`, overfull slides are split."""
    return render_template(
        "deck.html",
        title=title,
        label=label,
        slides=slides,
        allow_continuation=allow_continuation,
        reveal_style=Markup(REVEAL.read_text("dist/reveal.css")),
        reveal_scripts=_iter_reveal_scripts(),
    )


def _iter_reveal_scripts() -> Iterator[Markup]:
    for path in ("dist/reveal.js", "dist/plugin/notes.js"):
        yield Markup(REVEAL.license_comment + REVEAL.read_text(path))
