"""The lessons' ratio of prose to visible code, their folded cells and their navigation links."""

import ast
import re
from functools import cache

import jupytext
import pytest

from autograder.lesson_order import get_lesson_number, sort_lessons
from autograder.publish.lessons import Lesson, find_lessons

NAMES = sort_lessons(lesson.name for lesson in find_lessons())
each_teaching_lesson = pytest.mark.parametrize(
    "name", [name for name in NAMES if get_lesson_number(name) in (*range(1, 10), 12, 14, 15)]
)
NOT_PROSE = re.compile(r"\$\$.*?\$\$|\$.*?\$|\{\{ .*? \}\}|\]\(.*?\)", re.DOTALL)


@cache
def read_cells(name):
    source = jupytext.read(Lesson(name).source_path, fmt="py:percent")
    return [cell for cell in source.cells if "slide" not in cell.metadata.get("tags", [])]


def is_folded(cell):
    return "display" in cell.metadata.get("tags", [])


def read_code_cells(name):
    return [cell for cell in read_cells(name) if cell.cell_type == "code"]


def collect_names(cell):
    """Return the names that `cell` binds, in any scope, and the names that it reads."""
    nodes = list(ast.walk(ast.parse(cell.source)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return bound, {node.id for node in names if isinstance(node.ctx, ast.Load)}


@each_teaching_lesson
def test_there_are_twenty_words_for_each_line_of_visible_code(name):
    """Formulas, numbers and the targets of links are not words."""
    prose = " ".join(cell.source for cell in read_cells(name) if cell.cell_type == "markdown")
    words = re.findall(r"[A-Za-z][\w'’-]*", NOT_PROSE.sub(" ", prose))
    visible_cells = (
        cell.source.splitlines() for cell in read_code_cells(name) if not is_folded(cell)
    )
    lines = [line for cell in visible_cells for line in cell if line.strip()]
    assert len(words) >= 20 * len(lines)
    assert max(map(len, lines)) <= 100


@each_teaching_lesson
def test_a_folded_cell_opens_with_a_short_comment(name):
    """JupyterLab shows its first line."""
    for cell in filter(is_folded, read_code_cells(name)):
        assert re.fullmatch(r"# [A-Z].{5,75}\.", cell.source.partition("\n")[0])


@each_teaching_lesson
def test_visible_code_reads_nothing_that_only_a_folded_cell_defines(name):
    visible, hidden = set(), set()
    for cell in read_code_cells(name):
        bound, read = collect_names(cell)
        if is_folded(cell):
            hidden |= bound
        else:
            visible |= bound
            assert not read & (hidden - visible), cell.source


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_ends_with_links_to_its_neighbors_in_the_course(name):
    ending = read_cells(name)[-1].source
    links = dict(re.findall(r"(Previous|Next):\s+\[[^]]+\]\((\w+)\.ipynb\)", ending))
    padded, index = [None, *NAMES, None], NAMES.index(name)
    assert (links.get("Previous"), links.get("Next")) == (padded[index], padded[index + 2])
