"""A page's own controls, such as Explore's form. They live in the visit, so they travel in its link.

Each returns its value, which is the default if the visit has none that fits.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from pages.ui import state
from pages.ui.widgets import Widget, mirror

T = TypeVar("T")
Number = TypeVar("Number", int, float)


def stored(name: str) -> str | None:
    texts = state.visit().view.get(name)
    return texts[-1] if texts else None


def chosen(name: str, options: Iterable[T], default: T, in_link: Callable[[T], str] = str) -> T:
    return next((option for option in options if in_link(option) == stored(name)), default)


def choice(
    widget: Widget,
    name: str,
    label: str,
    options: Sequence[T],
    default: T,
    in_link: Callable[[T], str] = str,
    **arguments: Any,
) -> T:
    """One of `options`. `in_link` writes each for links and, without a `format_func`, for the page."""
    value = chosen(name, options, default, in_link)
    _draw(widget, name, label, value, in_link, options=options, **{"format_func": in_link} | arguments)
    return value


def several(name: str, label: str, options: Sequence[T], default: Sequence[T], **arguments: Any) -> list[T]:
    by_text = {str(option): option for option in options}
    texts = state.visit().view.get(name, map(str, default))
    values = [by_text[text] for text in dict.fromkeys(texts) if text in by_text]
    values = values[: arguments.get("max_selections")]

    def store(picked: list[T]) -> None:
        state.look({name: tuple(map(str, picked)) or ("",)})  # none is a choice too, unlike the default

    mirror(st.multiselect, f"view-{name}", label, values, store, options=options, **arguments)
    return values


def number(name: str, low: Number, high: Number, default: Number) -> Number:
    try:
        value = type(default)(stored(name) or "")
    except ValueError:
        return default
    return value if low <= value <= high else default


def slider(name: str, label: str, low: Number, high: Number, default: Number, **arguments: Any) -> Number:
    value = number(name, low, high, default)
    _draw(st.slider, name, label, value, str, min_value=low, max_value=high, **arguments)
    return value


def switch(name: str, label: str, default: bool, **arguments: Any) -> bool:
    in_link = {True: "true", False: "false"}.__getitem__
    value = chosen(name, (True, False), default, in_link)
    _draw(st.toggle, name, label, value, in_link, **arguments)
    return value


def text(name: str, label: str, default: str, **arguments: Any) -> str:
    typed = stored(name)
    value = default if typed is None else typed
    _draw(st.text_input, name, label, value, str, **arguments)
    return value


def _draw(
    widget: Widget, name: str, label: str, value: Any, in_link: Callable[[Any], str], **arguments: Any
) -> None:
    mirror(widget, f"view-{name}", label, value, lambda new: state.look({name: (in_link(new),)}), **arguments)
