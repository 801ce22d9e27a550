"""Factors that make the curves' variances hold where a curve is extended or missing.

Errors there have heavier tails than the fit assumes. Most factors come from a rehearsal on the
training levels, and put 95% of its errors within 1.96 standard deviations.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtrit

from herzberg.isotope.default.curves import CurveModel
from herzberg.isotope.default.labels import Encoding
from herzberg.isotope.levels import Floats, Indices, Levels, Mask
from herzberg.learn.metrics import Z95

#: A rehearsal is too easy: the kernels and the bands' factors have seen what is left out.
OPTIMISM = 2.0
#: With fewer measured than this, leaving one out says little about the next, which gets UNTESTED.
FEWEST_ISOTOPOLOGUES, UNTESTED = 5, 3.0
#: An isotopologue that nobody has measured is rarer than the others, and its lines are weaker.
RARER = 2.0
#: Past the range of the measured band labels. A potential is fitted to the measured bands, so its
#: errors change their trend where those end.
PAST_LABELS = 16.0
#: Past the band labels of the minor isotopologues, where the effect of mass was never seen.
PAST_MINORS = 4.0
#: For the local detail past the ends of a curve, where lines are weakest.
PAST_ENDS = 3.0
#: The degrees of freedom that a curve's noise gains from the other curves.
BORROWED = 1.5
#: So few measured levels say little of their own scatter, and double every variance.
FEW = 6
#: A rehearsal succeeds if its error is under this share of its rival's.
SUCCESS = 0.8


class Calibration:
    """Rehearses on the measured levels, then widens the variances of others.

    Attributes:
        missing: the factor for an unmeasured curve.
        beyond: the factor past the ends of a measured one.
        risk: the variance that a minor risks by taking over the parent's curve; NaN if no band
            is measured in both.
        credit: the share to keep of a minor's departure from the parent's curve.
        predicts_bands: for the parent and for the minors, whether bands that were left out of
            every isotopologue came out better than the calculation.
    """

    def __init__(self, levels: Levels, curves: CurveModel) -> None:
        self._curves, self._few = curves, 1 + (FEW / len(levels)) ** 2
        self._ends = pd.Series(levels.j).groupby(curves.curve).agg(["min", "max"]).to_numpy()
        labels = levels.labels[list(levels.family.band_labels)]
        self._minors = Encoding(labels[levels.minor]) if levels.minor.any() else None
        # A curve's noise is an estimate, so its errors follow Student's t.
        self._student = (stdtrit(curves.fits.freedom + BORROWED, 0.975) / Z95) ** 2
        self._roughness, of_others = _roughness(curves)

        rows = levels.minor if levels.minor.any() else ~levels.minor
        error, variance = curves.without_curve()
        self.missing = _factor(error[rows], (variance + of_others)[rows])
        self.beyond = _factor(*_without_top(levels, curves, rows))

        as_parent = np.where(
            levels.minor, curves.fits.targets - curves.inherited(levels)[0], np.nan
        )
        self.risk = float(pd.Series(as_parent**2).quantile(0.9))
        self.credit = _credit(curves.fits.leave_one_out(), as_parent, curves.scale)
        self._doubt = 0.0 if _beats(error, as_parent, curves.scale) else 1.0

        self._stranger = UNTESTED if levels.minor.any() else 1.0
        if FEWEST_ISOTOPOLOGUES <= curves.seen.sum() < len(curves.seen):
            error, variance = curves.without_isotopologue()
            self._stranger = _factor(error[rows], (variance + of_others)[rows], least=0.1)

        error, variance = curves.without_band()
        self._new_band = _factor(error, variance + self._roughness[-1])
        shift = curves.fits.targets
        self.predicts_bands = np.array(
            [_beats(error[k], shift[k], curves.scale) for k in (~levels.minor, rows)]
        )

    def doubt(self, levels: Levels) -> Floats:
        """The factor on a curve's variance when it is weighed against the parent's curve.

        It is zero for an unmeasured curve if the rehearsal of those beat the parent's.
        """
        curve = self._curves.find(levels)
        return np.where(curve < 0, self._doubt, self._extended(levels, curve, self.beyond))

    def std(self, levels: Levels, smooth: Floats, local: Floats) -> Floats:
        """The error bars, from the variances of the curves and of the local detail."""
        curves, curve = self._curves, self._curves.find(levels)
        seen = curves.seen[levels.isotopologue]
        new_band = curves.bands.get_indexer(levels.band) < 0
        least = np.where(new_band, self._new_band, 0.0)
        absent = np.maximum(np.where(seen, self.missing, self._stranger), least)
        variance = smooth * np.where(curve < 0, absent, self._extended(levels, curve, self.beyond))
        # An unmeasured curve has no local detail, but will be about as rough as its band.
        rough = self.roughness(levels) * np.maximum(self.missing, least)
        variance += (curve < 0) * rough * np.where(seen, 1.0, RARER)
        variance[~curves.space.encoding.reaches(levels.labels, 0.0)] *= PAST_LABELS
        if self._minors is not None:
            past = levels.minor & seen & ~self._minors.reaches(levels.labels, 0.0)
            variance[past] *= PAST_MINORS
        # Where bands say nothing of one another, a new one may be as wrong as any.
        blind = new_band & ~self.predicts_bands[levels.minor.astype(int)]
        variance[blind] = np.maximum(variance[blind], (curves.scale / Z95) ** 2)
        variance += local * self._extended(levels, curve, PAST_ENDS)
        return np.sqrt(variance * np.where(curve >= 0, self._student[curve], 1.0) * self._few)

    def roughness(self, levels: Levels) -> Floats:
        """The variance that the smooth part leaves, on average, in each level's band."""
        return self._roughness[self._curves.bands.get_indexer(levels.band)]

    def _extended(self, levels: Levels, curve: Indices, factor: float) -> Floats:
        """`factor` past the ends of each level's measured curve, and 1 within them."""
        low, high = self._ends[curve].T
        return np.where((levels.j < low) | (levels.j > high), factor, 1.0)


def _roughness(curves: CurveModel) -> tuple[Floats, Floats]:
    """That of each band, then of all; and for each measured level, of its band's other curves."""
    size = pd.Series(np.log(curves.fits.noise + curves.fits.roughness))
    bands = size.groupby(curves.curves.band)
    others = (bands.transform("sum") - size) / (bands.transform("size") - 1).replace(0, np.nan)
    of_others = others.fillna(size.mean()).to_numpy()[curves.curve]
    return np.exp(np.append(bands.mean(), size.mean())), np.exp(of_others)


def _without_top(levels: Levels, curves: CurveModel, rows: Mask) -> tuple[Floats, Floats]:
    """The errors and variances of those `rows` that are in the top fifth of their curve's J."""
    rank = pd.Series(levels.j).groupby(curves.curve).rank(pct=True, method="min").to_numpy()
    top = rows & (rank > 0.8) & (np.bincount(curves.curve)[curves.curve] > 4)
    shorter = curves.fits.without(top)
    for _ in range(2):
        shorter.reweigh()
    mean, covariance = shorter.posterior()
    some = np.flatnonzero(top)[:: 1 + top.sum() // 5000]
    design, curve = curves.fits.design[some], curves.curve[some]
    variance = np.einsum("ni,nij,nj->n", design, covariance[curve], design)
    error = curves.fits.targets[some] - (design * mean[curve]).sum(axis=1)
    return error, variance + shorter.noise[curve]


def _beats(error: Floats, rival: Floats, scale: float) -> bool:
    """Whether errors are clearly smaller than a rival's, where it has any. No outlier decides."""
    ours, theirs = np.minimum(np.abs([error, rival]), 3 * scale)[:, ~np.isnan(rival)].sum(axis=1)
    return bool(ours < SUCCESS * theirs)


def _credit(error: Floats, rival: Floats, scale: float) -> float:
    """The weight to give predictions beside a rival's, from the errors of both.

    It is the posterior mean for Laplace errors of unknown size, so few errors give about a half.
    """
    both = ~np.isnan(rival)
    weights = np.linspace(0, 1, 21)
    blends = np.outer(weights, error[both]) + np.outer(1 - weights, rival[both])
    sums = np.minimum(np.abs(blends), 3 * scale).sum(axis=1) + np.finfo(float).tiny
    return round(float(weights @ softmax(-both.sum() * np.log(sums))), 2) if both.any() else 1.0


def _factor(error: Floats, variance: Floats, *, least: float = 1.0) -> float:
    found = float(np.quantile(error**2 / variance, 0.95)) / Z95**2 if len(error) else 1.0
    return OPTIMISM * max(found, least)
