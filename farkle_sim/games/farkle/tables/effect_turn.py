"""A turn's table with effects built in, so that the same sweep and simulator can play it.

For each stock of uses and each hand there is a node that is `READY` to roll. With no choice to
make before the roll, it is the roll itself. Effects after a roll add a node for each class of
roll, and one for each partial roll that a reroll can leave.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import TooLargeError
from farkle_sim.core.jit.arrays import Bools, Floats, Ints, runs, starts, sums
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.builder import NO_OPTION, Graph, Mark, options
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE, NEVER
from farkle_sim.engines.push_your_luck.packed_state import MAX_HANDS

from ..rules.actions import Trigger
from ..scoring.effect_set import Stock
from ..scoring.keeps import scorer
from ..scoring.payments import ready_by_size, ways_to_pay
from ..scoring.rerolls import pickings
from ..scoring.roll_classes import FACE_VALUE, Offers, offers, plain_offers, require_few
from ..scoring.turn_config import ROLL_TRIGGERS, Moment, Outfit
from .turn import GATE, HOT_DICE, LOST, ROLL, WITHIN_ROLL, Turn, partial_rolls

MAX_CHOICES = 4e7  # by `Outfit.size`
MOST_TIMES = 2**21
RAREST_SCORE = 1e-3  # with an endless rescue, a rarer one would take too many passes


def require_fit(outfit: Outfit, whole_game: bool = False) -> None:
    require_few(outfit.hands)
    if outfit.size(whole_game) > MAX_CHOICES:
        raise TooLargeError(
            "these effects can be used in too many ways to solve exactly; "
            "bring fewer relics, fewer uses or fewer unlike dice"
        )


@functools.lru_cache(maxsize=4)
def compiled(outfit: Outfit, whole_game: bool = False, every_keep: bool = False) -> Turn:
    return effect_table(outfit, whole_game, every_keep)


def effect_table(outfit: Outfit, whole_game: bool = False, every_keep: bool = False) -> Turn:
    """With `whole_game`, it can begin with any uses left.

    A poorer keep of the same dice is offered only with `every_keep`, or where it could dodge a
    forced effect.
    """
    require_fit(outfit, whole_game)
    return _Builder(outfit, whole_game, every_keep or _can_dodge(outfit)).turn()


def _can_dodge(outfit: Outfit) -> bool:
    return any(
        effect.min_turn_score
        and (
            effect.meaning.times < 1
            or effect.meaning.dice
            or (effect.forced and not outfit.kit.eager)
        )
        for effect in outfit.kit.effects
    )


class _Classes(NamedTuple):
    """The classes of a hand's rolls, once no die will change."""

    of_roll: Ints
    chance: Floats
    choices: Ints
    choice: Ints


class _Builder:
    def __init__(self, outfit: Outfit, whole_game: bool, every_keep: bool) -> None:
        self.outfit, self.kit, self.hands = outfit, outfit.kit, outfit.hands
        self.every_keep, self.graph, self.step = every_keep, Graph(), 0
        self.stocks = {stock: n for n, stock in enumerate(outfit.stocks(whole_game))}
        held = [e for e, n in zip(self.kit.effects, outfit.stock, strict=True) if n]
        self.triggers = {effect.on for effect in held}
        self.most_rerolled = max((effect.most_rerolled for effect in held), default=0)
        self.sizes = np.array([self.hands.size(hand) for hand in range(self.hands.full + 1)])
        # The column of no dice is where hot dice land.
        self.ready = self.graph.reserve(len(self.stocks) * len(self.sizes))
        self.ready = self.ready.reshape(len(self.stocks), -1)
        if "hot_dice" not in self.triggers:
            self.ready[:, 0] = self.ready[:, outfit.returned]
        self.ends: dict[tuple[Stock, tuple[bool, ...]], tuple[int, Stock, int]] = {}
        self.rolls: dict[Moment, int] = {}
        self.rerolls: dict[Moment, Ints] = {}
        self._offered: dict[object, tuple[Offers, Floats, tuple[tuple[int, ...], ...]]] = {}
        self.settled, self.seen = functools.cache(self._settled), functools.cache(self._seen)

    def turn(self) -> Turn:
        spans = self._spans(*ROLL_TRIGGERS)
        gated = len(spans) > 1 or "before_roll" in self.triggers
        real = np.zeros(self.ready.shape, np.bool_)
        with progress("Listing choices", len(self.stocks)) as advance:
            for stock, n in self.stocks.items():
                real[n, 1:] = self.sizes[1:] <= len(self.outfit.dice) + self.outfit.added(stock)
                hands = np.flatnonzero(real[n]).tolist()
                for hand in hands:
                    for cut, _ in spans:
                        self._roll(Moment(stock, cut, hand), None if gated else self.ready[n, hand])
                    advance(1 / len(hands))
                for hand in hands if gated else ():
                    self._gate(stock, hand, spans)
                if "hot_dice" in self.triggers:
                    self._hot_dice(stock)
        roots = np.array([*self.ready[real], *self.rolls.values()])
        table, node, marks = self.graph.table(self.step or 1, roots)
        if len(marks) > MAX_HANDS:
            raise TooLargeError("these effects can be used in too many ways; bring fewer")
        stock_of, role, dice = marks[:, :3].T.copy()
        ready = np.where(real, node[self.ready], -1)
        ends = [(stock, left) for _, stock, left in self.ends.values()]
        rolls = {moment: int(node[number]) for moment, number in self.rolls.items()}
        rerolls = {moment: node[numbers] for moment, numbers in self.rerolls.items()}
        fields = self.stocks, ready, stock_of, role, dice, ends, rolls, rerolls
        return Turn(self.outfit, table, *fields)

    def _spans(self, *triggers: Trigger) -> list[tuple[int, int]]:
        cuts = self.kit.cuts(*triggers)
        return list(zip(cuts, [*cuts[1:], NEVER], strict=True))

    def _mark(self, stock: Stock, role: int, hand: int) -> Mark:
        """Nodes share their endings where only uses that come back, or idle dice, differ."""
        dice, effects = int(self.sizes[hand]), self.kit.effects
        lasting = tuple(
            0 if e.mid_turn and e.uses_per_turn else n for e, n in zip(effects, stock, strict=True)
        )
        fits = tuple(e.fits(dice) for e in effects if e.on == "bank" or e.share)
        pair, _, _ = self.ends.setdefault((lasting, fits), (len(self.ends), lasting, dice))
        bank = FARKLE if role == LOST else BANK
        return Mark(self.stocks[stock], role, dice, 2 * pair + bank, 2 * pair + FARKLE)

    def _gate(self, stock: Stock, hand: int, spans: list[tuple[int, int]]) -> None:
        moves = []
        for span in spans:
            for firing in self.kit.firings("before_roll", stock, span[0], self.sizes[hand]):
                rolled = self.outfit.joined(hand, firing.add, firing.stock)
                roll = self.rolls[Moment(firing.stock, span[0], rolled)]
                moves += self.graph.moves(roll, span=span).tolist()
        node = self.ready[self.stocks[stock], hand]
        self.graph.define(node, self._mark(stock, GATE, hand), [1], [len(moves)], moves)

    def _hot_dice(self, stock: Stock) -> None:
        returned, banks = self.outfit.returned, not self.outfit.rules.turn.must_roll_hot_dice
        moves = []
        for span in self._spans("hot_dice"):
            for firing in self.kit.firings("hot_dice", stock, span[0], self.sizes[returned]):
                if firing.times.numerator > MOST_TIMES:
                    raise TooLargeError(
                        "hot dice multiply past 64 bits; use fewer or rounder times"
                    )
                node = self.ready[self.stocks[firing.stock], returned]
                moves += self.graph.moves(node, firing.add, banks, firing.times, span).tolist()
                self.step = math.gcd(self.step, firing.add, firing.times.denominator > 1)
        mark = self._mark(stock, HOT_DICE, returned)
        self.graph.define(self.ready[self.stocks[stock], 0], mark, [1], [len(moves)], moves)

    def _roll(self, moment: Moment, node: int | None) -> None:
        if self._changers(moment):
            place, choices, choice = self._options(moment)
            chance = sums(place, partial_rolls(self.hands, moment.hand).chance)
        else:
            _, chance, choices, choice = self._classes(moment)
        can = np.flatnonzero(chance)
        classes = chance[can], choices[can], choice[runs(starts(choices), can)]
        mark = self._mark(moment.stock, ROLL, moment.hand)
        self.rolls[moment] = self.graph.define(node, mark, *classes)

    def _offers(self, moment: Moment) -> tuple[Offers, Floats, tuple[tuple[int, ...], ...]]:
        """With the chance of each class, and the effects that each way spends."""
        outfit, hand = self.outfit, moment.hand
        by_size = ready_by_size(outfit, moment.stock, moment.cut, self.sizes[hand])
        if not any(by_size) and "rolled" not in self.triggers and (hand, ()) not in self._offered:
            plain = plain_offers(outfit.tariff, self.hands, hand, self.every_keep)
            self._offered[hand, ()] = *plain, ((),)
        key = hand, by_size if any(by_size) else ()
        if key not in self._offered:
            fired, pays = ways_to_pay(outfit, by_size) if any(by_size) else (((),), FACE_VALUE)
            if "rolled" in self.triggers:
                partials = partial_rolls(self.hands, hand)
                rolls, chance = partials.rolls, partials.chance
            else:
                rolls, chance = self.hands.rolls(hand)
            compiled = scorer(outfit.tariff, len(outfit.every_die))
            found = offers(compiled, self.hands, hand, rolls, pays, self.every_keep)
            self._offered[key] = found, sums(found.of_roll, chance), fired
        return self._offered[key]

    def _classes(self, moment: Moment) -> _Classes:
        found, chance, fired = self._offers(moment)
        self.step = math.gcd(self.step, found.step)
        stocks = np.array([self.stocks[self.kit.spend(moment.stock, way)] for way in fired])
        left = moment.hand - found.taken
        stops = "hot_dice" not in self.triggers and not self.outfit.rules.turn.must_roll_hot_dice
        nodes = self.ready[stocks[found.way], left]
        choice = self.graph.moves(nodes, found.points, (left > 0) | stops)[found.choice]
        farkles = np.flatnonzero(found.choices == 0)
        saves = self._rescues(moment) if len(farkles) else []
        places = np.repeat(starts(found.choices)[farkles], len(saves))
        choice = np.insert(choice, places, np.tile(saves, len(farkles)))
        return _Classes(
            found.of_roll, chance, np.where(found.choices, found.choices, len(saves)), choice
        )

    def _rescues(self, moment: Moment) -> list[int]:
        """No moves at all where the farkle simply stands."""
        stock, cut, hand, _ = moment
        scores = self.outfit.scoring_chance(hand) if self.outfit.endless_rescue else 1
        saves, may_stand = self.kit.rescues(stock, cut, self.sizes[hand], scores > 0)
        if any(save.stock == stock for save in saves) and scores < RAREST_SCORE:
            raise TooLargeError(
                f"{self.kit.owners[saves[0].fired[0]]} rescues for ever, and dice that score on "
                f"under {RAREST_SCORE:.1%} of rolls would loop too long; give it a number of uses"
            )
        nodes = [self.ready[self.stocks[save.stock], hand] for save in saves]
        banks = [save.fired[0] in self.outfit.bank_after for save in saves]
        moves = self.graph.moves(np.array(nodes, int), banks=np.array(banks, bool)).tolist()
        if saves and may_stand:
            moves.insert(0, ~self.graph.define(None, self._mark(stock, LOST, hand), [1], [0], []))
        return list(moves)

    def _changers(self, moment: Moment) -> list[int]:
        ready = self.kit.ready("rolled", moment.stock, moment.cut, self.sizes[moment.hand])
        return [i for i in ready if i not in moment.changed]

    def _settled(self, moment: Moment) -> Ints:
        """[roll] the node that picks its keep."""
        of_roll, _, choices, choice = self._classes(moment)
        mark = self._mark(moment.stock, WITHIN_ROLL, moment.hand)
        return self.graph.decisions(mark, choices, choice)[of_roll]

    def _seen(self, moment: Moment) -> Ints:
        """[roll] the node that decides what to do with it."""
        if not self._changers(moment):
            return self.settled(moment._replace(changed=()))
        place, choices, choice = self._options(moment)
        mark = self._mark(moment.stock, WITHIN_ROLL, moment.hand)
        return self.graph.decisions(mark, choices, choice)[place]

    def _options(self, moment: Moment) -> tuple[Ints, Ints, Ints]:
        stand = self.settled(moment._replace(changed=()))
        columns = [np.full(len(stand), NO_OPTION)]
        for effect, may, nodes in self._changes(moment):
            columns.append(np.where(may, nodes, NO_OPTION))
            stand = stand if self.kit.optional(effect) else np.where(may, NO_OPTION, stand)
        return options([stand, *columns])

    def _changes(self, moment: Moment) -> Iterator[tuple[int, Bools, Ints]]:
        partials = partial_rolls(self.hands, moment.hand)
        for i in self._changers(moment):
            effect = self.kit.effects[i]
            changed = moment.changed if effect.uses else tuple(sorted((*moment.changed, i)))
            later = moment._replace(stock=self.kit.spend(moment.stock, (i,)), changed=changed)
            for places, may in pickings(effect, partials.rolls):
                faces = effect.roll_change.new_faces(partials.rolls[:, places[0]])
                if faces is not None:
                    yield i, may, self.seen(later)[partials.turned(places[0], faces)]
                else:
                    yield i, may, self._rerolls(later)[partials.number(partials.rolls, places)]

    def _rerolls(self, moment: Moment) -> Ints:
        """[partial roll] the node that throws its missing dice, one at a time."""
        if moment not in self.rerolls:
            partials = partial_rolls(self.hands, moment.hand)
            nodes = np.zeros(partials.count, np.int64)
            nodes[partials.whole] = self.seen(moment)
            mark = self._mark(moment.stock, WITHIN_ROLL, moment.hand)
            for missing in range(1, min(self.most_rerolled, self.sizes[moment.hand]) + 1):
                for partial, thrown, chance in partials.throws(missing):
                    nodes[partial] = self.graph.chances(mark, nodes[thrown], chance)
            self.rerolls[moment] = nodes
        return self.rerolls[moment]
