"""Which structures are one molecule in several states, and so stay on one side of every split."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from herzberg.chem.structure import Structure
from herzberg.orbital.built_geometry import bonds

TOLERANCE = 1e-3  # Å; coordinates saved with three decimals still match


def same_geometry(structures: Sequence[Structure]) -> NDArray[np.intp]:
    """Number the distinct geometries, however each is turned and its atoms are ordered."""
    from scipy.spatial import KDTree

    shapes, shape_of = np.unique([_shape(s) for s in structures], axis=0, return_inverse=True)
    pairs = KDTree(shapes).query_pairs(TOLERANCE, p=np.inf, output_type="ndarray")
    return _components(len(shapes), pairs)[shape_of]


def molecule_groups(structures: Sequence[Structure]) -> NDArray[np.intp]:
    """Like `same_geometry`, but states that share a name and were each relaxed are joined too."""
    return _join_states(structures, same_geometry(structures), (s.name for s in structures))


def bonded_groups(structures: Sequence[Structure], groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Join the groups of relaxed states that have the same bonds, whatever their names."""
    if len({(s.charge, s.multiplicity) for s in structures}) == 1:
        return groups
    return _join_states(structures, groups, map(_bond_graph, structures))


def _join_states(
    structures: Sequence[Structure], geometry: NDArray[np.intp], keys: Iterable[Hashable]
) -> NDArray[np.intp]:
    """Join the rows that share a key, if each of them is in a state of its own."""
    named: defaultdict[Hashable, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        named[key].append(row)
    pairs = [
        (geometry[rows[0]], geometry[row])
        for rows in named.values()
        if len({(structures[row].charge, structures[row].multiplicity) for row in rows})
        == len(rows)
        for row in rows[1:]
    ]
    return _components(geometry.max() + 1, np.array(pairs, int).reshape(-1, 2))[geometry]


def _bond_graph(structure: Structure) -> int:
    """A Weisfeiler–Lehman hash of the elements and their bonds, to six bonds from each atom."""
    near: list[list[int]] = [[] for _ in structure.numbers]
    for one, two in bonds(structure).tolist():
        near[one].append(two)
        near[two].append(one)
    kinds = structure.numbers.tolist()
    for _ in range(6):
        kinds = [hash((kinds[i], *sorted(kinds[j] for j in near[i]))) for i in range(len(near))]
    return hash(tuple(sorted(kinds)))


def _shape(structure: Structure) -> list[float]:
    """The composition, and the radii of gyration under two weightings of the atoms."""
    numbers = structure.numbers
    shape = [len(numbers), numbers.sum(), (numbers**2).sum()]
    centred = structure.positions - structure.positions.mean(axis=0)
    for weights in numbers / numbers.sum(), 1 / numbers / (1 / numbers).sum():
        moments = np.linalg.eigvalsh((centred.T * weights) @ centred)
        shape.extend(np.sqrt(moments + 1e-4))
    return shape


def _components(count: int, pairs: NDArray[np.intp]) -> NDArray[np.intp]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)
