# %% [markdown]
# # Your own portfolio
#
# Name a file and a few of its columns, and this notebook carries out a whole study: the choice of $K$,
# profiles, pictures, a new file with each row's cluster, stability and a fair test.
#
# Run it once as it stands, on a simulated portfolio. Then change the cell under **Your settings**
# and choose **Run All Cells**, in the toolbar or the Run menu. Your data stay on your computer, and
# your file is never changed.

# %%
from pathlib import Path

import numpy as np
from IPython.display import display

import riskclust as rc
from autograder.study.saved_results import or_saved_results
from riskclust.display import notebook, plot, portfolio, show

notebook.enable_plain_messages()
example = Path("example-portfolio.csv")
if not example.exists():
    rc.datasets.simulated(20_000).to_csv(example, index=False)

# %% [markdown]
# ## Your settings
#
# Put a CSV or Excel (xlsx) file in the same folder as this notebook and give its name as `FILE`, or
# paste its whole path there, Windows backslashes included. It needs a row of column names,
# and one row for each policy, driver or territory. Title rows, empty rows, semicolons and decimal
# commas are all fine. Write `None`, with no quotation marks, for anything that you do not have.
#
# | Setting | What to name |
# |:--|:--|
# | `FEATURES` | The measurements to cluster on. They should be known before any claim happens. |
# | `WEIGHT` | How much each row counts in the clusters. Exposure is the usual choice. |
# | `RESPONSE` | What a model should predict: a claim count, a cost, or a yes or no. |
# | `KIND` | `"count"`, `"cost"` or `"yes/no"`. Leave it as `None` unless a message asks for it. |
# | `EXPOSURE` | The time over which the response built up. Use `None` if the response is already a rate. |
# | `K` | The number of clusters. Start with a guess, and come back after you see the elbow. |
#
# The example clusters on the driver's age, the annual miles, and the vehicle's age and value. Its
# response is a claim count.

# %%
FILE = r"example-portfolio.csv"
FEATURES = ["driver_age", "annual_miles", "vehicle_age", "vehicle_value"]
WEIGHT = "exposure"
RESPONSE = "claims"
KIND = None
EXPOSURE = "exposure"
K = 4

# %% [markdown]
# ## Read and check
#
# The next cell reads the file, checks the columns and standardizes the features. If something is
# wrong it stops, and its message names the file, line or column. It never drops a row of data unasked. To set
# aside the rows that have gaps, change `False` to `True`. If a message asks for an option, such as
# `sheet="Policies"` or `decimal=","`, add it inside the same parentheses.

# %%
study = rc.Portfolio(FILE, FEATURES, WEIGHT, RESPONSE, EXPOSURE, skip_incomplete=False)
study

# %% [markdown]
# Look over the ranges before going on. An age of 999 or a value in the wrong units will capture a
# cluster of its own. A feature with a very long tail often clusters better as a logarithm.

# %%
ranges = study.table[study.features].agg(["min", "median", "mean", "max", "std"])
show.table(ranges.rename({"std": "SD"}).T, figures=4)

# %% [markdown]
# ## Choose K
#
# WCSS falls as $K$ grows, so do not look for its lowest point. Look for the place after which one more
# cluster buys little. If there is no such bend, choose the $K$ that you can explain and use. In the
# example, the bend is at 4.

# %%
elbow = rc.elbow(study.Z, weights=study.weights)
plot.elbow(elbow.ks, elbow.wcss, mark=K if K in elbow.ks else None)

# %% [markdown]
# ## Describe the clusters
#
# Here is each cluster's size and its center in the original units. The second table gives the SD of
# each feature within the cluster, which is what the center hides. As in
# [lesson 5](05_what_a_center_says.ipynb), a **borderline** row is less than 20% nearer to its own
# center than to the next.

# %%
fit = rc.kmeans(study.Z, K, weights=study.weights)
profile = rc.profile(study.Z, fit, study.scale, study.weights, margin=0.2)
sizes = profile.table()[["rows", "borderline rows"]]

centers, spread = sizes.join(profile.centers_original), profile.spread
display(show.table(centers.astype(object).T, corner="Cluster", caption="**Centers**", figures=4))
display(show.table(spread.T, corner="Cluster", caption="**SD within each cluster**", figures=3))

# %% [markdown]
# The next picture gives the centers in standardized units. Its longest lines show what sets each
# cluster apart. Try to describe each cluster in a sentence that names features and claims no cause.
# In the example, cluster 1 holds young drivers of older, cheaper cars.

# %%
plot.profiles(fit.centers, sizes=fit.sizes)

# %% [markdown]
# The scatter plot shows the first two features. Clusters that overlap here may be apart on another
# feature: reorder `FEATURES` to see a different pair.

# %%
pair = study.features[:2]
if len(pair) == 2:
    pair_centers = profile.centers_original[pair]
    display(plot.clusters(study.table[pair], fit.labels, pair_centers, equal=False))

# %% [markdown]
# ## Save the labels
#
# This writes a new file beside yours, with all your rows and one more column, `cluster`. Each run
# takes a new name, so nothing is overwritten. Before you rely on the labels, read the two tests below.

# %%
print("Saved as", study.save(fit).name)

# %% [markdown]
# ## Would you find them again?
#
# As in the [case study](12_case_study.ipynb), we resample the rows 20 times and cluster each
# sample. An adjusted Rand index near 1 means that the same groups come back, and one near 0 means
# chance. A cluster's overlap with its closest match says the same of that one cluster. As a rule of
# thumb, do not build on a cluster whose mean overlap is under 0.75. A high figure does not prove that
# the groups are real, as the second example will show.

# %%
stability = rc.stability(study.Z, fit)
stability

# %% [markdown]
# ## Do they help a model?
#
# If you named a response, this fits a generalized linear model on your features, with and without
# cluster membership. It does so on ten random splits, fitting the scale and the clusters on the
# training rows each time. The first line of the result names the model, which suits the response.
# A table of only a few rows is too small to test in this way: set `RESPONSE` to `None`.
#
# Deviance and RMSE both measure error, so negative changes are improvements. Be persuaded when
# nearly every split improves and the mean change is large beside its SD. To test against your real
# model's features, categories included, write `study.compare(K, baseline=["driver_age", "region"])`
# with your own list.

# %%
comparison = study.compare(K, kind=KIND) if RESPONSE else None
comparison

# %%
portfolio.changes({f"{K} clusters": comparison}) if comparison else None

# %% tags=["slide"]
truth = rc.adjusted_rand(fit, study.table.segment)
assert comparison.improved.deviance >= 9 and truth > 0.9
assert fit.centers.driver_age.idxmin() == fit.centers.vehicle_age.idxmax() == 1
assert fit.centers.vehicle_value.idxmin() == 1
falls = -np.diff(elbow.wcss)
assert (falls[:-1] / falls[1:]).argmax() + 2 == 4
ranks = study.table[FEATURES].rank(pct=True)
bands = np.ceil(4 * ranks).astype("category").add_suffix("_band")
roles = {"exposure": EXPOSURE, "weight": WEIGHT, "baseline": [*FEATURES, *bands]}
banded = rc.compare(study.table.join(bands), FEATURES, RESPONSE, K, **roles)
gain, gain_over_bands = -comparison.change.deviance.mean(), -banded.change.deviance.mean()
assert banded.improved.deviance >= 9 and 0 < gain_over_bands < 0.8 * gain

# %% [markdown]
# In the example the clusters help, as they should. It was built from four segments with different
# frequencies, and k-means recovers them almost exactly (an adjusted Rand index of
# ${{ f"{truth:.2f}" }}$ against the column `segment`).
#
# But that model draws only a straight line through each feature, which is easy to beat. Give it four
# bands of each feature as well, and the clusters' gain in deviance falls from ${{ round(gain) }}$ to
# ${{ round(gain_over_bands) }}$. So test your clusters against the best model that you already have. Size matters too:
# with only a few thousand policies, even a real gain like this one often fails to show in some splits.
#
# The test stops at a feature that predicts implausibly well, such as a policy's own loss ratio. A weaker
# leak can pass, so leave out anything that was worked out from these same claims. The
# [case study](12_case_study.ipynb) shows the two ways in which such a feature leaks, and their repair.

# %% [markdown]
# ## A second example: telematics
#
# Real data are less kind. These are 1,177 French motor policies with driving scores from a device in
# the car, and a yes or no for whether there was a claim (`fretelematic` in CASdatasets, by Christophe
# Dutang and Arthur Charpentier). The file is downloaded on first use. If that fails, the cell says how
# to get it, and the rest of the example shows its saved results.

# %% tags=["real-data"]
with or_saved_results("13_your_own_portfolio"):
    drivers = rc.datasets.french_telematics()

# %% [markdown]
# A table that is already loaded (a pandas DataFrame) can stand in for a file. We look for three
# styles of driving, from the distance driven and the scores for cornering, acceleration and
# braking.

# %%
habits = ["Total_Distance", "Corner_Score", "Acceleration_Score", "Braking_Score"]
telematics = rc.Portfolio(drivers, habits, response="Claim")
styles = rc.kmeans(telematics.Z, 3)
plot.profiles(styles.centers, sizes=styles.sizes)

# %% [markdown]
# The three scores are correlated, so what they share counts about three times. They
# separate cluster 1 from cluster 2, and distance driven marks out cluster 3. Are these styles
# stable, and do they help to predict a claim?

# %%
resampled, test = rc.stability(telematics.Z, styles), telematics.compare(3)
display(resampled, test)

# %% [markdown]
# An adjusted Rand index of ${{ f"{resampled.mean:.2f}" }}$ sounds like three real styles. Before believing
# that, give the same test to five shapeless clouds with the drivers' correlations and no groups at all.

# %%
rng = np.random.default_rng(0)
clouds = rng.multivariate_normal(np.zeros(4), telematics.Z.cov(), size=(5, len(drivers)))
by_chance = {f"$K = {k}$": [rc.stability(z, k, resamples=10).mean for z in clouds] for k in (2, 3)}
show.table(by_chance, range(1, 6), corner="Cloud", decimals=2)

# %% tags=["slide"]
two, three = by_chance.values()
width = rc.silhouette(telematics.Z, styles).mean
no_features = telematics.compare(3, baseline=[]).without.deviance.mean()
features_gain = 1 - test.without.deviance.mean() / no_features
assert styles.centers.Total_Distance.idxmax() == 3
assert resampled.mean > 0.85 and test.change.deviance.mean() > 0 and test.improved.deviance <= 3
assert min(two) > 0.9 and 0.75 < max(three) < resampled.mean and width < 0.3
assert 0 < features_gain < 0.01

# %% [markdown]
# Cut in three, a cloud scores as much as ${{ f"{max(three):.2f}" }}$, and cut in two, every cloud scores over 0.9. So
# the styles are repeatable, but that is weak evidence of separate kinds of driver. Their mean
# [silhouette width](08_choosing_k.ipynb) is only ${{ f"{width:.2f}" }}$.
#
# Nor do they help: on average the deviance rises. With only {{ int((drivers.Claim == "yes").sum()) }} policies that
# claimed, there is little to learn from. Even the four features beat a model with no features by only
# {{ f"{features_gain:.1%}" }} of its deviance. These clusters are a fair way to *describe* the drivers and no
# way to improve this model. That is a useful result.
#
# ---
#
# Previous: [Case study](12_case_study.ipynb)
