import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_score

from herzberg import InputError, diatomic, workers
from herzberg.diatomic.paper.recipes import RECIPES
from herzberg.diatomic.paper.regression import PaperModel


@pytest.fixture(scope="module")
def rows(examples):
    return diatomic.read(examples / "diatomics.csv")


@pytest.mark.parametrize("split", ["pairs", "paper"])
def test_a_held_out_value_has_no_part_in_its_own_prediction(rows, split):
    def run(table):
        # The copy would give every value away, were it not held out too.
        copy = table.assign(source="copy")
        return diatomic.cross_validate(table, extra=copy, model="r2", split=split, splits=3)

    before = run(rows)
    name = before["name"][0]
    # Small enough to keep the molecule in its stratum.
    after = run(rows.assign(re=rows["re"] + 1e-6 * (rows["molecule"] == name)))
    own = before["name"] == name
    assert (after["truth"] != before["truth"])[own].all()
    assert (after["mean"] == before["mean"])[own].all()
    assert (after["mean"] != before["mean"]).any()


def test_models_meet_the_same_rows_and_the_process_beats_the_line(rows):
    scores = diatomic.evaluate(rows, model=("r2", "rlr1"), splits=4, exclude=["FH", "OH+"])
    assert scores.columns[:7].tolist() == [
        "model",
        "split",
        "target",
        "n",
        "mae",
        "rmse",
        "coverage95",
    ]
    assert scores["n"].tolist() == [len(rows) - 2] * 2
    assert scores["mae"][0] < scores["mae"][1] / 2


def test_the_seed_decides_the_result(rows):
    runs = [
        diatomic.evaluate(rows, model="wlr1", split="paper", splits=5, seed=s) for s in (0, 0, 1)
    ]
    assert runs[0]["mae"][0] == runs[1]["mae"][0] != runs[2]["mae"][0]
    assert runs[0]["repeats"][0] == 5


def test_a_cluster_gives_the_local_result(rows, cluster):
    options = {"model": "wlr1", "split": "paper", "splits": 120}
    with workers(scheduler=cluster):
        remote = diatomic.cross_validate(rows, **options)
    assert remote.equals(diatomic.cross_validate(rows, **options))


def test_less_training_data_gives_a_larger_error(rows):
    full, part = (diatomic.evaluate(rows, model="r2", splits=3, train_fraction=x) for x in (1, 0.3))
    assert part["mae"][0] > full["mae"][0]


def test_a_saved_model_is_scored_on_the_pairs_that_it_has_not_seen(rows, tmp_path):
    path = tmp_path / "m.npz"
    diatomic.train(rows, path, model="r2", exclude=["CO", "HF"])
    held_out = diatomic.cross_validate(rows, model=path)
    assert (set(held_out["name"]), set(held_out["split"])) == ({"CO", "HF"}, {"unseen"})
    np.testing.assert_allclose(
        held_out["mean"], diatomic.predict(held_out["name"], model=path)["re"]
    )
    assert (
        diatomic.evaluate(rows, model=path, exclude=["CO", "HF"], splits=2)["split"][0] == "pairs"
    )


def test_a_pair_that_trained_as_an_excited_state_is_not_unseen(rows, tmp_path):
    few = rows[::10].reset_index(drop=True)
    diatomic.train([few[2:], few[:1].assign(excited=True)], tmp_path / "m.npz")
    held_out = diatomic.cross_validate(few, model=tmp_path / "m.npz")
    assert set(held_out["name"]) == {few["molecule"][1]}


def test_a_given_constant_is_passed_on_and_not_scored(rows):
    few = rows[::6].assign(d0=np.nan)
    scores = diatomic.evaluate(few, splits=2, given="re")
    assert scores["target"].tolist() == ["omega_e"]
    assert scores["mae"][0] < diatomic.evaluate(few, splits=2, targets=["omega_e"])["mae"][0]


def test_the_default_model_learns_nothing_from_a_held_out_pair(rows):
    few = rows[::8].reset_index(drop=True)
    name, constants = few["molecule"][0], ["re", "omega_e", "d0"]
    # The pair again: as an ion, as an excited state, and from another source.
    others = few.loc[[0, 0, 0]].assign(charge=[1, 0, 0], excited=[False, True, False], source="b")

    def run(factor):
        table, extra = few.copy(), others.copy()
        table.loc[0, constants] *= factor
        extra[constants] *= factor
        return diatomic.cross_validate(table, extra=extra, splits=2).set_index("name")

    before, after = (run(factor)[["mean", "std"]] for factor in (1.0, 1.1))
    assert after.loc[name].equals(before.loc[name])
    assert not after.equals(before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "r9"}, "neither a file nor"),
        ({"split": "random"}, "no split"),
        ({"model": "r2", "targets": ["d0"]}, "nothing to score"),
        ({"model": "r2", "states": "ions"}, "no row to be scored"),
        ({"states": "excited"}, "--given"),
        ({"given": ["d0"]}, "no known constant"),
        ({"model": "r2", "splits": 1}, "two folds"),
        ({"train_fraction": 1.5}, "must lie in"),
        ({"splits": 10**9}, "limit"),
    ],
)
def test_bad_options(rows, options, message):
    with pytest.raises(InputError, match=message):
        diatomic.evaluate(rows, **options)


def test_models_work_in_scikit_learn(rows):
    folds = KFold(3, shuffle=True, random_state=0)
    names, table = rows["molecule"].tolist(), rows[["molecule", "re", "omega_e"]]
    alone = cross_val_score(diatomic.Regressor("r2"), names, rows["re"], cv=folds)
    with_target = cross_val_score(diatomic.Regressor("r2"), table, rows["re"], cv=folds)
    np.testing.assert_array_equal(alone, with_target)
    assert alone.mean() > 0.7
    r4 = diatomic.Regressor(PaperModel(RECIPES["r4"]))
    assert cross_val_score(r4, table, rows["re"], cv=folds).mean() > alone.mean()


def test_predicting_imports_nothing_slow():
    code = "import sys; from herzberg import diatomic; diatomic.predict('CaF'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"sklearn", "mendeleev", "matplotlib", "numba", "scipy.optimize", "scipy.stats", "pyscf"}
    assert not slow & set(modules)


def test_two_models_of_one_kind_are_scored_apart(rows, tmp_path):
    paths = [tmp_path / "a.npz", tmp_path / "b.npz"]
    fitted = diatomic.train(rows[6:], paths[0], model="r2")
    diatomic.train(rows[6::2], paths[1], model="r2")
    alone = [diatomic.evaluate(rows[:6], model=path)["mae"][0] for path in paths]
    both = diatomic.evaluate(rows[:6], model=paths)
    assert (both["model"].tolist(), both["mae"].tolist()) == (list(map(str, paths)), alone)
    assert diatomic.evaluate(rows[:6], model=fitted)["mae"][0] == pytest.approx(alone[0])


def test_training_says_that_it_leaves_dications_out(rows, caplog):
    model = diatomic.train([rows[:6], rows[6:8].assign(charge=2)])
    assert len(model.species) == 6
    assert "left out 2 rows of multiply charged ions" in caplog.text
