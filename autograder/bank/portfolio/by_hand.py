"""The calculations of a portfolio study that can be done with a calculator."""

import math
import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, shuffle_keys
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.rounding import Round
from autograder.marking.topics import Topic
from riskclust.display.show import tex
from riskclust.simulation import SEGMENTS, draw_policies

_TOPIC = Topic.PORTFOLIOS


def _draw_claims_experience(rng: random.Random) -> draws.Givens:
    columns = draw_policies(rng.randrange(1500, 4000, 100), rng.randrange(100_000))
    groups = [columns["segment"] == segment.name for segment in rng.sample(SEGMENTS, 3)]
    return {
        "policies": [int(rows.sum()) for rows in groups],
        "exposure": [round(columns["exposure"][rows].sum()) for rows in groups],
        "claims": [int(columns["claims"][rows].sum()) for rows in groups],
        "months": rng.choice([3, 4, 6, 8, 9]),
    }


@exercise("cluster-frequency", "Frequency by cluster", _TOPIC, draw=_draw_claims_experience)
def cluster_frequency(
    ask: Ask, policies: np.ndarray, exposure: np.ndarray, claims: np.ndarray, months: sp.Integer
) -> None:
    headings, rows = ["Policies", "Exposure (years)", "Claims"], [policies, exposure, claims]
    ask.prompt(
        "Three clusters of a simulated motor portfolio had this experience in the training rows.",
        w.table("Cluster", "123", headings, np.transpose(rows)),
        "A Poisson model with an exposure offset and only the cluster indicators fits each "
        "cluster's frequency exactly. Cluster 1 is the reference, and a cluster's *relativity* is "
        "its frequency as a multiple of the reference's.",
    )
    observed = claims / exposure
    frequency = ask.numbers(
        "frequency",
        observed,
        label="Claims per policy-year",
        columns=w.numbered("cluster", 3),
        places=3,
        hint="Some policies ran for less than a year. Which column allows for that?",
        working=w.paragraphs(
            *(
                w.line(f"f_{k + 1}", w.over(claims[k], exposure[k]), w.about(observed[k], 4))
                for k in range(3)
            )
        ),
        slips={slips.POLICIES_FOR_EXPOSURE: claims / policies},
    )
    ratio = frequency[1] / frequency[0]
    ask.numbers(
        "relativity",
        ratio,
        label="Relativity of cluster 2",
        hint="Divide by the frequency of the reference cluster.",
        working=w.line(
            "f_2 / f_1", w.over(*(tex(frequency[k], 4) for k in (1, 0))), w.about(ratio)
        ),
    )
    expected = 100 * frequency[2] * months / 12
    ask.numbers(
        "expected",
        expected,
        label=f"Expected claims from 100 new policies in cluster 3, each for {months} months",
        places=1,
        hint="Turn the new policies into years of exposure first.",
        working=w.line(
            w.text("claims"),
            rf"100 \times {w.over(months, 12)} \times {tex(frequency[2], 4)}",
            w.about(expected, 1),
        ),
        slips={slips.POLICIES_FOR_EXPOSURE: 100 * frequency[2]},
        rounding=lambda r: r(100 * months / 12) * frequency[2],
    )


def _draw_validation_policies(rng: random.Random) -> draws.Givens:
    return {
        "claims": rng.sample([0, 1, rng.choice([0, 2])], 3),
        "exposure": rng.sample([1, 0.5, rng.choice([0.25, 0.75, 1])], 3),
        "frequency": [rng.randrange(8, 41, 4) / 100 for _ in range(3)],
    }


@exercise("poisson-deviance", "Poisson deviance by hand", _TOPIC, draw=_draw_validation_policies)
def poisson_deviance(
    ask: Ask, claims: np.ndarray, exposure: np.ndarray, frequency: np.ndarray
) -> None:
    names, headings = w.letters(3), ["Exposure (years)", "Predicted frequency", "Claims, $y$"]
    ask.prompt(
        "A model with cluster indicators predicts these frequencies, in claims per policy-year, "
        "for three validation policies.",
        w.table("Policy", names, headings, np.transpose([exposure, frequency, claims])),
        r"With expected claims $\mu$, a policy's deviance is $2\,[\,y \ln(y/\mu) - (y - \mu)\,]$, "
        r"where $y \ln(y/\mu)$ is 0 if $y = 0$.",
    )
    mu = ask.numbers(
        "expected",
        frequency * exposure,
        label="Expected claims",
        columns=names,
        hint="The frequency is for a whole year. How long was each policy in force?",
        working=f"Frequency times exposure gives ${w.num(frequency * exposure)}$.",
        slips={slips.POLICIES_FOR_EXPOSURE: frequency},
    )
    logs = [y * math.log(y / m) if y else 0 for y, m in zip(claims, mu, strict=True)]
    policy_deviances = 2 * (logs - (claims - mu)).astype(float)
    substituted = [
        rf"2\,[\,{y} \ln({y}/{w.num(m)}) - ({y} - {w.num(m)})\,]" if y else rf"2 \times {w.num(m)}"
        for y, m in zip(claims, mu, strict=True)
    ]

    def compute_with_rounding(r: Round) -> np.ndarray:
        y, m = r(claims), r(mu)
        return 2 * r(r(y * r(np.log(r(np.where(y, y / m, 1))))) - (y - m))

    deviances = ask.numbers(
        "deviances",
        policy_deviances,
        label="Each policy's deviance",
        columns=names,
        points=2,
        hint=r"Use the natural logarithm. With no claim, the formula comes down to $2\mu$.",
        working=w.paragraphs(
            *map(w.line, map(w.text, names), substituted, map(w.about, policy_deviances))
        ),
        slips={
            slips.HALF_THE_DEVIANCE: policy_deviances / 2,
            slips.SQUARED_ERROR_FOR_DEVIANCE: (claims - mu) ** 2,
        },
        rounding=compute_with_rounding,
    )
    terms = w.added(tex(value, 4) for value in deviances)
    ask.numbers(
        "total",
        sum(deviances),
        label="The model's deviance on these policies",
        hint="A model's deviance is the total over its policies.",
        working=w.line("D", terms, w.about(sum(deviances))),
        rounding=lambda r: compute_with_rounding(r).sum(),
    )


def _draw_split_deviances(rng: random.Random) -> draws.Givens:
    gain, noise = rng.choice([(-20, 7), (0, 6), (12, 4)])
    without = [rng.randrange(770, 860) for _ in range(5)]
    while True:  # redraw until the conclusion is unambiguous
        changes = [round(rng.gauss(gain, noise)) for _ in without]
        mean, sd = abs(np.mean(changes)), np.std(changes, ddof=1)
        has_one_sign = len(set(np.sign(changes))) == 1
        if 0 not in changes and (mean > 2 * sd if has_one_sign else mean < sd / 2):
            return {"without": without, "with_clusters": np.add(without, changes)}


@exercise(
    "repeated-splits",
    "Read repeated splits",
    _TOPIC,
    book={"without": [796, 812, 831, 783, 815], "with_clusters": [801, 817, 823, 791, 818]},
    draw=_draw_split_deviances,
)
def repeated_splits(ask: Ask, without: np.ndarray, with_clusters: np.ndarray) -> None:
    scores, changes = np.transpose([without, with_clusters]), with_clusters - without
    ask.prompt(
        "A portfolio is split five times. Each time, the scale, the clusters and both models are "
        "fitted on the training rows. These are the deviances on the validation rows.",
        w.table("Split", "12345", ["Without clusters", "With clusters"], scores),
        "A split's change is its deviance with clusters minus its deviance without.",
    )
    mean = ask.numbers(
        "mean",
        changes.sum() / 5,
        label="Mean change",
        hint="Subtract within each split first, and keep the signs.",
        working=w.line(w.text("mean"), w.average(changes), w.num(changes.sum() / 5)),
        slips={slips.REVERSED_SIGN: -changes.sum() / 5, slips.SUM_FOR_MEAN: changes.sum()},
    )
    if ask.slip_in("mean") == slips.REVERSED_SIGN:
        changes = -changes
    variance = ((changes - mean) ** 2).sum() / 4
    ask.numbers(
        "sd",
        math.sqrt(variance),
        label="SD of the changes (divisor $n - 1$)",
        hint="Square each change's gap from the mean, add, divide by 4, and take the root.",
        working=w.line(
            "s", w.root(w.over(w.squares(changes - mean), 4)), w.about(sp.sqrt(variance))
        ),
        slips={slips.VARIANCE_FOR_SD: variance},
        rounding=lambda r: np.sqrt(r(r((changes - mean) ** 2).sum() / 4)),
    )
    correct_reason = f"The clusters lowered the deviance in {sum(changes < 0)} of the 5 splits."
    incorrect_reason = "Count the splits in which the deviance fell. Lower is better."
    findings = {
        "The clusters improve the model consistently.": max(changes) < 0,
        "The clusters make the model consistently worse.": min(changes) > 0,
        "There is no clear difference between the models.": min(changes) < 0 < max(changes),
    }
    ask.choice(
        "conclusion",
        [
            *(
                Option(text, correct_reason if is_true else incorrect_reason, right=bool(is_true))
                for text, is_true in findings.items()
            ),
            Option(
                "The models cannot be compared, because the deviance varies from split to split.",
                "Both models meet the same validation rows, so that variation cancels in a change.",
            ),
        ],
        shuffle_keys=shuffle_keys.CONCLUSIONS,
        label="What do the splits show?",
        hint="Look at the signs of the changes, and at their mean beside their SD.",
        working="A gain or a loss is consistent when the changes share one sign. Changes of both "
        "signs, with a mean that is small beside their SD, show no clear difference.",
    )


_HIGHEST_CLUSTER = [
    "Mostly villages, many of them there by chance.",
    "Mostly cities, because they have the most claims.",
    "The territories with the highest true frequency, whatever their size.",
]
_NOT_A_COUNT_REASON = "The feature is claims per policy-year, not the number of claims."
_SITUATIONS = [
    (
        "whose true frequencies differ only slightly, are clustered on observed frequency",
        [
            "Thin territories have the widest chance variation, in both directions.",
            _NOT_A_COUNT_REASON,
            "K-means sees only the observed frequency, chance included.",
        ],
    ),
    (
        "whose true frequencies differ only slightly, are clustered on observed claim counts",
        [
            "Chance moves a village's count by a few claims, which is little beside a city's.",
            "A count grows with exposure, so these clusters sort the places by size.",
            "A count is frequency times exposure, and the exposures differ far more.",
        ],
    ),
    (
        "whose true frequencies span the same wide range, are clustered on the frequency observed "
        "over a hundred times these exposures",
        [
            "A hundred times the exposure leaves a tenth of the SD, so chance matters little.",
            _NOT_A_COUNT_REASON,
            "The SDs fall to a tenth, so the observed frequencies lie close to the true ones.",
        ],
    ),
]
"""Entry i is the situation in which `_HIGHEST_CLUSTER[i]` is right, and each option's reason."""


def _draw_village_and_city(rng: random.Random) -> draws.Givens:
    return {
        "frequency": rng.randrange(10, 23) / 100,
        "exposure": [rng.randrange(10, 61, 5), rng.randrange(1000, 4001, 100)],
        "situation": rng.randrange(len(_SITUATIONS)),
    }


@exercise(
    "thin-territory",
    "How thin is too thin?",
    _TOPIC,
    book={"frequency": 0.14, "exposure": [10, 3700]},
    draw=_draw_village_and_city,
)
def thin_territory(
    ask: Ask, frequency: sp.Rational, exposure: np.ndarray, situation: int = 0
) -> None:
    names = ["village", "city"]
    ask.prompt(
        f"A village has ${w.num(exposure[0])}$ policy-years of exposure and a city has "
        f"${w.num(exposure[1])}$. Both have the same true frequency, ${w.num(frequency)}$ claims "
        "per policy-year. Claim counts are Poisson, so a count's variance equals its mean."
    )
    expected = ask.numbers(
        "expected",
        frequency * exposure,
        label="Expected claims",
        columns=names,
        hint="Multiply the frequency by the exposure.",
        working=f"Frequency times exposure gives ${w.num(frequency * exposure)}$.",
    )
    roots = np.array([math.sqrt(mean) for mean in expected])
    errors = roots / exposure.astype(float)
    ask.numbers(
        "sd",
        errors,
        label="SD of the observed frequency",
        units="claims per policy-year",
        columns=names,
        places=3,
        hint=("First find the SD of the claim count.", "Then divide it by the exposure."),
        working=w.paragraphs(
            *(
                w.line(w.text(name), w.over(w.root(mean), years), w.about(error, 3))
                for name, mean, years, error in zip(names, expected, exposure, errors, strict=True)
            )
        ),
        slips={slips.ERROR_OF_THE_COUNT: roots, slips.VARIANCE_FOR_SD: errors**2},
        rounding=lambda r: r(roots) / r(exposure),
    )
    setting, reasons = _SITUATIONS[situation]
    ask.choice(
        "consequence",
        [
            Option(
                text,
                why,
                right=index == situation,
                slip=slips.OVERCLAIM if (situation, index) == (0, 2) else None,
            )
            for index, (text, why) in enumerate(zip(_HIGHEST_CLUSTER, reasons, strict=True))
        ],
        shuffle_keys=shuffle_keys.HIGHEST_CLUSTER,
        label=f"Many such villages and cities, {setting}. What fills the highest cluster?",
        hint="What moves the clustered feature most: chance, a place's size, or its true risk?",
    )
