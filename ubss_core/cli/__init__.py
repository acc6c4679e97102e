"""The `ubss` command. Each subcommand is a module here, with its slow imports inside the function."""

import atexit
import errno
import gc
import io
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ubss_core.base.errors import InputError

COMMANDS = ("app", "mix", "separate", "score", "evaluate", "sweep", "reproduce", "listen", "ratings")
COLLECTED_EVERY = 10_000  # new objects; Python's own figure is 700 or 2,000
LARGE_BLOCK_BYTES = 30 << 20  # glibc learns from blocks of up to 32 MB


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # the reader, such as `head`, has seen enough; click ends quietly
                raise
            raise click.ClickException(_explained(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory, so nothing was written. Close other programs, or cut the "
                "recording into parts."
            ) from error


def _explained(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full, so nothing was written. Free some space, or choose another output."
    if error.strerror and error.filename:
        return f"{error.filename}: {error.strerror.lower()}. Check the path, and that you may use it."
    return str(error)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="ubss")
def ubss() -> None:
    """Pull more sounds out of a recording than it has channels."""


def main() -> None:
    # Being told to end, or losing the terminal, acts as Ctrl+C does, so that scratch files are removed.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would have no β
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _tune_for_one_run()
    ubss(prog_name="ubss")


def _tune_for_one_run() -> None:
    """Three things that each cost a short command about a tenth of a second."""
    gc.set_threshold(COLLECTED_EVERY)  # importing SciPy makes many objects, and no garbage
    atexit.register(gc.freeze)  # nor is there any use in searching them on the way out
    # glibc hands freed memory back to the system, only to ask for it again, until it has seen a large block
    # freed. This one is never written to, so it costs nothing.
    bytes(LARGE_BLOCK_BYTES)
