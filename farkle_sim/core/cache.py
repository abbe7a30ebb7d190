"""The user's cache folder, which holds compiled kernels and slow tables."""

import contextlib
import functools
import hashlib
import itertools
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import platformdirs

from .arrays import Array

PACKAGE = Path(__file__).parents[1]
MOST_STORED_BYTES = 2**30
KEPT_SECONDS, IN_USE_SECONDS = 7 * 86400, 3600
MOST_FOLDERS = 30  # of one kind; a version has about ten
BUILT_ON_REROLL = ("combat", "yahtzee")


@functools.cache
def code_hash(package: str) -> str:
    """A hash of the sources of a package, of the packages around it, and of the layers below."""
    parts = package.split(".")[1:]
    folders = {PACKAGE / "core"} | {PACKAGE.joinpath(*parts[: n + 1]) for n in range(len(parts))}
    if parts and parts[0] in BUILT_ON_REROLL:
        folders.add(PACKAGE / "reroll")
    digest = hashlib.sha256()
    for source in sorted(path for folder in folders for path in folder.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def release_hash() -> str:
    """A hash of all the code and data, whatever their line endings."""
    kinds = ".py", ".toml", ".csv"
    files = sorted(path.as_posix() for path in PACKAGE.rglob("*") if path.suffix in kinds)
    text = "".join(Path(file).read_text(encoding="utf-8") for file in files)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def cache_folder(kind: str, package: str) -> Path | None:
    """A folder that belongs to this version of the code, or None if it cannot be written."""
    root = os.environ.get("FARKLE_SIM_CACHE") or platformdirs.user_cache_dir("farkle-sim")
    folder = Path(root, kind, code_hash(package))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    _drop_other_versions(folder)
    return folder if os.access(folder, os.W_OK) else None


@functools.cache
def _drop_other_versions(folder: Path) -> None:
    """Mark this folder as used, and delete those beside it that only other versions would read.

    Another version may still be installed, so the latest of its folders stay for some days.
    """
    with contextlib.suppress(OSError):
        os.utime(folder)
        hashed = (f for f in folder.parent.iterdir() if re.fullmatch("[0-9a-f]{16}", f.name))
        latest_first = sorted(((f.stat().st_mtime, f) for f in hashed), reverse=True)
        for place, (used, other) in enumerate(latest_first):
            idle = time.time() - used
            crowded = place >= MOST_FOLDERS and idle > IN_USE_SECONDS
            if (idle > KEPT_SECONDS or crowded) and other.name not in _own_hashes():
                shutil.rmtree(other, ignore_errors=True)


@functools.cache
def _own_hashes() -> set[str]:
    folders = (file.parent.relative_to(PACKAGE.parent) for file in PACKAGE.rglob("__init__.py"))
    return {code_hash(".".join(folder.parts)) for folder in folders}


def stored(package: str, key: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """The arrays of `compute`, from disk if this code has already worked out this key.

    A file appears only when it is whole, and one that fails its checksums is worked out again.
    """
    folder = cache_folder("tables", package)
    if folder is None:
        return compute()
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
    damaged = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile)
    with contextlib.suppress(*damaged), zipfile.ZipFile(path) as archive:
        if archive.testzip() is None:
            with np.load(path) as arrays:
                return dict(arrays)
    result = compute()
    # A full disk costs the next run its head start, but must not cost this one its answer.
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, path.name)
        np.savez(draft, **result)  # type: ignore[arg-type]
        draft.replace(path)
        _prune(folder.parent)
    return result


def _prune(tables: Path) -> None:
    """Drop the oldest tables past the limit. A long sweep stores one for each point."""
    files = sorted(((f.stat(), f) for f in tables.glob("*/*.npz")), key=lambda f: -f[0].st_mtime)
    sizes = itertools.accumulate(about.st_size for about, _ in files)
    for size, (_, file) in list(zip(sizes, files, strict=True))[1:]:
        if size > MOST_STORED_BYTES:
            file.unlink()
