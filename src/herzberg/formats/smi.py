"""SMILES files: one molecule on each line, with an optional name after it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from herzberg.formats.text import read_text
from herzberg.runtime.errors import InputError, PathLike

ENDINGS = (".smi", ".smiles")
# A header such as `name,smiles`. Outside brackets, no SMILES has one of these letters.
_NAME_FIRST = re.compile(r'(?i)(?=[,"]?\w*[ademtu]).*smiles')


class Entry(NamedTuple):
    """A SMILES, and where it was written."""

    path: PathLike | None
    line: int | None
    smiles: str
    name: str


def load(path: PathLike) -> list[Entry]:
    """Read a file, without its comments and its header. An unnamed SMILES is its own name."""
    entries: list[Entry] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = re.split(r"[\s,;]+", line.strip(" \t,;"), maxsplit=1)
        if words[0][:1] in ("", "#") or "smiles" in words[0].lower():
            continue
        if not entries and _NAME_FIRST.match(line):
            raise InputError(
                path, number, "the SMILES must come first on each line; swap the columns"
            )
        entries.append(Entry(path, number, words[0], words[-1]))
    if not entries:
        raise InputError(path, None, "this file is empty; write one SMILES on each line")
    return entries


def dump(smiles: Iterable[str], path: PathLike) -> None:
    """Write one SMILES on each line."""
    Path(path).write_text("".join(f"{text}\n" for text in smiles), encoding="utf-8")
