"""What every structure reader returns: atoms, and whatever else the file states about them."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herzberg.chem.elements import NUMBERS
from herzberg.chem.frontier import LEVELS, frontier_labels
from herzberg.chem.units import conversion
from herzberg.formats.headers import name_key, parse_header
from herzberg.formats.numbers import is_blank
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.limits import check_limit

log = logging.getLogger(__name__)

MAX_ATOMS = 5_000

CHARGE_KEYS = ("charge", "totalcharge", "netcharge", "molecularcharge", "chrg", "chg")
MULTIPLICITY_KEYS = ("multiplicity", "spinmultiplicity", "mult", "multi", "2s1")
UNPAIRED_KEYS = ("uhf", "unpaired", "unpairedelectrons")
#: The labels that herzberg gives a meaning, all in eV.
ENERGY_LABELS = (*LEVELS, "energy")

_SPIN_WORDS = ("singlet", "doublet", "triplet", "quartet", "quintet", "sextet", "septet", "octet")
_LABEL_NAMES = {name_key(name): name for name in (*ENERGY_LABELS, "fold", "spin", "s_squared")}
_LABEL_NAMES |= {"ehomo": "homo", "elumo": "lumo", "homolumogap": "gap", "totalenergy": "energy"}
_LEVEL_KEYS = ("level", "leveloftheory", "method")
_plain_key = lru_cache(maxsize=1024)(name_key)
#: Symbols and atomic numbers, as clean files write them.
ELEMENTS = NUMBERS | {str(number): number for number in NUMBERS.values()} | {"D": 1, "T": 1}


@dataclass(eq=False)
class Geometry:
    """One structure as its source gives it. What the source leaves unsaid is None."""

    path: PathLike | None
    line: int | None
    numbers: NDArray[np.int64]
    positions: NDArray[np.float64]  # (n, 3), in Å
    name: str | None = None
    charge: int | None = None
    multiplicity: int | None = None
    labels: dict[str, float] = field(default_factory=dict)
    cell: NDArray[np.float64] | None = None
    units_stated: bool = False
    level_of_theory: str | None = None
    built: bool = False
    #: The subset or class that the paper's data sets give each structure.
    kind: str | None = None
    #: The stem of the file, with the number of the frame if it has several.
    stem: str | None = None

    def error(self, message: str) -> InputError:
        """Return an error that points at this structure."""
        return InputError(self.path, self.line, message)

    def take(self, key: str, value: Any) -> None:
        """Keep a named value as the name, the charge, the spin or a label; ValueError if bad."""
        plain = _plain_key(key)
        if plain == "name":
            self.name = str(value)
        elif plain in _LEVEL_KEYS:
            self.level_of_theory = str(value)
        elif plain in CHARGE_KEYS:
            self.charge = _agree("charge", self.charge, parse_charge(value))
        elif plain in MULTIPLICITY_KEYS:
            self.multiplicity = _agree("spin", self.multiplicity, parse_multiplicity(value))
        elif plain in UNPAIRED_KEYS:
            self.multiplicity = _agree("spin", self.multiplicity, _whole(key, value) + 1)
        elif plain == "spin" and str(value).lower() in _SPIN_WORDS:
            self.take("multiplicity", value)
        elif energy := _energy_label(key):
            self._take_label(energy[0], _in_ev(str(value), *energy))
        else:
            with suppress(ValueError):
                self._take_label(_LABEL_NAMES.get(plain, key), parse_float(str(value)))

    def take_all(self, pairs: Iterable[tuple[str, Any]]) -> None:
        """Take each named value, with an error that points at this structure."""
        try:
            for key, value in pairs:
                self.take(key, value)
        except ValueError as error:
            raise self.error(str(error)) from None

    def take_levels(self, occupied: Sequence[list[float]], empty: Sequence[list[float]]) -> None:
        """Keep the frontier levels of a job that lists each spin's orbitals, or both as one.

        Restricted open-shell levels are not unique, so they give none.
        """
        if len(occupied) == 1 and self.multiplicity == 1:
            self.labels |= frontier_labels([*occupied] * 2, [*empty] * 2)
        elif len(occupied) == 2 and len(occupied[0]) - len(occupied[1]) + 1 == self.multiplicity:
            self.labels |= frontier_labels(occupied, empty)
        elif len(occupied) == 2:
            log.warning("%s: the job flipped spins, so its energies are not used", self.path)
            self.labels.clear()

    def _take_label(self, name: str, number: float) -> None:
        if math.isfinite(number):
            self.labels[name] = number


@dataclass(frozen=True)
class Rejected:
    """One structure of a batch that cannot be used, such as one with an impossible spin."""

    name: str
    error: InputError


def label_name(name: str) -> str:
    """Return the one spelling of a label that herzberg knows, and any other as it is.

    >>> label_name("HOMO"), label_name("Dipole")
    ('homo', 'Dipole')
    """
    return _LABEL_NAMES.get(name_key(name), name)


def parse_float(text: str) -> float:
    """Read a number, also with a Fortran or Mathematica exponent or a decimal comma."""
    if "_" in text:  # Python would read 1_0 as 10
        raise ValueError(text)
    try:
        return float(text)
    except ValueError:
        return float(re.sub(r"\*\^|[dD]", "e", text).replace("−", "-").replace(",", "."))


def parse_element(text: str) -> int:
    """Read `Cl`, `CL`, `Cl2` or `17` as an atomic number."""
    if text in ELEMENTS:
        return ELEMENTS[text]
    match = re.fullmatch(r"([A-Za-z]{1,2})(?:[-_(]?[0-9]+[A-Za-z')]?)?|([0-9]+)\.0*", text)
    if match and (number := ELEMENTS.get((match[1] or match[2]).capitalize())):
        return number
    raise ValueError(f"{text[:20]!r} is not an element from H to Lr; delete dummy and ghost atoms")


def parse_charge(value: Any) -> int:
    """Read `-1`, `+2`, `2+` or `1.0`."""
    return _whole("charge", re.sub(r"^([0-9]+)([-+])$", r"\2\1", str(value)))


def parse_multiplicity(value: Any) -> int:
    """Read 2S + 1 as a number or a word."""
    word = str(value).lower()
    return _SPIN_WORDS.index(word) + 1 if word in _SPIN_WORDS else _whole("multiplicity", value)


def check_atom_count(count: int, path: PathLike | None, line: int | None) -> None:
    """Refuse a structure with no atoms or too many, before they are read."""
    if count < 1:
        raise InputError(path, line, "this structure has no atoms; delete it")
    check_limit("atoms", count, MAX_ATOMS, remedy="cut the structure down", path=path)


def periodic_cell(vectors: NDArray[np.float64], periodic: list[bool]) -> NDArray[np.float64] | None:
    """Return the lattice vectors, or None for a molecule that merely sits in a box."""
    if not any(periodic):
        return None
    if not all(periodic):
        raise ValueError('a cell is periodic in all three directions or none; pad it: pbc="T T T"')
    if not (np.abs(vectors).max() < 1e6 and abs(np.linalg.det(vectors)) >= 1):
        raise ValueError("the cell has no volume; give three lattice vectors in Å")
    return vectors.copy()


@lru_cache(maxsize=1024)
def _energy_label(key: str) -> tuple[str, float] | None:
    """The name and the unit, in eV, of `HOMO` or `total energy / Eh`; None for other labels."""
    header = parse_header(key)
    name, unit = label_name(header.key), conversion(header.unit or "eV", "eV")
    return (name, unit) if name in ENERGY_LABELS and unit else None


def _in_ev(text: str, name: str, unit: float) -> float:
    """Read `-6.5`, or `-0.24 Eh` with a unit of its own."""
    if is_blank(text):
        return math.nan
    number, _, own = text.strip().partition(" ")
    with suppress(ValueError):
        if factor := conversion(own, "eV") if own else unit:
            return parse_float(number) * factor
    raise ValueError(f"{name} is {text[:40]!r}; write it as a number in eV")


def _whole(what: str, value: Any) -> int:
    try:
        number = parse_float(str(value))
    except ValueError:
        number = np.nan
    if not (abs(number) < 1e6 and number.is_integer()):
        raise ValueError(f"{what} is {str(value)[:20]!r}; give a whole number")
    return int(number)


def _agree(what: str, known: int | None, value: int) -> int:
    if known not in (None, value):
        raise ValueError(f"the {what} is given twice, and differently; keep one")
    return value
