import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import riskclust as rc
from riskclust.simulation import FEATURES
from riskclust.transformer import ClusterIndicators


@parametrize_with_checks([ClusterIndicators(restarts=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_transform_adds_named_indicators_and_ignores_a_constant_feature():
    X = rc.datasets.simulated(6)[["driver_age"]].assign(driver_age=[20, 21, 45, 46, 70, 71], one=1)
    added = ClusterIndicators(3).set_output(transform="pandas").fit_transform(X)
    assert added.to_dict("list") == X.to_dict("list") | {
        "cluster_2": [0, 0, 1, 1, 0, 0],
        "cluster_3": [0, 0, 0, 0, 1, 1],
    }
    alone = ClusterIndicators(3, passthrough=False).fit(X)
    assert alone.transform(X[4:5]).tolist() == [[0, 1]]
    assert alone.get_feature_names_out().tolist() == ["cluster_2", "cluster_3"]


def test_cross_validation_fits_on_each_fold_and_finds_the_segments():
    policies = rc.datasets.simulated(600)
    X, y = policies[list(FEATURES)], policies.segment == "family"
    pipeline = make_pipeline(ClusterIndicators(restarts=3), LinearRegression())
    folds = cross_validate(pipeline, X, y, cv=KFold(2), return_estimator=True)
    assert folds["estimator"][0][0].scale_.mean == pytest.approx(np.mean(X[300:], axis=0).tolist())
    search = GridSearchCV(pipeline, {"clusterindicators__n_clusters": [2, 4]}, cv=2).fit(X, y)
    assert search.best_params_ == {"clusterindicators__n_clusters": 4}


def test_other_modules_do_not_import_scikit_learn():
    code = "import sys, riskclust as rc; rc.Portfolio, rc.datasets; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
