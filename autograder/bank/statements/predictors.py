"""True and false statements for lesson 6."""

from autograder.bank import slips
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

predictor_statements = statements(
    "predictor-statements",
    Topic.PREDICTORS,
    [
        Idea(
            true="With an intercept, membership of $K$ clusters needs $K - 1$ indicators.",
            false=[
                "With an intercept, membership of $K$ clusters needs $K$ indicators.",
                "With an intercept, least squares can find unique coefficients for $K$ "
                "indicators, one for each cluster.",
            ],
            why="The intercept stands for the reference cluster. One more indicator would repeat "
            "it.",
            slip=slips.K_INDICATORS,
        ),
        Idea(
            true="Entering cluster codes as one numeric predictor forces an order and equal "
            "spacing on the clusters.",
            false="Entering the codes of four clusters as one numeric predictor is equivalent to "
            "using three indicators.",
            why="One slope makes each step in the code worth the same. Indicators give each "
            "cluster its own level.",
            slip=slips.CODE_AS_NUMBER,
        ),
        Idea(
            true=[
                "In a least-squares model, changing the reference cluster leaves the predictions "
                "unchanged.",
                "In a least-squares model, every choice of reference cluster gives the same "
                "predictions.",
            ],
            false=[
                "In a least-squares model, changing the reference cluster changes the predictions.",
                "In a least-squares model, changing the reference cluster can change the "
                "predictions.",
            ],
            why="The coefficients are measured from a new baseline, and add up to the same "
            "predictions.",
        ),
        Idea(
            true=[
                "Adding cluster indicators to a least-squares model cannot raise its training "
                "RMSE.",
                "Adding cluster indicators to a least-squares model may raise its validation RMSE.",
            ],
            false=[
                "If cluster indicators lower a model's training RMSE, they will lower its "
                "validation RMSE too.",
                "Adding cluster indicators to a least-squares model never raises its validation "
                "RMSE.",
            ],
            why="The larger model can always match the smaller on training rows. It may be "
            "fitting noise, which new rows expose.",
            slip=slips.JUDGED_BY_TRAINING,
        ),
        Idea(
            true=[
                "Two models should be compared on the same validation rows, with the same metric.",
                "For a fair comparison, two models must be scored on the same validation rows.",
            ],
            false="For a fair comparison, each model should be scored on different "
            "validation rows.",
            why="With different rows, a gap in score may come from the rows and not from the "
            "models.",
        ),
        Idea(
            true="RMSE is in the same units as the response.",
            false=[
                "RMSE is in the squared units of the response.",
                "RMSE is not in the same units as the response.",
            ],
            why="The square root undoes the squaring. It is the MSE that is in squared units.",
            slip=slips.MSE_FOR_RMSE,
        ),
        Idea(
            true=[
                "For the same errors, RMSE is never less than the mean absolute error.",
                "For the same errors, RMSE can be greater than the mean absolute error.",
            ],
            false=[
                "For the same errors, RMSE can be less than the mean absolute error.",
                "For the same errors, RMSE is never greater than the mean absolute error.",
            ],
            why="Squaring gives large errors more weight. Errors of 0 and 2 have a mean size of "
            "1, and an RMSE of 1.41.",
            slip=slips.MAE_FOR_RMSE,
        ),
        Idea(
            true="Clustering policies on the very cost that is to be predicted leaks the response "
            "into the predictors.",
            false="K-means is unsupervised, so its labels cannot leak the response, whatever "
            "features it is given.",
            why="A label made from the response carries part of the answer, which a new policy "
            "will not have.",
            slip=slips.UNFIT_FEATURE,
        ),
        Idea(
            true=[
                "A lower RMSE on one small validation set can be due to chance.",
                "A lower RMSE on one small validation set cannot prove that the clusters improve "
                "predictions.",
            ],
            false=[
                "A lower RMSE on one validation set proves that the clusters improve predictions.",
                "One small validation set can prove that the clusters improve predictions.",
            ],
            why="Another sample could reverse the result. Repeat the test, and look at the spread.",
        ),
        Idea(
            true=[
                "Tight, well-separated clusters can be useless for predicting claims.",
                "A low WCSS is no guarantee that the clusters will help to predict claims.",
            ],
            false=[
                "The lower a clustering's WCSS, the better its labels must predict claims.",
                "Tight, well-separated clusters are always useful for predicting claims.",
            ],
            why="WCSS measures tightness in the features, and never looks at the response.",
        ),
        Idea(
            true="For a yes-or-no response, the two models can be compared with a metric for "
            "probabilities, such as log loss.",
            false=[
                "For a yes-or-no response, the two models should be compared by their WCSS.",
                "For a yes-or-no response, WCSS can be used to score the two models' predictions.",
            ],
            why="A model is scored on its predictions, with a metric that suits the response. "
            "WCSS scores only the clustering.",
        ),
        Idea(
            true=[
                "With $K - 1$ indicators, every policy in the reference cluster has 0 in all of "
                "them.",
                "With $K - 1$ indicators, a policy never has 1 in two of them.",
            ],
            false="With $K - 1$ indicators, a policy near a boundary can have 1 in two of them.",
            why="A policy is in exactly one cluster. It has 1 in that cluster's indicator, if "
            "there is one, and 0 in the rest.",
        ),
        Idea(
            true="A territory's average cost can leak the response even if it is worked out from "
            "the training rows alone.",
            false="A territory's average cost cannot leak the response if it is worked out from "
            "the training rows alone.",
            why="Each training row's own cost is still in its average, so the model trusts the "
            "feature too much. Work it out from the other folds.",
            slip=slips.MISSED_LEAK,
        ),
        Idea(
            true="The best of many models' validation scores tends to overstate how well that "
            "model will do on new rows.",
            false=[
                "The best of many models' validation scores is an unbiased estimate of how well "
                "that model will do on new rows.",
                "The best of many models' validation scores tends to understate how well that "
                "model will do on new rows.",
            ],
            why="The winner was chosen partly for its luck on those rows. Measure it on rows that "
            "played no part in the choice.",
        ),
        Idea(
            true="If clusters beat the baseline in every split, one plain column can still "
            "predict better than they do.",
            false="If clusters beat the baseline in every split, a few observations can be ruled "
            "out as the source of the gain.",
            why="Repeated splits share their observations, and compare only the models that were "
            "tried. Try the simplest rival, and test again without the most influential "
            "observations.",
        ),
    ],
    revision=2,
)
