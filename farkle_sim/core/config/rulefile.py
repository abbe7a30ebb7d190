"""Reading and writing rule files: presets, `extends` and the format version."""

import contextlib
import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..errors import InputError, prefixed, shown, unknown
from ..parsing.files import read_text
from .model import Model, merged, spelling, tidy
from .toml_text import FORMAT, parse_toml

MAX_EXTENDS = 32

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class RuleBook(Generic[M]):
    """The presets of one game, and the reader of its rule files."""

    model: type[M]
    folder: Path
    default: str
    inherits: bool = True  # whether a file that extends nothing extends the default

    def presets(self) -> list[str]:
        """The presets' names, the default first."""
        names = (path.stem for path in self.folder.glob("*.toml"))
        return sorted(names, key=lambda name: (name != self.default, name))

    def about(self, preset: str) -> str:
        """The comment on the first line of a preset's file."""
        text = (self.folder / f"{preset}.toml").read_text(encoding="utf-8")
        return text.partition("\n")[0].removeprefix("# ")

    def load(self, source: str | PathLike[str] | Mapping[str, object] | M | None) -> M:
        """The rules of a preset, a file, or a dict laid out like a file; for None, the default."""
        source = self.default if source is None else source
        if isinstance(source, self.model):
            return source
        if not isinstance(source, str | PathLike | Mapping):
            raise InputError(f"rules are a preset's name, a file or a dict, not {shown(source)}")
        if isinstance(source, Mapping):
            return self.model.read(self._extended(_versioned(tidy(source)), Path("custom"), ()))
        path = self._find(source, Path())
        return self._preset(path) if path.parent == self.folder else self._load(path, ())

    def over(self, base: M, source: str | PathLike[str] | Mapping[str, object] | M) -> M:
        """As `load`, but a file or dict that extends nothing changes `base` instead."""
        if not isinstance(source, str | PathLike | Mapping):
            return self.load(source)
        path = None if isinstance(source, Mapping) else self._find(source, Path())
        data = read_toml(path) if path else _versioned(tidy(source))
        if "extends" in data or (path and path.parent == self.folder):
            return self.load(source)
        try:
            named = {"name": path.stem[:200]} if path else {}
            return self.model.read(self._merged(base.to_dict() | named, data))
        except InputError as error:
            raise InputError(f"{path}: {error}" if path else str(error)) from None

    @functools.cache  # noqa: B019 - there is one book for each game, and it lasts
    def _preset(self, path: Path) -> M:
        return self._load(path, ())

    def _find(self, source: str | PathLike[str], beside: Path) -> Path:
        if isinstance(source, str) and spelling(source) in self.presets():
            return self.folder / f"{spelling(source)}.toml"
        path = beside / source
        if isinstance(source, str) and not ({".", "/", "\\"} & set(source) or _is_file(path)):
            raise InputError(unknown("preset", source, self.presets()))
        return path

    def _load(self, path: Path, children: tuple[Path, ...]) -> M:
        data = read_toml(path)
        if any(path.samefile(child) for child in children):
            circle = " -> ".join(file.name for file in (*children, path))
            raise InputError(f"{path} extends itself: {circle}")
        if len(children) >= MAX_EXTENDS:
            raise InputError(f"{children[0]}: `extends` goes more than {MAX_EXTENDS} files deep")
        if path == self.folder / f"{self.default}.toml":
            data["name"] = self.default
        else:
            data = self._extended(data, path, (*children, path))
        try:
            return self.model.read(data)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def _extended(self, data: dict[str, Any], path: Path, children: tuple[Path, ...]) -> Any:
        """`data` laid over the rules that it extends, and named after its file."""
        if "extends" not in data and not self.inherits:
            return {"name": path.stem[:200]} | data
        parent = data.pop("extends", self.default)
        if not isinstance(parent, str):
            raise InputError(f"{path}: extends should name a preset or a file")
        base = self._load(self._find(parent, path.parent), children).to_dict()
        with prefixed(path) if children else contextlib.nullcontext():
            return self._merged(base | {"name": path.stem[:200]}, data)

    def _merged(self, base: dict[str, Any], data: dict[str, Any]) -> Any:
        return merged(base, self.model.respelled(base, [], data)[1])


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long for the file system
        return False


def read_toml(path: Path) -> dict[str, Any]:
    """A file's tables with tidy keys, less the format version, which is checked."""
    text = read_text(path)
    try:
        return _versioned(tidy(parse_toml(text)))
    except RecursionError:
        raise InputError(f"{path}: settings are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _versioned(data: dict[str, Any]) -> dict[str, Any]:
    version = data.pop("format", FORMAT)
    if version not in (FORMAT, str(FORMAT)):
        raise InputError(f"its format is {shown(version)}, and this release reads format {FORMAT}")
    return data
