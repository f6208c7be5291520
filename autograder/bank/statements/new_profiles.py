"""True and false statements for lesson 4."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

assignment_statements = statements(
    "assignment-statements",
    Topic.NEW_PROFILES,
    [
        Idea(
            true=[
                "Assigning a new row to a fitted cluster leaves the centers where they are.",
                "Assigning a new row to a fitted cluster never moves the centers.",
            ],
            false=[
                "Assigning a new row to a fitted cluster moves that cluster's center toward it.",
                "A new row cannot be assigned to a fitted cluster without moving that cluster's "
                "center.",
                "Assigning a new row to a fitted cluster can move that cluster's center.",
            ],
            why="Assignment only reads the centers. Moving them would be a new fit.",
        ),
        Idea(
            true=[
                "New rows are standardized with the means and SDs that the fit used.",
                "New rows must be standardized with the means and SDs that the fit used, even if "
                "their own are different.",
            ],
            false=[
                "Each batch of new rows should be standardized with its own means and SDs before "
                "it is assigned.",
                "New rows must get the same clusters whether they are standardized with their own "
                "means and SDs or with those that the fit used.",
            ],
            why="The centers are in the fit's units, so a new row must be put in the same units.",
            slip=slips.REFITTED_SCALE,
        ),
        Idea(
            true=[
                "When a row is equally near its two nearest centers, a stated rule must decide "
                "its cluster.",
                "Distance cannot decide the cluster of a row that is equally near its two nearest "
                "centers.",
            ],
            false=[
                "When a row is equally near its two nearest centers, taking square roots of the "
                "squared distances settles it.",
                "A tie between a row's two nearest centers can be settled by taking square roots "
                "of the squared distances.",
            ],
            why="Equal squared distances have equal roots. Distance cannot decide, so a rule has "
            "to.",
        ),
        Idea(
            true="Rounding in a computer can make two distances that are exactly equal look "
            "different.",
            false=[
                "If a computer finds that two distances differ in the fifteenth digit, they are "
                "not truly equal.",
                "Two distances that are exactly equal never look different in a computer.",
                "A computer always finds two equal distances to be exactly equal.",
            ],
            why="Decimals such as 9.2 are stored with tiny errors, which can split a true tie.",
        ),
        Idea(
            true="With two features and two centers, the points equally near both lie on a "
            "straight line.",
            false="With two features and two centers, the points equally near both lie on a circle "
            "around the larger cluster.",
            why="The boundary is the line that crosses the segment between the centers at its "
            "midpoint, at a right angle.",
        ),
        Idea(
            true="A new row is assigned to some cluster even if it is far from every center.",
            false=[
                "K-means leaves a new row unassigned if it is far from every center.",
                "A new row that is far from every center is not assigned to a cluster.",
                "K-means may leave a new row unassigned if it is far from the centers.",
            ],
            why="Some center is always nearest. Check the distance itself to see whether the row "
            "resembles that cluster.",
        ),
        Idea(
            true="A row can be nearest to one center in standardized units, and to another in "
            "original units.",
            false=[
                "A row is nearest to the same center in standardized and original units, provided "
                "the centers are converted too.",
                "Converting a row and the centers to original units does not change which center "
                "is nearest.",
            ],
            why="Features with different SDs are stretched by different amounts, which can change "
            "the nearest center.",
            slip=slips.RAW_UNITS,
        ),
        Idea(
            true=[
                "The fitted centers and the fit's scaling are enough to assign a new row, given a "
                "rule for ties.",
                "To assign a new row, you need only the fitted centers, the fit's scaling and a "
                "rule for ties.",
            ],
            false="To assign a new row, you need its distance to every row that was used in the "
            "fit.",
            why="A row is compared with the $K$ centers, and with nothing else.",
        ),
        Idea(
            true="The number of rows in each cluster plays no part in finding a new row's nearest "
            "center.",
            false=[
                "A new row's squared distance to each center is divided by that cluster's size "
                "before they are compared.",
                "A large cluster can take a new row that is slightly nearer to a small cluster's "
                "center.",
                "A new row that is about equally near two centers always joins the larger cluster.",
            ],
            why="Only the distances to the centers are compared.",
        ),
        Idea(
            true=[
                "Two squared distances that agree to two decimals need not be a tie.",
                "Two squared distances that agree to two decimals may still differ.",
            ],
            false=[
                "Two squared distances that agree to two decimals are an exact tie.",
                "Two squared distances that agree to two decimals must be a tie.",
            ],
            why="Both 1.251 and 1.254 round to 1.25, yet the first is smaller.",
        ),
        Idea(
            true="Under one fit and one rule for ties, identical new rows always get the same "
            "cluster.",
            false="Under one fit and one rule for ties, a new row's cluster can depend on the "
            "rows assigned before it.",
            why="Assignment changes neither the scaling nor the centers, so each row is placed "
            "by itself.",
        ),
    ],
    revision=2,
)
