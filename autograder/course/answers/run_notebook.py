"""Analyzes a notebook statically, and runs it only if that does not determine every answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.course.answers.fetch import AnswerFetcher, build_read_request, iter_retry_requests
from autograder.course.answers.instructor_copy import CellRole, InstructorNotebook
from autograder.course.answers.rebuild import RebuiltCell, RebuiltNotebook, build_reference_notebook
from autograder.course.answers.requests import KernelRequest, execute_requests
from autograder.course.answers.static_analysis import VariableTracker
from autograder.course.assignments.papers import Paper
from autograder.course.sandbox.libraries import (
    COMPILED_KERNELS_MODULE,
    find_imported_libraries,
    is_fork_safe,
)
from autograder.course.sandbox.sandboxes import Sandbox
from autograder.course.sandbox.session import KernelReply
from autograder.in_notebook.notebook_format import ID_CELL, ID_FIELD, PAPER_CELL, STUDENT_ID
from autograder.in_notebook.prose import is_prose
from autograder.marking.function_step import FunctionStep
lazy from autograder.course.answers.protect import (  # it imports IPython
    ProtectedCells,
    protect_cells,
)

# An answer cell may call `paper.show`, and must not fail for it.
_PAPER_STUB_SOURCE = (
    "paper = type('Paper', (), dict.fromkeys(['show', 'check'], lambda *_: None))()"
)


@dataclass
class NotebookRun:
    """The requests that would run a notebook, with their replies once it has been run."""

    rebuilt: RebuiltNotebook
    requests: list[KernelRequest] = field(default_factory=list)
    cells: dict[RebuiltCell, KernelRequest] = field(default_factory=dict)
    fetchers: dict[str, AnswerFetcher] = field(default_factory=dict)  # by exercise
    student_id_request: KernelRequest | None = None
    probe: KernelRequest = field(default_factory=lambda: KernelRequest({"do": "probe_comparisons"}))
    has_run: bool = False

    def get_reply(self, cell: RebuiltCell) -> KernelReply:
        return self.cells[cell].reply if cell in self.cells else KernelReply()

    def can_use_path_fallback(self) -> bool:
        """Return whether a run with `redirect_paths` could have another result than this run."""
        uses_colab = any(cell.submitted and "google.colab" in cell.source for cell in self.cells)
        return uses_colab or any(request.reply.fallback_paths for request in self.requests)

    def needs_running(self) -> bool:
        return any(fetcher.needs_running() for fetcher in self.fetchers.values())


class NotebookRunner:
    """Plans and executes the runs of one notebook's submissions."""

    def __init__(self, original: InstructorNotebook) -> None:
        self.original = original
        self.use_event_loop = False  # whether every cell runs inside an event loop, as in Jupyter
        self._preload: list[str] = []  # modules that an earlier submission needed

    @cached_property
    def always_runs(self) -> bool:
        """Whether the notebook has nbgrader tests or functions to write, which require a run."""
        parts = self.original.parts
        has_functions = any(field.kind == "function" for part in parts for field in part.fields)
        has_tests = any(cell.role is CellRole.TEST for cell in self.original.cells)
        return not parts or has_functions or has_tests

    def plan_run(self, rebuilt: RebuiltNotebook, paper: Paper | None = None) -> NotebookRun:
        """Build the requests that run `rebuilt`, and that fetch its answers to any `paper`."""
        run = NotebookRun(rebuilt)
        if paper:
            _add_exercises(run, paper)
        else:
            for cell in rebuilt.cells:
                _add_cell(run, cell)
        return run

    def execute_run(
        self,
        run: NotebookRun,
        sandbox: Sandbox,
        files: Mapping[str, Path],
        is_reference: bool = False,
        redirect_paths: bool = False,
    ) -> None:
        """Execute the requests of `run`, with `files` in the kernel's working directory.

        With `is_reference`, the libraries that it loads are preloaded for later kernels. With
        `redirect_paths`, a path from the student's computer opens the file of that name.
        """
        if redirect_paths or self.use_event_loop:
            options = {"redirect_paths": redirect_paths, "use_event_loop": self.use_event_loop}
            run.requests.insert(0, KernelRequest({"do": "configure", **options}))
        for request in run.requests:
            if request.instructor_cell:
                request.message = self._protected.requests[request.instructor_cell]
        if any(cell.role is CellRole.TEST for cell in run.cells):
            run.requests.append(run.probe)
        libraries = find_imported_libraries(cell.source for cell in run.cells)
        modules = KernelRequest({"do": "list_modules"})
        if is_reference or "riskclust" in str(libraries):
            run.requests.append(modules)
        preloaded = [*libraries, *self._preload]
        execute_requests(
            run.requests,
            lambda: sandbox.open_session(files, self._protected.library_names, preloaded),
        )
        run.has_run = True
        loaded = modules.reply.value if isinstance(modules.reply.value, list) else []
        if is_reference:
            sandbox.prepare_kernels(list(filter(is_fork_safe, loaded)))
        elif COMPILED_KERNELS_MODULE in loaded:
            self._preload = [COMPILED_KERNELS_MODULE]

    def run_reference(self, sandbox: Sandbox, files: Mapping[str, Path]) -> NotebookRun:
        """Run the instructor's solution, and set `use_event_loop` if fewer cells fail with it."""
        run = self.plan_run(build_reference_notebook(self.original))
        self.execute_run(run, sandbox, files, is_reference=True)
        errors = _get_errors(run)
        uses_asyncio = any("asyncio" in cell.source for cell in run.cells)
        if any(uses_asyncio or "event loop" in message for message in errors):
            self.use_event_loop = True
            retry = self.plan_run(build_reference_notebook(self.original))
            self.execute_run(retry, sandbox, files)
            self.use_event_loop = len(_get_errors(retry)) < len(errors)
            return retry if self.use_event_loop else run
        return run

    @cached_property
    def _protected(self) -> ProtectedCells:
        return protect_cells(
            c for c in self.original.cells if c.role not in (CellRole.CHECK, CellRole.DISPLAY)
        )


def _get_errors(run: NotebookRun) -> list[str]:
    return [request.reply.message for request in run.cells.values() if request.reply.error]


def _add_exercises(run: NotebookRun, paper: Paper) -> None:
    """Add each cell, with the requests that fetch the answers between them."""
    parts = run.rebuilt.original.parts
    variables = VariableTracker(field.name for part in parts for field in part.fields)
    for part in parts:
        functions = [
            step for step in paper.get_question(part.id).steps if isinstance(step, FunctionStep)
        ]
        run.fetchers[part.id] = AnswerFetcher(part, functions, variables)
    headings = {
        fetcher.part.get_cell_name("question"): fetcher for fetcher in run.fetchers.values()
    }
    current = None
    for cell in run.rebuilt.cells:
        if cell.name in headings:
            current = headings[cell.name]
            run.requests += current.request_at_heading()
        elif cell.role is CellRole.CHECK and current:
            run.requests += current.request_at_check()
        elif cell.kind != "code" or (cell.role is CellRole.ANSWER and cell.is_blank):
            continue
        elif not cell.submitted:
            variables.track_cell("" if cell.role is CellRole.DISPLAY else cell.source, ())
            _add_cell(run, cell)
        else:
            fields = paper.list_fields(current.part.id) if current else [ID_FIELD]
            statements = variables.track_cell(
                cell.source, fields, any_case=cell.role is CellRole.ANSWER
            )
            _add_cell(run, cell, [s.python for s in statements if not is_prose(s)])
            if cell.name == ID_CELL:
                run.student_id_request = build_read_request([STUDENT_ID], variables)
                run.requests.append(run.student_id_request)
            elif current and cell.role is CellRole.ANSWER:
                current.code = [statement for statement in statements if not statement.name]
                run.requests += current.request_after_answer()
            elif current:
                run.requests += current.request_after_added_cell()
    for fetcher in run.fetchers.values():
        run.requests += fetcher.request_at_end()
    run.requests += iter_retry_requests(run.fetchers.values())


def _add_cell(run: NotebookRun, cell: RebuiltCell, statements: list[str] | None = None) -> None:
    """Add the requests that run a code cell. `statements` replace the student's source if given."""
    if cell.kind != "code":
        return
    instructor_cell = (
        cell.original if cell.role in (CellRole.LOCKED, CellRole.OPEN, CellRole.TEST) else None
    )
    if cell.submitted:
        message: dict[str, object] = {"do": "run_cell", "source": cell.source}
        if statements is not None:
            message = {"do": "run_statements", "statements": statements}
        student_request = KernelRequest(message, is_added_cell=cell.original is None)
        requests = [student_request]
        if instructor_cell:  # run the original if the student's edited copy fails
            requests.append(
                KernelRequest(
                    instructor_cell=instructor_cell, is_needed=lambda: student_request.reply.failed
                )
            )
    elif cell.role is CellRole.DISPLAY and cell.name == PAPER_CELL:
        requests = [KernelRequest({"do": "run_cell", "source": _PAPER_STUB_SOURCE})]
    elif instructor_cell:
        requests = [KernelRequest(instructor_cell=instructor_cell)]
    else:
        return
    run.cells[cell] = requests[0]
    run.requests += requests
