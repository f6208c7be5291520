# %% [markdown]
# # New profiles and ties
#
# Once clusters are fitted, a new row joins the one with the nearest center. This lesson places a new
# territory, shows two ways to misplace one, and settles what to do when two centers are equally near.
#
# The insurer from [lesson 2](02_kmeans_by_hand.ipynb) takes on a seventh territory, G. It has 4
# claims per 100 policy-years and a severity of 10,000 dollars. **Which cluster does G
# belong to?**

# %%
import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import explore, plot, show

# %% [markdown]
# ## What a fit leaves behind
#
# To use a fit you need only two things: the reference values that its rows were standardized with,
# and its centers, which are in standardized units.
# The six original rows can be put away.

# %%
mean, sd = sp.Array([4, 10]), sp.Array([2, 5])
c1, c2 = centers = sp.Array([[-2, -2], [4, 2]]) / 3

# %% tags=["display"]
# Show the reference values and the centers.
units = ["Frequency (per 100 policy-years)", "Severity (thousands of dollars)"]
the_fit = show.table({"Mean": mean, "SD": sd, "$c_1$": c1, "$c_2$": c2}, units)
the_fit

# %% [markdown] tags=["slide"]
# ## A seventh territory
#
# G has frequency 4 and severity 10,000 dollars.
#
# {{ the_fit }}
#
# > The centers are standardized. Which one does G join?
#
# Notes (2 min): A fit is its reference values and its centers. We no longer need the six rows. Ask what must happen to the 10,000 before anything else.

# %% [markdown]
# ## The calculation
#
# **Step 1. Match the units.** The fit measures severity in thousands of dollars, so 10,000 dollars
# goes in as 10.
#
# **Step 2. Standardize with the fit's own means and SDs.**


# %%
def standardize(x):
    return sp.Array([(x[j] - mean[j]) / sd[j] for j in range(2)])


G = sp.Array([4, sp.Rational(10_000, 1000)])
z = standardize(G)

# %% tags=["display"]
# Write out the working.
z_of_g = show.equation(r"z = \left(\frac{4 - 4}{2},\ \frac{10 - 10}{5}\right) =", z)
z_of_g

# %% [markdown]
# G is exactly at the benchmark on both features.
#
# **Step 3. Measure to each center, and take the nearest.**


# %%
def d2(z, c):
    return (z[0] - c[0]) ** 2 + (z[1] - c[1]) ** 2


distances = [d2(z, c1), d2(z, c2)]

# %% tags=["display"]
# Write out the two squared distances.
to_1 = show.equation(r"d^2(z, c_1) = (0 + \tfrac{2}{3})^2 + (0 + \tfrac{2}{3})^2 =", distances[0])
to_2 = show.equation(r"d^2(z, c_2) = (0 - \tfrac{4}{3})^2 + (0 - \tfrac{2}{3})^2 =", distances[1])
to_1 + to_2

# %% tags=["display"]
# Plot G among the six territories.
six = [[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]]
axes = ["Frequency (standardized)", "Severity (standardized)"]
scene = {"names": "ABCDEF", "features": axes, "boundaries": True}
g_plot = plot.clusters(six, [0, 0, 0, 1, 1, 1], centers, new=z, new_name="G", **scene)
g_plot

# %% [markdown]
# Since ${{ distances[0] }} < {{ distances[1] }}$, **G joins cluster 1**, with the territories of
# lower frequency and severity. That does not make G a low-risk territory. It is an average one, and
# it lies farther from $c_1$ than A, B or C does. "Nearest" means only nearer than the other centers.
# Every row has a nearest center, however strange the row, so look at the distance as well as the
# label.
#
# ## The same in numpy
#
# The library calls this step `predict`. Its decimals agree with our fractions.

# %%
scale = rc.Scale(mean=[4, 10], sd=[2, 5])
Z = scale.standardize(np.array([[2.0, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]]))
fit = rc.kmeans(Z, labels=[0, 0, 0, 1, 1, 1])
z_np = scale.standardize(np.array([4.0, 10.0]))
distances_np = rc.sq_distances(z_np, fit.centers)
(label,) = fit.predict([z_np])

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "Standardized G": (z, z_np),
        "$d^2$ to each center": (distances, distances_np),
        "Cluster": (distances.index(min(distances)) + 1, label + 1),
    }
)

# %% [markdown] tags=["slide"]
# ## Standardize, then measure
#
# {{ z_of_g }}
# ...
# {{ to_1 }}
# ...
# {{ to_2 }}
#
# Notes (3 min): Severity goes in as 10, since the fit is in thousands. We use the fit's means and SDs and no others. Let the room do the last line.

# %% [markdown] tags=["slide"]
# ## G joins cluster 1
#
# {{ g_plot }}
#
# ${{ distances[0] }} < {{ distances[1] }}$
# ...
# > Does $c_1$ move now?
# ...
# No. **Assigning is not refitting.**
#
# Notes (2 min): G is an average territory and a fringe member of cluster 1. If centers moved with each arrival, a label would depend on who came before.

# %% [markdown]
# ## Assigning is not refitting
#
# G received a label, and nothing else changed. The centers stay where they were. To **refit** is to
# run k-means again with G among the rows, and it gives a different model.

# %%
refit = rc.kmeans(rc.exact([*Z, z]), centers=centers)

# %% tags=["display"]
# Show the centers before and after.
show.table(
    {"After assigning G": centers, "After refitting with G": refit.centers}, ["$c_1$", "$c_2$"]
)

# %% [markdown]
# Refitting moves $c_1$, and the boundary with it. If that happened at every arrival, a territory's
# label would depend on which others had come before it. So refit on purpose, perhaps once a year, and
# keep the centers fixed in between.
#
# ## The trap: leaving the fit's scale
#
# ### Measuring in original units
#
# The centers have been reported in original units, so why not measure to them directly and skip the
# standardizing? For G, that shortcut happens to give the right cluster. Now try it on territory H,
# with frequency 2 and severity 13.

# %%
H = sp.Array([2, 13])
original = [sp.Array([mean[j] + sd[j] * c[j] for j in range(2)]) for c in centers]
correct = [[d2(standardize(x), c) for c in centers] for x in (G, H)]
shortcut = [[d2(x, c) for c in original] for x in (G, H)]

# %% [markdown]
# Standardized, H is at ${{ show.tex(standardize(H)) }}$. The shortcut leaves it at
# ${{ show.tex(H) }}$, and measures to ${{ show.tex(original[0]) }}$ and ${{ show.tex(original[1]) }}$.

# %% tags=["display"]
# Show the squared distances both ways.
ways = {
    "G, standardized": correct[0],
    "G, original units": shortcut[0],
    "H, standardized": correct[1],
    "H, original units": shortcut[1],
}
to_centers = ["$d^2$ to $c_1$", "$d^2$ to $c_2$"]
show.table(list(ways.values()), ways, to_centers, decimals=2, mark="least")

# %% tags=["display"]
# Plot H on both scales.
left = {"centers": centers, "new": standardize(H), "features": axes, "title": "On the fit's scale"}
right = {"centers": original, "new": H, "features": units, "title": "The shortcut"}
two_rulers = plot.panels(left, right, points=[], new_name="H", boundaries=True)
two_rulers

# %% [markdown]
# H belongs to cluster 1, and the shortcut sends it to cluster 2. In original units severity has the
# larger gaps, so H's high severity outweighs its low frequency. The two panels use different rulers,
# and the clusters were built with the first.
#
# ### Standardizing a new batch by itself
#
# The second way to go wrong looks more respectable. Three new territories arrive together, and
# someone standardizes them with *their own* mean and SD.

# %%
batch = rc.exact([[7, 14], [8, 16], [9, 18]])
by_fit = scale.standardize(batch)
batch_scale = rc.Scale.fit(batch)
by_batch = batch_scale.standardize(batch)
nearest_by_fit, nearest_by_batch = rc.nearest(by_fit, centers), rc.nearest(by_batch, centers)

# %% tags=["display"]
# Show the nearest center on each scale.
outcome = {
    "Frequency, severity": batch,
    "$z$ on the fit's scale": by_fit,
    "Correct cluster": nearest_by_fit.labels + 1,
    "$z$ on the batch's scale": by_batch,
    "Cluster given": nearest_by_batch.labels + 1,
}
rescaled = show.table(outcome)
rescaled

# %% tags=["slide"]
assert max(d2(row, c1) for row in six[:3]) < distances[0] < distances[1]
assert [row.index(min(row)) for row in correct + shortcut] == [0, 0, 0, 1]
assert list(nearest_by_fit.labels) == [1, 1, 1] and list(nearest_by_batch.labels) == [0, 0, 1]

# %% [markdown]
# All three lie beyond $c_2$ on both features. But their own means are ${{ show.tex(batch_scale.mean) }}$
# and their SDs ${{ show.tex(batch_scale.sd) }}$. Any batch averages zero on its own scale, so these
# three now look low, average and high, and two of them land in the wrong cluster. **A new row is
# always standardized with the reference values of the fit.**

# %% [markdown] tags=["slide"]
# ## Can we skip the standardizing?
#
# > H is at $(2,\ 13)$. Why not measure in original units?
# ...
# {{ two_rulers }}
#
# Notes (2 min): For G the shortcut happens to work. For H it gives the wrong cluster, because severity has the larger numbers. Use the ruler that built the clusters.

# %% [markdown] tags=["slide"]
# ## Can a new batch use its own mean and SD?
#
# {{ rescaled }}
# ...
# No. Always use the reference values of the fit.
#
# Notes (2 min): All three are high on both features. On their own scale they must average zero, so two land in the low cluster. No software will warn you.

# %% [markdown]
# ## Ties
#
# Can a row be equally near to both centers?
#
# **Try it.** The star starts at G. Raise its severity one stop at a time, and watch the two squared
# distances approach each other. What happens at 12.5? Can you find another such place?

# %% tags=["display"]
# Set up the sliders for the new territory.
stops = {"Frequency": np.arange(1, 8.5, 0.5), "Severity": np.arange(5, 17.5, 0.5)}
mover = explore.profile(G, centers, scale, stops, features=axes)
mover

# %%
tie_point = standardize([4, sp.Rational("12.5")])
tie_distances = [d2(tie_point, c) for c in centers]

# %% [markdown]
# Here is the working for a territory with frequency 4 and severity 12.5, which standardizes to
# ${{ show.tex(tie_point) }}$.

# %% tags=["display"]
# Show the working.
terms = [(tie_point - c).applyfunc(lambda gap: gap**2) for c in centers]
working = {"Gaps": [tie_point - c for c in centers], "Squared gaps": terms, "$d^2$": tie_distances}
show.table(working, ["To $c_1$", "To $c_2$"])

# %% [markdown]
# Both squared distances are ${{ d2(tie_point, c1) }}$. This is a **tie**, and more decimal places will not
# break it. To find every tie, take a general point with standardized frequency $u$ and severity $v$,
# and subtract one squared distance from the other. The squares of $u$ and $v$ cancel.

# %%
u, v = sp.symbols("u v")
difference = sp.expand(d2([u, v], c1) - d2([u, v], c2))
(boundary,) = sp.solve(difference, v)

# %% tags=["display"]
# Write out the boundary.
subtracted = show.equation(r"d^2 \text{ to } c_1 - d^2 \text{ to } c_2 =", difference)
subtracted + show.equation(r"\text{This is 0 when} \quad v =", boundary)

# %% [markdown]
# That is the straight boundary in the pictures. It passes midway between the centers, at right angles
# to the line that joins them.
#
# On the boundary, distance has said all that it can. To name one center without comment would claim
# something that the numbers do not show. A full answer has two parts: **say that there is a tie, and
# state the rule that breaks it.** Any of these rules will do, if it is fixed beforehand and applied to
# everyone.
#
# - Take the lowest-numbered center. This is simple and repeatable, though the numbering is arbitrary.
#   The course's library uses this rule, and reports the tie.
# - Leave a row that already has a cluster where it is.
# - Refer the case to an underwriter.
#
# A row *near* the boundary deserves the same caution. Its label could change with one more claim.

# %% [markdown] tags=["slide"]
# ## Raise the severity of G
#
# {{ [mover.view(up=rc.exact(severity)).picture for severity in (10, 11.5, 12.5, 14)] }}
#
# Notes (2 min): The severities are 10, 11.5, 12.5 and 14. Stop at the third picture and ask which cluster the star is in.

# %% [markdown] tags=["slide"]
# ## A tie needs a stated rule
#
# Severity 12.5 gives $z = {{ show.tex(tie_point) }}$. Find $d^2$ to $c_1$ and to $c_2$:
#
# $${{ terms[0][0] }} + {{ terms[0][1] }} = {{ d2(tie_point, c1) }} \qquad {{ terms[1][0] }} + {{ terms[1][1] }} = {{ d2(tie_point, c2) }}$$
#
# > Which cluster?
# ...
# Distance cannot decide. **Report the tie, and state the rule.**
#
# Notes (2 min): Collect rules from the room: lowest number, stay where you are, refer to an underwriter. Any will do if it is fixed in advance. Naming one center with no comment is wrong.

# %% [markdown]
# ## Decimals can hide a tie
#
# A computer normally stores a number in binary, to about 16 significant digits. Such a number is called
# a **float**. Most decimals, 9.2 among them, have no exact binary form, so they are rounded very
# slightly.
#
# Recall the driver in [lesson 1](01_scale_and_distance.ipynb), at $(9.2, 6.6)$, who in original
# units was exactly as far from $(6, 3)$ as from $(14, 7)$. Here is that calculation in fractions
# and in floats, printed to 17 digits.

# %%
driver, typical = [9.2, 6.6], [[6, 3], [14, 7]]
in_fractions = [d2(rc.exact(driver), c) for c in typical]
in_floats = [d2(driver, c) for c in typical]

# %% tags=["display"]
# Show every digit.
digits = {"Exact": in_fractions, "In floats": [f"${value!r}$" for value in in_floats]}
hidden = show.table(digits, to_centers)
hidden

# %% [markdown]
# A program that simply takes the smaller float announces center 1, and never mentions a tie. Rounding
# error in the last digits has made the decision. The cure is to treat distances as equal when they
# differ by no more than rounding could explain, as the course's library does. It still picks center
# 1, but by its stated rule, and it reports the tie.

# %%
float_label = np.argmin(in_floats)
near = rc.nearest(driver, typical)

# %% tags=["display"]
# Show both verdicts.
verdicts = [[float_label + 1, in_floats[0] == in_floats[1]], [near.labels[0] + 1, near.tied[0]]]
show.table(verdicts, ["Take the smaller float", "Allow for rounding"], ["Center", "Tie noticed"])

# %% tags=["slide"]
assert tie_distances[0] == tie_distances[1] and in_fractions[0] == in_fractions[1]
assert in_floats[0] < in_floats[1] and near.tied[0]

# %% [markdown]
# Rounding by hand does the same damage, and can also make a tie appear where there is none. When two
# distances are close, go back to fractions.

# %% [markdown] tags=["slide"]
# ## Decimals can hide a tie
#
# The driver at $(9.2,\ 6.6)$, and centers $(6,\ 3)$ and $(14,\ 7)$.
#
# > What does a computer get?
# ...
# {{ hidden }}
#
# Notes (2 min): This is the exact tie from lesson 1. In binary, 9.2 and 6.6 are rounded, so a naive program picks center 1 and reports no tie. Compare with a tolerance, or use fractions.

# %% [markdown]
# ## What to remember
#
# - To place a new row: match the units, standardize with the fit's means and SDs, and take the least
#   $d^2$.
# - Assigning does not move the centers.
# - Do not measure in original units after a standardized fit, or give a new batch its own scale.
# - When distances are equal, report the tie and state the rule.
# - Floats can hide a true tie.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Standardize a new row with the **fit's** means and SDs.
# - Take the least $d^2$. The centers do not move.
# - Report a tie, and state the rule.
# - Floats can hide a tie.
#
# Notes (1 min): Set the checks at the end of the notebook. Next time: what a center does and does not tell us.

# %%
practice("nearer-center")

# %%
practice("assign-record")

# %%
practice("tie")

# %% [markdown]
# ### More practice

# %%
practice("find-boundary")

# %% [markdown]
# ### The lesson's example
#
# Now place territory G yourself, without looking back.

# %%
practice("new-profile")

# %% [markdown]
# ---
#
# Previous: [Why the mean](03_why_the_mean.ipynb) · Next:
# [What a center says](05_what_a_center_says.ipynb)
