"""`relook hear`, and the speech options of the commands that serve a page."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.console import say
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.speech import Heard

SpeechModel = Annotated[
    str | None,
    typer.Option(help="The Whisper model for spoken tags: a hub name or a folder. [default: its base size]"),
]
Language = Annotated[
    str | None, typer.Option(help="The language tags are spoken in, such as de. [default: en]")
]
Aliases = Annotated[Path | None, typer.Option(help="A table of tag,alias: other things you say for a tag.")]


def hear(
    clips: Annotated[
        list[Path], typer.Argument(metavar="CLIP...", help="WAV, FLAC or Ogg files, of one tag each.")
    ],
    vocabulary: Annotated[Path, typer.Option(help="A file of tags, one a line.")],
    aliases: Aliases = None,
    speech_model: SpeechModel = None,
    language: Language = None,
) -> None:
    """Say which tag each clip holds, as CSV."""
    from relook.loading.spreadsheet import write_csv
    from relook.loading.text import read_vocabulary
    from relook.speech import Recogniser, read_aliases
    from relook.speech.aliases import by_tag

    tags = read_vocabulary(vocabulary)
    spoken = by_tag(read_aliases(aliases), tags) if aliases else {}
    if strays := sorted(spoken.keys() - set(tags)):
        say(f'{aliases}: "{strays[0]}" is not in the vocabulary, so its aliases are not used.')
    recogniser = Recogniser(tags, spoken, model=speech_model, language=language)
    unreadable = []

    def rows() -> Iterator[tuple[Path, str | None, str | None]]:
        for clip in clips:
            try:
                heard = recogniser.hear(clip)
            except RelookError as error:
                say(str(error))
                unreadable.append(clip)
                yield clip, None, None
            else:
                if heard.refusal:
                    say(f"{clip}: {_why_refused(heard)}")
                yield clip, heard.tag, f"{heard.confidence:.3f}"

    write_csv(sys.stdout, ["file", "tag", "confidence"], rows())
    if unreadable:
        raise typer.Exit(1)


def _why_refused(heard: "Heard") -> str:
    if heard.candidates:
        return "could be " + " or ".join(f'"{tag}"' for tag in heard.candidates) + "."
    return "silent." if heard.refusal == "silence" else "no tag was heard."
