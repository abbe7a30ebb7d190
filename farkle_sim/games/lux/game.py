"""`Lux`: every question about Lux et Umbra, under one set of rules."""

import dataclasses
from collections.abc import Iterable, Mapping
from os import PathLike

from farkle_sim.core.errors import InputError
from farkle_sim.core.game import Game
from farkle_sim.core.limits import whole
from farkle_sim.core.runtime.batch import choose_seed

from .results.analysis import MOST_WITHIN, Analysis, ForcedWin, analyse, forced_win
from .results.balance import LEVELS, Balance, Changes, balance
from .results.calibration import Calibration, calibrate
from .results.counting import MOST_PERFT, Perft, Turns, list_of_turns, perft
from .results.records import Replay, read_game
from .results.selfplay import SelfPlay, selfplay
from .results.tournament import USUAL, LuxTournament, tournament
from .rules.notation import read_roll
from .rules.schema import RULE_BOOK, LuxRules
from .search.expectiminimax import MOST_LISTED
from .search.weights import Evaluation, load_weights
from .simulate.fitting import MOST_GAMES, MOST_ROUNDS, fitted
from .state.position import Position
from .strategies import Player, Search, resolved

Where = str | Position | None


class Lux(Game[LuxRules]):
    """The dice chess Lux et Umbra, under the standard rules, a rule file, or a dict like one.

    A position is a FEN or a `Position`, and by default the start. A player is `"random"`,
    `"greedy"`, `"search"`, a `Search`, or a function from a `Position` with a roll to a turn.
    """

    _book = RULE_BOOK

    def state(self, position: Where = None, roll: str | None = None) -> Position:
        if isinstance(position, Position):
            roll, position = roll or position.roll, position.fen
        found = Position(position, self.rules)
        return found if roll is None else found._rolled(read_roll(roll))

    def turns(self, position: Where = None, roll: str | None = None) -> Turns:
        """Every legal turn for a roll."""
        rolled = self.state(position, roll)
        if not rolled.roll:
            raise InputError("give the roll too: LL, LS or SS")
        return list_of_turns(rolled)

    def perft(self, position: Where = None, depth: int = 2, *, workers: int | None = None) -> Perft:
        """The leaves of the tree of turns, over the three rolls at each level."""
        return perft(self._unrolled(position), whole("the depth", depth, 0, MOST_PERFT), workers)

    def odds(self, position: Where = None, within: int = 2) -> ForcedWin:
        """The exact chance that the side to move can force a win within so many turns."""
        return forced_win(self._unrolled(position), whole("within", within, 0, MOST_WITHIN))

    def _unrolled(self, position: Where) -> Position:
        return self.state(position.fen if isinstance(position, Position) else position)

    def analyse(
        self,
        position: Where = None,
        roll: str | None = None,
        search: str | Search = "search:3",
        top: int = 5,
    ) -> Analysis:
        """The `top` turns for the roll, or for each roll, with their win chances."""
        player = resolved(search)
        if not isinstance(player, Search):
            raise InputError("only a search can analyse")
        return analyse(self.state(position, roll), player, whole("top", top, 1, MOST_LISTED))

    def selfplay(
        self,
        white: Player = "search",
        black: Player = "search",
        games: float | None = None,
        *,
        records: int = 10,
        seed: int | None = None,
        workers: int | None = None,
    ) -> SelfPlay:
        """By default, as many games as take some seconds. The first are kept as `records`."""
        return selfplay(self.rules, white, black, games, seed, workers, records)

    def tournament(
        self,
        entrants: Iterable[Player] | Mapping[str, Player] = USUAL,
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> LuxTournament:
        """A round robin with `games` for each pair, and colours swapped. A dict gives names."""
        return tournament(self.rules, entrants, games, seed, workers)

    def balance(
        self,
        players: Iterable[Player] = LEVELS,
        changes: Iterable[Changes] | None = None,
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Balance:
        """Each player against itself, under these rules and under each of some changes."""
        return balance(self.rules, players, changes, games, seed, workers)

    def calibrate(
        self,
        evaluation: Evaluation = None,
        games: float = 500,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Calibration:
        """Judge an evaluation, by default the shipped one, on fresh games."""
        count = whole("games", games, 2, MOST_GAMES)
        return calibrate(self.rules, load_weights(evaluation), count, choose_seed(seed), workers)

    def fit(
        self,
        games: float = 8000,
        rounds: int = 5,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Calibration:
        """Fit an evaluation to so many `games` a round, and judge it on a sixteenth as many."""
        count, seed = whole("games", games, 10, MOST_GAMES), choose_seed(seed)
        weights = fitted(self.rules, count, whole("rounds", rounds, 1, MOST_ROUNDS), seed, workers)
        judged = calibrate(self.rules, weights, max(count // 16, 10), seed, workers)
        return dataclasses.replace(judged, _new=True)

    @staticmethod
    def replay(path: str | PathLike[str], game: int = 1) -> Replay:
        """One game of a saved `games.json`, under the rules in that file."""
        return read_game(path, game)

    def __repr__(self) -> str:
        return f"<Lux et Umbra: {self.rules.label}>"
