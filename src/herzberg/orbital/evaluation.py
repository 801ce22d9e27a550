"""`evaluate`: the error on molecules that took no part in the fit."""

import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from herzberg.chem.structure import Structure
from herzberg.formats.text import read_text
from herzberg.learn.metrics import summarize
from herzberg.learn.splits import Mask, check_fraction, group_folds, group_sample
from herzberg.orbital.estimates import Estimate
from herzberg.orbital.geometry_groups import bonded_groups
from herzberg.orbital.inputs import Reading, Sources, read_structures
from herzberg.orbital.model import Model, load_model
from herzberg.orbital.prediction import predict
from herzberg.orbital.representations import DEFAULT, Representation, create
from herzberg.orbital.targets import TARGETS, label_values, labelled, target_names
from herzberg.orbital.training_set import TrainingSet, prepare
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.parallel import parallel_map
from herzberg.runtime.progress import track

log = logging.getLogger(__name__)

FOLDS = 5
#: Folds run side by side up to this many rows. Beyond, one fold's algebra fills the cores.
PARALLEL_ROWS = 4000
_SPINS = ("singlet", "doublet", "triplet", "quartet", "quintet", "sextet", "septet", "octet")


@keywords(read_structures)
def cross_validate(
    structures: Sources,
    *,
    model: Model | PathLike = "default",
    targets: str | Iterable[str] = TARGETS,
    representation: str | Representation | None = None,
    basis: str | None = None,
    kernel: str | None = None,
    splits: int | None = None,
    folds: PathLike | None = None,
    train_fraction: float = 1.0,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Predict each fold from the others, fitting everything afresh, hyperparameters included.

    No state of a held-out molecule is ever trained on, whatever the folds.

    Args:
        model: A trained model, its file or "shipped" is not fitted again, but scored on all the
            structures. It is for the caller to know that it was not trained on them.
        splits: A number of seeded folds. By default the `fold` labels give the folds, else five.
        folds: A folder with one file for each fold, that lists its 0-based rows of `labels`.
        train_fraction: The share of each fold's training molecules to use, for learning curves.
    """
    check_fraction(train_fraction)
    if splits is not None and folds is not None:
        raise InputError(None, None, "--splits and --folds both set the folds; give one of them")
    if model != "default":
        if splits or folds or kernel or basis or train_fraction < 1:
            cause = "a trained model is scored as it is, on all the structures"
            raise InputError(None, None, f"{cause}; leave out --model, or the options of the fit")
        return _score_trained(model, read_structures(structures, **reading), targets)
    listed = splits if folds is None else _read_folds(Path(str(folds)))
    transformer = create(representation or DEFAULT, basis=basis)
    data = prepare(read_structures(structures, **reading), targets, transformer, kernel)
    split, masks = _masks(data, listed, seed)
    return hold_out(data, masks, split=split, train_fraction=train_fraction, seed=seed)


@keywords(cross_validate)
def evaluate(structures: Sources, **options: Any) -> pd.DataFrame:
    """Score `cross_validate`, which takes the same options: one row for each target."""
    return summarize(cross_validate(structures, **options))


def hold_out(
    data: TrainingSet,
    masks: list[Mask],
    *,
    split: str = "given",
    train_fraction: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """`cross_validate` for structures that are already described, with a mask for each fold."""
    run = partial(_predict_fold, data, train_fraction, seed)
    if data.kernel is None and len(data.structures) <= PARALLEL_ROWS:
        results = parallel_map(run, masks, label="Folds")
    else:
        results = map(run, track(masks, label="Folds"))
    name = "default" if data.kernel is None else data.representation.name
    return _tidied(pd.concat(results, ignore_index=True), data.targets, name, split)


def _score_trained(
    source: Model | PathLike, structures: list[Structure], targets: str | Iterable[str]
) -> pd.DataFrame:
    model = load_model(None if source == "shipped" else source)
    names = target_names(targets)
    if missing := [target for target in names if target not in model.targets]:
        remedy = f"choose from {', '.join(model.targets)}"
        raise InputError(None, None, f"the model does not predict {missing[0]}; {remedy}")
    structures = labelled(structures, names)
    table = predict(structures, model=model)
    estimates = {x: Estimate(*table[[x, f"{x}_std"]].to_numpy().T) for x in names}
    name = "trained" if isinstance(source, Model) else str(source)
    return _tidied(_beside_labels(structures, estimates), names, name, "all")


def _tidied(held_out: pd.DataFrame, targets: list[str], name: str, split: str) -> pd.DataFrame:
    if (lost := held_out["mean"].isna()).any():
        names = held_out.loc[lost, "name"].unique()
        cause = "the training set lacks an element of theirs, or any like composition"
        if lost.all():
            raise InputError(None, None, f"no structure can be scored: {cause}; give more")
        more = f" and {len(names) - 1} more" * (len(names) > 1)
        log.warning("no score for %s%s: %s", names[0], more, cause)
    held_out = held_out[~lost].assign(model=name, split=split, repeat=0)
    order = np.argsort(held_out["target"].map(targets.index), kind="stable")
    columns = ["model", "split", "target", "repeat", "name", "group", "truth", "mean", "std"]
    return held_out.iloc[order][columns].reset_index(drop=True)


def state_name(structure: Structure) -> str:
    """The charge and the spin, such as "+1 doublet"."""
    count = structure.multiplicity
    spin = _SPINS[count - 1] if count <= len(_SPINS) else f"multiplicity {count}"
    return f"{structure.charge:+d} {spin}" if structure.charge else f"neutral {spin}"


def _predict_fold(data: TrainingSet, fraction: float, seed: int, mask: Mask) -> pd.DataFrame:
    test, train = np.flatnonzero(mask), np.flatnonzero(~np.isin(data.groups, data.groups[mask]))
    if len(train) == 0:
        raise InputError(None, None, "one fold holds every molecule; give --splits")
    train = train[group_sample(data.groups[train], fraction, seed=seed)]
    model, structures = data.fit(train, seed=seed), [data.structures[row] for row in test.tolist()]
    estimates, _ = model.estimate(structures, data.matrix[test], data.between(test, train))
    covered = np.array([not model.unseen_elements(structure) for structure in structures])
    return _beside_labels(structures, {k: x.where(covered) for k, x in estimates.items()})


def _beside_labels(structures: list[Structure], estimates: dict[str, Estimate]) -> pd.DataFrame:
    common = {"name": [s.name for s in structures], "group": list(map(state_name, structures))}
    parts = []
    for target, estimate in estimates.items():
        values = {"truth": label_values(structures, target), **estimate._asdict()}
        parts.append(pd.DataFrame({"target": target, **common, **values}).dropna(subset="truth"))
    return pd.concat(parts)


def _masks(
    data: TrainingSet, folds: int | list[list[int]] | None, seed: int
) -> tuple[str, list[Mask]]:
    if isinstance(folds, list):
        rows = label_values(data.structures, "table_row")
        masks = [np.isin(rows, fold) for fold in folds]
        if not all(mask.any() for mask in masks):
            message = "a fold lists none of the structures; give --labels the table that it numbers"
            raise InputError(None, None, message)
        return "given", masks
    given = label_values(data.structures, "fold")
    if folds is None and np.isfinite(given).all() and len(numbers := np.unique(given)) > 1:
        return "given", [given == number for number in numbers]
    groups = bonded_groups(data.structures, data.groups)
    return "random", group_folds(groups, FOLDS if folds is None else folds, seed=seed)


def _read_folds(folder: Path) -> list[list[int]]:
    files = sorted(file for file in folder.glob("[!.]*") if file.is_file())
    if not files:
        raise InputError(
            folder, None, "this is no folder of lists of rows; for a count use --splits"
        )
    folds = []
    for file in files:
        words = read_text(file).replace(",", " ").split()
        if not words or not all(word.isdecimal() for word in words):
            raise InputError(file, None, "a fold's file must list row numbers, and nothing else")
        folds.append([int(word) for word in words])
    return folds
