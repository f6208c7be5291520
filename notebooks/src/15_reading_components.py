# %% [markdown]
# # Reading and using components
#
# With more than two features, software finds the components and you read its output. This lesson
# reads R's `prcomp`, a scree plot and a biplot. Then it sets components against clusters, and
# against plain features, as predictors on a real portfolio.
#
# We begin with a simulated portfolio of auto policies. Each has four features: the driver's age, the
# vehicle's age, the miles driven in a year and the vehicle's value. **How many scores does it take to
# describe a policy, and what do they mean?**

# %%
from itertools import combinations

import numpy as np
import pandas as pd
import statsmodels.api as sm
import sympy as sp

import riskclust as rc
from autograder import practice
from autograder.study.saved_results import or_saved_results
from riskclust.display import plot, show

# %%
simulated = rc.datasets.simulated()
X = simulated[["driver_age", "vehicle_age", "annual_miles", "vehicle_value"]]
Z = rc.Scale.fit(X).standardize(X)
fit = rc.pca(Z)

# %% [markdown]
# The ${{ len(X) }}$ policies are measured in years, miles and dollars, so we standardized them first.
# Now each has variance 1, and a component can hold more than that only if the features are correlated.
# Ours are. Older vehicles, for example, are worth less.

# %% tags=["display"]
# Tabulate the correlations.
words = ["Driver's age", "Vehicle's age", "Miles", "Value"]
correlations = show.table(Z.corr().to_numpy(), words, words, corner="Correlation", decimals=2)
correlations

# %% [markdown] tags=["slide"]
# ## Four features that overlap
#
# {{ correlations }}
#
# > How many numbers does it take to describe a policy?
#
# Notes (2 min): These are 5,000 simulated policies. With no correlation, every direction would have the same variance and there would be nothing to gain. Ask which features seem to tell one story.

# %% [markdown]
# ## Reading the loadings
#
# In R, the analysis is `pca <- prcomp(X, scale. = TRUE)`. The function centers the features by
# default, but scales them only if you ask. The result prints like this, though R may reverse the
# signs of any column.

# %%
fit.printout()

# %% [markdown]
# | R's name | What it holds |
# |:--|:--|
# | `sdev` | each component's **standard deviation**; square it for the variance |
# | `rotation` | the **loadings**, with a row for each feature and a column for each component |
# | `x` | the **scores**, with a row for each observation (not printed) |
# | `center`, `scale` | the means and SDs that were used (not printed) |
#
# Read *down* a column. Find the loadings that are large in size, and then compare their signs.
#
# **PC1** sets the vehicle's age against its value and its miles. A high score is an old, cheap
# vehicle that is driven little, and a low score is a new, costly one that is driven far. The driver's
# age hardly counts. **PC2** is mostly the driver's age: a high score is an older driver, often with
# low miles and a costly vehicle.
#
# Such descriptions are our own reading. The method promises only variance, and later components often
# have no neat meaning.

# %% [markdown] tags=["slide"]
# ## Reading `prcomp`
#
# ```text
# {{ fit.printout() }}
# ```
#
# > What kind of policy has a high score on PC1?
# ...
# An old, cheap vehicle that is driven little.
#
# Notes (3 min): Read down the column, sizes first and then signs. The first line holds SDs, not variances. R may reverse any column.

# %% [markdown]
# ### A score by hand
#
# With PC1's loadings rounded, a score takes a minute on a calculator. Take a policy whose driver is one SD
# younger than the mean. Its vehicle is half an SD newer, is driven two SDs more, and has the mean value.

# %%
z = [-1, -sp.Rational(1, 2), 2, 0]
loadings = rc.exact(fit.loadings.PC1.round(2))
score = sum(phi * value for phi, value in zip(loadings, z, strict=True))

# %% tags=["display"]
# Write out the dot product, beside numpy's.
terms = [f"({float(phi):.2f})({float(x):g})" for phi, x in zip(loadings, z, strict=True)]
by_hand = show.steps("t_1", r"{} + {} \\ &\quad + {} + {}".format(*terms), float(score))
in_numpy = fit.loadings.PC1.round(2) @ np.array(z, dtype=float)
by_hand + show.agree({"Score from rounded loadings": (score, in_numpy)})

# %% [markdown]
# Unrounded loadings give ${{ show.tex(fit.transform(z)[0], 3) }}$. The score is negative, so this
# policy lies toward the end with new vehicles and high miles. A new row is always scored in this way,
# with the means, SDs and loadings of the original fit.

# %% [markdown] tags=["slide"]
# ## A score by hand
#
# PC1's loadings are about ${{ show.tex(list(loadings), 2) }}$.
#
# > A policy's standardized values are ${{ show.tex(z) }}$. What is its score on PC1?
# ...
# {{ by_hand }}
#
# Notes (2 min): The loadings are the first column, rounded. Standardize with the fit's own means and SDs, keep every sign, and do not divide by anything.

# %% [markdown]
# ## How many components?
#
# R's `summary(pca)` shows how the components share the variance.

# %%
fit.summary()

# %% [markdown]
# A question may hide part of this table, since here any one row gives the others. Four standardized
# features have a total variance of 4. So the first proportion is
#
# $$\frac{{{ show.tex(fit.sds[0]) }}^2}{4} = {{ show.tex(fit.explained[0], 3) }},$$
#
# and the usual slip is to forget the square. If the features were not scaled, the total is not 4:
# find it by squaring all the SDs and adding.
#
# A **scree plot** shows each component's proportion, or its variance, in order. It can only fall, and
# the cumulative proportion can only rise.

# %% tags=["display"]
# Draw the scree plot.
shares = {"Each component (the scree plot)": fit.explained, "Cumulative": fit.cumulative}
alt = "A scree plot, with the cumulative proportion above it. The four proportions are "
alt += ", ".join(f"{share:.2f}" for share in fit.explained) + "."
scree = plot.curves(
    range(1, 5), shares, xlabel="Principal component", ylabel="Proportion of variance", alt=alt
)
scree

# %% [markdown]
# No rule fixes the number to keep. Three guides are in common use.
#
# - **The elbow.** Keep the components that come before the plot flattens out. Here it flattens, gently,
#   from the third, which suggests two. (Each height is what one component *adds*, like a fall in WCSS.)
# - **A target.** Keep the fewest that explain enough. Two explain {{ f"{fit.cumulative[1]:.1%}" }},
#   and it takes three to pass 90%.
# - **Better than one feature.** For standardized features, keep those with variance above 1. That is
#   two again.
#
# All three are judgments, which suit **exploratory** work. If the scores are to be predictors, there
# is a better test: choose the number that does best on validation rows, which were held back from the
# fit, as in [lesson 6](06_clusters_as_predictors.ipynb).

# %% [markdown] tags=["slide"]
# ## The summary
#
# ```text
# {{ fit.summary() }}
# ```
#
# > Cover the last two rows. Can you get them back?
# ...
# Square each SD, and divide by the total, which here is 4.
#
# Notes (2 min): The total is the number of features only because they were standardized. Otherwise add the squared SDs.

# %% [markdown] tags=["slide"]
# ## The scree plot
#
# {{ scree }}
#
# > How many would you keep?
# ...
# Two explain {{ f"{fit.cumulative[1]:.0%}" }}.
#
# It is a judgment.
#
# Notes (2 min): Offer three guides: the elbow, a target share, and variance above 1. For prediction, choose on validation rows.

# %% [markdown]
# ## The biplot
#
# A **biplot** shows two things at once. Each point is an observation, placed by its first two scores.
# Each arrow is a feature, and ends at its first two loadings, which are read on the top and right.
# This one shows 300 of the policies, and names three.

# %% tags=["display"]
# Draw the biplot.
some = fit.scores.head(300)
spots = {"P": (2.6, -0.8), "Q": (0.3, 2.2), "R": (-2.0, -1.6)}
marked = {
    name: rc.nearest(spot, some.to_numpy()[:, :2]).labels.item() for name, spot in spots.items()
}
biplot = plot.biplot(some, fit.loadings, features=words, marked=marked)
biplot

# %% [markdown]
# **An arrow points toward high values of its feature.** To judge a policy on a feature, drop its point
# onto the arrow's line at a right angle, and see how far along it lands. That is the rebuilding of
# [lesson 14](14_principal_components.ipynb), done by eye. So P should have an old, cheap vehicle, Q an
# older driver, and R high miles. The policies themselves agree.

# %% tags=["display"]
# Look up the three named policies.
three = X.iloc[list(marked.values())].to_numpy().round().astype(int)
looked_up = show.table(
    [*three, X.mean().round().astype(int)], [*marked, "Mean"], words, corner="Policy"
)
looked_up

# %% [markdown]
# **The angle between two arrows suggests the sign of their correlation.** Arrows that point the same way
# suggest a positive one, and arrows at a right angle suggest little. The vehicle's age and its value point nearly
# opposite ways, and their correlation is ${{ show.tex(Z.vehicle_age.corr(Z.vehicle_value), 2) }}$.
#
# It does not follow that a smaller angle means a higher correlation. Loadings give the two components
# equal weight, although the first has more variance. To compare angles, first **scale the arrows**:
# multiply each loading by its component's SD.

# %%
arrows = fit.loadings.to_numpy()[:, :2]
scaled_arrows = arrows * fit.sds[:2]

# %% tags=["display"]
# Tabulate each pair's correlation and angles, highest correlation first.
pairs = sorted(combinations(range(4), 2), key=lambda pair: -Z.corr().iloc[pair])
angles = {"Correlation": [Z.corr().iloc[pair] for pair in pairs]}
for heading, tips in {"Angle": arrows @ [1, 1j], "Scaled": scaled_arrows @ [1, 1j]}.items():
    angles[heading] = [round(abs(np.angle(tips[i] / tips[j], deg=True))) for i, j in pairs]
pair_names = [f"{words[i]}, {words[j].lower()}" for i, j in pairs]
caption = "The angles between the arrows, in degrees:"
show.table(angles, pair_names, corner="Features", caption=caption, decimals=2)

# %% tags=["slide"]
assert pairs[:2] == [(2, 3), (0, 3)] and np.argmin(angles["Angle"]) == 1
assert np.argmin(angles["Scaled"]) == 0 and angles["Scaled"][3] > angles["Scaled"][4]
assert ((np.array(angles["Angle"]) < 90) == (np.array(angles["Correlation"]) > 0)).all()

# %% [markdown]
# In our plot the driver's age and the value have the smallest angle, yet miles and value have the highest
# correlation. Scaling puts that right. R's `biplot(pca)` scales the arrows in this way, and
# `biplot(pca, scale = 0)` draws the plain loadings, as we did.
#
# Even scaled arrows are only a guide, since the plot leaves out {{ f"{1 - fit.cumulative[1]:.0%}" }} of the
# variance: the table's fourth and fifth pairs are still in the wrong order. So trust large differences in angle, and not
# small ones. Likewise, two points that look close may differ on a later component, and a short arrow is a feature
# that the plot shows poorly.

# %% tags=["slide"]
old_vehicle, old_driver, far = (Z.iloc[row] for row in marked.values())
assert old_vehicle.vehicle_age > 1 and old_vehicle.vehicle_value < -1
assert old_driver.driver_age > 1 and far.annual_miles > 1
assert np.sign(fit.loadings.iloc[:, :2].T).to_numpy().tolist() == [[1, 1, -1, -1], [1, -1, -1, 1]]
assert fit.cumulative[1] < 0.9 < fit.cumulative[2] and (fit.variances > 1).sum() == 2

# %% [markdown] tags=["slide"]
# ## The biplot
#
# {{ biplot }}
#
# Points are scores. Arrows are loadings.
#
# > Describe P, Q and R.
# ...
# P has an old, cheap vehicle, Q an older driver, and R high miles.
#
# Notes (2 min): Drop each point onto an arrow's line at a right angle, and see how far along it lands.

# %% [markdown] tags=["slide"]
# ## Angles are a rough guide
#
# {{ biplot }}
#
# > Which pair has the most negative correlation?
# ...
# The vehicle's age and its value.
# ...
# To rank close angles, first scale the arrows by the components' SDs.
#
# Notes (2 min): Opposite arrows suggest negative correlation. The smallest angle here is between the driver's age and the value, yet miles and value are more correlated. Even scaled arrows are approximate, as the plot omits a fifth of the variance.

# %% [markdown]
# ## Components before k-means
#
# Components and clusters both simplify, but in different ways.
#
# | | Principal components | K-means |
# |:--|:--|:--|
# | Looks for | directions with much variance | groups of similar rows |
# | Gives each row | a few scores | one label |
# | To get one more | add it, and the others stay | fit again, and all may change |
# | Run twice | the same, up to signs | may differ with the start |
#
# They can also work together. With many features, it is common to cluster on the first few scores.
# Our simulated policies were drawn from {{ simulated.segment.nunique() }} known segments, so we can see
# what that costs. Ask k-means for that many clusters. The table measures their agreement with the
# segments by the **adjusted Rand index**: 1 for a perfect match, and near 0 for chance.
#
# The simplest rival to a few scores is the same number of plain features. We try every choice of them,
# and report the best. That is hindsight, which favors the features.


# %%
def measure_agreement(rows):
    segments = simulated.segment[rows.index]
    return rc.adjusted_rand(rc.kmeans(rows, segments.nunique()), segments)


counts = [4, 3, 2, 1]
on_scores = [measure_agreement(fit.scores.iloc[:, :m]) for m in counts]
on_features = [max(measure_agreement(Z[list(c)]) for c in combinations(Z, m)) for m in counts]

# %% tags=["display"]
# Tabulate the agreement with the true segments.
columns = {"First scores": on_scores, "Best features": on_features}
before_kmeans = show.table(columns, counts, corner="Columns kept", decimals=2)
before_kmeans

# %% [markdown]
# All four scores give the same clusters as the four features, because turning the axes changes no
# distance. Two scores do nearly as well, and can be drawn. The best two features are close behind, but we
# needed the true segments to find them, and the components did not. One score is too few, and does worse than
# the best single feature. Leaving out the outliers, which are more than three SDs from a mean, changes none of
# this.
#
# Do not standardize the scores again, or the smallest component will count as much as the first.

# %% tags=["slide"]
inliers = Z[(Z.abs() < 3).all(axis="columns")]
trimmed = (
    [measure_agreement(rc.pca(inliers).scores.iloc[:, :m]) for m in counts],
    [max(measure_agreement(inliers[list(c)]) for c in combinations(Z, m)) for m in counts],
)
for by_scores, by_features in [(on_scores, on_features), trimmed]:
    assert np.isclose(by_scores[0], by_features[0]) and by_scores[2] > 0.95 * by_scores[0]
    assert 0 < by_scores[2] - by_features[2] < 0.05 and by_scores[3] < by_features[3] < 0.6

# %% [markdown] tags=["slide"]
# ## Components before k-means
#
# {{ before_kmeans }}
#
# > Why do four scores and four features agree equally well?
# ...
# Turning the axes changes no distance.
#
# Notes (2 min): Agreement is the adjusted Rand index against the segments that the policies were simulated from. The best features were picked with hindsight, and the scores were not. Components give a row a few scores, and k-means gives it a label.

# %% [markdown]
# ## Components as predictors
#
# Scores can replace the features in a model. This is **principal components regression**. It needs
# fewer coefficients, and its predictors are uncorrelated, which steadies their estimates. With all the
# components, it makes exactly the same predictions as a model on the features.
#
# Each score is a weighted sum of the features, so the model is one too. If the scores have
# coefficients $b_1$ to $b_M$, then standardized feature $j$ has coefficient
#
# $$b_1 \phi_{j1} + \dots + b_M \phi_{jM}.$$
#
# So this is not a way to *select* features. You must still collect every one, and the result is harder
# to explain. Features must also be numbers, so a category enters as indicator columns, not as codes.
#
# ### The trap: variance is not relevance
#
# The components never see the response. Here is a made-up case in which that matters. Heavy vehicles
# tend to be powerful, so the two features are strongly correlated. But let claim cost depend on power
# *for the weight*.

# %%
rng = np.random.default_rng(1)
vehicles = rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 500, method="cholesky")
cost = vehicles[:, 0] - vehicles[:, 1] + rng.normal(0, 0.25, 500)
pair = rc.pca(vehicles)
r_squared = [np.corrcoef(t, cost)[0, 1] ** 2 for t in pair.scores.T]

# %% tags=["display"]
# Compare what each component explains.
bars = {"Of the features": 100 * pair.explained, "Of claim cost": 100 * np.array(r_squared)}
bars = {name: heights.round() for name, heights in bars.items()}
irrelevant = plot.bars(
    ["PC1: size", "PC2: power for weight"], bars, ylabel="Variance explained (%)"
)
irrelevant

# %% tags=["slide"]
by_feature = [np.corrcoef(x, cost)[0, 1] ** 2 for x in vehicles.T]
central = np.argsort(abs(cost))[:-25]
assert max(*by_feature, r_squared[0]) < 0.1 and r_squared[1] > 0.7
assert np.corrcoef(rc.pca(vehicles[central]).scores[:, 1], cost[central])[0, 1] ** 2 > 0.6

# %% [markdown]
# The first component holds {{ f"{pair.explained[0]:.0%}" }} of the features' variance, and says almost
# nothing about cost. A scree plot would have us drop the second, which explains
# {{ f"{r_squared[1]:.0%}" }} of the variance of cost. Neither feature alone explains more than
# {{ f"{max(by_feature):.0%}" }}, so here it pays to keep both. Like a cluster label, a score is only a candidate
# predictor until it has been tested.

# %% [markdown] tags=["slide"]
# ## Variance is not relevance
#
# {{ irrelevant }}
#
# Components never see the response.
# ...
# The one that you drop may be the one that predicts.
#
# Notes (3 min): This case is made up: power and weight have correlation 0.9, and cost depends on their difference. Scores are uncorrelated and need few coefficients, but they do not select features, and must be tested.

# %% [markdown]
# ## Components against clusters, on real policies
#
# Which makes the better predictor of claim counts? We try both on a Belgian auto portfolio, which
# the [case study](12_case_study.ipynb) will explore. It is the set `beMTPL97` in CASdatasets,
# by Christophe Dutang and Arthur Charpentier. In the notebook, the first run downloads 1.5 MB and takes about half a minute.
#
# There are two sets of features. **Driver and car** holds the driver's age and bonus-malus level, a
# rating of past claims, with the car's power and age. These are standardized. **Place** is kilometers
# east and north, which share a unit and are left as they are.

# %% tags=["real-data"]
with or_saved_results("15_reading_components"):
    policies = rc.datasets.belgian_motor()

# %% [markdown]
# Both methods must also face their **simplest rival**: plain columns, with no unsupervised learning
# at all. For driver and car, these are the features themselves. For place, they are indicators of the
# {{ (policies.postcode // 100).nunique() }} postal districts. The rival keeps the $M$ columns that are most
# correlated with claims. All three get the same terms.
#
# - **The same model:** a Poisson regression of claim counts, which allows for each policy's time in force.
#   Its error is the **deviance** on validation rows. The **gain** is the fall in deviance from a model
#   with no features, so more is better.
# - **The same number of coefficients.** $M$ scores or columns need $M$, and so do the indicators of $M + 1$
#   clusters. Place has only two scores.
# - **The same five splits**, each with 30% of the policies set aside. The scaling, the loadings, the
#   centers, the rival's choice of columns and the model all come from the other 70%.

# %%
y, years = policies.nclaims.to_numpy(), policies.expo.to_numpy()
splits = np.random.default_rng(0).random((5, len(policies))) < 0.7


def compute_deviance(columns, train, test):
    design = np.column_stack([np.ones(len(y)), *columns])
    model = sm.Poisson(y[train], design[train], exposure=years[train]).fit(disp=False)
    return sm.families.Poisson().deviance(y[test], years[test] * model.predict(design[test]))


def rank_columns(plain_columns, train):
    """The columns, from the most correlated with the training claims to the least."""
    varying = [column for column in plain_columns if column[train].std() > 0]
    return sorted(varying, key=lambda column: -abs(np.corrcoef(column[train], y[train])[0, 1]))


# %% [markdown]
# A result may also rest on a few **influential observations**. So we run each contest a second time
# without the likeliest ones. For driver and car, those are the outliers, more than three SDs from a
# mean. For place, they are the policies in Brussels, where claims are far more frequent than elsewhere.

# %%
driver = policies[["ageph", "bm", "power", "agec"]].to_numpy(float)
typical = (abs(rc.Scale.fit(driver).standardize(driver)) < 3).all(axis=1)

location = policies[["long", "lat"]].to_numpy() * [70, 111]  # kilometers in a degree
districts = pd.get_dummies(policies.postcode // 100).to_numpy().T
outside_brussels = policies.postcode.to_numpy() >= 1300


# %% tags=["display"]
# Run each contest on the five splits, and tabulate driver and car.
def compare_methods(features, plain_columns, sizes, included=True, standardize=False):
    """The gains, with a row for each split and a column for each method and size."""
    gains = {}
    for train, test in zip(splits & included, ~splits & included, strict=True):
        rows = rc.Scale.fit(features[train]).standardize(features) if standardize else features
        scores, ranked = rc.pca(rows[train]).transform(rows).T, rank_columns(plain_columns, train)
        without = compute_deviance([], train, test)
        for m in sizes:
            labels = rc.kmeans(rows[train], m + 1, restarts=10).predict(rows)
            models = {"Components": scores, "Clusters": rc.indicators(labels).T, "Plain": ranked}
            for name, columns in models.items():
                if m <= len(columns):
                    gain = without - compute_deviance(columns[:m], train, test)
                    gains.setdefault((name, m), []).append(gain)
    return pd.DataFrame(gains)


def tabulate_gains(gains, caption=""):
    means, sizes = gains.mean(), gains.Plain.columns.tolist()
    cells = [[means.get((name, m)) for m in sizes] for name in ("Components", "Clusters", "Plain")]
    names = ["Components", "Clusters", "Plain columns"]
    return show.table(cells, names, sizes, corner="Coefficients", caption=caption, decimals=0)


driver_gains = compare_methods(driver, driver.T, [1, 2, 4], standardize=True)
typical_gains = compare_methods(driver, driver.T, [1, 2], typical, standardize=True)
location_gains = compare_methods(location, districts, [1, 2, 9])
outside_gains = compare_methods(location, districts, [1, 2, 9], outside_brussels)
tabulate_gains(driver_gains, "The mean gain for driver and car:")

# %% tags=["slide"]
for gains in (driver_gains, typical_gains):
    assert (gains.Components[[1, 2]] > gains.Clusters[[1, 2]]).all(axis=None)
    assert (gains.Plain[[1, 2]] > gains.Components[[1, 2]]).all(axis=None)
assert np.allclose(driver_gains.Plain[4], driver_gains.Components[4])
assert np.allclose(driver_gains.Plain[4], driver_gains.max(axis="columns"))
for train in splits:
    assert np.array_equal(rank_columns(driver.T, train)[:2], policies[["bm", "ageph"]].T)

# %% [markdown]
# **For driver and car, components beat clusters, and plain features beat both.** Risk changes smoothly with
# age and past record. A score follows that slope, where clusters cut it into steps. But the bonus-malus
# level alone gains ${{ round(driver_gains.Plain[1].mean()) }}$, against the first component's
# ${{ round(driver_gains.Components[1].mean()) }}$, and with the driver's age it beats two components. The
# components never saw the claims, so they give weight to the car, which matters little.
#
# That order holds in all five splits, with or without the outliers. Best of all is to keep the four
# features, which is the same as keeping the four scores. With so many policies and so few features, there was no need to
# reduce them.

# %% tags=["display"]
# Tabulate the mean gains for place.
tabulate_gains(location_gains, "The mean gain for place:") + tabulate_gains(
    outside_gains, "The same, without Brussels:"
)

# %% tags=["slide"]
for gains in (location_gains, outside_gains):
    assert (gains.Plain > gains.Clusters).all(axis=None) and abs(gains.Components[2].mean()) < 5
    assert (gains.Clusters[9] > gains.Components[2]).all()
assert location_gains.Plain[1].mean() > location_gains.Clusters[9].mean()
assert outside_gains.Clusters[9].mean() < location_gains.Clusters[9].mean() / 4
for train in splits:
    assert not (rank_columns(districts, train)[0] & outside_brussels).any()

# %% [markdown]
# **For place, clusters beat components, and plain indicators beat both.** Two scores are just the map
# turned round, so the model can only say that risk rises in one direction, and gains almost nothing. Ten
# clusters, with nine coefficients, gain ${{ round(location_gains.Clusters[9].mean()) }}$, because they can pick
# out a city from the country around it. But a single indicator, for one district of Brussels, gains
# ${{ round(location_gains.Plain[1].mean()) }}$. The clusters have found little more than that city: without it, they gain only
# ${{ round(outside_gains.Clusters[9].mean()) }}$.
#
# So scores suit a steady trend across correlated features, and clusters suit pockets that no straight
# line can reach. But neither looks at the response, and here a rival that does look beats both. Components have more
# to offer when there are many correlated features and few observations. Validation tells you which case you
# have, provided that the simple rival is in the contest.

# %% [markdown] tags=["slide"]
# ## A fair contest, on real policies
#
# Predict claim counts from $M$ scores, from $M + 1$ clusters, or from the $M$ best **plain columns**.
# ...
# The same model, number of coefficients and splits.
#
# Everything is chosen and fitted on the training rows.
#
# Notes (2 min): The data are beMTPL97, from CASdatasets by Dutang and Charpentier. The plain columns are the features themselves, or indicators of postal districts, ranked by their correlation with the training claims.

# %% [markdown] tags=["slide"]
# ## Driver and car
#
# > Which lowers the validation deviance most?
# ...
# {{ tabulate_gains(driver_gains) }}
#
# Bonus-malus level alone beats the first component.
#
# Notes (2 min): Take a vote first. Each entry is the mean fall in deviance over five splits, so more is better. Scores follow a smooth trend better than clusters do, but they never saw the claims. The order is the same without the outliers.

# %% [markdown] tags=["slide"]
# ## Place
#
# > Which lowers the validation deviance most?
# ...
# {{ tabulate_gains(location_gains) }}
#
# One district of Brussels matches ten clusters. Without the city, they gain ${{ round(outside_gains.Clusters[9].mean()) }}$.
#
# Notes (2 min): On a map, two scores can only tilt, and clusters can find a city. The plain columns are indicators of postal districts.

# %% [markdown]
# ## What to remember
#
# - `prcomp` prints SDs, so square them. Each *column* of `rotation` is a component.
# - A scree plot guides the number of components. For prediction, use validation rows.
# - In a biplot, points are scores and arrows are loadings. Angles suggest the signs of correlations, and
#   rank them only roughly, once the arrows are scaled by the components' SDs.
# - Components ignore the response, and use every feature.
# - Components give each row a few scores, and clustering gives it a group. As predictors, both must
#   beat the same number of plain columns.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## What to remember
#
# - `prcomp` prints SDs. Read `rotation` by columns.
# - Biplot: points are scores, and arrows are loadings.
# - Variance explained is not prediction.
# - Test scores and clusters against plain columns.
#
# Notes (1 min): Set the checks, including the two written tasks. That completes the syllabus, so the drill and the mock exam come next.

# %%
practice("read-rotation")

# %%
practice("read-prcomp")

# %%
practice("read-cumulative")

# %%
practice("read-scree")

# %%
practice("read-biplot")

# %%
practice("distance-on-components")

# %%
practice("component-regression")

# %%
practice("reading-components-statements")

# %% [markdown]
# ### In writing
#
# Exam PA shows output like this, and asks you to explain it and to advise.

# %%
practice("explain-components")

# %%
practice("components-or-clusters")

# %% [markdown]
# ---
#
# Previous: [Principal components](14_principal_components.ipynb) · Next:
# [Practice](10_practice.ipynb)
