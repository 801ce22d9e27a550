"""`herzberg reproduce`."""

import logging
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from herzberg.cli.options import Force, Jobs, Output, Scheduler
from herzberg.runtime.errors import InputError

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command(epilog="Example: herzberg reproduce orbital examples/labelled.extxyz -o paper --quick")
def reproduce(
    job: Annotated[Literal["diatomic", "isotope", "orbital"], typer.Argument(help="Whose paper.")],
    output: Output,
    inputs: Annotated[
        list[Path] | None, typer.Argument(help="The data.", show_default="from $HERZBERG_DATA")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A small run, to try it out.")] = False,
    device: Annotated[
        str | None, typer.Option(help="Where the isotope paper's networks train, such as cuda.")
    ] = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a paper's tables and figures into a folder. An interrupted run resumes."""
    if device and job != "isotope":
        raise InputError(None, None, f"the {job} paper has no networks; leave out --device")
    study = import_module(f"herzberg.studies.{job}")
    options = {"device": device} if device else {}
    study.reproduce(output, inputs or (), quick=quick, force=force, **options)
    log.info("wrote %s", output / "index.html")
