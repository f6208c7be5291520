"""The numba backend, for large float input.

A row's separation is the distance to its second-nearest center minus that to its nearest. It can
change cluster only after the centers have moved by that much. Each cluster stores its drift, an
upper bound on the cumulative decrease of its rows' separations, and each row stores the drift limit
at which it must be measured again. The cluster totals are updated only for rows that move. Rows
that may be tied go to `distance.assign_labels`.
"""

import numpy as np

from riskclust.distance import assign_labels, compute_tie_tolerance
from riskclust.k_means.algorithm import LloydBackend
from riskclust.k_means.fast import kernels
from riskclust.k_means.fast.float32_assignment import choose_origin
from riskclust.k_means.fast.threads import map_in_threads

MIN_PARALLEL_WORK = 300_000  # estimated operations; fewer finish before another thread wakes
# The blocks depend on the data alone, and their totals are added in order, so the number of
# threads cannot change a result.
MIN_BLOCK_ROWS = 20_000
MAX_BLOCKS = 32


class CompiledBackend(LloydBackend):
    """A backend that gives the same labels as `LloydBackend` from far fewer distances."""

    def __init__(self, Z: np.ndarray, weights: np.ndarray, k: int) -> None:
        super().__init__(np.ascontiguousarray(Z), np.ascontiguousarray(weights), k)
        n, p = Z.shape
        block_count = min(2 ** (n // (2 * MIN_BLOCK_ROWS)).bit_length(), MAX_BLOCKS)
        self._blocks = [
            slice(n * i // block_count, n * (i + 1) // block_count) for i in range(block_count)
        ]
        self._drift_limits = np.zeros(n)
        self._drift = np.zeros(k + 1)  # entry 0 is for unassigned rows
        self._centers: np.ndarray | None = None
        self._anchors = np.zeros((k, p))
        self._block_totals = np.zeros((len(self._blocks), k, kernels.DEVIATIONS + p))
        self._totals = np.zeros((k, kernels.DEVIATIONS + p))
        self._peaks = np.zeros((k, 2))  # the maximum weight and squares of each total so far
        self._measured_count = n
        self._origin = choose_origin(Z)
        self._block_arrays = [
            (
                self.Z[block],
                self.weights[block],
                self.labels[block],
                self._drift_limits[block],
                totals,
            )
            for block, totals in zip(self._blocks, self._block_totals, strict=True)
        ]

    def assign_rows(self, centers: np.ndarray) -> int:
        centers = np.array(centers, order="C")
        factor, margin = compute_tie_tolerance(centers)
        if self._centers is not None:
            kernels.add_drift(self._centers, centers, self._drift, margin)
        elif self.labels[0] < 0:
            self._anchors = centers
        self._centers = centers
        common_arguments = self._anchors, self._drift, self._origin, centers, factor, margin
        work = len(self.Z) + self._measured_count * (10 + centers.size // 10)
        results = map_in_threads(
            lambda arrays: kernels.reassign_rows(*arrays, *common_arguments),
            self._block_arrays,
            work > MIN_PARALLEL_WORK,
        )
        self._measured_count = total_moves = 0
        for block, result in zip(self._blocks, results, strict=True):
            measured_count, move_count, ambiguous_count = result
            self._measured_count += measured_count
            total_moves += move_count
            if ambiguous_count:
                rows = block.start + np.flatnonzero(self._drift_limits[block] == kernels.AMBIGUOUS)
                labels = assign_labels(self.Z[rows], centers)
                total_moves += np.count_nonzero(labels != self.labels[rows])
                self.move_rows(rows, labels)
        self._block_totals.sum(axis=0, out=self._totals)
        return total_moves

    def set_partition(self, labels: np.ndarray, centers: np.ndarray) -> None:
        super().set_partition(labels, centers)
        self._drift_limits[:] = 0
        self._recompute_totals(centers)

    def move_rows(self, rows: np.ndarray, labels: np.ndarray) -> None:
        changed = labels != self.labels[rows]
        rows, labels = rows[changed], labels[changed]
        assigned_rows = rows[self.labels[rows] >= 0]
        totals = self._block_totals[0]
        kernels.accumulate_totals(
            self.Z[assigned_rows],
            -self.weights[assigned_rows],
            self.labels[assigned_rows],
            self._anchors,
            totals,
        )
        self.labels[rows] = labels
        kernels.accumulate_totals(
            self.Z[rows], self.weights[rows], self.labels[rows], self._anchors, totals
        )
        self._drift_limits[rows] = kernels.AMBIGUOUS
        self._block_totals.sum(axis=0, out=self._totals)

    def count_rows(self) -> np.ndarray:
        return self._totals[:, kernels.COUNT]

    def compute_centers(self) -> np.ndarray:
        return self._compute_centers_and_wcss()[0]

    def compute_wcss(self) -> float:
        return self._compute_centers_and_wcss()[1]

    def _compute_centers_and_wcss(self) -> tuple[np.ndarray, float]:
        centers = np.empty_like(self._anchors)
        for _ in range(3):  # each pass improves the anchors; one is nearly always enough
            wcss, is_accurate = kernels.update_centers(
                self._totals, self._anchors, self._peaks, centers
            )
            if is_accurate:
                break
            self._recompute_totals(centers)
        return centers, wcss

    def summarize_clusters(self) -> tuple[np.ndarray, np.ndarray]:
        self._recompute_totals(self.compute_centers())
        return self.compute_centers(), self._totals[:, kernels.SQUARES].copy()

    def _recompute_totals(self, anchors: np.ndarray) -> None:
        """Recompute the cluster totals from all rows, relative to new `anchors`."""
        self._anchors = np.array(anchors, order="C")
        self._block_totals[:] = self._peaks[:] = 0
        map_in_threads(
            lambda arrays: kernels.accumulate_totals(*arrays[:3], self._anchors, arrays[4]),
            self._block_arrays,
        )
        self._block_totals.sum(axis=0, out=self._totals)

    def compute_candidate_costs(self, costs: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        candidate_costs = np.empty((*candidates.shape[:2], len(self.Z)))
        for run_arrays in zip(costs, candidates, candidate_costs, strict=True):
            kernels.compute_candidate_costs(self.Z, self.weights, *run_arrays)
        return candidate_costs
