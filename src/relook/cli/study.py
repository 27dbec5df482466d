"""`relook study`: the three-variant experiment."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relook.cli.console import progress_bars, say
from relook.cli.gaze_options import SOURCES_HELP, GazeModel
from relook.cli.hear import Aliases, Language, SpeechModel
from relook.cli.options import Source, with_source
from relook.cli.serving import Host, NoBrowser, Port
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.review.project import Project
    from relook.study.folder import Study

app = typer.Typer(help="Run and analyse the three-variant tagging experiment.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]


@app.command()
@with_source
def new(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The folder to keep the study in.")],
    tag: Annotated[
        list[str] | None, typer.Option(help="A tag to check; up to six. [default: the commonest]")
    ] = None,
    other: Annotated[
        list[str] | None, typer.Option(help="A tag that wrong images really show. [default: the rest]")
    ] = None,
    ranker: Annotated[str, typer.Option(help="For the two variants with feedback.")] = "picsom",
    pool: Annotated[int, typer.Option(help="Right images in a task's pool; as many are wrong.")] = 40,
    pages: Annotated[int, typer.Option(help="Pages in a task.")] = 5,
    page_size: Annotated[int, typer.Option(help="Images on a page.")] = 8,
    seed: int = 0,
) -> None:
    """Set up a study on a collection whose tags are known to be right."""
    from relook.review.queue import check_ranker
    from relook.study.design import Design, choose_tags
    from relook.study.folder import Study

    check_ranker(ranker)
    if ranker == "picsom" and source.features:
        raise RelookError("PicSOM computes its own features. Leave out --features, or pass --ranker default.")
    # Later commands may be run from another folder.
    options = {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in asdict(source).items()}
    with _open(options) as project:
        truth = project.tags()
    tags, others = choose_tags(list(truth.values()), pool, tag or (), other or ())
    Study.create(out, Design(tags, others, ranker, pool, pages, page_size, seed, options), truth)
    say(f"The tasks check: {', '.join(tags)}. Wrong images are drawn from {len(others)} tags.")
    say(f"Next: relook study run {out} --participant P01 --gaze SOURCE")


def _open(options: dict[str, Any]) -> "Project":
    from relook.review.opening import IN_MEMORY

    known: dict[str, Any] = {
        key: value for key, value in options.items() if key in Source.__dataclass_fields__
    }
    if not known.get("path"):
        raise RelookError("The study's design names no collection. Set one up with `relook study new`.")
    return Source(**known).open(project=known.get("project") or IN_MEMORY)


@app.command()
def run(
    folder: Folder,
    participant: Annotated[str, typer.Option(help="A name or code. A known one goes on where they stopped.")],
    gaze: Annotated[str, typer.Option(metavar="SOURCE", help=SOURCES_HELP)],
    gaze_model: GazeModel = None,
    speech_model: SpeechModel = None,
    language: Language = None,
    aliases: Aliases = None,
    port: Port = None,
    host: Host = "127.0.0.1",
    no_browser: NoBrowser = False,
) -> None:
    """Take one participant through their six tasks, in the browser."""
    from relook.gaze import RelevanceModel
    from relook.gaze.live import open_tracker
    from relook.study.folder import Study
    from relook.study.sitting import Sitting
    from relook.web.server import serve
    from relook.web.study import study_app
    from relook.web.voice import VoiceOptions

    study = Study(folder)
    relevance = RelevanceModel.load(gaze_model) if gaze_model else None
    voice = VoiceOptions(model=speech_model, language=language, aliases=aliases)
    with open_tracker(gaze) as tracker, _open(study.design.source) as project:
        person = study.enrol(participant, project.tags())
        if all(task.answers is not None for task in person.tasks):
            raise RelookError(f'"{person.name}" has finished. Give the next participant another name.')
        with progress_bars() as progress:
            sitting = Sitting(study, project, person, progress)
        with sitting:
            say(f"Participant {person.number}, {person.name}: task {sitting.task_number + 1} is next.")
            serve(study_app(sitting, tracker, relevance, voice), host, port, not no_browser)


@app.command()
def simulate(
    folder: Folder,
    participants: Annotated[int, typer.Option(min=1, max=10_000)] = 18,
    looks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw gaze from its fixations.csv and items.csv.")
    ] = None,
    gaze_model: GazeModel = None,
) -> None:
    """Run the study with simulated participants, and report on it."""
    from relook.gaze import RelevanceModel
    from relook.study.folder import Study
    from relook.study.simulated_gaze import Looks
    from relook.study.simulated_participants import simulate_participants

    study = Study(folder)
    recorded = Looks.recorded(looks) if looks else None
    relevance = RelevanceModel.load(gaze_model) if gaze_model else None
    with _open(study.design.source) as project, progress_bars() as progress:
        simulate_participants(study, project, participants, recorded, relevance, progress)
    _report(study, None)


@app.command()
def report(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: STUDY/report]")] = None,
) -> None:
    """Print the paper's Table 3 and the other measures, and write them as CSV and plots."""
    from relook.study.folder import Study

    _report(Study(folder), out)


def _report(study: "Study", out: Path | None) -> None:
    from relook.study.report import write_report

    out = out or study.folder / "report"
    print(write_report(study, out))
    say(f"Tables and plots are in {out}.")
