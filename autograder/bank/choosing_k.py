"""Lesson 8: choosing K."""

import random

import numpy as np

from autograder.bank import slips
from autograder.bank.shared import draws, steps, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import SEVERITY
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.display import sketch

_LAST_K_SLIP = slips.LEAST_WCSS.worded(
    "That is the percentage at the last $K$, which has the least WCSS. Read the WCSS at the elbow."
)


def _draw_wcss_curve(rng: random.Random, elbow: int, max_k: int) -> list[int]:
    """Draw WCSS for K = 1 to `max_k`, with similar large drops up to `elbow`, then small ones."""
    large_drops = sorted(rng.sample(range(150, 200), elbow - 1), reverse=True)
    small_drops = sorted(rng.sample(range(6, 22), max_k - elbow), reverse=True)
    drops = [*large_drops, *small_drops, rng.randint(50, 110)]
    return [sum(drops[k:]) for k in range(max_k)]


def _draw_elbow(rng: random.Random) -> draws.Givens:
    return {"wcss": _draw_wcss_curve(rng, rng.randint(2, 5), 8)}


def _find_elbow(wcss: np.ndarray) -> int:
    """Return the K at which the second difference of `wcss` is largest."""
    return int(np.diff(wcss, 2).argmax()) + 2


def _make_k_option(
    k: int, correct_k: int, max_k: int, correct_reason: str, incorrect_reason: str
) -> Option:
    """Build the option for `k`. The option `max_k` is diagnosed as choosing the least WCSS."""
    if k == max_k:
        why = "The best WCSS falls whenever $K$ rises, so the least WCSS is no guide."
        return Option(f"$K = {k}$", why, slip=slips.LEAST_WCSS, value=k)
    why = correct_reason if k == correct_k else incorrect_reason
    return Option(f"$K = {k}$", why, right=k == correct_k, value=k)


@exercise("read-elbow", "Read an elbow plot", Topic.CHOOSING_K, draw=_draw_elbow)
def read_elbow(ask: Ask, wcss: np.ndarray) -> None:
    ks, elbow, drops = range(1, len(wcss) + 1), _find_elbow(wcss), -np.diff(wcss)
    alt = f"WCSS against K. For K from 1 to {len(wcss)}, it is {', '.join(map(str, wcss))}."

    ask.prompt("The plot shows the least WCSS found for each $K$, on standardized policies.")
    ask.figure(lambda: sketch.elbow(ks, wcss, alt=alt), alt=alt)
    reasons = (
        "Each cluster up to here buys a large drop, and each later one buys little.",
        "Compare the drop into that $K$ with the drop after it. At the elbow they differ sharply.",
    )
    chosen_k = ask.choice(
        "k",
        [_make_k_option(k, elbow, len(wcss), *reasons) for k in (2, 3, 4, 5, len(wcss))],
        label="Which $K$ does the elbow suggest?",
        shuffle=False,
        hint="Look for the last $K$ that is reached by a steep drop.",
        working=f"From each $K$ to the next, WCSS drops by {w.listed(drops)}.",
    )
    total, within = wcss[0], wcss[chosen_k - 1]
    steps.percentage(
        ask,
        "explained",
        total - within,
        total,
        label="Percentage of the total sum of squares that the clusters account for at the elbow",
        hint=(
            "With one cluster, WCSS is the total sum of squares.",
            "The clusters account for what they have removed from that total.",
        ),
        opening=w.paragraphs(
            f"TSS is the WCSS at $K = 1$. At $K = {chosen_k}$,",
            w.line(w.text("BCSS"), w.minus(total, within), w.num(total - within)),
        ),
        slips={
            slips.WITHIN_FOR_BETWEEN: 100 * within / total,
            _LAST_K_SLIP: 100 * (total - wcss[-1]) / total,
            slips.WRONG_BASE: 100 * (total - within) / within,
            slips.NO_BASE: total - within,
        },
    )


def _draw_silhouette_rows(rng: random.Random) -> draws.Givens:
    return {"severities": sorted(rng.sample(range(2, 36), 7)), "asked": rng.choice("CDE")}


@exercise("silhouette", "One row's silhouette", Topic.CHOOSING_K, draw=_draw_silhouette_rows)
def silhouette(ask: Ask, severities: np.ndarray, asked: str) -> None:
    labels, row = np.array([0, 0, 1, 1, 1, 2, 2]), w.letters(7).index(asked)
    ask.prompt(
        "Seven territories are put in three clusters by severity, in thousands of dollars. "
        "Silhouettes use ordinary distance, which is not squared.",
        w.on_a_line("Severity", severities, Cluster=labels + 1),
    )
    gaps = abs(severities - severities[row])
    own_distances = gaps[(labels == 1) & (gaps != 0)]
    other_distances = [gaps[labels == 0], gaps[labels == 2]]
    a = ask.numbers(
        "a",
        own_distances.mean(),
        label=f"$a$, the mean distance from {asked} to the rest of its cluster",
        units=SEVERITY,
        hint=f"Leave {asked} itself out of the average.",
        working=working.center_line("a", own_distances),
        slips={
            slips.WRONG_COUNT: own_distances.sum() / 3,
            slips.SUM_FOR_MEAN: own_distances.sum(),
            slips.SQUARED_FOR_DISTANCE: (own_distances**2).mean(),
        },
    )
    means = [cluster.mean() for cluster in other_distances]
    b = ask.numbers(
        "b",
        min(means),
        label=f"$b$, the mean distance from {asked} to the rows of the nearest other cluster",
        units=SEVERITY,
        hint="Find the mean distance to each of the other clusters, and keep the smaller.",
        working=w.paragraphs(
            *map(working.center_line, [w.text("cluster 1"), w.text("cluster 3")], other_distances),
            f"The smaller is $b = {w.num(min(means))}$.",
        ),
        slips={
            slips.WRONG_NEIGHBOR: max(means),
            slips.NEAREST_ROW_ONLY: gaps[labels != 1].min(),
        },
    )
    value = (b - a) / max(a, b)
    ask.numbers(
        "silhouette",
        value,
        label=f"The silhouette of {asked}",
        hint=(
            "It lies between $-1$ and $1$, and is positive when $b$ is larger than $a$.",
            "Divide $b - a$ by the larger of the two.",
        ),
        working=w.paragraphs(
            w.line(
                w.text("silhouette"),
                w.over("b - a", r"\max(a, b)"),
                w.over(w.minus(b, a), max(a, b)),
                w.about(value),
            ),
            f"On average, {asked} is nearer to the rows of "
            f"{'its own' if value > 0 else 'another'} cluster.",
        ),
        slips={
            slips.REVERSED_SIGN: -value,
            slips.WRONG_BASE: (b - a) / min(a, b),
            slips.NO_BASE: b - a,
        },
    )


def _draw_fit_table(rng: random.Random) -> draws.Givens:
    best_k, peak = rng.randint(2, 5), rng.randint(52, 66)
    widths = [peak - abs(k - best_k) * 6 - rng.randint(0, 3) for k in range(2, 7)]
    return {"wcss": _draw_wcss_curve(rng, best_k, 6), "widths": [width / 100 for width in widths]}


@exercise("explain-k", "Defend a choice of K", Topic.CHOOSING_K, draw=_draw_fit_table)
def explain_k(ask: Ask, wcss: np.ndarray, widths: np.ndarray) -> None:
    best_k = int(widths.argmax()) + 2
    cells = zip(wcss, ["", *(f"${float(width):.2f}$" for width in widths)], strict=True)
    ask.prompt(
        "You have clustered territories with each $K$ from 1 to 6. A manager wants $K = 6$, "
        "because its WCSS is the lowest.",
        w.table("$K$", "123456", ["WCSS", "Mean silhouette"], cells),
    )
    reasons = (
        "Its mean silhouette is the highest, and WCSS falls little after it.",
        "Another $K$ has a higher mean silhouette, and lies at the elbow.",
    )
    ask.choice(
        "k",
        [_make_k_option(k, best_k, 6, *reasons) for k in range(2, 7)],
        label="Which $K$ does the table support best?",
        shuffle=False,
        hint="A high silhouette is good. For WCSS, look at the size of each drop.",
        working=f"From each $K$ to the next, WCSS drops by {w.listed(-np.diff(wcss))}.",
    )
    ask.written(
        "reply",
        label="Explain your choice to the manager, in about four sentences. Say what is wrong with "
        "the manager's rule, cite the WCSS figures, say what the silhouette measures and shows, "
        "and add a practical check",
        hint="What would the manager's rule choose if you had tried every possible $K$?",
        rubric=[
            "Explains that WCSS keeps falling as $K$ rises, so its least value cannot choose $K$.",
            "Points to the elbow, with figures from the table.",
            "Uses the silhouette, and says in plain words what it measures.",
            "Adds a practical check, such as the clusters' sizes, stability or usefulness.",
        ],
        model="More clusters always fit more tightly, and one cluster for each territory would "
        f"fit perfectly while telling us nothing. Going to {best_k} clusters cuts WCSS by "
        f"{wcss[best_k - 2] - wcss[best_k - 1]}, but the next cuts it by only "
        f"{wcss[best_k - 1] - wcss[best_k]}. The silhouette, which measures how much nearer "
        f"territories are to their own group than to the next, is also highest at {best_k}. I "
        f"recommend {best_k}, once we have checked that the groups are large and stable.",
    )
