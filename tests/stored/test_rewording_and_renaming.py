"""Rewording every message and renaming every stored attribute changes no status, mark or file.

The same commands run on copies of each course with the package as it is, and with a mutated copy.
"""

import json
import re
import shutil
import zipfile

import pytest

from tests.autograder.course.grading.helpers import needs_confinement
from tests.stored.command_runner import (
    FIXTURE_DIRECTORY,
    extract_course,
    read_table,
    read_upload,
    start_runner,
)
from tests.stored.mutation import list_loaded_classes, make_renamed_copy, make_reworded_copy
from tests.stored.test_release_0_4 import ARCHIVE_NAME, WEIGHTS, get_environment

pytestmark = [pytest.mark.thorough, needs_confinement]

ASSIGNMENTS = {
    "format-1": ["hw"],
    "release-0.3": ["hw1", "hw2", "hw3"],
    "release-0.4": ["hw", "quiz", "team", "dated", "laptop"],  # `current` has its other two
    "current": ["bank", "personal", *WEIGHTS],
}
PERSONAL_EXERCISES = ["tie", "choose-features", "spot-leak", "scaling-statements", "fee"]
SLOW_EXERCISES = re.compile("write-|portfolio-(scale|clusters)|read-")  # they run code or draw
EXERCISE_STRIDE = 4  # of the other exercises; releasing them all takes several seconds more
# These hold digests of the package's source, and only decide what is computed again.
CACHE_FILES = re.compile(r"/\.last/|\.lock$|__pycache__|^gradebook\.db")
# These hold no text for display, so rewording must not change them either.
DATA_FILES = re.compile(r"^(decisions|papers|grades/lms)/|/\.download\.json$|^roster\.json$")
# Digests of the package's source, random ids, the time of the run, 1.0 in place of 1, and the
# note beside a decision, which is only displayed.
VOLATILE_VALUES = re.compile(
    rb'"fingerprint": ?"\w+|"(id|work)": "\w{8}"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*'
    rb'|(?<=\d)\.0(?=,)|(?<="why": ")[^"]*'
)
OPTION = re.compile(r"\*\*([A-Z])\.\*\* (.*)")


def add_assignment(run, course_directory, name, exercises, settings=""):
    """Release the assignment, and return the notebook that earns `right` full marks."""
    text = f'title = "{name}"\nexercises = {json.dumps(exercises)}\n{settings}'
    (course_directory / f"assignments/{name}.toml").write_text(text, encoding="utf-8")
    run(course_directory, "release", name)
    run(course_directory, "solve", name, "--student=right")
    return json.loads((course_directory / f"solutions/right/{name}.ipynb").read_bytes())


def quote_options(notebook):
    """Return a copy in which each exercise with one choice is answered by the option's text."""
    copy, options = json.loads(json.dumps(notebook)), []
    for cell in copy["cells"]:
        source, name = "".join(cell["source"]), cell["metadata"].get("nbgrader", {}).get("grade_id")
        if str(name).endswith("-question"):
            options = OPTION.findall(source)
        elif str(name).endswith("-answer") and len(options) == len(dict(options)):
            for letter, text in options:
                source = source.replace(f'= "{letter}"', f"= {text!r}")
            cell["source"] = source
    assert copy != notebook
    return copy


def write_download(course_directory, name, notebooks):
    """Write Canvas's zip. `notebooks` is by user id: 900 is `right`, and 901 is `open.01`."""
    with zipfile.ZipFile(course_directory / f"{name}.zip", "w") as archive:
        for user_id, notebook in notebooks.items():
            archive.writestr(f"name_{user_id}_7{user_id}_{name}.ipynb", json.dumps(notebook))


def make_current_course(run, course_directory):
    """Settle the open reviews of release 0.4.0's course, and release two more assignments."""
    extract_course(ARCHIVE_NAME, course_directory)
    for name in WEIGHTS:
        run(course_directory, "grade", name, **get_environment(name))
        run(course_directory, "settle", name, "--reason=.", **get_environment(name))

    exercises = re.findall(r"^  (\S+) ", run(course_directory, "exercises"), re.MULTILINE)
    exercises = [id_ for id_ in exercises if not SLOW_EXERCISES.match(id_)]
    assert len(exercises) > 80
    notebook = add_assignment(run, course_directory, "bank", exercises[::EXERCISE_STRIDE])
    write_download(course_directory, "bank", {900: notebook, 901: quote_options(notebook)})
    run(course_directory, "grade", "bank", "bank.zip")

    settings = "per_student = true\n"
    notebook = add_assignment(run, course_directory, "personal", PERSONAL_EXERCISES, settings)
    write_download(course_directory, "personal", dict.fromkeys([900, 901, 902, 801], notebook))
    run(course_directory, "grade", "personal", "personal.zip")
    run(course_directory, "settle", "personal", "--student=settled.01")
    run(course_directory, "settle", "personal", "--student=canvas-801")
    write_download(course_directory, "personal", dict.fromkeys([903, 802], notebook))


def run_commands(run, original_directory, target_directory):
    """Grade a copy of each course. In the current one, first import work and make decisions."""
    shutil.copytree(original_directory, target_directory)
    current = target_directory / "current"
    run(current, "grade", "personal", "personal.zip")
    run(current, "settle", "personal", "--student=cleared.01")
    run(current, "settle", "personal", "--student=canvas-802")
    run(current, "mark", "personal", "fee", 1, "--student=open.01")
    run(current, "solve", "personal", "--student=right")
    for course, names in ASSIGNMENTS.items():
        for name in names:
            arguments = ["grade", name, "--force", "--lms-unchanged"]
            run(target_directory / course, *arguments, **get_environment(name))
    return target_directory


@pytest.fixture(scope="module")
def original_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("original")


@pytest.fixture(scope="module")
def expected_directory(original_directory, tmp_path_factory):
    """Fill `original_directory`, and return a copy that the unchanged package has graded."""
    shutil.unpack_archive(FIXTURE_DIRECTORY / "course-1.zip", original_directory / "format-1")
    extract_course("course-2.tar.xz", original_directory / "release-0.3")
    extract_course(ARCHIVE_NAME, original_directory / "release-0.4")
    with start_runner() as run:
        make_current_course(run, original_directory / "current")
        return run_commands(run, original_directory, tmp_path_factory.mktemp("expected") / "all")


def read_results(courses_directory):
    """Return each table's rows without their reasons, and each upload."""
    results = {}
    for course, names in ASSIGNMENTS.items():
        for name in names:
            results[course, name] = read_upload(courses_directory / course, name)
            for student, row in read_table(courses_directory / course, name).items():
                results[course, name, student] = row | {"reason": None}
    return results


def read_files(courses_directory, name_pattern=""):
    """Return the content of each matching file, by course and path, without volatile values."""
    files = {}
    for course in ASSIGNMENTS:
        for path in sorted((courses_directory / course).rglob("*")):
            name = path.relative_to(courses_directory / course).as_posix()
            if re.search(name_pattern, name) and path.is_file() and not CACHE_FILES.search(name):
                name = re.sub(r"[^/]*\.jsonl$", "*.jsonl", name)  # a decision file's name is random
                content = VOLATILE_VALUES.sub(b"", read_content(path))
                files.setdefault((course, name), []).append(content)
    return files


def read_content(path):
    if path.suffix != ".zip":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def list_differences(actual, expected):
    keys = actual.keys() | expected.keys()
    return sorted(key for key in keys if actual.get(key) != expected.get(key))


def read_displayed_text(courses_directory):
    """Return the first word of some review reasons, and the text of one paper's options."""
    rows = read_table(courses_directory / "release-0.4", "hw")
    texts = [rows[f"open.{number:02}"]["reason"].split()[0] for number in range(1, 13)]
    path = courses_directory / "current/solutions/right/personal.ipynb"
    cells = json.loads(path.read_bytes())["cells"]
    [[output]] = (cell["outputs"] for cell in cells if "spot-leak-show" in str(cell["metadata"]))
    return texts + "".join(output["data"]["text/markdown"]).split("\n")


def test_rewording_every_message_changes_no_status_mark_or_data_file(
    original_directory, expected_directory, tmp_path
):
    literal_count = make_reworded_copy(tmp_path / "source")
    with start_runner(tmp_path / "source") as run:
        actual_directory = run_commands(run, original_directory, tmp_path / "courses")

    assert literal_count > 4000
    directories = actual_directory, expected_directory
    texts = list(zip(*map(read_displayed_text, directories), strict=True))
    assert sum(bool(OPTION.search(text)) for text, _ in texts) == 5
    assert [actual for actual, expected in texts if actual and actual == expected] == []
    assert [text for text, _ in texts if "give one letter" in text] == []

    assert list_differences(*map(read_results, directories)) == []
    assert list_differences(*(read_files(path, DATA_FILES) for path in directories)) == []


def test_renaming_every_stored_attribute_changes_no_file(
    original_directory, expected_directory, tmp_path
):
    struct_names = make_renamed_copy(tmp_path / "source")
    with start_runner(tmp_path / "source") as run:
        actual_directory = run_commands(run, original_directory, tmp_path / "courses")

    assert struct_names
    assert struct_names - list_loaded_classes(tmp_path / "source") == set()
    assert list_differences(read_files(actual_directory), read_files(expected_directory)) == []
