"""Formats answers as the code that a student would type into an answer cell."""

import ast
import inspect
import json
import textwrap
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import sympy as sp

from autograder.formatting import format_number
from autograder.parser.fields import Field, FunctionField, NearestField, NumbersField
from riskclust.errors import UserError

_MAX_DENOMINATOR = 10_000  # past this, a decimal is easier to read than the fraction


def format_cell(fields: tuple[Field, ...], answers: Mapping[str, Any]) -> str:
    """Return code that sets each field to its answer, or to a blank if `answers` lacks it."""
    return "\n\n".join(format_statement(field, answers.get(field.name)) for field in fields)


def format_statement(field: Field, answer: Any) -> str:
    if isinstance(field, FunctionField):
        code = format_function_body(answer) if answer else "raise NotImplementedError()"
        return f"def {field.signature}:\n{textwrap.indent(code, '    ')}"
    return f"{field.name} = {json.dumps(format_answer(field, answer), ensure_ascii=False)}"


def format_answer(field: Field, answer: Any, *, decimals: bool = False) -> str:
    """Format `answer` exactly where that is short, or with `decimals` as a calculator would."""
    if answer is None or isinstance(answer, str):
        return answer or ""
    if isinstance(field, NearestField) and len(answer) > 1:
        return f"tie between {' and '.join(map(str, answer))}"
    if isinstance(field, NumbersField):
        return _format_numbers(answer, field.places, decimals)
    return ", ".join(map(str, answer))


def format_function_body(function: Callable[..., Any]) -> str:
    """Return the body of `function`, preceded by the definitions that it needs from its module."""
    dependencies: dict[str, str] = {}
    statements = _parse_definition(function).body
    _collect_dependencies(statements, function, dependencies)
    documented = ast.get_docstring(ast.Module(statements, [])) is not None
    return "\n".join([*dependencies.values(), *map(ast.unparse, statements[documented:])])


def _format_numbers(value: Any, places: int, decimals: bool) -> str:
    if isinstance(value, list):
        inner = ", ".join(_format_numbers(part, places, decimals) for part in value)
        return inner if isinstance(value[0], list) else f"({inner})"
    if isinstance(value, sp.Rational) and value.q <= (1 if decimals else _MAX_DENOMINATOR):
        return str(value)
    return format_number(float(value), places + 4)


def _parse_definition(function: Callable[..., Any]) -> ast.FunctionDef:
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(definition, ast.FunctionDef):
        raise UserError("A solution, and each function that it calls, must be written with def.")
    return definition


def _collect_dependencies(
    code: list[ast.stmt], function: Callable[..., Any], dependencies: dict[str, str]
) -> None:
    """Add to `dependencies` a statement that defines each nonlocal name that `code` uses."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    outer_names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    local = function.__code__.co_varnames + function.__code__.co_cellvars
    for name in dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)):
        if name in dependencies or name in local or name not in outer_names:
            continue
        value = outer_names[name]
        if isinstance(value, ModuleType):
            dependencies[name] = f"import {value.__name__} as {name}"
        elif inspect.isfunction(value) and value.__module__ == function.__module__:
            helper = _parse_definition(value)
            helper.name, helper.returns = name, None
            for argument in helper.args.args:
                argument.annotation = None
            dependencies[name] = ast.unparse(helper)
            _collect_dependencies(helper.body, value, dependencies)
        elif callable(value):
            dependencies[name] = f"from {value.__module__} import {value.__name__} as {name}"
        else:
            dependencies[name] = f"{name} = {value!r}"
