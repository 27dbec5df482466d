"""The append-only log of actions, in one SQLite file."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from relook.core.decisions import Action, Content, Decision
from relook.core.errors import RelookError
from relook.store import schema

FILE_NAME = "decisions.sqlite"
BUSY_TIMEOUT_S = 30
RESTORE = "Restore it from a backup, or choose another folder with --project."


class Log:
    """Several processes may share a log. Within one, the caller lets in one thread at a time."""

    def __init__(self, folder: Path | None, before_saving: Callable[[], object] = lambda: None) -> None:
        """With no folder, the log lasts only as long as this object."""
        self._before_saving = before_saving
        self.path = folder / FILE_NAME if folder else Path(":memory:")
        with self._explained("open"):
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            with ExitStack() as on_failure:
                on_failure.callback(self.close)
                # A rollback journal, not a write-ahead log: the one file is then always the whole project.
                self._connection.execute("PRAGMA synchronous = EXTRA")
                if schema.stored_version(self._connection, self.path) < schema.FORMAT_VERSION:
                    with self.writing():
                        schema.migrate(self._connection, self.path)
                on_failure.pop_all()

    def close(self) -> None:
        self._connection.close()

    def since(self, action_id: int) -> list[Action]:
        """The actions after `action_id`, oldest first."""
        with self._explained("read"):
            rows = self._connection.execute(
                "SELECT id, at, kind, reviewer, page, undoes, details FROM actions WHERE id > ? ORDER BY id",
                (action_id,),
            ).fetchall()
        try:
            return [_action(*row) for row in rows]
        except (ValueError, KeyError, TypeError) as error:
            raise RelookError(f"Could not read {self.path}: an action in it is damaged. {RESTORE}") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What is appended is on disk when the block ends, or not at all."""
        with self._explained("save to"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            # A newer release may have upgraded the file since it was opened here.
            schema.stored_version(self._connection, self.path)
            yield

    def append(self, action: Action) -> None:
        """Call inside `writing`. The log gives the action its id and time."""
        self._before_saving()
        details = {
            "decisions": [decision._asdict() for decision in action.decisions],
            "renamed": action.renamed,
            "open_cards": action.open_cards,
        }
        self._connection.execute(
            "INSERT INTO actions (at, kind, reviewer, page, undoes, details) VALUES (?, ?, ?, ?, ?, ?)",
            (
                datetime.now(UTC).isoformat(timespec="seconds"),
                action.kind,
                action.reviewer,
                action.page,
                action.undoes,
                # JSON's ASCII escapes also carry file names that are not UTF-8, which SQLite's text cannot.
                json.dumps(details, separators=(",", ":")),
            ),
        )

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise RelookError("The project is closed. Open it again with relook.open.") from error
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            advice = "Pass --project with a folder that you can write to."
            if verb != "open":
                advice = "Earlier decisions are safe. Check the disk's free space, then try again."
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = RESTORE
            raise RelookError(f"Could not {verb} {self.path}: {reason}. {advice}") from error


def _action(id: int, at: str, kind: Any, reviewer: str, page: str, undoes: int, details: str) -> Action:
    fields = json.loads(details)
    decisions = tuple(
        Decision(
            d["item"],
            d["answer"],
            d["tag"],
            tuple(d["before"]),
            tuple(d["after"]),
            tuple(d["source"]),
            d["content"] and _content(*d["content"]),
            d["gaze"],
        )
        for d in fields["decisions"]
    )
    return Action(kind, reviewer, decisions, page, undoes, fields["renamed"], fields["open_cards"], id, at)


def _content(file: str, key: str, size_bytes: int, twins: list[str] | None) -> Content:
    return Content(file, key, size_bytes, None if twins is None else tuple(twins))
