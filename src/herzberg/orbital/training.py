"""`train`: fit a model to labelled structures, and save it."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from herzberg.orbital.inputs import Reading, Sources, read_structures, with_paths
from herzberg.orbital.model import Model, dump
from herzberg.orbital.representations import DEFAULT, Representation, create
from herzberg.orbital.targets import TARGETS
from herzberg.orbital.training_set import prepare
from herzberg.runtime.errors import PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.outputs import atomic_file, check_output


@keywords(read_structures)
def train(
    structures: Sources,
    *,
    targets: str | Iterable[str] = TARGETS,
    output: PathLike | None = None,
    force: bool = False,
    representation: str | Representation | None = None,
    basis: str | None = None,
    kernel: str | None = None,
    level_of_theory: str = "",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Model:
    """Fit the targets, which may be any numeric labels; a structure need not have them all.

    Args:
        output: Where to save the model, for `predict`.
        representation: The default is `xtb`, with its own regression. Any other gets the
            paper's kernel ridge.
        kernel: "laplacian" or "gaussian", for kernel ridge.
        level_of_theory: How the labels were computed, if the files do not say.
    """
    structures, inputs = with_paths(structures, reading)
    if output is not None:
        check_output(output, force=force, inputs=inputs)
    transformer = create(representation or DEFAULT, basis=basis)
    data = prepare(read_structures(structures, **reading), targets, transformer, kernel)
    stated = sorted({s.level_of_theory for s in data.structures if s.level_of_theory})
    level = level_of_theory or ", ".join(stated)
    model = data.fit(np.arange(len(data.structures)), seed=seed, level_of_theory=level)
    if output is not None:
        with atomic_file(output, force=force, inputs=inputs) as draft:
            dump(model, draft)
    return model
