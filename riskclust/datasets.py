"""Example portfolios: two public data sets, downloaded on first use, and a simulated one.

The public ones are from CASdatasets 1.2-1, by Christophe Dutang and Arthur Charpentier (DOI
10.57745/P0KHAG; GPL 2 or later). To work offline, put their `.rda` files in a directory and name it
in the environment variable RISKCLUST_DATA.
"""

import os
from pathlib import Path

import pandas as pd

from riskclust.simulation import draw_policies

SOURCE = (
    "https://raw.githubusercontent.com/dutangc/CASdatasets/"
    "dbac69aca3dc8dc872a744e20b94c60c06cbd440/data/"
)
SHA256 = {
    "beMTPL97.rda": "955a821a7a693bf18076c425e4d5a5a99889f3c89e1fbd99eca6239c11e963a6",
    "fretelematic.rda": "29797a5ada4d5fed548cc951792e03665de366b637b47e49e1a4c90f2f0004df",
}


class DataUnavailable(OSError):
    """Raised when a public data set is not on this computer and cannot be downloaded.

    The message gives the file's URL and the directory to put it in.

    Examples
    --------
    >>> import riskclust as rc
    >>> issubclass(rc.datasets.DataUnavailable, OSError)
    True
    """


def belgian_motor() -> pd.DataFrame:
    """Load 163,212 Belgian motor liability policies with their claims (`beMTPL97`).

    The file (1.5 MB) is read from RISKCLUST_DATA if that is set, and is otherwise downloaded once
    and cached.

    Returns
    -------
    DataFrame
        One row per policy, with its exposure (`expo`), claim count (`nclaims`), driver, car and
        postcode.

    Raises
    ------
    DataUnavailable
        If the file cannot be obtained, or has the wrong checksum.

    Examples
    --------
    >>> import riskclust as rc
    >>> len(rc.datasets.belgian_motor())  # doctest: +SKIP
    163212
    """
    return _load_dataset("beMTPL97")


def french_telematics() -> pd.DataFrame:
    """Load 1,177 French motor policies with driving scores (`fretelematic`).

    The file is read from RISKCLUST_DATA if that is set, and is otherwise downloaded once and
    cached.

    Returns
    -------
    DataFrame
        One row per policy, with its driving scores and a claim flag (`Claim`).

    Raises
    ------
    DataUnavailable
        If the file cannot be obtained, or has the wrong checksum.

    Examples
    --------
    >>> import riskclust as rc
    >>> len(rc.datasets.french_telematics())  # doctest: +SKIP
    1177
    """
    return _load_dataset("fretelematic")


def simulated(n: int = 5_000, seed: int = 0) -> pd.DataFrame:
    """Simulate a motor portfolio from four known segments.

    Parameters
    ----------
    n : int, default=5000
        The number of policies.
    seed : int, default=0
        The random seed. The same `n` and `seed` always give the same policies.

    Returns
    -------
    DataFrame
        One row per policy, with columns `policy_id`, `region`, `driver_age`, `vehicle_age`,
        `annual_miles`, `vehicle_value` (dollars), `exposure` (years), `claims` (a count), `cost`
        (dollars) and `segment`, the true group that the policy was drawn from.

    Examples
    --------
    >>> import riskclust as rc
    >>> policies = rc.datasets.simulated(100)
    >>> policies.shape
    (100, 10)
    >>> sorted(set(policies.segment))
    ['commuter', 'family', 'new driver', 'retired']
    """
    return pd.DataFrame(draw_policies(n, seed))


def _load_dataset(name: str) -> pd.DataFrame:
    import rdata

    table = rdata.read_rda(_fetch_file(f"{name}.rda"))[name]
    integer_dtypes = dict.fromkeys(
        table.select_dtypes("Int32"), "int64"
    )  # none has a missing value
    return table.astype(integer_dtypes).rename(columns=str).reset_index(drop=True)


def _fetch_file(filename: str) -> Path:
    """Return the file's path in RISKCLUST_DATA if that is set, or else download it to the cache."""
    import pooch

    configured_directory = os.environ.get("RISKCLUST_DATA")
    directory = (
        Path(configured_directory).expanduser()
        if configured_directory
        else pooch.os_cache("riskclust")
    )
    advice = f"Download {SOURCE}{filename} and put it in {directory}"
    if configured_directory:
        if not (directory / filename).is_file():
            raise DataUnavailable(f"{filename} is not in the RISKCLUST_DATA folder. {advice}.")
        if pooch.file_hash(directory / filename) != SHA256[filename]:
            raise DataUnavailable(f"{filename} has the wrong checksum. {advice}, in its place.")
        return directory / filename
    try:
        return Path(
            pooch.retrieve(
                SOURCE + filename, SHA256[filename], filename, directory, progressbar=True
            )
        )
    except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
        cause = "arrived damaged" if isinstance(error, ValueError) else "could not be downloaded"
        raise DataUnavailable(
            f"{filename} {cause}. {advice}, or in any folder that you name in the environment "
            "variable RISKCLUST_DATA."
        ) from None
