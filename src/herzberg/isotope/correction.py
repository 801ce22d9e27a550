"""Line lists and level tables in, corrected ones out."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from herzberg.chem.units import SPEED_OF_LIGHT
from herzberg.formats import table
from herzberg.isotope import corrected_table, writing
from herzberg.isotope.edits import Counts, plan
from herzberg.isotope.evaluation import cross_validate
from herzberg.isotope.input_files import Paths, as_paths, sort_files
from herzberg.isotope.inputs import Inputs, read_inputs
from herzberg.isotope.levels import Levels
from herzberg.isotope.model import Model, Training, fit
from herzberg.isotope.reading import Dataset, LabelNames, read_levels
from herzberg.isotope.transitions import Flip
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.outputs import atomic_file, atomic_folder, check_output

log = logging.getLogger(__name__)

FLIPPED_FILE = "flipped_lines.csv"
#: 2.3 μm, in the K band, where most cross-correlation spectroscopy is done.
WAVENUMBER = 4350.0
_ERRORS = ("typical_unc", "mae", "mae_ie", "mae_calc", "residual", "expected")
UNITS = dict.fromkeys(("energy", "energy_no_parent", "wavenumber", *_ERRORS), "cm⁻¹")


@dataclass(frozen=True)
class Correction:
    """What `correct` did. Energies are in cm⁻¹.

    Attributes:
        summary: for each isotopologue, the fields of `Counts`; the MAE on a held-out fifth of its
            measured levels, of the model, of IE and of no correction (`mae`, `mae_ie`, `mae_calc`);
            and the first two as a Doppler shift (`km_s`, `km_s_ie`).
        misassigned: measured levels that their neighbours contradict, the worst first.
        flipped: lines whose upper state is no longer above the lower.
        held_out: the predictions behind those errors, as from `cross_validate`.
        training: the levels that the model was fitted to.
        table: the corrected level table; None for line lists.
    """

    summary: pd.DataFrame
    misassigned: pd.DataFrame
    flipped: pd.DataFrame
    held_out: pd.DataFrame
    training: Levels
    table: pd.DataFrame | None


def correct(
    inputs: Paths,
    output: PathLike,
    *,
    model: str = "default",
    parent: str | None = None,
    match: LabelNames = None,
    band: LabelNames = None,
    wavenumber: float = WAVENUMBER,
    force: bool = False,
    seed: int = 0,
    device: str = "cpu",
    epochs: int | None = None,
    donor: Paths | None = None,
) -> Correction:
    """Fit a model to the measured levels of one molecule, and correct its other levels.

    Args:
        inputs, parent, match, band: As for `read_levels`.
        output: A folder for line lists, or a CSV file for level tables.
        wavenumber: Where, in cm⁻¹, an error in a line's position is turned into km/s.
        force: Allow replacing an output that exists. An input is never replaced.
        device, epochs, donor: For the paper's networks; see `Training`.
    """
    if not 0 < wavenumber < np.inf:
        raise InputError(None, None, f"the wavenumber must be positive; got {wavenumber}")
    files = sort_files(inputs)
    if files.tables and Path(output).suffix.lower() in (".xlsx", ".xls", ".tsv"):
        raise InputError(output, None, "a corrected table is written as CSV; end its name in .csv")
    protected = [*as_paths(inputs), *files.paths, *as_paths(donor)]
    check_output(output, force=force, inputs=protected, folder=bool(files.states))
    given = read_inputs(files, parent=parent)
    # Only reading shows which of a folder's other files are inputs.
    protected += given.measured
    check_output(output, force=force, inputs=protected, folder=bool(files.states))
    writing.check_names(given.lists)
    dataset = Dataset(given, parent, match, band)
    other = read_levels(donor, measured_only=True) if donor is not None else None
    training = Training(device=device, epochs=epochs, donor=other)
    fitted = fit(dataset.training, model, seed=seed, training=training)
    held_out = _held_out(dataset.training, model, seed, training)

    corrected = None
    flips: list[Flip] = []
    if given.lists:
        with atomic_folder(output, force=force, inputs=protected) as draft:
            counts, flips = _write_lists(given, dataset, fitted, draft)
    else:
        counts, corrected = _table(given, dataset, fitted)
        with atomic_file(output, force=force, inputs=protected) as draft:
            table.dump(corrected, draft)
        corrected = corrected_table.with_numbers(corrected)
    if not any(count.corrected for count in counts):
        log.warning("the %s model expects to improve no level of these", model)
    nobody = pd.DataFrame(columns=["level", "residual", "expected", "z"])
    return Correction(
        summary=_summary(counts, held_out, model, wavenumber),
        misassigned=getattr(fitted, "misassigned", nobody),
        flipped=pd.DataFrame(flips, columns=Flip._fields),
        held_out=held_out,
        training=dataset.training,
        table=corrected,
    )


def _held_out(levels: Levels, model: str, seed: int, training: Training) -> pd.DataFrame:
    try:
        return cross_validate(levels, model=model, splits=1, seed=seed, **vars(training))
    except InputError as error:
        log.warning("there is no cross-validated error: %s", error)
        return pd.DataFrame(columns=["model", "target", "group", "truth", "mean", "std"])


def _write_lists(
    given: Inputs, dataset: Dataset, model: Model, folder: Path
) -> tuple[list[Counts], list[Flip]]:
    counts, flips = [], []
    for index, original in enumerate(dataset.order):
        edits, count = plan(dataset, index, dataset.rows(index), model)
        flips += writing.write_list(given.lists[original], edits, folder)
        counts.append(count)
        del edits
    if any(item.transitions() for item in given.lists):
        table.dump(pd.DataFrame(flips, columns=Flip._fields), folder / FLIPPED_FILE)
    return counts, flips


def _table(given: Inputs, dataset: Dataset, model: Model) -> tuple[list[Counts], pd.DataFrame]:
    counts, parts = [], []
    for index in range(len(dataset.order)):
        rows = dataset.rows(index)
        edits, count = plan(dataset, index, rows, model)
        parts.append(corrected_table.added_columns(rows, edits))
        counts.append(count)
    return counts, corrected_table.joined(given.tables, parts)


def _summary(
    counts: list[Counts], held_out: pd.DataFrame, model: str, wavenumber: float
) -> pd.DataFrame:
    summary = pd.DataFrame(map(asdict, counts))
    # IE needs a measured parent level, so the comparison is on the levels that have one.
    scored = held_out[held_out["target"] == "energy"]
    errors = (scored["mean"] - scored["truth"]).abs().groupby([scored["model"], scored["group"]])
    means = errors.mean()
    for column, name in (("mae", model), ("mae_ie", "ie"), ("mae_calc", "none")):
        summary[column] = [means.get((name, group), np.nan) for group in summary["isotopologue"]]
    summary.loc[0, "mae_ie"] = np.nan  # IE does not apply to the parent
    km_s = SPEED_OF_LIGHT / wavenumber * summary[["mae", "mae_ie"]]
    return summary.assign(km_s=km_s["mae"], km_s_ie=km_s["mae_ie"])
