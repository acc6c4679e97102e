"""The one table of methods. The library, the command line and the pages all offer what it lists."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from ubss_core.base.errors import InputError

PANNED = ("panned",)
ROOMS = ("delayed", "full-rank")
ANY = PANNED + ROOMS
NO_MODEL = ()  # it finds a room's filters itself

# A user's function is given these if it has parameters of their names,
OFFERED = ("n_sources", "seed", "progress", "window_ms")
# and a scene's values of these if its parameters also have no defaults.
SETTABLE = ("epsilon", "loudest", "n_iter")


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    entry: str = ""  # "module:function" under ubss_core, imported on first use
    own_mixing: str = "ssd"  # a separator's own matrix estimator
    own_stft: bool = False  # it chooses its own windows; such a separator needs audio
    oracle: bool = False  # it is shown the true sources
    counts: bool = False  # an estimator that can count the sources
    models: tuple[str, ...] = PANNED  # the spatial models that a separator accepts, or an estimator gives
    learns_room: bool = False  # a separator that goes on from its given model to a full-rank one
    paired: bool = False  # a separator that is one method with its own estimator, and takes no other model
    a_channel_each: bool = False  # it finds at most one source for each channel
    stereo_only: bool = False
    function: Callable[..., Any] | None = None  # a user's own, in place of `entry`
    file: Path | None = None  # the plug-in that it came from
    revision: str = ""  # of that file. A cache's key must hold it.

    @property
    def finds_mixing(self) -> bool:
        """Whether it is a separator that is given no spatial model."""
        return self.paired or not self.models

    def refusal(self, model: str | None, domain: str, *, has_truth: bool = True) -> str | None:
        """Why this separator can't run, or None if it can. `model` is a kind, or None if it is left open."""
        if model and self.finds_mixing:
            return f"{self.name} finds the mixing itself. Give it no matrix, model or estimator."
        if model and model not in self.models:
            others = [
                name
                for name, other in SEPARATORS.items()
                if model in other.models and not (other.oracle or other.paired)
            ]
            return f"{self.name} can't work with a {model} model. Use one of {', '.join(others)}."
        if model in ROOMS and domain == "time":
            return f"A {model} model needs the STFT domain. Use that."
        if self.own_stft and domain == "time" and self.function is None:
            return f"{self.name} works only in the STFT domain. Use that, or {BEST_SEPARATOR['time']}."
        if self.oracle and not has_truth:
            return f"{self.name} is an oracle: it needs the true sources. Give them, or pick another method."
        return None

    def check(self, model: str | None, domain: str, *, has_truth: bool = True) -> None:
        if reason := self.refusal(model, domain, has_truth=has_truth):
            raise InputError(reason, "method")

    def load(self) -> Callable[..., Any]:
        if self.function is not None:
            return self.function
        module, function = self.entry.split(":")
        return getattr(import_module(f"ubss_core.{module}"), function)

    @property
    def takes_count(self) -> bool:
        """Whether it is a user's function that is told only how many sources there are."""
        return self.function is not None and list(signature(self.function).parameters)[2] == "n_sources"

    @property
    def keywords(self) -> tuple[str, ...]:
        """The names of its keyword options."""
        parameters = list(signature(self.load()).parameters.values())
        named = [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        if self.function is None:
            return tuple(named[1:])
        return tuple(name for name in named[3:] if name not in OFFERED)

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords that a scene's settings may set. A user's function keeps the defaults that it has."""
        if self.function is None:
            return self.keywords
        parameters = signature(self.function).parameters
        required = [name for name, p in parameters.items() if p.default is p.empty]
        return tuple(name for name in SETTABLE if name in required)

    def own(self, options: dict[str, Any]) -> dict[str, Any]:
        """Those of `options` that it takes."""
        return {name: options[name] for name in self.keywords if name in options}


def _table(*methods: Method) -> dict[str, Method]:
    return {method.name: method for method in methods}


# fmt: off
SEPARATORS = _table(
    Method("wiener-net", "Posterior mean, with a variance for each TF point from a small network",
           "separators.wiener_net:prepare", own_mixing="local-pca", own_stft=True),
    Method("wiener-nmf", "Posterior mean, with a variance for each TF point from NMF",
           "separators.wiener_nmf:prepare", own_mixing="local-pca", own_stft=True),
    Method("room-net", "For microphones: a full-rank Wiener filter, steered by a small network",
           "separators.room_net:prepare", own_mixing="onset-delays", own_stft=True, models=ROOMS,
           learns_room=True),
    Method("cacgmm", "For microphones: spatial clustering and a full-rank Wiener filter, with no training",
           "separators.cacgmm:prepare", own_mixing="onset-delays", own_stft=True, models=ROOMS,
           learns_room=True),
    Method("ggd-mmse", "Kim & Yoo 2009: generalized Gaussian sources, EM, posterior mean",
           "separators.ggd_mmse:prepare", models=ANY),
    Method("ggd-map", "Kim & Yoo 2006: minimum Lp norm, exponents set by kurtosis",
           "separators.ggd_map:prepare", own_mixing="natural-gradient"),
    Method("l1", "Minimum l1 norm", "separators.l1:prepare", models=ANY),
    Method("focuss", "FOCUSS: reweighted minimum norm with p = 0.8", "separators.focuss:prepare"),
    Method("subspace", "Aïssa-El-Bey et al.: fewer sources than channels at each TF point",
           "separators.projection:prepare", own_mixing="direction-kmeans"),
    Method("mask", "Yilmaz & Rickard: one source at each TF point",
           "separators.mask:prepare", own_mixing="ratio-histogram", models=ANY),
    Method("pinv", "Minimum l2 norm: a fixed blend of the channels",
           "separators.pinv:prepare", models=ANY),
    Method("duet", "Yilmaz & Rickard in full: a histogram of level and delay, then masks",
           "separators.duet:prepare", own_mixing="duet-histogram", own_stft=True, models=ROOMS, paired=True,
           stereo_only=True),
    Method("fastica", "FastICA: for a pan-pot mix with a channel for each source",
           "separators.pinv:prepare", own_mixing="fastica", paired=True, a_channel_each=True),
    Method("auxiva", "AuxIVA: for a room with a microphone for each source",
           "separators.determined:auxiva", own_stft=True, models=NO_MODEL, a_channel_each=True),
    Method("ilrma", "ILRMA: for a room with a microphone for each source",
           "separators.determined:ilrma", own_stft=True, models=NO_MODEL, a_channel_each=True),
    Method("oracle-mask", "Oracle: the ideal binary mask, from the true sources",
           "separators.oracle_mask:prepare", oracle=True, models=ANY),
    Method("oracle-wiener", "Oracle: the Wiener filter with the true variances",
           "separators.oracle_wiener:prepare", oracle=True, models=ANY),
)

MIXING_METHODS = _table(
    Method("local-pca", "Pure TF neighbourhoods and density peaks; counts the sources",
           "mixing.local_pca:estimate", own_stft=True, counts=True),
    Method("ssd", "2009's single-source test, divided by the strongest channel", "mixing.ssd:estimate"),
    Method("ssd-ratio", "2009 as printed: divided by the first channel, K-means on the ratios",
           "mixing.ssd_ratio:estimate"),
    Method("ratio-histogram", "Yilmaz & Rickard: peaks of a weighted histogram of channel ratios",
           "mixing.ratio_histogram:estimate"),
    Method("direction-kmeans", "Aïssa-El-Bey et al.: K-means on the directions of loud TF points",
           "mixing.direction_kmeans:estimate"),
    Method("natural-gradient", "Kim & Yoo 2006: natural-gradient learning in batches",
           "mixing.natural_gradient:estimate"),
    Method("fastica", "Hyvärinen: independent components, at most one for each channel",
           "mixing.fastica:estimate", counts=True, a_channel_each=True),
    Method("onset-delays", "For microphones: the delays that onsets vote for; counts the sources",
           "mixing.onset_delays:estimate", own_stft=True, counts=True, models=("delayed",)),
    Method("duet-histogram", "For two microphones: Yilmaz & Rickard's histogram of level and delay",
           "mixing.duet_histogram:estimate", own_stft=True, models=("delayed",), stereo_only=True),
)
# fmt: on

BEST_SEPARATOR = {"stft": "wiener-net", "time": "ggd-mmse"}
BEST_MIXING_METHOD = "local-pca"
BEST_ROOM_SEPARATOR, BEST_ROOM_MIXING_METHOD = "room-net", "onset-delays"


def look_up(table: dict[str, Method], name: str) -> Method:
    if name not in table:
        field = "method" if table is SEPARATORS else "mixing_method"
        raise InputError(f"Unknown {field} {name!r}. Choose from {', '.join(table)}.", field)
    return table[name]


def check_options(options: dict[str, Any], *methods: Method) -> None:
    """Refuse an option that none of the methods takes, and say which method does."""
    known = [name for method in methods for name in method.keywords]
    unknown = [name for name in options if name not in known]
    if not unknown:
        return
    name, names = unknown[0], " with ".join(method.name for method in methods)
    takers = [m.name for m in (*SEPARATORS.values(), *MIXING_METHODS.values()) if name in m.keywords]
    remedy = f"It is for {' and '.join(takers)}" if takers else f"Its options: {', '.join(known) or 'none'}"
    raise InputError(f"{names} has no option {name!r}. {remedy}.", name)


def taking_a_matrix(domain: str = "stft", *, has_truth: bool = True) -> list[str]:
    """The separators that can be given a pan-pot mix's matrix."""
    return [
        name
        for name, method in SEPARATORS.items()
        if not method.refusal("panned", domain, has_truth=has_truth)
    ]


def giving_a_matrix() -> list[str]:
    """The estimators of a pan-pot mix's matrix."""
    return [name for name, method in MIXING_METHODS.items() if method.models == PANNED]
