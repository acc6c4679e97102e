"""From material to a finished test: anchors added, loudness matched, nothing clipped."""

from collections.abc import Sequence
from io import BytesIO
from itertools import combinations

import numpy as np
import soundfile
from scipy import fft

from ubss_core import metrics
from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_whole_number
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.listening import protocol
from ubss_core.listening.anchors import lowpass_anchor, musical_noise
from ubss_core.listening.material import Material
from ubss_core.listening.protocol import MIN_SECONDS, REFERENCE, Design, Excerpt, Kind
from ubss_core.listening.store import Stimuli

TARGET_LUFS = -23.0
MAX_PEAK = 10 ** (-1 / 20)  # leaves room for the peaks between samples
EDGE_SECONDS = 0.005
LOW_PASSES = {protocol.LOW_ANCHOR: 3500, protocol.MID_ANCHOR: 7000}
EMPTY_BAND = 1e-6  # a share of the energy
ANCHOR_COUNT: dict[Kind, int] = {"quality": 3, "interference": 1, "abx": 0}


def max_systems(kind: Kind) -> int:
    return protocol.MAX_SIGNALS - 2 - ANCHOR_COUNT[kind]  # the reference is there twice


def build_test(
    title: str,
    kind: Kind,
    materials: Sequence[Material],
    *,
    repeats: int = 10,
    against_reference: bool = True,
    progress: Progress = no_progress,
) -> tuple[Design, Stimuli]:
    """What `Store.create` takes.

    For ABX, each system meets the reference, or else each other system, in `repeats` trials.
    """
    title = protocol.one_line(title, "title", protocol.MAX_TITLE)
    check_plan(kind, [list(material.systems) for material in materials], repeats, against_reference)
    rng = np.random.default_rng(0)
    excerpts: list[Excerpt] = []
    sounds: dict[tuple[int, str], Array] = {}
    notes = set()
    for index, material in enumerate(materials):
        progress(index / len(materials))
        versions = _versions(material, kind, rng)
        if kind == "quality":
            notes |= {_left_out(name) for name in LOW_PASSES.keys() - versions.keys()}
        notes |= _adjustments(material)
        sounds |= {(index, name): sound for name, sound in versions.items()}
        excerpts.append(
            Excerpt(
                name=protocol.unused(material.name, [excerpt.name for excerpt in excerpts]),
                sample_rate=material.sample_rate,
                n_samples=material.reference.shape[1],
                stimuli=tuple(versions),
                sdr=_sdr(material),
                delays=material.delays,
            )
        )
    # One gain for the whole test keeps the loudness matched, and the level check valid in every trial.
    gain = min(1.0, MAX_PEAK / max(float(np.abs(sound).max()) for sound in sounds.values()))
    pairs = [
        (index, *pair)
        for index, material in enumerate(materials if kind == "abx" else [])
        for pair in _pairs(list(material.systems), against_reference)
    ]
    design = Design(
        title=title,
        kind=kind,
        excerpts=tuple(excerpts),
        pairs=tuple(pairs),
        repeats=repeats if pairs else 1,
        loudness=TARGET_LUFS + 20 * np.log10(gain),
        notes=tuple(sorted(notes)),
    )
    return design, {key: _flac(sound * gain, excerpts[key[0]].sample_rate) for key, sound in sounds.items()}


def check_plan(kind: Kind, systems: Sequence[list[str]], repeats: int, against_reference: bool) -> int:
    """The number of trials, given the names of each excerpt's systems. It needs no audio."""
    if not 1 <= len(systems) <= protocol.MAX_EXCERPTS:
        raise InputError(f"Choose 1 to {protocol.MAX_EXCERPTS} excerpts, not {len(systems)}.")
    fewest = 2 if kind == "abx" and not against_reference else 1
    for count in map(len, systems):
        if not fewest <= count <= max_systems(kind):
            raise InputError(
                f"This kind of test compares {fewest} to {max_systems(kind)} systems, not {count}."
            )
    if kind != "abx":
        _check_same_systems(systems)
        return len(systems)
    n_trials = as_whole_number(repeats, "repeats") * sum(
        len(_pairs(names, against_reference)) for names in systems
    )
    if not 1 <= n_trials <= protocol.MAX_TRIALS:
        raise InputError(
            f"That makes {n_trials} trials; the limit is 1 to {protocol.MAX_TRIALS}. "
            "Choose fewer excerpts, systems or trials a pair."
        )
    return n_trials


def _check_same_systems(systems: Sequence[list[str]]) -> None:
    """A system that was rated on easier excerpts than another would seem the better one."""
    everyone = set().union(*systems)
    for number, names in enumerate(systems, 1):
        if missing := sorted(everyone - set(names)):
            raise InputError(
                f"Excerpt {number} has no output named “{'” or “'.join(missing)}”. MUSHRA rates every system "
                "on the same excerpts: add what is missing, or give a system the same name in each."
            )


def at_target_loudness(signal: Array, sample_rate: int, what: str) -> Array:
    """(channels, n) scaled to `TARGET_LUFS` by ITU-R BS.1770, as heard: mono plays in both ears."""
    import pyloudnorm  # a second to import

    meter = pyloudnorm.Meter(sample_rate)
    signal = signal / (np.abs(signal).max() or 1)
    for _ in range(2):  # the meter's gate is absolute, so the first gain can change what it lets through
        loudness = meter.integrated_loudness(np.broadcast_to(signal, (2, signal.shape[1])).T)
        if not np.isfinite(loudness):
            raise InputError(f"{what} is silent, so it can't be rated. Choose another sound or excerpt.")
        signal = signal * 10 ** ((TARGET_LUFS - loudness) / 20)
    return signal


def _versions(material: Material, kind: Kind, rng: np.random.Generator) -> dict[str, Array]:
    """The reference, the systems and the anchors, each (channels, n) at the target loudness."""
    rate, length = material.sample_rate, material.reference.shape[1]
    if not MIN_SECONDS <= length / rate <= limits.MAX_EXCERPT_SECONDS:
        raise InputError(
            f"{material.name} lasts {length / rate:.2f} s; an excerpt needs {MIN_SECONDS} to "
            f"{limits.MAX_EXCERPT_SECONDS} s, and about 10 s is best."
        )
    if taken := material.systems.keys() & protocol.RESERVED.keys():
        raise InputError(f"The name {taken.pop()!r} is reserved. Give that system another.")

    def level(signal: Array, name: str) -> Array:
        return at_target_loudness(signal, rate, f"“{name}” in {material.name}")

    reference = level(material.reference, REFERENCE)
    versions = {REFERENCE: reference} | material.systems
    if kind == "quality":
        for name, cutoff in LOW_PASSES.items():
            if _share_above(reference, rate, cutoff * 8 / 7) > EMPTY_BAND:
                versions[name] = lowpass_anchor(reference, rate, cutoff)
        noise = level(musical_noise(reference, rate, rng), protocol.ARTIFACT_ANCHOR)
        versions[protocol.ARTIFACT_ANCHOR] = reference + noise
    if kind == "interference":
        if material.others is None:
            raise InputError(f"The interference anchor of {material.name} needs the other sources. Add them.")
        versions[protocol.INTERFERENCE_ANCHOR] = reference + level(material.others, "the other sources")
    from_edge = np.minimum(np.arange(length), np.arange(length)[::-1]) / (EDGE_SECONDS * rate)
    fades = 0.5 - 0.5 * np.cos(np.pi * np.minimum(from_edge, 1))
    return {name: level(signal * fades, name).astype(np.float32) for name, signal in versions.items()}


def _share_above(signal: Array, sample_rate: int, hertz: float) -> float:
    power = np.abs(fft.rfft(signal * np.hanning(signal.shape[1]))) ** 2
    return float(power[:, fft.rfftfreq(signal.shape[1], 1 / sample_rate) > hertz].sum() / power.sum())


def _left_out(anchor: str) -> str:
    return (
        f"The {protocol.RESERVED[anchor]} is left out where the reference has nothing above "
        f"{LOW_PASSES[anchor] * 8 / 7000:g} kHz, as at {LOW_PASSES[anchor] * 16 / 7000:g} kHz sampling: "
        "it would sound almost like the reference."
    )


def _adjustments(material: Material) -> set[str]:
    """Notes go on the projector, so these name no system."""
    notes = set()
    if material.seconds_cut >= EDGE_SECONDS or any(material.delays.values()):
        notes.add("Files were put in step and cut to the part that all share. Results lists what was done.")
    if None in material.delays.values():
        notes.add("An output is too unlike its reference to be put in step with it. Results names it.")
    return notes


def _pairs(systems: list[str], against_reference: bool) -> list[tuple[str, str]]:
    return [(REFERENCE, name) for name in systems] if against_reference else list(combinations(systems, 2))


def _sdr(material: Material) -> dict[str, float]:
    """BSS Eval's SDR of each system that has one. It needs only the target; channels are laid end to end."""
    found = {
        name: float(metrics.bss_eval(material.reference.reshape(1, -1), signal.reshape(1, -1)).sdr[0])
        for name, signal in material.systems.items()
    }
    return {name: sdr for name, sdr in found.items() if np.isfinite(sdr)}


def _flac(sound: Array, sample_rate: int) -> bytes:
    file = BytesIO()
    soundfile.write(file, sound.T, sample_rate, format="FLAC", subtype="PCM_24")
    return file.getvalue()
