"""The rough part of E_obs − E_calc, kriged from what the curves leave at neighbouring levels.

It holds perturbations, the approach to dissociation, and the errors that a network of measured
lines passes from level to level. Its covariance is a sum of products of a link (which levels
couple, and how strongly) and a shape in ΔJ. Their weights are learned by predicting measured
levels from their neighbours, under a Student-t loss.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.isotope.default.curves import CurveModel
from herzberg.isotope.default.masses import mass_distances
from herzberg.isotope.default.neighbours import REACH, Neighbours
from herzberg.isotope.default.zigzag import Zigzag
from herzberg.isotope.levels import Floats, Indices, Levels, Mask
from herzberg.learn.kernels import matern
from herzberg.learn.metrics import Z95
from herzberg.learn.rprop import ascend

TAILS = 4.0
#: The weights are learned on this many levels, in this many steps.
SAMPLE, STEPS = 2000, 20
#: The share of those levels that are predicted from lower J alone, as a band's far end is.
ONE_SIDED = 0.2
BATCH = 512


class Neighbourhoods(NamedTuple):
    """n levels, each in slot 0 of its row, with its neighbours in the other m − 1 slots."""

    residual: Floats  # (n, m); zero in slot 0 and in empty slots
    relation: Indices  # (n, m, m); a column of the shapes
    links: list[Floats]  # each (n, m, m)
    outlying: Floats  # (n, m); the squared distance of each neighbour from its fellows
    empty: Mask  # (n, m)


class LocalModel:
    """Kriging from a few neighbours, for levels of a measured curve."""

    def __init__(self, levels: Levels, curves: CurveModel, *, seed: int) -> None:
        self._levels, self._curves = levels, curves
        self._neighbours, self._zigzag = Neighbours(levels), Zigzag(levels, curves.residual)
        self._residual = curves.residual - self._zigzag(levels)
        self._likeness = np.exp(-4 * mass_distances(levels.family))
        self._shapes = _shapes(curves.basis.width)
        noise = pd.Series(np.log(curves.fits.noise))
        self._band_noise = np.exp(noise.groupby(curves.curves.band).transform("mean").to_numpy())
        self._learn(np.random.default_rng(seed))

    def predict(self, levels: Levels, itself: Indices | None = None) -> tuple[Floats, Floats]:
        """The rough shift of each level, and the variance of a new measurement about it.

        `itself` gives the rows of measured levels, each to be predicted without itself.
        """
        itself = np.full(len(levels), -1) if itself is None else itself
        found, curve = self._neighbours(levels, itself), self._curves.find(levels)
        mean, variance = np.empty((2, len(levels)))
        for start in range(0, len(levels), BATCH):
            rows = slice(start, start + BATCH)
            part = self._gather(levels.take(rows), curve[rows], found[rows])
            mean[rows], variance[rows] = self._krige(part)[:2]
        return mean + self._zigzag(levels), self._inflation * variance

    def _learn(self, random: np.random.Generator) -> None:
        known, curves = self._levels, self._curves
        chance = np.where(known.minor, 1.0, 0.2)
        count = min(SAMPLE, len(known))
        rows = random.choice(len(known), count, replace=False, p=chance / chance.sum())
        levels, truth = known.take(rows), self._residual[rows]
        found = self._neighbours(levels, rows)
        one_sided = random.random(count) < ONE_SIDED
        top = np.where(one_sided, levels.j - random.integers(1, 5, count), np.inf)
        own = known.isotopologue[found] == levels.isotopologue[:, None]
        found[own & (known.j[found] > top[:, None])] = -1
        part = self._gather(levels, curves.curve[rows], found)
        start = np.append(np.full(len(part.links) * len(self._shapes), -2.5), -2.0)
        # The loss is blind to scale, but noisy curves make up most of the absolute error.
        emphasis = curves.fits.noise[curves.curve[rows]] ** 0.25
        emphasis /= emphasis.mean()
        # The parent must not outweigh a few minors: its curves leave far more than theirs do.
        minors = levels.minor.sum()
        if 0 < minors < count - minors:
            emphasis[~levels.minor] *= minors / (count - minors)

        def gradient(point: Floats) -> Floats:
            self._weights = np.exp(point)
            mean, variance, u, alpha = self._krige(part)
            # With u = (1, −kriging weights), d mean = uᵀ dK α and d variance = uᵀ dK u.
            error = truth - mean
            pull = (TAILS + 1) * error / (TAILS * variance + error**2)
            v = pull[:, None] * alpha + ((pull * error - 1) / (2 * variance))[:, None] * u
            v *= emphasis[:, None]
            slope, relation = u[:, :, None] * v[:, None, :], part.relation.ravel()
            size = self._shapes.shape[1]
            sums = [np.bincount(relation, (slope * link).ravel(), size) for link in part.links]
            total = np.append(np.array(sums) @ self._shapes.T, (u * v * part.outlying).sum())
            return self._weights * total + (start - point) / 3**2

        self._weights = np.exp(ascend(gradient, start, steps=STEPS))
        mean, variance = self._krige(part)[:2]
        self._inflation = float(np.quantile((truth - mean) ** 2 / variance, 0.95)) / Z95**2

    def _gather(self, levels: Levels, curve: Indices, found: Indices) -> Neighbourhoods:
        known, curves = self._levels, self._curves
        found = -np.sort(-found, axis=1)[:, : max((found >= 0).sum(axis=1).max(), 1)]

        def slots(own: NDArray[Any], theirs: NDArray[Any]) -> NDArray[Any]:
            return np.column_stack([own, theirs[found]])

        others = np.column_stack([np.zeros(len(levels), dtype=bool), found >= 0])
        filled = others | (np.arange(others.shape[1]) == 0)
        residual = slots(np.zeros(len(levels)), self._residual) * others
        j = slots(levels.j, known.j).astype(np.intp)
        steps = np.minimum(np.abs(j[:, :, None] - j[:, None, :]), 2 * REACH)
        series = slots(levels.series, known.series)
        relation = 2 * steps + (series[:, :, None] != series[:, None, :])

        isotopologue = slots(levels.isotopologue, known.isotopologue)
        mine = isotopologue == isotopologue[:, :1]

        def fellows(values: Floats) -> Floats:
            here, there = _median(values, others & mine), _median(values, others & ~mine)
            return np.where(mine, here[:, None], there[:, None])

        both = filled[:, :, None] & filled[:, None, :]
        same = both & (isotopologue[:, :, None] == isotopologue[:, None, :])
        alike = both * self._likeness[isotopologue[:, :, None], isotopologue[:, None, :]]
        noise = same * curves.fits.noise[slots(curve, curves.curve)][:, :, None]
        links = [
            noise,
            same * fellows(residual**2)[:, :, None],
            alike * self._band_noise[curve][:, None, None],
        ]
        outlying = (residual - fellows(residual)) ** 2 * others
        return Neighbourhoods(residual, relation, links, outlying, ~filled)

    def _krige(self, part: Neighbourhoods) -> tuple[Floats, Floats, Floats, Floats]:
        """Slot 0's mean and variance, then u and α = K⁻¹ r for the gradient."""
        tables = self._weights[:-1].reshape(len(part.links), -1) @ self._shapes
        covariance = np.zeros(part.relation.shape)
        for table, link in zip(tables, part.links, strict=True):
            covariance += table.take(part.relation) * link
        diagonal = np.einsum("nii->ni", covariance)
        diagonal += self._weights[-1] * part.outlying + part.empty + 1e-9 * diagonal
        right = np.stack([covariance[:, 1:, 0], part.residual[:, 1:]], axis=2)
        solved = np.linalg.solve(covariance[:, 1:, 1:], right)
        u = np.column_stack([np.ones(len(right)), -solved[..., 0]])
        alpha = np.column_stack([np.zeros(len(right)), solved[..., 1]])
        return -(u * part.residual).sum(axis=1), (u * covariance[:, 0]).sum(axis=1), u, alpha


def _shapes(width: float) -> Floats:
    """Correlations, one row each: column 2ΔJ holds within a series, and 2ΔJ + 1 between two."""
    steps = np.repeat(np.arange(2 * REACH + 1.0), 2)
    same = np.tile([1.0, 0.0], 2 * REACH + 1)
    return np.array(
        [
            same * (steps == 0),
            same * matern(steps / 3, 1.5),
            same * matern(steps / 12, 2.5),
            same * matern(steps / 12, 0.5) * (-1) ** steps,
            matern(steps / (2 * width), 2.5),
            matern(steps / 3, 0.5),
        ]
    )


def _median(values: Floats, used: Mask) -> Floats:
    """The median of the used entries of each row; zero if there are none."""
    ordered, count = np.sort(np.where(used, values, np.inf), axis=1), used.sum(axis=1)
    rows = np.arange(len(values))
    middle = (ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2
    return np.where(count > 0, middle, 0.0)
