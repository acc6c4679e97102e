"""Tests, their audio and their answers, in one SQLite file. A method returns only after its commit."""

import os
import secrets
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path
from pydantic import TypeAdapter

from ubss_core.base.errors import InputError
from ubss_core.listening import protocol
from ubss_core.listening.protocol import Answer, Design, Response, Trial

DATA_DIR_VARIABLE = "UBSS_DATA_DIR"
FILE_NAME = "listening.sqlite3"
VERSION = 2  # 2 added the table left_out, and delays to a design
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike on a projector

SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS tests (
    code TEXT PRIMARY KEY,
    design TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    open INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE IF NOT EXISTS stimuli (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    excerpt INTEGER NOT NULL,
    name TEXT NOT NULL,
    flac BLOB NOT NULL,
    PRIMARY KEY (test, excerpt, name)
);
CREATE TABLE IF NOT EXISTS listeners (
    uuid TEXT PRIMARY KEY,
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    token TEXT NOT NULL,
    pseudonym TEXT NOT NULL,
    trials TEXT NOT NULL,
    UNIQUE (test, token),
    UNIQUE (test, pseudonym)
);
CREATE TABLE IF NOT EXISTS answers (
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    position INTEGER NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (listener, position)
);
CREATE TABLE IF NOT EXISTS left_out (
    listener TEXT PRIMARY KEY REFERENCES listeners ON DELETE CASCADE
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
TESTS = """
SELECT code, design, created, open,
    (SELECT count(*) FROM listeners WHERE test = code AND uuid NOT IN left_out)
FROM tests
"""
TRIALS = TypeAdapter(tuple[Trial, ...])

Stimuli = Mapping[tuple[int, str], bytes]
"""FLAC files by the excerpt's index and the stimulus's name."""


class NotFound(InputError):
    """No such test, listener or trial."""


class Closed(InputError):
    def __init__(self) -> None:
        super().__init__("This test is closed and takes no more answers.")


class AlreadyAnswered(InputError):
    def __init__(self) -> None:
        super().__init__(
            "You had already submitted this trial, perhaps in another tab. That first answer stands, "
            "and this one was not saved."
        )


class Unavailable(InputError):
    """The database can't be used. Nothing was changed."""


@dataclass(frozen=True)
class StoredTest:
    code: str
    design: Design
    created: str  # UTC
    open: bool
    n_joined: int  # without those who are left out


@dataclass(frozen=True)
class Listener:
    uuid: str
    pseudonym: str
    trials: tuple[Trial, ...]
    position: int  # of the first trial not yet answered; 0 is the training


class Store:
    """Each call opens its own connection, so threads and processes can share the file."""

    def __init__(self, folder: Path | str | None = None) -> None:
        folder = folder or Path(os.environ.get(DATA_DIR_VARIABLE) or user_data_path("ubss", appauthor=False))
        self.path = Path(folder) / FILE_NAME

    def create(self, design: Design, stimuli: Stimuli) -> str:
        """Returns the new test's code, which is also its address."""
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
        with self._transaction(write=True) as db:
            db.execute("INSERT INTO tests (code, design) VALUES (?, ?)", (code, design.model_dump_json()))
            rows = ((code, excerpt, name, flac) for (excerpt, name), flac in stimuli.items())
            db.executemany("INSERT INTO stimuli VALUES (?, ?, ?, ?)", rows)
        return code

    def tests(self) -> list[StoredTest]:
        """Newest first."""
        with self._transaction() as db:
            return [_as_test(*row) for row in db.execute(TESTS + "ORDER BY rowid DESC")]

    def test(self, code: str) -> StoredTest:
        with self._transaction() as db:
            return _test(db, code)

    def set_open(self, code: str, is_open: bool) -> None:
        with self._transaction(write=True) as db:
            db.execute("UPDATE tests SET open = ? WHERE code = ?", (is_open, code))

    def delete(self, code: str) -> None:
        with self._transaction(write=True) as db:
            db.execute("DELETE FROM tests WHERE code = ?", (code,))

    def stimulus(self, code: str, excerpt: int, name: str) -> bytes:
        with self._transaction() as db:
            query = "SELECT flac FROM stimuli WHERE test = ? AND excerpt = ? AND name = ?"
            if row := db.execute(query, (code, excerpt, name)).fetchone():
                return row[0]
        raise NotFound("This test has been deleted.")

    def join(self, code: str, token: str, pseudonym: str) -> Listener:
        """Enrol whoever holds the secret `token`. Joining again with it changes nothing."""
        pseudonym = protocol.one_line(pseudonym, "pseudonym", protocol.MAX_PSEUDONYM)
        with self._transaction(write=True) as db:
            test = _test(db, code)
            taken = dict(db.execute("SELECT pseudonym, token FROM listeners WHERE test = ?", (code,)))
            if token not in taken.values():
                if not test.open:
                    raise Closed
                if len(taken) >= protocol.MAX_LISTENERS:
                    raise InputError(f"This test is full: the limit is {protocol.MAX_LISTENERS} listeners.")
                trials = TRIALS.dump_json(protocol.draw_trials(test.design, secrets.SystemRandom())).decode()
                row = (str(uuid.uuid4()), code, token, protocol.unused(pseudonym, taken), trials)
                db.execute("INSERT INTO listeners VALUES (?, ?, ?, ?, ?)", row)
            return _listener(db, code, token)

    def listener(self, code: str, token: str) -> Listener:
        with self._transaction() as db:
            return _listener(db, code, token)

    def submit(self, code: str, token: str, position: int, answer: Answer) -> Listener:
        """Record the answer to a trial. Sending it again is harmless; a different one is refused."""
        with self._transaction(write=True) as db:
            test, listener = _test(db, code), _listener(db, code, token)
            if 0 <= position < listener.position:
                query = "SELECT answer FROM answers WHERE listener = ? AND position = ?"
                (first,) = db.execute(query, (listener.uuid, position)).fetchone()
                if not answer.says_the_same(Answer.model_validate_json(first)):
                    raise AlreadyAnswered
                return listener
            if not test.open:
                raise Closed
            if position != listener.position or position >= len(listener.trials):
                raise InputError("That is not your current trial. Reload the page.")
            protocol.check_answer(test.design.kind, listener.trials[position], answer)
            row = (listener.uuid, position, answer.model_dump_json())
            db.execute("INSERT INTO answers VALUES (?, ?, ?)", row)
            return _listener(db, code, token)

    def roster(self, code: str) -> dict[str, bool]:
        """Everyone's pseudonym in the order of joining, and whether they are left out."""
        query = "SELECT pseudonym, uuid IN left_out FROM listeners WHERE test = ? ORDER BY rowid"
        with self._transaction() as db:
            return {pseudonym: bool(left_out) for pseudonym, left_out in db.execute(query, (code,))}

    def set_left_out(self, code: str, pseudonyms: Iterable[str], left_out: bool) -> None:
        """Take listeners out of the counts and `responses`, or put them back. Their answers are kept."""
        who = "SELECT uuid FROM listeners WHERE test = ? AND pseudonym = ?"
        add = f"INSERT OR IGNORE INTO left_out {who}"
        remove = f"DELETE FROM left_out WHERE listener = ({who})"
        with self._transaction(write=True) as db:
            db.executemany(add if left_out else remove, [(code, pseudonym) for pseudonym in pseudonyms])

    def responses(self, code: str) -> list[Response]:
        """The answers of all who aren't left out, without the training's, in the order given."""
        query = """
        SELECT uuid, pseudonym, json_extract(trials, '$[' || position || ']'), answer
        FROM listeners JOIN answers ON listener = uuid
        WHERE test = ? AND position > 0 AND uuid NOT IN left_out ORDER BY listeners.rowid, position
        """
        with self._transaction() as db:
            rows = db.execute(query, (code,)).fetchall()
        return [
            Response(
                listener=listener,
                pseudonym=pseudonym,
                trial=Trial.model_validate_json(trial),
                answer=Answer.model_validate_json(answer),
            )
            for listener, pseudonym, trial, answer in rows
        ]

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise Unavailable(
                        f"{self.path} was written by a newer version of ubss (format {version}; this one "
                        f"reads {VERSION}) and was left untouched. Upgrade ubss, or use another --data-dir."
                    )
                if version == 0 or (version < VERSION and write):
                    db.executescript(SCHEMA)  # adds whatever is missing, in one transaction
                elif version < VERSION:  # reading leaves an old file as it is: it may be a backup
                    db.execute("CREATE TEMP TABLE left_out (listener TEXT)")
                db.executescript("PRAGMA foreign_keys = 1; PRAGMA synchronous = 3; PRAGMA secure_delete = 1")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")  # after an error, closing rolls back
        except (sqlite3.Error, OSError) as error:
            raise Unavailable(
                f"{self.path} can't be used: {error}. Check it and the disk, or use another --data-dir."
            ) from error


def _as_test(code: str, design: str, created: str, is_open: int, n_joined: int) -> StoredTest:
    return StoredTest(code, Design.model_validate_json(design), created, bool(is_open), n_joined)


def _test(db: sqlite3.Connection, code: str) -> StoredTest:
    if row := db.execute(TESTS + "WHERE code = ?", (code,)).fetchone():
        return _as_test(*row)
    raise NotFound("There is no test with this code. Check it for a typing error; it may have been deleted.")


def _listener(db: sqlite3.Connection, code: str, token: str) -> Listener:
    query = """
    SELECT uuid, pseudonym, trials, (SELECT count(*) FROM answers WHERE listener = uuid)
    FROM listeners WHERE test = ? AND token = ?
    """
    if row := db.execute(query, (code, token)).fetchone():
        return Listener(row[0], row[1], TRIALS.validate_json(row[2]), row[3])
    raise NotFound("You have not joined this test. Reload the page.")
