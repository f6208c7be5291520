"""Typesets formulas with KaTeX at build time, so that a page displays them without scripts.

Pages are rendered with a placeholder for each formula, and one Node.js process replaces them all.
"""

import html
import json
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from autograder.publish.packages import KATEX, find_node
from riskclust.errors import UserError

_PLACEHOLDER = re.compile(r"<tex-(inline|display)>(.*?)</tex-\1>", re.DOTALL)
_SCRIPT = Path(__file__).parent / "static" / "typeset.cjs"


def make_placeholder(tex: str, displayed: bool) -> str:
    tag = "tex-display" if displayed else "tex-inline"
    return f"<{tag}>{html.escape(tex)}</{tag}>"


def typeset_pages(pages: Mapping[str, str]) -> dict[str, str]:
    """Return `pages`, by name, with each placeholder typeset. Raise UserError for invalid TeX."""
    page_by_formula = {
        key: name for name, page in pages.items() for key in _PLACEHOLDER.findall(page)
    }
    request = {
        "katex": KATEX.read_text("dist/katex.min.js"),
        "formulas": [[html.unescape(tex), kind == "display"] for kind, tex in page_by_formula],
    }
    process = subprocess.run(
        [find_node(), _SCRIPT], input=json.dumps(request).encode(), capture_output=True
    )
    if process.returncode:
        raise UserError(f"Node.js could not run KaTeX:\n{process.stderr.decode()[-500:]}")
    results = dict(zip(page_by_formula, json.loads(process.stdout), strict=True))
    errors = [
        f"{page_by_formula[key]}: {result['error']}"
        for key, result in results.items()
        if "error" in result
    ]
    if errors:
        raise UserError("\n".join(errors))
    return {
        name: _PLACEHOLDER.sub(lambda match: results[match.groups()]["html"], page)
        for name, page in pages.items()
    }
