"""Rendering of Markdown and TeX as HTML that needs no script and no network."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from xml.etree.ElementTree import tostring
from xml.sax.saxutils import unescape

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

Typesetter = Callable[[str, bool], str]
"""Takes TeX and whether it is display math; returns HTML."""

# A minus after any operator but a closing bracket is a sign, with no space after it.
_SPACE = r"(?:<mtext>&#x000A0;</mtext>|<mspace[^>]*/>)?"
_UNARY_MINUS = re.compile(rf"((?<!&#x00029;)(?<!\])</mo>{_SPACE}<mo)(?=>&#x02212;)")
# A browser would otherwise break the line between a formula and its punctuation.
_MATH_BEFORE_PUNCTUATION = re.compile(r'<span class="math inline">(?>(?s:.*?)</span>)[,.;:?)]+')
_NOWRAP_SPAN = r'<span style="white-space: nowrap">\g<0></span>'
# The next dollar sign starts another amount or a formula, so it cannot close this one.
_CURRENCY_AMOUNT = re.compile(r"\$\d(?:[^$\\]|\\.)*(?:\$\d|\s\$[\w\\])")


@lru_cache(maxsize=4096)  # papers with different numbers still share most of their formulas
def render_mathml(tex: str, is_block: bool) -> str:
    """Convert `tex` to MathML. `is_block` selects display math instead of inline math."""
    # The converter supports `split` but not `aligned`, and prints a row's spacing as text.
    tex = re.sub(r"(?<=\\\\)\[[\d.]+[a-z]+\]", "", tex.replace("{aligned}", "{split}"))
    tree = convert_to_element(tex, display="block" if is_block else "inline")
    for element in tree.iter():  # TeX can come from a loaded progress file, so it must stay text
        for name in ("href", "style", "class"):
            element.attrib.pop(name, None)
        element.text = element.text and element.text.replace("<", "&#x0003C;")
    html = unescape(tostring(tree, encoding="unicode"))  # the converter's text holds entities
    html = html.replace("<mrow><mo>&#x0002C;</mo></mrow>", "<mn>,</mn>")  # as in 25{,}000
    return _UNARY_MINUS.sub(r'\1 form="prefix"', html)


def _parse_currency_sign(state: StateInline, silent: bool) -> bool:
    """Consume a dollar sign as text if it starts an amount, as in "$5 or $6"."""
    if not _CURRENCY_AMOUNT.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


@cache
def _build_parser(typeset: Typesetter) -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark", {"html": False, "typographer": True})
        .enable(["table", "smartquotes"])
        .use(
            dollarmath_plugin,
            double_inline=True,
            renderer=lambda tex, options: typeset(tex, options["display_mode"]),
        )
    )
    parser.inline.ruler.before("math_inline", "currency_sign", _parse_currency_sign)
    return parser


@lru_cache(maxsize=1024)
def to_html(markdown: str, typeset: Typesetter = render_mathml, *, inline: bool = False) -> str:
    """Render trusted Markdown as HTML. A student's text must be escaped instead."""
    parser = _build_parser(typeset)
    html = parser.renderInline(markdown) if inline else parser.render(markdown)
    return replace_empty_headers(_MATH_BEFORE_PUNCTUATION.sub(_NOWRAP_SPAN, html))


def replace_empty_headers(html: str) -> str:
    """Replace each empty `th` with a `td`, so that screen readers do not announce a header."""
    return re.sub(r"<th\b([^>]*)></th>", r"<td\1></td>", html)
