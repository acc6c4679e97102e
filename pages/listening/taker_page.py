"""Serves the listener's page and its scripts."""

from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response

from ubss_core.base.paths import ASSETS

FOLDER = ASSETS / "listening"
FILES = ("components/switcher.js", *(f"listening/{path.name}" for path in FOLDER.glob("*.js")))
NO_CACHE = {"Cache-Control": "no-cache"}


def page(request: Request) -> Response:
    """The style and the script that loads the others are inside it, so a failed download can't blank it."""
    html, style, script = (
        (FOLDER / name).read_text("utf-8") for name in ("taker.html", "taker.css", "boot.js")
    )
    html = html.replace("/* taker.css */", style).replace("/* boot.js */", script)
    policy = (
        f"default-src 'self'; script-src 'self' {_allow(script)}; style-src {_allow(style)}; "
        "img-src data:; frame-ancestors 'self'"
    )
    headers = NO_CACHE | {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}
    return HTMLResponse(html, headers=headers)


def file(path: str) -> Callable[[Request], Response]:
    # Windows can map .js to text/plain, which browsers refuse for a module.
    return lambda request: FileResponse(ASSETS / path, headers=NO_CACHE, media_type="text/javascript")


def open_typed_code(request: Request) -> Response:
    """Where the form for a test's code leads. It also takes a whole link, capitals and spaces."""
    typed = request.query_params.get("code", "").strip().rstrip("/").rpartition("/")[2]
    code = "".join(letter for letter in typed.lower() if letter.isalnum())
    return RedirectResponse(f"/t/{code}" if code else "/listening-test", 303)


def _allow(inline: str) -> str:
    """How a content security policy names one inline script or style."""
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
