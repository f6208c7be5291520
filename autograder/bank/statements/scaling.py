"""True and false statements for lesson 1."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

scaling_statements = statements(
    "scaling-statements",
    Topic.SCALING,
    [
        Idea(
            true=[
                "K-means is unsupervised: it groups rows without using a response variable.",
                "K-means uses only the features when it groups rows.",
            ],
            false=[
                "K-means needs a response variable, against which it scores its clusters.",
                "K-means cannot group rows without a response variable.",
            ],
            why="K-means sees only the features, and looks for rows that lie close together.",
        ),
        Idea(
            true="Without standardizing, restating one feature in smaller units, such as dollars "
            "for thousands of dollars, can change which center is nearest to a row.",
            false="Without standardizing, restating one feature in other units never changes which "
            "center is nearest to a row.",
            why="Multiplying one feature by 1,000 multiplies its squared gaps by a million, while "
            "the other features' gaps stay as they were.",
            slip=slips.NOT_SCALED_GAPS,
        ),
        Idea(
            true="A feature standardized with its own mean and SD has the same values whether it "
            "was recorded in miles or in kilometers.",
            false=[
                "A feature standardized with its own mean and SD has larger values if it was "
                "recorded in kilometers than in miles.",
                "Standardizing a feature with its own mean and SD does not remove the effect of "
                "recording it in kilometers instead of miles.",
            ],
            why="A change of units multiplies the values, the mean and the SD by the same factor, "
            "which cancels.",
            slip=slips.UNITS_AFTER_SCALING,
        ),
        Idea(
            true=[
                "The center at the least squared distance from a row is also the center at the "
                "least Euclidean distance.",
                "Squared distance and Euclidean distance always agree about which center is "
                "nearest to a row.",
            ],
            false=[
                "Squared distance and Euclidean distance can disagree about which center is "
                "nearest to a row.",
                "The center at the least squared distance from a row need not be the center at "
                "the least Euclidean distance.",
            ],
            why="Squaring keeps the order of numbers that are not negative.",
        ),
        Idea(
            true="A standardized feature can be irrelevant to risk and still shape the clusters.",
            false=[
                "Standardizing makes all the features equally relevant to risk.",
                "Once it is standardized, a feature that is irrelevant to risk plays no part in "
                "shaping the clusters.",
                "Standardizing can make an irrelevant feature relevant to risk.",
            ],
            why="Standardizing gives the features equal spread. It knows nothing of which ones "
            "matter.",
        ),
        Idea(
            true="Including two nearly identical standardized features roughly doubles the weight "
            "of what they measure.",
            false=[
                "Once features are standardized, including one of them twice has no effect on "
                "distances.",
                "Including a standardized feature twice changes the distances only if the two "
                "copies differ.",
            ],
            why="Each column adds its own squared gap, so a repeated column is counted twice.",
        ),
        Idea(
            true=[
                "Standardizing does not make a sound k-means feature of an unordered category, "
                "such as regions coded 1 to 5.",
                "An unordered category, such as regions coded 1 to 5, is still a poor k-means "
                "feature after it is standardized.",
            ],
            false=[
                "Any column stored as numbers, such as a region code, is a sound k-means feature "
                "once it is standardized.",
                "An unordered category, such as regions coded 1 to 5, can be made a sound k-means "
                "feature by standardizing it.",
            ],
            why="Distance treats codes 1 and 2 as closer than 1 and 5, which means nothing when "
            "the codes are only names.",
            slip=slips.UNFIT_FEATURE,
        ),
        Idea(
            true=[
                "A standardized value of $-2$ means two SDs below the reference mean.",
                "A positive value may have a standardized value of $-2$.",
            ],
            false=[
                "A standardized value of $-2$ means that the original value is negative.",
                "A positive value never has a standardized value of $-2$.",
            ],
            why="The sign says which side of the mean a value is on. With mean 10 and SD 3, the "
            "value 4 has $z = -2$.",
        ),
        Idea(
            true=[
                "Rows standardized with an outside benchmark's mean and SD need not average 0.",
                "Standardized rows average 0 only when the reference mean is their own mean.",
            ],
            false=[
                "Standardized rows average 0, whichever reference mean was used.",
                "Rows standardized with an outside benchmark's mean and SD must average 0.",
            ],
            why="They average 0 only when the reference mean is their own mean.",
        ),
        Idea(
            true=[
                "Adding 100 to one feature in every row leaves all distances between rows "
                "unchanged.",
                "Adding 100 to one feature in every row cannot change the distances between rows.",
            ],
            false=[
                "Adding 100 to one feature in every row gives that feature more weight in the "
                "distances between rows.",
                "Adding 100 to one feature in every row may change which two rows are closest.",
            ],
            why="Distance depends on gaps, and a constant cancels from every gap. It is the "
            "spread that gives a feature weight.",
        ),
        Idea(
            true="For values that are not all equal, the SD with divisor $n - 1$ is larger than "
            "the SD with divisor $n$.",
            false="For values that are not all equal, the SD with divisor $n - 1$ is smaller than "
            "the SD with divisor $n$.",
            why="The same sum of squares is divided by a smaller number.",
            slip=slips.N_FOR_N_MINUS_1,
        ),
        Idea(
            true=[
                "Multiplying every value in the rows and the centers by 10 never changes which "
                "center is nearest to a row.",
                "Multiplying every value in the rows and the centers by 10 leaves each row with "
                "the same nearest center.",
            ],
            false=[
                "Multiplying every value in the rows and the centers by 10 can change which "
                "center is nearest to a row.",
                "Multiplying every value in the rows and the centers by 10 does not change the "
                "squared distances between them.",
            ],
            why="Every squared distance is multiplied by 100, so their order is kept.",
        ),
        Idea(
            true=[
                "Adding a feature never lowers the squared distance between two rows.",
                "Adding a feature can raise the squared distance between two rows, or leave it as "
                "it was.",
            ],
            false=[
                "Adding a feature on which two rows agree can lower their squared distance.",
                "Adding a feature never leaves the squared distance between two rows unchanged.",
            ],
            why="The new feature adds its own squared gap, which is 0 at the least.",
        ),
    ],
)
