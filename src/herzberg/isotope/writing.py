"""All the files of a corrected line list."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from herzberg.formats import exomol_def, exomol_json, states_edits
from herzberg.formats.exomol_json import Field
from herzberg.formats.states_edits import SOURCES, Edits
from herzberg.formats.states_layout import Column
from herzberg.isotope import transitions
from herzberg.isotope.line_lists import OWN_SHIFTS, LineList
from herzberg.runtime.errors import InputError

_MEANINGS = {
    "Ma": "Ma=MARVEL",
    "HI": "HI=HITRAN",
    "IE": "IE=Isotopologue extrapolation",
    "PS": OWN_SHIFTS,
    "ML": "ML=Learned correction (herzberg)",
}
# Other programs' caches share the stem too, and would bring the old energies with them.
_COMPANIONS = (".pf", ".cp", ".cf")


def check_names(lists: Sequence[LineList]) -> None:
    """Refuse lists from different folders that would be written over each other."""
    for one, other in combinations(lists, 2):
        if (one.folder, one.stem.casefold()) == (other.folder, other.stem.casefold()):
            cause = f"it would take the place of {other.states[0]} in the output"
            raise InputError(one.states[0], None, f"{cause}; give a folder that holds both instead")


def write_list(item: LineList, edits: Edits, output: Path) -> list[transitions.Flip]:
    """Write all the files of one list into a folder, and return its flipped lines."""
    folder = output / item.folder
    folder.mkdir(parents=True, exist_ok=True)
    copies = [path for path in map(item.beside, _COMPANIONS) if path]
    copies += item.states[0].parent.glob(f"{item.stem.partition('__')[0]}__*.broad")
    columns, flips = item.columns, []
    if edits.source.any():
        for path in item.states:
            states_edits.rewrite(item.source, folder / path.name, item.columns, edits)
        columns = states_edits.widened(columns)
        if paths := item.transitions():
            flips = transitions.write(paths, transitions.energies_of(item, edits), folder)
    else:
        copies += [*item.states, *item.transitions()]
    for path in copies:
        shutil.copyfile(path, folder / path.name)

    assert item.species is not None
    used = [SOURCES[code] for code in np.flatnonzero(np.bincount(edits.source)) if code]
    fields = [_declared(column, used) for column in columns]
    document = exomol_json.completed(item.document, item.species, item.dataset)
    document = exomol_json.describing(document, fields, states=len(edits.line))
    exomol_json.dump(document, folder / f"{item.stem}.def.json")
    exomol_def.dump(document, folder / f"{item.stem}.def", template=item.beside(".def"))
    return flips


def _declared(column: Column, used: list[str]) -> Field:
    if column.name != "source":
        return column.field
    text = column.field.desc
    for label in used:
        if _MEANINGS[label] not in text and (label == "PS" or f"{label}=" not in text):
            text += f",{_MEANINGS[label]}"
    return replace(column.field, desc=text)
