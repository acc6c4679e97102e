"""One cache for all stages and visitors, bounded by the memory that it holds."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import is_dataclass
from threading import Lock, Semaphore
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from ubss_core.base.progress import Progress, no_progress

T = TypeVar("T")

MAX_BYTES = 400 << 20
SMALLEST_ENTRY = 64 << 10  # also bounds the number of entries
WAITING_TICK_SECONDS = 0.1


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
_computing: WeakValueDictionary[Hashable, Semaphore] = WeakValueDictionary()
_lock = Lock()


def remember(key: Hashable, compute: Callable[[], T], progress: Progress = no_progress) -> T:
    """The value for `key`, computed if it isn't held. It is shared, so never change it.

    When a whole class asks at once, one computes and the rest wait, with `progress` ticking.
    """
    with _lock:
        if key in _entries:
            return _entries[key]
        computing = _computing.setdefault(key, Semaphore())
    while not computing.acquire(timeout=WAITING_TICK_SECONDS):
        progress(0)  # so that a stale request can leave
    try:
        with _lock, suppress(KeyError):
            return _entries[key]
        value = compute()
        with _lock, suppress(ValueError):  # larger than the whole cache
            _entries[key] = value
        return value
    finally:
        computing.release()


def recall(key: Hashable) -> Any:
    """The value for `key`. Raises KeyError if it isn't held."""
    with _lock:
        return _entries[key]


def holds(key: Hashable) -> bool:
    with _lock:
        return key in _entries


def forget_all() -> None:
    with _lock:
        _entries.clear()
