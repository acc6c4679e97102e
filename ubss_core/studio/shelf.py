"""What a link can't carry, such as uploads: kept in memory for each browser, within one bound for all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from threading import Lock
from time import monotonic
from typing import Any

import psutil

from ubss_core.base.errors import InputError

# The longest recording takes 3.7 GB, but a small machine needs most of its memory to work in.
MAX_BYTES = min(4 << 30, psutil.virtual_memory().total // 3)
SMALLEST_ITEM = 1 << 20  # also bounds the number of items
KEPT_HOURS = 2  # outlasts a lecture's break, with the laptop shut
RENEWAL_SECONDS = 60  # an open page renews what it uses this often; a hidden tab's timers run no faster
IN_USE_SECONDS = 3 * RENEWAL_SECONDS


@dataclass
class _Item:
    value: Any
    n_bytes: int
    renewed: float


class Shelf:
    """An item is given only to its owner. While it is in use, it never makes way for another."""

    def __init__(self, max_bytes: int = MAX_BYTES, clock: Callable[[], float] = monotonic) -> None:
        self._max_bytes, self._clock = max_bytes, clock
        self._items: dict[tuple[str, str], _Item] = {}
        self._lock = Lock()

    def put(self, owner: str, key: str, value: Any, n_bytes: int) -> None:
        """Keep `value`, in place of the owner's last one of this key. The longest unused make room."""
        new = _Item(value, max(n_bytes, SMALLEST_ITEM), self._clock())
        with self._lock:
            kept = {place: item for place, item in self._items.items() if place != (owner, key)}
            excess = new.n_bytes + sum(item.n_bytes for item in kept.values()) - self._max_bytes
            for place, item in sorted(kept.items(), key=lambda entry: entry[1].renewed):
                if excess > 0 and new.renewed - item.renewed > IN_USE_SECONDS:
                    excess -= kept.pop(place).n_bytes
            if excess > 0:
                raise InputError(
                    f"This needs {new.n_bytes >> 20:,} MB, and the app has no room for it: it holds "
                    f"{self._max_bytes >> 20:,} MB for all its visitors. Use a shorter file, try again in a "
                    "few minutes, or use `ubss separate`."
                )
            self._items = kept | {(owner, key): new}

    def held(self, owner: str, keys: Iterable[str]) -> dict[str, Any]:
        """Those of the owner's items that are still here."""
        with self._lock:
            return {key: self._items[owner, key].value for key in keys if (owner, key) in self._items}

    def renew(self, owner: str, keys: Iterable[str]) -> None:
        """Mark these as in use, and let go of whatever nobody has used for `KEPT_HOURS`."""
        now = self._clock()
        with self._lock:
            oldest = now - KEPT_HOURS * 3600
            self._items = {place: item for place, item in self._items.items() if item.renewed > oldest}
            for key in keys:
                if item := self._items.get((owner, key)):
                    item.renewed = now
