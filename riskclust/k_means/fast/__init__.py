"""Optimized subclasses of `algorithm.LloydBackend` for floats, tested to give the same labels.

`stacked` runs many restarts at once on few rows, in numpy, with distances from
`float32_assignment`. `compiled` runs one start on many rows, with the numba functions in `kernels`.
"""

from importlib.util import find_spec

import numpy as np

from riskclust.k_means.algorithm import LloydBackend

MAX_NUMPY_ROWS = 2_000  # up to this many rows, numba is never imported


def create_backend(Z: np.ndarray, weights: np.ndarray, k: int) -> LloydBackend:
    """Return the compiled backend for large float input, and otherwise the reference backend."""
    # numba has no build for some machines, such as Intel Macs.
    if Z.dtype == object or len(Z) <= MAX_NUMPY_ROWS or not find_spec("numba"):
        return LloydBackend(Z.astype(weights.dtype, copy=False), weights, k)

    from riskclust.k_means.fast.compiled import CompiledBackend

    return CompiledBackend(Z, weights, k)
