"""One system on one case, and what is kept of it: outputs/SYSTEM/CASE/ has its images and run.json."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
from pydantic import BaseModel, ValidationError

from ubss_core.base.errors import InputError
from ubss_core.evaluation.cases import read_case
from ubss_core.evaluation.systems import DoNothing, System, listing
from ubss_core.files import new_folder
from ubss_core.files.audio import write_unscaled
from ubss_core.image_criteria import image_scores

RECORD, IMAGES = "run.json", "image_[0-9].wav"

Figures = tuple[float | None, float | None, float | None, float | None]  # the CRITERIA; NaN is stored as None


class Run(BaseModel, frozen=True):
    fingerprint: str = ""  # of all that decided it
    scores: list[Figures] = []  # one a reference
    n_found: int | None = None
    seconds: float | None = None
    audio_seconds: float | None = None
    warnings: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Job:
    case: Path
    system: System
    output: Path | None  # the whole evaluation's; None keeps nothing
    revision: str  # of ubss
    keep_audio: bool

    @property
    def folder(self) -> Path | None:
        return self.output and run_folder(self.output, self.system.name, self.case.name)

    def fingerprint(self) -> str:
        identity = [self.revision, str(self.case), listing(self.case), self.system.identity(self.case)]
        return joblib.hash(json.dumps(identity, default=joblib.hash))

    def earlier(self) -> Run | None:
        """The stored run, if nothing that decided it has changed."""
        if self.folder is None:
            return None
        with suppress(OSError, ValidationError):  # none, or a damaged one
            run = Run.model_validate_json((self.folder / RECORD).read_bytes())
            has_audio = len(list(self.folder.glob(IMAGES))) == len(run.scores)
            if run.fingerprint == self.fingerprint() and (has_audio or not self._writes_audio):
                return run
        return None

    @property
    def _writes_audio(self) -> bool:
        return self.keep_audio and not isinstance(self.system, DoNothing)

    def __call__(self) -> Run:
        fingerprint = self.fingerprint()
        # First, so that a failure can't leave older code's outputs to be taken for this code's.
        if self.folder:
            for path in [*self.folder.glob(RECORD), *self.folder.glob(IMAGES)]:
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
            fingerprint=fingerprint,
            scores=list(zip(scores.sdr, scores.isr, scores.sir, scores.sar, strict=True)),
            n_found=len(output.images),
            seconds=output.seconds,
            audio_seconds=case.mixtures.shape[1] / case.sample_rate,
            warnings=output.warnings,
        )
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            with new_folder(self.folder, (RECORD, IMAGES), overwrite=True) as scratch:
                for number, partner in enumerate(scores.order if self._writes_audio else [], 1):
                    image = output.images[partner] if partner >= 0 else np.zeros_like(case.mixtures)
                    write_unscaled(scratch / f"image_{number}.wav", image, case.sample_rate)
                (scratch / RECORD).write_text(run.model_dump_json(indent=2) + "\n", "utf-8")
        return run


def run_folder(output: Path, system: str, case: str) -> Path:
    return output / "outputs" / system / case
