"""Finding a thing by its name as people type it."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from ..errors import InputError, shown, suggestion

MOST_LISTED = 8

_APOSTROPHE = "['`\N{ACUTE ACCENT}\u2018\u2019\u02bc]"


def plain_name(name: str) -> str:
    """The same for every case, apostrophe and spacing: `Devil's  Head` is `devils head`."""
    text = unicodedata.normalize("NFKC", re.sub(_APOSTROPHE, "", name)).casefold()
    return " ".join(re.sub(r"[-_.]", " ", text).split())


def look_up(what: str, name: str, known: Iterable[str], hint: str = "") -> str:
    """The known name that is meant. Its first words will do, if no other begins with them."""
    names = {plain_name(full): full for full in known}
    typed = plain_name(name)
    for whole in (typed, f"{typed} {what}"):
        if whole in names:
            return names[whole]
    begun = [
        full
        for plain, full in names.items()
        for words in {plain, plain_name(re.sub(_APOSTROPHE + r"s\b", "", full))}
        if typed and f"{words} ".startswith(f"{typed} ")
    ]
    begun = list(dict.fromkeys(begun))
    if len(begun) == 1:
        return begun[0]
    if begun:
        raise InputError(f"the {what} {shown(name)} could be {_listed(begun)}")
    nearest = [
        names[close]
        for attempt in (typed[:100], f"{typed[:100]} {what}")
        for close in get_close_matches(attempt, names, n=1, cutoff=0.65)
    ]
    if nearest:
        hint = suggestion(nearest[0], ())
    choices = f"choose from {_listed(list(names.values()))}" if names else "there is none"
    raise InputError(f"unknown {what} {shown(name)}; {hint or choices}")


def name_of(strategy: object) -> str:
    return getattr(strategy, "__name__", None) or str(strategy)


def _listed(names: list[str]) -> str:
    more = f" or {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(shown, names[:MOST_LISTED])) + more
