"""The log that ships, to try `review` and `fit` on."""

from pathlib import Path


def sample_log() -> Path:
    """The path of a playtest log with 400 turns from each of three players.

    The players are simulated, and follow no `PlayerModel`.

    Example:
        >>> fs.sample_log().name
        'playtest.csv'
    """
    return Path(__file__).with_name("data") / "playtest.csv"
