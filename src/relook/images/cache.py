"""Bytes that took time to make, kept by key. Losing or damaging them costs only that time again."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import closing, suppress
from pathlib import Path

from relook.loading.files import cache_folder

KEYS_A_QUERY = 900
SCAN_FROM_SHARE = 0.2
"""For this share of the rows, reading them all in order is quicker than seeking each."""
DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


class Cache:
    """One SQLite file in the cache folder, which any number of threads and processes may share.

    No method fails. A value that does not match its checksum is absent, a file that SQLite cannot read is
    started afresh, and what does not fit on the disk is not kept.
    """

    def __init__(self, folder: str, name: str) -> None:
        self._folder = folder
        self._name = name

    def get(self, keys: Set[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """The keys that are present, each with its value, in no set order."""
        try:
            with closing(self._connect()) as database:
                for condition, values in _queries(database, keys):
                    rows = database.execute(
                        f"SELECT key, value, checksum FROM kept WHERE {condition}", values
                    )
                    for key, value, checksum in rows.fetchall():
                        if key in keys and type(value) is bytes and checksum == _checksum(key, value):
                            yield key, value
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._drop_if_damaged(error)

    def get_one(self, key: bytes) -> bytes | None:
        return dict(self.get({key})).get(key)

    def put(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        rows = [(key, value, _checksum(key, value)) for key, value in entries]
        if rows and not self._insert(rows):
            self._insert(rows)

    def _insert(self, rows: list[tuple[bytes, bytes, int]]) -> bool:
        """False if the file was damaged, and is worth a second try now that it is gone."""
        try:
            with closing(self._connect()) as database, database:
                database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", rows)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            return not self._drop_if_damaged(error)
        return True

    def _path(self) -> Path:
        return cache_folder(self._folder) / f"{self._name}.sqlite"

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path(), timeout=10)
        try:
            # Large pages waste little beside rows of a few kilobytes. The checksums stand in for syncing.
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS kept (key BLOB UNIQUE, value BLOB, checksum INTEGER)"
            )
        except Exception:
            database.close()
            raise
        return database

    def _drop_if_damaged(self, error: Exception) -> bool:
        # Text that is not UTF-8 fails in Python's own layer, without a code. Only damage puts text here.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        damaged = not isinstance(error, OSError) and code in DAMAGE
        if damaged:
            with suppress(OSError):
                self._path().unlink()
        return damaged


def _queries(database: sqlite3.Connection, keys: Set[bytes]) -> Iterator[tuple[str, Sequence[object]]]:
    """Conditions that cover the keys between them. Each is brief, so that writers never wait long."""
    if len(keys) > KEYS_A_QUERY:
        last = database.execute("SELECT max(rowid) FROM kept").fetchone()[0] or 0
        if 0 <= last * SCAN_FROM_SHARE <= len(keys):
            for start in range(1, last + 1, KEYS_A_QUERY):
                yield "rowid >= ? AND rowid < ?", (start, start + KEYS_A_QUERY)
            return
    listed = list(keys)
    for start in range(0, len(listed), KEYS_A_QUERY):
        some = listed[start : start + KEYS_A_QUERY]
        yield f"key IN ({','.join('?' * len(some))})", some


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))
