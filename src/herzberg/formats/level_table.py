"""Level tables: one row for each level of each isotopologue."""

import logging
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.formats import table
from herzberg.runtime.errors import InputError, PathLike

log = logging.getLogger(__name__)

KEY = ("isotopologue", "isotopolog", "iso")
#: What `correct` adds. In a table that has them already they are neither labels nor data.
ADDED = ("energy", "energy_std", "source")
_NUMBERS = {
    "e_calc": ("e_calc", "e_cal", "e_ca", "calc", "calculated"),
    "e_obs": (
        "e_obs",
        "e_exp",
        "e_expt",
        "e_marvel",
        "e_ma",
        "obs",
        "expt",
        "observed",
        "measured",
    ),
    "unc": ("unc", "uncertainty"),
    "g_tot": ("g_tot",),
    "j": ("J",),
}


@dataclass(frozen=True)
class LevelTable:
    """A table as it was written, and what it says.

    Attributes:
        cells: the text of every column but those in `ADDED`.
        numbers: `e_calc`, `e_obs` and `unc` in cm⁻¹, `g_tot`, `j` and `line`; NaN where empty.
        labels: the other quantum labels, as categories of text.
    """

    path: PathLike
    isotopologue: pd.Categorical
    cells: pd.DataFrame
    numbers: pd.DataFrame
    labels: pd.DataFrame


def load(given: PathLike | pd.DataFrame) -> LevelTable:
    """Read a level table from CSV, TSV, xlsx or a DataFrame."""
    source = table.load(given, key=KEY)
    path, key = source.path, source.find(*KEY)
    found = {role: source.find(*names) for role, names in _NUMBERS.items()}
    found["j"] = found["j"] or source.find("N")
    if key is None or found["e_calc"] is None:
        name = "e_calc" if key else KEY[0]
        raise InputError(path, None, f"there is no column {name!r}; add or rename that column")
    if found["e_obs"] is None:
        log.warning("%s: no column is named e_obs, so it has no measured level", path)
    if found["j"] is None:
        log.warning("%s: there is no column J, so every level is taken to have J = 0", path)
    added = [column for name in ADDED if (column := source.find(name))]
    if 0 < len(added) < len(ADDED):
        log.warning("%s: ignored %s, a name that the output uses", path, " and ".join(added))
    kept = [column for column in source.columns if column not in added]
    cells = pd.DataFrame({column: source.text(column) for column in kept}, dtype=object)
    others = [column for column in kept if column != key and column not in found.values()]
    names = cells[key].to_numpy()
    if (names == "").any():
        raise source.error(int((names == "").argmax()), "the isotopologue is empty; fill it in")
    labels = cells[others].astype("category")
    numbers = _without_copies(_numbers(source, found), path)
    pairs = numbers[["e_calc", "e_obs"]].dropna()
    for name, part in pairs.groupby(names[pairs.index]):
        _check_scales(source, part, str(name))
    return LevelTable(path, pd.Categorical(names), cells, numbers, labels)


def _numbers(source: table.Table, found: dict[str, str | None]) -> pd.DataFrame:
    numbers = pd.DataFrame(np.nan, range(len(source)), list(_NUMBERS)).assign(line=source.lines)
    numbers["j"] = _angular_momenta(source, found["j"]) if found["j"] else 0.0
    for role in ("g_tot", "e_calc", "unc", "e_obs"):
        if column := found[role]:
            unit = None if role == "g_tot" else "cm-1"
            numbers[role], bracketed = source.measurements(column, unit=unit)
            if role == "e_obs":
                numbers["unc"] = numbers["unc"].fillna(pd.Series(bracketed))
    # Some programs write 0, -1 or -999 where nothing was measured.
    placeholder = (numbers["e_obs"] <= 0) & (numbers["e_calc"] > 5)
    twice = 2 * numbers["j"].to_numpy()
    for wrong, message in (
        (numbers["e_calc"].isna().to_numpy(), "e_calc is empty; fill it in or delete the row"),
        (placeholder.to_numpy(), "e_obs is not positive but e_calc is; if unmeasured, empty it"),
        (~(twice >= 0) | (twice != np.round(twice)), "J must be 0, 0.5, 1, ...; correct it"),
    ):
        if wrong.any():
            raise source.error(int(wrong.argmax()), message)
    return numbers


def _check_scales(source: table.Table, pairs: pd.DataFrame, name: str) -> None:
    """Refuse one isotopologue's measured levels in another unit, or from another zero."""
    narrow, wide = sorted(pairs.quantile(0.75) - pairs.quantile(0.25))
    if len(pairs) > 4 and wide > min(2 * narrow, 1.25 * narrow + 5):
        cause = f"e_obs and e_calc of {name} are on different scales"
        raise InputError(source.path, None, f"{cause}; give their units, like 'e_obs (MHz)'")
    # Whatever a calculation's error, it is small at the lowest levels.
    low = pairs.nsmallest(3, "e_calc")
    if ((low["e_obs"] - low["e_calc"]).abs() > 5 + 0.2 * low.abs().min(axis=1)).all():
        cause = f"e_obs is far from e_calc at the lowest levels of {name}"
        raise source.error(low.index[0], f"{cause}; count both from the same zero")


def _without_copies(numbers: pd.DataFrame, path: PathLike) -> pd.DataFrame:
    """Empty the cells of a full `e_obs` column that were filled from `e_calc`.

    Rounding makes real measurements equal too, but then many others nearly are.
    """
    apart = (numbers["e_obs"] - numbers["e_calc"]).abs()
    if apart.isna().any():
        return numbers
    same = (apart == 0) & (numbers["e_calc"] != 0)
    others = apart[apart > 0]
    nearly = (others < 10 * others.min()).sum()
    if 4 * nearly >= min(same.sum() - 4, 2 * len(others)):
        return numbers
    log.warning("%s: took the %d rows whose e_obs repeats e_calc as unmeasured", path, same.sum())
    return numbers.assign(e_obs=numbers["e_obs"].mask(same), unc=numbers["unc"].mask(same))


def _angular_momenta(source: table.Table, column: str) -> NDArray[np.float64]:
    """Read a column in which 1.5 may be written 3/2."""
    texts = source.text(column)
    halves = {text for text in set(texts) if re.fullmatch(r"\d+/2", text)}
    cells = np.array([text[:-2] if text in halves else text for text in texts], object)
    numerators = replace(source, columns=[column], cells=cells[:, None]).numbers(column)
    return numerators / [2 if text in halves else 1 for text in texts]
