"""The controls that describe a sweep."""

from functools import partial

import streamlit as st

from pages.ui import state, view
from pages.ui.widgets import mirror
from ubss_core.base.errors import InputError
from ubss_core.experiments.axes import AXES, parse_values
from ubss_core.experiments.sweeps import Sweep
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.settings import Settings
from ubss_core.studio.comparison import offered_methods

MAX_RUNS = 600  # a class shares this server; the command line allows more
QUICK_METHODS = ("l1", "subspace")


def _label(name: str) -> str:
    return AXES[name].label if name else "Nothing else"


def _axis(place: str, label: str, names: list[str]) -> dict[str, str]:
    """The chosen setting and the text of its values, or nothing."""
    name = view.chosen(place, names, names[0], _label)
    mirror(
        st.selectbox, f"view-{place}", label, name, partial(_vary, place), options=names, format_func=_label
    )
    if not name:
        return {}
    usual = ", ".join(f"{value:g}" for value in AXES[name].values)
    return {name: view.text(name, "Values", usual, help="A list, or first:last:count.")}


def _vary(place: str, name: str) -> None:
    state.look({place: (_label(name),)})
    if name in SEPARATORS["ggd-mmse"].options:  # no other method would answer to it
        chosen = state.visit().view.get("methods", QUICK_METHODS)
        state.look({"methods": tuple(dict.fromkeys(["ggd-mmse", *filter(None, chosen)]))})


def show(settings: Settings) -> Sweep:
    """The plan that the controls describe. If it is refused, they have all been drawn by then."""
    opening = "window_ms" if settings.domain == "stft" else "snr_db"
    texts = _axis("first", "Vary", list(dict.fromkeys([opening, *AXES])))
    texts |= _axis("second", "And also", ["", *(name for name in AXES if name not in texts)])
    methods = view.several("methods", "Methods", offered_methods(settings), QUICK_METHODS)
    seeds = view.slider("seeds", "Seeds", 1, 10, 3)
    tip = "A seed redraws noise and random starts. This also gives each source another column."
    shuffle = view.switch("shuffle", "Seeds shuffle the columns", True, help=tip)
    if not methods:
        raise InputError("No method is chosen, so there is nothing to run. Pick one under Methods.")

    if thresholds := texts.keys() & MIXING_METHODS["ssd"].options:  # they act only on a blind estimate by SSD
        own = thresholds <= set(MIXING_METHODS[settings.mixing_method].options)
        settings = settings.changed(true_matrix=False, mixing_method=settings.mixing_method if own else "ssd")
    vary = {name: parse_values(name, text) for name, text in texts.items()}
    return Sweep.plan(vary, settings, methods, seeds, shuffle, MAX_RUNS)
