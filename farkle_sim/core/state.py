"""`GameState`: the one shape that every game has in plain Python."""

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable


@runtime_checkable
class GameState(Protocol):
    """A moment in any of the games. It is immutable and hashable.

    Until the game is done, either a player chooses among `actions`, or chance picks one of the
    `outcomes`. `step` gives the state that follows.

    Example:
        >>> isinstance(fs.Farkle().state(), fs.GameState)
        True
    """

    @property
    def done(self) -> bool:
        """Whether the game is over."""

    @property
    def seat(self) -> int:
        """Of the player who chooses, from 0."""

    @property
    def actions(self) -> Sequence[Any]:
        """Every legal choice. It is empty where chance moves."""

    @property
    def outcomes(self) -> Sequence[tuple[Any, float]]:
        """Each event that chance can bring, with its chance. It is empty where a player moves."""

    @property
    def payoffs(self) -> Sequence[float]:
        """Once the game is done, what each seat has won."""

    def step(self, event: Any) -> Self:
        """The state that follows.

        Args:
            event: One of `actions`, or the event of one of `outcomes`.

        Example:
            >>> state = fs.Yahtzee().state()
            >>> state.step(state.outcomes[0][0]).roll
            (1, 1, 1, 1, 1)
        """
