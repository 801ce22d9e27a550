"""The functions of J, and of labels that vary inside a band, that make up one curve."""

import numpy as np
import pandas as pd

from herzberg.isotope.default.labels import Encoding
from herzberg.isotope.levels import Floats, Levels

#: The powers of J(J+1), from 0.
POWERS = 4
#: At most this many labels split a band's curve.
SPLITTINGS = 3
BUMPS = 12


class Basis:
    """With x = J(J+1) scaled to 1 at the highest measured J, the columns are:

    1. 1, x, x², x³: errors of the band origin, of B and of the centrifugal constants;
    2. u, uJ, ux, ux² for each label u that varies inside a band, such as e/f, Ω or Ka;
    3. two that are left at zero for the parent's own shape; see `ParentShape`;
    4. Gaussian bumps along J, which take up what a curve has alone, such as a perturbation.

    Each set of four is orthogonalised over the measured levels, because its coefficients are
    modelled as independent.

    Attributes:
        polynomial: the number of columns of kinds 1 and 2.
        shared: the number of kinds 1 to 3, which curves learn from one another.
        j_max: the highest measured J.
        width: the standard deviation of a bump, in J.
        rotation: the rotational energy at x = 1, in cm⁻¹.
    """

    def __init__(self, levels: Levels) -> None:
        family = levels.family
        self.j_max = max(float(levels.j.max()), 1.0)
        self.width = max(self.j_max / (BUMPS - 2), 2.0)
        inner = [name for name in family.match_labels if name not in family.band_labels]
        self._encoding = Encoding(levels.labels[inner])
        encoded = pd.DataFrame(self._encoding(levels.labels), index=levels.band)
        bands = encoded.groupby(level=0)
        # Centred in each band, so that a band with one component has no splitting.
        self._centres = (bands.min() + bands.max()) / 2
        centred = self._centred(levels)
        self._splittings = _independent(centred)
        self._sizes = np.abs(centred[:, self._splittings]).max(axis=0)
        self.polynomial = POWERS * (1 + len(self._splittings))
        self.shared = self.polynomial + 2

        self._mixing = np.eye(self.polynomial)
        raw = self(levels.take(levels.minor) if levels.minor.any() else levels)
        for start in range(0, self.polynomial, POWERS):
            block = slice(start, start + POWERS)
            gram = raw[:, block].T @ raw[:, block] / len(raw)
            lower = np.linalg.cholesky(gram + np.diag(1e-4 * np.diag(gram) + 1e-12))
            self._mixing[block, block] = np.linalg.inv(lower / np.diag(lower)).T

        table = pd.DataFrame({"x": self._x(levels.j), "e": levels.e_calc})
        table -= table.groupby([levels.isotopologue, levels.band]).transform("mean")
        self.rotation = abs(float(table["x"] @ table["e"] / max(table["x"] @ table["x"], 1e-9)))

    def __call__(self, levels: Levels) -> Floats:
        """The columns at these levels, shape (n, shared + BUMPS)."""
        j, x = levels.j, self._x(levels.j)
        powers = np.vander(x, POWERS, increasing=True)
        u = self._centred(levels)[:, self._splittings] / self._sizes
        along = np.column_stack([powers[:, 0], j / self.j_max, powers[:, 1:3]])
        split = (u[:, :, None] * along[:, None, :]).reshape(len(j), self.polynomial - POWERS)
        distance = j[:, None] / self.width - np.arange(BUMPS)
        # Cut short of underflow, where arithmetic is slow.
        bumps = np.exp(-0.5 * np.minimum(distance**2, 100.0))
        return np.hstack([np.hstack([powers, split]) @ self._mixing, np.zeros((len(j), 2)), bumps])

    def sizes(self, *powers: float) -> Floats:
        """The size of each shared coefficient, given those of 1, x, x² and so on."""
        squares = np.linalg.inv(self._mixing)[:, : len(powers)] ** 2 @ np.square(powers)
        return np.append(np.sqrt(squares), np.zeros(self.shared - self.polynomial))

    def vibration(self, levels: Levels) -> Floats:
        """Roughly the energy of each level without its rotation, in cm⁻¹."""
        return levels.e_calc - self.rotation * self._x(levels.j)

    def _x(self, j: Floats) -> Floats:
        return j * (j + 1) / (self.j_max * (self.j_max + 1))

    def _centred(self, levels: Levels) -> Floats:
        centres = self._centres.reindex(levels.band).to_numpy(dtype=float)
        return np.nan_to_num(self._encoding(levels.labels) - centres)


def _independent(columns: Floats) -> list[int]:
    """The first columns of which none is nearly a combination of the others."""
    gram = columns.T @ columns
    rest, chosen = gram.copy(), []
    for column in range(len(gram)):
        if rest[column, column] > 0.1 * gram[column, column] + 1e-9:
            chosen.append(column)
            rest -= np.outer(rest[column], rest[column]) / rest[column, column]
    return chosen[:SPLITTINGS]
