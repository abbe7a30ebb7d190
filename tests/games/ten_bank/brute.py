"""The whole game by plain recursion over `ShopState`, for games of a die or two."""

import dataclasses
import functools

from hypothesis import strategies as st

from farkle_sim import ShopGame


def worth(game, strategy=None, horizon=14):
    """A function from a state to its expected final total, under best play or a strategy.

    A turn that rolls on past the `horizon` is lost, so the answer is a little low.
    """
    shop = game.rules.shop
    a_visit = sum(shop.prices[key] for key in shop.stocked)  # a total past all spending is spare

    def value(state):
        visits = state.turns_left - (state.phase != "shop")
        spare = max(state.total - a_visit * max(visits, 0), 0)
        return spare + remembered(dataclasses.replace(state, total=state.total - spare))

    @functools.cache
    def remembered(state):
        if state.done or (state.phase == "roll" and state.turn_score > horizon):
            return state.total
        if state.phase == "roll":
            return sum(chance * value(state.step(roll)) for roll, chance in state.outcomes)
        return max(map(value, map(state.step, [strategy(state)] if strategy else state.actions)))

    return value


def tiny(shop, turn=None):
    """One die, with three faces, that scores 1 or 2 a quarter of the time."""
    scoring = {"singles": [2, 0, 0, 0, 1, 0], "triples": [0] * 6}
    prices = {"extra_bank": 1, "insurance": 1, "multiplier": 1, "extra_die": 1}
    base = {"banks": 2, "turn_limit": 3, "max_extra_dice": 1, "prices": prices}
    rules = {"dice": [{"weights": [1, 6, 0, 0, 1, 0]}], "scoring": scoring, "shop": base}
    return ShopGame(rules | {"turn": turn or {}}).set({"shop": shop})


FIFTH_PERKS = [
    [{"on": "hot_dice", "add": 3, "uses_per_game": 1, "forced": True}],
    [{"on": "hot_dice", "add": 2, "uses_per_game": 2}],
    [{"on": "hot_dice", "add": 1}],
    [{"on": "hot_dice", "times": 2, "uses_per_turn": 1, "min_turn_score": 2}],
    [{"on": "bank", "times": 1.5, "add": 1, "uses_per_game": 1}],
    [{"on": "bank", "add": 4, "min_turn_score": 3}],
    [{"on": "farkle", "keep_share": 0.75, "uses_per_game": 1}],
    [{"on": "farkle", "rescue": True, "uses_per_game": 1}],
    [{"on": "farkle", "rescue": True, "uses_per_turn": 1, "min_turn_score": 2, "forced": True}],
    [{"on": "start", "banks": 2}, {"on": "rules", "add_dice": 1}],
]
SWITCHES = ("dice_expire", "insured_must_roll", "farkle_costs_bank", "hot_dice_returns_six")


@st.composite
def tiny_games(draw):
    keys = ["extra_bank", "insurance", "multiplier", "extra_die"]
    shop = {switch: draw(st.booleans()) for switch in SWITCHES} | {
        "banks": draw(st.integers(1, 3)),
        "prices": {key: draw(st.integers(0, 1)) for key in keys},
        "perks": {"fifth": {"price": 0, "effects": draw(st.sampled_from(FIFTH_PERKS))}},
        "for_sale": [*draw(st.lists(st.sampled_from(keys), min_size=2, max_size=2)), "fifth"],
    }
    turn = {"minimum": draw(st.sampled_from([0, 0, 2])), "must_keep_all": draw(st.booleans())}
    return tiny(shop, turn)
