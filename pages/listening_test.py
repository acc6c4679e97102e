"""Listening test: make a MUSHRA or ABX test, let a class take it, and read the results."""

import streamlit as st

from pages.listening import access, create, invite, manage
from pages.ui import frame
from ubss_core.listening.store import Store, Unavailable

frame.header("Scores are a guess; listeners decide", scene=False)

if not access.is_teacher(st.context.headers, st.context.cookies):
    invite.ask_for_code()
    st.stop()

try:
    store = Store()
    shown, test = manage.choose(store)
    if shown == manage.CREATE:
        create.show(store)
    elif test and shown == manage.INVITE:
        invite.show(store, test)
    elif test:
        from pages.listening import results  # scipy.stats and pandas are slow to import

        results.show(store, test)
except Unavailable as error:
    manage.complain(error)
