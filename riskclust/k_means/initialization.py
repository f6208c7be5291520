"""K-means++ initialization, and the search for the best of several restarts."""

from collections.abc import Callable, Iterator
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from riskclust.arithmetic import find_first_minimum, is_close
from riskclust.centers import argsort_centers, compute_means
from riskclust.distance import compute_assigned_sq_distances
from riskclust.k_means.algorithm import Iteration, LloydBackend, iterate_lloyd
from riskclust.k_means.fast import MAX_NUMPY_ROWS, create_backend
from riskclust.k_means.fast.stacked import StackedBackend
from riskclust.k_means.fast.threads import map_in_threads
from riskclust.progress import track_progress

MAX_STACK_SIZE = 2**22  # on small input, restarts × rows × max(K, p) in one stack

# The search on large input.
SAMPLE_ROWS = 20_000  # with over twice as many rows, each restart begins on a sample this large
PLATEAU_TOLERANCE = 1e-5  # a restart is ranked once its relative WCSS decrease is this small
FINALIST_COUNT = 3  # restarts that then run to convergence
INDEPENDENT_START_COUNT = 8  # later restarts redraw only some centers of the best so far
MIN_RETAINED_FRACTION = 0.6  # of those centers
BATCH_SIZE = 4  # restarts that run in parallel; fixed, so that threads cannot change the result


class Run(NamedTuple):
    """The state of one restart, finished or not."""

    wcss: float
    centers: np.ndarray
    labels: np.ndarray
    iterations: int
    converged: bool


def to_float_backend(backend: LloydBackend) -> LloydBackend:
    """Return a float version of `backend`. The random search needs no exact arithmetic."""
    if backend.Z.dtype != object:
        return backend
    return create_backend(
        (backend.Z - backend.Z[0]).astype(float), backend.weights.astype(float), backend.k
    )


def choose_initial_rows(
    backend: LloydBackend,
    generators: list[np.random.Generator],
    retained: np.ndarray | tuple[()] = (),
) -> np.ndarray:
    """Return, for each generator, the indices of the rows chosen by greedy k-means++.

    Each is the best of a few rows, drawn with probability proportional to weight times squared
    distance from those already chosen. The `retained` centers count as chosen, and toward K.
    `backend` must hold floats.
    """
    starts = np.arange(len(generators))
    costs = np.full((len(starts), len(backend.Z)), np.inf)
    for offset in range(0, len(retained), 4):  # a few at a time, to limit the memory
        candidates = np.array([retained[offset : offset + 4]] * len(starts))
        costs = backend.compute_candidate_costs(costs, candidates).min(axis=1)
    draw_counts = [
        2 + int(np.log(backend.k)) if count else 1 for count in range(len(retained), backend.k)
    ]
    uniforms = 1 - np.array([rng.random(sum(draw_counts)) for rng in generators])
    chosen = np.empty((len(starts), len(draw_counts)), dtype=np.intp)
    for center_index, draw_count in enumerate(draw_counts):
        rows = np.empty((len(starts), draw_count), dtype=np.intp)
        for i in range(len(starts)):
            cumulative = (costs[i] if center_index or len(retained) else backend.weights).cumsum()
            rows[i] = cumulative.searchsorted(uniforms[i, :draw_count] * cumulative[-1])
        uniforms = uniforms[:, draw_count:]
        candidate_costs = backend.compute_candidate_costs(costs, backend.take_rows(rows))
        totals = candidate_costs.sum(axis=2)
        best = is_close(totals, totals.min(axis=1, keepdims=True)).argmax(axis=1)
        chosen[:, center_index], costs = rows[starts, best], candidate_costs[starts, best]
    return chosen


def run_restarts(
    backend: LloydBackend, generators: list[np.random.Generator], max_iter: int
) -> tuple[int, bool]:
    """Run one restart per generator, and set `backend` to the best partition, sorted by center.

    Return the best run's number of iterations, and whether it converged.
    """
    float_backend = to_float_backend(backend)
    search = _search_small_input if len(float_backend.Z) <= MAX_NUMPY_ROWS else _search_large_input
    run = search(float_backend, generators, max_iter)
    labels, iteration_count = run.labels, run.iterations
    centers = (
        run.centers
        if float_backend is backend
        else compute_means(backend.Z, labels, backend.weights, backend.k)
    )
    while True:
        order = argsort_centers(centers)
        backend.set_partition(order.argsort().astype(labels.dtype)[labels], centers[order])
        if not run.converged:
            return iteration_count, False
        # Renumbering or exact arithmetic can break a tie differently, so iterate again.
        *_, last = iterate_lloyd(backend, centers[order], max_iter - iteration_count + 1)
        iteration_count += last.number - 1
        if last.number == 1 or last.emptied or not last.converged:
            return iteration_count, last.converged
        labels, centers = backend.labels, last.centers


def _run_lloyd(
    backend: LloydBackend, centers: np.ndarray, max_iter: int, stop_at_plateau: bool = False
) -> Run:
    """Iterate until no row moves or, with `stop_at_plateau`, the WCSS nearly stops falling."""
    iterations = iterate_lloyd(backend, centers, max_iter)
    *_, last = _iter_until_plateau(backend, iterations) if stop_at_plateau else iterations
    labels = backend.labels.astype(np.min_scalar_type(backend.k))
    return Run(backend.compute_wcss(), last.centers, labels, last.number, last.converged)


def _iter_until_plateau(
    backend: LloydBackend, iterations: Iterator[Iteration]
) -> Iterator[Iteration]:
    wcss = np.inf
    for iteration in iterations:
        yield iteration
        previous_wcss, wcss = wcss, backend.compute_wcss()
        if previous_wcss - wcss <= PLATEAU_TOLERANCE * wcss:
            return


def _search_small_input(
    backend: LloydBackend, generators: list[np.random.Generator], max_iter: int
) -> Run:
    """Run every restart to completion, in stacked batches, and return the best."""
    batch_size = MAX_STACK_SIZE // (len(backend.Z) * max(backend.k, backend.Z.shape[1])) + 1
    runs = []
    for offset in track_progress(range(0, len(generators), batch_size), "Batches of restarts"):
        runs += _run_stacked(backend, generators[offset : offset + batch_size], max_iter)
    return runs[find_first_minimum(np.array([run.wcss for run in runs]))]


def _run_stacked(
    backend: LloydBackend, generators: list[np.random.Generator], max_iter: int
) -> list[Run]:
    """Run one restart per generator, and return those that may be the best, in order."""
    stack = StackedBackend(backend.Z, backend.weights, backend.k, len(generators))
    starts = backend.take_rows(choose_initial_rows(stack, generators))
    for _ in iterate_lloyd(stack, starts, max_iter):
        pass
    runs = {
        i: _run_lloyd(backend.clone_unassigned(), starts[i], max_iter)
        for i in np.flatnonzero(stack.dropped)
    }
    candidates = stack.find_candidate_runs()
    for i, centers in zip(candidates, stack.compute_run_centers(candidates), strict=True):
        wcss = backend.weights @ compute_assigned_sq_distances(backend.Z, centers, stack.labels[i])
        runs[i] = Run(
            wcss, centers, stack.labels[i], int(stack.iterations[i]), i not in stack.running
        )
    return [runs[i] for i in sorted(runs)]


def _search_large_input(
    backend: LloydBackend, generators: list[np.random.Generator], max_iter: int
) -> Run:
    """Run every restart to a plateau, finish only the best few, and return the best.

    With many rows, the final phase of a run is long, and many local optima are nearly equal.
    """
    sample_size = max(SAMPLE_ROWS, 100 * backend.k)
    draw_sample = _make_sampler(backend, sample_size) if len(backend.Z) > 2 * sample_size else None
    best_runs: list[Run] = []

    def start_run(index: int) -> Run:
        rng = generators[index]
        trial = draw_sample(rng) if draw_sample else backend.clone_unassigned()
        retained = backend.Z[:0]
        if index >= INDEPENDENT_START_COUNT:
            shuffled = rng.permutation(best_runs[0].centers)
            retained = shuffled[: int(backend.k * rng.uniform(MIN_RETAINED_FRACTION, 1))]
        centers = np.concatenate(
            [retained, trial.take_rows(choose_initial_rows(trial, [rng], retained)[0])]
        )
        return _run_lloyd(trial, centers, max_iter, stop_at_plateau=True)

    indices = range(len(generators))
    batches = (
        map_in_threads(start_run, indices[offset : offset + BATCH_SIZE])
        for offset in indices[::BATCH_SIZE]
    )
    for run in track_progress(chain.from_iterable(batches), "Restarts", len(indices)):
        if draw_sample:
            run = _run_lloyd(
                backend.clone_unassigned(), run.centers, max_iter, stop_at_plateau=True
            )
        best_runs = _select_best_runs([*best_runs, run])
    finalists = track_progress(best_runs, "Best restarts")
    return _select_best_runs([_finish_run(backend, run, max_iter) for run in finalists])[0]


def _finish_run(backend: LloydBackend, run: Run, max_iter: int) -> Run:
    """Continue `run` until it converges or reaches `max_iter` iterations in total."""
    if run.converged or run.iterations == max_iter:
        return run
    resumed = backend.clone_unassigned()
    resumed.set_partition(run.labels, run.centers)
    continuation = _run_lloyd(resumed, run.centers, max_iter - run.iterations)
    return continuation._replace(iterations=run.iterations + continuation.iterations)


def _select_best_runs(runs: list[Run]) -> list[Run]:
    """Return the FINALIST_COUNT best runs, best first. Of tied runs, keep only the earliest."""
    best_runs: list[Run] = []
    while runs and len(best_runs) < FINALIST_COUNT:
        wcss = np.array([run.wcss for run in runs])
        best_runs.append(runs[find_first_minimum(wcss)])
        runs = list(compress(runs, ~is_close(wcss, wcss.min())))
    return best_runs


def _make_sampler(
    backend: LloydBackend, sample_size: int
) -> Callable[[np.random.Generator], LloydBackend]:
    """Return a function that draws an importance sample of the rows, as a weighted backend.

    Half of the probability is proportional to weight, and half to weight times squared distance
    from the mean, so that a small, remote group is not missed.
    """
    Z, weights = backend.Z, backend.weights
    mean = np.einsum("i,ij->j", weights, Z)[None] / weights.sum()

    def measure_from_mean(points: np.ndarray) -> np.ndarray:
        return compute_assigned_sq_distances(points, mean, np.zeros(len(points), dtype=np.int8))

    cumulative = measure_from_mean(Z)
    mean_sq_distance = np.einsum("i,i", weights, cumulative) / weights.sum() or 1
    cumulative += mean_sq_distance
    cumulative *= weights
    cumulative.cumsum(out=cumulative)

    def draw_sample(rng: np.random.Generator) -> LloydBackend:
        # Systematic sampling: one draw from each of `sample_size` equal intervals.
        quantiles = (np.arange(1, sample_size + 1) - rng.random(sample_size)) / sample_size
        sample = Z.take(cumulative.searchsorted(quantiles * cumulative[-1]), axis=0)
        sample_weights = mean_sq_distance / (mean_sq_distance + measure_from_mean(sample))
        return create_backend(sample, sample_weights, backend.k)

    return draw_sample
