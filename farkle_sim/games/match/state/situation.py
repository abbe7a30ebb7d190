"""A moment in a match as a player tells it, checked and turned into a `MatchPosition`."""

from collections.abc import Iterable
from typing import NamedTuple

from farkle_sim.core.config.model import MAX_POINTS
from farkle_sim.core.errors import InputError
from farkle_sim.core.limits import whole
from farkle_sim.core.text import counted
from farkle_sim.games.farkle.exact.long_run import STREAKS
from farkle_sim.games.farkle.scoring.effect_set import after_using

from ..rules import Lineup, MatchPlayer
from .match_state import MatchPosition

Names = str | Iterable[str]


class Situation(NamedTuple):
    """A total that is not given is the head start. `rival_used` is about the next player."""

    me: int | None = None
    rival: int | Iterable[int] | None = None
    seat: int = 0
    used: Names = ()
    rival_used: Names = ()
    opened: bool | None = None
    rival_opened: bool | None = None
    farkles: int = 0

    def position(self, lineup: Lineup) -> MatchPosition:
        seats = len(lineup.players)
        seat = whole("the seat", self.seat, 0, seats - 1)
        order = [(seat + later) % seats for later in range(seats)]
        several = isinstance(self.rival, Iterable) and not isinstance(self.rival, str)
        rivals = list(self.rival) if several else [self.rival] * (seats - 1)  # type: ignore[arg-type]
        if len(rivals) != seats - 1:
            raise InputError(f"give {counted(seats - 1, 'rival total')}, not {len(rivals)}")
        totals, opened, charges_by_seat = (
            [0] * seats,
            [False] * seats,
            [p.effect_set.full for p in lineup.players],
        )
        for at, total in zip(order, [self.me, *rivals], strict=True):
            player, said = lineup.players[at], self.opened if at == seat else self.rival_opened
            totals[at] = _total(player, total)
            opened[at] = totals[at] > player.head_start if said is None else bool(said)
        for at, used in zip(order, (self.used, self.rival_used), strict=False):
            charges_by_seat[at] = after_using(
                lineup.players[at].rules.relics, charges_by_seat[at], used
            )
        first_to_target = next((at for at in order if totals[at] >= lineup.target), None)
        if first_to_target is not None and (first_to_target == seat or not lineup.final_round):
            raise InputError(
                f"the match is over: a total of {totals[first_to_target]:,} has reached the target "
                f"of {lineup.target:,}"
            )
        streak = whole("farkles in a row", self.farkles, 0, STREAKS - 1)
        farkles = tuple(streak * (at == seat) for at in range(seats))
        return MatchPosition(
            seat, tuple(totals), tuple(opened), farkles, tuple(charges_by_seat), first_to_target
        )


def _total(player: MatchPlayer, given: object) -> int:
    least = -MAX_POINTS if player.rules.turn.third_farkle_penalty else 0
    return player.head_start if given is None else whole("a total", given, least, MAX_POINTS)
