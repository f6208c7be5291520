"""Nearest-center assignment of float rows by one matrix product.

The expansion z² − 2zc + c² is fast but inexact. It decides a row only if one center is nearest by
more than the worst-case rounding error. Other rows go to the tie-breaking rule in `distance`.
`Float32Assigner` computes the product in float32, and `predict_labels` in float64.
"""

import numpy as np

from riskclust.arithmetic import EPSILON
from riskclust.distance import (
    assign_labels,
    compute_tie_tolerance,
    mask_closest_centers,
    split_into_blocks,
)
from riskclust.k_means.fast.threads import map_in_threads

FLOAT32_EPSILON = float(np.finfo(np.float32).eps)
MIN_SQUARE, MAX_SQUARE = 1e-30, 1e30  # squares well within the range of float32
MAX_TABLE_SIZE = 2**17  # distances per batch, so that they stay in the CPU cache


def predict_labels(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the same labels as `distance.assign_labels`, faster, for rows assigned only once."""
    (n, p), k = Z.shape, len(centers)
    labels, cluster_ids = np.empty(n, np.intp), np.arange(k, dtype=np.min_scalar_type(k))[:, None]
    doubled, squares = -2 * centers, (centers**2).sum(axis=1, keepdims=True)
    error = (5000 + 20 * p) * EPSILON  # relative to z² + c²; covers rounding and the tie margin

    def label_block(block: slice) -> None:
        rows = Z[block]
        max_square = p * max(float(rows.max()), -float(rows.min())) ** 2 + squares.max()
        table = doubled @ rows.T
        table += squares  # z² is the same for every center, so it is left out
        is_candidate = (table <= table.min(axis=0) + (error * max_square + 1e-300)).view(np.uint8)
        labels[block] = np.add.reduce(is_candidate * cluster_ids, 0, cluster_ids.dtype)
        if np.count_nonzero(is_candidate) > len(rows):
            is_ambiguous = is_candidate.sum(axis=0) > 1
            labels[block][is_ambiguous] = assign_labels(rows[is_ambiguous], centers)

    map_in_threads(label_block, split_into_blocks(n, max(k, p) // 2 + 1), parallel=n > 50_000)
    return labels


def choose_origin(Z: np.ndarray) -> np.ndarray:
    """Return a point among the rows that is robust to outliers: the median of up to 16."""
    sample = np.sort(Z[:: len(Z) // 16 + 1], axis=0)
    return sample[len(sample) // 2].astype(float)


def compute_row_terms(Z: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Return a column (z, 1, z²) for each row z, relative to `origin`."""
    terms = np.ones((Z.shape[1] + 2, len(Z)))
    offsets = np.subtract(Z.T, origin[:, None], out=terms[:-2])
    terms[-1] = np.einsum("ji,ji->i", offsets, offsets)
    return terms


def compute_center_terms(centers: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Return a row (−2c, c², 1) per center c. Its product with the row terms is (z − c)²."""
    offsets = (centers - origin).reshape(-1, len(origin))
    terms = np.ones((len(offsets), len(origin) + 2))
    terms[:, :-2], terms[:, -2] = -2 * offsets, np.einsum("ij,ij->i", offsets, offsets)
    return terms


class Float32Assigner:
    """Rows with precomputed float32 terms, for repeated assignment."""

    @np.errstate(over="ignore")
    def __init__(self, Z: np.ndarray) -> None:
        self.Z, self.origin = Z, choose_origin(Z)
        self.terms = compute_row_terms(Z, self.origin)
        self._terms32 = self.terms.astype(np.float32)
        # Two float32 squares near d² can be out of order by (p + 5)(8z² + 2d²) × FLOAT32_EPSILON.
        error, squares = (Z.shape[1] + 6) * FLOAT32_EPSILON, self._terms32[-1]
        tie = compute_tie_tolerance(self.origin[None])[1] ** 2 / FLOAT32_EPSILON
        self._factor, self._slack = 1 + 3 * error, 8 * error * squares + (2 * tie + MIN_SQUARE)
        self._slack[squares > MAX_SQUARE] = np.inf

    def assign_labels_per_run(self, centers: np.ndarray) -> np.ndarray:
        """Return runs × n labels for runs × K × p `centers`, as `distance.assign_labels` would."""
        run_count, k, _ = centers.shape
        labels, candidate_counts = np.empty((2, run_count, len(self.Z)), np.min_scalar_type(k))
        cluster_ids = np.arange(k, dtype=labels.dtype)[:, None]
        batch_size = MAX_TABLE_SIZE // (k * len(self.Z)) + 1
        with np.errstate(over="ignore", invalid="ignore"):  # either makes a row ambiguous
            terms = compute_center_terms(centers, self.origin).astype(np.float32)
            for start in range(0, run_count, batch_size):
                stop = start + batch_size
                table = (terms[start * k : stop * k] @ self._terms32).reshape(-1, k, len(self.Z))
                upper_bound = table.min(axis=1, keepdims=True) * self._factor + self._slack
                is_candidate = (table <= upper_bound).view(np.uint8)
                np.add.reduce(is_candidate, 1, labels.dtype, candidate_counts[start:stop])
                np.add.reduce(is_candidate * cluster_ids, 1, labels.dtype, labels[start:stop])
        ambiguous = np.flatnonzero(candidate_counts != 1)
        for block in split_into_blocks(len(ambiguous), centers[0].size):
            runs, rows = np.divmod(ambiguous[block], len(self.Z))
            Z, run_centers = self.Z[rows], centers[runs]
            offsets = Z[:, None] - run_centers
            table = np.einsum("ikj,ikj->ik", offsets, offsets)
            labels[runs, rows] = mask_closest_centers(Z, run_centers, table).argmax(axis=1)
        return labels
