# %% [markdown]
# # Starts and local optima
#
# K-means always stops, but where it stops depends on where it began. This lesson shows a run that
# gets stuck, explains why no run can go uphill, and compares the ways of finding a better start.
#
# Two analysts cluster the six territories of [lesson 2](02_kmeans_by_hand.ipynb). They use the same
# scaling and the same $K = 2$, neither makes a mistake, and they report different clusters. **How
# can both be right, and whose answer should you use?**

# %%
from itertools import permutations

import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import plot, show

# %%
Z = sp.Array([[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]])  # already standardized
first, second = [0, 0, 0, 1, 1, 1], [0, 1, 0, 0, 1, 0]  # Python counts clusters from 0

# %% tags=["display"]
# Plot the two analysts' clusters.
names = "ABCDEF"
axes = ["Frequency (standardized)", "Severity (standardized)"]
reports = [
    {"labels": first, "title": "First analyst"},
    {"labels": second, "title": "Second analyst"},
]
question = plot.panels(*reports, points=Z, names=names, features=axes)
question

# %% [markdown] tags=["slide"]
# ## Same data, same K, no mistakes
#
# {{ question }}
#
# > Could k-means really stop at the partition on the right?
#
# Notes (2 min): Take a vote. It looks impossible, with A and F together, though some will remember it from lesson 2. We will test it by hand.

# %% [markdown]
# ## A run that is stuck
#
# The second analyst started from ACDF ∣ BE. Lesson 2 said that a run stops there, and now we check
# it by hand. First the centers, from the standardized rows in the picture:

# %%
A, B, C, D, E, F = Z
c1, c2 = (A + C + D + F) / 4, (B + E) / 2

# %% tags=["display"]
# Write out the two means.
center_1 = show.equation(r"c_1 = \frac{", A, "+", C, "+", D, "+", F, "}{4} =", c1)
center_2 = show.equation(r"c_2 = \frac{", B, "+", E, "}{2} =", c2)
center_1 + center_2

# %% [markdown]
# Then every territory's squared distance to each center, with a check mark on the smaller.


# %%
def d2(z, c):
    return (z[0] - c[0]) ** 2 + (z[1] - c[1]) ** 2


distances = [[d2(z, c1), d2(z, c2)] for z in Z]

# %% tags=["display"]
# Show the twelve squared distances.
headings = ["$d^2$ to $c_1$ (ACDF)", "$d^2$ to $c_2$ (BE)"]
show.table(distances, names, headings, corner="Territory", mark="least")

# %% [markdown]
# A, C, D and F are nearer to $c_1$. B and E are nearer to $c_2$. No territory moves, and none is
# tied, so the run has converged. Its WCSS is the sum of the checked entries.

# %%
local_wcss = sum(min(pair) for pair in distances)

# %% tags=["display"]
# Write out the sum.
terms = " + ".join(show.tex(min(pair)) for pair in distances)
total = show.steps(r"\text{WCSS}", terms, local_wcss)
total

# %% [markdown]
# The same run in numpy:

# %%
Z_np = np.array(Z, dtype=float)
local_fit = rc.kmeans(Z_np, labels=second)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "Center": ([c1, c2], local_fit.centers),
        "Clusters of A to F": ([d.index(min(d)) + 1 for d in distances], local_fit.labels + 1),
        "WCSS": (local_wcss, local_fit.wcss),
    }
)

# %% tags=["display"]
# Plot the run that is stuck.
trapped = plot.clusters(
    Z, second, [c1, c2], names=names, features=axes, boundaries=True, spokes=True
)
trapped

# %% [markdown]
# The territories form a slanting band, and the boundary runs along it instead of across it. Every
# row is on its own center's side, so assigning changes nothing. Every center is the mean of its
# rows, so recentering changes nothing. This is a **local optimum**.
#
# Both analysts ran the method correctly. Use the first one's answer, because its WCSS is less:
# ${{ rc.wcss(rc.exact(Z), first) }}$ against ${{ local_wcss }}$.

# %% [markdown] tags=["slide"]
# ## Centers of ACDF ∣ BE
#
# {{ center_1 }}
# ...
# {{ center_2 }}
# ...
# > Which territory do you expect to move?
#
# Notes (2 min): Collect guesses; A and F are the usual ones. Give the room one territory each to measure against both centers.

# %% tags=["slide"]
nearer = [[d == min(pair) for d in pair] for pair in distances]
across = show.table(np.transpose(distances), headings, names, mark=np.transpose(nearer))

# %% [markdown] tags=["slide"]
# ## None moves
#
# {{ across }}
#
# Notes (2 min): Each check mark is in the cluster where the row began, and there are no ties. By the rules of the algorithm, we have finished.

# %% [markdown] tags=["slide"]
# ## A local optimum
#
# {{ trapped }}
#
# Neither step changes anything.
# ...
# $\text{WCSS} = {{ local_wcss }}$
# ...
# ABC ∣ DEF scores ${{ rc.wcss(rc.exact(Z), first) }}$.
#
# Notes (2 min): The boundary runs along the data and not across it. Between two correct runs on the same rows, scale and K, prefer the smaller WCSS.

# %% [markdown]
# ## Why WCSS never rises
#
# Each step holds one thing still and makes the best possible choice of the other.
#
# - **Assigning** holds the centers still. A row changes cluster only for a center that is at least
#   as near, so no row's term in the WCSS can grow.
# - **Recentering** holds the clusters still. The mean gives a cluster its least sum of squares, as
#   [lesson 3](03_why_the_mean.ipynb) proved, so no cluster's sum can grow.
#
# Here is the WCSS after each step of a run that starts from ABCDE ∣ F, at
# ${{ rc.wcss(rc.exact(Z), [0, 0, 0, 0, 0, 1]) }}$. After assigning, it is still measured to the old centers.

# %%
start = [0, 0, 0, 0, 0, 1]
run = list(rc.lloyd(rc.exact(Z), labels=start))

# %% tags=["display"]
# Show the WCSS after each step.
scores = [[show.groups(state.labels, names), state.assigned_wcss, state.wcss] for state in run]
columns = ["Clusters", "WCSS after assigning", "WCSS after recentering"]
descent = show.table(scores, [state.iteration for state in run], columns, corner="Iteration")
descent

# %% tags=["display"]
# Plot the same figures.
heights = [rc.wcss(rc.exact(Z), start)] + [value for row in scores for value in row[1:]]
downhill = plot.curves(
    np.arange(len(heights)) / 2, {"WCSS": heights}, xlabel="Iterations completed", ylabel="WCSS"
)
downhill

# %% [markdown]
# The same fact shows that a run must stop. Whenever recentering moves a center, WCSS falls, so the
# run can never come back to an earlier partition, and there are only so many partitions to visit.
#
# It also shows why a run gets stuck. It will not take a step uphill, even when that is the way to a
# deeper valley.

# %% [markdown] tags=["slide"]
# ## Can WCSS ever rise?
#
# > Can assigning raise it? Can recentering?
# ...
# **Assign:** no row goes to a farther center.
# ...
# **Recenter:** the mean has the least sum of squares.
# ...
# So WCSS never rises, and the run must stop.
#
# Notes (3 min): Each step holds one thing still and makes the best choice of the other. There are finitely many partitions, and a falling WCSS cannot return to one.

# %% [markdown] tags=["slide"]
# ## Downhill at every step
#
# {{ downhill }}
#
# From ABCDE ∣ F, with WCSS ${{ heights[0] }}$.
# ...
# It ends at ${{ heights[-1] }}$.
#
# Notes (1 min): The half marks are assignments and the whole marks are recenterings. The flat end is the iteration that finds nothing to move.

# %% [markdown]
# ## A cluster can lose all its rows
#
# Start from ADE ∣ BCF, and something odd happens at once.

# %%
c_ADE = (A + D + E) / 3
c_BCF = (B + C + F) / 3

# %% tags=["display"]
# Write out the two means.
twin_1 = show.equation(r"c_1 = \frac{", A, "+", D, "+", E, "}{3} =", c_ADE)
twin_2 = show.equation(r"c_2 = \frac{", B, "+", C, "+", F, "}{3} =", c_BCF)
twins = twin_1 + twin_2
twins

# %% [markdown]
# The two centers are the same point, so every territory is tied. Our rule for a tie is to take the
# lowest-numbered center. So all six go to cluster 1, and cluster 2 is left **empty**. It has no mean, and
# the algorithm as we have stated it cannot go on. An empty cluster can also arise with no tie, when
# every row is nearer to some other center.
#
# Software needs a rule for this, and programs differ. Ours gives the empty cluster the row that is
# farthest from its own center. That row's term falls to zero, so WCSS still cannot rise. Here is
# each territory's squared distance to the shared center.

# %%
to_center = [d2(z, c_ADE) for z in Z]
refilled_run = list(rc.lloyd(rc.exact(Z), labels=[0, 1, 1, 0, 0, 1]))

# %% tags=["display"]
# Show the squared distances.
show.table([to_center], ["$d^2$ to the center"], list(names))

# %% [markdown]
# F is the farthest, so the first iteration ends with {{ show.groups(refilled_run[0].labels, names) }}.
# From there the run is the one that we have just followed.

# %% tags=["display"]
# Plot each iteration.
plot.iterations(Z, refilled_run, names=names, features=axes)

# %% [markdown] tags=["slide"]
# ## Start from ADE ∣ BCF
#
# {{ twins }}
# ...
# > Where does each territory go?
# ...
# All six tie, and join cluster 1. Cluster 2 is **empty**.
#
# Notes (2 min): An empty cluster has no mean, so software needs a rule. It can also happen with no tie, when every row is nearer to some other center.

# %% [markdown] tags=["slide"]
# ## Give it the farthest row
#
# {{ [plot.iterations(Z, [state], names=names, features=axes) for state in refilled_run] }}
#
# Notes (2 min): F is farthest from the shared center, so it becomes cluster 2. Before each click, ask which territory crosses next: E, then D.

# %% [markdown]
# ## Restarts
#
# The usual cure for a bad start is to try many. Each new run from a fresh random start is a
# **restart**, and you keep the run with the least WCSS. How much does that help? Six rows are few
# enough to start from *every* partition and count where the runs end.

# %%
end_wcss = {k: [rc.kmeans(rc.exact(Z), labels=p).wcss for p in rc.partitions(6, k)] for k in (2, 3)}

# %% tags=["display"]
# Show how many runs end at each WCSS.
tally = [[k, wcss, end_wcss[k].count(wcss)] for k in end_wcss for wcss in sorted(set(end_wcss[k]))]
counted = ["$K$", "WCSS at the end", "Starts that end there"]
show.table(tally, columns=counted)

# %% [markdown]
# With $K = 2$ the second analyst was unlucky: hers is the only one of {{ len(end_wcss[2]) }} starting
# partitions that fails. With $K = 3$, only {{ end_wcss[3].count(min(end_wcss[3])) }} of
# the {{ len(end_wcss[3]) }} starts reach ${{ min(end_wcss[3]) }}$. If each random start misses the best
# WCSS with probability $q$, then $r$ independent starts all miss it with probability $q^r$. Here are
# those chances for $K = 3$.

# %%
q = 1 - sp.Rational(end_wcss[3].count(min(end_wcss[3])), len(end_wcss[3]))
all_miss = {r: q**r for r in (1, 2, 5, 10)}
from_rows = [rc.kmeans(Z_np, centers=rows).wcss for rows in permutations(Z_np, 3)]

# %% tags=["display"]
# Show the chances as percentages.
percents = [f"{float(100 * chance):.2g}%" for chance in all_miss.values()]
chances = show.table([percents], ["All miss"], list(all_miss), corner="Starts, $r$")
show.equation("q =", q) + chances

# %% tags=["slide"]
q_from_rows = sp.Rational(sum(wcss > min(from_rows) + 1e-9 for wcss in from_rows), len(from_rows))
assert q_from_rows < q / 2 and end_wcss[2].count(min(end_wcss[2])) == len(end_wcss[2]) - 1

# %% [markdown]
# That $q$ is for a start from a random partition, and it depends on the kind of start. Put the three
# centers on three random rows instead, and it falls to ${{ q_from_rows }}$.
#
# Restarts make a miss unlikely. They never make it impossible, and with real data you do not know
# $q$. The course's library, in `rc.kmeans`, uses 25 starts unless you say otherwise. R's `kmeans` uses
# **one**, with $K$ random rows as its centers, unless you set its `nstart`. To get the same random
# starts each time, fix the **seed**, the number that sets the random draws going. That makes a result repeatable, and
# no better.

# %% [markdown] tags=["slide"]
# ## Start from every partition
#
# {{ show.table(np.transpose(tally), counted) }}
# ...
# With $K = 3$, {{ str(len(end_wcss[3]) - end_wcss[3].count(min(end_wcss[3]))) }} starts of {{ str(len(end_wcss[3])) }} get stuck.
#
# Notes (2 min): With two clusters only one start fails. With three, nearly a third of them do. Starts from three random rows fail less often here, {{ str(q_from_rows.p) }} time in {{ str(q_from_rows.q) }}.

# %% [markdown] tags=["slide"]
# ## Restart, and keep the least WCSS
#
# With $K = 3$, one random partition misses with probability $q = {{ q }}$.
# ...
# > What is the chance that five starts all miss?
# ...
# {{ chances }}
#
# Notes (2 min): It is q to the fifth power. Unlikely is not impossible. R uses one start unless nstart is set.

# %% [markdown]
# ## Better starts: k-means++
#
# A start tends to be bad when two of its centers fall in the same natural group. **K-means++** picks
# starting centers that are likely to be far apart.
#
# 1. Pick one row at random as the first center.
# 2. Find each row's squared distance to the nearest center picked so far.
# 3. Pick the next center at random, with probability proportional to that squared distance.
# 4. Repeat from step 2 until there are $K$ centers, then run Lloyd's algorithm as usual.
#
# Suppose that the first pick is A.

# %%
to_A = [d2(z, A) for z in Z]
probability = [value / sum(to_A) for value in to_A]

# %% tags=["display"]
# Show each territory's chance.
picks = show.table([to_A, probability], ["$d^2$ to A", "Chance of being next"], list(names))
picks

# %% [markdown]
# The squared distances add up to {{ sum(to_A) }}. The second center comes from the far group, D, E
# or F, with probability ${{ sum(probability[3:]) }}$. Picking evenly among the other five rows would
# give only $\frac{3}{5}$.

# %%
to_A_np = ((Z_np - Z_np[0]) ** 2).sum(axis=1)
probability_np = to_A_np / to_A_np.sum()

# %% tags=["display"]
# Set the fraction beside the decimal.
show.agree({"Chance of D, E or F": (sum(probability[3:]), probability_np[3:].sum())})

# %% [markdown]
# `rc.kmeans` uses a common refinement, called **greedy** k-means++: at step 3 it draws a few
# candidates, and keeps the one that lowers the WCSS most. Why not simply take the farthest row every
# time? We will try that at the end of the lesson.

# %% [markdown] tags=["slide"]
# ## K-means++: spread the start out
#
# The first center is A. Pick the next in proportion to $d^2$.
# ...
# {{ picks }}
# ...
# D, E or F is picked with probability ${{ sum(probability[3:]) }}$.
#
# Notes (3 min): The squared distances add up to 28. An even pick would reach the far group three times in five. It stays random, so that restarts differ and an outlier does not always win.

# %% [markdown]
# ## Proving that a partition is best
#
# No number of restarts proves that a result is the global minimum. For that, every partition has to
# be accounted for. With six rows we can list them all. Here are the best five.

# %%
all_partitions = sorted((rc.wcss(rc.exact(Z), p), list(p)) for p in rc.partitions(6, 2))

# %% tags=["display"]
# Show the best five.
best_five = [[show.groups(p, names), wcss] for wcss, p in all_partitions[:5]]
show.table(best_five, columns=["Partition", "WCSS"])

# %% [markdown]
# So {{ best_five[0][0] }} is the best of all {{ len(all_partitions) }}, and nothing ties with it.
# The library's `rc.optimum` gives such a proof for up to 15 rows and refuses more, because the count grows so
# fast. There are $2^{n-1} - 1$ ways to split $n$ rows in two, which for 30 rows is already
# ${{ 2**29 - 1 }}$. For our six, the library agrees with the list.

# %%
best = rc.optimum(Z_np, 2)

# %% tags=["display"]
# Set the list's result beside the library's.
show.agree(
    {
        "Partitions": (len(all_partitions), best.searched),
        "Least WCSS": (all_partitions[0][0], best.wcss),
    }
)

# %% [markdown] tags=["slide"]
# ## The proof: try all {{ len(all_partitions) }}
#
# {{ show.table([[wcss for _, wcss in best_five]], ["WCSS"], [name for name, _ in best_five]) }}
# ...
# No other partition beats {{ best_five[0][0] }}, or ties with it.
#
# Notes (2 min): These are the best five. Thirty rows have over 500 million splits into two, so on real data we report the best that we found, and never call it the best there is.

# %% [markdown]
# ## The trap: more iterations for a bad start
#
# R's `kmeans` has two settings that are easy to confuse.
#
# | In R | In `rc.kmeans` | It controls | Raise it when |
# |:--|:--|:--|:--|
# | `nstart` | `restarts` | how many random starts are tried | different runs give different answers |
# | `iter.max` | `max_iter` | how many iterations one run may take | a run stops before it has converged |
#
# Below are the homes of 300 simulated policyholders in six towns. Both features are miles on a map,
# so we do not standardize: a mile north should count the same as a mile east. We make 25 starts as R
# does, each from six random rows, and give every one up to 1,000 iterations. The pictures show the
# median run, by WCSS, and the best.

# %%
rng = np.random.default_rng(3)
towns = np.array([[0, 0], [4, 16], [18, 3], [22, 19], [38, 0], [40, 15]])
homes = towns.repeat(50, axis=0) + rng.normal(0, 2, size=(300, 2))
starts = [rng.choice(homes, 6, replace=False) for _ in range(25)]
runs = [rc.kmeans(homes, centers=start, max_iter=1000) for start in starts]
runs.sort(key=lambda run: run.wcss)

# %% tags=["display"]
# Plot the median run and the best.
fits = {"Median run": runs[12], "Best run": runs[0]}
each = [
    {"labels": fit.labels, "centers": fit.centers, "title": f"{title}: WCSS {fit.wcss:,.0f}"}
    for title, fit in fits.items()
]
maps = plot.panels(*each, points=homes, features=["East (miles)", "North (miles)"])
maps

# %% tags=["slide"]
near_best = 1.001 * runs[0].wcss
success_count = sum(run.wcss < near_best for run in runs)
max_iterations = max(run.iterations for run in runs)
assert min(runs[0].sizes) > 45 and success_count < 13
assert sorted(runs[12].sizes)[2:] == [50, 50, 50, 100]

# %% [markdown]
# Only {{ success_count }} of the 25 runs found the six towns. The median run split one town and joined two
# others, and its WCSS is {{ f"{runs[12].wcss / runs[0].wcss:.1f}" }} times the best. More iterations
# could not help, for every run had converged within {{ max_iterations }}.
#
# Better starts do help. The table gives 100 runs to each of four ways of starting, and counts those
# that end with one center in each town. Then it adds three remote farms to the 300 homes, and tries again.


# %% tags=["display"]
# Run each kind of start, without the farms and with them.
def choose_start(rows, rule, seed):
    rng = np.random.default_rng(seed)
    if rule == "Greedy k-means++":
        return rows[rc.kmeans_plus_plus(rows, 6, seed=seed)]
    centers = [rng.choice(rows)]
    while len(centers) < 6:
        gaps = rc.sq_distances(rows, centers).min(axis=1)
        odds = {"Random rows": gaps > 0, "K-means++": gaps, "Farthest row": gaps == gaps.max()}[
            rule
        ]
        centers.append(rng.choice(rows, p=odds / odds.sum()))
    return centers


def count_successes(rows, rule):
    fits = (rc.kmeans(rows, centers=choose_start(rows, rule, seed)) for seed in range(100))
    return sum(len(set(fit.predict(towns))) == 6 for fit in fits)


with_farms = np.vstack([homes, [[-15, 35], [60, 35], [55, -20]]])
rules = ["Random rows", "Farthest row", "K-means++", "Greedy k-means++"]
successes = [[count_successes(rows, rule) for rows in (homes, with_farms)] for rule in rules]
contest = show.table(successes, rules, ["Homes only", "With 3 farms"], corner="Start")
contest

# %% tags=["slide"]
at_random, farthest, plain, greedy = np.array(successes)
assert farthest.tolist() == [100, 0] and (at_random < plain).all() and (plain < greedy).all()
assert greedy.min() > 80 and plain[1] < 70

# %% [markdown]
# On tidy data the simplest rule is unbeaten: taking the farthest row finds the towns every time. But
# three outliers ruin it, for it spends its centers on them. K-means++ is a compromise between that rule
# and random rows. It too is drawn to outliers, and the greedy form much less so. No start is safe
# enough to use only once.
#
# One more thing to know if you check these numbers in R. By default it uses the Hartigan–Wong
# algorithm, which also asks whether moving a single row *and recentering* would lower the WCSS.
# That is a stronger test. In ACDF ∣ BE, moving A gives ABE ∣ CDF and a WCSS of
# ${{ rc.wcss(rc.exact(Z), [1, 1, 0, 0, 1, 0]) }} \approx {{ show.tex(rc.wcss(rc.exact(Z), [1, 1, 0, 0, 1, 0]), 2) }}$,
# below ${{ show.tex(local_wcss, 2) }}$, so R escapes from it. With `algorithm = "Lloyd"` it stays
# stuck as we did. Hartigan–Wong has local optima of its own, and needs restarts too.

# %% [markdown] tags=["slide"]
# ## Would more iterations help?
#
# > 25 random starts, 1,000 iterations each. Do all find the towns?
# ...
# {{ maps }}
#
# Notes (3 min): Only {{ success_count }} do. Every run converged within {{ max_iterations }} iterations, so raising iter.max changes nothing. The median run split one town and joined two others. Raise nstart for a bad optimum, and iter.max only for a run that has not converged.

# %% [markdown] tags=["slide"]
# ## Why not take the farthest row?
#
# Runs, of 100, that find the six towns:
#
# {{ contest }}
# ...
# Three outliers ruin the simplest rule.
#
# Notes (2 min): On tidy data the farthest row never fails. Add three remote farms and it spends its centers on them. K-means++ is a compromise. Its greedy form draws a few candidates and keeps the best. Restart in any case.

# %% [markdown]
# ## What to remember
#
# - WCSS never rises, so a run always converges, to a local optimum that need not be the best.
# - Between runs on the same rows, scale and $K$, keep the one with the least WCSS.
# - Restarts and k-means++ make a bad result less likely. They do not prove that a result is best.
# - More iterations cannot help a run that has converged.
# - An empty cluster, like a tie, needs a stated rule.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - WCSS never rises, so every run stops.
# - It stops at a local optimum.
# - Restart, and keep the least WCSS.
# - More iterations cannot free a converged run.
#
# Notes (1 min): Set the checks. Next time: we have taken K as given, and WCSS alone cannot choose it.

# %%
practice("local-optimum")

# %%
practice("kmeans-plus-plus")

# %%
practice("empty-cluster")

# %%
practice("starts-statements")

# %% [markdown]
# ---
#
# Previous: [Clusters as predictors](06_clusters_as_predictors.ipynb) · Next:
# [Choosing K and reading output](08_choosing_k.ipynb)
