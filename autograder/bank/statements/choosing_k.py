"""True and false statements for lesson 8."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

choosing_k_statements = statements(
    "choosing-k-statements",
    Topic.CHOOSING_K,
    [
        Idea(
            true=[
                "The least possible WCSS never rises as $K$ rises.",
                "The least possible WCSS can keep falling after $K$ passes the true number of "
                "groups.",
            ],
            false=[
                "The least possible WCSS falls until $K$ reaches the true number of groups, and "
                "then rises.",
                "The least possible WCSS never falls after $K$ passes the true number of groups.",
            ],
            why="Splitting a cluster cannot raise WCSS, so the least value keeps falling, all the "
            "way to 0.",
            slip=slips.LEAST_WCSS,
        ),
        Idea(
            true="If every $K$ were tried, "
            "choosing the one with the least WCSS would lead to a cluster for each distinct "
            "row.",
            false=[
                "The best number of clusters is the $K$ with the least WCSS.",
                "The best number of clusters is always the $K$ with the least WCSS.",
            ],
            why="WCSS is 0 when each row is its own center, which summarizes nothing.",
            slip=slips.LEAST_WCSS,
        ),
        Idea(
            true=[
                "For given rows, the total sum of squares is the same for every $K$.",
                "For given rows, the total sum of squares does not depend on $K$.",
            ],
            false=[
                "For given rows, the total sum of squares falls as $K$ rises.",
                "For given rows, the total sum of squares may change with $K$.",
            ],
            why="The total is measured from the overall mean, and does not involve the clusters.",
        ),
        Idea(
            true=[
                "For given rows, a partition with a lower WCSS has a higher between-cluster sum "
                "of squares.",
                "For given rows, a partition with a lower WCSS must have a higher between-cluster "
                "sum of squares.",
            ],
            false=[
                "For given rows, a partition with a lower WCSS has a lower between-cluster sum of "
                "squares too.",
                "For given rows, a partition with a lower WCSS need not have a higher "
                "between-cluster sum of squares.",
            ],
            why="Within and between add up to a fixed total.",
            slip=slips.WITHIN_FOR_BETWEEN,
        ),
        Idea(
            true="Adding the squared distances over all ordered pairs in a cluster, and dividing "
            "by its size, gives twice its sum of squares.",
            false="Adding the squared distances over all ordered pairs in a cluster, and dividing "
            "by its size, gives its sum of squares.",
            why="For the rows 0 and 2, the pairwise form is $(4 + 4)/2 = 4$, and the sum of "
            "squares is $1 + 1 = 2$.",
            slip=slips.MISSING_FACTOR_2,
        ),
        Idea(
            true="With $K = 1$, WCSS equals the total sum of squares.",
            false=[
                "With $K = 1$, the between-cluster sum of squares equals the total sum of squares.",
                "With $K = 1$, all of the total sum of squares is between clusters.",
            ],
            why="The one center is the overall mean, so all the variation is within the cluster.",
            slip=slips.WITHIN_FOR_BETWEEN,
        ),
        Idea(
            true="A negative silhouette means that a row is nearer, on average, to another "
            "cluster's rows than to its own.",
            false="A silhouette near $-1$ means that a row sits firmly inside its own cluster.",
            why="The silhouette has the sign of $b - a$, where $a$ is the mean distance within "
            "the row's own cluster. High is good.",
        ),
        Idea(
            true="The mean silhouette can fall when $K$ rises.",
            false=[
                "Like the between-cluster sum of squares, the mean silhouette rises with $K$.",
                "The mean silhouette never falls when $K$ rises.",
            ],
            why="Splitting a natural group puts its rows close to another cluster, which lowers "
            "their silhouettes.",
        ),
        Idea(
            true="An elbow plot may show no clear elbow.",
            false=[
                "An elbow plot always identifies one correct value of $K$.",
                "An elbow plot leaves no doubt about the number of clusters.",
            ],
            why="Without well-separated groups the curve bends smoothly, and the choice needs "
            "judgment.",
        ),
        Idea(
            true="R's `between_SS / total_SS` is the share of the features' variation that the "
            "clusters account for.",
            false="R's `between_SS / total_SS` is the share of rows that are in the correct "
            "cluster.",
            why="It is a ratio of sums of squares. Clustering has no known correct labels to "
            "count.",
        ),
        Idea(
            true="If $p$ features are standardized by their own means and SDs, with divisor "
            "$n - 1$, the total sum of squares is $(n - 1)p$.",
            false="If $p$ features are standardized by their own means and SDs, with divisor "
            "$n - 1$, the total sum of squares is $np$.",
            why="Each feature has variance 1, so its squared gaps add up to $n - 1$.",
            slip=slips.N_FOR_N_MINUS_1,
        ),
        Idea(
            true=[
                "A silhouette is never greater than 1.",
                "A silhouette is at most 1, however tight the row's cluster is.",
            ],
            false=[
                "A row in a very tight cluster can have a silhouette greater than 1.",
                "A silhouette has no upper limit.",
            ],
            why="The gap $b - a$ is divided by the larger of $a$ and $b$, and neither is negative.",
        ),
        Idea(
            true=[
                "WCSS never exceeds the total sum of squares, whatever the partition.",
                "WCSS is at most the total sum of squares, however badly the partition is chosen.",
            ],
            false=[
                "For a badly chosen partition, WCSS can exceed the total sum of squares.",
                "For a badly chosen partition, the within and between sums of squares do not add "
                "up to the total.",
            ],
            why="TSS is WCSS plus BCSS, and BCSS is never negative.",
        ),
    ],
)
