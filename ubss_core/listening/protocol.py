"""What a test is made of, the order in which one listener meets it, and what counts as an answer."""

from collections import Counter
from collections.abc import Container, Iterable
from itertools import count
from random import Random
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from ubss_core.base.errors import InputError

Kind = Literal["quality", "interference", "abx"]
KINDS: dict[Kind, str] = {
    "quality": "MUSHRA: sound quality",
    "interference": "MUSHRA: interference",
    "abx": "ABX: can a difference be heard?",
}
BANDS = ("Bad", "Poor", "Fair", "Good", "Excellent")

# The first three names are webMUSHRA's.
REFERENCE, LOW_ANCHOR, MID_ANCHOR = "reference", "anchor35", "anchor70"
ARTIFACT_ANCHOR, INTERFERENCE_ANCHOR = "anchor_artifacts", "anchor_interference"
RESERVED = {
    REFERENCE: "Hidden reference",
    MID_ANCHOR: "7 kHz anchor",
    LOW_ANCHOR: "3.5 kHz anchor",
    ARTIFACT_ANCHOR: "Artifact anchor",
    INTERFERENCE_ANCHOR: "Interference anchor",
}

MAX_SIGNALS = 12  # in one trial, with the open reference
MAX_EXCERPTS, MAX_TRIALS, MAX_LISTENERS = 24, 100, 1000
MIN_SECONDS = 1  # of an excerpt
MAX_TITLE, MAX_PSEUDONYM, MAX_COMMENT = 100, 40, 1000


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Excerpt(Record):
    """One passage and its versions. The audio is stored beside it."""

    name: str
    sample_rate: int
    n_samples: int
    stimuli: tuple[str, ...]  # the reference first
    sdr: dict[str, float]  # dB against the reference, for the systems
    delays: dict[str, float | None] = {}  # seconds taken off each uploaded output; None if none was found

    @property
    def systems(self) -> set[str]:
        return set(self.stimuli) - set(RESERVED)


class Design(Record):
    """A test as it was created. It never changes afterwards."""

    title: str
    kind: Kind
    excerpts: tuple[Excerpt, ...]
    pairs: tuple[tuple[int, str, str], ...] = ()  # ABX: an excerpt's index and two of its stimuli
    repeats: int = 1  # ABX: the trials on each pair
    loudness: float  # LUFS, of every stimulus
    notes: tuple[str, ...] = ()  # what was left out or adjusted
    ready_made: bool = False

    @property
    def n_trials(self) -> int:
        """Not counting the training trial."""
        return len(self.pairs) * self.repeats if self.kind == "abx" else len(self.excerpts)

    @property
    def complete_excerpts(self) -> list[int]:
        """Those that have every system, on which alone systems can be ranked. 1.0 stored others too."""
        systems = set().union(*(excerpt.systems for excerpt in self.excerpts))
        return [index for index, excerpt in enumerate(self.excerpts) if excerpt.systems == systems]


class Trial(Record):
    """`sounds` are in the order of the buttons: the open reference and those to rate, or A, B and X."""

    excerpt: int
    sounds: tuple[str, ...]


class Answer(Record):
    """What a browser sends. It knows the sounds only by their places."""

    scores: tuple[Annotated[int, Field(ge=0, le=100, strict=True)], ...] = ()
    choice: Literal["A", "B"] | None = None
    played: tuple[bool, ...]
    milliseconds: int = Field(ge=0, lt=2**40)
    comment: str = Field("", max_length=MAX_COMMENT)

    def says_the_same(self, other: "Answer") -> bool:
        """Whatever time each took."""
        return (self.scores, self.choice, self.comment) == (other.scores, other.choice, other.comment)


class Response(Record):
    """An answer together with what it was about."""

    listener: str  # a UUID
    pseudonym: str  # unique within the test
    trial: Trial
    answer: Answer

    @property
    def ratings(self) -> dict[str, int]:
        return dict(zip(self.trial.sounds[1:], self.answer.scores, strict=True))

    @property
    def correct(self) -> bool:
        a, b, x = self.trial.sounds
        return x == (a if self.answer.choice == "A" else b)


def draw_trials(design: Design, rng: Random) -> tuple[Trial, ...]:
    """One listener's trials in a random order, after a training trial at position 0."""

    def shuffled(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(rng.sample(names, len(names)))

    # A and B keep their places within a pair, so that a listener can learn what to listen for.
    subjects = [(excerpt, shuffled((a, b))) for excerpt, a, b in design.pairs] * design.repeats
    subjects = subjects or [(i, excerpt.stimuli) for i, excerpt in enumerate(design.excerpts)]
    rng.shuffle(subjects)
    return tuple(
        Trial(
            excerpt=excerpt,
            sounds=(*names, rng.choice(names)) if design.kind == "abx" else (REFERENCE, *shuffled(names)),
        )
        for excerpt, names in [subjects[-1], *subjects]
    )


def check_answer(kind: Kind, trial: Trial, answer: Answer) -> None:
    if answer.played != (True,) * len(trial.sounds):
        raise InputError("Play every sound before you submit.")
    if kind == "abx" and (answer.choice is None or answer.scores):
        raise InputError("Say whether X is A or B.")
    if kind != "abx" and (answer.choice or len(answer.scores) != len(trial.sounds) - 1):
        raise InputError(f"Rate all {len(trial.sounds) - 1} sounds before you submit.")


def finishers(design: Design, responses: Iterable[Response]) -> set[str]:
    """The listeners who have answered every trial."""
    answered = Counter(response.listener for response in responses)
    return {listener for listener, n_answers in answered.items() if n_answers == design.n_trials}


def one_line(text: str, what: str, limit: int) -> str:
    """`text` with single spaces and no control characters. It must not be empty or over `limit`."""
    line = " ".join("".join(c for c in text if c.isprintable() or c.isspace()).split())
    if not 0 < len(line) <= limit:
        raise InputError(f"Give a {what} of 1 to {limit} characters.", what)
    return line


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or "name (2)" and so on if it is taken."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
