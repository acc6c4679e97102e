"""Settings as a link's query and as a scene file. Both are written as format version 2."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ubss_core.base.errors import InputError
from ubss_core.scenes.checked import as_label
from ubss_core.scenes.settings import FIRST_METHODS, PAPER_METHODS, Settings

VERSION = 2
MAX_BYTES = 50_000
LISTS = ("sources", "beta_init", "variance_init", "compared", "room.size")
ROOM = "room."  # starts the keys of a room's own fields
TABLES = ("matrix", f"{ROOM}microphones", f"{ROOM}sources")
VIEW = "view-"  # starts the keys of a page's own controls
NOT_SETTINGS = (VIEW, "embed", "utm_", "fbclid", "gclid")  # the rest are appended by other programs


def belongs(name: str) -> bool:
    """Whether a query parameter is meant as a setting."""
    return not name.startswith(NOT_SETTINGS)


def to_query(settings: Settings) -> dict[str, str]:
    """Only what differs from the defaults for its kind of scene, which are therefore part of the format."""
    defaults = Settings().model_dump() | FIRST_METHODS[settings.kind]
    values = {name: value for name, value in settings.model_dump().items() if value != defaults[name]}
    values |= {ROOM + name: value for name, value in values.pop("room", {}).items()}
    query = {name: _as_text(value) for name, value in values.items()}
    return {"v": str(VERSION)} | query if query else {}


def to_link(address: str, settings: Settings) -> str:
    return with_query(address, to_query(settings))


def with_query(address: str, query: Mapping[str, str | Sequence[str]]) -> str:
    """A name with several texts comes once for each."""
    return f"{address}?{urlencode(query, doseq=True, safe='/,')}".rstrip("?")


def from_query(query: Mapping[str, str]) -> Settings:
    texts = {name: text for name, text in query.items() if belongs(name)}
    version = _version(texts.pop("v", 1), "v")
    values: dict[str, Any] = {}
    for name, text in texts.items():
        if len(text) > MAX_BYTES:
            raise InputError(f"{as_label(name)}: the value is too long. Copy the link again.", name)
        if name in TABLES:
            values[name] = [row.split(",") for row in text.split("_")]
        else:
            values[name] = text.split(",") if name in LISTS else text
    if room := {name.removeprefix(ROOM): values.pop(name) for name in texts if name.startswith(ROOM)}:
        if "room" in values:
            raise InputError("room: a link gives a room by its fields, such as room.size.", "room")
        values["room"] = room
    return _checked(values, version)


def to_json(settings: Settings) -> str:
    fields = settings.model_dump(exclude=None if settings.room else {"room"})
    lines = [f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
    return (
        f'{{\n  "format": "ubss-scene",\n  "version": {VERSION},\n  "settings": {{\n'
        + ",\n".join(lines)
        + "\n  }\n}\n"
    )


def from_json(content: bytes | str) -> Settings:
    """A scene file's settings. Those it leaves out take their defaults."""
    if len(content) > MAX_BYTES:
        raise InputError(f"This is too large for a scene file: the limit is {MAX_BYTES} bytes.")
    try:
        document = json.loads(content, object_pairs_hook=_each_once)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"The scene file is not valid JSON ({error}). Save it again from the app.") from None
    if not isinstance(document, dict) or document.get("format") != "ubss-scene":
        raise InputError('format: a scene file has "format": "ubss-scene". Save one from the app.', "format")
    if "version" not in document:
        raise InputError(f'version: this scene file has none. Add "version": {VERSION}.', "version")
    version = _version(document["version"], "version")
    if strays := document.keys() & Settings.model_fields:
        raise InputError(f'{min(strays)}: this would be ignored. Move it inside "settings".', min(strays))
    if not isinstance(values := document.get("settings"), dict):
        raise InputError("settings: a scene file keeps its settings in this object.", "settings")
    return _checked(values, version)


def read_scene(path: Path | str) -> Settings:
    with Path(path).open("rb") as file:
        return from_json(file.read(MAX_BYTES + 1))


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would let the last one win, and so undo a line that was added above it."""
    members = {}
    for name, value in pairs:
        if name in members:
            raise InputError(f"{as_label(name)}: this is given twice. Remove one.", name)
        members[name] = value
    return members


def _from_version_1(values: dict[str, Any]) -> dict[str, Any]:
    """Version 1 gave a recording the 2009 methods where it named none. Now each kind of scene has its own."""
    return PAPER_METHODS | values if values.get("recording") else values


def _checked(values: dict[str, Any], version: int) -> Settings:
    if version == 1:
        values = _from_version_1(values)
    try:
        return Settings().changed(**values)
    except InputError as error:
        label = f"{as_label(error.field or '')}: "
        raise InputError(label + str(error).removeprefix(label), error.field) from None


def _version(given: object, field: str) -> int:
    for version in range(1, VERSION + 1):
        if str(given).removesuffix(".0") == str(version):
            return version
    raise InputError(
        f"{field}: this ubss reads formats 1 to {VERSION}, not {as_label(str(given))}. Use a newer ubss.",
        field,
    )


def _as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ("_" if isinstance(value[0], tuple) else ",").join(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
