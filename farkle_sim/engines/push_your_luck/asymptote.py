"""Best play at very high turn scores, which lets a finite sweep be exact.

Past some turn score no gain is worth any risk. From there a player rolls only what cannot
farkle, or what the rules force, and each hand's worth is a straight line in the turn score.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Bools, Floats, owners
from farkle_sim.core.jit.kernel import kernel

from .mdp import Table, chance_by_hand, farkle_chance, offering, only

MAX_TURN_SCORE = 10**15  # floats hold whole numbers exactly up to 9e15
MOST_HANDS_AT_ONCE = 1024  # in one linear system
MOST_CHOICES_IN_PASSES = 2 * 10**9


class Tail(NamedTuple):
    """From the turn score `start` up, rolling a hand at `t` is worth `t - risk * t + gain`."""

    start: float
    risk: Floats  # [hand] the chance that the turn is lost
    gain: Floats  # [hand]
    rolls_on: Bools  # [hand] never banked, however high the score


def endless_hands(table: Table) -> Bools:
    """[hand] whether a player can roll from here for ever, with no chance of a farkle."""
    safe = np.diff(table.first_class) > 0
    while True:
        escapes = chance_by_hand(table, ~offering(table, safe[table.move_hand])) > 0
        if not (safe & escapes).any():
            return safe
        safe &= ~escapes


def unbounded_hands(table: Table) -> Bools:
    """[hand] whether rolling it can lead to an endless hand, and so has no finite worth."""
    reach = endless_hands(table)
    while True:
        leads = chance_by_hand(table, offering(table, reach[table.move_hand])) > 0
        if not (leads & ~reach).any():
            return reach
        reach |= leads


def least_risk(table: Table) -> Floats:
    """[hand] the least chance of losing the turn, for a player who must roll this hand once."""
    farkle = farkle_chance(table)
    if table.can_bank[-1]:
        return farkle
    # Hot dice must be rolled, so a roll whose every keep is hot dice passes that risk on.
    forced = ~offering(table, table.can_bank[table.move_hand]) & (np.diff(table.first_choice) > 0)
    way_out = chance_by_hand(table, ~forced)[-1]
    again = farkle[-1] / way_out if way_out else 1.0
    risk: Floats = farkle + chance_by_hand(table, forced) * again
    return risk


def tail(table: Table, loss: float) -> Tail:
    """The lines for bounded rules, where a farkle costs `loss` on top of the turn's points."""
    risk = least_risk(table)
    rolls_on = (risk == 0) | ~table.can_bank
    kept = np.where(rolls_on, 1 - risk, 1.0)  # the share of a point in hand that gets banked
    forced_risk = risk[-1] if rolls_on[-1] else 0.0
    if forced_risk:
        safe_move = table.can_bank[table.move_hand]
        no_way_out = ~offering(table, safe_move)
        table = only(table, safe_move[table.choice] | no_way_out[owners(table.first_choice)])
    gain = _gain(table, rolls_on, kept, loss)
    start = np.max(gain[~rolls_on] / risk[~rolls_on], initial=0)
    if forced_risk:  # from here, any other keep beats hot dice
        most = float(np.max(table.move_rows, initial=0)) * table.step
        start = max(start, (gain[-1] + most) / forced_risk)
    if not 0 <= start <= MAX_TURN_SCORE or np.abs(gain).max() > MAX_TURN_SCORE:
        raise TooLargeError(
            f"these dice farkle so rarely that best play goes past {MAX_TURN_SCORE:.0e} points in "
            "a turn, which would overflow; use fewer dice or milder weights"
        )
    return Tail(float(start), risk, gain, rolls_on)


def most_gain(table: Table) -> float:
    """No strategy can expect to add more than this to a turn score, from any hand."""
    if endless_hands(table).any():
        return np.inf
    everything = np.ones(len(table.can_bank), np.bool_)
    return float(_gain(table, everything, everything * 1.0, 0).max())


def safe_gain(table: Table, rolls_on: Bools) -> Floats:
    """[hand] the points gathered by rolling these hands, which cannot farkle, and no others."""
    return _gain(table, rolls_on, np.ones(len(rolls_on)), 0) * rolls_on


def _gain(table: Table, rolls_on: Bools, kept: Floats, loss: float) -> Floats:
    """gain = E[max over moves of kept * points + gain of the next hand], by policy iteration."""
    hands, mover = len(rolls_on), owners(table.first_move)
    reward = kept[table.move_hand] * table.move_rows * table.step
    goes_on, lost = rolls_on[table.move_hand], farkle_chance(table) * loss
    if hands > MOST_HANDS_AT_ONCE:
        return _gain_by_passes(table, reward, goes_on, lost)
    gain = np.full(hands, -np.inf)
    worth = reward
    while True:
        chance = move_chances(table, worth)
        flow = np.zeros((hands, hands))
        np.add.at(flow, (mover, table.move_hand), chance * goes_on)
        try:
            better = np.linalg.solve(
                np.eye(hands) - flow, np.bincount(mover, chance * reward, hands) - lost
            )
        except np.linalg.LinAlgError:  # a farkle is rarer than rounding error
            return np.full(hands, np.inf)
        if (better <= gain + 1e-13 * np.abs(better)).all():
            return better
        gain = np.maximum(gain, better)
        worth = reward + better[table.move_hand] * goes_on


@kernel
def _gain_by_passes(table: Table, reward: Floats, goes_on: Bools, lost: Floats) -> Floats:
    """The same by value iteration, for the many hands of a table with rerolls."""
    gain = np.zeros(len(lost))
    for _ in range(MOST_CHOICES_IN_PASSES // (len(table.choice) + len(lost))):
        settled = True
        for hand in range(len(lost)):
            mean = -lost[hand]
            for roll in range(table.first_class[hand], table.first_class[hand + 1]):
                first, end = table.first_choice[roll], table.first_choice[roll + 1]
                most = -np.inf if first < end else 0.0
                for move in table.choice[first:end]:
                    most = max(most, reward[move] + goes_on[move] * gain[table.move_hand[move]])
                mean += table.chance[roll] * most
            settled &= abs(mean - gain[hand]) <= 1e-13 * abs(mean)
            gain[hand] = mean
        if settled:
            return gain
    return np.full(len(lost), np.inf)


@kernel
def move_chances(table: Table, worth: Floats) -> Floats:
    """[move] the chance that its hand's roll leads to it, for a player who takes the most worth."""
    chance = np.zeros(len(worth))
    for roll in range(len(table.chance)):
        first, end = np.uintp(table.first_choice[roll]), np.uintp(table.first_choice[roll + 1])
        best, most = np.uintp(0), -np.inf
        for choice in range(first, end):
            move = np.uintp(table.choice[choice])
            if worth[move] > most:
                best, most = move, worth[move]
        if first < end:
            chance[best] += table.chance[roll]
    return chance


ENDLESS = "a player can roll on for ever with no chance of a farkle"


class EndlessError(InputError):
    """There is no best play, because the game is unbounded. The message says why."""


def without_nodes(table: Table, unbounded: Bools) -> Table:
    """With no choices at these hands. The others never lead to them, so can be solved alone."""
    return only(table, ~unbounded[owners(table.first_class)[owners(table.first_choice)]])
