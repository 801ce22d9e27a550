"""Structures from whatever a user has, each with its charge and spin settled."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias, TypedDict, Unpack

import pandas as pd

from herzberg.chem.structure import Structure
from herzberg.formats import smi, structure_files
from herzberg.formats.ase_atoms import from_atoms
from herzberg.formats.geometry import Geometry, label_name
from herzberg.formats.geometry import Rejected as Rejected
from herzberg.orbital.label_table import LabelTable
from herzberg.orbital.plausibility import check_geometry
from herzberg.orbital.state_choice import StateChoice
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.parallel import parallel_map

log = logging.getLogger(__name__)

#: A path (file, folder or archive), a Structure or an `ase.Atoms`; or an iterable of them.
Sources: TypeAlias = PathLike | Structure | Iterable[Any]


class Reading(TypedDict, total=False):
    """The options of reading, which every verb takes."""

    #: A table of labels, and perhaps charges and spins, joined on the names or the files' stems.
    labels: PathLike | pd.DataFrame | None
    #: These two override what the sources state.
    charge: int | None
    multiplicity: int | None
    #: Molecules to build, after the other sources.
    smiles: str | Iterable[str] | None


def iter_entries(
    sources: Sources = (),
    *,
    labels: PathLike | pd.DataFrame | None = None,
    charge: int | None = None,
    multiplicity: int | None = None,
    smiles: str | Iterable[str] | None = None,
) -> Iterator[Structure | Rejected]:
    """Yield each structure, or why it is impossible, in input order."""
    table = None if labels is None else LabelTable(labels)
    states, levels = StateChoice(charge, multiplicity), set()
    for entry in _geometries(sources, smiles, charge):
        if isinstance(entry, Rejected):
            yield entry
            continue
        levels.add((entry.level_of_theory or "").lower())
        for geometry in table.join(entry) if table else [entry]:
            try:
                check_geometry(geometry)
                yield states.settle(geometry)
            except InputError as error:
                yield Rejected(str(geometry.name), error)
    if table:
        table.report()
    if len(named := sorted(levels - {""})) > 1:
        log.warning("the labels are of several levels of theory: %s", ", ".join(named[:5]))
    states.report()


@keywords(iter_entries)
def read_structures(sources: Sources = (), **reading: Unpack[Reading]) -> list[Structure]:
    """Read files, folders, archives, Structures and `ase.Atoms`, in input order.

    Where nothing states a charge or a spin, the structure is neutral and of the lowest possible
    spin, and a warning says so.
    """
    return list(iter_structures(sources, **reading))


@keywords(iter_entries)
def iter_structures(sources: Sources = (), **reading: Unpack[Reading]) -> Iterator[Structure]:
    """Yield what `read_structures` returns, one at a time."""
    for entry in iter_entries(sources, **reading):
        if isinstance(entry, Rejected):
            raise entry.error
        yield entry


def _geometries(
    sources: Sources, smiles: str | Iterable[str] | None, charge: int | None
) -> Iterator[Geometry | Rejected]:
    number = 0
    for number, source in enumerate(_listed(sources), 1):
        if isinstance(source, str | os.PathLike):
            if os.fspath(source).lower().endswith(smi.ENDINGS):
                yield from _built(smi.load(source), charge)
            else:
                yield from structure_files.load(source)
        elif isinstance(source, Structure):
            labels = {label_name(key): value for key, value in source.labels.items()}
            yield Geometry(None, None, **vars(replace(source, labels=labels)), units_stated=True)
        elif hasattr(source, "get_positions"):
            geometry = from_atoms(source)
            geometry.name = geometry.name or f"{source.get_chemical_formula()}_{number}"
            yield geometry
        else:
            message = f"expected a path, a Structure or an ase.Atoms; got {type(source).__name__}"
            raise InputError(None, None, message)
    texts = (
        [smiles] if isinstance(smiles, str) else [] if smiles is None else list(map(str, smiles))
    )
    if texts:
        yield from _built([smi.Entry(None, None, text, text) for text in texts], charge)
    elif not number:
        raise InputError(None, None, "no structures were given; name a file or a folder")


def _built(entries: list[smi.Entry], charge: int | None) -> Iterator[Geometry | Rejected]:
    log.info("a SMILES is built with its radical electrons parallel, and as a singlet without any")
    for built in parallel_map(_build, entries, label="Building geometries"):
        # A SMILES without radicals says nothing of the spin at another charge.
        if isinstance(built, Geometry) and charge not in (None, built.charge):
            built.multiplicity = None
        yield built


def _build(entry: smi.Entry) -> Geometry | Rejected:
    from herzberg.orbital.smiles import from_smiles

    try:
        structure = from_smiles(entry.smiles, name=entry.name)
    except InputError as error:
        return Rejected(entry.name, InputError(entry.path, entry.line, error.message))
    return Geometry(entry.path, entry.line, **vars(structure), units_stated=True, stem=entry.smiles)


def with_paths(sources: Sources, reading: Reading) -> tuple[list[Any], list[PathLike]]:
    """Return the sources as a list, and the paths among the inputs, which no output may replace."""
    listed = list(_listed(sources))
    return listed, [x for x in (*listed, reading.get("labels")) if isinstance(x, str | os.PathLike)]


def _listed(sources: Sources) -> Iterable[Any]:
    is_one = isinstance(sources, str | pd.DataFrame) or hasattr(sources, "get_positions")
    return sources if isinstance(sources, Iterable) and not is_one else [sources]
