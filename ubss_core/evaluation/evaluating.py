"""`evaluate`: every system on every case."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

from ubss_core import pipeline
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.evaluation import manifest
from ubss_core.evaluation.cases import find_cases
from ubss_core.evaluation.manifest import Manifest
from ubss_core.evaluation.report import REPORT_FILES, report_files
from ubss_core.evaluation.result import Evaluation, problems_in
from ubss_core.evaluation.runs import Job, Run
from ubss_core.evaluation.systems import (
    DEFAULT,
    ORACLE,
    DoNothing,
    OtherSystem,
    Separating,
    System,
    own_revision,
)
from ubss_core.experiments.runner import CRASH, in_parallel
from ubss_core.files import new_folder
from ubss_core.image_criteria import CRITERIA
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.plugins.carrying import Packed, can_travel, pack
from ubss_core.plugins.naming import Choice, as_choices

Folder = Path | str
SHARED_OPTIONS = ("domain", "window_ms", "overlap", "window", "seed", "inspect")
PROBLEMS_NAMED = 5


def evaluate(
    folder: Folder,
    methods: Choice | Iterable[Choice] = (),
    output: Folder | None = None,
    *,
    outputs: Mapping[str, Folder] | None = None,
    mixing_method: Choice | None = None,
    count_sources: bool = False,
    true_matrix: bool = False,
    keep_audio: bool = True,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Evaluation:
    """Score methods on a folder of cases by SiSEC's image criteria, beside doing nothing and an oracle.

    methods: names or functions. "default" is what `separate` picks for each case.
    output: a folder for the tables, the report and every output. Runs that it already holds are resumed.
    outputs: other systems' results, by name. Each is a folder with a folder of audio files for each case.
    count_sources: don't tell the methods how many sources there are.
    true_matrix: give them each case's matrix.csv, in place of an estimate.
    overwrite: run everything afresh, and replace an evaluation of other cases.
    options: as for `separate`, such as `window_ms` or `seed`. Each method gets those that it takes.

    A run that fails is listed under the result's `problems`, and the others go on.
    """
    if true_matrix and (mixing_method or count_sources):
        raise InputError("The true matrix leaves nothing to estimate or count. Choose one or the other.")
    folder, kept = Path(folder).resolve(), None if output is None else Path(output).resolve()
    others = {name: Path(root).resolve() for name, root in (outputs or {}).items()}
    written = [kept, kept / "outputs"] if kept else []
    cases = find_cases(folder, besides=[*written, *others.values()])

    estimator = pack(MIXING_METHODS, [mixing_method])[0] if mixing_method else None
    chosen = _chosen(methods, or_default=not others)
    systems: list[System] = [
        Separating(method, estimator, count_sources, true_matrix, own)
        for method, own in zip(chosen, _options_for(chosen, estimator, options), strict=True)
    ]
    systems += [OtherSystem(name, root, cases == [folder]) for name, root in others.items()]
    asked_for = [system.name for system in systems]
    if not any(method and method.row.name == ORACLE for method in chosen):
        systems.append(Separating(pack(SEPARATORS, ORACLE)[0]))
    systems.append(DoNothing())
    _check_names([system.name for system in systems])
    _check_folders(folder, list(others.values()), kept, overwrite)

    about = Manifest(folder=folder, cases=cases, systems=[system.name for system in systems])
    if kept:
        about.write(kept)
    planned = [Job(case, system, kept, own_revision(), keep_audio) for case in cases for system in systems]
    travelling = [packed for packed in (*chosen, estimator) if packed]
    scores, runs = _run(planned, overwrite, travelling, jobs, progress)
    if not scores["method"].isin(asked_for).any():
        raise InputError("\n".join(["Nothing could be scored.", *problems_in(runs)[:PROBLEMS_NAMED]]))

    conditions = _conditions(estimator, count_sources, true_matrix, options) if chosen else ""
    result = Evaluation(scores, runs, conditions, kept)
    if kept:
        with new_folder(kept, REPORT_FILES, overwrite=True) as staged:
            for name, text in report_files(result, about).items():
                (staged / name).write_text(text, "utf-8")
        about.model_copy(update={"finished": True}).write(kept)
    return result


def _chosen(methods: Choice | Iterable[Choice], or_default: bool) -> list[Packed | None]:
    listed = as_choices(methods)
    if DEFAULT in listed and DEFAULT in SEPARATORS:
        raise InputError(
            f'Here "{DEFAULT}" means what ubss picks for each case. Give your method another name.'
        )
    default = [None] if DEFAULT in listed or (or_default and not listed) else []
    return [*default, *pack(SEPARATORS, [choice for choice in listed if choice != DEFAULT])]


def _options_for(
    methods: list[Packed | None], estimator: Packed | None, options: dict[str, Any]
) -> list[dict[str, Any]]:
    shares = []
    for method in methods:
        taken = list(SHARED_OPTIONS)
        for packed in filter(None, (method, estimator)):
            taken += packed.unpacked().keywords
        shares.append({name: value for name, value in options.items() if name in taken})
    for name in options.keys() - {name for share in shares for name in share}:
        own = name in signature(pipeline.separate).parameters
        reason = f"Each case sets {name} itself" if own else f"None of these methods has an option {name!r}"
        raise InputError(f"{reason}. Leave it out.", name)
    return shares


def _check_names(names: list[str]) -> None:
    folded = [name.casefold() for name in names]  # as some disks do
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise InputError(f"Two systems are both called {name}. Give one another name.")
        if not name.strip(". ") or not name.isprintable() or set(name) & set('<>:"/\\|?*'):
            raise InputError(f"{name!r} can't be a folder's name, as a system's must. Give it a plainer one.")


def _check_folders(folder: Path, others: list[Path], output: Path | None, overwrite: bool) -> None:
    for root in others:
        if not root.is_dir():
            raise InputError(f"There is no folder {root}. Check its name.")
    if output is None:
        return
    for root in folder, *others:
        if root.is_relative_to(output / "outputs"):
            raise InputError(f"{root} is an input, and could be replaced. Choose another output.")
    if overwrite:
        return
    if (output / manifest.NAME).exists():
        if (earlier := Manifest.read(output).folder) != folder:
            raise InputError(
                f"{output} holds an evaluation of {earlier}. Choose another, or add --overwrite."
            )
        return
    for name in (*REPORT_FILES, "outputs"):
        if (output / name).exists():
            raise InputError(f"{output / name} already exists. Choose another output, or add --overwrite.")


def _run(
    planned: list[Job], afresh: bool, methods: list[Packed], jobs: int | None, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of scores and of runs."""
    stored = {} if afresh else {i: run for i, job in enumerate(planned) if (run := job.earlier())}
    done, left = dict(stored), [i for i in range(len(planned)) if i not in stored]
    results = in_parallel(
        [planned[i] for i in left],
        jobs=jobs if can_travel(methods) else 1,
        code=[packed.row.revision for packed in methods],
        crashed=lambda _: Run(error=CRASH),
    )
    with closing(results):
        for position, run in results:
            done[left[position]] = run
            progress(len(done) / len(planned))

    scores, runs = [], []
    for i, job in enumerate(planned):
        run, names = done[i], [job.case.name, job.system.name]
        scores += [[*names, number, *values] for number, values in enumerate(run.scores, 1)]
        doubts = " ".join(run.warnings)
        runs.append([*names, run.n_found, run.seconds, run.audio_seconds, doubts, run.error, i in stored])
    columns = ["case", "method", "n_found", "seconds", "audio_seconds", "warning", "error", "resumed"]
    return (
        pd.DataFrame(scores, columns=["case", "method", "source", *CRITERIA]).astype(
            dict.fromkeys(CRITERIA, float)
        ),
        pd.DataFrame(runs, columns=columns).astype(
            {"n_found": "Int64", "seconds": float, "audio_seconds": float}
        ),
    )


def _conditions(estimator: Packed | None, counting: bool, true_matrix: bool, options: dict[str, Any]) -> str:
    if true_matrix:
        told = "The methods were given the true matrix"
    else:
        told = (
            "The methods counted the sources" if counting else "The methods were told the number of sources"
        )
    if estimator:
        told += f", with the mixing estimated by {estimator.row.name}"
    return told + "".join(f"; {name} = {value}" for name, value in options.items()) + "."
