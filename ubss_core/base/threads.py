"""How many threads share a separator's work, and keeping BLAS to the thread that calls it.

The products here are small and many. BLAS's own threads gain little on them, and spin while they wait for
each other, which on a busy machine makes a separation tens of times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

THREADS = 2  # what a laptop can spare while it serves a class

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds
_lock, _limit = Lock(), ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The limit is the whole process's, so the last thread to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
