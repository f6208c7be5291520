"""Renders Markdown, cell outputs and templates as HTML."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import new_output
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.marking.question import Question, describe_field
from autograder.markup import replace_empty_headers, to_html
from autograder.parser.fields import Field, NumbersField
from autograder.publish.packages import KATEX, SANS, SERIF, NpmPackage
from autograder.publish.typeset import make_placeholder

STATIC_DIRECTORY = Path(__file__).parent / "static"
_KATEX_FONT = re.compile(r"src:url\((fonts/[\w-]+\.woff2)\)[^;}]*")
_SYMPY_FORMULA = re.compile(r"\$\\displaystyle ([^$]*)\$")
_PANDAS_STYLE = re.compile(r"<style scoped>.*?</style>", re.DOTALL)
_TABLE = re.compile(r"<table.*?</table>", re.DOTALL)
_NARROW_SOURCE_TAG = Markup(
    '<source media="screen and (max-width: 30rem)" '
    'srcset="{src}" width="{width}" height="{height}">'
)


@dataclass(frozen=True)
class PageImage:
    """The attributes of an HTML image."""

    src: str  # a data URI
    alt: str
    width: int
    height: int

    @property
    def is_wide(self) -> bool:
        """Whether the image is too wide to be laid out beside text."""
        return self.width > 1.75 * self.height

    def __html__(self) -> Markup:
        tag = Markup('<img src="{}" alt="{}" width="{}" height="{}">')
        return tag.format(self.src, self.alt, self.width, self.height)


def find_image(output: NotebookNode) -> PageImage | None:
    if image := output.get("metadata", {}).get("figure"):
        return PageImage(**image)
    if not (png := output.get("data", {}).get("image/png")):
        return None
    metadata = output.metadata["image/png"]
    source = f"data:image/png;base64,{png.strip()}"
    return PageImage(source, metadata["alt"], metadata["width"], metadata["height"])


def build_figure_outputs(question: Question) -> list[NotebookNode]:
    """Return the question's figure as a list of one cell output, or [] if it has none."""
    if not question.figure:
        return []
    image = question.figure.draw().image() | {"alt": question.figure.alt}
    return [new_output("display_data", {}, metadata={"figure": image})]


def render_instruction(field: Field) -> Markup:
    """Render a step's instruction for an answer on paper, without the syntax for typing arrays."""
    if isinstance(field, NumbersField) and field.shape:
        return render_markdown(f"**{field.label}** — give each number, {field.precision}.")
    return render_markdown(describe_field(field))


def render_markdown(text: str) -> Markup:
    # A partition, such as ABC ∣ DEF, stays on one line.
    unbroken = text.replace(" ∣ ", "\N{NO-BREAK SPACE}∣\N{NO-BREAK SPACE}")
    return _wrap_tables(to_html(unbroken, make_placeholder))


def render_inline(text: str) -> Markup:
    return Markup(to_html(text, make_placeholder, inline=True))


def render_note(text: str) -> Markup:
    """Render a speaker's note. Formulas are MathML, because the notes window has no KaTeX CSS."""
    return Markup(to_html(text))


def _wrap_tables(html: str) -> Markup:
    """Wrap each table in a container that scrolls on a narrow screen."""
    return Markup(_TABLE.sub(r'<div class="table">\g<0></div>', html))


def highlight_python(code: str) -> Markup:
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(cssclass="code")))


def render_output(output: NotebookNode) -> Markup:
    """Render a cell output in its richest available format."""
    data = output.get("data", {"text/plain": output.get("text")})
    parts = []
    if picture := find_image(output):
        parts.append(_render_figure(picture, output.metadata.get("narrow")))
    if "text/markdown" in data:
        parts.append(render_markdown(data["text/markdown"]))
    elif "text/html" in data and not picture:
        parts.append(_wrap_tables(replace_empty_headers(_PANDAS_STYLE.sub("", data["text/html"]))))
    elif "text/latex" in data:
        parts.append(render_markdown(_SYMPY_FORMULA.sub(r"$$\1$$", data["text/latex"])))
    return Markup("").join(parts) or Markup("<pre><code>{}</code></pre>").format(data["text/plain"])


def _render_figure(picture: PageImage, narrow: dict[str, Any] | None) -> Markup:
    """Render `picture`, with the image attributes `narrow`, if any, as its source on a phone."""
    shape = "wide" if picture.is_wide else ""
    source = _NARROW_SOURCE_TAG.format(**narrow) if narrow else ""
    return Markup('<figure class="{}"><picture>{}{}</picture></figure>').format(
        shape, source, picture
    )


def read_static(name: str) -> Markup:
    return Markup((STATIC_DIRECTORY / name).read_text(encoding="utf-8"))


@cache
def build_base_style() -> Markup:
    """Return the CSS that pages, decks and worksheets share, with every font embedded."""
    katex = _KATEX_FONT.sub(
        lambda match: _embed_font(KATEX, f"dist/{match[1]}"), KATEX.read_text("dist/katex.min.css")
    )
    faces = (
        f'@font-face {{font-family: "{family}"; font-style: {style}; font-weight: 200 900; '
        "font-display: swap; "
        f"{_embed_font(package, f'files/{stem}-latin-wght-{style}.woff2')}}}\n"
        for package, family, stem in [
            (SERIF, "Source Serif", "source-serif-4"),
            (SANS, "Source Sans", "source-sans-3"),
        ]
        for style in ("normal", "italic")
    )
    notices = (package.license_comment for package in (KATEX, SERIF, SANS))
    return Markup("".join([*notices, katex, *faces, read_static("base.css")]))


def _embed_font(package: NpmPackage, path: str) -> str:
    return f"src:url(data:font/woff2;base64,{base64.b64encode(package.read_bytes(path)).decode()})"


_TEMPLATES = Environment(
    loader=PackageLoader("autograder.publish"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    render_markdown=render_markdown,
    render_inline=render_inline,
    render_note=render_note,
    highlight_python=highlight_python,
    render_output=render_output,
    render_instruction=render_instruction,
    build_figure_outputs=build_figure_outputs,
)
_TEMPLATES.globals.update(read_static=read_static, build_base_style=build_base_style)


def render_template(template: str, /, **values: Any) -> str:
    """Render `template` with `values`. Formulas remain placeholders until `typeset_pages`."""
    return _TEMPLATES.get_template(template).render(values)
