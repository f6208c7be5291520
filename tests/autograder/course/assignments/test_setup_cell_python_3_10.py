"""A released notebook's code runs in Python 3.10, the oldest that a student may have."""

import json
import os
import shutil
import subprocess

import pytest

from autograder.course.assignments import papers
from autograder.course.assignments.source_notebook import fill_answers
from autograder.course.commands.release import release_assignment
from autograder.in_notebook.readback import describe_answer
from tests.autograder.course.helpers import (
    fill_cells,
    get_cell_sources,
    read_released_notebook,
    write_file,
)
from tests.autograder.parser.test_fields_commentary import EXAMPLES, get_step

EXERCISES = [
    "new-profile",
    "fleet-center",
    "one-iteration",
    "write-wcss",
    "choose-features",
    "center-and-wcss",
]
# Reads a notebook from stdin, and writes the text that each code cell displays, by its grade_id.
RUN_NOTEBOOK = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

assert sys.version_info[:2] == (3, 10), sys.version
shell, texts = InteractiveShell.instance(), {}
for cell in json.load(sys.stdin)["cells"]:
    if cell["cell_type"] == "code":
        with capture_output() as captured:
            result = shell.run_cell("".join(cell["source"]))
        result.raise_error()
        displayed = [output.data["text/plain"] for output in captured.outputs]
        texts[cell["metadata"]["nbgrader"]["grade_id"]] = "".join([*displayed, captured.stdout])
json.dump(texts, sys.stdout)
"""
# Reads a setup cell and [field, answer] pairs from stdin, and writes how each answer is parsed.
READ_ANSWERS = """
import json, sys

assert sys.version_info[:2] == (3, 10), sys.version
setup_cell, cases = json.load(sys.stdin)
exec(setup_cell, {})
from_json = sys.modules["_notebook_autograder.parser.fields"].Field.from_json
describe = sys.modules["_notebook_autograder.in_notebook.readback"].describe_answer
json.dump([describe(from_json(field), answer) for field, answer in cases], sys.stdout)
"""


@pytest.fixture
def python_3_10():
    executable = os.environ.get("RISKCLUST_PYTHON_3_10")
    if executable:  # a named interpreter that does not work is a failure, not a skip
        return executable
    executable = shutil.which("python3.10")
    probe = [executable, "-I", "-c", "import IPython, numpy"]
    if not executable or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("no python3.10 with IPython and numpy on PATH or in RISKCLUST_PYTHON_3_10")
    return executable


def run_script(python, script, data, directory):
    """Run `script` with `data` as JSON on stdin, and return the JSON that it writes."""
    process = subprocess.run(
        [python, "-I", "-c", script],
        input=json.dumps(data),
        capture_output=True,
        text=True,
        cwd=directory,
        env=os.environ | {"IPYTHONDIR": str(directory / "ipython")},
    )
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.mark.thorough
def test_released_notebook_runs_in_python_3_10(python_3_10, course_root, tmp_path):
    settings = f'title = "Homework"\nexercises = {json.dumps(EXERCISES)}\nper_student = true'
    write_file(course_root / "assignments/hw.toml", settings)
    release_assignment(course_root, "hw")
    paper = papers.load_release(course_root, "hw").get_paper("007")
    keys = {exercise: paper.get_question(exercise).key for exercise in EXERCISES}
    notebook = fill_answers(
        read_released_notebook(course_root, "hw"), paper.release.parts, "007", keys
    )
    typed = "# Question 6 (keep this line)\nn <- 1\ncenter = “(1, 0)”\nWCSS = n + 1"
    notebook = fill_cells(notebook, {"center-and-wcss-answer": typed})

    texts = run_script(python_3_10, RUN_NOTEBOOK, notebook, tmp_path)
    for exercise in EXERCISES:
        assert texts[f"{exercise}-show"].startswith(paper.get_question(exercise).prompt[:40])
        assert texts[f"{exercise}-answer"] == ""
        assert texts[f"{exercise}-check"].count("●") == len(paper.list_fields(exercise))
    assert texts["center-and-wcss-check"].split("**")[1::2] == ["1", "0", "2"]


@pytest.mark.thorough
def test_embedded_parser_matches_host_parser(python_3_10, course_root, tmp_path):
    write_file(
        course_root / "assignments/hw.toml", 'title = "Homework"\nexercises = ["fleet-center"]'
    )
    release_assignment(course_root, "hw")
    setup_cell = get_cell_sources(read_released_notebook(course_root, "hw"))["paper"]
    fields = {heading: get_step(heading).field for heading in EXAMPLES}
    cases = [(fields[heading], answer) for heading in EXAMPLES for answer in EXAMPLES[heading]]
    assert {field.kind for field, _ in cases} == {"numbers", "nearest", "partition", "choice"}

    data = [setup_cell, [[field.to_json(), answer] for field, answer in cases]]
    actual = run_script(python_3_10, READ_ANSWERS, data, tmp_path)
    assert actual == [list(describe_answer(field, answer)) for field, answer in cases]
