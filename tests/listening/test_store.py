import csv
import sqlite3
from collections import Counter
from contextlib import closing
from io import StringIO
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.listening.making import answer, built
from ubss_core.base.errors import InputError
from ubss_core.cli import ubss
from ubss_core.listening.delivery import trial_audio
from ubss_core.listening.export import ratings_csv
from ubss_core.listening.protocol import draw_trials
from ubss_core.listening.store import VERSION, AlreadyAnswered, Closed, NotFound, Store, Unavailable

SCORES = (10, 20, 30, 40, 50)


def exported(store, code):
    return list(csv.DictReader(StringIO(ratings_csv(store.test(code), store.responses(code)), newline="")))


def trained(store, code, token="token", pseudonym="Ann"):
    store.join(code, token, pseudonym)
    return store.submit(code, token, 0, answer(SCORES))


@given(st.integers(0, 2**32))
def test_every_listener_meets_every_excerpt_and_stimulus_once(seed):
    design = built("quality")[0]
    _, *trials = draw_trials(design, Random(seed))
    assert sorted(trial.excerpt for trial in trials) == [0, 1, 2]
    for trial in trials:
        assert trial.sounds[0] == "reference"
        assert sorted(trial.sounds[1:]) == sorted(design.excerpts[trial.excerpt].stimuli)


def test_orders_and_x_are_even():
    rng = Random(0)
    firsts = [draw_trials(built("quality")[0], rng)[1] for _ in range(600)]
    assert min(Counter(trial.excerpt for trial in firsts)[i] for i in range(3)) > 160
    assert min(Counter(trial.sounds.index("reference", 1) for trial in firsts)[i] for i in range(1, 6)) > 90
    trials = [trial for _ in range(40) for trial in draw_trials(built("abx")[0], rng)[1:]]
    assert set(Counter((trial.excerpt, frozenset(trial.sounds)) for trial in trials).values()) == {40 * 4}
    assert sum(t.sounds[2] == t.sounds[0] for t in trials) / len(trials) == pytest.approx(0.5, abs=0.05)


def test_joining_or_submitting_twice_counts_once_and_a_new_process_resumes(store):
    code = store.create(*built("quality"))
    before = trained(store, code)
    store.submit(code, "token", 1, answer(SCORES))
    store.submit(code, "token", 1, answer(SCORES).model_copy(update={"milliseconds": 9}))
    for changed in (answer((0,) * 5), answer(SCORES, comment="One more thing")):
        with pytest.raises(AlreadyAnswered):
            store.submit(code, "token", 1, changed)
    after = Store(store.path.parent).join(code, "token", "Another name")
    assert (after.pseudonym, after.trials, after.position) == ("Ann", before.trials, 2)
    assert [response.answer.scores for response in store.responses(code)] == [SCORES]


def test_the_same_pseudonym_is_another_listener(store):
    code = store.create(*built("quality"))
    trained(store, code)
    second = store.join(code, "other", " Ann\n")
    assert (second.pseudonym, second.position) == ("Ann (2)", 0)


def test_incomplete_or_out_of_turn_answers_are_refused(store):
    code = store.create(*built("quality"))
    trained(store, code)
    unplayed = answer(SCORES).model_copy(update={"played": (True,) * 5 + (False,)})
    unrated = answer(SCORES).model_copy(update={"scores": SCORES[1:]})
    for position, given_answer, cause in [
        (1, unplayed, "Play"),
        (1, unrated, "Rate"),
        (2, unrated, "current"),
    ]:
        with pytest.raises(InputError, match=cause):
            store.submit(code, "token", position, given_answer)
    with pytest.raises(InputError, match="pseudonym"):
        store.join(code, "other", " \0 ")
    assert store.responses(code) == []


def test_closing_keeps_answers_and_deleting_erases_only_that_test(store):
    code, other = store.create(*built("quality")), store.create(*built("quality"))
    for each, pseudonym in [(code, "Forget me"), (other, "Keep me")]:
        trained(store, each, pseudonym=pseudonym)
        store.submit(each, "token", 1, answer(SCORES))
    store.set_open(code, False)
    with pytest.raises(Closed):
        store.submit(code, "token", 2, answer(SCORES))
    with pytest.raises(Closed):
        store.join(code, "late", "Bo")
    assert store.submit(code, "token", 1, answer(SCORES)).position == 2  # a lost receipt is sent again
    store.delete(code)
    with pytest.raises(NotFound):
        store.test(code)
    assert len(store.responses(other)) == 1
    assert b"Keep me" in store.path.read_bytes()
    assert b"Forget me" not in store.path.read_bytes()


def test_a_listener_who_is_left_out_is_in_no_count_or_export_until_put_back(store):
    code, other = store.create(*built("quality")), store.create(*built("quality"))
    for each, pseudonym in [(code, "Me"), (code, "Ann"), (other, "Me")]:
        trained(store, each, pseudonym, pseudonym)
        store.submit(each, pseudonym, 1, answer(SCORES))
    everything = exported(store, code)
    store.set_left_out(code, ["Me"], True)
    assert (store.roster(code), store.roster(other)) == ({"Me": True, "Ann": False}, {"Me": False})
    assert (store.test(code).n_joined, {row["pseudonym"] for row in exported(store, code)}) == (1, {"Ann"})
    store.set_left_out(code, ["Me"], False)
    assert exported(store, code) == everything


def test_a_newer_or_damaged_database_is_refused_untouched(store):
    store.create(*built("abx"))
    with closing(sqlite3.connect(store.path)) as db:
        db.execute(f"PRAGMA user_version = {VERSION + 1}")
    for content, cause in [
        (store.path.read_bytes(), "newer version"),
        (b"not a database" * 99, "can't be used"),
    ]:
        store.path.write_bytes(content)
        with pytest.raises(Unavailable, match=cause):
            store.create(*built("abx"))
        assert [path.read_bytes() for path in store.path.parent.iterdir()] == [content]


def test_a_version_1_database_is_read_unchanged_and_upgraded_whole(tmp_path):
    """The fixture is a dump of a scripted run. Never regenerate it: it stands for users' files."""
    store = Store(tmp_path)
    with closing(sqlite3.connect(store.path)) as db:
        db.executescript((Path(__file__).parent / "version_1.sql").read_text())
    released = store.path.read_bytes()
    (test,) = store.tests()
    rows = exported(store, test.code)
    assert {row["rating_stimulus"]: row["rating_score"] for row in rows} == {
        "reference": "100",
        "system": "35",
    }
    listener = store.listener(test.code, "token")
    assert listener.position == 2
    assert trial_audio(store, test, listener, 1).startswith(b"fLaC")
    assert store.roster(test.code) == {"script": False}
    assert store.path.read_bytes() == released

    store.set_left_out(test.code, ["script"], True)  # the first write upgrades it
    assert exported(store, test.code) == []
    store.set_left_out(test.code, ["script"], False)
    assert (store.tests(), exported(store, test.code)) == ([test], rows)
    assert store.listener(test.code, "token") == listener


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n=1"])
def test_a_formula_is_exported_as_text(store, text):
    code = store.create(*built("quality"))
    trained(store, code, pseudonym=text)
    store.submit(code, "token", 1, answer(SCORES, comment=text))
    row = exported(store, code)[0]
    assert (row["pseudonym"], row["rating_comment"]) == (f"'{text.strip()}", f"'{text}")


def test_the_command_lists_tests_and_exports_webmushras_columns(store, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(ubss, ["ratings", *arguments, "--data-dir", str(store.path.parent)])

    assert "no listening tests" in run().output
    code, abx = store.create(*built("quality")), store.create(*built("abx"))
    name, comment = "Zoë'); DROP TABLE tests;--", 'a, "b"\n<i>c'
    trial = trained(store, code, pseudonym=name).trials[1]
    store.submit(code, "token", 1, answer(SCORES, comment=comment))
    assert run().output.splitlines()[2].split()[:5] == [code, "quality", "open", "1", "0"]

    heading, *rows = csv.reader(StringIO(run(code).stdout_bytes.decode(), newline=""))
    assert ",".join(heading) == (
        "session_test_id,pseudonym,session_uuid,trial_id,rating_stimulus,rating_score,rating_time,rating_comment"
    )
    assert {row[4]: int(row[5]) for row in rows} == dict(zip(trial.sounds[1:], SCORES, strict=True))
    assert {(row[1], row[3], *row[6:]) for row in rows} == {(name, f"song{trial.excerpt}", "1234", comment)}
    assert run(abx).stdout.strip() == (
        "session_test_id,pseudonym,trial_id,choice_reference,choice_non_reference,choice_answer,choice_time,"
        "choice_comment"
    )

    file = tmp_path / "ratings.csv"
    assert run(code, "-o", str(file)).exit_code == 0
    assert "already exists" in run(abx, "-o", str(file)).output
    assert file.read_bytes() == run(code).stdout_bytes
    assert run("unknown").exit_code == 1
