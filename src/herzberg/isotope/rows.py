"""One isotopologue's levels as its file lists them, before any matching."""

import pickle
import tempfile
import weakref
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.formats import states_layout
from herzberg.isotope.levels import Floats, Mask
from herzberg.isotope.spelling import tidied

#: Longer lists wait on disk, so that memory holds one list at a time.
MOST_IN_MEMORY = 250_000


class Kind(IntEnum):
    """Where a row's energy comes from."""

    CALCULATED = 0
    ESTIMATED = 1  #: an earlier correction, from which nothing is learned
    SHIFTED = 2  #: a predicted shift of the list's authors
    KEPT = 3  #: of unknown or doubtful origin: neither learned from nor changed
    MEASURED = 4
    MARVEL = 5  #: measured, and not yet marked so in the list
    HITRAN = 6  #: likewise


@dataclass(frozen=True)
class Rows:
    """The rows of a list. Every array has shape (n,).

    Attributes:
        position: where each row is in its input: a line of a file, or a row of the tables.
        energy: the best energy that the input has; `unc` is its uncertainty.
        kind: a `Kind`.
        rank: 0, or the order in energy among rows with the same labels; -1 if that is unclear.
        labels: categories of text, spelled one way.
        twins: for each row that only repeats another and is left out, its position and the
            other's; shape (m, 2).
    """

    position: NDArray[np.int32]
    j: NDArray[np.float32]
    g_tot: NDArray[np.float32]
    e_calc: Floats
    energy: Floats
    unc: Floats
    kind: NDArray[np.int8]
    rank: NDArray[np.int8]
    labels: pd.DataFrame
    twins: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.j)

    @property
    def measured(self) -> Mask:
        return (self.kind >= Kind.MEASURED) & np.isfinite(self.energy)

    @property
    def known(self) -> Mask:
        """The rows that a model may learn from."""
        return (self.measured | (self.kind == Kind.SHIFTED)) & np.isfinite(self.e_calc)

    def take(self, rows: Mask | NDArray[np.intp] | slice) -> "Rows":
        names = (field.name for field in fields(self) if field.name not in ("labels", "twins"))
        arrays = {name: getattr(self, name)[rows] for name in names}
        return replace(self, labels=self.labels.iloc[rows].reset_index(drop=True), **arrays)


class Shelf:
    """Holds rows until they are needed, in a temporary file if they are many."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows if len(rows) <= MOST_IN_MEMORY else None
        if self._rows is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            pickle.dump(rows, self._file, protocol=5)

    def get(self) -> Rows:
        if self._rows is not None:
            return self._rows
        self._file.seek(0)
        return pickle.load(self._file)


def make_rows(numbers: pd.DataFrame, kind: NDArray[np.int8], labels: pd.DataFrame) -> Rows:
    """Build rows from `position`, `j`, `g_tot`, `e_calc`, `energy` and `unc`."""
    unc = numbers["unc"].to_numpy(float)
    return Rows(
        position=numbers["position"].to_numpy(np.int32),
        j=numbers["j"].to_numpy(np.float32),
        g_tot=numbers["g_tot"].to_numpy(np.float32),
        e_calc=numbers["e_calc"].to_numpy(float),
        energy=numbers["energy"].to_numpy(float),
        unc=np.where((unc >= 0) & (unc < np.inf), unc, np.nan),
        kind=kind,
        rank=np.zeros(len(kind), np.int8),
        labels=tidied(labels),
        twins=np.empty((0, 2), np.int32),
    )


def kinds(source: pd.Series, *, own_shifts: bool) -> NDArray[np.int8]:
    """Read ExoMol's source labels. With `own_shifts`, the PS rows are herzberg's own work."""
    known = {
        **dict.fromkeys(states_layout.ESTIMATED, Kind.ESTIMATED),
        **dict.fromkeys(() if own_shifts else states_layout.SHIFTED, Kind.SHIFTED),
        **dict.fromkeys(states_layout.CALCULATED, Kind.CALCULATED),
        **dict.fromkeys(states_layout.MEASURED, Kind.MEASURED),
    }
    table = [known.get(label.lower(), Kind.KEPT) for label in source.cat.categories]
    return np.array(table, np.int8)[source.cat.codes.to_numpy()]


def last_digit(energies: Floats | float) -> float:
    """Return the last decimal place, from 1 down to 10⁻⁶, that some energies were written with."""
    sample = np.nan_to_num(np.atleast_1d(energies)[:1000])
    return next((10.0**-n for n in range(6) if (abs(sample.round(n) - sample) < 1e-8).all()), 1e-6)
