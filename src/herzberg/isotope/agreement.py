"""Whether the numbers of a file can be the measured levels of a calculated list.

Any table of integers and decimals looks like MARVEL energies, and some of its rows will find a
level nearby. Real levels agree with a calculation in ways that other numbers do not.
"""

from itertools import product

import numpy as np
import pandas as pd

from herzberg.chem.species import Species
from herzberg.isotope import names
from herzberg.isotope.assignment import MARGIN, Assignment
from herzberg.isotope.levels import Floats
from herzberg.isotope.rows import Rows

#: The least share of a file's levels that must find their calculated level.
LEAST_PLACED = 0.5
#: The most by which a line list typically misses an energy, as a fraction of it.
WORST_ERROR = 0.01
#: Two zeros of energy are one if they are this near, in cm⁻¹.
SAME_ZERO = 0.5


def is_enough(fit: Assignment) -> bool:
    """Tell whether enough of a file's levels have found a place."""
    return len(fit.rows) >= max(LEAST_PLACED * fit.eligible, 1)


def relative_errors(energy: Floats, e_calc: Floats) -> Floats:
    """Return measured − calculated as a fraction of the energy, or of 1 cm⁻¹ near zero."""
    return (energy - e_calc) / np.maximum(np.abs(e_calc), 1.0)


def lookalike(fit: Assignment, rows: Rows, species: Species, *, is_named: bool) -> Species | None:
    """Return an isotopologue that differs from `species` as the placed levels do from the rows.

    If a diatomic's 1/μ changes by a fraction f, its rotational energy changes by f and its
    vibrational energy by f/2, which an error of a calculation seldom matches. An error of the bond
    length alone matches the first, so rotation does not outweigh a file that `is_named` for
    `species`. A larger molecule's shifts depend on a geometry and modes that no list gives. They
    only share a sign and a rough size, as the errors of an unrefined surface do.
    """
    zero, changes = np.nanmin(rows.e_calc), names.substitutes(species)
    rotation = pd.Series(rows.e_calc).groupby(rows.j).transform("min").to_numpy()[fit.rows] - zero
    energy = rows.e_calc[fit.rows] - zero
    seen = (fit.energy - rows.e_calc[fit.rows]) / np.maximum((energy + rotation) / 2, 1.0)
    misfits = {}
    # The file may be the other isotopologue's, or the list may.
    for (other, size), sign in product(changes.items(), (1, -1)):
        change = sign * size
        if len(species.atoms) == 2:
            agrees = abs(seen / change - 1) < 0.15
            # Only the low vibrational levels of the ground state follow so simple a rule.
            vibrating, turning = agrees[energy > 2 * rotation + 1], agrees[energy == rotation]
            is_like = vibrating.mean() > 0.1 if len(vibrating) else not is_named
            is_like = is_like and agrees.sum() > 4 and (len(turning) < 5 or turning.mean() > 0.5)
        else:
            is_like = (seen / change > 0.25).mean() > 0.8
        if is_like:
            misfits[np.median(abs(seen / change - 1)) + 0.05 * (sign < 0)] = other
    return misfits[min(misfits)] if misfits else None


def objection(fit: Assignment, rows: Rows, *, is_hitran: bool) -> str | None:
    """Say why placed levels are no measurements of these rows, and what to do; None if they are.

    HITRAN's unit is certain, and its positions may be the very numbers of a list.
    """
    remedy = "check that it holds measured levels of that isotopologue, in cm⁻¹"
    # A ground state at zero fits in any unit.
    if not is_enough(fit) or not (is_hitran or fit.energy.any()):
        return f"only {len(fit.rows)} of its {fit.total} levels are found there; {remedy}"
    rows = rows.take(fit.rows)
    errors = fit.energy - rows.e_calc
    if (typical := np.median(abs(relative_errors(fit.energy, rows.e_calc)))) > WORST_ERROR:
        rough = "If the calculation is that rough, give both energies in a level table"
        return f"its energies are typically {typical:.1%} off; {remedy}, from one zero. {rough}"
    lowest = rows.e_calc.argmin()
    if abs(errors[lowest]) > SAME_ZERO + 2 * WORST_ERROR * abs(rows.e_calc[lowest]):
        cause = f"its lowest level is {fit.energy[lowest]:g} cm⁻¹, not {rows.e_calc[lowest]:g}"
        return f"{cause}; count both sides' energies from the same zero"
    if len(errors) > 4 and abs(errors).max() < 1e-6 and not is_hitran:
        return "its energies only repeat the calculated ones; leave it out"
    if rows.measured.sum() > 4:
        apart = np.median(abs(fit.energy - rows.energy)[rows.measured])
        if apart > 0.1 + MARGIN * np.median(abs(rows.energy - rows.e_calc)[rows.measured]):
            return f"it is typically {apart:.2g} cm⁻¹ from the levels already measured; {remedy}"
    return None
