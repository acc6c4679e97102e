"""What a listener's browser talks to: a plain page and a small JSON API, with no Streamlit session.

`app.py` passes both lists on: `st.App(main, routes=ROUTES, middleware=MIDDLEWARE)`.
"""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from anyio import CapacityLimiter, Semaphore, to_thread
from pydantic import Field, ValidationError
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pages.listening import access, taker_page
from ubss_core.base.errors import InputError
from ubss_core.listening import delivery, protocol
from ubss_core.listening.store import (
    AlreadyAnswered,
    Closed,
    Listener,
    NotFound,
    Store,
    StoredTest,
    Unavailable,
)
from ubss_core.studio import sharing

READY_MADE_PATH = "/t/ready-made"
MAX_BODY_BYTES = 16_000
STATUSES = {NotFound: 404, AlreadyAnswered: 409, Closed: 410}

Endpoint = Callable[[Request], Awaitable[Response]]
Handler = Callable[[Request, bytes], Response]


class Joining(protocol.Record):
    pseudonym: str
    token: str = Field(pattern="^[0-9a-f]{32}$")


def _json(content: dict[str, Any], status: int = 200) -> Response:
    return JSONResponse(content, status, {"Cache-Control": "no-store"})


def _endpoint(handle: Handler, at_once: int = 8) -> Endpoint:
    """Runs `handle` on threads of its own, so that a queue for audio never holds up an answer."""
    turns, threads = Semaphore(at_once), CapacityLimiter(at_once)

    async def endpoint(request: Request) -> Response:
        try:
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY_BYTES:
                    return _json({"error": f"The request is over the limit of {MAX_BODY_BYTES} bytes."}, 413)
            async with turns:
                if await request.is_disconnected():  # it gave up in the queue, and has asked again
                    raise ClientDisconnect
                return await to_thread.run_sync(handle, request, body, limiter=threads)
        except (ValidationError, ClientDisconnect):
            return _json({"error": "The request was not understood. Reload the page."}, 400)
        except Unavailable as error:
            logging.getLogger(__name__).error("%s", error)  # it names a path, which listeners need not see
            return _json({"error": "The server can't use its database. Tell whoever runs the test."}, 503)
        except InputError as error:
            return _json({"error": str(error)}, STATUSES.get(type(error), 400))

    return endpoint


def _identify(request: Request) -> tuple[str, str]:
    """The test's code and the listener's token."""
    return request.path_params["code"].lower(), request.headers.get("x-listener", "")


def _progress(test: StoredTest, listener: Listener | None) -> Response:
    """All that a browser is ever told. It holds no stimulus's or excerpt's name."""
    design = test.design
    state: dict[str, Any] = {"title": design.title, "kind": design.kind, "trials": design.n_trials}
    state["open"] = test.open
    if listener:
        state |= {"pseudonym": listener.pseudonym, "position": listener.position}
    if listener and listener.position < len(listener.trials):
        trial = listener.trials[listener.position]
        excerpt = design.excerpts[trial.excerpt]
        state["trial"] = {
            "sounds": len(trial.sounds),
            "seconds": excerpt.n_samples / excerpt.sample_rate,
            "stride": delivery.stride_seconds(excerpt),
        }
    return _json(state)


def state(request: Request, body: bytes) -> Response:
    store, (code, token) = Store(), _identify(request)
    test = store.test(code)
    try:
        return _progress(test, store.listener(code, token))
    except NotFound:
        return _progress(test, None)


def join(request: Request, body: bytes) -> Response:
    store, (code, _), joining = Store(), _identify(request), Joining.model_validate_json(body)
    listener = store.join(code, joining.token, joining.pseudonym)
    return _progress(store.test(code), listener)


def audio(request: Request, body: bytes) -> Response:
    store, (code, token), position = Store(), _identify(request), request.path_params["position"]
    test, listener = store.test(code), store.listener(code, token)
    if not test.open:
        raise Closed
    if position >= len(listener.trials):
        raise NotFound("There is no such trial. Reload the page.")
    flac = delivery.trial_audio(store, test, listener, position)
    headers = {"Cache-Control": "private, max-age=3600", "Vary": "X-Listener"}  # a reload costs no traffic
    return Response(flac, headers=headers, media_type="audio/flac")


def answer(request: Request, body: bytes) -> Response:
    store, (code, token) = Store(), _identify(request)
    given = protocol.Answer.model_validate_json(body)
    listener = store.submit(code, token, request.path_params["position"], given)
    return _progress(store.test(code), listener)


def ready_made(request: Request, body: bytes) -> Response:
    if not access.is_teacher(request.headers, request.cookies):
        return _json({"error": access.NEEDS_KEY}, 403)
    from ubss_core.studio.ready_made import ready_made_test  # the separators stay off the first screen

    return _json({"code": ready_made_test(Store())})


ROUTES = [
    Route(sharing.TEACHER_PATH, access.admit_teacher),
    *(Route(f"/taker/{path}", taker_page.file(path)) for path in taker_page.FILES),
    Route(READY_MADE_PATH, _endpoint(ready_made, at_once=1), methods=["POST"]),
    Route("/t", taker_page.open_typed_code),
    Route("/t/{code}", taker_page.page),
    Route("/t/{code}/", taker_page.page),
    Route("/t/{code}/state", _endpoint(state)),
    Route("/t/{code}/join", _endpoint(join), methods=["POST"]),
    Route("/t/{code}/audio/{position:int}", _endpoint(audio, at_once=2)),
    Route("/t/{code}/answer/{position:int}", _endpoint(answer), methods=["POST"]),
]
MIDDLEWARE = [Middleware(access.Guard)]
