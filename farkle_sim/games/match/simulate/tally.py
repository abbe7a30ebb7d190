"""What some matches came to."""

from typing import NamedTuple

from farkle_sim.core.jit.arrays import Floats


class MatchTally(NamedTuple):
    games: int
    wins: Floats  # [player] with a tie shared out; unfinished matches are nobody's
    turns: float

    @property
    def finished(self) -> int:
        return round(float(self.wins.sum()))

    def merged(self, other: "MatchTally") -> "MatchTally":
        return MatchTally(
            self.games + other.games, self.wins + other.wins, self.turns + other.turns
        )
