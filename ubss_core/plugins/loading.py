"""Files of methods. Only whoever starts ubss names them: no page, link or scene file leads here."""

import sys
from dataclasses import dataclass, replace
from importlib import invalidate_caches
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any, NoReturn

from ubss_core.base.errors import InputError
from ubss_core.methods import MIXING_METHODS, SEPARATORS, Method
from ubss_core.plugins.failures import explained
from ubss_core.plugins.installed import load_installed
from ubss_core.plugins.revisions import digest_of, source_files

TABLES = (SEPARATORS, MIXING_METHODS)


@dataclass(frozen=True)
class Loaded:
    files: list[Path]  # the plug-in, and its neighbours that it imports
    revision: str
    problem: str = ""  # why this revision couldn't be loaded


_loaded: dict[Path, Loaded] = {}
_lock = RLock()


def load_plugin(file: Path | str) -> list[str]:
    """Run a Python file, so that its decorators name its methods. Returns their names.

    It is run again only if it has been edited since.
    """
    path = Path(file).resolve()
    with _lock:
        if _is_stale(path):
            _load(path)
        if problem := _loaded[path].problem:
            raise InputError(problem, "plugin")
    return [method.name for table in TABLES for method in table.values() if method.file == path]


def refresh() -> list[str]:
    """Bring the table up to date with the loaded files. Returns what is wrong with any of them."""
    load_installed()
    with _lock:
        for path in list(filter(_is_stale, _loaded)):
            _load(path)
        return [loaded.problem for loaded in _loaded.values() if loaded.problem]


def _is_stale(path: Path) -> bool:
    return path not in _loaded or digest_of(_loaded[path].files) != _loaded[path].revision


def _load(path: Path) -> None:
    files = source_files(path)
    revision = digest_of(files)
    load_installed()  # first, so that their methods aren't taken for this file's
    before = [dict(table) for table in TABLES]
    problem = _run(path, files) or _misnamed(path, before)
    for table, old in zip(TABLES, before, strict=True):
        for name, method in list(table.items()):
            is_new = method is not old.get(name)
            if is_new and not problem:
                table[name] = replace(method, file=path, revision=revision)
            elif name not in old:
                del table[name]
            elif old[name].file == path:  # a visitor's settings may name it, so it stays, and says why not
                reason = problem or f"{path.name} no longer defines it. Pick another method."
                table[name] = replace(old[name], function=_refusing(reason), revision=revision)
            else:
                table[name] = old[name]
    _loaded[path] = Loaded(files, revision, problem)


def _run(path: Path, files: list[Path]) -> str:
    """What went wrong, if anything."""
    neighbours = {str(file) for file in files[1:]}
    for name, imported in list(sys.modules.items()):
        if name != "__main__" and getattr(imported, "__dict__", {}).get("__file__") in neighbours:
            del sys.modules[name]
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a neighbour called signal.py hides nothing
    invalidate_caches()
    module = ModuleType(f"ubss_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        return f"{path.name} could not be loaded: {explained(error, str(path))} Mend the file."
    return ""


def _misnamed(path: Path, before: list[dict[str, Method]]) -> str:
    named = [
        (name, old.get(name))
        for table, old in zip(TABLES, before, strict=True)
        for name, method in table.items()
        if method is not old.get(name)
    ]
    if not named:
        return f'{path.name} names no method. Put @ubss.separator("mine") or @ubss.estimator above one.'
    for name, earlier in named:
        if earlier and earlier.file not in (None, path):
            return f"{path} and {earlier.file} both name a method {name}. Rename one."
    return ""


def _refusing(reason: str) -> Any:
    def refuse(mixtures: Any, sample_rate: Any, n_sources: Any) -> NoReturn:
        raise InputError(reason)

    return refuse
