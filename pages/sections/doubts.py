"""Compare's warnings: whom each is about, and the remedies that act on this page."""

from collections.abc import Mapping

import streamlit as st

from pages.ui import frame, state
from ubss_core.base.errors import InputError
from ubss_core.methods import BEST_MIXING_METHOD, MIXING_METHODS
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings

BEST_SHARED = {"mixing_method": BEST_MIXING_METHOD, "true_matrix": False, "own_matrices": False}


def show(
    runs: Mapping[str, Settings], outcomes: Mapping[str, Outcome], failures: Mapping[str, InputError]
) -> None:
    about: dict[str, list[str]] = {}  # the methods that each message is about
    estimators = set()  # those whose matrix is in doubt
    for name, run in runs.items():
        if name in failures:
            about.setdefault(f"could not run. {failures[name]}", []).append(name)
            if failures[name].field in MIXING_METHODS[run.mixing_method].options:
                estimators.add(run.mixing_method)
            continue
        fit = outcomes[name].scene.fit
        for warning in outcomes[name].warnings:
            if fit and not fit.fits:  # no estimator can mend that
                about.setdefault(f"can't separate this. {warning}", []).append(name)
            else:
                about.setdefault(f"used the matrix from {run.mixing_method}. {warning}", []).append(name)
                estimators.add(run.mixing_method)
    frame.warn(f"{', '.join(names)} {message}" for message, names in about.items())

    slot = st.empty()
    if estimators - {BEST_MIXING_METHOD}:
        with slot.container(horizontal=True, vertical_alignment="center"):
            label = f"Give every method the matrix from {BEST_MIXING_METHOD}"
            st.button(label, on_click=state.update, kwargs=BEST_SHARED)
            if any("epsilon" in MIXING_METHODS[name].options for name in estimators):
                st.page_link("pages/detect.py", label="Change ε on Detect", icon=":material/arrow_forward:")
