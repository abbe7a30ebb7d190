"""`Combat`: every question about one fight file."""

import functools
from collections.abc import Iterable, Mapping

from farkle_sim.core.config.model import tidy
from farkle_sim.core.errors import InputError
from farkle_sim.core.game import Game
from farkle_sim.core.limits import MAX_SECONDS, whole
from farkle_sim.core.people.files import people_or_one_of
from farkle_sim.core.people.model import People
from farkle_sim.core.runtime.batch import choose_workers

from .results.advice import FightAdvice, advise
from .results.contents import Contents
from .results.craft import Crafts, craft
from .results.runs import Choosing, Runs, run
from .results.simulation import FightSimulation, Strategy, simulate
from .results.solution import FightSolution
from .rules.parts import Face, craftable
from .rules.schema import RULE_BOOK, CombatRules
from .runs.rewards import pool_of
from .situation import moment
from .solver import FightSolver
from .state import FightState, Typed


class Combat(Game[CombatRules]):
    """Hold-and-reroll dice combat: a hero, an enemy, and a run of fights.

    A strategy for holds is `"optimal"`, `"steady"`, `"damage"`, `"high"`, `"best"` for the
    strongest that is feasible, or a function from a `FightState` to the places of the dice to hold.

    Args:
        rules: A preset's name, the path of a fight file, or a dict like one. By default it is
            `delve`.

    Example:
        >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
        >>> round(fight.solve().win, 3)
        0.728
    """

    _book = RULE_BOOK

    @functools.cached_property
    def _fight(self) -> FightSolver:
        return FightSolver(self.rules)

    def state(
        self,
        roll: Typed = (),
        *,
        rolls_left: int | None = None,
        turn: int = 1,
        health: int | None = None,
        enemy_health: int | None = None,
        poison: int = 0,
        tool: str | int | None = None,
        used: Iterable[str | int] = (),
    ) -> FightState:
        """The start of the fight, or any moment of it.

        Args:
            roll: A face for each die, in order. With none, the dice are about to be thrown.
            rolls_left: After this roll; by default it is the first of its turn.
            turn: From 1.
            health: The hero's.
            enemy_health: The enemy's.
            poison: On the enemy.
            tool: Where tools are drawn, the active one: its name, or its number from 1.
            used: Where they are drawn from a deck, those drawn since the last shuffle.

        Example:
            >>> fs.Combat().state("1 4 4 5 6", turn=4, health=20).rolls_left
            2
        """
        return moment(self.rules, roll, rolls_left, turn, health, enemy_health, poison, tool, used)

    def solve(
        self, *, seconds: float | None = None, seed: int | None = None, workers: int | None = None
    ) -> FightSolution | FightSimulation:
        """Best play, and the exact chance of winning. A fight too large for that is simulated.

        Args:
            seconds: The most CPU time that solving may be estimated to take; by default a minute.
            seed: For that simulation.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
            >>> fight.solve().method
            'exact'
        """
        fight = (
            self._fight
            if seconds is None
            else FightSolver(self.rules, whole("seconds", seconds, 1, MAX_SECONDS))
        )
        solver = fight.solved()
        if solver is None:
            return simulate(fight, "best", None, seed, workers)
        return FightSolution(self.rules, "optimal", solver)

    def evaluate(self, strategy: str | People) -> FightSolution:
        """The exact outcome of a built-in strategy.

        Args:
            strategy: `"optimal"`, `"steady"`, `"damage"`, or a `PlayerModel` such as `"regular"`.

        Example:
            >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
            >>> round(fight.evaluate("damage").win, 3)
            0.701
        """
        name = people_or_one_of(strategy, ("optimal", "steady", "damage"))
        return FightSolution(self.rules, name, self._fight.solver)

    def advise(self, roll: Typed | FightState) -> FightAdvice:
        """The holds, ranked by the chance of winning.

        Args:
            roll: A `FightState`, or the first roll of the fight.

        Example:
            >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
            >>> fight.advise("2 2 2 5 6").action
            (3, 4)
        """
        state = roll if isinstance(roll, FightState) else self.state(roll)
        if state.rules != self.rules:
            raise InputError("a state goes to a game with its own rules")
        return advise(self._fight.roll_outcomes, self._fight.solved(), state)

    def simulate(
        self,
        strategy: Strategy = "best",
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> FightSimulation:
        """Play fights with random dice.

        Args:
            strategy: A name, a `PlayerModel` or a function.
            games: By default 100,000 fights, or fewer if they are slow; or 1,000 for a function.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
            >>> fight.simulate("high", games=1000, seed=1).win
            0.678
        """
        return simulate(self._fight, strategy, games, seed, workers)

    def craft(
        self,
        faces: Iterable[str | int | Mapping[str, object]] | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Crafts:
        """Try each face in each place on the hero's dice, and rank them for this fight.

        Args:
            faces: Names, pips or dicts; by default those that the run offers.
            seed: For fights that are too large to solve.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fight = fs.Combat({"hero": {"health": 10}, "enemy": {"health": 45, "attacks": [5]}})
            >>> print(fight.craft([9, "ember"]).best.face)
            Ember
        """
        given = tidy([faces] if isinstance(faces, str) else list(faces or ()))
        tried = [craftable(Face.read(face)) for face in given]
        tried = tried or pool_of(self.rules.run_played.faces, "face", Face)
        return craft(self.rules, tried, seed, workers)

    def run(
        self,
        strategies: Choosing | Iterable[Choosing] | None = None,
        games: float | None = None,
        *,
        trials: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Runs:
        """Play whole runs, and measure what each reward is worth.

        Args:
            strategies: Ways to choose rewards. Each is a name, or a function of an offer.
            games: The runs for each; 1,000 by default.
            trials: Further runs, with random choices, that measure the rewards; by default five
                times as many.
            seed: The same seed gives the same result. By default a fresh one is drawn and reported.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Combat().run("outlook", games=5, trials=5, seed=1).games
            5
        """
        return run(self.rules, strategies, games, trials, seed, choose_workers(workers))

    @staticmethod
    def contents() -> Contents:
        """The shipped tools, relics, faces and enemies.

        Example:
            >>> len(fs.Combat.contents().to_dict()["enemies"]) > 0
            True
        """
        return Contents(RULE_BOOK.load(None))

    def __repr__(self) -> str:
        return f"<Combat: {self.rules.label}>"
