"""Every experiment of Kim & Yoo 2009 and 2006, and running them."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.experiments import audio_2009, mixing_2009, paper_2006, synthetic_2009
from ubss_core.experiments.base import Experiment, Reproduction
from ubss_core.experiments.runner import in_parallel

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        *(synthetic_2009.FIG_5, synthetic_2009.FIG_6, synthetic_2009.TABLE_1),
        *(mixing_2009.FIG_8, mixing_2009.FIG_9, mixing_2009.FIG_10),
        *(audio_2009.FIG_11, audio_2009.FIG_12),
        *(paper_2006.FIG_2, paper_2006.TABLE_2, paper_2006.FIG_3),
    )
}


def chosen(names: Sequence[str]) -> list[Experiment]:
    """The experiments with these names, or all of them for no name."""
    for name in names:
        if name not in EXPERIMENTS:
            raise InputError(
                f"There is no experiment {name!r}. Choose from {', '.join(EXPERIMENTS)}.", "names"
            )
    return [experiment for name, experiment in EXPERIMENTS.items() if name in names or not names]


def reproduce(
    *names: str,
    quick: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    threads: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Reproduction]:
    """Run the named experiments, or all, and judge their claims. `quick` runs a few trials of each.

    The numbers depend on `seed` alone, not on `jobs` or `threads`, which are as for `in_parallel`.
    """
    experiments = chosen(names)
    cases = [(experiment, *case) for experiment in experiments for case in experiment.cases(quick)]
    # Dealing the slow and the fast experiments out evenly keeps the progress bar's forecast true.
    cases.sort(key=lambda case: case[2] / (case[0].quick_trials if quick else case[0].trials))
    tasks = [partial(experiment.run, condition, number, seed) for experiment, condition, number in cases]
    done = dict(in_parallel(tasks, jobs=jobs, threads=threads, progress=progress))
    trials = {(case[0].name, *case[1:]): done[position] for position, case in enumerate(cases)}
    results = {}
    for experiment in experiments:
        own = [(case[0], trials[experiment.name, *case]) for case in experiment.cases(quick)]
        table = pd.DataFrame([row for _, trial in own for row in trial.rows])
        exhibits = {condition: trial.exhibit for condition, trial in own if trial.exhibit}
        claims, figures = experiment.judge(table), experiment.draw(table, exhibits)
        results[experiment.name] = Reproduction(experiment, quick, table, claims, figures, exhibits)
    return results
