"""The names of boxes, as people spell them."""

import functools
import re
from collections.abc import Sequence

from ..core.errors import InputError, shown, unknown
from ..core.names import plain_name

_NUMBERS = ["one", "two", "three", "four", "five", "six"]
_SPELLINGS = {
    r"\baces?\b": "1s",
    r"\bdeuces?\b": "2s",
    **{rf"\b{word}e?s\b": f"{number}s" for number, word in enumerate(_NUMBERS, 1)},
    **{rf"\b{word}(?=\b|of|kind|pair)": str(number) for number, word in enumerate(_NUMBERS, 1)},
    r"(?<=\d) ?(of ?(a ?)?kind|oak|kind|alike|k|x)$": "kind",
    r"^(trips|triples?|tk)$": "3kind",
    r"^(quads?|fk)$": "4kind",
    r"^(yahtzee|yatzy|yahtzy|yatzee|yacht|y)$": "5kind",
    r"^(fh|house|full)$": "fullhouse",
    r"^ss$": "smallstraight",
    r"^ls$": "largestraight",
    r"^(s|sm|sml|little|low|short)\b": "small",
    r"^(l|lg|lrg|big|high|long)\b": "large",
    r"^(1 ?pair|1p)$": "pair",
    r"^2p$": "2pair",
    r"pairs$": "pair",
}


@functools.lru_cache(maxsize=1024)
def _key(name: str) -> str:
    text = plain_name(name[:200])
    for pattern, usual in _SPELLINGS.items():
        text = re.sub(pattern, usual, text)
    return text.replace(" ", "")


def find_box(typed: str, names: Sequence[str]) -> int:
    """The place of the box that is meant. `3K`, `Three of a Kind` and `sm. str` are all clear."""
    if typed in names:
        return names.index(typed)
    key = _key(typed)
    for fits in (
        lambda name: plain_name(name) == plain_name(typed),
        lambda name: _key(name) == key,
        lambda name: key and _key(name).startswith(key),
    ):
        found = [name for name in names if fits(name)]  # type: ignore[no-untyped-call]
        if len(found) == 1:
            return names.index(found[0])
        if found:
            raise InputError(f"the box {shown(typed)} could be {' or '.join(map(shown, found))}")
    raise InputError(unknown("box", typed, names))
