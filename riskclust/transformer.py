"""A scikit-learn transformer for cluster indicators. No other module imports scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from riskclust.arithmetic import is_pandas
from riskclust.inputs import align_to_index, validate_rows, validate_weights
from riskclust.k_means.fast.float32_assignment import predict_labels
from riskclust.k_means.fitting import kmeans
from riskclust.predictors import indicators
from riskclust.scaling import Scale


class ClusterIndicators(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A transformer that standardizes, clusters, and appends k − 1 cluster indicators.

    `fit` learns the scale and the centers, so under cross-validation both come from the training
    rows alone. The first cluster is the reference. As in scikit-learn, an SD has divisor n.

    Parameters
    ----------
    n_clusters : int, default=3
        The number of clusters, k.
    passthrough : bool, default=True
        Whether the unchanged features precede the indicators in the output.
    restarts : int, default=25
        The number of k-means++ initializations.
    random_state : int, RandomState or None, default=0
        The source of the seed for k-means.

    Attributes
    ----------
    varying_ : ndarray of bool, of shape (p,)
        Which features were not constant in training. Only those are clustered on.
    scale_ : Scale
        The means and SDs of the varying features.
    cluster_centers_ : ndarray
        The centers, in standardized units.

    Examples
    --------
    >>> from riskclust.transformer import ClusterIndicators
    >>> X = [[20], [21], [45], [46], [70], [71]]
    >>> ClusterIndicators(3).fit_transform(X)[::2].tolist()
    [[20.0, 0.0, 0.0], [45.0, 1.0, 0.0], [70.0, 0.0, 1.0]]
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        passthrough: bool = True,
        restarts: int = 25,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.passthrough = passthrough
        self.restarts = restarts
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the scale and the cluster centers.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n, p)
            The training rows, in original units.
        y : ignored
            Present for compatibility with scikit-learn pipelines.
        sample_weight : array-like of shape (n,), optional
            A non-negative weight for each row.

        Returns
        -------
        ClusterIndicators
            This transformer, fitted.

        Examples
        --------
        >>> from riskclust.transformer import ClusterIndicators
        >>> X = [[20], [21], [45], [46], [70], [71]]
        >>> ClusterIndicators(3).fit(X).cluster_centers_.shape
        (3, 1)
        """
        if is_pandas(X, "DataFrame"):
            sample_weight = align_to_index(sample_weight, X.index, "the weights")
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        weights = validate_weights(sample_weight, validate_rows(X))
        X, weights = _merge_duplicate_rows(X[weights > 0], weights[weights > 0])
        if len(X) < 2:
            raise ValueError("every row is the same, so there is nothing to cluster")
        self.varying_ = np.ptp(X, axis=0) > 0
        self.scale_ = Scale.fit(X[:, self.varying_], ddof=0, weights=weights)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        Z = self.scale_.standardize(X[:, self.varying_])
        fit = kmeans(Z, self.n_clusters, weights=weights, restarts=self.restarts, seed=seed)
        self.cluster_centers_ = fit.centers
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Compute each row's indicators from the fitted scale and centers.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n, p)
            The rows, in original units.

        Returns
        -------
        ndarray of shape (n, p + k − 1), or (n, k − 1) without `passthrough`
            The features, then the indicators.

        Examples
        --------
        >>> from riskclust.transformer import ClusterIndicators
        >>> X = [[20], [21], [45], [46], [70], [71]]
        >>> ClusterIndicators(3, passthrough=False).fit(X).transform([[50]]).tolist()
        [[1.0, 0.0]]
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        labels = predict_labels(self.scale_.standardize(X[:, self.varying_]), self.cluster_centers_)
        added = indicators(labels, len(self.cluster_centers_)).astype(float)
        return np.hstack([X, added]) if self.passthrough else added

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            The input feature names. Defaults to those seen in `fit`, or to x0, x1 and so on.

        Returns
        -------
        ndarray of str
            The feature names if `passthrough` is True, then `cluster_2` to `cluster_k`.

        Examples
        --------
        >>> from riskclust.transformer import ClusterIndicators
        >>> X = [[20], [21], [45], [46], [70], [71]]
        >>> ClusterIndicators(3).fit(X).get_feature_names_out(["age"]).tolist()
        ['age', 'cluster_2', 'cluster_3']
        """
        names = super().get_feature_names_out(input_features)
        added = [f"cluster_{k + 1}" for k in range(1, len(self.cluster_centers_))]
        return np.array([*names, *added] if self.passthrough else added, dtype=object)


def _merge_duplicate_rows(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct rows and their summed weights, so a weight equals repetition."""
    order = np.lexsort(X.T)
    X = X[order]
    starts = np.flatnonzero(np.append(True, (X[1:] != X[:-1]).any(axis=1)))
    return X[starts], np.add.reduceat(weights[order], starts)
