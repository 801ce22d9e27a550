"""MARVEL energy files: quantum numbers, energy, uncertainty and, in most, a count of lines."""

import re

import numpy as np
import pandas as pd

from herzberg.formats.states_layout import FINE, NUMBER, number
from herzberg.formats.text import read_text
from herzberg.runtime.errors import InputError, PathLike

MAX_BYTES = 200_000_000


class BadRow(InputError):
    """A bad row among many good ones, so the file is no README or log with some numbers in it."""


def load(path: PathLike) -> pd.DataFrame:
    """Return `energy`, `unc` and the quantum numbers, as text in `q1`, `q2`, ...

    The format does not say which number is which. Titles, headers and notes are skipped.
    """
    text = read_text(path, limit=MAX_BYTES)
    if re.match(r"[ \d]\d\w[ \d]{5}\.\d{6}.{145}$", text, re.M):
        raise InputError(path, 1, "these are HITRAN lines; end the file's name in .par")
    # A comma is a decimal mark if blanks or semicolons part the columns, and else the separator.
    parted = re.search(r"\d[\t ;]+[-+]?\d+,\d\d", text)
    text = text.replace(",", "." if parted else " ").replace(";", " ")
    text = re.sub(
        r'(?<!\S)"([^"\t\n]*)"(?!\S)', r"\1", text
    )  # quoted cells, but not the symmetry A"
    lines = enumerate(map(str.split, text.split("\n")), start=1)
    rows = {line: row for line, row in lines if row and not row[0].startswith("#")}
    first = next((line for line, row in rows.items() if _is_level(row)), None)
    if first is None:
        message = "no row reads 'quantum numbers, energy, uncertainty', as MARVEL energies do"
        raise InputError(path, None, f"{message}; check that this is the right file")
    rows = {line: row for line, row in rows.items() if line >= first and not _is_prose(row)}
    width = len(rows[first])
    at = next((i for i in range(width) if _is_energy(rows, i)), None)
    if at == 0:
        message = "these are MARVEL transitions; run MARVEL, and give the energies that it writes"
        raise InputError(path, None, message)
    if at is None:
        raise InputError(path, None, "no column holds energies; write them like 1234.567")
    if bad := [n for n, row in rows.items() if len(row) != width or not NUMBER.fullmatch(row[at])]:
        message = f"this row is not laid out like line {first}, with {width} columns; mend it"
        raise (BadRow if 10 * len(bad) <= len(rows) else InputError)(path, bad[0], message)
    columns = list(zip(*rows.values(), strict=True))
    frame = pd.DataFrame({f"q{index + 1}": pd.Categorical(columns[index]) for index in range(at)})
    has_unc = at + 1 < width and not all(t.lstrip("+-").isdecimal() for t in columns[at + 1])
    return frame.assign(
        energy=list(map(number, columns[at])),
        unc=list(map(number, columns[at + 1])) if has_unc else np.nan,
    )


def _is_level(row: list[str]) -> bool:
    numbers = sum(map(bool, map(NUMBER.fullmatch, row)))
    return numbers >= max(2, len(row) / 2)


def _is_prose(row: list[str]) -> bool:
    return not _is_level(row) and not any(map(FINE.search, row))


def _is_energy(rows: dict[int, list[str]], index: int) -> bool:
    tokens = {row[index] for row in rows.values() if index < len(row)}
    fine = [token for token in tokens if NUMBER.fullmatch(token) and FINE.search(token)]
    is_half = all(re.fullmatch(r"-?\d+\.[05]0*", token) for token in fine)  # J may be 0.500
    return len(fine) >= len(tokens) / 2 > 0 and not is_half
