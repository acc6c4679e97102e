"""Which code a user's method is, so that a stored result of older code is never taken for its own."""

import ast
import inspect
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

from ubss_core.methods import Method

OWN_PACKAGES = ("ubss_core", "pages")  # a plug-in may lie beside them, in a checkout


def source_files(path: Path) -> list[Path]:
    """A Python file, and those beside it that it imports, directly or not."""
    found = [path]
    for file in found:  # the list grows as it is read
        for name in sorted(_imported_names(file) - set(OWN_PACKAGES)):
            module, package = path.parent / f"{name}.py", path.parent / name
            files = sorted(package.rglob("*.py")) if (package / "__init__.py").is_file() else [module]
            found += [other for other in files if other.is_file() and other not in found]
    return found


def _imported_names(file: Path) -> set[str]:
    names = set()
    with suppress(SyntaxError, ValueError, OSError):  # running the file reports these
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {node.module} if node.module else {alias.name for alias in node.names}
    return {name.partition(".")[0] for name in names}


def digest_of(files: list[Path], more: bytes = b"") -> str:
    digest = blake2b(more, digest_size=8)
    for file in files:
        with suppress(OSError):  # a file that has gone changes the digest by its absence
            digest.update(file.read_bytes() + b"\0")
    return digest.hexdigest()


def revision_of(method: Method) -> str:
    """Equal only while the code is. That covers a notebook's function with the variables that it reads."""
    import cloudpickle

    if method.function is None or method.revision:
        return method.revision
    function = method.function.func if isinstance(method.function, partial) else method.function
    path = Path(getattr(inspect.getmodule(function), "__file__", None) or "")
    # A module's function is pickled by name, and its file may be newer than what was imported.
    code = getattr(function, "__code__", None)
    running = code and (code.co_code, [value for value in code.co_consts if isinstance(value, int | float)])
    try:
        held = cloudpickle.dumps(method.function) + repr(running).encode()
        return digest_of(source_files(path) if path.is_file() else [], held)
    except Exception:  # what can't be pickled can't be recognised later either
        return uuid4().hex
