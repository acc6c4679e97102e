"""Independent tasks in parallel, with each result handed over as soon as it exists."""

import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress

T = TypeVar("T")

MAX_DEFAULT_JOBS = 8  # each process holds its own audio and cache

# joblib warns when a run is stopped early, which here is a feature.
warnings.filterwarnings("ignore", r"\d+ tasks (have been|which were)", UserWarning, "joblib")


def in_parallel(
    tasks: Sequence[Callable[[], T]],
    *,
    jobs: int | None = None,
    threads: bool = False,
    progress: Progress = no_progress,
) -> Generator[tuple[int, T]]:
    """Yield (position, result) as each task ends. Close the generator, or raise in `progress`, to stop.

    jobs: how many run at once; by default one a core.
    threads: for a server. They start at once, and stopping one visitor's run leaves the others' alone,
        whereas joblib's processes are one pool for all.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"At least one job must run, not {jobs}.", "jobs")
    workers = max(min(jobs or MAX_DEFAULT_JOBS, cpu_count(), len(tasks)), 1)
    backend = "threading" if threads else "loky"
    pool = Parallel(workers, backend, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    with closing(pool(delayed(_numbered)(*entry) for entry in enumerate(tasks))) as results:
        for done, result in enumerate(results, 1):
            progress(done / len(tasks))
            yield result


def _numbered(position: int, task: Callable[[], T]) -> tuple[int, T]:
    return position, task()
