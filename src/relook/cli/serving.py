"""The options of every command that serves a page."""

from typing import Annotated

import typer

Port = Annotated[int | None, typer.Option(help="The port to listen on. [default: 7350, or any free one]")]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")]
