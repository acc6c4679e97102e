"""Single-source detection as the 2009 paper prints it: divide by the first channel, K-means on the ratios.

A source that is faint in the first channel has huge, scattered ratios, which either fail the test or
draw the class centres to themselves. `ssd` is the same idea without that weakness.
"""

import numpy as np

from ubss_core.base.defaults import EPSILON, LOUDEST
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.kmeans import kmeans
from ubss_core.mixing.peaks import completed
from ubss_core.mixing.points import MAX_POINTS, at_most, block_count
from ubss_core.mixing.single_source import picked_blocks, scarcity_warnings
from ubss_core.signals.directions import unit_columns

LOOSE_DEGREES = 3.0  # half of a true class's points lie nearer than this to its column
FEWEST_MEMBERS = 10


def estimate(
    observation: Observation, *, epsilon: float = EPSILON, loudest: float = LOUDEST
) -> MixingEstimate:
    """epsilon: the largest imaginary part that passes. loudest: the share of TF points that is tested."""
    rng, count = np.random.default_rng(observation.seed), observation.n_sources or 1
    parts, passed = [], 0
    for picked in picked_blocks(observation, epsilon, loudest, "first"):
        kept = at_most(len(picked.bins), MAX_POINTS // block_count(observation), rng)
        parts.append([picked.ratios[:, kept], picked.points[:, kept].real, picked.points[:, kept].imag])
        passed += len(picked.bins)
    ratios, real, imaginary = np.concatenate(parts, axis=2)
    members = kmeans(ratios, count, rng)  # eq. 8
    # Eq. 10 would cancel itself unless its unit vectors were first turned to one sign.
    turned = sum(unit_columns(part) * np.sign(part[0]) for part in (real, imaginary))
    columns = unit_columns(turned @ members.T)  # eq. 10
    tight = np.abs(columns.T @ unit_columns(ratios)) > np.cos(np.radians(LOOSE_DEGREES))
    loose = np.sum(np.sum(members * tight, axis=1) < np.maximum(members.sum(axis=1) / 2, FEWEST_MEMBERS))
    warnings = scarcity_warnings(passed, count)
    if loose:
        warnings += (
            f"For {loose} of the {count} classes, K-means found few or scattered points instead of a line, "
            "so the matrix may be wrong. A source may be faint in the first channel. Try another ε or ssd.",
        )
    return MixingEstimate(completed(columns, count, rng), warnings)
