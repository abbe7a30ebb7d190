"""TOML as text: reading it, and writing it for people to edit."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomli_w

from ..errors import InputError, shown

FORMAT = 1


def dump_toml(data: Mapping[str, Any]) -> str:
    text = tomli_w.dumps(data)
    # The writer gives each number of a list its own line; a face's place is easier to see in one.
    numbers = r"\[\n((?: +[\d.e+-]+,\n)+) *\]"
    return re.sub(numbers, lambda found: f"[{' '.join(found[1].split())[:-1]}]", text)


class _MaybeThousands(float):
    """`2.000` as it was typed, which in much of the world is two thousand."""


def parse_toml(text: str) -> dict[str, Any]:
    def number(typed: str) -> float:
        return (_MaybeThousands if re.fullmatch(r"[1-9]\d{0,2}\.000", typed) else float)(typed)

    return tomllib.loads(text, parse_float=number)


def not_in_thousands(value: object) -> object:
    if isinstance(value, _MaybeThousands):
        raise ValueError(f"{value:.3f} may be {value:.0f} or {1000 * value:.0f}; write which")
    return value


def parse_setting(text: str) -> tuple[str, object]:
    """Read `key=value`. The value is TOML, a list without its brackets, or a bare word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"a setting looks like scoring.straight=1500, not {shown(text)}")
    for attempt in (value, f"[{value}]"):
        try:
            return key, parse_toml(f"value = {attempt}")["value"]
        except (ValueError, RecursionError):
            continue
    return key, value
