import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh_tridiagonal

from herzberg import InputError, diatomic
from herzberg.chem.pairs import identify
from herzberg.chem.units import ROTATIONAL_CONSTANT, WAVENUMBERS_PER_EV
from herzberg.diatomic import literature, prediction


def test_columns_order_and_membership():
    result = diatomic.predict(["LiFr", "CaF", "40Ca-19F"])
    assert result.columns[:7].tolist() == [
        "molecule",
        "re",
        "re_std",
        "omega_e",
        "omega_e_std",
        "d0",
        "d0_std",
    ]
    assert result["molecule"].tolist() == ["LiFr", "CaF", "40Ca-19F"]
    assert result["in_training"].tolist() == [False, True, True]
    assert (result["re_lo"] < result["re"]).all()


def test_one_molecule_has_one_answer_to_the_last_bit():
    result = diatomic.predict(["NaN", "NO", "FCa", "CaF", "NNa"]).drop(columns="molecule")
    assert result.duplicated().tolist() == [False, False, False, True, True]


def test_a_surprising_known_value_is_used_with_a_warning(caplog):
    assert diatomic.predict("CaF", re=3.69, excited=True)["re"][0] == 3.69
    assert not caplog.text
    assert diatomic.predict("CaF", re=2.3)["re"][0] == 2.3
    assert "far from the ground state's" in caplog.text
    assert diatomic.predict("XeF", omega_e=225)["omega_e"][0] == 225


def test_batches_change_nothing(monkeypatch):
    names = ["LiFr", "CaF", "OH+", "NaK", "TiAu"]
    whole = diatomic.predict(names)
    monkeypatch.setattr(prediction, "BATCH", 2)
    pd.testing.assert_frame_equal(diatomic.predict(names), whole)


def test_a_known_value_means_the_same_however_it_is_written(tmp_path):
    expected = diatomic.predict("RaF", re=(2.25, 0.02))
    (tmp_path / "a.csv").write_text("molecule,Re (pm)\nRaF,225(2)\n")
    table = pd.DataFrame({"molecule": ["RaF"], "re": [2.25], "re_std": [0.02]})
    for options in ({"re": "2.25(2)"}, {"re": "2.25+-0.02"}):
        pd.testing.assert_frame_equal(diatomic.predict("RaF", **options), expected)
    for source in (tmp_path / "a.csv", table):
        pd.testing.assert_frame_equal(diatomic.predict(input=source), expected)


@pytest.mark.parametrize(
    ("molecules", "options", "message"),
    [
        ([], {}, "no molecule"),
        ("CaF", {"re": 195}, "in Å"),
        ("CaF", {"re": "about 2"}, "re cannot be"),
        ("CaF", {"omega_e": (580, -1)}, "omega_e cannot be"),
        (["CaF", "SrF"], {"re": 2.0}, "several molecules"),
        (["HCl", "DCl"], {"omega_e": 2990}, "several molecules"),
        ("CaF", {"excited": True}, "excited state"),
        ("CaF", {"re": 3.69}, "CaF: re = 3.69 Å is far from"),
        ("LiFr", {"re": 7, "model": "w4"}, "far from"),
        ("CaF", {"omega_e": 5000}, "--excited"),
        (["HCl", "DCl"], {"re": [1.27, 1.26]}, "cannot be a list"),
        ([], {"input": pd.DataFrame({"molecule": []})}, "no rows"),
        (pd.DataFrame({"molecule": ["CaF"]}), {}, "input="),
        ([np.nan], {}, "NaN"),
        ("CO++", {}, "multiply charged"),
    ],
)
def test_bad_queries(molecules, options, message):
    with pytest.raises(InputError, match=message):
        diatomic.predict(molecules, **options)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An invented table, at a loopback address in place of the paper's."""
    text = b"molecule,re,be,reference\nNaN,2.3,,First\nHCl,1.3,,Second\nDCl,1.31,1.0,Third\n"
    (tmp_path / "table.csv").write_bytes(text)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(literature, "URL", f"http://127.0.0.1:{server.server_port}/table.csv")
    monkeypatch.setattr(literature, "SHA256", hashlib.sha256(text).hexdigest())
    yield
    server.shutdown()
    server.server_close()


def test_after_fetch_measurements_stand_beside_predictions(served, cli):
    names = ["TCl", "LiFr", "NaN", "HCl+", "HCl"]
    before = diatomic.predict(names)
    assert diatomic.fetch().is_file()
    after = diatomic.predict(names)
    pd.testing.assert_frame_equal(after[before.columns], before)
    assert after["measured_molecule"].fillna("").tolist() == ["DCl", "", "NaN", "", "HCl"]
    np.testing.assert_array_equal(after["measured_re"], [1.31, np.nan, 2.3, np.nan, 1.3])
    shown = cli("diatomic", "predict", "DCl").stdout
    assert "Measured for DCl: Third" in shown
    assert "doubts the measured re, be" in shown


def test_a_download_with_the_wrong_checksum_is_not_used(served, monkeypatch):
    monkeypatch.setattr(literature, "SHA256", "0" * 64)
    with pytest.raises(InputError, match="discarded"):
        diatomic.fetch()
    assert "reference" not in diatomic.predict("HCl")


def test_the_checksum_is_that_of_the_papers_table(data):
    table = data / "diatomic/ibrahim2024/g-test-2-with-refrences.csv"
    assert hashlib.sha256(table.read_bytes()).hexdigest() == literature.SHA256


@pytest.fixture
def oscillator():
    """The constants of a Morse oscillator, with an error in ωe alone."""
    values = {"re": 2.0, "omega_e": 600.0, "omega_e_xe": 4.0, "be": 0.3, "alpha_e": 0.002}
    depth = 600**2 / 16 / WAVENUMBERS_PER_EV
    values |= {"centrifugal_d": 4e-7, "well_depth": depth, "d0": depth - 299 / WAVENUMBERS_PER_EV}
    errors = {f"{name}_std": 10.0 * (name == "omega_e") for name in values}
    return pd.DataFrame([{"molecule": "CaF", **values, **errors}])


def test_levels_follow_the_dunham_series(oscillator):
    found = diatomic.levels(oscillator, v_max=2, n_max=3).set_index(["v", "n"])
    expected = 600 * 2 - 4 * 6 + (0.3 - 0.002 * 2.5) * 12 - 4e-7 * 144
    assert found.loc[(2, 3), ["energy", "energy_std"]].tolist() == pytest.approx([expected, 20])
    assert (len(found), found["energy"][0, 0]) == (12, 0)


def test_levels_stop_at_dissociation(oscillator):
    assert diatomic.levels(oscillator, v_max=500, n_max=0)["v"].max() == 74
    assert diatomic.levels(oscillator.assign(d0=0.1), v_max=500, n_max=0)["v"].max() == 1


def test_the_morse_curve_has_the_levels_of_its_constants(oscillator):
    curve = diatomic.morse(oscillator, points=4000)
    r, step = np.linspace(curve["r"].min(), 3.0, 3000, retstep=True)
    kinetic = ROTATIONAL_CONSTANT / identify(["CaF"])["mu"][0] / step**2
    diagonal = 2 * kinetic + np.interp(r, curve["r"], curve["energy"])
    exact = eigh_tridiagonal(diagonal, np.full(2999, -kinetic), True, "i", (0, 3))
    levels = diatomic.levels(oscillator, v_max=3, n_max=0)["energy"]
    np.testing.assert_allclose(exact - exact[0], levels, atol=0.1)


@pytest.mark.parametrize("name", ["re", "omega_e", "well_depth"])
def test_the_morse_curves_error_is_its_change_with_a_constant(oscillator, name):
    step = 1e-3 * oscillator[name][0]
    curve = diatomic.morse(oscillator.assign(omega_e_std=0.0).assign(**{f"{name}_std": step}))[1:-1]
    moved = diatomic.morse(oscillator.assign(**{name: oscillator[name] + step}), points=50_000)
    change = np.abs(np.interp(curve["r"], moved["r"], moved["energy"]) - curve["energy"])
    np.testing.assert_allclose(curve["energy_std"], change, atol=0.02 * change.max())


def test_similar_molecules():
    found = diatomic.similar(["NaRb", "DCl", "ClH"], count=3)
    assert found["similarity"].between(0.5, 0.99).all()
    alkali, heavy, light = (
        part.drop(columns="molecule") for _, part in found.groupby("molecule", sort=False)
    )
    assert set(alkali["neighbour"]) <= {"NaK", "NaCs", "K2", "KRb", "LiRb"}
    assert alkali["similarity"].is_monotonic_decreasing
    assert alkali["class"].iloc[0] != light["class"].iloc[0]
    assert heavy.to_numpy().tolist() == light.to_numpy().tolist()
    assert "HCl" not in set(light["neighbour"])


def test_the_similarity_matrix_is_symmetric_with_a_unit_diagonal():
    matrix = diatomic.similarity_matrix(["CaF", "FSr", "Xe2", "LiH"]).to_numpy()
    np.testing.assert_allclose(matrix, matrix.T)
    np.testing.assert_allclose(matrix.diagonal(), 1)
    assert matrix[0, 1] > 0.8 > 0.1 > matrix[0, 2]


@pytest.mark.parametrize(
    ("columns", "name", "std"),
    [
        ({"Re (pm)": 225, "re_std": 1}, "re", 0.01),
        ({"Re": 2.25, "re_std (pm)": 1}, "re", 0.01),
        ({"we": 440, "we_std": 5}, "omega_e", 5),
    ],
)
def test_an_uncertainty_has_the_name_and_the_unit_of_its_value(columns, name, std):
    result = diatomic.predict(input=pd.DataFrame([{"molecule": "RaF", **columns}]))
    assert result[f"{name}_std"][0] == pytest.approx(std)


def test_no_prediction_is_for_an_isotope_that_does_not_exist(caplog):
    result = diatomic.predict(input=pd.DataFrame({"molecule": "MgS", "A1": [14, 24]}))
    assert result["omega_e"][0] == result["omega_e"][1]
    assert "no isotope 14Mg" in caplog.text


def test_a_morse_curve_keeps_the_isotopes_that_a_table_stated():
    constants = diatomic.predict(input=pd.DataFrame({"molecule": ["HCl"], "A1": [2]}))
    assert constants["isotopologue"].tolist() == ["2H-35Cl"]
    np.testing.assert_allclose(diatomic.morse(constants)["r"], diatomic.morse("DCl")["r"])
    with pytest.raises(InputError, match="predicted already"):
        diatomic.levels(constants, re=1.3)
