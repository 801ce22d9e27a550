"""`herzberg diatomic`."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from herzberg import diatomic
from herzberg.cli.constants_display import show_constants
from herzberg.cli.display import show
from herzberg.cli.evaluation import run_evaluation
from herzberg.cli.options import Force, Format, Jobs, Output, Report, Scheduler, Seed, TrainFraction
from herzberg.diatomic import UNITS
from herzberg.diatomic.catalog import NAMES, is_file

app = typer.Typer(
    help="Predict the spectroscopic constants of diatomic molecules.",
    epilog="Example: herzberg diatomic predict CaF",
    no_args_is_help=True,
)
log = logging.getLogger(__name__)

_MODEL_HELP = f"A saved file, or one of {', '.join(NAMES)}."
_KNOWN_HELP = "with an optional uncertainty: X, X+-STD or 1.95(2). It sharpens the other constants."

Molecules = Annotated[list[str], Argument(help="Formulas such as CaF, 2H-35Cl or OH+.")]
Tables = Annotated[
    list[Path], Argument(help="CSV, TSV or xlsx tables, or Barklem and Collet's folder.")
]
ModelName = Annotated[str, Option("--model", metavar="M", help=_MODEL_HELP)]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="FORMULAS", help="Leave these pairs out of every table; separate by commas."),
]
Re = Annotated[str | None, Option("--re", metavar="X", help=f"A known Re in Å, {_KNOWN_HELP}")]
OmegaE = Annotated[str | None, Option(metavar="X", help=f"A known ωe in cm⁻¹, {_KNOWN_HELP}")]
Excited = Annotated[
    bool, Option("--excited", help="The known Re or ωe is that of an excited state.")
]
Refine = Annotated[
    bool, Option("--refine", help="Improve each prediction with a DFT scan (seconds each).")
]


def _listed(values: list[str] | None) -> list[str]:
    return [word for value in values or () for word in value.replace(",", " ").split()]


@app.command(epilog="Example: herzberg diatomic predict CaF 40Ca-19F OH+")
def predict(
    molecules: Annotated[
        list[str] | None, Argument(help="Formulas such as CaF, 2H-35Cl or OH+.", show_default=False)
    ] = None,
    input: Annotated[
        Path | None,
        Option(metavar="TABLE", help="A table of molecules; its re and omega_e count as known."),
    ] = None,
    re: Re = None,
    omega_e: OmegaE = None,
    excited: Excited = False,
    refine: Refine = False,
    model: ModelName = "default",
    format: Format = "table",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Predict Re, ωe, D0 and more, with error bars."""
    result = diatomic.predict(
        molecules or (),
        input=input,
        re=re,
        omega_e=omega_e,
        excited=excited,
        refine=refine,
        model=model,
    )
    show_constants(result, format)


@app.command(epilog="Example: herzberg diatomic train examples/diatomics.csv -o model.npz")
def train(
    tables: Tables,
    output: Output,
    model: ModelName = "default",
    exclude: Exclude = None,
    force: Force = False,
    jobs: Jobs = None,
) -> None:
    """Fit a model to tables of measured constants, and save it."""
    fitted = diatomic.train(tables, output, model=model, exclude=_listed(exclude), force=force)
    log.info("wrote %s: %s, fitted to %d species", output, fitted.name, len(fitted.species))


@app.command(epilog="Example: herzberg diatomic evaluate examples/diatomics.csv --model r2")
def evaluate(
    tables: Tables,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help=f"{_MODEL_HELP} Repeat it to compare.", show_default="default"),
    ] = None,
    split: Annotated[
        Literal["pairs", "paper"] | None,
        Option(help="Folds of whole element pairs, or the paper's draws.", show_default="pairs"),
    ] = None,
    splits: Annotated[
        int | None,
        Option(min=1, help="How many.", show_default="10 folds; 1000 draws, 20 for default"),
    ] = None,
    target: Annotated[
        list[str] | None, Option(metavar="CONSTANT", help="Score only these.")
    ] = None,
    given: Annotated[
        list[str] | None,
        Option(metavar="re|omega_e", help="Tell the model this constant of each molecule."),
    ] = None,
    states: Annotated[
        Literal["ground", "ions", "excited"], Option(help="Which rows to score.")
    ] = "ground",
    refine: Refine = False,
    extra: Annotated[
        list[Path] | None, Option(metavar="TABLE", help="Also train on this, but do not score it.")
    ] = None,
    exclude: Exclude = None,
    train_fraction: TrainFraction = 1.0,
    seed: Seed = 0,
    format: Format = "table",
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure a model's error, and the coverage of its error bars, on held-out molecules."""
    settings: dict[str, Any] = {
        "model": model or ["default"],
        "split": split,
        "splits": splits,
        "targets": _listed(target),
        "given": [name.replace("-", "_") for name in _listed(given)],
        "states": states,
        "refine": refine,
        "extra": list(map(str, extra or ())),
        "exclude": _listed(exclude),
        "seed": seed,
    }
    saved = [Path(name) for name in settings["model"] if is_file(name)]
    run_evaluation(
        partial(diatomic.cross_validate, tables, **settings),
        job="diatomic",
        inputs=[*tables, *(extra or ()), *saved],
        settings=settings,
        units=UNITS,
        share=train_fraction,
        format=format,
        report=report,
        force=force,
    )


@app.command(epilog="Example: herzberg diatomic audit examples/diatomics.csv")
def audit(tables: Tables, format: Format = "table", jobs: Jobs = None) -> None:
    """List the values that break physics, or that the other rows contradict."""
    found = diatomic.audit(tables)
    if format == "table":
        found = found.drop(columns=["state", "rule", *["source"] * (len(tables) == 1)])
    if len(found) or format != "table":
        show(found, format)
    log.info("%d doubtful values", len(found))


@app.command(epilog="Example: herzberg diatomic similar CaF")
def similar(
    molecules: Molecules,
    count: Annotated[int, Option(min=1, help="How many neighbours.")] = 5,
    model: ModelName = "default",
    format: Format = "table",
    jobs: Jobs = None,
) -> None:
    """List the most similar molecules in a model's training set, and each one's class."""
    show(diatomic.similar(molecules, count=count, model=model), format)


@app.command(epilog="Example: herzberg diatomic suggest --containing Ca,Sr,Ba")
def suggest(
    count: Annotated[int, Option(min=1, help="How many molecules.")] = 10,
    target: Annotated[
        Literal["re", "omega_e", "d0"] | None, Option(help="Only this will be measured.")
    ] = None,
    containing: Annotated[
        list[str] | None, Option(metavar="SYMBOLS", help="Only molecules with one of these.")
    ] = None,
    radioactive: Annotated[
        bool, Option("--radioactive", help="Include Tc, Pm, and all from Po on but Th and U.")
    ] = False,
    model: ModelName = "default",
    format: Format = "table",
    jobs: Jobs = None,
) -> None:
    """Rank the unmeasured molecules by what measuring them would teach the model."""
    result = diatomic.suggest(
        model=model,
        count=count,
        target=target,
        containing=_listed(containing),
        radioactive=radioactive,
    )
    show(result, format, units=UNITS)


@app.command(epilog="Example: herzberg diatomic levels CaF --v-max 2 --n-max 3")
def levels(
    molecules: Molecules,
    v_max: Annotated[int, Option(min=0, help="The highest vibrational quantum number.")] = 5,
    n_max: Annotated[int, Option(min=0, help="The highest rotational quantum number.")] = 5,
    morse: Annotated[bool, Option("--morse", help="Print the Morse curve instead.")] = False,
    re: Re = None,
    omega_e: OmegaE = None,
    model: ModelName = "default",
    format: Format = "table",
    jobs: Jobs = None,
) -> None:
    """List the levels in (v, N) above the lowest, without fine structure, or the Morse curve."""
    constants = diatomic.predict(molecules, re=re, omega_e=omega_e, model=model)
    if morse:
        result = diatomic.morse(constants)
    else:
        result = diatomic.levels(constants, v_max=v_max, n_max=n_max)
    show(result, format, units={"energy": "cm⁻¹", "r": "Å"})


@app.command(epilog="Example: herzberg diatomic atlas -o atlas.html")
def atlas(
    output: Output, model: ModelName = "default", force: Force = False, jobs: Jobs = None
) -> None:
    """Write one page that shows every pair of elements, and works offline."""
    from herzberg.report.atlas import write_atlas

    write_atlas(output, model=model, force=force)
    log.info("wrote %s", output)
