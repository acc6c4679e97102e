"""Build the training corpus of both networks from Debian packages.

Each entry is one file, ``<split>/<kind>/<name>.npy``: 16-bit samples of shape (tracks, n) at RATE.
No speaker, piece or sound font here is used by the demo clips.
"""

import subprocess
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from tools.training.stems import render_stems

Samples = NDArray[np.float32]

RATE = 44_100
LONGEST_SECONDS = 2400
PIECE_SECONDS = 40

# Voices: name -> (package, file pattern).
VOICES = {
    "festvox-ru": ("festvox-ru", "*.wav"),
    "menardi": ("asterisk-prompt-it-menardi-wav", "it_IT_f_Menardi/*.wav"),
    "codec2-all": ("codec2-examples", "all.wav"),
    "codec2-wide": ("codec2-examples", "speech_orig_16k.wav"),
    "freedroid": ("freedroidrpg-data", "titles/*.ogg"),
    **{name: (name, "*.[aA][lL][sS]") for name in ("drascula", "drascula-italian", "drascula-spanish")},
    **{
        f"fillets-{language}-{role}": (f"fillets-ng-data-{language}", f"*-{pattern}-*.ogg")
        for language in ("cs", "nl")
        for role, pattern in (("small", "m"), ("big", "v"), ("others", "[!mv]"))
    },
    **{
        f"tuxpaint-{language}": ("tuxpaint-stamps-default", f"*_desc_{language}.ogg")
        for language in ("be", "bg", "ca", "da", "el", "es", "fr", "lt", "nl", "ro", "ru")
    },
    **{
        f"ktuberling-{language}": ("ktuberling-data", f"sounds/{language}/*")
        for language in ("de", "en", "fr", "gl", "lt", "nn", "ru", "sl", "uk", "wa")
    },
    **{
        f"hedgewars-{voice}": ("hedgewars-data", f"voices/{voice}/*.ogg")
        for voice in (
            "British",
            "Default_es",
            "Default_pl",
            "Default_ru",
            "Default_uk",
            "HillBilly",
            "Mobster",
            "Pirate",
            "Russian",
            "Singer",
            "Surfer",
        )
    },
    **{
        f"klettres-{language}": ("klettres-data", f"klettres/{language}/*/*.ogg")
        for language in (
            "ar",
            "cs",
            "da",
            "es",
            "fr",
            "he",
            "hu",
            "it",
            "lt",
            "ml",
            "nds",
            "nl",
            "pt_BR",
            "ru",
            "tn",
            "uk",
        )
    },
    **{
        f"kajongg-{voice}": ("kajongg", f"voices/{voice}/*.ogg")
        for voice in ("female1", "female2", "male1", "male2")
    },
    **{f"gcin-{number}": ("gcin-voice", f"{number}.ogg") for number in (3, 5)},
}
HELD_OUT_VOICES = {
    "codec2-all",
    "codec2-wide",
    "freedroid",
    "hedgewars-British",
    "kajongg-female1",
    "kajongg-male1",
    "klettres-hu",
    "ktuberling-de",
    "ktuberling-en",
    "tuxpaint-el",
}
EFFECTS = {
    "tuxpaint": ("tuxpaint-stamps-default", "*.ogg"),
    "hedgewars": ("hedgewars-data", "Sounds/*.ogg"),
    "hyperrogue": ("hyperrogue-music", "sounds/*.ogg"),
}
HELD_OUT_EFFECTS = {"hyperrogue"}
MUSIC = {
    "drascula-music": "*.ogg",
    "fillets-ng-data": "music/rybky*.ogg",
    "freedroidrpg-data": "music/*.ogg",
    "fretsonfire-songs-muldjord": "*.ogg",
    "hedgewars-data": "Music/*.ogg",
    "hyperrogue-music": "music/*.ogg",
    "singularity-music": "*.ogg",
    "wesnoth-1.16-music": "*.ogg",
}
HELD_OUT_MUSIC = {"hyperrogue-music"}
SCORES = ("openttd-openmsx", "planetblupi-music-midi", "simutrans-data")
HELD_OUT_SCORES = {"planetblupi-music-midi"}
SOUND_FONTS = ("timgm6mb-soundfont", "csound-soundfont")


def build(folder: Path) -> None:
    """Download the packages into `folder` and write every entry that is not there yet."""
    for kind, table, held_out in (
        ("speech", VOICES, HELD_OUT_VOICES),
        ("effects", EFFECTS, HELD_OUT_EFFECTS),
    ):
        for name, (package, pattern) in table.items():
            if target := _missing(folder, kind, name, name in held_out):
                paths = _files(folder, package, pattern)
                if kind == "effects":  # Tux Paint keeps spoken names beside its sounds.
                    paths = [path for path in paths if "_desc" not in path.name]
                _save(target, np.concatenate(list(_utterances(paths)))[None])
    for package, pattern in MUSIC.items():
        for index, path in enumerate(_files(folder, package, pattern)):
            if target := _missing(folder, "music", f"{package}-{index}", package in HELD_OUT_MUSIC):
                _save(target, _read(path, 10 + PIECE_SECONDS)[None, -PIECE_SECONDS * RATE :])
    fonts = [_files(folder, package, "*.sf2")[0] for package in SOUND_FONTS]
    for package in SCORES:
        for path in _files(folder, package, "*.mid"):
            key = zlib.crc32(path.name.encode())
            if target := _missing(folder, "stems", f"{package}-{key}", package in HELD_OUT_SCORES):
                stems = render_stems(path, fonts[key % len(fonts)], RATE, reverb=key % 3 > 0)
                if len(stems) >= 3:
                    _save(target, stems)


def load(folder: Path, split: str) -> dict[str, list[NDArray[np.int16]]]:
    """Map each kind of audio to its entries in `split`, each of shape (tracks, n)."""
    return {
        kind.name: [np.load(path, mmap_mode="r") for path in sorted(kind.glob("*.npy"))]
        for kind in sorted((folder / split).iterdir())
    }


def music_files(folder: Path, held_out: bool) -> list[Path]:
    """The songs of one split, as their packages have them."""
    packages = [package for package in MUSIC if (package in HELD_OUT_MUSIC) == held_out]
    return [path for package in packages for path in _files(folder, package, MUSIC[package])]


def _missing(folder: Path, kind: str, name: str, held_out: bool) -> Path | None:
    target = folder / ("validation" if held_out else "train") / kind / f"{name}.npy"
    target.parent.mkdir(parents=True, exist_ok=True)
    return None if target.exists() else target


def _files(folder: Path, package: str, pattern: str) -> list[Path]:
    root = folder / "packages" / package
    if not root.exists():
        archives = folder / "debs"
        archives.mkdir(exist_ok=True)
        root.parent.mkdir(exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=archives, check=True)
        subprocess.run(["dpkg", "-x", next(archives.glob(f"{package}_*.deb")), root], check=True)
    return sorted(path for path in root.rglob(pattern) if not path.is_symlink())


def _read(path: Path, seconds: int = 120) -> Samples:
    if path.suffix.lower() == ".als":  # Drascula's speech: unsigned 8-bit samples between headers.
        samples, rate = (np.fromfile(path, np.uint8)[64:-64].astype(np.float32) - 128) / 128, 11_025
    else:
        with soundfile.SoundFile(path) as file:
            rate = file.samplerate
            samples = file.read(seconds * rate, "float32", always_2d=True)[:, 0]
    return np.asarray(soxr.resample(np.ascontiguousarray(samples), rate, RATE))


def _utterances(paths: Iterable[Path]) -> Iterator[Samples]:
    """Yield the clips at one level and without long pauses, so that they join into dense sound."""
    frame, total = RATE // 50, 0
    for path in paths:
        samples = _read(path)
        frames = samples[: len(samples) // frame * frame].reshape(-1, frame)
        if len(frames) < 10 or not frames.any():
            continue
        power = frames.var(axis=1)
        near_sound = np.convolve(power > 1e-3 * power.max(), np.ones(9), "same") > 0
        clip = frames[near_sound].ravel()
        fade = np.minimum(np.arange(len(clip), dtype=np.float32) / frame, 1)
        yield (clip - clip.mean()) / clip.std() * fade * fade[::-1]
        total += len(clip)
        if total > LONGEST_SECONDS * RATE:
            return


def _save(target: Path, tracks: Samples) -> None:
    np.save(target, np.round(tracks * (32_000 / np.abs(tracks).max(axis=1, keepdims=True))).astype(np.int16))
