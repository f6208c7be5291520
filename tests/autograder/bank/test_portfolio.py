"""The keys of the portfolio exercises agree with independent calculations."""

import re

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import mean_poisson_deviance

from autograder.bank import BANK
from autograder.marking.question import Question

FEATURES = ["driver_age", "vehicle_age", "annual_miles", "vehicle_value"]


def run_prompt_code(prompt):
    """Run the code in `prompt`, and return the training and validation features."""
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", prompt, re.DOTALL)[1], namespace)
    return namespace["training"][FEATURES], namespace["validation"][FEATURES]


def assert_all_correct(question, **answers):
    marks = question.check(**answers).steps
    assert {name: marks[name].outcome for name in answers} == dict.fromkeys(answers, "correct")


@pytest.mark.parametrize("seed", range(3))
def test_scale_key_matches_pandas(seed):
    question = BANK["portfolio-scale"].question(seed)
    training, validation = (part.driver_age for part in run_prompt_code(question.prompt))
    z = (validation.iloc[0] - training.mean()) / training.std()
    assert_all_correct(question, scale=(training.mean(), training.std()), z=round(z, 2))


@pytest.mark.parametrize("seed", range(3))
def test_cluster_key_matches_scikit_learn(seed):
    question = BANK["portfolio-clusters"].question(seed)
    training, validation = run_prompt_code(question.prompt)
    Z, new = (((x - training.mean()) / training.std()).to_numpy() for x in (training, validation))
    fit = KMeans(4, init=Z[:4], tol=0).fit(Z)
    assert_all_correct(
        question,
        sizes=np.bincount(fit.labels_),
        ages=training.driver_age.groupby(fit.labels_).mean(),
        assigned=np.bincount(fit.predict(new), minlength=4),
    )


WORKED_EXAMPLES = {
    "cluster-frequency": (
        {"policies": [600, 500, 450], "exposure": [500, 400, 400], "claims": [50, 100, 60]}
        | {"months": 4},
        {"frequency": "0.1, 0.25, 0.15", "relativity": 2.5, "expected": 5},
    ),
    "poisson-deviance": (
        {"claims": [0, 1, 2], "exposure": [0.5, 1, 1], "frequency": [0.2, 0.2, 0.4]},
        {
            "expected": [0.1, 0.2, 0.4],
            "deviances": [0.2, 1.62, 3.24],
            "total": 3 * mean_poisson_deviance([0, 1, 2], [0.1, 0.2, 0.4]),
        },
    ),
    "repeated-splits": (
        {"without": [800] * 5, "with_clusters": [778, 778, 780, 782, 782]},
        {"mean": -20, "sd": 2},
    ),
    "thin-territory": (
        {"frequency": 0.16, "exposure": [25, 2500]},
        {"expected": [4, 400], "sd": [0.08, 0.008]},
    ),
    "manager-memo": (
        {"baseline": 800, "gain": 20, "spread": 6, "agreement": 0.98},
        {"percent": 2.5},
    ),
}


@pytest.mark.parametrize("id", WORKED_EXAMPLES)
def test_answers_worked_by_hand(id):
    givens, answers = WORKED_EXAMPLES[id]
    assert_all_correct(Question(BANK[id], givens, None), **answers)


@pytest.mark.parametrize("id", WORKED_EXAMPLES)
@pytest.mark.parametrize("value", [0, -1])
def test_an_impossible_first_answer_costs_only_its_own_step(id, value):
    question = Question(BANK[id], WORKED_EXAMPLES[id][0], None)
    first = question.steps[0]
    answers = question.key | {first.field.name: np.full(first.field.shape, value)}
    assert question.check(**answers).score == question.max_score - first.max_score
