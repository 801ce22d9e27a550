"""`predict`: a table of estimates for any number of structures, a batch at a time."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from herzberg.chem.structure import Structure
from herzberg.formats.geometry import ENERGY_LABELS
from herzberg.orbital import built_geometry, vertical
from herzberg.orbital.estimates import Estimate
from herzberg.orbital.inputs import Reading, Rejected, Sources, iter_entries
from herzberg.orbital.model import Model, load_model
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.parallel import batches

log = logging.getLogger(__name__)

BATCH = 2048
UNITS = dict.fromkeys((*ENERGY_LABELS, *vertical.DIFFERENCES), "eV")
FLAGS = {
    "failed": "could not be described",
    "unseen element": "have an element that the model never saw, and so get no values",
    "unfamiliar": "are unlike the training set; their error bars are wide, and only a guide",
    "unbound anion": "are, or would form, an unbound anion; its energies depend on the basis set",
}


@keywords(iter_entries)
def predict(
    structures: Sources = (),
    *,
    model: Model | PathLike | None = None,
    ionize: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Predict each of the model's targets T and its error bar `T_std`, in input order.

    The last column, `flags`, names what calls for care; it is empty where nothing does. A
    structure that fails is reported by name and gets an empty row, and the rest finish.

    Args:
        model: One that `train` returned or saved. By default, the one that the package ships.
        ionize: Add the vertical ionisation energy, electron affinity and singlet–triplet gap.
    """
    parts = iter_predictions(structures, model=model, ionize=ionize, **reading)
    return pd.concat(parts, ignore_index=True)


@keywords(iter_entries)
def iter_predictions(
    structures: Sources = (),
    *,
    model: Model | PathLike | None = None,
    ionize: bool = False,
    **reading: Unpack[Reading],
) -> Iterator[pd.DataFrame]:
    """Yield the rows of `predict` in parts, in constant memory."""
    fitted = load_model(model)
    if ionize and "energy" not in fitted.targets:
        message = "--ionize needs total energies; use a model trained with --target energy"
        raise InputError(None, None, message)
    counts: Counter[str] = Counter()
    done = 0
    for entries in batches(iter_entries(structures, **reading), BATCH):
        table, errors = _table(fitted, entries, ionize)
        hopeless = done == 0 and len(errors) == len(entries) < BATCH
        for error in errors[hopeless:]:
            log.warning("%s", error)
        if hopeless:
            raise errors[0]
        counts.update(flag for flags in table["flags"] if flags for flag in flags.split("; "))
        yield table.set_axis(range(done, done + len(table)))
        done += len(table)
    if done == 0:
        raise InputError(
            None, None, "there are no structures to predict; name a file that has some"
        )
    for flag, count in counts.items():
        log.warning("%d of %d structures %s", count, done, FLAGS[flag])


def _table(
    model: Model, entries: Sequence[Structure | Rejected], ionize: bool
) -> tuple[pd.DataFrame, list[InputError]]:
    estimates, flags, errors = _estimate(model, entries)
    structures = [entry if isinstance(entry, Structure) else None for entry in entries]
    charge, spin, electrons = (
        np.array([getattr(s, name, np.nan) for s in structures], float)
        for name in ("charge", "multiplicity", "electrons")
    )
    if "homo_alpha" in estimates and "somo" not in estimates:
        estimates["somo"] = estimates["homo_alpha"].where(spin > 1)
    for name in estimates.keys() & {"homo", "homo_alpha", "homo_beta", "gap"}:
        estimates[name] = estimates[name].where(electrons >= (spin if name == "homo_beta" else 1))
    unbound = np.zeros(len(entries), bool)
    if "homo" in estimates:
        unbound |= (charge < 0) & (estimates["homo"].mean > 0)
    if ionize:
        usable = ~flags["failed"] & ~flags["unseen element"]
        states = vertical.States(
            [s if ok else None for s, ok in zip(structures, usable, strict=True)]
        )
        more, doubts, missed = _estimate(model, states.others)
        for error in missed:
            log.warning("%s", error)
        factors = model.regression.difference_factors
        estimates |= states.differences(estimates["energy"], more["energy"], *factors)
        flags["unfamiliar"] |= states.any(doubts["unfamiliar"])
        unbound |= (charge == 0) & (estimates["electron_affinity"].mean < 0)
    flags["unbound anion"] = unbound
    if not model.built:
        estimates = built_geometry.widen(estimates, entries)
    columns = {
        "name": [entry.name for entry in entries],
        "charge": pd.array(charge, "Int64"),
        "multiplicity": pd.array(spin, "Int64"),
    }
    for target, (mean, std) in estimates.items():
        columns |= {target: mean, f"{target}_std": std}
    raised = ["; ".join(flag for flag in FLAGS if flags[flag][row]) for row in range(len(entries))]
    return pd.DataFrame({**columns, "flags": raised}), errors


def _estimate(
    model: Model, entries: Sequence[Structure | Rejected]
) -> tuple[dict[str, Estimate], dict[str, np.ndarray], list[InputError]]:
    """The targets and the flags of all entries, and why some have no values."""
    errors, usable = {}, {}
    flags = {flag: np.zeros(len(entries), bool) for flag in FLAGS}
    for row, entry in enumerate(entries):
        if isinstance(entry, Rejected):
            errors[row] = entry.error
        elif unseen := model.unseen_elements(entry):
            cause = f"{entry.name}: the model never saw {', '.join(unseen)}"
            errors[row] = InputError(None, None, f"{cause}; train one on molecules that have it")
            flags["unseen element"][row] = True
        else:
            usable[row] = entry
    vectors = dict(zip(usable, model.representation.describe_all([*usable.values()]), strict=True))
    errors |= {row: vector for row, vector in vectors.items() if isinstance(vector, InputError)}
    flags["failed"][[*errors]] = ~flags["unseen element"][[*errors]]
    estimates = {name: Estimate(*np.full((2, len(entries)), np.nan)) for name in model.targets}
    if rows := [row for row in usable if row not in errors]:
        matrix = model.representation.stack(vectors[row] for row in rows)
        found, flags["unfamiliar"][rows] = model.estimate([usable[row] for row in rows], matrix)
        for name, (mean, std) in estimates.items():
            mean[rows], std[rows] = found[name]
            if count := np.isnan(found[name].mean).sum():
                cause = "the training set fixes no reference for their charge or formula"
                log.warning("%d structures get no %s: %s; add such ones to it", count, name, cause)
    return estimates, flags, [errors[row] for row in sorted(errors)]
