"""`riskclust solve`: one student's worked paper."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_output

from autograder.course import course_files, workspace
from autograder.course.assignments import papers, settings, source_notebook
from autograder.course.commands.roster import load_roster
from autograder.course.paths import AssignmentPaths
from riskclust.errors import UserError, format_suggestion
from riskclust.files import write_atomically


def write_solution(root: Path, name: str, student_name: str) -> Path:
    """Write solutions/ID/NAME.ipynb, which earns that student full marks, and return its path."""
    settings.read_assignment(root, name)  # an ordinary nbgrader assignment has no key
    release = papers.load_release(root, name)
    assert release is not None
    roster = load_roster(root)
    roster_entry = roster.find_student(student_name)
    student = roster_entry.id if roster_entry else student_name
    paper = release.get_paper(student)
    if roster_entry and not paper.is_issued:
        raise UserError(f"{student} has no paper yet. Run `riskclust release {name}` first.")
    is_unknown = roster.has_list and not (roster_entry or release.assignment.per_student)
    if is_unknown or not paper.is_issued or not course_files.is_valid_directory_name(student):
        name_match = roster.find_by_name(student_name)
        suggestion = format_suggestion(name_match.id if name_match else student_name, roster.logins)
        raise UserError(f"{student_name!r} is not on the roster.{suggestion}")

    directory = workspace.load_course_directory(root)
    source = nbformat.read(
        AssignmentPaths(directory, name).get_notebook_path(directory.source_directory), 4
    )
    keys = {part.id: paper.get_question(part.id).key for part in release.parts}
    notebook = source_notebook.fill_answers(source, release.parts, student, keys)
    for part in release.parts:
        names = [source_notebook.get_grade_id(cell) for cell in notebook.cells]
        solution_text = f"### Worked solution\n\n{paper.get_question(part.id).solution()}"
        notebook.cells.insert(
            names.index(part.get_cell_name("check")) + 1, new_markdown_cell(solution_text)
        )
        if part.get_cell_name("show") in names:
            output = new_output("display_data", {"text/markdown": paper.format_question(part.id)})
            notebook.cells[names.index(part.get_cell_name("show"))].outputs = [output]
    path = root / "solutions" / student / f"{name}.ipynb"
    write_atomically(path, nbformat.writes(notebook) + "\n")
    return path
