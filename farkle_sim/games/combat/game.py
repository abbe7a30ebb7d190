"""`Combat`: every question about one fight file."""

import functools
from collections.abc import Iterable, Mapping

from farkle_sim.core.config.model import one_of, tidy
from farkle_sim.core.errors import InputError
from farkle_sim.core.game import Game
from farkle_sim.core.limits import MAX_SECONDS, whole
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
from .solver import Fight
from .state import FightState, Typed


class Combat(Game[CombatRules]):
    """A hero, an enemy and a run, from a preset, a fight file, or a dict like one.

    A strategy for holds is `"optimal"`, `"steady"`, `"damage"`, `"high"`, `"best"` for the first of
    those that is feasible, or a function from a `FightState` to the places of the dice to hold.
    """

    _book = RULE_BOOK

    @functools.cached_property
    def _fight(self) -> Fight:
        return Fight(self.rules)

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
        """By default the start. Where tools are drawn, give the active one and the `used` ones."""
        return moment(self.rules, roll, rolls_left, turn, health, enemy_health, poison, tool, used)

    def solve(
        self, *, seconds: float | None = None, seed: int | None = None, workers: int | None = None
    ) -> FightSolution | FightSimulation:
        """Best play. A fight that would take over a CPU minute, or `seconds`, is simulated."""
        fight = (
            self._fight
            if seconds is None
            else Fight(self.rules, whole("seconds", seconds, 1, MAX_SECONDS))
        )
        solver = fight.solved()
        if solver is None:
            return simulate(fight, "best", None, seed, workers)
        return FightSolution(self.rules, "optimal", solver)

    def evaluate(self, strategy: str) -> FightSolution:
        """The exact outcome of `optimal`, `steady` or `damage`."""
        name = one_of("strategy", strategy, ("optimal", "steady", "damage"))
        return FightSolution(self.rules, name, self._fight.solver)

    def advise(self, roll: Typed | FightState) -> FightAdvice:
        """The holds by win chance: for a state, or for the first roll of the fight."""
        state = roll if isinstance(roll, FightState) else self.state(roll)
        if state.rules != self.rules:
            raise InputError("a state goes to a game with its own rules")
        return advise(self._fight.arms, self._fight.solved(), state)

    def simulate(
        self,
        strategy: Strategy = "best",
        games: float | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> FightSimulation:
        """By default 100,000 fights, or fewer if they are slow; or 1,000 of a function."""
        return simulate(self._fight, strategy, games, seed, workers)

    def craft(
        self,
        faces: Iterable[str | int | Mapping[str, object]] | None = None,
        *,
        seed: int | None = None,
        workers: int | None = None,
    ) -> Crafts:
        """Try each face in each place, in this fight. By default the faces are the run's."""
        given = tidy([faces] if isinstance(faces, str) else list(faces or ()))
        tried = [craftable(Face.read(face)) for face in given]
        tried = tried or pool_of(self.rules.course.faces, "face", Face)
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
        """Play whole runs under each way of choosing rewards: a name, or a function of an offer."""
        choose_workers(workers)
        return run(self.rules, strategies, games, trials, seed)

    @staticmethod
    def contents() -> Contents:
        """The shipped tools, relics, faces and enemies."""
        return Contents(RULE_BOOK.load(None))

    def __repr__(self) -> str:
        return f"<Combat: {self.rules.label}>"
