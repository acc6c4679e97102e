"""One system on one case, and what is kept of it: outputs/SYSTEM/CASE/ has its images and run.json."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import joblib
import numpy as np

from ubss_core.base.errors import InputError
from ubss_core.evaluation.cases import read_case
from ubss_core.evaluation.systems import DoNothing, System, listing
from ubss_core.files import new_folder
from ubss_core.files.audio import write_unscaled
from ubss_core.image_criteria import CRITERIA, image_scores

RECORD = "run.json"
RUN_FILES = (RECORD, "image_[0-9].wav")


@dataclass(frozen=True)
class Run:
    fingerprint: str = ""  # of all that decided it
    scores: dict[str, list[float | None]] = field(default_factory=dict)  # by criterion, one a reference
    n_found: int | None = None
    seconds: float | None = None
    audio_seconds: float | None = None
    warnings: list[str] = field(default_factory=list)
    error: str = ""


@dataclass(frozen=True)
class Job:
    case: Path
    system: System
    output: Path  # the whole evaluation's
    revision: str  # of ubss
    keep_audio: bool

    @property
    def folder(self) -> Path:
        return run_folder(self.output, self.system.name, self.case.name)

    def fingerprint(self) -> str:
        return joblib.hash(json.dumps(self._identity(), default=joblib.hash))

    def _identity(self) -> list[object]:
        return [self.revision, str(self.case), listing(self.case), self.system.identity(self.case)]

    def earlier(self) -> Run | None:
        """The stored run, if nothing that decided it has changed."""
        with suppress(OSError, ValueError, TypeError):  # none, or a damaged one
            run = Run(**json.loads((self.folder / RECORD).read_bytes()))
            has_audio = len(list(self.folder.glob(RUN_FILES[1]))) == len(run.scores.get("sdr", ()))
            if run.fingerprint == self.fingerprint() and (has_audio or not self._writes_audio):
                return run
        return None

    @property
    def _writes_audio(self) -> bool:
        return self.keep_audio and not isinstance(self.system, DoNothing)

    def __call__(self) -> Run:
        fingerprint = self.fingerprint()
        # First, so that a failure can't leave older code's outputs to be taken for this code's.
        for pattern in RUN_FILES:
            for path in self.folder.glob(pattern):
                path.unlink()
        try:
            case = read_case(self.case)
            output = self.system.run(self.case, case)
            scores = image_scores(case.images, output.images)
        except InputError as error:
            return Run(error=str(error))
        except Exception as error:  # whatever it was, the other runs go on
            return Run(error=f"{type(error).__name__}: {error}")
        run = Run(
            fingerprint,
            {name: [None if np.isnan(v) else float(v) for v in getattr(scores, name)] for name in CRITERIA},
            len(output.images),
            output.seconds,
            case.mixtures.shape[1] / case.sample_rate,
            list(output.warnings),
        )
        self.folder.mkdir(parents=True, exist_ok=True)
        with new_folder(self.folder, RUN_FILES, overwrite=True) as scratch:
            for number, partner in enumerate(scores.order if self._writes_audio else [], 1):
                image = output.images[partner] if partner >= 0 else np.zeros_like(case.mixtures)
                write_unscaled(scratch / f"image_{number}.wav", image, case.sample_rate)
            (scratch / RECORD).write_text(json.dumps(asdict(run), indent=2) + "\n")
        return run


def run_folder(output: Path, system: str, case: str) -> Path:
    return output / "outputs" / system / case
