"""Lesson 9: building a tree from points in the plane, and reading R's `hclust` output."""

import random
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, trees, values
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic
from riskclust.display import sketch


def _draw_warehouses(rng: random.Random) -> draws.Givens:
    points = np.reshape(rng.choices(range(10), k=10), (5, 2))
    d = np.sort(np.sqrt(rc.sq_distances(points, points))[np.triu_indices(5, 1)])
    if d[0] == 0 or np.diff(d).min() < 0.05:
        return None
    return {"points": points + 1, "linkage": rng.choice(trees.PAIRWISE)}


@exercise("tree-from-points", "Build a tree from points", Topic.HIERARCHICAL, draw=_draw_warehouses)
def tree_from_points(ask: Ask, points: np.ndarray, linkage: str) -> None:
    names, features = w.letters(5), ["East (miles)", "North (miles)"]
    ask.prompt(
        "Five insured warehouses are placed on a map. Cluster these observations agglomeratively, "
        f"with Euclidean distance as the dissimilarity and **{linkage}** linkage. Do not "
        "standardize.",
        w.table("Warehouse", names, features, points),
    )
    alt = "A map of the five warehouses in the table."
    ask.figure(lambda: sketch.clusters(points, names=names, features=features, alt=alt), alt=alt)
    d2 = rc.sq_distances(points, points)
    d = np.sqrt(d2.astype(float))
    trees_by_linkage = {method: rc.linkage(distances=d, method=method) for method in trees.PAIRWISE}
    # Keys are exact numbers, so round the float heights to six decimals.
    trees_by_linkage = {
        name: replace(t, heights=values.rounded(t.heights, 6))
        for name, t in trees_by_linkage.items()
    }
    tree, merges = trees_by_linkage[linkage], trees_by_linkage[linkage].merges
    pairs = {
        names[i] + names[j]: [f"${w.root(d2[i, j])}$", f"${d[i, j]:.3f}$"]
        for i, j in combinations(range(5), 2)
    }
    combine: Any = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    if linkage == "average":  # rounding must not be able to change which pair is closest
        ask.require(rc.linkage(distances=d.round(1), method=linkage).merges == merges)
    squared_tree = rc.linkage(distances=d**2, method=linkage)
    trees.heights_and_cut(
        ask,
        trees_by_linkage,
        linkage,
        hint="Find the distance between each pair, then merge the closest.",
        working=w.paragraphs(
            "For each pair, square the two gaps, add them, and take the root.",
            w.table("Pair", pairs, ["Distance", "Decimal"], pairs.values()),
            f"{trees.RULES[linkage]} Merge the closest clusters each time.",
            trees.merge_table(tree, (f"${float(height):.2f}$" for height in tree.heights)),
        ),
        extra={slips.SQUARED_FOR_DISTANCE: values.rounded(squared_tree.heights, 6)},
        rounding=lambda r: [combine(r(d[np.ix_(a, b)])) for a, b in merges],
        units="miles",
    )


def _draw_hclust_tree(rng: random.Random) -> draws.Givens:
    points = np.reshape(rng.choices(range(-20, 21), k=16), (8, 2)) / 10
    tree = rc.linkage(points)
    merge_count = rng.randint(1, 6)
    low, high = tree.heights[merge_count - 1 : merge_count + 1]
    if tree.tied is None or tree.tied.any() or tree.heights[0] == 0 or high - low < 0.2:
        return None
    sides = rng.choice(tree.merges[1:])  # the two observations join at this merge
    cut = round(float(low + high) / 2, 1)
    return {"z": points, "cut": cut, "pair": sorted(rng.choice(side) + 1 for side in sides)}


@exercise("read-hclust", "Read R's tree", Topic.HIERARCHICAL, draw=_draw_hclust_tree)
def read_hclust(ask: Ask, z: np.ndarray, cut: sp.Rational, pair: np.ndarray) -> None:
    tree = rc.linkage(z.astype(float))
    ask.prompt(
        "Eight observations were clustered in R by `hc <- hclust(dist(z))`. In `merge`, $-i$ is "
        "observation $i$, and a positive $j$ is the cluster that merge $j$ made.",
        w.printout(rc.tree_printout(tree)),
    )
    heights = values.rounded(tree.heights, 6)
    merged_rows = [sorted(row + 1 for row in a + b) for a, b in tree.merges]
    sizes = np.bincount(tree.cut(height=float(cut)))
    merge_count = len(z) - len(sizes)
    count_slips: dict[Slip, Any] = {}
    if merge_count != len(sizes):
        count_slips[slips.MERGES_MADE] = merge_count
    if 1 in sizes and sizes.max() > 2:
        count_slips[slips.LONERS_LEFT_OUT] = (sizes > 1).sum()
    ask.numbers(
        "count",
        len(sizes),
        label=f"Number of clusters that `cutree(hc, h = {float(cut)})` gives",
        places=0,
        hint="Every observation starts alone. How many merges lie below that height?",
        working=f"The cut is above {merge_count} of the heights, and each merge leaves one cluster "
        f"fewer: ${len(z)} - {merge_count} = {len(sizes)}$.",
        slips=count_slips,
    )

    def find_first_merge(*observations: int) -> int:
        return next(i for i, rows in enumerate(merged_rows) if set(observations) <= set(rows))

    join_index = find_first_merge(*pair)
    entry_index = max(find_first_merge(row) for row in pair)
    cells = [
        [", ".join(map(str, rows)), values.rounded(height)]
        for rows, height in zip(merged_rows, heights, strict=True)
    ]
    ask.numbers(
        "height",
        heights[join_index],
        label=f"Height at which observations {pair[0]} and {pair[1]} first share a cluster",
        hint="Go down the merges, and write out the observations in each new cluster.",
        working=w.paragraphs(
            w.table("Merge", "1234567", ["Observations", "Height"], cells),
            f"Merge {join_index + 1} is the first to hold both.",
        ),
        slips={slips.MET_TOO_SOON: heights[entry_index]} if entry_index < join_index else {},
    )
    labels, rows = tree.cut(3), list("12345678")
    groups = (", ".join(np.compress(labels == k, rows)) for k in range(3))
    ask.partition(
        "clusters",
        labels,
        label="The clusters that `cutree(hc, k = 3)` gives",
        rows=[f"observation {row}" for row in rows],
        count=3,
        numbered=False,
        hint="To leave three clusters, make every merge but the last two.",
        working=f"The first five merges leave {' ∣ '.join(groups)}. R numbers the clusters in the "
        f"order of their first observations, and prints `{' '.join(map(str, labels + 1))}`.",
    )
