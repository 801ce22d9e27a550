"""Many small, robust Bayesian linear regressions that share one set of columns."""

import copy
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

#: Degrees of freedom of the Student-t noise.
TAILS = 4.0


class GroupedRegression:
    """y = Φ c + ε for each group of rows, with a Gaussian prior on c and Student-t noise.

    The caller sets the prior of the first `free` coefficients. The others are a nuisance: they
    have mean zero and one variance for each group, `roughness`. That and the group's `noise` are
    learned by MacKay's updates, each drawn toward the median of its pool of groups.

    Args:
        design: Φ, shape (n, k), with the rows of a group adjacent.
        targets: y, shape (n,).
        group: 0, 0, ..., g − 1: the group of each row.
        pool: the pool of each group, shape (g,).
        relative: each row's noise variance, relative to its group's.
        trust: a first weight between 0 and 1 for each row.
        free: how many leading columns have a prior of the caller's.
        scale: the size of a large but ordinary target.
    """

    def __init__(
        self,
        design: Array,
        targets: Array,
        group: NDArray[np.intp],
        *,
        pool: NDArray[np.intp],
        relative: Array,
        trust: Array,
        free: int,
        scale: float,
    ) -> None:
        self.design, self.targets, self.group = design, targets, group
        self._pool, self._relative, self._free = pool, relative, free
        self._floor = (1e-6 * scale) ** 2
        self._counts = np.bincount(group)
        shape = (len(pool), design.shape[1])
        self.prior_mean = np.zeros(shape)
        self.prior_variance = np.full(shape, (10 * scale) ** 2)
        self.noise: Array = np.full(len(pool), (0.03 * scale) ** 2)
        self.roughness: Array = self.noise.copy()
        #: The degrees of freedom that each group's fit leaves for its noise.
        self.freedom: Array = self._counts.astype(float)
        self._weights = trust
        self.refresh()

    def posterior(self) -> tuple[Array, Array]:
        """The coefficients' mean (g, k) and covariance (g, k, k)."""
        precision, moment = self._with_prior(self._gram, self._moment)
        mean = np.linalg.solve(precision, moment[..., None])[..., 0]
        return np.asarray(mean, dtype=float), np.asarray(np.linalg.inv(precision), dtype=float)

    def residual(self, mean: Array) -> Array:
        """What the coefficients `mean` leave of each row's target."""
        return self.targets - np.einsum("nk,nk->n", self.design, mean[self.group])

    def leave_one_out(self) -> Array:
        """Each row's error had it been left out, with the priors, noise and weights as they are."""
        mean, covariance = self.posterior()
        groups = zip(np.split(self.design, np.cumsum(self._counts)[:-1]), covariance, strict=True)
        spread = np.concatenate([((rows @ one) * rows).sum(axis=1) for rows, one in groups])
        return self.residual(mean) / np.maximum(1 - spread * self._precision(), 1e-12)

    def reweigh(self) -> None:
        """Update the outlier weights, the noise and the roughness once."""
        mean, covariance = self.posterior()
        squares = self.residual(mean) ** 2 / self._relative
        weights = (TAILS + 1) / (TAILS + squares / self.noise[self.group])
        determined = 1 - np.einsum("gkk->gk", covariance) / self.prior_variance
        self.freedom = np.maximum(self._counts - determined.sum(axis=1), 0.0)
        total = np.bincount(self.group, weights * squares).astype(float)
        self.noise = self._pooled(total, self.freedom)
        nuisance = slice(self._free, None)
        self.roughness = self._pooled(
            (mean[:, nuisance] ** 2).sum(axis=1), determined[:, nuisance].sum(axis=1)
        )
        self._weights = (TAILS + 1) / (TAILS + squares / self.noise[self.group])
        self.refresh()

    def evidence(self, column: int, *, settled: NDArray[np.bool_]) -> tuple[Array, Array]:
        """What each group's rows say of one coefficient: an estimate and its variance.

        The other coefficients are integrated out under their priors; this one's is not used. In
        the `settled` groups, the nuisance is instead held at its posterior mean.
        """
        gram, summed, nuisance = self._gram.copy(), self._moment.copy(), slice(self._free, None)
        precision, moment = self._with_prior(gram, summed)
        held = np.linalg.solve(precision[settled], moment[settled, :, None])[:, nuisance]
        summed[settled] -= (gram[settled, :, nuisance] @ held)[..., 0]
        gram[settled, :, nuisance] = gram[settled, nuisance, :] = 0.0

        precision, moment = self._with_prior(gram, summed)
        rest = np.arange(precision.shape[1]) != column
        coupling = gram[:, rest, column]
        solved = np.linalg.solve(precision[:, rest][:, :, rest], coupling[..., None])[..., 0]
        own = gram[:, column, column]
        information = own - (solved * coupling).sum(axis=1)
        pull = summed[:, column] - (solved * moment[:, rest]).sum(axis=1)
        # What survives the subtraction below this is rounding error.
        information = np.maximum(information, 1e-13 * own + 1e-18 / self._floor)
        return pull / information, 1 / information

    def without(self, rows: NDArray[np.bool_]) -> "GroupedRegression":
        """A copy with the same priors that lacks `rows`. Each group must keep one row."""
        other = copy.copy(self)
        for name in ("design", "targets", "group", "_relative", "_weights"):
            setattr(other, name, getattr(self, name)[~rows])
        other.prior_variance, other._counts = self.prior_variance.copy(), np.bincount(other.group)
        other.refresh()
        return other

    def refresh(self) -> None:
        """Sum the rows anew, as is needed after a change to `design`."""
        weighted = self.design * self._precision()[:, None]
        edges = np.append(0, np.cumsum(self._counts))
        self._gram = np.array([weighted[a:b].T @ self.design[a:b] for a, b in pairwise(edges)])
        self._moment = np.add.reduceat(weighted * self.targets[:, None], edges[:-1])
        self.prior_variance[:, self._free :] = self.roughness[:, None]

    def _precision(self) -> Array:
        return self._weights / self._relative / self.noise[self.group]

    def _with_prior(self, gram: Array, moment: Array) -> tuple[Array, Array]:
        precision = gram.copy()
        diagonal = np.einsum("gkk->gk", precision)
        diagonal += 1 / self.prior_variance + 1e-14 * diagonal
        return precision, moment + self.prior_mean / self.prior_variance

    def _pooled(self, squares: Array, freedom: Array) -> Array:
        """Σ squares ÷ degrees of freedom, with one more degree at the pool's median."""
        freedom = np.maximum(freedom, 1e-9)
        estimate = squares / freedom
        telling = freedom >= 0.5 * np.median(freedom)
        typical = np.full(len(squares), np.median(estimate[telling]))
        for pool in np.unique(self._pool[telling]):
            members = self._pool == pool
            typical[members] = np.median(estimate[members & telling])
        return np.maximum((typical + squares) / (1 + freedom), self._floor)
