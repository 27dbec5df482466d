import threading
from collections import Counter

import pytest

import relook
from relook.review import leases
from tests.samples import write_tags


def test_the_first_page_holds_the_mistakes_with_the_right_suggestion(sample):
    with sample.open() as project:
        cards = project.review(page_size=9).next_page().cards
    assert {card.item for card in cards} == sample.wrong
    assert all(card.problem == "wrong" and card.box is None and card.file == card.item for card in cards)
    assert [card.suggestions[:1] for card in cards] == [sample.truth[card.item] for card in cards]


@pytest.mark.parametrize("ranker", ["default", "random"])
def test_a_whole_review_asks_about_each_item_once_and_ends(sample, ranker):
    asked = []
    with sample.open() as project:
        review = project.review(page_size=16, ranker=ranker)
        while page := review.next_page():
            assert len(page.cards) <= 16
            asked += [card.item for card in page.cards]
            review.submit(page, sample.fixes(page))
        assert sorted(asked) == sample.files
        assert project.tags() == sample.truth
        assert project.errors_left().high == 0


def test_a_review_of_one_tag_asks_about_nothing_else(sample):
    with sample.open() as project:
        assert {card.tag for card in project.review(page_size=90, tag="owl").next_page().cards} == {"owl"}
        with pytest.raises(relook.RelookError, match='no tag "emu"'):
            project.review(tag="emu")


def test_undo_after_restart_restores_the_previous_tags_and_shows_the_page_again(sample):
    with sample.open() as project:
        review = project.review(page_size=5)
        page = review.next_page()
        review.submit(page, sample.fixes(page))
        assert project.tags() != sample.given
    with sample.open() as project:
        review = project.review(page_size=5)
        assert review.undo()
        assert project.tags() == sample.given
        assert [card.item for card in review.next_page().cards] == [card.item for card in page.cards]
        assert review.undo() is None


def test_sending_a_page_twice_saves_it_once(sample):
    with sample.open() as project:
        review = project.review(page_size=5)
        page = review.next_page()
        review.submit(page, sample.fixes(page))
        review.submit(page, sample.fixes(page))
        assert project.status().cards_seen == 5


def test_a_stale_page_overwrites_nothing(sample):
    with sample.open() as first, sample.open() as second:
        here, there = first.review(page_size=5), second.review(page_size=5)
        page, twin = here.next_page(), there.next_page()
        here.submit(page, sample.fixes(page))
        for review, stale in ((there, twin), (here, page)):
            with pytest.raises(relook.StalePageError):
                review.submit(stale, {stale.cards[0].item: ["emu"]})
        assert second.tags() == sample.given | sample.fixes(page)


def test_an_undone_page_cannot_be_sent_again(sample):
    with sample.open() as project:
        review = project.review(page_size=5)
        page = review.next_page()
        review.submit(page, sample.fixes(page))
        review.undo()
        with pytest.raises(relook.StalePageError):
            review.submit(page, sample.fixes(page))


@pytest.mark.parametrize("tags", [[""], [None], ["a\nb"], ["x" * 501]])
def test_a_bad_tag_saves_nothing(sample, tags):
    with sample.open() as project:
        review = project.review()
        page = review.next_page()
        with pytest.raises(relook.RelookError):
            review.submit(page, {page.cards[0].item: tags})
        with pytest.raises(relook.RelookError, match="not on this page"):
            review.submit(page, {"other.png": ["cat"]})
        assert project.status().cards_seen == 0


def test_skipped_and_excluded_cards_do_not_return_and_only_exclusion_leaves_the_export(sample, tmp_path):
    with sample.open() as project:
        review = project.review(page_size=2)
        page = review.next_page()
        unsure, junk = (card.item for card in page.cards)
        review.submit(page, {}, skipped=[unsure], excluded=[junk])
        assert not {unsure, junk} & {card.item for card in project.suspects(1000)}
        project.export(tmp_path / "out.csv")
        assert unsure in (tmp_path / "out.csv").read_text()
        assert junk not in (tmp_path / "out.csv").read_text()
        project.revise(junk, excluded=False)
        assert junk in {card.item for card in project.suspects(1000)}


def test_an_answer_leaves_the_items_other_tags_open(sample):
    write_tags(sample.folder, {file: [*tags, "indoors"] for file, tags in sample.given.items()})
    with sample.open() as project:
        review = project.review(page_size=90, tag="indoors")
        review.submit(review.next_page(), {})
        left = {(card.item, card.tag, card.problem) for card in project.suspects(10_000)}
    assert ("000.png", "dog", "wrong") in left
    assert ("000.png", "cat", "missing") in left
    assert not any(tag == "indoors" for _, tag, _ in left)


def test_a_new_tag_joins_the_vocabulary_and_the_review_goes_on(sample):
    with sample.open() as project:
        review = project.review(page_size=3)
        page = review.next_page()
        review.submit(page, {page.cards[0].item: [" emu "]})
        assert project.vocabulary == ["cat", "dog", "owl", "emu"]
        assert review.next_page()
        assert project.review(tag="emu").next_page() is None


def test_an_unseen_card_comes_back_and_a_second_look_is_asked_once(sample):
    with sample.open() as project:
        review = project.review(page_size=3)
        page = review.next_page()
        overlooked, stared_at, _ = (card.item for card in page.cards)
        review.submit(page, {}, unseen=[overlooked], second_look=[stared_at])
        later = []
        while page := review.next_page():
            later += page.cards
            review.submit(page, {}, second_look=[card.item for card in page.cards if card.item == stared_at])
    assert [card.second_look for card in later if card.item == overlooked] == [False]
    assert [card.second_look for card in later if card.item == stared_at] == [True]


def test_a_team_shares_no_card_and_undo_takes_back_only_ones_own(sample):
    with sample.open() as project:
        ana, ben = (project.review(page_size=4, reviewer=name) for name in ("ana", "ben"))
        hers, his = ana.next_page(), ben.next_page()
        assert not {card.item for card in hers.cards} & {card.item for card in his.cards}
        ana.submit(hers, sample.fixes(hers))
        ben.submit(his, sample.fixes(his))
        ana.undo()
        assert project.tags() == sample.given | sample.fixes(his)


def test_an_abandoned_page_returns_to_the_queue(sample, monkeypatch):
    with sample.open() as project:
        abandoned = project.review(page_size=4, reviewer="ana").next_page()
        monkeypatch.setattr(leases, "ABANDONED_AFTER_S", 0.0)
        assert project.review(page_size=4, reviewer="ben").next_page().cards == abandoned.cards


def test_eight_threads_decide_each_card_once(sample):
    def work(review):
        while page := review.next_page():
            review.submit(page, sample.fixes(page))

    with sample.open() as project:
        reviews = [project.review(page_size=4, reviewer=f"r{n}") for n in range(8)]
        threads = [threading.Thread(target=work, args=(review,)) for review in reviews]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert project.status().cards_seen == 90
        assert project.tags() == sample.truth


def test_a_page_kept_while_the_rows_were_reordered_is_not_saved_on_other_items(sample):
    with sample.open() as project:
        page = project.review(page_size=9).next_page()
    write_tags(sample.folder, dict(reversed(sample.given.items())))
    with sample.open() as project:
        with pytest.raises(relook.StalePageError):
            project.review().submit(page, sample.fixes(page))
        assert project.tags() == sample.given


def test_a_mistyped_tag_that_is_taken_back_is_no_longer_offered(sample):
    with sample.open() as project:
        review = project.review(page_size=1)
        review.submit(page := review.next_page(), {page.cards[0].item: ["emuu"]})
        review.undo()
        review.submit(page := review.next_page(), {page.cards[0].item: ["emu"]})
        assert project.vocabulary == ["cat", "dog", "owl", "emu"]
        assert [row.tag for row in project.status().tags] == ["cat", "dog", "emu", "owl"]
        assert {tag for card in project.suspects(90) for tag in card.suggestions} == set(project.vocabulary)


def test_a_typed_tag_is_spelled_as_the_tag_file_would_give_it(sample):
    write_tags(sample.folder, sample.given | {"001.png": ["caf\u00e9 noir"]})
    with sample.open() as project:
        project.revise("002.png", ["cafe\u0301\u00a0noir"])
        assert project.tags()["002.png"] == ["caf\u00e9 noir"]


@pytest.mark.parametrize("later", [["owl"], []])
def test_undo_beneath_a_colleagues_change_leaves_counts_and_cards_as_a_restart_would(sample, later):
    def view(project):
        counts = {row.tag: row.items for row in project.status().tags}
        return counts, {(card.item, card.tag, card.problem) for card in project.suspects(1000)}

    with sample.open() as project:
        project.revise("000.png", ["cat"], reviewer="ana")
        project.revise("000.png", later, reviewer="ben")
        project.review(reviewer="ana").undo()
        counts, cards = view(project)
        assert counts == Counter(tag for tags in project.tags().values() for tag in tags)
        assert {problem for _, _, problem in cards} == {"wrong"}
    with sample.open() as project:
        assert view(project) == (counts, cards)
