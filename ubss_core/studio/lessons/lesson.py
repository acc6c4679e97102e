"""What a lesson is."""

from dataclasses import dataclass, field
from typing import Any

from ubss_core.scenes.settings import Settings
from ubss_core.studio.visit import View


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    page: str  # where its cause is best seen
    source: int  # the one to listen to
    scenes: dict[str, Settings]  # by label: the starting point, then what the lesson is about
    look: str
    listen: str
    answer: str
    view: View = field(default_factory=dict)  # the page's own controls, as the lesson needs them

    @property
    def before(self) -> Settings:
        return next(iter(self.scenes.values()))

    @property
    def cases(self) -> dict[str, Settings]:
        return dict(list(self.scenes.items())[1:])


def scene(**changes: Any) -> Settings:
    return Settings().changed(**changes)
