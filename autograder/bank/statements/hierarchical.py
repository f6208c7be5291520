"""True and false statements for lesson 9."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

hierarchical_statements = statements(
    "hierarchical-statements",
    Topic.HIERARCHICAL,
    [
        Idea(
            true=[
                "A dendrogram can be built before the number of clusters is chosen.",
                "One dendrogram serves for every number of clusters.",
            ],
            false=[
                "Hierarchical clustering needs the number of clusters before it can start.",
                "A dendrogram cannot be built until the number of clusters is chosen.",
            ],
            why="The whole tree is built first. Cutting it then gives the clusters.",
        ),
        Idea(
            true=[
                "The three clusters cut from a tree are nested inside the two clusters cut from "
                "the same tree.",
                "The three clusters cut from a tree are always nested inside the two cut from the "
                "same tree.",
            ],
            false=[
                "The best three k-means clusters are always nested inside the best two.",
                "The three clusters cut from a tree need not be nested inside the two cut from "
                "the same tree.",
            ],
            why="A tree only ever merges clusters, so its cuts are nested. K-means solves each "
            "$K$ afresh.",
        ),
        Idea(
            true=[
                "Two leaves that stand side by side in a dendrogram can be very unlike.",
                "A dendrogram shows how alike two leaves are only by the height at which they "
                "join.",
            ],
            false=[
                "The closer two leaves stand along the bottom of a dendrogram, the more alike "
                "they are.",
                "Two leaves that stand side by side in a dendrogram must be alike.",
            ],
            why="The branches of any merge can be swapped. Only the height at which leaves join "
            "has meaning.",
            slip=slips.LEAF_ORDER,
        ),
        Idea(
            true="Complete linkage uses the largest distance between a row of one cluster and a "
            "row of the other.",
            false=[
                "Complete linkage uses the smallest distance between a row of one cluster and a "
                "row of the other.",
                "Complete linkage uses the mean of all the distances between a row of one cluster "
                "and a row of the other.",
            ],
            why="Complete linkage takes the farthest pair, single linkage the closest, and "
            "average linkage the mean over all pairs.",
            slip=slips.USED_SINGLE,
        ),
        Idea(
            true="Single linkage tends to form long chains, adding one row at a time.",
            false="Single linkage tends to form more compact, even clusters than complete linkage "
            "does.",
            why="Under single linkage one close pair is enough to merge, however far apart the "
            "other rows are.",
        ),
        Idea(
            true=[
                "With centroid linkage, a merge can be lower than the one before it.",
                "With complete linkage, each merge is at least as high as the one before it.",
            ],
            false=[
                "With complete linkage, a merge can be lower than the one before it.",
                "With centroid linkage, a merge is never lower than the one before it.",
            ],
            why="A merged cluster's center can be nearer to a third cluster than either part's "
            "was. Single, complete and average heights never fall.",
        ),
        Idea(
            true="Average and centroid linkage can give different distances between the same two "
            "clusters.",
            false=[
                "Average linkage is the distance between the two clusters' centers.",
                "Average and centroid linkage always give the same distance between the same two "
                "clusters.",
            ],
            why="Average linkage is the mean of the distances. Centroid linkage is the distance "
            "between the means, which can be smaller.",
            slip=slips.USED_CENTROID,
        ),
        Idea(
            true=[
                "Apart from ties, hierarchical clustering gives the same tree each time for the "
                "same distances and linkage.",
                "Unlike k-means, hierarchical clustering does not need random starts.",
            ],
            false=[
                "Like k-means, hierarchical clustering needs several random starts.",
                "Apart from ties, two runs of hierarchical clustering with the same distances and "
                "linkage may still give different trees.",
            ],
            why="Each step merges the closest pair, and nothing is drawn at random.",
        ),
        Idea(
            true="Building a tree from $n$ rows takes $n - 1$ merges.",
            false="Building a tree from $n$ rows takes $n(n - 1)/2$ merges.",
            why="Each merge leaves one cluster fewer, from $n$ down to 1.",
        ),
        Idea(
            true="Standardizing the features can change a dendrogram's clusters.",
            false=[
                "Unlike k-means, hierarchical clustering with Euclidean distance is unaffected by "
                "the features' units.",
                "Standardizing the features does not change the clusters that are cut from a "
                "dendrogram.",
            ],
            why="Both methods work from distances, and distances depend on each feature's scale.",
            slip=slips.NOT_SCALED_GAPS,
        ),
        Idea(
            true="With Euclidean distance and no ties, all four linkages make the same first "
            "merge.",
            false="With Euclidean distance and no ties, single and complete linkage can differ in "
            "their first merge.",
            why="At first every cluster is one row, so each linkage is just the distance between "
            "two rows.",
        ),
        Idea(
            true=[
                "Once a tree has merged two rows into one cluster, no later step separates them.",
                "Two rows that a tree has merged into one cluster stay together from then on.",
                "Once a tree has merged two rows into one cluster, they are never separated.",
            ],
            false=[
                "As a tree grows, rows are moved out of clusters that no longer suit them.",
                "Two rows that a tree has merged into one cluster may be separated at a later "
                "step.",
            ],
            why="A merge is never undone. It is k-means that reassigns rows.",
        ),
        Idea(
            true=[
                "Between two given clusters, the average-linkage distance never exceeds the "
                "complete-linkage distance.",
                "Between two given clusters, the average-linkage distance can be less than the "
                "complete-linkage distance.",
            ],
            false=[
                "Between two given clusters, the average-linkage distance can exceed the "
                "complete-linkage distance.",
                "Between two given clusters, the average-linkage distance is never less than the "
                "complete-linkage distance.",
            ],
            why="The mean of the distances between pairs cannot be greater than the largest of "
            "them.",
        ),
        Idea(
            true=[
                "Removing a few observations can change the clusters of those that remain.",
                "The clusters of a tree need not be robust to the removal of a few observations.",
            ],
            false=[
                "Removing a few observations does not change the clusters of those that remain.",
                "Removing a few observations can lower a tree's heights, but leaves its "
                "clusters alone.",
            ],
            why="A removed observation may have decided an early merge, and later merges "
            "build on it.",
        ),
        Idea(
            true=[
                "Features can be clustered on the basis of the observations.",
                "Clustering is not limited to observations: it applies to features too.",
            ],
            false=[
                "Features cannot be clustered on the basis of the observations.",
                "Clustering can group observations, but has no meaning for features.",
            ],
            why="Turn the table on its side, and each feature is a row.",
        ),
        Idea(
            true=[
                "After clustering, each centroid has as many coordinates as there are features.",
                "With $p$ features, each centroid is a point in $p$ dimensions, whatever $K$ is.",
            ],
            false=[
                "After clustering, each centroid has as many coordinates as there are clusters.",
                "With $K$ clusters, each centroid is a point in $K$ dimensions, however many "
                "features there are.",
            ],
            why="A centroid holds the mean of each feature. Clustering groups the rows and keeps "
            "the features.",
        ),
        Idea(
            true=[
                "Standardizing can change the clusters even if the features share one unit.",
                "Features that share one unit can be clustered without standardizing, which "
                "keeps their differences in spread.",
            ],
            false=[
                "Features cannot be clustered until they are standardized, even if they share "
                "one unit.",
                "Features that share one unit may be standardized with no risk of changing the "
                "clusters.",
            ],
            why="Standardizing is a decision. It gives a minor feature as much say as a major "
            "one, which can change the clusters.",
        ),
        Idea(
            true=[
                "Two observations can be far apart in Euclidean distance and at correlation "
                "distance 0.",
                "Doubling each value of an observation never changes its correlation distance "
                "to another.",
            ],
            false=[
                "Two observations at correlation distance 0 are always at Euclidean distance "
                "0 too.",
                "Doubling each value of an observation can change its correlation distance to "
                "another.",
            ],
            why="Correlation compares patterns, and ignores size. $(1, 2, 3)$ and $(10, 20, "
            "30)$ have $r = 1$.",
        ),
        Idea(
            true=[
                "Under $1 - r$, observations with opposite patterns are farther apart than "
                "uncorrelated ones.",
            ],
            false=[
                "Under $1 - r$, uncorrelated observations are farther apart than ones with "
                "opposite patterns.",
            ],
            why="The distance is 1 at $r = 0$, and 2 at $r = -1$.",
        ),
        Idea(
            true=[
                "Agglomerative clustering begins with each observation in a cluster of its own.",
            ],
            false=[
                "Agglomerative clustering begins with the observations together in one cluster.",
            ],
            why="It works from the bottom up, by merging. Splitting from the top down is "
            "called divisive.",
        ),
        Idea(
            true=[
                "With complete linkage, raising a cut cannot increase the number of clusters.",
                "Raising the height of a cut can reduce the number of clusters.",
            ],
            false=[
                "With complete linkage, raising a cut can increase the number of clusters.",
                "Raising the height of a cut cannot reduce the number of clusters.",
            ],
            why="A higher cut takes in more merges, and each merge leaves one cluster fewer.",
        ),
    ],
    book={"shown": [17, 2, 5], "offered": [2, 3, 5, 6, 7]},
    revision=2,
)
