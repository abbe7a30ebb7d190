"""The combinations of perks that let a ten-bank game score for ever."""

import itertools
from collections.abc import Iterator

from farkle_sim.core.text import number
from farkle_sim.engines.push_your_luck.asymptote import EndlessError
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.ten_bank.exact.optimal import NO_LIMIT, OptimalPlanner, reaches_hot_dice
from farkle_sim.games.ten_bank.rules import Economy, Holding, Ware
from farkle_sim.games.ten_bank.tables.shared_turns import dice_mdp

from .items import Loop, smallest

MOST_TOGETHER = 2  # perks that are tried for an endless turn, before all of them are blamed


def one_turn(rules: Rules, workers: int) -> OptimalPlanner:
    """Its worths are those of a single turn, with each holding."""
    return OptimalPlanner(Economy(rules.set({"shop.turn_limit": 1})), workers)


def endless_turns(rules: Rules, reason: str, workers: int) -> list[Loop]:
    """For a game in which a single turn has no bound: the fewest perks that it takes."""
    shop = rules.shop
    for size in range(MOST_TOGETHER + 1):
        found = []
        for keys in itertools.combinations(shop.stocked, size):
            try:
                one_turn(rules.set({"shop.for_sale": keys}), workers)
            except EndlessError as endless:
                found.append(Loop(tuple(map(shop.title, keys)), str(endless)))
        if found:
            return found
    return [Loop(tuple(map(shop.title, shop.stocked)), reason)]


def endless_games(turn: OptimalPlanner) -> list[Loop]:
    """What only the turn limit holds back."""
    economy = turn.economy
    patient = not economy.shop.farkle_costs_bank and reaches_hot_dice(dice_mdp(economy, 0))
    return ([Loop((), NO_LIMIT)] if patient else []) + smallest(list(_paying_turns(turn)))


def _paying_turns(turn: OptimalPlanner) -> Iterator[Loop]:
    """A turn that earns more than its bank and all that it can use up may be played for ever."""
    economy, shop = turn.economy, turn.economy.shop
    banks = [ware for ware in economy.wares if ware.only_banks and ware.banks]
    if not banks:
        return
    bank = min(banks, key=lambda ware: ware.price / ware.banks)
    for holding, points in zip(economy.holdings, turn.value(1)[1, :, 0].tolist(), strict=True):
        wares = _wares_of(economy, holding)
        if wares is None:
            continue
        cost = _upkeep(economy, holding, wares, bank)
        if points > cost:
            yield Loop(
                tuple(shop.title(ware.key) for ware in (bank, *wares)),
                f"with no turn limit a player can go on for ever, since a turn earns "
                f"{number(points, 0)} and costs at most {number(cost, 0)} to restock",
            )


def _wares_of(economy: Economy, holding: Holding) -> list[Ware] | None:
    """The purchases that make exactly this holding, if any do."""
    wares = [w for w in economy.wares if any(w.charges) for _ in range(economy.copies(holding, w))]
    dice = [ware for ware in economy.wares if ware.dice and not any(ware.charges)]
    if dice:
        cheapest = min(dice, key=lambda ware: ware.price / ware.dice)
        wares += [cheapest] * ((holding.extra_dice - sum(w.dice for w in wares)) // cheapest.dice)
    made: Holding | None = economy.empty
    for ware in wares:
        made = made and economy.bought(made, ware)
    # A relic's per-game uses cannot be bought again.
    relics = economy.effect_set.effects[
        : sum(owner not in economy.shop.perks for owner in economy.owners)
    ]
    lasting = not any(effect.uses_per_game for effect in relics)
    return wares if made == holding and lasting else None


def _upkeep(economy: Economy, holding: Holding, wares: list[Ware], bank: Ware) -> float:
    """The most that it costs, from one visit to the next, to hold the same again."""
    effects = economy.effect_set.effects
    spent = tuple(
        0 if e.uses_per_game else n for e, n in zip(effects, holding.charges, strict=True)
    )
    banked, farkled = (economy.after_turn(holding, spent, bank) for bank in (True, False))
    cost, lost = 0.0, holding.extra_dice - banked.extra_dice
    for ware in wares:  # those with effects come first
        used = any(n and e.uses_per_game for n, e in zip(ware.charges, effects, strict=True))
        if used or (ware.dice and lost > 0):
            cost, lost = cost + ware.price, lost - ware.dice
    # A farkle shuts the shop. If it spends a bank and the kit too, the next turn is a poor one.
    loses_perks = farkled.extra_dice < holding.extra_dice or any(
        n and e.mid_turn and e.uses_per_game for n, e in zip(holding.charges, effects, strict=True)
    )
    return cost + bank.price / bank.banks * (
        1 + 2 * (economy.shop.farkle_costs_bank and loses_perks)
    )
