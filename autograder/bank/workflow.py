"""Lesson 6: comparing models with and without clusters, and reporting the result."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, steps
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _record_reduction_step(
    ask: Ask,
    before: sp.Rational,
    after: sp.Rational,
    label: str,
    training_reduction: sp.Rational | None = None,
    remark: str = "",
) -> None:
    """Record the step `reduction`: the decrease in RMSE, as a percentage of `before`.

    `training_reduction` is the value of the slip that compares the training RMSEs.
    """
    reduction = before - after
    slip_values = {
        slips.WRONG_BASE: 100 * reduction / after,
        slips.NO_BASE: reduction,
        slips.REVERSED_SIGN: -100 * reduction / before,
    }
    steps.percentage(
        ask,
        "reduction",
        reduction,
        before,
        label=label,
        places=2,
        hint="Find the fall in validation RMSE, and divide it by the RMSE without clusters.",
        subject="reduction",
        opening=w.line(w.text("fall"), w.minus(before, after), w.num(reduction)),
        remark=remark,
        slips=slip_values
        | ({slips.JUDGED_BY_TRAINING: training_reduction} if training_reduction else {}),
    )


def _draw_model_scores(rng: random.Random) -> draws.Givens:
    base, best = rng.randrange(1500, 3000, 10), rng.randint(0, 3)
    training = base - np.cumsum([rng.randint(10, 40), *rng.sample(range(60, 100), 4)])
    slope = rng.randint(40, 55)
    validation = [base - slope * (best - abs(best - m)) + rng.randint(-6, 6) for m in range(5)]
    ks = sorted(rng.sample([2, 3, 4, 6, 8, 12, 20, 30], 4))
    return {"ks": ks, "training": training, "validation": validation}


@exercise(
    "choose-model",
    "Choose among five models",
    Topic.PREDICTORS,
    draw=_draw_model_scores,
    revision=2,
)
def choose_model(ask: Ask, ks: np.ndarray, training: np.ndarray, validation: np.ndarray) -> None:
    models = ["No clusters", *(f"{k} clusters" for k in ks)]
    ask.prompt(
        "A model of claim cost is fitted without clusters, and then with membership from four "
        "k-means fits. The table gives each model's RMSE, in dollars.",
        w.table("Model", models, ["Training", "Validation"], np.array([training, validation]).T),
    )
    best, best_on_training = int(validation.argmin()), int(training.argmin())
    reasons = {
        best: "It has the lowest RMSE on the validation rows, which no model was fitted to.",
        best_on_training: "It fits the training rows best, "
        "but part of what it fits there is noise.",
    }
    chosen = ask.choice(
        "model",
        [
            Option(
                model,
                reasons.get(m, "Another model does better on rows that it was not fitted to."),
                right=m == best,
                slip=slips.JUDGED_BY_TRAINING if m == best_on_training else None,
                value=m,
            )
            for m, model in enumerate(models)
        ],
        label="On this evidence, which model is likely to predict new policies best?",
        shuffle=False,
        hint="Which column comes from rows that the models have never seen?",
        working="Training RMSE flatters the more flexible models, so set that column aside.",
    )
    # Model 0 has no clusters. If it is chosen, the next step uses the best of the others.
    best_clustered = chosen if chosen else 1 + int(validation[1:].argmin())
    _record_reduction_step(
        ask,
        validation[0],
        validation[best_clustered],
        "Percentage fall in validation RMSE, from no clusters to the best model with clusters "
        "(negative for a rise)",
        training_reduction=100 * (1 - training[best_clustered] / training[0]),
        remark="Do not promise this much on new policies. The validation rows picked the model, "
        "and the best of five scores is partly luck. To estimate the gain, score that model once "
        "on fresh test rows."
        if best
        else "Even the best of the four fits makes the predictions worse, so leave them out.",
    )


def _draw_small_gain(rng: random.Random) -> draws.Givens:
    before = rng.randrange(1500, 3000, 10)
    return {"before": before, "after": before - rng.randint(35, 70), "k": rng.randint(4, 8)}


@exercise(
    "explain-validation", "Should the clusters stay?", Topic.PREDICTORS, draw=_draw_small_gain
)
def explain_validation(ask: Ask, before: sp.Rational, after: sp.Rational, k: int) -> None:
    ask.prompt(
        f"Adding membership of {k} clusters to a model of claim cost lowers its RMSE from "
        f"{int(before):,} to {int(after):,} dollars, on one validation set of 400 policies. The "
        "scaling, the clusters and both models were fitted to training rows only."
    )
    _record_reduction_step(ask, before, after, "Percentage reduction in RMSE")
    ask.written(
        "advice",
        label="Advise the pricing manager whether to adopt the clusters, in about four sentences. "
        "Say how large and how sure the gain is, name a cost of keeping them, and give a next step",
        hint="How large is the gain, how sure is it, and what would it cost to keep?",
        rubric=[
            "States the size of the gain, and that it was measured on unseen policies.",
            "Says that one small validation set is evidence and not proof.",
            "Names a cost, such as explaining the clusters or keeping them up to date.",
            "Ends in a clear next step, such as repeating the test on other data.",
        ],
        model="On 400 policies that the models had not seen, the clusters cut the typical error "
        f"by {before - after} dollars, or about {float(100 * (1 - after / before)):.0f}%. That is "
        "encouraging, but a few large claims could produce a gain of this size by chance. The "
        "clusters would also have to be maintained, and explained to underwriters and regulators. "
        "I recommend repeating the test on other splits and a later year, and adopting them only "
        "if the gain holds and matters to our prices.",
    )
