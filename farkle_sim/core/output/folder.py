"""Writing a result's files into a folder, without harm to anything that is there already."""

import codecs
import contextlib
import errno
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from ..errors import InputError
from ..parsing.files import is_input
from .manifest import Entry, digest, has_our_layout, read_manifest, write_manifest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RECORDS = ".farkle-sim"  # the folder of the manifest, of drafts, and of files that were set aside
WRITTEN_KINDS = {".csv", ".html", ".json", ".png", ".toml", ".txt"}


class Saved(str):
    """The text of games or a fit. Only the same command replaces it, and sets the old aside."""


class Copy(str):
    """The text of games or a fit that came from elsewhere. It never replaces saved ones."""


class GameLog(str):
    """The text of a game's log. It takes a free name, and is the player's file from then on."""


class OutputFolder:
    """Gathers the files of one result, and moves them into place when its block ends.

    A manifest in the folder tells our files from the user's. A file is replaced only if we wrote
    it, nobody has changed it, and the command did not read it; otherwise nothing is written. What
    is left of the last result with the same `main` file is removed. So is one under other `rules`
    that came from the same `command`, or that this result takes a file from.
    """

    def __init__(
        self, folder: str | PathLike[str], main: str, command: str = "", rules: str = ""
    ) -> None:
        self.folder = Path(folder)
        self.files: list[Path] = []  # once written
        self.set_aside: list[Path] = []  # copies of what could not be made again
        self._origin = Entry([], main, command, digest(rules.encode()), False)
        self._contents: dict[str, bytes] = {}
        self._texts: dict[str, str | None] = {}
        self._manifest = self.folder / RECORDS / "manifest.json"

    def __enter__(self) -> Self:
        require_writable(self.folder)
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            from filelock import FileLock

            with _writing_to(self.folder):
                self._manifest.parent.mkdir(exist_ok=True)
                try:
                    with FileLock(self._manifest.with_name("lock")):
                        self._publish()
                finally:
                    if not self._manifest.exists():
                        shutil.rmtree(self._manifest.parent, ignore_errors=True)

    def text(self, name: str, text: str | None) -> None:
        """None says that this result lacks a file which others of its kind have."""
        self._texts[name] = text
        if text is not None:
            self._contents[name] = text.encode()

    def content(self, name: str, content: bytes) -> None:
        self._contents[name] = content

    def table(self, name: str, table: Any) -> None:
        self.content(name, as_csv(table))

    def plot(self, name: str, plot: Callable[["Axes"], object]) -> None:
        from ..plots.style import png

        self.content(name, png(plot))

    def check_early(self) -> None:
        """Before long work, refuse a folder in which a file of the last result is in the way."""
        with _writing_to(self.folder):
            entries, main = read_manifest(self._manifest), self._origin.main
            for name in {main, *self._superseded(entries)} - self._contents.keys():
                path = self.folder / name
                if path.is_file() and not is_input(path):
                    self._require_ours(name, entries, self._written_before_manifests(entries))
            for name in self._contents:
                self._is_in_the_way(name, entries, self._written_before_manifests(entries))

    def require_unedited(self) -> None:
        """Refuse a folder in which the user has edited a file of the last such result."""
        entries = read_manifest(self._manifest)
        for name in self._superseded(entries):
            if (self.folder / name).is_file():
                self._require_ours(name, entries, unlisted=False)

    def _publish(self) -> None:
        entries = read_manifest(self._manifest)
        self._name_logs()
        unlisted = self._written_before_manifests(entries)
        lacking = [name for name, text in self._texts.items() if text is None and unlisted]
        stale = sorted({*self._superseded(entries), *lacking} - self._contents.keys())
        try:
            going = [
                name
                for name in (*self._contents, *stale)
                if self._is_in_the_way(name, entries, unlisted)
            ]
        except InputError as error:
            raise InputError(f"{error}. The new files are in {self._elsewhere()}") from None

        drafts = self._draft()
        for name in going:
            if name not in entries or entries[name].saved or name.endswith(".toml"):
                self._set_aside(name)
        listed = entries | self._new_entries(entries)
        # The manifest first knows both contents, so that a kill midway leaves no file unknown.
        either = {
            name: entry._replace(digests=[*entry.digests, *entries.get(name, entry).digests])
            for name, entry in listed.items()
        }
        write_manifest(self._manifest, either)
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # a section's folder goes once it is empty
                (self.folder / name).parent.rmdir()
        for name in self._contents:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (drafts / name).replace(self.folder / name)
        write_manifest(self._manifest, {n: e for n, e in listed.items() if n not in stale})
        self.files = [self.folder / name for name in self._contents]
        for folder in (drafts, *filter(_is_abandoned_draft, self.folder.glob(".draft-*"))):
            shutil.rmtree(folder, ignore_errors=True)

    def _name_logs(self) -> None:
        for name in [name for name, text in self._texts.items() if isinstance(text, GameLog)]:
            path, content = self.folder / name, self._contents.pop(name)
            numbered = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
            free = next(
                each.relative_to(self.folder).as_posix()
                for each in itertools.chain([path], numbered)
                if not each.exists() or digest(each.read_bytes()) == digest(content)
            )
            self._contents = {free: content} | self._contents
            self._texts[free] = self._texts.pop(name)

    def _superseded(self, entries: dict[str, Entry]) -> Iterator[str]:
        new = self._origin
        broken_up = {entries[name].main for name in self._contents if name in entries}
        for name, old in entries.items():
            overtaken = (old.command and old.command == new.command) or old.main in broken_up
            if old.main == new.main or (overtaken and old.rules != new.rules):
                yield name

    def _written_before_manifests(self, entries: dict[str, Entry]) -> bool:
        """Whether the folder holds this kind of result from a release that kept no manifest."""

        def is_ours(name: str) -> bool:
            path, new = self.folder / name, self._contents.get(name, b"")
            unlisted = name not in entries and path.is_file()
            return unlisted and has_our_layout(name, path.read_bytes(), new)

        main = self._origin.main
        if not (is_ours(main) and main.endswith(".csv")):
            return is_ours(main)
        # A user's table may well have the first columns of ours, so look for more.
        old, new = (self.folder / main).read_bytes(), self._contents[main]
        same_header = old.splitlines()[0] == new.removeprefix(codecs.BOM_UTF8).splitlines()[0]
        return same_header or any(is_ours(plot.name) for plot in self.folder.glob("*.png"))

    def _is_in_the_way(self, name: str, entries: dict[str, Entry], unlisted: bool) -> bool:
        """Whether a file must go for this result to be written. Refuses one that may not."""
        path, text = self.folder / name, self._texts.get(name)
        if path.is_dir():
            raise OSError(errno.EISDIR, f"{name} is a folder")
        if path.parent.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise OSError(errno.EACCES, f"{path.parent} is not a folder that can be written")
        if not path.exists():
            return False
        if name in self._contents and digest(path.read_bytes()) == digest(self._contents[name]):
            return False
        if is_input(path):
            raise self._refusal(name, "this command reads it")
        self._require_ours(name, entries, unlisted)
        entry = entries.get(name)
        may_be_saved = entry.saved if entry else isinstance(text, Copy)
        made_again = not isinstance(text, Copy) and (not entry or entry.main == self._origin.main)
        if may_be_saved and not made_again:
            raise self._refusal(name, "it holds games or a fit that another command saved")
        return True

    def _require_ours(self, name: str, entries: dict[str, Entry], unlisted: bool) -> None:
        old = (self.folder / name).read_bytes()
        if name in entries:
            if digest(old) not in entries[name].digests:
                raise self._refusal(name, "it has been edited since farkle-sim wrote it")
        elif not (unlisted and has_our_layout(name, old, self._contents.get(name, b""))):
            raise self._refusal(name, "it is not as farkle-sim wrote it, so it may be your own")

    def _refusal(self, name: str, reason: str) -> InputError:
        return InputError(
            f"will not write over {self.folder / name}: {reason}. Nothing there was changed; "
            "move that file, or name another folder"
        )

    def _new_entries(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        found = {}
        for name, content in self._contents.items():
            text, digests = self._texts.get(name), [digest(content)]
            still_saved = name in entries and entries[name].saved and isinstance(text, Copy)
            if isinstance(text, Copy) and name not in entries and (self.folder / name).exists():
                continue  # the original, which this is a copy of
            if not (isinstance(text, GameLog) or still_saved):
                found[name] = self._origin._replace(digests=digests, saved=isinstance(text, Saved))
        return found

    def _draft(self) -> Path:
        """Write every file aside first, so that a full disk leaves the old result whole."""
        drafts = self._manifest.with_name("drafts")
        shutil.rmtree(drafts, ignore_errors=True)
        try:
            return self._write_into(drafts)
        except BaseException:
            shutil.rmtree(drafts, ignore_errors=True)
            raise

    def _elsewhere(self) -> Path:
        """Keep the work that cannot go where it was meant to."""
        return self._write_into(Path(tempfile.mkdtemp(prefix="farkle-sim-")))

    def _write_into(self, folder: Path) -> Path:
        for name, content in self._contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    def _set_aside(self, name: str) -> None:
        path = self.folder / name
        copy = self._manifest.with_name("earlier") / name
        copy = copy.with_stem(f"{copy.stem}-{digest(path.read_bytes())[:8]}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        self.set_aside.append(Path(shutil.copy2(path, copy)))


def require_writable(folder: Path) -> None:
    """Make the folder, and prove that it takes files. Call this before long work."""
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to the folder {folder}: {cause or error}") from None


def _is_abandoned_draft(folder: Path) -> bool:
    """farkle-sim 0.1.0 left one behind when it was killed."""
    private = folder.is_dir() and (os.name == "nt" or folder.stat().st_mode & 0o777 == 0o700)
    files = (file for file in folder.rglob("*") if file.is_file())
    named = re.fullmatch(r"\.draft-[a-z0-9_]{8}", folder.name)
    return bool(private and named) and all(file.suffix in WRITTEN_KINDS for file in files)


def as_csv(table: Any) -> bytes:
    """Of anything that makes a DataFrame."""
    import pandas as pd

    frame = pd.DataFrame(table).rename(columns=_as_text)
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        frame[column] = frame[column].map(_as_text)
    text = frame.to_csv(index=False, lineterminator="\n")
    # Excel reads UTF-8 only after a byte order mark, which ASCII can do without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in set("=+-@") else cell
