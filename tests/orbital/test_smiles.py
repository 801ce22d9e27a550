from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from herzberg import InputError, orbital
from herzberg.orbital.inputs import Rejected, iter_entries
from herzberg.orbital.smiles import relax_smiles
from herzberg.quantum import dft

pytest.importorskip("rdkit")


def test_a_geometry_is_relaxed_and_independent_of_the_spelling():
    first, second = orbital.from_smiles("C=O"), orbital.from_smiles("O=[CH2]")
    assert np.allclose(first.positions, second.positions)
    assert np.linalg.norm(first.positions[0] - first.positions[1]) == pytest.approx(1.2, abs=0.02)


def test_charge_and_spin_come_from_the_smiles_unless_overridden():
    read = orbital.read_structures(smiles=["[OH-]", "[CH3]", "[O][O]"])
    read += orbital.read_structures(smiles="O", charge=1)
    assert [(s.charge, s.multiplicity) for s in read] == [(-1, 1), (0, 2), (0, 3), (1, 2)]


def test_a_file_goes_on_past_bad_lines(tmp_path):
    (tmp_path / "a.smi").write_text("SMILES name\nC1CC\n[Na+].[Cl-] salt\n\nO\theavy water\n")
    ring, salt, water = iter_entries(tmp_path / "a.smi")
    assert isinstance(ring, Rejected)
    assert "line 2: 'C1CC' is not a valid SMILES" in str(ring.error)
    assert "several fragments" in str(salt.error)
    assert water.name == "heavy water"


def test_doping_counts_follow_from_symmetry():
    # Burnside's lemma for the eight CH groups of naphthalene, and the six of benzene.
    naphthalene = orbital.dope("c1ccc2ccccc2c1")
    assert naphthalene.groupby("nitrogens").size().tolist() == [2, 10, 14, 22, 14, 10, 2, 1]
    assert orbital.dope("C1=CC=CC=C1", max_nitrogens=2)["nitrogens"].tolist() == [1, 2, 2, 2]


@pytest.mark.parametrize(
    ("skeleton", "cause"),
    [("CCO", "no aromatic CH"), ("c1ccccc1" * 6, "past the limit"), ("", "not a valid")],
)
def test_doping_refusals(skeleton, cause):
    with pytest.raises(InputError, match=cause):
        orbital.dope(skeleton)


def test_a_file_may_be_separated_by_commas(tmp_path):
    (tmp_path / "a.smi").write_text("canonical_smiles,id\nO,water\nN;\n")
    assert [s.name for s in orbital.read_structures(tmp_path / "a.smi")] == ["water", "N"]


def test_a_zwitterion_is_not_replaced_by_its_neutral_form():
    with pytest.raises(InputError, match="N–H bond breaks"):
        orbital.from_smiles("[NH3+]CCC(=O)[O-]")


@pytest.mark.parametrize("smiles", ["C#C", "C=O"])
def test_corrected_bonds_are_nearer_to_those_of_dft(smiles):
    relaxed, built = relax_smiles(smiles), orbital.from_smiles(smiles)
    best = dft.optimize(built, dft.Level(), stability=False)
    lengths = [pdist(s.positions)[pdist(best.positions) < 1.5] for s in (relaxed, built, best)]
    before, after = abs(np.subtract(lengths[:2], lengths[2])).max(axis=1)
    assert after < 0.6 * before


def test_a_lone_atom_and_a_flat_ring_stay_as_they_are():
    assert orbital.from_smiles("[F-]").numbers.tolist() == [9]
    ring = orbital.from_smiles("c1ccncc1").positions
    assert np.linalg.svd(ring - ring.mean(axis=0))[1][2] < 0.02


def test_only_a_built_geometry_widens_the_error_bars():
    built = orbital.from_smiles("CC=O")
    table = orbital.predict([replace(built, built=False), built], smiles="CC=O", ionize=True)
    for target in ("homo", "lumo_beta", "gap", "energy", "ionization_energy"):
        given, from_python, from_text = table[f"{target}_std"]
        assert table[target].tolist() == pytest.approx([table[target][0]] * 3, abs=1e-3)
        assert from_python == pytest.approx(from_text, abs=1e-3)
        assert 0.05 < (from_python**2 - given**2) ** 0.5 < 0.3


def test_a_model_trained_on_built_geometries_does_not_count_their_error_twice(examples):
    structures = orbital.read_structures(examples / "labelled.extxyz")[::3][:8]
    built = [replace(structure, built=True) for structure in structures]
    model = orbital.train(built, targets="homo")
    given, from_smiles = orbital.predict([structures[0], built[0]], model=model)["homo_std"]
    assert from_smiles == pytest.approx(given)


def test_smiles_find_their_rows_by_name_or_by_smiles(tmp_path):
    (tmp_path / "a.smi").write_text("O oxidane\nF\nF/C=C/F\n")
    (tmp_path / "a.csv").write_text("name,smiles,x\nwater,O,1\nDFE,F/C=C/F,2\n")
    read = orbital.read_structures(tmp_path / "a.smi", labels=tmp_path / "a.csv")
    assert [s.labels.get("x") for s in read] == [1, None, 2]


def test_names_in_the_first_column_are_not_taken_for_smiles(tmp_path):
    (tmp_path / "a.smi").write_text("name,SMILES\nCO,[C-]#[O+]\n")
    with pytest.raises(InputError, match="must come first"):
        orbital.predict(tmp_path / "a.smi")


def test_a_gap_in_a_column_of_smiles_fails_alone():
    assert orbital.predict(smiles=["O", float("nan")])["homo"].isna().tolist() == [False, True]


def test_doping_leaves_a_deuterium_in_place():
    assert len(orbital.dope("[2H]c1ccccc1", max_nitrogens=1)) == 3


def test_a_named_smiles_finds_the_row_of_a_file_of_that_name(tmp_path):
    (tmp_path / "a.smi").write_text("O water\n")
    (tmp_path / "a.csv").write_text("file,x\nxyz/water.xyz,1\n")
    read = orbital.read_structures(tmp_path / "a.smi", labels=tmp_path / "a.csv")
    assert read[0].labels["x"] == 1
