"""True and false statements for lesson 3."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

mean_statements = statements(
    "mean-statements",
    Topic.MEAN,
    [
        Idea(
            true=[
                "The mean is the only point that minimizes a cluster's sum of squared distances.",
                "A center that is moved off its cluster's mean, however slightly, has a larger "
                "sum of squared distances.",
                "No other point has as small a sum of squared distances to a cluster's rows as "
                "their mean.",
            ],
            false=[
                "Several different points can share the least sum of squared distances to a "
                "cluster's rows.",
                "The mean minimizes a cluster's sum of squared distances only if the rows are "
                "symmetric about it.",
            ],
            why="Any other point $c$ adds $m$ times its squared distance from the mean, which is "
            "positive.",
        ),
        Idea(
            true=[
                "For one feature, the median minimizes the sum of absolute distances.",
                "For one feature, the mean may fail to minimize the sum of absolute distances.",
                "For one feature, the sum of absolute distances is never smaller about the mean "
                "than about the median.",
            ],
            false=[
                "For one feature, the mean minimizes the sum of absolute distances.",
                "For one feature, the sum of absolute distances is never smaller about the median "
                "than about the mean.",
            ],
            why="For 0, 0 and 9, the median 0 gives a total of 9, and the mean 3 gives 12.",
            slip=slips.MEAN_FOR_MEDIAN,
        ),
        Idea(
            true=[
                "The gaps from a cluster's rows to its mean add up to zero in each feature.",
                "A cluster may have more rows below its mean than above it.",
            ],
            false=[
                "A cluster always has as many rows above its mean as below it.",
                "In a skewed cluster, the gaps from the rows to their mean may not add up to zero.",
            ],
            why="The mean balances the sizes of the gaps, and not their number. For 0, 0 and 9 "
            "the gaps are $-3$, $-3$ and $6$.",
            slip=slips.MEDIAN_FOR_MEAN,
        ),
        Idea(
            true="Moving a center one unit from the mean of $m$ rows raises their sum of squares "
            "by $m$.",
            false="Moving a center one unit from the mean raises the sum of squares by 1, however "
            "many rows there are.",
            why="The sum rises by $m$ times the squared shift.",
            slip=slips.SHIFT_COUNTED_ONCE,
        ),
        Idea(
            true="Doubling a center's distance from the mean multiplies the extra sum of squares "
            "by four.",
            false="Doubling a center's distance from the mean doubles the extra sum of squares.",
            why="The extra is $m$ times the square of that distance.",
        ),
        Idea(
            true=[
                "Making the largest of five values far larger moves their mean and not their "
                "median.",
                "Making the largest of five values far larger leaves their median where it was.",
                "Making the largest of five values larger never moves their median.",
            ],
            false=[
                "Making the largest of five values far larger moves their median as much as their "
                "mean.",
                "Making the largest of five values far larger does not move their mean.",
            ],
            why="The mean uses the size of every value. The median is still the third in order.",
        ),
        Idea(
            true=[
                "With the clusters held fixed, moving each center to its cluster's mean cannot "
                "raise WCSS.",
                "With the clusters held fixed, their means are the centers that give the least "
                "WCSS, even if there are outliers.",
            ],
            false=[
                "With the clusters held fixed, moving each center to its cluster's mean can raise "
                "WCSS if there are outliers.",
                "With the clusters held fixed, their means are not the centers that give the "
                "least WCSS if there are outliers.",
            ],
            why="The mean has the least sum of squares for any rows, outliers included.",
        ),
        Idea(
            true=[
                "Under squared Euclidean distance, the best center can be found one feature at a "
                "time.",
                "Under squared Euclidean distance, the best center does not depend on the "
                "correlation between the features.",
            ],
            false=[
                "Under squared Euclidean distance, the best center depends on the correlation "
                "between the features.",
                "Under squared Euclidean distance, the best center cannot be found one feature at "
                "a time.",
            ],
            why="The sum of squares splits into a separate sum for each feature, and each is "
            "least at that feature's mean.",
        ),
        Idea(
            true=r"For $m$ values, $g(a) = \sum (z_i - a)^2$ has second derivative $2m$.",
            false=r"For $m$ values, $g(a) = \sum (z_i - a)^2$ has second derivative 0 at the mean.",
            why="The first derivative is 0 at the mean. The second is $2m$ everywhere, and being "
            "positive it proves a minimum.",
        ),
        Idea(
            true=[
                "The sum of squares about a cluster's median is never less than that about its "
                "mean.",
                "The sum of squares about a cluster's median can be greater than that about its "
                "mean.",
            ],
            false=[
                "For skewed values, the sum of squares about the median can be less than that "
                "about the mean.",
                "The sum of squares about a cluster's median is never greater than that about its "
                "mean.",
            ],
            why="Every center other than the mean adds $m$ times its squared distance from the "
            "mean.",
        ),
    ],
)
