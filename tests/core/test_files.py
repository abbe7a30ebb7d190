import os
import time
import zipfile

import numpy as np
import pytest

from farkle_sim import InputError
from farkle_sim.core import cache
from farkle_sim.core.files import read_text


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


def test_kernels_and_tables_of_old_versions_go(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))
    old, recent, other = (tmp_path / "kernels" / n for n in ("0" * 16, "1" * 16, "not-ours"))
    for folder, days in ((old, 30), (recent, 1), (other, 30)):
        folder.mkdir(parents=True)
        os.utime(folder, (time.time() - days * 86400,) * 2)
    own = cache.cache_folder("kernels", "farkle_sim.farkle")
    assert set(own.parent.iterdir()) == {own, recent, other}


def test_a_stored_table_holds_only_its_own_arrays(tmp_path, monkeypatch):
    """NumPy 2.0 and 2.1 take any keyword of `savez` for one more array."""
    monkeypatch.setenv("FARKLE_SIM_CACHE", str(tmp_path))
    for _ in range(2):
        assert list(cache.stored("farkle_sim.farkle", "key", lambda: {"a": np.ones(3)})) == ["a"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["a", "dice = 5\n", "name;w1\nWürfel;1\n", "Devil\u2019s die €5\n", "é\n" + "1,2\n" * 999],
)
def test_text_is_read_however_it_was_saved(encoding, text, tmp_path):
    (tmp_path / "file").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "file") == text


def test_a_file_that_is_no_text_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "dice.xlsx", "w") as workbook:
        workbook.writestr("sheet.xml", "<sheet/>")
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "dice.xlsx")
