"""`map`: structures as points in a plane, close where their representations are alike."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from herzberg.orbital.featurization import stack_results
from herzberg.orbital.inputs import Reading, Sources, read_structures
from herzberg.orbital.representations import Representation, create
from herzberg.orbital.representations.base import Array
from herzberg.runtime.errors import InputError, choose
from herzberg.runtime.keywords import keywords

# t-SNE finds neighbours in this many principal components, as its authors advise.
TSNE_COMPONENTS = 50


@keywords(read_structures)
def map_structures(
    inputs: Sources = (),
    *,
    representation: str | Representation = "maoc",
    method: str = "pca",
    basis: str | None = None,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Return `name, charge, multiplicity, x, y` and the structures' labels, in input order.

    `method` is `pca` or `tsne`. `attrs["axes"]` names the axes, with the variance they explain.
    A structure that fails is named, and its `x` and `y` are NaN.
    """
    embed = choose("method", method, {"pca": _pca, "tsne": _tsne})
    transformer = create(representation, basis=basis)
    structures = read_structures(inputs, **reading)
    transformer.prepare(structures)
    matrix = stack_results(transformer, transformer.describe_all(structures))
    described = ~np.isnan(matrix[:, 0])
    matrix = matrix[described]
    if not np.ptp(matrix, axis=0).any():
        message = f"a map needs two structures that {transformer.name} tells apart; give more"
        raise InputError(None, None, message)
    points, axes = embed(np.pad(matrix, ((0, 0), (0, 1))) if matrix.shape[1] < 2 else matrix, seed)
    frame = pd.DataFrame(
        [(s.name, s.charge, s.multiplicity) for s in structures],
        columns=["name", "charge", "multiplicity"],
    )
    frame[["x", "y"]] = np.nan
    frame.loc[described, ["x", "y"]] = points.astype(float)
    known = pd.DataFrame([s.labels for s in structures])
    frame = frame.join(known.drop(columns=[*frame.columns, "table_row"], errors="ignore"))
    frame.attrs["axes"] = axes
    return frame


def _principal(matrix: Array, count: int, seed: int) -> tuple[Array, Any]:
    from sklearn.decomposition import PCA

    analysis = PCA(min(count, *matrix.shape), random_state=seed)
    return analysis.fit_transform(matrix), analysis.explained_variance_ratio_


def _pca(matrix: Array, seed: int) -> tuple[Array, list[str]]:
    points, shares = _principal(matrix, 2, seed)
    return points, [f"PC{i} ({share:.0%} of the variance)" for i, share in enumerate(shares, 1)]


def _tsne(matrix: Array, seed: int) -> tuple[Array, list[str]]:
    from sklearn.manifold import TSNE

    embedding = TSNE(perplexity=min(30.0, max(1.0, (len(matrix) - 1) / 3)), random_state=seed)
    points = embedding.fit_transform(_principal(matrix, TSNE_COMPONENTS, seed)[0])
    return points, ["t-SNE 1", "t-SNE 2"]
