"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called with the share of the work that is done, 0 to 1. It may raise to abandon the work."""


def no_progress(done: float) -> None:
    """The default `Progress`: tells nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that spans `start` to `end` of a larger job."""
    return lambda done: progress(min(start + (end - start) * done, end))
