import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from relook.cli.console import progress_bars
from relook.cli.options import AsJson, PageSize, Ranker, Source, say_unreadable, with_source


@with_source
def simulate(
    source: Source,
    truth: Annotated[Path, typer.Option(metavar="FILE", help="The right tags.")],
    ranker: Ranker = "default",
    page_size: PageSize = 24,
    slip: Annotated[float, typer.Option(min=0, max=1, help="The share of cards answered wrongly.")] = 0.0,
    seed: int = 0,
    quick: Annotated[bool, typer.Option("--quick", help="Rank by the first pass alone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replay a review against known tags, with a simulated reviewer. Nothing is saved."""
    from relook.review.opening import IN_MEMORY
    from relook.study import simulate as simulation

    with source.open(project=IN_MEMORY) as project:
        reviewer = simulation.SimulatedReviewer(project, simulation.read_truth(truth), slip, seed)
        review = project.review(page_size, ranker=ranker, seed=seed)
        with progress_bars() as progress:
            if ranker == "default":
                project.index(quick, progress)
            project.prepare(ranker, progress)
        say_unreadable(project)
        outcome = simulation.simulate(review, reviewer)
    if as_json:
        print(json.dumps({"reviewer": "simulated", "ranker": ranker, **asdict(outcome)}))
        return
    print(
        f"A simulated reviewer fixed {outcome.errors_fixed:,} of {outcome.errors:,} errors "
        f"in {outcome.cards_seen:,} cards."
    )
    if outcome.wasted_looks is None:
        print("The cards ran out before 90% of the errors were fixed.")
    else:
        print(f"Wasted looks before 90% were fixed: {outcome.wasted_looks:,}")
