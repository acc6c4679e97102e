"""What a room and a scene's settings share: they are immutable, and checked whenever they are made."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from ubss_core.base.errors import InputError


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, /, **fields: Any) -> Self:
        """Raises an `InputError` that names a bad field. Arrays are welcome where tuples are stored."""
        for name in fields:
            if name not in cls.model_fields:
                raise InputError(f"{as_label(name)}: there is no such setting. Check its spelling.", name)
        plain = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in fields.items()}
        try:
            return cls.model_validate(plain)
        except ValidationError as failure:
            raise _first_problem(failure) from None

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_1(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.field_name or ""
        if isinstance(value, bool) and cls.model_fields[name].annotation is not bool:
            raise InputError(f"{name}: this is not a switch. Give it a number or a name.", name)
        return value


def as_label(name: str) -> str:
    """What someone gave as a setting's name, fit to start a message."""
    return name if name.isprintable() and 0 < len(name) <= 40 else repr(name[:40])


def _first_problem(failure: ValidationError) -> InputError:
    first = failure.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    names = [part for part in first["loc"] if isinstance(part, str)]
    problem, about = first["msg"].lower(), first.get("ctx", {})
    if first["type"] == "extra_forbidden":
        problem = "there is no such setting"
    elif first["type"] == "too_short":
        problem = f"give at least {about['min_length']}"
    elif first["type"] == "too_long":
        problem = f"give at most {about['max_length']}"
    return InputError(f"{': '.join(map(as_label, names))}: {problem}.", names[0])
