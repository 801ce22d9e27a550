import numpy as np
import pytest

from herzberg.learn.grouped_regression import GroupedRegression

GROUP = np.repeat([0, 1], 200)


def regression(outlier=0.0):
    random = np.random.default_rng(0)
    design = random.normal(size=(400, 4))
    targets = design @ [1.0, -2.0, 0.1, 0.0] + random.normal(0, np.where(GROUP, 0.1, 0.01))
    targets[5] += outlier
    options = {"pool": np.arange(2), "relative": np.ones(400), "trust": np.ones(400)}
    return GroupedRegression(design, targets, GROUP, free=2, scale=2.0, **options)


def test_the_posterior_is_that_of_a_gaussian_process():
    fits = regression()
    x, y, prior = fits.design[:200], fits.targets[:200], np.diag(fits.prior_variance[0])
    gain = prior @ x.T @ np.linalg.inv(x @ prior @ x.T + fits.noise[0] * np.eye(200))
    np.testing.assert_allclose(fits.posterior()[0][0], gain @ y, atol=1e-6)


def test_evidence_times_prior_is_the_posterior():
    fits = regression()
    fits.prior_mean[:, 1], fits.prior_variance[:, 1] = -1.9, 1e-5
    estimate, variance = fits.evidence(1, settled=np.zeros(2, dtype=bool))
    mean, covariance = fits.posterior()
    np.testing.assert_allclose(covariance[:, 1, 1], 1 / (1 / variance + 1e5))
    np.testing.assert_allclose(mean[:, 1], (estimate / variance - 1.9e5) * covariance[:, 1, 1])


def test_a_settled_group_is_fitted_to_what_its_nuisance_leaves():
    fits = regression()
    x, held = fits.design[:200], fits.posterior()[0][0, 2:]
    estimate, variance = fits.evidence(1, settled=np.array([True, False]))
    plain = np.linalg.lstsq(x[:, :2], fits.targets[:200] - x[:, 2:] @ held)[0]
    assert estimate[0] == pytest.approx(plain[1], rel=1e-6)
    assert variance[0] == pytest.approx(fits.noise[0] * np.linalg.inv(x[:, :2].T @ x[:, :2])[1, 1])


def test_noise_is_learned_despite_an_outlier():
    fits = regression(outlier=20.0)
    for _ in range(10):
        fits.reweigh()
    assert np.sqrt(fits.noise) == pytest.approx([0.01, 0.1], rel=0.25)
    np.testing.assert_allclose(fits.posterior()[0][0, :2], [1.0, -2.0], atol=0.003)


def test_a_copy_without_rows_leaves_the_original_alone():
    fits = regression()
    before = fits.posterior()[0]
    fewer = fits.without(np.arange(400) % 2 == 0)
    fewer.reweigh()
    assert len(fewer.targets) == 200
    assert np.array_equal(fits.posterior()[0], before)


def test_leave_one_out_equals_a_fit_without_that_row():
    fits = regression(outlier=1.0)
    fits.reweigh()
    for row in (5, 17, 300):
        mean = fits.without(np.arange(400) == row).posterior()[0]
        assert fits.leave_one_out()[row] == pytest.approx(fits.residual(mean)[row])
