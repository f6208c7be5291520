# %% [markdown]
# # What a center says
#
# A center is an average of rows, and nothing more. This lesson shows what that average leaves out,
# how to describe a cluster without claiming too much, and when k-means draws the wrong groups.
#
# Three territories, R, S and T, form one cluster. Their **exposure**, the amount of business in
# policy-years, is very unequal: 100 each for R and S, and 10,000 for T.
# **Is the cluster's center the claim frequency and severity of the
# business in it?**

# %%
import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import explore, plot, show

# %%
X = sp.Array([[2, 10], [4, 20], [10, 30]])
exposure = [100, 100, 10_000]

# %% tags=["display"]
# Show the three territories.
units = ["Frequency (per 100 policy-years)", "Severity (thousands of dollars)"]
data = {units[0]: X[:, 0], units[1]: X[:, 1], "Exposure (policy-years)": exposure}
territories = show.table(data, "RST", corner="Territory")
territories

# %% [markdown] tags=["slide"]
# ## Three territories, one cluster
#
# {{ territories }}
#
# > Roughly, what is the claim frequency of this cluster?
#
# Notes (2 min): Collect guesses. Some will say about 5 and some about 10. They are answering different questions, and k-means answers only one of them.

# %% [markdown]
# ## Every row counts once
#
# The reference means are 4 and 20, and the SDs are 2 and 10. Standardize the three rows, average
# them, and turn the result back to original units.

# %%
mean, sd = sp.Array([4, 20]), sp.Array([2, 10])
R, S, T = Z = sp.Array([[(x[j] - mean[j]) / sd[j] for j in range(2)] for x in X])
center = (R + S + T) / 3
original = sp.Array([mean[j] + sd[j] * center[j] for j in range(2)])

# %% tags=["display"]
# Write out the center on both scales.
averaged = show.equation(r"c = \frac{", R, "+", S, "+", T, "}{3} =", center)
to_units = rf"\left(4 + 2 \cdot {show.tex(center[0])},\ 20 + 10 \cdot {center[1]}\right)"
restored = show.equation(r"\bar{x} + s\,c =", to_units, "=", original)
averaged + restored

# %% [markdown]
# The center is at frequency ${{ original[0] }} \approx {{ show.tex(original[0], 3) }}$ and severity
# ${{ original[1] }}$. Averaging the original rows gives the same point,
# ${{ show.tex((X[0] + X[1] + X[2]) / 3) }}$, because standardizing only shifts and stretches each axis.
#
# Exposure never entered the calculation. **Unless weights are given, k-means counts each row once,**
# however much business lies behind it.
#
# ## The trap: a center is not a portfolio average
#
# T holds {{ f"{exposure[2] / sum(exposure):.0%}" }} of the exposure and gets a third of the say. To
# give each territory a say in proportion to its size, use a **weighted mean**, with the exposures as
# its weights $w_i$:
#
# $$\frac{\sum w_i \, x_i}{\sum w_i}.$$

# %%
totals = exposure[0] * X[0] + exposure[1] * X[1] + exposure[2] * X[2]
weighted = totals / sum(exposure)

# %% tags=["display"]
# Show the working.
working = {r"$\sum w_i x_i$": totals, r"$\sum w_i$": [sum(exposure)] * 2, "Weighted mean": weighted}
show.table(working, units)

# %% [markdown]
# For frequency, that is
#
# $$\frac{100(2) + 100(4) + 10{,}000(10)}{100 + 100 + 10{,}000}
# \approx {{ show.tex(weighted[0], 3) }},$$
#
# and for severity it is ${{ totals[1] }} / {{ sum(exposure) }} \approx {{ show.tex(weighted[1], 3) }}$.
#
# Anyone who budgeted from the center would expect ${{ original[0] }}$ claims for each 100 of the
# ${{ sum(exposure) }}$ policy-years. That is ${{ original[0] * sum(exposure) / 100 }}$ claims, where
# there were ${{ totals[0] / 100 }}$. The center describes the average *territory*. The weighted mean
# describes the average *policy-year*. The whole gap comes from T: for R and S alone, whose exposures
# are equal, the two agree.
#
# **Try it.** Change the exposures. The weighted mean follows the largest territory, and the
# unweighted center stays put. When do the two meet?

# %% tags=["display"]
# Set up the sliders for the exposures.
weigher = explore.weights(X, exposure, names="RST", features=units)
weigher

# %% [markdown] tags=["slide"]
# ## K-means counts each row once
#
# Standardize with means $(4,\ 20)$ and SDs $(2,\ 10)$, and average.
#
# {{ averaged }}
# ...
# {{ restored }}
# ...
# Exposure never entered.
#
# Notes (2 min): Averaging the original rows gives the same point. T has 98 percent of the business and a third of the say.

# %% [markdown] tags=["slide"]
# ## A center is not a portfolio average
#
# {{ weigher.picture }}
#
# Center: frequency ${{ show.tex(original[0], 2) }}$
# ...
# Weighted by exposure:
#
# $\dfrac{ {{ totals[0] }} }{ {{ sum(exposure) }} } \approx {{ show.tex(weighted[0], 2) }}$
#
# Notes (2 min): The center is the average territory. The weighted mean is the average policy-year. A budget built on the center would miss nearly half the claims. The notebook has sliders for the exposures.

# %% [markdown]
# ### The right weight depends on the feature
#
# Frequency is claims per policy-year, so policy-years are its right weight. But severity is dollars
# per *claim*. The ${{ show.tex(weighted[1], 3) }}$ above weights it by policy-years, and so is still
# not the portfolio's average claim. For that, divide the total loss by the total number of claims,
# which is to weight by claim counts. A territory's claims are its frequency times its exposure over
# 100, and its loss is its claims times its severity.

# %%
claims = [X[i, 0] * exposure[i] / 100 for i in range(3)]
losses = [claims[i] * X[i, 1] for i in range(3)]
average_claim = sum(losses) / sum(claims)

# %% tags=["display"]
# Show the claims and losses.
amounts = {"Claims": [*claims, sum(claims)], "Loss (thousands of dollars)": [*losses, sum(losses)]}
show.table(amounts, [*"RST", "**Total**"], corner="Territory")

# %% [markdown]
# The average claim is ${{ sum(losses) }} / {{ sum(claims) }} = {{ average_claim }}
# \approx {{ show.tex(average_claim, 3) }}$ thousand dollars. As a rule, weight a ratio by its
# denominator.
#
# K-means can take weights, one for each row. Each center is then a weighted mean, and each row's
# squared distance is multiplied by its weight in WCSS. That is a different fit, and its clusters may
# differ too, so say which one you ran.
#
# The table checks our three averages in numpy.

# %%
X_np = np.array(X, dtype=float)
scale = rc.Scale(mean=[4, 20], sd=[2, 10])
center_np = scale.standardize(X_np).mean(axis=0)
weighted_np = np.average(X_np, axis=0, weights=exposure)
average_claim_np = np.average(X_np[:, 1], weights=X_np[:, 0] * exposure / 100)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "Center, in SDs": (center, center_np),
        "Center, original units": (original, scale.restore(center_np)),
        "Weighted by exposure": (weighted, weighted_np),
        "Severity weighted by claims": (average_claim, average_claim_np),
    }
)

# %% [markdown] tags=["slide"]
# ## Which weight for severity?
#
# By policy-years, it comes to ${{ show.tex(weighted[1], 3) }}$.
#
# > Is that the portfolio's average claim?
# ...
# No. Severity is dollars per **claim**, so weight by claims.
#
# $$\frac{ {{ claims[0] }}(10) + {{ claims[1] }}(20) + {{ claims[2] }}(30) }{ {{ sum(claims) }} } \approx {{ show.tex(average_claim, 3) }}$$
#
# Notes (2 min): Claims are frequency times exposure over 100. The difference is small here, but the rule is general: weight a ratio by its denominator.

# %% [markdown]
# ## Describing clusters
#
# Now a second example. Four drivers have been standardized on mileage (mean 10 and SD 4, in thousands
# of miles a year) and hard braking (mean 5 and SD 2, in events a year). Drivers 1 and 2 form cluster
# A, and drivers 3 and 4 form cluster B. **What can we truthfully say about the two clusters?**
#
# Their standardized profiles are $(-1, -1)$, $(-1, 1)$, $(1, 1)$ and $(1, 3)$. First find the centers,
# and put them in units that a reader knows.

# %%
drivers = sp.Array([[-1, -1], [-1, 1], [1, 1], [1, 3]])
mean, sd = sp.Array([10, 5]), sp.Array([4, 2])
centers = [(drivers[0] + drivers[1]) / 2, (drivers[2] + drivers[3]) / 2]
in_units = [sp.Array([mean[j] + sd[j] * c[j] for j in range(2)]) for c in centers]

# %% tags=["display"]
# Write out the centers on both scales.
center_a = show.equation(r"c_A = \frac{", drivers[0], "+", drivers[1], "}{2} =", centers[0])
center_b = show.equation(r"c_B = \frac{", drivers[2], "+", drivers[3], "}{2} =", centers[1])
miles_and_brakes = ["Mileage (thousands of miles a year)", "Hard brakes a year"]
working = [
    [f"${mean[j]} + {sd[j]}({c[j]}) = {x[j]}$" for j in range(2)]
    for c, x in zip(centers, in_units, strict=True)
]
converted = show.table(working, ["Cluster A", "Cluster B"], miles_and_brakes)
center_a + center_b + converted

# %% [markdown]
# The library's `rc.profile` summarizes clusters in numpy, and finds the same centers.

# %%
scale, labels = rc.Scale(mean=[10, 5], sd=[4, 2]), [0, 0, 1, 1]
summary = rc.profile(np.array(drivers, dtype=float), labels, scale)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "Center of A": (centers[0], summary.centers[0]),
        "Center of B": (centers[1], summary.centers[1]),
        "A in original units": (in_units[0], summary.centers_original[0]),
        "B in original units": (in_units[1], summary.centers_original[1]),
    }
)

# %% tags=["display"]
# Plot the four drivers.
four = plot.clusters(
    scale.restore(drivers),
    labels,
    in_units,
    names=["driver 1", "driver 2", "driver 3", "driver 4"],
    cluster_names=["Cluster A", "Cluster B"],
    center_names=["center of A", "center of B"],
    features=miles_and_brakes,
    equal=False,
)
four

# %% [markdown]
# A sound description names the features, gives their units, and says what it is comparing with.
#
# > With two clusters fitted on standardized mileage and hard braking, the two drivers in cluster A
# > average {{ f"{int(in_units[0][0]) * 1000:,}" }} miles a year, one SD below the reference mean, and
# > {{ in_units[0][1] }} hard brakes a year, which is the mean. The two in cluster B average
# > {{ f"{int(in_units[1][0]) * 1000:,}" }} miles and {{ in_units[1][1] }} hard brakes, above the mean on both.
#
# The opening words matter. The description is relative to these inputs, this scaling, this $K$ and
# the solution that this run found. Change any one of them and there may be no cluster A.
#
# ### The trap: saying more than the center knows
#
# "Drivers in A brake an average amount" sounds like the same statement. Look at the picture: it is
# true of **neither** of them. And "anyone in B brakes more than anyone in A" fails too, since
# drivers 2 and 3 brake equally often. A center describes a group, and may describe none of its members.
#
# Other claims go further beyond the evidence. A cluster shows similarity on the chosen features, and
# that is all.
#
# | The claim | Why the clustering cannot support it |
# |:--|:--|
# | "High mileage causes hard braking." | The two occur together. Nothing here tests a **cause**. |
# | "Cluster A drivers are safe." | **Safety** is about accidents, and none were measured. |
# | "Cluster B is unprofitable." | **Profit** needs premiums, losses and expenses. |
# | "Cluster B should pay 20% more." | A **price** needs an estimate of expected cost. |
# | "There are two types of driver." | We asked for two. A **lasting type** would have to reappear in new data. |
# | "Driver 4 will have a claim." | A group's past average does not tell **one policy's future**. |

# %% [markdown] tags=["slide"]
# ## Four drivers, two clusters
#
# Standardized with means $(10,\ 5)$ and SDs $(4,\ 2)$.
#
# {{ center_a }}
# ...
# {{ center_b }}
# ...
# {{ converted }}
#
# Notes (3 min): Mileage has mean 10 and SD 4; braking has mean 5 and SD 2. Ask for one sentence on each cluster, with features and units. A is low on mileage and average on braking; B is high on both.

# %% [markdown] tags=["slide"]
# ## True of the center, or of the drivers?
#
# {{ four }}
#
# > "Drivers in A brake an average amount." True?
# ...
# True of the center, and of **neither** driver.
#
# Notes (2 min): They brake 3 and 7 times. Driver 2, in A, brakes exactly as often as driver 3, in B.

# %% [markdown] tags=["slide"]
# ## A cluster shows similarity
#
# > "Cluster B is our unsafe, unprofitable type." What is wrong?
# ...
# A cluster does not show **cause**, **safety**, **profit** or **price**.
# ...
# Nor does it show a **lasting type**, or **one policy's future**.
# ...
# It depends on the inputs, the scaling, $K$ and the run.
#
# Notes (3 min): For each word in the claim, ask what data it would take. We measured no accidents and no premiums, and there are two clusters because we asked for two.

# %% [markdown]
# ## Report what the center hides
#
# A center says where a cluster is. It does not say how many rows are there, or how closely they
# gather. Here are 200 simulated drivers in two clusters, one tight and one loose. Rings mark the
# drivers who are almost as near to the other center.

# %%
rng = np.random.default_rng(3)
tight, loose = rng.normal([6, 3], [1, 0.6], (140, 2)), rng.normal([14, 7], [3.5, 2], (60, 2))
book = np.vstack([tight, loose])
fit = rc.kmeans(scale.standardize(book), 2)
report = rc.profile(scale.standardize(book), fit, scale, margin=0.2)

# %% tags=["display"]
# Plot the clusters, and ring the borderline drivers.
standard = ["Mileage (standardized)", "Hard braking (standardized)"]
scene = {"features": standard, "boundaries": True, "ringed": report.borderline}
crowd = plot.clusters(scale.standardize(book), fit.labels, fit.centers, **scene)
crowd

# %% tags=["display"]
# Show the report on each cluster.
facts = {
    "Drivers": report.sizes,
    "Center (thousand miles, brakes)": report.centers_original,
    "SD within the cluster": report.spread,
    "Borderline drivers": np.bincount(fit.labels[report.borderline], minlength=2),
    "Farthest driver": book[report.farthest],
}
show.table(list(facts.values()), facts, ["Cluster 1", "Cluster 2"], decimals=1)

# %% tags=["slide"]
strays = [i for i in range(len(tight), len(book)) if fit.labels[i] == 0]
unflagged = set(strays) - set(report.borderline)
assert not fit.labels[: len(tight)].any() and len(unflagged) > len(strays) / 2

# %% [markdown]
# Beside each center, report four things.
#
# - **Size.** A center of three rows is far less reliable than a center of three hundred.
# - **Spread.** Cluster 2 is much looser than cluster 1, so its center says less about any one member.
# - **Borderline rows.** The {{ len(report.borderline) }} ringed drivers are less than 20% nearer to
#   their own center than to the other. (That cutoff is our choice.) A small change in the data
#   could relabel them.
# - **Outliers,** the rows far from all the rest. Each gets a label like any other row, so look at
#   the farthest member of each cluster.
#
# Because this is a simulation, we can also see what no report would show. {{ len(strays) }} of the
# {{ len(loose) }} drivers from the loose group landed in the tight cluster, and {{ len(unflagged) }} of those have no
# ring. A label that is not borderline can still be wrong.

# %% [markdown] tags=["slide"]
# ## A center hides spread
#
# {{ crowd }}
#
# Report with each center:
# ...
# - size
# - spread
# ...
# - borderline rows (ringed)
# - outliers
#
# Notes (2 min): One center describes its drivers well and the other does not. The ringed drivers are nearly as close to the other center, so their labels are fragile.

# %% [markdown]
# ## When k-means draws the wrong groups
#
# The boundary between two centers is always straight, so k-means does best with compact, roundish
# groups of similar spread. It will still return an answer when the data look nothing like that. Each
# panel below has two plain groups, and shows the best of 25 runs with $K = 2$.

# %%
angle = rng.uniform(0, 2 * np.pi, 150)
ring = np.column_stack([np.cos(angle), np.sin(angle)]) * rng.normal(2, 0.1, (150, 1))
shapes = np.vstack([ring, rng.normal(0, 0.3, (60, 2))])
pair = np.vstack([rng.normal([0, -1], 0.25, (25, 2)), rng.normal([0, 1], 0.25, (25, 2))])
cases = {"A ring around a core": shapes, "Two groups and an outlier": np.vstack([pair, [9, 0]])}
fits = {title: rc.kmeans(rows, 2) for title, rows in cases.items()}

# %% tags=["display"]
# Plot both fits.
each = [
    {"points": cases[title], "labels": fit.labels, "centers": fit.centers, "title": title}
    for title, fit in fits.items()
]
failures = plot.panels(*each, boundaries=True)
failures

# %% tags=["slide"]
# The text says this of the simulations.
assert (report.spread[1] > 2 * report.spread[0]).all()
for (title, rows), first in zip(cases.items(), (len(ring), 25), strict=True):
    assert fits[title].wcss < rc.wcss(rows, (np.arange(len(rows)) >= first).astype(int))
assert min(fits["Two groups and an outlier"].sizes) == 1

# %% [markdown]
# In the first picture, no straight line can separate a ring from its core, so k-means slices
# through both. In the second, one distant row would add so much to WCSS that it gets a center to itself
# (the row is hidden under the cross), and the two real groups must share the other.
#
# More starts would not help. These partitions have a *lower* WCSS than the groups that your eye sees,
# so the fault is in the score, not in the search. But a small change to the input repairs each one.
# For the ring, cluster on a single feature: each row's distance from the middle. For the outlier, set
# that row aside.

# %%
by_radius = rc.kmeans(np.hypot(shapes[:, 0], shapes[:, 1]), 2)
without_outlier = rc.kmeans(pair, 2)

# %% tags=["display"]
# Plot both repairs.
repairs = plot.panels(
    {"points": shapes, "labels": by_radius.labels, "title": "By distance from the middle"},
    {"points": pair, "labels": without_outlier.labels, "title": "Without the outlier"},
)
repairs

# %% tags=["slide"]
assert rc.adjusted_rand(by_radius, np.arange(len(shapes)) < len(ring)) == 1
assert rc.adjusted_rand(without_outlier, np.arange(len(pair)) < 25) == 1
assert rc.adjusted_rand(rc.linkage(shapes, "single").cut(2), by_radius) == 1
assert min(np.bincount(rc.linkage(cases["Two groups and an outlier"], "single").cut(2))) == 1

# %% [markdown]
# Now every row is in its true group. Both repairs came from looking at a picture, so plot the data.
# Check whether an outlier is an error, and cap or take logarithms of a feature with a long tail, such
# as claim size. Another method may help too: single linkage, in
# [lesson 9](09_hierarchical_clustering.ipynb), finds the ring, though the outlier defeats it as well.

# %% [markdown] tags=["slide"]
# ## Shapes and outliers can defeat k-means
#
# > Each panel has two plain groups. Would more starts find them?
#
# {{ failures }}
# ...
# No. These partitions have the lower WCSS.
#
# Notes (2 min): These partitions really do have the lower WCSS. Boundaries are straight, so a ring cannot be found, and squaring lets one outlier claim a center: point to it, hidden under the cross of center 2. Always plot.

# %% [markdown] tags=["slide"]
# ## Change the input
#
# {{ repairs }}
#
# Notes (1 min): This is still k-means with two clusters. For the ring it has one feature, the distance from the middle. For the two groups, one row is set aside. Both repairs came from looking at the plot.

# %% [markdown]
# ## What to remember
#
# - Each row counts once unless weights are given, so a center is not a portfolio average.
# - Describe a cluster by its features, in their units, relative to the inputs, scaling, $K$ and fit.
# - Report size, spread, borderline rows and outliers beside each center.
# - A cluster shows similarity. It does not show cause, safety, profit, price, a lasting type or one
#   policy's future.
# - Irregular shapes and outliers can defeat the method. Plot the data, and change the input.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Each row counts once, unless you give weights.
# - Describe with features and units.
# - Report size, spread, borderline rows and outliers.
# - A cluster shows similarity, and nothing more.
#
# Notes (1 min): Set the checks, including the written one. Next time we test whether clusters help to predict.

# %%
practice("portfolio-severity")

# %%
practice("cluster-spread")

# %%
practice("spot-overclaim")

# %%
practice("explain-cluster")

# %%
practice("advise-inputs")

# %% [markdown]
# ### The lesson's examples
#
# Now work the three territories and the four drivers yourself, without looking back.

# %%
practice("unweighted-center")

# %%
practice("describe-clusters")

# %% [markdown]
# ---
#
# Previous: [New profiles and ties](04_new_profiles_and_ties.ipynb) · Next:
# [Clusters as predictors](06_clusters_as_predictors.ipynb)
