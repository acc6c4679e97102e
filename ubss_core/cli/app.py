"""`ubss app`: start the app."""

import os
import runpy
import signal
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path

import click

from ubss_core.base.errors import InputError
from ubss_core.base.paths import APP_ROOT
from ubss_core.cli.common import plugin_option

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where listening tests and their ratings are kept.  [default: your user data folder]",
)


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), default=8501, help="The port.")
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
@click.option("--share", is_flag=True, help="Serve the local network too, for a class.")
@data_dir_option
@plugin_option
def command(port: int, no_browser: bool, share: bool, data_dir: Path | None) -> None:
    """Start the app, for this computer only unless you share it."""
    from ubss_core.listening.store import DATA_DIR_VARIABLE

    address = "0.0.0.0" if share else "127.0.0.1"
    _check_port(address, port)
    if data_dir:
        os.environ[DATA_DIR_VARIABLE] = str(data_dir)
    if not no_browser:
        threading.Thread(target=_open_browser, daemon=True).start()
    # As flags, these outrank a user's own Streamlit settings. The last three keep it from calling out.
    options = {
        "server.address": address,
        "server.port": port,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
        "browser.gatherUsageStats": False,
    }
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *(f"--{k}={v}" for k, v in options.items())]
    for stop in (signal.SIGINT, signal.SIGTERM):  # the normal way out, so no "Aborted!" and no failure code
        signal.signal(stop, lambda *_: sys.exit())
    runpy.run_module("streamlit", run_name="__main__")  # in this process, so that ending it ends the server


def _check_port(address: str, port: int) -> None:
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        raise InputError(
            f"Port {port} can't be used: {os.strerror(error.errno or 0).lower()}. If ubss is running "
            f"already, open http://localhost:{port}; otherwise choose another port with --port.",
            "port",
        ) from error


def _open_browser() -> None:
    from ubss_core.studio import sharing

    while not (bindings := sharing.bindings()):
        time.sleep(0.1)
    url = bindings[0].own_url()
    webbrowser.open(sharing.teacher_link(url) if bindings[0].shared else url)
