"""Principal components formatted as R prints the result of `prcomp`."""

from typing import Any

import numpy as np

from riskclust.r_output.layout import Printout, format_matrix, format_numbers, format_vector

_SUMMARY_ROWS = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")


def list_component_names(count: int) -> list[str]:
    return [f"PC{m}" for m in range(1, count + 1)]


def format_prcomp(sds: np.ndarray, loadings: np.ndarray, names: Any = None) -> Printout:
    """Return the output of `print(prcomp(x))`."""
    p, count = loadings.shape
    lines = [
        f"Standard deviations (1, .., p={count}):",
        *format_vector(format_numbers(sds)),
        "",
        f"Rotation (n x k) = ({p} x {count}):",
        format_rotation(loadings, names),
    ]
    return Printout("\n".join(lines))


def format_rotation(loadings: np.ndarray, names: Any = None) -> Printout:
    """Return the output of `prcomp(x)$rotation`."""
    p, count = loadings.shape
    if names is None:
        names = [f"[{j},]".rjust(len(f"[{p},]")) for j in range(1, p + 1)]
    return Printout("\n".join(format_matrix(loadings, names, list_component_names(count))))


def format_summary(sds: np.ndarray) -> Printout:
    """Return the output of `summary(prcomp(x))`."""
    proportions = sds**2 / (sds**2).sum()
    table = np.array([sds, proportions.round(5), proportions.cumsum().round(5)])
    lines = format_matrix(table, _SUMMARY_ROWS, list_component_names(len(sds)), figures=4)
    return Printout("\n".join(["Importance of components:", *lines]))
