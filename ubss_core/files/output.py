"""Output that appears whole or not at all, and replaces nothing unless asked."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from glob import escape
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from ubss_core.base.errors import InputError
from ubss_core.files.folders import check_name

SCRATCH_PREFIX = ".ubss-"


@contextmanager
def new_folder(
    folder: Path, results: Sequence[str], *, overwrite: bool = False, inputs: Iterable[Path | None] = ()
) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if the block ends without an error.

    `results` are glob patterns for the files of an earlier run. If any is there, the block doesn't start,
    unless `overwrite` is set; then they are replaced, and other files are left alone. `inputs` never are.
    """
    earlier = partial(earlier_results, [folder], results, overwrite, list(inputs))
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, not a folder. Choose another output.")
    check_name(existing)
    earlier()
    # On the same disk, so that each move is atomic.
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=existing) as scratch:
        yield Path(scratch)
        old = earlier()  # again, as another run may have finished meanwhile
        folder.mkdir(parents=True, exist_ok=True)
        _swap(old, sorted(Path(scratch).iterdir()), folder)


def earlier_results(
    folders: Iterable[Path], results: Sequence[str], overwrite: bool, inputs: Iterable[Path | None]
) -> list[Path]:
    """The files that `new_folder` would replace. It refuses if they may not be."""
    found = sorted({path for folder in folders for pattern in results for path in folder.glob(pattern)})
    given = {_identity(path) for path in inputs if path and path.exists()}
    for path in found:
        if not path.is_file():
            raise InputError(f"{path} is in the way, and is not a plain file. Choose another output.")
        if _identity(path) in given:
            raise InputError(f"{path} is an input, and would be replaced. Choose another output.")
    if found and not overwrite:
        raise InputError(f"{found[0]} already exists. Choose another output, or add --overwrite.")
    return found


@contextmanager
def new_file(path: Path, *, overwrite: bool = False, inputs: Iterable[Path | None] = ()) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block ends without an error."""
    with new_folder(path.parent, [escape(path.name)], overwrite=overwrite, inputs=inputs) as scratch:
        yield scratch / path.name


def _identity(path: Path) -> tuple[int, int]:
    """What `Path.samefile` compares. In a set, thousands of files needn't be compared pair by pair."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _swap(old: list[Path], new: list[Path], folder: Path) -> None:
    """Move the old files out of `folder` and the new ones in. If one move fails, undo the others."""
    aside = Path(mkdtemp(prefix=SCRATCH_PREFIX, dir=folder))
    moves = [(path, aside / path.name) for path in old] + [(path, folder / path.name) for path in new]
    try:
        for origin, target in moves:
            origin.replace(target)
    except BaseException as error:
        for start, end in reversed(moves):
            if not start.exists():
                end.replace(start)
        aside.rmdir()
        if isinstance(error, PermissionError):
            raise InputError(
                f"{folder / origin.name} is locked, so nothing was replaced. Close the program that has it "
                "open, or choose another output."
            ) from error
        raise
    shutil.rmtree(aside)
