"""When best play banks, for many pairs of totals."""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Floats, Ints, groups
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.engines.push_your_luck.policy import TIE
from farkle_sim.games.farkle.exact.ranges import Ranges, bank_ranges

from ..rules import standings
from ..tables import level_of
from .equilibrium import Equilibrium
from .fixed_point import Block


class Banking(NamedTuple):
    """Many states bank in the same ranges, so each state has only a place in a list of them."""

    ranges: list[Ranges]
    place: Ints  # [dice to roll - 1, state]

    @property
    def least(self) -> Floats:
        """[dice to roll - 1, state] the least turn score to bank; infinite for never."""
        return np.array([each[0][0] if each else np.inf for each in self.ranges])[self.place]

    @property
    def rolls_on_higher(self) -> Ints:
        """[dice to roll - 1, state] whether best play rolls at some score above that least one."""
        return np.array([bool(each) and each[0][1] is not None for each in self.ranges])[self.place]

    def of_state(self, state: int) -> list[Ranges]:
        return [self.ranges[place] for place in self.place[:, state]]


def banking(
    equilibrium: Equilibrium, p: int, own: Ints, rival: Ints, modes: tuple[int, int] | None = None
) -> Banking:
    """For player `p` with these totals. By default both have opened, and have all their uses.

    With mixed dice a range holds the scores that are right to bank whichever dice are left.
    """
    space, player = equilibrium.space, equilibrium.space.players[p]
    mode, rival_mode = modes or (space.levels[p] - 1, space.levels[1 - p] - 1)
    unopened, level = divmod(mode, space.levels[p])
    place, known = np.zeros((player.rules.dice_count, len(own)), np.int64), dict[Ranges, int]()
    for standing, alike in groups(standings(own, rival)):
        turn = space.turn(p, player.effective_standing(standing))
        charges = max(
            n for s, n in turn.charge_states.items() if level_of(player.game_uses, s) == level
        )
        nodes = turn.ready[charges, turn.config.own_hands[1:]]
        dice = turn.dice[nodes]
        may_bank = (dice < dice.max()) | (not player.rules.turn.must_roll_hot_dice)
        hands_of = [np.flatnonzero(dice == count + 1) for count in range(len(place))]
        seen = dict[bytes, int]()
        for some in np.split(alike, range(LANES, len(alike), LANES)):
            numbers = space.total_index(p, own[some]), space.total_index(1 - p, rival[some])
            policy = equilibrium.policy(p, standing, Block(*numbers, unopened, rival_mode))
            banked = policy.ending[turn.mdp.bank_ending[nodes]]
            roll_value = policy.roll_value[:, nodes].swapaxes(0, 1)
            banks = (
                (banked * (1 + TIE) >= roll_value) & np.isfinite(banked) & may_bank[:, None, None]
            )
            for count, hands in enumerate(hands_of):
                for state, banks_at in zip(some, banks[hands].all(axis=0).T, strict=False):
                    if (key := banks_at.tobytes()) not in seen:
                        seen[key] = known.setdefault(
                            bank_ranges(banks_at, turn.mdp.step), len(known)
                        )
                    place[count, state] = seen[key]
            still_working()
    return Banking(list(known), place)
