"""The controls that describe a sweep."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.ui import state, view
from pages.ui.widgets import mirror
from ubss_core.base.errors import InputError
from ubss_core.experiments.sweeps import Sweep, with_a_room_for
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.axes import AXES, ESTIMATOR, Value, parse_values, written
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.suiting import suitable_estimators, suitable_methods

MAX_RUNS = 600  # a class shares this server; the command line allows more
QUICK_METHODS = {"panned": ("l1", "subspace"), "delayed": ("cacgmm", "mask")}
SSD_THRESHOLDS = ("epsilon", "loudest")


def _label(name: str) -> str:
    return AXES[name].label if name else "Nothing else"


def _varied(place: str, names: list[str]) -> str:
    return view.chosen(place, names, names[0], _label)


def _axis(place: str, label: str, names: list[str], settings: Settings) -> dict[str, str]:
    """The chosen setting and the text of its values, or nothing."""
    name = _varied(place, names)
    vary = partial(_vary, place, settings)
    mirror(st.selectbox, f"view-{place}", label, name, vary, options=names, format_func=_label)
    if not name:
        return {}
    if name == ESTIMATOR:
        offered = suitable_estimators(settings)
        usual = [one for one in offered if one in AXES[name].values or MIXING_METHODS[one].function]
        return {name: " ".join(_several(name, "Estimators", offered, offered if settings.room else usual))}
    usual_text = ", ".join(map(written, AXES[name].values))
    return {name: view.text(name, "Values", usual_text, help="A list, or first:last:count.")}


def _several(name: str, label: str, offered: list[str], usual: Sequence[str]) -> list[str]:
    """A choice that was made for another kind of scene, and has nothing for this one, gives way."""
    chosen = state.visit().view.get(name, ())
    if any(chosen) and not set(chosen) & set(offered):
        state.look({name: ()})
    return view.several(name, label, offered, usual, wrap=True)


def _usual_methods(settings: Settings) -> list[str]:
    own = [name for name in suitable_methods(settings) if SEPARATORS[name].function]
    return [*QUICK_METHODS[settings.model], *own]


def _vary(place: str, settings: Settings, name: str) -> None:
    state.look({place: (_label(name),)})
    if name in SEPARATORS["ggd-mmse"].options:  # no other method would answer to it
        chosen = state.visit().view.get("methods", _usual_methods(settings))
        state.look({"methods": tuple(dict.fromkeys(["ggd-mmse", *filter(None, chosen)]))})


def _axes_for(settings: Settings) -> list[str]:
    """A matrix scene is offered a room's settings too: choosing one puts its sources in a room."""
    if settings.room:
        names = [name for name, axis in AXES.items() if axis.kind != "matrix" and name not in SSD_THRESHOLDS]
        return list(dict.fromkeys(["reverberation", "spacing", "distance", *names]))
    return list(dict.fromkeys(["window_ms" if settings.domain == "stft" else "snr_db", *AXES]))


def show(settings: Settings) -> Sweep:
    """The plan that the controls describe. If it is refused, they have all been drawn by then."""
    firsts = _axes_for(settings)
    first = _varied("first", firsts)
    seconds = ["", *(name for name in _axes_for(with_a_room_for([first], settings)) if name != first)]
    if first in SSD_THRESHOLDS or AXES[first].kind == "matrix":
        seconds = [name for name in seconds if not name or AXES[name].kind != "room"]
    settings = with_a_room_for(filter(None, [first, _varied("second", seconds)]), settings)
    texts = _axis("first", "Vary", firsts, settings) | _axis("second", "And also", seconds, settings)
    methods = _several("methods", "Methods", suitable_methods(settings), _usual_methods(settings))
    seeds = view.slider("seeds", "Seeds", 1, 10, 3)
    dealt = "place" if settings.room else "column"
    tip = f"A seed redraws noise and random starts. This also gives each source another {dealt}."
    shuffle = view.switch("shuffle", f"Seeds shuffle the {dealt}s", True, help=tip)
    if not methods:
        raise InputError("No method is chosen, so there is nothing to run. Pick one under Methods.")

    vary: dict[str, Sequence[Value]] = {
        name: text.split() if name == ESTIMATOR else parse_values(name, text) for name, text in texts.items()
    }
    if thresholds := texts.keys() & SSD_THRESHOLDS:  # they act only on a blind estimate by SSD
        own = thresholds <= set(MIXING_METHODS[settings.mixing_method].options)
        settings = settings.changed(true_matrix=False, mixing_method=settings.mixing_method if own else "ssd")
    return Sweep.plan(vary, settings, methods, seeds, shuffle, MAX_RUNS)
