"""Raw replies on disk, each written as it arrives.

SQLite, because a reply must outlast kill -9 and a Parquet file for each would not scale.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from truerate.errors import BadInput
from truerate.models.calls import NoVerdict, Reply

FILE_NAME = "replies.sqlite"
# A pin describes the model as it is now, so it says nothing of much older replies.
PIN_REACH_SECONDS = 7 * 24 * 3600

_FIRST_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, raw TEXT, stop TEXT, model TEXT,
    input_tokens INTEGER, output_tokens INTEGER, cost REAL, traces INTEGER NOT NULL,
    confidence REAL, was_sent INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS answers (
    key TEXT PRIMARY KEY, content_hash TEXT NOT NULL, call INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS failures (key TEXT PRIMARY KEY, runs INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS waiting (
    fingerprint TEXT NOT NULL, key TEXT NOT NULL, content_hash TEXT NOT NULL, body TEXT NOT NULL,
    UNIQUE (fingerprint, key));
PRAGMA user_version = 1;
"""
# Step N takes the file from version N to N + 1.
_STEPS = (
    _FIRST_TABLES,
    "BEGIN IMMEDIATE; ALTER TABLE calls ADD budget_id TEXT; PRAGMA user_version = 2; COMMIT",
    "CREATE TABLE IF NOT EXISTS first_pins (stem TEXT PRIMARY KEY, pin TEXT NOT NULL);"
    "PRAGMA user_version = 3",
)


@dataclass(frozen=True, slots=True)
class Question:
    """One trace as one judge version asks about it."""

    key: str
    content_hash: str
    body: str
    # Its key from before the model was pinned, if that answer still holds.
    unpinned_key: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    reply: Reply
    # How many traces shared the call.
    traces: int = 1
    # From log-probabilities, which are too bulky to keep.
    confidence: float | None = None


class Cache:
    """A connection, for one thread at a time. The calls that it keeps count against `budget_id`."""

    def __init__(self, folder: Path, budget_id: str | None = None) -> None:
        self._budget_id = budget_id
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / FILE_NAME
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            # SQLite does not wait for its lock while it switches a new file to WAL.
            with FileLock(folder / "replies.lock"):
                for step in _STEPS[self._db.execute("PRAGMA user_version").fetchone()[0] :]:
                    self._db.executescript(step)
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        except sqlite3.DatabaseError as error:
            self._db.close()
            if isinstance(error, sqlite3.OperationalError):
                # A full disk or a lock, which deleting paid replies would not mend.
                raise
            raise BadInput(
                f"The reply cache {path} cannot be opened: {error}. If it is damaged, delete it: "
                "stored verdicts are kept elsewhere."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def answer(self, key: str) -> Answer | None:
        row = self._db.execute(
            "SELECT raw, stop, model, input_tokens, output_tokens, cost, traces, confidence "
            "FROM answers JOIN calls ON calls.id = answers.call WHERE key = ?",
            (key,),
        ).fetchone()
        return row and Answer(Reply(row[0], row[1] and NoVerdict(row[1]), *row[2:6]), *row[6:])

    def is_first_pin(self, unpinned_stem: str, pin: str) -> bool:
        """The first pin names the model that was answering. A later one names another."""
        self._db.execute("INSERT OR IGNORE INTO first_pins VALUES (?, ?)", (unpinned_stem, pin))
        query = "SELECT pin FROM first_pins WHERE stem = ?"
        return bool(self._db.execute(query, (unpinned_stem,)).fetchone()[0] == pin)

    def adopt_unpinned(self, question: Question) -> Answer | None:
        self._db.execute(
            "INSERT OR IGNORE INTO answers SELECT ?, content_hash, call "
            "FROM answers JOIN calls ON calls.id = answers.call WHERE key = ? AND time > ?",
            (question.key, question.unpinned_key, time.time() - PIN_REACH_SECONDS),
        )
        return self.answer(question.key)

    def keep(self, answer: Answer, questions: Sequence[Question], *, sent: bool = True) -> None:
        """Records a call. With no questions, only what it spent is kept."""
        reply = answer.reply
        said = (reply.text if questions else None, reply.stop, reply.model)
        spent = (reply.input_tokens, reply.output_tokens, reply.cost)
        with self._transaction():
            call = self._db.execute(
                "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    time.time(),
                    *said,
                    *spent,
                    answer.traces,
                    answer.confidence,
                    sent,
                    self._budget_id,
                ),
            ).lastrowid
            self._db.executemany(
                "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)",
                [(question.key, question.content_hash, call) for question in questions],
            )

    def failed_runs(self) -> dict[str, int]:
        query = "SELECT key, runs FROM failures WHERE key NOT IN (SELECT key FROM answers)"
        return dict(self._db.execute(query))

    def count_failure(self, key: str) -> int:
        query = "INSERT INTO failures VALUES (?, 1) ON CONFLICT DO UPDATE SET runs = runs + 1"
        return int(self._db.execute(f"{query} RETURNING runs", (key,)).fetchall()[0][0])

    def set_waiting(self, fingerprint: str, questions: Iterable[Question]) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM waiting WHERE fingerprint = ?", (fingerprint,))
            self._db.executemany(
                "INSERT OR IGNORE INTO waiting VALUES (?, ?, ?, ?)",
                ((fingerprint, q.key, q.content_hash, q.body) for q in questions),
            )

    def waiting(self, fingerprint: str, limit: int) -> tuple[list[Question], int]:
        """The next questions that wait for a pasted answer, and how many wait in all."""
        rows = self._db.execute(
            "SELECT key, content_hash, body, count(*) OVER () FROM waiting WHERE fingerprint = ? "
            "AND key NOT IN (SELECT key FROM answers) ORDER BY rowid LIMIT ?",
            (fingerprint, limit),
        ).fetchall()
        return [Question(*row[:3]) for row in rows], rows[0][3] if rows else 0

    def spent(self) -> tuple[int, float]:
        query = "SELECT count(*), total(cost) FROM calls WHERE was_sent AND budget_id = ?"
        calls, cost = self._db.execute(query, (self._budget_id,)).fetchone()
        return calls, cost

    def forget(self, content_hashes: Iterable[str]) -> int:
        self._db.execute("CREATE TEMP TABLE gone (content_hash TEXT)")
        with self._transaction():
            self._db.executemany("INSERT INTO gone VALUES (?)", zip(content_hashes))
            self._db.execute("DELETE FROM waiting WHERE content_hash IN gone")
            # A batch's reply speaks of all its traces, so the neighbours lose it too.
            forgotten = self._db.execute(
                "DELETE FROM answers WHERE call IN "
                "(SELECT call FROM answers WHERE content_hash IN gone)"
            ).rowcount
            self._db.execute(
                "UPDATE calls SET raw = NULL WHERE id NOT IN (SELECT call FROM answers)"
            )
        self._db.executescript("DROP TABLE gone; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        return forgotten

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def spent_from(cache_dir: Path, budget_id: str) -> tuple[int, float]:
    """Answered calls, and the cost of those with a known one."""
    with Cache(cache_dir, budget_id) as cache:
        return cache.spent()


def forget_replies(cache_dir: Path, content_hashes: Iterable[str]) -> int:
    """Erases every reply about these traces from the files. Returns how many answers went."""
    with Cache(cache_dir) as cache:
        return cache.forget(content_hashes)
