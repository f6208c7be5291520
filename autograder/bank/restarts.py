"""Lesson 7: restarts and k-means++."""

import random
from functools import reduce

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, values
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.slips import FARTHEST_CENTER
from autograder.marking.topics import Topic


def _draw_restart_results(rng: random.Random) -> draws.Givens:
    squares = [[rng.randint(80, 260) * draws.TENTH for _ in range(3)] for _ in range(4)]
    return {"squares": squares, "iterations": rng.sample(range(2, 10), 4)}


@exercise("best-start", "Four starts, one answer", Topic.STARTS, draw=_draw_restart_results)
def best_start(ask: Ask, squares: np.ndarray, iterations: np.ndarray) -> None:
    ask.prompt(
        "K-means with $K = 3$ is run to convergence from four random starts, as R does with "
        "`nstart = 4`. The table gives the iterations that each start took, and the sum of "
        "squares within each of its clusters.",
        w.table(
            "Start",
            "1234",
            ["Iterations", "Sums of squares"],
            zip(iterations, squares, strict=True),
        ),
    )
    totals = squares.sum(axis=1)
    lines = [
        w.line(w.text(f"start {number}"), w.added(row), w.num(row.sum()))
        for number, row in enumerate(squares, 1)
    ]
    ask.numbers(
        "wcss",
        totals.min(),
        label="WCSS of the fit that is reported",
        hint=(
            "Each start ends in a partition of its own. What is k-means trying to make small?",
            "Add up each start's three clusters, and compare the totals.",
        ),
        working=w.paragraphs(
            *lines,
            f"Start {totals.argmin() + 1} has the least WCSS, ${w.num(totals.min())}$, so it is "
            "kept. The number of iterations plays no part.",
        ),
        slips={
            slips.STARTS_AVERAGED: totals.mean(),
            slips.WRONG_START_KEPT: totals.max(),
            slips.STARTS_MIXED: squares.min(axis=0).sum(),
            slips.ONE_CLUSTER_ONLY: squares.min(),
            slips.WCSS_AVERAGED: totals.min() / 3,
        },
    )


def _draw_drivers(rng: random.Random) -> draws.Givens:
    return {"z": draws.profiles(rng, 5), "asked": rng.choice("CDE")}


@exercise("kmeans-plus-plus", "Draw the next center", Topic.STARTS, draw=_draw_drivers)
def kmeans_plus_plus(ask: Ask, z: np.ndarray, asked: str) -> None:
    ask.prompt(
        "K-means++ is choosing three starting centers from these standardized drivers. It has "
        "chosen A and then B, and will make one random draw for the third.",
        DRIVERS.table(z),
    )
    rows, table = ["C", "D", "E"], rc.sq_distances(z[2:], z[:2])
    min_d2 = table.min(axis=1)
    d2 = ask.numbers(
        "d2",
        min_d2,
        label="Each remaining driver's squared distance to the nearest chosen center",
        columns=rows,
        hint="Find the squared distances to A and to B, and keep the smaller.",
        working=w.paragraphs(
            "Square the gap in each feature and add. Then keep the smaller of the two:",
            w.table(
                "Driver",
                rows,
                ["To A", "To B", "Smaller"],
                [
                    [*map(w.sum_cell, (row - z[:2]) ** 2), d]
                    for row, d in zip(z[2:], min_d2, strict=True)
                ],
            ),
        ),
        slips={
            slips.LATEST_CENTER_ONLY: table[:, 1],
            slips.DISTANCE_FOR_SQUARED: values.root(min_d2),
            FARTHEST_CENTER: table.max(axis=1),
        },
    )
    row = rows.index(asked)
    probability, roots = d2[row] / d2.sum(), values.root(d2)
    ask.numbers(
        "chance",
        probability,
        label=f"Probability that {asked} becomes the third center",
        places=3,
        hint="Each driver's chance is in proportion to that squared distance.",
        working=w.paragraphs(
            "The chances are in proportion to the squared distances:",
            w.line(f"P({w.text(asked)})", w.over(d2[row], w.added(d2)), w.result(probability, 3)),
        ),
        slips={
            slips.EQUAL_CHANCES: sp.Rational(1, 3),
            slips.DISTANCE_FOR_SQUARED: roots[row] / roots.sum(),
            slips.COMPLEMENT: 1 - probability,
        },
    )


def _draw_two_results(rng: random.Random) -> draws.Givens:
    best_wcss = rng.randint(120, 400)
    return {
        "results": [best_wcss + rng.randint(15, 60), best_wcss],
        "percent": rng.randint(15, 55),
        "starts": rng.randint(3, 6),
    }


@exercise("explain-restarts", "Two runs disagree", Topic.STARTS, draw=_draw_two_results)
def explain_restarts(ask: Ask, results: np.ndarray, percent: sp.Rational, starts: int) -> None:
    ask.prompt(
        "A colleague ran k-means twice, with the same data, scaling and $K$, from one random "
        f"start each time. Both runs converged, with WCSS of {w.listed(results)}. The colleague "
        "suspects a bug, and proposes to raise the limit on iterations (`iter.max` in R).",
        f"Suppose that a random start reaches the best partition {percent}% of the time.",
    )
    p = percent / 100
    miss_probability = (1 - p) ** starts
    ask.numbers(
        "chance",
        1 - miss_probability,
        label=f"Probability of finding the best partition with {starts} independent starts",
        places=3,
        hint="The best partition is missed only if every start misses it.",
        working=w.paragraphs(
            "The best partition is missed only if every start misses it:",
            w.line("P", f"1 - {w.num(1 - p)}^{starts}", w.about(1 - miss_probability, 3)),
        ),
        slips={
            slips.COMPLEMENT: miss_probability,
            slips.EVERY_START: p**starts,
            slips.ONE_START_ONLY: p,
        },
        rounding=lambda r: 1 - reduce(lambda a, b: r(a * b), [float(1 - p)] * int(starts)),
    )
    ask.written(
        "reply",
        label="Reply to the colleague, in three or four sentences. Say why the runs differ, "
        "whether the proposal would help, what you advise, and whether that is a guarantee",
        hint="Why can two converged runs differ, and which setting would help?",
        rubric=[
            "Says that k-means stops at a local optimum that depends on the start.",
            "Says that more iterations cannot help a run that has converged.",
            "Recommends many starts, keeping the one with the least WCSS.",
            "Notes that even the best of many starts is not proven to be the global minimum.",
        ],
        model="This need not be a bug: k-means stops as soon as no row is nearer to another "
        "center, and where that happens depends on the start. Both runs had converged, so more "
        f"iterations would change nothing. Of the two, keep the one with WCSS {min(results)}. "
        "Better still, use 25 or more starts (`nstart`) and keep the least WCSS, which makes the "
        "best partition likely, though not certain.",
    )
