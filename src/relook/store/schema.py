"""The log's tables, and the steps that bring an older log up to date."""

import sqlite3
from pathlib import Path

from relook.core.errors import RelookError

APPLICATION_ID = int.from_bytes(b"Rlok")

# Step n takes a log from format n to n + 1. Released steps are never edited.
MIGRATIONS: list[list[str]] = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE actions (
            id INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            kind TEXT NOT NULL,
            reviewer TEXT NOT NULL,
            page TEXT UNIQUE,
            undoes INTEGER UNIQUE REFERENCES actions,
            details TEXT NOT NULL
        )""",
        *(
            f"CREATE TRIGGER no_{verb} BEFORE {verb} ON actions "
            "BEGIN SELECT RAISE(ABORT, 'decisions are only ever appended'); END"
            for verb in ("update", "delete")
        ),
    ],
]
FORMAT_VERSION = len(MIGRATIONS)


def stored_version(connection: sqlite3.Connection, path: Path) -> int:
    """The log's format, 0 for a new file. Refuses a file that this release must not touch."""
    version, application, tables = connection.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > FORMAT_VERSION:
        raise RelookError(
            f"{path} was written by a newer Relook (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). It is untouched. Upgrade Relook to open it."
        )
    if tables and application != APPLICATION_ID:
        raise RelookError(f"{path} is not a Relook project. Choose another folder with --project.")
    return version


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Call inside a write transaction, so that a log is never left between formats."""
    for step in MIGRATIONS[stored_version(connection, path) :]:
        for statement in step:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
