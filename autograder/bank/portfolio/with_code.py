"""Questions on a whole simulated portfolio, which need a few lines of Python."""

import random
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic
from riskclust.display.show import tex
from riskclust.simulation import FEATURES, draw_policies

_TOPIC = Topic.PORTFOLIOS
_POLICY_COUNT, _TRAINING_COUNT, K = 400, 280, 4
_CLUSTER_NAMES = w.numbered("cluster", K)


def _draw_portfolio_seed(rng: random.Random) -> draws.Givens:
    return {"portfolio": rng.randrange(100_000)}


def _prepare_portfolio(ask: Ask, seed: Any) -> np.ndarray:
    """Add the code that simulates the portfolio to the prompt, and return its features."""
    ask.prompt(
        "This question needs a few lines of Python. Start from these:",
        "```python\nimport riskclust as rc\n\n"
        f"policies = rc.datasets.simulated({_POLICY_COUNT}, seed={seed})\n"
        f"training, validation = policies[:{_TRAINING_COUNT}], policies[{_TRAINING_COUNT}:]\n```",
    )
    return _simulate_features(int(seed))


def _simulate_features(seed: int) -> np.ndarray:
    columns = draw_policies(_POLICY_COUNT, seed)
    return np.column_stack([columns[name] for name in FEATURES]).astype(float)


@exercise("portfolio-scale", "Scale on the training rows", _TOPIC, draw=_draw_portfolio_seed)
def portfolio_scale(ask: Ask, portfolio: sp.Integer) -> None:
    ages = _prepare_portfolio(ask, portfolio)[:, 0]
    training, age = ages[:_TRAINING_COUNT], int(ages[_TRAINING_COUNT])
    ask.prompt(
        "You will fit clusters and test them on the validation rows. Find the mean and SD (divisor "
        "$n - 1$) that should be used to standardize `driver_age`. Then standardize the age in "
        "the first validation row."
    )
    reference = training.mean(), training.std(ddof=1)
    mean, sd = ask.numbers(
        "scale",
        reference,
        label="Reference values, in years",
        columns=["mean", "SD"],
        hint=("Which rows may a fit learn from?", 'Try `rc.Scale.fit(training["driver_age"])`.'),
        working='The scale is part of the fit, so use `rc.Scale.fit(training["driver_age"])`. '
        f"The mean is ${tex(reference[0])}$ and the SD is ${tex(reference[1])}$.",
        slips={slips.USED_VALIDATION_ROWS: (ages.mean(), ages.std(ddof=1))},
    )
    z = (age - mean) / sd
    ask.numbers(
        "z",
        z,
        label="Standardized age in the first validation row",
        hint="That row is `validation.iloc[0]`. Use the reference values that you just found.",
        working=w.line("z", w.over(f"{age} - {tex(mean, 4)}", tex(sd, 4)), w.about(z)),
        slips={slips.REVERSED_SIGN: -z, slips.NOT_CENTERED: age / sd},
        topic=Topic.SCALING,
    )


@lru_cache(maxsize=8)  # marking runs the exercise several times
def _fit_slip_variants(seed: int) -> dict[Slip | None, tuple[Any, Any]]:
    """Return the scale and k-means fit that each slip gives. The key None has the correct ones."""
    X = _simulate_features(seed)
    unscaled = rc.Scale(mean=np.zeros(X.shape[1]), sd=np.ones(X.shape[1]))

    def fit_clusters(scale: Any, rows: np.ndarray) -> tuple[Any, Any]:
        Z = scale.standardize(rows)
        return scale, rc.kmeans(Z, centers=Z[:K])

    return {
        None: fit_clusters(rc.Scale.fit(X[:_TRAINING_COUNT]), X[:_TRAINING_COUNT]),
        slips.RAW_UNITS: fit_clusters(unscaled, X[:_TRAINING_COUNT]),
        slips.USED_VALIDATION_ROWS: fit_clusters(rc.Scale.fit(X), X),
    }


@exercise("portfolio-clusters", "Fit, then assign", _TOPIC, draw=_draw_portfolio_seed)
def portfolio_clusters(ask: Ask, portfolio: sp.Integer) -> None:
    X = _prepare_portfolio(ask, portfolio)
    ask.prompt(
        f"Standardize {w.listed(f'`{name}`' for name in FEATURES)} with the training rows' means "
        f"and SDs (divisor $n - 1$). Run k-means on the training rows, unweighted, with $K = {K}$, "
        f"starting from the first {K} standardized rows as centers 1 to {K}. Then assign each "
        "validation row to a cluster."
    )
    fits = _fit_slip_variants(int(portfolio))
    scale, fit = fits[None]
    ask.require(fit.sizes.min() >= 20)
    ask.numbers(
        "sizes",
        fit.sizes,
        label="Training rows in each cluster",
        columns=_CLUSTER_NAMES,
        places=0,
        points=2,
        hint=(
            "Fit an `rc.Scale` to the training rows' features, and standardize them to get `Z`.",
            f"Then `fit = rc.kmeans(Z, centers=Z[:{K}])`, and look at `fit.sizes`.",
        ),
        working=f"```python\nfeatures = {list(FEATURES)}\n"
        "scale = rc.Scale.fit(training[features])\nZ = scale.standardize(training[features])\n"
        f"fit = rc.kmeans(Z, centers=Z[:{K}])\n```\n\n`fit.sizes` is ${tex(fit.sizes)}$.",
        slips={slip: other.sizes for slip, (_, other) in fits.items() if slip},
    )
    scale, fit = fits[ask.slip_in("sizes")]
    Z, ages = scale.standardize(X), scale.restore(fit.centers)[:, 0]
    ask.numbers(
        "ages",
        ages,
        label="Driver age at each center, in years",
        columns=_CLUSTER_NAMES,
        places=1,
        hint="The centers are in standardized units. `scale.restore` turns them back.",
        working=f"`scale.restore(fit.centers)` gives the ages ${tex(ages, 1)}$.",
        slips={slips.LEFT_STANDARDIZED: fit.centers[:, 0]},
    )
    assigned, unscaled = (
        np.bincount(fit.predict(x[_TRAINING_COUNT:]), minlength=K) for x in (Z, X)
    )
    ask.numbers(
        "assigned",
        assigned,
        label="Validation rows in each cluster",
        columns=_CLUSTER_NAMES,
        places=0,
        hint="Do not fit again. Standardize with the same `scale`, then count `fit.predict(...)`.",
        working="`np.bincount(fit.predict(scale.standardize(validation[features])))` gives "
        f"${tex(assigned)}$. The scale and the centers stay as they were fitted.",
        slips={slips.MIXED_UNITS: unscaled},
    )
