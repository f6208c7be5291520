"""Lesson 9: linkages, and building a tree by hand."""

import random
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, trees, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import SEVERITY, TERRITORIES
from autograder.bank.shared.trees import RULES, spelled
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.rounding import Round
from autograder.marking.topics import Topic


def _draw_two_pairs(rng: random.Random) -> draws.Givens:
    z = draws.profiles(rng, 4, reach=3)
    d2 = rc.sq_distances(z, z)
    return {"z": z} if max(d2[0, 1], d2[2, 3]) <= d2[:2, 2:].min() else None


@exercise(
    "four-linkages",
    "Four linkages",
    Topic.HIERARCHICAL,
    book={"z": [[0, -2], [-2, 0], [2, 2], [1, 1]]},
    draw=_draw_two_pairs,
)
def four_linkages(ask: Ask, z: np.ndarray) -> None:
    ask.prompt(
        "One cluster holds the standardized territories A and B, and another holds C and D. Use "
        "Euclidean distance to measure how far apart the two clusters are.",
        TERRITORIES.table(z),
    )
    d2 = rc.sq_distances(z[:2], z[2:])
    roots = np.frompyfunc(sp.sqrt, 1, 1)(d2)
    lines = [
        w.line(
            f"d_{{{'AB'[i]}{'CD'[j]}}}",
            w.root(w.squares(z[i] - z[2 + j])),
            w.root(d2[i, j]),
            w.about(d),
        )
        for (i, j), d in np.ndenumerate(roots)
    ]
    between = ask.numbers(
        "distances",
        roots,
        label="Distance from each row of one cluster to each row of the other",
        rows="AB",
        columns="CD",
        hint="Square the gaps, add them, and take the square root.",
        working=w.paragraphs(*lines),
        slips={
            slips.SQUARED_FOR_DISTANCE: d2,
            slips.ABSOLUTE_GAPS: abs(z[:2, np.newaxis] - z[2:]).sum(axis=2),
        },
        topic=Topic.SCALING,
    )
    # If a slip's distances were all equal, a constant answer would earn follow-through marks.
    slip_values = ask.steps["distances"].slips.values()
    ask.require(all(len(set(slip_value.flat)) > 1 for slip_value in slip_values))
    ordered = sorted(between.flat, key=float)
    centers = z[:2].mean(axis=0), z[2:].mean(axis=0)
    gap = centers[0] - centers[1]
    results = {
        "single": ordered[0],
        "complete": ordered[-1],
        "average": between.mean(),
        "centroid": sp.sqrt(gap @ gap),
    }
    rounded_results = {linkage: values.rounded(value, 6) for linkage, value in results.items()}
    displayed_distances = values.rounded(between.ravel(), 3)
    working_by_linkage = {
        "single": w.line("d", w.result(results["single"])),
        "complete": w.line("d", w.result(results["complete"])),
        "average": w.line("d", w.average(displayed_distances), w.about(rounded_results["average"])),
        "centroid": w.paragraphs(
            f"They are {w.listed(centers)}.",
            w.line("d", w.root(w.squares(gap)), w.about(rounded_results["centroid"])),
        ),
    }
    for linkage, value in results.items():
        ask.numbers(
            linkage,
            value,
            label=f"Distance between the clusters under {linkage} linkage",
            hint=RULES[linkage],
            working=w.paragraphs(RULES[linkage], working_by_linkage[linkage]),
            slips=trees.other_linkages(rounded_results, linkage),
        )


def _format_linkage_distance(
    d: np.ndarray, a: tuple[int, ...], b: tuple[int, ...], linkage: str
) -> str:
    """Format the calculation of the distance between clusters `a` and `b`, from distances `d`."""
    between = d[np.ix_(a, b)].ravel()
    subject = f"d({w.text(spelled(a))}, {w.text(spelled(b))})"
    if linkage == "average":
        return working.center_line(subject, between)
    aggregate = min if linkage == "single" else max
    return w.line(subject, f"\\{aggregate.__name__}{w.num(between)}", w.num(aggregate(between)))


def _compute_average_heights(r: Round, d: np.ndarray, merges: Any) -> list[float]:
    """Compute average-linkage heights, rounding the distance table with `r` after each merge."""
    table, heights = d.astype(float), []
    for a, b in merges:
        heights.append(table[a[0], b[0]])
        rows = [*a, *b]
        table[rows] = table.T[rows] = r(table[rows].mean(axis=0))
    return heights


def _draw_distance_matrix(rng: random.Random) -> draws.Givens:
    points = np.reshape(rng.choices(range(20), k=10), (5, 2))
    # Rounding up preserves the triangle inequality.
    d = np.ceil(np.sqrt(rc.sq_distances(points, points))).astype(int)
    if len(np.unique(d)) < 10 or (d + np.eye(5) == 0).any():
        return None
    return {"d": d, "linkage": rng.choice(trees.PAIRWISE)}


@exercise(
    "merge-heights", "Build a tree from distances", Topic.HIERARCHICAL, draw=_draw_distance_matrix
)
def merge_heights(ask: Ask, d: np.ndarray, linkage: str) -> None:
    ask.prompt(
        "The table gives the distances between five territories. Cluster them hierarchically, "
        f"with **{linkage}** linkage.",
        w.table("", w.letters(5), w.letters(5), d),
    )
    trees_by_linkage = {method: rc.linkage(distances=d, method=method) for method in trees.PAIRWISE}
    tree = trees_by_linkage[linkage]
    lines = [RULES[linkage]]
    clusters: set[tuple[int, ...]] = {(row,) for row in range(5)}
    for number, ((a, b), height) in enumerate(zip(tree.merges, tree.heights, strict=True), 1):
        clusters -= {a, b}
        merged = tuple(sorted(a + b))
        lines.append(
            f"Merge {number}. The closest pair is {spelled(a)} and {spelled(b)}, at height "
            f"${w.result(height)}$." + (" Measure from the new cluster:" if clusters else "")
        )
        lines += [_format_linkage_distance(d, merged, other, linkage) for other in sorted(clusters)]
        clusters.add(merged)
    compute_with_rounding = partial(_compute_average_heights, d=d, merges=tree.merges)
    trees.heights_and_cut(
        ask,
        trees_by_linkage,
        linkage,
        hint="Merge the closest pair, update the table, and repeat.",
        working=w.paragraphs(*lines),
        rounding=compute_with_rounding if linkage == "average" else (),
    )


# With one feature, average linkage equals centroid linkage, so it is omitted.
_ONE_FEATURE_LINKAGES = ("single", "complete", "centroid")


def _draw_severities(rng: random.Random) -> draws.Givens:
    severities = np.cumsum([rng.randint(2, 9), *rng.sample(range(1, 11), 5)])
    return {"severities": severities, "linkage": rng.choice(_ONE_FEATURE_LINKAGES)}


@exercise("cut-the-tree", "Build a tree and cut it", Topic.HIERARCHICAL, draw=_draw_severities)
def cut_the_tree(ask: Ask, severities: np.ndarray, linkage: str) -> None:
    ask.prompt(
        "Cluster these territories hierarchically on severity alone, in thousands of dollars. "
        f"Use ordinary distance and **{linkage}** linkage.",
        w.on_a_line("Severity", severities),
    )
    d = abs(severities[:, np.newaxis] - severities)
    trees_by_linkage = {
        method: rc.linkage(distances=d, method=method) for method in _ONE_FEATURE_LINKAGES
    }
    tree, cells = trees_by_linkage[linkage], []
    for (a, b), height in zip(tree.merges, tree.heights, strict=True):
        low, high = severities[list(a)], severities[list(b)]
        endpoints = {
            "single": (high.min(), low.max()),
            "complete": (high.max(), low.min()),
            "centroid": (high.mean(), low.mean()),
        }
        cells.append(f"${w.minus(*endpoints[linkage])} = {w.result(height)}$")
    last_heights = {name: other.heights[-1] for name, other in trees_by_linkage.items()}
    ask.numbers(
        "height",
        last_heights[linkage],
        label="Height of the last merge",
        units=SEVERITY,
        hint=("On a line, only neighboring clusters can be the closest pair.", RULES[linkage]),
        working=w.paragraphs(
            f"{RULES[linkage]} Merge the closest pair each time.",
            trees.merge_table(tree, cells),
        ),
        slips={
            **trees.other_linkages(last_heights, linkage),
            slips.SQUARED_FOR_DISTANCE: last_heights[linkage] ** 2,
            slips.MERGE_MISSED: tree.heights[-2],
        },
        rounding=lambda r: np.subtract(*r(endpoints[linkage])),
        points=2,
    )
    trees.cut_step(ask, trees_by_linkage, linkage, 3, after="height")
