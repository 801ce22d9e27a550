import numpy as np
import pytest

from herzberg.isotope.levels import Family
from herzberg.isotope.model import Training, fit
from herzberg.isotope.networks.features import mass_features
from herzberg.isotope.splits import hold_out
from herzberg.runtime.errors import InputError

torch = pytest.importorskip("torch")


def test_appendix_a():
    masses = np.array([[12.0, 16.0, 16.0], [13.0, 16.0, 18.0]])
    table = mass_features(Family(("626", "638"), ("C", "O", "O"), masses, (), ()))
    expected = [(16 * 13 / 29 + 18 * 13 / 31) / 2, 16 * 18 / 34, 34 * 13 / 47, 16 * 13 * 18 / 47]
    assert table.loc[1, ["mu1", "mu2", "mu3", "mu_all"]].tolist() == pytest.approx(expected)
    assert table.loc[1, "mu2_ratio"] == pytest.approx(expected[1] / 8)
    assert table.loc[1, ["12C (1)", "13C (1)", "18O (2)"]].tolist() == [False, True, True]


@pytest.mark.parametrize(("name", "epochs"), [("mlp", 12), ("transfer", 30)])
def test_a_network_halves_the_error_of_ie(levels, diatomic, name, epochs):
    hidden = hold_out(levels, "random")[0]
    donor = diatomic(seed=1, bands=3) if name == "transfer" else None
    model = fit(levels.hide(hidden), name, training=Training(epochs=epochs, donor=donor))
    error, ie = (
        np.abs(one.predict(levels).energy - levels.e_obs)[hidden].mean()
        for one in (model, fit(levels, "ie"))
    )
    assert error < ie / 2


def test_a_network_is_seeded_and_keeps_to_its_range(levels):
    seen = levels.hide((levels.minor & (levels.e_calc > 9000)) | (levels.j == 7))
    state = torch.get_rng_state()
    first, second = (fit(seen, "transfer", training=Training(epochs=1)) for _ in range(2))
    assert torch.equal(state, torch.get_rng_state())
    prediction = first.predict(levels)
    assert np.array_equal(prediction.energy, second.predict(levels).energy)
    assert np.array_equal(prediction.changed, seen.minor & seen.measured & (seen.e_calc > 0))


def test_each_row_goes_through_its_own_head():
    from herzberg.isotope.networks.architectures import Gated

    network = Gated(3, [0, 0, 1], 0.0).eval()
    x, group = torch.arange(15.0).reshape(5, 3), torch.tensor([2, 0, 1, 0, 2])
    alone = torch.cat([network(x[k : k + 1], group[k : k + 1]) for k in range(5)])
    torch.testing.assert_close(network(x, group), alone)


def test_an_isotopologue_that_lags_gains_weight():
    from herzberg.isotope.networks.optimiser import adapt_weights

    weights = adapt_weights(torch.ones(2), torch.tensor([1.0, 1.0, 4.0]), torch.tensor([0, 0, 1]))
    assert weights.tolist() == pytest.approx([1.0, 1.2])


def test_refusals(levels):
    with pytest.raises(InputError, match="use the default model"):
        fit(levels.hide(levels.minor), "mlp")
    with pytest.raises(InputError, match="--device cpu"):
        fit(levels, "mlp", training=Training(device="abacus"))
    with pytest.raises(InputError, match="at least 1"):
        fit(levels, "mlp", training=Training(epochs=0))
