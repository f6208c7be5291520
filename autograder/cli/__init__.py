"""The `riskclust` command. Subcommands import their work lazily, so that it starts quickly."""

import atexit
import gc
import sys
from typing import Any

import click

from autograder.cli import course, decisions, grade, publish, review, study, totals
from autograder.cli.terminal import remove_outdated_outputs
from riskclust.errors import UserError

_SECTIONS = {
    "Studying": study.COMMANDS,
    "Setting up a course": course.COMMANDS,
    "Grading": [grade.run_grade, review.run_review, *totals.COMMANDS],
    "Deciding marks": decisions.COMMANDS,
    "Lecturing": publish.COMMANDS,
}


class _SectionedGroup(click.Group):
    """A group that lists its commands by section, and prints user errors without a traceback."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:9}", c.get_short_help_str(200)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                remove_outdated_outputs()
        except BrokenPipeError:  # as after `| head`, which click ends quietly
            raise
        except (UserError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_SectionedGroup,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="riskclust")
def main() -> None:
    """Learn, teach and grade k-means for insurance risk."""
    gc.set_threshold(50_000)  # garbage collection otherwise takes a tenth of the startup time
    atexit.register(gc.freeze)  # skip the full collection at exit, which takes as long
    # Windows gives a pipe a code page that cannot encode many students' names.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # it may be colorama's proxy, and not a TextIOWrapper
            stream.reconfigure(encoding="utf-8", errors="replace")
