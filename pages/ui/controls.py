"""Widgets bound to the shared settings. Each shows its setting, changes it, and shows why it can't."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from pages.ui import state
from pages.ui.text import for_markdown
from pages.ui.widgets import Widget, mirror
from ubss_core.base.limits import MAX_SOURCES
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes import suiting
from ubss_core.scenes.arguments import needs_estimate, uses_true_matrix
from ubss_core.scenes.settings import Settings
from ubss_core.signals.stft import OVERLAPS, WINDOWS
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned

MODELS = {Delayed.kind: "Microphones", Panned.kind: "A pan-pot mix"}
WINDOWS_MS = (4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0)


def problem(place: str) -> None:
    """Show the message kept for `place`. The slot is always there, so that plots below aren't remounted."""
    slot = st.empty()
    if message := state.refusal(place):
        slot.error(for_markdown(message))


def bound(widget: Widget, field: str, label: str, **arguments: Any) -> None:
    """Any Streamlit input for one setting: `bound(st.toggle, "per_band", "Fit each band")`."""
    value = getattr(state.settings(), field)
    mirror(widget, f"setting-{field}", label, value, lambda new: state.update(**{field: new}), **arguments)
    problem(field)


def steps(
    field: str,
    label: str,
    values: Iterable[Any],
    show: Callable[[Any], str],
    on_change: Callable[[Any], object] | None = None,
    **arguments: Any,
) -> None:
    """`stops` for one setting."""
    change = on_change or (lambda value: state.update(**{field: value}))
    stops(field, label, getattr(state.settings(), field), values, show, change, **arguments)


def stops(
    name: str,
    label: str,
    current: Any,
    values: Iterable[Any],
    show: Callable[[Any], str],
    on_change: Callable[[Any], object],
    **arguments: Any,
) -> None:
    """A slider over chosen values, to which a value from a link or a lesson is added. None comes last."""
    # The slider knows its stops by their texts, so of two values that read alike only the later stays.
    by_text = {show(value): value for value in [*values, current]}
    texts = sorted(by_text, key=lambda text: math.inf if by_text[text] is None else by_text[text])
    mirror(
        st.select_slider,
        f"setting-{name}",
        label,
        show(current),
        lambda text: on_change(by_text[text]),
        options=texts if len(texts) > 1 else texts * 2,  # Streamlit's slider needs two ends
        **arguments,
    )
    problem(name)


def window_length(*runs: Settings) -> None:
    """It is disabled when it would change nothing in any of these runs."""
    steps(
        "window_ms",
        "Window length",
        WINDOWS_MS,
        lambda ms: f"{ms:g} ms",
        disabled=bool(runs) and not any(map(_reads_the_window, runs)),
        help="Long windows resolve pitch; short ones resolve onsets. The 2009 paper uses 32 ms.",
    )


def _reads_the_window(run: Settings) -> bool:
    by_estimator = needs_estimate(run) and not MIXING_METHODS[run.mixing_method].own_stft
    return by_estimator or (run.domain == "stft" and not SEPARATORS[run.method].own_stft)


def window_shape() -> None:
    bound(st.selectbox, "window", "Window shape", options=list(WINDOWS), format_func=str.title)
    bound(st.radio, "overlap", "Overlap", options=OVERLAPS, format_func="{:.0%}".format, horizontal=True)


def domain() -> None:
    names = {"stft": "STFT", "time": "Time"}
    tip = "Audio is sparse in the STFT. The papers' synthetic sources are separated sample by sample."
    bound(st.radio, "domain", "Domain", options=list(names), format_func=names.get, horizontal=True, help=tip)


def model() -> None:
    """A matrix scene has no choice."""
    if state.settings().kind != "matrix":
        mirror(
            st.segmented_control,
            "model",
            "Take it for",
            state.settings().model,
            lambda kind: state.update(**suiting.with_model(kind)),
            options=list(MODELS),
            format_func=MODELS.get,
            required=True,
            help="Microphones have a delay for each source. A pan-pot mix has one real matrix, as in the "
            "papers.",
        )


def count() -> None:
    """Only a recording's count is unknown."""
    if state.settings().recording:
        mirror(
            st.selectbox,
            "count-recording",
            "Sources",
            state.settings().n_sources or 0,
            lambda n: state.update(n_sources=n or None),
            options=range(MAX_SOURCES + 1),
            format_func=lambda n: str(n or "Count them"),
            width=170,
        )


def mixing_method(disabled: bool = False) -> None:
    settings = state.settings()
    names = [*suiting.suitable_estimators(settings, state.uploads()), settings.mixing_method]
    bound(
        st.selectbox,
        "mixing_method",
        "Matrix estimator" if settings.model == Panned.kind else "Delay estimator",
        options=list(dict.fromkeys(names)),
        help=for_markdown(MIXING_METHODS[settings.mixing_method].summary),
        disabled=disabled,
    )


def overlaps() -> None:
    if "overlaps" in MIXING_METHODS[state.settings().mixing_method].options:
        tip = "Off, as in the paper, only the points that pass the test count."
        bound(st.toggle, "overlaps", "Mend doubtful columns from overlapping points", help=tip)


def true_matrix() -> None:
    settings = state.settings()
    if uses_true_matrix(settings.changed(true_matrix=True)):
        known = "delays" if settings.room else "matrix"
        tip = f"Off, the method is blind and uses its own estimate. On, it is told the {known}."
        bound(st.toggle, "true_matrix", f"Use the true {known}", help=tip)


def offered_methods() -> list[str]:
    return suiting.suitable_methods(state.settings(), state.uploads())


def method() -> None:
    settings = state.settings()
    # A link may name one that doesn't suit.
    names = list(dict.fromkeys([*offered_methods(), settings.method]))
    bound(
        st.selectbox,
        "method",
        "Method",
        options=names,
        help=for_markdown(SEPARATORS[settings.method].summary),
    )


def bins() -> None:
    names = {"tied": "Tied together", "alone": "Each alone", "repaired": "Repaired"}
    bound(
        st.segmented_control,
        "bins",
        "How the bins are fitted",
        options=list(names),
        format_func=names.get,
        required=True,
    )


def method_options(methods: Iterable[str]) -> None:
    """The options that any of these separators takes."""
    taken = {option for name in methods for option in SEPARATORS[name].options}
    is_panned = state.settings().model == Panned.kind
    if "bins" in taken:
        bins()
    if "per_band" in taken and is_panned:
        bound(st.toggle, "per_band", "ggd-mmse: fit each frequency band")
    if "modulus" in taken and is_panned:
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
        st.radio,
        "exponent_rule",
        "Exponents",
        options=list(rules),
        format_func=rules.get,
        horizontal=True,
        help=tip,
    )


def advanced(methods: Iterable[str], *, uses_estimator: bool) -> None:
    """What most visitors leave alone, folded away."""
    with st.popover("More settings", icon=":material/tune:"):
        mixing_method(disabled=not uses_estimator)
        if state.settings().model == Panned.kind:
            domain()
        window_shape()
        method_options(methods)
