from pathlib import Path
from typing import Annotated

import typer

from relook.cli.gaze_options import Gaze, tracking
from relook.cli.hear import SpeechModel
from relook.cli.options import PageSize
from relook.cli.review import open_page
from relook.cli.serving import Host, NoBrowser, Port


def demo(
    port: Port = None,
    no_browser: NoBrowser = False,
    page_size: PageSize = 24,
    gaze: Gaze = None,
    speech_model: SpeechModel = None,
    project: Annotated[
        Path | None, typer.Option(help="Where decisions are kept. [default: each run starts afresh]")
    ] = None,
    host: Host = "127.0.0.1",
) -> None:
    """Review a built-in collection of handwritten digits. It needs no network."""
    from relook.study.demo import open_demo
    from relook.web.review_app import review_app
    from relook.web.voice import VoiceOptions, add_voice

    digits = open_demo(project)
    with digits.project:
        digits.project.index_in_background()
        app = review_app(
            digits.project, title="Handwritten digits", page_size=page_size, known_errors=digits.errors
        )
        add_voice(app, digits.project, VoiceOptions(speech_model))
        with tracking(app, gaze):
            open_page(app, digits.project, host, port, no_browser)
