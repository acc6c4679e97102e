"""The audio files in a folder, among whatever else programs and people leave there."""

import re
from itertools import islice
from pathlib import Path

from ubss_core.base import limits
from ubss_core.base.errors import InputError

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".rf64", ".bwf", ".flac", ".aif", ".aiff", ".aifc", ".caf", ".au", ".wv"}
    | {".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".wma", ".ac3", ".amr", ".mka"}
    | {".mp4", ".mov", ".mkv", ".webm", ".avi", ".3gp"}
)


def entries(folder: Path) -> list[Path]:
    """What is in a folder and isn't hidden, with take 2 before take 10."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Check its name.")
    found = list(islice(folder.iterdir(), limits.MAX_FOLDER_ENTRIES + 1))
    if len(found) > limits.MAX_FOLDER_ENTRIES:
        raise InputError(
            f"{folder} holds too much; the limit is {limits.MAX_FOLDER_ENTRIES:,} entries. Split it."
        )
    return sorted((path for path in found if not path.name.startswith(".")), key=_natural)


def check_name(path: Path) -> None:
    """An old archive can leave names whose bytes are no text, and which reports and libsndfile can't take."""
    try:
        str(path).encode()
    except UnicodeEncodeError:
        raise InputError(f"{str(path)!r} has a name in an unknown encoding. Rename it.") from None


def audio_files(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.suffix.lower() in AUDIO_SUFFIXES and not path.is_dir()]


def numbered(files: list[Path], prefix: str) -> list[Path]:
    """Those called PREFIX_1, PREFIX_2 and so on, in that order. They may also start at 0."""
    found: dict[int, Path] = {}
    for path in files:
        match = re.fullmatch(rf"{prefix}[_ -]?([0-9]+)", path.stem, re.IGNORECASE)
        if match and (twin := found.setdefault(int(match[1]), path)) != path:
            raise InputError(f"{twin.name} and {path.name} are both {prefix} {match[1]}. Remove one.")
    for expected, number in enumerate(sorted(found), 0 if 0 in found else 1):
        if number != expected:
            raise InputError(
                f"There is {found[number].name} but no {prefix}_{expected}. Add it, or renumber."
            )
    return [found[number] for number in sorted(found)]


def _natural(path: Path) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
