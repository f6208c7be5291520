"""Helpers for hierarchical clustering: linkage rules, their slips, and steps that cut a tree."""

from collections.abc import Iterable, Sequence
from typing import Any

from autograder.bank import slips
from autograder.bank.shared import wording as w
from autograder.bank.shared.steps import Extra
from autograder.marking.ask import Ask
from autograder.marking.rounding import Route
from autograder.marking.slips import Slip

PAIRWISE = ("single", "complete", "average")
"""The linkages that need only the distances between rows."""

USED = {
    "single": slips.USED_SINGLE,
    "complete": slips.USED_COMPLETE,
    "average": slips.USED_AVERAGE,
    "centroid": slips.USED_CENTROID,
}
RULES = {
    "single": "Single linkage takes the smallest distance over all pairs with a row in each.",
    "complete": "Complete linkage takes the largest distance over all pairs with a row in each.",
    "average": "Average linkage takes the mean distance over all pairs with a row in each.",
    "centroid": "Centroid linkage takes the distance between the two clusters' centers.",
}


def other_linkages(results: dict[str, Any], linkage: str) -> dict[Slip, Any]:
    """Build the slips of using a linkage other than `linkage`.

    Parameters
    ----------
    results : dict
        The step's value under each linkage, by name.
    linkage : str
        The name of the linkage that the exercise asks for.

    Returns
    -------
    dict
        Each slip, mapped to the value that it gives.

    Examples
    --------
    >>> from autograder.bank.shared import trees
    >>> slips = trees.other_linkages({"single": 2, "complete": 7}, "single")
    >>> {slip.id: value for slip, value in slips.items()}
    {'used-complete': 7}
    """
    return {USED[other]: value for other, value in results.items() if other != linkage}


def spelled(cluster: tuple[int, ...]) -> str:
    """Format a cluster as the letters of its rows.

    Parameters
    ----------
    cluster : tuple of int
        The row indexes.

    Returns
    -------
    str
        The letters, with A for row 0.

    Examples
    --------
    >>> from autograder.bank.shared import trees
    >>> trees.spelled((0, 2, 3))
    'ACD'
    """
    return "".join(w.letters(max(cluster) + 1)[row] for row in cluster)


def merge_table(tree: Any, heights: Iterable[Any]) -> str:
    """Format a table of the clusters that each merge joins, and its height.

    Parameters
    ----------
    tree
        A result of `rc.linkage`.
    heights : iterable
        Each merge's height, as a number or as Markdown.

    Returns
    -------
    str
        A Markdown table.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import trees
    >>> tree = rc.linkage(rc.exact([1, 2, 6]), method="single")
    >>> print(trees.merge_table(tree, tree.heights))
    | Merge | Clusters | Height |
    | :-- | :-: | :-: |
    | 1 | A, B | $1$ |
    | 2 | AB, C | $4$ |
    """
    pairs = [f"{spelled(a)}, {spelled(b)}" for a, b in tree.merges]
    numbers = [str(number) for number in range(1, len(pairs) + 1)]
    return w.table("Merge", numbers, ["Clusters", "Height"], zip(pairs, heights, strict=True))


def heights_and_cut(
    ask: Ask,
    trees: dict[str, Any],
    linkage: str,
    *,
    hint: str,
    working: str,
    extra: Extra = None,
    rounding: Route | Sequence[Route] = (),
    units: str | Sequence[str] = (),
) -> None:
    """Record the steps `heights` and `clusters`: a tree's merge heights, and its cut in two.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    trees : dict
        The result of `rc.linkage` for each linkage, by name. Those other than `linkage` give slips.
    linkage : str
        The name of the linkage that the exercise asks for.
    hint : str
        The first hint of `heights`. The second is the linkage's rule.
    working : str
        The worked solution of `heights`.
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.
    rounding, units : optional
        Passed to `ask.numbers`.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import trees
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> by_linkage = {name: rc.linkage(rc.exact([1, 2, 6]), method=name) for name in trees.PAIRWISE}
    >>> trees.heights_and_cut(ask, by_linkage, "single", hint="Merge the closest.", working="1, 4.")
    >>> list(ask.steps)
    ['heights', 'clusters']
    """
    heights = {name: tree.heights for name, tree in trees.items()}
    ask.numbers(
        "heights",
        heights[linkage],
        label="Height of each merge, in order",
        columns=w.numbered("merge", len(heights[linkage])),
        hint=(hint, RULES[linkage]),
        working=working,
        slips={**other_linkages(heights, linkage), **(extra or {})},
        rounding=rounding,
        units=units,
        points=2,
    )
    cut_step(ask, trees, linkage, 2, after="heights")


def cut_step(ask: Ask, trees: dict[str, Any], linkage: str, k: int, *, after: str) -> None:
    """Record the step `clusters`: the partition that cutting a tree gives.

    If the learner used the wrong linkage in the step `after`, that linkage's tree is cut. A draw
    whose tree has tied merges is rejected.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    trees : dict
        The result of `rc.linkage` for each linkage, by name.
    linkage : str
        The name of the linkage that the exercise asks for.
    k : int
        The number of clusters.
    after : str
        The name of the earlier step in which the tree was built.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import trees
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> tree = rc.linkage(rc.exact([1, 2, 6]), method="single")
    >>> ask.numbers("height", tree.heights[-1], label="Height", hint="Merge.", working="6 - 2")
    4
    >>> trees.cut_step(ask, {"single": tree}, "single", 2, after="height")
    >>> list(ask.steps)
    ['height', 'clusters']
    """
    slip = ask.slip_in(after)
    linkage = next((name for name in trees if USED[name] == slip), linkage)
    cuts = {name: tuple(tree.cut(k)) for name, tree in trees.items()}
    labels = cuts[linkage]
    # If several linkages give the same wrong partition, the first one names the slip.
    slip_by_cut = {cut: USED[name] for name, cut in reversed(cuts.items()) if cut != labels}
    ask.require(not trees[linkage].tied.any())
    ask.partition(
        "clusters",
        labels,
        label=f"The partition when the tree is cut into {k} clusters",
        rows=w.letters(len(labels)),
        count=k,
        numbered=False,
        hint=f"Each merge leaves one cluster fewer. Stop merging when {k} are left.",
        working=f"Stop after {len(labels) - k} merges, which leaves {w.partition(labels)}.",
        slips={linkage_slip: cut for cut, linkage_slip in slip_by_cut.items()},
    )
