"""Determines the values of a notebook's variables where that is possible without running it."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from autograder.parser.answer_cell import CellStatement, iter_assigned_names, parse_cell
from autograder.parser.fields import Field
from autograder.parser.json_values import to_json_value

_DYNAMIC_ASSIGNMENT = re.compile(
    r"\b(exec|eval|globals|locals|vars|setattr|get_ipython|__main__)\b|%(run|store|reset)"
)
_DISPLAY_FUNCTIONS = ("print", "display")


class VariableTracker:
    """Tracks variables through a notebook's cells. Each is literal, computed or unset."""

    def __init__(self, answers: Iterable[str]) -> None:
        self._answers = set(answers)
        self._literals: dict[str, Any] = {}
        self._computed: set[str] = set()
        self._global: set[str] = set()  # a function may set these at any time
        self._known: set[str] = set()

    def track_cell(
        self, source: str, fields: Sequence[Field], any_case: bool = False
    ) -> list[CellStatement]:
        """Parse `source`, update the variables that it sets, and return its statements."""
        statements = parse_cell(source, fields, self._known, any_case=any_case)
        for statement in statements:
            if statement.name:
                self._literals[statement.name] = statement.value
                self._computed.discard(statement.name)
                self._known.add(statement.name)
            else:
                self._track_code(statement)
        return statements

    def clear_names(self, names: Iterable[str]) -> None:
        for name in names:
            self._literals.pop(name, None)
            self._computed.discard(name)

    def get_known_values(self, names: Iterable[str]) -> dict[str, Any]:
        """Return the values that a run could not change, with None for an unset variable."""
        unknown_names = self._computed | self._global
        return {
            name: to_json_value(self._literals.get(name))
            for name in names
            if name not in unknown_names
        }

    def _track_code(self, code: CellStatement) -> None:
        nodes = list(_iter_effect_nodes(code.tree))
        changed = set(iter_assigned_names(code.tree))
        # Any code that references a mutable value could modify it.
        named = {node.id for node in nodes if isinstance(node, ast.Name)}
        changed |= {name for name in named if re.search(r"[\[{]", repr(self._literals.get(name)))}
        self._known |= changed
        self._computed |= self._answers if _DYNAMIC_ASSIGNMENT.search(code.python) else changed
        self._global.update(*(node.names for node in nodes if isinstance(node, ast.Global)))


def _iter_effect_nodes(tree: ast.Module | None) -> Iterator[ast.AST]:
    """Yield the nodes of `tree`, except for variables that are only displayed."""
    for statement in tree.body if tree else ():
        expressions = [statement.value] if isinstance(statement, ast.Expr) else [statement]
        call = expressions[0]
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in _DISPLAY_FUNCTIONS:
            expressions = [*call.args, *(keyword.value for keyword in call.keywords)]
        for node in expressions:
            if not isinstance(node, ast.Name):
                yield from ast.walk(node)
