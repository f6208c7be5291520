"""Replay of a lesson's saved outputs when its public data cannot be fetched.

Running a cell erases its output. So without the data, later cells display their saved outputs.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from IPython import get_ipython
from IPython.display import display

from autograder.paths import NOTEBOOKS
from riskclust.datasets import DataUnavailable

_NOTICE = (
    "\n\nUntil then, the cells below show their saved results, and any that you change will not "
    "run. The checks still work. When you have the file, run all the cells again."
)


class _ReplayTransformer:
    """An IPython input transformer that replaces a lesson's cells with their saved outputs."""

    def __init__(self, lesson: str) -> None:
        cells = json.loads((NOTEBOOKS / f"{lesson}.ipynb").read_text(encoding="utf-8"))["cells"]
        code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
        loading_index = next(
            i
            for i, cell in enumerate(code_cells)
            if "real-data" in cell["metadata"].get("tags", [])
        )
        self._outputs = {
            "".join(cell["source"]).strip(): cell["outputs"]
            for cell in code_cells[loading_index + 1 :]
        }

    def __call__(self, lines: list[str]) -> list[str]:
        source = "".join(lines).strip()
        if source not in self._outputs or source.startswith("practice("):
            return lines
        return [
            f"__import__('importlib').import_module({__name__!r}).display_saved_outputs({source!r})\n"
        ]

    def display_outputs(self, source: str) -> None:
        for output in self._outputs[source]:
            data = output.get("data") or {"text/plain": output["text"]}
            joined = {mime_type: "".join(lines) for mime_type, lines in data.items()}
            display(joined, metadata=output.get("metadata"), raw=True)


def display_saved_outputs(source: str) -> None:
    """Display the outputs that the cell with this `source` had when the lesson was built."""
    for transformer in get_ipython().input_transformers_cleanup:
        if isinstance(transformer, _ReplayTransformer):
            transformer.display_outputs(source)


@contextmanager
def or_saved_results(lesson: str) -> Iterator[None]:
    """Load data in this block. If they are unavailable, print why and replay `lesson` from here."""
    shell = get_ipython()
    transformers = shell.input_transformers_cleanup if shell else []
    transformers[:] = [
        transformer
        for transformer in transformers
        if not isinstance(transformer, _ReplayTransformer)
    ]
    try:
        yield
    except DataUnavailable as error:
        if not shell:
            raise
        transformers.insert(0, _ReplayTransformer(lesson))
        print(f"{error}{_NOTICE}")
