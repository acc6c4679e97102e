"""Users' methods on their way to other processes, whose tables hold only the built-in ones."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import cloudpickle

from ubss_core.base.errors import InputError
from ubss_core.methods import MIXING_METHODS, SEPARATORS, Method
from ubss_core.plugins.loading import load_plugin
from ubss_core.plugins.naming import Choice, Table, as_choices, resolve
from ubss_core.plugins.revisions import revision_of


@dataclass(frozen=True)
class Packed:
    """A file's method travels as the file's path, as it may hold what can't be pickled, such as a network."""

    row: Method  # with its revision
    is_estimator: bool

    @property
    def table(self) -> Table:
        return MIXING_METHODS if self.is_estimator else SEPARATORS

    def unpacked(self) -> Method:
        row = self.row
        if row.file is None:
            return row
        if row.name not in self.table or self.table[row.name].revision != row.revision:
            load_plugin(row.file)
        if row.name not in self.table or self.table[row.name].revision != row.revision:
            raise InputError(f"{row.file.name} was edited during the run. Run it again.", "plugin")
        return self.table[row.name]


def pack(table: Table, choices: Choice | Iterable[Choice]) -> list[Packed]:
    """Each method once, under a name of its own: a second lambda becomes lambda-2."""
    packed: dict[str, Packed] = {}
    seen: list[Method] = []
    for choice in as_choices(choices):
        if (method := resolve(table, choice)) in seen:
            continue
        seen.append(method)
        name, number = method.name, 1
        while name in packed:
            number += 1
            name = f"{method.name}-{number}"
        function = None if method.file else method.function
        row = replace(method, name=name, function=function, revision=revision_of(method))
        packed[name] = Packed(row, table is MIXING_METHODS)
    return list(packed.values())


def can_travel(methods: Iterable[Packed]) -> bool:
    """False if one of them holds an open file, a lock or the like, and so must run in this process."""
    try:
        cloudpickle.dumps(list(methods))
    except Exception:
        return False
    return True


@contextmanager
def in_the_tables(methods: Iterable[Packed]) -> Iterator[None]:
    """For a while, let settings name these methods."""
    replaced = []
    try:
        for packed in methods:
            method = packed.unpacked()
            if method.function and not method.file:
                replaced.append((packed.table, method.name, packed.table.get(method.name)))
                packed.table[method.name] = method
        yield
    finally:
        for table, name, before in reversed(replaced):
            if before:
                table[name] = before
            else:
                del table[name]
