"""Which uses a player brings to a turn, when a table for all of them at once would be too large.

A limited use is the player's choice, so leaving it for another turn is within the rules.
"""

from dataclasses import replace

from farkle_sim.games.farkle.rules.effects import Effect
from farkle_sim.games.farkle.scoring.effect_set import Stock
from farkle_sim.games.farkle.scoring.turn_config import Outfit

ROOM = 6e4  # by `Outfit.size`


def armings(outfit: Outfit) -> list[Stock]:
    """Stocks to take in rotation. Between them they hold every effect with uses a game."""
    effects = outfit.kit.effects

    def size(stock: Stock) -> float:
        return replace(outfit, stock=stock).size(whole_game=True)

    def with_one(stock: Stock, effect: int) -> Stock:
        return tuple(n + (i == effect) for i, n in enumerate(stock))

    optional = [i for i, effect in enumerate(effects) if effect.uses and not effect.forced]
    optional.sort(key=lambda i: _rank(effects[i]))
    always = tuple(n * (i not in optional) for i, n in enumerate(outfit.stock))
    room = max(ROOM, 2 * size(always))
    if size(outfit.stock) <= 4 * room:
        return [outfit.stock]
    rotating = [i for i in optional if effects[i].uses_per_game]
    for i in [i for i in optional if i not in rotating] * max(outfit.stock):
        more = with_one(always, i)
        always = more if more[i] <= outfit.stock[i] and size(more) <= room else always
    stocks = [always]
    for i in rotating:
        fits = [n for n, stock in enumerate(stocks) if size(with_one(stock, i)) <= 2 * room]
        if stocks == [always] or fits:
            stocks[(fits or [0])[0]] = with_one(stocks[(fits or [0])[0]], i)
        else:
            stocks.append(with_one(always, i))
    return stocks


def _rank(effect: Effect) -> tuple[int, float]:
    """Those that tend to be worth most come first."""
    action = max(effect.actions, key=lambda action: action.priority)
    return -action.priority, -float(getattr(action, action.key()))


def left_out(outfit: Outfit) -> list[str]:
    """The relics with uses a turn that are never brought."""
    brought = [max(counts) for counts in zip(*armings(outfit), strict=True)]
    owned = zip(outfit.kit.owners, outfit.kit.effects, brought, strict=True)
    return list(dict.fromkeys(name for name, e, n in owned if n < (e.uses_per_turn or 0)))
