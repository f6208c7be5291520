"""A course stored by release 0.4.0, and the results that 0.4.0 gave for it. Neither is remade.

The students `open.NN`, `settled.NN` and `cleared.NN` handed in the same kind of work. The first is
still under review, so its expected reason describes the case. The second was settled by command.
The third's flag was cleared in the formgrader, mostly after the last command had run.

hw      a shared paper from Canvas, with disputes, resubmissions and a marker's draft
quiz    per-student papers from Moodle, with its statuses and a batch acceptance
team    Canvas groups, misfiled work, and an instructor's exercise reworded after its release
dated   a due date with no UTC offset
laptop  computed answers, graded where code cannot be confined
code    computed answers and a function, which were run
lab     an ordinary nbgrader assignment with a due date, a timeout and tampering
"""

import json
import re
import subprocess
import sys
import urllib.request

import pytest

from tests.autograder.course.grading.helpers import needs_confinement
from tests.stored.command_runner import (
    FIXTURE_DIRECTORY,
    extract_course,
    read_table,
    read_upload,
    start_runner,
)

ARCHIVE_NAME = "course-2-release-0.4.tar.xz"
WEIGHTS = {"hw": 30, "quiz": 20, "team": 10, "code": 10, "laptop": 5, "lab": 20, "dated": 5}
NO_SANDBOX = {"RISKCLUST_CANNOT_CONFINE": "that needs Linux"}


@pytest.fixture(scope="module")
def run():
    with start_runner() as run_command:
        yield run_command


@pytest.fixture(scope="module")
def expected():
    return json.loads((FIXTURE_DIRECTORY / "course-2-release-0.4.json").read_bytes())


@pytest.fixture(scope="module")
def shared_course(tmp_path_factory):
    """One copy, in which each test changes a different assignment."""
    return extract_course(ARCHIVE_NAME, tmp_path_factory.mktemp("course"))


def get_environment(name):
    return NO_SANDBOX if name == "laptop" else {}


def mask_code_digest(text):
    """One reason quotes a digest, which in release 0.4.0 covered the package's source."""
    return re.sub(r"\(to [0-9a-f]{6}\)", "(to DIGEST)", text)


def list_reviews(run, course_directory, name):
    """Return the lines `STUDENT: REASON` of `riskclust settle`, which grades nobody."""
    output = run(course_directory, "settle", name, **get_environment(name))
    return sorted(re.findall(r"^  (\S+: .*)", mask_code_digest(output), re.MULTILINE))


def regrade(run, course_directory, name):
    """Grade everyone again, and return the table's rows for submitted work, and the upload."""
    run(course_directory, "grade", name, "--force", "--lms-unchanged", **get_environment(name))
    rows = {
        student: [mask_code_digest(cell) for cell in row.values()]
        for student, row in read_table(course_directory, name).items()
        if row["status"] != "missing"
    }
    return {"rows": rows, "upload": read_upload(course_directory, name)}


def compute_totals(run, course_directory):
    """Return each student's row, without the status and note, which depend on today's date."""
    weights = [f"--weight={name}={weight}" for name, weight in WEIGHTS.items()]
    run(course_directory, "totals", *weights, "--drop-lowest=1", "--keep=hw", **NO_SANDBOX)
    columns = [*WEIGHTS, "total", "max_total", "percent"]
    rows = read_table(course_directory, "totals")
    return {student: ",".join(map(row.get, columns)) for student, row in rows.items()}


@pytest.mark.parametrize("name", ["hw", "quiz", "team", "dated", "laptop"])
def test_reviews_table_and_upload_equal_those_of_release_0_4(run, shared_course, expected, name):
    decision_files = {p: p.read_bytes() for p in shared_course.glob(f"decisions/{name}/*.jsonl")}

    assert list_reviews(run, shared_course, name) == expected[name]["reviews"]
    actual = regrade(run, shared_course, name)

    assert actual["rows"] == expected[name]["rows"]
    assert actual["upload"] == expected[name]["upload"]
    assert list_reviews(run, shared_course, name) == expected[name]["reviews"]
    assert {path: path.read_bytes() for path in decision_files} == decision_files


@pytest.mark.thorough
@needs_confinement
def test_whole_course_and_totals_equal_those_of_release_0_4(run, tmp_path, expected):
    """Unlike the test above, `grade` is the first command to open each assignment."""
    extract_course(ARCHIVE_NAME, tmp_path / "graded")
    extract_course(ARCHIVE_NAME, tmp_path / "listed")
    for name in WEIGHTS:
        reviews = list_reviews(run, tmp_path / "listed", name)
        assert {"reviews": reviews, **regrade(run, tmp_path / "graded", name)} == expected[name]
    assert compute_totals(run, tmp_path / "graded") == expected["totals"]
    assert "Typed in the formgrader." in read_feedback(tmp_path / "graded", "right", "hw")
    assert "Give the number alone." in read_feedback(tmp_path / "graded", "open.11", "quiz")


def read_feedback(course_directory, student, name):
    return (course_directory / f"feedback/{student}/{name}/{name}.html").read_text(encoding="utf-8")


@pytest.mark.thorough
def test_marking_screen_restores_draft_of_release_0_4(tmp_path):
    extract_course(ARCHIVE_NAME, tmp_path)
    [draft_path] = tmp_path.glob("grades/records/.drafts/hw/*.json")
    page = "/".join(json.loads(draft_path.read_bytes())["place"])
    message = json.dumps({"action": "refresh", "window": "new", "page": page}).encode()
    command = [sys.executable, "-u", "-m", "autograder", "review", "hw", "--no-launch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if "token=" in word)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(url, message) as response:
                view = json.load(response)
        finally:
            server.kill()
    assert view["page"] == page
    assert "Half a thought about exposure" in json.dumps(view)
