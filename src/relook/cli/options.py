"""The argument and options of every command that opens a collection."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relook.cli.console import say
from relook.images.settings import DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER

if TYPE_CHECKING:
    from relook.review.project import Project

UNREADABLE_LISTED = 20

Ranker = Annotated[str, typer.Option(help="What orders the cards: default, random or picsom.")]
PageSize = Annotated[int, typer.Option(help="Cards on a page.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Source:
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder of images, or a tag file.")]
    project: Annotated[
        Path | None, typer.Option(help="Where decisions are kept. [default: .relook beside the images]")
    ] = None
    format: Annotated[str | None, typer.Option(help="The tag format, if it is not recognised.")] = None
    images: Annotated[Path | None, typer.Option(help="The folder of images, if it is elsewhere.")] = None
    file_column: Annotated[str | None, typer.Option(help="The table's column of file names.")] = None
    tags_column: Annotated[str | None, typer.Option(help="The table's column of tags.")] = None
    tag_separator: Annotated[str | None, typer.Option(help="What stands between tags in a cell.")] = None
    vocabulary: Annotated[Path | None, typer.Option(help="A file of tags, one a line.")] = None
    features: Annotated[Path | None, typer.Option(help="Your own vectors (.npy), one row an image.")] = None
    probabilities: Annotated[
        Path | None, typer.Option(help="A classifier's probabilities, as more evidence.")
    ] = None
    encoder: Annotated[str, typer.Option(help="The first pass's model: a hub name or a folder.")] = (
        DEFAULT_ENCODER
    )
    text_encoder: Annotated[str, typer.Option(help='The image-text model, or "none".')] = DEFAULT_TEXT_ENCODER
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto"

    def open(self, **overrides: Any) -> "Project":
        from relook.review.opening import open_project

        options = asdict(self) | overrides
        if options["text_encoder"] == "none":
            options["text_encoder"] = None
        project = open_project(options.pop("path"), **options)
        if options["project"] is None and project.folder and project.folder.name != ".relook":
            say(f"The collection's folder is read-only, so decisions are kept in {project.folder}.")
        return project


def with_source(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Source` in place of a command's first parameter."""
    path, *shared = inspect.signature(Source).parameters.values()
    _, *own = inspect.signature(command).parameters.values()
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (path, *own, *shared)]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(Source(**{field.name: values.pop(field.name) for field in (path, *shared)}), **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def say_unreadable(project: "Project") -> None:
    reasons = list(project.unreadable.values())
    if reasons:
        say(f"Set aside, with their tags kept: {len(reasons):,} that could not be read.")
    for reason in reasons[:UNREADABLE_LISTED]:
        say(f"  {reason}")
    if len(reasons) > UNREADABLE_LISTED:
        say("  ... `relook status --json` lists them all.")
