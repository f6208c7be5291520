"""Clusterings formatted as R prints the results of `kmeans`, `hclust` and `cutree`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from riskclust.centers import centroids, sums_of_squares
from riskclust.hierarchy import Tree
from riskclust.inputs import validate_labels, validate_rows
from riskclust.r_output.layout import (
    MAX_PRINT,
    Printout,
    format_matrix,
    format_named_vector,
    format_numbers,
    format_vector,
)

COMPONENTS = "cluster centers totss withinss tot.withinss betweenss size iter ifault"


def printout(Z: Any, labels: Any, names: Any = None, row_names: Any = None) -> Printout:
    """Format a partition as R prints the result of `kmeans`.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. The text numbers clusters from 1, as R does.
    names : sequence of length p, optional
        The feature names. Defaults to the columns of a DataFrame.
    row_names : sequence of length n, optional
        The row names. Defaults to the index of a DataFrame, unless it holds integers.

    Returns
    -------
    str
        Text that a notebook displays without quotes.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.printout(Z, [0, 0, 1, 1], names=["age", "miles"])  # doctest: +ELLIPSIS
    K-means clustering with 2 clusters of sizes 2, 2
    <BLANKLINE>
    Cluster means:
      age miles
    1   0     1
    2   6     2
    ...
    """
    rows = validate_rows(Z)
    centers = np.asarray(centroids(Z, labels), dtype=float)
    sums = sums_of_squares(Z, labels)
    labels = validate_labels(labels, rows)
    n, p = rows.values.shape
    names = rows.names if names is None else names
    if row_names is None and rows.index is not None and rows.index.dtype.kind not in "iu":
        row_names = rows.index
    _check_name_count(names, p, "names")
    _check_name_count(row_names, n, "row_names")
    clusters = [str(label + 1) for label in labels[:MAX_PRINT].tolist()]
    omitted = f' [ reached getOption("max.print") -- omitted {n - MAX_PRINT} entries ]'
    columns = [f"[,{j + 1}]" for j in range(p)] if names is None else names
    lines = [
        f"K-means clustering with {len(centers)} clusters of sizes "
        + ", ".join(map(str, np.bincount(labels))),
        "",
        "Cluster means:",
        *format_matrix(centers, range(1, len(centers) + 1), columns),
        "",
        "Clustering vector:",
        *(
            format_vector(clusters)
            if row_names is None
            else format_named_vector(clusters, row_names)
        ),
        *([omitted] if n > MAX_PRINT else []),
        "",
        "Within cluster sum of squares by cluster:",
        *format_vector(format_numbers(sums.within_by_cluster.astype(float))),
        f" (between_SS / total_SS = {100 * float(sums.explained):5.1f} %)",
        "",
        "Available components:",
        "",
        *format_vector([f'"{name}"' for name in COMPONENTS.split()], align="<"),
    ]
    return Printout("\n".join(lines))


def tree_printout(tree: Tree, k: int | None = None, row_names: Any = None) -> Printout:
    """Format a tree as an R session that prints `hc$merge`, `hc$height` and `cutree`.

    R may order tied merges differently. For centroid linkage, the text matches `hclust(dist(x)^2,
    "centroid")` and prints `sqrt(hc$height)`.

    Parameters
    ----------
    tree : Tree
        The result of `linkage`.
    k : int, optional
        If given, also print the cut into this many clusters.
    row_names : sequence of length n, optional
        The row names to print above the cut.

    Returns
    -------
    str
        Text that a notebook displays without quotes.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.tree_printout(rc.linkage([0, 1, 5]), k=2)
    > hc$merge
         [,1] [,2]
    [1,]   -1   -2
    [2,]   -3    1
    > hc$height
    [1] 1 5
    > cutree(hc, k = 2)
    [1] 1 1 2
    """
    n = len(tree.heights) + 1
    _check_name_count(row_names, n, "row_names")
    nodes = tree.matrix[:, :2]
    merges = np.where(nodes < n, -(nodes + 1), nodes - n + 1)  # -i is row i, and j is merge j
    margin = [f"[{i},]".rjust(len(f"[{n},]")) for i in range(1, n)]
    lines = [
        "> hc$merge",
        *format_matrix(merges, margin, ["[,1]", "[,2]"]),
        # R's centroid linkage is right only on squared distances, which square the heights.
        "> sqrt(hc$height)" if tree.method == "centroid" else "> hc$height",
        *format_vector(format_numbers(tree.matrix[:, 2])),
    ]
    if k is not None:
        clusters = [str(label + 1) for label in tree.cut(k)]
        lines.append(f"> cutree(hc, k = {k})")
        lines += (
            format_vector(clusters)
            if row_names is None
            else format_named_vector(clusters, row_names)
        )
    return Printout("\n".join(lines))


def format_cluster_sizes(sizes: Sequence[int]) -> Printout:
    """Format cluster sizes as R prints `table(labels)`."""
    lines = format_named_vector([str(size) for size in sizes], range(1, len(sizes) + 1))
    return Printout("\n".join(["", *lines]))


def _check_name_count(names: Any, expected_count: int, parameter: str) -> None:
    if names is not None and len(names) != expected_count:
        raise ValueError(f"{parameter} must have length {expected_count}; got {len(names)}.")
