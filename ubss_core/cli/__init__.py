"""The `ubss` command. Each subcommand is a module here, with its slow imports inside the function."""

import signal
from importlib import import_module
from typing import Any

import click

from ubss_core.base.errors import InputError

COMMANDS = ("app", "mix", "separate", "score", "reproduce", "sweep", "ratings")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="ubss")
def ubss() -> None:
    """Pull more sounds out of a recording than it has channels."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    ubss(prog_name="ubss")
