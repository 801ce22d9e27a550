"""The default model: curves plus local detail, with calibrated error bars and a safe reach."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from herzberg.isotope.default.calibration import Calibration
from herzberg.isotope.default.curves import CurveModel
from herzberg.isotope.default.local import LocalModel
from herzberg.isotope.default.reach import Reach
from herzberg.isotope.default.suspects import suspects
from herzberg.isotope.default.unexplored import Unexplored
from herzberg.isotope.levels import Floats, Levels
from herzberg.isotope.model import Prediction
from herzberg.learn.threads import one_thread

BATCH = 50_000


class Hierarchy:
    """E_obs − E_calc of the parent and its minor isotopologues, modelled together."""

    source = "ML"

    @one_thread()
    def __init__(self, levels: Levels, *, seed: int) -> None:
        known = np.flatnonzero(levels.measured)
        keys = (levels.match, levels.j, levels.series, levels.band, levels.isotopologue)
        self._levels = levels = levels.take(known[np.lexsort([key[known] for key in keys])])
        self._curves = curves = CurveModel(levels)
        self._local = LocalModel(levels, curves, seed=seed)
        self._calibration = Calibration(levels, curves)
        self._reach = Reach(levels, curves, self._calibration)
        self._unexplored = Unexplored(levels, curves.basis)
        self._zero = _zero_shifts(levels, curves)

    @one_thread()
    def predict(self, levels: Levels) -> Prediction:
        shift, std = np.full((2, len(levels)), np.nan)
        reached = np.flatnonzero(self._reach.covers(levels))
        for start in range(0, len(reached), BATCH):
            rows = reached[start : start + BATCH]
            part = levels.take(rows)
            mean, deviation = self._shift(part)
            changes = self._reach.changes(part, mean, deviation)
            shift[rows] = np.where(changes, mean, np.nan)
            std[rows] = np.where(changes, deviation, np.hypot(mean, deviation))
        return Prediction.of(levels, shift, std)

    @cached_property
    @one_thread()
    def misassigned(self) -> pd.DataFrame:
        """Measured levels that the others contradict; see `suspects`."""
        return suspects(self._levels, self._curves, self._local, self._calibration)

    def _shift(self, levels: Levels) -> tuple[Floats, Floats]:
        mean, variance = self._curves.predict(levels)
        mean -= self._zero[levels.isotopologue]
        detail, spread = np.zeros((2, len(levels)))
        measured = self._curves.find(levels) >= 0
        detail[measured], spread[measured] = self._local.predict(levels.take(measured))
        mean = self._toward_parent(levels, mean, detail, variance * self._calibration.doubt(levels))
        std = self._calibration.std(levels, variance, spread)
        return mean, np.maximum(std, self._unexplored(levels))

    def _toward_parent(
        self, levels: Levels, smooth: Floats, detail: Floats, variance: Floats
    ) -> Floats:
        """Add the two parts. A minor falls back on the parent's curve where that is the surer."""
        calibration, shift = self._calibration, smooth + detail
        rows = levels.minor & ((variance > calibration.risk) | (calibration.credit < 1))
        inherited, spread = self._curves.inherited(levels.take(rows))
        rival = calibration.risk + calibration.beyond * spread
        trust = rival / np.maximum(variance[rows], rival)
        departure = trust**2 * (smooth[rows] - inherited) + detail[rows]
        blend = inherited + calibration.credit * departure
        shift[rows] = np.where(np.isnan(blend), shift[rows], blend)
        return shift


def _zero_shifts(levels: Levels, curves: CurveModel) -> Floats:
    """What the curves give each unmeasured isotopologue at its lowest level.

    Where energies count from that level, its true shift is zero, so this is an error of them all.
    """
    count, ground = len(curves.seen), np.flatnonzero((levels.e_calc == 0) & (levels.e_obs == 0))
    if not len(ground):
        return np.zeros(count)
    grounds = replace(levels.take(np.full(count, ground[0])), isotopologue=np.arange(count))
    return np.where(curves.seen, 0.0, curves.predict(grounds)[0])
