from dataclasses import replace

import ase.build
import ase.io
import numpy as np
import pytest
from ase.collections import g2

from herzberg import InputError
from herzberg.chem.structure import Structure
from herzberg.chem.units import BOHR, HARTREE
from herzberg.orbital.inputs import Rejected, iter_entries, read_structures
from herzberg.orbital.plausibility import check_labels

WATER = "3\n{}\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"


@pytest.fixture
def water(tmp_path):
    def write(*comments, name="water"):
        (tmp_path / f"{name}.xyz").write_text("".join(map(WATER.format, comments)))
        return tmp_path / f"{name}.xyz"

    return write


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "labels.csv").write_text(text)
        return tmp_path / "labels.csv"

    return write


def states(structures):
    return [(s.charge, s.multiplicity) for s in structures]


def test_what_was_assumed_is_said_once(water, caplog):
    assert states(read_structures(water("", "", "", "charge=1"))) == [(0, 1)] * 3 + [(1, 2)]
    assert caplog.text.count("assumed charge 0 and multiplicity 1") == 2
    assert "3 structures in all" in caplog.text
    assert "water_4: assumed multiplicity 2" in caplog.text


def test_flags_override_the_file_and_void_its_labels(water):
    path = water("charge=0 multiplicity=1 homo=-8")
    (cation,) = read_structures(path, charge=1, multiplicity=2)
    assert (states([cation]), cation.labels) == ([(1, 2)], {})
    assert read_structures(path, charge=0)[0].labels == {"homo": -8}


def test_an_impossible_pair_is_never_adjusted(water):
    with pytest.raises(InputError, match=r"line 2.*9 electrons.*give --multiplicity too"):
        read_structures(water("0 1"), charge=1)


def test_the_word_spin_is_ambiguous(water):
    with pytest.raises(InputError, match="S, 2S or 2S"):
        read_structures(water("charge=0 spin=2"))
    assert states(read_structures(water("charge=0 spin=2"), multiplicity=3)) == [(0, 3)]


def test_a_batch_goes_on_past_an_impossible_structure(water):
    first, second, third = iter_entries(water("0 1", "0 2", "0 3"))
    assert isinstance(second, Rejected)
    assert (second.name, second.error.line) == ("water_2", 7)
    assert states([first, third]) == [(0, 1), (0, 3)]


def test_atoms_and_structures_are_sources():
    atoms = ase.build.molecule("O2")
    atoms.info["HOMO"] = np.float64(-8.5)
    (oxygen,) = read_structures(atoms)
    assert (states([oxygen]), oxygen.labels) == ([(0, 3)], {"homo": -8.5})
    assert states(read_structures(iter([oxygen, oxygen]), multiplicity=1)) == [(0, 1)] * 2


def test_a_table_gives_labels_units_and_states(water, table):
    rows = (
        "File;Charge;Mult;HOMO (Eh);Dipole;Note\nb.xyz;0;1;-0,25;1,9;x\na;1;2;-0,8;;y\na;0;3;;2;z"
    )
    sources = [water("", name="a"), water("name=other", name="b")]
    read = read_structures(sources, labels=table(rows))
    assert states(read) == [(1, 2), (0, 3), (0, 1)]
    assert read[1].labels == {"Dipole": 2, "table_row": 2}
    assert read[2].labels == pytest.approx({"homo": -HARTREE / 4, "Dipole": 1.9, "table_row": 0})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("name,charge,homo\nwater,1,-9", "differs from that in its file"),
        ("name,homo\nwater,-9\nwater,-8", "two rows for one state"),
        ("name,homo\nice,-9", "no row names a structure"),
        ("name,homo\nwater,low", "not a number"),
    ],
)
def test_a_table_that_does_not_fit(water, table, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_structures(water("0 1"), labels=table(rows))


def test_bohr_is_told_from_angstrom_across_the_g2_set():
    for atoms in g2:
        read_structures(atoms)
        if len(atoms) > 1 and atoms.numbers.max() > 1:
            atoms.positions /= BOHR
            with pytest.raises(InputError, match="bohr"):
                read_structures(atoms)


@pytest.mark.parametrize(("symbols", "distance"), [("Ar2", 3.76), ("H2", 2.0), ("Be2", 2.45)])
def test_long_bonds_are_not_taken_for_bohr(symbols, distance):
    assert read_structures(ase.Atoms(symbols, [(0, 0, 0), (0, 0, distance)]))


@pytest.mark.parametrize(
    ("z", "cell", "cause"),
    [(0.1, None, r"atoms 1 \(C\) and 2 \(O\)"), (3.0, [3, 3, 3], "on top"), (np.nan, None, "NaN")],
)
def test_broken_geometries(z, cell, cause):
    with pytest.raises(InputError, match=cause):
        read_structures(ase.Atoms("CO", [(0, 0, 0), (0, 0, z)], cell=cell, pbc=bool(cell)))


@pytest.mark.parametrize("target", ["homo", "lumo", "gap", "energy"])
def test_labels_in_hartree(examples, target):
    good = read_structures(examples / "labelled.extxyz")
    check_labels(good, [target])
    bad = [replace(s, labels=s.labels | {target: s.labels[target] / HARTREE}) for s in good]
    with pytest.raises(InputError, match="looks like hartree"):
        check_labels(bad, [target])


def test_the_third_party_sets(data):
    folder = data / "orbital/tm_gsspin"
    metals = read_structures(folder / "xyz", labels=folder / "TM-GSspinPlus_property.csv")
    assert sorted(s.labels["table_row"] for s in metals) == list(range(2260))
    organics = read_structures([data / "orbital/qm7.extxyz", data / "orbital/qm7_states.extxyz"])
    assert len(organics) == 7165 + 2053
    check_labels(metals + organics, ["homo", "lumo", "gap", "energy"])


def test_a_table_may_name_the_spin_in_words(water, table):
    labels = table("Compound,Spin\nwater,Triplet\n")
    assert states(read_structures(water(""), labels=labels)) == [(0, 3)]
    with pytest.raises(InputError, match="could mean S, 2S"):
        read_structures(water(""), labels=table("name,spin\nwater,2\n"))


def test_a_table_may_name_an_input_file_and_leave_its_spin_a_dash(tmp_path):
    (tmp_path / "oh.gjf").write_text("# hf\n\nt\n\n-1 1\nO\nH 1 0.97\n")
    (tmp_path / "a.csv").write_text("file,multiplicity,homo\njobs/oh.gjf,-,2.5\n")
    (ion,) = read_structures(tmp_path / "oh.gjf", labels=tmp_path / "a.csv")
    assert (ion.charge, ion.multiplicity, ion.labels["homo"]) == (-1, 1, 2.5)


@pytest.fixture
def jobs(tmp_path):
    """Two geometries of water, in files of one name."""
    for folder, length in ("neutral", "0.96"), ("cation", "1.0"):
        (tmp_path / "jobs" / folder).mkdir(parents=True)
        (tmp_path / "jobs" / folder / "opt.xyz").write_text(
            WATER.format("").replace("0.96", length)
        )
    return tmp_path / "jobs"


@pytest.mark.parametrize("pattern", ["jobs", "jobs/*", "jobs/*/opt.xyz"])
def test_files_of_one_name_get_the_row_of_their_own_folder(jobs, table, pattern):
    labels = table("file,charge,homo\nold\\neutral\\opt.xyz,0,-8\ncation/opt.xyz,1,-20\n")
    read = read_structures(sorted(jobs.parent.glob(pattern)), labels=labels)
    assert [(s.positions[1, 0], s.labels["homo"]) for s in read] == [(1.0, -20), (0.96, -8)]


def test_one_row_is_not_given_to_different_structures(jobs, water, table):
    with pytest.raises(InputError, match="fits several structures named opt"):
        read_structures(sorted(jobs.iterdir()), labels=table("file,homo\nopt,-8\n"))
    labels, nitrogen = table("name,homo\nx,-8\n"), ase.build.molecule("N2", info={"name": "x"})
    with pytest.raises(InputError, match="fits several structures named x"):
        read_structures([water("name=x"), nitrogen], labels=labels)
    conformers = read_structures(water("name=x", "name=x"), labels=labels)
    assert [s.labels["homo"] for s in conformers] == [-8, -8]


def test_a_table_may_have_names_beside_its_files(water, table):
    (read,) = read_structures(water(""), labels=table("name,file,homo\noxidane,water.xyz,-8\n"))
    assert read.labels["homo"] == -8


def test_a_structure_may_be_typed_with_lists():
    typed = Structure("H2", [1, 1], [[0, 0, 0], [0, 0, 1]], labels={"HOMO": -11})
    assert read_structures(typed)[0].labels == {"homo": -11}
    with pytest.raises(InputError, match="x, y and z for each atom"):
        Structure("H2", [1, 1], [[0, 0, 0]])
    with pytest.raises(InputError, match="expected a path"):
        read_structures(object())


def test_a_file_from_ase_has_the_state_of_its_atoms(tmp_path):
    oxygen, hydroxide = ase.build.molecule("O2"), ase.Atoms("OH", [(0, 0, 0), (0, 0, 1)])
    hydroxide.set_initial_charges([-1.2, 0.2])
    ase.io.write(tmp_path / "a.extxyz", [oxygen, hydroxide])
    assert states(read_structures(tmp_path / "a.extxyz")) == [(0, 3), (-1, 1)]


def test_a_column_before_the_coordinates_is_not_taken_for_x(tmp_path):
    (tmp_path / "a.xyz").write_text("2\n\nO 0 0.0 0.0 0.0\nH -1 0.0 0.1 0.96\n")
    with pytest.raises(InputError, match="x could be either"):
        read_structures(tmp_path / "a.xyz")


def test_a_label_that_is_not_available_is_left_out(water):
    assert read_structures(water("homo=-8 gap=n/a"))[0].labels == {"homo": -8}


@pytest.mark.parametrize(("unit", "per_ev"), [("kcal/mol", 23.06), ("kJ/mol", 96.49)])
def test_total_energies_per_mole(examples, unit, per_ev):
    good = read_structures(examples / "labelled.extxyz")
    with pytest.raises(InputError, match=f"looks like {unit}"):
        check_labels(
            [replace(s, labels={"energy": s.labels["energy"] * per_ev}) for s in good], ["energy"]
        )


def test_a_name_matches_however_its_accents_and_spaces_are_stored(water, table):
    labels = table("name,homo\neau\xa0l\xe9g\xe8re,-8\n")
    (read,) = read_structures(water("", name="eau le\u0301ge\u0300re"), labels=labels)
    assert read.labels["homo"] == -8
