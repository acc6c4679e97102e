"""Reasons to doubt a result, as its warnings put them."""

import numpy as np

from ubss_core.mixing.base import MixingEstimate
from ubss_core.mixing.cancellation import TOO_MUCH
from ubss_core.mixing.fit import Fit
from ubss_core.trust.quality import Quality

CANCELLING = TOO_MUCH + 0.1  # a quick separation let this one pass, and the full one may differ a little
REGIONS = (
    "Position can't separate sounds that share a place or fill the stereo image, so each output is a region "
    "of that image, and may hold several. For a song's instruments, use a separator that was trained on them."
)


def misfit(fit: Fit | None, panned: bool) -> str | None:
    """Why a pan-pot model, or else a room's, can't separate the recording. None if it may."""
    if fit is None or fit.fits:
        return None
    if fit.kind == "mono":
        return fit.message
    if not panned:
        return None
    return (
        f"{fit.message} A matrix describes channels that differ only in level, as in a pan-pot mix, so "
        "expect poorly separated outputs. With no method, estimator or matrix given, the command line and "
        "the library use a model that is built for this."
    )


def doubts(fit: Fit | None, estimate: MixingEstimate | None, *, panned: bool = True) -> tuple[str, ...]:
    """A recording that doesn't fit the model explains whatever else went wrong, so that is said alone."""
    if reason := misfit(fit, panned):
        return (reason,)
    found = estimate.warnings if estimate else ()
    if not (fit and estimate):
        return found
    if fit.kind == "wide":
        return (f"{fit.message} {REGIONS}", *found)
    if fit.diffuse:
        return (
            f"No source has one clear place here, as in a produced song or in loud noise. {REGIONS}",
            *found,
        )
    if fit.kind == "unknown" and panned:
        taken = "It was taken for a pan-pot mix. If microphones recorded it, use room-net."
        return (f"{fit.message} {taken}", *found)
    return found


def quality_doubts(quality: Quality) -> tuple[str, ...]:
    found = []
    doing_nothing = np.maximum(quality.even_split_sdr, 0)  # silence scores 0 dB
    poor = [str(number) for number in np.flatnonzero(quality.expected_sdr <= doing_nothing) + 1]
    if poor and len(quality.expected_sdr) > 1:
        subject = f"Source {poor[0]} is" if len(poor) == 1 else f"Sources {', '.join(poor)} are"
        found.append(f"{subject} expected to be no better than an even split of the recording, or silence.")
    if quality.energy_ratio > CANCELLING:
        found.append(
            f"The outputs partly cancel each other: they hold {quality.energy_ratio:.1f} times the energy of "
            "their sum. Leave the method and the matrix to ubss, which then avoids that."
        )
    return tuple(found)
