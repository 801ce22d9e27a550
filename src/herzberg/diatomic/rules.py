"""Physical rules that one row of measurements must obey, whatever the other rows say."""

import numpy as np
import pandas as pd

from herzberg.chem.elements import SYMBOLS
from herzberg.chem.isotopes import mass_numbers, usual_mass_number
from herzberg.chem.pairs import reduced_mass
from herzberg.chem.species import Atom
from herzberg.chem.units import ROTATIONAL_CONSTANT

#: How far Re may lie from the value that Be gives. Quoting B0 for Be moves a hydride's by 1%.
RE_TOLERANCE = 0.02
#: How far a stated reduced mass may lie from the true one. Average masses move it by 2%.
MASS_TOLERANCE = 0.04
#: The factor by which the centrifugal constant may miss Kratzer's 4Be³/ωe².
KRATZER_TOLERANCE = 3.0


def findings(
    broken: pd.Series, value: pd.Series, expected: pd.Series | float, **labels: pd.Series | str
) -> pd.DataFrame:
    """Return the broken rows, under their own index.

    The labels are `constant`, `rule`, `problem` and `action`: what training does with the value,
    one of "drop", "replace" (with `expected`) and "keep".
    """
    return pd.DataFrame({"value": value, "expected": expected, **labels})[broken]


def check(rows: pd.DataFrame) -> pd.DataFrame:
    """Return what breaks a rule, indexed like `rows`."""
    isotopes = check_isotopes(rows)
    return pd.concat([isotopes, _stated_mass(rows), *_rotation(apply(rows, isotopes))])


def apply(rows: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with each finding's action taken."""
    rows = rows.copy()
    for (constant, action), part in found.groupby(["constant", "action"], sort=False):
        if action == "drop":
            rows.loc[part.index, constant] = np.nan
        elif action == "replace":
            rows.loc[part.index, constant] = part["expected"].astype(rows[constant].dtype)
    for index in found.index[found["rule"] == "isotope"]:
        z1, a1, z2, a2 = rows.loc[index, ["z1", "a1", "z2", "a2"]]
        rows.loc[index, "mu"] = reduced_mass([Atom(z1, a1), Atom(z2, a2)])
    return rows


def screen(measurements: pd.DataFrame) -> pd.DataFrame:
    """Return the measurements without the values that break a rule. No row affects another."""
    return apply(measurements, check(measurements))


def check_isotopes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the part of `check` that finds mass numbers that do not exist."""
    found = []
    for elements, column in ((rows["z1"], "a1"), (rows["z2"], "a2")):
        known = {z: set(mass_numbers(z)) for z in elements.unique()}
        atoms = list(zip(elements, rows[column], strict=True))
        broken = pd.Series([a not in known[z] for z, a in atoms], index=rows.index, dtype=bool)
        usual = elements.map({z: usual_mass_number(z) for z in known})
        part = findings(broken, rows[column], usual, constant=column, rule="isotope")
        problems = [f"there is no isotope {a}{SYMBOLS[z]}" for z, a in atoms if a not in known[z]]
        found.append(part.assign(problem=problems, action="replace"))
    return pd.concat(found)


def _stated_mass(rows: pd.DataFrame) -> pd.DataFrame:
    return findings(
        (rows["stated_mu"] / rows["mu"] - 1).abs() > MASS_TOLERANCE,
        rows["stated_mu"],
        rows["mu"],
        constant="stated_mu",
        rule="mass",
        problem="not the reduced mass of these atoms",
        action="keep",
    )


def _rotation(rows: pd.DataFrame) -> list[pd.DataFrame]:
    re, be, centrifugal = rows["re"], rows["be"], rows["centrifugal_d"]
    re_from_be = np.sqrt(ROTATIONAL_CONSTANT / (rows["mu"] * be))
    be_from_re = ROTATIONAL_CONSTANT / (rows["mu"] * re**2)
    clash = (re / re_from_be - 1).abs() > RE_TOLERANCE

    # The centrifugal constant goes as Be³, so it can tell which of Re and Be is at fault.
    kratzer, kratzer_from_re = (4 * b**3 / rows["omega_e"] ** 2 for b in (be, be_from_re))
    size = centrifugal.abs().replace(0, np.nan)
    miss, miss_from_re = (np.log(size / k).abs() for k in (kratzer, kratzer_from_re))
    close = np.log(kratzer / kratzer_from_re).abs() / 5
    be_is_right, re_is_right = miss < close, miss_from_re < close

    problem = "Re, Be and μ break Be = h/(8π²cμRe²)"
    labels = {"rule": "rigid rotor", "problem": problem}
    wrong_re = findings(clash & ~re_is_right, re, re_from_be, constant="re", **labels)
    wrong_re["action"] = np.where(be_is_right[wrong_re.index], "replace", "drop")
    return [
        wrong_re,
        findings(clash & ~be_is_right, be, be_from_re, constant="be", action="drop", **labels),
        findings(
            np.fmin(miss, miss_from_re) > np.log(KRATZER_TOLERANCE),
            centrifugal,
            kratzer_from_re.fillna(kratzer),
            constant="centrifugal_d",
            rule="Kratzer",
            problem="over threefold from 4Be³/ωe²",
            action="drop",
        ),
        findings(
            rows["alpha_e"].abs() > be_from_re.fillna(be) / 2,
            rows["alpha_e"],
            np.nan,
            constant="alpha_e",
            rule="vibration-rotation",
            problem="over half of Be, so B would vanish by v = 2",
            action="drop",
        ),
    ]
