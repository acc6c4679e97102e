"""Does a recording fit instantaneous mixing, x = A·s?

If it does, the channels differ only in level, so no channel leads another in phase except by chance, and
chance doesn't repeat. A delay or a room leaves the same lead at the same frequency all through the
recording: smooth over frequency for a delay, ragged for a room.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.mixing import local_pca, width
from ubss_core.mixing.base import Observation
from ubss_core.mixing.cancellation import cancels
from ubss_core.mixing.offsets import offsets_of
from ubss_core.mixing.onsets import find_onsets
from ubss_core.separators.wiener.noise import find_noise
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.channels import Channels
from ubss_core.signals.stft import Stft

WINDOW_MS, PIECE_HOPS = 128, 7
FEWEST_PIECES, MOST_PIECES, SHORTEST_SECONDS = 4, 32, 0.4
WIDTH_SECONDS = 2.5  # less holds too few notes to tell a wide mix by
ONSET_PIECES = 4  # of a long recording: few, because each join is a false onset
LOW_HZ, HIGH_HZ = 100, 6000
HARMLESS = 1e-3  # of a bin's power: a lead of a few degrees does no harm and is ignored
QUIETEST = 1e-4  # of the mean power
MONO_DB = -50.0
COPY_BINS, COPY_CORRELATION = 512, 0.22  # unrelated pieces reach about 0.15
LEAST_LEAD, CHANCE = 0.008, 0.1

SOUNDING = 0.03  # of a loud piece's swing; a fainter piece is a pause, whose noise leads nowhere
HARMLESS_SKEW = 5e-6  # seconds between channels: it leaves an error over 25 dB down, even in bright sound
FINER = 64  # a skew is measured to this fraction of a sample


@dataclass(frozen=True)
class Fit:
    fits: bool
    kind: Literal["instantaneous", "spaced", "reverberant", "wide", "out-of-step", "mono", "unknown"]
    message: str
    side_db: float  # the power off the channels' main direction, against the whole
    phase_lead: float = 0.0  # 0 to 1: how strongly one channel's lead over another repeats
    limit: float = 0.0  # the most that chance explains in a recording of this length
    delay_ms: float = 0.0  # the main delay between two channels, if spaced; rough below 0.15 ms
    offsets: tuple[float, ...] = ()  # samples by which each channel is late, if shifting it back would help
    diffuse: bool = False  # though it isn't wide for certain, no source seems to have one clear place
    cancellation_tested: bool = field(default=False, repr=False)  # with the matrix that local-pca counts
    width_measures: tuple[float, ...] = field(default=(), repr=False)  # of a stereo recording; see width.py


def check_fit(mixtures: ArrayLike, sample_rate: int | None) -> Fit:
    """Measure whether mixtures (m, n) are an instantaneous mix, from about 15 s of their louder parts."""
    signals, rate = as_signals(mixtures, "mixtures", "channels"), sample_rate or PAPER_RATE
    side_db = _side_db(signals)
    if side_db < MONO_DB:
        message = (
            "This recording is mono in effect: all channels carry the same sound, so the sources have no "
            "directions to be told apart by. Use a recording whose sources sit at different positions."
        )
        return Fit(False, "mono", message, side_db)
    seconds = signals.shape[1] / rate
    if seconds < SHORTEST_SECONDS:
        return Fit(True, "unknown", "The recording is too short to tell how it was mixed.", side_db)

    offsets = offsets_of(signals, rate)
    if offsets.any():
        message = (
            f"The channels are out of step: they hear the same sound {offsets.max() / rate:.3f} s apart."
        )
        return Fit(False, "out-of-step", message, side_db, offsets=tuple(offsets.tolist()))

    window_ms = min(WINDOW_MS, 1800 * seconds / (FEWEST_PIECES * PIECE_HOPS))
    stft = Stft.of(rate, window_ms)
    loud = _loud_pieces(signals, PIECE_HOPS * stft.hop)
    distinct = _without_copies(loud, rate)
    repeats = len(distinct[0]) < FEWEST_PIECES - 1
    hertz = stft.frequencies(rate)
    plane = stft.forward(loud if repeats else distinct)[:, :, : np.searchsorted(hertz, HIGH_HZ), 1:-1]
    plane[:, :, : np.searchsorted(hertz, LOW_HZ)] = 0
    if repeats:  # copies can fake a lead, but they can't hide one
        if len(loud[0]) > 1 and (fit := _by_leads(plane, stft, rate, window_ms, side_db)).fits:
            return fit
        return Fit(True, "unknown", "The recording repeats too closely to tell how it was mixed.", side_db)
    fit = _by_leads(plane, stft, rate, window_ms, side_db)
    if len(signals) > 2 or seconds < WIDTH_SECONDS or fit.offsets:
        return fit
    measures = width.width_measures(plane, hertz[: plane.shape[2]], fit.phase_lead)
    return _by_width(replace(fit, width_measures=tuple(measures.tolist())), signals, rate)


def _by_width(fit: Fit, signals: Array, rate: int) -> Fit:
    """The leads' verdict on a stereo recording, corrected for what production or noise does to them."""
    odds = width.width_odds(np.array(fit.width_measures))
    if fit.phase_lead > width.STRONG_LEAD or (fit.fits and odds <= width.POSSIBLE):
        return fit
    excerpt = fitting_excerpt(signals, ONSET_PIECES)
    observation = Observation(excerpt, Channels.of(excerpt).level, rate, Stft.of(rate), None)
    if not fit.fits or odds > width.CERTAIN:
        arrivals = width.Arrivals.of(find_onsets(observation, [0, 1]))
        if arrivals.panned and arrivals.vague:
            return as_wide(fit)
        if not fit.fits:
            return replace(fit, diffuse=arrivals.panned or arrivals.vague)
        if arrivals.delayed:  # noise hid the microphones' lead
            return replace(_reverberant(fit), diffuse=arrivals.vague)
    matrix = local_pca.estimate(observation).mixing
    if cancels(excerpt, rate, matrix):
        return as_wide(fit)
    # Noise gives notes phase differences of their own, too.
    diffuse = odds > 0 and find_noise(excerpt / np.float64(observation.level), matrix, rate) is None
    return replace(fit, diffuse=diffuse, cancellation_tested=True)


def as_wide(fit: Fit) -> Fit:
    message = "This recording is a wide mix: effects or a room spread its sources, as in produced music."
    return replace(fit, fits=False, kind="wide", message=message, delay_ms=0.0)


def _by_leads(plane: Array, stft: Stft, rate: int, window_ms: float, side_db: float) -> Fit:
    """Instantaneous, spaced or reverberant, for coefficients (m, pieces, bins, frames)."""
    leads, counted = _leads(plane)
    repeats = _agreement(leads, leads, counted)
    worst = int(repeats.argmax())
    lead, limit = float(repeats[worst]), LEAST_LEAD + CHANCE / len(counted) * (WINDOW_MS / window_ms) ** 0.5
    message = "The channels differ only in level, so this recording fits instantaneous mixing."
    instantaneous = Fit(True, "instantaneous", message, side_db, max(lead, 0.0), limit)
    if lead <= limit:
        return instantaneous

    # One delay for all sources is a fault of the recorder or the tape, not a sign of microphones.
    skews = _skews(plane, stft.size)
    turns = np.exp(2j * np.pi * np.outer(skews, np.arange(plane.shape[2])) / stft.size).astype(plane.dtype)
    mended, _ = _leads(plane * turns[:, None, :, None])
    if _agreement(mended, mended, counted).max() <= limit:
        if skews.max() < HARMLESS_SKEW * rate:
            return instantaneous
        return _spaced(replace(instantaneous, offsets=tuple(skews.tolist())), 1000 * skews.max() / rate)
    if _agreement(leads[[worst]], np.roll(leads[[worst]], 4, axis=-1), counted)[0] < lead / 2:
        return _reverberant(instantaneous)
    return _spaced(instantaneous, 1000 * _lag(leads[worst], stft.size) / rate)


def _reverberant(measured: Fit) -> Fit:
    message = (
        "This recording is reverberant: the phase between its channels changes from one frequency to "
        "the next, as it does in a room or with a stereo effect."
    )
    return replace(measured, fits=False, kind="reverberant", message=message)


def _spaced(measured: Fit, delay_ms: float) -> Fit:
    gap = f"about {delay_ms:.1f} ms" if delay_ms >= 0.15 else "a fraction of a millisecond"
    message = f"This recording seems to come from spaced microphones: one channel leads another by {gap}."
    return replace(measured, fits=False, kind="spaced", message=message, delay_ms=float(delay_ms))


def _skews(plane: Array, size: int) -> Array:
    """The one delay in samples, from 0 up, that best explains each channel of (m, pieces, bins, frames)."""
    cross = plane * plane[np.abs(plane).sum(axis=(1, 2, 3)).argmax()].conj()
    # A source may reach a channel with either sign. Squaring removes the sign, and doubles the delay.
    doubled = np.sum(cross**2 / (np.abs(cross) + 1e-12) ** 1.5, axis=(1, 3))
    peaks = fft.irfft(doubled, FINER * size).argmax(axis=1)
    skews = fft.fftfreq(FINER * size, 1 / size)[peaks] / 2
    return skews - skews.min()


def _side_db(signals: Array) -> float:
    sampled = signals[:, :: signals.shape[1] // 200_000 + 1].astype(float, order="C")
    sampled -= sampled.mean(axis=1, keepdims=True)
    sampled /= np.abs(sampled).max() or 1
    powers = np.linalg.eigvalsh(sampled @ sampled.T)
    return float(10 * np.log10(max(powers[:-1].sum() / (powers.sum() or 1), 1e-15)))


def _loud_pieces(signals: Array, length: int) -> Array:
    """(m, pieces, length) at about unit level, from all ranks of the louder half: the top may be one beat."""
    pieces = signals[:, : signals.shape[1] // length * length].reshape(len(signals), -1, length)
    swings = np.ptp(pieces[..., :: length // 64 + 1], axis=2).max(axis=0)
    ranked = np.argsort(-swings, kind="stable")
    loud = swings[ranked[min(FEWEST_PIECES, len(ranked)) - 1]]  # not the loudest, which may be one knock
    sounding = np.count_nonzero(swings >= SOUNDING * loud) if loud else np.count_nonzero(swings) or 1
    louder = ranked[: min(sounding, max(sounding // 2, MOST_PIECES))]
    chosen = pieces[:, louder[:: len(louder) // MOST_PIECES or 1][:MOST_PIECES]]
    return (chosen / (swings.max() or 1)).astype(np.float32)


def _without_copies(pieces: Array, rate: int) -> Array:
    """A loop repeats its accidents too, so of the pieces (m, pieces, length) that overlap in it, keep one."""
    loudest = pieces[pieces[..., ::64].var(axis=(1, 2)).argmax()]
    first = LOW_HZ * pieces.shape[2] // rate
    spectra = fft.rfft(loudest * np.sqrt(np.hanning(pieces.shape[2])).astype(np.float32))[
        :, first : first + COPY_BINS
    ]
    phases = spectra / (np.abs(spectra) + 1e-30)  # whitened, so that a steady tone is no copy of itself
    kept = [0]
    for index in range(1, len(phases)):
        if np.abs(fft.ifft(phases[kept] * phases[index].conj())).max() < COPY_CORRELATION:
            kept.append(index)
    return pieces[:, kept]


def _leads(plane: Array) -> tuple[Array, Array]:
    """Each channel pair's lead (pairs, pieces, bins), -1 to 1, and where it is heard (pieces, bins).

    The lead is the imaginary part of the pair's covariance against the area of its real part. No real
    matrix changes that ratio, so it doesn't matter where the sources sit.
    """
    powers = np.sum(plane.real**2 + plane.imag**2, axis=-1, dtype=float)
    counted = powers.sum(axis=0) > QUIETEST * powers.sum(axis=0).mean()
    powers += HARMLESS * powers.sum(axis=0) + 1e-30
    leads = []
    for i, j in zip(*np.triu_indices(len(plane), 1), strict=True):
        cross = np.vecdot(plane[i], plane[j]).astype(complex)
        leads.append(counted * cross.imag / np.sqrt(powers[i] * powers[j] - cross.real**2))
    return np.array(leads), counted


def _agreement(first: Array, second: Array, counted: Array) -> Array:
    """How far the leads of one piece agree with those of another, for each channel pair: (pairs,).

    It is the upper quartile over pairs of pieces. A loop, which repeats its accidents in a few pieces,
    doesn't reach it, and talkers on opposite sides, whose leads cancel in a mean, do.
    """
    heard = counted.sum(axis=1) + 20.0  # a piece with few bins counts for little
    products = first @ second.mT / np.sqrt(np.outer(heard, heard))
    return np.quantile(products[:, ~np.eye(len(heard), dtype=bool)], 0.75, axis=1)


def _lag(leads: Array, size: int) -> float:
    """The delay in samples whose sine over frequency best matches the leads (pieces, bins)."""
    finer = 8
    strengths = np.sum(fft.irfft(1j * leads, finer * size) ** 2, axis=0)
    return float(strengths[: finer * size // 2].argmax() / finer)
