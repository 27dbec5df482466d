"""The `relook` command. Command modules import their work lazily, so that `--help` is instant."""

import gc
import sys

import typer

from relook.cli import (
    demo,
    export,
    gaze,
    hear,
    index,
    rename,
    review,
    saliency,
    simulate,
    status,
    study,
    suspects,
    tag,
)
from relook.cli.console import say
from relook.core.errors import RelookError

GARBAGE_AFTER_OBJECTS = 50_000
"""At Python's own 700, looking for garbage takes a tenth of the time to import and to read large files."""

app = typer.Typer(
    help="Find and fix wrong image tags as fast as you can look.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(review.review)
app.command()(index.index)
app.command()(suspects.suspects)
app.command()(status.status)
app.command()(export.export)
app.command()(rename.rename)
app.command()(tag.tag)
app.command()(simulate.simulate)
app.command()(hear.hear)
app.add_typer(gaze.app, name="gaze")
app.add_typer(saliency.app, name="saliency")
app.add_typer(study.app, name="study")


def main() -> None:
    """A mistake of the user's ends as one line on standard error, and a failing status."""
    gc.set_threshold(GARBAGE_AFTER_OBJECTS)
    # File names that are not UTF-8 go out as the bytes they came in as.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    try:
        sys.exit(app(prog_name="relook", standalone_mode=False))
    except typer.TyperException as error:
        say(error.format_message())
        sys.exit(error.exit_code)
    except RelookError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
