"""Time a draw plus a check for every exercise, and count distinct versions.

python benchmarks/practice.py [--draws 200] [--versions] [ID ...]

Each check is of a paper with a slip in it, which is the slow path: the problem is worked again
from the learner's own values. The exit status is 1 if any exercise misses a goal.
"""

import json
import statistics
import sys
import time

import click

from autograder.bank import BANK, get_exercise
from autograder.marking.exercise import Exercise

GOAL_MS = 100
GOAL_VERSIONS = 1_000


def time_draw_and_check_ms(exercise: Exercise, seed: int) -> float:
    started = time.perf_counter()
    question = exercise.question(seed)
    draw_seconds = time.perf_counter() - started
    answers = next(iter(question.build_slip_answers().values()), question.key)
    started = time.perf_counter()
    question.check(**answers)
    return 1000 * (draw_seconds + time.perf_counter() - started)


def count_versions(exercise: Exercise) -> int:
    """Count the distinct versions among the first seeds, up to GOAL_VERSIONS."""
    seen = set()
    for seed in range(5 * GOAL_VERSIONS):
        seen.add(json.dumps(exercise.draw_givens(seed)))
        if len(seen) == GOAL_VERSIONS:
            break
    return len(seen)


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--draws", default=200, help="Versions to time for each exercise.")
@click.option("--versions", is_flag=True, help="Also count each numeric exercise's versions.")
def main(ids: tuple[str, ...], draws: int, versions: bool) -> None:
    print(f"{'exercise':26}{'median ms':>10}{'worst ms':>10}{'versions' * versions:>10}")
    worst, missed = {}, []
    for exercise in map(get_exercise, ids or BANK):
        numeric = any(step.field.kind == "numbers" for step in exercise.question().steps)
        times = [time_draw_and_check_ms(exercise, seed) for seed in range(1, draws + 1)]
        count = count_versions(exercise) if versions and numeric else None
        worst[exercise.id] = max(times)
        if max(times) > GOAL_MS or (count or GOAL_VERSIONS) < GOAL_VERSIONS:
            missed.append(exercise.id)
        count_text = f"{count:,}{'+' * (count == GOAL_VERSIONS)}" if count else ""
        print(f"{exercise.id:26}{statistics.median(times):10.1f}{max(times):10.1f}{count_text:>10}")
    slowest = max(worst, key=worst.__getitem__)
    print(f"\nSlowest: {slowest}, {worst[slowest]:.0f} ms. The goal is {GOAL_MS} ms.")
    if missed:
        sys.exit(f"These miss a goal: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
