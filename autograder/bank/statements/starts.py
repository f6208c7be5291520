"""True and false statements for lesson 7."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

starts_statements = statements(
    "starts-statements",
    Topic.STARTS,
    [
        Idea(
            true=[
                "WCSS never rises from one iteration of k-means to the next.",
                "From one iteration of k-means to the next, WCSS falls or stays the same.",
            ],
            false=[
                "WCSS can rise in an iteration of k-means in which many rows move.",
                "Recentering never raises WCSS, but reassigning the rows sometimes does.",
            ],
            why="Moving to a nearer center cannot raise it, and neither can moving a center to "
            "the mean.",
        ),
        Idea(
            true=[
                "K-means can converge to a partition that does not have the least WCSS.",
                "When k-means converges, only a local optimum is guaranteed.",
            ],
            false=[
                "When no row moves, k-means has found the least possible WCSS for that $K$.",
                "K-means never converges to a partition whose WCSS is above the least possible "
                "for that $K$.",
            ],
            why="Convergence says only that the two steps make no further change. That is a local "
            "optimum.",
            slip=slips.STOPPING_MEANS_BEST,
        ),
        Idea(
            true="In R's `kmeans`, `nstart` sets how many random starts are tried.",
            false="In R's `kmeans`, `iter.max` sets how many random starts are tried.",
            why="`nstart` is the number of starts. `iter.max` limits the iterations within each "
            "one.",
        ),
        Idea(
            true=[
                "Allowing more iterations does not change a run that has already converged.",
                "A run that has converged stays where it is, however many more iterations are "
                "allowed.",
                "More iterations cannot take a converged run out of a local optimum.",
            ],
            false=[
                "Allowing more iterations lets a converged run escape from a local optimum.",
                "A run that is allowed enough iterations does not stay in a local optimum.",
            ],
            why="Once nothing moves, each further iteration repeats the last. Only another start "
            "can help.",
        ),
        Idea(
            true="After several starts with the same $K$, the one with the least WCSS is kept.",
            false=[
                "After several starts with the same $K$, their centers are averaged to give the "
                "final fit.",
                "After several starts with the same $K$, all their partitions are combined by a "
                "vote.",
            ],
            why="Each start gives a complete partition, and the best one is kept whole.",
            slip=slips.STARTS_AVERAGED,
        ),
        Idea(
            true=[
                "The best of 100 random starts can still miss the global minimum.",
                "More random starts improve the chance of the global minimum, though they fall "
                "short of a guarantee.",
            ],
            false=[
                "With at least 25 random starts, k-means is certain to find the global minimum.",
                "The best of 100 random starts never misses the global minimum.",
            ],
            why="More starts make a miss less likely. They prove nothing.",
            slip=slips.STOPPING_MEANS_BEST,
        ),
        Idea(
            true=[
                "K-means++ favors rows that are far from the centers already chosen.",
                "K-means++ may pass over the row that is farthest from the centers already chosen.",
            ],
            false="K-means++ always takes the row that is farthest from the centers "
            "already chosen.",
            why="It draws at random, with chances in proportion to the squared distance from the "
            "nearest chosen center.",
        ),
        Idea(
            true="A cluster can lose all its rows during an assignment step.",
            false=[
                "Assigning each row to its nearest center leaves at least one row in each cluster.",
                "A cluster never loses all its rows during an assignment step.",
            ],
            why="If its rows lie on opposite sides of its center, each may be nearer to another "
            "center.",
        ),
        Idea(
            true="Six rows can be split into two nonempty, unnumbered clusters in 31 ways.",
            false="Six rows can be split into two nonempty, unnumbered clusters in 64 ways.",
            why="Of the $2^6 = 64$ labelings, 2 leave a cluster empty, and the other 62 count "
            "each partition twice.",
        ),
        Idea(
            true="Two different partitions can share the least WCSS.",
            false="For each $K$, exactly one partition has the least WCSS.",
            why="The four corners of a square split equally well into left and right, or top and "
            "bottom.",
        ),
        Idea(
            true=[
                "Fixing the random seed makes a k-means result repeatable, without making it "
                "better.",
                "With the same rows, settings and random seed, a k-means program always repeats "
                "its result, whether that is good or bad.",
            ],
            false=[
                "Fixing the random seed protects k-means from local optima.",
                "A run with a fixed random seed can be trusted to avoid local optima.",
            ],
            why="The same seed gives the same starts, whether they are good or bad.",
        ),
        Idea(
            true=[
                "With no ties, k-means always stops after a finite number of iterations.",
                "With no ties, k-means never returns to a partition that it has left.",
            ],
            false=[
                "With no ties, k-means can cycle between two partitions forever.",
                "Even with no ties, k-means may run forever unless its iterations are limited.",
            ],
            why="Every move lowers WCSS, so no partition comes back, and there are only so many "
            "partitions.",
        ),
    ],
    book={"shown": [16, 20, 12], "offered": [2, 3, 4, 5, 7]},
    revision=2,
)
