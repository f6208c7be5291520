"""K-means for insurance risk, in exact fractions or in floats.

The type of the rows selects the arithmetic: pass them through `exact` for sympy results, or
unchanged for floats. Arrays number rows and clusters from 0. Throughout, n is the number of rows, p
of features and k of clusters.

Examples
--------
>>> import riskclust as rc
>>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
>>> rc.kmeans(Z, 2)
Fit(k=2, sizes=[2, 2], wcss=10)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riskclust.arithmetic import exact, is_exact
    from riskclust.centers import (
        SumsOfSquares,
        centroids,
        pairwise_variation,
        sums_of_squares,
        wcss,
        wcss_by_cluster,
    )
    from riskclust.components.pca import Components, pca
    from riskclust.distance import Nearest, nearest, sq_distances
    from riskclust.hierarchy import Tree, correlation_distances, linkage
    from riskclust.k_means.enumeration import Optimum, optimum, partitions
    from riskclust.k_means.fitting import Fit, State, kmeans, kmeans_plus_plus, lloyd
    from riskclust.k_means.k_selection import Elbow, Silhouette, elbow, silhouette
    from riskclust.predictors import indicators, rmse
    from riskclust.profiles import Profile, profile
    from riskclust.r_output.clusters import printout, tree_printout
    from riskclust.scaling import Scale

# Each module loads when one of its names is first used, so that a command starts quickly.
_CORE_MODULES = {
    "arithmetic": "exact is_exact",
    "centers": "SumsOfSquares centroids pairwise_variation sums_of_squares wcss wcss_by_cluster",
    "components.pca": "Components pca",
    "distance": "Nearest nearest sq_distances",
    "hierarchy": "Tree correlation_distances linkage",
    "k_means.k_selection": "Elbow Silhouette elbow silhouette",
    "k_means.enumeration": "Optimum optimum partitions",
    "k_means.fitting": "Fit State kmeans kmeans_plus_plus lloyd",
    "predictors": "indicators rmse",
    "profiles": "Profile profile",
    "r_output.clusters": "printout tree_printout",
    "scaling": "Scale",
}
_HEAVY_MODULES = {  # these need pandas, matplotlib or more
    "datasets": "datasets",
    "display": "display",
    "portfolios.comparison": "compare",
    "portfolios.features": "check_features",
    "portfolios.portfolio": "Portfolio",
    "portfolios.stability": "adjusted_rand stability",
    "tables": "read_table",
}
_MODULE_BY_NAME = {
    name: module
    for module, names in (_CORE_MODULES | _HEAVY_MODULES).items()
    for name in names.split()
}

__all__ = [name for name, module in _MODULE_BY_NAME.items() if module in _CORE_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'riskclust' has no attribute {name!r}")
    module = import_module(f"riskclust.{_MODULE_BY_NAME[name]}")
    globals()[name] = module if name == _MODULE_BY_NAME[name] else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_MODULE_BY_NAME)
