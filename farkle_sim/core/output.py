"""Writing a set of files so that earlier results stay whole if anything goes wrong."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from .errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class OutputFolder:
    """Files are drafted in a hidden folder, and moved into place once all of them are written.

    Entering the block proves that the folder can be written, so enter it before long work.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self.files: list[Path] = []

    def __enter__(self) -> Self:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._drafts = Path(tempfile.mkdtemp(prefix=".draft-", dir=self.folder))
        except OSError as error:
            raise self._failure(error) from None
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._publish()
        except OSError as late:
            error = late
        finally:
            shutil.rmtree(self._drafts, ignore_errors=True)
        if isinstance(error, OSError):
            raise self._failure(error) from None

    def text(self, name: str, text: str) -> None:
        self._draft(name).write_text(text, encoding="utf-8")

    def table(self, name: str, table: Any) -> None:
        """Write anything that makes a DataFrame as CSV."""
        import pandas as pd

        frame = pd.DataFrame(table).rename(columns=_as_text)
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            frame[column] = frame[column].map(_as_text)
        frame.to_csv(self._draft(name), index=False, lineterminator="\n")

    def plot(self, name: str, plot: Callable[["Axes"], object]) -> bytes:
        """Write a plot as PNG, and return the image."""
        from .plotting import png

        image = png(plot)
        self._draft(name).write_bytes(image)
        return image

    def _draft(self, name: str) -> Path:
        self.files.append(self.folder / name)
        (self._drafts / name).parent.mkdir(parents=True, exist_ok=True)
        return self._drafts / name

    def _publish(self) -> None:
        for file in self.files:
            file.parent.mkdir(parents=True, exist_ok=True)
            if file.is_dir():
                raise OSError(errno.EISDIR, f"{file.name} is a folder")
            if not os.access(file.parent, os.W_OK):
                raise OSError(errno.EACCES, f"{file.parent} is read-only")
        for file in self.files:
            (self._drafts / file.relative_to(self.folder)).replace(file)

    def _failure(self, error: OSError) -> InputError:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        return InputError(f"cannot write to the folder {self.folder}: {cause or error}")


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in set("=+-@") else cell
