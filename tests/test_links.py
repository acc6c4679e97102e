"""Settings as links and scene files, of both versions."""

import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rooms.making import rooms
from ubss_core import MIXING_METHODS, SEPARATORS, InputError, Room, Settings
from ubss_core.scenes import links, resizing
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import BUILT_IN

STORED = Path(__file__).parent / "stored"
BRIEF = Settings().changed(seconds=1.5)
EDITED = BRIEF.changed(
    sources=["sounds/bell", "synthetic/sparse", "speech/male_italian"],
    matrix=[[1 / 3, 0, -0.5], [0.5, 1, 1e-5]],
    snr_db=40,
    seed=7,
    epsilon=0.03,
    window_ms=64,
    beta_init=[-0.5, 2, 9],
    variance_init=[1, 0.1, 3],
    per_band=True,
    compared=["l1"],
)
ROOM = EDITED.changed(room=LAYOUTS["spaced"].room(3))
VERSION_1 = json.loads((STORED / "scenes-v1.json").read_text())  # as ubss 1.0.0 wrote them


def through_link(chosen):
    return links.from_query(dict(parse_qsl(urlsplit(links.to_link("http://localhost/mix", chosen)).query)))


@pytest.mark.parametrize(
    "chosen",
    [
        Settings(),
        EDITED,
        ROOM,
        ROOM.changed(method="ggd-mmse", mixing_method="ssd"),
        ROOM.changed(recording="upload/1"),
        Settings().changed(recording="upload/1", method="ggd-mmse", mixing_method="ssd"),
    ],
)
def test_links_and_files_carry_every_setting(chosen):
    assert through_link(chosen) == links.from_json(links.to_json(chosen)) == chosen


def test_version_1_still_opens_and_its_defaults_hold():
    # Links leave the defaults out, so changing one would change what old links show.
    assert links.read_scene(STORED / "default-scene-v1.json") == links.from_query({"v": "1"})
    stored = links.from_query({"v": "1", "sources": "sounds/bell,sounds/car", "matrix": "1.0,0.5_0.0,-1.0"})
    assert stored.matrix == ((1, 0.5), (0, -1))


@pytest.mark.parametrize("stored", VERSION_1.values(), ids=VERSION_1)
def test_version_1_keeps_its_meaning(stored):
    linked = links.from_query(dict(parse_qsl(urlsplit(stored["link"]).query)))
    assert linked == links.from_json(json.dumps(stored["file"])) == through_link(linked)
    assert (
        linked.model_dump(mode="json", include=set(stored["file"]["settings"])) == stored["file"]["settings"]
    )


def test_in_version_2_a_recording_that_names_no_method_gets_the_best():
    assert links.from_query({"v": "2", "recording": "upload/1"}).method == "wiener-net"


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("epsilon", "0"),
        ("epsilon", "nan"),
        ("seconds", "1e9"),
        ("n_iter", "99999999"),
        ("window_ms", "1e12"),
        ("matrix", "1,2_3"),
        ("matrix", "1,x,1,1_0,1,2,3"),
        ("matrix", "_".join(["1,2,3,4"] * 500)),
        ("sources", ",".join(["sounds/bell"] * 9)),
        ("sources", "../../secret,sounds/bell"),
        ("method", "<b>"),
        ("beta_init", "-1,0,0,0"),
        ("epsilom", "1"),
        ("self", "1"),
        ("room", "1"),
        ("mixing_method", "onset-delays"),
        ("v", "3"),
    ],
)
def test_a_broken_link_names_its_field(field, text):
    with pytest.raises(InputError, match=f"^{field}:"):
        links.from_query({field: text})


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\xfe{", b"[" * 40_000, b"[]", b'{"format": "ubss-scene", "version": 2}', b" " * 10**6],
)
def test_a_broken_file_is_refused(content):
    with pytest.raises(InputError):
        links.from_json(content)


def scene_file(values, version=2):
    return json.dumps({"format": "ubss-scene", "version": version, "settings": values})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (scene_file({"seed": 1}).replace("1}", '1, "seed": 2}'), "seed: .*twice"),
        (scene_file({}).replace("{}", '{}, "snr_db": 20'), 'snr_db: .*inside "settings"'),
        (scene_file({}).replace('"version": 2, ', ""), "version: .*has none"),
        (scene_file({"snr_db": True}), "snr_db: .*not a switch"),
        (scene_file({"recording": "upload/1", "beta_init": []}), "beta_init: "),
        (scene_file({"sources": ["upload/a,b", *BUILT_IN[:3]]}), "sources: "),
        (scene_file({"\ud800": 1}), "no such setting"),
    ],
)
def test_a_file_that_could_be_misread_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        links.from_json(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_notepad_saved_is_the_same(encoding):
    assert links.from_json(links.to_json(ROOM).replace("\n", "\r\n").encode(encoding)) == ROOM


UPLOADS = st.text("ab1,_&= é", max_size=3).map("upload/".__add__)
NUMBERS = st.floats() | st.floats(0, 1) | st.integers(-1, 60)
WORDS = st.sampled_from([*SEPARATORS, *MIXING_METHODS, *BUILT_IN, "time", "hamming", "alone", "kurtosis"])
SCALARS = st.none() | st.booleans() | st.integers() | NUMBERS | WORDS | UPLOADS | st.text(st.characters())
NAMES = st.sampled_from([*Settings.model_fields, *Room.model_fields]) | st.text(st.characters(), max_size=3)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner), max_leaves=6
)
KEYS = NAMES | NAMES.map(links.ROOM.__add__) | st.just("v")
TEXTS = st.text("0123456789,_.-+einfa", max_size=12) | SCALARS.map(str)


@st.composite
def scenes(draw):
    """Of any kind, after a few edits."""
    chosen = draw(st.sampled_from([Settings(), EDITED, ROOM, Settings().changed(recording="upload/1")]))
    if chosen.room and draw(st.booleans()):
        room = draw(rooms(fewest_sources=2))
        chosen = chosen.changed(**resizing.with_source_count(ROOM, len(room.sources)) | {"room": room})
    for name in draw(st.lists(st.sampled_from(list(Settings.model_fields)), max_size=6)):
        with suppress(InputError):
            chosen = chosen.changed(**{name: draw(SCALARS | st.lists(NUMBERS | WORDS, max_size=4))})
    return chosen


def check_opens_or_says_why(parse, content):
    try:
        parsed = parse(content)
    except InputError as error:
        message = str(error)
        assert message.isprintable() and message.endswith((".", "?")) and len(message) < 500
        assert error.field is not None or "scene file" in message
    else:
        assert through_link(parsed) == links.from_json(links.to_json(parsed)) == parsed


@settings(max_examples=60)
@given(scenes())
def test_whatever_is_written_reads_back_equal(chosen):
    assert through_link(chosen) == links.from_json(links.to_json(chosen)) == chosen


@settings(max_examples=100)
@given(scenes(), st.sampled_from("12"), st.dictionaries(KEYS, TEXTS, min_size=1, max_size=2))
def test_any_link_opens_or_says_why(chosen, version, edits):
    check_opens_or_says_why(links.from_query, links.to_query(chosen) | {"v": version} | edits)


@settings(max_examples=100)
@given(scenes(), st.sampled_from([1, 2]) | VALUES, NAMES, VALUES, st.booleans())
def test_any_values_in_a_file_open_or_say_why(chosen, version, name, value, in_the_room):
    values = chosen.model_dump()
    (values["room"] if chosen.room and in_the_room else values)[name] = value
    check_opens_or_says_why(links.from_json, scene_file(values, version))


FILES = [links.to_json(ROOM), *(json.dumps(stored["file"]) for stored in VERSION_1.values())]
SLIPS = st.binary(max_size=3) | st.text('[]{}",:-.e019', max_size=3).map(str.encode)


@settings(max_examples=100)
@given(st.sampled_from(FILES), st.integers(0, 1000), st.integers(0, 4), SLIPS)
def test_a_file_with_a_slip_in_it_opens_or_says_why(text, start, length, slip):
    content = text.encode()
    check_opens_or_says_why(links.from_json, content[:start] + slip + content[start + length :])
