"""The kinds of risk that exercises describe, with their features, units and plausible SDs."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.bank.shared.wording import letters, table


@dataclass(frozen=True)
class Feature:
    """One feature of a kind of risk.

    Parameters
    ----------
    name : str
        The feature's name, in lowercase.
    unit : str
        Its unit, as it reads after "is in".
    sds : tuple of int
        The plausible SDs, from which `Setting.draw_reference` chooses.

    Examples
    --------
    >>> from autograder.bank.shared import settings
    >>> settings.Feature("age", "years", (8, 10, 12)).unit
    'years'
    """

    name: str
    unit: str
    sds: tuple[int, ...]


@dataclass(frozen=True)
class Setting:
    """A kind of risk with two features, such as `TERRITORIES` or `DRIVERS`.

    Parameters
    ----------
    row : str
        The noun for one row, such as "driver".
    features : tuple of Feature
        The two features.

    Examples
    --------
    >>> from autograder.bank.shared import settings
    >>> settings.DRIVERS.names
    ['mileage', 'braking']
    """

    row: str
    features: tuple[Feature, ...]

    @property
    def names(self) -> list[str]:
        """The feature names."""
        return [feature.name for feature in self.features]

    @property
    def feature_units(self) -> list[str]:
        """The unit of each feature."""
        return [feature.unit for feature in self.features]

    @property
    def headings(self) -> list[str]:
        """The capitalized feature names, for a table."""
        return [name.capitalize() for name in self.names]

    @property
    def units(self) -> str:
        """A sentence that states both features' units, for a prompt."""
        first, second = self.features
        return f"{first.name.capitalize()} is in {first.unit}, and {second.name} in {second.unit}."

    def table(self, points: Any, rows: Iterable[str] = (), **more: Iterable[Any]) -> str:
        """Format rows as a table, with a column for each feature.

        Parameters
        ----------
        points : array_like of shape (n, 2)
            The rows.
        rows : iterable of str, optional
            The row names. The default is A, B, C and so on.
        **more
            Columns that follow the features, by heading.

        Returns
        -------
        str
            A Markdown table.

        Examples
        --------
        >>> from autograder.bank.shared import settings
        >>> print(settings.DRIVERS.table([[12, 3], [8, 5]], Cluster=[1, 2]))
        | Driver | Mileage | Braking | Cluster |
        | :-- | :-: | :-: | :-: |
        | A | $12$ | $3$ | $1$ |
        | B | $8$ | $5$ | $2$ |
        """
        cells = [[*point, *rest] for point, *rest in zip(points, *more.values(), strict=True)]
        names = rows or letters(len(points))
        return table(self.row.capitalize(), names, [*self.headings, *more], cells)

    def reference(self, mean: Any, sd: Any) -> str:
        """Format the reference values as a table.

        Parameters
        ----------
        mean, sd : ndarray
            The reference mean and SD of each feature.

        Returns
        -------
        str
            A Markdown table.

        Examples
        --------
        >>> from autograder.bank.shared import settings
        >>> print(settings.DRIVERS.reference([10, 5], [4, 2]))
        | Reference | Mileage | Braking |
        | :-- | :-: | :-: |
        | Mean | $10$ | $5$ |
        | SD | $4$ | $2$ |
        """
        return table("Reference", ["Mean", "SD"], self.headings, [mean, sd])

    def draw_reference(self, rng: random.Random) -> dict[str, np.ndarray]:
        """Draw means and SDs such that a value two SDs below the mean is positive.

        Parameters
        ----------
        rng : random.Random
            The seeded generator that the draw function receives.

        Returns
        -------
        dict
            The givens `mean` and `sd`, each with one integer for each feature.

        Examples
        --------
        >>> import random
        >>> from autograder.bank.shared import settings
        >>> settings.DRIVERS.draw_reference(random.Random(1))
        {'mean': array([13, 10], dtype=object), 'sd': array([3, 4], dtype=object)}
        """
        sd = [rng.choice(feature.sds) for feature in self.features]
        mean = [rng.randint(2 * s + 1, 3 * s + 4) for s in sd]
        return {"mean": np.array(mean, dtype=object), "sd": np.array(sd, dtype=object)}


SEVERITY = "thousands of dollars a claim"

TERRITORIES = Setting(
    "territory",
    (
        Feature("frequency", "claims per 100 policy-years", (2, 3, 4)),
        Feature("severity", SEVERITY, (4, 5, 6, 8, 10)),
    ),
)
DRIVERS = Setting(
    "driver",
    (
        Feature("mileage", "thousands of miles a year", (2, 3, 4, 5)),
        Feature("braking", "hard-braking events a year", (2, 3, 4)),
    ),
)
