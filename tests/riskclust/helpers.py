"""Test data, and helpers that run one test with both exact numbers and floats."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import riskclust as rc

# The six standardized territories, A to F.
TERRITORIES = [[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]]

# Numerically difficult float rows and weights.
SHAPES = {
    "overlapping": lambda rng, size: rng.normal(size=size),
    "full of ties": lambda rng, size: rng.integers(4, size=size) / 10,
    "far from zero": lambda rng, size: 1e9 + rng.integers(50, size=size),
    "heavy tailed": lambda rng, size: rng.lognormal(sigma=6, size=size),
    "one outlier": lambda rng, size: np.vstack(
        [rng.random((size[0] - 1, size[1])), [1e17] * size[1]]
    ),
    "huge": lambda rng, size: 1e30 * rng.normal(size=size),
    "nearly tied": lambda rng, size: rng.integers(4, size=size) + 1e-8 * rng.normal(size=size),
    "tiny": lambda rng, size: 10.0 ** -rng.integers(15, 31) * rng.normal(size=size),
}
WEIGHTS = {
    "equal": lambda rng, n: np.ones(n),
    "some zero": lambda rng, n: rng.integers(3, size=n).astype(float),
    "uneven": lambda rng, n: rng.lognormal(sigma=4, size=n),
}


def to_floats(values):
    return np.vectorize(lambda x: float(Fraction(x)))(np.array(values, dtype=object))


for_both_number_types = pytest.mark.parametrize(
    "number_type", [rc.exact, to_floats], ids=["exact", "float"]
)


def assert_numbers_equal(number_type, actual, expected):
    """Assert that `actual` has the type `number_type`, and equals `expected` within rounding."""
    actual = np.asarray(actual)
    expected = np.vectorize(sp.sympify, otypes=[object])(np.array(expected, dtype=object))
    assert actual.shape == expected.shape
    if number_type is to_floats:
        assert actual.dtype == float
        np.testing.assert_allclose(actual, expected.astype(float), rtol=1e-12, atol=1e-14)
        return
    for value, target in zip(actual.flat, expected.flat, strict=True):
        assert isinstance(value, sp.Expr) and not value.has(sp.Float)
        assert value == target or sp.simplify(value - target) == 0


def parse_partition(partition):
    """Convert a partition written as ACDF|BE to labels."""
    groups = partition.split("|")
    rows = sorted("".join(groups))
    return [next(k for k, group in enumerate(groups) if row in group) for row in rows]


def make_blobs(n, p, k, seed=0, spread=2.0):
    rng = np.random.default_rng(seed)
    return spread * rng.normal(size=(k, p))[rng.integers(k, size=n)] + rng.normal(size=(n, p))
