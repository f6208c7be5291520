"""The names and encodings that a released notebook and the grader share.

Notebooks embed this module, and notebooks that are already released store these values.
"""

import base64
import hashlib
import json
import lzma
import re
from collections.abc import Iterable
from typing import Any

from autograder.in_notebook.ids import normalize_id
from autograder.parser.fields import WrittenField

VERSION = 2  # format 1 has no `written`, and its notebook imports riskclust

EXAMPLE_ID = "example"  # the id that opens the exercises' own numbers, for an instructor to try
STUDENT_ID = "student_id"  # the name of the notebook's variable
ID_FIELD = WrittenField(name=STUDENT_ID, label="Your student id")  # so that 007 is read as typed
INTRO_CELL, ID_CELL, PAPER_CELL = "intro", "student-id", "paper"
RUBRIC_PREFIX = "**Rubric:"  # how a rubric starts: nbgrader clears the metadata that could label it

ASSIGNMENT_KEY = "riskclust_assignment"  # in the metadata of a released notebook's first cell
EDITION_PREFIX = "# Edition "
_EDITION_LINE = re.compile(rf"^{EDITION_PREFIX}([0-9a-f]{{8}})$", re.MULTILINE)


def hash_student_id(assignment: str, student_id: str) -> str:
    """Return the hash that replaces `student_id` in a notebook, which must not list the class."""
    return hashlib.sha256(f"{assignment}\n{normalize_id(student_id)}".encode()).hexdigest()[:12]


def make_cell_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:8]


def format_answer_marker(number: int) -> str:
    """Return an answer cell's first line, which identifies it if the editor sends no cell id."""
    return f"# Question {number} (keep this line)"


def pack_paper(
    assignment: str,
    versions: dict[str, list[dict[str, Any]]],
    version_indexes: dict[str, list[int]],
    written_ids: list[str],
) -> str:
    """Serialize a notebook's questions as JSON, compressed with xz, in URL-safe base64.

    `versions` is keyed by exercise id. `version_indexes` is keyed by `hash_student_id`, and holds
    an index into each exercise's versions.
    """
    contents = {
        "version": VERSION,
        "assignment": assignment,
        "exercises": versions,
        "papers": version_indexes,
        "written": written_ids,
    }
    data = json.dumps(contents, ensure_ascii=False).encode()
    return base64.urlsafe_b64encode(lzma.compress(data)).decode()


def unpack_paper(packed: str) -> dict[str, Any]:
    return dict(json.loads(lzma.decompress(base64.urlsafe_b64decode(packed))))


def find_edition(sources: Iterable[str]) -> str:
    """Return the edition in a notebook's setup cell, or "" if that cell is missing."""
    for source in sources:
        if match := _EDITION_LINE.search(source):
            return match[1]
    return ""
