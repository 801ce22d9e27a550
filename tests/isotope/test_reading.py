import shutil

import numpy as np
import pandas as pd
import pytest

from herzberg.chem.species import parse_species
from herzberg.isotope import correct, evaluate, names, read_levels, rows
from herzberg.runtime.errors import InputError


@pytest.fixture
def table(examples):
    return pd.read_csv(examples / "levels.csv")


@pytest.fixture
def read(tmp_path):
    def read(frame, *others, **options):
        frame.to_csv(tmp_path / "levels.csv", index=False)
        return read_levels([tmp_path / "levels.csv", *others], **options)

    return read


def polyads(names=("626", "628")):
    """Fermi pairs whose `n` labels swap in the second isotopologue, and whose `r` labels do not."""
    frames = []
    for index, name in enumerate(names):
        m, r, j = np.indices((4, 2, 9)).reshape(3, -1)
        energy = (1300 * m + 150 * r + 0.39 * j * (j + 1)) * (1 - 0.01 * index)
        labels = {"A:n": 2 * m + (r + index) % 2, "B:m": m, "B:r": r, "sym": "AB"[index] + "1"}
        numbers = {"J": j, "e_calc": energy, "e_obs": energy + 0.01 * (1 + index) * m}
        frames.append(pd.DataFrame({"isotopologue": name, **labels, "coef": 0.37, **numbers}))
    return pd.concat(frames, ignore_index=True)


def test_lists_and_tables_give_the_same_levels(examples, monkeypatch):
    monkeypatch.setattr(rows, "MOST_IN_MEMORY", 10)
    lists, table = read_levels(examples / "linelists"), read_levels(examples / "levels.csv")
    assert lists.family.names == table.family.names == ("12C-16O", "12C-18O", "13C-16O")
    assert lists.family.band_labels == ("v",)
    for name in ("j", "e_calc", "e_obs", "e_parent"):
        np.testing.assert_array_equal(getattr(lists, name), getattr(table, name))
    assert len(set(lists.match)) == 414
    assert len(set(lists.series)) == 9


def test_an_empty_vibrational_number_is_unassigned(table, read):
    levels = read(table.assign(v=table["v"].mask(table.index == 7)))
    assert len(levels) == len(table) - 1
    assert levels.labels["v"].dtype == float


def test_band_origins_need_no_j(table, read, caplog):
    origins = table[table["J"] == 0]
    np.testing.assert_array_equal(read(origins.drop(columns="J")).match, read(origins).match)
    assert "no column J" in caplog.text


def test_energies_may_count_from_dissociation(table, read):
    bound = table.assign(e_calc=table["e_calc"] - 90_000, e_obs=table["e_obs"] - 90_000)
    np.testing.assert_allclose(read(bound).e_parent + 90_000, read(table).e_parent, atol=1e-8)


def test_row_order_spellings_and_remarks_do_not_matter(table, read):
    clean = read(table)
    table["v"] = (
        table["v"].astype(str).where(table.index % 2 == 0, table["v"].astype(float).astype(str))
    )
    table["isotopologue"] = table["isotopologue"].replace({"12C-16O": "CO", "13C-16O": "36"})
    table = table.assign(id=table.index, ref=np.where(table["e_obs"].notna(), "Sm26", ""))
    messy = read(table.sample(frac=1, random_state=0))
    assert messy.family.match_labels == ("v",)
    assert sorted(zip(messy.match, messy.e_calc, strict=True)) == sorted(
        zip(clean.match, clean.e_calc, strict=True)
    )


def test_labels_that_differ_between_isotopologues_are_not_matched_on(read):
    levels = read(polyads())
    assert levels.family.names == ("12C-16O2", "16O-12C-18O")
    assert levels.family.match_labels == ("B:m", "B:r")
    np.testing.assert_allclose(levels.e_calc[levels.minor], 0.99 * levels.e_parent[levels.minor])
    assert read(polyads(), match="J, n", band="m").family.match_labels == ("A:n",)
    assert read(polyads(), match="b").family.match_labels == ("B:m", "B:r")
    with pytest.raises(InputError, match=r"only 0% .* give --match"):
        read(polyads(), match="m r sym")
    with pytest.raises(InputError, match="'w' does not name one label"):
        read(polyads(), band="w")


def test_repeated_labels_are_paired_by_energy_or_left_alone(read, caplog):
    frame = polyads().drop(columns=["A:n", "B:r"])
    minor = frame["isotopologue"] == "628"
    frame = frame.drop(frame.index[minor & (frame["B:m"] == 2) & (frame["J"] == 0)][:1])
    frame.loc[minor & (frame["B:m"] == 3) & (frame["J"] == 0), "e_calc"] = [3900.0, 3901.0]
    levels = read(frame.sample(frac=1, random_state=0))
    assert levels.minor.sum() == 72 - 4
    np.testing.assert_allclose(levels.e_calc[levels.minor], 0.99 * levels.e_parent[levels.minor])
    assert "left alone 3 levels whose labels repeat" in caplog.text


def test_wrong_labels_beside_repeated_ones_are_left_alone(read):
    frame = polyads().drop(columns="A:n")
    ground = frame.index[(frame["isotopologue"] == "628") & (frame["J"] == 0)]
    # The pair at m = 2 is unmeasured. Its lower level has the upper's labels, and the upper has
    # those of a measured level.
    frame.loc[ground[4:6], ["B:m", "B:r", "e_obs"]] = [[2, 1, np.nan], [1, 1, np.nan]]
    levels = read(frame)
    assert levels.minor.sum() == levels.measured[levels.minor].sum() == 70
    np.testing.assert_allclose(levels.e_calc[levels.minor], 0.99 * levels.e_parent[levels.minor])


def test_unassigned_levels_are_left_out(table, read):
    table["v"] = table["v"].astype(str).replace({"7": "-1", "8": "NaN"})
    assert read(table).labels["v"].max() == 6


def test_a_series_follows_one_component_through_j(read):
    v, upper, n = np.indices((2, 2, 12)).reshape(3, -1)
    j = n + 0.5 + upper
    columns = {"v": v, "N": n + 1, "J": j, "p": np.where(n % 2, "+", "-")}
    levels = read(pd.DataFrame({"isotopologue": "CN", **columns, "e_calc": 2e3 * v + n**2 + upper}))
    assert levels.family.band_labels == ("v",)
    assert pd.Series(levels.series).groupby([v, upper]).nunique().tolist() == [1] * 4
    assert len(set(levels.series)) == 4


def test_extrapolated_values_marked_as_measured_are_not_learned_from(table, read, caplog):
    shift = (table["e_obs"] - table["e_calc"])[:414].to_numpy()
    table.loc[414:827, "e_obs"] = (table["e_calc"][414:828] + shift).round(6)
    levels = read(table)
    assert np.bincount(levels.isotopologue, levels.measured).tolist() == [328, 63, 0]
    assert "13C-16O: 328 levels are marked as measured" in caplog.text


def test_the_parent_is_the_most_abundant_that_is_measured(table, read):
    assert read(table, parent="28").family.names[0] == "12C-18O"
    table.loc[:413, "e_obs"] = np.nan
    assert read(table).family.names[0] == "13C-16O"


def test_marvel_files_find_their_isotopologue_and_their_labels(table, read, tmp_path):
    paths = []
    for index, (_, part) in enumerate(table.dropna().groupby("isotopologue")):
        paths.append(tmp_path / f"energies{'abc'[index]}.txt")
        part = part.assign(unc=1e-4, count=3)[["J", "v", "e_obs", "unc", "count"]]
        part.to_csv(paths[-1], sep=" ", index=False, float_format="%.6f")
    np.testing.assert_array_equal(
        read(table.drop(columns="e_obs"), *paths).e_obs, read(table).e_obs
    )
    paths[0].write_text("".join(f"{n} 0 {9999.25 + n} 0.001\n" for n in range(200, 220)))
    with pytest.raises(InputError, match="do not clearly fit one isotopologue"):
        read(table, paths[0])


def test_near_degenerate_marvel_levels_are_placed_by_their_labels(read, tmp_path):
    v, f, j = np.indices((3, 2, 20)).reshape(3, -1)
    energy = 1000.0 * v + (j + 1) * (j + 2) + 1e-3 * f
    state = np.where(v == 2, "A(2PI)", "X(2PI)")
    frame = pd.DataFrame({"state": state, "v": v % 2, "J": j + 0.5, "ef": np.where(f, "f", "e")})
    measured = frame.assign(state=frame["state"].str[0] + "2Pi", energy=energy + 0.05 - 0.01 * f)
    measured.to_csv(tmp_path / "marvel.txt", sep="\t", index=False, header=False)
    levels = read(frame.assign(isotopologue="NO", e_calc=energy), tmp_path / "marvel.txt")
    np.testing.assert_allclose(levels.e_obs, measured["energy"], rtol=1e-12)


@pytest.mark.parametrize("name", ["HDO", "DHO", "162", "261", "1H-2H-16O", "H-O-D"])
def test_spellings_of_one_isotopologue(name):
    assert names.find(name, [parse_species(x) for x in ("H2O", "1H-2H-16O", "D2O")]) == 1


def test_isotopomers_and_ambiguous_codes():
    assert names.find("546", [parse_species(x) for x in ("14N-15N-16O", "15N-14N-16O")]) == 1
    (sulfur,) = names.parse_all(["636"], asymmetric_top=True, hint=None)
    assert sulfur.slug == "33S-16O2"
    with pytest.raises(InputError, match="exactly one molecule"):
        names.parse_all(["19"], asymmetric_top=False, hint=None)


def test_inputs_that_do_not_belong_together_are_refused(examples, table, read, tmp_path):
    folder = shutil.copytree(examples / "linelists", tmp_path / "lists")
    states = folder / "13C-16O__Synthetic.states"
    for inputs, cause in (
        (tmp_path / "absent", "no such file"),
        (folder / "13C-16O__Synthetic.def", "no calculated levels"),
        ([folder, examples / "levels.csv"], "not both"),
        ([states, folder / "12C-16O__Synthetic.trans"], "no .states file of that name"),
        ([folder, shutil.copy(states, tmp_path / "14N-16O__X.states")], "different molecules"),
        ([states, shutil.copy(states, tmp_path / "13C-16O__X.states")], "same isotopologue"),
        (shutil.copy(states, tmp_path / "run7.states"), "rename it like"),
    ):
        with pytest.raises(InputError, match=cause):
            read_levels(inputs)
    assert read_levels(tmp_path / "run7.states", parent="13CO").family.names == ("13C-16O",)
    table.loc[500, "isotopologue"] = "co"
    with pytest.raises(InputError, match=r"line 502: 'co' is not a formula"):
        read(table)


def test_real_lists(data, caplog):
    folder = data / "isotope"
    dozen = read_levels(folder / "exomol/CO2")
    assert dozen.family.band_labels == tuple(f"AFGL:{x}" for x in ("m1", "m2", "l2", "m3", "r"))
    heaviest = dozen.take(dozen.isotopologue == dozen.family.names.index("13C-18O2"))
    assert heaviest.e_calc.round().tolist() == [0, 1220, 1319]  # the rest are labelled wrongly
    assert "labels repeat within one J" in caplog.text
    trap = read_levels(folder / "exomol/NH")
    assert trap.measured.sum() == 1154
    assert not trap.measured[trap.minor].any()
    duo = read_levels([folder / "duo", folder / "hitran/05_hit12.par"])
    assert duo.family.names == ("12C-16O",)
    assert duo.measured.sum() == 347
    assert (
        read_levels([folder / "exomol/CO", folder / "hitran/05_hit12.par"]).measured.sum() == 1777
    )
    for name in ("AlH", "BeH", "H2O", "MgH", "TiO"):
        assert read_levels(folder / "exomol" / name).family.band_labels


def test_marvel_energies_saved_with_commas(table, read, tmp_path):
    paths = []
    for name, part in table.dropna().groupby("isotopologue"):
        paths.append(tmp_path / f"{name}_marvel.csv")
        part = part.assign(unc=1e-4, count=3)[["J", "v", "e_obs", "unc", "count"]]
        part.to_csv(paths[-1], index=False, float_format="%.6f")
    found = read(table.drop(columns="e_obs"), *paths)
    np.testing.assert_array_equal(found.e_obs, read(table).e_obs)


def test_a_dataframe_is_a_level_table(examples, table, tmp_path):
    path, options = examples / "levels.csv", {"model": "ie"}
    np.testing.assert_array_equal(read_levels(table).e_obs, read_levels(path).e_obs)
    pd.testing.assert_frame_equal(evaluate(table, **options), evaluate(path, **options))
    halves = [table[:500], table[500:]]
    pd.testing.assert_frame_equal(
        correct(halves, tmp_path / "a.csv", **options).table,
        correct(path, tmp_path / "b.csv", **options).table,
    )
    with pytest.raises(InputError, match="DataFrame: there is no column 'isotopologue'"):
        read_levels(table.drop(columns="isotopologue"))


@pytest.mark.parametrize(
    ("stem", "slug"),
    [
        ("12C16O", "12C-16O"),
        ("13C16O2_ames", "13C-16O2"),
        ("CO_13C16O", "13C-16O"),
        ("duo-25MgH.v2", "25Mg-1H"),
        ("12C-16O_2-HITS", "12C-16O"),
        ("H-12C-15N", "1H-12C-15N"),
        ("CO2_636", "13C-16O2"),
        ("CO_2", None),
        ("MgH_25", None),
        ("TiO46", None),
        ("2H2O", "2H2-16O"),
        ("16O-1H_m__x", "16O-1H_m"),
        ("12C-1H_p_duo", "12C-1H_p"),
        ("cis-31P2-1H2__OY-Cis", "31P2-1H2"),
    ],
)
def test_the_isotopologue_in_the_name_of_a_list(stem, slug):
    assert getattr(names.of_list(stem), "slug", None) == slug


def test_a_bare_formula_or_a_date_names_no_isotopologue_of_a_marvel_file():
    assert names.of_measurements("TiO_energies", parse_species("46Ti-16O")) is None
    assert names.of_measurements("marvel_2026-01-28", parse_species("CO")) is None
    assert names.of_measurements("TiD_energies", parse_species("TiH")).slug == "48Ti-2H"


def test_two_tables_may_head_a_label_in_different_case(table):
    levels = read_levels([table[:414], table[414:].rename(columns={"v": "V"})])
    np.testing.assert_array_equal(levels.e_parent, read_levels(table).e_parent)
    with pytest.raises(InputError, match="no measured level is told from the others by J;"):
        read_levels([table[:414], table[414:].rename(columns={"v": "nu"})])


def test_lists_named_by_afgl_code_take_their_molecule_from_the_parent(examples, tmp_path):
    for slug, code in (("12C-16O", "26"), ("13C-16O", "duo_36")):
        shutil.copy(examples / f"linelists/{slug}__Synthetic.states", tmp_path / f"{code}.states")
    assert read_levels(tmp_path, parent="CO").family.names == ("12C-16O", "13C-16O")
