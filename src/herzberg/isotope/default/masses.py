"""How the error of a calculated level may depend on the nuclear masses."""

import numpy as np

from herzberg.isotope.levels import Family, Floats

#: The electron's mass in Da, which sets the size of Born–Oppenheimer breakdown.
ELECTRON_MASS = 5.486e-4


def mass_factors(family: Family) -> Floats:
    """(1/M_parent − 1/M) ÷ Σ 1/M_parent for each isotopologue and atom, shape (k, a).

    Breakdown terms are linear in 1/M. For a diatomic, a row's sum is 1 − μ_parent/μ.
    """
    inverse = 1 / family.masses
    return (inverse[0] - inverse) / inverse[0].sum()


def by_element(family: Family) -> list[Floats]:
    """The columns of `mass_factors` that belong to each element."""
    factors, symbols = mass_factors(family), np.array(family.elements)
    return [factors[:, symbols == symbol] for symbol in dict.fromkeys(family.elements)]


def mass_distances(family: Family) -> Floats:
    """How far each isotopologue is from each other one, shape (k, k). H → D gives 0.2 to 0.5."""
    factors = mass_factors(family)
    return np.abs(factors[:, None] - factors).sum(axis=2)


def mass_kernels(family: Family) -> Floats:
    """Covariances between isotopologues, shape (m, k, k), each of which gets its own variance.

    In order: what all share, which is IE's assumption; a term linear in the mass factor of each
    substituted element; second order in those factors; and what a minor isotopologue has alone.
    """
    elements = by_element(family)
    linear = [np.outer(f.sum(axis=1), f.sum(axis=1)) for f in elements if f.any()]
    # Unequal isotopes on like atoms, as in HDO, break a symmetry.
    unequal = np.array([f.var(axis=1) * f.shape[1] ** 2 for f in elements])
    second = sum(linear) ** 2 + unequal.T @ unequal
    return np.array(
        [np.ones_like(second), *linear, second, np.diag(mass_distances(family)[0] ** 2)]
    )
