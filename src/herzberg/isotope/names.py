"""Isotopologues by ExoMol name (`16O-12C-18O`), AFGL code (`628`) or formula (`HDO`)."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from herzberg.chem.isotopes import abundance, mass_numbers, usual_mass_number
from herzberg.chem.species import Atom, Species, parse_species
from herzberg.formats.hitran_molecules import MOLECULES, Molecule
from herzberg.isotope.levels import Floats
from herzberg.runtime.errors import InputError

#: A name such as `MgH25` has a mass number where a count would be.
_MOST_ATOMS = 12
_RUN = r"\d+(?:[A-Z][a-z]?\d*)+"
_SLUG = re.compile(rf"(?:^|[_. ]|[A-Za-z]{{3}}-)({_RUN}(?:-{_RUN})*(?:_p+|_m+|\+)?)(?![A-Za-z0-9])")


def sites(species: Species) -> tuple[Atom, ...]:
    """Return the atoms by element, alike for every spelling of one isotopologue.

    Within an element the written order stays, because it tells 14N-15N-16O from 15N-14N-16O.
    """
    atoms = species.atoms
    numbers = [atom.number for atom in atoms]
    if numbers == numbers[::-1]:
        atoms = min(atoms, atoms[::-1])
    return tuple(sorted(atoms, key=lambda atom: atom.number))


def formula(species: Species) -> tuple[tuple[int, ...], int]:
    """Return what all the isotopologues of one molecule share."""
    return tuple(sorted(atom.number for atom in species.atoms)), species.charge


def masses(isotopologues: Sequence[Species]) -> Floats:
    """Return atomic masses in Da, shape (isotopologues, atoms), in the order of `sites`."""
    return np.array([[atom.mass for atom in sites(species)] for species in isotopologues])


def is_usual(species: Species) -> bool:
    """Tell whether every atom is its element's most abundant isotope."""
    return all(atom.mass_number == usual_mass_number(atom.number) for atom in species.atoms)


def of_list(stem: str) -> Species | None:
    """Return the isotopologue in a name such as `cis-31P2-1H2__OY-Cis` or `CO2_636`, if any."""
    start = re.sub(r"^(cis|trans)-", "", stem.partition("__")[0])
    coded = re.match(r"([^-_]+)[-_](\d+)(?![A-Za-z0-9])", start)
    for name in (*_SLUG.findall(stem), coded[1] if coded else start):
        with suppress(InputError):
            species = parse_species(name)
            if coded and name == coded[1] and not name[0].isdecimal():
                species = _meant(coded[2], species)
            if 1 < len(species.atoms) <= _MOST_ATOMS:
                return species
    return None


def is_isotopologue(stem: str) -> bool:
    """Tell whether a file's name is that of an isotopologue, with no other word."""
    return of_list(stem) is not None and re.search(r"[a-z]{2}|[_ ][A-Za-z]{2}", stem) is None


def of_measurements(stem: str, example: Species) -> Species | None:
    """Return the isotopologue of the molecule of `example` that a file's name states, if any."""
    stem = re.sub(r"\d{4}([-_.]\d\d){2}|(\d\d[-_.]){2}\d{4}", "", stem)  # a date holds no code
    parts = re.findall(r"[^-_. ]{3,}", stem)  # but not the 38 of J0-38
    for word in (*_SLUG.findall(stem), *re.split(r"[_. ]+", stem), *parts):
        # A bare formula, as in AlO_energies, may well mean the molecule.
        if re.search(r"\d\d|[DT](?![a-z])|^\d", word):
            with suppress(InputError):
                if formula(species := _meant(word, example))[0] == formula(example)[0]:
                    return replace(species, charge=example.charge)
    return None


def substitutes(species: Species) -> dict[Species, float]:
    """Return what one natural isotope can make of a species, and the relative change of Σ 1/M."""
    atoms, found = species.atoms, {}
    for index, old in enumerate(atoms):
        for new in (Atom(old.number, mass) for mass in mass_numbers(old.number)):
            if new != old and abundance(new.number, new.mass_number) > 0:
                other = replace(species, atoms=(*atoms[:index], new, *atoms[index + 1 :]))
                found[other] = (1 / new.mass - 1 / old.mass) / sum(1 / a.mass for a in atoms)
    return found


def find(name: str, known: Sequence[Species]) -> int:
    """Return the index of the isotopologue that a name means."""
    wanted = _meant(name, known[0])
    found = [i for i, species in enumerate(known) if sites(species) == sites(wanted)]
    found = found or [i for i, s in enumerate(known) if sorted(s.atoms) == sorted(wanted.atoms)]
    if len(found) != 1:
        names = ", ".join(species.slug for species in known)
        raise InputError(None, None, f"{name!r} is not one of the isotopologues; use {names}")
    return found[0]


def parse_all(names: Collection[str], *, asymmetric_top: bool, hint: str | None) -> list[Species]:
    """Read the names of a table.

    An AFGL code does not name its molecule: 626 is CO2 or SO2. The other names, a `hint` and the
    kind of rotor settle it.
    """
    codes = [name for name in names if name.isdecimal()]
    spelled = {name: parse_species(name) for name in names if name not in codes}
    if not codes:
        return list(spelled.values())
    examples = [
        *spelled.values(),
        *([parse_species(hint)] if hint and not hint.isdecimal() else []),
    ]
    molecules = _with_codes(codes)
    if examples:
        molecules = [molecule for molecule in molecules if _is_molecule(molecule, examples[0])]
    elif len(molecules) > 1:
        molecules = [m for m in molecules if m.asymmetric_top == asymmetric_top]
    if len(molecules) != 1:
        cause = f"the codes {', '.join(codes[:12])} do not name exactly one molecule of HITRAN"
        raise InputError(None, None, f"{cause}; write the isotopologues like 16O-12C-18O")
    return [spelled.get(name) or molecules[0].species(name) for name in names]


def _meant(name: str, example: Species) -> Species:
    if not name.strip().isdecimal():
        return parse_species(name)
    molecules = [m for m in _with_codes([name.strip()]) if _is_molecule(m, example)]
    return molecules[0].species(name.strip()) if molecules else Species(())


def _with_codes(codes: Collection[str]) -> list[Molecule]:
    def has(molecule: Molecule, code: str) -> bool:
        listed, symbols = molecule.codes.split(), molecule.sites.split()
        return code in listed or (symbols == symbols[::-1] and code[::-1] in listed)

    return [m for m in MOLECULES.values() if all(has(m, code) for code in codes)]


def _is_molecule(molecule: Molecule, species: Species) -> bool:
    return formula(molecule.species(molecule.codes.split()[0])) == formula(species)
