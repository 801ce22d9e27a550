"""Energy levels and potential curves that follow from predicted constants."""

from typing import Any

import numpy as np
import pandas as pd

from herzberg.chem.pairs import identify
from herzberg.chem.units import ROTATIONAL_CONSTANT, WAVENUMBERS_PER_EV
from herzberg.diatomic.prediction import predict
from herzberg.diatomic.queries import Molecules
from herzberg.learn.gaussian_process import Array
from herzberg.runtime.errors import InputError
from herzberg.runtime.keywords import keywords
from herzberg.runtime.limits import check_limit

MAX_ROWS = 20_000_000


@keywords(predict)
def levels(
    molecules: Molecules | pd.DataFrame = (), *, v_max: int = 5, n_max: int = 5, **options: Any
) -> pd.DataFrame:
    """Return `molecule, v, n, energy, energy_std` in cm⁻¹ above v = N = 0, with no fine structure.

        E = ωe v − ωexe v(v + 1) + (Be − αe (v + ½)) N(N + 1) − D N²(N + 1)²

    Levels above D0, and those past the point where E stops rising, are left out. The errors of
    the constants are taken as independent.

    Args:
        molecules: Formulas, or a table that `predict` returned.
        options: Passed to `predict`.
    """
    if min(v_max, n_max) < 0:
        raise InputError(None, None, "v_max and n_max cannot be negative")
    constants = _constants(molecules, options)
    size = len(constants) * (v_max + 1) * (n_max + 1)
    check_limit("levels", size, MAX_ROWS, remedy="lower --v-max or --n-max")
    v, n = (grid.ravel() for grid in np.indices((v_max + 1, n_max + 1)))
    x = n * (n + 1.0)
    terms = {
        "omega_e": v,
        "omega_e_xe": -v * (v + 1.0),
        "be": x,
        "alpha_e": -(v + 0.5) * x,
        "centrifugal_d": -(x**2),
    }
    values, stds = _columns(constants, *terms)
    factors = np.array(list(terms.values()))
    energy, std = values @ factors, np.sqrt(stds**2 @ factors**2)

    grid = energy.reshape(len(constants), v_max + 1, n_max + 1)
    is_bound = grid <= _limit(constants)[:, None, None]
    for axis in (1, 2):
        is_bound &= np.logical_and.accumulate(np.diff(grid, axis=axis, prepend=-np.inf) > 0, axis)
    row, level = np.nonzero(is_bound.reshape(energy.shape))
    columns = {"v": v[level], "n": n[level], "energy": energy[row, level]}
    names = constants["molecule"].to_numpy()[row]
    return pd.DataFrame({"molecule": names, **columns, "energy_std": std[row, level]})


@keywords(predict)
def morse(
    molecules: Molecules | pd.DataFrame = (), *, points: int = 60, **options: Any
) -> pd.DataFrame:
    """Return `molecule, r, energy, energy_std`: the Morse curve in Å, and cm⁻¹ above its minimum.

    V = De (1 − exp(−a (r − Re)))², with the well depth De and the `a` that gives ωe. The curve
    runs from above the dissociation limit on the inner wall to within 2% of it outside.
    """
    constants = _constants(molecules, options)
    check_limit("points", len(constants) * points, MAX_ROWS, remedy="ask for fewer")
    values, stds = (
        part.T[..., None] for part in _columns(constants, "re", "omega_e", "well_depth")
    )
    re, omega_e, depth = values[0], values[1], values[2] * WAVENUMBERS_PER_EV
    exact = constants.get("isotopologue", constants["molecule"]).fillna(constants["molecule"])
    mu = identify(exact.tolist())[["mu"]].to_numpy()
    a = omega_e * np.sqrt(mu / (4 * ROTATIONAL_CONSTANT * depth))
    inner = np.maximum(-0.75, -0.9 * a * re)
    x = inner + (4.6 - inner) * np.linspace(0, 1, points) ** 1.5
    decay = np.exp(-x)
    energy, slope = depth * (1 - decay) ** 2, 2 * depth * (1 - decay) * decay
    # The derivatives by ln Re, ln ωe and ln De; a goes as ωe/√De.
    changes = np.array([-slope * a * re, slope * x, energy - slope * x / 2])
    std = np.linalg.norm(changes * stds / values, axis=0)
    columns = {"r": re + x / a, "energy": energy, "energy_std": std}
    names = np.repeat(constants["molecule"].to_numpy(), points)
    return pd.DataFrame({"molecule": names, **{key: part.ravel() for key, part in columns.items()}})


def _constants(molecules: Molecules | pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    if not isinstance(molecules, pd.DataFrame):
        return predict(molecules, **options)
    for name in options:
        raise InputError(None, None, f"this table is predicted already; give {name} to predict")
    return molecules


def _columns(constants: pd.DataFrame, *names: str) -> tuple[Array, Array]:
    """Return some constants and their errors, each of shape (molecules, len(names))."""
    if missing := [name for name in names if name not in constants or constants[name].hasnans]:
        remedy = "ask for a ground state, of a default model that was trained on re, omega_e and d0"
        raise InputError(None, None, f"this prediction lacks {', '.join(missing)}; {remedy}")
    return constants[list(names)].to_numpy(), constants[[f"{x}_std" for x in names]].to_numpy()


def _limit(constants: pd.DataFrame) -> Array:
    """Return D0 in cm⁻¹; an excited state has none to give."""
    d0 = constants.get("d0", pd.Series(np.nan, index=constants.index))
    return d0.fillna(np.inf).to_numpy() * WAVENUMBERS_PER_EV
