# %% [markdown]
# # K-means by hand
#
# K-means repeats two steps until nothing changes. This lesson runs it on six territories in exact
# fractions, scores the result, and shows why a finished run is not always the best one.
#
# An insurer writes auto insurance in six territories, A to F. For each it knows the claim
# **frequency**, in claims per 100 policy-years, and the **severity**, or average claim, in thousands
# of dollars. (A policy-year is one policy in force for one year.) **How should the six be split into
# two groups of similar territories?**

# %%
import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import explore, plot, show

# %%
X = sp.Array([[2, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]])

# %% tags=["display"]
# Plot the six territories.
names = "ABCDEF"
units = ["Frequency (per 100 policy-years)", "Severity (thousands of dollars)"]
question = plot.clusters(X, names=names, features=units, equal=False)
question

# %% [markdown] tags=["slide"]
# ## Six territories
#
# {{ question }}
#
# > How would you split them into two groups?
# ...
# > How would you show that your split is better than another?
#
# Notes (2 min): Most will say ABC and DEF. The second question is the real one: we need a score for a split, and a way to search when there are 6,000 rows and no picture.

# %% [markdown]
# ## What k-means tries to do
#
# A split of the rows into $K$ clusters, $C_1$ to $C_K$, is called a **partition**. Every row is in
# exactly one cluster, whose number is the row's **label**. The center $c_k$ of cluster $C_k$ is the mean of its rows, taken feature by
# feature. Many books call it the **centroid**.
#
# A partition is good when rows lie close to their own centers. So take each standardized row $z_i$,
# find its squared distance to its own center, and add them all up. That is the **within-cluster sum
# of squares**:
#
# $$\text{WCSS} = \sum_{k=1}^{K} \; \sum_{i \in C_k} d^2(z_i, c_k).$$
#
# You choose $K$, and k-means looks for the partition with the least WCSS. The usual way to look is
# **Lloyd's algorithm**, which alternates two steps.
#
# - **Assign** each row to its nearest center.
# - **Recenter:** move each center to the mean of its rows.
#
# One assignment and one recentering make an **iteration**. When an assignment moves no row, the run
# has **converged** and stops. To get going it needs a **start**: either $K$ centers, or a partition,
# whose means are then the first centers. The clusters and centers that it ends with are the **fit**.

# %% [markdown] tags=["slide"]
# ## The score: WCSS
#
# The center $c_k$ is the mean of the rows in cluster $C_k$.
# ...
# $$\text{WCSS} = \sum_{k=1}^{K} \; \sum_{i \in C_k} d^2(z_i, c_k)$$
# ...
# Each row's squared distance to its **own** center, added up. Less is better.
#
# Notes (2 min): Within-cluster sum of squares. It is a sum over every cluster and is never averaged. Some books say centroid for center. We choose K; the method does not.

# %% [markdown] tags=["slide"]
# ## The search: Lloyd's algorithm
#
# **Start** from $K$ centers, or from the means of a partition.
# ...
# **Assign** each row to its nearest center.
# ...
# **Recenter:** move each center to the mean of its rows.
# ...
# Repeat until no row moves.
#
# Notes (1 min): Each step holds one thing fixed and improves the other. Write the two verbs on the board and leave them there.

# %% [markdown]
# ## The calculation
#
# ### Step 1. Standardize
#
# The insurer's benchmark for frequency has mean 4 and SD 2. For severity it has mean 10 and SD 5.
# So territory A, at $(2, 5)$, becomes $\left(\frac{2 - 4}{2}, \frac{5 - 10}{5}\right)$, and likewise
# for the rest.

# %%
mean, sd = sp.Array([4, 10]), sp.Array([2, 5])
Z = sp.Array([[(x[j] - mean[j]) / sd[j] for j in range(2)] for x in X])

# %% tags=["display"]
# Show each territory on both scales.
profiles = {"Frequency, severity": X, "Standardized, $z$": Z}
standardized = show.table(profiles, names, corner="Territory")
standardized

# %% [markdown] tags=["slide"]
# ## Step 1. Standardize
#
# Means $(4,\ 10)$ and SDs $(2,\ 5)$.
# ...
# {{ standardized }}
#
# Notes (2 min): Do A aloud: 2 minus 4 over 2, and 5 minus 10 over 5. Give the room one territory each before showing the table. The reference values are a benchmark, not these six rows' own.

# %% [markdown]
# ### Step 2. Find the centers of the start
#
# We take $K = 2$, and start with A, B and C in cluster 1 and D, E and F in cluster 2. We write this
# partition as ABC ∣ DEF. Each center is the sum of its three rows, divided by three.

# %%
A, B, C, D, E, F = Z
c1 = (A + B + C) / 3
c2 = (D + E + F) / 3

# %% tags=["display"]
# Write out the two means.
first = show.equation(r"c_1 = \frac{", A, "+", B, "+", C, "}{3} =", c1)
second = show.equation(r"c_2 = \frac{", D, "+", E, "+", F, "}{3} =", c2)
first + second

# %% [markdown] tags=["slide"]
# ## Step 2. Centers of the start, ABC ∣ DEF
#
# {{ first }}
# ...
# > What is $c_2$?
# ...
# {{ second }}
#
# Notes (2 min): Average each feature separately. A center need not be one of the rows. Keep the thirds as fractions.

# %% [markdown]
# ### Step 3. Assign
#
# Measure every territory against both centers. For A, at ${{ show.tex(A) }}$:
#
# $$\begin{aligned} d^2(\text{A}, c_1) &= \left(-1 + \tfrac{2}{3}\right)^2 + \left(-1 + \tfrac{2}{3}\right)^2 \\[4pt]
# &= {{ (A - c1)[0] ** 2 }} + {{ (A - c1)[1] ** 2 }} = {{ sum(gap**2 for gap in A - c1) }}, \end{aligned}$$
#
# $$\begin{aligned} d^2(\text{A}, c_2) &= \left(-1 - \tfrac{4}{3}\right)^2 + \left(-1 - \tfrac{2}{3}\right)^2 \\[4pt]
# &= {{ (A - c2)[0] ** 2 }} + {{ (A - c2)[1] ** 2 }} = {{ sum(gap**2 for gap in A - c2) }}. \end{aligned}$$
#
# Try B on paper, then compare it with the table of all twelve. A check mark shows the nearer center.


# %%
def d2(z, c):
    return (z[0] - c[0]) ** 2 + (z[1] - c[1]) ** 2


distances = [[d2(z, c1), d2(z, c2)] for z in Z]
labels = [pair.index(min(pair)) for pair in distances]  # Python counts clusters from 0

# %% tags=["display"]
# Show the twelve squared distances.
to_centers = ["$d^2$ to $c_1$", "$d^2$ to $c_2$"]
show.table(distances, names, to_centers, corner="Territory", mark="least")

# %% tags=["slide"]
across = np.array(distances).T
twelve = show.table(across, to_centers, names, mark=across == across.min(axis=0))

# %% [markdown]
# A, B and C are nearer to $c_1$, and D, E and F are nearer to $c_2$. That is the partition we
# started with. **No territory moves, so the run has converged.** Recentering would only give the
# same centers again.

# %% tags=["display"]
# Plot the clusters.
axes = ["Frequency (standardized)", "Severity (standardized)"]
result = plot.clusters(
    Z, labels, [c1, c2], names=names, features=axes, boundaries=True, spokes=True
)
result

# %% [markdown] tags=["slide"]
# ## Step 3. Measure A against both centers
#
# $$d^2(\text{A}, c_1) = \left(-1 + \tfrac{2}{3}\right)^2 + \left(-1 + \tfrac{2}{3}\right)^2 = {{ distances[0][0] }}$$
# ...
# $$d^2(\text{A}, c_2) = \left(-1 - \tfrac{4}{3}\right)^2 + \left(-1 - \tfrac{2}{3}\right)^2 = {{ distances[0][1] }}$$
# ...
# > A stays in cluster 1. Does any other territory move?
#
# Notes (3 min): Watch the double negative in the first line. Share B to F around the room and collect the ten numbers.

# %% [markdown] tags=["slide"]
# ## No row moves: converged
#
# {{ twelve }}
# ...
# A, B and C stay in cluster 1. D, E and F stay in cluster 2.
#
# Notes (1 min): Each check mark is in the cluster where the row began. Recentering would give the same centers, so we stop.

# %% [markdown]
# ### Step 4. Add up the WCSS
#
# Each territory adds its squared distance to its own center: the six checked entries in the table.
# In the picture, they are the squared lengths of the six spokes.

# %%
within = [d2(A, c1) + d2(B, c1) + d2(C, c1), d2(D, c2) + d2(E, c2) + d2(F, c2)]
wcss = sum(within)

# %% tags=["display"]
# Write out the sum.
own = [show.tex(min(pair)) for pair in distances]
terms = rf"\left({' + '.join(own[:3])}\right) + \left({' + '.join(own[3:])}\right)"
show.steps(r"\text{WCSS}", terms, [within[0], "+", within[1]], wcss)

# %% [markdown]
# WCSS is a total over all the clusters. Do not divide it by the number of rows, and do not take a
# square root.

# %% [markdown] tags=["slide"]
# ## Step 4. Add the squared spokes
#
# {{ result }}
#
# Cluster 1: ${{ " + ".join(own[:3]) }} = {{ within[0] }}$
# ...
# Cluster 2: ${{ " + ".join(own[3:]) }} = {{ within[1] }}$
# ...
# $\text{WCSS} = {{ wcss }}$
#
# Notes (2 min): Only the six checked entries count. The usual slips are to average, to stop after one cluster, or to add distances that are not squared.

# %% [markdown]
# ### Step 5. Say what the clusters are
#
# Turn each center back to original units with $x = \bar{x} + s\,z$. The frequency of $c_1$, for
# example, is $4 + 2\left({{ c1[0] }}\right)$.

# %%
original = [[mean[j] + sd[j] * c[j] for j in range(2)] for c in (c1, c2)]

# %% tags=["display"]
# Show the centers in original units.
described = show.table(original, ["$c_1$", "$c_2$"], units)
described

# %% [markdown]
# The average territory in cluster 1 has about ${{ show.tex(original[0][0], 1) }}$ claims per 100 policy-years, at about
# {{ f"{float(original[0][1]) * 1000:,.0f}" }} dollars a claim. In cluster 2 it has about
# ${{ show.tex(original[1][0], 1) }}$ claims, at about {{ f"{float(original[1][1]) * 1000:,.0f}" }}
# dollars. So the second group has had claims that are both more frequent and larger.
#
# This step changes the description and leaves the fit alone. The clusters were found in standardized
# units, and their distances and WCSS stay in those units.

# %% [markdown] tags=["slide"]
# ## Step 5. Describe in original units
#
# $$x = \bar{x} + s\,z \qquad 4 + 2\left({{ c1[0] }}\right) = {{ original[0][0] }}$$
# ...
# {{ described }}
# ...
# This changes the description, not the fit.
#
# Notes (2 min): Claims in cluster 2 have been more frequent and larger. Distances and WCSS stay in standardized units.

# %% [markdown]
# ## The same in numpy
#
# In numpy the whole algorithm fits in a few lines, if we take no care over a cluster that loses all
# its rows.


# %%
def lloyd(Z, labels):
    while True:
        centers = np.array([Z[labels == k].mean(axis=0) for k in np.unique(labels)])
        table = ((Z[:, None] - centers) ** 2).sum(axis=2)  # rows against centers
        nearest = table.argmin(axis=1)
        if (nearest == labels).all():
            return centers, table, labels
        labels = nearest


# %% [markdown]
# The library's `rc.kmeans` does the same job, with that care. The table sets results from both
# against our fractions.

# %%
scale = rc.Scale(mean=[4, 10], sd=[2, 5])
Z_np = scale.standardize(np.array(X, dtype=float))
start = np.array([0, 0, 0, 1, 1, 1])
centers_np, table_np, labels_np = lloyd(Z_np, start)
fit = rc.kmeans(Z_np, labels=start)
original_np = scale.restore(fit.centers)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "Center": ([c1, c2], centers_np),
        **{f"$d^2$ of {name}": (distances[i], table_np[i]) for i, name in enumerate(names)},
        "Clusters of A to F": ([k + 1 for k in labels], labels_np + 1),
        "WCSS by cluster": (within, fit.wcss_by_cluster),
        "WCSS": (wcss, fit.wcss),
        "In original units, center": (original, original_np),
    }
)

# %% [markdown]
# ## A start that has work to do
#
# Our start was already the answer. Now begin badly, with the two centers on territories A and B.
# The panels show the clusters after the first two iterations, and the arrows show how the centers
# moved.

# %%
run = list(rc.lloyd(rc.exact(Z), centers=[A, B]))

# %% tags=["display"]
# Plot the first two iterations.
plot.iterations(Z, run[:2], names=names, features=axes)

# %% [markdown]
# The first iteration gives {{ show.groups(run[0].labels, names) }}, with WCSS ${{ run[0].wcss }}$.
# D, E and F pull $c_2$ far to the right, to ${{ show.tex(run[0].centers[1]) }}$, which leaves B nearer to
# $c_1$, at ${{ show.tex(run[0].centers[0]) }}$. In the second iteration B
# changes sides, and WCSS falls to ${{ run[1].wcss }}$. In the third nothing moves.
#
# **Try it.** Choose a start and press **Next**. Before each press, predict what will happen. Watch
# the WCSS too: does it ever go up?

# %% tags=["display"]
# Set up the starts to step through.
starts = {
    "Centers on A and B": {"centers": [A, B]},
    "Centers on E and F": {"centers": [E, F]},
    "ABC ∣ DEF": {"labels": [0, 0, 0, 1, 1, 1]},
    "ACE ∣ BDF": {"labels": [0, 1, 0, 1, 0, 1]},
    "ACDF ∣ BE": {"labels": [0, 1, 0, 0, 1, 0]},
}
stepper = explore.lloyd(Z, starts, names=names, features=axes)
stepper

# %% [markdown] tags=["slide"]
# ## A worse start: centers on A and B
#
# {{ [stepper.view(step=step).picture for step in range(2 * len(run))] }}
#
# Notes (4 min): Before each click, ask what happens next. After the first recentering, ask which row is now on the wrong side: it is B. WCSS falls or stays level at every click.

# %% [markdown]
# ## Starting from a random assignment
#
# Exams usually start as *An Introduction to Statistical Learning* does. **Give each row a cluster
# number at random**, and take those clusters' means as the first centers. The two steps are the same,
# but recentering comes first.
#
# Say that a coin toss for each territory gives ACE ∣ BDF. Find the two centers, and measure every
# row against those *same* two. Recenter only when all have been assigned.

# %%
start_centers = [(A + C + E) / 3, (B + D + F) / 3]
start_d2 = [[d2(z, c) for c in start_centers] for z in Z]
first_pass = next(rc.lloyd(Z_np, labels=[0, 1, 0, 1, 0, 1]))  # the same in numpy

# %% tags=["display"]
# Write out the two means, and show the squared distances to them.
start_mean_1 = show.equation(r"c_1 = \frac{", A, "+", C, "+", E, "}{3} =", start_centers[0])
start_mean_2 = show.equation(r"c_2 = \frac{", B, "+", D, "+", F, "}{3} =", start_centers[1])
start_table = show.table(start_d2, names, to_centers, corner="Territory", mark="least")
start_mean_1 + start_mean_2 + start_table

# %% tags=["slide"]
assert list(first_pass.labels) == labels == [pair.index(min(pair)) for pair in start_d2]
assert list(first_pass.moved) == [1, 4]
sideways = np.array(start_d2).T
reassigned = show.table(sideways, to_centers, names, mark=sideways == sideways.min(axis=0))

# %% [markdown]
# A random cluster holds a little of everything, so both centers begin near the middle of the data.
# The small difference between them is enough. B and E change sides, which gives
# {{ show.groups(first_pass.labels, names) }}, and we know that nothing moves from there. Here are
# the two movers' squared distances, checked in numpy.

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree({f"$d^2$ of {names[i]}": (start_d2[i], first_pass.sq_distances[i]) for i in (1, 4)})

# %% [markdown]
# An exam would put all this in other words.
#
# | An exam says | It means |
# |:--|:--|
# | observation | row |
# | variable | feature |
# | centroid | center |
# | initial cluster assignments | the starting partition |
# | total within-cluster variation | $2 \times \text{WCSS}$, which for ABC ∣ DEF is ${{ 2 * wcss }}$ |
#
# The last is defined from the distances between *pairs* of rows.
# [Lesson 8](08_choosing_k.ipynb) shows where its factor of 2 comes from. If a question gives its own
# formula, follow that.

# %% [markdown] tags=["slide"]
# ## Start from a random assignment
#
# A coin toss for each **observation** gives ACE ∣ BDF. Find the **centroids** first.
# ...
# {{ start_mean_1 }}
# ...
# {{ start_mean_2 }}
#
# Notes (2 min): This is the start that exams use, in their words: an observation is a row, and a centroid is a center. A random cluster holds a little of everything, so both centers are near the middle.

# %% [markdown] tags=["slide"]
# ## Then assign
#
# > Which territories move?
# ...
# {{ reassigned }}
# ...
# B and E do. That gives {{ show.groups(first_pass.labels, names) }}.
#
# Notes (3 min): Measure all six against the same two centers before recentering. Warn them that an exam's total within-cluster variation is twice the WCSS, here {{ str(2 * wcss) }}. Lesson 8 shows why.

# %% [markdown]
# ## The result depends on the start
#
# Now start from ACDF ∣ BE. It is a poor partition, for it puts A with F. Yet the algorithm accepts it.

# %%
refit = rc.kmeans(rc.exact(Z), labels=[0, 1, 0, 0, 1, 0])

# %% tags=["display"]
# Plot where the two runs stop.
left = {"labels": refit.labels, "centers": refit.centers, "title": f"Stops at WCSS {refit.wcss}"}
right = {"labels": labels, "centers": [c1, c2], "title": f"Stops at WCSS {wcss}"}
two_ends = plot.panels(left, right, points=Z, names=names, features=axes, boundaries=True)
two_ends

# %% [markdown]
# In the first picture, every territory is already on its own center's side of the boundary. Nothing moves,
# and the run stops at WCSS ${{ refit.wcss }} = {{ float(refit.wcss) }}$, nearly four times our
# ${{ wcss }}$. A stopping point like this is a **local optimum**: neither step can improve it. The
# least WCSS of any partition is the **global minimum**, and converging does not prove that you have
# found it. With only six rows, we can settle the matter by trying every partition.

# %%
best = rc.optimum(rc.exact(Z), 2)

# %% tags=["display"]
# Show the result of the search.
search = [best.searched, show.groups(best.labels, names), best.wcss]
show.table([search], columns=["Partitions compared", "The best", "Its WCSS"])

# %% [markdown]
# Ours is the best of all {{ best.searched }}. But sixty rows have more than $10^{17}$ partitions into
# two clusters. In practice we run from many starts and keep the least WCSS, as
# [lesson 7](07_starts_and_local_optima.ipynb) explains.

# %% [markdown] tags=["slide"]
# ## Does converged mean best?
#
# > No row moves in ACDF ∣ BE. Are we done?
# ...
# {{ two_ends }}
#
# Notes (2 min): Both runs have converged. The left one is a local optimum, with nearly four times the WCSS. The right one is the best of all 31 partitions. In practice, use many starts and keep the least WCSS.

# %% [markdown]
# ## The result depends on the scaling too
#
# "Best" means best for these features on this scale. Here is the best partition under four choices.

# %%
rows = rc.exact(X)
as_in_r = rc.Scale.fit(rows).standardize(rows)
as_in_sklearn = rc.Scale.fit(rows, ddof=0).standardize(rows)
optima = [rc.optimum(scaled, 2) for scaled in (rc.exact(Z), as_in_r, as_in_sklearn, rows)]

# %% tags=["display"]
# Show the best partition on each scale.
scalings = [
    "The benchmark's means and SDs",
    "The six rows' own, divisor $n - 1$",
    "The six rows' own, divisor $n$",
    "None: original units",
]
found = [[show.groups(optimum.labels, names), optimum.wcss] for optimum in optima]
show.table(found, scalings, ["Best partition", "Its WCSS"], corner="Scaling")

# %% tags=["slide"]
assert all(list(optimum.labels) == labels for optimum in optima[:3])
assert list(optima[3].labels) == [0, 0, 0, 0, 1, 1] and 3.5 < refit.wcss / wcss < 4
assert list(rc.optimum(rc.exact(Z[:, 0]), 2).labels) == labels

# %% [markdown]
# The three standardized versions agree on the clusters and differ in WCSS. So if R or scikit-learn
# gives you another figure for these territories, check the scaling first. WCSS can be compared only
# between partitions of the same rows on the same scale.
#
# Without standardizing, severity has the larger numbers and dominates. D then joins A, B and C,
# because {{ show.groups(optima[3].labels, names) }} scores ${{ optima[3].wcss }}$ in original units
# and ABC ∣ DEF scores ${{ rc.wcss(rows, labels) }} \approx {{ show.tex(rc.wcss(rows, labels), 2) }}$.
#
# Frequency alone also gives ABC ∣ DEF, so for these six the rule "more than 5 claims" does the same
# job. Whenever you have clusters, ask whether one feature and a cutoff would have found them.
#
# ## The trap: a label is not a risk class
#
# It is tempting to call cluster 2 "the high-risk class" and raise its rates. But k-means returns $K$
# clusters whether or not the rows differ in any lasting way.
#
# To see that, simulate 60 small territories with **exactly the same** true risk, so that only luck
# separates them. Cluster them on one year's results. Then keep the labels, and look at the next year.


# %%
def simulate_two_years(seed):
    rng = np.random.default_rng(seed)
    claims = rng.poisson(20, size=(2, 60))  # two years, 500 policy-years each
    severity = rng.gamma(claims, 10) / claims  # the true mean is 10 everywhere
    year_1, year_2 = np.stack([claims / 5, severity], axis=2)
    return year_1, year_2, rc.kmeans(rc.Scale.fit(year_1).standardize(year_1), 2).labels


year_1, year_2, noise_labels = simulate_two_years(seed=2)

# %% tags=["display"]
# Plot both years with the first year's labels.
years = {"Year 1: clustered": year_1, "Year 2: the same labels": year_2}
each = [
    {"points": x, "centers": rc.centroids(x, noise_labels), "title": t} for t, x in years.items()
]
faded = plot.panels(
    *each, labels=noise_labels, features=units, include=[*year_1, *year_2], equal=False
)
faded

# %% tags=["slide"]
# The text below says this of the simulation.
before, after = (panel["centers"] for panel in each)
assert (before[1] > 1.25 * before[0]).all()
assert np.allclose(after[1], after[0], rtol=0.1)

# %% [markdown]
# In year 1 the clusters look convincing. Cluster 2 is well above cluster 1 on both features, with a
# center of ${{ show.tex(before[1], 1) }}$ against ${{ show.tex(before[0], 1) }}$. In year 2 they are
# mixed together, at ${{ show.tex(after[1], 1) }}$ and ${{ show.tex(after[0], 1) }}$. The method had
# only sorted the lucky from the unlucky.
#
# That is one simulation, and in others the split runs in other directions. So repeat it 200 times,
# and give the clusters a rival that could not be simpler: one average for everyone. Each forecasts
# the territories' second year from their first. The lower sum of squared errors, in SDs, wins.

# %% tags=["display"]
# Score both forecasts in each simulation.
ratios = []
for seed in range(200):
    past, future, groups = simulate_two_years(seed)
    past_scale = rc.Scale.fit(past)
    past, future = past_scale.standardize(past), past_scale.standardize(future)
    ratios.append(rc.wcss(future, groups, rc.centroids(past, groups)) / (future**2).sum())
average_wins = sum(ratio > 1 for ratio in ratios)
wins = {"Simulations won": [len(ratios) - average_wins, average_wins]}
forecasts = show.table(wins, ["Its cluster's center", "One average for all"], corner="Forecast")
forecasts

# %% tags=["slide"]
assert average_wins > 190 and np.median(ratios) > 1.2

# %% [markdown]
# Here the clusters are worse than no clusters. In the median simulation they add
# {{ f"{np.median(ratios) - 1:.0%}" }} to the squared error, because they carry last year's luck forward.
#
# Our six territories may really differ, but the clustering cannot tell us so. A label says that
# these rows looked alike in these data. To become a risk class it must hold up on data that it has
# not seen, which is the subject of [lesson 6](06_clusters_as_predictors.ipynb).

# %% [markdown] tags=["slide"]
# ## Is cluster 2 a risk class?
#
# > Sixty territories have the same true risk. What will k-means find?
# ...
# {{ faded }}
#
# Notes (3 min): It finds two tidy clusters, because we asked for two. A year later the same labels separate nothing. A label describes this data; a risk class has to be tested on new data.

# %% [markdown] tags=["slide"]
# ## Clusters against one average
#
# > Which forecasts year 2 better: a territory's cluster, or one average for all?
# ...
# {{ forecasts }}
# ...
# The clusters carry last year's luck forward.
#
# Notes (1 min): We repeated the simulation 200 times. The territories have the same true risk, so the overall average is the right forecast. Always give clusters a simple rival.

# %% [markdown]
# ## What to remember
#
# - A center is the mean of its rows. WCSS adds every row's squared distance to its own center.
# - Assign, recenter, and repeat until no row moves. From a random assignment, recenter first.
# - The result depends on the start, and need not be the global minimum.
# - Centers in original units change the description, not the fit.
# - K-means always finds clusters. That does not make them risk classes.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - WCSS adds each row's $d^2$ to its own center.
# - Assign, recenter, repeat until no row moves.
# - Converged need not mean best.
# - A label is not a validated risk class.
#
# Notes (1 min): Set the checks at the end of the notebook. Leave them with a question for next time: why the mean, and not the median?

# %%
practice("centroid")

# %%
practice("center-and-wcss")

# %% [markdown]
# ### More practice
#
# Exams ask for one iteration, sometimes from centers and sometimes from a partition.

# %%
practice("one-iteration")

# %%
practice("from-partition")

# %%
practice("random-start")

# %% [markdown]
# ### The lesson's example
#
# Now work the six territories yourself, from their frequencies and severities to the centers in
# original units.

# %%
practice("territories")

# %% [markdown]
# ---
#
# Previous: [Scale and distance](01_scale_and_distance.ipynb) · Next:
# [Why the mean](03_why_the_mean.ipynb)
