"""True and false statements for lesson 2."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

kmeans_statements = statements(
    "kmeans-statements",
    Topic.KMEANS,
    [
        Idea(
            true=[
                "In k-means, the number of clusters is chosen before the algorithm runs.",
                "K-means must be told the number of clusters before it runs.",
            ],
            false=[
                "K-means finds the number of clusters for itself as it runs.",
                "In k-means, the number of clusters need not be chosen before the algorithm runs.",
                "K-means can find $K$ for itself.",
            ],
            why="$K$ is an input. The algorithm only decides which rows go together.",
        ),
        Idea(
            true=[
                "K-means puts each row in exactly one cluster.",
                "K-means never puts a row in two clusters at once, even if it lies halfway "
                "between their centers.",
            ],
            false=[
                "K-means puts a row that lies between two centers in both clusters.",
                "K-means may leave a row out of the clusters if it is far from the centers.",
            ],
            why="The clusters form a partition: they do not overlap, and no row is left out.",
        ),
        Idea(
            true=[
                "A k-means center need not be one of the rows.",
                "A k-means center may lie between the rows of its cluster.",
            ],
            false=[
                "Each k-means center is one of the rows of its cluster.",
                "A k-means center must be one of the rows of its cluster.",
            ],
            why="A center is the mean of its rows. The mean of 1 and 3 is 2, which is neither.",
        ),
        Idea(
            true="WCSS adds up the squared distances from the rows to their own centers.",
            false=[
                "WCSS is the average of the squared distances from the rows to their own centers.",
                "WCSS is a mean of squared distances.",
            ],
            why="It is a sum of squares over every row, with no division.",
            slip=slips.WCSS_AVERAGED,
        ),
        Idea(
            true=[
                "K-means has converged when an assignment moves no row.",
                "K-means has not converged until an assignment step leaves each row in the "
                "cluster that it was in.",
            ],
            false="K-means has converged as soon as every cluster has been recentered once.",
            why="New centers can draw rows across, so the two steps repeat until no row moves.",
            slip=slips.STOPPED_EARLY,
        ),
        Idea(
            true=[
                "Two runs of k-means on the same rows, with the same $K$, can end in different "
                "partitions.",
                "The partition in which k-means ends can depend on its start, as well as on the "
                "rows and $K$.",
            ],
            false=[
                "On the same rows and with the same $K$, k-means ends in the same partition from "
                "every start.",
                "Two runs of k-means on the same rows, with the same $K$, never end in different "
                "partitions.",
            ],
            why="Each run improves on its own start, and can stop at a different place.",
            slip=slips.STOPPING_MEANS_BEST,
        ),
        Idea(
            true=[
                "K-means can produce clusters of very different sizes.",
                "K-means does not try to give its clusters the same number of rows, so their "
                "sizes often differ.",
            ],
            false=[
                "K-means gives each cluster the same number of rows, as nearly as it can.",
                "K-means does not let one cluster grow to more than twice the size of another.",
            ],
            why="Each row joins its nearest center, however many rows are there already.",
        ),
        Idea(
            true=[
                "A row can change cluster more than once during a run.",
                "A row that has already changed cluster is assigned afresh in the next iteration, "
                "like the rest.",
            ],
            false=[
                "Once a row has changed cluster, it stays there for the rest of the run.",
                "A row never changes cluster more than once during a run.",
            ],
            why="Every row is assigned afresh in each iteration, to centers that may have moved.",
        ),
        Idea(
            true="Converting the fitted centers to original units changes their description, and "
            "not the clusters.",
            false="After the fitted centers are converted to original units, the rows must be "
            "reassigned in those units.",
            why="The fit was made in standardized units. Converting its centers only makes them "
            "easier to read.",
            slip=slips.RAW_UNITS,
        ),
        Idea(
            true=[
                "Swapping the numbers of two clusters leaves WCSS unchanged.",
                "The numbers that k-means gives to its clusters are only names, and do not rank "
                "them by risk or by fit.",
            ],
            false=[
                "K-means gives the number 1 to the cluster with the lowest risk.",
                "Swapping the numbers of two clusters can change WCSS.",
            ],
            why="The numbers are only names, and come from the start. They say nothing of risk or "
            "of fit.",
            slip=slips.CODE_AS_NUMBER,
        ),
        Idea(
            true=[
                "A cluster with only one row adds nothing to WCSS.",
                "A cluster with a single row has a sum of squares of 0.",
            ],
            false=[
                "A cluster with only one row adds that row's squared distance from the overall "
                "mean to WCSS.",
                "A cluster with only one row always has a positive sum of squares.",
            ],
            why="That row is its own center, so its squared distance is 0.",
        ),
        Idea(
            true=[
                "In each feature, a cluster's mean always lies within the range of its rows.",
                "An outlier can pull a cluster's mean toward it, but the mean stays within the "
                "range of the rows.",
            ],
            false=[
                "An outlier can pull a cluster's mean outside the range of its rows in a feature.",
                "In a feature with an outlier, a cluster's mean need not lie within the range of "
                "its rows.",
            ],
            why="A mean is never below the smallest value or above the largest.",
        ),
        Idea(
            true=[
                "Once k-means has converged, no row is nearer to another center than to its own.",
                "Once k-means has converged, each row is at least as near to its own center as to "
                "the others.",
            ],
            false=[
                "Once k-means has converged, a few rows may still be nearer to another center "
                "than to their own.",
                "Convergence of k-means does not mean that each row is with its nearest center.",
            ],
            why="The next assignment would move such a row, so the run would not have converged.",
        ),
        Idea(
            true=[
                "K-means can start by giving each observation a cluster number at random.",
                "After a random assignment of the observations, k-means finds the centroids next.",
            ],
            false=[
                "K-means can start only from centroids that are observations in the data.",
                "After a random assignment of the observations, k-means reassigns them before it "
                "finds any centroids.",
            ],
            why="A random assignment is a start too. Its clusters' means are the first centroids.",
        ),
        Idea(
            true="Clustering is exploratory: no response shows which groups are the right ones.",
            false="Clustering is supervised: no groups can be found until a response is chosen.",
            why="Clustering is unsupervised. It works from the features alone.",
        ),
    ],
    revision=2,
)
