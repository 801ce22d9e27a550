"""MARVEL and HITRAN files as the measured side of calculated lists."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from herzberg.chem.species import Species
from herzberg.formats import hitran, marvel
from herzberg.isotope import names
from herzberg.isotope.agreement import is_enough, lookalike, objection, relative_errors
from herzberg.isotope.assignment import MARGIN, Assignment, assign
from herzberg.isotope.rows import Kind, Rows, Shelf
from herzberg.runtime.errors import InputError

log = logging.getLogger(__name__)

T = TypeVar("T")

#: No two isotopologues have energies that differ by a smaller fraction than this.
_LEAST_SHIFT = 1e-5
#: Up to this relative error, a polyatomic's file is taken to be what its name says.
_ROUGH = 1e-3
_RENAME = "correct the file's or the list's name, or give the levels in a level table"
_PASSED_OVER = "passed over %s; if it holds measured levels, name it as an input"


@dataclass(frozen=True)
class Measured:
    """The measured levels of one isotopologue, which a MARVEL file does not name."""

    path: Path
    species: Species | None
    levels: pd.DataFrame


def is_hitran(path: Path) -> bool:
    """Tell whether a name is that of a HITRAN or HITEMP file. HAPI saves them as `.data`."""
    return path.name.lower().removesuffix(".bz2").endswith((".par", ".data"))


def load(path: Path) -> list[Measured]:
    """Read a HITRAN or a MARVEL file."""
    if is_hitran(path):
        return [Measured(path, species, levels) for species, levels in hitran.load(path).items()]
    return _checked(path, marvel.load(path))


def load_found(path: Path) -> list[Measured]:
    """Read a file that merely lies in an input folder, unless it holds no measured levels."""
    if is_hitran(path):
        return load(path)
    is_named = re.search("marvel|energ", path.name, re.I) is not None
    is_sheet = path.suffix.lower() in (".csv", ".tsv")
    # Not `12C-16O_residuals.csv`: a sheet's name says what it holds, or only of what.
    if is_sheet and not (is_named or names.is_isotopologue(path.stem)):
        if names.of_list(path.stem):
            log.warning(_PASSED_OVER, path)
        return []
    if not is_sheet and path.suffix.lower() not in (".txt", ".dat", ".marvel", ".energies"):
        return []
    try:
        levels = marvel.load(path)
    except InputError as error:
        if isinstance(error, marvel.BadRow) or (is_named and "transitions" not in error.message):
            raise
        log.log(logging.WARNING if error.line else logging.INFO, "passed over %s", error)
        return []
    # A single function of a count, such as Q(T), is far likelier than levels with J alone.
    if is_named or (len(levels) >= 10 and ("q2" in levels or levels["unc"].notna().any())):
        return _checked(path, levels)
    log.warning(_PASSED_OVER, path)
    return []


def _checked(path: Path, levels: pd.DataFrame) -> list[Measured]:
    unc = levels["unc"]
    # One negative value may stand for "unknown"; several are residuals.
    if (unc.abs() > 0.1 * levels["energy"].abs()).mean() > 0.5 or unc[unc < 0].nunique() > 1:
        cause = "the column after its energies cannot be their uncertainty"
        remedy = "keep only the quantum numbers, the measured energy and its uncertainty"
        raise InputError(path, None, f"{cause}; {remedy}")
    return [Measured(path, None, levels.assign(unc=unc.where(unc >= 0)))]


def best_species(measured: list[Measured], rows: Rows) -> Species | None:
    """Return the isotopologue whose HITRAN levels clearly fit some calculated rows best."""
    fits = {part.species: assign(part.levels, rows) for part in measured if part.species}
    return _clear_best(fits)


def join(
    measured: list[Measured], species: list[Species], shelves: list[Shelf], parent: str | None
) -> list[Shelf]:
    """Return each isotopologue's rows with its measurements. MARVEL's go before HITRAN's."""
    shelves, placed = list(shelves), []
    for part in sorted(measured, key=lambda part: part.species is not None):
        candidates = _candidates(part, species)
        if not candidates:
            continue
        fits = {index: assign(part.levels, shelves[index].get()) for index in candidates}
        index = candidates[0] if len(candidates) == 1 else _clear_best(fits)
        if index is None:
            cause = "its levels do not clearly fit one isotopologue"
            remedy = f"if they are measured energies in cm⁻¹, name it like {species[0].slug}.txt"
            raise InputError(part.path, None, f"{cause}; {remedy}")
        fit, rows = fits[index], shelves[index].get()
        fault = objection(fit, rows, is_hitran=part.species is not None)
        placed.append((part, index, fit, fault))
        if not fault:
            shelves[index] = Shelf(
                fit.applied_to(rows, Kind.HITRAN if part.species else Kind.MARVEL)
            )
    for part, index, fit, fault in placed:
        name = species[index].slug
        is_doubtful = _may_be_shifted(index, fit, shelves)
        if is_doubtful and (rival := _rival(part, index, fit, shelves)) is not None:
            cause = f"its levels of {name} fit {species[rival].slug} far better"
            raise InputError(part.path, None, f"{cause}; {_RENAME}")
        if fault:
            raise InputError(part.path, None, f"this does not fit {name}: {fault}")
        if is_doubtful:
            is_vouched = parent is not None and names.find(parent, species) == index
            _check_identity(part, fit, shelves[index].get(), species[index], measured, is_vouched)
        message = "%s: placed %d of %d levels in %s by %s and energy"
        labels = ", ".join(("J", *fit.labels))
        log.info(message, part.path.name, len(fit.rows), fit.total, name, labels)
    used, slugs = {part.path for part, *_ in placed}, ", ".join(one.slug for one in species)
    for part in (part for part in measured if part.path not in used):
        if part.species or not used:
            cause = "it has no level of" if part.species else "its name is not that of"
            raise InputError(part.path, None, f"{cause} {slugs}; leave it out, or add its list")
        log.warning("left out %s: no list is of the isotopologue in its name", part.path)
    return shelves


def _may_be_shifted(index: int, fit: Assignment, shelves: list[Shelf]) -> bool:
    """Tell whether a fit's error may be an isotope shift.

    The calculation's error can mimic one, but then the other measurements have it too.
    """
    if not is_enough(fit):
        return True
    errors = relative_errors(fit.energy, shelves[index].get().e_calc[fit.rows])
    if np.median(abs(errors)) < _LEAST_SHIFT:
        return False
    bias = np.median(errors)
    for other, shelf in enumerate(shelves):
        rows = shelf.get()
        known = rows.take(
            rows.measured & rows.known & ((rows.kind == Kind.MEASURED) | (other != index))
        )
        if len(known) > 4:
            theirs = np.median(relative_errors(known.energy, known.e_calc))
            if abs(theirs - bias) < abs(bias) / 2:
                return False
    return True


def _rival(part: Measured, index: int, fit: Assignment, shelves: list[Shelf]) -> int | None:
    """Return another list that fits far better."""
    distances = {}
    for other in set(range(len(shelves))) - {index}:
        rows = shelves[other].get()
        trial = assign(part.levels, rows)
        fault = objection(trial, rows, is_hitran=part.species is not None)
        if MARGIN * trial.distance < fit.distance and not fault:
            distances[other] = trial.distance
    return min(distances, key=lambda other: distances[other], default=None)


def _check_identity(
    part: Measured,
    fit: Assignment,
    rows: Rows,
    own: Species,
    measured: list[Measured],
    is_vouched: bool,
) -> None:
    """Refuse levels that are those of an isotopologue that no list is named for.

    The error of an unrefined surface can look the same, so the user may name the list as the
    parent. For a polyatomic with a small error, the file's name is enough.
    """
    is_named = bool(part.species or names.of_measurements(part.path.stem, own))
    if (other := lookalike(fit, rows, own, is_named=is_named)) is None:
        return
    remedy = f"correct a wrong name or, if both are of {own.slug}, give --parent {own.slug}"
    error = np.median(abs(relative_errors(fit.energy, rows.e_calc[fit.rows])))
    if part.species and (best := best_species(measured, rows)) and best != part.species:
        other, remedy = best, _RENAME
    elif is_vouched or (len(own.atoms) > 2 and is_named and error < _ROUGH):
        return
    cause = f"its levels and the list's differ as those of {own.slug} and {other.slug} would"
    raise InputError(part.path, None, f"{cause}; {remedy}")


def _candidates(part: Measured, species: list[Species]) -> list[int]:
    if part.species:
        wanted = names.sites(part.species), part.species.charge
        return [i for i, one in enumerate(species) if (names.sites(one), one.charge) == wanted]
    stem = part.path.stem
    if stated := names.of_measurements(stem, species[0]):
        with suppress(InputError):
            return [names.find(stated.slug, species)]
        # Further on in a name, two digits are more often a day or a version than a missing list.
        sure = re.sub(r"(?<=[-_. ])\d\d(?![A-Za-z\d])", "", stem)
        if stated in (names.of_list(stem), names.of_measurements(sure, species[0])):
            return []
    return list(range(len(species)))


def _clear_best(fits: dict[T, Assignment]) -> T | None:
    ranked = sorted((key for key in fits if is_enough(fits[key])), key=lambda k: fits[k].distance)
    if len(ranked) > 1 and fits[ranked[1]].distance <= MARGIN * fits[ranked[0]].distance:
        return None
    return ranked[0] if ranked else None
