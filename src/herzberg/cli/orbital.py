"""`herzberg orbital`: orbital and total energies of molecules, radicals and ions."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from typer import Argument, Option, Typer

from herzberg import orbital
from herzberg.cli import orbital_options as own
from herzberg.cli.display import show
from herzberg.cli.evaluation import run_evaluation
from herzberg.cli.options import Force, Format, Jobs, Output, Report, Scheduler, Seed, TrainFraction
from herzberg.formats.geometry import label_name
from herzberg.orbital.inputs import Reading
from herzberg.orbital.prediction import UNITS
from herzberg.orbital.representations import DEFAULT
from herzberg.orbital.targets import TARGETS, target_names
from herzberg.quantum.dft import Level
from herzberg.runtime.errors import InputError
from herzberg.runtime.outputs import atomic_file, check_output

log = logging.getLogger(__name__)

app = Typer(
    help="Orbital and total energies of molecules, radicals and ions.",
    epilog="Example: herzberg orbital predict examples/molecules.extxyz",
    no_args_is_help=True,
)


@app.command(epilog="Example: herzberg orbital predict examples/molecules.extxyz")
def predict(
    structures: own.OptionalStructures = None,
    smiles: own.Smiles = None,
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    labels: own.Labels = None,
    model: Annotated[str, Option(metavar="M", help="A file that `train` saved.")] = "default",
    ionize: Annotated[
        bool, Option("--ionize", help="Add vertical IE, EA and singlet–triplet gap.")
    ] = False,
    format: Format = "table",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Predict HOMO, LUMO, gap and total energy, with error bars."""
    structures, smiles = own.split_smiles(structures, smiles)
    reading = Reading(labels=labels, charge=charge, multiplicity=multiplicity, smiles=smiles)
    parts = orbital.iter_predictions(structures, model=model, ionize=ionize, **reading)
    show(map(_narrowed, parts) if format == "table" else parts, format, units=UNITS)


@app.command(epilog="Example: herzberg orbital train examples/labelled.extxyz -o mine.npz")
def train(
    structures: own.Structures,
    output: Output,
    labels: own.Labels = None,
    target: own.Targets = None,
    representation: own.Representation = DEFAULT,
    basis: own.Basis = None,
    kernel: own.Kernel = None,
    level_of_theory: Annotated[str, Option(help="How the labels were computed.")] = "",
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    seed: Seed = 0,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a model to your own calculations, and save it."""
    orbital.train(
        structures,
        targets=_targets(target),
        output=output,
        force=force,
        representation=representation,
        basis=basis,
        kernel=kernel,
        level_of_theory=level_of_theory,
        seed=seed,
        **Reading(labels=labels, charge=charge, multiplicity=multiplicity),
    )
    log.info("wrote %s", output)


@app.command(epilog="Example: herzberg orbital evaluate examples/labelled.extxyz --target homo")
def evaluate(
    structures: own.Structures,
    labels: own.Labels = None,
    target: own.Targets = None,
    representation: own.Representation = DEFAULT,
    basis: own.Basis = None,
    kernel: own.Kernel = None,
    model: Annotated[
        str, Option(metavar="M", help="A saved file, or `shipped`: score it as it is.")
    ] = "default",
    splits: Annotated[
        int | None,
        Option(min=2, help="How many random folds.", show_default="the `fold` labels, else 5"),
    ] = None,
    folds: Annotated[
        Path | None, Option(metavar="FOLDER", help="Given folds: lists of rows of --labels.")
    ] = None,
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    train_fraction: TrainFraction = 1.0,
    seed: Seed = 0,
    format: Format = "table",
    report: Report = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure the error on held-out geometries, by cross-validation."""
    targets = _targets(target)
    reading = Reading(labels=labels, charge=charge, multiplicity=multiplicity)
    settings: dict[str, Any] = {"representation": representation, "basis": basis}
    settings |= {"targets": targets, "kernel": kernel, "seed": seed}
    settings |= {"model": model, "splits": splits, "folds": folds, **reading}
    run_evaluation(
        partial(orbital.cross_validate, structures, **settings),
        job="orbital",
        inputs=[*structures, *filter(None, [labels]), *filter(Path.is_file, [Path(model)])],
        settings=settings,
        units={name: UNITS.get(name, "") for name in targets},
        share=train_fraction,
        format=format,
        report=report,
        force=force,
    )


@app.command(epilog="Example: herzberg orbital featurize examples/molecules.extxyz -o maoc.npz")
def featurize(
    structures: own.Structures,
    output: Output,
    representation: own.Representation = "maoc",
    basis: own.Basis = None,
    labels: own.Labels = None,
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the array X, with one row for each structure, to an .npz file."""
    matrix = orbital.featurize(
        structures,
        output,
        representation=representation,
        basis=basis,
        force=force,
        **Reading(labels=labels, charge=charge, multiplicity=multiplicity),
    )
    log.info("wrote %s: %d rows of %d features", output, *matrix.shape)


@app.command(epilog="Example: herzberg orbital label --smiles C=O --state 1,2 -o mine.extxyz")
def label(
    output: Output,
    structures: own.OptionalStructures = None,
    smiles: own.Smiles = None,
    state: Annotated[
        list[str] | None,
        Option(metavar="Q,M", help="Repeat for more.", show_default="each structure's own"),
    ] = None,
    optimize: Annotated[bool, Option("--optimize", help="Relax each state first.")] = False,
    stability: Annotated[bool, Option(help="Check that each solution is a minimum.")] = True,
    functional: Annotated[str, Option(help="By its name in PySCF.")] = Level.functional,
    basis: Annotated[str, Option(help="By its name in PySCF.")] = Level.basis,
    labels: own.Labels = None,
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    format: Format = "table",
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compute labels with DFT, in any charge and spin states. A stopped run resumes."""
    structures, smiles = own.split_smiles(structures, smiles)
    table = orbital.label(
        structures,
        output=output,
        states=state or (),
        optimize=optimize,
        stability=stability,
        functional=functional,
        basis=basis,
        force=force,
        **Reading(labels=labels, charge=charge, multiplicity=multiplicity, smiles=smiles),
    )
    show(_narrowed(table) if format == "table" else table, format, units=UNITS)


@app.command(epilog="Example: herzberg orbital dope c1ccc2ccccc2c1 --max-nitrogens 2 -o doped.smi")
def dope(
    skeleton: Annotated[str, Argument(help="SMILES of an aromatic molecule.")],
    max_nitrogens: Annotated[
        int | None, Option(min=1, help="The most CH groups to replace.", show_default="all")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.smi", help="Also save the SMILES.")
    ] = None,
    format: Format = "table",
    force: Force = False,
    jobs: Jobs = None,
) -> None:
    """List the distinct N-doped variants of an aromatic skeleton."""
    table = orbital.dope(skeleton, max_nitrogens=max_nitrogens, output=output, force=force)
    show(table, format)


@app.command("map", epilog="Example: herzberg orbital map examples/labelled.extxyz -o map.png")
def map_structures(
    structures: own.Structures,
    representation: own.Representation = "maoc",
    basis: own.Basis = None,
    method: Annotated[str, Option(help="pca or tsne.")] = "pca",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Save the figure as .png, .pdf or .svg.")
    ] = None,
    color: Annotated[
        str | None, Option(help="A label to colour by.", show_default="charge and spin")
    ] = None,
    labels: own.Labels = None,
    charge: own.Charge = None,
    multiplicity: own.Multiplicity = None,
    seed: Seed = 0,
    format: Format = "table",
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Place structures in a plane, close together where they are alike."""
    inputs = [*structures, *filter(None, [labels])]
    if output is not None:
        if output.suffix.lower() not in (".png", ".pdf", ".svg"):
            raise InputError(output, None, "the map is a figure; name it .png, .pdf or .svg")
        check_output(output, force=force, inputs=inputs)
    frame = orbital.map(
        structures,
        representation=representation,
        method=method,
        basis=basis,
        labels=labels,
        charge=charge,
        multiplicity=multiplicity,
        seed=seed,
    )
    if output is not None:
        from herzberg.report.chemical_space import map_figure

        figure = map_figure(frame, color=color and label_name(color))
        with atomic_file(output, force=force, inputs=inputs) as draft:
            figure.savefig(draft, dpi=200)
    show(frame.iloc[:, :5] if format == "table" else frame, format)


def _narrowed(table: pd.DataFrame) -> pd.DataFrame:
    """Each spin's levels would make the table too wide for a terminal; CSV and JSON keep them."""
    if {"homo", "lumo"} <= set(table):
        return table.drop(columns=table.filter(regex=r"^(ho|lu)mo_(alpha|beta)(_std)?$").columns)
    return table


def _targets(names: list[str] | None) -> tuple[str, ...]:
    return tuple(target_names(names or TARGETS))
