"""Compiles the instructor's cells so that names rebound by a student cannot change a test.

A builtin, or a name that the instructor imported or defined, is looked up in `sandbox.guard`
instead of the shared namespace. Each compared value is checked for always-equal objects.
"""

import ast
import base64
import builtins
import marshal
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.sandbox.cells import TEST_FILE, compile_cell
from autograder.course.sandbox.guard import CHECK_VALUE_NAME, LOOKUP_NAME

_BUILTINS = {name for name in vars(builtins) if not name.startswith("_")} - {"super"}
_COMPARISON_FUNCTION = re.compile("assert|close|equal", re.IGNORECASE)
_ASYNC_KEYWORD = re.compile(r"\b(async|await)\b *")  # `symtable` rejects these at the top level
_BINDING_MAGICS = ("pylab", "run")
_WILDCARDS = {"unittest.mock.ANY", "mock.ANY"}  # equal to anything, on purpose


@dataclass
class _ParsedCell:
    """A cell's Python source and syntax tree, and the names that it binds."""

    python: str = ""
    tree: ast.Module | None = None
    error: str = ""
    imported: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)  # by def or class
    assigned: set[str] = field(default_factory=set)
    local: set[str] = field(default_factory=set)  # to any function or class in the cell

    @property
    def nodes(self) -> Iterable[ast.AST]:
        return ast.walk(self.tree) if self.tree else ()


@dataclass(frozen=True)
class ProtectedCells:
    """The instructor's cells, compiled into kernel requests."""

    requests: dict[InstructorCell, dict[str, Any]]  # the kernel message that runs each cell
    library_names: list[str]  # the library functions that those cells use


def protect_cells(cells: Iterable[InstructorCell]) -> ProtectedCells:
    """Compile each of the instructor's code cells, other than answers, with guarded lookups."""
    with warnings.catch_warnings(action="ignore"):  # the instructor's invalid escapes and the like
        parsed = {cell: _parse_cell(cell.source) for cell in cells if cell.kind == "code"}
        instructor_cells = {
            cell: code for cell, code in parsed.items() if cell.role is not CellRole.ANSWER
        }
        answers = [code for cell, code in parsed.items() if cell not in instructor_cells]
        # Names that the solution defines, or any cell assigns, are not guarded.
        mutable_names = {name for code in parsed.values() for name in code.assigned}
        mutable_names |= {name for code in answers for name in code.declared}
        helpers = {
            name for code in instructor_cells.values() for name in code.imported | code.declared
        }
        helpers -= mutable_names
        answer_imports = {name for code in answers for name in code.imported}
        guarded = _BUILTINS - mutable_names - helpers - answer_imports
        if any(_can_bind_unknown_names(node) for code in parsed.values() for node in code.nodes):
            guarded = set()
        aliases = _collect_aliases(parsed.values())
        names = _list_library_names(instructor_cells.values(), parsed.values(), aliases)
        requests = {
            cell: _build_request(code, helpers, guarded, aliases)
            for cell, code in instructor_cells.items()
        }
    return ProtectedCells(requests, names)


def _parse_cell(source: str) -> _ParsedCell:
    try:
        python = TransformerManager().transform_cell(source)
        code = _ParsedCell(python, ast.parse(python))
        table = symtable.symtable(_ASYNC_KEYWORD.sub("", python), TEST_FILE, "exec")
    except (SyntaxError, ValueError) as error:
        return _ParsedCell(error=str(error))
    for symbol in table.get_symbols():
        if symbol.is_imported():
            code.imported.add(symbol.get_name())
        elif symbol.is_assigned():
            (code.declared if symbol.is_namespace() else code.assigned).add(symbol.get_name())
    for symbol in _iter_inner_symbols(table):
        if symbol.is_declared_global():
            code.assigned.add(symbol.get_name())
        elif symbol.is_local():
            code.local.add(symbol.get_name())
    loops = (node.target for node in code.nodes if isinstance(node, ast.comprehension))
    code.local |= {n.id for loop in loops for n in ast.walk(loop) if isinstance(n, ast.Name)}
    return code


def _iter_inner_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from child.get_symbols()
        yield from _iter_inner_symbols(child)


def _can_bind_unknown_names(node: ast.AST) -> bool:
    """Return whether `node` is a star import or a magic that binds arbitrary names."""
    match node:
        case ast.alias(name="*"):
            return True
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant(magic), *_]):
            return magic in _BINDING_MAGICS
    return False


def _build_request(
    code: _ParsedCell, helpers: set[str], guarded: set[str], aliases: dict[str, str]
) -> dict[str, Any]:
    tree = code.tree or ast.parse(f"raise SyntaxError({code.error!r})")
    if _WILDCARDS.isdisjoint(_collect_qualified_names([code], ast.Load, aliases)):
        tree = _ComparisonRewriter().visit(tree)
    tree = _LookupRewriter(helpers - code.local, guarded - code.local).visit(tree)
    try:
        compiled = compile_cell(ast.fix_missing_locations(tree), code.python, TEST_FILE)
    except SyntaxError as error:
        return _build_request(_ParsedCell(error=str(error)), helpers, guarded, aliases)
    defines = sorted(helpers & (code.imported | code.declared))
    return {
        "do": "run_instructor_cell",
        "code": base64.b64encode(marshal.dumps(compiled)).decode(),
        "defines": defines,
    }


def _build_call(function: str, location: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(
        ast.Call(ast.Name(function, ast.Load()), list(arguments), []), location
    )


class _LookupRewriter(ast.NodeTransformer):
    """Replaces each read of a guarded name with a call to `Guard.lookup`."""

    def __init__(self, helpers: set[str], guarded: set[str]) -> None:
        self._helpers, self._guarded = helpers, guarded

    def visit_Name(self, node: ast.Name) -> ast.expr:
        builtin = node.id in self._guarded
        if isinstance(node.ctx, ast.Load) and (builtin or node.id in self._helpers):
            return _build_call(LOOKUP_NAME, node, ast.Constant(node.id), ast.Constant(builtin))
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        # Visit only the body: a pattern cannot contain a call.
        node.body = [self.visit(statement) for statement in node.body]
        return node


class _ComparisonRewriter(ast.NodeTransformer):
    """Wraps in `check_value` each operand of a comparison, a difference or an assert function."""

    _is_in_assert = False

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self._is_in_assert = True
        self.generic_visit(node)
        self._is_in_assert = False
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if self._is_in_assert or isinstance(node.ops[0], ast.Eq | ast.NotEq):
            node.left, *node.comparators = map(self._wrap_operand, (node.left, *node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if self._is_in_assert and isinstance(node.op, ast.Sub):
            node.left, node.right = self._wrap_operand(node.left), self._wrap_operand(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        compares = _COMPARISON_FUNCTION.search(ast.unparse(node.func))
        self.generic_visit(node)
        if compares:
            node.args = [self._wrap_operand(argument) for argument in node.args]
        return node

    def _wrap_operand(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Starred):
            return node
        return _build_call(CHECK_VALUE_NAME, node, node)


def _collect_aliases(cells: Iterable[_ParsedCell]) -> dict[str, str]:
    """Map each imported name to its qualified name."""
    aliases = {}
    for node in (node for code in cells for node in code.nodes):
        match node:
            case ast.Import():
                for alias in node.names:
                    root = alias.name.partition(".")[0]
                    aliases[alias.asname or root] = alias.name if alias.asname else root
            case ast.ImportFrom("unittest.mock" | "mock", [ast.alias("*")]):
                aliases["ANY"] = "unittest.mock.ANY"
            case ast.ImportFrom(str(module)):
                aliases |= {a.asname or a.name: f"{module}.{a.name}" for a in node.names}
    return aliases


def _collect_qualified_names(
    cells: Iterable[_ParsedCell], context: type, aliases: dict[str, str]
) -> set[str]:
    """Return the library names that `cells` use in `context`: `ast.Load` or `ast.Store`."""
    nodes = (n for code in cells for n in code.nodes if isinstance(n, ast.Attribute | ast.Name))
    parts = (ast.unparse(n).partition(".") for n in nodes if isinstance(n.ctx, context))
    return {aliases[root] + dot + rest for root, dot, rest in parts if root in aliases}


def _list_library_names(
    instructor_cells: Iterable[_ParsedCell],
    all_cells: Iterable[_ParsedCell],
    aliases: dict[str, str],
) -> list[str]:
    """Return the qualified library names that the instructor reads and no cell assigns."""
    patched = _collect_qualified_names(all_cells, ast.Store, aliases)
    used = _collect_qualified_names(instructor_cells, ast.Load, aliases)
    dotted_names = [name for name in used if name.replace(".", "").isidentifier()]
    patched_prefixes = tuple(f"{name}." for name in patched)
    return sorted(name for name in dotted_names if not f"{name}.".startswith(patched_prefixes))
