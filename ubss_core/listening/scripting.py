"""Tests made by script, from arrays or from an evaluation's outputs. The app then serves them."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_sample_rate, as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.evaluation.cases import read_case
from ubss_core.evaluation.manifest import Manifest
from ubss_core.evaluation.runs import run_folder
from ubss_core.evaluation.systems import YARDSTICKS
from ubss_core.files.audio import excerpt, read_audio
from ubss_core.listening import protocol
from ubss_core.listening.material import Material, from_files
from ubss_core.listening.stimuli import build_test, check_plan
from ubss_core.listening.store import Store
from ubss_core.scenes.uploads import Upload
from ubss_core.separation import Separation

Folder = Path | str

USUAL_EXCERPTS = 12  # about 20 minutes of rating
CLEARLY_BETTER_DB = 1  # delayed or very poor outputs match any reference about as badly as another


def make_test(
    references: Any,
    systems: Mapping[str, Any],
    sample_rate: int,
    *,
    title: str = "Which sounds best?",
    kind: str = "quality",
    names: Sequence[str] | None = None,
    others: Any = None,
    repeats: int = 10,
    against_reference: bool = True,
    data_dir: Folder | None = None,
) -> str:
    """Store a test with one excerpt for each reference, and return its code.

    references: one sound for each excerpt, mono (n,) or stereo (2, n): sources (M, n), or images (M, 2, n).
    systems: by name, a `Separation`, or sounds like the references. One mixture's may be in any order.
    kind: "quality" or "interference" for MUSHRA, or "abx".
    others: for the interference anchor, each excerpt's other sources; by default the other references.
    repeats, against_reference: for ABX, the trials on a pair, and whether systems meet the reference or
        each other.
    """
    rate, targets = as_sample_rate(sample_rate), _sounds(references, "references")
    if not isinstance(systems, Mapping):
        raise InputError('Give the systems by name, as in {"mine": outputs}.', "systems")
    check_plan(_kind(kind), [list(map(str, systems))] * len(targets), repeats, against_reference)
    outputs = {str(name): _in_order(targets, given, name, rate) for name, given in systems.items()}
    labels = [f"Source {i + 1}" for i in range(len(targets))] if names is None else list(map(str, names))
    rest = None if others is None else _sounds(others, "others")
    if len(labels) != len(targets) or (rest and len(rest) != len(targets)):
        raise InputError(
            f"Give one name, and one sound in `others`, for each of the {len(targets)} references."
        )
    materials = []
    for i, target in enumerate(targets):
        interfering = [rest[i]] if rest else targets[:i] + targets[i + 1 :]
        versions = {name: sounds[i] for name, sounds in outputs.items()}
        materials.append(
            _material(labels[i], target, versions, interfering if kind == "interference" else [], rate)
        )
    built = build_test(title, _kind(kind), materials, repeats=repeats, against_reference=against_reference)
    return Store(data_dir).create(*built)


def make_test_from_evaluation(
    output: Folder,
    *,
    title: str = "Which sounds best?",
    kind: str = "quality",
    methods: Sequence[str] = (),
    cases: Sequence[str] = (),
    n_excerpts: int | None = None,
    start: float = 0,
    seconds: float = 10,
    repeats: int = 10,
    against_reference: bool = True,
    data_dir: Folder | None = None,
    progress: Progress = no_progress,
) -> str:
    """Store a test of what `evaluate` wrote into `output`, and return its code.

    methods, cases: by default all but the yardsticks, on every case that all of them finished.
    n_excerpts: each is one source of one case, and the cases take turns. By default up to 12.
    """
    output, about = Path(output), Manifest.read(Path(output))
    if not about.finished:
        raise InputError(f"The evaluation in {output} didn't finish. Run it again; it resumes.")
    methods = _among(methods, about.systems, "method") or [s for s in about.systems if s not in YARDSTICKS]
    wanted = _among(cases, [case.name for case in about.cases], "case")
    trials_each = check_plan(_kind(kind), [methods], repeats, against_reference)
    if n_excerpts is None:
        n_excerpts = min(USUAL_EXCERPTS, protocol.MAX_TRIALS // trials_each)
    picks = sorted(_in_turns(output, about.cases, methods, wanted)[: max(n_excerpts, 0)])
    check_plan(_kind(kind), [methods] * len(picks), repeats, against_reference)

    materials = []
    for folder, source in picks:
        case = read_case(folder)
        sounds = [case.images[source], np.delete(case.images, source, axis=0).sum(axis=0)]
        for name in methods:
            sounds.append(read_audio(run_folder(output, name, folder.name) / f"image_{source + 1}.wav")[0])
        target, rest, *heard = (excerpt(sound, case.sample_rate, start, seconds) for sound in sounds)
        label, versions = f"{folder.name}: source {source + 1}", dict(zip(methods, heard, strict=True))
        materials.append(_material(label, target, versions, [rest], case.sample_rate))
    built = build_test(
        title, _kind(kind), materials, repeats=repeats, against_reference=against_reference, progress=progress
    )
    return Store(data_dir).create(*built)


def _in_turns(
    output: Path, cases: list[Path], methods: list[str], wanted: list[str]
) -> list[tuple[Path, int]]:
    """Every (case, source) that all the methods have audio for: one of each case, then another of each."""
    by_case: list[list[tuple[Path, int]]] = []
    for case in cases:
        if wanted and case.name not in wanted:
            continue
        counts = {
            name: len(list(run_folder(output, name, case.name).glob("image_*.wav"))) for name in methods
        }
        if count := min(counts.values()):
            # Each case starts at another source, so that a short test isn't all of first sources.
            by_case.append([(case, (len(by_case) + turn) % count) for turn in range(count)])
        elif wanted:
            lacking = min(counts, key=counts.__getitem__)
            raise InputError(f"There is no audio of {lacking} for {case.name}. Leave one of them out.")
    if not by_case:
        raise InputError(
            f"No case has audio of all of {', '.join(methods)}. Choose other methods, or evaluate again "
            "without --no-audio."
        )
    return [pick for turn in zip_longest(*by_case) for pick in turn if pick]


def _kind(kind: str) -> protocol.Kind:
    for known in protocol.KINDS:
        if kind == known:
            return known
    raise InputError(
        f'Unknown kind {kind!r}. Choose "quality" or "interference" for MUSHRA, or "abx".', "kind"
    )


def _among(chosen: Sequence[str], known: list[str], what: str) -> list[str]:
    names = [chosen] if isinstance(chosen, str) else list(dict.fromkeys(chosen))
    for name in names:
        if name not in known:
            raise InputError(f"The evaluation has no {what} {name!r}. Choose from {', '.join(known[:30])}.")
    return names


def _sounds(values: Any, what: str) -> list[Array]:
    """Each (channels, n). A single mono sound may stand alone."""
    if not hasattr(values, "__len__") or not len(values):
        raise InputError(f"The {what} must be an array or a list with one sound for each excerpt.")
    if np.ndim(values[0]) == 0:
        values = [values]
    if len(values) > protocol.MAX_EXCERPTS:
        raise InputError(
            f"The {what} hold {len(values)} sounds; the limit is {protocol.MAX_EXCERPTS}. "
            "Are they transposed?"
        )
    return [as_signals(sound, what, "channels") for sound in values]


def _in_order(targets: list[Array], given: Any, name: str, rate: int) -> list[Array]:
    """A system's sound for each of the targets."""
    if isinstance(given, Separation):
        if given.sample_rate != rate:
            raise InputError(f"{name} was separated at {given.sample_rate} Hz, not {rate}. Use one rate.")
        given = given.sources if len(targets[0]) == 1 else given.images
    sounds = _sounds(given, f"outputs of {name}")
    if len(sounds) >= len(targets) and len({sound.shape for sound in (*targets, *sounds)}) == 1:
        truth, found = (np.reshape(side, (len(side), -1)) for side in (targets, sounds))
        best, as_given = metrics.score(truth, found), metrics.score(truth, found, order=np.arange(len(truth)))
        if len(sounds) > len(targets) or best.sir > as_given.sir + CLEARLY_BETTER_DB:
            return [sounds[partner] for partner in best.order]
    if len(sounds) != len(targets):
        raise InputError(
            f"{name} has {len(sounds)} outputs for {len(targets)} references. Give one for each."
        )
    return sounds


def _material(
    name: str, target: Array, versions: dict[str, Array], others: list[Array], rate: int
) -> Material:
    def heard(label: str, sound: Array) -> Upload:
        """An array's two ends are heard as stereo."""
        return Upload(label, sound[[0, -1]] if len(sound) > 2 else sound, rate)

    outputs = [heard(system, sound) for system, sound in versions.items()]
    return from_files(heard(name, target), outputs, [heard("Others", sound) for sound in others])
