# %% [markdown]
# # Clusters as predictors
#
# A cluster label can go into a pricing model as one more feature. This lesson shows how to enter
# it, how to test whether it helps, and the ways in which that test can mislead.
#
# An actuary has a model that predicts each policy's claim cost. Call it the **baseline**. A colleague
# clusters the policies and builds a second model, which also knows each policy's cluster. **Is the
# second model better?**
#
# It might be. A cluster can capture a combination, such as high mileage *together with* hard braking,
# that a simple model would miss. But k-means never saw the claim costs, so nothing guarantees it.
# Membership is a **candidate feature**, to be tested like any other.

# %%
import numpy as np
import sympy as sp
from scipy import stats

import riskclust as rc
from autograder import practice
from riskclust.display import plot, show

# %% [markdown] tags=["slide"]
# ## Do clusters improve a model?
#
# The **baseline** predicts claim cost. A second model adds each policy's cluster.
#
# > The clusters are tight and easy to name. Must the second model be better?
# ...
# No. K-means never saw the cost. Membership is a **candidate feature**.
#
# Notes (2 min): Low WCSS says that the rows are alike in the inputs. It says nothing about the response. A cluster may capture a useful combination of features, but we have to test that.

# %% [markdown]
# ## Putting a cluster into a model
#
# Cluster numbers are names. Run k-means again and the same groups may come back numbered differently.
# So membership is a **categorical** feature, and it enters a model as **indicators**: columns that
# hold 1 for the members of one cluster and 0 for everyone else.
#
# With $K$ clusters, use $K - 1$ indicators. The cluster that has none is the **reference cluster**.
# Here are four clusters, with cluster 1 as the reference.

# %%
codes = np.array([1, 2, 3, 4])
indicators = np.array([[int(code == k) for k in codes[1:]] for code in codes])

# %% tags=["display"]
# Show the indicators.
members = [f"A policy in cluster {code}" for code in codes]
coding = show.table(indicators, members, [f"$I_{k}$" for k in codes[1:]])
coding

# %% [markdown]
# A linear model on these columns predicts
#
# $$\text{cost} = b_0 + b_2 I_2 + b_3 I_3 + b_4 I_4.$$
#
# The intercept $b_0$ is the prediction for the reference cluster, and each other coefficient is a
# cluster's difference from it. A fourth indicator would add nothing: all four would sum to 1 in every
# row, which repeats the intercept, and the coefficients could no longer be told apart.
#
# Why not save the trouble and use the cluster's number, or **code**, as it stands, in
# $b_0 + b_1 \times \text{code}$? Suppose that the four clusters are equally large and cost 2, 8, 3
# and 5 thousand dollars a policy. Fit both models by least squares, which picks the coefficients
# with the least sum of squared errors.


# %%
def fit_least_squares(columns, cost):
    design = sp.Matrix(np.column_stack([np.ones(len(cost), dtype=int), columns]))
    return list(design * design.solve_least_squares(sp.Matrix(cost)))


cost = [2, 8, 3, 5]
fitted = {"Actual": cost, "Indicators": fit_least_squares(indicators, cost)}
fitted["Code as a number"] = fit_least_squares(codes, cost)

# %% tags=["display"]
# Plot both models' predictions.
coded = plot.bars([f"Cluster {k}" for k in codes], fitted, ylabel="Cost (thousands of dollars)")
coded

# %% [markdown]
# The indicators match every cluster. The code forces the predictions onto a straight line, with the
# clusters in numerical order and equally far apart. It predicts
# ${{ float(fitted["Code as a number"][1]) }}$ for the cluster that costs 8, and would predict something
# else if the clusters were renumbered. **A cluster code is not a score.**

# %% [markdown] tags=["slide"]
# ## K clusters need K − 1 indicators
#
# {{ coding }}
# ...
# Cluster 1 is the **reference**. Each coefficient is a difference from it.
#
# Notes (2 min): Ask why there is no column for cluster 1. All four would add to 1 in every row, which the intercept already supplies.

# %% [markdown] tags=["slide"]
# ## A code is not a score
#
# > Why not use 1, 2, 3, 4 as one numeric feature?
# ...
# {{ coded }}
#
# It forces an order and equal steps on mere names.
#
# Notes (2 min): The indicators reproduce each cluster's cost. The code can only draw a straight line, and renumbering the clusters would change its predictions.

# %% [markdown]
# ## A fair test
#
# Split the policies in two. Fit both models on the **training** rows. Score both on the **validation**
# rows, which neither has seen. Use the same validation rows and the same measure for both, so that the
# cluster feature is the only difference between them.
#
# A policy's **error** $e_i$ is its observed cost minus its predicted cost. For a cost, the usual
# measure is the **root mean squared error**:
#
# $$\text{RMSE} = \sqrt{\frac{e_1^2 + e_2^2 + \dots + e_n^2}{n}}.$$
#
# Read the name backward for the recipe. Square the errors and add them, to get the sum of squared errors
# (**SSE**). Divide by $n$, to get the mean squared error (**MSE**). Then take the root, which brings
# the result back to the units of cost.
#
# Here are both models' errors on the same four validation policies, in thousands of dollars.

# %%
errors = {"Baseline": [2, -1, 0, 1], "With clusters": [1, -1, 1, 0]}

# %% tags=["display"]
# Plot the errors.
policies = [f"Policy {i}" for i in range(1, 5)]
missed = plot.bars(policies, errors, ylabel="Error (thousands of dollars)")
missed

# %%
squares = [[e**2 for e in model] for model in errors.values()]
sse = [sum(model) for model in squares]
mse = [sp.Rational(total, 4) for total in sse]
rmse = [sp.sqrt(value) for value in mse]
reduction = rmse[0] - rmse[1]

# %% tags=["display"]
# Show the working.
decimals = [show.tex(value, 4) for value in (*rmse, reduction)]
working = show.table({"Squared errors": squares, "SSE": sse, "MSE": mse, "RMSE": rmse}, errors)
working + show.steps(
    r"\text{reduction}", [rmse[0], "-", rmse[1]], r"\approx {} - {} \approx {}".format(*decimals)
)

# %% [markdown]
# On these four policies, adding the clusters lowers RMSE by about
# {{ round(float(reduction) * 1000) }} dollars, or {{ f"{float(reduction / rmse[0]):.0%}" }}.
#
# Do not confuse RMSE with the **mean absolute error**, which drops the signs and squares nothing:
#
# $$\text{MAE} = \frac{|e_1| + |e_2| + \dots + |e_n|}{n}.$$

# %%
mae = [sp.Rational(sum(map(abs, model)), 4) for model in errors.values()]

# %% tags=["display"]
# Show the two measures.
two_measures = show.table({"MAE": mae, "RMSE": rmse}, errors, decimals=2)
two_measures

# %% [markdown]
# Both are in the units of cost. Squaring gives a large error more weight, so **RMSE is never less
# than MAE**, and the two are equal only when every error has the same size. They can rank two models
# differently. MAE favors a model that predicts the median, as absolute gaps did in
# [lesson 3](03_why_the_mean.ipynb). A premium must cover the *mean* cost, so we use RMSE.
#
# ## The same in numpy
#
# The library has the recipe for RMSE as `rc.rmse`. Its decimals agree with our exact values.

# %%
e = np.array(list(errors.values()), dtype=float)
sse_np = (e**2).sum(axis=1)
mse_np = (e**2).mean(axis=1)
rmse_np = [rc.rmse(model) for model in e]
mae_np = np.abs(e).mean(axis=1)

# %% tags=["display"]
# Set the fractions beside the decimals.
show.agree(
    {
        "SSE of each model": (sse, sse_np),
        "MSE": (mse, mse_np),
        "RMSE": (rmse, rmse_np),
        "Reduction": (reduction, rmse_np[0] - rmse_np[1]),
        "MAE": (mae, mae_np),
    }
)

# %% [markdown] tags=["slide"]
# ## A fair test
#
# {{ missed }}
#
# Fit on **training** rows.
#
# Score on the same **validation** rows, with one measure.
# ...
# > Which model is better?
#
# Notes (2 min): An error is observed minus predicted. The cluster model wins on two policies, loses on one and draws on one. We need a single number.

# %% [markdown] tags=["slide"]
# ## RMSE: square, take the mean, take the root
#
# $$\text{baseline: } \sqrt{\frac{ {{ " + ".join(map(str, squares[0])) }} }{4}} = {{ rmse[0] }} \approx {{ decimals[0] }}$$
# ...
# $$\text{with clusters: } \sqrt{\frac{ {{ " + ".join(map(str, squares[1])) }} }{4}} = {{ rmse[1] }} \approx {{ decimals[1] }}$$
# ...
# RMSE falls by ${{ decimals[2] }}$ thousand dollars.
#
# Notes (3 min): Divide before taking the root. The usual slips are to stop at the MSE, to average absolute errors, or to divide by n after the root.

# %% [markdown] tags=["slide"]
# ## MAE: drop the signs, take the mean
#
# {{ two_measures }}
#
# > Can RMSE ever be the smaller?
# ...
# No. Squaring gives large errors more weight.
#
# Notes (2 min): MAE is the mean absolute error. The two are equal only when every error has the same size. MAE favors the median, and a premium must cover the mean.

# %% [markdown]
# ## Evidence, not proof
#
# The cluster model did better on two policies, worse on one and the same on one. Could that be luck?
# A **paired t-test** asks whether the average gain in squared error is large compared with how much
# the gain varies from policy to policy. A policy's gain is the baseline's squared error less the cluster
# model's. The statistic $t$ is the mean gain divided by $s / \sqrt{n}$, where $s$ is the gains' SD.

# %%
gains = [before - after for before, after in zip(*squares, strict=True)]
test = stats.ttest_rel(e[0] ** 2, e[1] ** 2)

# %% tags=["display"]
# Show the result of the test.
figures = np.round([np.mean(gains), np.std(gains, ddof=1), test.statistic, test.pvalue], 2)
show.table([[gains, *figures]], columns=["Gain on each policy", "Mean", "SD", "$t$", "p-value"])

# %% tags=["slide"]
assert np.argmax(gains) == 0 and sum(gains[1:]) == 0 and test.pvalue > 0.4

# %% [markdown]
# If the two models were really equally good, a difference at least this large, one way or the
# other, would turn up about {{ f"{test.pvalue:.0%}" }} of the time. The test is rough with so few
# rows, but its message is plain.
#
# A simpler check is to leave out the most **influential observation**. Policy 1 has the largest gain. Without it,
# each model has an SSE of ${{ sum(squares[0][1:]) }}$, so the whole improvement came from one policy.
# A gain on four policies is a reason to look further, and no more.
# A real study uses thousands, and repeats the comparison over several splits.
#
# Luck also enters when you try several models and keep the one with the best validation score. That is
# a sound way to *choose*. But the winner was probably a little lucky, so its score overstates the gain
# to expect. Measure that on **test** rows: a third set, which played no part in the choice.
#
# Even a gain that holds up must be worth having.
#
# - **Size.** How large is it, next to its variation from split to split?
# - **Materiality.** Would it change any price or decision enough to matter?
# - **Explainability.** Can you tell a regulator, or a customer, what cluster 3 means?
# - **Burden.** The reference values and centers must now be stored, monitored and refitted.

# %% [markdown] tags=["slide"]
# ## Evidence, not proof
#
# > RMSE fell by {{ f"{float(reduction / rmse[0]):.0%}" }}. Do we adopt the feature?
# ...
# Four policies. A paired t-test gives a p-value of ${{ show.tex(test.pvalue, 2) }}$.
# ...
# Without policy 1, the gain is zero. Test on more rows and more splits.
# ...
# Then weigh **size**, **materiality** and **explainability** against the added burden.
#
# Notes (2 min): A result like this would be common if the models were equally good. It earns a further look. Even a real gain must pay for storing, monitoring and explaining the clusters.

# %% [markdown]
# ### When the response is yes or no
#
# If the model predicts *whether* a policy will have a claim, its output is a probability, and it needs
# a measure made for probabilities. A common one is **log loss**. Take the probability that the model
# gave to what really happened, call it $q$, and average $-\ln q$ over the validation rows. Less
# is better. Suppose that only the first of four policies had a claim.

# %%
had_claim = np.array([True, False, False, False])
chances = {"Baseline": np.full(4, 0.25), "With clusters": np.array([0.4, 0.4, 0.1, 0.1])}
outcome_chances = [np.where(had_claim, chance, 1 - chance) for chance in chances.values()]
log_loss = [-np.log(q).mean() for q in outcome_chances]

# %% tags=["display"]
# Show the chances and the log loss.
lines = [*chances.values(), *outcome_chances]
labels = [f"{name}: {what}" for what in ("chance of a claim", "$q$") for name in chances]
show.table(lines, labels, ["1", "2", "3", "4"], corner="Policy") + show.table(
    {"Log loss": log_loss}, chances
)

# %% [markdown]
# The baseline's, for example, is $-(\ln 0.25 + 3 \ln 0.75)/4$.
# Both models think that "no claim" is the likelier result for every policy, so counting right answers
# could not separate them. Log loss can. The rule of the test is unchanged: one set of validation rows,
# and one measure, chosen before you look.

# %% [markdown] tags=["slide"]
# ## Match the measure to the response
#
# - A cost: **RMSE**.
# ...
# - Claim or no claim: a measure for probabilities, such as **log loss**.
# ...
# - Either way: the same validation rows and the same measure for both models.
#
# Notes (1 min): Claims are rare, so always predicting no claim gets most answers right. Counting right answers cannot separate two models; log loss scores the probabilities themselves.

# %% [markdown]
# ## The trap: judging by the training rows
#
# Why hold rows back at all? Because adding columns to a least-squares model can never make its fit to
# the training rows worse, even if the columns are useless.
#
# To watch that happen, simulate policies whose cost is a straight-line function of two features, plus
# noise. The baseline already has the right form, so clusters have nothing to add. We train on 100
# policies and validate on 2,000. The scaling and the clusters come from the training rows alone.

# %%
rng = np.random.default_rng(2)
X = rng.normal([10, 5], [3, 1.5], size=(2100, 2))  # mileage and hard braking
y = 3 + X @ [0.2, 0.4] + rng.normal(size=2100)  # cost, in thousands of dollars
train = np.arange(2100) < 100
Z = rc.Scale.fit(X[train]).standardize(X)


# %%
def compute_errors(columns, train, response=y):
    """Each policy's error, in a regression of the response on Z and the added columns."""
    design = np.column_stack([np.ones(len(y)), Z, columns])
    return response - design @ np.linalg.lstsq(design[train], response[train])[0]


# %%
ks = [1, 5, 10, 20, 30, 40]
by_k = [compute_errors(rc.indicators(rc.kmeans(Z[train], k).predict(Z)), train) for k in ks]
results = [(rc.rmse(error[train]), rc.rmse(error[~train])) for error in by_k]

# %% tags=["display"]
# Plot both errors against K.
training, validation = np.transpose(results)
lines = {"Training rows": training, "Validation rows": validation}
overfit = plot.curves(
    ks, lines, xlabel="K (1 is the baseline)", ylabel="RMSE (thousands of dollars)"
)
overfit


# %% tags=["slide"]
def compute_trimmed_change(before, after):
    """The change in RMSE, without the 1% of policies whose squared errors change most."""
    retained = np.argsort(abs(after**2 - before**2))[: -len(before) // 100]
    return rc.rmse(after[retained]) - rc.rmse(before[retained])


assert training[-1] < training[0] and validation[-1] > validation[0]
assert compute_trimmed_change(by_k[0][~train], by_k[-1][~train]) > 0.1

# %% [markdown]
# With {{ ks[-1] }} clusters, training RMSE has fallen from ${{ show.tex(training[0], 2) }}$ to
# ${{ show.tex(training[-1], 2) }}$, which looks like progress. Validation RMSE has *risen*, from
# ${{ show.tex(validation[0], 2) }}$ to ${{ show.tex(validation[-1], 2) }}$. The indicators have learned
# the noise in 100 particular policies. This is **overfitting**, and the training rows cannot reveal it.
# Nor is it the work of a few outliers: the rise remains without the 1% of validation policies that it
# affects most.

# %% [markdown] tags=["slide"]
# ## Never judge by the training rows
#
# > These clusters are useless. What happens to RMSE as we add more?
# ...
# {{ overfit }}
#
# Training improves. Validation gets worse.
#
# Notes (2 min): The cost is simulated from a straight line, so the baseline is already right. Training error falls anyway, as the indicators learn the noise. Only the validation rows show the damage.

# %% [markdown]
# ## The trap: beating only the baseline
#
# Now give the clusters something to find. Let mileage and braking cost extra when they are high
# *together*, which is called an **interaction**. The baseline cannot express that. We train on half of the
# policies, and add six clusters. Beside them we try their **simplest rival**: one more column, which holds
# the product of the two features.

# %%
half = np.arange(2100) < 1050
joint_cost = y + 2 * np.maximum(Z, 0).prod(axis=1)  # extra only if both are above their means
added = {
    "Baseline": np.empty((2100, 0)),
    "Six clusters": rc.indicators(rc.kmeans(Z[half], 6).predict(Z)),
    "One product": Z.prod(axis=1),
}
model_errors = {name: compute_errors(x, half, joint_cost)[~half] for name, x in added.items()}

# %% tags=["display"]
# Show the three scores.
model_rmse = [rc.rmse(error) for error in model_errors.values()]
scores = {"Added columns": [0, 5, 1], "Validation RMSE": model_rmse}
contest = show.table(scores, model_errors, decimals=2)
contest

# %% tags=["slide"]
assert model_rmse[0] - 0.02 > model_rmse[1] > model_rmse[2] + 0.02
neither, clustered, multiplied = model_errors.values()
assert compute_trimmed_change(neither, clustered) < 0
assert compute_trimmed_change(clustered, multiplied) < 0

# %% [markdown]
# The clusters do beat the baseline, and the gain is real. But one plain column does better than their five,
# although it is not the true formula either. The order is the same without the 1% of policies that
# affect each comparison most.
#
# Beating the baseline shows that the baseline lacks something. It does not show that clusters are the best way to
# supply it. Choose the rival before you see the validation scores, or choose it on the training
# rows, so that it has no advantage of hindsight.

# %% [markdown] tags=["slide"]
# ## Try the simplest rival
#
# Mileage and braking now cost extra when both are high.
#
# > Six clusters beat the baseline. Should we adopt them?
# ...
# {{ contest }}
#
# Not yet. One column, their product, does better.
#
# Notes (2 min): The cost is simulated with an interaction, which the baseline cannot express. The clusters find it, but a plain interaction term captures it better, with one coefficient in place of five.

# %% [markdown]
# ## The trap: a label that has seen the answer
#
# In [lesson 2](02_kmeans_by_hand.ipynb) we clustered territories on frequency and severity. Those
# are outcomes. That is fine for *describing* what happened. But if the labels then become
# predictors of the same outcomes, the answer has been slipped into the question. This is called
# **leakage**, and it fools even the validation rows.
#
# Deal the same 2,100 simulated policies at random into 525 tiny territories, so that territory has
# nothing to do with cost. Each territory has two training policies, a first and a second, and two for validation.
# Give every policy its territory's average cost, make four clusters from that, and add their three
# indicators to the baseline.
# A fair test should find that it makes no difference.

# %%
fold, territory = np.divmod(np.arange(2100), 525)
first, second = fold == 0, fold == 1  # together, these are the training half


def compute_mean_cost(rows):
    """For every policy, its territory's average cost over these rows."""
    return rc.centroids(y[rows], territory[rows])[territory]


def validate_clusters(feature):
    labels = rc.kmeans(feature[half], 4).predict(feature)
    return compute_errors(rc.indicators(labels), half)[~half]


# %% [markdown]
# ### The first leak: into the validation rows
#
# Begin in the obvious way, and average all four policies' costs.

# %%
errors_by_model = {"Baseline": compute_errors(added["Baseline"], half)[~half]}
errors_by_model["All costs"] = validate_clusters(compute_mean_cost(fold < 4))

# %% tags=["display"]
# Show the two scores.
validation_rmse = [rc.rmse(error) for error in errors_by_model.values()]
show.table({"Validation RMSE": validation_rmse}, errors_by_model, decimals=3)

# %% [markdown]
# The clusters seem to help, although we know that territory means nothing. The validation policies'
# own costs helped to choose their labels. A policy that is priced next year will have no such help.
#
# ### The second leak: into a row's own label
#
# So split first, and average the training costs only.

# %%
errors_by_model["Training costs"] = validate_clusters(compute_mean_cost(half))

# %% tags=["display"]
# Show the three scores.
validation_rmse = [rc.rmse(error) for error in errors_by_model.values()]
show.table({"Validation RMSE": validation_rmse}, errors_by_model, decimals=3)

# %% [markdown]
# Now the clusters do *harm*, and far more than three useless columns should. The score is honest, but
# the model has been misled. Each training policy's own cost makes up half of its territory's average, so a
# costly policy puts itself in a costly cluster. In training, the label looks like a fine predictor, and
# the model leans on it. For a validation policy, the label holds nothing of its cost.
#
# ### The repair: out of fold
#
# Cut the training rows into parts, called **folds**, and give the rows of each fold a value from the
# *other* folds. This is working **out of fold**. Here there are two folds: the first policies and the
# second. Validation rows still get their values from all the training rows. Then cluster once, on the
# finished column, so that a cluster's number means the same in every fold.

# %%
out_of_fold = compute_mean_cost(half)
out_of_fold[first] = compute_mean_cost(second)[first]
out_of_fold[second] = compute_mean_cost(first)[second]
errors_by_model["Out of fold"] = validate_clusters(out_of_fold)

# %% tags=["display"]
# Plot all four scores.
scored = {name: rc.rmse(error) for name, error in errors_by_model.items()}
heights = {"RMSE": np.round(list(scored.values()), 2)}
leak = plot.bars(list(scored), heights, ylabel="Validation RMSE (thousands of dollars)")
leak

# %% tags=["slide"]
plain, leaky, misled, fair = scored.values()
assert leaky < plain - 0.03 and misled > plain + 0.1 and abs(fair - plain) < 0.01
trimmed = [
    compute_trimmed_change(errors_by_model["Baseline"], error) for error in errors_by_model.values()
]
averages = (compute_mean_cost(fold < 4), compute_mean_cost(half), out_of_fold)
unclustered = [rc.rmse(compute_errors(x, half)[~half]) - plain for x in averages]
for changes in (trimmed[1:], unclustered):
    assert changes[0] < -0.03 and changes[1] > 0.1 and abs(changes[2]) < 0.01

# %% [markdown]
# Out of fold, RMSE is ${{ show.tex(fair, 3) }}$ against the baseline's ${{ show.tex(plain, 3) }}$. At
# last the test tells the truth: a meaningless feature changes almost nothing. The first leak made it
# look useful, and the second made it look harmful. The second can also hide a feature that really
# helps, as it does in the [case study](12_case_study.ipynb). Neither is the fault of k-means, or of a few
# outliers. Both appear if the average itself goes into the model, and both remain without the 1% of policies that
# they affect most.
#
# Both leaks broke one rule: **no row's label may depend on its own response.** Split first. Work out any
# feature that uses claims out of fold, or from earlier years. Fit the scaling and the clusters on the
# training rows, and *assign* the validation rows as in [lesson 4](04_new_profiles_and_ties.ipynb).

# %% [markdown] tags=["slide"]
# ## Leak 1: into the validation rows
#
# Territories are random. Cluster on their average cost.
#
# > Can that beat the baseline's RMSE of ${{ show.tex(plain, 2) }}$?
# ...
# It seems to: ${{ show.tex(leaky, 2) }}$.
# ...
# Each validation policy's own cost helped to choose its label.
#
# Notes (2 min): Each territory has two training policies and two for validation, and the average used all four. Clustering on outcomes is fine for description, as in lesson 2. Ask for a repair.

# %% [markdown] tags=["slide"]
# ## Leak 2: into a row's own label
#
# > Average the training costs only. Back to ${{ show.tex(plain, 2) }}$?
# ...
# Worse: ${{ show.tex(misled, 2) }}$.
# ...
# Each training policy's own cost still sets its label.
#
# The model trusts the label, and new policies let it down.
#
# Notes (3 min): Follow one costly training policy: into its territory's average, into a costly cluster, into that cluster's coefficient. The score is honest this time. It is the model that was misled.

# %% [markdown] tags=["slide"]
# ## The repair: out of fold
#
# {{ leak }}
#
# Give each training row a value from the **other** training rows.
# ...
# No row's label may depend on its own response.
#
# Notes (2 min): Cut the training rows into folds, and work out each fold from the rest. Cluster once, on the finished column. A meaningless feature now changes almost nothing, which is the truth.

# %% [markdown]
# ## What to remember
#
# Lessons 1 to 6 make one workflow.
#
# 1. **Choose inputs** that are numeric, relevant and known in advance. Leave out the response. If a
#    feature uses other rows' claims, work it out from the training rows, out of fold.
# 2. **Scale** them with reference values from the training rows, and keep those values.
# 3. **Cluster and inspect.** Use many starts. Read the centers in original units, with their sizes,
#    spread and outliers.
# 4. **Evaluate.** Add $K - 1$ indicators, and compare with the baseline on the same validation rows
#    with one measure. Treat a good result as evidence. Try its simplest rival, test it without its most
#    influential observations, and weigh it against the burden.
#
# The [case study](12_case_study.ipynb) follows these steps on a real portfolio.
#
# ## Checks

# %% [markdown] tags=["slide"]
# ## The workflow
#
# **Choose inputs:** numeric, relevant, known in advance.
# ...
# **Scale** on the training rows, and keep the values.
# ...
# **Cluster and inspect:** centers, sizes, spread, outliers.
# ...
# **Evaluate** on validation rows, against the baseline and a simple rival.
#
# Notes (2 min): These four lines are the whole course so far. Set the checks. The case study follows the same steps on a real portfolio.

# %%
practice("rmse")

# %%
practice("cluster-codes")

# %% [markdown]
# ### More practice

# %%
practice("indicator-model")

# %%
practice("spot-leak")

# %% [markdown]
# ### The lesson's example
#
# Now compare the two models yourself, without looking back.

# %%
practice("compare-rmse")

# %% [markdown]
# ---
#
# Previous: [What a center says](05_what_a_center_says.ipynb) · Next:
# [Starts and local optima](07_starts_and_local_optima.ipynb)
