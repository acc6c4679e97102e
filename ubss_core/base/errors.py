"""The one error that bad input raises."""


class InputError(ValueError):
    """Input that can't be used. The message names the cause and the remedy.

    `field` is the setting at fault, if there is one, so that a page can show the message at its control.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
