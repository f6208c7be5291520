"""The `riskclust study` command."""

from pathlib import Path

import click

lazy from autograder.study import lab
lazy from autograder.study.study_directory import copy_lessons


@click.command("study")
@click.argument("directory", metavar="[DIR]", type=Path, default="riskclust-study")
@click.option("--no-launch", is_flag=True, help="Copy the lessons, and do not open them.")
def run_study(directory: Path, no_launch: bool) -> None:
    """Copy the lessons to DIR, and open them in JupyterLab where you left off.

    DIR is riskclust-study unless you name another. Your work there is never overwritten.
    """
    directory = directory.expanduser().resolve()
    delivery = copy_lessons(directory)
    lab.trust_notebooks(delivery.copied + delivery.new_editions)
    click.echo(f"Your lessons are in {directory} ({len(delivery.copied)} copied just now).")
    for lesson in delivery.new_editions:
        click.echo(f"Your copy of a lesson is kept, and a new edition is beside it: {lesson.name}")
    if no_launch:
        return
    if address := lab.open_running_server(directory):
        click.echo(f"JupyterLab is running there already: {address}")
    else:
        click.echo("Opening JupyterLab. Leave this window open, and press Ctrl+C twice to stop.")
        lab.run_jupyterlab(directory)


COMMANDS: list[click.Command] = [run_study]
