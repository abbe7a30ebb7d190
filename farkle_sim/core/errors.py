"""The errors that a user can cause, and the wording they share."""

import contextlib
from collections.abc import Iterable, Iterator
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input.

    The message names the cause; the command line prints it and exits with status 2.

    Example:
        >>> fs.Farkle().score("117")
        Traceback (most recent call last):
        farkle_sim.core.errors.InputError: '7' is not a face; dice show 1 to 6, or J
    """


class TooLargeError(InputError):
    """A valid question that needs more memory or time than the stated limits allow.

    Example:
        >>> issubclass(fs.TooLargeError, fs.InputError)
        True
    """


class ClusterError(InputError):
    """A failure of other machines, which says nothing of the question."""


def shown(value: object) -> str:
    """Quote a user's value, cut short so that the message stays short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def suggestion(nearest: str | None, names: Iterable[str]) -> str:
    """Offer the name that was probably meant, or else all of them."""
    return f"did you mean {nearest!r}?" if nearest else f"choose from {', '.join(names)}"


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is unknown, and offer the nearest known name, or else all of them."""
    names = list(known)
    nearest = next(iter(get_close_matches(name.lower()[:100], names, n=1)), None)
    return f"unknown {what} {shown(name)}; {suggestion(nearest, names)}"


@contextlib.contextmanager
def prefixed(place: object) -> Iterator[None]:
    """Say where any bad input in this block was met."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
