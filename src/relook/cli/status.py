import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.console import progress_bars, say
from relook.cli.options import AsJson, Source, say_unreadable, with_source
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.review.status import Status

LISTED = 10


@with_source
def status(
    source: Source,
    as_json: AsJson = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page to hand on.")
    ] = None,
) -> None:
    """Show progress, and how many errors are left."""
    with source.open(need_images=False) as project:
        try:
            with progress_bars() as progress:
                project.index(quick=True, progress=progress)
        except RelookError as error:  # Progress is worth showing even with no model to estimate by.
            say(str(error))
        figures = project.status()
        if as_json:
            print(json.dumps(asdict(figures), indent=2))
        else:
            print("\n".join(_lines(figures)))
            say_unreadable(project)
        if report:
            from relook.web.report import write_report

            write_report(project, report)


def _lines(status: "Status") -> Iterator[str]:
    yield f"Items:         {status.items:,}, with {len(status.tags):,} tags"
    yield f"Cards seen:    {status.cards_seen:,} ({status.skipped:,} skipped, {status.excluded:,} excluded)"
    yield f"Errors fixed:  {status.errors_fixed:,}"
    if left := status.errors_left:
        interval = f"90% interval: {left.low:,} to {left.high:,}"
        besides = ", besides any on the skipped cards" if status.skipped else ""
        yield f"Errors left:   about {left.estimate:,.0f} ({interval}){besides}"
    if status.audit:
        yield f"Audit:         {status.audit}"
    if status.machine_tagged:
        yield f"Unconfirmed:   {status.machine_tagged:,} items still have the machine's tags"
    if status.absent:
        yield f"Kept aside:    {status.absent:,} decisions on items that are no longer in the collection"
    for tags in status.look_alikes[:LISTED]:
        yield f"Same word:     {', '.join(map(repr, tags))}. `relook rename` merges them."
    for conflict in status.conflicts[:LISTED]:
        yield f"Conflict:      {conflict.item}: {conflict.reason}"
        yield f"               It has {conflict.source}; the review says {conflict.tags}, and that stands."
    if len(status.conflicts) > LISTED:
        yield f"               ... {len(status.conflicts):,} in all. --json lists them."
