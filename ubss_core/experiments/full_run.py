"""The verdicts of the full run, kept as data for the Papers page and for a quick form to show."""

from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from ubss_core.experiments.claims import Claim

FILE = Path(__file__).with_suffix(".json")  # python -m tools.record_verdicts writes it
BY_EXPERIMENT = TypeAdapter(dict[str, list[Claim]])


@cache
def recorded_claims() -> dict[str, list[Claim]]:
    return BY_EXPERIMENT.validate_json(FILE.read_bytes())


def record_claims(claims: dict[str, list[Claim]]) -> None:
    FILE.write_bytes(BY_EXPERIMENT.dump_json(claims, indent=2) + b"\n")
