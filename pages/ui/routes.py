"""Serves the components' scripts, and the Python package's own Plotly.js, so that no CDN is needed."""

import gzip
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ubss_core.base.paths import ASSETS


@cache
def _packed_plotly() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 3)


def _plotly(request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=86400"}
    return Response(_packed_plotly(), media_type="text/javascript", headers=headers)


ROUTES = [Route("/ui/plotly.min.js", _plotly), Mount("/ui", StaticFiles(directory=ASSETS / "components"))]
