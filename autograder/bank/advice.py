"""Written exercises: read R output, recommend an option and explain it to a non-statistician.

Each draw first chooses the recommendation uniformly, and then generates output that supports it.
"""

import random
from itertools import product

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, steps
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.r_output import layout
from riskclust.r_output.clusters import format_cluster_sizes

_PLAIN_LANGUAGE_RUBRIC = "Uses no technical term without explaining it, and no formula."
_MIN_GAIN_PERCENT = 5  # percentage points of the variation


def _draw_segmentations(rng: random.Random) -> draws.Givens:
    best_k, min_size = rng.randint(2, 6), rng.randrange(200, 450, 50)
    # After `best_k`, either the gain or the smallest cluster becomes too small.
    last_useful_k, last_valid_k = rng.choice(
        [(best_k, rng.randint(best_k + 1, 7)), (best_k + 1, best_k)]
    )
    large_gains = sorted(
        rng.sample(range(60, 60 + 200 // last_useful_k), last_useful_k - 1), reverse=True
    )
    large_gains[0] += rng.randint(150, 230)
    gains = large_gains + sorted(rng.sample(range(8, 36), 7 - last_useful_k), reverse=True)
    valid_sizes = sorted(rng.sample(range(min_size + 20, 1100), last_valid_k - 1), reverse=True)
    invalid_sizes = sorted(rng.sample(range(25, min_size - 40), 7 - last_valid_k), reverse=True)
    return {
        "explained": np.cumsum(gains) / 10,
        "smallest": valid_sizes + invalid_sizes,
        "least": min_size,
    }


@exercise("advise-segments", "How many segments?", Topic.CHOOSING_K, draw=_draw_segmentations)
def advise_segments(
    ask: Ask, explained: np.ndarray, smallest: np.ndarray, least: sp.Integer
) -> None:
    ks = range(2, 8)
    shares = dict(zip(ks, explained, strict=True))
    gains = dict(zip(ks, np.diff([0, *explained]), strict=True))
    sizes = dict(zip(ks, smallest, strict=True))
    rows = [f"{k} {float(shares[k]):11.1f} {int(sizes[k]):8}" for k in ks]
    ask.prompt(
        "A marketing director wants 10,000 policies in as many segments as are worth having. Each "
        f"segment needs at least {least} policies to pay for its own campaign. You agree that one "
        f"more segment must account for at least {_MIN_GAIN_PERCENT} more percentage points of the "
        "variation. Your assistant ran `kmeans` for each $K$, and kept `betweenss / totss` as a "
        "percentage, and the least `size`.",
        w.printout("K between_pct min_size", *rows),
    )
    best_k = max(k for k in ks if gains[k] >= _MIN_GAIN_PERCENT and sizes[k] >= least)

    def make_option(k: int) -> Option:
        text, gain = f"{k} segments", f"${w.num(gains[k])}$ points"
        if k == best_k:
            return Option(text, "It is the most that meets both conditions.", right=True)
        if k < best_k:
            return Option(text, "One more segment would still meet both conditions.")
        if gains[k] < _MIN_GAIN_PERCENT:
            return Option(text, f"The last segment adds only {gain}.", slip=slips.LEAST_WCSS)
        why = f"The smallest segment has only {sizes[k]} policies."
        return Option(text, why, slip=slips.SMALL_CLUSTER_IGNORED)

    ask.choice(
        "segments",
        map(make_option, ks[:-1]),
        label="How many segments do you recommend?",
        shuffle=False,
        hint="Work out what each extra segment adds, and check the smallest one too.",
    )
    limiting_reason = (
        f"would leave one with only {sizes[best_k + 1]} policies, too few for a campaign"
        if gains[best_k + 1] >= _MIN_GAIN_PERCENT
        else f"would capture only {float(gains[best_k + 1]):.1f} points more, "
        "too little to be useful"
    )
    ask.written(
        "memo",
        label="Advise the director, who knows no statistics, in four or five sentences. Say what "
        "the percentage measures, why you stop at your number, and what is still untested",
        hint="Lead with the number. Then say why not fewer, why not more, and what is untested.",
        rubric=[
            f"Recommends {best_k} segments, and says in plain words what the percentage measures.",
            f"Says that one more segment {limiting_reason}.",
            "Says that the segments are exploratory: nothing yet shows that they respond "
            "differently.",
            _PLAIN_LANGUAGE_RUBRIC,
        ],
        model=f"I recommend {best_k} segments. "
        f"They capture about {float(shares[best_k]):.0f}% of the "
        f"differences between our policies, and the smallest has {int(sizes[best_k]):,} policies. "
        f"Each segment up to that point adds a useful amount, but one more {limiting_reason}. The "
        "segments group customers who look alike, which does not show that they will answer a "
        "campaign differently, so I suggest a small trial first.",
    )


_LINKAGE_CUTS = list(product(["complete", "average"], [3, 4]))


def _draw_cuts(rng: random.Random, min_size: int, max_valid_k: int) -> list[list[int]]:
    """Draw the cluster sizes in nested cuts of 120 rows into 3 and 4 clusters.

    Cuts into at most `max_valid_k` clusters have no cluster smaller than `min_size`. R's `cutree`
    numbers clusters by their first rows. So in a split, the part with the cluster's first row
    keeps its index, the other part comes later, and the remaining clusters keep their order.
    """
    cuts = [[120]]
    for k in (2, 3, 4):
        sizes = list(cuts[-1])
        largest = max(sizes)
        index = sizes.index(largest)
        low, high = (min_size + 1, largest // 2) if k <= max_valid_k else (2, min_size - 2)
        part = rng.randint(low, high)
        sizes[index], later_size = rng.sample([part, largest - part], 2)
        sizes.insert(rng.randint(index + 1, len(sizes)), later_size)
        cuts.append(sizes)
    return cuts[2:]


def _draw_two_trees(rng: random.Random) -> draws.Givens:
    (linkage, k), min_size = rng.choice(_LINKAGE_CUTS), rng.randint(10, 15)
    other_k = rng.randint(2, k - 1)
    complete_k, average_k = (k, other_k) if linkage == "complete" else (other_k, k)
    sizes = _draw_cuts(rng, min_size, complete_k) + _draw_cuts(rng, min_size, average_k)
    return {"sizes": sizes, "least": min_size}


@exercise("advise-tree", "Which tree, cut where?", Topic.HIERARCHICAL, draw=_draw_two_trees)
def advise_tree(ask: Ask, sizes: list[np.ndarray], least: sp.Integer) -> None:
    cuts = dict(zip(_LINKAGE_CUTS, sizes, strict=True))
    r_output = (
        f"> table(cutree({linkage}, k = {k})){format_cluster_sizes(list(cut))}"
        for (linkage, k), cut in cuts.items()
    )
    ask.prompt(
        "An underwriting manager wants 120 territories in as many groups as possible, but a group "
        f"needs at least {least} territories for its claims to be credible. Your assistant built "
        "two trees with `hclust`, named each for its linkage, and counted the territories in "
        "each cluster.",
        w.printout(*r_output),
    )
    valid_cuts = [cut for cut in cuts if min(cuts[cut]) >= least]
    linkage, best_k = max(valid_cuts, key=lambda cut: cut[1])

    def make_option(method: str, k: int) -> Option:
        text, smallest = f"{method.capitalize()} linkage, {k} groups", min(cuts[method, k])
        if smallest < least:
            why = f"One group has only {smallest} territories."
            return Option(text, why, slip=slips.SMALL_CLUSTER_IGNORED)
        if k < best_k:
            return Option(text, "Its groups are large enough, but more groups are possible.")
        return Option(text, f"Its smallest group has {smallest} territories.", right=True)

    ask.choice(
        "grouping",
        [make_option(*tree) for tree in _LINKAGE_CUTS],
        label="Which of these groupings do you recommend?",
        shuffle=False,
        hint="In each table, the top line numbers the clusters and the bottom line counts them.",
    )
    other_linkage = "average" if linkage == "complete" else "complete"
    ask.written(
        "memo",
        label="Advise the manager, who knows no statistics, in four or five sentences. Say how "
        "the method works, and why the two trees differ",
        hint="Lead with the grouping. Describe merging in everyday words, and end with a check.",
        rubric=[
            f"Recommends the {best_k} groups from {linkage} linkage.",
            "Says that the method starts with each territory alone, and keeps joining the two "
            "most alike groups.",
            "Says that the trees differ in how they compare two groups: by the least alike pair "
            "of territories, or by the average over pairs.",
            _PLAIN_LANGUAGE_RUBRIC,
        ],
        model=f"I recommend the {best_k} groups from the tree named {linkage}, whose smallest has "
        f"{min(cuts[linkage, best_k])} territories. The method starts with every territory alone, "
        "and keeps joining the two groups that are most alike. The complete tree judges two "
        "groups by their least alike territories, and the average tree by all their territories, "
        f"so they join different ones. With {best_k} groups, the {other_linkage} tree leaves "
        f"one of only {min(cuts[other_linkage, best_k])}, too few to trust. Since the groups "
        "depend on that choice, we should check them against another year's claims before we "
        "rely on them.",
    )


_STABLE_CLUSTER_SETS = [(0, 1, 2), (0,), (1,), (2,), ()]


def _draw_cross_table(rng: random.Random) -> draws.Givens:
    """Draw the cross table of two fits, with the second fit's clusters renumbered at random."""
    stable = rng.choice(_STABLE_CLUSTER_SETS)
    mixed = [k for k in range(3) if k not in stable]
    counts = np.reshape(rng.choices(range(6), k=9), (3, 3))
    for k in stable:
        counts[k, k] = rng.randint(220, 380)
    for k, other in product(mixed, mixed):
        counts[k, other] = rng.randint(240, 380) // len(mixed)
    return {"counts": counts[:, rng.sample(range(3), 3)]}


@exercise("advise-stability", "Will the segments last?", Topic.HIERARCHICAL, draw=_draw_cross_table)
def advise_stability(ask: Ask, counts: np.ndarray) -> None:
    width = len(str(counts.max())) + 1  # R gives every column of a table the same width
    rows = []
    for name, row in [("first", (1, 2, 3)), *enumerate(counts, 1)]:
        cells = "".join(f"{int(n):{width}}" for n in row)
        rows.append(f"{name:>5}{cells}")
    ask.prompt(
        "A product manager plans a different product for each of three clusters of policies. As a "
        "check, your assistant removed a tenth of the policies at random and clustered the rest "
        "again. The table counts those policies by their cluster in the first fit and in the "
        "second.",
        w.printout("> table(first, second)", "     second", *rows),
    )
    retained_shares = [float(max(row) / sum(row)) for row in counts]
    stable = tuple(k for k in range(3) if retained_shares[k] > 0.9)

    def format_clusters(clusters: tuple[int, ...]) -> str:
        if len(clusters) == 1:
            return f"cluster {clusters[0] + 1} alone"
        return "all three clusters" if clusters else "none of the clusters"

    def make_option(clusters: tuple[int, ...]) -> Option:
        text = f"Go ahead with {format_clusters(clusters)}"
        if clusters == stable:
            return Option(text, "A stable cluster's policies stay together.", right=True)
        k = min(set(clusters) ^ set(stable))
        why = (
            f"The largest part of cluster {k + 1} that stays together is {retained_shares[k]:.0%}."
        )
        on_diagonal = tuple(k for k in stable if counts[k].argmax() == k)
        return Option(text, why, slip=slips.NUMBERS_MATCHED if clusters == on_diagonal else None)

    ask.choice(
        "plan",
        map(make_option, _STABLE_CLUSTER_SETS),
        label="What do you recommend? The clusters are numbered as in the first fit",
        shuffle=False,
        hint="Read along each row. Do its policies stay together, whatever their new number?",
    )
    shares = w.listed(f"{share:.0%}" for share in retained_shares)
    next_step = {
        3: "One check is not proof, so I would repeat it on next year's policies.",
        1: "The other two mix with each other, so I would treat them as one group for now.",
        0: "The groups seem to be accidents of the sample, so I would try fewer, or other data.",
    }[len(stable)]
    ask.written(
        "memo",
        label="Advise the manager, who knows no statistics, in four or five sentences. Say why "
        "the check matters, what it found, with figures, and what to do next",
        hint="Lead with what to do. Then say what the check was, what it found, and what is next.",
        rubric=[
            f"Recommends going ahead with {format_clusters(stable)}, and gives a next step.",
            "Says why the check matters: the method always finds groups, and real ones should "
            "survive a small change in the data.",
            f"Cites how much of each cluster stayed together (about {shares}), and does not count "
            "a new cluster number as a change.",
            _PLAIN_LANGUAGE_RUBRIC,
        ],
        model=f"I recommend going ahead with {format_clusters(stable)}. The method finds three "
        "groups whether or not they are real, so we set aside a tenth of the policies and looked "
        "again. A real group should come back nearly whole, though perhaps under another number. "
        f"The shares of our three groups that stayed together were {shares}. {next_step}",
    )


_FEATURE_NAMES = ["mileage", "hours", "value"]
_PREPARATIONS = {
    (False, False): "Standardize all three as they are",
    (True, False): "Take the logarithm of value, then standardize",
    (False, True): "Drop hours, then standardize",
    (True, True): "Drop hours, take the logarithm of value, then standardize",
}


def _draw_feature_summary(rng: random.Random) -> draws.Givens:
    """Draw each feature's median, mean, SD and maximum, and the three correlations."""
    is_skewed, is_redundant = rng.choice(list(_PREPARATIONS))
    summary = []
    for median in (rng.randrange(9000, 13000, 50), rng.randint(300, 420), rng.randint(18, 30)):
        sd = round(median * rng.uniform(0.22, 0.3))
        largest = round(median + sd * rng.uniform(3, 4))
        summary.append([median, round(median * rng.uniform(1, 1.03)), sd, largest])
    if is_skewed:
        summary[2][1:] = [round(median * x * rng.uniform(1, 1.2)) for x in (1.5, 2.2, 40)]
    hours_correlation = rng.randint(95, 98) if is_redundant else rng.randint(12, 30)
    value_correlation = rng.randint(-9, 15)
    hundredths = [hours_correlation, value_correlation, value_correlation + rng.randint(-3, 3)]
    return {"summary": summary, "r": np.divide(hundredths, 100)}


@exercise("advise-inputs", "Prepare the features", Topic.CENTERS, draw=_draw_feature_summary)
def advise_inputs(ask: Ask, summary: np.ndarray, r: np.ndarray) -> None:
    correlations = np.array([[1, r[0], r[1]], [r[0], 1, r[2]], [r[1], r[2], 1]])
    output = [
        *layout.format_matrix(
            summary.T.astype(float), ["median", "mean", "sd", "max"], _FEATURE_NAMES
        ),
        "> round(cor(x), 2)",
        *layout.format_matrix(correlations.astype(float), _FEATURE_NAMES, _FEATURE_NAMES),
    ]
    ask.prompt(
        "A fleet manager wants 5,000 vehicles clustered by k-means on miles a year (`mileage`), "
        "hours a year with the engine on (`hours`), and value in thousands of dollars (`value`). "
        "She asks that no more be done to the data than is needed. Your assistant has summarized "
        "the three.",
        w.printout(*output),
    )
    median, mean, sd, largest = summary[2]
    max_z_score = round(float((largest - mean) / sd))
    is_skewed, is_redundant = max_z_score > 8, bool(r[0] > 0.9)
    skew_reason = f"The largest value is about {max_z_score} SDs above the mean"
    correlation_reason = f"Mileage and hours have a correlation of {float(r[0]):.2f}"
    options = []
    for (takes_log, drops_hours), text in _PREPARATIONS.items():
        if takes_log != is_skewed:
            options.append(Option(text, f"{skew_reason}."))
        elif drops_hours != is_redundant:
            options.append(Option(text, f"{correlation_reason}."))
        else:
            options.append(Option(text, f"{skew_reason}. {correlation_reason}.", right=True))
    ask.choice(
        "preparation",
        options,
        label="How should the features be prepared?",
        shuffle=False,
        hint="Look for a long tail, and for two features that say the same thing.",
    )
    value_advice = (
        f"A few vehicles are worth up to {int(largest):,} thousand dollars, against a typical "
        f"{median}, and would take a group to themselves, so I would compare values by ratio."
        if is_skewed
        else "No vehicle's value is extreme enough to take a group to itself, so values can stay."
    )
    hours_advice = (
        "Hours rise and fall almost exactly with mileage, so I would drop them, or use of the "
        "vehicle would count twice."
        if is_redundant
        else "Hours tell us something that mileage does not, so I would keep both."
    )
    ask.written(
        "memo",
        label="Explain your preparation to the manager, who knows no statistics, in four or five "
        "sentences. Cover the features' units, their largest values and their correlations",
        hint="Take the units, the largest values and the overlap between features in turn.",
        rubric=[
            "Recommends standardizing, because mileage has the largest numbers and would decide "
            "the groups alone.",
            "Says that value has a long tail, which a logarithm would draw in."
            if is_skewed
            else "Says that no feature has a tail long enough to need a logarithm.",
            "Says that hours nearly repeat mileage, and that keeping both counts one thing twice."
            if is_redundant
            else "Says that the correlations are weak, so each feature adds something.",
            _PLAIN_LANGUAGE_RUBRIC,
        ],
        model="The method groups vehicles whose figures are close. Mileage runs to thousands and "
        "would drown out the rest, so I would put the measures on a common scale. "
        f"{value_advice} {hours_advice}",
    )


_SD_SHARE_SLIP = slips.SD_FOR_VARIANCE.worded(
    "Squared gaps add up, so a feature's share goes by its variance. Square the SDs first."
)
_PERILS = ["water", "fire", "theft"]
_HOME_FEATURES = ["floor area (square meters)", "age (years)", "distance to a fire station (km)"]


def _draw_feature_sds(rng: random.Random) -> draws.Givens:
    sds = [rng.randint(40, 90), rng.randint(14, 30), rng.randint(3, 9)]
    return {"sds": sds, "dollars": rng.randrange(2)}


@exercise("advise-scaling", "Standardize, or not?", Topic.SCALING, draw=_draw_feature_sds)
def advise_scaling(ask: Ask, sds: np.ndarray, dollars: sp.Integer) -> None:
    features = (
        [f"{peril} losses (dollars a policy)" for peril in _PERILS] if dollars else _HOME_FEATURES
    )
    aim = "cost about the same, dollar for dollar" if dollars else "are alike in all three respects"
    ask.prompt(
        f"A home insurer's finance director wants groups of territories whose homes {aim}. Each "
        "feature is an average over a territory's homes.",
        w.table("Feature", [name.capitalize() for name in features], ["SD"], sds[:, np.newaxis]),
    )
    total = sds @ sds
    share = 100 * sds[0] ** 2 / total
    steps.percentage(
        ask,
        "share",
        sds[0] ** 2,
        total,
        label="The first feature's variance, as a percentage of the three variances' total",
        hint="Each feature adds to the squared distances in proportion to its variance.",
        opening=w.line(w.text("total variance"), w.squares(sds), w.num(total)),
        slips={_SD_SHARE_SLIP: 100 * sds[0] / sds.sum()},
    )
    reason = (
        "all three are in dollars, and a dollar of one loss matters as much as a dollar of another"
        if dollars
        else "the three are in unrelated units, and the size of their numbers is an accident"
    )
    why, plans = f"Here {reason}.", ["Standardize each feature", "Keep the original units"]
    plan_slips = [slips.SCALED_BY_HABIT, slips.NOT_SCALED_GAPS]
    ask.choice(
        "scaling",
        [Option(plans[i], why, right=i == dollars, slip=plan_slips[i]) for i in range(2)],
        label="What do you recommend?",
        shuffle=False,
        hint="Does a gap of 1 mean the same to this reader on every feature?",
    )
    advice = "keeping the figures as they are" if dollars else "putting the figures on one scale"
    consequence = (
        "Rescaling would make a few dollars of theft count as much as many dollars of water damage."
        if dollars
        else "Otherwise we would get little more than groups of large and small homes."
    )
    ask.written(
        "memo",
        label="Explain your choice to the director, who knows no statistics, in about four "
        "sentences. Say which feature would lead in the original units, and what would go wrong "
        "under the other choice",
        hint="Say which feature would lead, and whether that suits the director's aim.",
        rubric=[
            f"Recommends {advice}, because {reason}.",
            "Says that, in the original units, the first feature would largely decide the groups.",
            "Says what would go wrong under the other choice.",
            _PLAIN_LANGUAGE_RUBRIC,
        ],
        model=f"I recommend {advice}. The method groups territories whose figures are close, and "
        f"as they stand the first measure makes up about {float(share):.0f}% of the differences. "
        f"That is {'as it should be' if dollars else 'not what you want'}, because {reason}. "
        f"{consequence}",
    )
