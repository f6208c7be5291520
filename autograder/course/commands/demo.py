"""Generates a demo class, with realistic slips and corrupt files."""

import contextlib
import csv
import json
import random
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell

from autograder.course import workspace
from autograder.course.assignments import answer_code, papers, source_notebook
from autograder.course.commands.init import STARTER_DIRECTORY, create_course
from autograder.course.commands.release import release_assignment
from autograder.course.commands.roster import update_roster
from autograder.course.course_files import SETTINGS_FILE
from autograder.course.paths import AssignmentPaths
from autograder.marking.question import Question
from autograder.parser.fields import FunctionField, NumbersField
from riskclust.errors import UserError
from riskclust.files import write_atomically

Notebook = dict[str, Any]

_LMS_POINTS = 100
_FIRST_CANVAS_ID = 5001
_UNFINISHED_MARKER = ".unfinished-demo"


@dataclass(frozen=True)
class DemoCourse:
    """A generated course, with the download and the export that Canvas would provide."""

    root: Path
    title: str
    download: Path  # as Canvas names it
    export: Path
    expected_scores: dict[str, float | None]  # by student; None if there can be no score


@contextlib.contextmanager
def claim_directory(directory: Path) -> Iterator[None]:
    """Mark `directory` as an unfinished demo while the block runs.

    Raise UserError unless it is empty or holds an interrupted demo.
    """
    marker_path = directory.resolve() / _UNFINISHED_MARKER
    if not marker_path.exists() and directory.exists() and any(directory.iterdir()):
        raise UserError(f"{directory} is not empty. Name a new folder for the demo.")
    directory.mkdir(parents=True, exist_ok=True)
    marker_path.touch()
    yield
    marker_path.unlink()


def create_demo(
    directory: Path,
    student_count: int = 40,
    assignment: str = "risk-profiles",
    *,
    faults: bool = True,
    per_student: bool = False,
    seed: int = 0,
) -> DemoCourse:
    """Create a course, release `assignment`, and write a Canvas download and export for it.

    With `faults`, some submissions are missing, corrupt or copied.
    """
    student_ids = [f"s{number:03}" for number in range(1, student_count + 1)]
    directory.mkdir(parents=True, exist_ok=True)
    root = directory.resolve()
    roster_rows = [(student_id, "Student", student_id[1:]) for student_id in student_ids]
    _write_csv(root / "roster.csv", [("id", "first name", "last name"), *roster_rows])
    if (root / SETTINGS_FILE).exists():
        update_roster(root, root / "roster.csv")
    else:
        create_course(root, root / "roster.csv")
    if per_student:
        settings_path = Path("assignments", f"{assignment}.toml")
        write_atomically(
            root / settings_path,
            b"per_student = true\n" + (STARTER_DIRECTORY / settings_path).read_bytes(),
        )
    release = release_assignment(root, assignment)[1].release

    files: dict[str, bytes | None] = {}
    expected_scores: dict[str, float | None] = {}
    for student_id, notebook, score in generate_submissions(root, assignment, student_ids, seed):
        files[student_id], expected_scores[student_id] = serialize_notebook(notebook), score
    if faults:
        _add_faults(release, files, expected_scores)

    title = release.assignment.title
    demo = DemoCourse(
        root, title, root / "submissions.zip", root / "canvas-export.csv", expected_scores
    )
    write_download(demo.download, assignment, files)
    write_export(demo.export, student_ids, [title])
    return demo


def write_download(
    path: Path, name: str, files: Mapping[str, bytes | None], late_students: Collection[str] = ()
) -> None:
    """Write a Canvas download. `files` has every student in order, with None for no submission."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for canvas_id, (student_id, content) in enumerate(files.items(), _FIRST_CANVAS_ID):
            if content is not None:
                late_tag = "_LATE" if student_id in late_students else ""
                prefix = f"{student_id[1:]}student{late_tag}_{canvas_id}"
                archive.writestr(f"{prefix}_{canvas_id + 70_000}_{name}.ipynb", content)


def write_export(path: Path, student_ids: Sequence[str], titles: Sequence[str]) -> None:
    """Write a Canvas gradebook export with an empty column for each of `titles`."""
    columns = [f"{title} ({number})" for number, title in enumerate(titles, 901)]
    rows = [
        ["Student", "ID", "SIS User ID", "Section", *columns],
        ["    Points Possible", "", "", "", *[f"{_LMS_POINTS:.2f}"] * len(titles)],
    ]
    for canvas_id, student_id in enumerate(student_ids, _FIRST_CANVAS_ID):
        rows.append(
            [f"{student_id[1:]}, Student", str(canvas_id), student_id, "Demo", *[""] * len(titles)]
        )
    _write_csv(path, rows)


def generate_submissions(
    root: Path, name: str, student_ids: Iterable[str], seed: int = 0
) -> Iterator[tuple[str, Notebook, float]]:
    """Yield each student's id, a distinct notebook that nbgrader can grade, and its score."""
    release = papers.load_release(root, name)
    if release is None:
        raise UserError(f"There is no assignments/{name}.toml.")
    directory = workspace.load_course_directory(root)
    path = AssignmentPaths(directory, name).get_notebook_path(directory.release_directory)
    released_notebook = json.loads(path.read_bytes())
    for student_id in student_ids:
        rng, paper = random.Random(f"{seed}:{student_id}"), release.get_paper(student_id)
        skill = rng.betavariate(4, 1.6)
        answers = {
            part.id: simulate_answers(paper.get_question(part.id), skill, rng)
            for part in release.parts
        }
        notebook = source_notebook.fill_answers(
            released_notebook, release.parts, student_id, answers
        )
        a, b = rng.sample(range(1, 1000), 2)
        notebook.cells.insert(
            3, new_code_cell(f"# Working for {student_id}\n({a} - {b}) ** 2", id="working")
        )
        score = sum(paper.mark_exercise(*item).score for item in answers.items())
        yield student_id, notebook, round(score, 4)


def simulate_answers(question: Question, skill: float, rng: random.Random) -> dict[str, Any]:
    """Return the key with probability `skill`, or else a followed-through slip or partial work."""
    answers = question.key
    if rng.random() > skill:
        function_steps = [step for step in question.steps if isinstance(step.field, FunctionField)]
        slip_answers = [] if function_steps else list(question.build_slip_answers().values())
        if slip_answers and rng.random() < 0.85:
            index = int(len(slip_answers) * rng.random() ** 2)  # favors the first slips
            answers = slip_answers[index]
        else:
            answers = dict(list(answers.items())[: rng.randrange(len(answers))])
    for step in question.steps:
        name = step.field.name
        if isinstance(step.field, NumbersField) and name in answers and rng.random() < 0.4:
            answers[name] = answer_code.format_answer(step.field, answers[name], decimals=True)
    return answers


def _add_faults(
    release: papers.Release,
    files: dict[str, bytes | None],
    expected_scores: dict[str, float | None],
) -> None:
    """Inject each fault into one student's entry in `files`, and update `expected_scores`.

    About every fifth student is affected. A small class gets only the first faults.
    """
    student_ids = list(files)
    students = iter(student_ids[2 :: max(1, min(5, len(student_ids) // 7))])

    def parse_notebook(student_id: str) -> tuple[Notebook, list[Notebook]]:
        notebook = json.loads(files[student_id] or b"")
        return notebook, notebook["cells"]

    def remove_file(student_id: str) -> None:
        files[student_id] = expected_scores[student_id] = None

    def truncate_file(student_id: str) -> None:
        files[student_id], expected_scores[student_id] = (files[student_id] or b"")[:900], None

    def save_as_html(student_id: str) -> None:
        files[student_id] = b"<!DOCTYPE html><html><body>Notebook</body></html>"
        expected_scores[student_id] = None

    def add_input_call(student_id: str) -> None:
        notebook, cells = parse_notebook(student_id)
        cells.insert(3, new_code_cell('name = input("Your name: ")', id="waits"))
        files[student_id] = serialize_notebook(notebook)

    def delete_checks(student_id: str) -> None:
        notebook, cells = parse_notebook(student_id)
        cells[:] = [
            cell for cell in cells if not source_notebook.get_grade_id(cell).endswith("-check")
        ]
        files[student_id] = serialize_notebook(notebook)

    def insert_curly_quotes(student_id: str) -> None:
        notebook, cells = parse_notebook(student_id)
        for cell in cells:
            if source_notebook.get_grade_id(cell).endswith("-answer"):
                cell["source"] = re.sub(r'"(.*)"', r"“\1”", cell["source"])
        files[student_id] = serialize_notebook(notebook)

    def copy_classmate(student_id: str) -> None:
        classmate_paper = release.get_paper(student_ids[0])
        answers = {part.id: classmate_paper.get_question(part.id).key for part in release.parts}
        notebook, _ = parse_notebook(student_id)
        notebook = source_notebook.fill_answers(notebook, release.parts, student_id, answers)
        files[student_id] = serialize_notebook(notebook)
        paper = release.get_paper(student_id)
        copied_ids = paper.find_copied_exercises(answers)  # these earn no follow-through marks
        expected_scores[student_id] = sum(
            paper.mark_exercise(id_, given, follow_through=id_ not in copied_ids).score
            for id_, given in answers.items()
        )

    injectors = (
        remove_file,
        truncate_file,
        copy_classmate,
        insert_curly_quotes,
        add_input_call,
        delete_checks,
        save_as_html,
    )
    for inject_fault, student_id in zip(injectors, students, strict=False):
        inject_fault(student_id)


def serialize_notebook(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1).encode()


def _write_csv(path: Path, rows: Iterable[Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
