"""Finds lost marks that could be due to the grader's environment, and not to the student's work.

The grader has other files and packages than the student, no network and no keyboard, and it runs
each cell once, from the top. A failure of that kind is traced through the variables that it left
unset, so that only the questions which depend on it go to review.
"""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from autograder.course.answers.fetch import AnswerFetcher
from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.answers.notebook_file import SubmittedCell
from autograder.course.answers.rebuild import RebuiltCell, find_defined_names
from autograder.course.answers.run_notebook import NotebookRun
from autograder.course.answers.sections import GradedSection
from autograder.course.sandbox.session import KernelReply, replace_invalid_unicode
from autograder.parser.answer_cell import iter_assigned_names, parse_python
from autograder.parser.json_values import format_code_span

_NETWORK_ERROR = re.compile(r"(URL|HTTP|Connect\w*|SSL|Proxy)Error|gaierror|\w*Timeout$")
_FILE_ERROR = re.compile(r"(FileNotFound|Permission|NotADirectory|SameFile|OS|Operational)Error")
_IMPORT_ERROR = re.compile(r"(ModuleNotFound|Import)Error")
_UNDEFINED_NAME = re.compile(r"name '(\w+)' is not defined")
_LOADS_VARIABLES = re.compile(r"%(run|store)\b|\bexec\(")
_R_ASSIGNMENT = re.compile(r"^\s*[\w.]+\s*<-", re.MULTILINE)
_POWER_OPERATOR = re.compile(r"^[^#\"'\n]*[\w)\]] *\^ *[\w(-]", re.MULTILINE)
_R_FUNCTIONS = {*dir(math), "c", "ln", "mean", "median", "sd", "var", "length", "rep", "seq"}


def explain_environment_error(reply: KernelReply, assignment: str) -> str:
    """Return what the grader lacks and how to provide it, or "" if `reply` has another cause."""
    is_denied_socket = reply.error == "PermissionError" and "'" not in reply.message  # no path
    if is_denied_socket or _NETWORK_ERROR.match(reply.error):
        return f"Confined code has no network: put the data in source/{assignment}/."
    if _FILE_ERROR.match(reply.error):
        return (
            f"Cells run in a copy of source/{assignment}/, and cannot rely on a file outside it: "
            "put the file there, or a symbolic link to it, and open it by a relative path."
        )
    if _IMPORT_ERROR.match(reply.error):
        return "Install the package in the Python that runs riskclust."
    if reply.error == "AttributeError" and reply.message.startswith("'Shell' object"):
        return (
            "Cells run in IPython with no Jupyter kernel or front end, so `get_ipython()` lacks "
            "that attribute: rewrite the cell without it."
        )
    if reply.error == "RuntimeError" and "event loop" in reply.message:
        return "Use `await` at the top level of the cell, which runs it in an event loop."
    return ""


class EnvironmentAnalysis:
    """Explains the lost marks of one run. `reference_replies` are those of the solution's run."""

    def __init__(
        self, run: NotebookRun, reference_replies: Mapping[InstructorCell, KernelReply]
    ) -> None:
        self._run = run
        self._cells = [cell for cell in run.rebuilt.cells if cell.kind == "code"]
        self._indexes = {cell: index for index, cell in enumerate(self._cells)}
        self._expected_paths = {p for r in reference_replies.values() for p in r.missing_paths}

    def explain_test(self, section: GradedSection) -> str:
        """Return a possible environmental cause of a test's lost marks, or an empty string."""
        test, reply = section.rebuilt, self._run.get_reply(section.rebuilt)
        saved = self._run.rebuilt.saved_cells.get(test.name)
        affected = self._trace_failures(test)
        used_names = ["*", _get_undefined_name(reply), *re.findall(r"\w+", test.source)]
        causes = [
            *map(self._explain_cell, section.answers),
            *(affected.get(name, "") for name in used_names),
            self._explain_reply(reply, test, saved),
            *(
                f"{format_code_span(name)}, which students edit, was not handed in."
                for name in self._run.rebuilt.unsubmitted_files
            ),
        ]
        if _is_new_failure(reply, saved) and _is_failure_in_released_code(section.cell, reply):
            causes.append(
                f"The test {reply.failure_message}, and it did not in the saved notebook."
            )
        return next(filter(None, causes), "")

    def explain_exercise(
        self, section: GradedSection, fetcher: AnswerFetcher, names: Collection[str]
    ) -> str:
        """Return a possible environmental cause of the wrong answers in `names`, or ""."""
        affected = self._trace_failures(section.rebuilt)
        causes = [affected.get(name, "") for name in ("*", *names)]
        for call in fetcher.replies:
            for reply in (call, *_iter_raised_errors(call)):
                causes.append(self._explain_reply(reply, section.rebuilt))
                causes.append(affected.get(_get_undefined_name(reply), ""))
        if any(cell.kind == "code" and self._has_r_syntax(cell) for cell in section.work):
            causes.append("The code may be written in R, and it was run as Python.")
        return next(filter(None, causes), "")

    def _trace_failures(self, last_cell: RebuiltCell) -> dict[str, str]:
        """Return the cause for each variable that depends on a failure above `last_cell`.

        The key "*" stands for every variable.
        """
        affected: dict[str, str] = {}
        for cell in self._cells[: self._indexes[last_cell]]:
            reply = self._run.get_reply(cell)
            cause = self._explain_cell(cell) or affected.get(_get_undefined_name(reply), "")
            if not (cause or affected):
                continue
            if cause and _LOADS_VARIABLES.search(cell.source):
                affected["*"] = cause
            lines = [line.strip() for line in cell.source.split("\n")]
            is_located = reply.code and reply.code in lines and not reply.missing_paths
            failed_line = lines.index(reply.code) + 1 if is_located else 0
            for statement in _analyze_statements(cell.source):
                affected_inputs = statement.read & affected.keys()
                inherited = affected[min(affected_inputs)] if affected_inputs else ""
                if inherited and reply.failed and not cause:  # the rest of the cell did not run
                    cause, failed_line = inherited, 0
                was_skipped = cause and statement.end_line >= failed_line
                if statement_cause := cause if was_skipped else inherited:
                    affected |= dict.fromkeys(statement.bound | statement.mutated, statement_cause)
                else:
                    for name in statement.bound:
                        affected.pop(name, None)
        return affected

    def _explain_cell(self, cell: RebuiltCell) -> str:
        reply = self._run.get_reply(cell)
        if cause := self._explain_reply(reply, cell, cell.submitted):
            return cause
        if _is_new_failure(reply, cell.submitted):
            return f"A cell {reply.failure_message}, and it did not in the saved notebook."
        return ""

    def _explain_reply(
        self, reply: KernelReply, cell: RebuiltCell, saved: SubmittedCell | None = None
    ) -> str:
        saved_errors = saved.saved_errors if saved else ()
        paths = [path for path in reply.missing_paths if path not in self._expected_paths]
        if paths and "FileNotFoundError" not in saved_errors:
            return (
                f"The code uses the path {format_code_span(paths[0], 200)}, which the grader lacks."
            )
        if not reply.error or reply.error in saved_errors:
            return ""
        # A test's own `open` fails if the student did not write a file, which is their error.
        in_student_code = cell.submitted or reply.code or cell.role is CellRole.CHECK
        is_import = _IMPORT_ERROR.match(reply.error)  # as for a module that was not submitted
        if is_import or (in_student_code and explain_environment_error(reply, assignment="")):
            return f"The code {reply.failure_message}."
        name = _get_undefined_name(reply)
        # A test's missing name is an answer left out, even if a later answer reuses that name.
        later_cells = (
            other
            for other in (self._binding_cells.get(name, []) if name else [])
            if self._indexes[other] > self._indexes[cell]
            and (in_student_code or not other.original)
        )
        if any(later_cells):
            return (
                f"{format_code_span(name)} is set only in a later cell, which may have run first."
            )
        return ""

    @cached_property
    def _binding_cells(self) -> dict[str, list[RebuiltCell]]:
        """The cells that set each variable."""
        cells = defaultdict(list)
        for cell in self._cells:
            for name in set().union(*(s.bound for s in _analyze_statements(cell.source))):
                cells[name].append(cell)
        return cells

    def _has_r_syntax(self, cell: RebuiltCell) -> bool:
        has_operator = _R_ASSIGNMENT.search(cell.source) or _POWER_OPERATOR.search(cell.source)
        return bool(has_operator) or _get_undefined_name(self._run.get_reply(cell)) in _R_FUNCTIONS


def _get_undefined_name(reply: KernelReply) -> str:
    match = _UNDEFINED_NAME.search(reply.message) if reply.error == "NameError" else None
    return match[1] if match else ""


def _is_new_failure(reply: KernelReply, saved: SubmittedCell | None) -> bool:
    """Return whether a cell fails here in a way that it did not when the student ran it."""
    if not (reply.failed and saved and saved.was_executed):
        return False
    return not saved.saved_errors if reply.stop_message else reply.error not in saved.saved_errors


def _is_failure_in_released_code(test: InstructorCell, reply: KernelReply) -> bool:
    """Return whether the failing line is in the student's copy of `test`, and so is not hidden."""
    lines = test.source.strip("\n").split("\n")
    released = iter(test.released.strip("\n").split("\n"))
    expected, is_released = next(released, None), []
    for line in lines:  # the released lines are a subsequence of the source's
        is_released.append(line == expected)
        expected = next(released, None) if line == expected else expected
    return all(is_released[reply.line - 1 : reply.line] if reply.line else is_released)


def _iter_raised_errors(reply: KernelReply) -> Iterator[KernelReply]:
    """Yield the exceptions in the reply to a function's calls, each as a reply of its own."""
    for trial in reply.value.values() if isinstance(reply.value, dict) else ():
        calls = trial.get("calls") if isinstance(trial, dict) else None
        for call in calls if isinstance(calls, list) else ():
            if isinstance(call, dict) and "raised" in call:
                error, _, message = replace_invalid_unicode(str(call["raised"])).partition(": ")
                yield KernelReply(error=error[:80], message=message[:200])


class _StatementNames(NamedTuple):
    """The variables that one top-level statement uses."""

    end_line: float
    read: set[str]
    bound: set[str]
    mutated: set[str]


@lru_cache(maxsize=512)
def _analyze_statements(source: str) -> list[_StatementNames]:
    """Return the variables that each top-level statement of `source` reads, binds and mutates."""
    if not (tree := parse_python(source)):  # an answer cell need not be Python
        bound = find_defined_names([source.replace("<-", "=")])
        return [_StatementNames(math.inf, set(re.findall(r"\w+", source)), bound, set())]
    statements = []
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        read = {name.id for name in names if isinstance(name.ctx, ast.Load) or name in updated}
        bound = set(iter_assigned_names(ast.Module([statement], [])))
        mutated = set(filter(None, map(_get_mutated_name, nodes)))
        statements.append(_StatementNames(statement.end_lineno or 0, read, bound, mutated))
    return statements


def _get_mutated_name(node: ast.AST) -> str:
    """Return `x` for `x[i] = v`, `x.a = v` and a statement such as `x.append(v)`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return name
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return next((n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)), "")
    return ""
