"""Which isotopologue a source means, where it states masses beside a bare formula."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from herzberg.chem.isotopes import abundance, isotope_mass, mass_numbers, usual_mass_number
from herzberg.chem.pairs import parse_diatomic, reduced_mass
from herzberg.chem.species import Atom, Species
from herzberg.runtime.errors import InputError


def stated_species(name: str, masses: NDArray[np.float64], mu: float, charge: float) -> Species:
    """Return the diatomic that a formula and these numbers describe; NaN states nothing."""
    species = parse_diatomic(name)
    if not np.isnan(charge):
        if charge % 1 or species.charge not in (0, charge):
            raise InputError(None, None, f"{name} cannot have charge {charge:g}; correct one")
        species = replace(species, charge=int(charge))
    if not np.isnan(masses).all():
        first, second = species.atoms
        # HD is DH, so its masses may come in either order.
        if first.number == second.number and (first.mass - second.mass) * np.diff(masses) > 0:
            masses = masses[::-1]
        return replace(species, atoms=tuple(map(_isotope, species.atoms, masses)))
    if np.isnan(mu):
        return species
    fitting = (atoms for atoms in _isotopologues(species) if _has_reduced_mass(atoms, mu))
    return replace(species, atoms=next(fitting, species.atoms))


def _isotope(atom: Atom, mass: float) -> Atom:
    """Read a mass number or an isotope's mass. An average mass names no isotope."""
    if np.isnan(mass):
        return atom
    if not 0.5 < mass < 400:
        raise InputError(None, None, f"{mass:g} is no mass number of {atom.symbol}; correct it")
    number = round(mass)
    exists = number in mass_numbers(atom.number)
    is_exact = mass == number or (exists and abs(isotope_mass(atom.number, number) - mass) < 0.01)
    if is_exact and atom.mass_number not in (number, usual_mass_number(atom.number)):
        raise InputError(
            None, None, f"the formula has {atom}, but its mass is {mass:g}; correct one"
        )
    return Atom(atom.number, number) if is_exact else atom


def _isotopologues(species: Species) -> Iterator[tuple[Atom, ...]]:
    """Yield the named isotopologue, then the natural ones. Hydrogen is always as named."""

    def choices(atom: Atom) -> list[Atom]:
        natural = [a for a in mass_numbers(atom.number) if abundance(atom.number, a) > 0.01]
        natural.sort(key=lambda a: -abundance(atom.number, a))
        return [atom] + [Atom(atom.number, a) for a in natural if atom.number > 1]

    return product(*map(choices, species.atoms))


def _has_reduced_mass(atoms: tuple[Atom, ...], mu: float) -> bool:
    one, two = (atom.mass_number for atom in atoms)
    return any(abs(x - mu) < 2e-4 * x for x in (reduced_mass(atoms), one * two / (one + two)))
