"""What is scored: a method, another program's outputs, or a yardstick."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from ubss_core import pipeline
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.base.paths import ASSETS
from ubss_core.evaluation.cases import Case, read_outputs
from ubss_core.files.folders import entries
from ubss_core.plugins.carrying import Packed
from ubss_core.plugins.revisions import digest_of

DEFAULT, DO_NOTHING, ORACLE = "default", "do-nothing", "oracle-wiener"
YARDSTICKS = (DO_NOTHING, ORACLE)
WARM_UP_SECONDS = 1

_warmed: set[tuple[str, bool]] = set()


@dataclass(frozen=True)
class Output:
    images: Array  # (K, m, n)
    seconds: float | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class DoNothing:
    """Gives each source an even share of the mix."""

    name: str = DO_NOTHING

    def identity(self, folder: Path) -> list[Any]:
        return []

    def run(self, folder: Path, case: Case) -> Output:
        return Output(np.broadcast_to(case.mixtures / len(case.images), case.images.shape))


@dataclass(frozen=True)
class OtherSystem:
    """A folder of outputs for each case, under the case's name."""

    name: str
    root: Path
    only_case: bool  # then the files may lie in `root` itself

    def outputs_of(self, folder: Path) -> Path:
        own = self.root / folder.name
        return self.root if self.only_case and not own.is_dir() else own

    def identity(self, folder: Path) -> list[Any]:
        return [str(self.root), listing(self.outputs_of(folder))]

    def run(self, folder: Path, case: Case) -> Output:
        return Output(read_outputs(self.outputs_of(folder), case))


@dataclass(frozen=True)
class Separating:
    """One of ubss's methods, or a user's. None picks what suits each case."""

    method: Packed | None
    estimator: Packed | None = None
    count_sources: bool = False
    true_matrix: bool = False
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.method.row.name if self.method else DEFAULT

    def identity(self, folder: Path) -> list[Any]:
        rows = [packed and (packed.row.name, packed.row.revision) for packed in (self.method, self.estimator)]
        return [rows, self.count_sources, self.true_matrix, sorted(self.options.items())]

    def run(self, folder: Path, case: Case) -> Output:
        method = self.method.unpacked() if self.method else None
        given: dict[str, Any] = self.options | {
            "method": method,
            "n_sources": None if self.count_sources else len(case.images),
        }
        if method and method.oracle:
            panned = case.sources is not None
            given |= (
                {"mixing": case.matrix, "references": case.sources} if panned else {"references": case.images}
            )
        elif method and method.finds_mixing:
            pass  # it finds the mixing itself
        elif self.true_matrix:
            if case.matrix is None:
                raise InputError("This case has no matrix.csv, so there is no true matrix to give.")
            given["mixing"] = case.matrix
        elif self.estimator:
            given["mixing_method"] = self.estimator.unpacked()
        self._warm_up(case, given)
        began = perf_counter()
        result = pipeline.separate(case.mixtures, case.sample_rate, **given)
        seconds = perf_counter() - began
        return Output(result.images, seconds, result.warnings)

    def _warm_up(self, case: Case, given: dict[str, Any]) -> None:
        """A process's first run also loads libraries and networks, which is no part of a method's time."""
        if (kind := (self.name, case.matrix is None)) in _warmed:
            return
        _warmed.add(kind)
        method = given["method"]
        built_in = "pinv" if method and (method.function or method.oracle) else method
        start = case.mixtures[:, : WARM_UP_SECONDS * case.sample_rate]
        with suppress(InputError):  # such as a silent start
            pipeline.separate(start, case.sample_rate, len(case.images), method=built_in)


System = DoNothing | OtherSystem | Separating


def listing(folder: Path) -> list[tuple[str, int, int]]:
    """It changes when a file in the folder does."""
    with suppress(InputError, OSError):  # reading the folder will say what is wrong
        return [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in entries(folder) if p.is_file()]
    return []


@cache
def own_revision() -> str:
    """Of ubss's code and networks, so that results from before an upgrade or an edit aren't resumed."""
    return digest_of([*sorted(Path(__file__).parents[1].rglob("*.py")), *sorted(ASSETS.glob("models/*"))])
