"""Tables as people save them: CSV, TSV, aligned text or xlsx, with titles, notes and units."""

import logging
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.chem.units import conversion
from herzberg.formats import workbook
from herzberg.formats.headers import is_number, name_key, parse_header
from herzberg.formats.numbers import Reading, decimal_marks, parse_number, without_footnote
from herzberg.formats.table_layout import MAX_COLUMNS, SHEET, SPACES, Layout, find_layout
from herzberg.formats.table_text import SEPARATORS, SPACED_CELLS, delimited_rows, spaced_rows
from herzberg.formats.text import decode, read_bytes
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.limits import check_limit

MAX_BYTES = 300_000_000
MAX_CELLS = 60_000_000

log = logging.getLogger(__name__)

_INVISIBLE = "[\xad\u200b\u200e\u200f\u2060\ufeff]"
# What a spreadsheet would run. Numbers and labels such as "+" or "+/-" are harmless.
_FORMULA = r"[=@\t\r]|[-+](?![0-9.]+(?:[eE][-+]?[0-9]+)?$).*[A-Za-z(]"


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of a table, as text, under their headers as written.

    Attributes:
        cells: Shape (rows, columns).
        lines: The line of the file on which each row starts, shape (rows,).
    """

    path: PathLike
    columns: list[str]
    cells: NDArray[Any]
    lines: NDArray[np.int64]
    separator: str = SHEET

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str) -> str | None:
        """Return the column with one of these names, whatever its case, markup and unit."""
        keys = {name_key(name) for name in names}
        found = [column for column in self.columns if parse_header(column).key in keys]
        if len(names[0]) == 1 and found.count(names[0]) == 1:
            return names[0]  # J and j are two quantum numbers
        if len(found) > 1:
            message = f"columns {found[0]!r} and {found[1]!r} both give {names[0]}; keep one"
            raise InputError(self.path, None, message)
        return found[0] if found else None

    def text(self, column: str) -> list[str]:
        """Return a column's cells, without surrounding spaces."""
        if self.columns.count(column) > 1:
            raise InputError(self.path, None, f"two columns are named {column!r}; keep one")
        return list(map(str.strip, self.cells[:, self.columns.index(column)]))

    def numbers(self, column: str, *, unit: str | None = None) -> NDArray[np.float64]:
        """Return a column in `unit`, with NaN where a cell holds no measurement."""
        return self.measurements(column, unit=unit)[0]

    def measurements(
        self, column: str, *, unit: str | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return a column's values in `unit`, and the uncertainties written as in 1.2345(6)."""
        written = parse_header(column).unit
        factor = conversion(written, unit) if written and unit else 1.0
        if factor is None:
            message = f"cannot convert column {column!r} to {unit}; correct or remove its unit"
            raise InputError(self.path, None, message)
        cells = self.text(column)
        joined = "".join(cells)
        if re.fullmatch(r"[-+0-9.eE]*", joined) and self._decimal(cells, joined) == ".":
            try:
                values = np.array([cell or "nan" for cell in cells], dtype=float)
                if not np.isinf(values).any():
                    return factor * values, np.full(len(cells), np.nan)
            except ValueError:
                pass  # the careful reading below knows dashes, and names the line of anything else
        # After a count or a quantum number, a letter is no footnote: J = 3e.
        bare = list(map(without_footnote, cells)) if unit else cells
        readings = np.array(list(self._readings(column, bare)), dtype=float).reshape(-1, 3)
        if marked := sum(map(str.__ne__, cells, bare)):
            log.warning("%s: ignored the footnote marks on %d of %s", self.path, marked, column)
        if estimates := int(readings[:, 2].sum()):
            message = "%s: left out %d values of %s that are estimates, bounds or for v = 0"
            log.warning(message, self.path, estimates, column)
        return factor * readings[:, 0], factor * readings[:, 1]

    def error(self, row: int, message: str) -> InputError:
        """Return an error that points at a row."""
        return InputError(self.path, int(self.lines[row]), message)

    def _readings(self, column: str, cells: list[str]) -> Iterator[Reading]:
        decimal = self._decimal(cells, "".join(cells))
        for row, cell in enumerate(cells):
            if decimal is None and re.search(r"[0-9][.,][0-9]", cell):
                doubt = f"{column} is {cell!r}, which could be decimals or thousands"
                raise self.error(row, f"{doubt}; write every number like 1234.5")
            try:
                yield parse_number(cell, decimal=decimal or ".")
            except ValueError:
                cause = f"{column} is {cell[:40]!r}, which is not a number"
                remedy = "write it like 1234.5, with any unit in the header, or leave it empty"
                if cell.startswith("="):
                    remedy = "open the file in a spreadsheet and save it, to calculate the formula"
                raise self.error(row, f"{cause}; {remedy}") from None

    def _decimal(self, cells: list[str], joined: str) -> str | None:
        """Return a column's decimal mark, or None where neither it nor the table settles that."""
        if "," not in joined and ("." not in joined or decimal_marks(cells[:100]) == {"."}):
            return "."
        marks = decimal_marks(cells) or decimal_marks(map(str.strip, self.cells[:1000].flat))
        if "," not in joined:
            # Beside a column of 1,275, which a semicolon makes a decimal, 2.991 may be thousands.
            if not marks and self.separator == ";":
                return None if re.search("[0-9],[0-9]", " ".join(self.cells[:1000].flat)) else "."
            return None if marks == {","} else "."
        if not marks and self.separator == ";":
            return ","  # which is why a spreadsheet writes semicolons
        return marks.pop() if len(marks) == 1 else None


def load(source: PathLike | pd.DataFrame, *, key: Collection[str]) -> Table:
    """Read a file whose header is the first row with a column named in `key`, or a DataFrame."""
    return _from_frame(source, key) if isinstance(source, pd.DataFrame) else _from_file(source, key)


def _from_frame(frame: pd.DataFrame, key: Collection[str]) -> Table:
    """Its rows count as lines from 0. Its index is read if it has a name in `key`."""
    if frame.empty:
        raise InputError("DataFrame", None, "the table has no rows")
    index, *columns = (name_key(str(name)) for name in (frame.index.name, *frame.columns))
    if index in map(name_key, key) and index not in columns:
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), "").map(str).to_numpy(object)
    return Table("DataFrame", list(map(str, frame.columns)), cells, np.arange(len(frame)))


def _from_file(path: PathLike, key: Collection[str]) -> Table:
    data = read_bytes(path, limit=MAX_BYTES)
    find = _in_workbook if data.startswith(workbook.SIGNATURES) else _in_text
    layout = find(data, set(map(name_key, key)), path)
    if layout is None:
        cause = f"no header row names a column {next(iter(key))!r}"
        raise InputError(path, None, f"{cause}; add the row, or rename the column")
    columns = layout.columns()
    check_limit("columns", len(columns), MAX_COLUMNS, remedy="delete the unused ones", path=path)
    rows, lines, flat = layout.body(len(columns)), [], []
    for line, cells in islice(rows, MAX_CELLS // len(columns)):
        lines.append(line)
        flat += cells
    if next(rows, None):
        message = f"the table is past the limit of {MAX_CELLS:,} cells; split it"
        raise InputError(path, None, message)
    if not lines:
        raise InputError(path, None, "the table has a header but no rows")
    grid = np.array(flat, dtype=object).reshape(-1, len(columns))
    named = list(map(bool, columns))
    for place in range(1, len(columns)):  # the first may be an index
        if not named[place] and any(map(is_number, grid[:, place])):
            log.warning("%s: column %d has no name, and is not read", path, place + 1)
    columns = list(filter(None, columns))
    return Table(path, columns, grid[:, named], np.array(lines), layout.separator)


def _in_workbook(data: bytes, keys: set[str], path: PathLike) -> Layout | None:
    layouts = [
        find_layout(((n, list(map(_tidied, cells))) for n, cells in rows), SHEET, keys, path)
        for rows in workbook.sheets(data, path, limit=MAX_BYTES)
    ]
    found = list(filter(None, layouts))
    if len(found) > 1:
        raise InputError(path, None, "several sheets hold a table; save each as a file of its own")
    return found[0] if found else None


def _in_text(data: bytes, keys: set[str], path: PathLike) -> Layout | None:
    """Take the separator that gives the most columns; spaces only where none does better."""
    text = _tidied(decode(data, path))
    if re.search("'[-+=@]", text):  # the apostrophes that `dumps` adds
        text = re.sub(r"""(?<![^\n,"])'(?=[-+=@])""", "", text)
    present = [x for x in SEPARATORS if x == "," or x in text]
    layouts = (find_layout(delimited_rows(text, x, path), x, keys, path) for x in present)
    best = max(filter(None, layouts), key=lambda layout: layout.named, default=None)
    # Runs of tabs may only align the columns, as spaces do.
    if best and best.named > 1 and (best.separator != "\t" or all(best.header[1:])):
        return best
    layouts = (find_layout(spaced_rows(text, x, path), SPACES, keys, path) for x in SPACED_CELLS)
    several = (layout for layout in layouts if layout and layout.named > 1)
    spaced = max(several, key=lambda layout: layout.fit, default=None)
    return spaced if best is None or (spaced and spaced.fit == 1 > best.fit) else best


def _tidied(text: str) -> str:
    """Drop the invisible characters that come with pasted text, and write each minus one way."""
    return text if text.isascii() else re.sub("[−‐‑]", "-", re.sub(_INVISIBLE, "", text))


def dumps(frame: pd.DataFrame, *, header: bool = True) -> str:
    """Return a table as CSV. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.rename(columns=_inert)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        if risky := {x: _inert(x) for x in safe[column].unique() if _inert(x) is not x}:
            safe[column] = safe[column].astype(object).replace(risky)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def dump(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table as CSV, to a path that `atomic_file` gave."""
    Path(path).write_text(dumps(frame), encoding="utf-8", newline="")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell
