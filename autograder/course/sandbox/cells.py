"""Compiles and evaluates notebook cells."""

import ast
import asyncio
import inspect
from collections.abc import Coroutine, Mapping
from types import CodeType
from typing import Any

STUDENT_FILE = "<cell"  # the prefix of the file names of the student's cells
TEST_FILE = "<instructor's cell>"

type CompiledCell = tuple[CodeType, CodeType | None]


def compile_cell(tree: ast.Module, python: str, filename: str) -> CompiledCell:
    """Return the code of the statements, and of the final expression to display or None."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    body, last = tree.body, None
    if body and isinstance(body[-1], ast.Expr) and not python.rstrip().endswith(";"):
        last = compile(ast.Expression(body[-1].value), filename, "eval", flags)
        body = body[:-1]
    return compile(ast.Module(body, []), filename, "exec", flags), last


class CellEvaluator:
    """Evaluates compiled cells. They share one event loop, so a task outlives its cell."""

    def __init__(self) -> None:
        self.always_use_event_loop = False  # as in Jupyter, where `asyncio.run` then fails
        self._loop: asyncio.AbstractEventLoop | None = None

    def evaluate(
        self,
        compiled: CompiledCell,
        namespace: dict[str, Any],
        scope: Mapping[str, Any] | None = None,
    ) -> object:
        """Return the cell's closing value. The locals are `scope`, or else `namespace`."""

        async def evaluate_in_loop(code: CodeType) -> object:
            result = eval(code, namespace, scope)
            return await result if code.co_flags & inspect.CO_COROUTINE else result

        value = None
        for code in filter(None, compiled):
            if self.always_use_event_loop or code.co_flags & inspect.CO_COROUTINE:
                value = self._run_in_loop(evaluate_in_loop(code))
            else:
                value = eval(code, namespace, scope)
        return value

    def _run_in_loop(self, coroutine: Coroutine[Any, Any, object]) -> object:
        if self._loop is None or self._loop.is_closed():
            self._loop = asyncio.new_event_loop()
        task = self._loop.create_task(coroutine)
        try:
            return self._loop.run_until_complete(task)
        finally:
            task.cancel()  # after a timeout, the cell must not resume during a later one
