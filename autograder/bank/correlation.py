"""Lesson 9: correlation distance, between observations and between features."""

import random

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, trees, values
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

_MISSING_ROOT_SLIP = slips.ROOT_LEFT_OUT.worded(
    "Divide by the square root of the product of the two sums of squares."
)
_FEATURES = ["mileage", "night trips", "hard brakes", "top speed"]


def _draw_quarterly_claims(rng: random.Random) -> draws.Givens:
    low = rng.randint(6, 20)
    return {"claims": [draws.whole_mean(rng, 4, 1, 9), draws.whole_mean(rng, 4, low, low + 10)]}


@exercise(
    "correlation-distance", "Correlation distance", Topic.HIERARCHICAL, draw=_draw_quarterly_claims
)
def correlation_distance(ask: Ask, claims: np.ndarray) -> None:
    ask.prompt(
        "Territories are to be clustered by the pattern of their claims through the year. The "
        "dissimilarity of two territories is $1 - r$, where $r$ is the correlation of their four "
        "quarterly counts.",
        w.table("Territory", "AB", ["Q1", "Q2", "Q3", "Q4"], claims),
    )
    a, b = claims - claims.mean(axis=1, keepdims=True)
    cross_product, squares_product = a @ b, (a @ a) * (b @ b)
    x, y = claims
    ask.require(0 < cross_product**2 < squares_product)

    def compute_distance(r: sp.Expr) -> sp.Rational:
        return values.rounded(1 - r, 6)

    r = cross_product / sp.sqrt(squares_product)
    ask.numbers(
        "distance",
        compute_distance(r),
        label="Correlation distance between A and B",
        hint=(
            "Find each territory's gaps from its own mean over the four quarters.",
            r"With gaps $a$ and $b$, $r = \sum a b / \sqrt{\sum a^2 \sum b^2}$.",
        ),
        working=w.paragraphs(
            f"The means are {w.listed(claims.mean(axis=1))}, so the gaps are {w.listed([a, b])}.",
            w.line(r"\sum a b", w.added(a * b), w.num(cross_product)),
            w.line("r", w.over(cross_product, w.root(rf"{a @ a} \times {b @ b}")), w.about(r, 4)),
            w.line("1 - r", w.minus(1, values.rounded(r, 4)), w.about(compute_distance(r))),
        ),
        slips={
            slips.CORRELATION_FOR_DISTANCE: compute_distance(1 - r),
            slips.MEANS_KEPT: compute_distance(x @ y / sp.sqrt((x @ x) * (y @ y))),
            slips.SQUARED_CORRELATION: compute_distance(r**2),
            _MISSING_ROOT_SLIP: compute_distance(cross_product / squares_product),
        }
        | ({slips.SIGN_DROPPED: compute_distance(-r)} if cross_product < 0 else {}),
        rounding=lambda round_value: (
            1 - round_value(float(cross_product) / round_value(float(squares_product) ** 0.5))
        ),
        points=2,
    )


def _draw_correlation_matrix(rng: random.Random) -> draws.Givens:
    factors = np.reshape([rng.gauss(0.9, 1) for _ in range(20)], (4, 5))
    factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    r = np.rint(100 * factors @ factors.T).astype(int)  # cosines are valid correlations
    if len(np.unique(r)) < 7 or np.linalg.eigvalsh(r).min() < 2:
        return None
    return {"r": r / 100, "linkage": rng.choice(["single", "complete"])}


@exercise(
    "cluster-features", "Cluster the features", Topic.HIERARCHICAL, draw=_draw_correlation_matrix
)
def cluster_features(ask: Ask, r: np.ndarray, linkage: str) -> None:
    names = w.letters(4)
    legend = w.listed(f"{feature} ({name})" for name, feature in zip(names, _FEATURES, strict=True))
    ask.prompt(
        f"The table gives the correlations between four features of a fleet's drivers: {legend}. "
        f"Cluster the **features**, with dissimilarity $1 - r$ and **{linkage}** linkage.",
        w.table("", names, names, r),
    )
    trees_by_linkage = {
        method: rc.linkage(distances=1 - r, method=method) for method in trees.PAIRWISE
    }
    tree = trees_by_linkage[linkage]
    trees.heights_and_cut(
        ask,
        trees_by_linkage,
        linkage,
        hint="Subtract each correlation from 1, then merge the closest.",
        working=w.paragraphs(
            "Subtract each correlation from 1.",
            w.table("", names, names, 1 - r),
            f"{trees.RULES[linkage]} Here the rows are the features.",
            trees.merge_table(tree, tree.heights),
        ),
        extra={slips.CORRELATION_FOR_DISTANCE: 1 - tree.heights},
    )
