"""`herzberg isotope`."""

import logging
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
import typer
from typer import Argument, Option

from herzberg import isotope
from herzberg.cli.display import show
from herzberg.cli.evaluation import run_evaluation
from herzberg.cli.options import (
    Force,
    Format,
    FormatName,
    Jobs,
    Output,
    Report,
    Scheduler,
    Seed,
    TrainFraction,
)
from herzberg.isotope.correction import UNITS, WAVENUMBER
from herzberg.runtime.errors import InputError
from herzberg.runtime.outputs import check_output

app = typer.Typer(
    help="Correct the energy levels of minor isotopologues.",
    epilog="Example: herzberg isotope correct examples/linelists -o corrected",
    no_args_is_help=True,
)
log = logging.getLogger(__name__)

_MOST_SUSPECTS = 10
_MODEL_HELP = f"{', '.join(isotope.MODELS)}."

Inputs = Annotated[
    list[Path],
    Argument(help="Level tables, or .states files or their folder; and MARVEL or HITRAN files."),
]
Parent = Annotated[
    str | None,
    Option(metavar="NAME", help="Such as 12C-16O2, 626 or HDO.", show_default="the most abundant"),
]
Match = Annotated[
    str | None,
    Option(metavar="LABELS", help="With J, these name a level.", show_default="from the data"),
]
Band = Annotated[
    str | None,
    Option(metavar="LABELS", help="These name a vibronic state.", show_default="from the data"),
]
Device = Annotated[str, Option(help="Where the networks train, such as cuda.")]
Epochs = Annotated[
    int | None, Option(min=1, help="How long the networks train.", show_default="the paper's")
]
Donor = Annotated[
    list[Path] | None, Option(metavar="INPUT", help="Another molecule, for the transfer model.")
]


@app.command(epilog="Example: herzberg isotope correct examples/linelists -o corrected")
def correct(
    inputs: Inputs,
    output: Output,
    model: Annotated[str, Option(metavar="M", help=_MODEL_HELP)] = "default",
    parent: Parent = None,
    match: Match = None,
    band: Band = None,
    wavenumber: Annotated[
        float, Option(metavar="X", help="Give errors in km/s for lines at this many cm⁻¹.")
    ] = WAVENUMBER,
    device: Device = "cpu",
    epochs: Epochs = None,
    donor: Donor = None,
    seed: Seed = 0,
    format: Format = "table",
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write corrected line lists to a folder, or a corrected level table to a CSV file."""
    learning: dict[str, Any] = {"model": model, "seed": seed, "device": device, "epochs": epochs}
    settings = {**learning, "parent": parent, "match": match, "band": band, "donor": donor}
    if report is not None:
        if report.resolve() == output.resolve():
            raise InputError(report, None, "the report would replace the output; rename one")
        check_output(report, force=force, inputs=inputs)
    result = isotope.correct(inputs, output, wavenumber=wavenumber, force=force, **settings)
    show(result.summary, format)
    _explain(result.misassigned, format, wavenumber)
    if report is not None:
        from herzberg.report.correction import correction_page

        again = partial(isotope.cross_validate, result.training, splits=1, donor=donor, **learning)
        page = correction_page(result, again, wavenumber=wavenumber)
        page.provenance("isotope", inputs, settings)
        page.write(report, force=force, inputs=inputs)


@app.command(epilog="Example: herzberg isotope evaluate examples/linelists --split high-j")
def evaluate(
    inputs: Inputs,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help=f"{_MODEL_HELP} Repeat it to compare.", show_default="default"),
    ] = None,
    split: Annotated[
        Literal["random", "high-j", "band", "isotopologue"],
        Option(help="What to hold out of the minor isotopologues."),
    ] = "random",
    splits: Annotated[int, Option(min=1, help="How many draws of the random or band split.")] = 5,
    unscored: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Fit to this isotopologue, but do not score it."),
    ] = None,
    parent: Parent = None,
    match: Match = None,
    band: Band = None,
    device: Device = "cpu",
    epochs: Epochs = None,
    donor: Donor = None,
    train_fraction: TrainFraction = 1.0,
    seed: Seed = 0,
    format: Format = "table",
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Score a model on measured levels that it was not fitted to, beside IE and no correction."""
    reading: dict[str, Any] = {"parent": parent, "match": match, "band": band}
    learning: dict[str, Any] = {
        "model": model or ["default"],
        "split": split,
        "splits": splits,
        "unscored": unscored or [],
        "seed": seed,
        "device": device,
        "epochs": epochs,
        "donor": donor,
    }
    levels = isotope.read_levels(inputs, measured_only=True, **reading)
    run_evaluation(
        partial(isotope.cross_validate, levels, **learning),
        job="isotope",
        inputs=inputs,
        settings=learning | reading,
        units=UNITS,
        share=train_fraction,
        format=format,
        report=report,
        force=force,
    )


def _explain(misassigned: pd.DataFrame, format: FormatName, wavenumber: float) -> None:
    """Give the summary's units and the suspects: below it for people, and else as warnings."""
    worst = misassigned.head(_MOST_SUSPECTS)
    title = f"{len(misassigned)} measured levels may be misassigned; the worst"
    if format != "table":
        if len(worst):
            log.warning("%s: %s", title, "; ".join(worst["level"]))
        return
    sys.stdout.write(
        "\nEnergies are in cm⁻¹. mae: on a held-out fifth of the measured levels, for the model, "
        "for IE\nand for no correction. "
        f"km_s: the same as a line's velocity at {wavenumber:g} cm⁻¹.\n"
    )
    if len(worst):
        sys.stdout.write(f"\n{title}:\n")
        show(worst, format, units=UNITS)
