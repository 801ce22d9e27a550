"""What building the geometry from a SMILES costs in accuracy, on held-out QM7 molecules.

The labels stay those of QM7's own geometries, so the loss includes finding another conformer.
With --fit, the bond corrections and the wider error bars that the package ships are fitted first.
"""

import argparse
import json
import logging
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from harness import data
from rdkit import Chem
from rdkit.Chem import rdDetermineBonds

from herzberg import InputError, orbital
from herzberg.learn.metrics import Z95, summarize
from herzberg.orbital import built_geometry
from herzberg.orbital.smiles import relax_smiles
from herzberg.quantum import xtb

TARGETS = ["homo", "lumo", "gap", "energy"]
# Of QM7 in a seeded order. The bonds come from training molecules, and all else is disjoint.
CALIBRATION, TRAINING, BONDS, TEST = slice(400), slice(400, 4400), slice(600), slice(-500, None)
FEWEST_BONDS = 20


def smiles_of(structure):
    atoms = zip(structure.symbols, structure.positions, strict=True)
    lines = [f"{symbol} {x:f} {y:f} {z:f}" for symbol, (x, y, z) in atoms]
    molecule = Chem.MolFromXYZBlock("\n".join([f"{len(lines)}", "", *lines]))
    rdDetermineBonds.DetermineBonds(molecule, charge=0)
    return Chem.MolToSmiles(Chem.RemoveHs(molecule))


def rebuilt(structures):
    """The structures that have a Lewis formula and a stable minimum, and those minima."""
    pairs = []
    for structure in structures:
        with suppress(ValueError, InputError):
            pairs.append((structure, relax_smiles(smiles_of(structure))))
    return zip(*pairs, strict=True)


def fit_bonds(structures):
    """For each pair of elements, a line from xTB's length to what the given geometry adds."""
    lengths = defaultdict(list)
    for given in structures:
        with suppress(InputError):
            relaxed = xtb.optimize(given)
            pairs = built_geometry.bonds(relaxed)
            for pair in pairs if np.array_equal(pairs, built_geometry.bonds(given)) else ():
                both = [np.linalg.norm(np.subtract(*s.positions[pair])) for s in (relaxed, given)]
                lengths[built_geometry.bond_kind(given, pair)].append(both)
    lines = {}
    for kind, rows in sorted(lengths.items()):
        if len(rows) >= FEWEST_BONDS:
            own, wanted = np.transpose(rows)
            ends = np.quantile(own, [0.01, 0.99])
            changes = np.polyval(np.polyfit(own, wanted - own, 1), ends)
            lines[kind] = {"lengths": ends.round(4).tolist(), "changes": changes.round(4).tolist()}
    return lines


def held_out(model, given, structures):
    """The predictions at these geometries, beside the labels of the given ones."""
    labelled = [replace(s, labels=own.labels) for own, s in zip(given, structures, strict=True)]
    return orbital.cross_validate(labelled, model=model, targets=TARGETS)


def as_given(structures):
    return [replace(structure, built=False) for structure in structures]


def fit(model, training, calibration):
    def save(fitted):
        built_geometry.FITTED.write_text(json.dumps(fitted, indent=1) + "\n")
        built_geometry.fitted.cache_clear()

    # Sulfur is rare, so all of its molecules take part.
    chosen = training[BONDS] + [s for s in training[BONDS.stop :] if "S" in s.symbols]
    save(fitted := built_geometry.fitted() | {"bonds": fit_bonds(chosen)})
    given, relaxed = rebuilt(calibration)
    found = held_out(model, given, as_given(map(built_geometry.correct_bonds, relaxed)))
    added, factors = {}, []
    for target, part in found.groupby("target", sort=False):
        errors, stds = part["mean"] - part["truth"], part["std"]
        needed = np.sqrt(np.maximum((errors / Z95) ** 2 - stds**2, 0))
        added[target] = round(float(np.nanquantile(needed, 0.95, method="weibull")), 3)
        factors.append(np.nanmedian(np.hypot(stds, added[target]) / stds))
    save(fitted | {"added_std": added, "factor": round(float(np.median(factors)), 2)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    logging.disable()
    structures = orbital.read_structures(data("orbital/qm7.extxyz"))
    random.Random(1).shuffle(structures)
    model = orbital.train(structures[TRAINING], targets=TARGETS)
    if options.fit:
        fit(model, structures[TRAINING], structures[CALIBRATION])
    given, relaxed = rebuilt(structures[TEST])
    corrected = list(map(built_geometry.correct_bonds, relaxed))
    geometries = {
        "given": given,
        "GFN2-xTB minimum": as_given(relaxed),
        "corrected bonds": as_given(corrected),
        "corrected bonds and wider bars": corrected,
    }
    parts = [held_out(model, given, each).assign(geometry=x) for x, each in geometries.items()]
    scores = summarize(pd.concat(parts, ignore_index=True), by=["geometry", "target"])
    print(scores.loc[:, :"coverage95_wide"].to_csv(index=False, float_format="%.3f"))
