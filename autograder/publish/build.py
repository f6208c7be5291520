"""Executes a lesson's source to produce its notebook, slides and explorer recordings."""

import hashlib
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jupytext
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.paths import NOTEBOOKS
from autograder.publish.lessons import BuiltLesson, Lesson, Recording, StoredSlide
from autograder.publish.outputs import sanitize_outputs
from autograder.publish.slides import parse_slide
from riskclust.errors import UserError

CELL_TIMEOUT_SECONDS = 600
_EXPRESSION = re.compile(r"\{\{ (.+?) \}\}")
_EMBEDDED = re.compile(r"^\{\{ ((?:(?! \}\}).)+) \}\}[ \t]*$", re.MULTILINE)
_FENCED = re.compile(r"(```|\$\$).*?\1", re.DOTALL)
_CREATE_SCOPE_CODE = (
    "_scope = __import__('autograder.publish.kernel', fromlist=['']).LessonScope(globals())"
)
_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


class _LessonKernel:
    """A running kernel that executes a lesson's cells and expressions one at a time."""

    def __init__(self, client: NotebookClient, private_paths: list[Path]) -> None:
        self._client = client
        self._private_paths = private_paths
        self.run_code(_CREATE_SCOPE_CODE)

    def run_code(self, code: str) -> list[NotebookNode]:
        cell = self._client.nb.cells[0] = new_code_cell(code)
        self._client.execute_cell(cell, 0)
        return sanitize_outputs(cell.outputs, self._private_paths)

    def call_scope(self, method: str, *arguments: object) -> list[NotebookNode]:
        """Call `method` of the kernel's `LessonScope`, and return its outputs."""
        return self.run_code(f"_scope.{method}(*{arguments!r})")

    def substitute_expressions(self, markdown: str) -> str:
        """Replace each `{{ expression }}` in `markdown` with its value."""
        return _EXPRESSION.sub(
            lambda match: self.call_scope("display_inline", match[1])[-1].data["text/markdown"],
            markdown,
        )

    def build_slide(self, markdown: str) -> StoredSlide:
        slide: StoredSlide = []
        # Substitute inside fenced blocks first, so that they are never split.
        markdown = _FENCED.sub(lambda fenced: self.substitute_expressions(fenced[0]), markdown)
        for index, piece in enumerate(_EMBEDDED.split(markdown)):
            if index % 2:
                slide += self.call_scope("display_embedded", piece)
            elif piece.strip():
                text = self.substitute_expressions(piece)
                slide.append(new_output("display_data", {"text/markdown": text}))
        parse_slide(slide)  # validates the heading and the notes
        return slide


@contextmanager
def _start_kernel() -> Iterator[_LessonKernel]:
    """Start this interpreter's kernel in an empty directory, without user settings or progress."""
    import matplotlib.font_manager  # noqa: F401  (its first load anywhere writes to stderr)

    with tempfile.TemporaryDirectory() as temp_directory:
        env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"} | {
            "RISKCLUST_HOME": str(Path(temp_directory, ".riskclust")),
            "RISKCLUST_PROGRESS": "off",
            "IPYTHONDIR": temp_directory,
            "TQDM_DISABLE": "1",
            "PYTHONHASHSEED": "0",
        }
        private_paths = [Path(temp_directory), NOTEBOOKS.parent, Path(sys.prefix)]
        if data_directory := os.environ.get("RISKCLUST_DATA"):
            private_paths.append(Path(data_directory).resolve())
            env["RISKCLUST_DATA"] = str(private_paths[-1])
        client = NotebookClient(
            new_notebook(cells=[new_code_cell()]),
            km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
            timeout=CELL_TIMEOUT_SECONDS,
            allow_errors=True,  # `sanitize_outputs` reports them
            coalesce_streams=True,
            record_timing=False,
            extra_arguments=["--log-level=ERROR"],
        )
        with client.setup_kernel(cwd=temp_directory, env=env, cleanup_kc=True):
            yield _LessonKernel(client, private_paths)


def build_lesson(lesson: Lesson, *, all_frames: bool = True) -> BuiltLesson:
    """Execute `lesson` in a new kernel. Raise UserError, naming the cell, if one fails.

    If `all_frames` is false, record one frame per explorer: enough to detect a stale build.
    """
    source = jupytext.reads(lesson.source_path.read_text(encoding="utf-8"), fmt="py:percent")
    cells: list[NotebookNode] = []
    slides: list[StoredSlide] = []
    explorers: dict[str, Recording] = {}
    occurrences: Counter[str] = Counter()
    with _start_kernel() as kernel:
        for cell in source.cells:
            if not (cell_source := cell.source):
                continue
            try:
                if "slide" not in cell.metadata.get("tags", []):
                    occurrences[cell_source] += 1
                    cell.id = _compute_digest(f"{occurrences[cell_source]} {cell_source}")
                    cells.append(_execute_cell(cell, kernel))
                    picture = _find_result_picture(cell)
                    if picture and picture.metadata.get("interactive"):
                        [recorded] = kernel.call_scope("display_recording", all_frames)
                        explorers[cell.id] = recorded.data["application/json"]
                    elif picture and (narrow := kernel.call_scope("display_stacked_picture")):
                        picture.metadata.narrow = narrow[0].data["application/json"]
                elif cell.cell_type == "code":
                    kernel.call_scope("run_code", cell_source)
                else:
                    slides.append(kernel.build_slide(cell_source))
            except ValueError as error:
                first_line = cell_source.partition("\n")[0]
                raise UserError(
                    f"{lesson.source_path.name}, in the cell that starts {first_line!r}:\n{error}"
                ) from error
    _renumber_cells(cells)
    return BuiltLesson(new_notebook(cells=cells, metadata=_METADATA), slides, explorers)


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _execute_cell(cell: NotebookNode, kernel: _LessonKernel) -> NotebookNode:
    cell.metadata.pop("lines_to_next_cell", None)
    if cell.cell_type == "code":
        cell.outputs = kernel.run_code(cell.source)
        if "display" in cell.metadata.get("tags", []):
            cell.metadata.jupyter = {"source_hidden": True}
    else:
        cell.source = kernel.substitute_expressions(cell.source)
    return cell


def _find_result_picture(cell: NotebookNode) -> NotebookNode | None:
    for output in cell.get("outputs", []):
        if output.output_type == "execute_result" and "image/png" in output.data:
            return output
    return None


def _renumber_cells(cells: list[NotebookNode]) -> None:
    """Set consecutive execution counts, which exclude the build's own calls to the kernel."""
    code_cells = [cell for cell in cells if cell.cell_type == "code"]
    for count, cell in enumerate(code_cells, 1):
        for node in (cell, *cell.outputs):
            if "execution_count" in node:
                node.execution_count = count
