# %% [markdown]
# # Choosing K and reading output
#
# K-means finds as many clusters as you ask for. This lesson gives you the evidence for choosing that
# number, and then reads the output of R's `kmeans` line by line.
#
# So far we have split the six territories in two. A manager asks: **why two, and not three or
# four?** Here is a best partition for each. (At $K = 3$ and at $K = 4$, four partitions tie for the
# least WCSS.)

# %%
from itertools import combinations

import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import explore, plot, show

# %%
Z = sp.Array([[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]])  # already standardized
best = {k: rc.optimum(rc.exact(Z), k) for k in range(1, 7)}

# %% tags=["display"]
# Plot the best partitions into 2, 3 and 4.
names = "ABCDEF"
axes = ["Frequency (standardized)", "Severity (standardized)"]
each = [{"labels": best[k].labels, "title": f"K = {k}"} for k in (2, 3, 4)]
question = plot.panels(*each, points=Z, names=names, features=axes)
question

# %% tags=["slide"]
for k in (3, 4):
    assert [rc.wcss(rc.exact(Z), p) for p in rc.partitions(6, k)].count(best[k].wcss) == 4

# %% [markdown] tags=["slide"]
# ## How many clusters?
#
# {{ question }}
#
# > Which would you report, and how would you defend it?
#
# Notes (2 min): Each is a best partition for its K. Collect the reasons that people give. We will turn two of them into numbers.

# %% [markdown]
# ## Total = within + between
#
# Start by asking how much variation there is to explain. With one cluster, the only center is the
# mean of all the rows, $\bar{z}$. The sum of squared distances to it is the **total sum of squares**,
# TSS. It has one term for each territory, A to F.


# %%
def d2(z, c):
    return (z[0] - c[0]) ** 2 + (z[1] - c[1]) ** 2


A, B, C, D, E, F = Z
z_bar = (A + B + C + D + E + F) / 6
total = sum(d2(z, z_bar) for z in Z)


# %% tags=["display"]
# Write out the sum.
def format_sum(terms):
    return " + ".join(map(show.tex, terms))


total_sum = show.steps(r"\text{TSS}", format_sum(d2(z, z_bar) for z in Z), total)
show.equation(r"\bar{z} =", z_bar) + total_sum

# %% [markdown]
# Here $\bar{z}$ is not zero, because the territories were standardized with a benchmark. With their
# own means and SDs it would be, and each of the $p$ features would add $n - 1$ to TSS.
#
# The partition ABC ∣ DEF divides that total into two parts. One is the WCSS, the variation left
# *within* the clusters. The other is the **between-cluster sum of squares**, BCSS. It measures each
# center against $\bar{z}$, and counts it once for each of the $n_k$ rows in its cluster:
#
# $$\text{BCSS} = \sum_{k=1}^{K} n_k \, d^2(c_k, \bar{z}).$$

# %%
c1, c2 = (A + B + C) / 3, (D + E + F) / 3
within = sum(d2(z, c1) for z in (A, B, C)) + sum(d2(z, c2) for z in (D, E, F))
between = 3 * d2(c1, z_bar) + 3 * d2(c2, z_bar)

# %% [markdown]
# Our centers are ${{ show.tex(c1) }}$ and ${{ show.tex(c2) }}$, with three rows each.

# %% tags=["display"]
# Write out the two parts.
terms = [r"3 \times", d2(c1, z_bar), r"+ 3 \times", d2(c2, z_bar)]
between_sum = show.equation(r"\text{BCSS} =", *terms, "=", between)
both = show.equation(r"\text{WCSS} + \text{BCSS} =", within, "+", between, "=", within + between)
between_sum + both

# %% [markdown]
# The two parts add up to the total, and they always do. It is the identity of
# [lesson 3](03_why_the_mean.ipynb), used in each cluster with $\bar{z}$ as the proposed center.
#
# TSS does not depend on the clusters. So making WCSS small is the same as making BCSS large, and the
# ratio BCSS / TSS is the share of the variation that the clusters account for. Here it is
# ${{ between / total }}$, or {{ f"{float(100 * between / total):.1f}" }}%.

# %% [markdown] tags=["slide"]
# ## How much variation is there?
#
# Measure every row against the overall mean, $\bar{z} = {{ show.tex(z_bar) }}$.
# ...
# {{ total_sum }}
#
# Notes (2 min): This is the total sum of squares. It is the WCSS of a single cluster, and no choice of clusters changes it.

# %% [markdown] tags=["slide"]
# ## Total = within + between
#
# $$\text{BCSS} = \sum_{k} n_k \, d^2(c_k, \bar{z})$$
# ...
# {{ between_sum }}
# ...
# {{ both }}
#
# Notes (3 min): Each center counts once for each of its rows; leaving out the sizes is the usual slip. Between over total is 13/17, or 76.5 percent.

# %% [markdown]
# ## The pairwise form is twice the WCSS
#
# *An Introduction to Statistical Learning*, and exam questions that follow it, define a cluster's
# **within-cluster variation** without a center. They add the squared distances between its rows, and
# divide by its size:
#
# $$W(C_k) = \frac{1}{n_k} \sum_{i \in C_k} \sum_{j \in C_k} d^2(z_i, z_j).$$
#
# The double sum meets every pair twice, once as A with B and once as B with A. For cluster 1, the
# three pairs are AB, AC and BC.

# %%
pairs = [[d2(u, v) for u, v in combinations(rows, 2)] for rows in ([A, B, C], [D, E, F])]
W = [2 * sum(cluster) / 3 for cluster in pairs]

# %% tags=["display"]
# Write out each cluster's variation.
w1 = show.equation(r"W(C_1) = \frac{2\,(", format_sum(pairs[0]), ")}{3} =", W[0])
w2 = show.equation(r"W(C_2) = \frac{2\,(", format_sum(pairs[1]), ")}{3} =", W[1])
doubled = show.equation("W(C_1) + W(C_2) =", sum(W), r"\qquad \text{WCSS} =", within)
w1 + w2 + doubled

# %% [markdown]
# The sum over the clusters is the **total within-cluster variation**, and it is exactly **twice** the
# WCSS. To see why, apply lesson 3's identity with row $z_j$ as the proposed center:
#
# $$\sum_{i \in C_k} d^2(z_i, z_j) = \sum_{i \in C_k} d^2(z_i, c_k) + n_k \, d^2(z_j, c_k).$$
#
# Now add over the $n_k$ choices of $j$. Each of the two terms on the right becomes $n_k$ times the
# cluster's sum of squares. Dividing by $n_k$ leaves two copies.
#
# Both forms pick the same best partition. But they are different numbers, so read which one a
# question wants. R reports WCSS.

# %% [markdown] tags=["slide"]
# ## The pairwise form
#
# $$W(C_k) = \frac{1}{n_k} \sum_{i \in C_k} \sum_{j \in C_k} d^2(z_i, z_j)$$
# ...
# {{ w1 }}
# ...
# > Cluster 1's sum of squares is ${{ W[0] / 2 }}$. What do you notice?
# ...
# The **total within-cluster variation** is **twice** the WCSS.
#
# Notes (3 min): The pairs are AB, AC and BC, and the double sum meets each twice. The best partition is the same under both definitions, but an exam answer is out by a factor of two if you use the wrong one.

# %% [markdown]
# ## The same in numpy
#
# The library finds the same sums in decimals.

# %%
Z_np, labels = np.array(Z, dtype=float), [0, 0, 0, 1, 1, 1]
sums = rc.sums_of_squares(Z_np, labels)
W_np = rc.pairwise_variation(Z_np, labels)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "TSS": (total, sums.total),
        "WCSS": (within, sums.within),
        "BCSS": (between, sums.between),
        "Pairwise form, by cluster": (W, W_np),
    }
)

# %% [markdown]
# ## The elbow
#
# Now find the least WCSS for every $K$, and see what each extra cluster buys. At $K = 1$, the WCSS
# is the TSS.

# %%
min_wcss = [best[k].wcss for k in best]
gains = [None] + [min_wcss[i - 1] - min_wcss[i] for i in range(1, 6)]

# %% tags=["display"]
# Show the WCSS and its fall.
ladder = show.table([min_wcss, gains], ["Least WCSS", "Fall"], list(best), corner="$K$")
ladder

# %% [markdown]
# The second cluster lowers WCSS by ${{ gains[1] }}$, and the third by only ${{ gains[2] }}$.
# Plotted against $K$, the WCSS drops steeply and then flattens, like a bent arm. The **elbow** is
# the bend: the last $K$ that was reached by a large fall. Here it is at $K = 2$.
#
# **Try it.** Change $K$, and watch which cluster gets split and how little it gains.

# %% tags=["display"]
# Set up the slider for K.
explore.vary_k(Z, names=names, features=axes)

# %% [markdown] tags=["slide"]
# ## What does each cluster buy?
#
# {{ ladder }}
# ...
# > The least WCSS is at $K = 6$. Why not choose that?
# ...
# Every row would be its own cluster.
#
# Notes (2 min): The least WCSS falls with every extra cluster, all the way to zero, so it cannot choose K. Look at the size of each fall.

# %% [markdown] tags=["slide"]
# ## The elbow
#
# {{ plot.elbow(list(best), min_wcss, mark=2) }}
#
# One large fall, then small ones.
# ...
# The elbow is at $K = 2$.
#
# Notes (1 min): The elbow is the last K reached by a large fall, not the first K after it. It is a judgment, and is often less clear than this.

# %% [markdown]
# ## The silhouette
#
# WCSS scores a whole partition. The **silhouette** asks of each row: are you nearer to your own
# cluster than to the next one? It uses ordinary distances, **not squared**.
#
# - $a$ is the row's mean distance to the *other* rows of its own cluster.
# - $b$ is its mean distance to the rows of another cluster. If there are several, take the least.
#
# $$\text{silhouette width} = \frac{b - a}{\max(a, b)}$$
#
# A width near 1 means that the row is well inside its cluster. Near 0, it lies between two clusters.
# Below 0, it is nearer on average to another cluster's rows than to its own. A row that is alone in
# its cluster is given 0. Here is territory D, measured to E and F for $a$, and to A, B and C for $b$.

# %%
to_own = [sp.sqrt(d2(D, z)) for z in (E, F)]
to_other = [sp.sqrt(d2(D, z)) for z in (A, B, C)]
a, b = sum(to_own) / 2, sum(to_other) / 3
width = (b - a) / sp.Max(a, b)

# %% tags=["display"]
# Write out the working.
own = show.equation(rf"a = \frac{{{format_sum(to_own)}}}{{2}} \approx", float(a))
other = show.equation(rf"b = \frac{{{format_sum(to_other)}}}{{3}} \approx", float(b))
ratio = show.equation(r"\text{width} = \frac{b - a}{b} \approx", float(width))
own + other + ratio

# %% [markdown]
# The table checks that in numpy, and the picture gives every territory's width.

# %%
widths = rc.silhouette(Z_np, labels)

# %% tags=["display"]
# Set the exact values beside the decimals.
show.agree(
    {
        "$a$": (sp.together(a), widths.own[3]),
        "$b$": (sp.together(b), widths.neighbor[3]),
        "Width": (sp.together(width), widths.values[3]),
    }
)

# %% tags=["display"]
# Plot every territory's width.
silhouettes = plot.silhouettes(widths.values, labels, names)
silhouettes

# %% [markdown]
# D has the smallest width, as it is the territory nearest, on average, to the other cluster. The
# mean over all rows scores the partition. Unlike WCSS it does not improve automatically as $K$
# grows, so you can look for its highest value. (It has no value at $K = 1$, so it can never choose
# one cluster.) For our best partitions it is highest at $K = 2$, which agrees with the elbow.

# %%
means = {k: rc.silhouette(Z_np, best[k].labels).mean for k in range(2, 6)}

# %% tags=["display"]
# Show the mean width at each K.
by_k = show.table([means.values()], ["Mean width"], list(means), corner="$K$", decimals=2)
by_k

# %% [markdown]
# Two measures agree, but six rows are very few. Draw six rows from a single cloud with no groups, as
# spread out and as correlated as our territories, and see how well two clusters fit those.

# %%
samples = np.random.default_rng(0).multivariate_normal([0, 0], np.cov(Z_np.T), size=(300, 6))
by_chance = [rc.sums_of_squares(z, rc.kmeans(z, 2)).explained for z in samples]

# %% tags=["slide"]
as_good = sum(share >= sums.explained for share in by_chance)
assert 0.2 < as_good / len(samples) < 0.5 and max(means, key=means.get) == 2

# %% [markdown]
# In {{ as_good }} of the {{ len(samples) }} samples, BCSS / TSS is at least our {{ f"{sums.explained:.1%}" }}. So two
# is the best number for *summarizing* these six territories. It is no evidence that territories come
# in two kinds.

# %% [markdown] tags=["slide"]
# ## The silhouette of territory D
#
# Mean distance to E and F, then to A, B and C:
# {{ own }}
# ...
# {{ other }}
# ...
# {{ ratio }}
#
# Notes (3 min): These are distances, not squared distances. The row itself is left out of a. Divide by the larger of a and b, so that the width lies between minus one and one.

# %% [markdown] tags=["slide"]
# ## A width for every row
#
# {{ silhouettes }}
#
# Near 1: well inside.
#
# Near 0: in between.
# ...
# The mean is highest at $K = {{ max(means, key=means.get) }}$.
#
# Notes (2 min): D is the least settled. A negative width would mean that a row is nearer on average to another cluster. The mean width does not rise automatically with K. Six rows prove little: {{ as_good }} of {{ len(samples) }} samples of six from one cloud split in two at least as well as ours.

# %% [markdown]
# ## The trap: choosing K by the least WCSS
#
# The least WCSS falls with every extra cluster, whatever the data, until each row is its own
# cluster and WCSS is 0. A falling curve is therefore no evidence of groups.
#
# Compare three simulated portfolios of 400 drivers. The first has three real groups. The second is
# one round cloud. The third has no groups either, but its features have long tails, as insurance data
# often do. The pictures show each at $K = 3$, and then its WCSS at every $K$ up to 8.

# %%
rng = np.random.default_rng(2)
groups = np.array([[0, 0], [6, 0], [3, 5]])[rng.integers(3, size=400)]
raw_clouds = {
    "Three groups": groups + rng.normal(size=(400, 2)),
    "Round cloud": rng.normal(size=(400, 2)),
    "Long tails": rng.lognormal(size=(400, 2)),
}
clouds = {title: rc.Scale.fit(x).standardize(x) for title, x in raw_clouds.items()}
elbows = {title: rc.elbow(z, 8) for title, z in clouds.items()}

# %% tags=["display"]
# Plot each portfolio in three clusters.
each = [{"points": z, "labels": elbows[t].fits[3].labels, "title": t} for t, z in clouds.items()]
portfolios = plot.panels(*each, features=["Mileage (standardized)", "Braking (standardized)"])
portfolios

# %% tags=["display"]
# Plot each portfolio's WCSS against K.
curves = {title: elbow.wcss for title, elbow in elbows.items()}
two_elbows = plot.curves(range(1, 9), curves, xlabel="Number of clusters, K", ylabel="WCSS")
two_elbows

# %%
ks = range(2, 9)
scores = [[rc.silhouette(z, elbows[t].fits[k]).mean for k in ks] for t, z in clouds.items()]

# %% tags=["display"]
# Show the mean widths.
caption = "Their mean silhouette widths:"
mean_widths = show.table(
    np.transpose(scores), ks, list(clouds), corner="$K$", caption=caption, decimals=2
)
mean_widths

# %% tags=["slide"]
peaks = dict(zip(clouds, np.max(scores, axis=1), strict=True))
falls = {title: -np.diff(elbow.wcss) for title, elbow in elbows.items()}
bends = {title: fall[1] / fall[2] for title, fall in falls.items()}
logged = np.log(raw_clouds["Long tails"])
logged = rc.Scale.fit(logged).standardize(logged)
logged_peak = max(rc.silhouette(logged, rc.kmeans(logged, k)).mean for k in ks)
assert bends["Three groups"] > 10 > 4 > bends["Long tails"] > bends["Round cloud"]
assert peaks["Long tails"] > 0.55 and max(peaks["Round cloud"], logged_peak) < 0.4

# %% [markdown]
# Asked for three clusters, k-means cuts the round cloud into three slices, and they account for
# {{ f"{elbows['Round cloud'].explained[2]:.0%}" }} of its variation. Every curve is lowest at $K = 8$, the largest
# that we tried, and every curve bends. Only the three groups give a sharp corner, with almost nothing
# gained after it.
#
# The silhouette is more easily fooled. It peaks at ${{ f"{peaks['Three groups']:.2f}" }}$ for the real groups, but
# also reaches ${{ f"{peaks['Long tails']:.2f}" }}$ for the long tails, where k-means has only cut the large values off from
# the crowd. Take logarithms of those features, and the peak drops to ${{ f"{logged_peak:.2f}" }}$, like the round
# cloud's. **A high silhouette is no proof of groups.** Look at the plot too.
#
# Without clear groups, no $K$ is the true one, and you choose by purpose: clusters that are large
# enough to be credible, few enough to explain, found again in another sample, and useful on the
# validation rows of [lesson 6](06_clusters_as_predictors.ipynb).

# %% [markdown] tags=["slide"]
# ## K-means always obliges
#
# {{ portfolios }}
#
# > What will each portfolio's WCSS do as $K$ grows?
#
# Notes (2 min): Only the first portfolio has groups. The other two are cut into three because we asked for three. Have the room sketch the curves.

# %% [markdown] tags=["slide"]
# ## All fall. Only one has a sharp corner.
#
# {{ two_elbows }}
#
# A falling WCSS is no evidence of groups.
# ...
# With no elbow, choose $K$ by purpose.
#
# Notes (2 min): Without a clear corner, ask for clusters that are credible in size, explainable, stable, and useful on validation rows.

# %% [markdown] tags=["slide"]
# ## Does a high silhouette prove groups?
#
# {{ show.table([peaks.values()], ["Highest mean width"], list(peaks), decimals=2) }}
# ...
# No. Long tails score well with no groups at all.
# ...
# After taking logarithms, they score ${{ f"{logged_peak:.2f}" }}$.
#
# Notes (1 min): K-means cuts the large values off from the crowd, and the silhouette rewards that. Insurance data often have long tails, so plot the rows before you believe a score.

# %% [markdown]
# ## Reading R's output
#
# Exams often show you output from R and ask what it says. In R, our fit would be
# `kmeans(z, centers = 2, nstart = 25)`, and it prints like this.

# %% tags=["display"]
# Print the fit as R would.
printout = rc.printout(Z_np, labels, names=["frequency", "severity"], row_names=names)
printout

# %% [markdown]
# | In the printout | R's name for it | What it is | Here |
# |:--|:--|:--|:-:|
# | clusters of sizes | `size` | the rows in each cluster | 3 and 3 |
# | Cluster means | `centers` | the centers, in the units that R was given | ${{ show.tex(c1) }}$, ${{ show.tex(c2) }}$ |
# | Clustering vector | `cluster` | each row's cluster | {{ show.groups(labels, names) }} |
# | Within cluster sum of squares | `withinss` | one sum of squares for each cluster | ${{ W[0] / 2 }}$ and ${{ W[1] / 2 }}$ |
# | (not printed) | `tot.withinss` | their sum, the WCSS | ${{ within }}$ |
# | between_SS | `betweenss` | BCSS | ${{ between }}$ |
# | total_SS | `totss` | TSS | ${{ total }}$ |
#
# *Available components* only lists R's names for its results. Three cautions apply to the rest. R
# does not standardize for you, and these centers are standardized only because our input was: a
# negative frequency here means below the benchmark. The cluster numbers are arbitrary, and another
# run may swap them. And the percentage is not an accuracy: it reaches 100% as $K$ grows, for any
# data.
#
# The printout omits TSS, but you can recover it. WCSS is the share that is *not* between clusters:

# %%
share = round(sums.explained, 3)  # as printed
implied_total = sums.within / (1 - share)

# %% tags=["display"]
# Write out the working.
recovered = show.equation(
    r"\text{TSS} = \frac{\text{WCSS}}{1 - \text{BCSS}/\text{TSS}} \approx",
    rf"\frac{{{sums.within:.4f}}}{{1 - {share}}} \approx {implied_total:.1f}",
)
recovered

# %% [markdown] tags=["slide"]
# ## Reading R's output
#
# ```text
# {{ "\n".join(line for line in printout.split("Available")[0].splitlines() if line) }}
# ```
#
# Notes (3 min): Walk down it: sizes, centers in the units given to R, each row's cluster, one sum of squares a cluster, and between over total. The cluster numbers are arbitrary.

# %% [markdown] tags=["slide"]
# ## What the printout leaves out
#
# > It shows two sums of ${{ show.tex(W[0] / 2, 4) }}$, and {{ f"{share:.1%}" }}. What is the TSS?
# ...
# {{ recovered }}
#
# Notes (2 min): Add the two sums to get the WCSS. It is the share that is not between clusters. The percentage is not an accuracy, and rises with K for any data.

# %% [markdown]
# ## What to remember
#
# - TSS = WCSS + BCSS, and TSS does not depend on the clusters.
# - The total within-cluster variation, in its pairwise form, is twice the WCSS.
# - The least WCSS always falls as $K$ grows. Look for the elbow, not the minimum.
# - A silhouette width is $(b - a) / \max(a, b)$, from distances that are not squared.
# - Chance and long tails can imitate groups on both measures. The choice of $K$ is a judgment about what the clusters are for.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - TSS = WCSS + BCSS.
# - The pairwise form is twice the WCSS.
# - Look for the elbow, never the least WCSS.
# - A high silhouette does not prove groups.
# - Choosing $K$ is a judgment.
#
# Notes (1 min): Set the checks. Next time: a method that builds the clusters for every K at once.

# %%
practice("sums-of-squares")

# %%
practice("pairwise-variation")

# %%
practice("read-elbow")

# %%
practice("silhouette")

# %%
practice("read-printout")

# %%
practice("advise-segments")

# %% [markdown]
# ---
#
# Previous: [Starts and local optima](07_starts_and_local_optima.ipynb) · Next:
# [Hierarchical clustering](09_hierarchical_clustering.ipynb)
