"""ExoMol `.trans` files: upper state, lower state, Einstein A and, in some, the wavenumber."""

import logging
import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from herzberg.formats import splices
from herzberg.formats.streams import Block, blocks, is_packed, pack
from herzberg.formats.tokens import Grid, split_rows, tokenize
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.parallel import parallel_map

log = logging.getLogger(__name__)

#: How many flipped lines of one file are kept by name. All are counted.
MAX_FLIPS = 10_000
_STATES = {0: "the upper state", 1: "the lower state"}

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Energies:
    """The energies of a list's states before and after a correction, by ascending ID."""

    ids: NDArray[np.int64]
    old: Floats
    new: Floats

    def find(self, ids: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Return the row of each ID, and whether it has one."""
        last = len(self.ids) - 1
        wanted = np.nan_to_num(ids, nan=-1).clip(-1, 2**53).astype(np.int64)
        # IDs nearly always count up by one, which spares the search.
        rows = (wanted - self.ids[0]).clip(0, last)
        missed = self.ids[rows] != wanted
        rows[missed] = self.ids.searchsorted(wanted[missed]).clip(0, last)
        return rows, self.ids[rows] == wanted


@dataclass
class Outcome:
    """What rewriting one file found.

    Attributes:
        unknown: lines that name a state that the list lacks. They are copied as they are.
        flipped: lines whose upper state is no longer above the lower.
        flips: the first of those: line number, upper ID, lower ID and new wavenumber.
    """

    lines: int = 0
    unknown: int = 0
    flipped: int = 0
    flips: list[tuple[int, int, int, float]] = field(default_factory=list)


def rewrite(path: PathLike, target: PathLike, energies: Energies) -> Outcome:
    """Copy a file, with any wavenumbers recomputed from the new energies. No line moves."""
    first = next(blocks(path), Block(path, 1, b""))
    outcome, width = Outcome(), _width(first)
    if width > 3:
        _warn_if_foreign(tokenize(first, width), energies)
    grids = (tokenize(block, width) for block in blocks(path))
    pieces = ((grid, _wavenumbers(grid, energies, outcome)) for grid in grids)
    if width == 3:
        for _ in pieces:
            pass  # finds the flipped lines
        shutil.copyfile(path, target)
        return outcome
    edit, label = partial(_edit, is_packed(target)), f"Writing {Path(target).name}"
    with Path(target).open("wb") as file:
        file.writelines(parallel_map(edit, pieces, label=label, threads=True))
    return outcome


def _width(first: Block) -> int:
    rows = split_rows(first)
    if rows and not 3 <= len(rows[0]) <= 20:
        message = "a trans file starts with a row of upper ID, lower ID and A; this does not"
        raise InputError(first.path, None, message)
    return len(rows[0]) if rows else 3


def _warn_if_foreign(grid: Grid, energies: Energies) -> None:
    """Warn if most of these lines' wavenumbers are not those of their states."""
    (*states, given), _ = grid.read(_STATES | {3: "the wavenumber"})
    (upper, has_upper), (lower, has_lower) = map(energies.find, states)
    expected = abs(energies.old[upper] - energies.old[lower])
    # Published wavenumbers may be older than the measured energies beside them.
    is_far = (abs(abs(given) - expected) > 5 + 0.02 * expected)[has_upper & has_lower]
    if 2 * is_far.sum() > len(is_far):
        cause = "replaced its fourth column, which was far from its states' wavenumbers"
        log.warning("%s: %s; check that it belongs to this .states file", grid.block.path, cause)


def _wavenumbers(grid: Grid, energies: Energies, outcome: Outcome) -> Floats:
    states, _ = grid.read(_STATES)
    (upper, has_upper), (lower, has_lower) = map(energies.find, states)
    known = has_upper & has_lower
    wavenumbers = np.where(known, energies.new[upper] - energies.new[lower], np.nan)
    flipped = np.flatnonzero(wavenumbers <= 0)
    flipped = flipped[energies.old[upper[flipped]] > energies.old[lower[flipped]]]
    outcome.lines += len(known)
    outcome.unknown += int(np.count_nonzero(~known))
    outcome.flipped += len(flipped)
    for row in flipped[: MAX_FLIPS - len(outcome.flips)]:
        ids = int(energies.ids[upper[row]]), int(energies.ids[lower[row]])
        outcome.flips.append((int(grid.lines[row]), *ids, float(wavenumbers[row])))
    return wavenumbers


def _edit(packed: bool, piece: tuple[Grid, Floats]) -> bytes:
    grid, wavenumbers = piece
    text = splices.decimals(wavenumbers, splices.room(grid, 3), least=5)
    data = splices.apply(grid.block.array, [splices.replacing(grid, 3, text)])
    return pack(data, packed=packed)
