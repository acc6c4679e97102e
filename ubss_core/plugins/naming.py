"""A user's function as a row of the table of methods."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from inspect import Parameter, getdoc, signature
from typing import Any, TypeVar

from ubss_core.base.defaults import PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.methods import (
    ANY,
    BEST_MIXING_METHOD,
    BEST_ROOM_MIXING_METHOD,
    MIXING_METHODS,
    PANNED,
    ROOMS,
    SEPARATORS,
    Method,
    look_up,
)
from ubss_core.plugins.installed import load_installed

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
Table = dict[str, Method]
Choice = str | Function | Method
"""How a caller picks a method: by its name, or as the function itself."""

NAME = re.compile(r"[^\W_][\w.+-]{0,39}(?<!\.)")  # safe in a link, as a folder's name and in a table


def separator(name: str, *, rooms: bool = False) -> Callable[[F], F]:
    """Name `f(mixtures, sample_rate, mixing)` or `f(mixtures, sample_rate, n_sources)` as a separator.

    It is given mixtures (m, n), and returns sources (M, n) or their images (M, m, n).
    rooms: its `mixing` is a `Delayed` or `FullRank` model of microphones, and not a matrix (m, M).
    """
    return _naming(SEPARATORS, name, rooms)


def estimator(name: str, *, rooms: bool = False) -> Callable[[F], F]:
    """Name `f(mixtures, sample_rate, n_sources)`, which returns a matrix (m, M), as an estimator.

    rooms: it returns a `Delayed` for microphones, and not a matrix.
    """
    return _naming(MIXING_METHODS, name, rooms)


def _naming(table: Table, name: str, rooms: bool) -> Callable[[F], F]:
    decorator = "@ubss.separator" if table is SEPARATORS else "@ubss.estimator"
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise InputError(
            f'{decorator} needs a name of up to 40 letters, digits and hyphens, as in {decorator}("mine").'
        )
    for taken in table.values():
        if taken.function is None and taken.name == name.lower():
            raise InputError(f'{name} is a built-in method. Choose another name, such as "my-{name}".')

    def enter(function: F) -> F:
        table[name] = described(table, function, name, rooms)  # a cell that is run again replaces its method
        return function

    return enter


def as_choices(choices: Choice | Iterable[Choice]) -> list[Choice]:
    """One may stand alone."""
    return [choices] if isinstance(choices, str) or not isinstance(choices, Iterable) else list(choices)


def resolve(table: Table, choice: Choice) -> Method:
    """The row for a name or a function. A bare function gets a row, but doesn't join the table."""
    if isinstance(choice, Method):
        return choice
    if isinstance(choice, str):
        if choice not in table:
            load_installed()
        return look_up(table, choice)
    if not callable(choice):
        raise InputError(f"A method is a name or a function, not {type(choice).__name__}.", _field(table))
    for method in table.values():
        if method.function is choice:
            return method
    name = _name_of(choice)
    return described(table, choice, f"my-{name}" if name in table else name, rooms=False)


def described(table: Table, function: Function, name: str, rooms: bool) -> Method:
    try:
        parameters = signature(function).parameters
    except (TypeError, ValueError):
        raise InputError(
            f"{name}'s parameters can't be read. Call it from a plain Python function.", _field(table)
        ) from None
    _check_signature(table, name, list(parameters.values()))
    if table is MIXING_METHODS:
        models: tuple[str, ...] = ("delayed",) if rooms else PANNED
    elif list(parameters)[2] == "n_sources":
        models = ANY  # it reads only their count
    else:
        models = ROOMS if rooms else PANNED
    documented = function.func if isinstance(function, partial) else function
    summary = (getdoc(documented) or "Your own method").splitlines()[0].rstrip(".")
    return Method(
        name,
        summary,
        own_mixing=BEST_ROOM_MIXING_METHOD if rooms else BEST_MIXING_METHOD,
        own_stft="window_ms" not in parameters,
        models=models,
        function=function,
    )


def _check_signature(table: Table, name: str, parameters: list[Parameter]) -> None:
    positional = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if table is MIXING_METHODS and len(positional) < 3:
        raise InputError(f"{name} must take (mixtures, sample_rate, n_sources).", _field(table))
    if table is SEPARATORS and positional[2:3] not in (["mixing"], ["n_sources"]):
        raise InputError(
            f"{name} must take (mixtures, sample_rate, mixing), or (mixtures, sample_rate, n_sources) if it "
            "needs no matrix. The third parameter's name says which of the two it is given.",
            _field(table),
        )
    for parameter in parameters:
        if parameter.name == "window_ms" and parameter.default not in (Parameter.empty, PAPER_WINDOW_MS):
            raise InputError(
                f"{name}'s window_ms would never be its default of {parameter.default}, as ubss always sets "
                "it. Remove the default, or rename the parameter to keep a window of your own.",
                _field(table),
            )


def _name_of(function: Function) -> str:
    if isinstance(function, partial):
        name = "-".join([_name_of(function.func), *(f"{k}-{v}" for k, v in function.keywords.items())])
    else:
        name = getattr(function, "__name__", type(function).__name__)
    return re.sub(r"[^\w.+-]+", "-", name)[:34].strip("-_.+") or "method"  # leaves room for "my-" and "-2"


def _field(table: Table) -> str:
    return "method" if table is SEPARATORS else "mixing_method"
