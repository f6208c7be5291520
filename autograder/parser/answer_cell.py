"""Line-by-line parsing of a notebook's answer cell, which need not be Python. No code is run."""

import ast
import contextlib
import operator
import re
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any

from autograder.parser.fields import Field
from autograder.parser.json_values import MAX_CHARACTERS, AnswerParseError, is_blank

MAX_LINES = 500  # a longer cell is treated as code
_MAX_ANSWER_LINES = 30

_ANNOTATION = r":\s*(?:float|int|str|list|tuple|[a-z]+\.[A-Za-z]+)\b[^=]*="
_ASSIGNMENT = re.compile(rf"\s*(\w+)\s*(==?|＝|{_ANNOTATION}|:=?|<-)(.*)")
_ALTERNATIVE = re.compile(r"\s*or\b(?!\s*=)", re.IGNORECASE)
_BLOCK_START = re.compile(r"\s*(@|(async|class|def|for|if|match|try|while|with)\b)")
_STATEMENT = re.compile(r"\s*(print\(|(assert|import|return) |(def|for|if|while) .*:\s*$)")
_BLOCK_CONTINUATION = re.compile(r"\s|$|#|(elif|else|except|finally)\b")
_MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
_TIME_MAGIC = re.compile(r"^([ \t]*)%time +", re.MULTILINE)  # it runs the rest of its line
_QUOTES = '"“”„«»″＂'
_COMMENT = re.compile(rf"(?:^|(?<=[\s{_QUOTES}]))#(?![^{_QUOTES}]*\w[{_QUOTES}]\s*$).*")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_CODE_ONLY_NODES = (ast.Call, ast.Attribute, ast.Subscript, ast.comprehension, ast.JoinedStr)
_CONSTANT_CODE_NODES = (ast.List, ast.Tuple, ast.FloorDiv, ast.Mod, ast.IfExp)


@dataclass(frozen=True)
class CellStatement:
    """One typed answer, or one statement of code or other text."""

    python: str  # running it gives a typed answer's variable its value
    name: str = ""  # of the field that it answers, if it is typed
    value: Any = None
    tree: ast.Module | None = None  # of code; None if it is typed, or is not Python


def parse_cell(
    source: str,
    fields: Iterable[Field],
    known_names: Collection[str] = (),
    *,
    any_case: bool = True,
) -> list[CellStatement]:
    """Return the statements of `source`, omitting blanks that are unused or would erase an answer.

    `known_names` are the variables that earlier code has set; an answer that uses one is code. With
    `any_case`, `WCSS` answers the field `wcss` unless the cell also assigns `wcss`.
    """
    lines, known_names = textwrap.dedent(source).split("\n"), set(known_names)
    if len(lines) > MAX_LINES:
        return [CellStatement(source, tree=parse_python(source))]
    by_name = {field.name: field for field in fields if field.kind != "function"}
    lines = [part for line in lines for part in _split_answers(line, by_name)]
    typed_names = {m[1] for m in map(_ASSIGNMENT.fullmatch, lines) if m and _to_text([m[3]])}
    by_folded_name = {
        n.casefold(): field for n, field in by_name.items() if any_case and n not in typed_names
    }
    statements = []
    answered = set() if any_case else set(known_names)
    while lines:
        match = _ASSIGNMENT.fullmatch(lines[0])
        if match and match[2] == "==" and match[1] in answered:  # then it is a comparison
            match = None
        statement, line_count = None, 1
        if match and (field := by_name.get(match[1]) or by_folded_name.get(match[1].casefold())):
            statement, line_count = _parse_assignment(
                field, match[1], [match[3], *lines[1:]], by_name, known_names
            )
        elif lines[0].strip() and not lines[0].lstrip().startswith("#"):
            line_count = _count_statement_lines(lines)
            code = "\n".join(lines[:line_count]).strip()
            if (
                match
                and match[2] == "<-"
                and (match[1] not in known_names or match[3].startswith(" "))
            ):
                code = code.replace("<-", "=", 1)  # R's assignment, not a comparison
            statement = CellStatement(code, tree=parse_python(code))
        del lines[:line_count]
        if (
            statement
            and statement.tree
            and (parts := _split_statements(statement.python, statement.tree))
        ):
            lines[:0] = parts
        elif statement:
            statements.append(statement)
            names = {statement.name, *iter_assigned_names(statement.tree)}
            known_names |= names
            answered |= set() if statement.name and is_blank(statement.value) else names
    return statements


def iter_assigned_names(tree: ast.AST | None) -> Iterator[str]:
    """Yield the variables that `tree` may set or delete, and "*" for a star import."""
    for node in ast.iter_child_nodes(tree) if tree else ():
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif not isinstance(node, ast.comprehension):
            yield from iter_assigned_names(node)


@lru_cache(maxsize=512)  # many students submit the same lines
def parse_python(code: str) -> ast.Module | None:
    """Return the syntax tree of `code` with its magics removed, or None if it is not Python."""
    if len(code) <= 5 * MAX_CHARACTERS:
        with (
            warnings.catch_warnings(),
            contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        ):
            warnings.simplefilter("ignore")
            return ast.parse(_MAGIC.sub(r"\1pass", _TIME_MAGIC.sub(r"\1", code)))
    return None


def is_unassigned_text(statement: CellStatement) -> bool:
    """Return whether `statement` is prose or a literal that is assigned to no variable."""
    if not statement.tree:
        return not statement.name and not _BLOCK_START.match(statement.python)
    return all(
        isinstance(node, ast.Expr) and _try_literal(node.value) for node in statement.tree.body
    )


def can_parse(field: Field, answer: Any) -> bool:
    """Return whether `answer` parses for `field` and is not blank."""
    try:
        return field.parse_answer(answer) is not None
    except AnswerParseError:
        return False


def _parse_assignment(
    field: Field,
    typed_name: str,
    lines: list[str],
    fields: Mapping[str, Field],
    known_names: set[str],
) -> tuple[CellStatement | None, int]:
    """Parse the answer to `field` that starts `lines`. Return it with its line count.

    A Python literal takes precedence over the answer grammar, so that later code can use the value.
    The statement is None for a blank that nothing uses.
    """
    target = " = ".join(dict.fromkeys([field.name, typed_name]))
    length = _count_statement_lines([f"_ = {lines[0]}", *lines[1:]])
    python = "\n".join([f"{target} = {lines[0].strip()}", *lines[1:length]])
    tree = parse_python(python)
    value = getattr(tree.body[0], "value", None) if tree else None
    folded_fields = {name.casefold(): other for name, other in fields.items()}
    # The other variables that the statement assigns, as in `wcss = total = 0`.
    other_targets = set(iter_assigned_names(tree)) - {field.name, typed_name}
    if value and (
        _collect_variables(value) & known_names
        or any(_is_variable_used(n, lines[1:], folded_fields) for n in other_targets)
    ):
        return CellStatement(python, tree=tree), length
    if tree and len(tree.body) > 1 and other_targets & fields.keys():  # `center = 1, 0; wcss = 2`
        return CellStatement(python, tree=tree), length
    if alternatives := list(takewhile(_ALTERNATIVE.match, lines[length:])):  # "2", and then "or 3"
        text = _to_text([*lines[:length], *alternatives])
        return CellStatement(f"{target} = {text!r}", field.name, text), length + len(alternatives)
    literal = _try_literal(value) if tree and len(tree.body) == 1 else []
    # Any text parses as a written answer, so that is limited to one line.
    max_line_count = 1 if field.kind == "written" else _count_answer_lines(lines, folded_fields)
    typed = [
        (_to_text(lines[:line_count]), line_count) for line_count in range(max_line_count, 0, -1)
    ]
    candidates = [(constant, length) for constant in literal] + typed
    if all(
        other == candidates[0] for other in candidates
    ):  # the usual case, which needs no parsing
        chosen = candidates[0]
    elif parsable := next((pair for pair in candidates if can_parse(field, pair[0])), None):
        chosen = parsable
    elif literal and not re.search(r"\d,\d{3}\b", lines[0]):  # 2,667 is unlikely to be a tuple
        chosen = literal[0], length
    else:
        chosen = _to_text(lines[:length]), length
    is_code = (
        tree
        and value
        and not literal
        and (len(tree.body) > 1 or _is_computation(value, known_names))
    )
    if is_code and not can_parse(field, chosen[0]):
        return CellStatement(python, tree=tree), length
    answer, line_count = chosen
    is_placeholder = isinstance(answer, list) or (
        typed_name not in known_names
        and _is_variable_used(typed_name, lines[line_count:], folded_fields)
    )
    if is_blank(answer) and not is_placeholder:
        return None, line_count
    return CellStatement(f"{target} = {answer!r}", field.name, answer), line_count


def _split_answers(line: str, names: Collection[str]) -> list[str]:
    """Split a line that is not Python before each further answer that it assigns."""
    first = _ASSIGNMENT.match(line)
    if not first or "=" not in first[3] or first[1].casefold() not in map(str.casefold, names):
        return [line]
    other_names = "|".join(name for name in names if name.casefold() != first[1].casefold())
    parts = re.split(rf"[,;]?\s(?=(?:{other_names or '$^'})\s*=)", line, flags=re.IGNORECASE)
    is_unsplittable = parse_python(line.strip()) or any(
        part.count("(") != part.count(")") for part in parts
    )
    return [line] if is_unsplittable or "#" in line else parts


def _count_statement_lines(lines: Sequence[str]) -> int:
    """Return the line count of the first statement: if it is invalid, 1 or its whole block."""
    ends: Sequence[int] = range(1, min(len(lines), 4 * _MAX_ANSWER_LINES) + 1)
    if _BLOCK_START.match(lines[0]):
        ends = [
            end
            for end, line in enumerate([*lines[1:], "."], 1)
            if not _BLOCK_CONTINUATION.match(line)
        ]
    elif not re.search(r"""[(\[{\\]|'''|"{3}""", lines[0]):
        return 1
    parsable_ends = (
        end for end in ends[: _MAX_ANSWER_LINES * 4] if parse_python("\n".join(lines[:end]).strip())
    )
    return next(parsable_ends, ends[0])


def _count_answer_lines(lines: Sequence[str], folded_fields: Mapping[str, Field]) -> int:
    """Return the number of lines before the next blank line, other answer or code."""
    for count, line in enumerate(lines[1:_MAX_ANSWER_LINES], 1):
        match = _ASSIGNMENT.match(line)
        is_other_answer = match and match[1].casefold() in folded_fields
        if not _to_text([line]) or is_other_answer or _STATEMENT.match(line):
            return count
        if any(
            _is_variable_used(name, lines[count + 1 :], folded_fields)
            for name in iter_assigned_names(parse_python(line.strip()))
        ):
            return count
    return min(len(lines), _MAX_ANSWER_LINES)


def _is_variable_used(name: str, lines: Sequence[str], folded_fields: Mapping[str, Field]) -> bool:
    """Return whether code in `lines` reads `name`: `wcss = A + 1` does, `nearest = A` may not."""
    word = re.compile(rf"\b{re.escape(name)}\b(?!\s*=[^=])")
    for line in lines:
        if name not in line:
            continue
        match = _ASSIGNMENT.fullmatch(line)
        field = folded_fields.get(match[1].casefold()) if match else None
        is_typed_answer = match and field and can_parse(field, _to_text([match[3]]))
        if not is_typed_answer and word.search(re.sub(r"\".*?\"|“.*?”|#.*", "", line)):
            return True
    return False


def _split_statements(code: str, tree: ast.Module) -> list[str]:
    """Return the statements that semicolons join in `code`, or [] if there is only one."""
    has_several = len(tree.body) > 1 and not _MAGIC.search(code)
    return [ast.unparse(node) for node in tree.body] if has_several else []


def _to_text(lines: Sequence[str]) -> str:
    """Join `lines` without their comments and quotation marks."""
    stripped = (re.sub(f"[{_QUOTES}]", " ", _COMMENT.sub("", line)) for line in lines)
    return "\n".join(line.strip().strip("'‘’`").strip() for line in stripped).strip()


def _collect_variables(expression: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}


def _is_computation(expression: ast.AST, known_names: set[str]) -> bool:
    """Return whether `expression` is intended as code: `f(2)` is, `2 or 3` and `unsure` are not."""
    nodes = list(ast.walk(expression))
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    if any(map(_try_literal, called)):  # as in `3 (2)`, which could only raise
        return False
    if any(isinstance(node, _CODE_ONLY_NODES) for node in nodes):
        return True
    if _collect_variables(expression):
        return "*" in known_names
    return any(isinstance(node, _CONSTANT_CODE_NODES) for node in nodes)


def _try_literal(expression: ast.AST | None) -> list[Any]:
    """Return `[value]` if `expression` has only literals and arithmetic, and otherwise `[]`."""
    try:
        return [_evaluate_node(expression)]
    except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
        return []


def _evaluate_node(node: ast.AST | None) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        container_type = {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)]
        return container_type(map(_evaluate_node, node.elts))
    if isinstance(node, ast.Dict):
        return dict(
            zip(map(_evaluate_node, node.keys), map(_evaluate_node, node.values), strict=True)
        )
    if not isinstance(node, ast.BinOp | ast.UnaryOp):
        raise TypeError
    operands = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.operand,)
    operation = _OPERATORS[type(node.op)]
    numbers = [_evaluate_node(operand) for operand in operands]
    if not all(type(number) in (int, float) for number in numbers):
        raise TypeError
    if not abs(operation(*map(float, numbers))) < 1e300:  # bounds the cost of integer arithmetic
        raise OverflowError
    return operation(*numbers)
