"""Printing, course lookup and the options that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from riskclust.errors import UserError
lazy from autograder.course.reports.revision import remove_all_outdated_outputs
lazy from autograder.course.reports.summary import GradingSummary
lazy from autograder.course.workspace import load_course_directory

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
STUDENT_HELP = "Their id, login or email address."

student_option = click.option("--student", required=True, metavar="ID", help=STUDENT_HELP)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The CSV file's encoding, such as cp1250, if not Unicode."
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Run students' code with your own access to this computer."
)


def print_lines(*lines: str) -> None:
    """Print `lines` with control characters replaced, as they can contain a student's text."""
    for line in lines:
        click.echo("".join(c if c.isprintable() or c == "\t" else " " for c in line))


def find_course_directory() -> Path:
    """Return the nbgrader course that contains the working directory, or else that directory."""
    working_directory, marker_names = Path.cwd(), ("nbgrader_config.py", "gradebook.db")
    for directory in (working_directory, *working_directory.parents):
        if any((directory / name).is_file() for name in marker_names):
            return directory
    return working_directory


def confirm_upload(summary: GradingSummary, grade: Callable[..., GradingSummary]) -> None:
    """In a terminal, ask whether a withheld upload is safe. If so, call `grade` to write it."""
    if not (summary.upload_question and _is_interactive()):
        return
    with suppress(click.Abort):
        if click.confirm(summary.upload_question):
            notes = grade(lms_unchanged=True).notes
            print_lines(*(note for note in notes if note not in summary.notes))


def _is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def remove_outdated_outputs() -> None:
    """Remove every assignment's outdated outputs. Each command calls this when it ends."""
    root = find_course_directory()
    if (root / "grades" / "records").is_dir():
        print_lines(*remove_all_outdated_outputs(load_course_directory(root)))


@contextmanager
def explain_publish_errors(name: str) -> Iterator[None]:
    """Add to an error in writing the outputs that the decisions are stored regardless."""
    try:
        yield
    except (UserError, OSError) as error:
        raise UserError(
            f"{error}\nThe decision is kept, as are all before it, but the table, the feedback and "
            f"the upload lack it until you run: riskclust grade {name}"
        ) from error
