from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pytest

import herzberg
from herzberg import orbital
from herzberg.orbital import evaluation
from herzberg.orbital.geometry_groups import molecule_groups
from herzberg.runtime.errors import InputError

pytest.importorskip("tblite")


@pytest.fixture(scope="module")
def labelled(examples):
    return orbital.read_structures(examples / "labelled.extxyz")


def test_the_default_model_learns_from_twenty_molecules(labelled):
    default = orbital.evaluate(labelled, targets="homo", splits=3).iloc[0]
    ridge = orbital.evaluate(labelled, targets="homo", splits=3, representation="cm").iloc[0]
    assert (default["model"], ridge["model"], default["n"]) == ("default", "cm", 90)
    assert default["mae"] < 0.8 < ridge["mae"]
    assert default["coverage95"] > 0.85


def test_recurring_geometries_are_found_however_they_are_given(labelled):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    first, cation, other = labelled[6], labelled[7], labelled[9]
    moved = (first.positions[::-1] @ turn + 5).round(4)
    copy = replace(first, name="copy", numbers=first.numbers[::-1], positions=moved)
    relaxed = replace(cation, positions=1.02 * cation.positions)
    conformer = replace(other, positions=1.02 * other.positions)
    groups = molecule_groups([first, copy, relaxed, other, conformer]).tolist()
    assert groups[0] == groups[1] == groups[2]
    assert len(set(groups)) == 3


@pytest.mark.parametrize("representation", [None, "cm"])
def test_no_state_of_a_held_out_molecule_reaches_its_fit(labelled, representation):
    """Water's states lie in different folds here, and yet their labels must not matter to it."""

    def water_predictions(shift):
        structures = []
        for row, s in enumerate(labelled[:36]):
            homo = s.labels["homo"] - shift * (s.name == "water")
            fold = row % 2 if s.name == "water" else row // 3 % 2
            structures.append(replace(s, labels={"homo": homo, "fold": fold}))
        held = orbital.cross_validate(structures, targets="homo", representation=representation)
        assert set(held["split"]) == {"given"}
        return held.loc[held["name"] == "water", ["mean", "std"]].to_numpy().tolist()

    assert len(plain := water_predictions(0)) == 3
    assert water_predictions(3) == plain


def test_folds_from_a_folder_number_the_rows_of_the_table(labelled, tmp_path):
    structures = [replace(s, labels={}) for s in labelled[:36:3]]
    table = pd.DataFrame({"name": [s.name for s in structures][::-1], "y": np.arange(12.0) ** 2})
    table.to_csv(tmp_path / "y.csv", index=False)
    (tmp_path / "folds").mkdir()
    (tmp_path / "folds" / "0.txt").write_text("0\n1\n")
    options = {"labels": tmp_path / "y.csv", "targets": "y", "folds": tmp_path / "folds"}
    held = orbital.cross_validate(structures, representation="cm", **options)
    assert sorted(held["truth"]) == [0, 1]
    (tmp_path / "folds" / "1.txt").write_text("water\n")
    with pytest.raises(InputError, match=r"1\.txt: a fold's file must list row numbers"):
        orbital.cross_validate(structures, **options)


def test_a_cluster_gives_the_local_results(labelled, cluster):
    options = {"targets": "homo", "splits": 2}
    local = orbital.cross_validate(labelled[:30], **options)
    with herzberg.workers(scheduler=cluster):
        remote = orbital.cross_validate(labelled[:30], **options)
    pd.testing.assert_frame_equal(remote, local, atol=1e-3)


def test_ions_and_triplets_of_qm7(data):
    structures = orbital.read_structures(data / "orbital" / "qm7_states.extxyz")[:200]
    scores = orbital.evaluate(structures, targets="lumo", splits=2).iloc[0]
    assert scores["mae"] < 0.4
    assert scores["coverage95"] > 0.9


def test_a_trained_model_is_scored_as_it_is(labelled, cli, examples):
    model = orbital.train(labelled[:30], targets="homo")
    held_out = orbital.cross_validate(labelled[30:36], model=model, targets="homo")
    assert (
        held_out["mean"].tolist() == orbital.predict(labelled[30:36], model=model)["homo"].tolist()
    )
    assert held_out["truth"].tolist() == [s.labels["homo"] for s in labelled[30:36]]
    with pytest.raises(InputError, match="does not predict lumo"):
        orbital.evaluate(labelled, model=model)
    result = cli("orbital", "evaluate", examples / "labelled.extxyz", "--model", "shipped")
    assert result.stdout.count("shipped") == 3


@pytest.mark.parametrize("value", [-999.0, 0.0, -170.0])
def test_a_placeholder_is_no_label(labelled, value):
    broken = replace(labelled[0], name="failed", labels={"homo": value})
    with pytest.raises(InputError, match="homo of failed is"):
        orbital.evaluate([*labelled[1:], broken], targets="homo")


def test_relaxed_states_under_different_names_share_a_fold(labelled, monkeypatch):
    relaxed = [
        replace(s, name=f"{s.name}/{s.charge}", positions=(1 + s.charge / 50) * s.positions)
        for s in labelled[:30]
        if s.charge
    ]
    folds = []
    monkeypatch.setattr(evaluation, "hold_out", lambda data, masks, **_: folds.extend(masks))
    orbital.cross_validate(relaxed, targets="homo", representation="cm")
    molecules = [{s.name.split("/")[0] for s in compress(relaxed, mask)} for mask in folds]
    assert sum(map(len, molecules)) == len(set().union(*molecules)) > 5
