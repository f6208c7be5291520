"""The backend for many restarts on few float rows.

On few rows, the overhead of a numpy call exceeds its arithmetic, so each call serves every run.
"""

import numpy as np

from riskclust.k_means.algorithm import LloydBackend
from riskclust.k_means.fast.float32_assignment import (
    MAX_TABLE_SIZE,
    Float32Assigner,
    compute_center_terms,
)

WEIGHT, SQUARES = -2, -1  # indices into a cluster's totals: the weighted sums of its row terms
CANCELLATION_RATIO = 1e-4  # a difference below this fraction of its terms is inaccurate
RECOMPUTE_MOVE_RATIO = 0.01  # above this × K moves per row, recomputing is faster than updating


class StackedBackend(LloydBackend):
    """Several runs over the same rows. Labels, centers and costs have a leading axis for the run.

    A run leaves `running` when none of its rows moves. It is marked `dropped`, to be repeated by
    the reference backend, if a cluster empties or its totals lose accuracy to cancellation.
    """

    def __init__(self, Z: np.ndarray, weights: np.ndarray, k: int, run_count: int) -> None:
        self.Z, self.weights, self.k = Z, weights, k
        self.labels = np.full((run_count, len(Z)), k, np.min_scalar_type(k))  # K means unassigned
        self.running = np.arange(run_count)
        self.iterations = np.zeros(run_count, dtype=int)
        self.dropped: np.ndarray = np.zeros(run_count, dtype=bool)
        self._assigner = Float32Assigner(Z)
        self._terms = self._assigner.terms * weights
        self._terms_by_row = np.ascontiguousarray(self._terms.T)
        self._totals = np.zeros((run_count, k, len(self._terms)))
        self._peaks = np.zeros((run_count, k, 2))  # the maximum weight and squares so far

    def assign_rows(self, centers: np.ndarray) -> int:
        runs = self.running
        old_labels, new_labels = self.labels[runs], self._assigner.assign_labels_per_run(centers)
        moved = old_labels != new_labels
        move_count = int(np.count_nonzero(moved))
        # Always true in the first iteration, when every row moves.
        if move_count >= min(RECOMPUTE_MOVE_RATIO * self.k, 1) * moved.size:
            self._totals[runs] = self._compute_totals(new_labels)
        else:
            self._transfer_rows(np.flatnonzero(moved), old_labels, new_labels)
        self.labels[runs] = new_labels
        self.iterations[runs] += 1
        magnitudes = self._totals[..., WEIGHT:]
        np.maximum(self._peaks, magnitudes, out=self._peaks)
        is_inaccurate = magnitudes < CANCELLATION_RATIO * self._peaks
        is_empty = self._totals[..., WEIGHT] == 0
        self.dropped = is_inaccurate.any(axis=(1, 2)) | is_empty.any(axis=1)
        self.running = runs[moved.any(axis=1) & ~self.dropped[runs]]
        return move_count if len(self.running) else 0

    def _compute_totals(self, labels: np.ndarray) -> np.ndarray:
        """Compute the cluster totals of each run in `labels` from all rows."""
        cluster_ids = np.arange(self.k, dtype=labels.dtype)[:, None]
        batch_size = MAX_TABLE_SIZE // (2 * self.k * len(self.Z)) + 1
        totals = []
        for start in range(0, len(labels), batch_size):
            membership = labels[start : start + batch_size, None] == cluster_ids
            totals.append(membership.reshape(-1, len(self.Z)).astype(float) @ self._terms_by_row)
        return np.concatenate(totals).reshape(len(labels), self.k, -1)

    def _transfer_rows(
        self, moved: np.ndarray, old_labels: np.ndarray, new_labels: np.ndarray
    ) -> None:
        """Subtract each moved row from its old cluster's totals, and add it to its new one's."""
        runs, rows = np.divmod(moved, len(self.Z))
        terms, offsets = self._terms_by_row.take(rows, axis=0).ravel(), self.running[runs] * self.k
        totals = self._totals.reshape(-1)
        cells = np.arange(totals.size).reshape(-1, len(self._terms))  # one row per cluster
        totals += np.bincount(
            cells.take(offsets + new_labels.take(moved), 0).ravel(), terms, totals.size
        )
        totals -= np.bincount(
            cells.take(offsets + old_labels.take(moved), 0).ravel(), terms, totals.size
        )

    def count_rows(self) -> np.ndarray:
        return self._totals[self.running, :, WEIGHT]

    def compute_centers(self) -> np.ndarray:
        return self.compute_run_centers(self.running)

    def compute_run_centers(self, runs: np.ndarray) -> np.ndarray:
        """Return the centers of the runs at the indices `runs`."""
        totals = self._totals[runs]
        return self._assigner.origin + totals[..., :WEIGHT] / totals[..., WEIGHT, None]

    def find_candidate_runs(self) -> np.ndarray:
        """Return the indices of the runs, excluding dropped ones, whose WCSS may be the minimum."""
        runs = np.flatnonzero(~self.dropped)
        sums, weights = self._totals[runs, :, :WEIGHT], self._totals[runs, :, WEIGHT, None]
        between = (sums / weights * sums).sum(axis=(1, 2))
        # Within + between is the same for every run.
        return runs[between >= between.max(initial=0) - 1e-9 * self._terms[SQUARES].sum()]

    def compute_candidate_costs(self, costs: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        table = compute_center_terms(candidates, self._assigner.origin) @ self._terms
        # The product loses too much precision for a row that is close to a candidate.
        inaccurate = np.flatnonzero(table < CANCELLATION_RATIO * self._terms[SQUARES])
        points, rows = np.divmod(inaccurate, len(self.Z))
        differences = self.Z.take(rows, 0) - candidates.reshape(len(table), -1).take(points, 0)
        table.put(inaccurate, np.einsum("ij,ij->i", differences, differences) * self.weights[rows])
        table = table.reshape(len(costs), -1, len(self.Z))
        return np.minimum(table, costs[:, None], out=table)
