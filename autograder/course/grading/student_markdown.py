"""Renders a student's Markdown as HTML that cannot link, load or run anything."""

from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.markup import render_mathml

Attachments = Mapping[str, Mapping[str, str]]  # validated base64, by name and media type

_MAX_FORMULA_LENGTH = 2000
# As entities, these mean nothing to a Markdown parser that reads the HTML afterwards.
_ENTITY_ESCAPES = str.maketrans({letter: f"&#{ord(letter)};" for letter in "\n\r$[\\`"})


def render_student_markdown(markdown: str, attachments: Attachments | None = None) -> str:
    """Return one line of HTML that MathJax ignores. Tags and links in `markdown` become text."""
    html = _get_parser().render(markdown, {"pictures": attachments or {}})
    html = html.strip().translate(_ENTITY_ESCAPES)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


@cache
def _get_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "autolink", "reference"])
    # Sums of money do not open a formula.
    parser.use(
        dollarmath_plugin,
        allow_digits=False,
        allow_space=False,
        allow_labels=False,
        double_inline=True,
        renderer=_render_formula,
    )
    parser.add_render_rule("image", _render_image)
    return parser


def _render_formula(tex: str, options: dict[str, Any]) -> str:
    """Return `tex` as MathML, or as escaped code if it is too long or invalid."""
    try:
        if len(tex) <= _MAX_FORMULA_LENGTH:
            return render_mathml(tex, options["display_mode"])
    except Exception:  # the converter has an error of its own for each way to mistype TeX
        pass
    return f"<code>{escape(tex)}</code>"


def _render_image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    """Render an image that is attached to the cell, and a text placeholder for any other."""
    alt, source = escape(tokens[index].content), unquote(str(tokens[index].attrs["src"]))
    for media_type, data in env["pictures"].get(source.removeprefix("attachment:"), {}).items():
        return f'<img alt="{alt}" src="data:{media_type};base64,{data}">'
    return f"[A picture that is not attached: {alt} {escape(source[:200])}]"
