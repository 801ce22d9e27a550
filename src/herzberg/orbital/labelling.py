"""DFT labels for structures in any charge and spin states, as the paper made its data."""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from herzberg.chem.structure import Structure
from herzberg.formats import xyz
from herzberg.formats.geometry import parse_charge, parse_multiplicity
from herzberg.orbital.inputs import Reading, Sources, read_structures, with_paths
from herzberg.quantum import dft
from herzberg.runtime.checkpoints import Checkpoints
from herzberg.runtime.errors import InputError, PathLike
from herzberg.runtime.keywords import keywords
from herzberg.runtime.outputs import atomic_file, check_output

log = logging.getLogger(__name__)

#: ⟨S²⟩ may exceed S(S + 1) by this fraction (Llenga and Gryn'ova).
MAX_CONTAMINATION = 0.1
#: Labels that sort structures, and so stay true at any level of theory and in any state.
KEPT_LABELS = ("fold", "skeleton")


@keywords(read_structures)
def label(
    structures: Sources = (),
    *,
    output: PathLike,
    states: str | tuple[int, int] | Iterable[str | tuple[int, int]] = (),
    optimize: bool = False,
    stability: bool = True,
    functional: str = dft.Level.functional,
    basis: str = dft.Level.basis,
    force: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Compute frontier levels and total energies, and write them to `output` as extended xyz.

    Each structure is computed in each of `states`, given as (charge, multiplicity) or "1,2", or
    else in its own. The states keep the given geometry unless `optimize` relaxes each one. A state
    without a converged, stable solution, or with ⟨S²⟩ over 10% too high, is left out of the file.

    Finished work is kept in the folder `output` + ".partial" until the file is written, so the same
    call goes on where it stopped. Returns one row for each state, with its `status`.
    """
    structures, inputs = with_paths(structures, reading)
    check_output(output, force=force, inputs=inputs)
    given: list[Any] = [states] if isinstance(states, str) else list(states)
    given = [given] if given and isinstance(given[0], int) else given
    level, pairs = dft.Level(functional, basis), list(dict.fromkeys(map(_parse_state, given)))
    wanted = [
        replace(structure, charge=charge, multiplicity=multiplicity, level_of_theory=str(level))
        for structure in read_structures(structures, **reading)
        for charge, multiplicity in pairs or [(structure.charge, structure.multiplicity)]
    ]
    for state in wanted:
        level.check(state)
    jobs = _jobs(wanted, share=not optimize)
    settings = {"level": level, "optimize": optimize, "stability": stability}
    checkpoints = Checkpoints(f"{output}.partial", settings)
    compute = partial(_compute, level=level, optimize=optimize, stability=stability)
    results = {
        state: _result(state, labels, record["positions"])
        for key, record in checkpoints.map(compute, jobs, label="Running DFT").items()
        for state, labels in zip(jobs[key], json.loads(record["labels"]), strict=True)
    }
    done = [results[state] for state in wanted]
    if not (kept := [structure for structure, status in done if status == "ok"]):
        message = "no state gave a usable result; check the geometries, charges and spins"
        raise InputError(None, None, message)
    with atomic_file(output, force=force, inputs=inputs) as draft:
        xyz.dump(kept, draft)
    checkpoints.clear()
    table = pd.DataFrame(
        {"name": s.name, "charge": s.charge, "multiplicity": s.multiplicity, **s.labels}
        for s, _ in done
    )
    return table.assign(status=[status for _, status in done])


def contaminated(state: Structure, s_squared: float) -> bool:
    """Whether ⟨S²⟩ is too far above S(S + 1) for the solution to stand for this state."""
    return s_squared > (1 + MAX_CONTAMINATION) * (state.multiplicity**2 - 1) / 4 + 1e-6


def _parse_state(state: str | tuple[int, int]) -> tuple[int, int]:
    try:
        charge, spin = re.split(r"[\s,:/]+", state.strip()) if isinstance(state, str) else state
        return parse_charge(charge), parse_multiplicity(spin)
    except (ValueError, TypeError):
        message = f"{state!r} is not a state; give the charge and the multiplicity, as in -1,2"
        raise InputError(None, None, message) from None


def _jobs(states: Sequence[Structure], *, share: bool) -> dict[str, list[Structure]]:
    """Group the states that can share integrals, under a key that says all that they ask for."""
    groups: dict[tuple[object, ...], list[Structure]] = {}
    for state in states:
        geometry = hashlib.sha256(state.numbers.tobytes() + state.positions.tobytes()).hexdigest()
        own = () if share else (state.charge, state.multiplicity)
        groups.setdefault((geometry, *own), []).append(state)
    return {
        f"{key[0]} {[(state.charge, state.multiplicity) for state in group]}": group
        for key, group in groups.items()
    }


def _compute(
    states: list[Structure], *, level: dft.Level, optimize: bool, stability: bool
) -> dict[str, Any]:
    first = dft.optimize(states[0], level, stability=stability) if optimize else states[0]
    if first is None:
        return {"labels": json.dumps([None] * len(states)), "positions": states[0].positions}
    states = [replace(state, positions=first.positions) for state in states]
    labels = dft.solve_states(states, level, stability=stability)
    return {"labels": json.dumps(labels), "positions": first.positions}


def _result(
    state: Structure, labels: dict[str, float] | None, positions: np.ndarray
) -> tuple[Structure, str]:
    status = "ok"
    if labels is None:
        status = "not converged"
    elif contaminated(state, labels["s_squared"]):
        status = "spin-contaminated"
    if status != "ok":
        message = "%s (charge %+d, multiplicity %d) is left out: %s"
        log.warning(message, state.name, state.charge, state.multiplicity, status)
    kept = {name: state.labels[name] for name in KEPT_LABELS if name in state.labels}
    # The calculation is not converged beyond these digits.
    computed = {name: round(value, 4) for name, value in (labels or {}).items()}
    return replace(state, positions=positions, labels=kept | computed), status
