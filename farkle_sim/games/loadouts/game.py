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

from .exact.contest import ContestBudget, contest, solver_of
from .exact.search import BEAM, Inventory, LoadoutSearch
from .exact.values import LoadoutValuer, value_of_dice
from .results.loadouts import BestLoadouts, DiceRanking, DieValue, Loadout, LoadoutValue

PROOF_SECONDS = 150
RIVAL_GAMES = 200_000
MOST_SHOWN = 100

Dice = str | Iterable[str | Die]


class Loadouts:
    """What sets of crafted dice are worth, and which to bring.

    A set is worth the mean of its banked points under best play. A rival has none of the rules'
    relics.

    Args:
        rules: As for `Farkle`; by default `kcd`.
        catalog: The dice that names stand for: a CSV file, or by default the shipped ones.
        cap: The most that a turn counts for; by default the match's target.

    Example:
        >>> round(fs.Loadouts().value("lucky:6").expected)
        1150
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
        self._valuer = LoadoutValuer(self.rules, self.cap)

    def set(self, changes: Mapping[str, object]) -> "Loadouts":
        """A copy with some settings of the rules changed.

        Args:
            changes: New values by dotted key, as after `--set`.

        Example:
            >>> fs.Loadouts().set({"match.target": 2000}).cap
            2000
        """
        return Loadouts(self.rules.set(changes), self.catalog, self._cap)

    def value(
        self,
        dice: Dice,
        *,
        rival: Dice | None = None,
        seed: int | None = None,
        workers: int | None = None,
    ) -> LoadoutValue:
        """What one set of dice is worth.

        Args:
            dice: Names from the catalog, or `Die`s. `lucky:2` is two.
            rival: Also find the chance of beating these dice in a match.
            seed: For such a match, if it must be simulated.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> round(fs.Loadouts().value("odd:3, ordinary:3").expected)
            809
        """
        own, theirs, effort = self._set(dice), self._rival(rival), _effort(seed, workers)
        loadout = self._loadout(own, theirs, effort)
        usual = value_of_dice(self.rules, [Die()] * len(own), self.cap).expected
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
        """The best sets that can be made of an inventory.

        Args:
            inventory: The dice that you own. By default it is any number of each die of the
                catalog.
            top: How many sets to give.
            rival: Also find each one's chance of beating these dice in a match.
            exhaustive: True tries every set, and False searches. By default all are tried if that
                is quick.
            seed: For a match that must be simulated.
            workers: How many cores to use; by default all. It never changes the result.

        Example:
            >>> fs.Loadouts().best("odd:6, pie").dice[0]
            'Odd die'
        """
        size, theirs, effort = self._valuer.size, self._rival(rival), _effort(seed, workers)
        top = whole("top", top, 1, MOST_SHOWN)
        every = [die for die in self.catalog.values() for _ in range(size)]
        owned = every if inventory is None else self.catalog.dice(inventory)
        if len(owned) < size:
            raise InputError(
                f"a loadout has {size} dice, but the inventory has {len(owned)}; "
                "a name given twice is two dice, and ordinary:3 is three"
            )
        owned_kinds = Inventory(owned, size)
        varied = [
            same[copy] for copy in range(size) for same in owned_kinds.kinds if copy < len(same)
        ]
        require_few(Hands.of(varied[:size]))
        each = self._valuer.seconds(varied[:size])
        proven = (
            each * owned_kinds.choices <= PROOF_SECONDS if exhaustive is None else bool(exhaustive)
        )
        weighed = owned_kinds.choices if proven else 2 * BEAM * size * len(owned_kinds.kinds)
        fix = "search instead" if proven else "use fewer dice or relics, or a lower cap"
        require_room(f"valuing {counted(weighed, 'loadout')}", seconds=each * weighed, fix=fix)
        with progress("Valuing loadouts", weighed if proven else None) as advance:
            search = LoadoutSearch(owned_kinds, self._valuer, choose_workers(workers), advance)
            search.evaluate_all(top) if proven else search.climb()
        picks, rows = search.best(top), []
        with progress("Playing the rival", len(picks)) as advance:
            for pick in picks:
                rows.append(self._loadout(owned_kinds.dice(pick), theirs, effort))
                advance(1)
        counts = search.weighed, owned_kinds.choices
        return BestLoadouts(*self._assumed(theirs, effort), tuple(rows), *counts)

    def dice(self) -> DiceRanking:
        """Rank the catalog: a whole set of each die, and one of it among ordinary dice.

        Example:
            >>> catalog = [fs.Die(name="fair"), fs.Die(name="ace", weights=[2, 1, 1, 1, 1, 1])]
            >>> fs.Loadouts(catalog=catalog).dice().rows[0].name
            'ace'
        """
        size, plain, rows = self._valuer.size, Die(), []
        usual = value_of_dice(self.rules, [plain] * size, self.cap).expected
        with progress("Valuing dice", len(self.catalog)) as advance:
            for die in self.catalog.values():
                whole_set = value_of_dice(self.rules, [die] * size, self.cap)
                one = value_of_dice(self.rules, [die] + [plain] * (size - 1), self.cap)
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

    def _loadout(self, dice: list[Die], rival: Rules | None, effort: ContestBudget) -> Loadout:
        worth = value_of_dice(self.rules, dice, self.cap)
        chance = contest(solver_of(self._with(dice), rival, effort), effort) if rival else None
        return Loadout(tuple(die.name or "unnamed" for die in dice), *worth, chance)

    def _assumed(
        self, rival: Rules | None, effort: ContestBudget
    ) -> tuple[Rules, int, bool, Rules | None, int]:
        return self.rules, self.cap, self.catalog.shipped, rival, effort.seed

    def __repr__(self) -> str:
        return f"<Loadouts: {self.rules.label}, {len(self.catalog)} dice, cap {self.cap:,}>"


def _effort(seed: int | None, workers: int | None) -> ContestBudget:
    return ContestBudget(EXACT_SECONDS, RIVAL_GAMES, choose_seed(seed), choose_workers(workers))
