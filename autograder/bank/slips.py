"""The named mistakes that the built-in exercises diagnose.

A slip's id is stored in learners' records, so it never changes. No slip here has a topic: feedback
refers the learner to the lesson that teaches the step.

Examples
--------
Pass slips to a step as `slips={slips.SUM_FOR_MEAN: ages.sum()}`. If the explanation does not fit
the step, replace it with `worded`, which keeps the id.

>>> from autograder.bank import slips
>>> slips.SUM_FOR_MEAN.name
'Gave the sum for the mean'
>>> slips.SUM_FOR_MEAN.worded("That is the total age. Divide it by 3.").id
'sum-for-mean'
"""

from autograder.marking.slips import Slip

# Scale and distance

DIVIDED_BY_VARIANCE = Slip(
    "divided-by-variance",
    "Divided by the variance",
    "You divided by the variance, $s^2$. A standardized value counts SDs, so divide by $s$.",
)
NOT_CENTERED = Slip(
    "not-centered",
    "Did not subtract the mean",
    "You divided by the SD without subtracting the mean first.",
)
NOT_SCALED = Slip(
    "not-scaled",
    "Did not divide by the SD",
    "That is the gap from the mean in original units. Divide it by the SD.",
)
NOT_SCALED_GAPS = Slip(
    "not-scaled-gaps",
    "Compared features in their own units",
    "You used the gaps in original units, where large numbers dominate. Divide each by its SD.",
)
REVERSED_SIGN = Slip(
    "reversed-sign",
    "Subtracted the wrong way round",
    "The sign is reversed. Check which number is subtracted from which.",
)
DOLLARS_FOR_THOUSANDS = Slip(
    "dollars-for-thousands",
    "Mixed dollars with thousands",
    "You used dollars where the mean and SD are in thousands of dollars. Convert first.",
)
N_FOR_N_MINUS_1 = Slip(
    "n-for-n-minus-1",
    "Divided by n for n − 1",
    "You divided the sum of squares by $n$. The question asks for the divisor $n - 1$.",
)
VARIANCE_FOR_SD = Slip(
    "variance-for-sd",
    "Took the variance for the SD",
    "You used the variance, $s^2$, where the SD belongs. The SD is its square root.",
)
LEFT_STANDARDIZED = Slip(
    "left-standardized",
    "Left a value in standardized units",
    r"That is still in standardized units. Convert it back with $x = \bar{x} + s z$.",
)
MEAN_NOT_ADDED = Slip(
    "mean-not-added",
    "Did not add the mean back",
    "Multiplying by the SD gives the gap from the mean. Now add the mean.",
)
SD_NOT_RESTORED = Slip(
    "sd-not-restored",
    "Did not multiply by the SD",
    "You added the mean to a number of SDs. Multiply by the SD first.",
)
DISTANCE_FOR_SQUARED = Slip(
    "distance-for-squared",
    "Used distance for squared distance",
    "You used distances where squared distances are needed. Take no square root.",
)
SQUARED_FOR_DISTANCE = Slip(
    "squared-for-distance",
    "Used squared distance for distance",
    "You used squared distances where the distances themselves are needed.",
)
ABSOLUTE_GAPS = Slip(
    "absolute-gaps",
    "Added gaps without squaring",
    "You added the sizes of the gaps. Square each gap before you add.",
)
SQUARED_THE_SUM = Slip(
    "squared-the-sum",
    "Added before squaring",
    "You added the gaps and then squared the total. Square each one first, then add.",
)
ONE_FEATURE_ONLY = Slip(
    "one-feature-only",
    "Left out a feature",
    "Every feature adds its own squared gap, and you left one out.",
)
UNFIT_FEATURE = Slip(
    "unfit-feature",
    "Clustered on a label or the response",
    "Identifiers, category codes and the response stay out of the features.",
)
UNITS_AFTER_SCALING = Slip(
    "units-after-scaling",
    "Converted units after standardizing",
    "A change of units multiplies the values, the mean and the SD alike, so the standardized "
    "values do not change.",
)
SCALED_BY_HABIT = Slip(
    "scaled-by-habit",
    "Standardized as a rule",
    "Standardizing is a decision. It hides real differences in size between features in one unit.",
)

# K-means by hand

SUM_FOR_MEAN = Slip(
    "sum-for-mean",
    "Gave the sum for the mean",
    "That is the sum. To get the mean, divide it by the number of values that you added.",
)
WRONG_COUNT = Slip(
    "wrong-count",
    "Divided by the wrong count",
    "You divided by the wrong count. A mean divides by the number of values that were added.",
)
MIDRANGE_FOR_MEAN = Slip(
    "midrange-for-mean",
    "Averaged only the extremes",
    "That is halfway between the smallest and the largest value. The values between count too.",
)
WCSS_AVERAGED = Slip(
    "wcss-averaged",
    "Gave an average for a total",
    "You took an average. The question asks for a total, so add up and do not divide.",
)
ONE_CLUSTER_ONLY = Slip(
    "one-cluster-only",
    "Counted one cluster only",
    "That covers one cluster. Add up every cluster's share.",
)
OLD_CENTERS = Slip(
    "old-centers",
    "Kept the old centers",
    "You used a center from before the rows moved. Recenter each cluster on the rows it has now.",
)
STOPPED_EARLY = Slip(
    "stopped-early",
    "Stopped before convergence",
    "You stopped too soon. Assign and recenter again, until no row changes cluster.",
)
SCORED_THE_START = Slip(
    "scored-the-start",
    "Scored the starting clusters",
    "That is the figure for the random start. Score the clusters that the reassignment gives.",
)

# Why the mean

MEDIAN_FOR_MEAN = Slip(
    "median-for-mean",
    "Used the median for the mean",
    "You used the median, the middle value. The mean adds all the values and divides by their "
    "number.",
)
MEAN_FOR_MEDIAN = Slip(
    "mean-for-median",
    "Used the mean under absolute distance",
    "You used the mean, which is best for squared distance. Here the distances are not squared.",
)
SHIFT_COUNTED_ONCE = Slip(
    "shift-counted-once",
    "Left out the factor m",
    "Moving the center off the mean costs the squared shift once for each of the $m$ rows.",
)
ONE_TERM_ONLY = Slip(
    "one-term-only",
    "Gave one term of two",
    "The sum of squares has two terms: the spread about the mean, and the cost of the shift.",
)
CENTER_AS_ONE_ROW = Slip(
    "center-as-one-row",
    "Counted a center as one row",
    "That is halfway between the old center and the new row. The old center stands for all the "
    "old rows, and each of them counts.",
)
GAPS_CANCELED = Slip(
    "gaps-canceled",
    "Let gaps cancel",
    "Gaps below the center canceled gaps above it. A distance is never negative.",
)

# New profiles and ties

RAW_UNITS = Slip(
    "raw-units",
    "Measured in original units",
    "You measured in original units. The fit is in standardized units, so measure in those.",
)
MIXED_UNITS = Slip(
    "mixed-units",
    "Mixed the two kinds of unit",
    "You compared original units with standardized ones. Put the row and the centers in the "
    "same units first.",
)
REFITTED_SCALE = Slip(
    "refitted-scale",
    "Rescaled with new reference values",
    "You worked out a new mean and SD from the rows. Use the ones that you were given.",
)
TIE_RULE_IGNORED = Slip(
    "tie-rule-ignored",
    "Broke a tie against the rule",
    "When centers are equally near, the rule is to take the lowest-numbered one.",
)
LABELS_FROM_ONE = Slip(
    "labels-from-one",
    "Counted labels from 1 in code",
    "In code the labels count from 0, as the rows of an array do.",
)

# What a center says

WEIGHTED_FOR_UNWEIGHTED = Slip(
    "weighted-for-unweighted",
    "Weighted an unweighted mean",
    "You weighted the rows. In ordinary k-means each row counts once, whatever its size.",
)
UNWEIGHTED_FOR_WEIGHTED = Slip(
    "unweighted-for-weighted",
    "Left out the weights",
    "You counted each row once. Multiply each by its weight, and divide by the total weight.",
)
WRONG_WEIGHTS = Slip(
    "wrong-weights",
    "Used the wrong weights",
    "Those are the wrong weights. Weight a ratio by its denominator: frequency by exposure, and "
    "severity by the number of claims.",
)
WEIGHTED_SUM = Slip(
    "weighted-sum",
    "Gave a weighted sum for the average",
    "That is the weighted sum. To get the average, divide it by the total of the weights.",
)
ROWS_FOR_WEIGHTS = Slip(
    "rows-for-weights",
    "Divided a weighted sum by the rows",
    "You divided by the number of rows. A weighted average divides by the total of the weights.",
)
RATE_PER_ONE = Slip(
    "rate-per-one",
    "Lost the 100 in a frequency",
    "You are out by a factor of 100. Frequency is in claims per 100 policy-years.",
)
OVERCLAIM = Slip(
    "overclaim",
    "Accepted an overclaim",
    "A cluster shows that rows are alike in the chosen features, and no more than that.",
)

# Clusters as predictors

MSE_FOR_RMSE = Slip(
    "mse-for-rmse",
    "Left out the square root",
    "That is the mean of the squares. Take its square root.",
)
MAE_FOR_RMSE = Slip(
    "mae-for-rmse",
    "Averaged sizes, not squares",
    "That is the mean of the absolute values. Square, then average, then take the root.",
)
ROOT_BEFORE_MEAN = Slip(
    "root-before-mean",
    "Took the root before dividing",
    "You took the square root and then divided. Divide first, so that the divisor is under the "
    "root too.",
)
ROOT_OF_SUM = Slip(
    "root-of-sum",
    "Took the root without dividing",
    "You took the square root of the sum of squares. Divide the sum first.",
)
K_INDICATORS = Slip(
    "k-indicators",
    "Used K indicators",
    "With an intercept, one cluster is the reference and has no indicator of its own.",
)
CODE_AS_NUMBER = Slip(
    "code-as-number",
    "Treated a cluster code as a quantity",
    "A cluster's number is only its name. It carries no order and no size.",
)
REFERENCE_IGNORED = Slip(
    "reference-ignored",
    "Ignored the reference cluster",
    "The intercept belongs to the reference cluster, and each coefficient is a difference from "
    "that cluster.",
)
LEVEL_FOR_DIFFERENCE = Slip(
    "level-for-difference",
    "Gave a level for a difference",
    "That is the cluster's whole prediction. Its coefficient is only what it adds to the "
    "intercept.",
)
JUDGED_BY_TRAINING = Slip(
    "judged-by-training",
    "Judged a model on training rows",
    "You went by the training rows, which flatter the more flexible model. Compare on validation "
    "rows.",
)
MISSED_LEAK = Slip(
    "missed-leak",
    "Missed a leak",
    "A fair test learns nothing from the validation rows, and keeps the response out of the "
    "clusters.",
)
WRONG_BASE = Slip(
    "wrong-base",
    "Divided by the wrong base",
    "The top of your fraction is right. Check what it should be divided by.",
)
NO_BASE = Slip(
    "no-base",
    "Gave an amount for a ratio",
    "That is only the top of the fraction. The question asks for a ratio.",
)

# Starts and local optima

STOPPING_MEANS_BEST = Slip(
    "stopping-means-best",
    "Took convergence for the best fit",
    "K-means stops when no row is nearer to another center. A better partition may still exist.",
)
WRONG_START_KEPT = Slip(
    "wrong-start-kept",
    "Kept the wrong start",
    "Of all the starts, keep the one with the least total WCSS.",
)
STARTS_AVERAGED = Slip(
    "starts-averaged",
    "Averaged the starts",
    "Starts are not averaged. One is kept, and the others are thrown away.",
)
STARTS_MIXED = Slip(
    "starts-mixed",
    "Mixed clusters from different starts",
    "Clusters from different starts do not fit together as a partition. Keep one start whole.",
)
EVERY_START = Slip(
    "every-start",
    "Needed every start to succeed",
    "That is the chance that every start succeeds. One success is enough.",
)
COMPLEMENT = Slip(
    "complement",
    "Gave the opposite chance",
    "That is the chance that it does not happen. Subtract it from 1.",
)
ONE_START_ONLY = Slip(
    "one-start-only",
    "Counted one start only",
    "That is the chance for a single start, and there are several.",
)
LATEST_CENTER_ONLY = Slip(
    "latest-center-only",
    "Measured to the latest center only",
    "Measure each row to the nearest of all the centers chosen so far.",
)
EQUAL_CHANCES = Slip(
    "equal-chances",
    "Gave every row the same chance",
    "Only the first center is drawn with equal chances. Later draws favor rows far from the "
    "chosen centers.",
)
LEFT_EMPTY = Slip(
    "left-empty",
    "Left a cluster empty",
    "That leaves a cluster with no rows, and so with no mean. Apply the stated rule.",
)

# Choosing K and reading output

EXTRA_FACTOR_2 = Slip(
    "extra-factor-2",
    "Doubled the sum of squares",
    "That is the pairwise form, which counts each squared gap from the center twice. WCSS counts "
    "each one once.",
)
MISSING_FACTOR_2 = Slip(
    "missing-factor-2",
    "Left out the factor 2",
    "That is half of the pairwise form, whose sum takes each pair in both orders.",
)
SIZES_LEFT_OUT = Slip(
    "sizes-left-out",
    "Left out the cluster sizes",
    "Each cluster's term depends on its number of rows, and you left that out.",
)
SIZES_POOLED = Slip(
    "sizes-pooled",
    "Divided by all the rows",
    "You divided by the number of all the rows. Divide each cluster's sum by its own size.",
)
WITHIN_FOR_BETWEEN = Slip(
    "within-for-between",
    "Confused within with between",
    "You swapped the two parts of the total. Clusters explain the part between them, and leave "
    "the part within.",
)
LEAST_WCSS = Slip(
    "least-wcss",
    "Chose K by the least WCSS",
    "The best WCSS falls whenever K rises, so its least value cannot choose K.",
)
WRONG_NEIGHBOR = Slip(
    "wrong-neighbor",
    "Measured to the wrong neighbors",
    "Find the mean distance to the rows of each other cluster in turn, and keep the smallest of "
    "those means.",
)
NEAREST_ROW_ONLY = Slip(
    "nearest-row-only",
    "Measured to one row only",
    "That is the distance to a single row. A silhouette averages over all the rows of a cluster.",
)
SMALL_CLUSTER_IGNORED = Slip(
    "small-cluster-ignored",
    "Overlooked a cluster that is too small",
    "Check the size of the smallest cluster against what the reader needs.",
)

# Hierarchical clustering

USED_SINGLE = Slip(
    "used-single",
    "Wrong linkage: single",
    "That is what single linkage gives. It goes by the closest pair of rows.",
)
USED_COMPLETE = Slip(
    "used-complete",
    "Wrong linkage: complete",
    "That is what complete linkage gives. It goes by the farthest pair of rows.",
)
USED_AVERAGE = Slip(
    "used-average",
    "Wrong linkage: average",
    "That is what average linkage gives. It goes by the mean over all pairs of rows.",
)
USED_CENTROID = Slip(
    "used-centroid",
    "Wrong linkage: centroid",
    "That is what centroid linkage gives. It goes by the distance between the centers.",
)
MERGE_MISSED = Slip(
    "merge-missed",
    "Stopped one merge short",
    "Two clusters are still left after that merge. The tree ends with all the rows in one.",
)
LEAF_ORDER = Slip(
    "leaf-order",
    "Read leaf order as similarity",
    "Leaves can stand side by side and be far apart. Go by the height at which their branches "
    "join.",
)
MERGES_COUNTED = Slip(
    "merges-counted",
    "Counted merges for clusters",
    "You counted merges. The clusters are the vertical branches that the cut crosses.",
)
FIRST_MERGE = Slip(
    "first-merge",
    "Read a leaf's first merge",
    "That is where one of the two first joins something else. Follow both branches up until they "
    "meet.",
)
PAIRS_TWICE = Slip(
    "pairs-twice",
    "Counted each pair twice",
    "The distance from A to B is the distance from B to A, so count each pair once.",
)
MET_TOO_SOON = Slip(
    "met-too-soon",
    "Stopped before the two clusters met",
    "At that merge the later of the two observations first joins a cluster, but not the other's. "
    "Follow the positive numbers, which stand for earlier merges, until the two clusters meet.",
)
MERGES_MADE = Slip(
    "merges-made",
    "Counted the merges made",
    "That is the number of merges below the cut. Each one leaves one cluster fewer.",
)
LONERS_LEFT_OUT = Slip(
    "loners-left-out",
    "Left out the clusters of one",
    "An observation that has not merged below the cut is a cluster by itself. Count those too.",
)
CORRELATION_FOR_DISTANCE = Slip(
    "correlation-for-distance",
    "Used a correlation as a distance",
    "A high correlation means alike, and a distance is small when things are alike. Use $1 - r$.",
)
MEANS_KEPT = Slip(
    "means-kept",
    "Correlated without centering",
    "Subtract each observation's own mean from its values before you multiply them.",
)
SIGN_DROPPED = Slip(
    "sign-dropped",
    "Dropped a correlation's sign",
    "Keep the sign of $r$. Opposite patterns are the farthest apart under $1 - r$.",
)
SQUARED_CORRELATION = Slip(
    "squared-correlation",
    "Used r squared for r",
    "Correlation distance is $1 - r$, with $r$ not squared.",
)
NUMBERS_MATCHED = Slip(
    "numbers-matched",
    "Matched two fits by cluster number",
    "Cluster numbers are arbitrary. Ask whether a cluster's rows stay together, under any number.",
)

# Principal components: scores

SCORE_NOT_CENTERED = Slip(
    "score-not-centered",
    "Scored a row that was not centered",
    "You applied the loadings to the values themselves. Subtract each feature's mean first.",
)
LOADINGS_SQUARED = Slip(
    "loadings-squared",
    "Squared the loadings",
    "You used the squares of the loadings. Here each loading multiplies its value as it is.",
)
LOADINGS_LEFT_OUT = Slip(
    "loadings-left-out",
    "Left out the loadings",
    "You added the values without their weights. Multiply each by its loading first.",
)
SCORE_AVERAGED = Slip(
    "score-averaged",
    "Averaged the terms of a score",
    "You divided by the number of features. A score is the plain sum of its terms.",
)
SIGNS_DROPPED = Slip(
    "signs-dropped",
    "Ignored the signs of loadings",
    "You treated every loading as positive. A negative loading counts against its feature.",
)
WRONG_COMPONENT = Slip(
    "wrong-component",
    "Used the wrong component",
    "That belongs to another component. Check which one is asked for.",
)
ROW_FOR_COLUMN = Slip(
    "row-for-column",
    "Read the loadings across, not down",
    "You read along a feature's row. A component's loadings run down its column.",
)

# Principal components: loadings

LOADINGS_SWAPPED = Slip(
    "loadings-swapped",
    "Swapped the loadings",
    "The loadings are on the wrong features. Check their order.",
)
NOT_UNIT_LENGTH = Slip(
    "not-unit-length",
    "Did not scale to length 1",
    "That is the right direction, but its squares do not add up to 1. Divide by its length.",
)
LOWEST_TERMS = Slip(
    "lowest-terms",
    "Left a direction in lowest terms",
    "That is the right direction, in lowest terms. Now divide it by its length.",
)
LOADINGS_SUM_TO_ONE = Slip(
    "loadings-sum-to-one",
    "Made the loadings add up to 1",
    "You made the loadings, or their sizes, add up to 1. It is their squares that do.",
)
ROOT_LEFT_OUT = Slip(
    "root-left-out",
    "Left out a square root",
    "You stopped at a square. Take its square root.",
)
OTHER_ROOT = Slip(
    "other-root",
    "Gave one loading the wrong sign",
    "The size is right, and the sign is not. All of a component's signs may be reversed "
    "together, but never one alone.",
)
KNOWN_PART = Slip(
    "known-part",
    "Gave the part that was already known",
    "That comes from the known values alone. You want what they leave of the total.",
)
NOT_PERPENDICULAR = Slip(
    "not-perpendicular",
    "Took a direction that is not perpendicular",
    "Check the dot product with the other component's loadings: it must be 0.",
)
LOADING_NOT_DIVIDED = Slip(
    "loading-not-divided",
    "Stopped at a product of loadings",
    "That is the product of the missing loading and its partner in the other component. "
    "Divide by the partner.",
)
LARGEST_SIGNED = Slip(
    "largest-signed",
    "Judged a loading by its sign",
    "A large negative loading counts as much as a large positive one. Compare their sizes.",
)

# Principal components: variance

SD_FOR_VARIANCE = Slip(
    "sd-for-variance",
    "Took an SD for a variance",
    "You used SDs where variances belong. Variances add up, and SDs do not, so square first.",
)
SQUARED_TWICE = Slip(
    "squared-twice",
    "Squared a variance",
    "Those figures are variances already, so do not square them.",
)
SQUARES_NOT_DIVIDED = Slip(
    "squares-not-divided",
    "Gave a sum of squares for a variance",
    "That is the sum of the squares. Divide it by $n - 1$.",
)
FEATURE_FOR_COMPONENT = Slip(
    "feature-for-component",
    "Took a feature's variance for a component's",
    "That is the variance along one feature's axis. A component lies along a turned line.",
)
TOTAL_FOR_COMPONENT = Slip(
    "total-for-component",
    "Gave the total variance",
    "That is the total variance, which all the components share.",
)
ONE_FOR_CUMULATIVE = Slip(
    "one-for-cumulative",
    "Gave one share for a cumulative one",
    "That is one component's share. Add the shares of all the components up to it.",
)
CUMULATIVE_FOR_ONE = Slip(
    "cumulative-for-one",
    "Gave a cumulative share for one",
    "That includes the earlier components. Only one component's share is asked for.",
)
LEFT_OVER = Slip(
    "left-over",
    "Gave the share that is not explained",
    "That is the share that is left over. The question asks for the share that is explained.",
)
EQUAL_SHARES = Slip(
    "equal-shares",
    "Shared the variance equally",
    "Components explain equal shares only if the features are uncorrelated and equally variable.",
)
CORRELATION_FOR_SHARE = Slip(
    "correlation-for-share",
    "Took a correlation for a share of variance",
    "That comes straight from the correlation. Find the component's variance, then divide by "
    "the total.",
)
TOTAL_LEFT_OUT = Slip(
    "total-left-out",
    "Took a proportion for a variance",
    "You took the root of the proportion. Multiply it by the total variance first.",
)
TOTAL_TAKEN_AS_P = Slip(
    "total-taken-as-p",
    "Assumed standardized features",
    "The total variance equals the number of features only if each has variance 1.",
)

# Principal components: how many, and what they keep

COUNTED_ROWS = Slip(
    "components-from-rows",
    "Counted components by the rows alone",
    "There cannot be more perpendicular directions than there are features.",
)
COUNTED_FEATURES = Slip(
    "components-from-features",
    "Counted components by the features alone",
    "A few rows cannot spread in that many directions. Two rows lie on a line, and three in a "
    "plane.",
)
ONE_OFF = Slip(
    "components-one-off",
    "Subtracted 1 from the wrong count",
    "Centering costs one of the rows, and none of the features.",
)
COMPONENT_LEFT_OUT = Slip(
    "component-left-out",
    "Left out a component",
    "You used too few components. Each one that is kept adds its own term.",
)
SCORES_FOR_FEATURES = Slip(
    "scores-for-features",
    "Mixed up scores and features",
    "Scores and features are different coordinates. The loadings turn one into the other.",
)
ALONG_FOR_ACROSS = Slip(
    "along-for-across",
    "Measured along the line, not to it",
    "The score measures along the line. The distance to the line is the triangle's other side.",
)
DISTANCE_TO_MEAN = Slip(
    "distance-to-mean",
    "Measured to the mean, not to the line",
    "That is the squared distance to the mean. Part of it lies along the line.",
)
SCORE_NOT_SQUARED = Slip(
    "score-not-squared",
    "Subtracted a score from a square",
    "Pythagoras' theorem is about squares, so square the score before you subtract it.",
)
INTERCEPT_LEFT_OUT = Slip(
    "intercept-left-out",
    "Left out the intercept",
    "That is the gap from the average prediction. Add the intercept.",
)
ARROW_REVERSED = Slip(
    "arrow-reversed",
    "Read a biplot's arrow backward",
    "An arrow points toward high values of its feature, and away from low ones.",
)
ANGLE_MISREAD = Slip(
    "angle-misread",
    "Misread the angle between arrows",
    "Arrows that point the same way suggest positive correlation, and opposite ways negative.",
)

# The case study

POLICIES_FOR_EXPOSURE = Slip(
    "policies-for-exposure",
    "Counted policies, not exposure",
    "You treated each policy as a full year. A frequency is claims for each year of exposure.",
)
HALF_THE_DEVIANCE = Slip(
    "half-the-deviance",
    "Left the 2 out of the deviance",
    "That is half of the deviance: the formula begins with a factor of 2.",
)
SQUARED_ERROR_FOR_DEVIANCE = Slip(
    "squared-error-for-deviance",
    "Used squared error for deviance",
    "That is a squared error. The Poisson deviance has a formula of its own.",
)
ERROR_OF_THE_COUNT = Slip(
    "error-of-the-count",
    "Gave the SD of the count",
    "That is the SD of the claim count. A frequency is the count divided by the exposure, and so "
    "is its SD.",
)
USED_VALIDATION_ROWS = Slip(
    "used-validation-rows",
    "Fitted on the validation rows too",
    "You used all the rows. Whatever is fitted, even a mean, comes from the training rows alone.",
)
