"""Every click and edit reaches its callback, however soon the next one follows.

Streamlit abandons a run at its next use of the session state, even before or inside a callback, and the
browser reports a click only once. So a run's callbacks are made to finish first. With `fastReruns` off,
what arrives meanwhile waits its turn. A button therefore acts in `on_click`, not under `if st.button(...)`.
"""

from contextvars import ContextVar
from typing import Any

from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.state import SafeSessionState

_call_back = SafeSessionState.on_script_will_rerun
_is_a_click = ContextVar("is a click", default=False)


def lose_none() -> None:
    """Streamlit has no public way to ask for this."""
    SafeSessionState.on_script_will_rerun = _call_back_to_the_end  # type: ignore[method-assign, assignment]


def is_a_click() -> bool:
    """For a callback: whether a button or a component asked for this run, and not just an edit."""
    return _is_a_click.get()


def _call_back_to_the_end(self: SafeSessionState, sent: WidgetStates | None, **keywords: Any) -> None:
    _is_a_click.set(bool(sent and any(one.trigger_value or one.json_trigger_value for one in sent.widgets)))
    attributes = vars(self)  # its own attribute syntax would write to the session state
    abandon_if_replaced, attributes["_yield_callback"] = attributes["_yield_callback"], lambda: None
    try:
        _call_back(self, sent, **keywords)
    finally:
        attributes["_yield_callback"] = abandon_if_replaced
