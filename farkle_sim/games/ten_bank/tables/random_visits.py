"""A visit to the shop by a person, who picks each purchase by a logit choice, or leaves."""

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.arrays import Floats, Ints
from farkle_sim.core.jit.kernel import kernel
from farkle_sim.engines.push_your_luck.mdp import BANK, FARKLE

from .values import Continuation, ShopOffers, TotalAxis, column_of, require_columns, widened


def purchase_chances(
    foreseen: Continuation, offers: ShopOffers, felt: Ints, noise: float
) -> Floats:
    """[banks, holding, column, offer], from what the player foresees and how dear each feels."""
    columns = ceil_div(offers.price, foreseen.axis.grain)
    width = foreseen.value.shape[3] + int(columns.max(initial=0))
    require_columns(foreseen.value[BANK], width, 3 * len(columns) + 3)
    shopped, leave = (widened(foreseen.value[kind], width) for kind in (BANK, FARKLE))
    banks, holdings = np.arange(len(leave)), np.arange(leave.shape[1])
    gain = np.full((len(columns), *leave.shape), -np.inf)
    for offer, cost in enumerate(columns.tolist()):
        more, to = np.minimum(banks + offers.banks[offer], banks[-1]), offers.holding[offer]
        after = shopped[more][:, to, : width - cost] - felt[offer]
        adds = (to > holdings) | ((to == holdings) & (more > banks)[:, None])
        wanted = adds & (banks <= offers.most_banks[offer])[:, None]
        gain[offer, :, :, cost:] = np.where(wanted[..., None], after - leave[:, :, cost:], -np.inf)
    top = gain.max(axis=0, initial=0)
    weights = np.exp((gain - top) / noise)
    chances = weights / (weights.sum(axis=0) + np.exp(-top / noise))
    return np.ascontiguousarray(np.moveaxis(chances, 0, -1))


def random_continuation(
    value: Floats, axis: TotalAxis, offers: ShopOffers, chances: Floats, grain: int, most_spent: int
) -> Continuation:
    """Like `continuation_from`, for a player who buys with those `chances`.

    Their columns have their own `grain`, and one visit costs at most `most_spent`.
    """
    enough = max(value.shape[2], chances.shape[2] * grain // axis.grain + 1)
    both = np.empty(
        (2, *value.shape[:2], require_columns(value, enough + most_spent // axis.grain))
    )
    both[:] = widened(value, both.shape[3])
    _visit(both[BANK], axis, offers, chances, TotalAxis(grain))
    return Continuation(both, np.zeros((0, 0, 0), np.int8), axis, offers.banks_spent)


@kernel
def _visit(
    value: Floats, axis: TotalAxis, offers: ShopOffers, chances: Floats, their_axis: TotalAxis
) -> None:
    """Turn the value of leaving into that of a visit. A purchase leads to a state that is done."""
    all_banks, holdings, width = value.shape
    for banks in range(all_banks - 1, 0, -1):
        for holding in range(holdings - 1, -1, -1):
            for column in range(width):
                theirs = column_of(their_axis, column * axis.grain, chances.shape[2])
                leave = value[banks, holding, column]
                for offer in range(len(offers.price)):
                    chance, price = chances[banks, holding, theirs, offer], offers.price[offer]
                    if chance > 0:
                        more = min(banks + offers.banks[offer], all_banks - 1)
                        left = column if column == width - 1 else column - price // axis.grain
                        after = value[more, offers.holding[offer, holding], left] - price
                        value[banks, holding, column] += chance * (after - leave)
