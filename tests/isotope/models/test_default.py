from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from herzberg.isotope.model import fit
from herzberg.isotope.reading import read_levels
from herzberg.isotope.splits import SPLITS, has_parent, hold_out


def errors(levels, hidden, model="default"):
    seen = levels.hide(hidden)
    prediction = fit(seen, model).predict(seen.take(hidden))
    return np.abs(prediction.energy - levels.e_obs[hidden]), prediction


@pytest.fixture(scope="module")
def fitted(levels):
    return fit(levels.hide(levels.labels["v"].to_numpy() == 5))


@pytest.mark.parametrize("split", SPLITS)
def test_it_beats_ie_tenfold_on_every_split(levels, split):
    hidden = hold_out(levels, split)[-1]
    error, prediction = errors(levels, hidden)
    assert error.mean() < errors(levels, hidden, "ie")[0].mean() / 10
    assert (error < 1.96 * prediction.std).mean() > 0.88


def test_error_bars_find_the_noise(diatomic):
    levels = diatomic(noise=0.01)
    error, prediction = errors(levels, hold_out(levels, "random")[0])
    assert np.median(prediction.std) == pytest.approx(0.01, rel=0.2)
    assert error.mean() < 0.009


def test_a_band_that_nobody_measured_is_corrected(levels, fitted):
    band = levels.take(levels.labels["v"].to_numpy() == 5)
    error = np.abs(fitted.predict(band).energy - band.e_obs)
    assert error.mean() < np.abs(band.e_calc - band.e_obs).mean() / 10


def test_a_list_with_only_a_parent_is_extended_in_j(diatomic):
    levels = diatomic({"12C-16O": (12.0, 15.9949)})
    hidden = levels.j > 34
    assert errors(levels, hidden)[0].mean() < errors(levels, hidden, "ps")[0].mean() / 2


def test_with_no_minor_measured_a_small_change_of_mass_gives_ie(diatomic):
    levels = diatomic(error=5.0)
    error, prediction = errors(levels, levels.minor)
    assert error.mean() == pytest.approx(errors(levels, levels.minor, "ie")[0].mean(), rel=0.03)
    assert (error < 1.96 * prediction.std).mean() > 0.9


def test_with_no_minor_measured_deuterium_is_left_alone(diatomic):
    levels = diatomic({"12C-1H": (12.0, 1.0078), "12C-2H": (12.0, 2.0141)})
    error, prediction = errors(levels, levels.minor)
    assert not prediction.changed.any()
    assert (error < 1.96 * prediction.std).mean() > 0.9


def test_far_levels_are_left_alone(diatomic, fitted):
    far = diatomic(bands=30, j_max=150)
    prediction = fitted.predict(far)
    outside = (far.j > 60) | (far.labels["v"].to_numpy() > 10)
    assert not prediction.changed[outside].any()
    assert np.array_equal(prediction.energy[outside], far.e_calc[outside])


def test_predictions_depend_on_neither_the_batch_nor_its_measurements(levels, fitted):
    whole = fitted.predict(levels)
    rows = np.random.default_rng(0).permutation(len(levels))[:50]
    part = fitted.predict(levels.hide(rows).take(rows))
    np.testing.assert_allclose(part.energy, whole.energy[rows], rtol=0, atol=1e-8)
    np.testing.assert_allclose(part.std, whole.std[rows], rtol=1e-6)
    assert len(fitted.predict(levels.take(slice(0))).energy) == 0


def test_the_order_of_rows_and_the_names_of_labels_do_not_matter(levels, fitted):
    seen = levels.hide(levels.labels["v"].to_numpy() == 5)
    family = replace(levels.family, match_labels=("n",), band_labels=("n",))
    other = replace(seen, family=family, labels=seen.labels.rename(columns={"v": "n"}))
    again = fit(other.take(np.random.default_rng(0).permutation(len(other))))
    assert np.array_equal(again.predict(other).energy, fitted.predict(seen).energy)


def test_misassigned_levels_are_found_and_do_not_spread(levels, fitted):
    wrong = np.array([100, 500, 900, 1065])
    spoiled = replace(levels, e_obs=levels.e_obs.copy())
    spoiled.e_obs[wrong] += [30.0, -0.5, 2.0, 0.1]
    hidden = levels.minor & (levels.match == levels.match[100])
    hidden[[501, 899]] = True
    model = fit(spoiled.hide(hidden))
    assert set(model.misassigned["level"]) == set(levels.take(wrong).describe())
    assert np.abs(model.predict(levels).energy - levels.e_obs)[hidden].max() < 1e-3
    assert fitted.misassigned.empty


def test_an_error_that_alternates_in_j_is_learned(diatomic):
    levels = diatomic(noise=0.01)
    levels.e_obs[:] += (levels.isotopologue == 1) * 0.3 * (-1) ** levels.j
    hidden = hold_out(levels, "random")[0] & (levels.isotopologue == 1)
    assert errors(levels, hidden)[0].mean() < 0.03


def test_fine_structure_of_the_parent_reaches_an_unmeasured_band(levels):
    bump = 0.2 * np.exp(-(((levels.j - 10 - 3 * levels.labels["v"].to_numpy()) / 3) ** 2))
    bumpy = replace(levels, e_obs=levels.e_obs + bump)
    assert errors(bumpy, hold_out(levels, "band")[0])[0].mean() < bump.mean() / 3


@pytest.mark.parametrize("count", [1, 2, 3, 7, 30])
def test_a_few_measured_levels_are_enough_to_run(levels, count):
    hidden = np.random.default_rng(count).permutation(len(levels))[count:]
    prediction = fit(levels.hide(hidden)).predict(levels)
    assert np.isfinite(prediction.std[prediction.changed]).all()
    error, before = (np.abs(e - levels.e_obs).mean() for e in (prediction.energy, levels.e_calc))
    assert error < 1.1 * before


def test_a_calculation_without_error_is_not_disturbed(levels):
    exact = replace(levels, e_obs=levels.e_calc).hide(levels.j > 30)
    assert np.abs(fit(exact).predict(exact).energy - exact.e_calc).max() < 1e-9


def test_an_asymmetric_top(tmp_path):
    rows = [
        (name, v1, v2, j, ka, kc, mass)
        for name, mass in {"1H2-16O": 16, "1H2-17O": 17, "1H2-18O": 18}.items()
        for v1, v2, j in np.ndindex(2, 3, 11)
        for ka in range(j + 1)
        for kc in {j - ka, min(j - ka + 1, j)}
    ]
    t = pd.DataFrame(rows, columns=["isotopologue", "v1", "v2", "J", "Ka", "Kc", "mass"])
    change, x = 1 - 16 / t.pop("mass"), t.J * (t.J + 1)
    t["e_calc"] = (3657 * t.v1 + 1595 * t.v2 + 12 * x + 15 * t.Ka**2 - t.Kc) * (1 - change / 30)
    t["e_obs"] = t.e_calc + 0.02 * t.v2 + 3e-4 * t.Ka**2 + change * (0.2 * t.v1 + 4e-3 * t.Ka**2)
    t.to_csv(tmp_path / "water.csv", index=False)
    levels = read_levels(tmp_path / "water.csv")
    for split in ("random", "band"):
        hidden = hold_out(levels, split)[0]
        assert errors(levels, hidden)[0].mean() < errors(levels, hidden, "ie")[0].mean() / 5


def test_real_marvel_levels(data):
    levels = read_levels(data / "isotope/exomol/BeH", measured_only=True)
    hidden = hold_out(levels, "random")[0] & has_parent(levels)
    assert errors(levels, hidden)[0].mean() < errors(levels, hidden, "ie")[0].mean() / 8
    error, prediction = errors(levels, levels.minor)
    assert error.mean() < 1.03 * np.abs(levels.e_obs - levels.e_calc)[levels.minor].mean()
    assert (error < 1.96 * prediction.std)[np.isfinite(prediction.std)].mean() > 0.9


def test_a_new_isotopologue_among_many_is_predicted_with_its_error_bars(diatomic):
    masses = {f"{c}C-{o}O": (float(c), float(o)) for c in (12, 13) for o in (16, 17, 18)}
    levels = diatomic(masses, j_max=20, noise=1e-3)
    error, prediction = errors(levels, levels.isotopologue == 4)
    assert error.mean() < 1e-3
    assert (error < 1.96 * prediction.std).mean() > 0.9
    assert np.median(prediction.std) < 3e-3


def test_an_extrapolation_less_sure_than_the_calculation_is_abandoned(diatomic):
    levels = diatomic(noise=0.01)
    steep = replace(levels, e_obs=levels.e_obs + 0.01 * np.exp((levels.j - 22) / 2) * levels.band)
    seen = steep.hide(levels.j > 32)
    prediction = fit(seen).predict(seen)
    usual = np.quantile(np.abs(seen.e_obs - seen.e_calc)[seen.measured], 0.9)
    unsure = ~seen.measured & (prediction.std > 2 * usual)
    assert unsure.any()
    assert not prediction.changed[unsure].any()


def test_minors_measured_at_low_j_alone_do_not_fall_behind_ie(diatomic):
    levels = diatomic(noise=0.002, error=5.0)
    # An error of the minors' experiments, which a polynomial would carry on to high J.
    drift = 0.05 * np.cos(levels.j / 1.2 + levels.band) * np.exp(-levels.j / 8)
    levels = replace(levels, e_obs=levels.e_obs + levels.minor * drift)
    hidden = levels.minor & (levels.j > 8)
    assert errors(levels, hidden)[0].mean() < 1.1 * errors(levels, hidden, "ie")[0].mean()


def test_real_minors_measured_at_low_j_alone_do_not_fall_behind_ie(data):
    levels = read_levels(data / "isotope/exomol/MgH", measured_only=True)
    hidden = levels.minor & levels.measured & (levels.j > 8)
    assert errors(levels, hidden)[0].mean() < 1.1 * errors(levels, hidden, "ie")[0].mean()


def test_bands_that_say_nothing_of_one_another_leave_a_new_band_alone(data):
    levels = read_levels(data / "isotope/exomol/NH", measured_only=True)
    ground = levels.labels["ElecState"].astype(str).str.startswith("X")
    hidden = levels.measured & (ground & levels.labels["v"].isin([0, 3])).to_numpy()
    error, prediction = errors(levels, hidden)
    assert not prediction.changed.any()
    assert (error < 1.96 * prediction.std).mean() > 0.9


def test_an_unmeasured_isotopologue_keeps_its_zero_of_energy(diatomic):
    levels = diatomic()
    ground = levels.e_calc == 0
    # One minor's measured levels all lie too high, but no other's ground level can move with them.
    e_obs = np.where(ground, 0.0, levels.e_obs + 0.3 * (levels.isotopologue == 1))
    hidden = levels.isotopologue == 3
    seen = replace(levels, e_obs=e_obs).hide(hidden | (ground & levels.minor))
    prediction = fit(seen).predict(seen)
    assert np.array_equal(prediction.energy[ground], np.zeros(4))
    assert np.abs(prediction.energy - e_obs)[hidden].mean() < 0.02


def test_two_misassigned_levels_in_a_row_stay_with_the_parent(levels):
    spoiled = replace(levels, e_obs=levels.e_obs.copy())
    spoiled.e_obs[[100, 101]] += 5.0
    assert errors(spoiled, levels.minor)[0].max() < 0.1


def test_error_bars_hold_where_bands_have_few_levels(data):
    levels = read_levels(data / "isotope/exomol/H2O", measured_only=True)
    error, prediction = errors(levels, hold_out(levels, "random")[0])
    assert (error < 1.96 * prediction.std).mean() > 0.85


def scattered(levels, count, seed=0):
    """Hides all but `count` levels of the minor isotopologues."""
    hidden = levels.minor & levels.measured
    hidden[np.random.default_rng(seed).choice(np.flatnonzero(hidden), count, replace=False)] = False
    return hidden


def test_a_few_minor_levels_count_beside_a_parent_that_is_fitted_well(diatomic):
    levels = diatomic(bands=12, j_max=60, noise=2e-5, error=1e-3)
    hidden = scattered(levels, 40)
    assert errors(levels, hidden)[0].mean() < errors(levels, hidden, "ie")[0].mean() / 200


def test_a_few_noisy_minor_levels_are_not_followed(data):
    levels = read_levels(data / "isotope/exomol/MgH", measured_only=True)
    masks = [scattered(levels, 50, seed) for seed in range(4)]
    ours, ie = (sum(errors(levels, m, name)[0].mean() for m in masks) for name in ("default", "ie"))
    assert ours < 1.07 * ie


def test_microwave_levels_of_the_minors_do_not_vouch_for_excited_bands(diatomic):
    levels = diatomic(noise=1e-5, error=1e-3)
    hidden = levels.minor & ((levels.labels["v"].to_numpy() > 0) | (levels.j > 6))
    error, prediction = errors(levels, hidden)
    assert (error < 1.96 * prediction.std)[levels.j[hidden] <= 6].mean() > 0.95
