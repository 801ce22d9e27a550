import bz2
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import herzberg
from herzberg.formats import exomol_def, exomol_json, states, streams, trans
from herzberg.isotope import correct, read_levels, reading, transitions
from herzberg.runtime.errors import InputError

PARENT, MINOR = "12C-16O__Synthetic", "13C-16O__Synthetic"


@pytest.fixture
def lists(examples, tmp_path):
    return shutil.copytree(examples / "linelists", tmp_path / "lists")


@pytest.fixture(scope="module")
def done(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    with herzberg.workers(jobs=1):
        return folder, correct(examples / "linelists", folder)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def edit(path, change):
    rows = [change(line.split()) for line in path.read_text().splitlines()]
    path.write_text("".join(" ".join(row) + "\n" for row in rows if row))


def test_only_three_fields_of_calculated_rows_change(examples, done):
    old, new = ((f / f"{MINOR}.states").read_text() for f in (examples / "linelists", done[0]))
    pairs = list(zip(old.splitlines(), new.splitlines(), strict=True))
    assert all(a == b for a, b in pairs if " Ma " in a)
    changed = [(a, b) for a, b in pairs if a != b]
    assert len(changed) == done[1].summary.set_index("isotopologue")["corrected"]["13C-16O"] > 200
    for a, b in changed:
        assert (a[:13], a[25:41], a[53:60], a[62:]) == (b[:13], b[25:41], b[53:60], b[62:])
        assert b[60:62] == "ML"
    for document in (
        exomol_def.load(done[0] / f"{MINOR}.def"),
        exomol_json.load(done[0] / f"{MINOR}.def.json"),
    ):
        assert "ML=" in exomol_json.fields(document)[-2].desc


def test_wavenumbers_follow_the_new_energies(done):
    energy = states.load(done[0] / f"{MINOR}.states").set_index("id")["energy"]
    lines = pd.read_csv(done[0] / f"{MINOR}.trans", sep=r"\s+", header=None)
    expected = energy[lines[0]].to_numpy() - energy[lines[1]].to_numpy()
    np.testing.assert_allclose(lines[3], expected, rtol=0, atol=1e-9)


def test_the_summary_beats_ie_and_names_the_misassigned_level(done):
    row = done[1].summary.set_index("isotopologue").loc["13C-16O"]
    assert row["mae"] < row["mae_ie"] / 5 < row["mae_calc"]
    assert row["km_s"] == pytest.approx(row["mae"] / 4350 * 299792.458)
    assert done[1].misassigned["level"][0] == "13C-16O J=11 v=2 e"


def test_its_own_output_teaches_it_nothing(done, lists, tmp_path):
    correct(done[0], tmp_path / "again")
    assert contents(tmp_path / "again") == contents(done[0])
    assert correct(lists, tmp_path / "ps", model="ps").summary["corrected"][0] > 0
    assert np.isnan(reading.read_levels(tmp_path / "ps").e_shifted).all()


def test_ie_is_equation_1_and_leaves_the_inputs(lists, tmp_path):
    before = contents(lists)
    correct(lists, tmp_path / "out", model="ie")
    parent, minor = (states.load(tmp_path / "out" / f"{stem}.states") for stem in (PARENT, MINOR))
    rows = minor["source"] == "IE"
    assert rows.sum() == 328 - 145
    shifts = [(part["energy"] - part["e_calc"])[rows] for part in (parent, minor)]
    np.testing.assert_allclose(*shifts, rtol=0, atol=1e-9)
    assert (minor["unc"][rows] == 2e-4).all()
    assert contents(lists) == before


def test_bz2_crlf_small_pieces_and_a_cluster_give_the_same(lists, tmp_path, monkeypatch, cluster):
    correct(lists, tmp_path / "plain", model="ie")
    for path in [*lists.glob("*.states"), *lists.glob("*.trans")]:
        name = path.name.replace(".trans", "__E2.trans") + ".bz2"
        (lists / name).write_bytes(bz2.compress(path.read_bytes().replace(b"\n", b"\r\n\r\n")))
        path.unlink()
    monkeypatch.setattr(streams, "BLOCK_BYTES", 11_000)
    monkeypatch.setattr(reading, "PIECE_ROWS", 100)
    for name, options in (("threads", {"jobs": 2}), ("cluster", {"scheduler": cluster})):
        with herzberg.workers(**options):
            correct(lists, tmp_path / name, model="ie")
        for suffix in (".states", "__E2.trans"):
            found = bz2.decompress((tmp_path / name / f"{MINOR}{suffix}.bz2").read_bytes())
            plain = tmp_path / "plain" / f"{MINOR}{suffix.removeprefix('__E2')}"
            assert found.replace(b"\r\n\r\n", b"\n") == plain.read_bytes()


@pytest.mark.parametrize("worth_a_process", [1e9, 0], ids=["by block", "by file"])
def test_transitions_are_the_same_on_a_cluster_that_loses_a_worker(
    lists, tmp_path, monkeypatch, cluster, worth_a_process
):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(transitions, "_BYTES_WORTH_A_PROCESS", worth_a_process)
    paths, old = sorted(lists.glob("*.trans")), states.load(lists / f"{MINOR}.states")["energy"]
    energies = trans.Energies(old.index.to_numpy() + 1, old.to_numpy(), old.to_numpy() % 1000)
    results = []
    for name, scheduler in (("local", None), ("cluster", cluster)):
        (tmp_path / name).mkdir()
        with herzberg.workers(scheduler=scheduler):
            flips = transitions.write(paths, energies, tmp_path / name)
        results.append((flips, contents(tmp_path / name)))
    assert results[0] == results[1]
    assert len(results[0][0]) > 100
    assert all(results[0][1][Path(path.name)] != path.read_bytes() for path in paths)


def test_a_bare_calculation_gains_its_columns_and_its_measurements(lists, tmp_path):
    correct(lists, tmp_path / "full", model="ie")
    for stem in (PARENT, MINOR, "12C-18O__Synthetic"):
        marvel = shutil.copy(lists / f"{stem}.states", lists / f"{stem[:7]}_marvel.txt")
        edit(marvel, lambda r: [r[5], r[3], r[1], r[4]] if r[7] == "Ma" else [])
        edit(lists / f"{stem}.states", lambda r: [r[0], r[8], r[2], r[3], r[5], r[6]])
        (lists / f"{stem}.def").unlink()
    correct(lists, tmp_path / "bare", model="ie")
    full, bare = (states.load(tmp_path / name / f"{MINOR}.states") for name in ("full", "bare"))
    assert (bare["unc"] > 0).all()
    bare.loc[bare["source"] == "Ca", "unc"] = full["unc"]
    pd.testing.assert_frame_equal(bare, full)
    declared = exomol_json.fields(exomol_def.load(tmp_path / "bare" / f"{MINOR}.def"))
    names = ["unc", "label1", "e/f", "Auxiliary:SourceType", "Auxiliary:Ecal"]
    assert [field.name for field in declared[4:]] == names


def test_an_earlier_estimate_gives_way_only_to_a_better_one(lists, tmp_path):
    correct(lists, tmp_path / "ie", model="ie")
    marks = {"6": "0.000010 6 e PS", "7": "0.000010 7 e XX"}

    def mark(row):
        if row[7] == "IE" and row[5] in marks:
            return [
                row[0],
                f"{float(row[1]) + (row[3] == '0'):.6f}",
                *row[2:4],
                marks[row[5]],
                row[8],
            ]
        return row

    edit(tmp_path / "ie" / f"{MINOR}.states", mark)
    correct(tmp_path / "ie", tmp_path / "again", model="ie")
    frame = states.load(tmp_path / "again" / f"{MINOR}.states").query("j < 3")
    sources = frame.groupby("label1", observed=True)["source"].agg(list)
    assert sources["6"] == ["IE", "PS", "PS"]
    assert sources["7"] == ["XX"] * 3


def test_an_estimate_that_rests_on_unseen_measurements_is_kept(lists, tmp_path):
    def unmeasured(row):
        return [row[0], row[8], *row[2:7], "Ca", row[8]] if row[5] == "3" else row

    def shifted(row):
        energy = f"{float(row[8]) + 14:.6f}"
        return [row[0], energy, *row[2:4], "0.500000", *row[5:7], "PS", row[8]]

    for path in lists.glob("*.states"):
        edit(path, unmeasured)
    edit(lists / f"{MINOR}.states", lambda r: shifted(r) if r[3] == "5" and r[7] == "Ca" else r)
    correct(lists, tmp_path / "out")
    frame = states.load(tmp_path / "out" / f"{MINOR}.states").set_index(["label1", "j"])
    assert [frame["source"][key] for key in (("3", 4), ("3", 5), ("6", 5))] == ["ML", "PS", "ML"]


@pytest.mark.parametrize("model", ["default", "ie"])
def test_every_row_has_an_uncertainty_that_grows_past_the_measured(examples, tmp_path, model):
    given = pd.read_csv(examples / "levels.csv").drop(columns="unc", errors="ignore")
    far = given["J"] > 15
    given.assign(e_obs=given["e_obs"].mask(far)).to_csv(tmp_path / "in.csv", index=False)
    table = correct(tmp_path / "in.csv", tmp_path / "out.csv", model=model).table
    std = table["energy_std"]
    assert (std > 0).all()
    assert 5e-5 < std[table["source"] == "Ma"].median() < 5e-4  # the example's noise is 1e-4
    assert std[table["J"] == 40].min() > 3 * std[table["J"] == 25].median()
    errors = (table["energy"] - given["e_obs"])[given["J"] > 20].dropna()
    assert (errors.abs() < 1.96 * std[errors.index]).mean() > 0.9


def test_rows_that_are_listed_twice_are_corrected_alike(examples, lists, tmp_path):
    path = lists / f"{MINOR}.states"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:20], *("999" + line[11:] for line in lines[:9]), *lines[20:]]))
    correct(lists, tmp_path / "out", model="ie")
    frame = states.load(tmp_path / "out" / path.name).drop(columns=["id", "line"])
    assert frame[20:29].to_numpy().tolist() == frame[:9].to_numpy().tolist()
    assert frame["source"][20:29].tolist() == ["Ma"] * 5 + ["IE"] * 3 + ["Ca"]
    table = pd.read_csv(examples / "levels.csv")
    pd.concat([table, table]).to_csv(tmp_path / "twice.csv", index=False)
    twice = correct(tmp_path / "twice.csv", tmp_path / "out.csv", model="ie").table
    assert twice["source"].value_counts()["IE"] == 2 * (265 + 183)


def test_flipped_lines_are_reported(lists, tmp_path, caplog):
    with (lists / f"{MINOR}.states").open("a") as file:
        low = states.load(lists / f"{MINOR}.states")["energy"][5] + 0.001
        file.write(f"999 {low:.6f} 6 1 0.100000 -1 e Ca {low:.6f}\n")
    (lists / f"{MINOR}.trans").write_text("2 1 1.0\n999 6 1.0\n")
    result = correct(lists, tmp_path / "out", model="ie")
    assert result.flipped[["line", "upper", "lower"]].to_numpy().tolist() == [[2, 999, 6]]
    assert len(pd.read_csv(tmp_path / "out" / "flipped_lines.csv")) == 1
    assert "in 1 of 2 lines" in caplog.text


def test_a_table_keeps_its_rows_and_gains_three_columns(examples, tmp_path):
    given = pd.read_csv(examples / "levels.csv", dtype=str).sample(frac=1, random_state=0)
    given.to_csv(tmp_path / "in.csv", index=False)
    result = correct(tmp_path / "in.csv", tmp_path / "out.csv", model="ie")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == (
        tmp_path / "in.csv"
    ).read_text().splitlines()
    table = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(result.table, table, check_dtype=False)
    for source, column in (("Ma", "e_obs"), ("Ca", "e_calc")):
        assert table[table["source"] == source].eval(f"energy == {column}").all()
    assert set(table["source"]) == {"Ma", "Ca", "IE"}
    with pytest.raises(InputError, match="written as CSV"):
        correct(tmp_path / "in.csv", tmp_path / "out.xlsx")
    correct(tmp_path / "out.csv", tmp_path / "again.csv", model="ie")
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "out.csv").read_text()


def test_nothing_is_lost_or_left_half_written(lists, tmp_path):
    for inputs, output in ((lists, lists), (lists / f"{MINOR}.states", lists), (lists, tmp_path)):
        with pytest.raises(InputError, match="could overwrite the input"):
            correct(inputs, output, force=True)
    correct(lists, tmp_path / "out", model="ie")
    with pytest.raises(InputError, match="--force"):
        correct(lists, tmp_path / "out", model="ie")
    before = contents(tmp_path / "out")
    with (lists / f"{MINOR}.trans").open("a") as file:
        file.write("1 2\n")
    for name in ("out", "new"):
        with pytest.raises(InputError, match=re.escape(f"{MINOR}.trans, line 721")):
            correct(lists, tmp_path / name, model="ps", force=True)
    assert contents(tmp_path / "out") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lists", "out"]


def test_ie_gives_exomols_own_rows_for_titanium_oxide(data, tmp_path):
    folder = shutil.copytree(
        data / "isotope/exomol/TiO", tmp_path / "in", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    path = folder / "46Ti-16O__Toto.states"
    theirs = states.load(path)
    edit(path, lambda r: [r[0], r[-1], *r[2:4], "9.000000", *r[5:-2], "Ca", r[-1]])
    correct(folder, tmp_path / "out", model="ie")
    ours = states.load(tmp_path / "out" / path.name)
    rows = ours["source"] == "IE"
    assert rows.sum() == 1220
    assert (theirs["source"][rows] == "IE").all()
    np.testing.assert_allclose(ours["energy"][rows], theirs["energy"][rows], rtol=0, atol=1e-9)
    np.testing.assert_allclose(ours["unc"][rows], theirs["unc"][rows], rtol=0, atol=1.1e-6)


@pytest.mark.parametrize(
    ("kind", "packing", "cause"),
    [("trans", "gz", "unpack"), ("states", "xz", "unpack"), ("trans", "bz2", "cut short")],
)
def test_a_file_that_cannot_be_unpacked_is_not_passed_over(lists, tmp_path, kind, packing, cause):
    (lists / f"{MINOR}.{kind}").unlink()
    (lists / f"{MINOR}.{kind}.{packing}").touch()
    with pytest.raises(InputError, match=cause):
        correct(lists, tmp_path / "out", model="ie")
    assert not (tmp_path / "out").exists()


def test_lists_of_one_name_are_not_written_over_each_other(lists, tmp_path):
    for stem in (PARENT, MINOR):
        (tmp_path / "own" / stem).mkdir(parents=True)
        for suffix in (".states", ".def"):
            shutil.copy(lists / f"{stem}{suffix}", tmp_path / "own" / stem / f"duo{suffix}")
    with pytest.raises(InputError, match="would take the place of"):
        correct(list(tmp_path.glob("own/*/duo.states")), tmp_path / "out", model="ie")
    correct(tmp_path / "own", tmp_path / "out", model="ie")
    assert len(list(tmp_path.glob("out/*/duo.states"))) == 2


def test_wavenumbers_that_do_not_fit_are_recomputed_with_a_warning(lists, tmp_path, caplog):
    correct(lists, tmp_path / "clean", model="ie")
    assert "fourth column" not in caplog.text
    edit(lists / f"{MINOR}.trans", lambda row: [*row[:3], f"{1e7 / float(row[3]):.4f}"])
    correct(lists, tmp_path / "out", model="ie")
    assert "fourth column" in caplog.text
    found, clean = (np.loadtxt(tmp_path / name / f"{MINOR}.trans") for name in ("out", "clean"))
    np.testing.assert_allclose(found, clean, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        lambda row: [*row[:7], {"Ma": "MARVEL", "Ca": "Duo"}[row[7]], row[8]],
        lambda row: [*row[:8], "-1.000000" if row[7] == "Ca" else row[8]],
    ],
    ids=["sources in words", "placeholders"],
)
def test_other_ways_to_write_the_last_two_columns(lists, change):
    expected = read_levels(lists)
    edit(lists / f"{MINOR}.states", change)
    for name in ("e_obs", "e_calc"):
        np.testing.assert_array_equal(getattr(read_levels(lists), name), getattr(expected, name))


def test_rounding_and_placeholders_are_no_measurements(lists):
    path = lists / f"{MINOR}.states"
    edit(path, lambda row: [*row[:8], "0.0"] if row[0] == "2" else row)
    levels = read_levels(path)
    assert (levels.measured.sum(), np.nanmax(abs(levels.e_obs - levels.e_calc)) < 1) == (144, True)
    edit(path, lambda row: [*row[:7], f"{float(row[8]):.4f}"])
    assert 130 < read_levels(path).measured.sum() < 145


def test_what_is_left_out_or_alone_is_named(lists, tmp_path, caplog):
    (lists / f"{MINOR}.trans").rename(lists / f"{MINOR}_E1.trans")
    (lists / "linked").symlink_to(tmp_path)
    edit(lists / f"{MINOR}.states", lambda row: [cell.replace("Ca", "Xx") for cell in row])
    read_levels(lists)
    for note in ("_E1.trans: no .states", "linked, a link", "269 rows of an unknown source"):
        assert note in caplog.text
