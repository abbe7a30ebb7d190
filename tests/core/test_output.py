"""`--out` harms nothing that is in the folder, and leaves no old answer beside a new one."""

import csv
import errno
from pathlib import Path

import pytest

from farkle_sim import InputError
from farkle_sim.core.output.folder import OutputFolder, Saved
from farkle_sim.core.parsing.files import noting_inputs, read_text


def write(folder, files, main="a.csv"):
    with OutputFolder(folder, main) as out:
        for name, text in files.items():
            out.text(name, text)
    return out


def texts(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


def test_a_result_replaces_all_of_the_last_one_of_its_kind_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, {"a.csv": "1", "extra.csv": "1"})
    write(tmp_path, {"b.csv": "1"}, main="b.csv")
    write(tmp_path, {"a.csv": "2"})
    assert texts(tmp_path) == {"notes.txt": "mine", "a.csv": "2", "b.csv": "1"}


@pytest.mark.parametrize("name", ["a.csv", "extra.csv"])
@pytest.mark.parametrize("ours_once", [False, True])
def test_a_file_that_the_user_wrote_or_edited_stops_every_file(name, ours_once, tmp_path):
    if ours_once:
        write(tmp_path, {"a.csv": "1", "extra.csv": "1"})
    (tmp_path / name).write_text("mine")
    before = texts(tmp_path)
    with pytest.raises(InputError, match=f"will not write over .*{name}") as refusal:
        write(tmp_path, {"a.csv": "2", "extra.csv": "2"})
    assert texts(tmp_path) == before
    assert texts(Path(str(refusal.value).rpartition(" are in ")[2]))["a.csv"] == "2"


def test_an_input_is_kept_though_we_wrote_it_and_it_has_another_name(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    (tmp_path / "link.csv").symlink_to(tmp_path / "a.csv")
    with noting_inputs(), pytest.raises(InputError, match="reads it"):
        read_text(tmp_path / "link.csv")
        write(tmp_path, {"a.csv": "2"})
    assert texts(tmp_path)["a.csv"] == "1"


def test_saved_games_that_a_rerun_replaces_are_set_aside(tmp_path):
    write(tmp_path, {"a.csv": "1", "games.json": Saved("first")})
    (earlier,) = write(tmp_path, {"a.csv": "2", "games.json": Saved("second")}).set_aside
    assert (earlier.read_text(), texts(tmp_path)["games.json"]) == ("first", "second")


def test_line_endings_that_git_changed_are_no_edit(tmp_path):
    write(tmp_path, {"a.csv": "1\n"})
    (tmp_path / "a.csv").write_bytes(b"1\r\n")
    assert write(tmp_path, {"a.csv": "2\n"}).files == [tmp_path / "a.csv"]


def test_a_full_disk_leaves_the_old_result_whole(tmp_path, monkeypatch):
    write(tmp_path, {"a.csv": "1", "extra.csv": "1"})
    write_bytes = Path.write_bytes

    def filling(path, data):
        if path.name == "extra.csv":
            raise OSError(errno.ENOSPC, "No space left")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(InputError, match="No space left"):
        write(tmp_path, {"a.csv": "2", "extra.csv": "2"})
    assert texts(tmp_path) == {"a.csv": "1", "extra.csv": "1"}


def test_a_kill_between_two_files_is_put_right_by_the_next_run(tmp_path, monkeypatch):
    write(tmp_path, {"a.csv": "1", "extra.csv": "1"})
    replace = Path.replace

    def killed(path, target):
        if path.name == "extra.csv":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", killed)
        write(tmp_path, {"a.csv": "2", "extra.csv": "2"})
    write(tmp_path, {"a.csv": "3", "extra.csv": "3"})
    assert texts(tmp_path) == {"a.csv": "3", "extra.csv": "3"}
    assert not list(tmp_path.rglob("drafts"))


def test_work_that_is_stopped_leaves_no_draft_and_an_old_draft_goes(tmp_path):
    with pytest.raises(KeyboardInterrupt), OutputFolder(tmp_path, "a.csv") as out:
        out.text("a.csv", "1")
        assert not list(tmp_path.iterdir())
        raise KeyboardInterrupt
    for name, file in ((".draft-k3j_x9aa", "shop.csv"), (".draft-chapter1", "novel.docx")):
        (tmp_path / name).mkdir(mode=0o700)
        (tmp_path / name / file).touch()
    write(tmp_path, {"a.csv": "1"})
    assert [folder.name for folder in tmp_path.glob(".draft-*")] == [".draft-chapter1"]


def test_a_folder_in_the_way_stops_every_file(tmp_path):
    (tmp_path / "b.txt").mkdir()
    with pytest.raises(InputError, match=r"b\.txt is a folder"):
        write(tmp_path, {"a.csv": "new", "b.txt": "new"})
    assert not texts(tmp_path)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    with OutputFolder(tmp_path, "t.csv") as out:
        out.table("t.csv", {"@name": ["=1+1", "a,b", ""], "points": [-5, 0, 1]})
    with (tmp_path / "t.csv").open() as file:
        rows = list(csv.reader(file))
    assert rows == [["'@name", "points"], ["'=1+1", "-5"], ["a,b", "0"], ["", "1"]]
