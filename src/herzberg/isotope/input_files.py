"""The paths that a user gives, sorted by format."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from herzberg.formats.text import read_text
from herzberg.isotope import line_lists, measurements
from herzberg.runtime.errors import InputError, PathLike

log = logging.getLogger(__name__)

#: Files and folders, among which a DataFrame stands for a level table.
Paths: TypeAlias = PathLike | pd.DataFrame | Sequence[PathLike | pd.DataFrame]

_TABLES = (".csv", ".tsv", ".xlsx")
_COMPANION = re.compile(r"(.+?)\.(def|def\.json|pf|trans|trans\.bz2)")
_PACKED = re.compile(r"\.(states|trans)\.(gz|xz|zip|zst|7z)$", re.I)
_STRAY = "no .states file of that name is beside it; put the files of a list in one folder"


@dataclass(frozen=True)
class Files:
    """Input files by format. Each `.states` file comes with its folder in an output.

    `others` lie in an input folder, and may hold measured levels.
    """

    states: list[tuple[Path, Path]]
    tables: list[Path | pd.DataFrame]
    measured: list[Path]
    others: list[Path]

    @property
    def paths(self) -> list[Path]:
        return [*(path for path, _ in self.states), *as_paths(self.tables), *self.measured]

    def claims(self, path: Path) -> bool:
        """Tell whether a file lies beside a `.states` file of its name."""
        beside = (states for states, _ in self.states if states.parent.samefile(path.parent))
        stems = (states.name.rpartition(".states")[0] for states in beside)
        ends = ("__", ".def", ".pf", ".trans")
        return any(path.name.startswith(stem + end) for stem in stems for end in ends)


def as_paths(inputs: Paths | None) -> list[Path]:
    """Return the paths among one input or several."""
    return [Path(item) for item in _listed(inputs) if not isinstance(item, pd.DataFrame)]


def _listed(inputs: Paths | None) -> list[PathLike | pd.DataFrame]:
    if inputs is None:
        return []
    return [inputs] if isinstance(inputs, str | os.PathLike | pd.DataFrame) else list(inputs)


def sort_files(inputs: Paths) -> Files:
    """Tell the formats apart. In a folder, a file that is none of them is passed over."""
    inputs = _listed(inputs)
    files = Files([], [item for item in inputs if isinstance(item, pd.DataFrame)], [], [])
    for path in dict.fromkeys(as_paths(inputs)):
        if not path.exists():
            raise InputError(path, None, "there is no such file or folder; check the name")
        _refuse_other_packing(path, ())
        if path.is_dir():
            _add_folder(path, files)
        elif line_lists.is_states(path):
            files.states.append((path, Path()))
        elif not _COMPANION.fullmatch(path.name):  # those are found beside their `.states`
            is_table = _is_sheet(path) or _names_isotopologues(path)
            (files.tables if is_table else files.measured).append(path)
    if files.states and not any(map(_is_table, files.tables)):
        files = replace(files, tables=[], measured=files.measured + as_paths(files.tables))
    if files.states and files.tables:
        first = next(iter(as_paths(files.tables)), None)
        raise InputError(first, None, "give line lists or level tables, not both")
    if not files.states and not files.tables:
        first = next(iter(as_paths(inputs)), None)
        message = "there are no calculated levels here; give a .states file or a level table too"
        raise InputError(first, None, message)
    for path in as_paths(inputs):
        if _COMPANION.fullmatch(path.name) and path.is_file() and not files.claims(path):
            raise InputError(path, None, _STRAY)
    return files


def _add_folder(folder: Path, files: Files) -> None:
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part[0] == "." for part in path.relative_to(folder).parts)
    ]
    for link in (path for path in visible if path.is_symlink() and path.is_dir()):
        log.warning("left out %s, a link to a folder; to use it, name it as an input", link)
    found = [path for path in visible if path.is_file()]
    for path in found:
        _refuse_other_packing(path, found)
    states = [path for path in found if line_lists.is_states(path)]
    files.states.extend((path, path.parent.relative_to(folder)) for path in states)
    for path in found:
        if states and ".trans" in path.suffixes and not files.claims(path):
            log.warning("left out %s: %s", path, _STRAY)
    if not states:
        files.tables.extend(path for path in found if _is_sheet(path))
    files.others.extend(p for p in found if not _is_sheet(p) or (states and not _is_table(p)))


def _is_sheet(path: Path) -> bool:
    """Tell a level table by its ending, unless it is MARVEL's energies saved with commas."""
    is_marvel = "marvel" in path.name.lower() and path.suffix.lower() != ".xlsx"
    return path.suffix.lower() in _TABLES and (not is_marvel or _names_isotopologues(path))


def _is_table(sheet: Path | pd.DataFrame) -> bool:
    """Tell a level table from the MARVEL energies that a sheet beside a line list may hold."""
    return (
        not isinstance(sheet, Path)
        or sheet.suffix.lower() == ".xlsx"
        or _names_isotopologues(sheet)
    )


def _refuse_other_packing(path: Path, others: Sequence[Path]) -> None:
    if _PACKED.search(path.name) and path.with_suffix("") not in others:
        raise InputError(path, None, "line lists are read plain or as .bz2; unpack this file")


def _names_isotopologues(path: Path) -> bool:
    """Tell a table that was saved as `.txt` from MARVEL energies."""
    with suppress(InputError):
        if not measurements.is_hitran(path):
            lines = read_text(path)[:9999].lower().splitlines()
            return any("cal" in line and re.search(r"\biso(topolog\w*)?\b", line) for line in lines)
    return False
