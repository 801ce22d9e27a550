"""The molecules that a user asks about, as the queries that `diatomic.model` describes."""

import logging
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd

from herzberg.chem.pairs import identify
from herzberg.chem.units import conversion
from herzberg.diatomic import rules
from herzberg.diatomic.measurements import Source, listed
from herzberg.diatomic.model import GIVEN, as_queries
from herzberg.formats import constants
from herzberg.formats.constants import CONSTANTS, RANGES
from herzberg.formats.headers import parse_header
from herzberg.formats.numbers import parse_number
from herzberg.runtime.errors import InputError

Molecules: TypeAlias = str | Iterable[str]
#: A value; a value and its standard uncertainty; or text such as "1.95(2)" or "1.95±0.02".
Known: TypeAlias = float | tuple[float, float] | str | None

log = logging.getLogger(__name__)


def make_queries(
    molecules: Molecules,
    *,
    table: Source | None = None,
    re: Known = None,
    omega_e: Known = None,
    excited: bool = False,
) -> pd.DataFrame:
    """Return the queries for some names, followed by those for the rows of a table."""
    if isinstance(molecules, pd.DataFrame):
        raise InputError(None, None, "a table is not a list of formulas; pass it as input=")
    names = list(map(str, listed(molecules)))
    parts = [as_queries(identify(names))] if names else []
    if table is not None:
        parts.append(_from_table(table))
    if not parts:
        raise InputError(None, None, "no molecule was named; give a formula such as CaF")
    queries = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
    for name, known in (("re", re), ("omega_e", omega_e)):
        if known is not None:
            _check_one_molecule(queries, name)
            queries[name], queries[f"{name}_std"] = _value_and_std(name, known)
    if excited:
        queries["excited"] = True
    for name in queries["molecule"][queries["charge"].abs() > 1]:
        raise InputError(None, None, f"{name} is multiply charged; the charge must be −1, 0 or +1")
    unlabelled = queries["excited"] & queries["re"].isna() & queries["omega_e"].isna()
    for name in queries["molecule"][unlabelled]:
        cause = f"an excited state of {name} is known only by its re or omega_e"
        raise InputError(None, None, f"{cause}; give one of them")
    return queries


def _from_table(source: Source) -> pd.DataFrame:
    table = constants.open_table(source)
    rows = constants.from_table(table)
    found = rules.check_isotopes(rows)
    for row, problem in zip(found.index, found["problem"], strict=True):
        log.warning("%s", table.error(row, f"{problem}; taking the usual one"))
    queries = as_queries(rules.apply(rows, found), given=GIVEN)
    for name in GIVEN:
        if column := constants.column_of(table, name):
            unit, *aliases = CONSTANTS[name]
            written = table.measurements(column, unit=unit)[1]
            std = np.full(len(table), np.nan)
            if beside := table.find(*(f"{each}_std" for each in (name, *aliases))):
                # Without a unit of its own, an uncertainty is in that of its value.
                own = None if parse_header(beside).unit else parse_header(column).unit
                std = table.numbers(beside, unit=own or unit) * (conversion(own or unit, unit) or 1)
            for row in np.flatnonzero(std < 0).tolist():
                raise table.error(row, f"{beside} is negative; correct it")
            queries[f"{name}_std"] = np.nan_to_num(np.where(np.isnan(std), written, std))
            if count := queries[name].count():
                log.info("taking column %r as known, for %d rows", column, count)
    return queries


def _check_one_molecule(queries: pd.DataFrame, name: str) -> None:
    # Isotopologues share Re, but not ωe.
    keys = ["z1", "z2", "charge", *(["a1", "a2"] if name == "omega_e" else [])]
    if len(queries.drop_duplicates(keys)) > 1:
        remedy = f"name one molecule, or give a table with a column {name}"
        raise InputError(None, None, f"one {name} cannot belong to several molecules; {remedy}")


def _value_and_std(name: str, known: float | tuple[float, float] | str) -> tuple[float, float]:
    if isinstance(known, str):
        try:
            value, std, _ = parse_number(known)
        except ValueError:
            value = std = np.nan
        std = 0.0 if np.isnan(std) else std
    elif isinstance(known, tuple) and len(known) == 2:
        value, std = known
    elif np.ndim(known):
        remedy = "give the tuple (value, std), or a table with one value for each molecule"
        raise InputError(None, None, f"{name} cannot be a list; {remedy}")
    else:
        value, std = known, 0.0
    low, high = RANGES[name]
    if not (low <= value <= high and 0 <= std < value):
        remedy = f"give it in {CONSTANTS[name][0]}, from {low:g} to {high:g}, as X or X+-STD"
        raise InputError(None, None, f"{name} cannot be {known}; {remedy}")
    return float(value), float(std)
