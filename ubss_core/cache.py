"""One cache for all stages and visitors, bounded by the memory that it holds."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import is_dataclass
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

T = TypeVar("T")

MAX_BYTES = 400 << 20
SMALLEST_ENTRY = 64 << 10  # also bounds the number of entries


def _bytes_in(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, bytes | str):
        return len(value)
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    return sum(map(_bytes_in, value)) if isinstance(value, list | tuple) else 8


_entries: LRUCache[Hashable, Any] = LRUCache(MAX_BYTES, lambda value: max(_bytes_in(value), SMALLEST_ENTRY))
_lock = Lock()


def remember(key: Hashable, compute: Callable[[], T]) -> T:
    """The value for `key`, computed if it isn't held. It is shared, so never change it."""
    with _lock, suppress(KeyError):
        return _entries[key]
    value = compute()
    with _lock, suppress(ValueError):  # larger than the whole cache
        _entries[key] = value
    return value


def forget_all() -> None:
    with _lock:
        _entries.clear()
