"""Output that appears whole or not at all, and replaces nothing unless asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from ubss_core.base.errors import InputError


@contextmanager
def new_folder(folder: Path, results: Sequence[str], *, overwrite: bool = False) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` if the block ends without an error.

    `results` are glob patterns for the files of an earlier run. If any is there, the block doesn't start,
    unless `overwrite` is set; then they are replaced, and other files are left alone.
    """

    def earlier() -> list[Path]:
        found = sorted({path for pattern in results for path in folder.glob(pattern)})
        if found and not overwrite:
            raise InputError(f"{found[0]} already exists. Choose another output, or add --overwrite.")
        return found

    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, not a folder. Choose another output.")
    earlier()
    with TemporaryDirectory(
        prefix=".ubss-", dir=existing
    ) as scratch:  # on the same disk, so moves are atomic
        yield Path(scratch)
        stale = earlier()  # again, as another run may have finished meanwhile
        folder.mkdir(parents=True, exist_ok=True)
        written = [path.replace(folder / path.name) for path in Path(scratch).iterdir()]
        for path in set(stale) - set(written):
            path.unlink()


@contextmanager
def new_file(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block ends without an error."""
    with new_folder(path.parent, [escape(path.name)], overwrite=overwrite) as scratch:
        yield scratch / path.name
