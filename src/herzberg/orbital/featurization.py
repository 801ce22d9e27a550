"""`featurize`: structures to a matrix, in memory or in an .npz file."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from herzberg.chem.structure import Structure
from herzberg.orbital.inputs import Reading, Sources, read_structures, with_paths
from herzberg.orbital.representations import Representation, create
from herzberg.orbital.representations.base import Array
from herzberg.runtime.checkpoints import Checkpoints, Record
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.outputs import atomic_file, check_output
from herzberg.runtime.parallel import batches

log = logging.getLogger(__name__)

CHECKPOINT = 200  # structures per saved step


@keywords(read_structures)
def featurize(
    inputs: Sources = (),
    output: PathLike | None = None,
    *,
    representation: str | Representation = "maoc",
    basis: str | None = None,
    force: bool = False,
    **reading: Unpack[Reading],
) -> Array:
    """Return X, one zero-padded row per structure. A structure that fails is named, and is NaN.

    `output` gets the arrays `X`, `name`, `charge`, `multiplicity` and `failure`, and `settings` as
    JSON. Until then, finished rows wait in `OUTPUT.partial`, from which an interrupted run resumes.
    """
    transformer = create(representation, basis=basis)
    inputs, paths = with_paths(inputs, reading)
    if output is not None:
        check_output(output, force=force, inputs=paths)
    structures = read_structures(inputs, **reading)
    transformer.prepare(structures)
    if output is None:
        return stack_results(transformer, transformer.describe_all(structures))
    checkpoints = Checkpoints(f"{Path(output).resolve()}.partial", transformer.settings())
    if len(structures) > CHECKPOINT:
        vectors = list(_resume(transformer, structures, checkpoints))
    else:
        vectors = list(transformer.describe_all(structures))
    if all(isinstance(vector, InputError) for vector in vectors):
        checkpoints.clear()
    matrix = stack_results(transformer, vectors)
    with atomic_file(output, force=force, inputs=paths) as draft, draft.open("wb") as stream:
        np.savez(
            stream,
            X=matrix,
            name=[structure.name for structure in structures],
            charge=[structure.charge for structure in structures],
            multiplicity=[structure.multiplicity for structure in structures],
            failure=[str(x) if isinstance(x, InputError) else "" for x in vectors],
            settings=json.dumps(transformer.settings()),
        )
    checkpoints.clear()
    return matrix


def stack_results(transformer: Representation, results: Iterable[Array | InputError]) -> Array:
    """The vectors as rows. A failure is reported, and its row is NaN so that none shifts."""
    vectors = list(results)
    failures = {i: vector for i, vector in enumerate(vectors) if isinstance(vector, InputError)}
    if len(failures) == len(vectors):
        raise failures[0]
    for row, error in failures.items():
        log.warning("%s (its row is NaN)", error)
        vectors[row] = np.empty(0)
    matrix = transformer.stack(vectors)
    matrix[list(failures)] = np.nan
    return matrix


def _resume(
    transformer: Representation, structures: Sequence[Structure], checkpoints: Checkpoints
) -> Iterator[Array | InputError]:
    steps = [(_digest(batch), batch) for batch in batches(structures, CHECKPOINT)]
    records = checkpoints.map(partial(_record, transformer), dict(steps), label=transformer.name)
    for key, _ in steps:
        vectors = np.split(records[key]["values"], records[key]["ends"][:-1])
        for vector, failure in zip(vectors, records[key]["failures"].tolist(), strict=True):
            yield InputError(None, None, failure) if failure else vector


def _record(transformer: Representation, structures: list[Structure]) -> Record:
    results = transformer.attempt_each(structures)
    vectors = [np.empty(0, transformer.dtype) if isinstance(x, InputError) else x for x in results]
    return {
        "values": np.concatenate(vectors),
        "ends": np.cumsum([len(vector) for vector in vectors]),
        "failures": np.array([str(x) if isinstance(x, InputError) else "" for x in results]),
    }


def _digest(structures: list[Structure]) -> str:
    """A key that changes with anything that the vectors or the messages depend on."""
    digest = hashlib.sha256()
    for s in structures:
        digest.update(repr((s.name, s.numbers.tolist(), s.charge, s.multiplicity)).encode())
        digest.update(s.positions.tobytes() + (b"" if s.cell is None else s.cell.tobytes()))
    return digest.hexdigest()
