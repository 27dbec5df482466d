"""The report, opened from a file as a colleague would."""

import pytest
from playwright.sync_api import expect

from relook import RelookError
from relook.web.overview import thinned
from relook.web.report import write_report


def test_the_report_is_self_contained_and_tells_what_changed_and_what_is_left(
    project, photos, page, tmp_path
):
    review = project.review()
    first = review.next_page()
    markup = "<script>document.title = 'ran'</script>"
    changes = {card.item: [photos.truth[card.item]] for card in first.cards} | {photos.wrong[0]: [markup]}
    review.submit(first, changes)
    write_report(project, tmp_path / "report.html")

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert [url for url in requested if not url.startswith("data:")] == [page.url]
    assert page.locator("script").count() == 0

    def section(title):
        return page.locator("section", has=page.get_by_role("heading", name=title))

    expect(section("What changed").locator("figure")).to_have_count(9)
    expect(section("What changed")).to_contain_text(markup)
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    # Images 10, 40 and 70 are green, and were tagged blue.
    expect(section("confused").get_by_role("row", name="blue green 3")).to_be_visible()
    left = project.errors_left()
    expect(section("What is left")).to_contain_text(f"90% interval of {left.low} to {left.high}")


def test_a_report_can_be_written_before_any_decision(project, tmp_path):
    write_report(project, tmp_path / "report.html")
    assert "Nothing yet." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_report_never_replaces_a_file_that_is_no_web_page(project, photos):
    before = photos.tags_file.read_bytes()
    with pytest.raises(RelookError, match=r"must end in \.html"):
        write_report(project, photos.tags_file)
    assert photos.tags_file.read_bytes() == before


def test_a_long_curve_is_thinned_but_keeps_its_ends():
    curve = [(24 * pages, pages) for pages in range(1, 1001)]
    points = thinned(curve)
    assert (points[0], points[-1]) == ((0, 0), (24_000, 1000))
    assert 60 < len(points) <= 121 and points == sorted(points)
