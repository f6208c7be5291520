"""Independent keys for the principal component exercises, from scikit-learn and numpy."""

import re

import numpy as np
from scipy.linalg import null_space
from scipy.spatial.distance import cosine, sqeuclidean
from sklearn.decomposition import PCA

FEATURES = ["Density", "Traffic", "Theft", "Income"]


def make_rows_with_covariance(covariance):
    """Return four rows whose sample covariance matrix is `covariance`."""
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 0.75**0.5
    return corners @ np.linalg.cholesky(covariance).T


def parse_printed_row(given, row):
    """Parse the numbers that follow the pattern `row` in the prompt."""
    return np.array(re.search(f"{row}(.*)", given.prompt)[1].split(), dtype=float)


def solve_first_component(given):
    fit = PCA().fit(
        make_rows_with_covariance(np.diag(given.variances) + given.covariance * (1 - np.eye(2)))
    )
    loadings = fit.components_[0] * np.sign(fit.components_[0, 1])
    return {
        "variance": fit.explained_variance_[0],
        "loadings": loadings,
        "score": loadings @ given.gaps,
    }


def solve_second_component(given):
    (loadings,) = null_space([given.first]).T
    loadings *= np.sign(loadings[1])
    return {
        "explained": 100 - 100 * given.variance / given.total,
        "loadings": loadings,
        "score": loadings @ given.z,
    }


def solve_missing_loading(given):
    roots = np.roots([1, 0, np.linalg.norm(given.known) ** 2 - 1])
    loading = min(roots) if "is negative" in given.prompt else max(roots)
    return {"loading": loading, "score": np.append(given.known, loading) @ given.z}


def solve_closest_line(given):
    (score,), (d2,), *_ = np.linalg.lstsq(given.loadings[:, None], given.z)
    return {"score": score, "d2": d2}


def solve_rebuild_a_row(given):
    fit = PCA(2)
    fit.components_, fit.mean_ = given.loadings.T, 0
    (z,) = fit.inverse_transform([given.scores])
    return {"z": z, "theft": given.mean + given.sd * z[2]}


def solve_scale_and_share(given):
    correlations = np.array([[1, given.correlation], [given.correlation, 1]])
    variances = (make_rows_with_covariance(correlations) * given.sds).var(axis=0)
    return {
        "unscaled": 100 * variances[1] / variances.sum(),
        "scaled": 100
        * PCA().fit(make_rows_with_covariance(correlations)).explained_variance_ratio_[0],
    }


def compute_centered_rank(shape):
    rows = np.random.default_rng(0).normal(size=shape.astype(int))
    return np.linalg.matrix_rank(rows - rows.mean(axis=0))


def solve_read_scree(given):
    shares = 100 * given.variances.cumsum() / given.variances.sum()
    last_index = np.searchsorted(shares, given.target)
    return {"kept": f"{last_index + 1} components", "explained": shares[last_index]}


def solve_read_prcomp(given):
    variances = parse_printed_row(given, r"PC4 \n") ** 2
    return {"total": variances.sum(), "explained": 100 * variances[1] / variances.sum()}


def solve_read_cumulative(given):
    share = np.diff(parse_printed_row(given, r"PC5 \n"))[int(given.asked) - 2]
    return {"explained": 100 * share, "sd": given.variances[int(given.asked) - 1] ** 0.5}


def solve_read_rotation(given):
    rotation = np.array([parse_printed_row(given, f"\n{name.lower()}") for name in FEATURES])
    np.testing.assert_allclose(rotation.T @ rotation, np.eye(4), atol=0.002)
    return {"feature": FEATURES[abs(rotation[:, 2]).argmax()], "score": (given.z @ rotation)[1]}


def solve_read_biplot(given):
    pairs = [(i, j) for j in range(4) for i in range(j)]
    i, j = min(pairs, key=lambda pair: cosine(*given.loadings[list(pair)]))
    estimates = (given.scores @ given.loadings.T)[:, int(given.asked)]
    return {
        "territory": f"Territory {'PQRST'[estimates.argmax()]}",
        "pair": f"{FEATURES[i]} and {FEATURES[j].lower()}",
    }


def solve_component_regression(given):
    def predict_severity(z):
        return given.intercept + z @ given.loadings @ given.slopes

    return {
        "prediction": predict_severity(given.z),
        "effect": predict_severity(given.z + np.eye(3)[2]) - predict_severity(given.z),
    }


def solve_distance_on_components(given):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4))).Q
    return {
        "kept": sqeuclidean(*given.scores[:, :2]),
        "whole": sqeuclidean(*given.scores @ rotation),
    }


COMPONENT_ORACLES = {
    "variance-along": lambda given: {
        "variance": given.direction @ np.cov(given.points.T) @ given.direction
    },
    "first-component": solve_first_component,
    "second-component": solve_second_component,
    "missing-loading": solve_missing_loading,
    "perpendicular-loading": lambda given: {
        "loading": np.roots([given.first[3], given.first[:3] @ given.known])[0]
    },
    "component-score": lambda given: {
        "score": (given.loadings[:, 0] / given.sd) @ (given.point - given.mean)
    },
    "closest-line": solve_closest_line,
    "rebuild-a-row": solve_rebuild_a_row,
    "variance-explained": lambda given: {
        "cumulative": 100 - 100 * given.others[1:].sum() / (len(given.others) + 1)
    },
    "scale-and-share": solve_scale_and_share,
    "count-components": lambda given: {
        "territories": compute_centered_rank(given.tall),
        "fleets": compute_centered_rank(given.wide),
    },
    "read-scree": solve_read_scree,
    "read-prcomp": solve_read_prcomp,
    "read-cumulative": solve_read_cumulative,
    "read-rotation": solve_read_rotation,
    "read-biplot": solve_read_biplot,
    "component-regression": solve_component_regression,
    "distance-on-components": solve_distance_on_components,
}
