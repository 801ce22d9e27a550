"""The labels that are to be learned or scored: their names, their values and their checks."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from herzberg.chem.frontier import LEVELS, SPINS
from herzberg.chem.structure import Structure
from herzberg.formats.geometry import label_name
from herzberg.learn.gaussian_process import Array
from herzberg.orbital.extensive import check_one_level
from herzberg.orbital.frontier_regression import ROUNDING
from herzberg.orbital.plausibility import check_labels, check_possible
from herzberg.runtime.errors import InputError

log = logging.getLogger(__name__)

TARGETS = ("homo", "lumo", "gap")
_RESERVED = ("name", "charge", "multiplicity", "flags")


def target_names(targets: str | Iterable[str]) -> list[str]:
    """The distinct names, spelled as labels are."""
    return list(dict.fromkeys(map(label_name, [targets] if isinstance(targets, str) else targets)))


def labelled(structures: Sequence[Structure], targets: list[str]) -> list[Structure]:
    """Check the labels, and keep the structures that have any of the targets."""
    if not targets or set(targets) & {*_RESERVED, *(f"{name}_std" for name in targets)}:
        cause = f"{', '.join(targets) or 'nothing'} cannot be the targets"
        raise InputError(None, None, f"{cause}; name labels that are not columns of the results")
    known = np.isfinite([label_values(structures, target) for target in targets])
    for target, count in zip(targets, known.sum(axis=1), strict=True):
        if count == 0:
            present = sorted({name for s in structures for name in s.labels} - {"table_row"})
            remedy = f"choose from {', '.join(present)}" if present else "give them with --labels"
            raise InputError(None, None, f"no structure has the label {target!r}; {remedy}")
        if count < len(structures):
            log.warning(
                "%d of %d structures have no %s", len(structures) - count, len(structures), target
            )
    check_labels(structures, targets)
    # The labels that a target is derived or learned from must be as sound as its own.
    if "gap" in targets:
        check_labels([s for s in structures if "gap" not in s.labels], ("homo", "lumo"))
    edges = [edge for edge in ("homo", "lumo") if {edge, "gap"} & {*targets}]
    open_shells = [s for s in structures if s.electrons >= s.multiplicity > 1]
    for name in (f"{edge}_{spin}" for edge in edges for spin in SPINS):
        check_possible([s for s in open_shells if name in s.labels], name)
    if "energy" in targets:
        check_one_level([s for s in structures if np.isfinite(s.labels.get("energy", np.nan))])
    homo, lumo, gap = (label_values(structures, name) for name in TARGETS)
    if "gap" in targets and (odd := abs(lumo - homo - gap) > 2 * ROUNDING).any():
        remedy = "another kind of gap is learned only as the sole target"
        log.warning("%d gap labels are not LUMO − HOMO; %s", odd.sum(), remedy)
    return [structures[row] for row in np.flatnonzero(known.any(axis=0)).tolist()]


def label_values(structures: Sequence[Structure], name: str) -> Array:
    """One label of each structure, or what its other labels imply; NaN where it has neither."""
    values = np.array([structure.labels.get(name, np.nan) for structure in structures], float)
    if name.startswith(("homo_", "lumo_")) and name in LEVELS:
        closed = np.array([structure.multiplicity == 1 for structure in structures])
        values = np.where(np.isnan(values) & closed, label_values(structures, name[:4]), values)
    if name == "gap":
        implied = label_values(structures, "lumo") - label_values(structures, "homo")
        values = np.where(np.isnan(values), implied, values)
    return np.where(np.isfinite(values), values, np.nan)
