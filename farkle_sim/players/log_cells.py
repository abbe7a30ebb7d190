"""What the cells of a playtest log say."""

import functools
import re
from typing import Literal

from farkle_sim.core.config.model import MAX_POINTS
from farkle_sim.core.dice import Rolled, parse_roll
from farkle_sim.core.errors import InputError, prefixed, shown, unknown
from farkle_sim.core.limits import whole
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.parsing.sheet import could_be_grouped, read_number

Verb = Literal["roll", "bank", "farkle", "buy"]

VERBS: dict[Verb, str] = {
    "roll": "(re ?)?roll(s|ed)?( again| on)?|continue|hot dice",
    "bank": "bank(s|ed)?|stop",
    "farkle": "farkle[sd]?|farkel|bust(ed)?|zilch",
    "buy": "(buys?|bought|purchase)(?:[ :]+(?P<perk>.+))?",
}
NO_DICE = {
    "",
    "none",
    "nothing",
    "null",
    "nan",
    "na",
    "n/a",
    "#n/a",
    "0",
    "0 0",
    "[]",
    "()",
    "\u2013",
    "\u2014",
}


@functools.lru_cache(maxsize=1024)
def read_action(text: str) -> tuple[Verb, str]:
    """With the perk, if it says `buy PERK`."""
    for verb, words in VERBS.items():
        if found := re.fullmatch(words, plain_name(text).rstrip("!")):
            return verb, found.groupdict().get("perk") or ""
    raise InputError(unknown("action", text, VERBS) if text else "the action is missing")


@functools.lru_cache(maxsize=2**17)
def read_dice(text: str) -> tuple[Rolled, ...]:
    """Sorted. Besides `1 5 2`, it takes `152`, `[1, 5, 2]`, `1-5-2`, `1|5|2` and `152.0`."""
    if plain_name(text) in NO_DICE:
        return ()
    if re.search(r"\d{4}-\d\d-\d\d|\d/\d+/\d{4}|\d-[A-Za-z]{3}|[A-Za-z]{3}-\d|\dE\+\d", text):
        raise InputError(
            f"{shown(text)} is no dice; a spreadsheet may have turned them into a date or a "
            "number, so format that column as text"
        )
    faces = text if ":" in text else re.sub(r"[-|/+.'\"{}]", " ", re.sub(r"\.0+\b", "", text))
    return tuple(sorted(parse_roll(faces), key=lambda die: (die.face, die.name or "")))


@functools.lru_cache(maxsize=2**14)
def read_total(column: str, text: str) -> int:
    """Totals are whole, so `1,500` and `1.500` are both fifteen hundred."""
    with prefixed(column):
        number = read_number(re.sub(r"[.,]", "", text) if could_be_grouped(text) else text, None)
        return whole("a total", float(number), -MAX_POINTS, MAX_POINTS)
