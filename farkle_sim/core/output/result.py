"""What every result can do: be read, become JSON, tables and plots, and be saved."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

from ..config.model import Labelled, Model
from ..errors import InputError
from .folder import OutputFolder
from .view import View

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

L = TypeVar("L", bound=Labelled)
Method = Literal["exact", "bounded", "simulated", "unbounded", "search", "estimated"]
Plot = Callable[["Axes | None"], "Axes"]
Columns = dict[str, Any] | list[dict[str, Any]]


class Result(ABC):
    """An answer. It prints as the command does, and shows as a table in Jupyter.

    Attributes:
        rules: The rules that it assumed.

    Example:
        >>> fs.Farkle().solve().method
        'exact'
    """

    @property
    def method(self) -> Method:
        """How the figures were found: `exact`, `bounded`, `simulated` and so on."""
        if self._why_unbounded:
            return "unbounded"
        return "exact" if self._is_exact else "bounded"

    @property
    def _why_unbounded(self) -> str | None:
        """The reason that there is no answer, where a score can grow for ever."""
        return None

    @property
    def _is_exact(self) -> bool:
        return True

    @abstractmethod
    def _rules(self) -> Model: ...

    @abstractmethod
    def _view(self) -> View: ...

    @abstractmethod
    def _data(self) -> dict[str, Any]: ...

    @abstractmethod
    def _tables(self) -> dict[str, "Columns | pd.DataFrame"]:
        """Tables by file name, the main one first."""

    def _plots(self) -> dict[str, Plot]:
        """Plots by file name, the main one first."""
        return {}

    def _files(self) -> dict[str, str | None]:
        """The text of any other files, by their whole names; None for one that it lacks."""
        return {}

    def _notes(self) -> list[str]:
        """Sentences about any rule that could not act as written."""
        return []

    def _figures(self, names: str) -> dict[str, Any]:
        """These attributes, for `_data`."""
        return {name: getattr(self, name) for name in names.split()}

    def _unbounded_fact(self, label: str) -> tuple[str, str]:
        return label, f"unbounded: {self._why_unbounded}"

    def _shown(self) -> View:
        view = self._view()
        return dataclasses.replace(view, notes=[*view.notes, *self._notes()])

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints. A figure that does not exist is None.

        Example:
            >>> fs.Farkle().score("115").to_dict()["points"]
            250
        """
        notes = {"notes": self._notes()} if self._notes() else {}
        data = {"method": self.method, **self._data(), **notes, "rules": self._rules().to_dict()}
        if reason := self._why_unbounded:
            data |= {"expected": None, "reason": reason}
        return {key: _for_json(value) for key, value in data.items()}

    def to_frame(self) -> "pd.DataFrame":
        """The main table, as a pandas DataFrame.

        Example:
            >>> len(fs.Farkle().odds().to_frame())
            6
        """
        import pandas as pd

        return pd.DataFrame(next(iter(self._tables().values())))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the main picture, and return its axes.

        Args:
            ax: The matplotlib axes to draw on; by default a new figure.

        Example:
            >>> axes = fs.Farkle().solve().plot()
        """
        plots = self._plots()
        if not plots:
            raise InputError(f"this {self.method} {type(self).__name__} has nothing to plot")
        return next(iter(plots.values()))(ax)

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write every table as CSV and every plot as PNG, and return the files.

        It replaces an earlier result of this kind, but never a file that you wrote or edited.

        Args:
            folder: Where to write. It is made if need be.

        Example:
            >>> files = fs.Farkle().odds().save("odds")
        """
        return self._saved(folder).files

    def _saved(self, folder: str | PathLike[str], command: str = "") -> OutputFolder:
        tables = self._tables()
        main, rules = f"{next(iter(tables))}.csv", self._rules().model_dump_json()
        with OutputFolder(folder, main, command, rules) as out:
            for name, page in self._files().items():
                out.text(name, page)
            for name, table in tables.items():
                out.table(f"{name}.csv", table)
            for name, plot in self._plots().items():
                out.plot(f"{name}.png", plot)
        return out

    def __repr__(self) -> str:
        return self._shown().text()

    def _repr_html_(self) -> str:
        return self._shown().html()


@dataclass(frozen=True, eq=False, repr=False)
class RuledResult(Result, Generic[L]):
    """A result whose titles name its rules."""

    rules: L

    def _rules(self) -> L:
        return self.rules

    def _title(self, subject: str) -> str:
        return f"{subject} ({self.rules.label})"


def columns(kind: type[NamedTuple], rows: Sequence[NamedTuple]) -> dict[str, Any]:
    """As a table, which has its headings even if it has no rows."""
    return {name: [getattr(row, name) for row in rows] for name in kind._fields}


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
