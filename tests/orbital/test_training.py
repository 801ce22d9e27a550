import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from herzberg import orbital
from herzberg.learn import low_rank
from herzberg.runtime.errors import InputError

pytest.importorskip("tblite")


@pytest.fixture(scope="module")
def labelled(examples):
    return orbital.read_structures(examples / "labelled.extxyz")


@pytest.fixture(scope="module")
def neutral(labelled):
    return [s for s in labelled if (s.charge, s.multiplicity) == (0, 1)]


def relabelled(structures, labels):
    return [replace(s, labels=labels(s)) for s in structures]


@pytest.mark.parametrize("representation", [None, "cm"])
def test_a_saved_model_predicts_the_same_and_training_repeats(neutral, tmp_path, representation):
    options = {"targets": ["HOMO", "lumo", "gap", "energy"], "representation": representation}
    model = orbital.train(neutral[:-3], output=tmp_path / "a.npz", **options)
    orbital.train(neutral[:-3], output=tmp_path / "b.npz", **options)
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    assert orbital.load_model(tmp_path / "a.npz").level_of_theory == "PBE0/def2-SVP"
    table = orbital.predict(neutral[-3:], model=tmp_path / "a.npz")
    pd.testing.assert_frame_equal(table, orbital.predict(neutral[-3:], model=model))
    assert (table["gap"] == table["lumo"] - table["homo"]).all()
    assert table["energy"].tolist() == pytest.approx(
        [s.labels["energy"] for s in neutral[-3:]], abs=4
    )
    with pytest.raises(InputError, match="force"):
        orbital.train(neutral, output=tmp_path / "a.npz")


def test_any_label_is_a_target_and_an_extensive_one_extrapolates(labelled):
    def mass(s):
        return float((2.0 * s.numbers - (s.numbers == 1)).sum())

    model = orbital.train(relabelled(labelled, lambda s: {"Mass": mass(s)}), targets="Mass")
    large = orbital.from_smiles("CCCCCCO")
    assert orbital.predict(large, model=model)["Mass"][0] == pytest.approx(mass(large), abs=0.01)


def test_levels_of_one_spin_alone_are_learned_as_such(labelled):
    def alpha_only(s):
        return {"lumo": s.labels["lumo_alpha"]}

    ions = relabelled([s for s in labelled if s.charge == 1], alpha_only)
    table = orbital.predict(ions[-5:], model=orbital.train(ions[:-5], targets="lumo"))
    # The β hole lies some 6 eV lower, and is what xTB's levels would point to.
    assert (table["lumo"] - [s.labels["lumo"] for s in ions[-5:]]).abs().median() < 1.5


@pytest.mark.parametrize("representation", [None, "cm"])
def test_a_new_charge_is_flagged_and_its_error_bar_holds(labelled, neutral, representation, caplog):
    model = orbital.train(neutral, targets=["homo", "energy"], representation=representation)
    cations = [s for s in labelled if s.charge == 1]
    table = orbital.predict(cations, model=model)
    assert table["flags"].str.contains("unfamiliar").all()
    errors = table["homo"] - [s.labels["homo"] for s in cations]
    assert (errors.abs() < 2 * table["homo_std"]).mean() > 0.9
    assert table["energy"].isna().all()  # no reference for the missing electron
    assert "30 structures get no energy" in caplog.text


def test_total_energies_of_two_levels_are_refused(neutral):
    other = replace(neutral[3], labels={"energy": neutral[3].labels["energy"] - 0.14})
    with pytest.raises(InputError, match="one geometry in one state"):
        orbital.train([*neutral, other], targets="energy")
    with pytest.raises(InputError, match="b3lyp and pbe0"):
        orbital.train(
            [replace(neutral[0], level_of_theory="B3LYP"), *neutral[1:]], targets="energy"
        )


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (9, {"targets": "dipole"}, "no structure has the label 'dipole'; choose from energy"),
        (9, {"targets": "charge"}, "cannot be the targets"),
        (9, {"kernel": "cubic"}, "no kernel 'cubic'"),
        (3, {}, "only 3 distinct molecules"),
    ],
)
def test_bad_requests_are_refused(neutral, count, options, cause):
    with pytest.raises(InputError, match=cause):
        orbital.train(neutral[:count], **options)


def test_a_representation_is_not_taken_for_a_model():
    with pytest.raises(InputError, match="train --representation maoc"):
        orbital.load_model("maoc")


def test_a_structure_that_fails_is_named_and_left_out(neutral, caplog):
    uranium = orbital.Structure("U", np.array([92]), np.zeros((1, 3)), labels={"homo": -4.0})
    assert 92 not in orbital.train([*neutral[:6], uranium], targets="homo").elements
    assert "left out U:" in caplog.text


def test_kernel_ridge_switches_to_low_rank(neutral, monkeypatch):
    random = np.random.default_rng(0)
    waters = []
    for noise in 0.05 * random.normal(size=(400, 3, 3)):
        positions = neutral[0].positions + noise
        length = float(np.linalg.norm(positions[1:] - positions[0], axis=1).sum())
        waters.append(replace(neutral[0], positions=positions, labels={"length": length}))
    monkeypatch.setattr(low_rank, "EXACT_ROWS", 100)
    monkeypatch.setattr(low_rank, "RANK", 60)
    model = orbital.train(waters[:300], targets="length", representation="cm", kernel="gaussian")
    assert len(model.regression.vectors) == 60
    table = orbital.predict(waters[300:], model=model)
    errors = (table["length"] - [s.labels["length"] for s in waters[300:]]).abs()
    assert errors.mean() < 0.003
    assert (errors < 1.96 * table["length_std"]).mean() > 0.85


def test_a_model_file_can_make_only_herzbergs_own_records(neutral, tmp_path):
    orbital.train(neutral[:6], targets="homo", output=tmp_path / "a.npz")
    with (
        zipfile.ZipFile(tmp_path / "a.npz") as good,
        zipfile.ZipFile(tmp_path / "b.npz", "w") as bad,
    ):
        header = json.loads(good.read("header.json"))
        header["settings"]["items"]["regression"]["record"] = "dict"
        for name in good.namelist():
            bad.writestr(name, json.dumps(header) if name == "header.json" else good.read(name))
    with pytest.raises(InputError, match="not a whole herzberg orbital model"):
        orbital.load_model(tmp_path / "b.npz")


def test_one_state_without_beta_electrons_leaves_the_spins_in_charge(examples):
    first, *rest = orbital.read_structures(examples / "labelled.extxyz")[1:19]
    labels = {name: value for name, value in first.labels.items() if name != "homo_beta"}
    lone = replace(first, labels=labels | {"homo": labels["homo_alpha"]})
    regression = orbital.train([lone, *rest], targets="homo").regression
    assert (list(regression.by_spin), list(regression.overall)) == (["homo"], [])


def test_a_gap_that_is_not_between_the_levels_is_learned_as_given(neutral):
    optical = relabelled(neutral, lambda s: s.labels | {"gap": s.labels["gap"] - 2})
    table = orbital.predict(optical, model=orbital.train(optical, targets="gap"))
    assert abs((table["gap"] - [s.labels["gap"] for s in optical]).mean()) < 0.2


@pytest.mark.parametrize(("target", "broken"), [("gap", "homo"), ("homo", "homo_beta")])
def test_a_placeholder_that_the_target_would_be_learned_from_is_refused(labelled, target, broken):
    structures = relabelled(labelled, lambda s: {k: x for k, x in s.labels.items() if k != "gap"})
    structures[1].labels[broken] = -999
    with pytest.raises(InputError, match=f"{broken} of water is -999"):
        orbital.train(structures, targets=target)


def test_labels_may_be_a_frame_and_the_files_of_an_iterator_are_kept(neutral, tmp_path):
    frame = pd.DataFrame({"name": [s.name for s in neutral], "x": range(len(neutral))})
    assert orbital.train(neutral, targets="x", labels=frame, representation="cm").targets == ["x"]
    (tmp_path / "a.xyz").write_text("1\n\nHe 0 0 0\n")
    with pytest.raises(InputError, match="could overwrite the input"):
        orbital.train(tmp_path.glob("*.xyz"), output=tmp_path / "a.xyz", force=True)
