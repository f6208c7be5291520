"""Lloyd's algorithm, for both exact numbers and floats.

`iterate_lloyd` is the loop. It delegates each pass over the rows to a `LloydBackend`, of which
`fast` has optimized subclasses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from riskclust.arithmetic import find_first_minimum
from riskclust.centers import compute_cluster_wcss, compute_means
from riskclust.distance import assign_labels, compute_assigned_sq_distances, compute_sq_distances


class LloydBackend:
    """The reference backend: the rows and their current labels. A label of −1 is unassigned."""

    def __init__(self, Z: np.ndarray, weights: np.ndarray, k: int) -> None:
        self.Z, self.weights, self.k = Z, weights, k
        self.labels = np.full(len(Z), -1, dtype=np.int32)

    def clone_unassigned(self) -> LloydBackend:
        """Return a new backend for the same rows, with none assigned."""
        return type(self)(self.Z, self.weights, self.k)

    def take_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows at the indices `rows` as centers, which are never float32."""
        return self.Z[rows].astype(self.weights.dtype)

    def assign_rows(self, centers: np.ndarray) -> int:
        """Assign every row to its nearest center, and return the number that changed cluster."""
        previous_labels, self.labels = self.labels, assign_labels(self.Z, centers)
        return int(np.count_nonzero(self.labels != previous_labels))

    def set_partition(self, labels: np.ndarray, centers: np.ndarray) -> None:
        """Set the current partition to `labels`, whose cluster means must be `centers`."""
        self.labels[:] = labels

    def move_rows(self, rows: np.ndarray, labels: np.ndarray) -> None:
        """Give `labels` to the rows at the indices `rows`, regardless of distance."""
        self.labels[rows] = labels

    def count_rows(self) -> np.ndarray:
        """Return the number of rows with positive weight in each cluster."""
        return np.bincount(self.labels[self.weights != 0], minlength=self.k)

    def compute_centers(self) -> np.ndarray:
        """Return the weighted mean of each cluster."""
        return compute_means(self.Z, self.labels, self.weights, self.k)

    def summarize_clusters(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the center and the sum of squares of each cluster."""
        centers = self.compute_centers()
        return centers, compute_cluster_wcss(self.Z, self.labels, self.weights, centers)

    def compute_wcss(self) -> float:
        """Return the WCSS as a float."""
        return float(self.summarize_clusters()[1].sum())

    def compute_candidate_costs(self, costs: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Return each row's cost if each candidate became a center, as runs × candidates × n.

        A row's cost is its weight times its squared distance to the nearest center so far. `costs`
        is runs × n, and `candidates` is runs × candidates × p.
        """
        tables = np.array([compute_sq_distances(self.Z, points).T for points in candidates])
        return np.minimum(tables * self.weights, costs[:, None])


class Iteration(NamedTuple):
    """The result of one iteration. The backend holds the labels."""

    number: int
    old_centers: np.ndarray
    centers: np.ndarray
    emptied: tuple[int, ...]
    converged: bool


def iterate_lloyd(backend: LloydBackend, centers: np.ndarray, max_iter: int) -> Iterator[Iteration]:
    """Assign rows and update centers until no row moves, yielding each iteration."""
    refilled_labels = None
    for number in range(1, max_iter + 1):
        converged = backend.assign_rows(centers) == 0
        emptied = refill_empty_clusters(backend, centers)
        # Where rows differ only by rounding error, a refill can undo the only moves.
        previous_labels = refilled_labels
        refilled_labels = backend.labels.copy() if emptied else None
        if emptied:
            converged = previous_labels is not None and np.array_equal(
                previous_labels, backend.labels
            )
        old_centers, centers = centers, backend.compute_centers()
        yield Iteration(number, old_centers, centers, emptied, converged)
        if converged:
            return


def refill_empty_clusters(backend: LloydBackend, centers: np.ndarray) -> tuple[int, ...]:
    """Move the row farthest from its center to each empty cluster, and return those clusters.

    A row of zero weight, or a cluster's only row, is never moved.
    """
    counts = backend.count_rows()
    if counts.all():
        return ()
    emptied = np.flatnonzero(counts == 0)
    distances = compute_assigned_sq_distances(backend.Z, centers, backend.labels)
    for cluster in emptied:
        is_movable = (backend.weights != 0) & (backend.count_rows() > 1)[backend.labels]
        farthest = find_first_minimum(np.where(is_movable, -distances, 1))
        backend.move_rows(np.array([farthest]), np.array([cluster]))
    return tuple(emptied.tolist())
