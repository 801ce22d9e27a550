"""Nitrogen-doped variants of an aromatic skeleton, made as the paper made N-HPC-1."""

from itertools import combinations
from math import comb

import pandas as pd

from herzberg.formats import smi
from herzberg.orbital.smiles import parse_smiles
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.limits import check_limit
from herzberg.runtime.outputs import atomic_file

MAX_PATTERNS = 1_000_000


def dope(
    skeleton: str,
    *,
    max_nitrogens: int | None = None,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Every distinct way to replace aromatic CH groups of a SMILES with N.

    Returns `smiles` (canonical) and `nitrogens` (how many were put in), fewest first. The
    skeleton itself is not listed. `output` is a .smi file, which `predict` and `label` read.
    """
    if output is not None and not str(output).lower().endswith(smi.ENDINGS):
        raise InputError(output, None, "the output is a list of SMILES; end its name with .smi")
    molecule = parse_smiles(skeleton)
    from rdkit import Chem

    sites = [match[0] for match in molecule.GetSubstructMatches(Chem.MolFromSmarts("[cH;D2;+0]"))]
    if not sites:
        message = f"{skeleton} has no aromatic CH group; give a skeleton such as c1ccc2ccccc2c1"
        raise InputError(None, None, message)
    counts = range(1, min(len(sites), max_nitrogens or len(sites)) + 1)
    check_limit(
        f"doping patterns of {skeleton}",
        sum(comb(len(sites), count) for count in counts),
        MAX_PATTERNS,
        remedy="lower --max-nitrogens",
    )
    rows = set()
    for count in counts:
        for chosen in combinations(sites, count):
            variant = Chem.RWMol(molecule)
            for site in chosen:
                atom = variant.GetAtomWithIdx(site)
                atom.SetAtomicNum(7)
                atom.SetNumExplicitHs(0)
                atom.SetIsotope(0)
            Chem.SanitizeMol(variant)
            rows.add((count, Chem.MolToSmiles(variant)))
    table = pd.DataFrame(sorted(rows), columns=["nitrogens", "smiles"])[["smiles", "nitrogens"]]
    if output is not None:
        with atomic_file(output, force=force) as draft:
            smi.dump(table["smiles"], draft)
    return table
