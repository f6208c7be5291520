"""Lesson 7: local optima, and finding the best partition."""

import random
from itertools import product

import numpy as np

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, steps, values
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.rounding import Round
from autograder.marking.topics import Topic

_ONE_FEATURE_PROMPT = "These territories are clustered on severity alone, in thousands of dollars."


def _make_split_labels(row_count: int, split_index: int) -> np.ndarray:
    """Return label 0 for the rows before `split_index`, and label 1 for the others."""
    return (np.arange(row_count) >= split_index).astype(int)


def _draw_two_partitions(rng: random.Random) -> draws.Givens:
    is_converged, is_second_better = rng.choices([True, False], k=2)
    while True:
        severities = np.array(sorted(rng.sample(range(2, 31), 5)))
        first, second = (_make_split_labels(5, after) for after in rng.sample(range(1, 5), 2))
        centers = np.bincount(first, severities) / np.bincount(first)
        gaps = abs(severities[:, np.newaxis] - centers)
        if (gaps.argmin(axis=1) == first).all() == is_converged and draws.is_clear(gaps):
            excess = rc.wcss(severities, first) - rc.wcss(severities, second)
            if abs(excess) > 1 and (excess > 0) == is_second_better:
                return {"severities": severities, "first": first + 1, "second": second + 1}


@exercise(
    "local-optimum",
    "Stuck, or finished?",
    Topic.STARTS,
    book={"severities": [5, 17, 19, 22, 27], "first": [1, 1, 1, 2, 2], "second": [1, 2, 2, 2, 2]},
    draw=_draw_two_partitions,
)
def local_optimum(ask: Ask, severities: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    first, second = first.astype(int) - 1, second.astype(int) - 1
    ask.prompt(
        _ONE_FEATURE_PROMPT,
        w.on_a_line("Severity", severities),
        f"The first partition into two clusters is {w.partition(first)}. The second is "
        f"{w.partition(second)}.",
    )
    first_wcss = steps.wcss(
        ask, severities, first, name="first", label="WCSS of the first partition"
    )
    second_wcss = steps.wcss(
        ask, severities, second, name="second", label="WCSS of the second partition"
    )
    state = next(rc.lloyd(severities, labels=first))
    truth = (state.converged, bool(second_wcss < first_wcss))
    options = []
    for is_converged, is_second_better in product([True, False], repeat=2):
        if (is_converged, is_second_better) == truth:
            why = "K-means asks only whether each row is nearest its own center."
        elif is_converged != state.converged:
            why = "Compare each row's distances to the two centers of the first partition."
        else:
            why = "The better partition is the one with the lower WCSS."
        text = (
            f"It {'stops there' if is_converged else 'moves a row'}, and the "
            f"{'second' if is_second_better else 'first'} partition is the better of the two."
        )
        ignores_local_optimum = all(truth) and is_converged != is_second_better
        slip = slips.STOPPING_MEANS_BEST if ignores_local_optimum else None
        is_correct = (is_converged, is_second_better) == truth
        options.append(Option(text, why, right=is_correct, slip=slip))
    options.append(
        Option(
            "It switches between the two partitions, and never stops.",
            "Every move lowers WCSS, so k-means cannot return to a partition that it has left.",
        )
    )
    conclusion = "No row moves." if state.converged else "That is a different partition."
    if all(truth):
        conclusion += " The second has a lower WCSS, so the first is only a local optimum."
    ask.choice(
        "verdict",
        options,
        label="K-means is started from the first partition. What is true?",
        shuffle=False,
        hint="Whether a row moves depends on the centers. Which is better depends on the WCSS.",
        working=f"Halfway between the first partition's centers is "
        f"${w.result(state.old_centers.mean())}$. Splitting there gives "
        f"{w.partition(state.labels)}. {conclusion}",
    )


def _draw_severities(rng: random.Random) -> draws.Givens:
    best = rng.randrange(4)  # drawn first, so that the best cut is uniform
    while True:
        severities = np.array(sorted(rng.sample(range(2, 25), 5)))
        totals = []
        for split_index in range(1, 5):
            clusters = np.split(severities, [split_index])
            totals.append(sum(len(rows) * rows.var() for rows in clusters))
        if np.argmin(totals) == best:
            return {"severities": severities}


@exercise("best-split", "Prove a partition best", Topic.STARTS, draw=_draw_severities)
def best_split(ask: Ask, severities: np.ndarray) -> None:
    names = w.letters(5)
    ask.prompt(
        _ONE_FEATURE_PROMPT,
        w.on_a_line("Severity", severities),
        "With one feature, the best two clusters lie on either side of a cut. So only four "
        "partitions need checking.",
    )
    cuts = [_make_split_labels(5, after) for after in range(1, 5)]
    centers = [values.means(severities, cut) for cut in cuts]
    gaps = np.array([severities - pair[cut] for pair, cut in zip(centers, cuts, strict=True)])
    totals, lines = (gaps**2).sum(axis=1), []
    for cut, pair, gap, total in zip(cuts, centers, gaps, totals, strict=True):
        parts = [part.sum() for part in values.split(gap**2, cut)]
        lines.append(f"{w.partition(cut)} has centers {w.listed(pair)}:")
        lines.append(w.line(w.text("WCSS"), w.added(parts), w.result(total)))

    def compute_with_rounding(r: Round) -> np.ndarray:
        sides = np.array(cuts)
        squares = r((r(severities) - r(severities - gaps)) ** 2)
        return r([(squares * (sides == side)).sum(axis=1) for side in (0, 1)]).sum(axis=0)

    ask.require(np.diff(np.sort(totals))[0] > 1)
    wcss = ask.numbers(
        "wcss",
        totals,
        label="WCSS for each cut",
        columns=[f"after {name}" for name in names[:-1]],
        hint=steps.WCSS_HINTS,
        working=w.paragraphs("On each side, add the squared gaps from that side's mean.", *lines),
        slips={
            slips.WCSS_AVERAGED: totals / 5,
            slips.EXTRA_FACTOR_2: 2 * totals,
            slips.ABSOLUTE_GAPS: abs(gaps).sum(axis=1),
        },
        rounding=compute_with_rounding,
        topic=Topic.KMEANS,
        points=2,
    )
    best, *tied = (cut for cut, total in zip(cuts, wcss, strict=True) if total == wcss.min())
    ask.partition(
        "clusters",
        best,
        label="The best partition into two clusters",
        rows=names,
        count=2,
        numbered=False,
        equally_good=tied,  # only a learner's own values can tie
        hint="K-means aims for the least WCSS.",
        working=f"The least WCSS belongs to {w.partition(best)}. Every candidate was checked, so "
        "this is the global minimum.",
    )


def _draw_emptying_start(rng: random.Random) -> draws.Givens:
    """Draw a start in which one cluster has a low row and a high row, and loses both."""
    low, high = rng.sample(range(2, 12), 3), rng.sample(range(19, 31), 3)
    a, b, emptied_label = rng.sample(range(3), 3)
    rows = sorted(zip(low + high, [a, a, emptied_label, b, b, emptied_label], strict=True))
    severities, start = np.array(rows).T
    state = next(rc.lloyd(severities, labels=start))
    second_farthest, farthest = np.sort(state.sq_distances.min(axis=1))[-2:]
    is_suitable = (
        state.emptied and draws.is_clear(state.sq_distances) and farthest > second_farthest
    )
    return {"severities": severities, "start": start + 1} if is_suitable else None


@exercise("empty-cluster", "A cluster loses its rows", Topic.STARTS, draw=_draw_emptying_start)
def empty_cluster(ask: Ask, severities: np.ndarray, start: np.ndarray) -> None:
    ask.prompt(
        f"{_ONE_FEATURE_PROMPT} Run one iteration of k-means from the three clusters shown.",
        w.on_a_line("Severity", severities, Cluster=start),
        "Use this rule: if the assignment leaves a cluster empty, that cluster takes the one row "
        "that is farthest from the center it was just assigned to.",
    )
    start_labels = start.astype(int) - 1
    centers = steps.centers_on_a_line(
        ask, "centers", severities, start_labels, label="Centers of the starting clusters", count=3
    )
    state = next(rc.lloyd(severities, centers=centers[:, np.newaxis]))
    nearest = state.sq_distances.argmin(axis=1)
    gaps = abs(severities - centers[nearest])
    cells = np.array([nearest + 1, gaps]).T
    refill_lines = [
        f"Cluster {k + 1} is left empty. It takes {w.members(state.labels, k)[0]}, the row "
        "farthest from its center."
        for k in state.emptied
    ]
    new_labels = ask.partition(
        "clusters",
        state.labels,
        label="Each territory's cluster after the assignment and the rule",
        rows=w.letters(6),
        count=3,
        hint=(
            "Assign every row to its nearest center first, and note each distance.",
            "The row with the largest of those distances moves to the empty cluster.",
        ),
        working=w.paragraphs(
            w.table("Row", w.letters(6), ["Nearest center", "Distance"], cells), *refill_lines
        ),
        slips={slips.LEFT_EMPTY: nearest},
        points=2,
    )
    steps.centers_on_a_line(
        ask, "new_centers", severities, new_labels, label="The centers after the iteration", count=3
    )
