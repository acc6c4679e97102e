"""The one error that bad input raises."""

from typing import Any


class InputError(ValueError):
    """Input that can't be used. The message names the cause and the remedy.

    `field` is the setting at fault, if there is one, so that a page can show the message at its control.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field

    @classmethod
    def of_validation(cls, failure: Any) -> "InputError":
        """The first problem in one of pydantic's `ValidationError`s."""
        first = failure.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            return cause
        names = [part for part in first["loc"] if isinstance(part, str)]
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"].lower()
        return cls(f"{': '.join(name[:40] for name in names)}: {problem}.", names[0])
