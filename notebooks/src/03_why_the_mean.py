# %% [markdown]
# # Why the mean
#
# K-means puts each center at the mean of its rows. This lesson proves in two ways that no other
# point does as well, and then shows that the proof holds only because the distances are squared.
#
# Take cluster 1 from the last lesson: territories A, B and C, standardized to $(-1, -1)$, $(-1, 0)$
# and $(0, -1)$. We could put its center $c$ anywhere. **Which point makes the sum of squared
# distances least?** Begin by trying a few.

# %%
import numpy as np
import sympy as sp

from autograder import practice
from riskclust.display import explore, plot, show

# %%
A, B, C = rows = sp.Array([[-1, -1], [-1, 0], [0, -1]])
mean = (A + B + C) / 3
guesses = [sp.Array([0, 0]), A, (B + C) / 2, mean]

# %% tags=["display"]
# Plot the first two tries.
named = ["The origin", "Territory A", "Midway from B to C", "The mean"]
axes = ["Frequency (standardized)", "Severity (standardized)"]
views = [{"centers": [guesses[k]], "title": f"{named[k]} as the center"} for k in range(2)]
shared = {"labels": [0, 0, 0], "names": "ABC", "features": axes, "spokes": True}
spokes = plot.panels(*views, points=rows, center_names=["c"], **shared)
spokes


# %%
def d2(x, c):
    return (x[0] - c[0]) ** 2 + (x[1] - c[1]) ** 2


sums = [d2(A, c) + d2(B, c) + d2(C, c) for c in guesses]

# %% tags=["display"]
# Show each try's squared distances.
each = [[c, d2(A, c), d2(B, c), d2(C, c), total] for c, total in zip(guesses, sums, strict=True)]
tried = show.table(each, named, ["$c$", "$d^2$ of A", "$d^2$ of B", "$d^2$ of C", "Sum"])
tried

# %% [markdown]
# The mean wins, with ${{ each[-1][-1] }}$. But four tries prove nothing about the points we did not
# try, or about other clusters. For that we need algebra.

# %% [markdown] tags=["slide"]
# ## Where should the center go?
#
# > Which point makes the sum of the squared spokes least?
#
# {{ spokes }}
#
# Notes (1 min): These are territories A, B and C. The center could be any point at all. Ask for other candidates: one of the rows, or a midpoint.

# %% [markdown] tags=["slide"]
# ## Try a few
#
# {{ tried }}
# ...
# The mean wins here. Does it always?
#
# Notes (1 min): Four tries are not a proof. We will give two, one by algebra and one by calculus.

# %% [markdown]
# ## Proof 1: split the sum in two
#
# Let a cluster have $m$ rows $x_1, \dots, x_m$ with mean $\bar{x}$. The units do not matter here:
# the rows may be standardized or not. Write $\lVert x - c \rVert^2$ for the squared distance
# $d^2(x, c)$. We will show that for **any** point $c$,
#
# $$\sum_{i=1}^{m} \lVert x_i - c \rVert^2
# = \underbrace{\sum_{i=1}^{m} \lVert x_i - \bar{x} \rVert^2}_{\text{spread}}
# + \underbrace{m \, \lVert \bar{x} - c \rVert^2}_{\text{penalty}}.$$
#
# A squared distance is a sum with one term for each feature. So it is enough to prove this for one
# feature, and then add over the features. Until then, $x_i$, $\bar{x}$ and $c$ are plain numbers.
#
# We leave $m$ as a letter, so that the proof covers clusters of every size. It needs one fact only,
# the definition of the mean: the rows add up to $m\bar{x}$.

# %%
i, m = sp.symbols("i m", integer=True, positive=True)
x, x_bar, c = sp.IndexedBase("x"), sp.Symbol("xbar"), sp.Symbol("c")


def sum_over_rows(term, values=x, values_mean=x_bar):
    """The sum of a term over all m rows, simplified with the definition of the mean."""
    total = sp.factor_terms(sp.Sum(sp.expand(term), (i, 1, m)).expand()).doit()
    return total.subs(sp.Sum(values[i], (i, 1, m)), m * values_mean).factor()


# %% [markdown]
# **First, go by way of the mean.** The gap from $c$ to a row is the gap from the mean to the row,
# plus the gap from $c$ to the mean: $x_i - c = (x_i - \bar{x}) + (\bar{x} - c)$. Squaring gives
# three terms:
#
# $$(x_i - c)^2 = (x_i - \bar{x})^2 + \underbrace{2\,(x_i - \bar{x})(\bar{x} - c)}_{\text{cross term}}
# + (\bar{x} - c)^2.$$
#
# **Second, add over the rows.** In the cross term, the factor $2(\bar{x} - c)$ is the same for every
# row. What it multiplies is $\sum (x_i - \bar{x}) = m\bar{x} - m\bar{x}$, and that is zero: gaps
# above the mean cancel gaps below it. The last term does not depend on $i$, so it is added $m$ times.

# %%
cross_term = sum_over_rows(2 * (x[i] - x_bar) * (x_bar - c))
last_term = sum_over_rows((x_bar - c) ** 2)

# %% tags=["display"]
# Write out the two sums.
cross_sum = show.equation(r"\sum_{i=1}^{m} 2\,(x_i - \bar{x})(\bar{x} - c) =", cross_term)
cross_sum + show.equation(r"\sum_{i=1}^{m} (\bar{x} - c)^2 =", last_term)

# %% [markdown]
# The cross term vanishes, which leaves the spread and the penalty. (The order inside a square makes
# no difference.) As a check that owes nothing to our three terms, sympy expands the two sums of
# squares and subtracts them directly.

# %%
difference = sp.factor(sum_over_rows((x[i] - c) ** 2) - sum_over_rows((x[i] - x_bar) ** 2))

# %% tags=["display"]
# Write out the difference.
show.equation(r"\sum_{i=1}^{m} (x_i - c)^2 - \sum_{i=1}^{m} (x_i - \bar{x})^2 =", difference)

# %% [markdown]
# **Third, read the result.** Adding over the features turns each square into a squared distance, and
# gives the identity that we set out to prove. The spread does not depend on $c$. The penalty is zero
# when $c = \bar{x}$, and positive everywhere else. So the mean gives the least sum, and no other
# point equals it. ∎
#
# The identity also says exactly what each of our tries cost. The origin's squared distance to the mean
# is ${{ d2(mean, guesses[0]) }}$, so with three rows its penalty is ${{ 3 * d2(mean, guesses[0]) }}$.

# %% [markdown] tags=["slide"]
# ## Proof 1. Go by way of the mean
#
# Take one feature, $m$ rows, and any $c$.
#
# $$x_i - c = (x_i - \bar{x}) + (\bar{x} - c)$$
# ...
# $$(x_i - c)^2 = (x_i - \bar{x})^2 + 2\,(x_i - \bar{x})(\bar{x} - c) + (\bar{x} - c)^2$$
# ...
# > Add over the rows. What happens to the middle term?
#
# Notes (3 min): One feature is enough, since a squared distance is a sum over features. We add and subtract the mean, then square. Give the room a minute on the question.

# %% [markdown] tags=["slide"]
# ## The cross term vanishes
#
# $$\sum (x_i - \bar{x}) = m\bar{x} - m\bar{x} = {{ sum_over_rows(x[i] - x_bar) }}$$
# ...
# Add over the features, and write $\lVert x - c \rVert^2$ for $d^2$.
#
# $$\sum \lVert x_i - c \rVert^2 = \underbrace{\sum \lVert x_i - \bar{x} \rVert^2}_{\text{spread}} + \underbrace{m \, \lVert \bar{x} - c \rVert^2}_{\text{penalty}}$$
# ...
# The penalty is zero at $c = \bar{x}$, and positive elsewhere.
#
# Notes (3 min): Gaps above the mean cancel gaps below it. Adding over the features turns squares into squared distances. The spread does not involve c, so only the penalty is ours to choose.

# %%
spread = d2(A, mean) + d2(B, mean) + d2(C, mean)
penalties = [3 * d2(mean, point) for point in guesses]

# %% tags=["display"]
# Show each sum as spread and penalty.
split = [[spread, penalty, spread + penalty] for penalty in penalties]
show.table(split, named, ["Spread", "Penalty", "Spread + penalty"])

# %% [markdown]
# The last column repeats the sums in the first table. Measuring each distance directly in numpy
# gives them too.

# %%
rows_np = np.array(rows, dtype=float)
sums_np = [((rows_np - point) ** 2).sum() for point in np.array(guesses, dtype=float)]

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree({name: (split[k][-1], sums_np[k]) for k, name in enumerate(named)})

# %% [markdown]
# **Try it.** Move the proposed center $c$. The solid part of the bar, the spread, never changes.
# Can you make the striped part disappear?

# %% tags=["display"]
# Set up the sliders for the center.
mover = explore.center(rows, names="ABC", features=axes)
mover

# %% [markdown] tags=["slide"]
# ## Walk the center to the mean
#
# {{ [mover.view(across=mean[0] + step, up=mean[1] + step).picture for step in sp.Array([3, 2, 1, 0]) / 3] }}
#
# Notes (2 min): The solid part of the bar never changes. The striped penalty shrinks with the square of the distance to the mean, and is gone when we arrive.

# %% [markdown]
# ## Proof 2: calculus
#
# Again take one feature, now with standardized values $z_1, \dots, z_m$ and mean $\bar{z}$. If the
# center is at $a$, the sum of squares is
#
# $$g(a) = \sum_{i=1}^{m} (z_i - a)^2.$$
#
# Differentiate term by term. Each $(z_i - a)^2$ has derivative $-2(z_i - a)$. Add those up, find
# where the slope is zero, and differentiate once more.

# %%
z, z_bar, a = sp.IndexedBase("z"), sp.Symbol("zbar"), sp.Symbol("a")
slope = sum_over_rows(sp.diff((z[i] - a) ** 2, a), z, z_bar)
(stationary_point,) = sp.solve(slope, a)
curvature = sp.diff(slope, a)

# %% tags=["display"]
# Write out the derivatives.
first = show.equation(r"g'(a) = -2 \sum_{i=1}^{m} (z_i - a) =", slope)
zero = show.equation(r"g'(a) = 0 \quad \text{when} \quad a =", stationary_point)
second = show.equation("g''(a) =", curvature, "> 0")
first + zero + second

# %% [markdown]
# The slope is zero at the mean and nowhere else. The second derivative is positive everywhere, so
# $g$ is a parabola that opens upward, and the mean is its one lowest point. Each coordinate of the
# center affects only its own feature's terms, so the best center takes the mean of every feature. ∎
#
# Here is $g$ for the standardized frequencies of A, B and C.

# %%
g = sum((row[0] - a) ** 2 for row in rows)

# %% tags=["display"]
# Plot g.
grid, lowest = np.linspace(-2, 0.7), [(mean[0], g.subs(a, mean[0]), "the mean")]
labeled = {"xlabel": "Proposed center, a", "ylabel": "Sum of squares, g(a)", "marks": lowest}
parabola = plot.curves(grid, {"g": sp.lambdify(a, g)(grid)}, **labeled)
parabola

# %% [markdown] tags=["slide"]
# ## Proof 2. Differentiate
#
# {{ parabola }}
#
# Values $z_i$, and center $a$:
#
# $g(a) = \sum (z_i - a)^2$
# ...
# $g'(a) = {{ slope }}$
# ...
# Zero only at $a = {{ stationary_point }}$
# ...
# $g''(a) = {{ curvature }} > 0$: a minimum
#
# Notes (3 min): Each term has derivative minus 2 times z minus a, and the z values add to m times their mean. A zero slope alone could be a maximum, so do not skip the last line. Repeat for each feature.

# %% [markdown]
# ## What this means for k-means
#
# Recentering puts each center at the best place for its rows, so it cannot raise WCSS. Assigning
# moves a row only to a center that is at least as near, so that cannot raise WCSS either. This is why
# the WCSS in the last lesson never went up.
#
# Notice what has not been proved. The mean is the best center *for a given cluster*. That does not
# make the clusters themselves the best ones, as the local optimum ACDF ∣ BE showed.
#
# ## The trap: it is true only for squared distance
#
# Both proofs used the square. Take it away and the mean can lose. Suppose that five claims cost 2,
# 3, 4, 5 and 36 thousand dollars. Score a center in two ways: by its squared gaps, and by its
# **absolute** gaps $\lvert x_i - c \rvert$. Compare the mean with the **median**, the middle value.

# %%
claims = [2, 3, 4, 5, 36]
candidates = {"Mean": sp.Rational(sum(claims), 5), "Median": sorted(claims)[2]}
squares = sum((claim - c) ** 2 for claim in claims)
absolutes = sum(abs(claim - c) for claim in claims)

# %% tags=["display"]
# Show both sums at each candidate.
scores = np.array([[at, squares.subs(c, at), absolutes.subs(c, at)] for at in candidates.values()])
wins = (scores == scores.min(axis=0)) & [False, True, True]  # mark the lesser of each sum
headings = ["Center", "Sum of squared gaps", "Sum of absolute gaps"]
contest = show.table(scores, candidates, headings, mark=wins)
contest

# %% tags=["display"]
# Plot the sum of absolute gaps.
grid, (at_mean, at_median) = np.linspace(0, 16, 161), scores
marks = [(at_mean[0], at_mean[2], "mean"), (at_median[0], at_median[2], "median")]
labeled = {"xlabel": "Proposed center (thousands of dollars)", "ylabel": "Sum of absolute gaps"}
kinked = plot.curves(grid, {"five claims": sp.lambdify(c, absolutes)(grid)}, marks=marks, **labeled)
kinked

# %% tags=["slide"]
assert min(sums) == sums[-1] and at_mean[1] < at_median[1] and at_median[2] < at_mean[2]
assert np.mean(claims[:4]) == np.median(claims[:4])

# %% [markdown]
# Under absolute distance the median wins, by ${{ at_median[2] }}$ to ${{ at_mean[2] }}$. To see why,
# slide the center one unit to the right. You move one unit closer to every claim ahead of you, and one
# unit farther from every claim behind. That is a gain only while more claims lie ahead than behind,
# so it stops at the median. How *far* away the large claim is never enters into it.
#
# Squaring is different: the farther a row is, the harder it pulls. That is why one claim of 36 drags
# the mean above the other four, and why k-means is sensitive to extreme rows. Without that claim, the
# mean and the median are both ${{ float(np.mean(claims[:4])) }}$. The choice between them matters when
# values are skewed, as claim sizes are.
#
# So the distance and the center come as a pair. Squared Euclidean distance goes with the mean.
# Absolute gaps, added over the features (**Manhattan distance**), go with the median of each
# feature, and that method is called **k-medians**. Even for plain Euclidean distance, unsquared,
# the mean is not in general the best center: with one feature, that distance is the absolute gap.

# %% [markdown] tags=["slide"]
# ## Take away the square
#
# Five claims: ${{ ", ".join(map(str, claims)) }}$.
#
# > Does the mean also make the sum of absolute gaps least?
# ...
# {{ contest }}
#
# Notes (2 min): Let them compute both absolute sums. Each center wins its own contest: the mean for squares, the median for absolute gaps.

# %% [markdown] tags=["slide"]
# ## Absolute gaps lead to the median
#
# {{ kinked }}
#
# Moving right helps while more claims lie ahead than behind.
# ...
# With squares, far rows pull harder.
#
# Notes (2 min): The slope is the number of claims behind minus the number ahead. The size of the large claim never matters. Under squares it does, which is why k-means is sensitive to extreme rows.

# %% [markdown]
# ## What to remember
#
# - The sum of squares about any $c$ is the spread about the mean, plus
#   $m\,\lVert \bar{x} - c \rVert^2$. The cross term vanishes because gaps from the mean add to zero.
# - By calculus, $g'(a) = 0$ at the mean and $g''(a) = 2m > 0$.
# - So recentering never raises WCSS.
# - All of this needs squared Euclidean distance. Under absolute distance the median wins.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Sum of squares = spread + $m\,\lVert \bar{x} - c \rVert^2$.
# - $g'(a) = 0$ at the mean, and $g''(a) = 2m > 0$.
# - So recentering never raises WCSS.
# - Without the square, the mean need not be best.
#
# Notes (1 min): The mean is best for a given cluster. That does not make the clusters the best ones. Set the two checks.

# %%
practice("best-center")

# %%
practice("median-center")

# %% [markdown]
# ---
#
# Previous: [K-means by hand](02_kmeans_by_hand.ipynb) · Next:
# [New profiles and ties](04_new_profiles_and_ties.ipynb)
