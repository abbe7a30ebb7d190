"""The record of which files in an output folder farkle-sim wrote, and what each then held."""

import csv
import hashlib
import json
import struct
import tomllib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..config.toml_text import dump_toml
from ..errors import InputError, shown
from ..parsing.files import replace_text

FORMAT = 1


class Entry(NamedTuple):
    digests: list[str]  # of its content; two while it is being replaced
    main: str  # the main file of the result that it belongs to
    command: str  # empty from Python
    rules: str  # a hash of those that the result assumed
    saved: bool  # it holds games or a fit


def digest(content: bytes) -> str:
    """The same under either line ending, since git changes those on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read_manifest(path: Path) -> dict[str, Entry]:
    """By file name. With a lost or damaged manifest, no file is known to be ours."""
    try:
        data = json.loads(path.read_bytes())
        version = data["format"]
        listed = data["files"] if version == FORMAT else {}
        entries = {name: Entry(**entry) for name, entry in listed.items() if _lies_inside(name)}
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return {}
    if version != FORMAT:
        raise InputError(f"{path} has format {shown(version)}, and this release reads {FORMAT}")
    return entries


def write_manifest(path: Path, entries: dict[str, Entry]) -> None:
    lines = (f"{json.dumps(n)}: {json.dumps(entries[n]._asdict())}" for n in sorted(entries))
    files = ",\n".join(lines)
    replace_text(path, f'{{"format": {FORMAT}, "files": {{\n{files}\n}}}}\n')


def _lies_inside(name: str) -> bool:
    return not (Path(name).anchor or "\\" in name or ".." in PurePosixPath(name).parts)


def has_our_layout(name: str, old: bytes, new: bytes) -> bool:
    """Whether a file that no manifest lists is laid out just as farkle-sim 0.1.0 wrote it.

    That release kept no manifest. `new` is what would now take the file's place, if anything.
    """
    suffix = Path(name).suffix
    if suffix == ".png":
        dots_a_metre = round(130 / 0.0254)
        return old[37:49] == b"pHYs" + struct.pack(">II", dots_a_metre, dots_a_metre)
    try:
        text = old.decode().replace("\r\n", "\n")
        if suffix == ".toml":
            return text.startswith("format = 1\n") and dump_toml(tomllib.loads(text)) == text
        if suffix == ".csv":
            return _is_like_table(text, new.decode("utf-8-sig"))
    except (ValueError, csv.Error, RecursionError):
        return False
    if suffix == ".html":
        head = '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        styled = "a { color: #0072b2; }\ntable { border-collapse: collapse;" in text
        return text.startswith(head) and styled and text.rstrip().endswith("</html>")
    return text.startswith('{"format": 1, "rules": ')


def _is_like_table(old: str, new: str) -> bool:
    """Later releases add columns at the end. The lab names columns after what it measures."""
    rows, header = list(csv.reader(old.splitlines())), next(csv.reader(new.splitlines()), [])
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        return False
    endings = [[name.rpartition("_")[2] for name in names[-3:]] for names in (rows[0], header)]
    measured = endings[0] == endings[1] and "method" in endings[0]
    return measured or (len(rows[0]) > 1 and rows[0] == header[: len(rows[0])])
