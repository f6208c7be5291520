"""notebooks/assignments/ holds what students get. To rebuild it, run this file as a module."""

import base64
import json
import lzma
import shutil
import tempfile
from pathlib import Path

import pytest

from autograder.course.commands.init import STARTER_DIRECTORY, create_course
from autograder.course.commands.release import release_assignment
from autograder.in_notebook.notebook_format import unpack_paper
from autograder.paths import NOTEBOOKS
from tests.autograder.course.helpers import get_cell_sources

REBUILD = "python -m tests.autograder.course.test_student_versions"
NAMES = sorted(path.stem for path in STARTER_DIRECTORY.glob("assignments/*.toml"))


def read_comparable_cells(path):
    """Return each cell's text, with the setup cell unpacked: compressors and PNG encoders vary."""
    cells = get_cell_sources(json.loads(path.read_bytes()))
    cells = {name: text.partition("data:image/png")[0] for name, text in cells.items()}
    script = lzma.decompress(base64.b64decode(cells["paper"].split("'")[1]))
    return cells | {"paper": unpack_paper(cells["paper"].split('"')[1]), "reader": script}


@pytest.mark.parametrize("name", NAMES)
def test_committed_notebook_is_current(course_root, name):
    fresh, _ = release_assignment(course_root, name)
    committed = NOTEBOOKS / "assignments" / fresh.name
    if read_comparable_cells(committed) != read_comparable_cells(fresh):  # a diff takes a minute
        pytest.fail(f"{fresh.name} is stale. Run: {REBUILD}", pytrace=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        create_course(Path(directory))
        for name in NAMES:
            shutil.copy(release_assignment(Path(directory), name)[0], NOTEBOOKS / "assignments")
