import csv
import errno

import numpy as np
import pytest

from farkle_sim import InputError
from farkle_sim.core import cache
from farkle_sim.core.output import OutputFolder


@pytest.fixture
def remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path / "cache"))
    calls = []

    def compute():
        calls.append(1)
        return {"a": np.arange(5000.0)}

    def ask(key="key"):
        assert np.array_equal(cache.stored("farkle_sim.farkle", key, compute)["a"], range(5000))
        return len(calls)

    return ask


def test_a_table_is_worked_out_once_for_each_key(remembered):
    assert [remembered(), remembered(), remembered("other")] == [1, 1, 2]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:999], lambda b: b[:999] + b"?" + b[1000:]]
)
def test_a_damaged_table_is_rebuilt(damage, remembered, tmp_path):
    remembered()
    (file,) = tmp_path.rglob("*.npz")
    file.write_bytes(damage(file.read_bytes()))
    assert [remembered(), remembered()] == [2, 2]


def test_no_cache_folder_is_no_error(remembered, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert [remembered(), remembered()] == [1, 2]


def test_the_hash_follows_the_layers_below(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    hashes = []
    for folder in ("game/part", "game", "core", "other"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "a.py").write_text("pass")
        hashes.append(cache.code_hash.__wrapped__("farkle_sim.game.part"))
    assert len(set(hashes[:3])) == 3 and hashes[3] == hashes[2]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failed_run_leaves_earlier_results_whole(fault, raised, tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(raised), OutputFolder(tmp_path) as out:
        out.text("a.txt", "new")
        raise fault
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_folder_in_the_way_stops_every_file(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    (tmp_path / "b.txt").mkdir()
    with pytest.raises(InputError, match=r"b\.txt is a folder"), OutputFolder(tmp_path) as out:
        out.text("a.txt", "new")
        out.text("b.txt", "new")
    assert (tmp_path / "a.txt").read_text() == "old"


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    with OutputFolder(tmp_path) as out:
        out.table("t.csv", {"@name": ["=1+1", "a,b", ""], "points": [-5, 0, 1]})
    with (tmp_path / "t.csv").open() as file:
        rows = list(csv.reader(file))
    assert rows == [["'@name", "points"], ["'=1+1", "-5"], ["a,b", "0"], ["", "1"]]
