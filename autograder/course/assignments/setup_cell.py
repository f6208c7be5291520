"""Builds a notebook's collapsed setup cell, which embeds `in_notebook` and the parser."""

import ast
import base64
import io
import lzma
import re
import tokenize
from collections.abc import Iterator
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import find_spec
from pathlib import Path

from autograder.in_notebook import notebook_format

_IN_NOTEBOOK = "autograder.in_notebook"
_PACKAGE_PATTERN = r"(?:autograder|riskclust)\b"
_MODULE_PREFIX = "_notebook_"  # avoids a conflict with an installed riskclust


def build_source(edition: str, packed: str) -> str:
    """Return the cell's code. Each long string is one line, for editors that cannot collapse it."""
    return (
        "# @title Set-up: run this cell, and leave it as it is.\n"
        f"{notebook_format.EDITION_PREFIX}{edition}\n"
        "import base64, lzma\n"
        f"exec(lzma.decompress(base64.b64decode('{_compress_script()}')), _reader := {{}})\n"
        f"paper = _reader['open_paper'](_reader['SOURCES'], globals(), \"{packed}\")"
    )


@cache
def _compress_script() -> str:
    return base64.b64encode(lzma.compress(build_script().encode())).decode()


def build_script() -> str:
    """Return the loader's source, with the view and the project modules that it imports."""
    imports: dict[str, list[str]] = {}
    pending = [f"{_IN_NOTEBOOK}.view"]
    while pending:
        if (name := pending.pop()) not in imports:
            imports[name] = sorted(_iter_imports(_read_module_source(name)))
            pending += imports[name]
    sources = {
        _MODULE_PREFIX + name: re.sub(
            rf"(?m)^(from )(?={_PACKAGE_PATTERN})",
            rf"\1{_MODULE_PREFIX}",
            _strip_comments(_read_module_source(name)),
        )
        for name in TopologicalSorter(imports).static_order()
    }
    loader = _strip_comments(_read_module_source(f"{_IN_NOTEBOOK}.loader"))
    return f"{loader}\nSOURCES = {sources!r}\n"


def _read_module_source(module: str) -> str:
    """Return the source of `module`, or an empty string for a package."""
    spec = find_spec(module)
    assert spec and spec.origin
    return "" if spec.submodule_search_locations else Path(spec.origin).read_text(encoding="utf-8")


def _iter_imports(source: str) -> Iterator[str]:
    for node in ast.parse(source).body:
        if (
            isinstance(node, ast.ImportFrom)
            and node.module
            and re.match(_PACKAGE_PATTERN, node.module)
        ):
            yield node.module
            if not _read_module_source(node.module):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _strip_comments(source: str) -> str:
    """Remove comments and docstrings, whose examples could be mistaken for answers.

    `ast.unparse` would emit syntax for this Python version, and the student's may be older.
    """
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            rows = range(node.lineno - 1, node.end_lineno or node.lineno)
            stub = lines[rows[0]][: node.col_offset] + "..."
            lines[rows.start : rows.stop] = [stub, *[""] * (len(rows) - 1)]
    return "\n".join(lines)
