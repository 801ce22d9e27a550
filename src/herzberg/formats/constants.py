"""Tables of spectroscopic constants: a `molecule` column, and any constants in any units."""

import logging
import re
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.chem.pairs import identify, parse_diatomic
from herzberg.chem.stated_masses import stated_species
from herzberg.chem.units import WAVENUMBERS_PER_EV, conversion
from herzberg.formats import table as tables
from herzberg.formats.headers import name_key, parse_header
from herzberg.formats.numbers import is_blank
from herzberg.formats.table import Table
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.limits import check_limit

MAX_ROWS = 200_000

#: Each constant's unit, then its other names.
CONSTANTS = {
    "re": ("Å", "r_eq", "bond length", "equilibrium bond length", "equilibrium distance"),
    "omega_e": ("cm-1", "we", "omega", "harmonic frequency", "vibrational frequency"),
    "d0": ("eV", "d00", "do", "dissociation energy"),
    "be": ("cm-1", "rotational constant"),
    "omega_e_xe": ("cm-1", "wexe", "wxe", "anharmonicity"),
    "alpha_e": ("cm-1", "ae"),
    "centrifugal_d": ("cm-1",),
}
#: No molecule lies outside these, so a value that does is in another unit.
RANGES = {"re": (0.5, 15.0), "omega_e": (1.0, 6000.0), "d0": (1e-7, 16.0), "be": (1e-4, 100.0)}

_NAMES = ("molecule", "molecule name", "formula", "species", "isotopologue", "name")
# Of each of these kinds of column, a table may have several. The first is read.
_STATE = ("state", "electronic state", "term symbol", "term")
_TE = ("te", "term energy", "t0", "t00")
_ISOTOPES = ("isotopologue", "isotopomer", "isotopes", "isotope")
_REFERENCE = ("reference", "references", "ref", "refs")
_OTHERS = ("a1", "a2", "reduced mass", "mu", "charge", "de", "well_depth", "excited")
_GROUND_LABEL = r"(?i)\W*(?:ground|x|(?:g\.?s\.?|s_?[0₀])$)"
_EXCITED_LABEL = r"\W*(?:[Ee]xcited|[A-WYZa-wyz](?![A-Za-z]))"

log = logging.getLogger(__name__)


def open_table(source: PathLike | pd.DataFrame) -> Table:
    """Return the cells of a table of constants."""
    return tables.load(source, key=_NAMES)


def from_table(table: Table) -> pd.DataFrame:
    """Return the measurements in a table's cells, as `diatomic.model` describes them."""
    check_limit("rows", len(table), MAX_ROWS, remedy="split the table", path=table.path)
    _check_headers(table)
    stated_mu = _reduced_masses(table)
    rows = _identities(table, stated_mu)
    rows["state"] = _text(table, _first(table, _STATE))
    term = _term_column(table)
    rows["te"] = numbers(table, term, unit="cm-1")
    rows["excited"] = _is_excited(table, rows, term)
    for name, (unit, *aliases) in CONSTANTS.items():
        rows[name] = numbers(table, name, *aliases, unit=unit)
    _read_de(table, rows)
    # Tables repeat the ground state's D0 on the rows of excited states.
    rows["d0"] = rows["d0"].mask(rows["excited"])
    _check_ranges(table, rows)
    _check_one_ground_state(table, rows)
    return rows.assign(
        stated_mu=stated_mu, reference=_references(table), source=str(table.path), line=table.lines
    )


def column_of(table: Table, constant: str) -> str | None:
    """Return the header of the column that holds a constant."""
    return table.find(constant, *CONSTANTS[constant][1:])


def numbers(table: Table, *names: str, unit: str | None = None) -> NDArray[np.float64]:
    """Return the column with one of these names, or NaN throughout if there is none."""
    column = table.find(*names)
    return table.numbers(column, unit=unit) if column else np.full(len(table), np.nan)


def _first(table: Table, names: tuple[str, ...]) -> str:
    return next(filter(table.find, names), names[0])


def _term_column(table: Table) -> str:
    """T0 may also be a zero-point energy or a temperature, but then it is never 0."""
    name = _first(table, _TE)
    has_zero = any(re.fullmatch(r"0[.,]?0*", cell) for cell in _text(table, name))
    return name if has_zero or not name.startswith("t0") else _TE[0]


def _text(table: Table, *names: str) -> list[str]:
    column = table.find(*names)
    return list(map(_tidied, table.text(column))) if column else [""] * len(table)


def _tidied(cell: str) -> str:
    return "" if is_blank(text := " ".join(cell.split())) else text


def _references(table: Table) -> list[str]:
    """Join the references of a row; a table from a paper has one beside each constant."""
    cited = table.cells[:, [parse_header(column).key in _REFERENCE for column in table.columns]]
    return ["; ".join(dict.fromkeys(filter(None, map(_tidied, cells)))) for cells in cited]


def _check_headers(table: Table) -> None:
    """Refuse a misspelt constant, and name the unread columns that may hold a missing one."""
    names = {name_key(x): name for name, (_, *more) in CONSTANTS.items() for x in (name, *more)}
    read = {*names, *map(name_key, _NAMES + _ISOTOPES + _STATE + _TE + _REFERENCE + _OTHERS)}
    missing = {key: name for key, name in names.items() if not column_of(table, name)}
    unread = []
    for column, cells in zip(table.columns, table.cells.T, strict=True):
        key = parse_header(column).key
        if key in read or key.endswith("std"):
            continue
        if re.sub(r"^10[0-9]x?|x?10[0-9]$", "", key) in (*missing, "de"):
            cause = f"the power of ten in column {column!r} could multiply or divide"
            remedy = "put it in the unit, as in 'alpha_e (1e-3 cm-1)'"
            raise InputError(table.path, None, f"{cause}; {remedy}")
        # B0 and ωeye are a letter away from Be and ωexe, but are other constants.
        near = [] if key.endswith(("0", "ye", "ze")) else get_close_matches(key, missing, 1, 0.8)
        if near and len(near[0]) > 2:
            cause = f"column {column!r} is no constant's name, but is close to {missing[near[0]]}"
            raise InputError(table.path, None, f"{cause}; correct it, or give it another name")
        if any(re.match(r"\W?[0-9]", cell) for cell in cells):
            unread.append(repr(column))
    if unread and (absent := [x for x in ("re", "omega_e", "d0") if x in missing.values()]):
        message = "%s: no column is named %s; not read: %s"
        log.warning(message, table.path, " or ".join(absent), ", ".join(unread))


def _reduced_masses(table: Table) -> NDArray[np.float64]:
    # A μ in any other unit is the dipole moment.
    mass = [c for c in table.columns if conversion(parse_header(c).unit or "u", "u")]
    column = table.find("reduced mass") or replace(table, columns=mass).find("mu")
    return table.numbers(column, unit="u") if column else np.full(len(table), np.nan)


def _is_excited(table: Table, rows: pd.DataFrame, term: str) -> pd.Series:
    """Go by Te; else by the label's letter; else by whether another row is the ground state."""

    def anywhere(marked: pd.Series) -> pd.Series:
        return marked.groupby(rows["molecule"]).transform("any")

    state, te = rows["state"], rows["te"]
    is_x = state.str.match(_GROUND_LABEL)
    by_label = ~is_x & (state.str.match(_EXCITED_LABEL) | (anywhere(is_x) & state.ne("")))
    # A second source or isotopologue may repeat the ground state's label without its Te.
    repeats = is_x & te.eq(0).groupby([rows["molecule"], state]).transform("any")
    # An estimate such as (16000) is no measurement of Te, but it still marks an excited state.
    estimated = pd.Series(_text(table, term), dtype=str).str.contains("[1-9]")
    marked = pd.Series(_text(table, "excited"), dtype=str).str.match(r"true|y|1", case=False)
    above_another = anywhere(te.eq(0)) & ~repeats
    return marked | np.where(te.notna(), te != 0, estimated | by_label | above_another)


def _check_one_ground_state(table: Table, rows: pd.DataFrame) -> None:
    """Refuse states such as 1Σ+ and 1Π, with bonds of their own, if none is marked as lowest."""
    unmarked = ~rows["excited"] & rows["te"].isna() & ~rows["state"].str.match(_GROUND_LABEL)
    states = rows[unmarked & rows["state"].ne("")]
    first = states.groupby(["z1", "z2", "a1", "a2", "charge"])[["state", "re", "omega_e"]]
    first = first.transform("first")
    apart = (states[["re", "omega_e"]] / first[["re", "omega_e"]] - 1).abs() > [0.02, 0.05]
    for row in states.index[apart.any(axis=1) & (states["state"] != first["state"])]:
        cause = f"{rows.molecule[row]} has the states {first.state[row]} and {rows.state[row]}"
        raise table.error(row, f"{cause}; put X before the ground state, or add a column Te")


def _check_ranges(table: Table, rows: pd.DataFrame) -> None:
    """Refuse an impossible value, unless it is a stray one among the excited states."""
    for name, (low, high) in RANGES.items():
        impossible = (rows[name] < low) | (rows[name] > high)
        for row in np.flatnonzero(impossible).tolist():
            cause = f"{name} = {rows[name][row]:g} {CONSTANTS[name][0]} fits no molecule"
            if not rows["excited"][row] or impossible.sum() > rows[name].count() / 10:
                remedy = "give the unit in the header, as in 'Re (pm)' or 'D0 (kJ/mol)'"
                raise table.error(row, f"{cause}; {remedy}, and leave an unmeasured cell empty")
            log.warning("%s; left out", table.error(row, cause))
        rows[name] = rows[name].mask(impossible)


def _read_de(table: Table, rows: pd.DataFrame) -> None:
    """Take in "De", which is the centrifugal constant to some and the well depth to others."""
    depth = numbers(table, "well_depth", unit="eV")
    if column := table.find("de"):
        if parse_header(column).unit is None:
            remedy = "rename it well_depth or centrifugal_d, or give its unit"
            raise InputError(table.path, None, f"column {column!r} is ambiguous; {remedy}")
        # H2 has the largest centrifugal constant, 0.05 cm⁻¹, and He2 the least depth, 7.6 cm⁻¹.
        values = table.numbers(column, unit="cm-1")
        if pd.Series(values).median() < 0.5:
            rows["centrifugal_d"] = rows["centrifugal_d"].fillna(pd.Series(values))
        else:
            depth = values / WAVENUMBERS_PER_EV
    zero_point = rows["omega_e"] / 2 - rows["omega_e_xe"].fillna(0) / 4
    rows["d0"] = rows["d0"].fillna(depth - zero_point / WAVENUMBERS_PER_EV)
    if lost := (rows["d0"].isna() & ~np.isnan(depth) & ~rows["excited"]).sum():
        log.warning("%s: left out %d well depths, which need ωe to give D0", table.path, lost)


def _identities(table: Table, stated_mu: NDArray[np.float64]) -> pd.DataFrame:
    column = next(filter(None, map(table.find, _NAMES)), None)
    if column is None:
        raise InputError(table.path, None, "no column is named 'molecule'; add or rename one")
    # The Diatomic Molecular Spectroscopy Database writes H' for D and H'' for T.
    names, exact = (
        [name.replace("H''", "T").replace("H'", "D") for name in cells]
        for cells in (table.text(column), _text(table, _first(table, _ISOTOPES)))
    )
    masses = np.column_stack([numbers(table, "a1"), numbers(table, "a2")])
    charges = numbers(table, "charge")
    if (charges == 0).any() and "-" in (signs := table.text(table.find("charge") or "")):
        cause = "beside a charge of 0, '-' could be an anion or no value"
        raise table.error(signs.index("-"), f"{cause}; write -1 or 0")
    species = []
    for row, name in enumerate(names):
        if not (name or exact[row]):
            remedy = "give the formula on every row (pandas takes 'NaN' for an empty cell)"
            raise table.error(row, f"this row names no molecule; {remedy}")
        try:
            names[row] = _isotopologue_of(name, exact[row])
            species.append(stated_species(names[row], masses[row], stated_mu[row], charges[row]))
        except InputError as error:
            raise table.error(row, error.message) from None
    return identify(names, species)


def _isotopologue_of(molecule: str, isotopologue: str) -> str:
    """Return the more exact of a row's two names, with the charge that either states."""
    if not (molecule and isotopologue) or molecule == isotopologue:
        return molecule or isotopologue
    plain = parse_diatomic(molecule)
    try:
        exact = parse_diatomic(isotopologue)
    except InputError:
        cause = f"{isotopologue!r} names no isotopologue of {molecule}"
        raise InputError(None, None, f"{cause}; write both atoms, as in {plain.slug}") from None
    ours, theirs = (sorted(atom.number for atom in one.atoms) for one in (plain, exact))
    if ours != theirs or len({plain.charge, exact.charge} - {0}) > 1:
        cause = f"{isotopologue} is no isotopologue of {molecule}"
        raise InputError(None, None, f"{cause}; correct one")
    if plain.charge and not exact.charge:
        return replace(exact, charge=plain.charge).slug
    return isotopologue
