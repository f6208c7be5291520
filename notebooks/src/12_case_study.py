# %% [markdown]
# # Case study: do clusters improve a real model?
#
# Six territories fit on a page. This lesson takes the same ideas to a real portfolio of auto (or
# *motor*) policies and tests three clusterings. One helps, one does not, and one gives three different
# answers, of which two are wrong. Then we ask whether something simpler would have done as well.
#
# A pricing manager has a model of claim counts and a question: **would clusters make it better?**
# We will answer as an actuary would. Look at the data, set some aside, build the clusters, test
# them, and write down a recommendation.
#
# The policies come from a Belgian insurer in 1997. They are the set `beMTPL97` in CASdatasets, by
# Christophe Dutang and Arthur Charpentier. In the notebook, the first run downloads 1.5 MB and takes
# a minute or two. You can follow the lesson without reading the code.

# %%
import numpy as np
import pandas as pd
import statsmodels.api as sm
import sympy as sp

import riskclust as rc
from autograder import practice
from autograder.study.saved_results import or_saved_results
from riskclust.display import plot, portfolio, show

# %% [markdown]
# ## Meet the portfolio
#
# Each row is one policy. Its **exposure** is the part of the year for which it was in force. The
# **bonus-malus level** sums up the driver's past record, from 0 (best) to 22. The car's power is in
# kilowatts, and longitude and latitude are those of the postcode. Here are five policies, one to a
# column.

# %% tags=["real-data"]
names = {"expo": "exposure", "nclaims": "claims", "ageph": "age", "bm": "level", "agec": "car_age"}
with or_saved_results("12_case_study"):
    policies = rc.datasets.belgian_motor().rename(columns=names)

# %% tags=["display"]
# Show five policies.
five = policies.sample(5, random_state=3).astype({"postcode": str})
glimpse = {
    "Exposure": five.exposure,
    "Claims": five.claims,
    "Driver's age": five.age,
    "Bonus-malus level": five.level,
    "Power (kW)": five.power,
    "Car's age": five.car_age,
    "Postcode": five.postcode,
    "Longitude": five.long,
    "Latitude": five.lat,
}
show.table(glimpse.values(), glimpse, list("12345"), corner="Policy", decimals=2)

# %% [markdown]
# The portfolio has ${{ len(policies) }}$ policies. A policy in force for six months has half the
# time to make a claim. So the **frequency** of a group of policies is its claims divided by its
# exposure, and not by the number of policies. This lesson gives it per policy-year, where earlier
# lessons gave it per 100.


# %%
def compute_frequency(rows):
    return rows.claims.sum() / rows.exposure.sum()


# %% tags=["display"]
# Write out the portfolio's frequency.
totals = rf"\frac{{{show.tex(policies.claims.sum())}}}{{{show.tex(policies.exposure.sum(), 0)}}}"
show.equation(r"\text{frequency} =", totals, "=", compute_frequency(policies), decimals=3)

# %% [markdown] tags=["slide"]
# ## Would clusters improve our model?
#
# ${{ len(policies) }}$ Belgian motor policies, with ${{ policies.claims.sum() }}$ claims.
#
# Frequency: ${{ round(compute_frequency(policies), 3) }}$ claims per policy-year.
# ...
# Three candidates: cluster on **place**, on **driver and car**, or on **past claims by postcode**.
#
# > Which do you expect to help most?
#
# Notes (2 min): Take a vote and write it down, for the last slide. The data are beMTPL97, from CASdatasets by Dutang and Charpentier.

# %% [markdown]
# That is about one claim in {{ f"{1 / compute_frequency(policies):.0f}" }} years. Most policies have none, so
# any one policy is mostly luck, and even a good model can gain only a little.
#
# Before looking for patterns, put 30% of the policies aside at random for validation. Whatever we
# learn, even a mean or an SD, comes from the other 70%. Here is how frequency varies in those
# training rows. The dashed line is their overall frequency.

# %%
training = policies.sample(frac=0.7, random_state=0)
validation = policies.drop(training.index)
driver_and_car = ["age", "level", "power", "car_age"]

# %% tags=["display"]
# Plot frequency against each of those features.
headings = ["Driver's age", "Bonus-malus level", "Power (kW)", "Car's age"]
axes = dict(zip(driver_and_car, headings, strict=True))
trends = portfolio.one_way(training, axes, "claims", "exposure")
trends

# %% [markdown] tags=["slide"]
# ## Set 30% aside, then explore
#
# {{ trends }}
#
# Young drivers and poor records claim more often, and the trends are smooth.
#
# Notes (2 min): These are the training rows only. Ask whether a straight line would do a fair job in each panel. Keep the answer in mind for the second candidate.

# %% [markdown]
# Frequency falls with the driver's age and rises with the bonus-malus level. The car matters much
# less. The two strong trends are smooth, which will matter later.
#
# ## The model to beat
#
# The usual model for claim counts is a **Poisson generalized linear model**, or GLM. It says that a
# policy's expected number of claims, $\mu$, is its exposure times a frequency that depends on its
# features, $x_1$ to $x_p$:
#
# $$\mu = \text{exposure} \times e^{\,b_0 + b_1 x_1 + \dots + b_p x_p}.$$
#
# Take logarithms, and the log of the exposure becomes a term whose coefficient is fixed at 1. Such
# a term is called an **offset**. Our baseline uses ten features: the four above, longitude and
# latitude, and four categories that enter as indicators (coverage, fuel, private or work use, and
# whether the car is in a fleet).

# %%
baseline = [*driver_and_car, "long", "lat", "coverage", "fuel", "use", "fleet"]
X = sm.add_constant(pd.get_dummies(policies[baseline], drop_first=True).astype(float))


def predict_validation(X):
    """Fit on the training rows, and return each validation policy's expected claims."""
    offset = np.log(training.exposure)
    glm = sm.GLM(training.claims, X.loc[training.index], sm.families.Poisson(), offset=offset)
    return glm.fit().predict(X.loc[validation.index], offset=np.log(validation.exposure))


# %% [markdown]
# To score predicted counts, actuaries use the **Poisson deviance**. A policy with $y$ claims adds
#
# $$2\left[\,y \ln\frac{y}{\mu} - (y - \mu)\right]$$
#
# to the total, where the first term is 0 if $y = 0$. It is zero for a perfect prediction and
# positive otherwise, so lower is better. Take three policies that are each expected to have
# $\mu = 1/5$ claims, and work it by hand beside statsmodels, the Python package that fits our GLM.

# %%
mu, counts = sp.Rational(1, 5), [0, 1, 2]
by_hand = [2 * ((y * sp.log(y / mu) if y else 0) - (y - mu)) for y in counts]
deviance = sm.families.Poisson().deviance
by_library = [deviance(np.array([y]), np.array([0.2])) for y in counts]

# %% tags=["display"]
# Set the exact values beside the decimals.
exact = [f"${sp.latex(value, ln_notation=True)}$" for value in by_hand]
columns = {"Claims, $y$": counts, "Exact deviance": exact, "In statsmodels": by_library}
penalties = show.table(columns, decimals=4)
penalties

# %% [markdown]
# A claim-free year costs the model a little, and an unexpected claim costs it much more. Now score the
# baseline on the validation rows, by deviance and by RMSE.


# %%
def score_predictions(expected):
    return [deviance(validation.claims, expected), rc.rmse(validation.claims - expected)]


no_zones = score_predictions(predict_validation(X))

# %% tags=["display"]
# Show the baseline's scores.
show.equation(r"\text{deviance} =", round(no_zones[0]), r"\qquad \text{RMSE} =", no_zones[1])

# %% [markdown] tags=["slide"]
# ## The model to beat
#
# A Poisson GLM on ten features, with exposure as an **offset**:
#
# $$\mu = \text{exposure} \times e^{\,b_0 + b_1 x_1 + \dots + b_p x_p}$$
# ...
# Place enters as longitude and latitude.
#
# > What shapes can that draw on a map?
# ...
# Only a steady tilt. It cannot draw a city.
#
# Notes (3 min): Twice the exposure means twice the expected claims, with nothing to estimate. Let the room work out that a linear term in each coordinate is a tilted plane.

# %% [markdown] tags=["slide"]
# ## Score it by deviance
#
# Each policy adds $2\,[\,y \ln(y/\mu) - (y - \mu)\,]$. With $\mu = 1/5$:
#
# {{ penalties }}
# ...
# The baseline's validation total is ${{ round(no_zones[0]) }}$. Lower is better.
#
# Notes (3 min): Work the middle row on the board. The total means little alone; we will only compare totals on the same policies.

# %% [markdown]
# ## First candidate: zones on the map
#
# **Choose the inputs.** The baseline knows longitude and latitude, but only as two steady trends. It
# can tilt the map. It cannot say that a city in the middle is worse than the country all around it.
# Clusters of nearby policies can. We leave out the postcode, because it is a code: 1000 and 1030 are
# not 30 of anything apart.
#
# **Scale.** We do not standardize a map, just as in
# [lesson 7](07_starts_and_local_optima.ipynb). A kilometer north should count the same as a kilometer
# east, and dividing each by its own SD would stretch the country. But degrees are not a common unit:
# one of latitude is 111 km, and in Belgium one of longitude is only 70. So turn both into kilometers.
#
# **Choose $K$.** We weight each policy by its exposure, so that a policy of one week pulls on a center
# less than a policy of a full year. Here is the WCSS for up to 15 zones.

# %%
location, km_per_degree = ["east", "north"], [70, 111]
policies[location] = policies[["long", "lat"]] * km_per_degree
homes = policies.loc[training.index, location]
elbow = rc.elbow(homes, [1, 2, 3, 4, 6, 8, 10, 12, 15], weights=training.exposure)

# %% tags=["display"]
# Plot WCSS against K.
plot.elbow(elbow.ks, elbow.wcss, mark=10)

# %% [markdown]
# The curve bends gradually, as it often does on real data. People live all over Belgium, so there is
# no true number of zones to discover. We choose by purpose: ten zones are few enough for a rating
# table, and should each hold enough claims to price. We fix that choice now, before any zone meets
# the validation rows.
#
# **Inspect** the result. Each marker is a postcode, and larger markers have more exposure.

# %%
fit = elbow.fits[10]

# %% tags=["display"]
# Map the zones.
zone_map = portfolio.zones(training.long, training.lat, fit.labels, training.exposure)
zone_map

# %% [markdown]
# K-means saw no claims. So it is worth asking whether the zones differ in them. The table gives each
# center in degrees east and north, with the experience of the zone's training rows.

# %% tags=["display"]
# Show each zone's experience and center.
zones = training.groupby(fit.labels + 1)[["exposure", "claims"]].sum()
zones["frequency"] = (zones.claims / zones.exposure).round(3)
degrees = np.asarray(fit.centers / km_per_degree)
columns = {
    "Center": [f"${show.tex(center, 1)}$" for center in degrees],
    "Exposure": zones.exposure.round().astype(int),
    "Claims": zones.claims,
    "Frequency": zones.frequency,
}
show.table(columns, zones.index, corner="Zone", decimals=3)

# %% tags=["slide"]
worst, best = zones.frequency.idxmax(), zones.frequency.idxmin()
brussels = fit.labels[training.postcode == 1000][0] + 1
assert worst == brussels and best == degrees[:, 1].argmin() + 1

# %% [markdown]
# Zone {{ worst }}, around Brussels, has the highest frequency, ${{ zones.frequency[worst] }}$. Zone
# {{ best }}, in the rural far south, has the lowest, ${{ zones.frequency[best] }}$. Even the smallest
# zone has {{ zones.claims.min() }} claims. Brussels is near the middle of the map, just where a tilt
# cannot reach it.
#
# These are raw frequencies, though. Perhaps city drivers are simply younger, which the baseline already
# knows. So **evaluate**. Assign every policy to its nearest training center, add nine
# indicators to the model, and score it on the same validation rows.

# %%
zone = pd.Series(fit.predict(policies[location]))
with_zones = score_predictions(predict_validation(X.join(rc.indicators(zone))))

# %% tags=["display"]
# Show the scores with and without the zones.
one_split = np.array([no_zones, with_zones, np.subtract(with_zones, no_zones)])
columns = {"Deviance": [f"${show.tex(x, 1)}$" for x in one_split[:, 0]], "RMSE": one_split[:, 1]}
first_test = show.table(columns, ["Baseline", "With zones", "Change"], decimals=5)
first_test

# %% [markdown] tags=["slide"]
# ## Cluster on place: how many zones?
#
# {{ plot.elbow(elbow.ks, elbow.wcss) }}
#
# > Where is the elbow?
# ...
# There is no sharp one.
#
# Choose by purpose: ten zones, each large enough to price.
#
# Notes (2 min): Both features are in kilometers, so we do not standardize. Rows are weighted by exposure. A country has no true number of zones. K is fixed before we look at validation scores.

# %% [markdown] tags=["slide"]
# ## Ten zones
#
# {{ zone_map }}
#
# K-means saw no claims.
#
# > Which zone claims most often?
# ...
# Zone {{ worst }}, Brussels: ${{ zones.frequency[worst] }}$.
#
# Zone {{ best }} has ${{ zones.frequency[best] }}$.
#
# Notes (2 min): Larger markers have more exposure. The worst zone is in the middle of the map, where no tilt can reach it.

# %% [markdown] tags=["slide"]
# ## Add nine indicators and score again
#
# {{ first_test }}
#
# > Is that enough to convince you?
# ...
# It is one split. It could be luck.
#
# Notes (2 min): The validation policies were assigned to the training centers. Ask what could be done about luck.

# %% [markdown]
# ## One split could be luck
#
# Both scores fell. But another 30% would have given other numbers, so repeat the whole study on ten
# fresh splits. In each, the library's `rc.compare` fits the clusters and both models on the training
# rows, then scores the validation rows. A negative change is an improvement.

# %%
study = {"exposure": "exposure", "weight": "exposure", "baseline": baseline}
by_location = rc.compare(policies, location, "claims", k=10, standardize=False, **study)
by_location

# %% tags=["slide"]
gain, spread = -by_location.change.deviance.mean(), by_location.change.deviance.std()
assert (one_split[2] < 0).all() and (by_location.improved == 10).all() and gain > 3 * spread
assert by_location.without.deviance.std() > gain

# %% [markdown]
# The zones lower the deviance in all ten splits, by ${{ round(gain) }}$ on average, with an SD of
# ${{ round(spread) }}$. The baseline's own deviance swings by more than that gain from split to split (its
# SD is ${{ round(by_location.without.deviance.std()) }}$), because some samples simply hold more claims.
# Scoring both models on the *same* rows cancels that swing.
#
# The gain is {{ f"{gain / by_location.without.deviance.mean():.2%}" }} of the deviance, and RMSE moves
# only in its fourth decimal place. That is usual: nearly all of both scores is luck that no model can
# remove. Note too that the splits share policies. They are not ten independent experiments, so read
# the SD as a guide and not as a formal test.
#
# ## Second candidate: types of driver and car
#
# Now cluster on the driver's age and record and the car's power and age, with $K = 4$. These have
# different units, so we standardize, on the training rows. The picture shows the standardized centers,
# and the table gives them in original units.

# %%
type_scale = rc.Scale.fit(training[driver_and_car], weights=training.exposure)
types = rc.kmeans(type_scale.standardize(training[driver_and_car]), 4, weights=training.exposure)

# %% tags=["display"]
# Plot the four centers.
portraits = plot.profiles(types.centers, headings, types.sizes)
portraits

# %% tags=["display"]
# Show the centers in original units, with their frequencies.
summary = type_scale.restore(types.centers).round().astype(int).set_axis(headings, axis="columns")
summary["Frequency"] = training.groupby(types.labels + 1).apply(compute_frequency).round(3)
show.table(summary, corner="Cluster", decimals=3)

# %% tags=["slide"]
risky, safe = summary.Frequency.idxmax(), summary.Frequency.idxmin()
assert risky == types.centers.age.idxmin() == types.centers.level.idxmax()

# %% [markdown]
# These clusters look promising. Cluster {{ risky }}, younger drivers with poor
# records, claims {{ f"{summary.Frequency[risky] / summary.Frequency[safe]:.1f}" }} times as often as
# cluster {{ safe }}. Each is easy to describe. Will they pass the same test?

# %%
by_type = rc.compare(policies, driver_and_car, "claims", k=4, **study)
by_type

# %% tags=["slide"]
assert by_type.improved.deviance <= 4 and 0 < by_type.change.deviance.mean() < 5

# %% [markdown]
# Nothing is gained. The deviance changes by ${{ f"{by_type.change.deviance.mean():+.1f}" }}$ on average,
# and falls in only {{ by_type.improved.deviance }} of the ten splits. Perhaps four clusters are too few, or
# outliers have pulled the centers astray. So try ten clusters, without the policies that are more than
# three SDs from the mean on any feature.

# %%
typical = (type_scale.standardize(policies[driver_and_car]).abs() < 3).all(axis="columns")
more_types = rc.compare(policies[typical], driver_and_car, "claims", k=10, **study)

# %% tags=["slide"]
assert abs(more_types.change.deviance.mean()) < gain / 10

# %% [markdown]
# The change is now ${{ f"{more_types.change.deviance.mean():+.1f}" }}$, which is still next to nothing. The
# clusters do differ in risk, but the baseline *already knows why*. It has each driver's exact age and
# level, and those trends were smooth. The clusters are a coarser copy of the same facts.
#
# **A cluster helps only if it tells the model something that the model could not already express.**

# %% [markdown] tags=["slide"]
# ## Repeat on ten splits
#
# {{ portfolio.changes({"Zones": by_location}) }}
#
# Better in all ten: by ${{ round(gain) }}$ on average, with SD ${{ round(spread) }}$.
#
# Notes (2 min): Each dot refits the clusters and both models. The gain is a small share of the total, because most of the deviance is luck. The splits overlap, so this is not a formal test.

# %% [markdown] tags=["slide"]
# ## Cluster on driver and car
#
# {{ portraits }}
#
# Cluster {{ risky }} has frequency ${{ summary.Frequency[risky] }}$. Cluster {{ safe }} has ${{ summary.Frequency[safe] }}$.
#
# > Will these help more than the zones?
#
# Notes (2 min): Have the room name each cluster. Their frequencies are far apart. Take a vote before moving on.

# %% [markdown] tags=["slide"]
# ## Four types add nothing
#
# {{ portfolio.changes({"Zones": by_location, "Driver and car": by_type}) }}
#
# The baseline already has each exact age and level.
#
# Notes (2 min): Recall the smooth trends. Ten types, without the outliers, do hardly better. A cluster helps only when it says something that the model could not already express.

# %% [markdown]
# ## Third candidate: each postcode's own claims
#
# Why not go straight to the point? Work out the frequency of each of the
# {{ policies.postcode.nunique() }} postcodes, and cluster on that. Every policy gets its postcode's
# frequency, or the overall frequency if there is nothing to go on.


# %%
def map_postcode_frequency(rows):
    """For every policy, the frequency that its postcode has in these rows."""
    totals = rows.groupby("postcode")[["claims", "exposure"]].sum()
    return policies.postcode.map(totals.claims / totals.exposure).fillna(compute_frequency(rows))


# %% [markdown]
# ### The first leak: into the validation rows
#
# The natural way is to add those frequencies to the table as a new column, and then test as before,
# with $K = 5$.

# %%
enriched = policies.assign(local_frequency=map_postcode_frequency(policies))
# rc.compare refuses this column as a leak. We overrule it, to see the damage.
leaky = rc.compare(enriched, ["local_frequency"], "claims", k=5, trusted="local_frequency", **study)
leaky

# %% [markdown]
# This is {{ f"{-leaky.change.deviance.mean() / gain:.0f}" }} times the gain from the zones, and every
# split improves. It is also false. **Can you see why before reading on?**
#
# We computed the new column from *all* the policies, before splitting them. Each validation
# policy's own claims went into its postcode's frequency, and so into its cluster. That is the
# first leak of [lesson 6](06_clusters_as_predictors.ipynb). Validation cannot reveal it, because the
# damage was done before the split. `rc.compare` suspects a leak as plain as this one, but a subtler
# one would pass.
#
# ### The second leak: into a policy's own label
#
# So compute the frequencies inside each split, from its training rows alone.

# %%
# Given a function, rc.compare calls it in each split. We turn off a safeguard, to see its use.
in_fold = rc.compare(policies, map_postcode_frequency, "claims", k=5, out_of_fold=False, **study)
in_fold

# %% [markdown]
# The gain has become a *loss*: deviance rises by ${{ round(in_fold.change.deviance.mean()) }}$ on average.
# It is tempting to conclude that postcode experience is useless. That would be wrong too.
#
# Each *training* policy's own claims still go into its postcode's frequency. In a village, one claim
# can lift the postcode into a higher cluster. So the high clusters are full of the very policies that
# claimed, and the model learns that the clusters differ far more than they do. It then predicts too
# many claims for some validation policies and too few for others.
#
# ### The repair: out of fold
#
# Cut the training rows into five **folds**, and give each fold its frequencies from the other four.
# Validation rows get theirs from all five. Now no policy's frequency holds its own claims. The picture
# shows this test below the other four, with a dot for each split.

# %%
# Out of fold is the default.
out_of_fold = rc.compare(policies, map_postcode_frequency, "claims", k=5, **study)

# %% tags=["display"]
# Plot every test so far.
candidates = {"Zones": by_location, "Driver and car": by_type}
leaks = {"Postcode claims,\nleak 1": leaky, "Postcode claims,\nleak 2": in_fold}
verdict = portfolio.changes(candidates | leaks | {"Postcode claims,\nout of fold": out_of_fold})
verdict

# %% tags=["slide"]
true_gain = -out_of_fold.change.deviance.mean()
assert -leaky.change.deviance.mean() > 2 * true_gain and in_fold.change.deviance.mean() > 0
assert leaky.improved.deviance == out_of_fold.improved.deviance == 10 and true_gain > gain

# %% [markdown]
# Tested fairly, **postcode experience helps**. The five clusters, which are **bands** from low
# frequency to high, lower the deviance in all ten splits, by ${{ round(true_gain) }}$ on average. That is
# more than the ten zones' ${{ round(gain) }}$. The first leak made the gain look
# {{ f"{-leaky.change.deviance.mean() / true_gain:.0f}" }} times as large as it is, and the second hid it.

# %% [markdown] tags=["slide"]
# ## Cluster on each postcode's frequency
#
# {{ portfolio.changes(candidates | {"Postcode claims": leaky}) }}
#
# > We computed the frequencies, then split. What is wrong?
# ...
# Each validation policy's own claims helped to choose its cluster.
#
# Notes (3 min): Before the click, ask them to follow one validation policy's claim: into its postcode's frequency, into its cluster, into its own prediction.

# %% [markdown] tags=["slide"]
# ## Use training claims only
#
# {{ portfolio.changes(candidates | leaks) }}
#
# > The gain becomes a loss. Is the feature useless?
# ...
# We cannot tell yet. Each training policy still sees its own claims.
#
# Notes (3 min): Ten splits out of ten did not protect us from the first leak. Now follow one training policy's claim: into its own cluster. The model learns that the clusters differ far more than they do.

# %% [markdown] tags=["slide"]
# ## Out of fold, it helps
#
# {{ verdict }}
#
# No policy's frequency holds its own claims.
#
# Five **bands** of frequency gain ${{ round(true_gain) }}$.
#
# Notes (2 min): Each fifth of the training rows gets its frequencies from the other four fifths. One feature has given three answers. The first leak inflated the gain, and the second hid it.

# %% [markdown]
# ## Would something simpler do?
#
# Two clusterings beat the baseline. That shows that the baseline lacks something, and not that
# clusters are the best way to supply it. So put two more questions to every good result.
# **What is its simplest rival? And does it survive without its most influential observations?**
#
# The map suggests a rival: one indicator, for Brussels. But we thought of it after seeing the claims, and a
# choice made with hindsight flatters itself. To be fair, each split must make the choice from its own
# training rows. Belgian postcodes fall into 13 ranges, which follow the borders of the provinces and
# of Brussels. The rival is one indicator, for whichever of these areas has the highest frequency.

# %%
starts = [1000, 1300, 1500, 2000, 3000, 3500, 4000, 5000, 6000, 6600, 7000, 8000, 9000]
policies["area"] = pd.cut(policies.postcode, [*starts, 10_000], right=False, labels=starts)


def flag_worst_area(rows):
    """For every policy, 1 if its area has the highest frequency in `rows`, and otherwise 0."""
    totals = rows.groupby("area", observed=True)[["claims", "exposure"]].sum()
    return (policies.area == (totals.claims / totals.exposure).idxmax()).astype(int)


# %% [markdown]
# Two clusters of a column of zeros and ones are just that column, so the same test serves. The zones
# get a second chance too, with $K = 30$. From here on we report the **gain**, which is the fall in
# validation deviance, so more is better.

# %%
by_area = rc.compare(policies, flag_worst_area, "claims", k=2, **study)
more_zones = rc.compare(policies, location, "claims", k=30, standardize=False, **study)

# %% tags=["display"]
# Show each model's gain, and how many numbers it estimates from claims.
rivals = {"Ten zones": by_location, "Five bands": out_of_fold, "Thirty zones": more_zones}
rivals["One indicator"] = by_area
gains = pd.DataFrame({name: -result.change.deviance for name, result in rivals.items()})
estimates = [9, f"$4 + {policies.postcode.nunique()}$", 29, 1]
results = {"Estimates": estimates, "Mean gain": gains.mean(), "SD": gains.std()}
contest = show.table(results, rivals, corner="Added", decimals=0)
contest

# %% tags=["slide"]
city = gains["One indicator"].mean()
lead = gains.rsub(gains["One indicator"], axis="index")
by_code = policies.groupby("area", observed=True)[["claims", "exposure"]].sum()
rates, errors = by_code.claims / by_code.exposure, by_code.claims**0.5 / by_code.exposure
# Brussels leads by so many standard errors that every split's training rows choose it.
assert (rates - 5 * errors)[1000] > (rates + 5 * errors).drop(1000).max()
assert (gains > 0).all(axis=None)
assert all(result.without.equals(by_location.without) for result in rivals.values())
assert (lead["Ten zones"] > 0).all()
assert all(abs(lead[name].mean()) < lead[name].std() for name in ("Five bands", "Thirty zones"))

# %% [markdown]
# Every split chooses Brussels. **That one indicator gains ${{ round(city) }}$.** It beats the ten zones
# in all ten splits, and is too close to the bands and the thirty zones to call. It is also far
# cheaper. The column *Estimates* counts the numbers that each model must learn from claims. The bands have only
# four coefficients, but they rest on a frequency for each of the {{ policies.postcode.nunique() }}
# postcodes.

# %% [markdown] tags=["slide"]
# ## Would something simpler do?
#
# > Can one indicator, for the worst area, match the clusters?
# ...
# {{ contest }}
#
# Yes. Every split's training rows choose **Brussels**.
#
# Notes (3 min): The gain is the fall in validation deviance. Each split picks the worst of 13 areas from its own training rows, so the choice has no hindsight. Estimates are the numbers learned from claims: the bands need a frequency for every postcode.

# %% [markdown]
# ### Without Brussels
#
# If one city can do so much, the clusters may have found little else. Remove its policies, and repeat
# the three tests from the start.

# %%
policies["brussels"] = policies.area == 1000
rest = policies[~policies.brussels]
without_brussels = [
    rc.compare(rest, location, "claims", k=10, standardize=False, **study),
    rc.compare(rest, lambda rows: map_postcode_frequency(rows)[rest.index], "claims", k=5, **study),
    rc.compare(rest, location, "claims", k=30, standardize=False, **study),
]

# %% tags=["display"]
# Plot each gain with and without Brussels.
full_gains = gains.mean().iloc[:3]
rest_gains = np.array([-result.change.deviance.mean() for result in without_brussels])
heights = {"All policies": full_gains.round(), "Without Brussels": rest_gains.round()}
influence = plot.bars(list(full_gains.index), heights, ylabel="Mean gain in validation deviance")
influence

# %% tags=["slide"]
lost = 1 - rest_gains / full_gains
assert lost.min() > 0.5 and all(result.improved.deviance == 10 for result in without_brussels)

# %% [markdown]
# Brussels has {{ f"{policies.brussels.mean():.0%}" }} of the policies, and between {{ f"{lost.min():.0%}" }}
# and {{ f"{lost.max():.0%}" }} of each gain leaves with it. **Clustering found the city, and one column
# prices it.**
#
# A smaller gain remains, in every split. If the capital is risky, other towns may be too, and that
# suggests a rival for the remainder: the logarithm of the number of policies in the postcode, as a rough
# measure of a town's size. It uses no claims. Put it in the baseline with Brussels, and see what the best
# clustering can still add.

# %%
policies["town_size"] = np.log(policies.groupby("postcode").postcode.transform("size"))
extended_study = study | {"baseline": [*baseline, "brussels", "town_size"]}
zones_last = rc.compare(policies, location, "claims", k=30, standardize=False, **extended_study)

# %% tags=["display"]
# Show the gain as each feature joins those above it.
models = {
    "Brussels": by_area.with_clusters,
    "Then town size": zones_last.without,
    "Then thirty zones": zones_last.with_clusters,
}
total_gains = pd.DataFrame({name: (by_area.without - x).deviance for name, x in models.items()})
results = {"Estimates": [1, 2, 31], "Mean gain": total_gains.mean(), "SD": total_gains.std()}
stepwise = show.table(results, models, corner="Added", decimals=0)
stepwise

# %% tags=["slide"]
two_columns, extra = total_gains["Then town size"], -zones_last.change.deviance
assert (two_columns > gains.max(axis="columns")).all() and 0 < extra.mean() < extra.std()

# %% [markdown]
# The two plain columns gain ${{ round(two_columns.mean()) }}$, and beat every clustering in every split.
# Thirty zones then add ${{ round(extra.mean()) }}$, which is less than that figure's SD of
# ${{ round(extra.std()) }}$.
#
# Town size must face the same doubts as the clusters. We chose it with hindsight, after studying these same
# policies. It may also rest on a few towns, so score the baseline with and without it, leaving out Brussels and the five
# largest postcodes.

# %%
smaller = policies[
    ~policies.brussels & (policies.town_size.rank(method="dense", ascending=False) > 5)
]
before, after = (
    rc.compare(smaller, ["town_size"], "claims", k=2, **terms).without.deviance
    for terms in (study, extended_study)
)

# %% tags=["slide"]
size_gain = two_columns.mean() - city
assert 0 < (before - after).mean() < size_gain / 2

# %% [markdown]
# Its gain falls from ${{ round(size_gain) }}$ to ${{ round((before - after).mean()) }}$. So it too is mostly about
# a few large cities, and it is a lead to follow and not yet a finding.

# %% [markdown] tags=["slide"]
# ## Without Brussels
#
# > Remove {{ f"{policies.brussels.mean():.0%}" }} of the policies. How much of each gain is left?
# ...
# {{ influence }}
#
# Most of it was one city.
#
# Notes (2 min): The clusters and both models are fitted again without the city. Clustering found Brussels, and one column prices it. A smaller gain remains in every split, so ask what it might be.

# %% [markdown] tags=["slide"]
# ## Two plain columns beat every clustering
#
# {{ stepwise }}
# ...
# But town size was chosen with **hindsight**, and rests mostly on five cities.
#
# Notes (2 min): Each line adds to those above it. Town size is the log of the number of policies in the postcode, and uses no claims. What thirty zones then add is smaller than its SD over the splits.

# %% [markdown]
# ## Thin territories
#
# The bands help the portfolio as a whole. Can we trust any one postcode's band? Most postcodes are
# **thin**: they have too little exposure for their frequency to mean much. That is also why one claim
# could move a label, and why both leaks were so strong. A Poisson count has a variance equal to its
# mean. So if the true frequency is $f$ and the exposure is $E$, the observed frequency has
#
# $$\text{SD} = \frac{\sqrt{fE}}{E} = \sqrt{\frac{f}{E}}.$$
#
# The shading shows two such SDs on each side of the overall frequency. If every postcode had
# the same true risk, chance alone would scatter them over about this range.

# %% tags=["display"]
# Plot each postcode's frequency against its exposure.
postcodes = policies.groupby("postcode")[["claims", "exposure"]].sum()
chance = portfolio.funnel(postcodes.claims, postcodes.exposure)
chance

# %% tags=["slide"]
overall, middling = compute_frequency(policies), postcodes.exposure.median()
gaps = (postcodes.claims / postcodes.exposure - overall).abs()
inside = (gaps < 2 * np.sqrt(overall / postcodes.exposure)).mean()

# %% [markdown]
# The median postcode has ${{ round(middling) }}$ policy-years, which gives an SD of
# ${{ round((overall / middling) ** 0.5, 3) }}$ around a frequency of ${{ round(overall, 3) }}$. In all,
# {{ f"{inside:.0%}" }} of the postcodes lie inside the shading, where chance alone would put about 95%.
# Real differences exist, but in a thin postcode they are drowned out.
#
# ## Would we find the same clusters again?
#
# The **adjusted Rand index** compares two clusterings of the same rows. It counts the pairs of rows
# that both put together or both keep apart, on a scale where 1 is a perfect match and 0 is what
# chance would give.
#
# Try it on clusters like those of the earlier lessons: territories grouped by frequency and
# severity (the average cost of a claim). Cut the portfolio into two random halves, and keep the
# postcodes that have a claim in both.


# %%
def summarize_postcodes(rows):
    totals = rows.groupby("postcode")[["claims", "exposure", "amount"]].sum().query("claims > 0")
    return totals.eval("frequency = claims / exposure").eval("severity = amount / claims")


half = policies.sample(frac=0.5, random_state=0)
other_half = policies.drop(half.index)
one, other = summarize_postcodes(half).align(summarize_postcodes(other_half), join="inner")

# %% [markdown]
# Cluster each half with $K = 3$, first with every postcode counting equally and then weighted by
# exposure. One huge claim can give a village a cluster of its own, so try a third time without the 5% of
# postcodes that have the highest severity. If the clusters describe the postcodes, the two halves
# should agree.


# %%
def fit_clusters(territories, weights=None):
    X = territories[["frequency", "severity"]]
    return rc.kmeans(rc.Scale.fit(X, weights=weights).standardize(X), 3, weights=weights)


equal = rc.adjusted_rand(fit_clusters(one), fit_clusters(other))
weighted = rc.adjusted_rand(fit_clusters(one, one.exposure), fit_clusters(other, other.exposure))
ordinary = np.maximum(one.severity, other.severity).rank(pct=True) <= 0.95
trimmed = rc.adjusted_rand(fit_clusters(one[ordinary]), fit_clusters(other[ordinary]))

# %% tags=["display"]
# Show how well the halves agree.
weightings = ["Equal weights", "Exposure weights", "Without the outliers"]
show.table({"Adjusted Rand index": [equal, weighted, trimmed]}, weightings, decimals=2)

# %% [markdown]
# The halves agree hardly better than chance, and outliers are not the reason. Exposure weights stop a
# village from pulling a center as hard as a city does, but the village is still *assigned* by its own
# noisy numbers.
#
# Then how could the bands help? Look at frequency alone, and set the large postcodes, with over 500
# policy-years, apart from the small ones. A correlation of 1 would mean that one half predicts the other
# perfectly. A few extreme points can make a correlation, so we also leave out Brussels, and we average
# over 20 random ways to halve the portfolio.

# %%
large = policies.groupby("postcode").exposure.sum() > 500
outside = ~policies.groupby("postcode").brussels.any()
groups = {"Large": large, "Large, without Brussels": large & outside, "Small": ~large}
correlations = []
for in_half in np.random.default_rng(0).random((20, len(policies))) < 0.5:
    totals = policies.groupby(["postcode", in_half])[["claims", "exposure"]].sum()
    halves = (totals.claims / totals.exposure).unstack()
    correlations.append([halves[group].corr().iloc[0, 1] for group in groups.values()])

# %% tags=["display"]
# Show the mean correlation between the halves.
alike = np.mean(correlations, axis=0)
tally = {"Count": [group.sum() for group in groups.values()], "Correlation": alike}
by_size = show.table(tally, groups, corner="Postcodes", decimals=2)
by_size

# %% tags=["slide"]
city_count = (large & ~outside).sum()
assert alike[0] > 0.7 and 0.25 < alike[1] < 0.55 * alike[0] and alike[2] < 0.15

# %% [markdown]
# The large postcodes seem to repeat well, at ${{ show.tex(alike[0], 2) }}$. But {{ city_count }} of them
# are in Brussels, far above the rest, and without those the correlation is only
# ${{ show.tex(alike[1], 2) }}$. So the bands help mainly by finding Brussels again. Elsewhere even a large
# postcode's experience is a weak guide, and a village's band would jump from year to year. Thin territories need
# to be pooled with their neighbors, as the zones do, or have their figures pulled toward the overall
# mean, which actuaries call **credibility** weighting.
#
# Do the ten zones hold up? Draw a new sample of the training rows, with replacement, cluster it, and
# repeat this 20 times. A zone's **overlap** with its closest match in the new
# clustering is the number of rows in both, divided by the number in either.

# %%
stability = rc.stability(homes, fit)

# %% tags=["display"]
# Plot each zone's overlap.
overlap = portfolio.overlaps(stability)
overlap

# %% tags=["slide"]
assert max(abs(equal), abs(weighted), abs(trimmed)) < 0.1 and stability.mean > 0.85
assert stability.overlap.mean(axis=0).min() > 0.75

# %% [markdown]
# Against our ten zones, the new clusterings have an adjusted Rand index that averages
# ${{ f"{stability.mean:.2f}" }}$. Some borders shift, but on average every zone keeps an overlap
# of at least ${{ f"{stability.overlap.mean(axis=0).min():.2f}" }}$. This is a gentler test than
# two separate halves, because the samples share rows, and stability is not usefulness, which we
# tested separately. It does suggest that another sample would draw much the same map. The border of
# Brussels, of course, does not move at all.

# %% [markdown] tags=["slide"]
# ## Thin territories are mostly noise
#
# {{ chance }}
#
# An observed frequency has SD $\sqrt{f/E}$.
# ...
# {{ f"{inside:.0%}" }} of postcodes are within two SDs of the overall level.
#
# Notes (2 min): f is the true frequency and E the exposure. The shading is wide where exposure is small. The median postcode has about {{ round(middling) }} policy-years.

# %% [markdown] tags=["slide"]
# ## Would we find them again?
#
# **Adjusted Rand index:** 1 is a perfect match, 0 is chance.
#
# > Cluster postcodes on frequency and severity, in two random halves. How well do they agree?
# ...
# ${{ f"{equal:.2f}" }}$. With exposure weights, ${{ f"{weighted:.2f}" }}$.
# ...
# The zones, under resampling: ${{ f"{stability.mean:.2f}" }}$.
#
# Notes (3 min): Collect guesses first. Weights change who pulls the centers, but a village is still assigned by its own noisy numbers. Removing the outliers does not help. Resampling is a gentler test than separate halves.

# %% [markdown] tags=["slide"]
# ## Does a postcode's frequency repeat?
#
# {{ by_size }}
# ...
# Without the {{ city_count }} in Brussels, even large postcodes repeat poorly.
#
# A village needs pooling, or **credibility**.
#
# Notes (2 min): This is each postcode's frequency in one half against the other, averaged over 20 halvings. Large means over 500 policy-years. A few extreme points can make a correlation, so always look without them.

# %% [markdown]
# ## The recommendation
#
# A manager needs the decision first, then the evidence, then the limits, all in plain words.
#
# > **Add a rating factor for Brussels, and take it forward to a pricing trial.** Policies there have
# > {{ round(100 * compute_frequency(policies[policies.brussels])) }} claims for every 100 years of cover, against
# > {{ round(100 * compute_frequency(rest)) }} elsewhere, and the present model cannot single out a city. In each of
# > ten tests on policies that the model had not seen, this one factor improved its forecast of claim counts.
# > The gain is small but consistent.
# >
# > **Try the size of the town as a second factor.** It improved the forecast further. But most of that comes
# > from a few large cities, and we thought of it after studying these policies, so it must prove itself on new ones.
# >
# > **Do not adopt any of the clusterings.** The geographic zones and the bands of past claims led us to
# > Brussels, and most of their gain comes from that city. They did less well than the two simple
# > factors together, and would be much more work to maintain and explain. The driver-and-car groups tell
# > the model almost nothing new.
# >
# > We studied the number of claims in one year, and not their cost. Before changing prices, we should
# > confirm the gain on a later year, and look at the jump in premium at the city's
# > border. Where people live can also stand in for income or ethnic origin, so both factors need a
# > legal and fairness review.

# %% [markdown] tags=["notebook-only"]
# **Try it.** In the cell that makes `zones_last`, remove `"town_size"` from the baseline, and run that cell
# and the next. The table's second line then repeats its first. What do thirty zones add to Brussels alone?
# Would that be worth 29 more coefficients?

# %% [markdown] tags=["slide"]
# ## What we tell the manager
#
# **Add a factor for Brussels:** a small, consistent gain.
# ...
# **Try town size** on new data.
# ...
# **Adopt no clusters.** Place and past claims helped, mostly by finding the city. Driver types did not.
# ...
# **First check** cost, a later year, and fairness.
#
# Notes (3 min): Return to the opening vote. Clustering earned its keep as exploration: it showed where the model was wrong. Geography can stand in for protected traits, so a statistical gain is not the last word. Set the checks.

# %% [markdown]
# ## What to remember
#
# - Learn everything from the training rows: the scale, the clusters, and any feature made from claims.
# - Work such a feature out of fold. One leak inflates a gain, and the other can hide a real one.
# - Compare models on the same validation rows, over several splits.
# - Give a good result its simplest rival, chosen on the training rows. Clusters may only point to a
#   feature that one column can supply.
# - Test it again without its most influential observations.
# - Clusters that differ in risk may still tell the model nothing new.
# - A thin territory's own experience is mostly noise, even where the feature helps overall.
# - A stable clustering need not be a useful one. Test both.
#
# ## Checks
#
# A calculator is enough for all of these. Their numbers are made up.

# %%
practice("cluster-frequency")

# %%
practice("poisson-deviance")

# %%
practice("repeated-splits")

# %%
practice("thin-territory")

# %%
practice("territory-leak")

# %%
practice("manager-memo")

# %% [markdown]
# ---
#
# Previous: [Formula sheet](11_formula_sheet.ipynb) · Next:
# [Your own portfolio](13_your_own_portfolio.ipynb)
