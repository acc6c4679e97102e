"""Runs the app on a free loopback port, for browser tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ubss_core.base.paths import APP_ROOT


@contextmanager
def running_app(
    data_folder: Path, plugin: Path | None = None
) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """The address and the process of a server that has just started to listen."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if plugin:
        module = ["ubss_core.cli", "app", "--no-browser", f"--port={port}", f"--plugin={plugin}"]
    else:
        module = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.port={port}"]
    command = [sys.executable, "-m", *module]
    environment = os.environ | {"UBSS_DATA_DIR": str(data_folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            while True:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if process.poll() is not None:
                    raise RuntimeError("The server stopped while starting.")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()
