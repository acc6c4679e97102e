"""Compare's warnings: whom each is about, and the remedies that act on this page."""

from collections.abc import Mapping

import streamlit as st

from pages.ui import frame, state
from ubss_core.base.errors import InputError
from ubss_core.methods import MIXING_METHODS
from ubss_core.scenes.arguments import needs_estimate
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import BEST_FOR_MODEL, Settings
from ubss_core.spatial.panned import Panned

SHARED = {"true_matrix": False, "own_matrices": False}


def show(
    runs: Mapping[str, Settings], outcomes: Mapping[str, Outcome], failures: Mapping[str, InputError]
) -> None:
    about: dict[str, list[str]] = {}  # the methods that each message is about
    estimators = set()  # those whose matrix is in doubt
    for name, run in runs.items():
        if name in failures:
            about.setdefault(f" could not run. {failures[name]}", []).append(name)
            if failures[name].field in MIXING_METHODS[run.mixing_method].options:
                estimators.add(run.mixing_method)
            continue
        outcome = outcomes[name]
        from_estimator = outcome.estimate.warnings if outcome.estimate and needs_estimate(run) else ()
        for warning in outcome.warnings:
            if warning in from_estimator and outcome.separation.separated:
                found = "matrix" if run.model == Panned.kind else "delays"
                about.setdefault(f" used the {found} from {run.mixing_method}. {warning}", []).append(name)
                estimators.add(run.mixing_method)
            else:  # no estimator can mend that
                about.setdefault(f": {warning}", []).append(name)
    frame.warn(f"{', '.join(names)}{message}" for message, names in about.items())

    slot = st.empty()
    model = state.settings().model
    best = BEST_FOR_MODEL[model]["mixing_method"]
    if estimators - {best}:
        with slot.container(horizontal=True, vertical_alignment="center"):
            label = f"Give every method the {'matrix' if model == Panned.kind else 'delays'} from {best}"
            st.button(label, on_click=state.update, kwargs=SHARED | {"mixing_method": best})
            if any("epsilon" in MIXING_METHODS[name].options for name in estimators):
                st.page_link("pages/detect.py", label="Change ε on Detect", icon=":material/arrow_forward:")
