"""The numba kernels of `compiled`. Importing this module compiles them or loads their cache.

Each processes one block of rows and releases the GIL, so Python threads can run blocks in parallel.
numba's own thread pools are not used: GNU OpenMP aborts in a forked process, and its fallback
aborts when two threads call it at once.

A cluster's running totals are one array row: the count of its rows with positive weight, their
weight, their sum of squares about an anchor point, and their summed deviations from that anchor.

Distances are computed in float32, one tile of rows at a time. A row is measured again in float64
unless the separation of its two nearest centers exceeds the worst-case rounding error.

Indices are unsigned so that numba omits its check for negative ones.
"""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import float32, float64, int32, types
from numba.extending import intrinsic

from riskclust.k_means.fast.float32_assignment import FLOAT32_EPSILON, MIN_SQUARE

COUNT, WEIGHT, SQUARES, DEVIATIONS = 0, 1, 2, 3
TILE_ROWS = 128  # rows measured at a time, in a layout that vectorizes
AMBIGUOUS = -np.inf  # in `drift_limits`, a row that may be tied
MAX_FLOAT32_DISTANCE = 1e12  # its square is well within the range of float32

Array = np.ndarray
_matrix, _vector = (types.Array(float64, ndim, "C", readonly=True) for ndim in (2, 1))
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "nnan"},
}
# Helpers need no Python wrapper, which takes time to compile. Those that allocate nothing are
# inlined, with no reference counting of their arrays.
_HELPER: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {**_HELPER, "forceinline": True, "_nrt": False}
_helper, _inline = numba.njit(**_HELPER), numba.njit(**_INLINED)
_compile_lock = threading.Lock()


def _compile_kernel(*argument_types: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that compiles a function of a C-ordered matrix and `argument_types`.

    The float64 version is compiled immediately, and the float32 version on first use.
    """

    def wrap_function(function: Callable[..., Any]) -> Any:
        @cache
        def compile_for_dtype(dtype: np.dtype) -> Any:
            table = types.Array(numba.from_dtype(dtype), 2, "C", readonly=True)
            try:
                return numba.njit((table, *argument_types), cache=True, **_OPTIONS)(function)
            except RuntimeError, OSError:  # no cache directory is writable
                return numba.njit((table, *argument_types), **_OPTIONS)(function)

        def call_kernel(table: Array, *arguments: Any) -> Any:
            with _compile_lock:
                compiled = compile_for_dtype(table.dtype)
            return compiled(table, *arguments)

        compile_for_dtype(np.dtype(float))
        return call_kernel

    return wrap_function


@_inline
def _add_row(Z: Array, i: int, weight: float, k: Any, anchors: Array, totals: Array) -> None:
    """Add row `i` to the totals of cluster `k`. A negative `weight` removes it."""
    squares = 0.0
    for j in range(Z.shape[1]):
        deviation = Z[i, j] - anchors[k, j]
        totals[k, np.uintp(DEVIATIONS + j)] += weight * deviation
        squares += deviation * deviation
    totals[k, COUNT] += (weight > 0) - (weight < 0)
    totals[k, WEIGHT] += weight
    totals[k, SQUARES] += weight * squares


@_helper
def _allocate_tile(line_count: int, dtype: Any) -> Array:
    """Allocate a `line_count` × TILE_ROWS array, aligned to 64 bytes for vector loads."""
    buffer = np.zeros(line_count * TILE_ROWS + 16, dtype)
    offset = -np.intp(buffer.ctypes.data) % 64 // buffer.itemsize
    return buffer[offset : offset + line_count * TILE_ROWS].reshape((line_count, TILE_ROWS))


def _define_prefetch(typing_context: Any, address: Any) -> Any:
    """Define the intrinsic for LLVM's prefetch hint, which cannot fail or change a result."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
        read, keep_in_l2, data = flag(0), flag(2), flag(1)
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), read, keep_in_l2, data])

    return types.void(address), generate_code


_prefetch: Any = intrinsic(_define_prefetch)


@_inline
def _prefetch_rows(Z: Array, rows: Array, start: int, stop: int) -> None:
    """Prefetch the rows of `Z` at the indices `rows[start:stop]`."""
    size = Z.itemsize * Z.shape[1]
    for b in range(start, stop):
        address = np.intp(Z.ctypes.data) + Z.strides[0] * np.intp(rows[np.uintp(b)])
        for offset in range(0, size, 64):
            _prefetch(address + offset)
        _prefetch(address + size - 1)


@_inline
def _load_tile(Z: Array, rows: Array, count: int, origin: Array, tile: Array) -> None:
    """Copy `count` rows, minus `origin`, into `tile`, which has one line per feature."""
    p = len(origin)
    for j in range(0, p - 3, 4):
        o0, o1, o2, o3 = origin[j], origin[j + 1], origin[j + 2], origin[j + 3]
        for b in range(count):
            i = rows[b]
            g0, g1, g2, g3 = Z[i, j] - o0, Z[i, j + 1] - o1, Z[i, j + 2] - o2, Z[i, j + 3] - o3
            tile[j, b], tile[j + 1, b], tile[j + 2, b], tile[j + 3, b] = g0, g1, g2, g3
    for j in range(p - p % 4, p):
        o0 = origin[j]
        for b in range(count):
            tile[j, b] = Z[rows[b], j] - o0


@_inline
def _measure_tile(tile: Array, centers: Array, k: int, out: Array) -> None:
    """Write the squared distances from the rows in `tile` to center `k` into `out`."""
    p = len(tile)
    for b in range(TILE_ROWS):
        out[b] = 0.0
    for j in range(0, p - 3, 4):
        c0, c1, c2, c3 = centers[k, j], centers[k, j + 1], centers[k, j + 2], centers[k, j + 3]
        for b in range(TILE_ROWS):
            g0, g1 = tile[j, b] - c0, tile[j + 1, b] - c1
            g2, g3 = tile[j + 2, b] - c2, tile[j + 3, b] - c3
            out[b] += g0 * g0 + g1 * g1 + g2 * g2 + g3 * g3
    for j in range(p - p % 4, p):
        c0 = centers[k, j]
        for b in range(TILE_ROWS):
            g0 = tile[j, b] - c0
            out[b] += g0 * g0


@_helper
def _to_float32_centers(centers: Array, origin: Array) -> Array:
    """Return `centers` minus `origin` in float32, with a final row of zeros for the origin."""
    centers32 = np.zeros((len(centers) + 1, len(origin)), np.float32)
    for k in range(len(centers)):
        for j in range(len(origin)):
            centers32[k, j] = max(
                -100 * MAX_FLOAT32_DISTANCE,
                min(centers[k, j] - origin[j], 100 * MAX_FLOAT32_DISTANCE),
            )
    return centers32


@_inline
def _rank_tile(Z: Array, rows: Array, origin: Array, centers32: Array, lines: Array) -> None:
    """Find the nearest centers of the first TILE_ROWS of `rows`, in float32.

    `lines[0]` receives each row's label, and `lines[1]` a lower bound on its separation.
    """
    best, scratch, first, second, tile = lines[0], lines[1], lines[2], lines[3], lines[4:]
    _load_tile(Z, rows, min(TILE_ROWS, len(rows)), origin, tile)
    for b in range(TILE_ROWS):
        first[b], second[b], best[b] = 1e38, 1e38, 0.0
    K = len(centers32) - 1
    # Memory latency is the main cost, so prefetch part of the next tile for each center.
    prefetch_count = TILE_ROWS // K + 1
    for k in range(K):
        next_row = TILE_ROWS + k * prefetch_count
        _prefetch_rows(Z, rows, next_row, min(next_row + prefetch_count, 2 * TILE_ROWS, len(rows)))
        _measure_tile(tile, centers32, k, scratch)
        for b in range(TILE_ROWS):  # branch-free, so that it vectorizes
            d, min_distance = scratch[b], first[b]
            second[b] = min(second[b], max(d, min_distance))
            first[b] = min(d, min_distance)
            best[b] = max(best[b], float32(k) if d < min_distance else float32(0))
    _measure_tile(tile, centers32, K, scratch)
    error = float32((len(origin) + 6) * FLOAT32_EPSILON)
    for b in range(TILE_ROWS):
        nearest, runner_up, norm = np.sqrt(first[b]), np.sqrt(second[b]), np.sqrt(scratch[b])
        separation = runner_up - nearest - error * (runner_up + norm) - float32(MIN_SQUARE**0.5)
        scratch[b] = separation if nearest + norm < float32(MAX_FLOAT32_DISTANCE) else float32(0)


@_inline
def _rank_row(Z: Array, i: int, centers: Array, factor: float) -> tuple[int, float]:
    """Return the nearest center of row `i` and its separation from the next, in float64."""
    best, first, second = 0, np.inf, np.inf
    for k in range(len(centers)):
        d = 0.0
        for j in range(Z.shape[1]):
            d += (Z[i, j] - centers[k, j]) * (Z[i, j] - centers[k, j])
        best = k if d < first else best
        first, second = min(d, first), min(second, max(d, first))
    return best, np.sqrt(second) - factor * np.sqrt(first)


@_compile_kernel(_vector, int32[::1], _matrix, float64[:, ::1])
def accumulate_totals(
    Z: Array, weights: Array, labels: Array, anchors: Array, totals: Array
) -> None:
    """Add the rows to the totals of their clusters."""
    for i in range(len(Z)):
        _add_row(Z, i, weights[i], np.uintp(labels[i]), anchors, totals)


@_compile_kernel(
    _vector,
    int32[::1],
    float64[::1],
    float64[:, ::1],
    _matrix,
    _vector,
    _vector,
    _matrix,
    float64,
    float64,
)
def reassign_rows(
    Z: Array,
    weights: Array,
    labels: Array,
    drift_limits: Array,
    totals: Array,
    anchors: Array,
    drift: Array,
    origin: Array,
    centers: Array,
    factor: float,
    margin: float,
) -> tuple[int, int, int]:
    """Reassign each row whose cluster's drift has reached the row's entry in `drift_limits`.

    A row that may be tied keeps its label, and its limit becomes AMBIGUOUS. Return the numbers of
    rows that were measured, moved and ambiguous.
    """
    n, p = Z.shape
    queue = np.empty(n + 1, np.uint32)
    centers32, lines = _to_float32_centers(centers, origin), _allocate_tile(p + 4, np.float32)
    measured = moved = ambiguous = 0
    for i in range(n):
        queue[np.uintp(measured)] = i
        measured += drift_limits[i] <= drift[np.uintp(labels[i] + 1)]
    for start in range(0, measured, TILE_ROWS):
        rows = queue[start:measured]
        _rank_tile(Z, rows, origin, centers32, lines)
        for b in range(min(TILE_ROWS, len(rows))):
            i, new_label, separation = rows[b], int(lines[0, b]), float64(lines[1, b])
            if separation <= margin:
                new_label, separation = _rank_row(Z, i, centers, factor)
            if separation <= margin:
                drift_limits[i] = AMBIGUOUS
                ambiguous += 1
                continue
            drift_limits[i] = drift[np.uintp(new_label + 1)] + separation - margin
            if new_label != labels[i]:
                if labels[i] >= 0:
                    _add_row(Z, i, -weights[i], np.uintp(labels[i]), anchors, totals)
                _add_row(Z, i, weights[i], np.uintp(new_label), anchors, totals)
                labels[i] = new_label
                moved += 1
    return measured, moved, ambiguous


@_compile_kernel(_matrix, float64[::1], float64)
def add_drift(old_centers: Array, new_centers: Array, drift: Array, margin: float) -> None:
    """Add to `drift` an upper bound on how much this move reduces each cluster's separations."""
    shifts = np.empty(len(old_centers))
    max_shift = runner_up = 0.0
    for k in range(len(old_centers)):
        square = 0.0
        for j in range(old_centers.shape[1]):
            difference = new_centers[k, j] - old_centers[k, j]
            square += difference * difference
        shifts[k] = np.sqrt(square)
        max_shift, runner_up = max(max_shift, shifts[k]), max(runner_up, min(max_shift, shifts[k]))
    for k in range(len(old_centers)):
        max_other_shift = runner_up if shifts[k] == max_shift else max_shift
        # The factor outweighs the rounding of these sums, and the tie margin's growth.
        drift[k + 1] = (drift[k + 1] + shifts[k] + max_other_shift + margin) * (1 + 1e-12)


@_compile_kernel(_matrix, float64[:, ::1], float64[:, ::1])
def update_centers(
    totals: Array, anchors: Array, peaks: Array, centers: Array
) -> tuple[float, bool]:
    """Write the cluster means into `centers`. Return the WCSS, and whether both are accurate.

    Totals that have fallen far below their `peaks` have lost too many digits to cancellation.
    """
    wcss, is_accurate = 0.0, True
    for k in range(len(totals)):
        weight, squares = totals[k, WEIGHT], totals[k, SQUARES]
        peaks[k, 0], peaks[k, 1] = max(peaks[k, 0], weight), max(peaks[k, 1], squares)
        for j in range(anchors.shape[1]):
            shift = totals[k, DEVIATIONS + j] / weight if weight > 0 else 0.0
            centers[k, j] = anchors[k, j] + shift
            squares -= weight * shift * shift
        is_accurate &= weight >= 1e-2 * peaks[k, 0] and squares >= 1e-2 * peaks[k, 1]
        wcss += squares
    return wcss, is_accurate


@_compile_kernel(_vector, float64[::1], _matrix, float64[:, ::1])
def compute_candidate_costs(
    Z: Array, weights: Array, costs: Array, candidates: Array, out: Array
) -> None:
    """Write into `out` each row's cost if each of `candidates` became a center."""
    n, p = Z.shape
    lines, rows = _allocate_tile(p + 1, np.float64), np.empty(TILE_ROWS, np.uint32)
    tile, distances, origin = lines[1:], lines[0], np.zeros(p)
    for start in range(0, n, TILE_ROWS):
        count = min(TILE_ROWS, n - start)
        for b in range(count):
            rows[b] = start + b
        _load_tile(Z, rows, count, origin, tile)
        for k in range(len(candidates)):
            _measure_tile(tile, candidates, k, distances)
            for b in range(count):
                i = np.uintp(start + b)
                out[k, i] = min(costs[i], weights[i] * distances[b])
