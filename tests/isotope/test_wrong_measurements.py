"""Files that look like measured levels of a list and are not, on the synthetic example."""

import shutil

import numpy as np
import pandas as pd
import pytest

from herzberg.chem.species import parse_species
from herzberg.formats import marvel
from herzberg.isotope import correct, read_levels
from herzberg.runtime.errors import InputError

PARENT, CARBON, OXYGEN = "12C-16O", "13C-16O", "12C-18O"


@pytest.fixture
def table(examples):
    return pd.read_csv(examples / "levels.csv")


@pytest.fixture
def save(tmp_path):
    def save(name, frame, columns="J v e_obs"):
        path = tmp_path / f"{name}.txt"
        frame[columns.split()].to_csv(path, sep=" ", index=False, float_format="%.6f")
        return path

    return save


def measured(table, name):
    return table[table["isotopologue"] == name].dropna().assign(unc=1e-4)


def bare(table, name=None):
    return table[table["isotopologue"] == (name or table["isotopologue"])].drop(columns="e_obs")


@pytest.mark.parametrize("top", [12, 1000])
def test_a_partition_function_is_passed_over_in_a_folder_and_refused_by_name(
    table, save, tmp_path, caplog, top
):
    kelvin = np.arange(1, top)
    q = save("q26", pd.DataFrame({"T": kelvin, "Q": 0.362 * kelvin + 0.34}), "T Q")
    save("levels", measured(table, PARENT), "J v e_obs unc")
    levels = read_levels([bare(table, PARENT), tmp_path])
    np.testing.assert_array_equal(levels.e_obs, table["e_obs"][:414])
    assert "passed over" in caplog.text
    with pytest.raises(InputError, match=r"q26\.txt: this does not fit 12C-16O"):
        read_levels([bare(table, PARENT), q])


def test_a_file_named_for_another_isotopologue(table, save):
    path = save(OXYGEN, measured(table, CARBON))
    with pytest.raises(InputError, match="levels of 12C-18O fit 13C-16O far better"):
        read_levels([bare(table), save(PARENT, measured(table, PARENT)), path])
    with pytest.raises(InputError, match=r"fit 1[23]C-1[68]O far better"):
        read_levels([bare(table), path, save(CARBON, measured(table, OXYGEN))])
    with pytest.raises(InputError, match="from the levels already measured"):
        read_levels([table[table["isotopologue"] == OXYGEN], path])
    with pytest.raises(InputError, match="does not fit 12C-16O"):
        read_levels([bare(table, PARENT), save(PARENT, measured(table, CARBON))])


def hydride(name, error=(0.0, 0.0)):
    """A diatomic's levels, whose isotope shifts are only a few parts in a thousand."""
    ratio = np.divide(*(sum(1 / a.mass for a in parse_species(x).atoms) for x in (name, "MgH")))
    v, j = np.indices((5, 25)).reshape(2, -1)
    vibration = 1495 * ratio**0.5 * v - 30 * ratio * v * (v + 1)
    rotation = (5.8 - 0.17 * (v + 0.5)) * ratio * j * (j + 1)
    e_calc = vibration * (1 + error[0]) + rotation * (1 + error[1])
    columns = {"J": j, "v": v, "e_calc": e_calc, "e_obs": (vibration + rotation) * (1 + 2e-5)}
    return pd.DataFrame({"isotopologue": name, **columns})


@pytest.mark.parametrize("name", ["24Mg-1H", "energies"])
@pytest.mark.parametrize("other", ["25Mg-1H", "26Mg-1H"])
def test_a_lone_list_knows_a_close_isotopologue_by_its_shifts(save, name, other):
    right, wrong = hydride("24Mg-1H"), hydride(other).assign(isotopologue="24Mg-1H")
    for calculated, observed in ((right, wrong), (wrong, right)):
        with pytest.raises(InputError, match=f"those of 24Mg-1H and {other} would"):
            read_levels([bare(calculated), save(name, observed)])


@pytest.mark.parametrize("error", [(1.6e-3, 1.6e-3), (0, 3.1e-3), (1.6e-3, 0)])
def test_a_rough_calculation_is_not_taken_for_another_isotopologue(save, error):
    frame = hydride("24Mg-1H", error)
    levels = read_levels([bare(frame), save("energies", frame)])
    np.testing.assert_allclose(levels.e_obs, frame["e_obs"], atol=1e-6)


@pytest.mark.parametrize("name", ["26Mg-1H", "MARVEL-26Mg-1H-v2", "energies_26MgH"])
def test_a_file_named_for_an_isotopologue_without_a_list_is_not_used(save, name, caplog):
    frame = hydride("24Mg-1H")
    path = save(name, frame.assign(e_obs=frame["e_obs"] + 0.01))
    with pytest.raises(InputError, match="its name is not that of 24Mg-1H"):
        read_levels([bare(frame), path])
    levels = read_levels([bare(frame), path, save("24Mg-1H", frame)])
    np.testing.assert_allclose(levels.e_obs, frame["e_obs"], atol=1e-6)
    assert "left out" in caplog.text


def test_a_polyatomic_file_that_lies_to_one_side_must_name_its_isotopologue(save):
    frame = hydride("24Mg-1H", (7e-4, 7e-4)).assign(isotopologue="H2O")
    with pytest.raises(InputError, match="give --parent 1H2-16O"):
        read_levels([bare(frame), save("energies", frame)])
    assert read_levels([bare(frame), save("1H2-16O", frame)]).measured.all()
    heavy = frame.assign(e_obs=0.997 * frame["e_obs"])
    with pytest.raises(InputError, match="1H2-16O and 1H2-18O would; correct a wrong name"):
        read_levels([bare(frame), save("1H2-16O", heavy)])
    assert read_levels([bare(frame), save("energies", heavy)], parent="H2O").measured.all()


def test_hitran_shows_which_isotopologue_a_polyatomic_list_is(tmp_path):
    v, j = np.indices((3, 20)).reshape(2, -1)
    energy, lines = 2000 * v + 0.4 * j * (j + 1), []
    for code, scale in ((1, 1), (2, 0.992)):
        for at in np.flatnonzero(v):
            start = f" 2{code}{2000 * scale * v[at]:12.6f}{'':30}{scale * energy[j[at]]:10.4f}"
            lines.append(f"{start}{'':19}0 0 0 {v[at]}1{'':7}0 0 0 01{'':20}Q{j[at]:3}e")
    (tmp_path / "02.par").write_text("\n".join(lines))
    frame = pd.DataFrame({"isotopologue": "CO2", "J": j, "v3": v, "e_calc": 0.992 * energy})
    with pytest.raises(InputError, match="those of 12C-16O2 and 13C-16O2"):
        read_levels([frame, tmp_path / "02.par"])


def test_a_file_in_a_folder_is_read_once_and_a_bad_row_stops_the_run(
    table, save, tmp_path, monkeypatch
):
    path, reads, load = save("levels", measured(table, PARENT)), [], marvel.load
    monkeypatch.setattr(marvel, "load", lambda path: reads.append(path) or load(path))
    path.write_text(path.read_text() + "Levels in all: 328\n")
    for inputs in ([tmp_path], [tmp_path, path]):
        assert read_levels([bare(table, PARENT), *inputs]).measured.sum() == 328
    assert reads == [path, path]
    path.write_text(path.read_text() + "3 12.345\n")
    with pytest.raises(InputError, match="line 331"):
        read_levels([bare(table, PARENT), tmp_path])


def test_an_error_that_all_lists_share_may_be_as_large_as_an_isotope_shift(table, save):
    rough = bare(table).assign(e_calc=table["e_calc"] * 1.002)
    paths = [save(name, measured(table, name)) for name in (PARENT, CARBON, OXYGEN)]
    np.testing.assert_array_equal(read_levels([rough, *paths]).e_obs, read_levels(table).e_obs)


@pytest.mark.parametrize(
    ("energy", "after", "cause"),
    [
        ("e_calc", "e_obs", "cannot be their uncertainty"),
        ("e_obs", "e_calc", "cannot be their uncertainty"),
        ("e_obs", "e_calc - e_obs", "cannot be their uncertainty"),
        ("e_calc", "0.03 / (v + 1)", "only repeat the calculated"),  # with lifetimes
        ("0.03 / (v + 1)", "unc", "does not fit"),  # lifetimes alone
        ("e_obs / 8065.544", "unc / 8065.544", "does not fit"),  # eV
        ("e_obs * 29.9792", "unc", "does not fit"),  # GHz
        ("e_obs * 29979.2", "unc", "does not fit"),  # MHz
        ("e_obs * 1.438777", "unc", "does not fit"),  # K
        ("e_obs + 1081.59", "unc", "does not fit"),  # from the potential's minimum
        ("e_obs + 3.845", "unc", "same zero"),
        ("e_obs * 0.87", "unc", "does not fit"),  # another molecule
        ("e_obs - 1.9225 * J * (J - 1)", "unc", "does not fit"),  # R branches
    ],
)
def test_other_numbers_are_not_measured_energies(table, save, tmp_path, energy, after, cause):
    frame = measured(table, PARENT)
    save(PARENT, frame.assign(a=frame.eval(energy), b=frame.eval(after)), "J v a b")
    with pytest.raises(InputError, match=cause):
        read_levels([bare(table, PARENT), tmp_path])


def test_a_table_counts_both_energies_from_one_zero(table):
    with pytest.raises(InputError, match="same zero"):
        read_levels(table.assign(e_calc=table["e_calc"] + 1081.59)[table["e_calc"] > 0])


@pytest.mark.parametrize(("change", "cause"), [("+ 1055.7", "zero"), ("* 1.438777", "scales")])
def test_each_isotopologue_of_a_table_has_the_same_zero_and_unit(table, change, cause):
    e_obs = table["e_obs"].mask(table["isotopologue"] == OXYGEN, table.eval(f"e_obs {change}"))
    with pytest.raises(InputError, match=f"of {OXYGEN}.*{cause}"):
        read_levels(table.assign(e_obs=e_obs))


def test_calculated_energies_that_fill_the_gaps_of_e_obs_are_not_measured(table):
    filled = table.assign(e_obs=table["e_obs"].fillna(table["e_calc"]))
    np.testing.assert_array_equal(read_levels(filled).e_obs, read_levels(table).e_obs)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_measurements_with_few_decimals_are_no_copies(table, decimals):
    frame = table.dropna()
    frame = frame.assign(e_calc=frame["e_obs"] - 0.0123 * frame["v"]).round(decimals)
    assert read_levels(frame).measured.all()


def test_a_rough_diatomic_may_err_as_an_isotope_shifts(save):
    frame = hydride("24Mg-1H", (8e-4, 1.6e-3))
    path = save("24Mg-1H", frame)
    with pytest.raises(InputError, match="give --parent 24Mg-1H"):
        read_levels([bare(frame), path])
    assert read_levels([bare(frame), path], parent="MgH").measured.all()
    microwave = frame[frame["v"] == 0]
    assert read_levels([bare(frame), save("24Mg-1H", microwave)]).measured.sum() == 25
    with pytest.raises(InputError, match="give --parent 24Mg-1H"):
        read_levels([bare(frame), save("energies", microwave)])


@pytest.mark.parametrize("name", ["CO_marvel_J0-38", "marvel_28_June", "CO-MARVEL-v1.27"])
def test_a_number_in_a_name_need_not_be_a_code(table, save, name):
    path = save(name, measured(table, PARENT))
    assert read_levels([bare(table, PARENT), path]).measured.sum() == 328


@pytest.mark.parametrize("name", ["36", "36_marvel", "CO_36"])
def test_a_code_that_leads_a_name_is_one(table, save, name):
    with pytest.raises(InputError, match="its name is not that of"):
        read_levels([bare(table, PARENT), save(name, measured(table, CARBON))])


def test_notes_and_results_beside_a_list_are_passed_over(table, examples, tmp_path, caplog):
    lists = shutil.copytree(examples / "linelists", tmp_path / "lists")
    (lists / "README.txt").write_text(
        "States:\n1 0.000000 1 0\n2 3.845033 3 1\nTrans:\n2 1 7.2E-08"
    )
    both = measured(table, PARENT)[["v", "J", "e_obs", "e_calc"]]
    both.to_csv(lists / f"{PARENT}_comparison.csv", index=False)
    assert read_levels(lists).measured.sum() == table["e_obs"].count()
    assert caplog.text.count("passed over") == 2


def test_a_calculation_may_fit_many_measurements_to_the_last_digit(table):
    frame = measured(table, PARENT)
    errors = np.resize([0, 0, 0, 0.002, 0.04, 0.05, 0.06], len(frame))
    assert read_levels(frame.assign(e_calc=frame["e_obs"] - errors).round(3)).measured.all()


def test_the_index_of_a_frame_is_no_quantum_label(table):
    assert list(read_levels(table.rename_axis("row")).labels) == ["v"]


def test_the_output_may_not_hold_a_file_that_was_found_in_a_folder(table, save, examples, tmp_path):
    shutil.copytree(examples / "linelists", tmp_path / "lists")
    (tmp_path / "marvel").mkdir()
    save(f"marvel/{PARENT}", measured(table, PARENT))
    with pytest.raises(InputError, match="could overwrite the input"):
        correct(tmp_path, tmp_path / "marvel", model="ie", force=True)
