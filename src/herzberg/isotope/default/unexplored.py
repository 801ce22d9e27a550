"""The least error bar of a minor's level, where the measured levels cannot show the effect of mass.

Lines within the ground state fix no band origin, and substituting one element says little of
another. The learned variances miss this: they see errors of zero, and expect more of the same.
"""

import numpy as np

from herzberg.isotope.default.basis import Basis
from herzberg.isotope.default.masses import ELECTRON_MASS, by_element
from herzberg.isotope.levels import Floats, Levels

#: Substituting an element is explored up to this many times the highest band measured with it.
EXPLORED = 4.0
#: For each cm⁻¹ beyond that, at a mass factor of one: half the prior of a band origin.
BREAKDOWN = ELECTRON_MASS / 8


class Unexplored:
    """Born–Oppenheimer breakdown in the vibrational energy that the measured `levels` leave out."""

    def __init__(self, levels: Levels, basis: Basis) -> None:
        self._basis = basis
        self._factors = np.column_stack([f.sum(axis=1) for f in by_element(levels.family)])
        substituted = self._factors[levels.isotopologue] != 0
        self._explored = EXPLORED * (substituted * basis.vibration(levels)[:, None]).max(axis=0)

    def __call__(self, levels: Levels) -> Floats:
        """A standard deviation for each level, in cm⁻¹."""
        beyond = np.maximum(self._basis.vibration(levels)[:, None] - self._explored, 0.0)
        return BREAKDOWN * np.linalg.norm(self._factors[levels.isotopologue] * beyond, axis=1)
