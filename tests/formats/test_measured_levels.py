import re

import pandas as pd
import pytest

from herzberg.formats import hitran, level_table, marvel
from herzberg.runtime.errors import InputError

ENERGIES = "X2Pi 0 0.5 + 0.000000 0.000001 4\nX2Pi 1 1.5 - 1234.567800 2.0D-03 1\n"


def line(code, wavenumber, lower, upper_quanta, lower_quanta, upper_local, lower_local):
    start = f"{code:>3}{wavenumber:12.6f}{'':30}{lower:10.4f}{'':12}"
    return f"{start}{upper_quanta:>15}{lower_quanta:>15}{upper_local:15}{lower_local:15}4".ljust(
        160
    )


def load(tmp_path, *lines):
    (tmp_path / "a.par").write_text("\r".join(lines))
    return {species.slug: frame for species, frame in hitran.load(tmp_path / "a.par").items()}


@pytest.mark.parametrize(
    "text",
    [
        ENERGIES,
        "Levels of 2026\n\nState v J p E unc N\n" + ENERGIES.replace(" ", "\t") + "\n\n",
        ENERGIES.replace(" ", ";").replace(".", ","),
        ENERGIES.replace(" ", ","),
        re.sub(r"\S+", r'"\g<0>"', ENERGIES),
        re.sub(r"X.* [+-]", r'"\g<0> "\t', ENERGIES),
    ],
)
def test_marvel_energies_as_people_save_them(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-16")
    assert marvel.load(tmp_path / "a.txt").iloc[1].tolist() == [
        "X2Pi",
        "1",
        "1.5",
        "-",
        1234.5678,
        0.002,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.2345 0.001 0 1 0 0 26AbCd.1", "MARVEL transitions"),
        (ENERGIES + "X2Pi 2 + 9.876 0.001 1", "line 3"),
        (line("52", 2000, 30, "1", "0", "", "     P 10"), "HITRAN lines"),
        ("some words", "no row reads"),
    ],
)
def test_other_files_are_not_marvel_energies(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        marvel.load(tmp_path / "a.txt")


def test_marvel_may_write_j_with_two_decimals(tmp_path):
    (tmp_path / "a.txt").write_text("0.50 0 0.000000 0.001 3\n1.50 0 4.250000 0.001 3\n")
    assert marvel.load(tmp_path / "a.txt")["energy"].tolist() == [0, 4.25]


def test_co2_has_the_isotopologues_0_a_and_b(tmp_path):
    lines = [line(f"2{x}", 650.5, 10, "011 11", " 0 0 0 01", "", "     Q  4e") for x in "0AB"]
    found = load(tmp_path, *(text.replace("   011 11", " 011 1 01") for text in lines))
    assert list(found) == ["13C-18O2", "17O-13C-18O", "13C-17O2"]
    upper, lower = found["13C-17O2"].drop(columns="unc").to_numpy().tolist()
    assert upper == ["f", "0", "11", "1", "0", "1", 4, 660.5]
    assert lower == ["e", "0", "0", "0", "0", "1", 4, 10]


def test_branches_tops_and_blank_fields(tmp_path, caplog):
    found = load(
        tmp_path,
        line("52", 2000, 30, "1", "0", "", "     P 10"),
        line("52", 2001, 40, "", "", "", ""),
        line("52", 2002, -1, "1", "0", "", "     R 10"),
        line("14", 1400, 20, " 0 1 0", " 0 0 0", "  2  1  2", "  1  0  1"),
    )
    assert found["13C-16O"][["j", "energy"]].to_numpy().tolist() == [[9, 2030], [10, 30]]
    assert found["1H-2H-16O"].iloc[0].tolist()[:7] == ["1", "2", "0", "1", "0", 2, 1420]
    assert "2 with blank quantum numbers" in caplog.text


@pytest.mark.parametrize(
    ("code", "slug", "quanta", "upper", "lower"),
    [
        ("82", "15N-16O", "X3/2   1|X1/2   0||   Q  2.5e", "2.5 f X 3/2 1", "2.5 e X 1/2 0"),
        ("81", "14N-16O", "X3/2   0|X1/2   0|m|  QQ  2.5e", "2.5 e X 3/2 0", "2.5 e X 1/2 0"),
        ("182", "37Cl-16O", "X1/2  11|X1/2   0||   R   .5f", "1.5 f X 1/2 11", "0.5 f X 1/2 0"),
        ("133", "16O-2H", "X1/2   1|X3/2   0|| QP 12.5ff", "11.5 f X 1/2 1", "12.5 f X 3/2 0"),
        ("131", "16O-1H", "X3/2   1|X3/2   0|| QQ  1.5fe", "1.5 f X 3/2 1", "1.5 e X 3/2 0"),
        ("72", "16O-18O", "b      2|X      0|| R 13Q 14     d", "14 14 b 2", "14 13 X 0"),
        ("73", "16O-17O", "X      0|X      0|| S  3U  2", "6 5 X 0", "2 3 X 0"),
        ("21", "12C-16O2", "0 0 0 11|0 0 0 01||     S  2e", "4 e 0 0 0 1 1", "2 e 0 0 0 0 1"),
        ("451", "1H2", "3|1||     Q  7m", "7 e 3", "7 e 1"),
        ("231", "1H-12C-14N", "0 1 1 0|0 0 0 0||     Q  6", "6 f 0 1 1 0", "6 e 0 0 0 0"),
        ("43", "15N-14N-16O", "01010 0|0 9 9 0||     R102f", "103 f 0 10 10 0", "102 f 0 9 9 0"),
        ("12", "1H2-18O", "1 0 1|0 0 0|  5  1  4|  3  1  2     q", "5 1 4 1 0 1", "3 1 2 0 0 0"),
        (
            "261",
            "1H-12C2-1H",
            "010 1 1 1-1- u|000 2 0 0 0+ g||     Q  8e",
            "8 f 0 1 0 1 1 1 -1 - u",
            "8 e 0 0 0 2 0 0 0 + g",
        ),
        (
            "281",
            "31P-1H3",
            "0 1 0 1  |0 0 0 0  | 12 10 1E| 11  9 0A+",
            "12 10 1 E 0 1 0 1",
            "11 9 0 A+ 0 0 0 0",
        ),
        ("361", "14N-16O_p", "1|0||     P  3", "2 e 1", "3 e 0"),
        (
            "62",
            "13C-1H4",
            "0 0 1 0 1F2|0 0 0 0 1A1|   10F1 12|    9F2  1",
            "10 F1 12 0 0 1 0 1 F2",
            "9 F2 1 0 0 0 0 1 A1",
        ),
        (
            "112",
            "15N-1H3",
            "0100 00 0 A2'|0000 00 0 A1'|10  9 a E'  E\"| 9  9 s E'  E'",
            "10 9 a E' E\" 0 1 0 0 0 0 0 A2'",
            "9 9 s E' E' 0 0 0 0 0 0 0 A1'",
        ),
    ],
)
def test_each_kind_of_quanta(tmp_path, code, slug, quanta, upper, lower):
    fields = quanta.split("|")
    if code == "112":  # ammonia's end in blanks
        fields[:2] = [f" {text}".ljust(15) for text in fields[:2]]
    frame = load(tmp_path, line(code, 100, 10, *fields))[slug]
    rows = zip(frame["j"], frame.filter(like="q").to_numpy(), strict=True)
    assert [" ".join([f"{j:g}", *labels]) for j, labels in rows] == [upper, lower]
    assert frame["energy"].tolist() == [110, 10]


def test_hyperfine_components_give_their_centre(tmp_path):
    def component(energy, f):
        return line("81", 100, energy, "X1/2   1", "X1/2   0", f"{1.5:15}", f"   R  0.5e{f:>5}")

    lines = [component(10, "0.5"), component(10, "0.5"), component(10.003, "1.5")]
    assert load(tmp_path, *lines)["14N-16O"]["energy"][1] == pytest.approx(10.002, abs=1e-9)
    assert load(tmp_path, *lines, component(10.0021, ""))["14N-16O"]["energy"][1] == 10.0021


def test_too_many_lines_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(hitran, "MAX_LINES", 0)
    with pytest.raises(InputError, match="past the limit"):
        load(tmp_path, line("52", 2000, 30, "1", "0", "", "     P 10"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("nu,sw\n1,2", "line 1: this is not"), (line("121", 1, 1, "", "", "", ""), "molecule 12")],
)
def test_other_files_are_not_hitran(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


def test_a_level_table_in_other_units_and_spellings(tmp_path, caplog):
    header = "Levels\nIsotopologue;V;j;E_calc (cm-1);E_obs / MHz;Source\n"
    (tmp_path / "a.csv").write_text(f"{header}CO;0;3/2;3,8;29979,2458(10);Ma\n")
    table = level_table.load(tmp_path / "a.csv")
    assert list(table.labels) == ["V"]
    assert "Source" not in table.cells
    assert "ignored Source" in caplog.text
    row = table.numbers.iloc[0]
    assert row[["j", "e_calc", "e_obs", "line"]].tolist() == pytest.approx([1.5, 3.8, 1, 3])
    assert row["unc"] == pytest.approx(1e-3 / 29979.2458)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("isotopologue,J\nCO,1", "no column 'e_calc'"),
        ("isotopologue,J,e_calc,e_obs\nCO,0,0,0\nCO,2,11.5,0", "line 3: e_obs is not positive"),
        (
            "isotopologue,J,e_calc,e_obs" + "".join(f"\nCO,{j},{j},{30 * j}" for j in range(9)),
            "different scales",
        ),
        ("isotopologue,J,e_calc\nCO,1,", "line 2: e_calc is empty"),
        ("isotopologue,J,e_calc\nCO,1.2,3", "line 2: J must be"),
        ("isotopologue,J,e_calc\n,1,3", "line 2: the isotopologue is empty"),
    ],
)
def test_bad_level_tables_are_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        level_table.load(tmp_path / "a.csv")


def test_the_real_files_load(data):
    folder = data / "isotope"
    for path in folder.glob("hitran/*.par"):
        levels = pd.concat(hitran.load(path).values())
        assert len(levels) > 700
    assert len(marvel.load(folder / "marvel/EnergyLevels.txt")) == 1578
    assert len(marvel.load(folder / "marvel/AlO_MARVEL_Energies_1.9-clean.txt")) == 6485
    with pytest.raises(InputError, match="transitions"):
        marvel.load(folder / "marvel/transitions_HO37Cl.txt")
