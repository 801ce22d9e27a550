"""From input files to one set of rows for each isotopologue."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from herzberg.chem.species import Species, parse_species
from herzberg.formats import level_table
from herzberg.formats.headers import name_key
from herzberg.formats.level_table import LevelTable
from herzberg.isotope import line_lists, measurements, names
from herzberg.isotope.input_files import Files
from herzberg.isotope.line_lists import LineList
from herzberg.isotope.rows import Kind, Shelf, make_rows
from herzberg.isotope.twins import without_twins
from herzberg.runtime.errors import InputError, PathLike

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    """The levels of one molecule. They come from line lists, or from tables.

    Attributes:
        species, shelves: one for each isotopologue; so is `lists`, unless it is empty.
        measured: the MARVEL and HITRAN files, whether named or found in a folder.
    """

    species: list[Species]
    shelves: list[Shelf]
    lists: list[LineList]
    tables: list[LevelTable]
    measured: list[Path]


def read_inputs(files: Files, *, parent: str | None = None) -> Inputs:
    """Read calculated levels, and join any MARVEL or HITRAN files to them."""
    measured = [part for path in files.measured for part in measurements.load(path)]
    given = {path.resolve() for path in files.measured}
    for path in (path for path in files.others if path.resolve() not in given):
        measured += measurements.load_found(path)
    lists, tables = line_lists.gather(files.states), list(map(level_table.load, files.tables))
    if lists:
        _check_one_molecule([item.species for item in lists if item.species], lists[0].states[0])
        shelves = [Shelf(without_twins(line_lists.read(item))) for item in lists]
        species = [
            item.species or _identify(item, shelf, measured, parent, is_alone=len(lists) == 1)
            for item, shelf in zip(lists, shelves, strict=True)
        ]
        lists = [replace(item, species=one) for item, one in zip(lists, species, strict=True)]
    else:
        species, shelves = _split_tables(tables, parent)
    first = lists[0].states[0] if lists else tables[0].path
    _check_one_molecule(species, first)
    if len({names.sites(one) for one in species}) < len(species):
        message = "two lists are of one isotopologue; give only one of them"
        raise InputError(first, None, message)
    shelves = measurements.join(measured, species, shelves, parent)
    return Inputs(species, shelves, lists, tables, [part.path for part in measured])


def _identify(
    item: LineList,
    shelf: Shelf,
    measured: list[measurements.Measured],
    name: str | None,
    *,
    is_alone: bool,
) -> Species:
    """Name a list whose file does not: as the user does, or as the measurements that fit it."""
    if name and not name.isdecimal():
        parent = parse_species(name)
        if species := parent if is_alone else names.of_measurements(item.stem, parent):
            return species
    if species := measurements.best_species(measured, shelf.get()):
        log.info("%s fits the measured levels of %s", item.states[0], species.slug)
        return species
    message = "its name does not tell the isotopologue; rename it like 12C-16O__NAME.states"
    raise InputError(item.states[0], None, message)


def _check_one_molecule(species: list[Species], path: PathLike) -> None:
    for other in species:
        if names.formula(other) != names.formula(species[0]):
            cause = f"{species[0].slug} and {other.slug} are different molecules"
            raise InputError(path, None, f"{cause}; give one molecule at a time")


def _named_like(labels: pd.DataFrame, first: pd.DataFrame) -> pd.DataFrame:
    """Head a table's labels as the first table does, where they differ only in case or markup."""
    spellings = {name_key(name): name for name in first if name not in labels}
    others = [name for name in labels if name not in first]
    return labels.rename(columns={name: spellings.pop(name_key(name), name) for name in others})


def _split_tables(tables: list[LevelTable], hint: str | None) -> tuple[list[Species], list[Shelf]]:
    numbers = pd.concat([table.numbers for table in tables], ignore_index=True)
    parts = [_named_like(table.labels, tables[0].labels) for table in tables]
    labels = pd.concat(parts, ignore_index=True, join="inner").astype("category")
    codes, written = pd.factorize(np.concatenate([table.isotopologue for table in tables]))
    try:
        is_top = "ka" in map(name_key, labels)
        parsed = names.parse_all(list(written), asymmetric_top=is_top, hint=hint)
    except InputError as error:
        named = [i for i, name in enumerate(written) if repr(name) in error.message]
        line = int(numbers["line"][(codes == named[0]).argmax()]) if named else None
        raise InputError(
            tables[0].path, line if len(tables) == 1 else None, error.message
        ) from None
    _check_one_molecule(parsed, tables[0].path)
    kind = np.where(numbers["e_obs"].notna(), Kind.MEASURED, Kind.CALCULATED).astype(np.int8)
    numbers = numbers.assign(
        position=numbers.index, energy=numbers["e_obs"].fillna(numbers["e_calc"])
    )
    rows = make_rows(numbers, kind, labels)
    sites = [names.sites(species) for species in parsed]
    first = np.array([sites.index(one) for one in sites])  # two spellings may mean one
    distinct = np.unique(first)
    shelves = [Shelf(without_twins(rows.take(first[codes] == i))) for i in distinct]
    return [parsed[i] for i in distinct], shelves
