import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from sklearn.decomposition import PCA

import riskclust as rc
from tests.riskclust.helpers import TERRITORIES, for_both_number_types, make_blobs

R = sp.Rational
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def standardize_columns(X):
    return rc.Scale.fit(X).standardize(X)


def to_float_array(values):
    return np.asarray(values, dtype=float)


def test_exact_components_of_the_territories():
    fit = rc.pca(rc.exact(TERRITORIES))
    assert fit.exact
    assert fit.variances.tolist() == [2, R(4, 15)]
    assert fit.explained.tolist() == [R(15, 17), R(2, 17)]
    assert fit.cumulative.tolist() == [R(15, 17), 1]
    assert (fit.loadings * sp.sqrt(13)).tolist() == [[3, -2], [2, 3]]
    assert (fit.scores[:, 0] * sp.sqrt(13)).tolist() == [-6, -4, -3, 2, 4, 7]
    assert (fit.transform([1, -1]) * sp.sqrt(13)).tolist() == [0, -R(13, 3)]
    assert fit.rebuild(fit.scores[5, :1]).tolist() == [R(76, 39), R(14, 13)]
    assert fit.rebuild(fit.scores).tolist() == rc.exact(TERRITORIES).tolist()


@pytest.mark.parametrize("shape", [(2, 1), (2, 3), (5, 5), (4, 9), (40, 3), (3000, 12)])
def test_floats_match_scikit_learn_signs_included(shape):
    rng = np.random.default_rng(shape)
    X, new = rng.normal(5, 1, shape) @ rng.normal(size=shape[1:] * 2), rng.normal(size=shape)
    fit, reference = rc.pca(X), PCA(min(shape[0] - 1, shape[1]), svd_solver="full").fit(X)
    tolerances = {"rel": 1e-7, "abs": 1e-8}
    assert fit.variances == pytest.approx(reference.explained_variance_, **tolerances)
    assert fit.explained == pytest.approx(reference.explained_variance_ratio_, **tolerances)
    assert fit.loadings == pytest.approx(reference.components_.T, **tolerances)
    assert fit.scores == pytest.approx(reference.transform(X), **tolerances)
    assert fit.transform(new) == pytest.approx(reference.transform(new), **tolerances)
    first = PCA(1, svd_solver="full").fit(X)
    assert fit.rebuild(fit.scores[:, :1]) == pytest.approx(
        first.inverse_transform(first.transform(X)), **tolerances
    )


EXACT = {
    "a quadratic": rc.exact([[1, 2], [3, 1], [4, 7], ["9.2", "8/3"]]),
    "own SDs": standardize_columns(rc.exact(TERRITORIES)),
    "wide": rc.exact([[1, 2, 0, 5], [3, 1, 1, 2], [4, 7, 2, 2]]),
    "wide, own SDs": standardize_columns(rc.exact([[1, 2, 0], [3, 1, 1], [4, 7, 5]])),
    "collinear": rc.exact([[1, 2, 3], [3, 1, 4], [4, 7, 11], [0, 2, 2]]),
    "tied variances": rc.exact(np.eye(4, dtype=int)),
    "one feature": rc.exact([[1], [2], [6]]),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_results_meet_the_definition(name):
    Z = EXACT[name]
    fit, S = rc.pca(Z), np.atleast_2d(np.cov(to_float_array(Z).T))
    assert fit.exact and not any(x.has(sp.Float) for x in [*fit.variances, *fit.scores.flat])
    V, variances = to_float_array(fit.loadings), to_float_array(fit.variances)
    assert variances == pytest.approx(np.linalg.eigvalsh(S)[::-1][: len(variances)], abs=1e-12)
    assert pytest.approx(V * variances, abs=1e-12) == S @ V
    assert pytest.approx(np.eye(V.shape[1]), abs=1e-12) == V.T @ V
    assert to_float_array(fit.rebuild(fit.scores)) == pytest.approx(to_float_array(Z), abs=1e-12)
    assert fit.cumulative[-1] == 1
    if name != "tied variances":
        assert pytest.approx(rc.pca(to_float_array(Z)).loadings, abs=1e-9) == V


@pytest.mark.parametrize(
    "Z",
    [
        [[1, 2, 0], [3, 1, 1], [4, 7, 5], [2, 2, 9], [0, 1, 1]],
        [[i, i * i % 7] for i in range(101)],
        [[sp.sqrt(i), i] for i in range(90)],
        [[R(1, 10**15 + i), i % 5] for i in range(90)],
        np.eye(7, dtype=int),
    ],
    ids=["a cubic", "many rows", "many roots", "long fractions", "many features"],
)
def test_intractable_exact_rows_fall_back_to_floats(Z):
    fit = rc.pca(rc.exact(Z))
    assert not fit.exact and "floats" in repr(fit)
    assert fit.variances[0] == pytest.approx(np.linalg.eigvalsh(np.cov(to_float_array(Z).T))[-1])
    assert fit.transform(rc.exact(Z)).dtype == float


@for_both_number_types
def test_first_of_tied_loadings_is_positive(number_type):
    for rows in ([[1, 9], [2, 4], [7, 3]], [[1, 1], [2, 4], [7, 5]]):
        assert (
            to_float_array(rc.pca(standardize_columns(number_type(rows))).loadings)[0] > 0
        ).all()


def test_small_variances_stay_accurate_beside_large_ones():
    scores = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * [1e6, 1e-3]
    fit = rc.pca(scores @ [[0.6, 0.8], [-0.8, 0.6]])
    assert fit.variances == pytest.approx([4e12 / 3, 4e-6 / 3], rel=1e-5)
    assert rc.pca(np.add(TERRITORIES, 1e9)).variances == pytest.approx([2, 4 / 15])


@pytest.mark.parametrize("number_type", [rc.exact, lambda table: table])
def test_a_data_frame_keeps_its_names(number_type):
    Z = number_type(pd.DataFrame(TERRITORIES, list("ABCDEF"), ["frequency", "severity"]))
    fit = rc.pca(Z)
    assert float(fit.loadings.loc["severity", "PC1"]) == pytest.approx(2 / 13**0.5)
    assert float(fit.scores.loc["F", "PC1"]) == pytest.approx(7 / 13**0.5)
    pd.testing.assert_frame_equal(fit.transform(Z[["severity", "frequency"]]), fit.scores)
    assert to_float_array(fit.transform(Z.loc["F"])) == pytest.approx(
        to_float_array(fit.scores.loc["F"])
    )
    for first in (fit.scores[["PC1"]], fit.scores.PC1):
        assert float(fit.rebuild(first).loc["F", "severity"]) == pytest.approx(14 / 13)
    with pytest.raises(ValueError, match="'PC1' is missing"):
        fit.rebuild(fit.scores[["PC2"]])
    with pytest.raises(ValueError, match="'severity' is missing"):
        fit.transform(Z[["frequency"]])


@for_both_number_types
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2]], "Z must have at least 2 rows.* got 1"),
        ([[1, 0.1], [2, 0.1], [4, 0.1]], "column 2 is constant"),
        ([[0, 1, 5], [0, 2, 3]], "column 1 is constant"),
    ],
)
def test_invalid_rows_raise_value_error(number_type, rows, message):
    with pytest.raises(ValueError, match=message):
        rc.pca(number_type(rows))


def test_errors_name_a_long_constant_column_and_excess_scores():
    with pytest.raises(ValueError, match="column 'fee' is constant"):
        rc.pca(pd.DataFrame({"age": np.arange(50_000), "fee": 0.1}))
    with pytest.raises(ValueError, match=r"scores must have at most 2 columns.* got 6"):
        rc.pca(TERRITORIES).rebuild(np.ones(6))


# R's signs depend on its LAPACK, so it is given our rule before it prints.
R_SHOW_FUNCTION = """
show <- function(x) {
  fit <- prcomp(x)
  signs <- apply(fit$rotation, 2, function(v) sign(v[which.max(abs(v))]))
  fit$rotation <- sweep(fit$rotation, 2, signs, "*")
  print(fit); cat("\\f"); print(summary(fit)); cat("\\f")
}
"""


def run_r(script, directory):
    (directory / "run.R").write_text(R_SHOW_FUNCTION + script, encoding="utf-8")
    return subprocess.check_output(["Rscript", "--vanilla", "run.R"], cwd=directory, text=True)


@needs_r
def test_us_arrests_against_r(tmp_path):
    script = "show(scale(USArrests)); write.csv(USArrests); cat('\\f')\n"
    script += "write.csv(prcomp(USArrests, scale. = TRUE)$x)"
    printout, summary, *tables = run_r(script, tmp_path).split("\f")
    arrests, scores = (pd.read_csv(io.StringIO(text), index_col=0) for text in tables)
    fit = rc.pca(standardize_columns(arrests))
    assert fit.sds == pytest.approx([1.5749, 0.9949, 0.59713, 0.41645], abs=5e-5)
    assert (fit.printout() + "\n", fit.summary() + "\n") == (printout, summary)
    pd.testing.assert_frame_equal(fit.scores * np.sign((fit.scores * scores).sum()), scores)


@needs_r
def test_the_printouts_match_r_character_for_character(tmp_path):
    tables = [
        pd.DataFrame(TERRITORIES, columns=["frequency", "severity"]),
        make_blobs(60, 11, 12),
        pd.DataFrame(make_blobs(60, 14, 12)).add_prefix("feature"),
        make_blobs(40, 4, 3) * [1e-2, 1, 1e2, 1e4],
    ]
    script, printouts = "", []
    for number, Z in enumerate(tables):
        pd.DataFrame(Z).to_csv(tmp_path / f"{number}.csv", index=False)
        read = f"read.csv('{number}.csv')"
        script += (
            f"show(unname(as.matrix({read})))\n" if type(Z) is np.ndarray else f"show({read})\n"
        )
        printouts += [rc.pca(Z).printout() + "\n", rc.pca(Z).summary() + "\n"]
    for actual, expected in zip(printouts, run_r(script, tmp_path).split("\f")[:-1], strict=True):
        assert actual == expected
