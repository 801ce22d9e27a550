"""What the parent's curves hold besides a polynomial, offered to the minors as two columns.

A coefficient of one on both is IE's assumption. Near dissociation it holds; at a resonance that
lies at another J in each isotopologue it does not. The coefficients are learned like the others.
"""

import numpy as np
import pandas as pd

from herzberg.isotope.default.basis import Basis
from herzberg.isotope.levels import Floats, Indices, Levels
from herzberg.learn.grouped_regression import GroupedRegression


class ParentShape:
    """The parent's bumps, and what even those leave at each level, as `fits` stands now."""

    def __init__(self, levels: Levels, basis: Basis, fits: GroupedRegression, scale: float) -> None:
        self._basis, rows = basis, ~levels.minor
        mean = fits.posterior()[0]
        self._bumps = mean[:, basis.shared :]
        rest = fits.residual(mean)[rows]
        # A median of three, so that one misassigned level of the parent does not spread.
        series = levels.series[rows]
        near = [np.where(series == np.roll(series, k), np.roll(rest, k), 0.0) for k in (-1, 1)]
        detail = np.median([rest, *near], axis=0)
        # Two wrong levels in a row pass that, but are far larger than any real detail.
        self._detail = np.append(np.where(np.abs(detail) < 10 * scale, detail, 0.0), 0.0)
        self._matches = pd.Index(levels.match[rows])

    def fill(self, design: Floats, levels: Levels, parent: Indices) -> None:
        """Write the two columns. `parent` is the parent's curve in each level's band, or −1."""
        first, shared = self._basis.polynomial, self._basis.shared
        follows = levels.minor & (parent >= 0)
        design[:, first] = follows * np.einsum("nk,nk->n", design[:, shared:], self._bumps[parent])
        design[:, first + 1] = follows * self._detail[self._matches.get_indexer(levels.match)]
