"""The public k-means interface: a complete fit, or one iteration at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import Number, convert_like, sum_values
from riskclust.centers import compute_cluster_wcss, compute_means
from riskclust.distance import assign_labels, nearest
from riskclust.inputs import (
    Names,
    Rows,
    make_generator,
    to_row_major,
    validate_centers,
    validate_integer,
    validate_k,
    validate_labels,
    validate_points,
    validate_rows,
    validate_weights,
)
from riskclust.k_means.algorithm import Iteration, LloydBackend, iterate_lloyd
from riskclust.k_means.fast import create_backend
from riskclust.k_means.fast.float32_assignment import predict_labels
from riskclust.k_means.initialization import choose_initial_rows, run_restarts, to_float_backend
from riskclust.progress import track_progress

MAX_ITER = 10_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A k-means clustering, as returned by `kmeans`. It can be passed wherever labels can.

    Attributes
    ----------
    centers : ndarray or DataFrame of shape (k, p)
        The cluster means. If the features have names, it is a DataFrame indexed from 1.
    labels : ndarray of shape (n,)
        The cluster of each row, from 0.
    sizes : ndarray of shape (k,)
        The number of rows in each cluster, whatever their weights.
    wcss : number
        The weighted within-cluster sum of squares.
    wcss_by_cluster : ndarray of shape (k,)
        Each cluster's part of `wcss`.
    iterations : int
        The number of iterations, including the last, in which no row moved.
    converged : bool
        False if `max_iter` ended the run. The centers are still the means of the labels.
    names : tuple or None
        The feature names, if the rows had any.
    weights : ndarray of shape (n,) or None
        The row weights, if any were given.
    row_index : Index or None
        The index of the rows, if they had one.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> fit = rc.kmeans(Z, 2)
    >>> fit.k, fit.sizes.tolist(), fit.converged
    (2, [2, 2], True)
    """

    centers: Any
    labels: np.ndarray
    sizes: np.ndarray
    wcss: Number
    wcss_by_cluster: np.ndarray
    iterations: int
    converged: bool
    names: Names
    weights: np.ndarray | None
    row_index: Any = None

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.sizes)

    def predict(self, Z: Any) -> np.ndarray:
        """Assign new rows to the nearest fitted center, without moving the centers.

        Parameters
        ----------
        Z : array-like or DataFrame of shape (n, p)
            Rows, standardized with the same `Scale` as the fitted rows. A flat list is one row,
            unless there is only one feature.

        Returns
        -------
        ndarray of shape (n,)
            The labels. A tie goes to the lowest.

        Examples
        --------
        >>> import riskclust as rc
        >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
        >>> rc.kmeans(Z, 2).predict([[1, 1], [5, 5]]).tolist()
        [0, 1]
        """
        centers = np.asarray(self.centers)
        values = validate_points(Z, centers.shape[1], self.names, centers, keep_float32=True).values
        assign = assign_labels if values.dtype == object else predict_labels
        return assign(values, convert_like(centers, like=values))

    def __repr__(self) -> str:
        wcss = f"{self.wcss:.7g}" if isinstance(self.wcss, float) else self.wcss
        stopped = "" if self.converged else ", converged=False"
        return f"Fit(k={self.k}, sizes={self.sizes.tolist()}, wcss={wcss}{stopped})"


@dataclass(frozen=True, eq=False)
class State:
    """One iteration of Lloyd's algorithm, as yielded by `lloyd`.

    Attributes
    ----------
    iteration : int
        The number of the iteration, from 1.
    old_centers : ndarray or DataFrame of shape (k, p)
        The centers that the rows were assigned to.
    sq_distances : ndarray of shape (n, k)
        The squared distances to `old_centers`.
    tied : ndarray of bool, of shape (n,)
        Whether the row had more than one nearest center.
    assigned_wcss : number
        The WCSS about `old_centers`, after the assignment.
    labels : ndarray of shape (n,)
        The new partition.
    moved : ndarray of int
        The indices of the rows that changed cluster.
    emptied : tuple of int
        The clusters that lost every row, and were each refilled with one.
    centers : ndarray or DataFrame of shape (k, p)
        The means of the new partition.
    wcss : number
        The WCSS about `centers`.
    converged : bool
        True if no row moved.

    Examples
    --------
    >>> import riskclust as rc
    >>> state = next(rc.lloyd(rc.exact([0, 2, 4, 10]), centers=[0, 2]))
    >>> state.labels.tolist(), state.assigned_wcss, state.wcss
    ([0, 1, 1, 1], 68, 104/3)
    """

    iteration: int
    old_centers: Any
    sq_distances: np.ndarray
    tied: np.ndarray
    assigned_wcss: Number
    labels: np.ndarray
    moved: np.ndarray
    emptied: tuple[int, ...]
    centers: Any
    wcss: Number
    converged: bool


def kmeans(
    Z: Any,
    k: int | None = None,
    centers: Any = None,
    labels: Any = None,
    weights: Any = None,
    restarts: int = 25,
    seed: int | None = 0,
    max_iter: int = MAX_ITER,
) -> Fit:
    """Cluster the rows by Lloyd's algorithm.

    Given `centers` or `labels`, it runs once from them and keeps their numbering. Otherwise it
    keeps the best of `restarts` runs from k-means++ initializations, and numbers the clusters in
    lexicographic order of their centers. A cluster that becomes empty takes the row that is
    farthest from its assigned center.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, usually standardized. Exact rows give exact results. A flat list or a Series is
        one feature.
    k : int, optional
        The number of clusters. Required unless `centers` or `labels` is given.
    centers : array-like or DataFrame of shape (k, p), optional
        The initial centers.
    labels : array-like of shape (n,) or Fit, optional
        An initial partition, whose means become the initial centers. Not allowed together with
        `centers`.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.
    restarts : int, default=25
        The number of k-means++ initializations. Ignored if `centers` or `labels` is given.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.
    max_iter : int, default=10_000
        The maximum number of iterations in a run.

    Returns
    -------
    Fit
        The centers, labels and WCSS. The partition is a local optimum, and need not be the best.

    Raises
    ------
    ValueError
        If a value is missing or not numeric, shapes do not match, or `k` exceeds the number of
        distinct rows with positive weight.

    See Also
    --------
    lloyd : Yield each iteration of one run.
    optimum : Find the best partition of at most 15 rows.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> fit = rc.kmeans(Z, 2)
    >>> fit.labels.tolist(), fit.centers.tolist(), fit.wcss
    ([0, 0, 1, 1], [[0, 1], [6, 2]], 10)
    """
    restarts = validate_integer(restarts, "restarts")
    max_iter = validate_integer(max_iter, "max_iter")
    rows, backend, initial_centers = _prepare_run(Z, k, centers, labels, weights)
    if initial_centers is None:
        generators = make_generator(seed).spawn(restarts)
        iteration_count, converged = run_restarts(backend, generators, max_iter)
    else:
        iterations = iterate_lloyd(backend, initial_centers, max_iter)
        for iteration in track_progress(iterations, "Iterations"):
            iteration_count, converged = iteration.number, iteration.converged
    final_centers, by_cluster = backend.summarize_clusters()
    labels = backend.labels.astype(np.intp)
    return Fit(
        centers=rows.attach_names(final_centers),
        labels=labels,
        sizes=np.bincount(labels, minlength=backend.k),
        wcss=sum_values(by_cluster),
        wcss_by_cluster=by_cluster,
        iterations=iteration_count,
        converged=converged,
        names=rows.names,
        weights=None if weights is None else backend.weights,
        row_index=rows.index,
    )


def lloyd(
    Z: Any,
    k: int | None = None,
    centers: Any = None,
    labels: Any = None,
    weights: Any = None,
    seed: int | None = 0,
    max_iter: int = MAX_ITER,
) -> Iterator[State]:
    """Run Lloyd's algorithm once, and yield the state after each iteration.

    Without `centers` or `labels`, the run starts from one k-means++ initialization.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    k : int, optional
        The number of clusters. Required unless `centers` or `labels` is given.
    centers : array-like or DataFrame of shape (k, p), optional
        The initial centers.
    labels : array-like of shape (n,) or Fit, optional
        An initial partition, whose means become the initial centers. Not allowed together with
        `centers`.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.
    max_iter : int, default=10_000
        The maximum number of iterations in a run.

    Yields
    ------
    State
        One per iteration. The last is the one in which no row moves, or number `max_iter`.

    Examples
    --------
    >>> import riskclust as rc
    >>> [state.wcss for state in rc.lloyd(rc.exact([0, 2, 4, 10]), centers=[0, 2])]
    [104/3, 20, 8, 8]
    """
    rows, backend, initial_centers = _prepare_run(Z, k, centers, labels, weights)
    if initial_centers is None:
        initial_centers = backend.take_rows(
            kmeans_plus_plus(rows.values, backend.k, backend.weights, seed)
        )
    max_iter = validate_integer(max_iter, "max_iter")
    return _iter_states(rows, backend, iterate_lloyd(backend, initial_centers, max_iter))


def kmeans_plus_plus(Z: Any, k: int, weights: Any = None, seed: int | None = 0) -> np.ndarray:
    """Choose `k` rows that are far apart as initial centers, by greedy k-means++.

    Each center after the first is the best of 2 + ⌊ln k⌋ rows, drawn with probability proportional
    to weight times squared distance from the centers so far.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    k : int
        The number of clusters, at most the number of distinct rows with positive weight.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.

    Returns
    -------
    ndarray of shape (k,)
        The indices of the chosen rows.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = [0, 0, 10, 10]
    >>> sorted(Z[index] for index in rc.kmeans_plus_plus(Z, 2))
    [0, 10]
    """
    _, backend, _ = _prepare_run(Z, k, None, None, weights)
    return choose_initial_rows(to_float_backend(backend), make_generator(seed).spawn(1))[0]


def _iter_states(
    rows: Rows, backend: LloydBackend, iterations: Iterator[Iteration]
) -> Iterator[State]:
    previous_labels = backend.labels.copy()
    for iteration in iterations:
        assignment = nearest(backend.Z, iteration.old_centers)
        labels = backend.labels.astype(np.intp)
        yield State(
            iteration=iteration.number,
            old_centers=rows.attach_names(iteration.old_centers.copy()),
            sq_distances=assignment.sq_distances,
            tied=assignment.tied,
            assigned_wcss=sum_values(
                compute_cluster_wcss(
                    backend.Z, assignment.labels, backend.weights, iteration.old_centers
                )
            ),
            labels=labels,
            moved=np.flatnonzero(labels != previous_labels),
            emptied=iteration.emptied,
            centers=rows.attach_names(iteration.centers.copy()),
            wcss=sum_values(
                compute_cluster_wcss(backend.Z, labels, backend.weights, iteration.centers)
            ),
            converged=iteration.converged,
        )
        previous_labels = backend.labels.copy()


def _prepare_run(
    Z: Any, k: Any, centers: Any, labels: Any, weights: Any
) -> tuple[Rows, LloydBackend, np.ndarray | None]:
    """Validate the arguments, and return the rows, a backend and the initial centers or None."""
    rows = validate_rows(to_row_major(Z), centers, weights, keep_float32=True)
    weights = validate_weights(weights, rows)
    if centers is not None and labels is not None:
        raise ValueError("centers and labels are mutually exclusive; got both.")
    if centers is not None:
        centers = validate_centers(centers, rows)
        if k is not None and validate_integer(k, "k") != len(centers):
            raise ValueError(f"centers must have k={k} rows; got {len(centers)}.")
        k = len(centers)
    elif labels is not None:
        labels = validate_labels(labels, rows, None if k is None else validate_integer(k, "k"))
        k = k or labels.max() + 1
    elif k is None:
        raise ValueError("One of k, centers or labels is required; all three are None.")
    backend = create_backend(rows.values, weights, validate_k(k, rows.values, weights))
    if labels is not None:
        centers = compute_means(rows.values, labels, weights, backend.k)
        backend.set_partition(labels, centers)
    return rows, backend, centers
