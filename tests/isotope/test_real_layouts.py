"""Synthetic levels in the layouts, and with the quirks, of published lists."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from herzberg.formats import exomol_json, states
from herzberg.formats.exomol_json import REQUIRED, Field
from herzberg.isotope import correct, read_levels


def write(folder, stem, frame, labels, *, declared=None, measured=False):
    """Write a list whose def file, if it has one, gives the labels the `declared` names."""
    frame = frame.sort_values(["j", "e"], ignore_index=True)
    is_measured = measured & (frame["e"] < frame["e"].median())
    columns = {
        "id": frame.index + 1,
        "energy": (frame["e"] * (1 + 1e-5 * is_measured)).map("{:.6f}".format),
        "g": 1,
        "total": frame["j"],
        **{name: frame[name] for name in labels.split()},
        "source": np.where(is_measured, "Ma", "Ca"),
        "e_calc": frame["e"].map("{:.6f}".format),
    }
    pd.DataFrame(columns).to_csv(
        folder / f"{stem}.states", sep=" ", header=False, index=False, quotechar="~"
    )
    if declared:
        fields = [*REQUIRED, *(Field(name, "I3", "%3d", name) for name in declared.split())]
        document = exomol_json.describing({}, fields, states=len(frame))
        exomol_json.dump(document, folder / f"{stem}.def.json")


def water(scale):
    rows = [
        {"j": j, "ka": ka, "kc": kc, "v1": v1, "v2": v2, "v3": v3}
        for j, v1, v2, v3 in product(range(7), range(3), range(4), range(3))
        for ka in range(j + 1)
        for kc in {j - ka, min(j - ka + 1, j)}
    ]
    energy = "3657 * v1 + 1595 * v2 + 3756 * v3 + 12 * j * (j + 1) + 15 * ka**2 - 1.3 * kc**2"
    frame = pd.DataFrame(rows)
    return frame.assign(e=scale * frame.eval(energy), sym=np.where(frame["ka"] % 2, "B1", "A1"))


def doublet(scale, *, names=("X(2PI)", "A(2PI)")):
    state, v, omega, f, j = np.indices((2, 4, 2, 2, 15)).reshape(5, -1)
    rotation = scale**2 * 1.7 * (j + 1) ** 2 + 0.01 * f * (j + 1)
    columns = {"v": v, "Omega": omega + 0.5, "ef": np.where(f, "f", "e"), "j": j + 0.5}
    frame = pd.DataFrame({"state": np.array(names)[state], **columns})
    frame["e"] = 5000 * state + scale * 1876 * v + 120 * omega + rotation
    return frame[frame["j"] >= frame["Omega"]]


def ammonia(scale):
    """Symmetries are numbers, and `count` numbers the levels of each J and symmetry."""
    j, k, n1, n2, n4 = np.indices((9, 9, 2, 5, 4)).reshape(5, -1)
    frame = pd.DataFrame({"j": j, "K": k, "n1": n1, "n2": n2, "n4": n4}).query("K <= j")
    frame["e"] = frame.eval(
        f"3336 * n1 + 932 * {scale} * n2 + 1626 * n4 + 9.9 * j * (j + 1) - 3.7 * K**2"
    )
    frame["Gtot"] = 1 + (frame["j"] + frame["K"] + frame["n4"]) % 3
    frame["count"] = frame.groupby(["j", "Gtot"])["e"].rank().astype(int)
    return frame


@pytest.mark.parametrize(
    "declared", [None, "+/- Gamma N nucspin Grve v1 v2 v3 Ka Kc", "v1 v2 v3 Ka Kc G"]
)
def test_labels_are_found_in_a_list_whose_def_file_is_missing_or_wrong(tmp_path, declared, caplog):
    write(
        tmp_path, "1H2-16O__A", water(1), "ka kc v1 v2 v3", declared="Ka Kc v1 v2 v3", measured=True
    )
    write(tmp_path, "1H2-18O__B", water(0.997), "sym ka kc v3 v2 v1", declared=declared)
    levels = read_levels(tmp_path)
    assert levels.family.band_labels == ("v1", "v2", "v3")
    assert "unless B has the potential of A" in caplog.text
    minor = levels.take(levels.minor)
    assert len(minor) == len(water(1))
    np.testing.assert_allclose(minor.e_calc, 0.997 * minor.e_parent, atol=2e-6)


@pytest.mark.parametrize(("slug", "scale"), [("29Si-1H", 0.999), ("28Si-2H", 0.72)])
def test_lists_may_name_and_spell_the_electronic_state_differently(tmp_path, slug, scale):
    labels = "ef state v Omega"
    write(
        tmp_path, "28Si-1H__A", doublet(1), labels, declared="e/f ElecState v Omega", measured=True
    )
    other = doublet(scale, names=("X2Pi", "A2Pi"))
    write(tmp_path, f"{slug}__A", other, labels, declared="kp electronic_state v Omega")
    levels = read_levels(tmp_path)
    assert levels.family.band_labels == ("ElecState", "v")
    assert np.isfinite(levels.e_parent).sum() == 2 * len(other)


def test_labels_in_another_order_and_sign_with_one_measured_level(tmp_path):
    frame = doublet(1)
    frame["Lambda"], frame["Sigma"] = 1, frame["Omega"] - 1
    labels = "ef state v Lambda Sigma Omega"
    write(tmp_path, "14N-16O__A", frame, labels, declared=labels)
    path = tmp_path / "14N-16O__A.states"
    path.write_text(path.read_text().replace("Ca", "Ma", 1))
    frame.loc[frame["ef"] == "f", ["Lambda", "Sigma", "Omega"]] *= -1
    write(
        tmp_path, "15N-16O__A", frame.assign(e=0.98 * frame["e"]), "v Omega Sigma Lambda state ef"
    )
    minor = (levels := read_levels(tmp_path)).take(levels.minor)
    assert len(minor) == len(frame)
    np.testing.assert_allclose(minor.e_calc, 0.98 * minor.e_parent, atol=2e-6)


@pytest.mark.parametrize("scale", [0.9999, 0.97])
def test_a_counting_number_and_a_numbered_symmetry_do_not_name_a_band(tmp_path, scale):
    labels = "Gtot count n1 n2 n4 K"
    write(tmp_path, "14N-1H3__A", ammonia(1), labels, declared=labels, measured=True)
    write(tmp_path, "15N-1H3__A", ammonia(scale), labels, declared=labels)
    levels = read_levels(tmp_path)
    assert levels.family.band_labels == ("n1", "n2", "n4")
    assert len(set(levels.series)) == 40 * 9


def test_a_counting_number_serves_where_there_is_nothing_else(tmp_path):
    write(tmp_path, "14N-1H3__A", ammonia(1), "Gtot count", measured=True)
    assert len(read_levels(tmp_path)) == len(ammonia(1))


def test_a_hyperfine_list_has_f_in_the_place_of_j(tmp_path):
    v, step, j = np.indices((3, 3, 20)).reshape(3, -1)
    frame = pd.DataFrame({"v": v, "J": j + 1.5, "j": j + 0.5 + step})
    frame["e"] = 1000 * v + 0.55 * frame["J"] * (frame["J"] + 1) + 0.01 * step
    write(tmp_path, "51V-16O__A", frame, "J v", declared="J v", measured=True)
    write(tmp_path, "51V-18O__A", frame.assign(e=0.96 * frame["e"]), "J v", declared="J v")
    levels = read_levels(tmp_path)
    assert (levels.family.band_labels, len(set(levels.series))) == (("v",), 9)
    correct(tmp_path, tmp_path.with_name("hyperfine"), model="ie")
    done = states.load(tmp_path.with_name("hyperfine") / "51V-18O__A.states").query(
        "source == 'IE'"
    )
    assert len(done) == 90
    np.testing.assert_allclose(done["energy"], done["e_calc"] * (1 + 1e-5 / 0.96), atol=2e-6)


def test_hitran_lines_of_a_doublet_reach_both_components_of_each_level(tmp_path):
    frame = doublet(1)
    write(tmp_path, "14N-16O__A", frame, "ef state v Omega", declared="e/f ElecState v Omega")
    ground = frame[frame["state"] == "X(2PI)"]
    # The error of the calculation is larger than the splitting, so only e/f can place a level.
    ground = ground.assign(e=ground["e"] + 0.3, bands=(2 * ground["Omega"]).map("X{:.0f}/2".format))
    lines = []
    for low in ground.query("v == 0").itertuples():
        for up in ground.query(
            "v > 0 and Omega == @low.Omega and j == @low.j and ef != @low.ef"
        ).itertuples():
            start = f" 81{up.e - low.e:12.6f}{'':30}{low.e:10.4f}{'':12}"
            lines.append(
                f"{start}{up.bands:>11}{up.v:4}{low.bands:>11}   0{'':18}Q{low.j:5.1f}{low.ef}"
            )
    (tmp_path / "08.par").write_text("\n".join(lines))
    levels = read_levels(tmp_path)
    assert levels.measured.sum() == len(ground)
    np.testing.assert_allclose((levels.e_obs - levels.e_calc)[levels.measured], 0.3, atol=1e-4)


def test_marvel_symmetries_are_told_apart_by_energy(tmp_path):
    frame = ammonia(1)
    frame["Gtot"], frame["Gvib"] = (
        np.array(["A1", "A2", "E"])[frame[x] % 3] for x in ("Gtot", "n4")
    )
    write(tmp_path, "14N-1H3__A", frame, "Gtot Gvib n1 n2 n4 K")
    measured = frame.assign(e=frame["e"] + 0.05)[["Gvib", "n1", "n2", "n4", "j", "K", "Gtot", "e"]]
    measured.to_csv(tmp_path / "marvel.txt", sep=" ", index=False, float_format="%.6f")
    levels = read_levels(tmp_path)
    np.testing.assert_allclose(levels.e_obs - levels.e_calc, 0.05, atol=2e-6)


def test_lists_without_def_files_may_order_their_numbers_differently(tmp_path):
    write(tmp_path, "14N-1H3__A", ammonia(1), "n1 n2 n4 K", measured=True)
    write(tmp_path, "15N-1H3__A", ammonia(1).eval("e = 0.998 * e"), "n4 n2 n1 K")
    minor = (levels := read_levels(tmp_path)).take(levels.minor)
    assert len(minor) == len(ammonia(1))
    np.testing.assert_allclose(minor.e_calc, 0.998 * minor.e_parent, atol=2e-6)


def measure(path, frame, columns):
    frame[[*columns.split(), "e"]].to_csv(path, sep=" ", index=False, float_format="%.6f")


def test_marvel_levels_find_their_place_in_a_dense_and_rough_calculation(tmp_path):
    frame = water(1)
    errors = frame.eval("2.1 * v1 + 0.7 * v2 + 3.3 * v3 + 0.002 * j * (j + 1)")
    write(tmp_path, "1H2-16O__A", frame.assign(e=frame["e"] + errors), "ka kc v1 v2 v3")
    measure(tmp_path / "1H2-16O.txt", frame, "v1 v2 v3 j ka kc")
    levels = read_levels(tmp_path)
    expected = levels.labels.to_numpy()[:, 2:] @ [2.1, 0.7, 3.3] + 0.002 * levels.j * (levels.j + 1)
    np.testing.assert_allclose(levels.e_calc - levels.e_obs, expected, atol=2e-6)


def test_marvel_may_spell_labels_its_own_way(tmp_path):
    frame = doublet(1)
    frame["e"] += 0.1 * (frame["ef"] == "f") * frame["j"]
    error = 0.2 * (frame["v"] == 3)  # more than the splitting at low J
    write(tmp_path, "14N-16O__A", frame.assign(e=frame["e"] - error, F="NaN"), "ef state v Omega F")
    frame = frame.assign(state=frame["state"].str[0], p=1 * (frame["ef"] == "f"), F="NaN")
    measure(tmp_path / "marvel.txt", frame, "state v j p F")
    levels = read_levels(tmp_path)
    expected = 0.2 * (levels.labels["label3"] == 3)
    np.testing.assert_allclose(levels.e_obs - levels.e_calc, expected, atol=2e-6)


def test_marvel_may_hold_states_that_the_list_lacks(tmp_path):
    frame = doublet(1)
    ground = frame[frame["state"] == "X(2PI)"]
    write(tmp_path, "14N-16O__A", ground, "ef state v Omega")
    others = [
        ground.assign(state=name, e=ground["e"] + te) for name, te in (("a", 1803), ("b", 950))
    ]
    measured = pd.concat([ground.assign(state="X", e=ground["e"] + 0.002), *others])
    measure(tmp_path / "marvel.txt", measured, "state v j ef Omega")
    levels = read_levels(tmp_path)
    np.testing.assert_allclose(levels.e_obs - levels.e_calc, 0.002, atol=2e-6)


@pytest.mark.parametrize("name", ["15N-16O.csv", "EnergyLevels.csv"])
def test_marvel_energies_beside_a_list_may_be_any_csv(tmp_path, name):
    write(tmp_path, "15N16O_duo", frame := doublet(1), "ef state v Omega")
    frame.assign(e=frame["e"] + 0.002).to_csv(tmp_path / name, index=False, float_format="%.6f")
    for inputs in (tmp_path, list(tmp_path.iterdir())):
        levels = read_levels(inputs)
        assert levels.family.names == ("15N-16O",)
        np.testing.assert_allclose(levels.e_obs - levels.e_calc, 0.002, atol=2e-6)


def test_a_new_def_file_declares_a_half_integer_j(tmp_path):
    write(tmp_path, "14N-16O__A", doublet(1), "ef state v Omega", measured=True)
    correct(tmp_path, out := tmp_path.with_name("halves"), model="ps")
    assert exomol_json.fields(exomol_json.load(out / "14N-16O__A.def.json"))[3].cfmt == "%7.1f"
