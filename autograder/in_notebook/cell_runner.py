"""Execution of an answer cell as the grader does it: by statement, continuing after errors."""

import ast
import re
from collections import UserDict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from IPython.display import display

from autograder.in_notebook.prose import is_prose
from autograder.parser.answer_cell import CellStatement, iter_assigned_names, parse_python
from autograder.parser.json_values import format_code_span

HOOK_NAME = "_run_answer_cell"  # the variable through which an intercepted cell is run


def display_markdown(*texts: str) -> None:
    for markdown in texts:
        display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def find_assigned_names(source: str, names: Collection[str]) -> set[str]:
    """Return the `names` that `source` appears to assign, ignoring case. It need not be Python."""
    starts = re.findall(r"(?m)^\s*(\w+)\s*(?:=|＝|:|<-)", source)
    assigned = {name.casefold() for name in (*starts, *iter_assigned_names(parse_python(source)))}
    return {name for name in names if name.casefold() in assigned}


class _TrackedNamespace(UserDict[str, Any]):
    """The notebook's namespace, recording each assignment, even of an unchanged value."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.data = namespace
        self.assigned: set[str] = set()

    def __setitem__(self, name: str, value: Any) -> None:
        self.data[name] = value
        self.assigned.add(name)


class CellRunner:
    """An IPython input transformer that passes cells to `run_cell` if `should_intercept`."""

    def __init__(
        self, shell: Any, should_intercept: Callable[[str], bool], run_cell: Callable[[str], Any]
    ) -> None:
        self._shell, self._should_intercept, self._is_running = shell, should_intercept, False
        self.has_failed = False  # whether the last cell raised an error
        shell.user_ns[HOOK_NAME] = run_cell
        # An earlier run of the setup cell defined another class object, so compare class names.
        transformers = shell.input_transformers_cleanup
        transformers[:] = [t for t in transformers if type(t).__name__ != type(self).__name__]
        transformers.append(self)

    def __call__(self, lines: list[str]) -> list[str]:
        source = "".join(lines)
        if self._is_running or source.startswith("%%") or HOOK_NAME not in self._shell.user_ns:
            return lines
        return [f"{HOOK_NAME}({source!r})\n"] if self._should_intercept(source) else lines

    @property
    def cell_id(self) -> str:
        """The running cell's id, if the editor sends it, as JupyterLab and Colab do."""
        request = self._shell.get_parent() if hasattr(self._shell, "get_parent") else {}
        metadata = request.get("metadata", {})
        return str(metadata.get("cellId") or metadata.get("colab", {}).get("cell_id"))

    @property
    def variables(self) -> set[str]:
        return self._shell.user_ns.keys() - self._shell.user_ns_hidden.keys()

    def run_statements(
        self, source: str, statements: Sequence[CellStatement]
    ) -> tuple[set[str], Any]:
        """Run `statements`. Return the assigned names and the value of the last expression."""
        scope, value = _TrackedNamespace(self._shell.user_ns), None
        self._is_running, self.has_failed = True, False
        try:
            for statement in statements:
                value = None
                if is_prose(statement):
                    display_markdown(
                        f"This line is not read: {format_code_span(statement.python, 80)}. "
                        "An answer goes after its name and `=`. Start a remark with `#`."
                    )
                    continue
                try:
                    value = self._execute_statement(source, statement.python, scope)
                except Exception as error:  # displayed and not raised, so that Run All continues
                    self.has_failed = True
                    self._show_traceback(error)
        finally:
            self._is_running = False
        return scope.assigned, None if source.rstrip().endswith(";") else value

    def _execute_statement(self, source: str, python: str, scope: _TrackedNamespace) -> Any:
        preceding_lines = source[: max(source.find(python), 0)].split("\n")[:-1]  # for a traceback
        statement = self._shell.transform_cell(python)
        traceback_source = "\n".join([*preceding_lines, statement])
        filename = self._shell.compile.cache(traceback_source, self._shell.execution_count - 1)
        code = "\n" * len(preceding_lines) + statement
        match ast.parse(code, filename).body:
            case [ast.Expr(value)]:
                return eval(compile(ast.Expression(value), filename, "eval"), scope.data, scope)
        exec(compile(code, filename, "exec"), scope.data, scope)
        return None

    def _show_traceback(self, error: Exception) -> None:
        """Display the traceback of `error`, starting at the student's own frame."""
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        self._shell.showtraceback((type(error), error, frames), tb_offset=0)
