"""Lesson 9: reading a dendrogram, and choosing between k-means and hierarchical clustering."""

import random
from typing import Any

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.display import sketch

_LEAF_COUNT = 7


def _get_join_height(joins: Any, first_leaf: int, second_leaf: int) -> Any:
    """Return the height at which two leaves join. Leaves i and i + 1 join at `joins[i]`."""
    return max(joins[min(first_leaf, second_leaf) : max(first_leaf, second_leaf)])


def _build_merges(joins: Any) -> list[tuple[int, int, Any, int]]:
    """Return the rows of a linkage matrix that preserves the leaf order."""
    root_nodes, merges = np.arange(_LEAF_COUNT), []  # the current root of each leaf
    for node, join_index in enumerate(np.argsort(joins), _LEAF_COUNT):
        left, right = root_nodes[join_index : join_index + 2]
        is_merged = (root_nodes == left) | (root_nodes == right)
        merges.append((left, right, joins[join_index], is_merged.sum()))
        root_nodes[is_merged] = node
    return merges


def _draw_dendrogram(rng: random.Random) -> draws.Givens:
    # Many pairs join at the root, so its height varies to keep it from being a good guess.
    joins = rng.sample(range(1, rng.randint(7, 11)), 6)
    leaf, closest, *pair = rng.sample(range(_LEAF_COUNT), 4)
    height = _get_join_height(joins, leaf, closest)
    farther = [
        i for i in range(_LEAF_COUNT) if i != leaf and _get_join_height(joins, leaf, i) > height
    ]
    farther.sort(key=lambda i: abs(i - leaf))
    if len(farther) < 4 or abs(farther[0] - leaf) > 1:
        return None
    return {
        "names": rng.sample(w.late_letters(_LEAF_COUNT), _LEAF_COUNT),
        "joins": joins,
        "cut": rng.choice(sorted(joins)[1:-1]) + draws.HALF,
        "pair": pair,
        "leaf": leaf,
        "offered": sorted([closest, *farther[:4]]),
    }


@exercise(
    "read-dendrogram",
    "Read a dendrogram",
    Topic.HIERARCHICAL,
    book={
        "names": list("PURQSTV"),
        "joins": [6, 5, 9, 4, 2, 1],
        "cut": "13/2",
        "pair": [4, 0],
        "leaf": 1,
        "offered": [0, 2, 3, 4, 5],
    },
    draw=_draw_dendrogram,
)
def read_dendrogram(
    ask: Ask,
    names: list[str],
    joins: np.ndarray,
    cut: sp.Rational,
    pair: np.ndarray,
    leaf: int,
    offered: np.ndarray,
) -> None:
    merges, node_names = _build_merges(joins), list(names)  # each node's leaves
    alt = f"Dendrogram with leaves {', '.join(names)} from left to right."
    for left, right, height, _ in merges:
        alt += f" {node_names[left]} joins {node_names[right]} at height {height}."
        node_names.append(node_names[left] + node_names[right])
    ask.prompt(
        "The dendrogram clusters seven territories. Every merge is at a whole-number height."
    )
    ask.figure(lambda: sketch.dendrogram(merges, names, alt=alt), alt=alt)
    groups = np.split(names, np.flatnonzero(joins > cut) + 1)
    ask.numbers(
        "clusters",
        len(groups),
        label=f"Number of clusters when the tree is cut at height ${w.num(cut)}$",
        places=0,
        hint="Lay a ruler across the tree at that height, and count the branches that it crosses.",
        working=f"A line at that height crosses {len(groups)} branches, which hold "
        f"{w.listed(map(''.join, groups))}.",
        slips={slips.MERGES_COUNTED: len(groups) - 1},
    )
    first_name, second_name = (names[i] for i in pair)
    height = _get_join_height(joins, *pair)
    ask.numbers(
        "height",
        height,
        label=f"Height at which {first_name} and {second_name} first belong to the same cluster",
        places=0,
        hint="Follow both leaves upward until their branches meet.",
        working=f"Going up from {first_name} and from {second_name}, "
        f"the branches meet at height ${height}$.",
        slips={slips.FIRST_MERGE: min(joins[max(pair[0] - 1, 0) : pair[0] + 1])},
    )
    join_heights = {i: _get_join_height(joins, leaf, i) for i in offered}
    options = [
        Option(f"Territory {names[i]}", "It joins at the lowest height.", right=True)
        if height == min(join_heights.values())
        else Option(
            f"Territory {names[i]}",
            f"{names[i]} joins {names[leaf]} only at height {height}. How near two leaves are "
            "along the bottom means nothing.",
            slip=slips.LEAF_ORDER if abs(i - leaf) == 1 else None,
        )
        for i, height in sorted(join_heights.items(), key=lambda item: names[item[0]])
    ]
    ask.choice(
        "closest",
        options,
        label=f"According to the tree, which of these is most similar to {names[leaf]}?",
        shuffle=False,
        hint="Similarity is read on the vertical axis.",
        working=f"{names[leaf]} joins "
        f"{w.listed(f'{names[i]} at height {height}' for i, height in join_heights.items())}.",
    )


def _draw_portfolio_size(rng: random.Random) -> draws.Givens:
    return {"n": 1000 * rng.randint(100, 400), "k": rng.randint(4, 9)}


@exercise("explain-methods", "K-means or a tree?", Topic.HIERARCHICAL, draw=_draw_portfolio_size)
def explain_methods(ask: Ask, n: sp.Rational, k: sp.Rational) -> None:
    ask.prompt(
        f"A marketing team wants to sort {int(n):,} policies into about {k} segments, on a few "
        "numeric features. New policies must be placed in a segment every day. The team asks "
        "whether to use k-means or hierarchical clustering."
    )
    billions = n * (n - 1) / 2 / 10**9
    ask.numbers(
        "pairs",
        billions,
        label="Number of distances between pairs of policies, in billions",
        places=1,
        hint="Each policy pairs with every other, and each pair is counted once.",
        working=w.paragraphs(
            w.line(
                w.text("pairs"),
                w.over(rf"{w.num(n)} \times {w.num(n - 1)}", 2),
                w.num(billions * 10**9),
            ),
            f"That is about {float(billions):.1f} billion. One iteration of k-means needs only "
            rf"${w.num(n)} \times {k} = {w.num(n * k)}$.",
        ),
        slips={slips.PAIRS_TWICE: 2 * billions},
    )
    ask.written(
        "advice",
        label="Recommend a method, in about four sentences. Give your reason, say how new policies "
        "would be placed, name a drawback of your method, and say what the other would offer",
        hint="Think of the size of the job, of placing new policies, and of choosing $K$.",
        rubric=[
            "Recommends k-means, because a tree works from the distances between all pairs.",
            "Says that a new policy can be assigned to the nearest center without refitting.",
            "Names a drawback of k-means: $K$ is fixed first, or the result depends on the start.",
            "Names a merit of a tree: nested groups for every $K$, or no random start.",
        ],
        model="I recommend k-means, because a tree would work from about "
        f"{float(billions):.0f} billion distances between policies. K-means also leaves us {k} "
        "centers, so each new policy can join the nearest one with no refitting. It needs the "
        "number of segments in advance and depends on its start, so I would try several numbers "
        "and many starts. A tree shows nested groups for every number at once, and one built on a "
        "sample could help us choose.",
    )
