"""Builds the frozen papers, the source notebook and the students' copy of an assignment."""

import hashlib
import json
import logging
import shutil
from contextlib import chdir
from dataclasses import dataclass, field
from datetime import UTC, datetime
from logging.handlers import BufferingHandler
from pathlib import Path

import nbformat
from nbgrader import coursedir
from nbgrader.converters import GenerateAssignment, NbGraderException
from tqdm import tqdm
from traitlets import validate

from autograder.course import roster, workspace
from autograder.course.assignments import data_files, papers, settings, source_notebook
from autograder.course.assignments.papers import SHARED, Release, ReleasePlan
from autograder.course.gradebook import Gradebook
from autograder.course.nbgrader_steps import insert_drop_stub
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.sync import sync_gradebook
from autograder.course.workspace import CourseDirectory
from riskclust.errors import UserError
from riskclust.files import find_unused_path, write_atomically


@dataclass
class ReleaseResult:
    """A release, with notes for the instructor."""

    release: Release
    new_papers: list[str] = field(default_factory=list)  # students who had none before
    notes: list[str] = field(default_factory=list)


def release_assignment(
    root: Path, name: str, *, redraw: bool = False
) -> tuple[Path, ReleaseResult]:
    """Write the students' notebook, and return its path and the result.

    Existing papers retain their numbers, unless `redraw` is true.
    """
    directory = workspace.load_course_directory(root)
    paths = AssignmentPaths(directory, name)
    if name not in settings.list_assignments(root) and any(paths.source.glob("*.ipynb")):
        raise UserError(
            f"There is no assignments/{name}.toml. To release the notebooks in its source folder, "
            f"run: nbgrader generate_assignment {name}"
        )
    settings.read_assignment(root, name)  # validate before writing anything
    workspace.make_gradebook(directory)
    with workspace.open_locked_gradebook(directory) as gradebook:
        result = build_source_notebook(root, paths, gradebook, redraw=redraw)
        generate_assignment(directory, name)
    result.notes += sync_gradebook(paths).notes  # the points may have changed
    if (due := result.release.assignment.due) and due < datetime.now(UTC):
        result.notes.append(
            f"The due date, {due:%Y-%m-%d at %H:%M}, has passed, so work handed in from now on is "
            f"late. If that is not meant, change it in assignments/{name}.toml and release again."
        )
    return paths.get_notebook_path(directory.release_directory), result


def build_source_notebook(
    root: Path, paths: AssignmentPaths, gradebook: Gradebook, *, redraw: bool = False
) -> ReleaseResult:
    """Freeze the papers, and write the source notebook."""
    name, has_submissions = paths.name, bool(paths.list_submitters())
    assignment, stored = settings.read_assignment(root, name), papers.read_papers(root, name)
    if has_submissions and redraw:
        raise UserError(f"Work has been handed in for {name}, so its numbers must stay.")
    with data_files.record_paths(root, name) as load_recording:
        result = ReleaseResult(Release(root, assignment, None if redraw else stored))
    layout = _get_answer_layout(result.release.plan)
    same_questions = stored and _get_answer_layout(stored.plan) == layout
    if has_submissions and stored and not same_questions:
        raise UserError(
            f"Work has been handed in for {name}, so its exercises, their steps and per_student "
            "must stay as they were. Points, wording and keys can change: to drop a question, "
            "use `riskclust drop`."
        )

    owners = _assign_paper_owners(result, roster.read_roster(gradebook, root))
    questions: dict[str, dict] = {exercise_id: {} for exercise_id in assignment.exercises}
    progress = tqdm(owners, "Drawing papers", unit="paper", delay=2, disable=None, leave=False)
    with data_files.record_paths(root, name) as draw_recording:
        for owner in progress:
            for exercise_id in assignment.exercises:
                questions[exercise_id][owner] = result.release.freeze_question(exercise_id, owner)
    _, *exercise_files = data_files.list_files(
        result.release, load_recording.paths | draw_recording.paths
    )
    result.notes += [
        f"{exercise_id} has other numbers now, but the ones released earlier were kept. "
        "To start afresh before students have the notebook, add --redraw."
        for exercise_id, exercise in result.release.exercises.items()
        if exercise.book and exercise.draw_givens() != questions[exercise_id][SHARED].givens
    ]

    if stored and same_questions and not redraw:
        edition = stored.edition
    else:
        edition = _compute_edition(result.release)
    notebook = source_notebook.build_source_notebook(result.release, questions, edition)
    path = paths.get_notebook_path(paths.course.source_directory)
    if path.exists() and _hash_notebook(path.read_bytes()) != (stored and stored.source_digest):
        result.notes.append(_back_up_source(root, path))
    text = nbformat.writes(notebook) + "\n"
    result.release.write_papers(edition, _hash_notebook(text.encode()), exercise_files)
    write_atomically(path, text)
    settings.pin_due_offset(root, assignment)
    if assignment.due or (stored and stored.had_due):  # else retain the formgrader's date
        _set_due_date(gradebook, paths, assignment.due)
    return result


def _set_due_date(gradebook: Gradebook, paths: AssignmentPaths, due: datetime | None) -> None:
    if not (rows := gradebook.select_rows("assignment", name=paths.name)):
        rows = [gradebook.add_row("assignment", name=paths.name, course_id=paths.course.course_id)]
    rows[0].duedate = due and due.astimezone(UTC).replace(tzinfo=None)
    gradebook.commit()


def _get_answer_layout(plan: ReleasePlan) -> object:
    """Return the part of `plan` that a student's answers depend on."""
    steps = [[id_, [step[:2] for step in outline]] for id_, outline in plan.outlines]
    return plan.per_student, steps


def _compute_edition(release: Release) -> str:
    """Return a digest of the numbers, which is stable while released notebooks stay valid."""
    givens = [[v.givens for v in release.versions[id_].values()] for id_ in release.exercises]
    text = json.dumps([release.assignment.name, _get_answer_layout(release.plan), givens])
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _assign_paper_owners(result: ReleaseResult, students: roster.Roster) -> list[str]:
    """Return the owners of the notebook's papers: the roster and all previous owners.

    Update the release's logins and `result.new_papers`.
    """
    release = result.release
    if not release.assignment.per_student:
        return [SHARED]
    if not students:
        raise UserError(
            f"{release.assignment.name} has per_student = true, and the roster is empty. "
            "Add the class with `riskclust roster FILE`."
        )
    previous_owners = set(release.logins.values())
    release.logins |= {login: student.id for login, student in students.logins.items()}
    if previous_owners:
        result.new_papers = [
            student.id for student in students if student.id not in previous_owners
        ]
    return [SHARED, *sorted(previous_owners | {student.id for student in students})]


def _hash_notebook(notebook: bytes) -> str:
    """Return a digest of the cells' sources, which running or saving a notebook does not change."""
    try:
        text = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    except ValueError, LookupError, TypeError:
        return "unreadable"
    return hashlib.sha256(json.dumps(text).encode()).hexdigest()


def _back_up_source(root: Path, path: Path) -> str:
    """Copy an edited source notebook to superseded/, and return a note for the instructor."""
    backup_path = find_unused_path(lambda n: root / "superseded" / f"{path.stem}-source-{n}.ipynb")
    backup_path.parent.mkdir(exist_ok=True)
    shutil.copy(path, backup_path)
    return (
        f"The source notebook had been edited by hand, and was built again. The edited copy is "
        f"superseded/{backup_path.name}. Make lasting changes in assignments/ and exercises/."
    )


class _RelativeCourseDirectory(coursedir.CourseDirectory):
    """Keeps `root` relative, as nbgrader uses it in glob patterns, where [ and * are special."""

    @validate("root")
    def _validate_root(self, proposal: dict[str, str]) -> str:
        return proposal["value"]


def generate_assignment(directory: CourseDirectory, name: str) -> None:
    """Run `nbgrader generate_assignment --force` in this process."""
    log = logging.Logger("nbgrader", logging.ERROR)  # its exceptions do not give the cause
    errors = BufferingHandler(1000)
    log.addHandler(errors)
    nbgrader_directory = _RelativeCourseDirectory(
        config=directory.config, root=".", db_url=directory.db_url, assignment_id=name
    )
    converter = GenerateAssignment(nbgrader_directory, config=directory.config, log=log, force=True)
    converter.preprocessors = insert_drop_stub(converter.preprocessors)
    try:
        with chdir(directory.root):
            converter.start()
    except NbGraderException as error:
        causes = " ".join(record.getMessage().strip().splitlines()[-1] for record in errors.buffer)
        raise UserError(f"nbgrader could not release {name}: {causes}") from error
