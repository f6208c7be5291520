"""Lesson 2: k-means iterations, from centers, a partition, a scatter plot or a random start."""

import random

import numpy as np

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS, TERRITORIES
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.display import sketch


def _draw_rows_and_centers(rng: random.Random) -> draws.Givens:
    z, centers = np.split(draws.profiles(rng, 7), [5])
    d2 = rc.sq_distances(z, centers)
    is_suitable = draws.is_clear(d2) and d2.argmin(axis=1).sum() in (2, 3)
    return {"z": z, "centers": centers} if is_suitable else None


@exercise("one-iteration", "One iteration from centers", Topic.KMEANS, draw=_draw_rows_and_centers)
def one_iteration(ask: Ask, z: np.ndarray, centers: np.ndarray) -> None:
    ask.prompt(
        f"K-means starts from the centers {w.named_centers(centers)}. Run one iteration on these "
        "standardized drivers: assign each to a center, then recenter.",
        DRIVERS.table(z),
    )
    d2 = steps.distances(ask, z, centers, label="Squared distances to the starting centers")
    labels = steps.assign(ask, d2, label="Each driver's cluster after the assignment")
    steps.centers(ask, z, labels, DRIVERS, label="The centers after the iteration")


def _draw_random_partition(rng: random.Random) -> draws.Givens:
    z, start = draws.profiles(rng, 6), np.array(rng.sample([0, 0, 1, 1, 2, 2], 6))
    first_state = next(rc.lloyd(z, labels=start))
    is_suitable = (
        draws.is_clear(first_state.sq_distances)
        and not first_state.emptied
        and len(first_state.moved)
    )
    return {"z": z, "start": start + 1} if is_suitable else None


@exercise(
    "from-partition", "One iteration from a partition", Topic.KMEANS, draw=_draw_random_partition
)
def from_partition(ask: Ask, z: np.ndarray, start: np.ndarray) -> None:
    ask.prompt(
        "K-means with $K = 3$ starts by putting each of these standardized territories in a "
        "cluster at random.",
        TERRITORIES.table(z, Cluster=start),
    )
    start_labels = start.astype(int) - 1
    centers = steps.centers(
        ask, z, start_labels, TERRITORIES, label="Centers of the starting clusters", clusters="123"
    )
    steps.wcss(ask, z, start_labels, centers, label="WCSS of the starting partition")
    steps.assign(
        ask,
        rc.sq_distances(z, centers),
        label="Each territory's cluster after the first reassignment",
        opening=working.distance_grid(z, centers),
    )


def _draw_slow_start(rng: random.Random) -> draws.Givens:
    """Draw severities and starting centers from which k-means takes 3 or 4 iterations."""
    severities = sorted(rng.sample(range(2, 31), 6))
    centers = rng.choice([severities[:2], severities[-2:], severities[:3:2], severities[-3::2]])
    states = draws.clean_run(severities, centers=np.reshape(centers, (2, 1)))
    if len(states) not in (3, 4):
        return None
    # Reject three in five of the even splits, which would otherwise be a good guess.
    if states[-1].labels.sum() == 3 and sum(severities) % 5 < 3:
        return None
    return {"severities": severities, "centers": centers}


def _describe_assignment(iteration: int, centers: np.ndarray, labels: np.ndarray) -> str:
    return (
        f"Iteration {iteration}. Halfway between the centers is ${w.result(centers.mean())}$. "
        f"Splitting there gives {w.partition(labels)}."
    )


@exercise("run-to-the-end", "Run until nothing moves", Topic.KMEANS, draw=_draw_slow_start)
def run_to_the_end(ask: Ask, severities: np.ndarray, centers: np.ndarray) -> None:
    ask.prompt(
        "Six territories are clustered on severity alone, in thousands of dollars. With one "
        "feature there is no need to standardize.",
        w.on_a_line("Severity", severities),
        f"Start k-means from {w.named_centers(centers)}, and run it until no territory moves.",
    )
    first_labels = rc.nearest(severities, centers[:, np.newaxis]).labels
    centers = steps.centers_on_a_line(
        ask,
        "first_centers",
        severities,
        first_labels,
        label="The centers after the first iteration",
        count=2,
        opening=_describe_assignment(1, centers, first_labels),
    )
    lines, labels = [], first_labels
    for state in rc.lloyd(severities, centers=centers[:, np.newaxis]):
        lines.append(_describe_assignment(state.iteration + 1, state.old_centers, state.labels))
        if (state.labels == labels).all():
            break
        labels = state.labels
        lines += working.center_lines(severities, labels)
    labels = ask.partition(
        "clusters",
        labels,
        label="Each territory's cluster at the end",
        rows=w.letters(6),
        count=2,
        hint=(
            "On a line, the boundary between two clusters is halfway between their centers.",
            "Split at the halfway point, recenter, and repeat until the split stays the same.",
        ),
        working=w.paragraphs(*lines, "Nothing moved, so the run has converged."),
        slips={slips.STOPPED_EARLY: first_labels},
        points=2,
    )
    final_centers = steps.centers_on_a_line(
        ask, "final_centers", severities, labels, label="The centers at the end", count=2
    )
    steps.wcss(ask, severities, labels, final_centers, label="WCSS at the end")


def _draw_scatter(rng: random.Random) -> draws.Givens:
    z, labels = draws.nearly_settled(rng, 7, moves=int(rng.random() < 0.8))
    distance = np.sqrt(rc.sq_distances(z, rc.centroids(z, labels)).astype(float))
    if abs(distance[:, 0] - distance[:, 1]).min() < 0.5:  # too close to judge from the plot
        return None
    is_moved = distance.argmin(axis=1) != labels
    offered = sorted(rng.sample(range(7), 7), key=lambda row: not is_moved[row])[:4]
    return {"z": z, "clusters": labels + 1, "offered": sorted(offered)}


@exercise("read-scatter", "Read a run from its picture", Topic.KMEANS, draw=_draw_scatter)
def read_scatter(ask: Ask, z: np.ndarray, clusters: np.ndarray, offered: np.ndarray) -> None:
    labels, names = clusters.astype(int) - 1, w.late_letters(len(z))
    centers = rc.centroids(z, labels)
    plotted_rows = zip(names, z, clusters, strict=True)
    alt = "Scatter plot. " + " ".join(
        f"{name} is at ({x}, {y}), in cluster {k}." for name, (x, y), k in plotted_rows
    )

    def draw_figure() -> sketch.Sketch:
        features = [f"Standardized {name}" for name in DRIVERS.names]
        return sketch.clusters(z, labels, centers, names=names, features=features, alt=alt)

    ask.prompt(
        "The plot shows seven drivers partway through k-means. Each cluster has just been "
        "recentered, and a cross marks its center."
    )
    ask.figure(draw_figure, alt=alt)
    d2 = rc.sq_distances(z, centers)
    moves = d2.argmin(axis=1) != labels
    options = [
        Option(
            f"Driver {names[row]}",
            f"{names[row]} is nearer to {'the other' if moves[row] else 'its own'} center.",
            right=bool(moves[row]),
        )
        for row in offered
    ]
    no_move_option = Option(
        "No driver",
        f"{'Not every' if moves.any() else 'Every'} driver is nearest to its own center.",
        right=not moves.any(),
    )
    ask.choice(
        "moves",
        [*options, no_move_option],
        label="Which driver changes cluster at the next assignment?",
        shuffle=False,
        hint="Picture the line that is equally far from both crosses. Is anyone across it?",
        working=w.paragraphs(
            "A driver moves if it is nearer to the other cluster's cross than to its own. The "
            "squared distances confirm what the picture shows:",
            w.table(
                "Driver",
                names,
                ["Cluster", "$d^2$ to $c_1$", "$d^2$ to $c_2$"],
                np.column_stack([clusters, values.rounded(d2)]),
            ),
        ),
    )


def _draw_random_start(rng: random.Random) -> draws.Givens:
    severities, start = rng.sample(range(2, 21), 6), rng.choices([0, 1], k=6)
    if not 2 <= sum(start) <= 4:
        return None
    states = draws.clean_run(severities, labels=start)
    if not states or not len(states[0].moved):
        return None
    return {"severities": severities, "start": np.add(start, 1)}


@exercise("random-start", "Start from a random assignment", Topic.KMEANS, draw=_draw_random_start)
def random_start(ask: Ask, severities: np.ndarray, start: np.ndarray) -> None:
    ask.prompt(
        "K-means with $K = 2$ is applied to six observations of one variable: severity, in "
        "thousands of dollars. It begins by assigning each observation to a cluster at random.",
        w.on_a_line("Severity", severities, Cluster=start),
    )
    start_labels = start.astype(int) - 1
    centers = steps.centers_on_a_line(
        ask,
        "centers",
        severities,
        start_labels,
        label="Centroids of the starting clusters",
        count=2,
    )
    labels = steps.assign(
        ask,
        rc.sq_distances(severities, centers[:, np.newaxis]),
        label="Each observation's cluster after the first reassignment",
        opening=f"Halfway between the centroids is ${w.result(centers.mean())}$.",
    )
    new_centers = values.means(severities, labels)
    parts = rc.wcss_by_cluster(severities, labels)
    ask.numbers(
        "variation",
        2 * parts.sum(),
        label="Total within-cluster variation (the pairwise form) of the clusters after the first "
        "reassignment",
        hint=(
            "The pairwise form is twice the WCSS.",
            "Find the centroids of the new clusters, add the squared gaps from them, and double.",
        ),
        working=w.paragraphs(
            f"The new centroids are {w.listed(new_centers)}. Add the squared gaps in each cluster.",
            *(
                w.line(
                    w.text(f"cluster {k + 1}"), w.squares(rows - new_centers[k]), w.result(parts[k])
                )
                for k, rows in enumerate(values.split(severities, labels))
            ),
            w.line(
                w.text("variation"), "2" + w.bracketed(w.added(parts)), w.result(2 * sum(parts))
            ),
        ),
        slips={
            slips.MISSING_FACTOR_2: parts.sum(),
            slips.OLD_CENTERS: 2 * ((severities - centers[labels]) ** 2).sum(),
            slips.ONE_CLUSTER_ONLY: 2 * parts[0],
            slips.SCORED_THE_START: 2 * rc.wcss(severities, start_labels),
        },
        rounding=lambda r: 2 * values.squares_by_hand(r, severities, labels, new_centers).sum(),
        points=2,
    )
