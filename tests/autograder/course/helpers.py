import json
import zipfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from autograder.cli import main
from autograder.course.lms.registry import parse_export
from riskclust.tables import Sheet

VERSION_1 = Path(__file__).parent / "version1"  # a course as the first release stored it

NAMES = ("One", "Two", "Three", "Four")

CLASS_LIST = """\
id,first name,last name,email
007,Student,One,one@example.edu
s2,Student,Two,two@example.edu
s3,Student,Three,
"""

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Risk profiles (12),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"One, Student",901,007,login1,A,4.00,,80.00
"Two, Student",902,s2,login2,A,,EX,
"Three, Student",903,s3,login3,A,3.50,7.00,70.00
"Student, Test",999,,abc,A,,,
"""

MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 41,Student One,one@example.edu,Submitted,,10.00,Yes,"Friday, 1 March 2030, 5:30 PM",-,
Participant 42,Student Two,two@example.edu,Submitted,,10.00,No,01/03/2030 17:30,-,Good
Participant 43,Student Three,three@example.edu,No submission,,10.00,Yes,-,-,
"""


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def parse_export_text(text):
    return parse_export(Sheet("export.csv", text.lstrip("\ufeff"), encoding="utf-8"))


def build_worksheet(*rows, extra_columns=""):
    """Return a Moodle worksheet for participants from 41. A row is (status, time, *extra cells)."""
    lines = [
        f"Identifier,Full name,Email address,Status,{extra_columns}Grade,Maximum Grade,"
        "Last modified (submission),Last modified (grade)"
    ]
    for number, (name, (status, time, *others)) in enumerate(zip(NAMES, rows, strict=False), 41):
        cells = [f"Participant {number}", f"Student {name}", f"{name.lower()}@example.edu", status]
        lines.append(",".join(f'"{cell}"' for cell in [*cells, *others, "", "10.00", time, "-"]))
    return "\n".join(lines) + "\n"


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else bytes(content))
    return path


def run_riskclust(directory, *arguments, fails=False):
    """Run the command in `directory`, and return its output."""
    with chdir(directory):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.output


def read_released_notebook(root, name):
    return json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())


def get_cell_sources(notebook):
    """Return the source of each nbgrader cell, by grade_id."""
    cells = [cell for cell in notebook["cells"] if "nbgrader" in cell["metadata"]]
    return {cell["metadata"]["nbgrader"]["grade_id"]: "".join(cell["source"]) for cell in cells}


def fill_cells(notebook, answers):
    """Return a copy of `notebook` with the sources in `answers`, which is keyed by grade_id."""
    assert answers.keys() <= get_cell_sources(notebook).keys()
    copy = json.loads(json.dumps(notebook))
    for cell in copy["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = answers.get(name, cell["source"])
    return copy


def submit_notebook(root, student, name, notebook):
    write_file(root / "submitted" / student / name / f"{name}.ipynb", json.dumps(notebook))
