"""Choosing a view and a test, counting its answers, closing it and deleting it."""

from collections.abc import Callable

import streamlit as st

from pages.ui import controls, state, view
from pages.ui.text import for_markdown
from pages.ui.widgets import mirror
from ubss_core.base.errors import InputError
from ubss_core.listening.protocol import Response, finishers
from ubss_core.listening.store import NotFound, Store, StoredTest, Unavailable

CREATE, INVITE, RESULTS = VIEWS = "Create", "Invite", "Results"
REFRESH_SECONDS = 3
DELETING = "listening-deleting"  # the code of the test whose deletion waits to be confirmed


def choose(store: Store) -> tuple[str, StoredTest | None]:
    """The view, and the test that it is about, if any.

    Only the teacher changes the test: a projector must never drift to another one's QR code.
    """
    tests = {test.code: test for test in store.tests()}
    shown, test = view.chosen("listening", VIEWS, CREATE), tests.get(view.stored("test") or "")

    def switch(new: str) -> None:
        state.look({"listening": (new,)})
        if shown == CREATE and not test:
            state.look({"test": tuple(tests)[:1]})  # the newest

    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        mirror(
            st.segmented_control,
            "view-listening",
            "View",
            shown,
            switch,
            options=VIEWS,
            required=True,
            label_visibility="collapsed",
        )
        if shown == CREATE:
            return shown, None
        mirror(
            st.selectbox,
            "view-test",
            "Test",
            test and test.code,
            lambda code: state.look({"test": (code,) if code else ()}),
            options=list(tests),
            format_func=lambda code: f"{tests[code].design.title} · {code}",
            label_visibility="collapsed",
            placeholder="Choose a test",
            width=420,
        )
        if test:
            _actions(store, test)
    controls.problem("store")
    if not tests:
        st.info("There is no test, and so there are no responses. Make one under **Create**.")
    elif not test:
        st.info("No test is chosen; if one was here, it has been deleted. Choose one above.")
    return shown, test


def _actions(store: Store, test: StoredTest) -> None:
    # Two buttons that stay in their places: with one, a double click would undo itself.
    for label, icon, opens in [("Close the test", "lock", False), ("Reopen", "lock_open", True)]:
        st.button(
            label,
            icon=f":material/{icon}:",
            disabled=test.open == opens,
            on_click=_write,
            args=(store.set_open, test.code, opens),
        )
    st.button(
        "Delete…", icon=":material/delete:", on_click=st.session_state.update, args=({DELETING: test.code},)
    )
    if st.session_state.get(DELETING) == test.code:
        _confirm_deletion(store, test)


def _write(change: Callable[..., object], *arguments: object) -> None:
    try:
        change(*arguments)
    except Unavailable as error:
        state.refuse("store", error)


def complain(error: InputError) -> None:
    st.error(for_markdown(str(error)))


def counts(store: Store, shown: StoredTest) -> tuple[StoredTest, list[Response]]:
    """Show how far the listeners are, and return the test and its answers as they stand now."""
    try:
        test, responses = store.test(shown.code), store.responses(shown.code)
    except NotFound:  # deleted in another tab
        st.rerun()
    except Unavailable as error:
        complain(error)
        st.stop()
    if test.open != shown.open:  # closed or reopened in another tab
        st.rerun()
    with st.container(horizontal=True):
        st.metric("Joined", test.n_joined)
        st.metric("Finished", len(finishers(test.design, responses)))
        st.metric("Trials answered", len(responses))
    return test, responses


def _stop_asking() -> None:
    st.session_state.pop(DELETING, None)


@st.dialog("Delete this test?", on_dismiss=_stop_asking)
def _confirm_deletion(store: Store, test: StoredTest) -> None:
    def answer(delete: bool) -> None:
        if delete:
            _write(store.delete, test.code)
        _stop_asking()
        st.rerun()  # the whole page, and not just this dialog

    st.markdown(
        f"“{for_markdown(test.design.title)}” will be deleted for good, with its audio and all its answers. "
        "If you need them, export them first."
    )
    with st.container(horizontal=True):
        st.button("Delete for good", type="primary", on_click=answer, args=(True,))
        st.button("Keep it", on_click=answer, args=(False,))
