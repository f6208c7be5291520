"""The `riskclust grade` command."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from autograder.cli.terminal import (
    EXISTING_FILE,
    confirm_upload,
    encoding_option,
    find_course_directory,
    print_lines,
    unconfined_option,
)
from riskclust.errors import UserError
lazy from autograder.course.commands import grade, replay
lazy from autograder.course.paths import AssignmentPaths
lazy from autograder.course.reports.summary import format_summary
lazy from autograder.course.workspace import load_course_directory


@click.command("grade")
@click.argument("name")
@click.argument("download", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--fill",
    metavar="EXPORT.csv",
    type=EXISTING_FILE,
    help="Your Canvas or Moodle export, to be filled in as grades/NAME-upload.csv. "
    "By default, the last one.",
)
@click.option(
    "--lms-unchanged",
    is_flag=True,
    help="Confirm that you have imported or changed no mark for NAME since the export was made.",
)
@click.option(
    "--groups",
    metavar="GROUPS.csv",
    type=EXISTING_FILE,
    help="For group work in Canvas, the group set's list of members. It is remembered.",
)
@encoding_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400, min_open=True),
    help="The time limit for each cell. By default, nbgrader's: 30.",
)
@click.option("--show-solutions", is_flag=True, help="Put solutions and tests in the feedback.")
@click.option("--force", is_flag=True, help="Grade again even what has not changed.")
@unconfined_option
def run_grade(
    name: str,
    download: Path | None,
    fill: Path | None,
    lms_unchanged: bool,
    groups: Path | None,
    encoding: str | None,
    timeout: float | None,
    show_solutions: bool,
    force: bool,
    unconfined: bool,
) -> None:
    """Grade the assignment NAME for the whole class.

    DOWNLOAD is the zip from Canvas or Moodle, or a folder of work. Without it, what is already
    in submitted/ is graded. Any Python nbgrader course will do.
    """
    root = find_course_directory()
    if groups and not download:
        raise UserError("--groups needs the DOWNLOAD too, to give each member the group's work.")
    paths = AssignmentPaths(load_course_directory(root), name.rstrip("/"))
    options = encoding, timeout, show_solutions, unconfined, lms_unchanged
    arguments_digest = replay.hash_arguments(download, fill, groups, *options)
    if not force and (messages := replay.read_messages(paths, arguments_digest)):
        print_lines(*messages)
        return

    summary = grade.grade_assignment(
        root,
        name,
        download,
        fill,
        groups=groups,
        encoding=encoding,
        timeout=timeout,
        unconfined=unconfined,
        show_solutions=show_solutions,
        force=force,
        lms_unchanged=lms_unchanged,
    )
    print_lines(*format_summary(name, summary))
    if summary.is_repeatable and not (summary.error_count or summary.upload_question):
        replay.write_messages(
            paths, arguments_digest, format_summary(name, replace(summary, graded_count=0))
        )
    confirm_upload(
        summary,
        partial(
            grade.grade_assignment, root, name, fill=fill, encoding=encoding, unconfined=unconfined
        ),
    )
    if summary.error_count:
        raise OSError(
            f"{summary.error_count} could not be graded, through no fault of theirs. Try again."
        )
