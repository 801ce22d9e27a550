"""Scores of an isotope model on measured levels that it was not fitted to."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from herzberg.chem.species import parse_species
from herzberg.isotope import names
from herzberg.isotope.input_files import Paths
from herzberg.isotope.levels import Levels, Mask
from herzberg.isotope.model import Prediction, Training, check_model, fit
from herzberg.isotope.reading import LabelNames, read_levels
from herzberg.isotope.splits import has_parent, hold_out
from herzberg.learn.metrics import summarize
from herzberg.learn.splits import check_fraction, group_sample
from herzberg.runtime.errors import InputError
from herzberg.runtime.keywords import keywords
from herzberg.runtime.parallel import parallel_map


def cross_validate(
    inputs: Levels | Paths,
    *,
    model: str | Iterable[str] = "default",
    split: str = "random",
    splits: int = 5,
    unscored: str | Iterable[str] = (),
    train_fraction: float = 1.0,
    seed: int = 0,
    parent: str | None = None,
    match: LabelNames = None,
    band: LabelNames = None,
    device: str = "cpu",
    epochs: int | None = None,
    donor: Levels | Paths | None = None,
) -> pd.DataFrame:
    """Hold out measured levels of the minor isotopologues, and predict them from the rest.

    Args:
        inputs: files and folders, as for `correct`.
        model: one model or several.
        split: ``random``, ``high-j``, ``band`` or ``isotopologue``.
        splits: how many times the random and band splits are drawn.
        unscored: isotopologues that are fitted to, and held out like the others, but not scored.
        train_fraction: the share of the remaining levels to fit to, for a learning curve.
        donor: levels of another molecule, for the transfer model.

    Returns:
        One row for each held-out level and model, changed or not. The models asked for come
        first, then ``ie`` and ``none`` (no correction). `target` is ``energy`` where the parent's
        level is measured, and ``energy_no_parent`` where it is not.
    """
    check_fraction(train_fraction)
    models = _models(model, Training(device=device, epochs=epochs), donor)
    levels = _read(inputs, parent=parent, match=match, band=band)
    scored = _scored(levels, unscored)
    drawn = hold_out(levels, split, splits=splits, seed=seed)
    masks = [mask for mask in drawn if (mask & scored).any()]
    if not masks:
        message = "no measured level is left to score; add measured levels, or score more of them"
        raise InputError(None, None, message)

    task = partial(_one_fit, levels, scored, models, train_fraction)
    fits = list(enumerate(masks, start=seed))
    frames = list(parallel_map(task, fits, label="Cross-validating"))
    table = pd.concat([f.assign(repeat=k) for k, f in enumerate(frames)], ignore_index=True)
    table["split"] = split
    order = np.lexsort((pd.factorize(table["model"])[0], table["target"] != "energy"))
    columns = ["model", "split", "target", "repeat", "name", "group", "truth", "mean", "std"]
    return table.iloc[order][columns].reset_index(drop=True)


@keywords(cross_validate)
def evaluate(inputs: Levels | Paths, **options: Any) -> pd.DataFrame:
    """MAE, RMSE (cm⁻¹) and coverage of a model beside IE's. Takes `cross_validate`'s options."""
    return summarize(cross_validate(inputs, **options))


def _models(
    asked: str | Iterable[str], training: Training, donor: Levels | Paths | None
) -> dict[str, Training]:
    """The models to score, IE among them. Only `transfer` is given the donor."""
    models = dict.fromkeys([*_listed(asked), "ie"], training)
    for name in models:
        check_model(name, donor=donor is not None and "transfer" not in models)
    if donor is not None:
        models["transfer"] = replace(training, donor=_read(donor))
    return models


def _one_fit(
    levels: Levels,
    scored: Mask,
    models: Mapping[str, Training],
    train_fraction: float,
    draw: tuple[int, Mask],
) -> pd.DataFrame:
    seed, hidden = draw
    pool = levels.minor if (hidden & levels.minor).any() else ~levels.minor
    unused = pool & ~group_sample(np.arange(len(levels)), train_fraction, seed=seed)
    seen = levels.hide(hidden | unused)
    if not seen.measured.any():
        raise InputError(None, None, "too few levels are measured to hold any out")
    rows = hidden & scored
    test = seen.take(rows)
    predictions = {
        name: fit(seen, name, seed=seed, training=training).predict(test)
        for name, training in models.items()
    }
    predictions["none"] = Prediction.of(test, *np.full((2, len(test)), np.nan))
    common = {
        "target": np.where(has_parent(seen)[rows] | ~test.minor, "energy", "energy_no_parent"),
        "name": test.describe(),
        "group": test.names,
        "truth": levels.e_obs[rows],
    }
    return pd.concat(
        pd.DataFrame({"model": name, **common, "mean": prediction.energy, "std": prediction.std})
        for name, prediction in predictions.items()
    )


def _read(inputs: Levels | Paths, **options: Any) -> Levels:
    if isinstance(inputs, Levels):
        return inputs.take(inputs.measured | np.isfinite(inputs.e_shifted))
    return read_levels(inputs, measured_only=True, **options)


def _scored(levels: Levels, unscored: str | Iterable[str]) -> Mask:
    known = [parse_species(name) for name in levels.family.names]
    return ~np.isin(levels.isotopologue, [names.find(name, known) for name in _listed(unscored)])


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))
