"""The hash inputs that order the options of the exercises from releases up to 0.4.0. Never edit.

Those releases shuffled by each option's text, and these are the texts that they had. Nothing
displays them. They keep the letters of every seed, draft and released paper, however the options
are worded now. A new exercise or option needs no entry.
"""

from collections.abc import Iterable, Sequence
from typing import Any

CONCERNS = (
    "The model must treat the clusters as ordered and equally spaced.",
    "The predictions depend on which number each cluster was given.",
    "Cluster 2's effect is forced halfway between those of 1 and 3.",
    "Renumbering the same clusters can change the model's predictions.",
    "Each step up in the code changes the prediction by the same amount.",
    "The codes are only names, but the model reads them as amounts.",
    "The model is not free to give each of the clusters a level of its own.",
    "One slope has to describe the differences between all of the clusters.",
)
FALSE_CONCERNS = (
    "The codes are on a smaller scale than the other predictors.",
    "The model gives more weight to policies that have higher codes.",
    "The model cannot be fitted unless the clusters are of equal size.",
    "There is none, because k-means numbers its clusters in order of risk.",
    "The code repeats the intercept, so the fit has no unique solution.",
    "A linear model needs predictors that are normally distributed.",
    "The model must give the highest prediction to the highest code.",
)
INDICATORS = (
    "Replace the code with {fewer} indicator (0 or 1) columns.",
    "Replace the code with {k} indicator (0 or 1) columns.",
)
FALSE_CURES = (
    "Standardize the code to a mean of 0 and an SD of 1.",
    "Renumber the clusters from the smallest to the largest.",
    "Replace the code with its logarithm.",
    "Keep the code, and remove the model's intercept.",
    "Subtract 1 from each code, so that the first is 0.",
    "Replace the code with 1 column: 0 if odd, 1 if even.",
)
COLUMNS = (
    "Annual mileage",
    "Policy number",
    "Hard-braking events a year",
    "Postal code",
    "Share of miles driven at night",
    "Claim cost in the coming year",
    "Years since the driver was licensed",
    "Vehicle color, coded 1 to 8",
    "Average trip length",
    "Occupation, coded 1 to 40 alphabetically",
    "Age of the vehicle",
    "Agent's ID number",
)
_SOUND = (
    "Its drivers average {mileage} thousand miles a year.",
    "On average, its drivers brake hard {braking_side} often than the portfolio's do.",
    "Its average mileage is {mileage_side} the average for the whole portfolio.",
    "It holds {size} of the drivers in this fit.",
    "Other features, or another scaling, could group these drivers differently.",
    "Whether its drivers cost more to insure would need a separate test.",
    "Some of its drivers may lie far from its center.",
)
_OVERCLAIMS = (
    "Each of its drivers covers about {mileage} thousand miles a year.",
    "Their mileage is the reason for their rate of hard braking.",
    "Its drivers should pay a different premium.",
    "Its drivers are {safety} than the portfolio's average driver.",
    "These drivers are a distinct type, and will stay in this cluster.",
    "It is the most profitable part of the portfolio.",
    "A new driver who lands in it will brake hard {braking} times next year.",
    "Any other choice of $K$ would have found this same group of drivers.",
)
REPAIRS = (
    "Work out the frequencies in each split, out of fold in its training rows.",
    "Take each territory's frequency from an earlier year.",
    "Set aside some policies to supply the frequencies, and neither fit nor score on them.",
    "Leave the validation rows, and a policy's own fold, out of its frequency.",
    "Use other insurers' claim frequency for each territory.",
    "Rebuild the feature every time, using only other folds of the training rows.",
    "Measure the frequencies on a separate sample, which the test does not use.",
    "Estimate the frequencies from policies outside this portfolio.",
)
FALSE_REPAIRS = (
    "Use 100 splits in place of ten, and average the change over them all.",
    "Use fewer clusters, so that each one holds more exposure.",
    "Score both models by RMSE on the validation rows, in place of deviance.",
    "Standardize the frequencies in each split, with its training rows' mean and SD.",
    "Cluster on the frequencies' ranks, and not their values.",
    "Run k-means from 25 starts, and keep only the best.",
    "Set aside a larger share of the policies for validation, and fit to the rest.",
    "Drop the clusters, and give the model each territory's frequency directly.",
)
HIGHEST_CLUSTER = (
    "Mostly villages, many of them there by chance.",
    "Mostly cities, because they have the most claims.",
    "The territories with the highest true frequency, whatever their size.",
)
CONCLUSIONS = (
    "The clusters improve the model consistently.",
    "The clusters make the model consistently worse.",
    "There is no clear difference between the models.",
    "The models cannot be compared, because the deviance varies from split to split.",
)
PAIRS = (
    "Density and traffic",
    "Density and theft",
    "Density and income",
    "Traffic and theft",
    "Traffic and income",
    "Theft and income",
)


def select_keys(keys: Sequence[str], indexes: Iterable[int], **values: object) -> list[str]:
    """Return the `keys` at `indexes`, formatted with `values`. A later index gets a new key."""
    return [keys[i].format(**values) if i < len(keys) else f"{keys[0]}{i}" for i in indexes]


def select_overclaim_keys(sentences: Any, z: Any, center: Any, size: Any) -> list[str]:
    values = {
        "mileage": f"{float(center[0]):g}",
        "braking": f"{float(center[1]):g}",
        "size": size,
        "mileage_side": "above" if z[0] > 0 else "below",
        "braking_side": "more" if z[1] > 0 else "less",
        "safety": "less safe" if z[1] > 0 else "safer",
    }
    overclaim = select_keys(_OVERCLAIMS, sentences[-1:], **values)
    return overclaim + select_keys(_SOUND, sentences[:-1], **values)
