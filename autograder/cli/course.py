"""The commands that create a course, manage its roster and release its assignments."""

import contextlib
import os
from pathlib import Path

import click

from autograder.cli.terminal import (
    EXISTING_FILE,
    encoding_option,
    print_lines,
    student_option,
    unconfined_option,
)
from autograder.course.course_files import find_course_root, find_enclosing_course
from autograder.formatting import format_count, format_truncated_list
from riskclust.errors import UserError
lazy from autograder.course.assignments import settings
lazy from autograder.course.assignments.catalog import Catalog
lazy from autograder.course.commands import demo, demo_homework
lazy from autograder.course.commands.grade import grade_assignment
lazy from autograder.course.commands.init import create_course
lazy from autograder.course.commands.release import release_assignment
lazy from autograder.course.commands.roster import load_roster, update_roster
lazy from autograder.course.commands.solve import write_solution
lazy from autograder.course.reports.summary import format_summary

_DIRECTORY = click.Path(file_okay=False, path_type=Path)


@click.command("init")
@click.argument("course", type=_DIRECTORY)
@click.option("--roster", type=EXISTING_FILE, help="A class list, or a Canvas or Moodle export.")
@click.option(
    "--from",
    "previous_course",
    metavar="OLD_COURSE",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Start from its assignments and exercises, with none of its students' data.",
)
@encoding_option
def init_course(
    course: Path, roster: Path | None, previous_course: Path | None, encoding: str | None
) -> None:
    """Make an nbgrader course, with assignments ready to release."""
    notes = create_course(course, roster, encoding, previous_course)
    students, names = load_roster(course.resolve()), settings.list_assignments(course)
    click.echo(
        f"Made {course}, with {format_count(len(students), 'student')} and these assignments:"
    )
    click.echo(f"  {', '.join(names) or 'none in assignments/'}")
    print_lines(*notes)
    if not students:
        click.echo("To add the class, in that folder: riskclust roster FILE")
    first_name = "NAME" if previous_course else "risk-profiles"
    click.echo(f"Next, in that folder: riskclust release {first_name}")


@click.command("roster")
@click.argument("file", type=EXISTING_FILE, required=False)
@encoding_option
def manage_roster(file: Path | None, encoding: str | None) -> None:
    """Add and update students from FILE or, without it, list them."""
    root = find_course_root()
    if file is None:
        rows = [(s.id, s.name, *s.other_ids) for s in load_roster(root)]
        lines = ["\t".join(row).strip() for row in rows]
        print_lines(*(lines or ["The roster is empty."]))
        return
    change, notes = update_roster(root, file, encoding)
    print_lines(*notes)
    click.echo(
        f"Added {format_count(len(change.added), 'student')}, and updated {len(change.updated)}."
    )
    if change.absent:
        click.echo(
            f"Kept, though not in {file.name}: {format_truncated_list(change.absent)}. "
            "To remove one, with their marks: nbgrader db student remove ID"
        )
    if change.added or change.updated:
        for name in settings.list_assignments(root):
            if settings.read_assignment(root, name).per_student:
                click.echo(f"To give them papers in {name}: riskclust release {name}")


@click.command("exercises")
def list_exercises() -> None:
    """List the exercises that an assignment can hold, your own included."""
    catalog, exercises, error_messages = Catalog(find_enclosing_course()), [], []
    for id_ in catalog.list_ids():
        try:
            exercises.append(catalog.find_exercise(id_))
        except UserError as error:
            error_messages.append(str(error))
    for topic in sorted({exercise.topic for exercise in exercises}, key=lambda t: t.order):
        click.secho(topic.heading, bold=True)
        print_lines(*(f"  {e.id:<25} {e.title}" for e in exercises if e.topic == topic))
    for error_message in (*catalog.errors.values(), *error_messages):
        click.echo(f"Not listed: {error_message}", err=True)


@click.command("release")
@click.argument("name")
@click.option("--redraw", is_flag=True, help="Forget the numbers that were released before.")
def run_release(name: str, redraw: bool) -> None:
    """Build assignments/NAME.toml into the notebook that students get."""
    path, result = release_assignment(find_course_root(), name.removesuffix(".toml"), redraw=redraw)
    parts, logins = result.release.parts, result.release.logins
    total_points = sum(sum(part.cell_points) for part in parts)
    details = [format_count(len(parts), "question"), format_count(total_points, "point")]
    if result.release.assignment.per_student:
        details.append(format_count(len(set(logins.values())), "paper"))
    click.echo(f"Give students {os.path.relpath(path)} ({', '.join(details)}).")
    if result.new_papers:
        students = format_truncated_list(result.new_papers)
        click.echo(f"New papers: {students}. Everyone else keeps their numbers.")
    print_lines(*result.notes)


@click.command("solve")
@click.argument("name")
@student_option
def solve_paper(name: str, student: str) -> None:
    """Write one student's worked paper."""
    click.echo(f"Wrote {os.path.relpath(write_solution(find_course_root(), name, student))}")


@click.command("demo")
@click.argument("directory", metavar="[FOLDER]", type=_DIRECTORY, default="riskclust-demo")
@click.option(
    "--students", type=click.IntRange(1, 5000), default=40, metavar="N", show_default=True
)
@unconfined_option
def run_demo(directory: Path, students: int, unconfined: bool) -> None:
    """Make up a class in FOLDER, grade two assignments, and say what to try next."""
    first_name, results = "risk-profiles", {}
    with demo.claim_directory(directory):
        demo_course = demo.create_demo(directory, students, first_name, per_student=True)
        downloads = {
            first_name: demo_course.download,
            demo_homework.NAME: demo_homework.add_homework(demo_course),
        }
        click.echo(f"Made {directory}: a course, two Canvas downloads and an export. Now, in it:")
        with contextlib.chdir(demo_course.root):
            for name, download in downloads.items():
                command = f"riskclust grade {name} {download.name} --fill {demo_course.export.name}"
                click.secho(f"\n  {command}\n", bold=True)
                summary = grade_assignment(
                    demo_course.root, name, download, demo_course.export, unconfined=unconfined
                )
                results[name] = summary.results
                print_lines(*format_summary(name, summary))
    report_path = directory / "grades" / f"{first_name}-report.html"
    click.echo(f"\nOpen {report_path}. Then try these:\n")
    click.secho(f'  cd "{directory}"' if " " in str(directory) else f"  cd {directory}", bold=True)
    for command, purpose in demo_homework.suggest_commands(first_name, results[first_name]).items():
        click.secho(f"  riskclust {command}", bold=True)
        click.echo(f"      {purpose}.")


COMMANDS: list[click.Command] = [
    run_demo,
    init_course,
    manage_roster,
    list_exercises,
    run_release,
    solve_paper,
]
