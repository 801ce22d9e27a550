"""Plain and extended xyz files, of one frame or many."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from herzberg.chem.structure import Structure
from herzberg.formats.geometry import (
    ELEMENTS,
    Geometry,
    check_atom_count,
    parse_element,
    parse_float,
)
from herzberg.formats.text import read_text
from herzberg.formats.xyz_comment import QM9_TRAILER, Layout, read_comment
from herzberg.runtime.errors import InputError, PathLike

MAX_LINE = 100_000
#: A larger file is streamed, as UTF-8, so that its size does not matter.
STREAM_BYTES = 16_000_000

_COUNT = re.compile(r"\s*([0-9]{1,12})(?:\s+[^-+.0-9\s].*|[\s,;]*)")
_INTEGER_FIRST = r"-?[0-9]+(?: -?[0-9]+)?(?: [^\s.]*\.\S*){3}"
_NO_ATOMS = np.empty(0, dtype=np.int64), np.empty((0, 3))


def load(path: PathLike) -> Iterator[Geometry]:
    """Yield the frames of a file."""
    if Path(path).stat().st_size <= STREAM_BYTES:
        yield from parse(read_text(path).split("\n"), path)
    else:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as stream:
            yield from parse(iter(lambda: stream.readline(MAX_LINE + 1), ""), path)


def parse(lines: Iterable[str], path: PathLike) -> Iterator[Geometry]:
    """Yield the frames in some lines; `path` is for messages."""
    lines, number, previous, spare = iter(lines), 0, 0, 0
    for line in lines:
        number += 1
        match = _COUNT.fullmatch(line.rstrip("\n"))
        if match is None:
            # ORCA puts a `>` between the frames of a path or a scan.
            if line.strip() not in ("", ">") and (spare := spare - 1) < 0:
                raise InputError(path, number, _not_a_count(line, previous))
            continue
        count = int(match[1])
        check_atom_count(count, path, number)
        block = list(islice(lines, count + 1))
        geometry, layout = _frame(block, count, path, number)
        yield geometry
        number, previous, spare = number + len(block), count, QM9_TRAILER * layout.is_qm9


def _frame(block: list[str], count: int, path: PathLike, number: int) -> tuple[Geometry, Layout]:
    if max(map(len, block), default=0) > MAX_LINE:
        message = f"a line of this frame is past the limit of {MAX_LINE:,} characters; shorten it"
        raise InputError(path, number, message)
    rows = [line.split() for line in block[1:]]
    if len(rows) < count or not all(rows):
        found = [*map(bool, rows), False].index(False)
        cause = f"this line announces {count} atoms, but {found} follow the comment line"
        raise InputError(path, number, f"{cause}; correct the count, or add the missing line")
    geometry = Geometry(path, number + 1, *_NO_ATOMS)
    try:
        layout = read_comment(block[0], geometry)
    except ValueError as error:
        raise geometry.error(str(error)) from None
    element, x = layout.element, layout.position
    try:
        numbers = [ELEMENTS[row[element]] for row in rows]
        x += x == 1 and _has_nuclear_charges(rows, numbers)
        positions = [(float(row[x]), float(row[x + 1]), float(row[x + 2])) for row in rows]
    except (KeyError, ValueError, IndexError):
        numbers, positions = _unusual_atoms(block[1:], layout, path, number + 2)
    if x == 1 and len(rows[0]) > 4 and "roperties=" not in block[0]:
        _check_first_column(rows, numbers, geometry)
    # ASE keeps a molecule's charge and spin on its atoms. Other sums are only an SCF's first guess.
    for key, column in layout.states if geometry.cell is None else ():
        with suppress(ValueError, IndexError):
            total = round(sum(float(row[column]) for row in rows), 2)
            if total:
                geometry.take(key, total if key == "charge" else abs(total))
    geometry.numbers = np.array(numbers, dtype=np.int64)
    geometry.positions = np.array(positions) * layout.length_unit
    return geometry, layout


def _has_nuclear_charges(rows: list[list[str]], numbers: list[int]) -> bool:
    """GAMESS writes `C 6.0 x y z`."""
    pairs = zip(rows, numbers, strict=True)
    return len(rows[0]) == 5 and all(row[1:2] in ([f"{z}"], [f"{z}.0"]) for row, z in pairs)


def _check_first_column(rows: list[list[str]], numbers: list[int], geometry: Geometry) -> None:
    """Refuse `C 0 x y z`, where an index or Gaussian's code for "frozen" would be taken for x."""
    whole = all(re.fullmatch(_INTEGER_FIRST, " ".join(row[1:])) for row in rows)
    if whole and not _has_nuclear_charges(rows, numbers):
        cause = "each atom has a whole number and three decimals, so x could be either of two"
        raise geometry.error(f"{cause}; delete the column that is no coordinate")


def _unusual_atoms(
    lines: list[str], layout: Layout, path: PathLike, first: int
) -> tuple[list[int], list[tuple[float, float, float]]]:
    rows = [re.split(r"[,;]?\s+|;", line.strip()) for line in lines]
    rows = [row if len(row) > 1 else row[0].split(",") for row in rows]
    numbers, positions = [], []
    for number, row in enumerate(rows, first):
        if len(row) < max(layout.element + 1, layout.position + 3):
            message = "expected an element and x, y and z; check this line and the atom count"
            raise InputError(path, number, message)
        try:
            numbers.append(parse_element(row[layout.element]))
        except ValueError as error:
            raise InputError(path, number, str(error)) from None
    start = layout.position + (layout.position == 1 and _has_nuclear_charges(rows, numbers))
    for number, row in enumerate(rows, first):
        try:
            x, y, z = map(parse_float, row[start : start + 3])
        except ValueError:
            found = " ".join(row[start : start + 3])[:60]
            raise InputError(path, number, f"x, y and z must be numbers; got {found!r}") from None
        positions.append((x, y, z))
    return numbers, positions


def _not_a_count(line: str, previous: int) -> str:
    found = f"expected the number of atoms, but found {line.strip()[:40]!r}"
    if previous:
        return f"{found}; check that the frame above has {previous} atoms, or delete this line"
    return f"{found}; an xyz file starts with that number and a comment line"


def dump(structures: Iterable[Structure], path: PathLike) -> None:
    """Write extended xyz."""
    with Path(path).open("w", encoding="utf-8", newline="\n") as stream:
        for structure in structures:
            pairs = {"Properties": "species:S:1:pos:R:3", "name": structure.name}
            pairs |= {"charge": f"{structure.charge}", "multiplicity": f"{structure.multiplicity}"}
            pairs |= {re.sub(r"\W", "_", k): f"{v:.12g}" for k, v in structure.labels.items()}
            if structure.cell is not None:
                pairs |= {"Lattice": " ".join(f"{x:.8f}" for x in structure.cell.flat)}
            if structure.level_of_theory:
                pairs |= {"level": structure.level_of_theory}
            comment = " ".join(f"{key}={_quote(value)}" for key, value in pairs.items())
            stream.write(f"{len(structure.numbers)}\n{comment}\n")
            for symbol, (x, y, z) in zip(structure.symbols, structure.positions, strict=True):
                stream.write(f"{symbol} {x:z.6f} {y:z.6f} {z:z.6f}\n")


def _quote(value: str) -> str:
    if re.fullmatch(r"[\w.:+/-]+", value):
        return value
    return '"' + re.sub(r'["\\]', r"\\\g<0>", re.sub(r"[\r\n]", " ", value)) + '"'
