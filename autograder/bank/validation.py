"""Lesson 6: evaluating a model by its RMSE on validation rows."""

import random
from typing import Any

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, values
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic

_MODELS = ["baseline", "with clusters"]
_ABSOLUTE_ERRORS_SLIP = slips.ABSOLUTE_GAPS.worded(
    "You added the sizes of the errors. Square each error before you add."
)
_SQUARED_SUM_SLIP = slips.SQUARED_THE_SUM.worded(
    "You added the errors and then squared the total. Square each one first, then add."
)


def _compute_rmse_slips(errors: np.ndarray) -> dict[Slip, Any]:
    """Return the RMSE slips for one model's `errors`, or for one row of `errors` per model."""
    sse, count = (errors**2).sum(axis=-1), errors.shape[-1]
    return {
        slips.MSE_FOR_RMSE: sse / count,
        slips.MAE_FOR_RMSE: abs(errors).sum(axis=-1) / count,
        slips.ROOT_BEFORE_MEAN: values.root(sse) / count,
        slips.ROOT_OF_SUM: values.root(sse),
    }


def _draw_errors(rng: random.Random) -> draws.Givens:
    return {"errors": rng.choices(range(-6, 7), k=rng.choice([4, 5]))}


@exercise("rmse", "Score a model", Topic.PREDICTORS, book={"errors": [1, -2, 1]}, draw=_draw_errors)
def rmse(ask: Ask, errors: np.ndarray) -> None:
    ask.prompt(
        f"On {len(errors)} validation policies, a model's errors (observed cost minus predicted "
        f"cost) are {w.listed(errors)} thousand dollars."
    )
    sse, value = (errors**2).sum(), rc.rmse(errors)
    ask.numbers(
        "rmse",
        value,
        label="Root mean squared error (RMSE), in thousands of dollars",
        places=4,
        hint=(
            "Read the name backward: error, squared, mean, root.",
            "Square each error, average the squares, and take the square root last.",
        ),
        working=w.paragraphs(
            "Square the errors and add. Then divide by their number, and take the root:",
            w.line(w.text("SSE"), w.squares(errors), w.num(sse)),
            w.line(w.text("RMSE"), w.root(f"{sse}/{len(errors)}"), w.result(value, 4)),
        ),
        slips={
            **_compute_rmse_slips(errors),
            slips.WRONG_COUNT: values.root(sse / (len(errors) - 1)),
        },
        rounding=lambda r: np.sqrt(r(sse / len(errors))),
    )


def _draw_model_errors(rng: random.Random) -> draws.Givens:
    baseline = rng.choices(range(-5, 6), k=4)
    # The clusters usually help a little, but not always.
    changed = [round(0.8 * error) + rng.choice([-1, 0, 1]) for error in baseline]
    return {"errors_baseline": baseline, "errors_with_clusters": changed}


@exercise(
    "compare-rmse",
    "With and without clusters",
    Topic.PREDICTORS,
    book={"errors_baseline": [2, -1, 0, 1], "errors_with_clusters": [1, -1, 1, 0]},
    draw=_draw_model_errors,
)
def compare_rmse(ask: Ask, errors_baseline: np.ndarray, errors_with_clusters: np.ndarray) -> None:
    errors = np.array([errors_baseline, errors_with_clusters])
    count, names = len(errors_baseline), [w.text(model) for model in _MODELS]
    ask.prompt(
        "A baseline model of claim cost is compared with the same model plus cluster membership. "
        "These are their errors (observed minus predicted, in thousands of dollars) on the same "
        "validation policies.",
        w.table("Policy", w.letters(count), ["Baseline", "With clusters"], errors.T),
    )
    totals = (errors**2).sum(axis=1)
    ask.require(errors.sum(axis=1).any())  # otherwise a slip gives 0 for both models
    sse = ask.numbers(
        "sse",
        totals,
        label="Each model's sum of squared errors (SSE)",
        columns=_MODELS,
        hint="Square each error first, so that errors of opposite sign cannot cancel.",
        working=w.paragraphs(*map(w.line, names, map(w.squares, errors), map(w.num, totals))),
        slips={
            _ABSOLUTE_ERRORS_SLIP: abs(errors).sum(axis=1),
            _SQUARED_SUM_SLIP: errors.sum(axis=1) ** 2,
        },
    )
    mse = ask.numbers(
        "mse",
        sse / count,
        label="Each model's mean squared error (MSE)",
        columns=_MODELS,
        hint="Share the sum of squared errors equally among the validation policies.",
        working=w.paragraphs(
            *(
                w.line(name, w.over(total, count), w.result(total / count))
                for name, total in zip(names, sse, strict=True)
            )
        ),
        slips={slips.SUM_FOR_MEAN: sse, slips.WRONG_COUNT: sse / (count - 1)},
    )
    roots = [sp.sqrt(value) for value in mse]
    baseline, with_clusters = ask.numbers(
        "rmse",
        roots,
        label="Each model's root mean squared error (RMSE)",
        units="thousands of dollars",
        columns=_MODELS,
        places=4,
        hint="The MSE is in squared units. Bring it back to thousands of dollars.",
        working=w.paragraphs(
            *(
                w.line(name, w.root(value), w.result(root, 4))
                for name, value, root in zip(names, mse, roots, strict=True)
            )
        ),
        slips=_compute_rmse_slips(errors),
    )
    reduction = baseline - with_clusters
    ask.numbers(
        "reduction",
        reduction,
        label="Reduction in RMSE from adding the clusters (negative if the RMSE rises)",
        units="thousands of dollars",
        places=4,
        hint="Start from the baseline's RMSE, and subtract the other.",
        working=w.paragraphs(
            w.line(w.text("reduction"), w.minus(baseline, with_clusters), w.about(reduction, 4)),
            f"The clusters do {'better' if float(reduction) > 0 else 'worse'} on these policies. "
            f"But {count} policies are weak evidence, so test on more before you decide.",
        ),
        slips={slips.REVERSED_SIGN: -reduction},
    )
