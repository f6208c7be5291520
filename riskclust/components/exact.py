"""The eigendecomposition of a small covariance matrix, in fractions and square roots.

Each size check precedes the algebra that it guards, which bounds sympy's running time.
"""

import math

import numpy as np
import sympy as sp

from riskclust.arithmetic import TOTAL_RELATIVE_TOLERANCE, expand_radicals

MAX_ROWS = 100
MAX_FEATURES = 6
MAX_INTEGER = 10**20  # of a column's numerators over their common denominator, and under its root

_x = sp.Symbol("x")


def is_tractable(values: np.ndarray) -> bool:
    """Return whether exact rows are few and simple enough for `compute_eigenpairs`."""
    n, p = values.shape
    return n <= MAX_ROWS and p <= MAX_FEATURES and all(map(_is_simple_column, values.T))


def _is_simple_column(column: np.ndarray) -> bool:
    """Return whether `column` is short fractions times at most one common square root.

    Standardizing exact fractions gives a column of this form.
    """
    fractions, roots = zip(*(value.as_coeff_Mul() for value in column if value != 0), strict=True)
    if len(set(roots)) > 1 or not all(x.is_Rational for x in (*fractions, roots[0] ** 2)):
        return False
    denominator = math.lcm(*(fraction.q for fraction in fractions))
    max_numerator = denominator * max(map(abs, fractions))
    return bool(max(denominator, max_numerator, roots[0] ** 2) <= MAX_INTEGER)


def compute_eigenpairs(S: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the eigenvalues of `S` in decreasing order, and unit eigenvectors as columns.

    Return None if an eigenvalue has degree 3 or more, because its closed form would be unreadable.
    """
    characteristic = sp.Poly(sp.Matrix(S).charpoly(_x).as_expr().expand(), _x)
    if not characteristic.domain.is_QQ and not characteristic.domain.is_ZZ:
        return None
    factors = characteristic.factor_list()[1]
    if any(factor.degree() > 2 for factor, _ in factors):
        return None
    minimal = characteristic.sqf_part().all_coeffs()
    pairs = []
    for factor, multiplicity in factors:
        for root in _solve_polynomial(*factor.all_coeffs()):
            projection = _compute_projection(S, minimal, root)
            basis = _compute_orthonormal_basis(projection, multiplicity)
            pairs += [(root, vector) for vector in basis]
    values, vectors = zip(*sorted(pairs, key=lambda pair: -pair[0].evalf(60)), strict=True)
    return np.array(values, dtype=object), np.array(vectors, dtype=object).T


def _solve_polynomial(
    a: sp.Rational, b: sp.Rational, c: sp.Rational | None = None
) -> list[sp.Expr]:
    """Return the roots of ax² + bx + c, or of ax + b if `c` is None."""
    if c is None:
        return [-b / a]
    return [expand_radicals((-b + sign * sp.sqrt(b**2 - 4 * a * c)) / (2 * a)) for sign in (1, -1)]


def _compute_projection(S: np.ndarray, minimal: list[sp.Rational], root: sp.Expr) -> np.ndarray:
    """Return the projection matrix onto the eigenspace of the eigenvalue `root`.

    It is g(S) / g(root), evaluated by Horner's rule, where g is the minimal polynomial of `S`
    divided by (x − root). `minimal` holds that polynomial's coefficients.
    """
    identity = np.array(sp.eye(len(S)))
    coefficient, at_root, at_S = sp.S.Zero, sp.S.Zero, 0 * identity
    for term in minimal[:-1]:
        coefficient = expand_radicals(coefficient * root + term)
        at_root = expand_radicals(at_root * root + coefficient)
        at_S = expand_radicals(at_S @ S + coefficient * identity)
    return expand_radicals(at_S * _compute_reciprocal(at_root))


def _compute_orthonormal_basis(projection: np.ndarray, count: int) -> list[np.ndarray]:
    """Return `count` orthonormal vectors that span `projection`, with largest entry positive."""
    vectors = []
    for _ in range(count):
        diagonal = np.array([float(entry.evalf(30)) for entry in projection.diagonal()])
        j = int((diagonal >= diagonal.max() * (1 - TOTAL_RELATIVE_TOLERANCE)).argmax())
        column, squared_norm = projection[j], projection[j, j]
        scaled = expand_radicals(column * _compute_reciprocal(squared_norm))
        vectors.append(scaled * sp.sqrt(squared_norm))
        projection = expand_radicals(projection - np.outer(column, scaled))
    return vectors


def _compute_reciprocal(value: sp.Expr) -> sp.Expr:
    """Return 1 / (a + b√d) with a rational denominator."""
    fraction, root = value.as_coeff_Add()
    return (fraction - root) / expand_radicals(fraction**2 - root**2)
