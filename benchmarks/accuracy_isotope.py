"""Accuracy of the default isotope model on held-out levels: the tables of docs/isotope/accuracy.md.

Usage: python benchmarks/accuracy_isotope.py [MOLECULE[:SPLIT] ...]
"""

import sys

import numpy as np
import pandas as pd
from harness import data

from herzberg.isotope import SPLITS, cross_validate
from herzberg.isotope.model import fit
from herzberg.isotope.reading import read_levels
from herzberg.isotope.splits import has_parent
from herzberg.learn.metrics import summarize
from herzberg.learn.splits import group_sample

SOURCES = {
    "CO2": "co2_levels.csv",
    "CO": "co_levels.csv",
    "BeH": "exomol/BeH",
    "MgH": "exomol/MgH",
    "AlH": "exomol/AlH",
    "NH": "exomol/NH",
    "TiO": "exomol/TiO",
    "H2O": "exomol/H2O",
}
#: As in the paper, whose IE is already good for this isotopologue.
UNSCORED = {"CO2": ["13C-16O2"]}
#: The model was designed with other seeds than those from here on.
SEED = 10
#: Beyond the four splits: the minor isotopologues keep only their lowest quarter in J; they keep
#: 50 levels, drawn at random; they keep the ground band up to J = 6, as from microwave lines; they
#: keep nothing; no isotopologue has the band.
HARDER = ("low-j", "fifty", "microwave", "no-minor", "no-band")


def hidden(levels, split):
    """One mask of held-out levels for each fit of a split in HARDER."""
    if split == "no-band":
        return [group_sample(levels.band, 0.2, seed=SEED + k) for k in range(3)]
    if split == "fifty":
        rows, random = np.flatnonzero(levels.minor & levels.measured), np.random.default_rng(SEED)
        kept = [np.isin(np.arange(len(levels)), random.permutation(rows)[:50]) for _ in range(5)]
    elif split == "microwave":
        kept = [(levels.band == levels.band[levels.e_calc.argmin()]) & (levels.j <= 6)]
    else:
        kept = [levels.j <= (np.quantile(levels.j[levels.minor], 0.25) if split == "low-j" else -1)]
    return [levels.minor & ~rows for rows in kept]


def harder(levels, split, unscored):
    """Held-out predictions, in the form of `cross_validate`, for the splits in HARDER."""
    scored = ~np.isin(levels.names, unscored) & (has_parent(levels) | (split == "no-band"))
    frames = []
    for repeat, mask in enumerate(hidden(levels, split)):
        seen, test = levels.hide(mask), levels.take(mask & scored & levels.measured)
        common = {"split": split, "target": "energy", "repeat": repeat, "truth": test.e_obs}
        for model in ("default", "ie"):
            found = fit(seen, model).predict(test)
            frames.append({"model": model, **common, "mean": found.energy, "std": found.std})
        frames.append({"model": "none", **common, "mean": test.e_calc, "std": np.nan})
    return pd.concat(map(pd.DataFrame, frames), ignore_index=True)


def rows(molecule, splits):
    levels = read_levels(data(f"isotope/{SOURCES[molecule]}"), measured_only=True)
    unscored = UNSCORED.get(molecule, [])
    for split in splits:
        if not levels.minor.any() and split in ("isotopologue", *HARDER):
            continue
        if split in HARDER:
            held_out = harder(levels, split, unscored)
        else:
            held_out = cross_validate(levels, split=split, unscored=unscored, seed=SEED)
        for target, part in summarize(held_out).groupby("target"):
            scores = part.set_index("model")
            ours = scores.loc["default"]
            cells = [molecule, split, target, ours["n"]]
            cells += [f"{scores.loc[model, 'mae']:.3g}" for model in ("none", "ie", "default")]
            cells += [f"{ours['mae_sem']:.1g}", f"{ours['coverage95']:.1%}"]
            yield [*cells, f"{ours.filter(like='coverage95_').min():.1%}"]


if __name__ == "__main__":
    print("| Molecule | Split | Target | n | None | IE | Default | SEM | Coverage | Worst third |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for wanted in sys.argv[1:] or SOURCES:
        molecule, *splits = wanted.split(":")
        for cells in rows(molecule, splits or (*SPLITS, *HARDER)):
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
