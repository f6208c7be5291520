"""Detection of the lines in an answer cell that neither the notebook nor the grader runs."""

import re

from autograder.parser.answer_cell import CellStatement

_START_OF_CODE = re.compile(r"(def|import|from|return)\b|[\w.]+[(\[]|\w+ *=")


def is_prose(statement: CellStatement) -> bool:
    """Return whether `statement` is neither an answer nor an attempt at Python."""
    text = statement.python
    return not (statement.name or statement.tree or "\n" in text or _START_OF_CODE.match(text))
