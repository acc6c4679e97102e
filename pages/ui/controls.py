"""Widgets bound to the shared settings. Each shows its setting, changes it, and shows why it can't."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from pages.ui import state
from pages.ui.text import for_markdown
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.signals.stft import OVERLAPS, WINDOWS
from ubss_core.studio import comparison
from ubss_core.studio.stages import uses_true_matrix

# For a page's own control, keyed "view-…": it survives page switches and travels in the link.
IN_LINK: dict[str, Any] = {"persist_state": "session", "bind": "query-params"}

WINDOWS_MS = (4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0)


def problem(place: str) -> None:
    """Show the message kept for `place`. The slot is always there, so that plots below aren't remounted."""
    slot = st.empty()
    if message := state.refusal(place):
        slot.error(for_markdown(message))


def follow(key: str, value: Any) -> str:
    """Make the widget with this key show `value`. An equal value is left alone, so a drag isn't disturbed."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return key


def bound(widget: Callable[..., Any], field: str, label: str, *args: Any, **kwargs: Any) -> None:
    """Any Streamlit input for one setting: `bound(st.toggle, "per_band", "Fit each band")`."""
    key = follow(f"setting-{field}", getattr(state.settings(), field))
    widget(label, *args, key=key, on_change=lambda: state.update(**{field: st.session_state[key]}), **kwargs)
    problem(field)


def steps(field: str, label: str, values: Iterable[Any], show: Callable[[Any], str], **kwargs: Any) -> None:
    """A slider over chosen values, to which a value from a link or a lesson is added."""
    ordered = sorted({*values, getattr(state.settings(), field)}, key=lambda v: (v is None, v))
    bound(st.select_slider, field, label, ordered, format_func=show, **kwargs)


def window_length(*methods: str) -> None:
    """It is disabled when it would change nothing for any of these separators."""
    settings = state.settings()
    estimator_reads_it = not (uses_true_matrix(settings) or MIXING_METHODS[settings.mixing_method].own_stft)
    a_method_reads_it = settings.domain == "stft" and not all(SEPARATORS[name].own_stft for name in methods)
    unused = not (estimator_reads_it or a_method_reads_it or settings.own_matrices)
    steps(
        "window_ms",
        "Window length",
        WINDOWS_MS,
        lambda ms: f"{ms:g} ms",
        disabled=bool(methods) and unused,
        help="Long windows resolve pitch; short ones resolve onsets. The 2009 paper uses 32 ms.",
    )


def window_shape() -> None:
    bound(st.selectbox, "window", "Window shape", list(WINDOWS), format_func=str.title)
    bound(st.radio, "overlap", "Overlap", OVERLAPS, format_func="{:.0%}".format, horizontal=True)


def domain() -> None:
    names = {"stft": "STFT", "time": "Time"}
    tip = "Audio is sparse in the STFT. The papers' synthetic sources are separated sample by sample."
    bound(st.radio, "domain", "Domain", list(names), format_func=names.get, horizontal=True, help=tip)


def mixing_method() -> None:
    summary = MIXING_METHODS[state.settings().mixing_method].summary
    bound(st.selectbox, "mixing_method", "Matrix estimator", list(MIXING_METHODS), help=summary)


def true_matrix() -> None:
    if state.settings().recording is None:
        tip = "Off, the method is blind and uses its own estimate. On, it is told the matrix."
        bound(st.toggle, "true_matrix", "Use the true matrix", help=tip)


def offered_methods() -> list[str]:
    return comparison.offered_methods(state.settings())


def method() -> None:
    settings = state.settings()
    bound(st.selectbox, "method", "Method", offered_methods(), help=SEPARATORS[settings.method].summary)


def method_options(methods: Iterable[str]) -> None:
    """The options that any of these separators takes."""
    taken = {option for name in methods for option in SEPARATORS[name].options}
    if "per_band" in taken:
        bound(st.toggle, "per_band", "ggd-mmse: fit each frequency band")
    if "modulus" in taken:
        bound(
            st.toggle,
            "modulus",
            "l1: choose by complex modulus",
            help="Off, real and imaginary parts go apart.",
        )
    if "exponent_rule" in taken:
        exponent_rule()


def exponent_rule() -> None:
    rules = {"auto": "Automatic", "kurtosis": "3 or 1", "speech": "0.8 or 1"}
    tip = "3 for a negative kurtosis, else 1; or, for speech, 0.8 for a kurtosis above 2, else 1."
    bound(
        st.radio, "exponent_rule", "Exponents", list(rules), format_func=rules.get, horizontal=True, help=tip
    )


def advanced(methods: Iterable[str]) -> None:
    """What most visitors leave alone, folded away."""
    with st.popover("More settings", icon=":material/tune:"):
        mixing_method()
        domain()
        window_shape()
        method_options(methods)
