import pandas as pd
import pytest

from herzberg import InputError, diatomic
from herzberg.formats import barklem, constants


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding=encoding)
        return diatomic.read(path)

    return write_and_load


def test_a_table_as_typed_equals_the_clean_one(load):
    clean = load("molecule,re,omega_e,d0\nNaN,2.3,400,1\nNO,1.15,1900,\n")
    typed = "My notes\n\nMOLECULE;r_e / pm;we;D0 (kJ/mol)\nNNa;230,0(4);400;96,48533212\n;;;\n"
    typed = load(typed + "ON;115,0;1900;–\n", "utf-16")
    columns = ["z1", "z2", "mu", "re", "omega_e", "d0"]
    pd.testing.assert_frame_equal(typed[columns], clean[columns])
    assert clean["z2"].tolist() == [11, 8]


def test_bracketed_values_are_not_measurements(load):
    rows = load("molecule,re,omega_e\nLiF,[1.5],900\nLiCl,2.0,(600)\n")
    assert rows[["re", "omega_e"]].isna().to_numpy().tolist() == [[True, False], [False, True]]


def test_isotopes_come_from_the_name_the_mass_columns_or_the_reduced_mass(load):
    rows = load(
        "molecule,A1,A2,reduced mass,re\n"
        "ClH,37,2,,1.3\n"  # mass numbers, in the order of the name
        "ClH,35.453,1.008,,1.3\n"  # average masses
        "ClH,36.966,,,1.3\n"
        "LiH,,,0.8632,1.6\n"
        "LiH,,,0.875,1.6\n"
        "H'2,,,,0.7\n"
    )
    expected = [[2, 37], [1, 35], [1, 37], [1, 6], [1, 7], [2, 2]]
    assert rows[["a1", "a2"]].to_numpy().tolist() == expected


def test_excited_states_are_told_by_term_energy_or_label(load):
    rows = load(
        "molecule,state,Te,re,d0\nLiF,X,0,1.5,6\nLiF,A,9000,1.9,6\nLiF,X 2,,1.6,\n"
        "LiCl,1Σ+,,2.0,5\nLiCl,a 3Π,,2.4,\nLiBr,ground,,2.2,4\n"
    )
    assert rows["excited"].tolist() == [False, True, True, False, True, False]
    assert rows["d0"].count() == 3


def test_beside_an_x_state_any_other_label_is_excited(load):
    rows = load("molecule,state,re\nNaK,X1Σ+,3.5\nNaK,(2)1Σ+,4.2\nNaK,,3.5\nLiK,1Σ+,3.3\n")
    assert rows["excited"].tolist() == [False, True, False, False]


def test_a_dash_is_no_state_and_references_are_joined(load):
    rows = load("molecule state re Ref. we Ref.\nNaK X 3.5 A 124 B\nNaK - 3.5 A - -\n")
    assert rows[["excited", "reference"]].to_numpy().tolist() == [[False, "A; B"], [False, "A"]]


def test_other_columns_are_no_obstacle_and_are_named(load, caplog):
    rows = load("molecule,μ (D),r0,we,weye,notes\nLiF,6.3,1.57,910,0.1,new\n")
    assert rows[["re", "stated_mu"]].isna().all(axis=None)
    assert "no column is named re or d0; not read: 'r0', 'weye'\n" in caplog.text


def test_a_unit_in_the_header_is_believed(load):
    assert load("molecule,re (Å)\nLiF,2.96\n")["re"][0] == 2.96


def test_de_is_read_by_its_unit_and_size(load):
    assert load("molecule,De (10^-7 cm-1)\nLiF,110\n")["centrifugal_d"][0] == pytest.approx(1.1e-5)
    rows = load("molecule,we,De (eV)\nLiF,806.5544,6\n")
    assert rows["d0"][0] == pytest.approx(5.95)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("molecule,re\nLiF,1.5\nco,1.1\n", "line 3.*CO or Co"),
        ("molecule,re\nH2O,1.0\n", "line 2.*3 atoms"),
        ("molecule,re\nLiF,156\n", r"line 2.*Re \(pm\)"),
        ("molecule,d0\nLiF,-1\n", "line 2.*fits no molecule"),
        ("molecule,De\nLiF,6\n", "ambiguous"),
        ("molecule,charge,re\nOH+,-1,1.0\n", "line 2.*charge"),
        ("molecule,A1,re\nOH,-4,1.0\n", "line 2.*mass number"),
        ("molecule,re,omgea_e\nLiF,1.5,900\n", "'omgea_e'.*close to omega_e"),
        ("molecule,re,Disociation energy (eV)\nLiF,1.5,6\n", "close to d0"),
        ("molecule,re\nLiF,2.96\nRaF,4.25\n", r"'re \(bohr\)', or else 're \(Å\)'"),
        ("molecule,D0\nLiF,0.22\nCO,0.41\n", "in hartree"),
        ("molecule,D0\nAr2,1.0\nXe2,2.2\n", "in kJ/mol"),
        ("molecule,we\nLiF,113\nCO,269\n", "in meV"),
        ("molecule,re,Be\nLiF,1.56,40.3\n", "in GHz"),
        ("molecule,re,10⁶ Dₑ\nLiF,1.5,11\n", "power of ten"),
        ("molecule,re,alpha_e x 10^3\nLiF,1.5,20\n", "power of ten"),
        ("molecule,state,re\nLiF,X,1.5\n,A,1.9\n", "line 3.*names no molecule"),
        ("molecule,re (eV)\nLiF,1.5\n", "cannot convert"),
    ],
)
def test_bad_tables_name_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def _state(label, cells, estimated=()):
    sources = ["EST" if place in estimated else "HH" for place in range(10)]
    return f"{label:>40}{'':35}" + "".join(f"{x:>15}" for x in cells) + " " + " ".join(sources)


@pytest.fixture
def folder(tmp_path):
    """Invented values in the layout of Barklem and Collet."""
    (tmp_path / "table2").mkdir()
    energies = ["LiC Li C 3.0 . 3.1 . . . 3.1 .", "LiC+ Li+ C . . 1.0 . 1.2 . 1.2 ."]
    (tmp_path / "table1.dat").write_text("\n" * 4 + "\n".join(energies))
    files = {
        "LiC": [
            _state("A", ["(9000)", "[500]", "2.3.", ".", "1.0", ".", ".", ".", ".", "2.1"], [4]),
            _state("X", ["40", "700.5Q", "5", ".", "1.1", ".", ".", "1E-5", ".", "1.9"]),
            _state("X", ["0", "650", *"........"], [1]),
        ],
        "LiC+": [_state("X", ["0", "700.5", *".......", "1.9"])],
    }
    for name, states in files.items():
        (tmp_path / "table2" / f"{name}.dat").write_text("\n" * 4 + "\n".join([*states, "END\n"]))
    return tmp_path


def test_barklem_keeps_only_measurements(folder):
    rows = barklem.load(folder)
    # The ion is gone: its constants are its neutral's, and its D0 is theory.
    assert rows["molecule"].tolist() == ["LiC", "LiC"]
    excited, ground = (row for _, row in rows.iterrows())
    assert excited[["excited", "re"]].tolist() == [True, 2.1]
    assert excited[["omega_e", "omega_e_xe", "be", "d0"]].isna().all()
    assert ground[["excited", "omega_e", "re", "d0"]].tolist() == [False, 700.5, 1.9, 3.1]


def test_a_truncated_barklem_file_is_refused(folder):
    path = folder / "table2" / "LiC.dat"
    path.write_text(path.read_text()[:-200])
    with pytest.raises(InputError, match=r"LiC\.dat.*END"):
        barklem.load(folder)


def test_published_tables_load_as_they_are(data):
    names = ("g-test-2.csv", "g-test-2-with-refrences.csv", "data.csv")
    plain, twin, states = (diatomic.read(data / "diatomic/ibrahim2024" / name) for name in names)
    pd.testing.assert_frame_equal(plain[list(constants.CONSTANTS)], twin[list(constants.CONSTANTS)])
    assert (len(plain), plain["excited"].sum(), len(states)) == (349, 0, 1144)
    assert twin["reference"].str.contains("Herzberg").sum() > 200
    assert states["excited"].sum() > 700
    rows = barklem.load(data / "diatomic/barklem2016")
    assert (rows[~rows["excited"]]["charge"] != 0).sum() == 44


def test_an_isotopologue_column_says_more_than_the_formula(load):
    rows = load("molecule,isotopologue,we\nHCl,2H-35Cl,2145.2\nHCl,,2990.9\n")
    assert rows["mu"].tolist() == pytest.approx([1.904, 0.980], abs=1e-3)
    assert load("isotopologue,we\nH'Cl,2145.2\n")["mu"][0] == rows["mu"][0]
    assert load("molecule,isotopologue,we\nOH+,16O-2H,2272\n")["charge"][0] == 1
    with pytest.raises(InputError, match="no isotopologue of CO"):
        load("molecule,isotopologue,we\nCO,12C-14N,2068\n")


@pytest.mark.parametrize(("header", "value"), [("D0 (MHz)", 15.8), ("D0", 5.3e-4)])
def test_a_centrifugal_d0_is_no_dissociation_energy(load, header, value):
    with pytest.raises(InputError, match="centrifugal"):
        load(f"molecule,Re,{header}\nHCl,1.2746,{value}\n")
    assert load("molecule,D0\nAr2,0.0105\n")["d0"][0] == 0.0105


@pytest.mark.parametrize(
    ("column", "ground", "excited"),
    [("Te", "(0)", "(16000)"), ("Te", "", "~16000"), ("excited", "False", "True")],
)
def test_an_excited_state_without_a_measured_te_is_no_ground_state(load, column, ground, excited):
    rows = load(f"molecule,{column},re\nSrF,{ground},2.08\nCaF,{excited},1.95\n")
    assert rows["excited"].tolist() == [False, True]


def test_points_beside_decimal_commas_may_be_thousands(load):
    with pytest.raises(InputError, match="decimals or thousands"):
        load("molecule;Re;we\nHCl;1,275;2.991\nCO;1,128;2.170\n")


@pytest.mark.parametrize(
    ("text", "excited"),
    [
        ("state,Te,re\nCO,X,0,1.128\nCO,X,,1.129\nCO,X2,,1.13", [False, False, True]),
        ("state,re\nCO,S0,1.128\nNO,G.S.,1.15\nN2,gs,1.1\nO2,G,1.4", [False] * 3 + [True]),
        ("term,re\nCO,X1Σ+,1.128\nCO,A1Π,1.235", [False, True]),
        ("T0,re\nCO,0,1.128\nCO,64748,1.235", [False, True]),
        ("T0,re\nCO,1081.6,1.128\nN2,1175.8,1.098", [False, False]),
        ("Te,T0,re\nCO,0,0,1.128\nCO,65076,64748,1.235", [False, True]),
        ("state,re\nNO,2Π1/2,1.1508\nNO,2Π3/2,1.1509", [False, False]),
    ],
)
def test_other_ways_to_mark_the_ground_state(load, text, excited):
    assert load(f"molecule,{text}")["excited"].tolist() == excited


def test_a_column_of_isotopes_is_not_passed_over(load):
    assert load("molecule,isotope,we\nHCl,2H-37Cl,2142")[["a1", "a2"]].iloc[0].tolist() == [2, 37]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("state,re\nCO,1Σ+,1.128\nCO,1Π,1.235", "line 3: CO has the states 1Σ. and 1Π"),
        ("charge,re\nCO,0,1.128\nOH,-,0.964", "line 3.*anion or no value"),
        ("A1,A2,we\nDCl,1,35,2145", "the formula has 2H, but its mass is 1"),
        ("isotope,we\nHCl,37Cl,2988", "write both atoms, as in 1H-35Cl"),
        ("anharmonicity\nCO,0.0061\nHCl,0.0176", "seems to be xe"),
    ],
)
def test_a_table_that_could_mean_two_things_is_refused(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(f"molecule,{text}")


def test_a_frame_may_have_its_molecules_as_the_index():
    frame = pd.DataFrame({"molecule": ["CO"], "re": [1.128]}).set_index("molecule")
    assert diatomic.read(frame)[["molecule", "re"]].iloc[0].tolist() == ["CO", 1.128]


def test_a_frame_may_repeat_its_molecules_in_the_index():
    frame = pd.DataFrame({"molecule": ["CO"], "re": [1.128]}, pd.Index(["CO"], name="Molecule"))
    assert diatomic.read(frame)["molecule"].tolist() == ["CO"]


@pytest.mark.parametrize("masses", [(1, 2), (2, 1)])
def test_two_isotopes_of_one_element_may_come_in_either_order(masses):
    frame = pd.DataFrame([("HD", *masses, 0.741)], columns=["molecule", "A1", "A2", "re"])
    assert diatomic.read(frame)[["a1", "a2"]].iloc[0].tolist() == [1, 2]
