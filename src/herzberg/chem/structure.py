"""A geometry in one electronic state."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from herzberg.chem.elements import SYMBOLS
from herzberg.runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class Structure:
    """Atoms at fixed positions, with a charge and a spin that are possible for them.

    Attributes:
        numbers: Atomic numbers, shape (n,).
        positions: Coordinates in Å, shape (n, 3).
        multiplicity: 2S + 1.
        labels: Known values by name; energies are in eV.
        cell: Lattice vectors in Å, shape (3, 3), if the structure is periodic.
        level_of_theory: How the labels were computed, if that is known.
        built: Whether the positions were found from a SMILES, and so are uncertain themselves.
    """

    name: str
    numbers: NDArray[np.int64]
    positions: NDArray[np.float64]
    charge: int = 0
    multiplicity: int = 1
    labels: dict[str, float] = field(default_factory=dict)
    cell: NDArray[np.float64] | None = None
    level_of_theory: str | None = None
    built: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "numbers", np.asarray(self.numbers, np.int64))
        object.__setattr__(self, "positions", np.asarray(self.positions, float))
        if self.positions.shape != (len(self.numbers), 3):
            raise InputError(None, None, f"{self.name} needs one row of x, y and z for each atom")
        electrons = self.electrons
        if electrons < 0:
            remedy = f"the charge can be at most {electrons + self.charge:+d}"
        elif not 1 <= self.multiplicity <= electrons + 1:
            remedy = f"the multiplicity must be from 1 to {electrons + 1}; got {self.multiplicity}"
        elif (electrons + self.multiplicity) % 2 == 0:
            parity = "even" if electrons % 2 else "odd"
            remedy = f"the multiplicity must be {parity}; got {self.multiplicity}"
        else:
            return
        cause = f"in {self.name}, charge {self.charge:+d} leaves {electrons} electrons"
        raise InputError(None, None, f"{cause}, so {remedy}")

    @property
    def electrons(self) -> int:
        return int(self.numbers.sum()) - self.charge

    @property
    def symbols(self) -> list[str]:
        return [SYMBOLS[number] for number in self.numbers]
