"""A table of labels, and perhaps charges and spins, joined to structures by name."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from operator import eq
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.formats import table
from herzberg.formats.geometry import (
    CHARGE_KEYS,
    ENERGY_LABELS,
    MULTIPLICITY_KEYS,
    UNPAIRED_KEYS,
    Geometry,
    label_name,
)
from herzberg.formats.headers import parse_header
from herzberg.formats.numbers import is_blank
from herzberg.formats.structure_files import ENDINGS
from herzberg.runtime.errors import InputError, PathLike

log = logging.getLogger(__name__)

NAME_KEYS = (
    *("name", "refcode", "file", "filename", "stem", "xyz", "xyzfile", "structure", "molecule"),
    *("compound", "complex", "species", "system", "mol", "molid", "id", "smiles"),
)
#: Beside the column of names, these say which structure a row is of too.
_SOURCE_KEYS = ("file", "filename", "stem", "xyz", "xyzfile")
_ENDING = re.compile("(?i)" + "|".join(f"{re.escape(x)}$" for x in ENDINGS))
#: For each name or stem: its rows, each with the folders that it names, innermost first.
_Index: TypeAlias = dict[str, list[tuple[int, list[str]]]]


class LabelTable:
    """The rows of a table. A name may have one row for each charge and multiplicity."""

    def __init__(self, source: PathLike | pd.DataFrame) -> None:
        self.table = table.load(source, key=NAME_KEYS)
        key = next(filter(None, map(self.table.find, NAME_KEYS)))
        groups = (CHARGE_KEYS, MULTIPLICITY_KEYS, UNPAIRED_KEYS, ("spin",))
        columns = {keys[0]: self.table.find(*keys) for keys in groups}
        self.states = {name: self.table.text(x) for name, x in columns.items() if x is not None}
        self.labels = dict(self._numeric_columns({key, *filter(None, columns.values())}))
        keys = dict.fromkeys([key, *filter(None, map(self.table.find, _SOURCE_KEYS))])
        self.indexes = [_index(self.table.text(column)) for column in keys]
        smiles = self.table.find("smiles")
        self.by_smiles = _index(self.table.text(smiles)) if smiles else {}
        #: For each row and state that was joined: the formula, and the file if its stem matched.
        self.used: dict[tuple[int, int | None, int | None], tuple[bytes, PathLike | None]] = {}
        self.unmatched: list[str] = []

    def join(self, geometry: Geometry) -> list[Geometry]:
        """Return the geometry once for each of its rows, or as it is if it has none."""
        if geometry.built:
            # Its stem is its SMILES, in which a slash divides no folders.
            pairs = (self.indexes[0], geometry.name), (self.by_smiles, geometry.stem)
            found = ((index.get(_composed(x), []), x != geometry.stem) for index, x in pairs)
            fits = ([row for row, up in each if is_name or not up] for each, is_name in found)
        else:
            fits = (_rows_of(geometry, index) for index in self.indexes)
        rows = next(filter(None, fits), None)
        if not rows:
            self.unmatched.append(str(geometry.name))
            return [geometry]
        joined: dict[tuple[int | None, int | None], Geometry] = {}
        for row in rows:
            if (merged := self._merge(geometry, row)) is None:
                continue
            if (state := (merged.charge, merged.multiplicity)) in joined:
                raise self.table.error(row, f"{geometry.name} has two rows for one state; keep one")
            joined[state] = merged
            self._claim(row, merged)
        if not joined:
            cause = f"the charge or spin of {geometry.name} differs from that in its "
            cause += "SMILES" if geometry.built else f"file, {geometry.path}"
            raise self.table.error(rows[0], f"{cause}; correct one of them")
        return list(joined.values())

    def report(self) -> None:
        """Say what found no partner, after the last `join`."""
        path = self.table.path
        if self.unmatched and not self.used:
            example = f"it has {next(iter(self.indexes[0]), '')!r}, and they are named like"
            message = f"no row names a structure: {example} {self.unmatched[0]!r}"
            raise InputError(path, None, f"{message}; use the stems of the files")
        if self.unmatched:
            count, first = len(self.unmatched), self.unmatched[0]
            log.warning("%s: no row for %d structures, such as %s", path, count, first)
        if spare := set(range(len(self.table))) - {row for row, _, _ in self.used}:
            line = self.table.lines[min(spare)]
            log.warning("%s: no structure for %d rows, such as line %d", path, len(spare), line)

    def _claim(self, row: int, geometry: Geometry) -> None:
        """Conformers of one name may share a row. Other molecules, or files, may not."""
        file = geometry.path if geometry.name == geometry.stem and not geometry.built else None
        own = np.sort(geometry.numbers).tobytes(), file
        if self.used.setdefault((row, geometry.charge, geometry.multiplicity), own) != own:
            cause = f"this row fits several structures named {geometry.name}"
            raise self.table.error(row, f"{cause}; give each its own row, and name or folder")

    def _merge(self, geometry: Geometry, row: int) -> Geometry | None:
        """Return the geometry with a row's values, or None if the row is of another state."""
        merged = replace(geometry, charge=None, multiplicity=None, labels=dict(geometry.labels))
        try:
            for key, cells in self.states.items():
                if not is_blank(cells[row]):
                    merged.take(key, cells[row])
        except ValueError as error:
            raise self.table.error(row, str(error)) from None
        for key in ("charge", "multiplicity"):
            if (own := getattr(geometry, key)) is not None:
                if getattr(merged, key) not in (None, own):
                    return None
                setattr(merged, key, own)
        merged.labels |= {k: float(x[row]) for k, x in self.labels.items() if np.isfinite(x[row])}
        merged.labels["table_row"] = float(row)  # published folds are lists of these
        return merged

    def _numeric_columns(self, taken: set[str]) -> Iterator[tuple[str, NDArray[np.float64]]]:
        for column in self.table.columns:
            if column in taken:
                continue
            header = parse_header(column)
            if (name := label_name(header.key)) in ENERGY_LABELS:
                self.table.find(header.key)  # refuses a second column of this name
                yield name, self.table.numbers(column, unit="eV")
                continue
            try:
                yield label_name(column), self.table.numbers(column)
            except InputError as error:
                # A column of text is no label, but one stray cell among numbers is a fault.
                cells = [cell for cell in self.table.text(column) if cell]
                if sum(bool(re.fullmatch(r"[-+0-9.,eE]+", x)) for x in cells) > len(cells) / 2:
                    log.warning("%s; this column is not used", error)


def _composed(name: str | PathLike | None) -> str:
    """macOS stores the é of a file's name as two characters, and pasted names have hard spaces."""
    return unicodedata.normalize("NFC", str(name or "")).replace("\xa0", " ")


def _index(cells: list[str]) -> _Index:
    index = defaultdict(list)
    for row, cell in enumerate(map(_composed, cells)):
        *folders, stem = re.split(r"[/\\]", _ENDING.sub("", cell))
        for name, around in {stem: folders[::-1], cell: []}.items():
            if name:
                index[name].append((row, around))
    return dict(index)


def _rows_of(geometry: Geometry, index: _Index) -> list[int]:
    """The rows of a name or a stem; of several, those whose folders agree furthest with its own."""
    home = list(map(_composed, Path(geometry.path or "/").absolute().parts[-2::-1]))
    stem = _composed(geometry.stem)
    # Where a folder repeats a stem, its structures are named `a/opt`, and a row must say which.
    for name, fewest in (_composed(geometry.name), 0), (stem, 0), (stem.rpartition("/")[2], 1):
        found = index.get(name, [])
        depths = [[*map(eq, folders, home), False].index(False) for _, folders in found]
        if (deepest := max(depths, default=-1)) >= fewest:
            return [row for (row, _), depth in zip(found, depths, strict=True) if depth == deepest]
    return []
