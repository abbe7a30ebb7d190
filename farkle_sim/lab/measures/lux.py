"""The measures of Lux et Umbra. Both sides have the same strategy."""

import hashlib
from typing import Any

from farkle_sim.core.runtime.once import once
from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.games.lux.game import Lux
from farkle_sim.games.lux.results.selfplay import SelfPlay
from farkle_sim.games.lux.simulate.games import seconds_a_game
from farkle_sim.games.lux.strategies import Search, resolved

from .base import Figure, GameAdapter, Measure


class LuxAdapter(GameAdapter[Lux]):
    usual_games = 10_000

    def measures(self) -> list[Measure]:
        return [
            Measure(
                "white_wins",
                "White's share of wins",
                lambda p: p._share("white_wins"),
                True,
                ("win", "win_chance"),
            ),
            Measure("black_wins", "Black's share of wins", lambda p: p._share("black_wins"), True),
            Measure(
                "unfinished",
                "the share of games that are cut off",
                lambda p: p._share("unfinished"),
                True,
            ),
            Measure("length", "the turns of both sides", LuxAdapter._length, aliases=("turns",)),
        ]

    def check(self) -> object:
        return resolved(self._player)

    def source_hash(self) -> str:
        player = resolved(self._player)
        if isinstance(player, Search) and player.evaluation is not None:
            return hashlib.sha256(player._weights.whole.tobytes()).hexdigest()[:16]
        return super().source_hash()

    def seconds(self, names: list[str]) -> float:
        return self.games * seconds_a_game([resolved(self._player)])

    @property
    def _player(self) -> Any:
        return self.effort.strategy or "greedy"

    @once
    def _played(self) -> SelfPlay:
        return self.game.selfplay(self._player, self._player, self.games, records=0, **self.how)

    def _share(self, name: str) -> Figure:
        found = Estimate.of_share(round(getattr(self._played, name) * self.games), self.games)
        return Figure.simulated(
            found, ("both sides play greedy" if not self.effort.strategy else "")
        )

    def _length(self) -> Figure:
        return Figure.simulated(self._played._length)
