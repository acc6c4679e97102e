"""The controls that describe a sweep."""

import streamlit as st

from pages.ui import controls
from ubss_core.experiments.axes import AXES, parse_values
from ubss_core.experiments.sweeps import Sweep
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.settings import Settings

MAX_RUNS = 600  # a class shares this server; the command line allows more
QUICK_METHODS = ("l1", "subspace")


def _axis(place: str, label: str, names: list[str | None]) -> dict[str, str]:
    """The chosen setting and the text of its values, or nothing."""
    name = st.selectbox(
        label,
        names,
        format_func=lambda name: AXES[name].label if name else "Nothing else",
        key=place,
        on_change=_add_needed_method,
        args=(place,),
        **controls.IN_LINK,
    )
    if not name:
        return {}
    usual = ", ".join(f"{value:g}" for value in AXES[name].values)
    tip = "A list, or first:last:count."
    return {name: st.text_input("Values", usual, key=f"view-{name}", help=tip, **controls.IN_LINK)}


def _add_needed_method(place: str) -> None:
    if st.session_state[place] in SEPARATORS["ggd-mmse"].options:
        st.session_state["view-methods"] = list(
            dict.fromkeys(["ggd-mmse", *st.session_state["view-methods"]])
        )


def show(settings: Settings) -> Sweep:
    """The plan that the controls describe. If it is refused, they have all been drawn by then."""
    opening = "window_ms" if settings.domain == "stft" else "snr_db"
    texts = _axis("view-first", "Vary", list(dict.fromkeys([opening, *AXES])))
    texts |= _axis("view-second", "And also", ["", *(name for name in AXES if name not in texts)])
    methods = st.multiselect(
        "Methods", controls.offered_methods(), QUICK_METHODS, key="view-methods", **controls.IN_LINK
    )
    seeds = st.slider("Seeds", 1, 10, 3, key="view-seeds", **controls.IN_LINK)
    tip = "A seed redraws noise and random starts. This also gives each source another column."
    shuffle = st.toggle("Seeds shuffle the columns", True, key="view-shuffle", help=tip, **controls.IN_LINK)

    if thresholds := texts.keys() & MIXING_METHODS["ssd"].options:  # they act only on a blind estimate by SSD
        own = thresholds <= set(MIXING_METHODS[settings.mixing_method].options)
        settings = settings.changed(true_matrix=False, mixing_method=settings.mixing_method if own else "ssd")
    vary = {name: parse_values(name, text) for name, text in texts.items()}
    return Sweep.plan(vary, settings, methods, seeds, shuffle, MAX_RUNS)
