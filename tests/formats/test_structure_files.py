import io
import tarfile

import pytest

from herzberg import InputError
from herzberg.formats import structure_files

WATER = "3\n{}\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def archive(path, files):
    with tarfile.open(path, "w:xz" if path.suffix == ".xz" else "w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


def names(path):
    return [geometry.name for geometry in structure_files.load(path)]


def test_names_in_a_folder(tmp_path):
    plain = WATER.format("")
    files = {"b.xyz": plain * 2, "a.XYZ": plain, "c.extxyz": WATER.format("name=own")}
    files |= {"x/opt.xyz": plain, "y/opt.xyz": plain, "._a.xyz": "junk", "notes.txt": "junk"}
    assert names(write(tmp_path, files)) == ["a", "b_1", "b_2", "own", "x/opt", "y/opt"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_files(tmp_path, encoding):
    text = WATER.format('name="eau légère" charge=1')
    (tmp_path / "a.xyz").write_text(text, encoding=encoding, newline="\r\n")
    assert names(tmp_path / "a.xyz") == ["eau légère"]


def test_the_files_that_xtb_reads(tmp_path):
    files = {"a.xyz": WATER.format(""), "b.xyz": WATER.format("0 3"), ".CHRG": "+1\n", ".UHF": "1"}
    read = structure_files.load(write(tmp_path, files))
    assert [(x.charge, x.multiplicity) for x in read] == [(1, 2), (0, 3)]
    with pytest.raises(InputError, match=r"\.CHRG.*whole number"):
        names(write(tmp_path, {".CHRG": "plus"}) / "a.xyz")


def test_an_archive_is_read_without_unpacking(tmp_path):
    paper = WATER.format("vertical ; 1 ; doublet ; -75.9 ; -23.0 ; -16.0 ; 0.002")
    files = {"set/0.xyz": paper, "../1.xyz": paper, "set/._0.xyz": "junk", "set/INFO": "junk"}
    path = archive(tmp_path / "set.tar.xz", files)
    assert names(path) == ["vertical/0", "vertical/1"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "kept"), [("a.tar.xz", -20), ("a.tar.xz", 90), ("a.tar", 1024)])
def test_a_cut_archive_is_refused(tmp_path, name, kept):
    path = archive(tmp_path / name, {f"{i}.xyz": WATER.format(i) for i in range(9)})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        names(path)


def test_a_member_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(structure_files, "MAX_UNPACKED_BYTES", 2000)
    with pytest.raises(InputError, match="unpacked bytes is past the limit"):
        names(archive(tmp_path / "a.tar.xz", {"a.xyz": "\n" * 3000}))


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="no structure here"):
        names(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        names(tmp_path / "absent.xyz")
    with pytest.raises(InputError, match="unpack it"):
        names(tmp_path / "a.xyz.gz")


def test_a_folder_goes_on_past_a_bad_file(tmp_path):
    files = {"a.xyz": "\n", "b.xyz": WATER.format("")[:-9], "c.xyz": WATER.format("")}
    empty, cut, whole = structure_files.load(write(tmp_path, files))
    assert "a.xyz: this file is empty" in str(empty.error)
    assert (cut.name, cut.error.line) == ("b", 5)
    assert whole.numbers.tolist() == [8, 1, 1]


def test_turbomole_coordinates_are_in_bohr(tmp_path):
    files = {"coord": "$coord\n 0 0 0 h\n 0 0 2.0 h\n$end\n", ".CHRG": "1"}
    (ion,) = structure_files.load(write(tmp_path, files) / "coord")
    assert (ion.charge, ion.positions[1, 2]) == (1, pytest.approx(1.05835, abs=1e-5))


def test_a_folder_of_jobs_is_read_from_their_outputs_or_else_their_inputs(tmp_path):
    atoms = WATER.partition("{}\n")[2]
    write(tmp_path, {"a.inp": f"* xyz 2 1\n{atoms}*", "b.gjf": f"# hf\n\nb\n\n-1 2\n{atoms}"})
    assert [x.charge for x in structure_files.load(tmp_path)] == [2, -1]
    job = f"| 1> * xyz 1 2\nCARTESIAN COORDINATES (ANGSTROEM)\n-\n{atoms}\nORCA TERMINATED NORMALLY"
    files = {"a.out": job, "a.xyz": WATER.format(""), "a_trj.xyz": WATER.format("") * 3}
    write(tmp_path, files | {"slurm-1.out": "module load ORCA", "a_atom53.out": job})
    assert [(x.name, x.charge) for x in structure_files.load(tmp_path)] == [("a", 1)]
    with pytest.raises(InputError, match="no ORCA or Gaussian output"):
        names(tmp_path / "slurm-1.out")


def test_the_trajectories_of_xtb_and_orca(tmp_path):
    frame = WATER.format(" energy: -5.07 gnorm: 0.001 xtb: 6.7.1")
    write(tmp_path, {"xtbopt.log": frame * 2, "path.allxyz": f"{frame}>\n{frame}"})
    assert names(tmp_path / "xtbopt.log") == ["xtbopt_1", "xtbopt_2"]
    assert names(tmp_path / "path.allxyz") == ["path_1", "path_2"]


def test_a_job_in_a_folder_is_read_once_and_found_without_its_banner(tmp_path, monkeypatch):
    atoms = WATER.partition("{}\n")[2]
    job = "\n" * 9000 + f"CARTESIAN COORDINATES (ANGSTROEM)\n-\n{atoms}\nORCA TERMINATED NORMALLY"
    write(tmp_path, {"a.out": "* O   R   C   A *" + job, "b.out": job})
    read, whole = [], structure_files.read_text
    monkeypatch.setattr(structure_files, "read_text", lambda x: read.append(x.name) or whole(x))
    assert names(tmp_path) == ["a", "b"]
    assert read.count("a.out") == 1
