"""Which calculated level each level of a MARVEL or HITRAN file is.

Those files do not name their quantum numbers as the calculated list does. Levels whose nearest
calculated neighbour is beyond doubt show which column is which label, and the labels then place
all the others.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.isotope.levels import Floats
from herzberg.isotope.rows import Kind, Rows
from herzberg.isotope.spelling import plain, spelled, values

Tokens = NDArray[np.object_]
#: A column of the measured file, the list's label that it gives, and its values in that spelling.
Twin = tuple[str, str, Tokens]

#: A neighbour is beyond doubt if the next is this many times as far.
MARGIN = 3.0
#: A measured level this far (cm⁻¹) from its calculated one is some other level.
FARTHEST = 200.0
#: A column of electronic states, symmetries or parities has no more values than this.
_FEW = 30


@dataclass(frozen=True)
class Assignment:
    """Measured levels, placed in a calculated list.

    Attributes:
        rows, energy, unc: the row of the list that each placed level is, and its measurement.
        total, eligible: how many levels are measured, and how many of those lie within the
            list's range of J, energy and electronic states.
        distance: the median of |measured − calculated|, in cm⁻¹.
        labels: the labels of the list that the measured file shares.
    """

    rows: NDArray[np.intp]
    energy: Floats
    unc: Floats
    total: int
    eligible: int
    distance: float
    labels: tuple[str, ...]

    def applied_to(self, rows: Rows, kind: Kind) -> Rows:
        """Return the rows with these measurements, except where they have one already."""
        new = ~rows.measured[self.rows] | np.isnan(rows.e_calc[self.rows])
        at = self.rows[new]
        energy, unc, kinds = rows.energy.copy(), rows.unc.copy(), rows.kind.copy()
        energy[at], unc[at], kinds[at] = self.energy[new], self.unc[new], kind
        return replace(rows, energy=energy, unc=unc, kind=kinds)


def assign(measured: pd.DataFrame, rows: Rows) -> Assignment:
    """Place the levels of `marvel.load` or `hitran.load` among calculated rows."""
    measured = measured[np.isfinite(measured["energy"])].reset_index(drop=True)
    quanta = {name: pd.Series(spelled(measured[name])) for name in measured if name[0] == "q"}
    quanta = {name: column for name, column in quanta.items() if column.notna().any()}
    near = np.flatnonzero(rows.e_calc <= measured["energy"].max() + FARTHEST)
    top_j, top = (np.fmax.reduce(column) for column in (rows.j, rows.e_calc))
    rows = rows.take(near)
    theirs = pd.DataFrame({"energy": measured["energy"]})
    ours = pd.DataFrame({"energy": rows.e_calc, "j": rows.j.astype(float)})
    js = [measured["j"]] if "j" in measured else [values(column) for column in quanta.values()]
    if not js or not len(rows):
        return Assignment(near[:0], np.empty(0), np.empty(0), len(measured), 0, np.inf, ())
    theirs["j"] = min(js, key=lambda j: _misfit(theirs.assign(j=j), ours, []))

    texts = [name for name, column in quanta.items() if np.isnan(values(column)).all()]
    mine = {name: _plain(column) for name, column in quanta.items()}
    others = {name: _plain(rows.labels[name]) for name in rows.labels}
    # Text needs no sure pairs, and sharpens them for the numbers.
    found = _text_twins(theirs, ours, {name: mine[name] for name in texts}, others)
    labels: list[str] = []
    while True:
        for name, label, column in found:
            theirs[f"_{label}"], ours[f"_{label}"] = column, others.pop(label)
            labels.append(label)
            if column is mine[name]:
                del mine[name]
        # Each label that is found makes more pairs sure, and those may show the next.
        sure = _sure_pairs(theirs, ours, labels)
        # Levels of a state that the list lacks find a neighbour too, but seldom a close one.
        close = sure[sure["distance"] <= MARGIN * sure["distance"].median()]
        found = _twins(mine, others, sure) or _twins(mine, others, close)
        if not (found := found or _translations(mine, others, sure)):
            break
    pairs = sure[sure["distance"] < FARTHEST]
    pairs = pairs[~pairs["ours"].duplicated(keep=False)]
    inside = (theirs["j"] <= top_j) & (theirs["energy"] <= top + 1)
    for column in (quanta[name] for name in texts if quanta[name].nunique() <= _FEW):
        inside &= column.isin(column[pairs.index])  # a list may lack a whole electronic state
    placed = measured.loc[pairs.index]
    return Assignment(
        rows=near[pairs["ours"].to_numpy(np.intp)],
        energy=placed["energy"].to_numpy(),
        unc=placed["unc"].to_numpy(),
        total=len(measured),
        eligible=int(inside.sum()),
        distance=float((placed["energy"] - pairs["at"]).abs().median()) if len(pairs) else np.inf,
        labels=tuple(labels),
    )


def _misfit(theirs: pd.DataFrame, ours: pd.DataFrame, labels: list[str]) -> float:
    """Return the mean log distance to the nearest level of the same J and labels."""
    distance = _pairs(theirs, ours, labels)["distance"].reindex(theirs.index)
    return float(np.log(distance.fillna(FARTHEST).clip(1e-3, FARTHEST)).mean())


def _pairs(theirs: pd.DataFrame, ours: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Pair each measured level with the nearest calculated one of the same J and labels."""
    keys = ["j", *(f"_{label}" for label in labels)]
    ours = ours.assign(ours=ours.index, at=ours["energy"]).dropna().sort_values("energy")
    neighbours = ours.groupby(keys)["at"]
    ours = ours.assign(below=neighbours.shift(1), above=neighbours.shift(-1))
    theirs = theirs.assign(theirs=theirs.index).dropna().sort_values("energy")
    pairs = pd.merge_asof(theirs, ours, on="energy", by=keys, direction="nearest")
    pairs = pairs.dropna(subset="ours").set_index("theirs").astype({"ours": int})
    distance = (pairs["energy"] - pairs["at"]).abs()
    second = np.fmin(pairs["energy"] - pairs["below"], pairs["above"] - pairs["energy"])
    return pairs.assign(distance=distance, second=second.fillna(np.inf))


def _sure_pairs(theirs: pd.DataFrame, ours: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Return the pairs that are beyond doubt, for a calculation as rough as this one.

    Where levels are dense, some lie near a measurement by chance. So the calculation's bias and
    scatter are taken from the loneliest levels.
    """
    pairs = _pairs(theirs, ours, labels).query(f"{MARGIN} * distance < second")
    pairs = pairs[pairs["distance"] < FARTHEST]
    size = pairs["at"].abs() + 100
    is_lonely = (pairs["second"] / size).rank(pct=True, method="max") > 0.75
    errors = ((pairs["energy"] - pairs["at"]) / size)[is_lonely]
    bias = errors.median() if len(errors) else 0.0
    pairs = _pairs(theirs.assign(energy=theirs["energy"] * (1 - bias)), ours, labels)
    typical = (errors - bias).abs().quantile(0.8) * pairs["at"].abs()
    return pairs[pairs["second"] > MARGIN * np.maximum(pairs["distance"], typical)]


def _text_twins(
    theirs: pd.DataFrame, ours: pd.DataFrame, columns: dict[str, Tokens], labels: dict[str, Tokens]
) -> list[Twin]:
    """Return the labels that say the same as columns of text.

    The total, vibrational and rotational symmetries are spelled alike, so energies choose.
    """
    misfits = {}
    for (mine, column), (name, label) in product(columns.items(), labels.items()):
        if (shared := pd.Series(column).isin(label)).mean() > 0.5:
            trial = theirs.assign(_trial=column)[shared], ours.assign(_trial=label)
            misfit, before = (_misfit(*trial, keys) for keys in (["trial"], []))
            # The wrong label sends levels to far neighbours.
            if misfit < max(before + np.log(MARGIN), 0.0):
                misfits[mine, name] = misfit - before + (~shared).mean()
    return _best_first(misfits, columns)


def _twins(columns: dict[str, Tokens], labels: dict[str, Tokens], sure: pd.DataFrame) -> list[Twin]:
    """Return the labels that agree with columns on the pairs beyond doubt."""
    misfits = {}
    for (mine, column), (name, label) in product(columns.items(), labels.items()):
        a, b = column[sure.index], label[sure["ours"]]
        # A label that is mostly zero agrees with any other such, so the rest must agree too.
        rare = ((a != "0") | (b != "0")) & (pd.notna(a) | pd.notna(b))
        if rare.any() and (misfit := (a != b)[rare].mean()) < 0.15:
            misfits[mine, name] = misfit
    return _best_first(misfits, columns)


def _best_first(misfits: dict[tuple[str, str], float], columns: dict[str, Tokens]) -> list[Twin]:
    found: dict[str, str] = {}
    for mine, name in sorted(misfits, key=lambda pair: misfits[pair]):
        if mine not in found and name not in found.values():
            found[mine] = name
    return [(mine, found[mine], column) for mine, column in columns.items() if mine in found]


def _translations(
    columns: dict[str, Tokens], labels: dict[str, Tokens], sure: pd.DataFrame
) -> list[Twin]:
    """Return the labels that columns spell their own way: `X` for `X(2PI)`, or `F1e` for `e`."""
    found = {}
    for (mine, column), (name, label) in product(columns.items(), labels.items()):
        if len(set(column)) <= min(len(sure) / 10, _FEW):
            counts = pd.crosstab(column[sure.index], label[sure["ours"]])
            totals = counts.sum()
            # It must remove nine tenths of the mistakes of guessing the commonest value.
            if 10 * (totals.sum() - counts.max(axis=1).sum() + 1) < totals.sum() - totals.max():
                found[name] = mine, name, pd.Series(column).map(counts.idxmax(axis=1)).to_numpy()
    return list(found.values())


def _plain(label: pd.Series) -> Tokens:
    return np.array([*map(plain, label.cat.categories), None], object)[label.cat.codes.to_numpy()]
