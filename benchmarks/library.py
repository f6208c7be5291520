"""Time what users call, at 100, 1,000, 30,000 and 1,000,000 rows, and on six exact rows.

    python benchmarks/library.py [--quick]

The rows are the simulated portfolio's four features, in a DataFrame, with K = 4. A peer from
scikit-learn, scipy or pandas is timed beside each call that has one. Then come calls that are the
first in a new process. portfolio.py times files and models, and explorers.py the plots.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kmeans import print_row, timed
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, root_mean_squared_error, silhouette_score
from sklearn.preprocessing import StandardScaler

import riskclust as rc
from riskclust.simulation import FEATURES

K = 4
Job = Callable[[], Any]


def build_float_jobs(n: int) -> dict[str, tuple[Job, Job | None]]:
    X = rc.datasets.simulated(n)[list(FEATURES)]
    scale, scaler = rc.Scale.fit(X), StandardScaler().fit(X)
    Z = scale.standardize(X)
    fit = rc.kmeans(Z, K)
    model = KMeans(K, init=fit.centers.to_numpy(), n_init=1).fit(Z)
    components, peer = rc.pca(Z), PCA().fit(Z)
    small_sample, medium_sample, large_sample = Z[:60], Z[:2000], Z[:100_000]
    tree, errors = rc.linkage(medium_sample), Z.to_numpy()[:, 0].copy()
    scores, shuffled = components.scores, np.roll(fit.labels, 1)

    def peer_elbow() -> list[float]:
        return [
            KMeans(k, n_init=25, random_state=0).fit(large_sample).inertia_ for k in range(1, 9)
        ]

    return {
        "Scale.fit, standardize": (
            lambda: rc.Scale.fit(X).standardize(X),
            lambda: StandardScaler().fit_transform(X),
        ),
        "restore": (lambda: scale.restore(Z), lambda: scaler.inverse_transform(Z)),
        "kmeans_plus_plus": (
            lambda: rc.kmeans_plus_plus(Z, K),
            lambda: kmeans_plusplus(Z.to_numpy(), K, random_state=0),
        ),
        "kmeans": (lambda: rc.kmeans(Z, K), lambda: KMeans(K, n_init=25, random_state=0).fit(Z)),
        "predict": (lambda: fit.predict(Z), lambda: model.predict(Z)),
        "nearest": (lambda: rc.nearest(Z, fit.centers), lambda: model.transform(Z).argmin(axis=1)),
        "sq_distances": (
            lambda: rc.sq_distances(Z, fit.centers),
            lambda: cdist(Z, fit.centers, "sqeuclidean"),
        ),
        "wcss": (lambda: rc.wcss(Z, fit, fit.centers), lambda: model.score(Z)),
        "centroids": (lambda: rc.centroids(Z, fit), lambda: Z.groupby(fit.labels).mean()),
        "sums_of_squares": (lambda: rc.sums_of_squares(Z, fit), None),
        "profile": (lambda: rc.profile(Z, fit, scale).table(), None),
        "indicators": (
            lambda: rc.indicators(fit),
            lambda: pd.get_dummies(fit.labels, drop_first=True, dtype=int),
        ),
        "rmse": (lambda: rc.rmse(errors), lambda: root_mean_squared_error(errors, 0 * errors)),
        "adjusted_rand": (
            lambda: rc.adjusted_rand(fit.labels, shuffled),
            lambda: adjusted_rand_score(fit.labels, shuffled),
        ),
        "printout": (lambda: rc.printout(Z, fit), None),
        "elbow (K = 1 to 8, 100,000 rows at most)": (lambda: rc.elbow(large_sample), peer_elbow),
        "silhouette (5,000 rows at most)": (
            lambda: rc.silhouette(Z, fit),
            lambda: silhouette_score(Z, fit.labels, sample_size=5000, random_state=0),
        ),
        "linkage (60 rows)": (
            lambda: rc.linkage(small_sample),
            lambda: hierarchy.linkage(small_sample, "complete"),
        ),
        "linkage (2,000 rows at most)": (
            lambda: rc.linkage(medium_sample),
            lambda: hierarchy.linkage(medium_sample, "complete"),
        ),
        "cut (2,000 rows at most)": (
            lambda: tree.cut(K),
            lambda: hierarchy.fcluster(tree.matrix, K, "maxclust"),
        ),
        "correlation_distances (2,000 rows at most)": (
            lambda: rc.correlation_distances(medium_sample),
            lambda: squareform(pdist(medium_sample, "correlation")),
        ),
        "pca": (lambda: rc.pca(Z), lambda: PCA().fit_transform(Z)),
        "pca: transform": (lambda: components.transform(Z), lambda: peer.transform(Z)),
        "pca: rebuild": (
            lambda: components.rebuild(scores),
            lambda: peer.inverse_transform(scores),
        ),
    }


def build_exact_jobs() -> dict[str, Job]:
    X = rc.exact([[2, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]])
    scale = rc.Scale(mean=[4, 10], sd=[2, 5])
    Z = scale.standardize(X)
    fit = rc.kmeans(Z, 2)
    return {
        "standardize": lambda: scale.standardize(X),
        "nearest": lambda: rc.nearest(Z, fit.centers),
        "wcss": lambda: rc.wcss(Z, fit),
        "lloyd": lambda: list(rc.lloyd(Z, centers=Z[:2])),
        "kmeans": lambda: rc.kmeans(Z, 2),
        "optimum": lambda: rc.optimum(Z, 3),
        "linkage": lambda: rc.linkage(Z, "average"),
        "profile": lambda: rc.profile(Z, fit, scale),
        "silhouette": lambda: rc.silhouette(Z, fit),
        "pca": lambda: rc.pca(Z),
    }


def format_time_ms(job: Job | None) -> str:
    return "" if job is None else f"{1000 * timed(job)[0]:,.1f}"


def time_first_call(directory: Path, setup: str, call: str, **settings: str) -> str:
    """Return the milliseconds that `call` takes after `setup`, in a new process with rows in Z."""
    code = (
        "import time, numpy as np, pandas as pd\n"
        "Z = np.load('rows.npy'); labels = np.arange(len(Z)) % 4\n"
        f"{setup}\nstarted = time.perf_counter()\n{call}\nprint(time.perf_counter() - started)"
    )
    command = [sys.executable, "-c", code]
    seconds = subprocess.check_output(command, cwd=directory, env=os.environ | settings)
    return f"{1000 * float(seconds):,.0f}"


def compare_first_calls(directory: Path) -> None:
    X = rc.datasets.simulated(1_000_000)[list(FEATURES)]
    np.save(directory / "rows.npy", rc.Scale.fit(X).standardize(X.to_numpy()))
    rc.datasets.simulated(1_000).to_csv(directory / "policies.csv", index=False)
    format_kmeans_code = "import riskclust as rc; fit = rc.kmeans(Z[:{}], 4)".format
    peer = "from sklearn.cluster import KMeans; fit = KMeans(4, n_init=25).fit(Z[:{}])".format
    cases = {  # what comes before, and what is timed: ours, then the peer's
        "import, kmeans on 1,000 rows": ("", format_kmeans_code(1000), "", peer(1000)),
        "import, kmeans on 30,000 rows": ("", format_kmeans_code(30_000), "", peer(30_000)),
        "kmeans on 3,000 rows, after 1,000": (
            format_kmeans_code(1000),
            format_kmeans_code(3000),
            peer(1000),
            peer(3000),
        ),
        "predict, 1,000,000 rows": (
            format_kmeans_code(1000),
            "fit.predict(Z)",
            peer(1000),
            "fit.predict(Z)",
        ),
        "centroids, 1,000,000 rows": (
            *(format_kmeans_code(1000), "rc.centroids(Z, labels)"),
            *("", "pd.DataFrame(Z).groupby(labels).mean()"),
        ),
        "import, linkage on 60 rows": (
            *("", "import riskclust as rc; rc.linkage(Z[:60])"),
            *("", "from scipy.cluster.hierarchy import linkage; linkage(Z[:60], 'complete')"),
        ),
        "import, read_table on 1,000 rows": (
            *("", "import riskclust as rc; rc.read_table('policies.csv')"),
            *("", "pd.read_csv('policies.csv')"),
        ),
    }
    print("\n### The first call in a process that has numpy and pandas, in milliseconds\n")
    print_row("Call", "riskclust", "peer")
    print_row("---", "---:", "---:")
    time_first_call(
        directory, "", format_kmeans_code(3000)
    )  # so that the compiled sweep is in its cache
    for name, code in cases.items():
        print_row(
            name, time_first_call(directory, *code[:2]), time_first_call(directory, *code[2:])
        )
    uncached = time_first_call(
        directory, "", format_kmeans_code(30_000), NUMBA_CACHE_DIR=str(directory)
    )
    print_row("import, kmeans on 30,000 rows, the first time ever", uncached, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="at most 1,000 rows: under a minute")
    sizes = [100, 1_000] if parser.parse_args().quick else [100, 1_000, 30_000, 1_000_000]
    os.environ["TQDM_DISABLE"] = "1"
    columns = [
        {name: [*map(format_time_ms, pair)] for name, pair in build_float_jobs(n).items()}
        for n in sizes
    ]
    print("### Floats, in milliseconds\n")
    print_row("Call", *(heading for n in sizes for heading in (f"{n:,} rows", "peer")))
    print_row("---", *["---:"] * 2 * len(sizes))
    for name in columns[0]:
        print_row(name, *(cell for column in columns for cell in column[name]))
    print("\n### Six exact rows, in milliseconds\n")
    print_row("Call", "Time")
    print_row("---", "---:")
    for name, job in build_exact_jobs().items():
        print_row(name, format_time_ms(job))
    with tempfile.TemporaryDirectory() as directory:
        compare_first_calls(Path(directory))


if __name__ == "__main__":
    main()
