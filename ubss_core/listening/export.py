"""Ratings as CSV with webMUSHRA's columns, so that scripts written for it keep working."""

import csv
from collections.abc import Iterator, Sequence
from io import StringIO

from ubss_core.files.tables import as_cell
from ubss_core.listening.protocol import Design, Response
from ubss_core.listening.store import StoredTest

MUSHRA_COLUMNS = "session_uuid trial_id rating_stimulus rating_score rating_time rating_comment"
ABX_COLUMNS = "trial_id choice_reference choice_non_reference choice_answer choice_time choice_comment"

Row = tuple[str | int, ...]


def ratings_csv(test: StoredTest, responses: Sequence[Response]) -> str:
    """The `responses`, unscreened. Times are milliseconds spent on the trial."""
    columns, rows = (ABX_COLUMNS, _abx_rows) if test.design.kind == "abx" else (MUSHRA_COLUMNS, _mushra_rows)
    file = StringIO()
    writer = csv.writer(file)
    writer.writerow(["session_test_id", "pseudonym", *columns.split()])
    for response in responses:
        for row in rows(test.design, response):
            answer = response.answer
            cells = (test.code, response.pseudonym, *row, answer.milliseconds, answer.comment)
            writer.writerow(map(as_cell, cells))
    return file.getvalue()


def _mushra_rows(design: Design, response: Response) -> Iterator[Row]:
    excerpt = design.excerpts[response.trial.excerpt]
    for name in excerpt.stimuli:
        yield response.listener, excerpt.name, name, response.ratings[name]


def _abx_rows(design: Design, response: Response) -> Iterator[Row]:
    excerpt = design.excerpts[response.trial.excerpt]
    first, second = sorted(response.trial.sounds[:2], key=excerpt.stimuli.index)
    yield excerpt.name, first, second, "correct" if response.correct else "incorrect"
