"""Limits on size, checked before any long work starts."""

import numbers

from .errors import InputError, TooLargeError, shown

MAX_BYTES = 2 * 2**30
MAX_SECONDS = 1800


def duration(seconds: float) -> str:
    units = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}
    unit = next((unit for unit, length in units.items() if seconds >= 2 * length), "seconds")
    return f"{float(f'{seconds / units.get(unit, 1):.2g}'):,.12g} {unit}"


def require_room(what: str, *, size: float = 0, seconds: float = 0, fix: str) -> None:
    """Refuse a job whose estimated bytes or CPU seconds pass the limits."""
    if size > MAX_BYTES:
        need, limit = f"{size / 2**30:,.1f} GiB of memory", f"{MAX_BYTES // 2**30} GiB"
    elif seconds > MAX_SECONDS:
        need, limit = duration(seconds), duration(MAX_SECONDS)
    else:
        return
    raise TooLargeError(f"{what} is too large: it needs about {need} (limit {limit}); {fix}")


def whole(name: str, value: object, least: int, most: int) -> int:
    """Check an argument that counts something. `1e6` is as good as `1_000_000`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be a whole number, not {shown(value)}")
    if not least <= int(value) <= most:
        raise InputError(f"{name} must be from {least:,} to {most:,}, not {shown(int(value))}")
    return int(value)
