"""The simulator for any rules and any number of players. All matches take their turns together."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...core.arrays import Array, Bools, Ints, Words
from ...core.progress import still_working
from ..penalty import STREAKS
from .lineup import Lineup, standings
from .state import Position
from .tally import Tally

MOST_ROUNDS = 10_000
NOBODY = -1


class Matches(NamedTuple):
    """Like `Position`, with the matches along the last axis."""

    totals: Ints  # [seat, match]
    opened: Bools
    farkles: Ints
    uses: Ints  # [effect, match] uses a game that are left: the first seat's, the second's, ...
    closer: Ints  # [match] or NOBODY

    def only(self, chosen: Bools | Ints) -> "Matches":
        places = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
        return Matches._make(field.take(places, axis=-1) for field in self)

    def best_rival(self, seat: int) -> Ints:
        best: Ints = np.delete(self.totals, seat, axis=0).max(axis=0)
        return best

    def standing(self, seat: int) -> Ints:
        return standings(self.totals[seat], self.best_rival(seat))


class Played(NamedTuple):
    points: Ints  # [match] below 0 where the turn never ended
    banked: Bools
    uses: Ints  # [effect, match] the player's own


class Seat(Protocol):
    def play(self, matches: Matches, round_number: int, rng: Words) -> Played:
        """One turn in each."""


def uses_of(lineup: Lineup, seat: int) -> slice:
    """The rows of `Matches.uses` that are that seat's."""
    first = sum(len(player.game_uses) for player in lineup.players[:seat])
    return slice(first, first + len(lineup.players[seat].game_uses))


def copies(lineup: Lineup, position: Position, count: int) -> Matches:
    owned = zip(lineup.players, position.stocks, strict=True)
    uses = [left for player, stock in owned for left in stock[: len(player.game_uses)]]
    fields = position.totals, position.opened, position.farkles, uses
    kinds = np.int64, np.bool_, np.int8, np.int8
    by_seat: list[Array] = [np.array(*pair)[:, None] for pair in zip(fields, kinds, strict=True)]
    closer = np.array([NOBODY if position.closer is None else position.closer])
    return Matches._make(np.repeat(field, count, axis=-1) for field in (*by_seat, closer))


def play_matches(
    lineup: Lineup, seats: Sequence[Seat], start: Position, rng: Words, count: int
) -> Tally:
    matches, wins, turns = copies(lineup, start, count), np.zeros(len(seats)), 0
    for turn in range(start.mover, MOST_ROUNDS * len(seats)):
        round_number, seat = divmod(turn, len(seats))
        played = seats[seat].play(matches, round_number, rng)
        turns += len(played.points)
        _settle(lineup, matches, seat, played)
        closer = matches.closer
        over = closer == (seat + 1) % len(seats) if lineup.final_round else closer != NOBODY
        if (leaving := over | (played.points < 0)).any():
            totals = matches.totals[:, over & (played.points >= 0)]
            best = totals == totals.max(axis=0)
            wins += (best / best.sum(axis=0)).sum(axis=1)
            matches = matches.only(~leaving)
            if not len(matches.closer):
                break
        still_working()
    return Tally(count, wins, turns)


def _settle(lineup: Lineup, matches: Matches, seat: int, played: Played) -> None:
    totals, farkles = matches.totals[seat], matches.farkles[seat]
    totals += played.points
    matches.opened[seat] |= played.banked
    matches.uses[uses_of(lineup, seat)] = played.uses
    farkles[:] = (farkles + 1) * ~played.banked
    totals -= lineup.players[seat].rules.turn.third_farkle_penalty * (farkles == STREAKS)
    farkles %= STREAKS
    matches.closer[(matches.closer == NOBODY) & (totals >= lineup.target)] = seat
