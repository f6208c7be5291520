"""The `riskclust totals` command."""

import math
import os
from collections import Counter

import click

from autograder.cli.terminal import find_course_directory, print_lines
from autograder.formatting import format_truncated_list
from riskclust.errors import UserError
lazy from autograder.course.commands.totals import write_totals
lazy from autograder.course.reports.totals import TotalRules

_MAX_LISTED_TOPICS = 5


@click.command("totals")
@click.argument("names", nargs=-1)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="NAME=NUMBER",
    help="Once for each assignment. By default, each counts for its points.",
)
@click.option(
    "--drop-lowest",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Leave out each student's N lowest percentages.",
)
@click.option("--keep", multiple=True, metavar="NAME", help="Never drop this assignment.")
def run_totals(
    names: tuple[str, ...], weights: tuple[str, ...], drop_lowest: int, keep: tuple[str, ...]
) -> None:
    """Add up the term's marks in grades/totals.csv.

    NAMES picks the assignments. By default, all count that have any work handed in.
    """
    rules = TotalRules(_parse_weights(weights), drop_lowest, keep)
    term = write_totals(find_course_directory(), names, rules)
    counts = Counter(total.status for total in term.totals).most_common()
    statuses = ", ".join(f"{count} {status}" for status, count in counts) or "no students"
    columns = ", ".join(column.name for column in term.columns)
    print_lines(f"Wrote {os.path.relpath(term.path)}, for {columns}: {statuses}.", *term.notes)
    if open_students := [total.student for total in term.totals if total.status == "open"]:
        students = format_truncated_list(open_students)
        print_lines(f"Missing work counts as 0, but may yet turn up, for {students}.")
    if weakest := term.rank_topics()[:_MAX_LISTED_TOPICS]:
        print_lines("The weakest topics, by the share of their marks that the class earned:")
        print_lines(*(f"{fraction:>6.0%}  {topic}" for fraction, topic in weakest))


def _parse_weights(options: tuple[str, ...]) -> dict[str, float]:
    """Parse the NAME=NUMBER values of --weight."""
    weights: dict[str, float] = {}
    for option in options:
        name, _, number = option.rpartition("=")
        try:
            weight = float(number.removesuffix("%"))
        except ValueError:
            weight = math.nan
        if not (name and 0 <= weight <= 1e6):
            raise UserError(f"Write a weight as hw1=20, from 0 to a million, not as {option!r}.")
        if weights.setdefault(name, weight) != weight:
            raise UserError(f"{name} has two weights.")
    return weights


COMMANDS: list[click.Command] = [run_totals]
