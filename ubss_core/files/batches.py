"""Whether some paths are one recording or several."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ubss_core.base.errors import InputError
from ubss_core.files.audio import channel_counts
from ubss_core.files.folders import audio_files


def batch_of(paths: Sequence[Path]) -> dict[str, Path] | None:
    """Each recording by the name of its results' folder. None for one file, or one mono file a channel."""
    if not any(path.is_dir() for path in paths):
        if len(paths) < 2:
            return None
        counts = [count for count in map(_channels, paths) if count]
        if max(counts, default=1) == 1:
            return None
        if 1 in counts and len(counts) == 2:  # as likely a slip as a batch; reading it will say so
            return None
    files = [file for path in paths for file in (_recordings_in(path) if path.is_dir() else [path])]
    files = list({file.resolve(): file for file in files}.values())
    # Where stems clash, as those of a/mix.wav and b/mix.wav do, more of the path tells them apart.
    for naming in ("{stem}", "{parent}", "{stem}-{suffix}", "{parent}-{stem}-{suffix}"):
        names = [_named(file, naming) for file in files]
        ((commonest, count),) = Counter(name.casefold() for name in names).most_common(1)
        if count == 1 and all(names):
            return dict(zip(names, files, strict=True))
    raise InputError(f"Two recordings would share the results folder {commonest}. Rename one.")


def _named(file: Path, naming: str) -> str:
    name = naming.format(stem=file.stem, parent=file.absolute().parent.name, suffix=file.suffix[1:])
    return name.strip(". ")  # Windows would drop them from a folder's end, and a leading dot hides it


def _recordings_in(folder: Path) -> list[Path]:
    if not (found := audio_files(folder)):
        raise InputError(f"{folder} holds no audio files. Give a folder of recordings, or the files.")
    if len(found) > 1 and all(_channels(path) == 1 for path in found):
        raise InputError(
            f"Every file in {folder} is mono. If they are the channels of one recording, give the files "
            "themselves, in order."
        )
    return found


def _channels(path: Path) -> int | None:
    try:
        return channel_counts([path])[0]
    except InputError:  # it is reported in its turn
        return None
