"""Best play at very high turn scores, which lets a finite backward induction be exact.

Past some turn score no gain is worth any risk. From there a player rolls only what cannot farkle,
or what the rules force, and each node's value is a straight line in the turn score `t`:

    roll_value(t, n) = (1 - risk[n]) * t + gain[n]

`gain` solves a small Markov decision process on the nodes alone. Howard's policy iteration finds
it, and stops when no gain improves; with many nodes, value iteration does.
"""

from typing import NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.jit.arrays import Bools, Floats, segment_ids
from farkle_sim.core.jit.kernel import kernel

from .mdp import MDP, chance_by_node, farkle_chance, offering, with_only

MAX_TURN_SCORE = 10**15  # floats hold whole numbers exactly up to 9e15
MOST_NODES_AT_ONCE = 1024  # in one linear system
MOST_CHOICES_IN_PASSES = 2 * 10**9


class Asymptote(NamedTuple):
    """From the turn score `start` up, rolling a node at `t` is worth `t - risk * t + gain`."""

    start: float
    risk: Floats  # [node] the chance that the turn is lost
    gain: Floats  # [node]
    rolls_on: Bools  # [node] never banked, however high the score


def endless_nodes(mdp: MDP) -> Bools:
    """[node] whether a player can roll from here for ever, with no chance of a farkle."""
    safe = np.diff(mdp.class_offsets) > 0
    while True:
        escapes = chance_by_node(mdp, ~offering(mdp, safe[mdp.move_node])) > 0
        if not (safe & escapes).any():
            return safe
        safe &= ~escapes


def unbounded_nodes(mdp: MDP) -> Bools:
    """[node] whether rolling it can lead to an endless node, and so has no finite value."""
    reach = endless_nodes(mdp)
    while True:
        leads = chance_by_node(mdp, offering(mdp, reach[mdp.move_node])) > 0
        if not (leads & ~reach).any():
            return reach
        reach |= leads


def least_risk(mdp: MDP) -> Floats:
    """[node] the least chance of losing the turn, for a player who must roll this node once."""
    farkle = farkle_chance(mdp)
    if mdp.can_bank[-1]:
        return farkle
    # Hot dice must be rolled, so a roll whose every keep is hot dice passes that risk on.
    forced = ~offering(mdp, mdp.can_bank[mdp.move_node]) & (np.diff(mdp.choice_offsets) > 0)
    way_out = chance_by_node(mdp, ~forced)[-1]
    again = farkle[-1] / way_out if way_out else 1.0
    risk: Floats = farkle + chance_by_node(mdp, forced) * again
    return risk


def find_asymptote(mdp: MDP, loss: float) -> Asymptote:
    """The lines for bounded rules, where a farkle costs `loss` on top of the turn's points."""
    risk = least_risk(mdp)
    rolls_on = (risk == 0) | ~mdp.can_bank
    kept = np.where(rolls_on, 1 - risk, 1.0)  # the share of a point in hand that gets banked
    forced_risk = risk[-1] if rolls_on[-1] else 0.0
    if forced_risk:
        safe_move = mdp.can_bank[mdp.move_node]
        no_way_out = ~offering(mdp, safe_move)
        mdp = with_only(mdp, safe_move[mdp.choice] | no_way_out[segment_ids(mdp.choice_offsets)])
    gain = _gain(mdp, rolls_on, kept, loss)
    start = np.max(gain[~rolls_on] / risk[~rolls_on], initial=0)
    if forced_risk:  # from here, any other keep beats hot dice
        most = float(np.max(mdp.move_steps, initial=0)) * mdp.step
        start = max(start, (gain[-1] + most) / forced_risk)
    if not 0 <= start <= MAX_TURN_SCORE or np.abs(gain).max() > MAX_TURN_SCORE:
        raise TooLargeError(
            f"these dice farkle so rarely that best play goes past {MAX_TURN_SCORE:.0e} points in "
            "a turn, which would overflow; use fewer dice or milder weights"
        )
    return Asymptote(float(start), risk, gain, rolls_on)


def most_gain(mdp: MDP) -> float:
    """No strategy can expect to add more than this to a turn score, from any node."""
    if endless_nodes(mdp).any():
        return np.inf
    everything = np.ones(len(mdp.can_bank), np.bool_)
    return float(_gain(mdp, everything, everything * 1.0, 0).max())


def safe_gain(mdp: MDP, rolls_on: Bools) -> Floats:
    """[node] the points gathered by rolling these nodes, which cannot farkle, and no others."""
    return _gain(mdp, rolls_on, np.ones(len(rolls_on)), 0) * rolls_on


def _gain(mdp: MDP, rolls_on: Bools, kept: Floats, loss: float) -> Floats:
    """gain = E[max over moves of kept * points + gain of the next node], by policy iteration."""
    n_nodes, from_node = len(rolls_on), segment_ids(mdp.move_offsets)
    reward = kept[mdp.move_node] * mdp.move_steps * mdp.step
    goes_on, lost = rolls_on[mdp.move_node], farkle_chance(mdp) * loss
    if n_nodes > MOST_NODES_AT_ONCE:
        return _gain_by_value_iteration(mdp, reward, goes_on, lost)
    gain = np.full(n_nodes, -np.inf)
    value = reward
    while True:
        chance = move_chances(mdp, value)
        flow = np.zeros((n_nodes, n_nodes))
        np.add.at(flow, (from_node, mdp.move_node), chance * goes_on)
        try:
            better = np.linalg.solve(
                np.eye(n_nodes) - flow, np.bincount(from_node, chance * reward, n_nodes) - lost
            )
        except np.linalg.LinAlgError:  # a farkle is rarer than rounding error
            return np.full(n_nodes, np.inf)
        if (better <= gain + 1e-13 * np.abs(better)).all():
            return better
        gain = np.maximum(gain, better)
        value = reward + better[mdp.move_node] * goes_on


@kernel
def _gain_by_value_iteration(mdp: MDP, reward: Floats, goes_on: Bools, lost: Floats) -> Floats:
    """The same by value iteration, for the many nodes of an MDP with rerolls."""
    gain = np.zeros(len(lost))
    for _ in range(MOST_CHOICES_IN_PASSES // (len(mdp.choice) + len(lost))):
        settled = True
        for node in range(len(lost)):
            mean = -lost[node]
            for roll in range(mdp.class_offsets[node], mdp.class_offsets[node + 1]):
                first, end = mdp.choice_offsets[roll], mdp.choice_offsets[roll + 1]
                most = -np.inf if first < end else 0.0
                for move in mdp.choice[first:end]:
                    most = max(most, reward[move] + goes_on[move] * gain[mdp.move_node[move]])
                mean += mdp.chance[roll] * most
            settled &= abs(mean - gain[node]) <= 1e-13 * abs(mean)
            gain[node] = mean
        if settled:
            return gain
    return np.full(len(lost), np.inf)


@kernel
def move_chances(mdp: MDP, value: Floats) -> Floats:
    """[move] the chance that its node's roll leads to it, for a player who takes the most value."""
    chance = np.zeros(len(value))
    for roll in range(len(mdp.chance)):
        first, end = np.uintp(mdp.choice_offsets[roll]), np.uintp(mdp.choice_offsets[roll + 1])
        best, most = np.uintp(0), -np.inf
        for choice in range(first, end):
            move = np.uintp(mdp.choice[choice])
            if value[move] > most:
                best, most = move, value[move]
        if first < end:
            chance[best] += mdp.chance[roll]
    return chance


ENDLESS = "a player can roll on for ever with no chance of a farkle"


class EndlessError(InputError):
    """There is no best play, because the game is unbounded. The message says why."""


def without_nodes(mdp: MDP, unbounded: Bools) -> MDP:
    """With no choices at these nodes. The others never lead to them, so can be solved alone."""
    return with_only(
        mdp, ~unbounded[segment_ids(mdp.class_offsets)[segment_ids(mdp.choice_offsets)]]
    )
