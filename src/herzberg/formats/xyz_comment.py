"""The second line of an xyz frame, in each of the forms that state a charge, a spin or labels."""

import re
from typing import NamedTuple

import numpy as np

from herzberg.chem.units import HARTREE, conversion
from herzberg.formats.geometry import (
    ENERGY_LABELS,
    Geometry,
    label_name,
    parse_charge,
    parse_float,
    parse_multiplicity,
    periodic_cell,
)

_PAIR = re.compile(
    r"""(?<![^\s,;|(])([^\s=,;|("]+)\s*=(?:\s*"((?:[^"\\]|\\.)*)"|\s*'([^']*)'|\s*\{([^}]*)\}"""
    # A value ends at a space, or at the comma before the next key; `a= b=1` leaves a empty.
    r"""|\s*(?![^\s=]+\s*=)([^\s;|]*)|((?:(?![,;|][^\s=,;|]+\s*=)\S)*))"""
    r"(?: +[(\[]?((?i:e[vh]|ha|hartrees?|a\.?u\.?|k(?:cal|j)/mol))(?![\w.]| *=))?"
)
_IN_WORDS = re.compile(
    r"(?i)(?<![\w-])(charge|multiplicity|mult|uhf)\s*(?::\s*|\s)([-+−]?[0-9]+[-+]?|[a-z]+et)(?!\w|\.[0-9])"
)
_BARE = re.compile(r"\s*([-+−]?[0-9]{1,2})[\s,]+([0-9]{1,2})\s*")
# The metal complexes of tmQM are all closed shells.
_TMQM = re.compile(r"\| q = (-?[0-9]{1,2}) \| S = 0 \|")
_QM9 = re.compile(r"gdb\s+[0-9]+\s")
_QM9_COLUMNS = "A B C mu alpha homo lumo gap r2 zpve U0 U H G Cv"
_QM9_IN_HARTREE = ("homo", "lumo", "gap", "zpve", "U0", "U", "H", "G")
_USUAL = "species:S:1:pos:R:3"
_STATE_COLUMNS = {"initial_charges": "charge", "initial_magmoms": "unpaired"}
#: QM9 ends each frame with frequencies, SMILES and InChI.
QM9_TRAILER = 3


class Layout(NamedTuple):
    """Where the atom lines hold the element and the x coordinate, and how they are followed."""

    element: int = 0
    position: int = 1
    length_unit: float = 1.0
    is_qm9: bool = False
    #: The columns that sum to "charge" or to "unpaired".
    states: tuple[tuple[str, int], ...] = ()


def read_comment(comment: str, geometry: Geometry) -> Layout:
    """Put what the comment states into `geometry`. Raises ValueError with a remedy."""
    if match := _TMQM.search(comment):
        geometry.charge, geometry.multiplicity = int(match[1]), 1
    if "=" in comment:
        return _read_pairs(comment, geometry)
    if match := _BARE.fullmatch(comment):
        geometry.charge, geometry.multiplicity = parse_charge(match[1]), int(match[2])
    elif _QM9.match(comment):
        _read_qm9(comment.split()[2:], geometry)
        return Layout(is_qm9=True)
    elif comment.count(";") in (6, 7) and re.search(r";\s*[A-Za-z]+et\s*(\[\*+\]\s*)?;", comment):
        _read_maoc([re.sub(r"\[\*+\]", "", part).strip() for part in comment.split(";")], geometry)
    else:
        _read_words(comment, geometry)
    return Layout()


def _read_pairs(comment: str, geometry: Geometry) -> Layout:
    """Extended xyz: `key=value` pairs, where a value with spaces is quoted."""
    layout = {}
    for key, quoted, *others, unit in _PAIR.findall(comment):
        value = re.sub(r"\\(.)", r"\1", quoted) if quoted else "".join(others).rstrip(",")
        if unit and label_name(key) in ENERGY_LABELS:
            value = f"{value} {unit}"
        if not quoted and value.endswith(")") and "(" not in value:
            value = value[:-1]
        if key.lower() in ("properties", "lattice", "pbc", "units", "unit"):
            layout[key.lower().replace("units", "unit")] = value
        else:
            geometry.take(key, value)
    if geometry.charge is None or geometry.multiplicity is None:
        _read_words(_PAIR.sub(" ", comment), geometry)
    scale = conversion(layout["unit"], "Å") if "unit" in layout else None
    geometry.units_stated = scale is not None
    if "lattice" in layout:
        flags = [x[0] in "Tt1" for x in re.findall(r"\w+", layout.get("pbc", "T"))]
        try:
            vectors = np.array([parse_float(x) for x in _items(layout["lattice"])]).reshape(3, 3)
        except ValueError:
            raise ValueError("Lattice must be nine numbers in quotation marks") from None
        geometry.cell = periodic_cell(vectors * (scale or 1.0), flags)
    return _columns(layout.get("properties"))._replace(length_unit=scale or 1.0)


def _items(text: str) -> list[str]:
    return re.split(r",?\s+", text.strip())


def _columns(properties: str | None) -> Layout:
    if properties is None or (properties.startswith(_USUAL) and "initial_" not in properties):
        return Layout()
    starts, column = {}, 0
    for name, width in re.findall(r"([^:]+):[A-Z]:([0-9]{1,3})", properties):
        starts[name.lower()], column = column, column + int(width)
    element, position = starts.get("species", starts.get("z")), starts.get("pos")
    if element is None or position is None:
        raise ValueError("Properties must have species and pos, as in species:S:1:pos:R:3")
    states = tuple((key, starts[name]) for name, key in _STATE_COLUMNS.items() if name in starts)
    return Layout(element, position, states=states)


def _read_words(comment: str, geometry: Geometry) -> None:
    """Free text such as `charge: -1, multiplicity: 2`."""
    for key, value in _IN_WORDS.findall(comment):
        if key.lower().startswith("mult") or not value.isalpha():
            geometry.take(key, value)


def _read_qm9(values: list[str], geometry: Geometry) -> None:
    """Ramakrishnan et al., Sci. Data 1, 140022 (2014): neutral singlets, energies in hartree."""
    geometry.charge, geometry.multiplicity = 0, 1
    try:
        labels = dict(zip(_QM9_COLUMNS.split(), map(parse_float, values), strict=True))
    except ValueError:
        raise ValueError("a QM9 comment line has 15 numbers after `gdb` and the index") from None
    for name in _QM9_IN_HARTREE:
        labels[name] *= HARTREE
    for name, value in (labels | {"energy": labels["U0"] - labels["zpve"]}).items():
        geometry.take(name, value)


def _read_maoc(fields: list[str], geometry: Geometry) -> None:
    """Llenga and Gryn'ova's sets: kind; (nitrogens;) charge; spin; hartree; HOMO; LUMO; Δ⟨S²⟩."""
    geometry.kind, *nitrogens, charge, spin = fields[:-4]
    geometry.charge, geometry.multiplicity = parse_charge(charge), parse_multiplicity(spin)
    try:
        energy, homo, lumo, excess = (parse_float(text or "nan") for text in fields[-4:])
    except ValueError:
        raise ValueError("the last four fields must be the energy, HOMO, LUMO and Δ⟨S²⟩") from None
    labels = {"homo": homo, "lumo": lumo, "gap": lumo - homo, "energy": energy * HARTREE}
    for name, value in (labels | {"spin_contamination": excess}).items():
        geometry.take(name, value)
    if nitrogens:
        geometry.take("nitrogens", nitrogens[0])
