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
from .results.counting import MOST_PERFT, LegalTurns, Perft, list_of_turns, perft
from .results.records import LuxReplay, read_game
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
    """The dice chess Lux et Umbra.

    A position is a FEN or a `Position`, and by default the start. A player is `"random"`,
    `"greedy"`, `"search"`, a `Search`, or a function from a `Position` with a roll to a turn.

    Args:
        rules: The path of a rule file, or a dict like one. By default they are the standard rules.

    Example:
        >>> len(fs.Lux().turns(roll="LL").turns)
        106
    """

    _book = RULE_BOOK

    def state(self, position: Where = None, roll: str | None = None) -> Position:
        """A position under these rules.

        Args:
            position: A FEN or a `Position`; by default the start.
            roll: `LL`, `LS` or `SS`, if the dice have been rolled.

        Example:
            >>> fs.Lux().state(roll="LS").side
            'white'
        """
        if isinstance(position, Position):
            roll, position = roll or position.roll, position.fen
        found = Position(position, self.rules)
        return found if roll is None else found._rolled(read_roll(roll))

    def turns(self, position: Where = None, roll: str | None = None) -> LegalTurns:
        """Every legal turn for a roll.

        Args:
            position: A FEN or a `Position`; by default the start.
            roll: `LL`, `LS` or `SS`.

        Example:
            >>> fs.Lux().turns("7k/7p/8/8/8/8/4P3/K7 w", "LL").turns
            ('e2e3', 'e2e4 e4e5')
        """
        rolled = self.state(position, roll)
        if not rolled.roll:
            raise InputError("give the roll too: LL, LS or SS")
        return list_of_turns(rolled)

    def perft(self, position: Where = None, depth: int = 2, *, workers: int | None = None) -> Perft:
        """Count the leaves of the tree of turns, over the three rolls at each level.

        Args:
            position: A FEN or a `Position`; by default the start.
            depth: In turns.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Lux().perft(depth=1).nodes
            445
        """
        return perft(self._unrolled(position), whole("the depth", depth, 0, MOST_PERFT), workers)

    def odds(self, position: Where = None, within: int = 2) -> ForcedWin:
        """The exact chance that the side to move can force a win.

        Args:
            position: A FEN or a `Position`; by default the start.
            within: In so many turns, counting those of both players.

        Example:
            >>> fs.Lux().odds("7k/7p/8/8/8/8/8/KN6 w", within=3).win
            Fraction(1, 16)
        """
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
        """The best turns, with estimated win chances.

        Args:
            position: A FEN or a `Position`; by default the start.
            roll: `LL`, `LS` or `SS`; by default each of them.
            search: A `Search`, or text such as `"search:depth=2"`.
            top: How many turns to give for a roll.

        Example:
            >>> fs.Lux().analyse(roll="LS", search="search:1").best
            'b1c3 c3d5'
        """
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
        """Play games between two players.

        Args:
            white: A player.
            black: A player.
            games: By default, as many as take some seconds.
            records: So many of the first games are kept, to replay or save.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Lux().selfplay("greedy", "random", games=100, seed=1).white_wins
            1.0
        """
        return selfplay(self.rules, white, black, games, seed, workers, records)

    def tournament(
        self,
        entrants: Iterable[Player] | Mapping[str, Player] = USUAL,
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> LuxTournament:
        """A round robin with colours swapped, and Elo ratings.

        Args:
            entrants: Players. A dict names them.
            games: For each pair.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Lux().tournament(["random", "greedy"], games=100, seed=1).entrants
            ('greedy', 'random')
        """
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
        """How often White wins, with each player against itself and under changes of the rules.

        Args:
            players: The levels of skill to try.
            changes: Dicts of settings, each of which is tried beside these rules.
            games: For each player under each set of rules.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> len(fs.Lux().balance(["random"], [{"light": 0.6}], games=100, seed=1).runs)
            2
        """
        return balance(self.rules, players, changes, games, seed, workers)

    def calibrate(
        self,
        evaluation: Evaluation = None,
        games: float = 500,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Calibration:
        """Judge an evaluation on fresh games, and find the piece values that it implies.

        Args:
            evaluation: A fit's `evaluation`, or its file; by default the shipped one.
            games: How many to play.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Lux().calibrate(games=8, seed=1).pieces[0]["piece"]
            'pawn'
        """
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
        """Fit a new evaluation to self-play, and judge it on a sixteenth as many fresh games.

        Args:
            games: For each round.
            rounds: Of playing and fitting.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fitted = fs.Lux().fit(games=40, rounds=1, seed=1)
            >>> player = fs.Search(evaluation=fitted.evaluation)
        """
        count, seed = whole("games", games, 10, MOST_GAMES), choose_seed(seed)
        weights = fitted(self.rules, count, whole("rounds", rounds, 1, MOST_ROUNDS), seed, workers)
        judged = calibrate(self.rules, weights, max(count // 16, 10), seed, workers)
        return dataclasses.replace(judged, _new=True)

    @staticmethod
    def replay(path: str | PathLike[str], game: int = 1) -> LuxReplay:
        """Read a saved game, and check it turn by turn under the rules in its file.

        Args:
            path: A `games.json`.
            game: Which of its games, from 1.

        Example:
            >>> files = fs.Lux().selfplay("greedy", "random", games=2, seed=1).save("games")
            >>> fs.Lux.replay("games/games.json").winner
            'white'
        """
        return read_game(path, game)

    def __repr__(self) -> str:
        return f"<Lux et Umbra: {self.rules.label}>"
