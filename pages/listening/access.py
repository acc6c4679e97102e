"""Who may do what, decided by how the server is really bound and reached, however it was started."""

import asyncio
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import cache
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config

from ubss_core.studio import sharing

ALLOWED_HOSTS = "server.allowedHosts"
COOKIE = "ubss_teacher"
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
NEEDS_KEY = "This needs the teacher's link, which is printed in the terminal where ubss was started."


@cache
def binding() -> sharing.Binding | None:
    """The server's socket. Ask only while serving. None if it has no TCP port, as behind some proxies."""
    return next(iter(sharing.bindings()), None)


def scheme() -> str:
    return "https" if st.get_option("server.sslCertFile") else "http"


def hostname(netloc: str) -> str | None:
    try:
        return urlsplit(f"//{netloc}").hostname
    except ValueError:
        return None


def proxy_hosts() -> list[str]:
    """The public names that the owner gave in Streamlit's `server.allowedHosts`, where `*` is a wildcard."""
    hosts = [host.strip().lower().rstrip(".") for host in st.get_option(ALLOWED_HOSTS)]
    return [host for host in hosts if not _is_own(host)]


def _is_proxy_host(name: str | None) -> bool:
    return name is not None and any(fnmatch(name.rstrip("."), pattern) for pattern in proxy_hosts())


def _is_own(name: str | None) -> bool:
    """Whether it is loopback, or one of the class addresses that the server prints."""
    bound = binding()
    return sharing.is_loopback(name) or (bound is not None and name in bound.class_hosts())


def _let_own_name_connect(name: str | None) -> None:
    """Once `server.allowedHosts` names a proxy, Streamlit refuses WebSockets under every other name."""
    allowed = st.get_option(ALLOWED_HOSTS)
    if allowed and name not in allowed and _is_own(name):
        config.set_option(ALLOWED_HOSTS, [*allowed, name])


def _bound_to_loopback() -> bool:
    bound = binding()
    return bound is not None and not bound.shared


def from_this_computer(headers: Mapping[str, str]) -> bool:
    proxied = any(name in headers for name in PROXY_HEADERS)
    return not proxied and sharing.is_loopback(hostname(headers.get("host", "")))


def is_teacher(headers: Mapping[str, str], cookies: Mapping[str, str]) -> bool:
    """Whether this visitor may create, close and delete tests, and see results."""
    private = _bound_to_loopback() and not proxy_hosts() and from_this_computer(headers)
    return private or sharing.is_teacher_key(cookies.get(COOKIE, ""))


def admit_teacher(request: Request) -> Response:
    """Trade the key for a cookie, which takes it out of the address bar before that is on a projector."""
    if not sharing.is_teacher_key(key := request.query_params.get("key", "")):
        return PlainTextResponse(f"This key is wrong, or from an earlier start. {NEEDS_KEY}", 403)
    response = RedirectResponse("/listening-test", 303, {"Cache-Control": "no-store"})
    response.set_cookie(COOKIE, key, httponly=True, samesite="lax")
    return response


def refusal(scope: Scope) -> str | None:
    """Why a request is turned away, if it is."""
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    name = hostname(host)
    # A web page can point its own name at 127.0.0.1, but it can't make the browser say "localhost".
    if _bound_to_loopback() and not sharing.is_loopback(name) and not _is_proxy_host(name):
        return (
            "This app serves only its own computer, as localhost. To share it, start `ubss app --share`, "
            f"or name your proxy's host in Streamlit's {ALLOWED_HOSTS}."
        )
    # This also keeps Streamlit from asking an outside service for its address, to judge a foreign origin.
    acts = scope.get("method") not in ("GET", "HEAD")
    if acts and origin is not None and origin.partition("://")[2] != host:
        return "Requests from other sites are refused."
    return None


@cache
def announce(bound: sharing.Binding, with_key: bool) -> None:
    """Print the addresses, once."""
    own = bound.own_url(scheme())
    lines = [f"ubss is running at {own}  (Ctrl+C stops it)"]
    if bound.shared:
        urls = bound.class_urls(scheme()) or ["none yet; connect this computer to a network"]
        lines += [f"Class address:  {url}" for url in urls]
    if with_key:
        lines += [
            f"Teacher's link: {sharing.teacher_link(own)}",
            "Keep the teacher's link to yourself: it creates and deletes tests, and shows the results.",
        ]
    print("", *lines, "", sep="\n", flush=True)


async def _announce_when_listening() -> None:
    while not (found := sharing.bindings()):  # a server may start its app before it binds
        await asyncio.sleep(0.2)
    announce(found[0], found[0].shared or bool(proxy_hosts()))


class Guard:
    """Prints the addresses at the start, and turns away foreign hosts and other sites' requests."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "lifespan":
            self.announcing = asyncio.create_task(_announce_when_listening())
        elif reason := refusal(scope):
            app = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        else:
            headers = Headers(scope=scope)
            if scope["type"] == "websocket":
                _let_own_name_connect(hostname(headers.get("host", "")))
            if not from_this_computer(headers) and (bound := binding()):
                announce(bound, True)  # a proxy shows itself only when somebody comes through it
        await app(scope, receive, send)
