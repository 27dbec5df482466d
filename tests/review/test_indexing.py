import threading

import pytest

import relook
from relook.images import work
from relook.images.encoders.pixels import PixelEncoder
from relook.review import indexing
from tests.images.samples import digits
from tests.samples import open_pictures

COUNT = 5 * PixelEncoder.batch


@pytest.fixture
def tags(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    collection = digits(tmp_path / "digits", COUNT)
    return {str(collection.path(item)): list(tags) for item, tags in enumerate(collection.tags)}


@pytest.fixture
def gate(monkeypatch):
    """Holds back every batch of images after the second, until it is set."""
    opened, encode, batches = threading.Event(), work.encode_jobs, []

    def held_back(encoder, jobs):
        batches.append(jobs)
        assert len(batches) <= 2 or opened.wait(120)
        return encode(encoder, jobs)

    monkeypatch.setattr(work, "encode_jobs", held_back)
    yield opened
    opened.set()


@pytest.mark.parametrize(("limit", "value"), [("FIRST_PAGE_AFTER_S", 0), ("FIRST_PAGE_ITEMS", 100)])
def test_a_first_page_comes_early_and_the_queue_takes_in_the_rest(tags, gate, monkeypatch, limit, value):
    monkeypatch.setattr(indexing, "FIRST_PAGE_AFTER_S", 999)
    monkeypatch.setattr(indexing, limit, value)
    with open_pictures(tags, project=":memory:") as project:
        assert len(project.review().next_page().cards) == 24
        assert project.indexing.running and project.indexing.done < COUNT
        early = project.suspects(50)
        gate.set()
        project.index()
        late = project.suspects(50)
    with open_pictures(tags, project=":memory:") as whole:
        whole.index()
        assert [c.item for c in early] != [c.item for c in late] == [c.item for c in whole.suspects(50)]


def test_closing_stops_the_background_and_keeps_what_it_did(tags, gate, monkeypatch):
    monkeypatch.setattr(indexing, "FIRST_PAGE_AFTER_S", 0)
    with open_pictures(tags, project=":memory:") as project:
        project.prepare()
        project._indexing.stop(timeout_s=0)
        gate.set()
    stopped_at, reports = project.indexing.done, []
    assert not project.indexing.running and project.indexing.error is None and 0 < stopped_at < COUNT
    with open_pictures(tags, project=":memory:") as again:
        again.index(progress=lambda step, done, total: reports.append(done))
    assert reports[0] == stopped_at


def test_the_review_goes_on_without_a_second_model_and_says_how_to_do_without(tags, tmp_path):
    with relook.open(tags, ":memory:", encoder="pixels", text_encoder=str(tmp_path / "typo")) as project:
        with pytest.raises(relook.RelookError, match="--text-encoder none"):
            project.index()
        assert len(project.review().next_page().cards) == 24
