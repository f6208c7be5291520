"""The generalized linear model for each kind of response, and its design matrix."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskclust.portfolios.features import (
    check_complete,
    parse_binary_column,
    split_name,
    to_floats,
    to_nonnegative_floats,
)
from riskclust.predictors import rmse

MAX_LEVELS = 200  # of one category among the predictors
TWEEDIE_POWER = 1.5  # halfway between Poisson counts and gamma amounts

MIN_MEAN, MAX_MEAN = 1e-6, 1e15  # of a response or exposure; statsmodels clips values near 1e-16

_KINDS = ("count", "cost", "yes/no")
_MAX_UNAMBIGUOUS_COUNT = 30  # integers up to this are counts, not costs
_COUNT_WORDS = {"count", "counts", "cnt", "nclaims", "number", "nb", "num", "frequency", "freq"}
_COST_WORDS = {"cost", "costs", "amount", "loss", "losses", "paid", "incurred", "severity"}


@dataclass(frozen=True, eq=False)
class ResponseModel:
    """A response `y` with its GLM family, offset and weights."""

    name: str
    family: Any
    y: np.ndarray
    offset: np.ndarray
    weights: np.ndarray

    def fit_coefficients(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Fit the model on `rows`, and return its coefficients. `X[:, 0]` is the intercept."""
        from statsmodels.genmod.generalized_linear_model import GLM

        y, offset, weights = self.y[rows], self.offset[rows], self.weights[rows]
        if not np.ptp(y):
            raise ValueError("the response is the same in every training row; more rows are needed")
        X = X.T.take(rows, axis=1).T  # column-major, which is faster in statsmodels
        used = _find_independent_columns(X)
        glm = GLM(y, X[:, used], self.family, offset=offset, var_weights=weights, hasconst=True)
        start = np.zeros(len(used))
        start[0] = self.family.link(y @ weights / (np.exp(offset) @ weights))
        with warnings.catch_warnings():
            # A cluster with no claims sends its coefficient toward minus infinity. That is a true
            # weakness of the model, and the validation rows will show it.
            warnings.simplefilter("ignore")
            try:
                # Newton's method is several times faster; the fallback, IRLS, is more robust.
                fit = glm.fit(start, maxiter=12, method="newton", disp=False, skip_hessian=True)
                converged = fit.mle_retvals["converged"] and np.isfinite(fit.params).all()
            except np.linalg.LinAlgError:
                converged = False
            coefficients = np.zeros(X.shape[1])
            coefficients[used] = (fit if converged else glm.fit()).params
        return coefficients

    def compute_scores(
        self, X: np.ndarray, coefficients: np.ndarray, rows: np.ndarray
    ) -> list[float]:
        """Return the deviance and the RMSE on `rows`."""
        linear = (X @ coefficients + self.offset)[rows].clip(-100, 100)  # so that scores are finite
        y, predicted, weights = self.y[rows], self.family.fitted(linear), self.weights[rows]
        return [self.family.deviance(y, predicted, weights), rmse(y - predicted, weights)]


def choose_model(
    response: pd.Series, kind: str | None, exposure: np.ndarray | None, weights: np.ndarray
) -> ResponseModel:
    """Return the model for `response`. `weights` is ignored if `exposure` is given."""
    from statsmodels.genmod import families

    if kind not in (None, *_KINDS):
        raise ValueError(f"kind must be one of {_KINDS} or None; got {kind!r}.")
    flags = parse_binary_column(response)
    y = to_nonnegative_floats(response, "response") if flags is None else flags
    kind = kind or _infer_response_kind(y, response.name, flags is not None)
    if kind == "yes/no" and flags is None:
        raise ValueError(f"column {response.name!r} must hold only yes and no, or 1 and 0")
    for role, values in [("response", y), ("exposure", exposure)]:
        if values is not None and values.any() and not MIN_MEAN <= values.mean() <= MAX_MEAN:
            raise ValueError(
                f"the mean {role} must be from {MIN_MEAN:g} to {MAX_MEAN:g}, but is "
                f"{values.mean():g}; rescale it"
            )
    if kind == "count":
        name, family = "Poisson GLM", families.Poisson()
    elif kind == "cost":
        name, family = "Tweedie GLM", families.Tweedie(var_power=TWEEDIE_POWER, eql=True)
    elif exposure is None:
        name, family = "Logistic GLM", families.Binomial()
    else:  # the probability of at least one claim in a Poisson process
        name, family = "Complementary log-log GLM", families.Binomial(families.links.CLogLog())
    if exposure is None:
        return ResponseModel(name, family, y, np.zeros(len(y)), weights)
    # The variance of a total cost is proportional to exposure; the offset alone overstates it.
    weights = exposure ** (TWEEDIE_POWER - 1) if kind == "cost" else np.ones(len(y))
    return ResponseModel(f"{name} with an exposure offset", family, y, np.log(exposure), weights)


def build_design_matrix(table: pd.DataFrame) -> np.ndarray:
    """Return an intercept, the standardized numeric columns, and dummy-coded categories."""
    columns = [np.ones(len(table))]
    for name, column in table.items():
        check_complete(column)
        if _is_numeric(column):
            values = to_floats(column)
            # Standardizing changes no prediction, so it leaks nothing. It conditions the solver.
            columns.append((values - values.mean()) / (values.std() or 1))
            continue
        codes, levels = pd.factorize(column)
        if len(levels) > min(MAX_LEVELS, len(table) / 2):
            raise ValueError(
                f"column {name!r} has {len(levels):,} categories, too many for a model to learn. "
                "Group them, or leave it out of the baseline."
            )
        columns += [codes == level for level in range(1, len(levels))]
    return np.array(columns, dtype=float).T


def _is_numeric(column: pd.Series) -> bool:
    """Return whether `column` is numeric, or nearly so, so that a stray word is reported."""
    if column.dtype.kind in "iufb" or column.dtype.name == "category":
        return column.dtype.name != "category"
    sample = column.head(1000).astype(str)
    return bool(0.9 < sample.str.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?").mean() < 1)


def _infer_response_kind(y: np.ndarray, name: Any, is_binary: bool) -> str:
    """Return the kind of response that is consistent with both `name` and the values `y`."""
    words = split_name(name)
    if _COUNT_WORDS.intersection(words) or words[:1] == ["n"]:  # loss_count counts losses
        kinds = {"count"}
    else:
        kinds = {"cost"} if _COST_WORDS.intersection(words) else {"count", "cost"}
    if is_binary and kinds != {"count"}:
        return "yes/no"
    if (y % 1).any():
        kinds &= {"cost"}
    elif y.max() <= _MAX_UNAMBIGUOUS_COUNT:
        kinds &= {"count"}
    if len(kinds) != 1:
        raise ValueError(
            f"column {name!r} could be a count or a cost. Give kind='count' or kind='cost'."
        )
    return kinds.pop()


def _find_independent_columns(X: np.ndarray) -> list[int]:
    """Return the indices of the columns that are not linear combinations of earlier ones."""
    residual = X.T @ X
    sq_norms, independent = residual.diagonal().copy(), []
    for j, sq_norm in enumerate(sq_norms):
        if residual[j, j] > 1e-9 * sq_norm:
            independent.append(j)
            residual = residual - np.outer(residual[j], residual[j]) / residual[j, j]
    return independent
