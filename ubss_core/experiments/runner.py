"""Independent tasks in parallel, with each result handed over as soon as it exists."""

import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress

T = TypeVar("T")

MAX_DEFAULT_JOBS = 8  # each process holds its own audio and cache
CRASH = "Its process died, by a crash in compiled code or for lack of memory. If so, use fewer jobs."

# joblib warns when a run is stopped early, which here is a feature.
warnings.filterwarnings("ignore", r"\d+ tasks (have been|which were)", UserWarning, "joblib")
# And when it replaces a process whose memory has grown, as with a long recording. No task is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning, "joblib")


def in_parallel(
    tasks: Sequence[Callable[[], T]],
    *,
    jobs: int | None = None,
    threads: bool = False,
    progress: Progress = no_progress,
    code: Sequence[str] = (),
    crashed: Callable[[int], T] | None = None,
) -> Generator[tuple[int, T]]:
    """Yield (position, result) as each task ends. Close the generator, or raise in `progress`, to stop.

    jobs: how many run at once; by default one a core.
    threads: for a server. They start at once, and stopping one visitor's run leaves the others' alone,
        whereas joblib's processes are one pool for all.
    code: the revisions of users' code in the tasks. Processes that imported other revisions are replaced.
    crashed: gives the result for the position of a task that killed its process, so that the rest go on.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"At least one job must run, not {jobs}.", "jobs")
    # One worker would be this process, which a crash in a user's code must not end.
    workers = max(min(jobs or MAX_DEFAULT_JOBS, cpu_count(), len(tasks) + any(code)), 1)
    # joblib keeps its processes for as long as these arguments stay the same.
    start = {} if threads else {"initializer": len, "initargs": (tuple(filter(None, code)),)}
    backend = "threading" if threads else "loky"
    left = dict(enumerate(tasks))
    suspects: list[int] = []
    while left:
        batch = [suspects.pop()] if suspects else list(left)
        pool = Parallel(
            workers, backend, return_as="generator_unordered", batch_size=1, max_nbytes=None, **start
        )
        try:
            with closing(pool(delayed(_numbered)(i, left[i]) for i in batch)) as results:
                for position, result in results:
                    del left[position]
                    progress(1 - len(left) / len(tasks))
                    yield position, result
        except BrokenExecutor:
            if crashed is None:
                raise
            if len(batch) > 1:  # any of those that were running may be the culprit, so each runs alone
                suspects = list(left)[: 2 * workers]
            else:
                del left[batch[0]]
                yield batch[0], crashed(batch[0])


def _numbered(position: int, task: Callable[[], T]) -> tuple[int, T]:
    return position, task()
