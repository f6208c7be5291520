# %% [markdown]
# # Hierarchical clustering
#
# Hierarchical clustering builds a tree of clusters, for every $K$ at once. This lesson grows one by
# hand, reads it as a picture and as R prints it, and ends with cautions for any clustering.
#
# Five new territories, P to T, are described by one feature: claim frequency. With a single feature
# scaling cannot change the clusters, and the distance between two territories is just the gap.
# **Which belong together, if nobody has told us how many clusters to make?**

# %%
from itertools import permutations

import numpy as np
import sympy as sp

import riskclust as rc
from autograder import practice
from riskclust.display import plot, show

# %%
frequency = dict(zip("PQRST", sp.Array([2, 5, 9, 14, 20]), strict=True))
x = list(frequency.values())

# %% tags=["display"]
# Plot the five frequencies.
names = "PQRST"
question = plot.bars(
    names, {"Frequency": x}, xlabel="Territory", ylabel="Claims per 100 policy-years"
)
question

# %% [markdown] tags=["slide"]
# ## Five territories, and no K
#
# {{ question }}
#
# > Which two would you join first?
# ...
# > And then?
#
# Notes (2 min): Everyone says P and Q. The second answer divides the room: does R join P and Q, or does it join S? It depends on what the distance to a cluster means.

# %% [markdown]
# ## Merge the closest pair, and repeat
#
# 1. Begin with each row as a cluster of its own.
# 2. Merge the two clusters that are closest. Record their distance as the **height** of the merge.
# 3. Repeat until one cluster is left. With $n$ rows that takes $n - 1$ merges.
#
# This is called **agglomerative**, or bottom-up, clustering. A merge is never undone. (The rarer
# **divisive** kind starts from one cluster, and splits.)
#
# We know the distance between two rows. Step 2 needs the distance between two *clusters*, and the
# rule for that is the **linkage**. Four are in common use. (Exams often say **dissimilarity** for
# distance.)
#
# | Linkage | The distance between two clusters is |
# |:--|:--|
# | **Single** | the *smallest* distance from a row of one to a row of the other |
# | **Complete** | the *largest* such distance |
# | **Average** | the *mean* of all such distances |
# | **Centroid** | the distance between the two centers |
#
# These are ordinary distances, **not squared**. Squaring did not change which center was nearest in
# k-means, but here it would change every height, and it can change which clusters have the least
# average.

# %% [markdown] tags=["slide"]
# ## Merge the closest pair, and repeat
#
# **Agglomerative:** every row starts as its own cluster.
# ...
# Merge the two closest. Their distance is the **height**.
# ...
# Stop when one cluster is left.
# ...
# > How far apart are two *clusters*?
#
# Notes (2 min): Let the room invent answers. They usually find the nearest pair, the average and the centers; prompt for the farthest pair. The rule is called the linkage.

# %% [markdown]
# ## The four linkages by hand
#
# The four are easiest to tell apart with two features, so return for a moment to the six
# standardized territories. How far is ABC from DEF? There are nine distances from a row of one to a
# row of the other.


# %%
def d(u, v):
    return sp.sqrt((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2)


Z = sp.Array([[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]])
A, B, C, D, E, F = Z
pair_distances = sp.Matrix([[d(u, v) for v in (D, E, F)] for u in (A, B, C)])

# %% tags=["display"]
# Show the nine distances.
nine = show.table(pair_distances, "ABC", list("DEF"), corner="Distance")
nine

# %%
c1, c2 = (A + B + C) / 3, (D + E + F) / 3
by_linkage = {
    "single": min(pair_distances),
    "complete": max(pair_distances),
    "average": sum(pair_distances) / 9,
    "centroid": d(c1, c2),
}

# %% tags=["display"]
# Show the four linkages.
values = [[sp.together(value), float(value)] for value in by_linkage.values()]
show.table(values, map(str.title, by_linkage), ["Exact", "Decimal"], corner="Linkage")

# %% [markdown]
# Single linkage took the smallest of the nine, complete the largest, and average their mean. For
# centroid linkage, the centers are ${{ show.tex(c1) }}$ and ${{ show.tex(c2) }}$. Notice that the
# distance between the means is not the mean of the distances.

# %% tags=["display"]
# Plot the distances that each linkage uses.
drawn = {"Single": [[C, D]], "Complete": [[A, F]], "Centroid": [[c1, c2]]}
drawn["Average"] = [[u, v] for u in (A, B, C) for v in (D, E, F)]
alt = "Lines between clusters ABC and DEF. Single joins C to D, complete joins A to F, centroid joins the two centers, and average uses all nine pairs."
view = {"names": "ABCDEF", "features": ["Frequency (standardized)", "Severity (standardized)"]}
each = [{"title": title, "centers": [c1, c2] if title == "Centroid" else None} for title in drawn]
linkages = plot.panels(*each, points=Z, labels=[0, 0, 0, 1, 1, 1], alt=alt, **view)
for axes, lines in zip(linkages.axes, drawn.values(), strict=True):
    axes.plot(*np.array(lines, dtype=float).T, color=plot.INK, linewidth=1.2)
linkages

# %% tags=["slide"]
one_by_one = []
for title, lines in drawn.items():
    heading = f"{title} linkage: {float(by_linkage[title.lower()]):.2f}"
    centers = [c1, c2] if title == "Centroid" else None
    one_by_one.append(plot.clusters(Z, [0, 0, 0, 1, 1, 1], centers, title=heading, **view))
    one_by_one[-1].axes[0].plot(*np.array(lines, dtype=float).T, color=plot.INK, linewidth=1.4)

# %% [markdown] tags=["slide"]
# ## How far is ABC from DEF?
#
# {{ nine }}
# ...
# > Which one number would you use?
#
# Notes (2 min): These are the six standardized territories, and the entries are distances, not squared. Check one: C to D is one across and one up.

# %% [markdown] tags=["slide"]
# ## Four linkages
#
# {{ one_by_one }}
#
# Notes (3 min): Single takes the nearest pair, complete the farthest, centroid the two centers, and average all nine pairs. The distance between the means is not the mean of the distances.

# %% [markdown]
# ## Growing a tree
#
# Back to P, Q, R, S and T. We will use complete linkage. Each table below gives, for every two
# clusters, the largest gap between a territory of one and a territory of the other. A check mark
# shows the closest pair.


# %%
def complete(one, other):
    return max(abs(frequency[i] - frequency[j]) for i in one for j in other)


# %% tags=["display"]
# Show the distances between the five.
def tabulate_distances(*clusters):
    cells = [[complete(u, v) if u < v else None for v in clusters[1:]] for u in clusters[:-1]]
    least = min(cell for row in cells for cell in row if cell)
    marks = [[cell == least for cell in row] for row in cells]
    return show.table(cells, clusters[:-1], clusters[1:], corner="Distance", mark=marks)


tabulate_distances("P", "Q", "R", "S", "T")

# %% [markdown]
# **Merge 1.** P and Q are closest, so they merge at height {{ complete("P", "Q") }}. Now measure the
# new cluster against the rest. From PQ to R, the two distances are {{ complete("P", "R") }} and
# {{ complete("Q", "R") }}, and complete linkage takes the larger.

# %% tags=["display"]
# Show the distances after one merge.
tabulate_distances("PQ", "R", "S", "T")

# %% [markdown]
# **Merge 2.** R and S merge at height {{ complete("R", "S") }}. Single linkage would have gone the
# other way here. It puts PQ only {{ complete("Q", "R") }} from R, and would have merged those.

# %% tags=["display"]
# Show the distances after two merges.
tabulate_distances("PQ", "RS", "T")

# %% [markdown]
# **Merge 3.** RS and T merge at height {{ complete("RS", "T") }}.
#
# **Merge 4.** Only PQ and RST are left. Their farthest pair is P and T, so they merge at height
# {{ complete("PQ", "RST") }}.
#
# In numpy, `rc.linkage` makes the same merges. Its last merge on the six territories also checks our
# four linkages.

# %%
heights = [complete("P", "Q"), complete("R", "S"), complete("RS", "T"), complete("PQ", "RST")]
x_np, Z_np = np.array(x, dtype=float), np.array(Z, dtype=float)
tree = rc.linkage(x_np, "complete")
by_linkage_np = {method: rc.linkage(Z_np, method).heights[-1] for method in by_linkage}

# %% tags=["display"]
# Set the exact values beside the decimals.
last = {f"ABC to DEF, {m}": (by_linkage[m], by_linkage_np[m]) for m in by_linkage}
show.agree({"Heights for P to T": (heights, tree.heights), **last})

# %% [markdown] tags=["slide"]
# ## Complete linkage: merge 1
#
# {{ tabulate_distances("P", "Q", "R", "S", "T") }}
# ...
# P and Q merge at height {{ heights[0] }}.
# ...
# > How far is PQ from R?
#
# Notes (2 min): Back to the five territories on one feature. From R the distances are 7 to P and 4 to Q, and complete linkage takes the larger.

# %% [markdown] tags=["slide"]
# ## Merge 2
#
# {{ tabulate_distances("PQ", "R", "S", "T") }}
# ...
# R and S merge at height {{ heights[1] }}.
# ...
# > What would single linkage have merged?
# ...
# PQ and R.
#
# Notes (2 min): Single linkage puts PQ only 4 from R, and would merge those. This is where the two trees part.

# %% [markdown] tags=["slide"]
# ## Merges 3 and 4
#
# {{ tabulate_distances("PQ", "RS", "T") }}
# ...
# RS and T merge at height {{ heights[2] }}.
# ...
# PQ and RST merge at height {{ heights[3] }}.
#
# Notes (2 min): Five rows take four merges. The last height is the distance from P to T, the farthest pair of all.

# %% [markdown]
# ## Reading a dendrogram
#
# A **dendrogram** draws the merges. Each row is a **leaf** at the bottom, and each horizontal bar
# joins two clusters at the height of their merge.
#
# To get clusters, **cut** the tree with a horizontal line. Every branch that the line crosses is one
# cluster.

# %% tags=["display"]
# Plot the tree and a cut.
cut = 8
dendrogram = plot.dendrogram(tree.matrix, names, cut=cut, title="Complete linkage")
dendrogram

# %% [markdown]
# The cut at height {{ cut }} crosses three branches, and gives
# {{ show.groups(tree.cut(height=cut), names) }}. Any cut between {{ heights[1] }} and
# {{ heights[2] }} gives the same three. A cut between {{ heights[2] }} and {{ heights[3] }} gives
# {{ show.groups(tree.cut(2), names) }}. A long stretch with no merge is, like an elbow, a natural
# place to cut.
#
# The clusters from a lower cut always fit inside those from a higher one. They are **nested**, which
# is what *hierarchical* means.

# %% [markdown] tags=["slide"]
# ## Cut the dendrogram
#
# {{ dendrogram }}
#
# > Which clusters does a cut at {{ cut }} give?
# ...
# {{ show.groups(tree.cut(height=cut), names) }}
#
# Notes (2 min): Each bar is one merge, at its height. Count the branches that the line crosses. Then raise the line to 14 and ask again.

# %% [markdown]
# ## The trap: neighbors on the page
#
# In that dendrogram Q stands next to T. Are they alike? They are {{ complete("Q", "T") }} apart,
# the second largest distance in the table.
#
# At each merge, either branch may be drawn on the left. The two pictures below are **the same
# tree**, and there are $2^{n-1} = {{ 2 ** (len(names) - 1) }}$ ways to draw it.

# %% tags=["display"]
# Plot the same tree in two orders.
flipped = tree.matrix.copy()
flipped[2, :2] = flipped[2, 1::-1]  # swap the two branches of the third merge
alt = "One tree drawn twice, with its leaves in the order P Q T R S and then P Q R S T."
with plot.canvas(alt, columns=2, size=(8.4, 3.8)) as same_tree:
    for axes, matrix in zip(same_tree.axes, [tree.matrix, flipped], strict=True):
        plot.draw_dendrogram(axes, matrix, names)
same_tree

# %% [markdown]
# Left-to-right order means nothing. To compare two leaves, go up from each until their branches
# meet, and read the **height**. Q and T do not meet until the very top.

# %% [markdown] tags=["slide"]
# ## Q is next to T. Are they alike?
#
# {{ same_tree }}
# ...
# One tree, drawn twice. Read the **height**, never the order.
#
# Notes (2 min): Q and T are 15 apart, and meet only at the top. The tree can turn at every merge like a hanging mobile, so five leaves can be drawn in 16 orders.

# %% [markdown]
# ## The linkage changes the answer
#
# Here are P to T under all four linkages, each cut into two clusters. Try the average-linkage
# heights on paper first.

# %%
trees = {method: rc.linkage(rc.exact(x), method) for method in by_linkage}

# %% tags=["display"]
# Show each tree's heights and clusters.
found = [[t.heights, show.groups(t.cut(2), names)] for t in trees.values()]
show.table(found, map(str.title, trees), ["Heights", "Two clusters"], corner="Linkage")

# %% tags=["display"]
# Plot two of the trees.
alt = "Single linkage adds R, S and T to PQ one at a time. Complete linkage joins PQ to RST."
with plot.canvas(alt, columns=2, size=(8.4, 3.8)) as two_trees:
    for axes, method in zip(two_trees.axes, ["single", "complete"], strict=True):
        plot.draw_dendrogram(axes, trees[method].matrix, names)
        axes.set_title(f"{method.title()} linkage")
two_trees

# %% [markdown]
# For average linkage, always go back to the rows. Its third merge joins PQ to RS at
# $(7 + 12 + 4 + 9)/4 = {{ trees["average"].heights[2] }}$, and its last joins PQRS to T at
# $(18 + 15 + 11 + 6)/4 = {{ trees["average"].heights[3] }}$.
#
# Single linkage needs only one close pair, so it tends to add rows one at a time to a long,
# trailing cluster. This is called **chaining**. It lets single linkage follow a shape like the ring
# in [lesson 5](05_what_a_center_says.ipynb), but a few stray rows can bridge two real groups.
# Complete linkage tends to give more compact, better balanced clusters, and average linkage lies
# between the two. Complete and average are the usual choices. (Average and centroid linkage agree here only because these clusters lie side by
# side on one line.)
#
# Centroid linkage has a flaw of its own. Merging moves a center, and it can move it *toward* a
# third cluster. Take three rows at $(0, 0)$, $(10, 0)$ and $(5, 9)$.

# %%
u, v, w = sp.Array([[0, 0], [10, 0], [5, 9]])
first, second = d(u, v), d((u + v) / 2, w)
triangle = rc.linkage([[0.0, 0], [10, 0], [5, 9]], "centroid")

# %% [markdown]
# The first two merge at height {{ first }}, since the third is
# ${{ d(u, w) }} \approx {{ show.tex(d(u, w), 1) }}$ from each. But their center,
# ${{ show.tex((u + v) / 2) }}$, is only {{ second }} from it. The second merge is *lower* than the
# first. This is an **inversion**, and it makes a dendrogram hard to read or to cut. The other three
# linkages never produce one. In numpy, the two heights are the same as ours.

# %% tags=["display"]
# Set the exact heights beside the decimals.
show.agree(
    {
        "Height of merge 1": (first, triangle.heights[0]),
        "Height of merge 2": (second, triangle.heights[1]),
    }
)

# %% [markdown] tags=["slide"]
# ## The linkage changes the answer
#
# {{ two_trees }}
# ...
# Single linkage **chains**: it adds one row at a time.
#
# Notes (2 min): Cut each into two. Single leaves T alone; complete gives PQ and RST. Complete and average are the usual choices, because their clusters tend to be better balanced than single linkage's.

# %% [markdown] tags=["slide"]
# ## Centroid linkage can invert
#
# Rows at ${{ show.tex(u) }}$, ${{ show.tex(v) }}$ and ${{ show.tex(w) }}$.
# ...
# The first two merge at height {{ first }}.
# ...
# > How far is their center from the third row?
# ...
# Only {{ second }}: the second merge is **below** the first.
#
# Notes (2 min): Sketch the triangle. The new center is at 5, 0, directly under the third row. Single, complete and average linkage never invert.

# %% [markdown]
# ## A tree from points in the plane
#
# An exam may give you coordinates in place of distances. Then the first job is to make the table. Here
# are five insured warehouses, J to N, in miles east and north of a depot.

# %%
sites = sp.Array([[1, 1], [5, 6], [1, 3], [8, 2], [8, 6]])
miles = sp.Matrix([[d(u, v) for v in sites] for u in sites])

# %% tags=["display"]
# Plot the warehouses.
compass = ["East (miles)", "North (miles)"]
site_map = plot.clusters(sites, names="JKLMN", features=compass)
site_map

# %% tags=["display"]
# Show the distance between each pair.
roots = [[rf"$\sqrt{{{value**2}}}$" for value in row] for row in miles.tolist()]
upper = [[roots[i][j] if i < j else None for j in range(1, 5)] for i in range(4)]
ten = show.table(upper, "JKLM", list("KLMN"), corner="Miles")
ten

# %% [markdown]
# From J at $(1, 1)$ to K at $(5, 6)$, for example, is $\sqrt{4^2 + 5^2} = {{ miles[0, 1] }}$. From here on
# only the table is needed. With complete linkage:
#
# 1. J and L are closest, and merge at height {{ miles[0, 2] }}.
# 2. K and N merge at height {{ miles[1, 4] }}.
# 3. M is {{ miles[1, 3] }} from KN, and $\sqrt{ {{ miles[0, 3] ** 2 }} }$ from JL. The two pairs are ${{ miles[0, 4] }}$ apart.
#    So M joins KN, at height {{ miles[1, 3] }}.
# 4. JL and KMN merge at the distance of their farthest pair, J and N, which is ${{ miles[0, 4] }}$.
#
# Single and complete linkage only *compare* distances, so you can leave each one under its root sign
# until you need a height. Average linkage adds them, and needs the decimals. The table checks our
# four heights in numpy.

# %%
site_heights = [miles[0, 2], miles[1, 4], max(miles[3, 1], miles[3, 4]), max(miles)]
hc = rc.linkage(np.array(sites, dtype=float), "complete")

# %% tags=["display"]
# Set the exact heights beside the decimals.
show.agree({"Heights": (site_heights, hc.heights)})

# %% [markdown] tags=["slide"]
# ## A tree from points
#
# {{ site_map }}
#
# Five warehouses, and complete linkage.
#
# > What do we need before the first merge?
# ...
# The ten distances.
#
# Notes (2 min): Do J to K aloud: four across and five up. Share out the other nine.

# %% [markdown] tags=["slide"]
# ## Then use only the table
#
# {{ ten }}
#
# > What are the four heights?
# ...
# ${{ site_heights }}$
#
# Notes (3 min): J joins L, K joins N, and M joins KN at the larger of 5 and 4. Single and complete linkage only compare distances, so the roots can wait.

# %% [markdown]
# ## Reading R's output
#
# In R, that tree is `hc <- hclust(dist(x), method = "complete")`. Here `dist` makes the table of
# Euclidean distances, and does not standardize. Complete linkage is the default. `plot(hc)` draws the
# dendrogram, and the same facts can be printed.

# %% tags=["display"]
# Print the tree as R would.
session = rc.tree_printout(hc, k=2, row_names="JKLMN")
session

# %% [markdown]
# | In the output | How to read it |
# |:--|:--|
# | `merge` | One line a merge. A **negative** number is a single observation, by its place in the data, and a **positive** one is the cluster made on that earlier line. So `-4 2` joins the fourth warehouse, M, to the cluster of line 2, KN. |
# | `height` | The height of each merge, in the same order. |
# | `cutree` | Each observation's cluster, in the order of the data and not of the leaves. J and L are in cluster 1, and the rest in cluster 2. |
#
# `cutree(hc, h = 4)` cuts at a height instead. Two merges lie below 4, and each leaves one cluster
# fewer, so it gives $5 - 2 = {{ hc.cut(height=4).max() + 1 }}$ clusters. Wrapped in `table()`, a cut prints
# the size of each cluster.

# %% [markdown] tags=["slide"]
# ## R's hclust and cutree
#
# ```text
# {{ str(session) }}
# ```
#
# Notes (3 min): Ask what line 3 joins. A negative number is an observation and a positive one is an earlier line, so it joins M, the fourth warehouse, to KN. cutree lists clusters in the order of the data. Then ask how many clusters a cut at height 4 gives: three.

# %% [markdown]
# ## Correlation distance
#
# A tree needs only a table of dissimilarities, and they need not be Euclidean. Here are the claims of
# three territories in each quarter of a year. **Which is more like U: V or W?**

# %%
U, V, W = quarters = sp.Array([[6, 3, 2, 5], [24, 12, 8, 20], [3, 5, 6, 2]])

# %% tags=["display"]
# Plot the claims by quarter.
by_territory = dict(zip("UVW", quarters, strict=True))
seasons = plot.curves(range(1, 5), by_territory, xlabel="Quarter", ylabel="Claims")
seasons

# %% [markdown]
# In size, W is. But U and V have the same *pattern*, high in winter and low in summer, and V is just
# four times as large. To compare patterns, use the **correlation** $r$ between two rows. Subtract each
# row's own mean from its values, and call the two lists of gaps $a$ and $b$. Then
#
# $$r = \frac{\sum_j a_j b_j}{\sqrt{\sum_j a_j^2 \, \sum_j b_j^2}}.$$
#
# The **correlation distance** is $1 - r$. It is 0 for the same pattern, 1 for uncorrelated ones, and 2
# for opposite ones.


# %%
def center_row(row):
    return sp.Matrix([value - sum(row) / len(row) for value in row])


def r(one, other):
    a, b = center_row(one), center_row(other)
    return a.dot(b) / sp.sqrt(a.dot(a) * b.dot(b))


by_pattern = [1 - r(U, V), 1 - r(U, W)]
by_size = [sp.Matrix(U - V).norm(), sp.Matrix(U - W).norm()]
by_pattern_np = rc.correlation_distances(np.array(quarters, dtype=float))[0, 1:]

# %% [markdown]
# U is ${{ show.tex(U) }}$ and W is ${{ show.tex(W) }}$.
# Both have mean {{ sum(U) / 4 }}, so their gaps are ${{ center_row(U) }}$ and ${{ center_row(W) }}$. That gives
# $r = {{ center_row(U).dot(center_row(W)) }} / \sqrt{ {{ center_row(U).dot(center_row(U)) }} \times {{ center_row(W).dot(center_row(W)) }} } = {{ float(r(U, W)) }}$.
# V, at ${{ show.tex(V) }}$, has four times U's gaps, and so $r = {{ r(U, V) }}$. Here are both kinds of
# distance, with a check mark on the nearer territory.

# %% tags=["display"]
# Show both kinds of distance, and set the fractions beside the decimals.
kinds = ["Euclidean", "Correlation"]
unlike = show.table([by_size, by_pattern], kinds, ["U to V", "U to W"], decimals=1, mark="least")
unlike + show.agree({"$1 - r$": (by_pattern, by_pattern_np)})

# %% [markdown]
# Euclidean distance would merge U with W first, and correlation distance U with V. Use the first to
# group territories by how busy they are, and the second by *when* they are busy. Notice that this
# correlation is between two rows, across the features. It needs at least three features to be useful,
# since with two it can only be 1 or $-1$.

# %% [markdown] tags=["slide"]
# ## Which is more like U?
#
# {{ seasons }}
#
# > V or W?
# ...
# In size, W. In **pattern**, V.
#
# Notes (2 min): V is four times U in every quarter. Ask which answer suits planning the claims staff's holidays, and which suits deciding how many to hire.

# %% [markdown] tags=["slide"]
# ## Correlation distance is 1 − r
#
# With $a$ and $b$ the two rows' gaps from their own means,
#
# $$r = \frac{\sum a_j b_j}{\sqrt{\sum a_j^2 \, \sum b_j^2}}$$
# ...
# {{ unlike }}
#
# Notes (3 min): The correlation is between two rows, across the features. For U and W the products add to minus 9, and each sum of squares is 10. The distance runs from 0, for the same pattern, to 2, for opposite ones.

# %% [markdown]
# ## Against k-means
#
# Here are the partitions of P to T with the least WCSS, beside the cuts of the complete-linkage tree.


# %%
optima = {k: rc.optimum(rc.exact(x), k) for k in (3, 2)}
tree_wcss = {k: rc.wcss(rc.exact(x), tree.cut(k)) for k in (3, 2)}

# %% tags=["display"]
# Show the two methods side by side.
results = [
    [show.groups(best.labels, names), best.wcss, show.groups(tree.cut(k), names), tree_wcss[k]]
    for k, best in optima.items()
]
rivals = show.table(results, optima, ["K-means", "WCSS", "Complete linkage", "WCSS"], corner="$K$")
rivals

# %% [markdown]
# At $K = 3$ they agree. At $K = 2$, k-means separates R from S, which the tree can never do once it
# has merged them. So k-means clusters need not be nested, and a cut of a tree need not have the least
# WCSS.
#
# | | K-means | Hierarchical |
# |:--|:--|:--|
# | You choose | $K$, before fitting | the linkage, and then where to cut |
# | Run it twice | may differ, with the start | the same, given a rule for ties |
# | Clusters for different $K$ | need not be nested | always nested |
# | A row placed badly | can move later | stays where it is |
# | Distance | squared Euclidean | any measure of dissimilarity |
# | A new row | joins the nearest center | has no built-in rule |
# | Size | millions of rows | thousands: it compares every pair |
#
# They share their weaknesses too. Both depend on the scaling, both put every row in some cluster,
# outliers included, and both return clusters whether or not the data have real groups.

# %% [markdown] tags=["slide"]
# ## Against k-means
#
# {{ rivals }}
# ...
# > Why can the tree never find {{ show.groups(optima[2].labels, names) }}?
# ...
# It merged R with S, and a merge is never undone.
#
# Notes (3 min): The tree's clusters are nested and k-means clusters need not be. The tree needs no K in advance and no random start, but it compares every pair, so it suits thousands of rows and not millions.

# %% [markdown]
# ## Cautions for any clustering
#
# ### Clusters change when a few rows do
#
# Leave out territory P, and grow the complete-linkage tree again.

# %%
without_P = rc.linkage(rc.exact(x[1:]), "complete")

# %% tags=["display"]
# Plot the tree with and without P.
alt = "With P, the two clusters are PQ and RST. Without P, they are QR and ST."
with plot.canvas(alt, columns=2, size=(8.4, 3.8)) as shaken:
    plot.draw_dendrogram(shaken.axes[0], flipped, names, cut=13)
    plot.draw_dendrogram(shaken.axes[1], without_P.matrix, names[1:], cut=13)
    shaken.axes[0].set_title("All five")
    shaken.axes[1].set_title("Without P")
shaken

# %% [markdown]
# The two clusters were {{ show.groups(tree.cut(2), names) }}, and are now
# {{ show.groups(without_P.cut(2), names[1:]) }}. Territory R has changed sides, though its
# frequency is the same. Leaving out S moves R too, and leaving out Q, R or T moves nothing.
#
# Is that only because five rows are so few? Simulate 100 drivers in three clear groups, and 100 in one
# shapeless cloud. Find three clusters, drop five drivers at random, and find three again. Count the
# drivers who change cluster, after matching the new cluster numbers to the old as well as possible.

# %%
rng = np.random.default_rng(0)
clouds = rng.normal(size=(40, 100, 2))  # 40 trials, each with new drivers
corners = np.array([[0, 0], [8, 0], [4, 7]])
grouped = clouds + rng.choice(corners, size=(40, 100))


def cluster_by_tree(rows):
    return rc.linkage(rows, "complete").cut(3)


def cluster_by_kmeans(rows):
    return rc.kmeans(rows, 3).labels


def count_moved(cluster, rows):
    before, after = cluster(rows)[5:], cluster(rows[5:])
    renumbered = (np.take(order, after) for order in permutations(range(3)))
    return min((labels != before).sum() for labels in renumbered)


# %%
methods = cluster_by_tree, cluster_by_kmeans
in_groups = [[count_moved(method, rows) for rows in grouped] for method in methods]
in_clouds = [[count_moved(method, rows) for rows in clouds] for method in methods]

# %% tags=["display"]
# Summarize the 40 trials.
counts = np.array([*in_groups, *in_clouds])
summary = {
    "Median moved": [f"${value:g}$" for value in np.median(counts, axis=1)],
    "Most moved": counts.max(axis=1),
    "Trials with 2 or fewer": (counts <= 2).sum(axis=1),
}
cases = ["Groups, tree", "Groups, k-means", "Cloud, tree", "Cloud, k-means"]
fragile = show.table(summary, cases)
fragile

# %% tags=["slide"]
assert list(tree.cut(height=13)) == list(tree.cut(2))
assert list(without_P.cut(height=13)) == [0, 0, 1, 1]
is_unchanged = [
    rc.adjusted_rand(rc.linkage(np.delete(x_np, i)).cut(2), np.delete(tree.cut(2), i)) == 1
    for i in range(5)
]
assert is_unchanged == [False, True, True, False, True]
steady = summary["Trials with 2 or fewer"]
assert counts[:2].max() == 0 and np.median(counts[2]) > 10 and steady[3] > 20 < counts[3].max()

# %% [markdown]
# Clear groups came back in every trial. In a cloud, the tree is fragile: dropping five drivers
# typically moves about {{ int(np.median(counts[2])) }} of the other 95. K-means once moved {{ int(counts[3].max()) }}, but in
# {{ int(steady[3]) }} of the {{ len(clouds) }} trials it moved two at most, though there were no groups to find.
#
# So cluster a few subsets of your rows, and distrust what does not last. But the test works one way
# only: **clusters that last need not be real groups.**

# %% [markdown] tags=["slide"]
# ## Leave out one row
#
# > Can dropping P move any other territory?
# ...
# {{ shaken }}
#
# Notes (2 min): Territory R changes sides. With P gone, Q is free to merge with R, and every later merge builds on that.

# %% [markdown] tags=["slide"]
# ## Drop 5 drivers of 100
#
# {{ fragile }}
# ...
# Clear groups come back. Slices of a cloud may or may not.
#
# Notes (2 min): There are {{ len(clouds) }} trials with three clusters, and the counts are of drivers who change cluster. The tree uses complete linkage. K-means usually repeats its slices of a cloud, so clusters that last need not be real groups.

# %% [markdown]
# ### Features can be clustered too
#
# Turn the table on its side, and each feature becomes a row. Correlation distance then finds features
# that say much the same thing. Here are 200 simulated drivers. Three of their five features reflect how
# much they drive, and two how hard.

# %%
how_much, how_hard = rng.normal(size=(2, 200))
signal = np.column_stack([how_much, how_hard, how_much, how_hard, how_much])
drivers = signal + rng.normal(0, 0.5, size=(200, 5))
feature_tree = rc.linkage(distances=rc.correlation_distances(drivers.T))

# %% tags=["display"]
# Plot the tree of the features.
features = ["Miles", "Braking", "Hours", "Speeding", "Trips"]
kindred = plot.dendrogram(feature_tree.matrix, features, title="Features, by correlation distance")
kindred

# %% tags=["slide"]
assert list(feature_tree.cut(2)) == [0, 1, 0, 1, 0]
largest = [
    np.median([np.bincount(rc.linkage(rows, method).cut(3)).max() for rows in clouds])
    for method in ("complete", "average", "single")
]
assert largest[0] < largest[1] < largest[2]  # as the section on linkages says

# %% [markdown]
# The tree finds both families. Keeping one feature from each would stop the amount of driving from
# counting three times, which was the danger in [lesson 1](01_scale_and_distance.ipynb).
#
# ### Clustering does not reduce dimension
#
# The **dimension** of a table is its number of features. Put the same 200 drivers into two clusters,
# and look at the standardized centers.

# %%
two_types = rc.kmeans(rc.Scale.fit(drivers).standardize(drivers), 2)

# %% tags=["display"]
# Show the standardized centers.
still_five = show.table(two_types.centers, ["$c_1$", "$c_2$"], features, decimals=1)
still_five

# %% [markdown]
# Two centers now stand for 200 rows, but each still has all five features. Clustering summarizes the
# *rows*, and gives each a label. To replace many features with a few new ones, use
# [principal components](14_principal_components.ipynb). (A model may use the label in place of the five
# features, as a further step. That is the sense in which some texts count clustering as dimension
# reduction.)
#
# ### Small decisions have large effects
#
# You choose the features, [whether to standardize them](01_scale_and_distance.ipynb), the
# dissimilarity, the linkage and the number of clusters. We have seen each of those change the answer,
# and no response says which answer is right. That is why clustering is called **exploratory**. Try
# several reasonable choices, report what they have in common, and treat it as something to test.

# %% [markdown] tags=["slide"]
# ## Features can be clustered too
#
# {{ kindred }}
#
# Turn the table on its side.
# ...
# Each branch is a family of features that say much the same.
#
# Notes (2 min): These are five features of 200 simulated drivers, with one minus the correlation as the dissimilarity. Keeping one from each family avoids counting one thing three times.

# %% [markdown] tags=["slide"]
# ## Does clustering reduce dimension?
#
# > 200 drivers, 5 features, 2 clusters. How many numbers make a center?
# ...
# {{ still_five }}
# ...
# Still five. Clustering summarizes **rows**, not features.
#
# Notes (2 min): Principal components are the method that reduces dimension. Close by listing the decisions: features, scaling, dissimilarity, linkage and K. Each can change the answer, which is why clustering is exploratory.

# %% [markdown]
# ## What to remember
#
# - Merge the two closest clusters, $n - 1$ times. The linkage says what *closest* means.
# - Single is the smallest distance, complete the largest, average the mean of them all, and centroid
#   the distance between centers.
# - Cut the dendrogram to get clusters. Read likeness from height, never from leaf order.
# - Single linkage chains. Centroid linkage can invert.
# - A tree needs no $K$ and no random start, and its clusters are nested. K-means needs both, and its
#   clusters need not be nested.
# - In R's `merge`, a negative number is an observation and a positive one is an earlier merge.
# - Correlation distance, $1 - r$, compares patterns and ignores size.
# - Clusters can change when a few rows do. Features can be clustered too. Clustering does not reduce
#   dimension.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - Merge the closest pair, $n - 1$ times.
# - The linkage says what *closest* means.
# - Read height, never leaf order.
# - A tree is nested. K-means need not be.
# - $1 - r$ compares patterns, not sizes.
# - Clustering is exploratory: vary it, and see what lasts.
#
# Notes (1 min): Set the checks. Next time: principal components, which do reduce the number of features.

# %%
practice("four-linkages")

# %%
practice("merge-heights")

# %%
practice("read-dendrogram")

# %%
practice("hierarchical-statements")

# %% [markdown]
# ### More practice

# %%
practice("tree-from-points")

# %%
practice("read-hclust")

# %%
practice("correlation-distance")

# %%
practice("cluster-features")

# %%
practice("advise-tree")

# %%
practice("advise-stability")

# %% [markdown]
# ---
#
# Previous: [Choosing K and reading output](08_choosing_k.ipynb) · Next:
# [Principal components](14_principal_components.ipynb)
