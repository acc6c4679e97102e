"""evaluation.json: which cases and systems an output folder is about."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from ubss_core.base.errors import InputError
from ubss_core.files import new_file

NAME = "evaluation.json"


class Manifest(BaseModel):
    version: Literal[1] = 1
    folder: Path
    cases: list[Path]
    systems: list[str]
    finished: bool = False

    @classmethod
    def read(cls, output: Path) -> "Manifest":
        try:
            return cls.model_validate_json((output / NAME).read_bytes())
        except (OSError, ValidationError):
            raise InputError(f"{output} holds no evaluation. Give the output of `ubss evaluate`.") from None

    def write(self, output: Path) -> None:
        with new_file(output / NAME, overwrite=True) as scratch:
            scratch.write_text(self.model_dump_json(indent=2) + "\n", "utf-8")
