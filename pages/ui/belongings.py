"""A browser's uploads and long results. A cookie names their owner, so they outlast a reload."""

from collections.abc import Collection, Iterable
from secrets import token_hex
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ubss_core.studio.shelf import Shelf

COOKIE = "ubss_browser"
TOKEN_BYTES = 16  # too many to guess

_shelf = Shelf()


def keep(key: str, value: Any, n_bytes: int) -> None:
    _shelf.put(_owner(), key, value, n_bytes)


def held(keys: Iterable[str]) -> dict[str, Any]:
    return _shelf.held(_owner(), keys)


def whole_file_key(upload_key: str) -> str:
    """The key of the last separation of a whole recording."""
    return f"{upload_key}/separated"


def renew(upload_keys: Collection[str]) -> None:
    """These uploads are in use, and so is what was made of them."""
    _shelf.renew(_owner(), [*upload_keys, *map(whole_file_key, upload_keys)])


def _is_token(text: object) -> bool:
    return isinstance(text, str) and len(text) == 2 * TOKEN_BYTES


def _owner() -> str:
    if "owner" not in st.session_state:
        token = st.context.cookies.get(COOKIE)
        st.session_state.owner = token if _is_token(token) else token_hex(TOKEN_BYTES)  # cookies may be off
    return st.session_state.owner


class OwnerCookie:
    """Middleware that gives a browser its cookie with the first of `pages` that it opens."""

    def __init__(self, app: ASGIApp, pages: Collection[str]) -> None:
        self.app, self.pages = app, pages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                cookie = f"{COOKIE}={token_hex(TOKEN_BYTES)}; Path=/; HttpOnly; SameSite=Lax"
                headers.append("Set-Cookie", cookie)
                headers["Cache-Control"] = "no-store"  # or a proxy could hand one cookie to two people
            await send(message)

        opens_a_page = scope["type"] == "http" and scope["path"].rpartition("/")[2] in self.pages
        is_new = opens_a_page and not _is_token(HTTPConnection(scope).cookies.get(COOKIE))
        await self.app(scope, receive, send_with_cookie if is_new else send)
