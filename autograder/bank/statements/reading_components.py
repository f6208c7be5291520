"""True and false statements for lesson 15."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

reading_components_statements = statements(
    "reading-components-statements",
    Topic.READING_COMPONENTS,
    [
        Idea(
            true="A scree plot of each component's variance never rises from left to right.",
            false="A plot of the cumulative proportion of variance never rises from left to right.",
            why="Components come in order of falling variance. Their running total climbs to 100%.",
            slip=slips.CUMULATIVE_FOR_ONE,
        ),
        Idea(
            true="For prediction, the number of components can be chosen by the error on "
            "validation rows.",
            false="For prediction, the number of components can be chosen by the least error on "
            "the training rows, with no risk of overfitting.",
            why="Training error cannot rise when a component is added, so it would keep them "
            "all. Validation error can rise.",
        ),
        Idea(
            true="A scree plot suggests keeping the components that come before it flattens out.",
            false="A scree plot suggests keeping the components that come after it flattens out.",
            why="The flat part holds components that each add little. Where it starts is a "
            "judgment.",
        ),
        Idea(
            true="In R's `prcomp`, each column of `rotation` holds one component's loadings.",
            false="In R's `prcomp`, each row of `rotation` holds one component's loadings.",
            why="It has a row for each feature and a column for each component. The scores are "
            "in `x`.",
            slip=slips.ROW_FOR_COLUMN,
        ),
        Idea(
            true="By default, R's `prcomp` centers the features but does not scale them.",
            false="By default, R's `prcomp` scales the features but does not center them.",
            why="Its defaults are `center = TRUE` and `scale. = FALSE`.",
        ),
        Idea(
            true="A component's proportion of variance is its squared `sdev` over the sum of the "
            "squared `sdev`.",
            false="A component's proportion of variance is its squared `sdev` over the square of "
            "the summed `sdev`.",
            why="`sdev` holds SDs. Square each to get a variance, and only then add.",
            slip=slips.SD_FOR_VARIANCE,
        ),
        Idea(
            true="In a biplot, two long arrows at a small angle suggest positively correlated "
            "features.",
            false="In a biplot, two long arrows at a right angle suggest negatively correlated "
            "features.",
            why="Arrows that point the same way suggest positive correlation, opposite ways "
            "negative, and a right angle little. The angles are only a rough guide to its size.",
            slip=slips.ANGLE_MISREAD,
        ),
        Idea(
            true="In a biplot, the points show scores and the arrows show loadings.",
            false="In a biplot, the points show loadings and the arrows show scores.",
            why="There is a point for each observation and an arrow for each feature.",
            slip=slips.SCORES_FOR_FEATURES,
        ),
        Idea(
            true="Two observations that are close in a biplot of scores may be far apart in the "
            "full data.",
            false="Two observations that are far apart in a biplot of scores may coincide in the "
            "full data.",
            why="The plot leaves out the later components, which can only add to a squared "
            "distance.",
            slip=slips.COMPONENT_LEFT_OUT,
        ),
        Idea(
            true="A loading of $-0.7$ gives its feature more weight in a component than one of "
            "$0.4$.",
            false="A loading of $0.4$ gives its feature more weight in a component than one of "
            "$-0.7$.",
            why="The size gives the weight, and the sign only the direction.",
            slip=slips.LARGEST_SIGNED,
        ),
        Idea(
            true="The component with the least variance can be the best predictor of claims.",
            false="A component with no variance at all can be the best predictor of claims.",
            why="Components are ranked without the response, so a small one may matter most. "
            "One with no variance is the same for every row, and predicts nothing.",
        ),
        Idea(
            true="A linear regression on all the components always gives the same fitted values "
            "as one on all the features.",
            false="A linear regression on all the components always gives a smaller training "
            "error than one on all the features.",
            why="All the components together are the same features on turned axes. They fit "
            "neither better nor worse.",
        ),
        Idea(
            true="A model on the first two components generally still needs every original "
            "feature to be collected.",
            false="A model on the first two components generally needs just two of the original "
            "features to be collected.",
            why="Each score is a weighted sum of all the features. Components reduce the "
            "dimension, but do not select features.",
        ),
        Idea(
            true="Validation rows should be scored with the means, SDs and loadings of the "
            "training rows.",
            false="Validation rows should be scored with means, SDs and loadings found from those "
            "rows.",
            why="The model's coefficients belong to the training components. New ones could "
            "point elsewhere, or have other signs.",
        ),
        Idea(
            true="K-means on the scores of all the components always has the same best partition "
            "as k-means on the features.",
            false="K-means on the scores of the first two components always has the same best "
            "partition as k-means on the features.",
            why="All the components together keep every distance. Dropping some shortens "
            "distances unevenly.",
            slip=slips.COMPONENT_LEFT_OUT,
        ),
        Idea(
            true="Principal components give each observation a few numbers, and k-means gives it "
            "a group.",
            false="Principal components give each observation a group, and k-means gives it a few "
            "numbers.",
            why="Components look for a few directions that hold most of the variance. "
            "Clustering looks for groups of similar rows.",
        ),
        Idea(
            true="Replacing correlated predictors with their components removes the correlation "
            "among the predictors.",
            false="Replacing correlated predictors with their components removes their "
            "correlation with the response.",
            why="Scores on different components are uncorrelated with each other. They can "
            "still predict the response.",
        ),
        Idea(
            true="A first component can explain 80% of the features' variance and none of the "
            "variation in claims.",
            false="A first component that explains 80% of the features' variance also explains "
            "80% of the variation in claims.",
            why="The 80% is a share of the features' variance. Claims played no part in it.",
        ),
        Idea(
            true="If a category with four unordered levels enters PCA as one column of codes 1 to "
            "4, renumbering the levels can change the components' variances.",
            false="If a category with four unordered levels enters PCA as one indicator for each "
            "level, renumbering the levels can change the components' variances.",
            why="Codes in one column invent an order and distances, so the numbering matters. "
            "With an indicator for each level, renumbering only reorders the columns.",
        ),
    ],
    revision=2,
)
