"""What has been worked out so far about one fight."""

from farkle_sim.core.errors import TooLargeError

from .exact.solved_fight import USUAL_SECONDS, SolvedFight
from .rules.schema import CombatRules
from .simulate.length import usual_length
from .state import new_fight
from .tables.attacks import RollOutcomes


class FightSolver:
    """Raises at once if its tables show that the fight cannot end."""

    def __init__(self, rules: CombatRules, seconds: float = USUAL_SECONDS) -> None:
        self.rules, self.start, self.seconds = rules, new_fight(rules), seconds
        self.reason: str | None = None  # why it is too large to solve, once that is known
        self.length = 1.0  # in turns, if it has tables
        self._refusal = ""  # why it has none, and what would help
        self._roll_outcomes: RollOutcomes | None = None
        self._solver: SolvedFight | None = None
        try:
            self._roll_outcomes = RollOutcomes.of(rules.hero, rules.foe)
            self.length = usual_length(self._roll_outcomes, self.start)
        except TooLargeError as error:
            self._refusal, self.reason = str(error), str(error).partition(";")[0]

    def __reduce__(self) -> tuple[object, ...]:
        return FightSolver, (self.rules, self.seconds)

    @property
    def has_tables(self) -> bool:
        return self._roll_outcomes is not None

    @property
    def roll_outcomes(self) -> RollOutcomes:
        if self._roll_outcomes is None:
            raise TooLargeError(self._refusal)
        return self._roll_outcomes

    def solved(self) -> SolvedFight | None:
        if self._solver is None and self.reason is None:
            try:
                self._solver = SolvedFight(self.roll_outcomes, self.start, self.seconds).solve()
            except TooLargeError as error:
                self.reason = str(error)
        return self._solver

    @property
    def solver(self) -> SolvedFight:
        solver = self.solved()
        if solver is None:
            raise TooLargeError(f"this fight is too large to solve: {self.reason}")
        return solver
