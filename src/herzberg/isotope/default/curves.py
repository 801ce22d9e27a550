"""The smooth part of E_obs − E_calc: a curve in J for each band of each isotopologue."""

import numpy as np
import pandas as pd

from herzberg.isotope.default.basis import Basis
from herzberg.isotope.default.coefficient import Coefficient
from herzberg.isotope.default.kernel import Curves
from herzberg.isotope.default.labels import BandSpace
from herzberg.isotope.default.masses import ELECTRON_MASS, mass_kernels
from herzberg.isotope.default.parent_shape import ParentShape
from herzberg.isotope.levels import Floats, Indices, Levels
from herzberg.learn.grouped_regression import GroupedRegression

#: The most curves in a block, to learn and to predict: for the constant, for the terms in x and
#: x², and for all the rest.
BLOCKS = ((700, 1600), (400, 1600), (400, 1600))
LESSER_BLOCKS = (100, 400)
#: Energies are seldom printed more finely than this, in cm⁻¹.
RESOLUTION = 1e-6
SWEEPS = 2
#: Minors' curves of fewer levels than this, on average, tell little until a sweep has given them
#: priors, so the kernels are learned anew in each sweep.
SHORT = 8


class CurveModel:
    """Each coefficient of the curves is a Gaussian process over bands and isotopologues.

    They are fitted one at a time, by expectation propagation: a curve's levels give an estimate
    of the coefficient, the process turns all other curves' estimates into a prior for this one,
    and the curve is refitted under that prior.

    Args:
        levels: measured levels, sorted by isotopologue, band, series and J.

    Attributes:
        curve: the curve of each of those levels.
        seen: which isotopologues have a measured level.
        residual: what the shared columns of the basis leave of their E_obs − E_calc.
        scale: a large but ordinary |E_obs − E_calc|.
    """

    def __init__(self, levels: Levels) -> None:
        self.basis, self.space = Basis(levels), BandSpace(levels)
        self.bands = pd.Index(np.unique(levels.band))
        self._count = len(levels.family.names)
        self.seen = np.isin(np.arange(self._count), levels.isotopologue)
        self.curve, keys = pd.factorize(self._keys(levels, levels.isotopologue))
        self._index = pd.Index(keys)
        first = np.unique(self.curve, return_index=True)[1]
        self.curves = self._describe(levels.take(first), np.arange(len(first)))

        shift, shared = levels.e_obs - levels.e_calc, self.basis.shared
        # A few minor levels vanish among a parent's, which the calculation may fit far better.
        of_minors = np.median(np.abs(shift[levels.minor])) if levels.minor.any() else 0.0
        self.scale = float(max(np.quantile(np.abs(shift), 0.9), of_minors, RESOLUTION))
        self.fits = GroupedRegression(
            self.basis(levels),
            shift,
            self.curve,
            pool=self.curves.isotopologue,
            relative=_relative_noise(levels.unc, self.curve),
            trust=_first_weights(shift, self.scale),
            free=shared,
            scale=self.scale,
        )
        # The processes have mean zero, but the parent's shape is expected in full.
        self._centre = (np.arange(shared) >= self.basis.polynomial).astype(float)
        self._fit(levels)
        self._mean, self._covariance = self.fits.posterior()
        own = self._mean[self.curve, :shared]
        self.residual = shift - np.einsum("nk,nk->n", self.fits.design[:, :shared], own)
        # A line list comes in pieces, each of which asks for the same unmeasured curves.
        self._remembered = pd.Index([], dtype=np.int64), np.empty((0, 2, shared))

    def find(self, levels: Levels) -> Indices:
        """The measured curve of each level, or −1."""
        return self._index.get_indexer(self._keys(levels, levels.isotopologue))

    def predict(self, levels: Levels) -> tuple[Floats, Floats]:
        """The smooth shift of each level, and its variance.

        An unmeasured curve is the parent's curve, where there is one, plus the difference that
        the processes expect between the two.
        """
        shared, polynomial = self.basis.shared, self.basis.polynomial
        design, curve, parent = self.basis(levels), self.find(levels), self._parent(levels)
        self._shape.fill(design, levels, parent)
        mean, variance = np.zeros((2, len(levels)))
        new = curve < 0
        if new.any():
            moments = self._unmeasured(levels.take(new))
            taken = (parent[new] >= 0)[:, None, None] * (1 - self._centre)
            moments -= taken * self._process[parent[new]]
            columns = design[new, :shared]
            mean[new] = (columns * (moments[:, 0] + self._centre)).sum(axis=1)
            variance[new] = (columns**2 * np.maximum(moments[:, 1], 0.0)).sum(axis=1)
            design[new, polynomial:shared] = 0.0
        base, base_variance = self._evaluate(design, np.where(new, parent, curve))
        return mean + base, variance + base_variance

    def inherited(self, levels: Levels) -> tuple[Floats, Floats]:
        """The parent's curve at these minor levels, and its variance; NaN where it has none."""
        design, parent = self.basis(levels), self._parent(levels)
        mean, variance = self._evaluate(design, parent)
        self._shape.fill(design, levels, parent)
        mean += design[:, : self.basis.shared] @ self._centre
        return np.where(parent >= 0, mean, np.nan), np.where(parent >= 0, variance, np.nan)

    def without_curve(self) -> tuple[Floats, Floats]:
        """Each measured level's error and variance, were its curve missing."""
        return self._rehearse(self.fits.prior_mean, self.fits.prior_variance, self.basis.shared)

    def without_isotopologue(self) -> tuple[Floats, Floats]:
        """The same, were its isotopologue missing."""
        return self._rehearse(*self._without(self.curves.isotopologue), self.basis.shared)

    def without_band(self) -> tuple[Floats, Floats]:
        """The same, were its band missing everywhere, and with it the parent's shape."""
        return self._rehearse(*self._without(self.curves.band), self.basis.polynomial)

    def _without(self, groups: Indices) -> tuple[Floats, Floats]:
        mean, spread = np.array([one.without(groups) for one in self._coefficients]).swapaxes(0, 1)
        return mean.T + self._centre, spread.T

    def _rehearse(self, mean: Floats, spread: Floats, columns: int) -> tuple[Floats, Floats]:
        design = self.fits.design[:, :columns]
        excess = np.column_stack([one.excess() for one in self._coefficients[:columns]])
        spread = np.maximum(spread[:, :columns] - excess, 0.0)
        error = self.fits.targets - (design * mean[self.curve, :columns]).sum(axis=1)
        return error, (design**2 * spread[self.curve]).sum(axis=1)

    def _evaluate(self, design: Floats, curve: Indices) -> tuple[Floats, Floats]:
        """The mean and variance of a measured curve at each row of `design`; zero for curve −1."""
        shared = self.basis.shared
        mean, variance = np.zeros((2, len(curve)))
        for number, rows in pd.Series(curve).groupby(curve).indices.items():
            if number >= 0:
                columns = design[rows]
                mean[rows] = columns[:, :shared] @ self._mean[number, :shared]
                variance[rows] = ((columns @ self._covariance[number]) * columns).sum(axis=1)
        return mean, np.maximum(variance, 0.0)

    def _fit(self, levels: Levels) -> None:
        fits, shared, polynomial = self.fits, self.basis.shared, self.basis.polynomial
        parent = self._parent(levels)

        def follow_parent() -> None:
            self._shape = ParentShape(levels, self.basis, fits, self.scale)
            self._shape.fill(fits.design, levels, parent)
            fits.refresh()

        fits.prior_mean[:, :shared], fits.prior_variance[:, polynomial:shared] = self._centre, 0.25
        for step in range(7):
            if step in (3, 5):
                follow_parent()
            fits.reweigh()
        sizes = _typical_sizes(*fits.posterior())[:shared]
        sizes = np.where(self._centre, 0.3, np.clip(sizes, 1e-3 * self.scale, 3 * self.scale))
        # Breakdown moves a level by about m_e/u of its rotational isotope shift, and by less of
        # its vibrational one.
        rotation = self.basis.rotation
        breakdown = ELECTRON_MASS * self.basis.sizes(self.space.energy / 4, rotation, rotation / 10)

        masses, label = mass_kernels(levels.family), self.space.encoding.label
        blocks = [*BLOCKS, *[LESSER_BLOCKS] * (shared - len(BLOCKS))]
        self._coefficients = [Coefficient(self.curves, masses, label, size) for size in blocks]
        self._process = np.zeros((len(self._index), 2, shared))
        # The minors take the parent's bumps as they stand, so its polynomial must go with those.
        settled = (self.curves.isotopologue == 0) & levels.minor.any()
        short = levels.minor.sum() < SHORT * (self.curves.isotopologue > 0).sum()
        for sweep in range(SWEEPS):
            # The finest terms go first: they are the ones that a short curve cannot fix alone.
            for k, coefficient in reversed(list(enumerate(self._coefficients))):
                estimate, variance = fits.evidence(k, settled=settled)
                estimate -= self._centre[k]
                if sweep == 0 or short:
                    coefficient.learn(estimate, variance, size=sizes[k], breakdown=breakdown[k])
                mean, spread = coefficient.condition(estimate, variance)
                fits.prior_mean[:, k], fits.prior_variance[:, k] = mean + self._centre[k], spread
                gain = spread / (spread + variance)
                self._process[:, 0, k] = mean + gain * (estimate - mean)
                self._process[:, 1, k] = gain * variance
            fits.reweigh()
            follow_parent()

    def _unmeasured(self, levels: Levels) -> Floats:
        """The processes' mean and variance for each level's curve, shape (n, 2, shared)."""
        keys = levels.band * self._count + levels.isotopologue
        index, moments = self._remembered
        rows = np.flatnonzero(index.get_indexer(keys) < 0)
        rows = rows[np.unique(keys[rows], return_index=True)[1]]
        parts = [moments]
        for start in range(0, len(rows), 1000):
            some = rows[start : start + 1000]
            curves = self._describe(levels.take(some), np.full(len(some), -1))
            parts.append(np.array([one.predict(curves) for one in self._coefficients]).T)
        if len(rows):
            self._remembered = index, moments = index.append(pd.Index(keys[rows])), np.vstack(parts)
        return moments[index.get_indexer(keys)]

    def _describe(self, levels: Levels, number: Indices) -> Curves:
        """The curves of which `levels` holds one level each."""
        keys, first, band = np.unique(levels.band, return_index=True, return_inverse=True)
        position, height = self.space(levels.labels.iloc[first])
        known = self.bands.get_indexer(keys)
        return Curves(levels.isotopologue, band, position, height, known, number)

    def _parent(self, levels: Levels) -> Indices:
        return self._index.get_indexer(self._keys(levels, 0))

    def _keys(self, levels: Levels, isotopologue: Indices | int) -> Indices:
        return self.bands.get_indexer(levels.band) * self._count + isotopologue


def _typical_sizes(mean: Floats, covariance: Floats) -> Floats:
    """The size of each coefficient in the curves that fix it best; a short curve's is noise."""
    variance = np.einsum("gkk->gk", covariance)
    sure = variance <= np.quantile(variance, 0.4, axis=0)
    sure[:, 0] = True  # any curve fixes its constant
    return np.nanquantile(np.where(sure, np.abs(mean), np.nan), 0.75, axis=0)


def _relative_noise(unc: Floats, curve: Indices) -> Floats:
    """Stated uncertainties rank a curve's levels; their size is often far off, and is not used."""
    stated = pd.Series(unc).where((unc > 0) & np.isfinite(unc))
    ratio = (stated / stated.groupby(curve).transform("median")).fillna(1.0).to_numpy()
    return (1 + ratio**2) / 2


def _first_weights(shift: Floats, scale: float) -> Floats:
    """Distrust a level that is far from its neighbours, before it can bend the first fit."""
    median = pd.Series(shift).rolling(5, center=True, min_periods=1).median().to_numpy()
    return 1 / (1 + ((shift - median) / (0.1 * scale)) ** 2)
