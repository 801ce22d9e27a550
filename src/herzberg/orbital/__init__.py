"""Orbital and total energies of molecules, radicals and ions, from geometry, charge and spin."""

from herzberg.chem.structure import Structure
from herzberg.orbital import representations
from herzberg.orbital.doping import dope
from herzberg.orbital.evaluation import cross_validate, evaluate
from herzberg.orbital.featurization import featurize
from herzberg.orbital.inputs import iter_structures, read_structures
from herzberg.orbital.labelling import label
from herzberg.orbital.maps import map_structures as map
from herzberg.orbital.model import Model, load_model
from herzberg.orbital.prediction import iter_predictions, predict
from herzberg.orbital.smiles import from_smiles
from herzberg.orbital.training import train

map.__name__ = "map"  # as its errors call it

__all__ = [
    "Model",
    "Structure",
    "cross_validate",
    "dope",
    "evaluate",
    "featurize",
    "from_smiles",
    "iter_predictions",
    "iter_structures",
    "label",
    "load_model",
    "map",
    "predict",
    "read_structures",
    "representations",
    "train",
]
