"""Reading users' files as text, and remembering which of them a command has read."""

import contextlib
import math
import shutil
import uuid
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

from ..errors import InputError

_inputs: ContextVar[list[Path] | None] = ContextVar("inputs", default=None)


@contextlib.contextmanager
def noting_inputs() -> Iterator[None]:
    """Each file that is read in this block is an input, which no output may replace."""
    token = _inputs.set([])
    try:
        yield
    finally:
        _inputs.reset(token)


def is_input(path: Path) -> bool:
    inputs = _inputs.get() or ()
    return path.exists() and any(read.exists() and path.samefile(read) for read in inputs)


def read_text(path: Path, mebibytes: int = 1) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with `\\n` between its lines."""
    import charset_normalizer

    try:
        with path.open("rb") as file:
            data = file.read(mebibytes * 2**20 + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > mebibytes * 2**20:
        raise InputError(f"{path} is too large; a file may be at most {mebibytes} MiB")
    if (inputs := _inputs.get()) is not None:
        inputs.append(path.absolute())
    # Tables of numbers look like noise to the library's test of language, so that is switched off.
    # Nearly any bytes are valid Windows-1252, which therefore comes last.
    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{path} is not a text file; save it as CSV or plain text, in UTF-8")
    return str(best).replace("\r\n", "\n").replace("\r", "\n")


def replace_text(path: Path, text: str) -> None:
    """Write a file in one step, so that a kill or a full disk leaves the old one whole."""
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
