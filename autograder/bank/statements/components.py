"""True and false statements for lesson 14."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

components_statements = statements(
    "components-statements",
    Topic.COMPONENTS,
    [
        Idea(
            true="The squares of a component's loadings always add up to 1.",
            false="The sizes of a component's loadings always add up to 1.",
            why="Loadings form a direction of length 1. For $(0.6, 0.8)$ the squares add up to "
            "1, and the sizes to 1.4.",
            slip=slips.LOADINGS_SUM_TO_ONE,
        ),
        Idea(
            true="The first component is the direction along which the scores vary most.",
            false="The first component is the axis of whichever feature varies most.",
            why="Every direction competes, and not only the features' own axes. A turned line "
            "usually wins.",
            slip=slips.FEATURE_FOR_COMPONENT,
        ),
        Idea(
            true="The first component's line minimizes the sum of squared perpendicular "
            "distances from the observations.",
            false="The first component's line minimizes the sum of squared vertical distances "
            "from the observations.",
            why="Distances are measured at right angles to the line. Vertical gaps give the "
            "regression line, which treats one feature as a response.",
        ),
        Idea(
            true="Scores on two different components are always uncorrelated in the data that "
            "were fitted.",
            false="Scores on two different components are always independent in the data that "
            "were fitted.",
            why="Their covariance is 0, which rules out a straight-line relation only. One "
            "could still be a curved function of the other.",
        ),
        Idea(
            true="The loadings of two different components have a dot product of 0.",
            false="The loadings of two different components have a dot product of 1.",
            why="Each component is perpendicular to all the others. It is a component's dot "
            "product with itself that is 1.",
            slip=slips.NOT_PERPENDICULAR,
        ),
        Idea(
            true="With 8 observations of 20 features, up to 7 components can have positive "
            "variance.",
            false="With 8 observations of 20 features, up to 19 components can have positive "
            "variance.",
            why=r"There are at most $\min(n - 1, p)$. Eight centered rows spread in no more than "
            "seven directions.",
            slip=slips.COUNTED_FEATURES,
        ),
        Idea(
            true="With 200 observations of 6 features, the first 6 components must explain all "
            "of the variance.",
            false="With 200 observations of 6 features, the first 5 components must explain all "
            "of the variance.",
            why=r"There are $\min(n - 1, p) = 6$ components, and it can take all six to explain "
            "everything.",
            slip=slips.ONE_OFF,
        ),
        Idea(
            true="Reversing the signs of all of a component's loadings does not change the "
            "variance along it.",
            false="Reversing the sign of one of a component's loadings does not change the "
            "variance along it.",
            why="Reversing all of them gives the same line, read from the other end. Reversing "
            "one gives a different line.",
            slip=slips.OTHER_ROOT,
        ),
        Idea(
            true="Two programs may give opposite signs to the same component's scores.",
            false="Two programs may give opposite signs to the same component's variance.",
            why="A direction and its reverse are equally good, so loadings and scores can flip "
            "together. A variance is a sum of squares over $n - 1$.",
        ),
        Idea(
            true="Without standardizing, changing one feature from dollars to cents can change "
            "the loadings.",
            false="Even after standardizing, changing one feature from dollars to cents can "
            "change the loadings.",
            why="Cents multiply that feature's variance by 10,000, which pulls the first "
            "component toward it. Standardizing removes the unit.",
        ),
        Idea(
            true="Adding 100 to every value of one feature never changes the loadings.",
            false="Multiplying every value of one unscaled feature by 100 never changes the "
            "loadings.",
            why="Centering removes a shift. It does not remove a stretch, which raises that "
            "feature's variance.",
        ),
        Idea(
            true="The variances of all the components add up to the sum of the features' "
            "variances.",
            false="The SDs of all the components add up to the sum of the features' SDs.",
            why="Turning the axes keeps each row's squared distance from the mean, so it is "
            "variances that keep their total.",
            slip=slips.SD_FOR_VARIANCE,
        ),
        Idea(
            true="A later component never explains more of the variance than an earlier one.",
            false="A later component never explains more than 10% of the variance.",
            why="Each is the best direction that is left, so the shares cannot rise. They can "
            "still be large: two components may explain 55% and 45%.",
        ),
        Idea(
            true="For $p$ standardized features, the first component's variance is always at "
            "least 1.",
            false="For $p$ standardized features, every component's variance is always at least 1.",
            why="The $p$ variances add up to $p$. So the largest is at least 1, and the "
            "smallest at most 1.",
        ),
        Idea(
            true="Two standardized features with correlation $-0.8$ have a first component that "
            "explains 90% of the variance.",
            false="Two standardized features with correlation $-0.8$ have a first component that "
            "explains 64% of the variance.",
            why="The variances are $1 + |r|$ and $1 - |r|$, out of a total of 2, and $1.8 / 2 = "
            "0.9$.",
            slip=slips.CORRELATION_FOR_SHARE,
        ),
        Idea(
            true="If standardized features are uncorrelated, no component explains more variance "
            "than another.",
            false="If standardized features are strongly correlated, no component explains more "
            "variance than another.",
            why="With no correlation, every direction has variance 1. Correlation is what "
            "stretches the cloud along some directions.",
            slip=slips.EQUAL_SHARES,
        ),
        Idea(
            true="With unscaled features, an observation can be rebuilt exactly from the means, "
            "the loadings and its scores on all the components.",
            false="With unscaled features, an observation can be rebuilt exactly from the means, "
            "the loadings and its largest score.",
            why="Each score is the distance to move along one component. Leave one out, and the "
            "row is off by that much.",
            slip=slips.COMPONENT_LEFT_OUT,
        ),
        Idea(
            true="A component has one loading for each feature, and one score for each "
            "observation.",
            false="A component has one score for each feature, and one loading for each "
            "observation.",
            why="The loadings are the weights of the features. Applying them to an observation "
            "gives its score.",
            slip=slips.SCORES_FOR_FEATURES,
        ),
        Idea(
            true="Principal components are found from the features only, with no response.",
            false="Principal components are found from only those features that predict the "
            "response.",
            why="The method is unsupervised. It looks for variance in the features, and never "
            "sees a response.",
        ),
        Idea(
            true="The scores on a component always have mean 0 in the data that were fitted.",
            false="The scores on a component always have variance 1 when the features are "
            "standardized.",
            why="Scores are weighted sums of centered features, so they average 0. Their "
            "variance is largest for the first component, and falls from there.",
        ),
    ],
    revision=2,
)
