import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import relook
from relook.review.tags import look_alikes
from relook.study.demo import write_digits
from tests.samples import TAGS, open_pictures, write_tags


def test_status_counts_fixes_once_and_names_the_confusions(sample):
    with sample.open() as project:
        review = project.review(page_size=12)
        page = review.next_page()
        review.submit(page, sample.fixes(page))
        status = project.status()
    assert (status.cards_seen, status.errors_fixed, status.curve) == (12, 9, [(12, 9)])
    assert sorted(status.confusions) == [("cat", "owl", 3), ("dog", "cat", 3), ("owl", "dog", 3)]
    assert [(row.tag, row.items, row.fixed) for row in status.tags] == [(tag, 30, 3) for tag in TAGS]


def test_a_clean_audit_gives_the_hypergeometric_bound(sample):
    write_tags(sample.folder, sample.truth)
    with sample.open() as project:
        review = project.review(page_size=20, audit=True)
        for _ in range(2):
            review.submit(review.next_page(), {})
        bound = project.status().audit
    plausible = max(errors for errors in range(90) if hypergeom.cdf(0, 90, errors, 40) > 0.05)
    assert (bound.sampled, bound.found, bound.wrong_at_most) == (40, 0, plausible)
    assert str(bound).startswith("With 95% confidence, under 4.5% of tags are wrong")


def test_merging_tags_is_one_action_that_can_be_undone(sample):
    messy = sample.given | {"001.png": ["Dog"], "004.png": ["dog", "DOG"]}
    write_tags(sample.folder, messy)
    with sample.open() as project:
        assert project.status().look_alikes == [["dog", "DOG", "Dog"]]
        project.rename_tags({"Dog": "dog", "DOG": "dog"})
        assert (project.tags(), project.vocabulary) == (sample.given, list(TAGS))
        review = project.review()
        assert {card.tag for card in review.next_page().cards} <= set(TAGS)
        review.undo()
        assert project.tags() == messy


def test_look_alikes_differ_in_case_spacing_or_accent_form_only():
    tags = ["hot dog", "Hot_Dog", "hot-dog", "caf\u00e9", "cafe\u0301", "cafe", "1", "-1"]
    assert look_alikes(tags) == [tags[:3], tags[3:5]]


def test_an_edit_on_an_outdated_view_is_refused(sample):
    with sample.open() as project:
        as_of = project.as_of
        project.revise("001.png", ["owl"], reviewer="ana")
        with pytest.raises(relook.StalePageError):
            project.revise("001.png", ["cat"], as_of=as_of)
        assert [(e.item, e.after, e.reviewer) for e in project.history()] == [("001.png", ["owl"], "ana")]


def test_machine_tags_stay_marked_until_someone_confirms_them(tmp_path):
    truth = write_digits(tmp_path, 150)
    untagged = list(truth)[100:]
    write_tags(tmp_path, truth | {file: [] for file in untagged})
    with open_pictures(tmp_path / "tags.csv") as project:
        tags = project.tag(keep=True)
        assert list(tags) == untagged
        assert sum(tags[file] == truth[file] for file in untagged) >= 40
    with open_pictures(tmp_path / "tags.csv") as project:
        assert project.machine_tags() == tags
        review = project.review(page_size=150)
        page = review.next_page()
        assert {card.item for card in page.cards if card.machine_tagged} == set(untagged)
        review.submit(page, {}, skipped=untagged[:1])
        assert list(project.machine_tags()) == untagged[:1]


@pytest.mark.parametrize(
    ("features", "cause"),
    [(np.ones((89, 4)), "89 rows"), (np.ones(90), "shape"), (np.full((90, 2), np.nan), "NaN")],
)
def test_vectors_that_do_not_fit_get_a_line_that_names_the_cause(sample, features, cause):
    with pytest.raises(relook.RelookError, match=cause):
        relook.open(sample.folder / "tags.csv", features=features)


def test_pickled_vectors_are_not_loaded(sample):
    np.save(sample.folder / "objects.npy", np.array([{}] * 90))
    with pytest.raises(relook.RelookError, match="not an array of numbers"):
        relook.open(sample.folder / "tags.csv", features=sample.folder / "objects.npy")


def test_a_read_only_folder_keeps_its_decisions_elsewhere(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    sample.folder.chmod(0o555)
    with sample.open() as project:
        project.revise("001.png", ["emu"])
    sample.folder.chmod(0o755)
    with sample.open() as project:
        assert project.tags()["001.png"] == ["emu"]
    assert not (sample.folder / ".relook").exists()


def test_a_model_that_cannot_be_had_is_one_line_and_not_a_hang(tmp_path):
    write_digits(tmp_path, 5)
    with relook.open(tmp_path / "tags.csv", encoder="no such folder") as project:
        with pytest.raises(relook.RelookError, match="--encoder"):
            project.review().next_page()
        assert project.status().errors_left is None


NAMES = st.sampled_from(["cat", "dog", "owl", "emu"])
STEPS = st.one_of(
    st.tuples(st.just("page"), st.lists(NAMES, unique=True, max_size=3)),
    st.tuples(st.just("rename"), NAMES, NAMES),
    st.tuples(st.just("undo")),
)


@given(st.lists(STEPS, max_size=8), st.booleans())
def test_any_run_of_actions_matches_a_stack_of_snapshots_also_when_reopened(tmp_path_factory, steps, several):
    given = {f"{n}.png": [TAGS[n % 3], "emu"][: 1 + several] for n in range(6)}
    options = {"project": tmp_path_factory.mktemp("log"), "features": np.eye(6)}
    snapshots = [given]
    with relook.open(given, **options) as project:
        review = project.review(page_size=2, ranker="random")
        for kind, *values in steps:
            if kind == "undo" and review.undo():
                snapshots.pop()
            elif kind == "page" and (page := review.next_page()):
                review.submit(page, {page.cards[0].item: values[0]})
                snapshots.append(snapshots[-1] | {page.cards[0].item: values[0]})
            elif kind == "rename" and values[0] != values[1] and values[0] in project.vocabulary:
                project.rename_tags(dict([values]))
                snapshots.append(
                    {f: [values[1] if t == values[0] else t for t in ts] for f, ts in snapshots[-1].items()}
                )
            assert as_sets(project.tags()) == as_sets(snapshots[-1])
        counts = {row.tag: row.items for row in project.status().tags if row.items}
    assert counts == {
        t: sum(t in tags for tags in snapshots[-1].values()) for ts in snapshots[-1].values() for t in ts
    }
    with relook.open(given, **options) as project:
        assert as_sets(project.tags()) == as_sets(snapshots[-1])


def as_sets(tags):
    return {item: set(names) for item, names in tags.items()}


def test_suspects_are_the_likeliest_cards_even_where_one_has_near_duplicates(sample):
    sample.vectors[[3, 6, 9]] = sample.vectors[0]
    with sample.open() as project:
        chances = [card.probability for card in project.suspects(90)]
        for count in range(1, 12):
            assert [card.probability for card in project.suspects(count)] == chances[:count]


@pytest.mark.parametrize("scale", [1e25, 1e200, 1e-200])
def test_vectors_rank_alike_at_any_scale(sample, scale):
    sample.vectors *= scale
    with sample.open() as project:
        assert {card.item for card in project.suspects(9)} == sample.wrong


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_vectors_of_few_columns_are_compared_by_distance(sample, columns):
    along_one_ray = 10 + 10 * (np.arange(sample.count) % 3)
    sample.vectors = np.random.default_rng(0).normal(along_one_ray[:, None], 0.5, (sample.count, columns))
    with sample.open() as project:
        assert {card.item for card in project.suspects(9)} == sample.wrong


def test_an_export_never_replaces_the_users_vectors(sample):
    with sample.open() as project, pytest.raises(relook.RelookError, match="own files"):
        project.export(sample.folder / "features.npy")
    assert np.array_equal(np.load(sample.folder / "features.npy"), sample.vectors)


def test_the_list_of_changes_keeps_a_tag_with_a_semicolon_whole(sample, tmp_path):
    with sample.open() as project:
        project.revise("001.png", ["a;b", "c"])
        project.export_changes(tmp_path / "changes.csv")
    with relook.open(tmp_path / "changes.csv", ":memory:", tags_column="after", need_images=False) as changes:
        assert changes.tags() == {"001.png": ["a;b", "c"]}
