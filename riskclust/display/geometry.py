"""Layout that plots and sketches share. A box is (min x, min y, max x, max y)."""

from typing import Any

import numpy as np

# Candidate label positions, in order of preference: sides, corners, then both with a larger gap.
_SIDES = np.array([(0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_DIRECTIONS = np.vstack([_SIDES] * 2)
_GAPS = np.repeat([8, 6, 17, 13], 4)[:, None]  # printer's points
_PENALTIES = np.arange(16) + np.repeat([0, 16], 8)  # as an area covered, in square points


def convert_to_points(values: Any, name: str) -> np.ndarray:
    """Convert one point, several or None to an n × 2 float array. Errors name it as `name`."""
    pairs = np.atleast_2d(np.asarray([] if values is None else values, dtype=float))
    if pairs.size and pairs.shape[1:] != (2,):
        raise ValueError(f"{name} must have 2 features to be plotted; got shape {pairs.shape}.")
    if not np.isfinite(pairs).all():
        invalid = pairs[~np.isfinite(pairs)][0]
        raise ValueError(f"{name} must have no missing or infinite values; got {invalid}.")
    return pairs.reshape(-1, 2)


class LabelSpace:
    """The occupied areas inside the box `frame`, which labels avoid. Units are printer's points."""

    def __init__(self, frame: Any) -> None:
        self._frame = np.array([frame], dtype=float)
        self._boxes, self._costs = np.empty((0, 4)), np.empty(0)

    def add_markers(self, centers: np.ndarray, radii: Any) -> None:
        self._add_boxes(centers, np.reshape(radii, (-1, 1)) + 1, cost=2)

    def add_path(self, corners: np.ndarray, sample_count: int = 120) -> None:
        samples_per_segment = max(2, sample_count // max(1, len(corners)))
        samples = np.linspace(corners[:-1], corners[1:], samples_per_segment).reshape(-1, 2)
        self._add_boxes(samples, 1.5, cost=1)

    def position_label(self, anchor: np.ndarray, size: Any) -> np.ndarray:
        """Reserve the least occupied box of `size` beside `anchor`, and return its center."""
        half_size = np.asarray(size) / 2 + 1
        centers = anchor + _DIRECTIONS * (half_size + _GAPS)
        candidates = np.hstack([centers - half_size, centers + half_size])
        area_outside = 4 * half_size.prod() - _compute_overlap_areas(candidates, self._frame)[:, 0]
        overlap_costs = _compute_overlap_areas(candidates, self._boxes) @ self._costs
        best_index = (overlap_costs + area_outside + _PENALTIES).argmin()
        self._add_boxes(centers[[best_index]], half_size, cost=3)
        return centers[best_index]

    def _add_boxes(self, centers: np.ndarray, half_size: Any, cost: float) -> None:
        boxes = np.hstack([centers - half_size, centers + half_size])
        visible = boxes[_compute_overlap_areas(boxes, self._frame)[:, 0] > 0]
        self._boxes = np.vstack([self._boxes, visible])
        self._costs = np.append(self._costs, np.full(len(visible), cost))


def _compute_overlap_areas(boxes: np.ndarray, other_boxes: np.ndarray) -> np.ndarray:
    """Return the matrix of areas that each of `boxes` shares with each of `other_boxes`."""
    low = np.maximum(boxes[:, None, :2], other_boxes[None, :, :2])
    high = np.minimum(boxes[:, None, 2:], other_boxes[None, :, 2:])
    return np.clip(high - low, 0, None).prod(axis=2)


def compute_tree_layout(matrix: Any, max_leaves: int) -> tuple[list[int], list[np.ndarray]]:
    """Return the leaves of a linkage matrix, at x = 0, 1, ..., and the corners of each merge.

    A tree with more than `max_leaves` rows is truncated to its last merges, so a leaf may be a
    group of rows.
    """
    matrix = np.asarray(matrix, dtype=float)
    row_count = len(matrix) + 1
    leaves: list[int] = []
    brackets = []

    def visit_node(node: int) -> tuple[float, float]:
        if node < max(row_count, 2 * row_count - max_leaves):
            leaves.append(node)
            return len(leaves) - 1, 0
        *children, height, _ = matrix[node - row_count]
        left, right = (visit_node(int(child)) for child in children)
        brackets.append(np.array([left, (left[0], height), (right[0], height), right]))
        return (left[0] + right[0]) / 2, height

    visit_node(2 * row_count - 2)
    return leaves, brackets
