import ase
import numpy as np
import pytest

from herzberg import InputError, orbital, workers
from herzberg.quantum import dft

SMALL = {"basis": "6-31g", "stability": False}


def hydrogen(distance):
    return ase.Atoms("H2", [(0, 0, 0), (0, 0, distance)], info={"fold": 2, "homo": -3, "mu": 1})


def test_vertical_states_are_written_and_read_back(tmp_path):
    output = tmp_path / "h2.extxyz"
    table = orbital.label(hydrogen(0.74), states=["0,1", (1, 2)], output=output, **SMALL)
    neutral, cation = orbital.read_structures(output)
    assert table["energy"].tolist() == [neutral.labels["energy"], cation.labels["energy"]]
    assert cation.labels["energy"] - neutral.labels["energy"] == pytest.approx(16.4, abs=0.5)
    assert neutral.labels["fold"] == 2
    assert "mu" not in neutral.labels
    assert "level=PBE0/6-31g" in output.read_text()
    assert list(tmp_path.iterdir()) == [output]


def test_optimize_gives_each_state_its_geometry(tmp_path):
    output = tmp_path / "h2.extxyz"
    orbital.label(hydrogen(0.9), states=["0,1", "1,2"], optimize=True, output=output, **SMALL)
    lengths = [np.ptp(s.positions[:, 2]) for s in orbital.read_structures(output)]
    assert lengths == pytest.approx([0.74, 1.1], abs=0.04)


def test_a_contaminated_state_is_left_out(tmp_path):
    chains = [ase.Atoms("H3", np.outer([0, step, 2 * step], [0, 0, 1])) for step in (0.9, 2.0)]
    table = orbital.label(chains, output=tmp_path / "h3.extxyz", **SMALL)
    assert table["status"].tolist() == ["ok", "spin-contaminated"]
    assert len(orbital.read_structures(tmp_path / "h3.extxyz")) == 1


def test_a_stopped_run_resumes(tmp_path, monkeypatch):
    solve, calls = dft.solve_states, []

    def interrupted(states, *args, **options):
        calls.append(states[0].positions[1, 2])
        if len(calls) == 2:
            raise KeyboardInterrupt
        return solve(states, *args, **options)

    monkeypatch.setattr(dft, "solve_states", interrupted)
    molecules, output = [hydrogen(0.7), hydrogen(0.8)], tmp_path / "h2.extxyz"
    with pytest.raises(KeyboardInterrupt):
        orbital.label(molecules, output=output, **SMALL)
    assert not output.exists()
    assert len(orbital.label(molecules, output=output, **SMALL)) == 2
    assert calls == [0.7, 0.8, 0.8]


def test_a_cluster_gives_the_local_result(tmp_path, cluster):
    molecules = [hydrogen(0.7), hydrogen(0.8)]
    local = orbital.label(molecules, output=tmp_path / "local.xyz", **SMALL)
    with workers(scheduler=cluster):
        assert orbital.label(molecules, output=tmp_path / "far.xyz", **SMALL).equals(local)


@pytest.mark.parametrize(("state", "cause"), [("cation", "not a state"), ("1,1", "must be even")])
def test_bad_states_are_refused_before_any_work(tmp_path, state, cause):
    with pytest.raises(InputError, match=cause):
        orbital.label(hydrogen(0.74), states=["0,1", state], output=tmp_path / "h2.xyz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("state", ["1,2", (1, 2)])
def test_one_state_needs_no_list(tmp_path, state):
    hydrogen = orbital.Structure("H2", [1, 1], [[0, 0, 0], [0, 0, 0.74]])
    table = orbital.label(hydrogen, state=state, basis="sto-3g", output=tmp_path / "a.xyz")
    assert table[["charge", "multiplicity"]].to_numpy().tolist() == [[1, 2]]
