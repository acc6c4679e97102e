"""Everything that decides a run, as one immutable value: what pages edit, links carry and sweeps vary."""

import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ubss_core.base import limits
from ubss_core.base.defaults import EM_ITERATIONS, EPSILON, LOUDEST, PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.methods import (
    BEST_MIXING_METHOD,
    BEST_ROOM_MIXING_METHOD,
    BEST_ROOM_SEPARATOR,
    BEST_SEPARATOR,
    MIXING_METHODS,
    SEPARATORS,
    look_up,
)
from ubss_core.nullspace.ggd import as_initial_values
from ubss_core.scenes.checked import Checked
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.rooms import Room
from ubss_core.scenes.scene import MAX_SNR_DB, MIN_SNR_DB
from ubss_core.scenes.sources import BUILT_IN, CLIP_RATE, CLIP_SECONDS, SETS
from ubss_core.signals.stft import Stft
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned, as_matrix

UPLOAD = "upload/"  # the key of a user's own audio is this, then a digest of it
UPLOAD_KEY = re.compile(UPLOAD + r"[\w.-]+")
MAX_ENTRY, MIN_COLUMN = 1e3, 1e-6

Kind = Literal["matrix", "room", "recording"]
Changes = dict[str, Any]  # the keywords of `Settings.changed`

COMPARED = ("wiener-net", "ggd-mmse", "l1", "subspace", "mask", "pinv")
BEST_FOR_MODEL: dict[str, dict[str, Any]] = {
    Panned.kind: {
        "mixing_method": BEST_MIXING_METHOD,
        "method": BEST_SEPARATOR["stft"],
        "compared": COMPARED,
    },
    Delayed.kind: {
        "mixing_method": BEST_ROOM_MIXING_METHOD,
        "method": BEST_ROOM_SEPARATOR,
        "compared": ("room-net", "cacgmm", "l1", "mask", "duet"),
    },
}
# What a scene starts with. Links leave these out, so they are part of the stored format.
PAPER_METHODS: dict[str, Any] = {"mixing_method": "ssd", "method": "ggd-mmse", "compared": COMPARED}
FIRST_METHODS: dict[Kind, dict[str, Any]] = {
    "matrix": PAPER_METHODS,
    "room": BEST_FOR_MODEL[Delayed.kind] | {"domain": "stft", "per_band": False},
    "recording": BEST_FOR_MODEL[Panned.kind] | {"domain": "stft"},
}

Key = Annotated[str, Field(max_length=80)]
Cell = Annotated[float, Field(allow_inf_nan=True)]  # left to the checks below, which say which cell it is
Row = Annotated[tuple[Cell, ...], Field(min_length=1, max_length=limits.MAX_SOURCES)]


class Settings(Checked):
    """Build one with `Settings().changed(epsilon=0.02)`, which raises `InputError` naming a bad field."""

    # The scene
    sources: tuple[Key, ...] = Field(default=SETS["speech"][:4], min_length=2, max_length=limits.MAX_SOURCES)
    matrix: tuple[Row, ...] = Field(default=tuple(map(tuple, EQ_29.tolist())), max_length=limits.MAX_CHANNELS)
    room: Room | None = None  # used in place of the matrix
    snr_db: float | None = Field(default=None, ge=MIN_SNR_DB, le=MAX_SNR_DB)
    recording: Key | None = None  # a finished mixture, used in place of the four fields above
    n_sources: int | None = Field(default=None, ge=1, le=limits.MAX_SOURCES)  # in `recording`; None counts
    start: float = Field(default=0.0, ge=0, le=limits.MAX_MINUTES * 60)
    seconds: float = Field(default=CLIP_SECONDS, ge=0.05, le=limits.MAX_EXCERPT_SECONDS)
    seed: int = Field(default=0, ge=0, lt=2**31)

    # The transform
    domain: Literal["stft", "time"] = "stft"
    window_ms: float = PAPER_WINDOW_MS
    overlap: float = 0.5
    window: Key = "hann"

    # The spatial model: a matrix, or delays, whichever the estimator gives
    true_matrix: bool = False  # in a room, the true delays
    mixing_method: Key = "ssd"
    epsilon: float = Field(default=EPSILON, gt=0, le=10)
    loudest: float = Field(default=LOUDEST, gt=0, le=1)  # the share of TF points that is tested
    overlaps: bool = False  # whether ssd may mend a doubtful column from points that failed its test

    # The separator
    method: Key = "ggd-mmse"
    beta_init: Row | None = None
    variance_init: Row | None = None
    n_iter: int = Field(default=EM_ITERATIONS, ge=0, le=limits.MAX_EM_ITERATIONS)
    per_band: bool = False
    exponent_rule: Literal["auto", "kurtosis", "speech"] = "auto"
    modulus: bool = False
    bins: Literal["tied", "alone", "repaired"] = "tied"  # how the clustering fits its frequency bins

    # The comparison of separators
    compared: tuple[Key, ...] = Field(default=COMPARED, min_length=1, max_length=40)
    own_matrices: bool = False  # each with its own estimator, in place of one shared matrix

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in self.sources:
            if key not in BUILT_IN and not UPLOAD_KEY.fullmatch(key):
                raise InputError(f"There is no source {key!r}. Pick one from the list.", "sources")
        if self.recording is not None and not UPLOAD_KEY.fullmatch(self.recording):
            raise InputError("The recording must be an uploaded file.", "recording")
        if self.room:
            self.room.check_sources(len(self.sources))
        peaks = np.abs(as_matrix(self.matrix, n_sources=None if self.room else len(self.sources))).max(axis=0)
        if peaks.max() > MAX_ENTRY or peaks.min() < MIN_COLUMN:
            raise InputError(
                f"Each column's largest entry must be {MIN_COLUMN:g} to {MAX_ENTRY:g} in size.", "matrix"
            )
        Stft.of(CLIP_RATE, self.window_ms, self.overlap, self.window)
        if self.model != Panned.kind and self.kind == "matrix":
            raise InputError(
                f"{self.mixing_method} gives no matrix. Pick another estimator.", "mixing_method"
            )
        look_up(SEPARATORS, self.method).check(self.model_for(self.method), self.domain)
        if unknown := set(self.compared) - SEPARATORS.keys():
            raise InputError(f"There is no method {min(unknown)!r}. Pick from the list.", "compared")
        counted = len(self.beta_init or self.variance_init or "")  # a recording's count may not be known yet
        as_initial_values(
            self.beta_init, self.variance_init, counted if self.recording else len(self.sources)
        )
        return self

    @property
    def kind(self) -> Kind:
        return _kind(self.room, self.recording)

    @property
    def model(self) -> str:
        """The kind of spatial model that is used: "panned" or "delayed". A room may be given either."""
        return look_up(MIXING_METHODS, self.mixing_method).models[0]

    def model_for(self, method: str) -> str | None:
        """The kind of model that this separator is given. None if it finds the mixing itself."""
        return None if look_up(SEPARATORS, method).finds_mixing else self.model

    @property
    def count(self) -> int | None:
        """The number of sources. None for a recording whose sources are to be counted."""
        return self.n_sources if self.recording else len(self.sources)

    @property
    def n_channels(self) -> int | None:
        """None for a recording, whose audio says."""
        if self.recording:
            return None
        return len(self.room.microphones if self.room else self.matrix)

    @property
    def audio_keys(self) -> tuple[str, ...]:
        """The keys of the audio in the scene."""
        return (self.recording,) if self.recording else self.sources

    def changed(self, /, **changes: Any) -> "Settings":
        """A checked copy with these fields changed.

        Another kind of scene starts with its own methods, unless these changes name some.
        """
        if changes.keys() & {"sources", "recording", "n_sources"}:  # initial values belong to their sources
            changes = {"beta_init": None, "variance_init": None} | changes
        kind = _kind(changes.get("room", self.room), changes.get("recording", self.recording))
        if kind != self.kind:
            changes = FIRST_METHODS[kind] | changes
        return Settings.of(**self.model_dump() | changes)


def _kind(room: object, recording: object) -> Kind:
    if recording is not None:
        return "recording"
    return "matrix" if room is None else "room"
