"""Everything that a visitor has chosen, as one value. Controls and the address only show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode

from ubss_core.base.errors import InputError
from ubss_core.scenes import links
from ubss_core.scenes.axes import AXES
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.suiting import compared_runs
from ubss_core.scenes.uploads import Uploads

Query = Mapping[str, Sequence[str]]  # a name may come several times in an address
View = Mapping[str, tuple[str, ...]]  # the pages' own controls that were touched, by name, as a link has them

# A test's code admits its listeners, so only that page's address has it.
LISTENING_VIEWS = ("listening", "test")
VIEWS = (
    "source",  # the one to listen to
    "kind",  # Mix
    *("axes", "pair"),  # Detect
    *("paper", "start", "step", "try-beta", "round", "stage", "turn"),  # Learn
    "desk",  # Separate
    *("shape", "variance", "sample"),  # Geometry
    *("lesson", "note"),  # Lessons
    *("first", "second", *AXES, "methods", "seeds", "shuffle", "measure", "point"),  # Explore
    "experiment",  # Papers
    *LISTENING_VIEWS,
)
PIN, PINNED_COMPARISON = f"{links.VIEW}pin", f"{links.VIEW}pinned-comparison"
CLUSTERING, EM_2009, ICA = "Clustering", "2009: β and σ² by EM", "ICA: whiten and turn"  # parts of Learn
FAR_START, USUAL_START = "far", "usual"  # where Learn starts EM while the settings name no start


@dataclass(frozen=True)
class Shown:
    """The result on a page: the run of these settings, or the runs that they compare."""

    settings: Settings
    comparison: bool = False

    def runs(self, uploads: Uploads) -> dict[str, Settings]:
        """By method."""
        return (
            compared_runs(self.settings, uploads)
            if self.comparison
            else {self.settings.method: self.settings}
        )


@dataclass(frozen=True)
class Visit:
    settings: Settings = field(default_factory=Settings)
    view: View = field(default_factory=dict)
    pinned: Shown | None = None

    @property
    def upload_keys(self) -> set[str]:
        """The visitor's own audio that the scene and the pin name."""
        scenes = [self.settings, self.pinned.settings] if self.pinned else [self.settings]
        named = {key for scene in scenes for key in (*scene.sources, *scene.audio_keys)}
        return {key for key in named if key.startswith(UPLOAD)}

    def viewing(self, changes: View) -> "Visit":
        """With these controls set. An empty tuple puts one back to its default."""
        if unknown := changes.keys() - set(VIEWS):
            raise KeyError(f"Add {unknown} to VIEWS, or links won't carry it.")
        return replace(self, view={name: texts for name, texts in {**self.view, **changes}.items() if texts})

    def to_query(self, page: str) -> dict[str, list[str]]:
        query = {name: [text] for name, text in links.to_query(self.settings).items()}
        if page == "learn" and query:
            query[f"{links.VIEW}start"] = [FAR_START]  # unless the view says otherwise; see `from_query`
        left_out = () if page == "listening-test" else LISTENING_VIEWS
        query |= {links.VIEW + name: list(texts) for name, texts in self.view.items() if name not in left_out}
        if self.pinned:
            pinned = {"v": str(links.VERSION)} | links.to_query(self.pinned.settings)
            query[PINNED_COMPARISON if self.pinned.comparison else PIN] = [urlencode(pinned, safe="/,")]
        return query

    @classmethod
    def from_query(cls, query: Query, page: str) -> "Visit":
        last = {name: texts[-1] for name, texts in query.items()}
        view = {name: tuple(query[links.VIEW + name]) for name in VIEWS if links.VIEW + name in query}
        if page == "learn" and any(map(links.belongs, query)):
            view.setdefault("start", (USUAL_START,))  # in format 1, settings with no start mean the library's
        pinned = None
        for name in (PIN, PINNED_COMPARISON):
            if name in last:
                pinned = Shown(_pinned_settings(last[name]), comparison=name == PINNED_COMPARISON)
        return cls(links.from_query(last), view, pinned)


def is_ours(name: str) -> bool:
    """Whether a visit decides this part of the address."""
    return links.belongs(name) or name in (PIN, PINNED_COMPARISON) or name.removeprefix(links.VIEW) in VIEWS


def undone(now: Visit, before: Visit, after: Visit) -> Visit:
    """`now`, without the step from `before` to `after`. Views stay, unless that step changed them."""
    return replace(before, view=now.view) if before.view == after.view else before


def _pinned_settings(text: str) -> Settings:
    try:
        return links.from_query(dict(parse_qsl(text)))
    except InputError as error:
        raise InputError(f"In the pinned result, {error}", PIN) from None
