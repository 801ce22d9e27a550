"""Refusal of geometries and labels that are plainly broken or in the wrong unit."""

from collections.abc import Iterable, Sequence

import numpy as np

from herzberg.chem.elements import SYMBOLS
from herzberg.chem.frontier import LEVELS
from herzberg.chem.structure import Structure
from herzberg.chem.units import BOHR, HARTREE, conversion
from herzberg.formats.geometry import Geometry
from herzberg.runtime.errors import InputError

#: Å. The shortest bond, that of H2, is 0.74.
CLOSEST = 0.45
#: No bond but H–H is shorter than this in bohr (H–F: 1.73), so a shorter distance is in Å.
SHORTEST_IN_BOHR = 1.7
_NOBLE_GASES = (2, 10, 18, 36, 54, 86)


def check_geometry(geometry: Geometry) -> None:
    """Refuse coordinates that are not finite, atoms that overlap, and coordinates in bohr."""
    positions, name = geometry.positions, geometry.name
    if not np.abs(positions).max() < 1e6:
        raise geometry.error(f"{name} has a coordinate that is NaN or huge; correct it")
    squares = (positions * positions).sum(axis=1)
    squared = squares[:, None] + squares - 2 * positions @ positions.T
    squared.flat[:: len(squared) + 1] = np.inf
    if geometry.cell is not None:
        squared = np.minimum(squared, _across_faces(geometry.cell, positions))
    shortest = max(squared.min(), 0.0) ** 0.5
    if shortest < CLOSEST:
        pair = divmod(int(squared.argmin()), len(squared))
        atoms = " and ".join(f"{i + 1} ({SYMBOLS[geometry.numbers[i]]})" for i in sorted(pair))
        raise geometry.error(
            f"in {name}, atoms {atoms} are {shortest:.2f} Å apart, on top of one another; "
            "delete a repeated atom, or convert the coordinates to Å"
        )
    in_doubt = geometry.cell is None and not geometry.units_stated
    if in_doubt and shortest > SHORTEST_IN_BOHR and _is_in_bohr(geometry.numbers, squared**0.5):
        raise geometry.error(
            f"{name} has no bond if its coordinates are in Å, and ordinary ones if they are in "
            "bohr; convert them, or put units=bohr or units=angstrom on the comment line"
        )


def _across_faces(cell: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Squared distances to the images that could overlap, as after a badly wrapped export."""
    fractions = np.linalg.solve(cell.T, positions.T).T
    steps = ((fractions - row + 0.5) % 1 - 0.5 for row in fractions)
    squared = np.array([((step @ cell) ** 2).sum(axis=1) for step in steps])
    np.fill_diagonal(squared, np.inf)
    return squared


def _is_in_bohr(numbers: np.ndarray, distances: np.ndarray) -> bool:
    if len(numbers) == 1 or numbers.max() == 1 or np.isin(numbers, _NOBLE_GASES).any():
        return False  # H2+ and rare-gas clusters have long bonds of their own
    from ase.data import covalent_radii

    radii = covalent_radii[numbers]
    stretch = (distances / (radii[:, None] + radii)).min(axis=1)
    # Even a triple bond is 0.75 of its single-bond radii, which is 1.42 of them in bohr.
    return bool(stretch.min() > 1.4 and np.median(stretch) * BOHR < 1.3)


def check_labels(structures: Sequence[Structure], targets: Iterable[str]) -> None:
    """Refuse targets that are impossible, or plainly in hartree. Call it before fitting to them."""
    for target in targets:
        labelled = [structure for structure in structures if target in structure.labels]
        suspect, unit = None, "hartree"
        if target == "energy":
            suspect, unit = _total_energy_in_another_unit(labelled)
        elif target in LEVELS:
            check_possible(labelled, target)
            suspect = _level_in_hartree(labelled, target)
        if suspect is not None:
            value, factor = suspect.labels[target], conversion(unit, "eV")
            raise InputError(
                None,
                None,
                f"{target} of {suspect.name} is {value:g}, which looks like {unit}, not eV; "
                f"multiply by {factor:.8g}, or head its column in --labels `{target} ({unit})`",
            )


def check_possible(structures: list[Structure], target: str) -> None:
    """Refuse a failed job's placeholder, such as −999 or 0, and levels in kcal/mol or cm⁻¹."""
    for s in structures:
        value, is_filled = s.labels[target], target.startswith(("homo", "somo"))
        # Twice a hydrogen-like ion's binding. A small basis puts helium's empty levels at 50 eV.
        bound = HARTREE * (abs(s.charge) + 1) ** 2 + 60 * (not is_filled)
        if abs(value) > bound or (value == 0 and is_filled and s.charge >= 0 and s.electrons > 1):
            cause = f"{target} of {s.name} is {value:g}, which no such molecule has in eV"
            remedy = "leave a missing label empty, and give any other unit in the header"
            raise InputError(None, None, f"{cause}; {remedy}")


def _total_energy_in_another_unit(structures: list[Structure]) -> tuple[Structure | None, str]:
    # An atom's total energy is within a tenth of −Z^2.4 / 2 hartree.
    ratios = np.array([s.labels["energy"] / -(s.numbers**2.4 / 2).sum() for s in structures])
    in_ev = abs(ratios / HARTREE - 1) < 0.15
    for unit in ("hartree", "kcal/mol", "kJ/mol"):
        in_unit = abs(ratios * (conversion(unit, "hartree") or 1) - 1) < 0.15
        if in_unit.any() and (in_unit | in_ev).mean() > 0.9:
            return structures[in_unit.argmax()], unit
    return None, "eV"


def _level_in_hartree(structures: list[Structure], target: str) -> Structure | None:
    # Even Cs binds its electron by 2 eV in DFT. Anions and excited states can come close to zero.
    bound = [s for s in structures if s.charge >= 0 and s.multiplicity <= 2 and "homo" in s.labels]
    if bound:
        suspect = next((s for s in bound if -1 < s.labels["homo"] < 0), None)
        if suspect is not None or target == "homo":
            return suspect
    small = all(abs(s.labels[target]) < 0.7 for s in structures)
    return structures[0] if small and len(structures) >= 10 else None
