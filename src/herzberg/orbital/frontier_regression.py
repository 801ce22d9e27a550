"""The default regression: which head learns which target, and how their answers combine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herzberg.chem.frontier import SPINS
from herzberg.learn.calibration import coverage_factor
from herzberg.learn.gaussian_process import Array
from herzberg.learn.soft_maximum import Bags
from herzberg.orbital import heads
from herzberg.orbital.estimates import Estimate, usual_width
from herzberg.orbital.heads import LevelHead, PropertyHead
from herzberg.orbital.representations.frontier import Parts, split

EDGES = {"homo": heads.OCCUPIED, "lumo": heads.EMPTY}
ROUNDING = 0.01  # eV; labels that differ by less agree
# Fewer held-out errors than these give a kind of difference, or of spin, no factor of its own.
_FEWEST_PAIRS, _FEWEST_SPINS = 20, 150


@dataclass(frozen=True)
class FrontierRegression:
    """Heads on the default representation.

    Attributes:
        by_spin: For "homo" or "lumo", a head that gives the edge of either spin.
        overall: The same, for labels that do not say which spin holds the edge.
        properties: A head for each other target.
        spin_factors: On the error bars of a `by_spin` head: for a closed shell, and for the α and
            the β spin of an open one.
        gap_factor: How the error of a gap compares with that of two independent errors.
        difference_factors: The same, for two energies of a molecule that differ in charge, and
            for two that differ in spin alone.
    """

    by_spin: dict[str, LevelHead]
    overall: dict[str, LevelHead]
    properties: dict[str, PropertyHead]
    usual: dict[str, float]
    spin_factors: dict[str, Array]
    gap_factor: float
    difference_factors: list[float]

    def predict(self, matrix: Array, distances: None = None) -> dict[str, Estimate]:
        parts = split(matrix)
        estimates: dict[str, Estimate] = {}
        for edge, side in EDGES.items():
            if edge in self.by_spin:
                rows = _SpinRows(parts)
                joined = self.by_spin[edge].predict(rows.bags(side))
                estimates |= _edge_estimates(edge, *rows.separate(joined, self.spin_factors[edge]))
            if edge in self.overall:
                level = self.overall[edge].predict(heads.level_bags(parts, side))
                estimates[edge] = _signed(edge, level)
        if self.properties:
            features = heads.molecule_features(parts)
            estimates |= {name: head.predict(features) for name, head in self.properties.items()}
        if EDGES.keys() <= estimates.keys():
            estimates["gap"] = estimates["lumo"].minus(estimates["homo"], self.gap_factor)
        return estimates


def fit_frontier_regression(
    matrix: Array,
    labels: Mapping[str, Array],
    targets: Iterable[str],
    groups: NDArray[np.intp],
    *,
    seed: int,
) -> FrontierRegression:
    """Fit the targets. `labels`, NaN where missing, may hold other levels that help with them."""
    parts, wanted = split(matrix), set(targets)
    if "gap" in wanted and _is_between_edges(labels):
        wanted |= EDGES.keys()
    by_spin, overall, properties, spin_factors = {}, {}, {}, {}
    held: dict[str, Estimate] = {}
    rows, missing = _SpinRows(parts), np.full(len(matrix), np.nan)
    for edge, side in EDGES.items():
        spins = [f"{edge}_{spin}" for spin in SPINS]
        both, alpha, beta = ((1 - 2 * side) * labels.get(x, missing) for x in (edge, *spins))
        alpha = np.where(rows.open, alpha, np.fmax(alpha, beta))
        beta = np.where(rows.open, beta, alpha)
        # Each spin's label says more than their maximum, so they stand in wherever they imply it.
        implied = (np.isnan(both) | (abs(np.fmax(alpha, beta) - both) < ROUNDING)).all()
        if wanted & {*spins} or (edge in wanted and implied):
            levels, molecules = rows.join(alpha, beta), rows.join(groups, groups)
            by_spin[edge], own = heads.fit_level(rows.bags(side), levels, molecules, seed=seed)
            errors, kinds = Estimate(levels - own.mean, own.std), np.arange(3)[:, None] == rows.kind
            spin_factors[edge] = np.array(_factors(errors, kinds, _FEWEST_SPINS))
            held |= _edge_estimates(edge, *rows.separate(own, spin_factors[edge]))
        if edge in wanted and not implied:
            overall[edge], own = heads.fit_level(
                heads.level_bags(parts, side), both, groups, seed=seed
            )
            held[edge] = _signed(edge, own)

    gap_factor, factors = 1.0, [1.0, 1.0]
    if EDGES.keys() <= held.keys():
        gap = held["lumo"].minus(held["homo"], 1.0)
        truth = labels.get("lumo", missing) - labels.get("homo", missing)
        gap_factor = coverage_factor(truth - gap.mean, gap.std)
        held["gap"] = Estimate(gap.mean, gap_factor * gap.std)
    for name in sorted(wanted - held.keys()):
        features = heads.molecule_features(parts)
        properties[name], held[name] = heads.fit_property(features, labels[name], groups, seed=seed)
    if "energy" in held:
        errors = Estimate(labels["energy"] - held["energy"].mean, held["energy"].std)
        factors = _difference_factors(errors, groups, parts.charge)
    usual = {name: usual_width(estimate.std) for name, estimate in held.items()}
    return FrontierRegression(
        by_spin, overall, properties, usual, spin_factors, gap_factor, factors
    )


class _SpinRows:
    """One row for each structure's α spin, and then one for the β spin of each open shell."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.open = parts, parts.unpaired > 0
        #: 0 for a closed shell, and 1 and 2 for the α and the β spin of an open one.
        self.kind = self.join(self.open.astype(int), np.full(len(self.open), 2))

    def join(self, alpha: NDArray[Any], beta: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([alpha, beta[self.open]])

    def bags(self, side: int) -> Bags:
        return Bags(*(self.join(x[:, :1], x[:, 1:]) for x in heads.level_bags(self.parts, side)))

    def separate(self, joined: Estimate, factors: Array) -> tuple[Estimate, Estimate]:
        """Each spin's estimates, with the error bars scaled by the factor of their `kind`."""
        joined = Estimate(joined.mean, factors[self.kind] * joined.std)
        alpha = np.arange(len(self.open))
        beta = np.where(self.open, len(alpha) - 1 + np.cumsum(self.open), alpha)
        return joined.take(alpha), joined.take(beta)


def _edge_estimates(edge: str, alpha: Estimate, beta: Estimate) -> dict[str, Estimate]:
    levels = alpha.where(alpha.mean >= beta.mean, beta), alpha, beta
    names = edge, *(f"{edge}_{spin}" for spin in SPINS)
    return {name: _signed(edge, level) for name, level in zip(names, levels, strict=True)}


def _signed(edge: str, level: Estimate) -> Estimate:
    return Estimate((1 - 2 * EDGES[edge]) * level.mean, level.std)


def _is_between_edges(labels: Mapping[str, Array]) -> bool:
    """Whether the gaps are LUMO − HOMO, and not, say, optical ones. Each needs both levels."""
    gap = labels["gap"]
    miss = abs(labels.get("lumo", np.nan) - labels.get("homo", np.nan) - gap)[np.isfinite(gap)]
    return bool(np.median(miss) <= 2 * ROUNDING)


def _difference_factors(errors: Estimate, groups: NDArray[np.intp], charges: Array) -> list[float]:
    """Calibrate on each state's difference from the first state of its molecule."""
    _, starts, molecule = np.unique(groups, return_index=True, return_inverse=True)
    first = starts[molecule]
    differences = errors.minus(errors.take(first), 1.0)
    usable = first != np.arange(len(groups))
    kinds = usable & (charges != charges[first]), usable & (charges == charges[first])
    return _factors(differences, kinds, _FEWEST_PAIRS)


def _factors(errors: Estimate, kinds: Iterable[NDArray[np.bool_]], fewest: int) -> list[float]:
    """The coverage factor of each kind of row, or 1 where it has too few known errors."""
    parts = (errors.where(kind) for kind in kinds)
    return [coverage_factor(*x) if np.isfinite(x.mean).sum() >= fewest else 1.0 for x in parts]
