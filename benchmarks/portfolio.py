"""Time the steps of a portfolio study, each beside the usual way to do it where there is one.

python benchmarks/portfolio.py [ROWS ...]
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from kmeans import print_row, timed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import riskclust as rc
from riskclust import simulation
from riskclust.portfolios.stability import RESTARTS
from riskclust.transformer import ClusterIndicators

FEATURES, K, REPEATS = list(simulation.FEATURES), 4, 2
WORKBOOK_ROWS = 10_000  # workbooks are slow to read, whoever reads them

Job = Callable[[], object]


def build_peer_pipeline(restarts: int = RESTARTS):
    return make_pipeline(StandardScaler(), KMeans(K, n_init=restarts, random_state=0))


def run_peer_comparison(policies: pd.DataFrame) -> None:
    X = sm.add_constant(policies[FEATURES].astype(float))
    for seed in range(REPEATS):
        training = policies.sample(frac=0.7, random_state=seed)
        labels = build_peer_pipeline().fit(training[FEATURES]).predict(policies[FEATURES])
        for columns in (X, X.join(pd.get_dummies(labels, drop_first=True, dtype=float))):
            rows, family = columns.loc[training.index], sm.families.Poisson()
            fit = sm.GLM(training.claims, rows, family, exposure=training.exposure).fit()
            validation = policies.drop(training.index)
            family.deviance(
                validation.claims,
                fit.predict(columns.loc[validation.index], exposure=validation.exposure),
            )


def run_peer_stability(Z: np.ndarray, labels: np.ndarray) -> None:
    for seed in range(REPEATS):
        sample = Z[np.random.default_rng(seed).integers(len(Z), size=len(Z))]
        adjusted_rand_score(labels, build_peer_pipeline().fit(sample).predict(Z))


def iter_steps(n: int, directory: Path) -> Iterator[tuple[str, Job, str, Job]]:
    policies = rc.datasets.simulated(n, seed=1)
    plain, european, workbook = (
        directory / "plain.csv",
        directory / "european.csv",
        directory / "book.xlsx",
    )
    policies.to_csv(plain, index=False)
    policies.to_csv(european, index=False, sep=";", decimal=",")
    policies[:WORKBOOK_ROWS].to_excel(workbook, index=False)
    ids = {"policy_id": str}  # pandas has to be told what read_table works out
    yield "read CSV", lambda: rc.read_table(plain), "pandas", lambda: pd.read_csv(plain, dtype=ids)
    yield (
        "read CSV",
        lambda: rc.read_table(plain),
        "pandas, which reads the id 007 as 7",
        lambda: pd.read_csv(plain),
    )
    yield (
        "read CSV with decimal commas",
        lambda: rc.read_table(european),
        "pandas",
        lambda: pd.read_csv(european, sep=";", decimal=",", dtype=ids),
    )
    yield (
        f"read xlsx ({min(n, WORKBOOK_ROWS):,} rows)",
        lambda: rc.read_table(workbook),
        "pandas",
        lambda: pd.read_excel(workbook, dtype=ids),
    )
    study = rc.Portfolio(plain, FEATURES, response="claims", exposure="exposure")
    fit = rc.kmeans(study.Z, K)
    yield (
        f"compare, {REPEATS} splits",
        lambda: study.compare(K, splits=REPEATS),
        "scikit-learn, statsmodels",
        lambda: run_peer_comparison(policies),
    )
    yield (
        f"stability, {REPEATS} resamples",
        lambda: rc.stability(study.Z, fit, resamples=REPEATS),
        "scikit-learn",
        lambda: run_peer_stability(study.Z.to_numpy(), fit.labels),
    )
    yield (
        "transformer",
        lambda: ClusterIndicators(K).fit_transform(policies[FEATURES]),
        "scikit-learn",
        lambda: build_peer_pipeline(25).fit_predict(policies[FEATURES]),
    )

    def save_with_pandas() -> None:
        policies.assign(cluster=fit.labels + 1).to_csv(directory / "labels.csv", index=False)

    yield "save labels", lambda: study.save(fit), "pandas", save_with_pandas
    in_memory, paths = rc.Portfolio(policies, FEATURES), (directory / f"{i}.csv" for i in count())
    yield (
        "save labels of a DataFrame",
        lambda: in_memory.save(fit, next(paths)),
        "pandas",
        save_with_pandas,
    )


def main(sizes: list[int]) -> None:
    os.environ["TQDM_DISABLE"] = "1"
    print("| Rows | Step | riskclust (ms) | Peer | Peer (ms) | Times as fast |")
    print("|--:|:--|--:|:--|--:|--:|")
    for n in sizes:
        with tempfile.TemporaryDirectory() as directory:
            for name, job, peer, peer_job in iter_steps(n, Path(directory)):
                time_ms, peer_time_ms = 1000 * timed(job)[0], 1000 * timed(peer_job)[0]
                ratio = f"{peer_time_ms / time_ms:.2f}"
                print_row(f"{n:,}", name, f"{time_ms:,.1f}", peer, f"{peer_time_ms:,.1f}", ratio)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 1_000_000])
