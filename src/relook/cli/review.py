import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.console import progress_bars, say
from relook.cli.gaze_options import Gaze, GazeModel, tracking
from relook.cli.hear import Aliases, Language, SpeechModel
from relook.cli.options import PageSize, Ranker, Source, say_unreadable, with_source
from relook.cli.serving import Host, NoBrowser, Port
from relook.cli.tag import Several
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from relook.review.project import Project

FOLLOW_EVERY_S = 0.2
LAST_WORD_S = 3.0
"""How long the page has to show a failure before the server stops."""


@with_source
def review(
    source: Source,
    port: Port = None,
    no_browser: NoBrowser = False,
    tag: Annotated[str | None, typer.Option(help="Start with this tag alone.")] = None,
    audit: Annotated[bool, typer.Option("--audit", help="Start with a random sample.")] = False,
    page_size: PageSize = 24,
    ranker: Ranker = "default",
    several: Several = None,
    gaze: Gaze = None,
    gaze_model: GazeModel = None,
    aliases: Aliases = None,
    speech_model: SpeechModel = None,
    language: Language = None,
    reviewer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat it for a team: each gets a link.")
    ] = None,
    host: Host = "127.0.0.1",
    public_url: Annotated[str | None, typer.Option(help="The address of a proxy in front of Relook.")] = None,
) -> None:
    """Review tags in the browser, likeliest mistakes first."""
    reviewers = _names(reviewer or [])
    with source.open() as project:
        _get_ready(project, ranker, source.vocabulary, several)
        # Only now, so that features are computed while the server's libraries load.
        from relook.web.review_app import review_app
        from relook.web.voice import VoiceOptions, add_voice

        app = review_app(
            project, reviewers=reviewers, page_size=page_size, tag=tag, ranker=ranker, audit=audit
        )
        add_voice(app, project, VoiceOptions(speech_model, language, aliases))
        with tracking(app, gaze, gaze_model):
            open_page(app, project, host, port, no_browser, reviewers=reviewers, public_url=public_url)


def open_page(
    app: "FastAPI",
    project: "Project",
    host: str,
    port: int | None,
    no_browser: bool,
    *,
    reviewers: Sequence[str] = (),
    public_url: str | None = None,
) -> None:
    """Serve the review page until Ctrl-C."""
    from relook.web.server import serve

    serve(
        app,
        host,
        port,
        not no_browser,
        reviewers=reviewers,
        public_url=public_url,
        meanwhile=lambda: _follow_indexing(project),
    )


def _names(given: Sequence[str]) -> list[str]:
    names = [name.strip() for name in given]
    if not all(name and name.isprintable() for name in names) or len(set(names)) < len(names):
        raise RelookError("Give each --reviewer a name of their own.")
    return names


def _get_ready(project: "Project", ranker: str, vocabulary: Path | None, several: bool | None) -> None:
    """Do what must come before the first page, and start on the rest."""
    if not project.vocabulary:
        raise RelookError("No image has a tag. Pass --vocabulary with a file of tags, one a line.")
    tags, tagged = project.collection.tags, {}
    with progress_bars() as progress:
        if not any(tags) or (vocabulary and not all(tags)):
            tagged = project.tag(vocabulary, several, keep=True, progress=progress)
        if ranker != "default":
            project.prepare(ranker, progress)
    if count := sum(map(bool, tagged.values())):
        say(f"Tagged {count:,} that had no tag. Such tags are marked as the machine's until confirmed.")
    # PicSOM promises to need no download.
    if ranker != "picsom":
        project.index_in_background()


def _follow_indexing(project: "Project") -> None:
    if sys.stderr.isatty():
        kept = f"Decisions are kept in {project.folder}." if project.folder else "Decisions are not kept."
        say(f"{kept} Ctrl-C stops Relook.")
    with progress_bars() as progress:
        while (state := project.indexing).running:
            if state.total:
                progress(state.step, state.done, state.total)
            time.sleep(FOLLOW_EVERY_S)
        if state.total:
            progress(state.step, state.done, state.total)
    say_unreadable(project)
    if state.error and not state.ready:
        time.sleep(LAST_WORD_S)
        raise RelookError(state.error)
    if state.error:
        say(f"{state.error} The review goes on with the features that it has.")
