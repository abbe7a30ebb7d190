"""`Loadouts`: what sets of crafted dice are worth, and which to bring."""

from collections.abc import Iterable, Mapping
from os import PathLike

from farkle_sim.core.dice import MAX_DICE, Die
from farkle_sim.core.errors import InputError
from farkle_sim.core.limits import require_room, whole
from farkle_sim.core.runtime.batch import choose_seed, choose_workers
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import counted
from farkle_sim.engines.push_your_luck.asymptote import MAX_TURN_SCORE
from farkle_sim.games.farkle.rules.catalog import Catalog
from farkle_sim.games.farkle.rules.schema import RULE_BOOK, TAVERN, Rules
from farkle_sim.games.farkle.scoring.hands import Hands
from farkle_sim.games.farkle.scoring.roll_classes import require_few
from farkle_sim.games.match.rules import Source
from farkle_sim.games.match.solver import EXACT_SECONDS

from .exact.contest import Effort, contest, solver_of
from .exact.search import BEAM, Inventory, Search
from .exact.values import Scales, weigh
from .results.loadouts import BestLoadouts, DiceRanking, DieValue, Loadout, LoadoutValue

PROOF_SECONDS = 150
RIVAL_GAMES = 200_000
MOST_SHOWN = 100

Dice = str | Iterable[str | Die]


class Loadouts:
    """Dice are `Die`s, or names from a catalog: a CSV file, or by default the shipped one.

    A set is worth the mean of its banked points under best play, each turn counting for at most
    `cap`. That is the match's target unless it is given. A rival has none of the rules' relics.
    """

    def __init__(
        self,
        rules: Source = TAVERN,
        catalog: str | PathLike[str] | Iterable[Die] | Catalog | None = None,
        cap: int | None = None,
    ) -> None:
        self.rules: Rules = RULE_BOOK.load(rules)
        self.catalog, self._cap = Catalog(catalog), cap
        self.cap = (
            self.rules.match.target if cap is None else whole("the cap", cap, 1, MAX_TURN_SCORE)
        )
        self._scales = Scales(self.rules, self.cap)

    def set(self, changes: Mapping[str, object]) -> "Loadouts":
        """With settings of the rules changed, such as `{"scoring.straight": 2000}`."""
        return Loadouts(self.rules.set(changes), self.catalog, self._cap)

    def value(
        self,
        dice: Dice,
        *,
        rival: Dice | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> LoadoutValue:
        """Of just these dice. With a `rival`, also the chance of beating those in a match."""
        own, theirs, effort = self._set(dice), self._rival(rival), _effort(seed, workers)
        loadout = self._loadout(own, theirs, effort)
        usual = weigh(self.rules, [Die()] * len(own), self.cap).expected
        return LoadoutValue(*self._assumed(theirs, effort), loadout, usual)

    def best(
        self,
        inventory: Dice | None = None,
        *,
        top: int = 5,
        rival: Dice | None = None,
        exhaustive: bool | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> BestLoadouts:
        """The `top` sets of an inventory, or of the whole catalog with any number of each die.

        Every set is weighed if that is quick or `exhaustive` says so. Otherwise it is a search.
        """
        size, theirs, effort = self._scales.size, self._rival(rival), _effort(seed, workers)
        top = whole("top", top, 1, MOST_SHOWN)
        every = [die for die in self.catalog.values() for _ in range(size)]
        owned = every if inventory is None else self.catalog.dice(inventory)
        if len(owned) < size:
            raise InputError(
                f"a loadout has {size} dice, but the inventory has {len(owned)}; "
                "a name given twice is two dice, and ordinary:3 is three"
            )
        stock = Inventory(owned, size)
        varied = [same[copy] for copy in range(size) for same in stock.kinds if copy < len(same)]
        require_few(Hands.of(varied[:size]))
        each = self._scales.seconds(varied[:size])
        proven = each * stock.choices <= PROOF_SECONDS if exhaustive is None else bool(exhaustive)
        weighed = stock.choices if proven else 2 * BEAM * size * len(stock.kinds)
        fix = "search instead" if proven else "use fewer dice or relics, or a lower cap"
        require_room(f"weighing {counted(weighed, 'loadout')}", seconds=each * weighed, fix=fix)
        with progress("Weighing loadouts", weighed if proven else None) as advance:
            search = Search(stock, self._scales, choose_workers(workers), advance)
            search.weigh_all(top) if proven else search.climb()
        picks, rows = search.best(top), []
        with progress("Playing the rival", len(picks)) as advance:
            for pick in picks:
                rows.append(self._loadout(stock.dice(pick), theirs, effort))
                advance(1)
        counts = search.weighed, stock.choices
        return BestLoadouts(*self._assumed(theirs, effort), tuple(rows), *counts)

    def dice(self) -> DiceRanking:
        """Each die of the catalog: a whole set of it, and one among ordinary dice."""
        size, plain, rows = self._scales.size, Die(), []
        usual = weigh(self.rules, [plain] * size, self.cap).expected
        with progress("Weighing dice", len(self.catalog)) as advance:
            for die in self.catalog.values():
                whole_set = weigh(self.rules, [die] * size, self.cap)
                one = weigh(self.rules, [die] + [plain] * (size - 1), self.cap)
                rows.append(DieValue(die, *whole_set, round(one.expected - usual, 9) + 0.0))
                advance(1)
        rows.sort(key=lambda row: -round(row.expected, 8))
        return DiceRanking(*self._assumed(None, _effort(0, 1)), tuple(rows), usual, size)

    def _set(self, names: Dice) -> list[Die]:
        dice = self.catalog.dice(names)
        whole("the number of dice", len(dice), 1, MAX_DICE)
        return dice

    def _rival(self, names: Dice | None) -> Rules | None:
        return None if names is None else self._with(self._set(names)).set({"relics": []})

    def _with(self, dice: list[Die]) -> Rules:
        return self.rules.set({"dice": dice, "match.head_start": 0})

    def _loadout(self, dice: list[Die], rival: Rules | None, effort: Effort) -> Loadout:
        worth = weigh(self.rules, dice, self.cap)
        chance = contest(solver_of(self._with(dice), rival, effort), effort) if rival else None
        return Loadout(tuple(die.name or "unnamed" for die in dice), *worth, chance)

    def _assumed(
        self, rival: Rules | None, effort: Effort
    ) -> tuple[Rules, int, bool, Rules | None, int]:
        return self.rules, self.cap, self.catalog.shipped, rival, effort.seed

    def __repr__(self) -> str:
        return f"<Loadouts: {self.rules.label}, {len(self.catalog)} dice, cap {self.cap:,}>"


def _effort(seed: int | None, workers: int | None) -> Effort:
    return Effort(EXACT_SECONDS, RIVAL_GAMES, choose_seed(seed), choose_workers(workers))
