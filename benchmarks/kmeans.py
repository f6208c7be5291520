"""Time rc.kmeans beside scikit-learn on overlapping clusters, and measure its memory.

    python benchmarks/kmeans.py [--quick]

From one start, both run until no row moves and must end on the same labels; the peer is the
faster of scikit-learn's Lloyd and Elkan. With 25 restarts, both use their defaults. Both use every
core. Exits with 1 if a goal is missed. The quick run takes under a minute.
"""

import argparse
import os
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from time import perf_counter, sleep
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

import riskclust as rc

# Rows, features, clusters. The quick run keeps those with at most QUICK_ROWS.
ONE_START = [
    *[(50_000, p, k) for p in (2, 8, 20) for k in (3, 8, 20)],
    *[(300_000, p, k) for p, k in [(2, 8), (5, 20), (10, 5), (20, 3), (20, 20)]],
    *[(2_000_000, p, k) for p, k in [(2, 3), (2, 20), (8, 8), (20, 3), (20, 20)]],
]
RESTARTS = [
    *[(50_000, p, k) for p in (2, 20) for k in (3, 20)],
    *[(300_000, 5, 8), (300_000, 10, 20), (1_000_000, 20, 5), (2_000_000, 2, 3)],
]
# The last size is just above the switch to the compiled sweep.
FEW_ROWS = [
    (n, p, k) for n in (100, 500, 2_000, 2_100) for p, k in [(1, 2), (4, 4), (2, 20), (50, 8)]
]
QUICK_ROWS = 50_000


def generate_clusters(n: int, p: int, k: int) -> np.ndarray:
    """Return `n` rows from clusters of SD 1, whose centers are about 4 apart in any dimension."""
    rng = np.random.default_rng([n, p, k])
    centers = rng.normal(size=(k, p)) * 3 / np.sqrt(p)
    return centers[rng.integers(k, size=n)] + rng.normal(size=(n, p))


def time_call(job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the shortest of up to five runs, which stop after a second, and `job`'s result."""
    sleep(0.1)  # the last job's threads spin for a moment after it ends
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        started = perf_counter()
        result = job()
        times.append(perf_counter() - started)
    return min(times), result


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row("Rows", "Features", "K", *columns)
    print_row(*["---:"] * (3 + len(columns)))


def compare_one_start(cases: list[tuple[int, int, int]]) -> bool:
    columns = "Iterations", "riskclust (s)", "Lloyd (s)", "Elkan (s)", "Speedup", "Same labels"
    print_heading("From the same start", *columns)
    speedups, all_labels_match = [], True
    for n, p, k in cases:
        Z = generate_clusters(n, p, k)
        seconds_taken, fit = time_call(partial(rc.kmeans, Z, centers=Z[:k]))
        peer = partial(KMeans, k, init=Z[:k], n_init=1, tol=0, max_iter=10_000)
        lloyd, model = time_call(partial(peer(algorithm="lloyd").fit, Z))
        elkan, _ = time_call(partial(peer(algorithm="elkan").fit, Z))
        labels_match = np.array_equal(fit.labels, model.labels_)
        all_labels_match &= labels_match
        speedups.append(min(lloyd, elkan) / seconds_taken)
        figures = [f"{seconds:.3f}" for seconds in (seconds_taken, lloyd, elkan)]
        print_row(f"{n:,}", p, k, fit.iterations, *figures, f"{speedups[-1]:.1f}", labels_match)
    mean, minimum = geometric_mean(speedups), min(speedups)
    print(f"\nSpeedup: geometric mean {mean:.1f} (goal 5), least {minimum:.1f} (goal 3).")
    return all_labels_match and mean >= 5 and minimum >= 3


def compare_restarts(title: str, cases: list[tuple[int, int, int]], min_speedup: float) -> bool:
    columns = "riskclust (s)", "scikit-learn (s)", "Speedup", "WCSS ratio"
    print_heading(title, *columns)
    speedups, ratios = [], []
    for n, p, k in cases:
        Z = generate_clusters(n, p, k)
        seconds_taken, fit = time_call(partial(rc.kmeans, Z, k))
        peer_seconds, model = time_call(partial(KMeans(k, n_init=25, random_state=0).fit, Z))
        speedups.append(peer_seconds / seconds_taken)
        ratios.append(fit.wcss / model.inertia_)
        figures = (
            f"{seconds_taken:.4f}",
            f"{peer_seconds:.4f}",
            f"{speedups[-1]:.1f}",
            f"{ratios[-1]:.6f}",
        )
        print_row(f"{n:,}", p, k, *figures)
    mean, minimum, ratio = geometric_mean(speedups), min(speedups), geometric_mean(ratios)
    print(
        f"\nSpeedup: geometric mean {mean:.1f} (goal 2), least {minimum:.1f} (goal {min_speedup}). "
        f"WCSS ratio: geometric mean {ratio:.6f} (goal 1 or less), greatest {max(ratios):.6f}."
    )
    return mean >= 2 and minimum >= min_speedup and ratio <= 1


def measure_memory(n: int) -> None:
    columns = "One start", "25 restarts", "One start, float32"
    print_heading("Peak extra memory, in 8-byte numbers a row", *columns)
    for p, k in [(2, 3), (20, 20)]:
        Z = generate_clusters(n, p, k)
        peaks = []
        for rows, start in [(Z, Z[:k]), (Z, None), (Z.astype(np.float32), Z[:k])]:
            rc.kmeans(rows[:5000], centers=Z[:k])  # compile for this type
            tracemalloc.start()
            rc.kmeans(rows, k, centers=start)
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 8 / n:.1f}")
            tracemalloc.stop()
        print_row(f"{n:,}", p, k, *peaks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help=f"at most {QUICK_ROWS:,} rows")
    max_rows = QUICK_ROWS if parser.parse_args().quick else sys.maxsize
    os.environ["TQDM_DISABLE"] = "1"
    rc.kmeans(generate_clusters(10_000, 2, 3), 3)  # load the compiled sweep
    goals_met = compare_one_start([case for case in ONE_START if case[0] <= max_rows])
    goals_met &= compare_restarts("With 25 restarts, on few rows", FEW_ROWS, min_speedup=1)
    many_rows = [case for case in RESTARTS if case[0] <= max_rows]
    goals_met &= compare_restarts("With 25 restarts, on many rows", many_rows, min_speedup=2)
    measure_memory(min(max_rows, 500_000))
    return 0 if goals_met else 1


if __name__ == "__main__":
    sys.exit(main())
