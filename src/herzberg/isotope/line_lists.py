"""The files of one ExoMol line list, and its levels."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np

from herzberg.chem.species import Species
from herzberg.formats import exomol_def, exomol_json, states
from herzberg.formats.exomol_json import Document
from herzberg.formats.states_layout import PLACEHOLDERS, Column
from herzberg.formats.streams import Unpacked, blocks, is_packed
from herzberg.isotope import names
from herzberg.isotope.levels import Floats
from herzberg.isotope.rows import Kind, Rows, kinds, last_digit, make_rows
from herzberg.isotope.spelling import is_parity, prefix
from herzberg.runtime.errors import InputError, PathLike

log = logging.getLogger(__name__)

#: How a def file declares the predicted shifts that herzberg wrote.
OWN_SHIFTS = "PS=Predicted shift (herzberg)"

_STATES = re.compile(r"(.+)\.states(\.bz2)?", re.I)


@dataclass(frozen=True)
class LineList:
    """A `.states` file and what lies beside it.

    Attributes:
        states: the file, or both its plain and its bzip2 form.
        source: the one that is read.
        folder: where it goes in an output folder.
        stem: its name without `.states`.
        species: None if neither the name nor a def file tells.
    """

    states: tuple[Path, ...]
    source: PathLike
    folder: Path
    stem: str
    species: Species | None
    document: Document
    columns: list[Column]

    @property
    def dataset(self) -> str:
        return self.stem.partition("__")[2] or self.stem

    def beside(self, suffix: str) -> Path | None:
        """Return the file of the same stem with this suffix, if there is one."""
        path = self.states[0].with_name(self.stem + suffix)
        return path if path.is_file() else None

    def transitions(self) -> list[Path]:
        """Return the `.trans` files, also those of a range or a kind, such as `__E2`."""
        pattern = re.compile(rf"{re.escape(self.stem)}(__.*)?\.trans(\.bz2)?", re.I)
        return sorted(p for p in self.states[0].parent.iterdir() if pattern.fullmatch(p.name))


def is_states(path: Path) -> bool:
    """Tell whether a name is that of a `.states` file."""
    return _STATES.fullmatch(path.name) is not None


def gather(files: Sequence[tuple[Path, Path]]) -> list[LineList]:
    """Return one list for each isotopologue, from `.states` files and their output folders."""
    forms: dict[tuple[Path, str], dict[str, Path]] = {}
    folders: dict[tuple[Path, str], Path] = {}
    for path, folder in sorted(files):
        key = path.parent.resolve(), _STATES.sub(r"\1", path.name)
        forms.setdefault(key, {})[path.name] = path
        folders[key] = folder
    lists = [_open(tuple(forms[key].values()), folders[key], key[1]) for key in forms]
    lists = _one_dataset(lists)
    return [_named_like(item, lists) for item in lists]


def read(line_list: LineList) -> Rows:
    """Read a list's levels."""
    columns = line_list.columns
    labels = [column.name for column in columns if column.is_label]
    wanted = {"energy", "g_tot", "j", "unc", "source", "e_calc", *labels}
    skip = [column.name for column in columns if column.name not in wanted]
    frame = states.load(line_list.source, columns, skip=skip)
    energy = frame["energy"].to_numpy()
    e_calc: Floats | float = np.nan
    if "e_calc" in frame:
        e_calc = frame["e_calc"].mask(frame["e_calc"].isin(PLACEHOLDERS) & (energy > 1)).to_numpy()
    if "source" in frame:
        description = next(column.field.desc for column in columns if column.name == "source")
        kind = kinds(frame["source"], own_shifts=OWN_SHIFTS in description)
        if len(unknown := frame["source"][kind == Kind.KEPT]):
            message = "%s: left alone %d rows of an unknown source, such as %r"
            log.warning(message, line_list.states[0], len(unknown), unknown.iloc[0])
    else:
        differs = abs(energy - e_calc) > max(last_digit(energy), last_digit(e_calc), 1e-5)
        kind = np.where(differs, Kind.MARVEL, Kind.CALCULATED).astype(np.int8)
        if count := np.count_nonzero(kind):
            message = (
                "%s has no source labels; took the %d rows whose two energies differ as measured"
            )
            log.warning(message, line_list.states[0], count)
    frame["e_calc"] = e_calc = np.where(kind == Kind.CALCULATED, energy, e_calc)
    if lost := np.count_nonzero((kind >= Kind.MEASURED) & np.isnan(e_calc)):
        message = "%s: %d measured levels have no calculated energy, so they teach nothing"
        log.warning(message, line_list.states[0], lost)
    if "unc" not in frame:
        frame["unc"] = np.nan
    spaces = set(map(prefix, labels)) - {""}
    short = {name: name if len(spaces) > 1 else name.rpartition(":")[2] for name in labels}
    for signs in ("+-", "ef"):  # lists disagree on what to call the parities
        if len(found := [name for name in labels if is_parity(frame[name], signs)]) == 1:
            short[found[0]] = "/".join(signs)
    renamed = frame[labels].rename(columns=short if len(set(short.values())) == len(short) else {})
    return make_rows(frame.rename(columns={"line": "position"}), kind, renamed)


def _open(paths: tuple[Path, ...], folder: Path, stem: str) -> LineList:
    if len(paths) > 1:
        pairs = zip_longest(*((block.data for block in blocks(path)) for path in paths[:2]))
        if any(first != second for first, second in pairs):
            raise InputError(paths[0], None, f"{paths[1].name} differs from it; remove one")
    json, text = (paths[0].with_name(stem + suffix) for suffix in (".def.json", ".def"))
    document = {}
    if json.is_file() or text.is_file():
        document = exomol_json.load(json) if json.is_file() else exomol_def.load(text)
    columns = states.layout(paths[0], exomol_json.fields(document))
    slug = exomol_json.get(document, "isotopologue.iso_slug")
    species = next(filter(None, map(names.of_list, (stem, str(slug)))), None)
    source = Unpacked(paths[0]) if is_packed(paths[0]) else paths[0]
    return LineList(paths, source, folder, stem, species, document, columns)


def _one_dataset(lists: list[LineList]) -> list[LineList]:
    """Where an isotopologue has several lists, keep that of the dataset with most isotopologues."""
    sizes = Counter(item.dataset for item in lists)
    rivals: dict[object, list[LineList]] = {}
    for item in sorted(lists, key=lambda item: -sizes[item.dataset]):
        key = (names.sites(item.species), item.species.charge) if item.species else item.states
        rivals.setdefault(key, []).append(item)
    for best, *others in rivals.values():
        for other in others:
            if sizes[other.dataset] == sizes[best.dataset]:
                message = f"{other.states[0]} lists the same isotopologue; give only one of them"
                raise InputError(best.states[0], None, message)
            log.warning("left out %s: the other lists are %s", other.states[0], best.dataset)
    return [group[0] for group in rivals.values()]


def _named_like(item: LineList, lists: list[LineList]) -> LineList:
    """Give a list without a def file the label names of one that has the same kinds of label."""
    model = next((other for other in lists if other.document), None)
    if item.document or model is None:
        return item
    undeclared = item.columns, states.layout(model.states[0])
    mine, theirs = ([(c.name, c.field.ffmt[0] == "A") for c in x if c.is_label] for x in undeclared)
    declared = [column.field for column in model.columns]
    return (
        replace(item, columns=states.layout(item.states[0], declared)) if mine == theirs else item
    )
