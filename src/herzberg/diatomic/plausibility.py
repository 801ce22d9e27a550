"""Values that are possible for some molecule, but not for theirs: most often, in another unit.

A model is the yardstick. It only refuses input, and has no part in any fit.
"""

import logging

import numpy as np
import pandas as pd

from herzberg.chem.units import conversion
from herzberg.diatomic.catalog import load_model
from herzberg.diatomic.default import DefaultModel
from herzberg.diatomic.model import GIVEN, Model, as_queries
from herzberg.formats.constants import CONSTANTS, column_of
from herzberg.formats.headers import parse_header
from herzberg.formats.table import Table
from herzberg.learn.metrics import Z95
from herzberg.runtime.errors import InputError

#: The units in which a column can pass `constants.RANGES`, and how near to the yardstick, as a
#: factor, its median must come in one of them, unless the yardstick is less certain than that.
OTHER_UNITS = {
    "re": (("bohr",), 1.2),
    "omega_e": (("meV", "THz"), 1.5),
    "d0": (("hartree", "kcal/mol", "kJ/mol", "meV", "cm-1"), 2.0),
    "be": (("GHz",), 2.0),
}
#: The log-likelihood ratio at which the other unit counts as plainly right.
EVIDENCE = 3.0
#: A known value is doubted at this many standard deviations, and the first factor, from what is
#: expected. At the second factor it is refused.
SURPRISE = 6.0
FACTORS = {"re": (1.05, 1.6), "omega_e": (1.2, 3.0)}

#: A pair that is expected to be this soft, in cm⁻¹, may have a bond that the model misses.
VAN_DER_WAALS = 50.0

#: eV. No chemical bond is this weak, and every centrifugal constant is smaller, even in cm⁻¹.
TINY_D0 = 0.05

_MOST_SAMPLES = 100

log = logging.getLogger(__name__)


def check_units(table: Table, rows: pd.DataFrame) -> None:
    """Refuse a column whose header has no unit, and whose values are plainly in another."""
    ground = rows[~rows["excited"] & (rows["charge"].abs() <= 1)]
    for name, (units, tolerance) in OTHER_UNITS.items():
        column = column_of(table, name)
        sample = ground.dropna(subset=name)[:_MOST_SAMPLES]
        if column is None or parse_header(column).unit or sample.empty:
            continue
        expected, usual = load_model().predict(as_queries(sample)), CONSTANTS[name][0]
        stated = _surprise(sample[name], expected, name)
        for unit in units:
            converted = sample[name] * (conversion(unit, usual) or 1)
            surprise = _surprise(converted, expected, name)
            near = 1 / tolerance < (expected[name] / converted).median() < tolerance
            # The log-likelihood ratio under a Student's t: many rows add up where each is
            # uncertain, and one odd molecule, such as a barely bound one, does not decide.
            evidence = 2.5 * np.log((4 + stated**2) / (4 + surprise**2)).sum()
            if evidence > EVIDENCE and (near or surprise.median() < 1):
                cause = f"column {column!r} seems to be in {unit}, and not in {usual}"
                remedy = f"name it '{column} ({unit})', or else '{column} ({usual})'"
                raise InputError(table.path, None, f"{cause}; {remedy}")
    _check_d0(table, ground.dropna(subset="d0")[:_MOST_SAMPLES])
    _check_anharmonicity(table, ground[ground["omega_e_xe"] > 0][:_MOST_SAMPLES])


def _check_anharmonicity(table: Table, sample: pd.DataFrame) -> None:
    """Textbooks call the pure number xe the anharmonicity too."""
    column = column_of(table, "omega_e_xe")
    if column is None or parse_header(column).unit or sample.empty:
        return
    ratio = sample["omega_e_xe"] / load_model().predict(as_queries(sample))["omega_e_xe"]
    if ratio.median() < 1 / 20:
        cause = f"column {column!r} seems to be xe, and not ωexe"
        remedy = f"multiply it by ωe, or else name it '{column} (cm-1)'"
        raise InputError(table.path, None, f"{cause}; {remedy}")


def _check_d0(table: Table, sample: pd.DataFrame) -> None:
    """To rotational spectroscopists, D0 is the centrifugal constant of v = 0."""
    if sample.empty or sample["d0"].median() > TINY_D0:
        return
    if load_model().predict(as_queries(sample))["d0_lo"].median() > 10 * TINY_D0:
        cause = f"column {column_of(table, 'd0')!r} is far too small for a dissociation energy"
        remedy = "if it is the centrifugal constant, rename it centrifugal_d"
        raise InputError(table.path, None, f"{cause}; {remedy}")


def check_known(model: Model, queries: pd.DataFrame) -> None:
    """Refuse a known Re or ωe that cannot be that of its molecule's ground state."""
    told = queries[~queries["excited"]].dropna(subset=list(GIVEN), how="all")
    if told.empty:
        return
    yardstick = model if isinstance(model, DefaultModel) else load_model()
    expected = yardstick.predict(as_queries(told))
    for name in (name for name in GIVEN if name in expected):
        factor = np.exp(np.log(told[name] / expected[name]).abs())
        odd = factor[_surprise(told[name], expected, name) > SURPRISE]
        doubted, refused = FACTORS[name]
        if name == "omega_e":
            odd = odd.mask(expected[name] < VAN_DER_WAALS, odd.clip(upper=refused))
        if count := (odd > doubted).sum():
            row, unit = odd.idxmax(), CONSTANTS[name][0]
            cause = f"{told['molecule'][row]}: {name} = {told[name][row]:g} {unit} is far from the"
            cause += f" ground state's {expected[name][row]:.4g}"
            if odd[row] > refused:
                raise InputError(None, None, f"{cause}; give it in {unit}, or add --excited")
            log.warning("%s (%d such in all); what follows from it is doubtful", cause, count)


def _surprise(values: pd.Series, expected: pd.DataFrame, name: str) -> pd.Series:
    """Return how many standard deviations each value lies from its prediction."""
    centre = expected[name]
    bound = expected[f"{name}_hi"].where(values > centre, expected[f"{name}_lo"])
    # A barely bound molecule's D0, or its lower bound, may be 0.
    scale = np.cbrt if name == "d0" else np.log
    return Z95 * (scale(values) - scale(centre)) / (scale(bound) - scale(centre))
