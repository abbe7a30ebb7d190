"""The text of a game log: reading it as people type it, and writing it."""

import datetime
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.dates import read_date
from ..core.errors import InputError, prefixed, shown
from ..core.names import plain_name
from ..core.sheet import Line, read_sheet
from .rules import RULE_BOOK, YahtzeeRules
from .state import Faces, YahtzeeState, read_faces

FORMAT = 1
MAX_LINE = 10_000

_HEADER = re.compile(
    r"(format|rules?|daily(?=\W+\w*\W*\d)|date|salt|total|final score)\b[\s:=,;]*(.*?)[\s,;]*", re.I
)
_HOLD = r"\b(?:hold|held|keep|kept)(?![a-z])"
_FILLER = r"\b(?:(?:re)?roll(?:ed)?(?: ?\d:)?|then|got|scored?|box|in|as)(?![a-z])"
_NOTHING = r"(?:none|nothing|0|-(?!>))"
_ROUND = r"^(?:(?:round|turn)\s*\d+\b[.:)]?|\d\d?[.:)](?!\d\b)|\d\d?[\s,;|]+(?=\d{4,}))"
# A box begins at the first other word, or at the digit of a name such as `3 of a kind` or `6s`.
_BOX = (
    r"\b\d[ '\u2019-]?(?:of|oak|kind|alike|[kxsp])\b|(?<!\b\d[ ,])\b[12][ -]?pairs?\b"
    r"|(?<![^\W\d_])(?!(?:hold|held|keep|kept|(?:re)?roll(?:ed)?|then|got|scored?|box|in|as"
    r"|none|nothing|all)(?![a-z]))[^\W\d_]"
)


class Event(NamedTuple):
    kind: str  # "roll", "hold" or "box"
    faces: Faces | None = ()  # a hold of None is of all the dice
    box: str = ""
    points: int | None = None
    line: int = 0

    @classmethod
    def between(cls, before: YahtzeeState, after: YahtzeeState) -> "Event":
        """The choice that was made."""
        for box, points in after.scores.items() - before.scores.items():
            return cls("box", box=box, points=points)
        return cls("hold", after.held)


class Log(NamedTuple):
    rules: YahtzeeRules
    events: tuple[Event, ...] = ()
    date: datetime.date | None = None  # of a daily game
    salt: str = ""
    total: tuple[int, int] | None = None  # as stated, and on which line
    sheet: bool = False

    def header(self) -> str:
        rules = self.rules.preset or json.dumps(self.rules.to_dict())
        lines = [f"format {FORMAT}", f"rules {rules}"]
        lines += [f"daily {self.date}"] * bool(self.date)
        lines += [f"salt {json.dumps(self.salt)}"] * bool(self.salt)
        return "\n".join(lines) + "\n"

    def text(self) -> str:
        return self.header() + written(self.events)

    def numbered(self) -> "Log":
        """With each event on the line that `text` gives it."""
        line, events = self.header().count("\n") + 1, []
        for event in self.events:
            events.append(event._replace(line=line))
            line += event.kind == "box"
        return self._replace(events=tuple(events))


def written(events: tuple[Event, ...]) -> str:
    """A turn to a line: `13356 hold 33 > 33243 three-of-a-kind 15`."""
    text, after_hold = "", False
    for event in events:
        faces = "all" if event.faces is None else "".join(map(str, event.faces)) or "none"
        if event.kind == "box":
            plain = re.fullmatch(r"[a-z]+(-[a-z]+)*", event.box) and re.match(_BOX, event.box)
            text += f" {event.box if plain else json.dumps(event.box)} {event.points}\n"
        else:
            text += f" hold {faces}" if event.kind == "hold" else " > " * after_hold + faces
        after_hold = event.kind == "hold"
    return text


def read_log(text: str, rules: YahtzeeRules, folder: Path = Path()) -> Log:
    """`rules` are those of a log that names none. A rule file is looked for in `folder`."""
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1)]
    lines = [(n, line) for n, line in lines if line.strip(",; \t") and not line.startswith("#")]
    log, turns, seen = Log(rules), [], set()
    for number, line in lines:
        with prefixed(f"line {number}"):
            if len(line) > MAX_LINE:
                raise InputError(f"it is longer than {MAX_LINE:,} characters")
            if found := _HEADER.fullmatch(line):
                if found[1].lower() in seen:
                    raise InputError(f"{found[1]} is given twice")
                seen.add(found[1].lower())
                log = _with_header(log, found[1].lower(), found[2], number, folder)
            elif number > lines[0][0] or not _is_title(line):
                turns.append((number, line))
    rows = read_sheet(text, _column, ["roll 1", "box"])
    events: list[Event] = []
    for number, line in turns if rows is None else [(r.number, _row(r)) for r in rows]:
        with prefixed(f"line {number}"):
            events += [event._replace(line=number) for event in _events(line, log.rules.dice)]
    return log._replace(events=tuple(events), sheet=rows is not None)


def _is_title(line: str) -> bool:
    return bool(re.match(r"\W*[^\W\d_]", line)) and not re.match(
        rf"\W*({_FILLER}|(round|turn)\s*\d)", line, re.I
    )


def _with_header(log: Log, key: str, value: str, line: int, folder: Path) -> Log:
    try:
        quoted = value.startswith(('"', "{"))
        found = json.JSONDecoder().raw_decode(value)[0] if quoted else value.split(" #")[0].strip()
    except (ValueError, RecursionError):
        raise InputError(f"the {key} should be a word, or valid JSON") from None
    if key == "format" and found != str(FORMAT):
        raise InputError(f"its format is {shown(found)}, and this release reads format {FORMAT}")
    if key.startswith("rule"):
        beside = isinstance(found, str) and found.lower().endswith(".toml")
        return log._replace(rules=RULE_BOOK.load(folder / found if beside else found))
    if key == "daily":
        return log._replace(date=read_date(re.sub(r"(?i)^ya\w+", "", str(found))))
    if key in ("total", "final score"):
        if not re.fullmatch(r"\d{1,9}", str(found)):
            raise InputError(f"the total should be a whole number, not {shown(found)}")
        return log._replace(total=(int(found), line))
    return log._replace(salt=str(found)) if key == "salt" else log


def _column(heading: str) -> str | None:
    name = plain_name(heading)
    if found := re.fullmatch(r"(roll|hold|held|keep|kept) ?(\d\d?)", name):
        return f"{'roll' if found[1] == 'roll' else 'hold'} {int(found[2])}"
    return {"box": "box", "category": "box", "points": "points", "score": "points"}.get(name)


def _row(row: Line) -> str:
    """A row of a spreadsheet, as a typed line. An empty hold between two rolls is of nothing."""
    cells = {column: re.sub(r"\.0$", "", cell) for column, cell in row.cells.items()}
    line, number = cells["roll 1"], 1
    while cells.get(f"roll {number + 1}") or cells.get(f"hold {number}"):
        if f"hold {number}" not in cells:
            raise InputError(f"say what was held, in a column named hold {number}")
        line += f" hold {cells[f'hold {number}'] or 'none'} > {cells.get(f'roll {number + 1}', '')}"
        number += 1
    return f"{line} {json.dumps(cells['box']) if cells['box'] else ''} {cells.get('points', '')}"


def _events(line: str, dice: int) -> Iterator[Event]:
    line, box = _without_box(re.sub(_ROUND, "", line, flags=re.I))
    first, *holds = re.split(_HOLD, line.lower())
    yield from _roll(first, dice)
    for text in holds:
        text = text.lstrip(" \t:=,;[(")
        held: Faces | None
        if named := re.match(rf"{_NOTHING}|all", text):
            held, rest = None if named[0] == "all" else (), text[named.end() :]
        else:
            faces, rest = _split(text, dice)
            held = read_faces(_digits(faces))
        yield Event("hold", held)
        yield from _roll(rest, dice)
    if box:
        yield box


def _without_box(line: str) -> tuple[str, Event | None]:
    if quoted := re.fullmatch(r'([^"#]*)("(?:[^"\\]|\\.)*")\W*?(\d{1,9})?\s*(#.*)?', line):
        before, points = quoted[1], quoted[3]
        name = json.loads(quoted[2]) if "\\" in quoted[2] else quoted[2][1:-1]
    else:
        line = line.partition("#")[0]
        if not (start := re.search(_BOX, line, re.I)):
            return line, None
        before, rest = line[: start.start()], line[start.start() :].strip(" \t,;.)")
        stated = re.search(r"(?i)(?:\s+for)?[\s:=,;(|]+(\d{1,9})\s*(?:points?|pts)?$", rest)
        name, points = (rest[: stated.start()], stated[1]) if stated else (rest, None)
    return before, Event("box", box=name, points=None if points is None else int(points))


def _digits(text: str) -> str:
    return "".join(re.findall(r"\w", re.sub(_FILLER, "", text)))


def _roll(text: str, dice: int) -> Iterator[Event]:
    faces = _digits(text)
    if len(faces) > dice and len(faces) % dice == 0:
        raise InputError("say what was held between the rolls, as in 13356 hold 33 > 33243")
    if faces:
        yield Event("roll", read_faces(faces))


def _split(text: str, dice: int) -> tuple[str, str]:
    """Into the dice that were held and the roll that followed, at the plainest gap."""
    for gap in (rf"{_FILLER}|[>\u2192\])]", r"[|;/:]", r"\t|\s\s+", ",", r"\s"):
        parts = [part for part in map(_digits, re.split(gap, text)) if part]
        if len(parts) == 2 and (max(map(len, parts)) > 1 or ">" in gap):
            return parts[0], parts[1]
    faces = _digits(text)
    return (faces[:-dice], faces[-dice:]) if len(faces) > dice else (faces, "")
