"""Simulation of a motor portfolio whose true segments are known."""

from dataclasses import dataclass

import numpy as np

from riskclust.inputs import validate_integer

FEATURES = ("driver_age", "vehicle_age", "annual_miles", "vehicle_value")
REGIONS = ("North", "East", "South", "West")  # drawn at random: they say nothing about risk


@dataclass(frozen=True)
class Segment:
    """A true group of policies, with its share of the portfolio, median features and risk."""

    name: str
    share: float
    medians: tuple[float, ...]  # of FEATURES: years, years, miles, dollars
    frequency: float  # claims a policy-year
    severity: float  # dollars a claim


# No straight line through the features gives these frequencies, so a model can gain from clusters.
SEGMENTS = (
    Segment("new driver", 0.20, (24, 11, 9_000, 9_000), 0.34, 3_200),
    Segment("commuter", 0.25, (38, 4, 21_000, 25_000), 0.22, 3_600),
    Segment("family", 0.35, (44, 4, 10_500, 36_000), 0.06, 4_000),
    Segment("retired", 0.20, (70, 9, 5_500, 16_000), 0.16, 2_800),
)
_LOG_SDS = (0.12, 0.27, 0.19, 0.19)  # SD of the logarithm of each feature within a segment


def draw_policies(n: int, seed: int) -> dict[str, np.ndarray]:
    """Draw `n` policies, and return the columns of `datasets.simulated` as arrays."""
    n = validate_integer(n, "n")
    # numpy never changes RandomState's draws, and released assignments rely on that.
    rng = np.random.RandomState(validate_integer(seed, "seed", minimum=0))
    segment = rng.choice(len(SEGMENTS), n, p=[each.share for each in SEGMENTS])

    def get_segment_values(attribute: str) -> np.ndarray:
        return np.array([getattr(each, attribute) for each in SEGMENTS])[segment]

    age, vehicle_age, miles, value = (
        get_segment_values("medians") * rng.lognormal(0, _LOG_SDS, (n, 4))
    ).T
    exposure = np.where(rng.random_sample(n) < 0.7, 1, rng.randint(5, 100, n) / 100)
    claims = rng.poisson(get_segment_values("frequency") * exposure)
    return {
        "policy_id": np.strings.zfill(np.arange(1, n + 1).astype(str), 7),
        "region": rng.choice(REGIONS, n),
        "driver_age": age.clip(18, 95).round().astype(int),
        "vehicle_age": vehicle_age.round().astype(int),
        "annual_miles": miles.round(-2).astype(int),
        "vehicle_value": value.round(-2).astype(int),
        "exposure": exposure,
        "claims": claims,
        "cost": rng.gamma(2 * claims, get_segment_values("severity") / 2).round(2),
        "segment": get_segment_values("name"),
    }
