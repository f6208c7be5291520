"""True and false statements for lesson 5."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

center_statements = statements(
    "center-statements",
    Topic.CENTERS,
    [
        Idea(
            true=[
                "In ordinary k-means, a territory with 100 policy-years pulls on its center as "
                "hard as one with 10,000.",
                "In ordinary k-means, a territory's exposure does not affect how hard it pulls on "
                "its center.",
            ],
            false=[
                "In ordinary k-means, territories with more exposure have more weight in their "
                "center.",
                "In ordinary k-means, a territory with 100 policy-years does not pull on its "
                "center as hard as one with 10,000.",
            ],
            why="Each row counts once, unless weights are given.",
            slip=slips.WEIGHTED_FOR_UNWEIGHTED,
        ),
        Idea(
            true="A center's frequency can differ from its cluster's total claims divided by total "
            "exposure.",
            false=[
                "An unweighted center's frequency equals its cluster's total claims divided by "
                "total exposure.",
                "An unweighted center's frequency always equals its cluster's total claims "
                "divided by total exposure.",
            ],
            why="The center is a plain mean over rows. Claims over exposure is a mean weighted by "
            "exposure.",
            slip=slips.UNWEIGHTED_FOR_WEIGHTED,
        ),
        Idea(
            true="To find the average claim across several territories, weight their severities "
            "by claim counts.",
            false="To find the average claim across several territories, weight their severities "
            "by policy-years.",
            why="Severity is cost per claim, so its weights are the numbers of claims.",
            slip=slips.WRONG_WEIGHTS,
        ),
        Idea(
            true=[
                "Rows can lie far from the center of their own cluster.",
                "Two sets of rows with the same center may have very different spreads.",
                "The spread of a cluster's rows cannot be read from its center.",
            ],
            false=[
                "A cluster's center tells you how widely its rows are spread.",
                "The spread of a cluster's rows can be read from its center.",
            ],
            why="The pairs 9, 11 and 0, 20 have the same center. Report the spread too.",
        ),
        Idea(
            true=[
                "A cluster with high mileage and frequent braking does not show that one causes "
                "the other.",
                "A cluster with high mileage and frequent braking can appear even if neither "
                "causes the other.",
            ],
            false=[
                "A cluster with high mileage and frequent braking shows that driving more causes "
                "hard braking.",
                "A cluster with high mileage and frequent braking can be taken as proof that one "
                "causes the other.",
            ],
            why="K-means groups rows that are alike. It does not test why they are alike.",
            slip=slips.OVERCLAIM,
        ),
        Idea(
            true=[
                "K-means returns $K$ clusters even when the rows form one smooth cloud.",
                "A converged fit with three clusters does not show that the portfolio has three "
                "natural types of risk.",
            ],
            false=[
                "If k-means converges with three clusters, the portfolio has three natural types "
                "of risk.",
                "K-means does not return $K$ clusters when the rows form one smooth cloud.",
            ],
            why="The algorithm divides up whatever it is given, whether or not there are real "
            "groups.",
            slip=slips.OVERCLAIM,
        ),
        Idea(
            true=[
                "One extreme row can end up as a cluster by itself.",
                "K-means is sensitive to outliers, because it squares distances.",
            ],
            false=[
                "K-means is little affected by outliers, because it uses means.",
                "An extreme row never ends up as a cluster by itself.",
            ],
            why="Squared distance makes a far row very costly, so it drags a center or takes one "
            "for itself.",
        ),
        Idea(
            true=[
                "K-means can cut across groups that are long, curved or ring-shaped.",
                "With two features and $K = 2$, the boundary between the k-means clusters is "
                "always straight, whatever the shape of the groups.",
                "With two features and $K = 2$, k-means never makes a ring of rows one cluster "
                "and the clump inside it the other.",
            ],
            false="If a plot of the two features shows a ring of rows around a clump, k-means with "
            "$K = 2$ on those same features can make the ring one cluster and the clump the other.",
            why="The boundary between two centers is straight, so it cannot follow a curve.",
        ),
        Idea(
            true="Converting a standardized center to original units gives the mean of its rows in "
            "those units.",
            false=[
                "A standardized center, converted to original units, generally differs from the "
                "mean of its rows in those units.",
                "Converting a standardized center to original units may give something other than "
                "the mean of its rows in those units.",
            ],
            why="Standardizing only shifts and stretches each feature, and a mean shifts and "
            "stretches with it.",
        ),
        Idea(
            true="Two nearly identical rows can fall in different clusters.",
            false=[
                "K-means stops only when every row is nearer to each row of its own cluster than "
                "to any row of another.",
                "Two nearly identical rows never fall in different clusters.",
            ],
            why="Rows just on either side of a boundary are close to each other, and in different "
            "clusters.",
        ),
        Idea(
            true=[
                "Clusters of driving behavior do not by themselves show which drivers are "
                "profitable.",
                "To learn which cluster of drivers is the most profitable, you must look at "
                "premiums and losses.",
            ],
            false=[
                "The cluster with the lowest mileage and braking must be the most profitable.",
                "Clusters of driving behavior can show by themselves which drivers are profitable.",
            ],
            why="Profit depends on premiums and losses, and the clustering saw neither.",
            slip=slips.OVERCLAIM,
        ),
        Idea(
            true="A standardized center of 0 in a feature always means that the cluster averages "
            "the reference mean.",
            false="A standardized center of 0 in a feature means that the feature played little "
            "part in the cluster's distances.",
            why="The value 0 converts back to the reference mean. Each row's gap from it still "
            "counts in full.",
        ),
    ],
    revision=2,
)
