import sqlite3
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook import RelookError
from relook.core.decisions import Action, Content, Decision
from relook.store.log import Log
from relook.store.schema import FORMAT_VERSION

TEXT = st.text() | st.just("caf\udce9'; DROP TABLE actions; --")
TAGS = st.lists(TEXT, max_size=3).map(tuple)
CONTENTS = st.none() | st.builds(Content, TEXT, TEXT, st.integers(0), st.none() | TAGS)
DECISIONS = st.builds(Decision, TEXT, st.just("changed"), TEXT, TAGS, TAGS, TAGS, CONTENTS, st.floats(0, 1))


@given(st.lists(DECISIONS, max_size=4))
def test_any_text_reads_back_as_it_was_written(decisions):
    log, action = Log(None), Action("page", "ana", tuple(decisions), "page-1")
    with log.writing():
        log.append(action)
    assert [replace(found, at="") for found in log.since(0)] == [replace(action, id=1)]


@pytest.mark.parametrize("statement", ["DELETE FROM actions", "UPDATE actions SET kind = 'edit'"])
def test_decisions_can_only_be_appended(tmp_path, statement):
    log = Log(tmp_path)
    with log.writing():
        log.append(Action("page", "ana"))
    with pytest.raises(sqlite3.IntegrityError):
        sqlite3.connect(log.path).execute(statement)


def test_a_project_from_a_newer_version_is_refused_untouched(tmp_path):
    path = Log(tmp_path).path
    sqlite3.connect(path).execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(RelookError, match="newer Relook"):
        Log(tmp_path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_another_programs_database_and_a_damaged_file_are_refused_untouched(tmp_path):
    path = tmp_path / "decisions.sqlite"
    sqlite3.connect(path).execute("CREATE TABLE theirs (x)")
    for content, cause in ((path.read_bytes(), "not a Relook project"), (b"junk" * 500, "backup")):
        path.write_bytes(content)
        with pytest.raises(RelookError, match=cause):
            Log(tmp_path)
        assert path.read_bytes() == content


def test_a_full_disk_refuses_the_page_loses_nothing_and_takes_it_later(sample):
    with sample.open() as project:
        review = project.review()
        first = review.next_page()
        review.submit(first, sample.fixes(first))
        # SQLite reports this limit exactly as it does a full disk.
        project._log._connection.execute("PRAGMA max_page_count = 1")
        page = review.next_page()
        change = {page.cards[0].item: ["x" * 499 + str(n) for n in range(10)]}
        with pytest.raises(RelookError, match="disk is full"):
            review.submit(page, change)
        assert project.tags() == sample.truth
        project._log._connection.execute("PRAGMA max_page_count = 100000")
        review.submit(page, change)
    with sample.open() as project:
        assert project.tags() == sample.truth | change


def test_a_damaged_action_is_named_and_nothing_is_changed(tmp_path):
    log = Log(tmp_path)
    with log.writing():
        log.append(Action("page", "ana"))
    log.path.write_bytes(damaged := log.path.read_bytes().replace(b'"decisions":', b'"decisions"!'))
    with pytest.raises(RelookError, match=r"damaged\. Restore it from a backup"):
        Log(tmp_path).since(0)
    assert log.path.read_bytes() == damaged
