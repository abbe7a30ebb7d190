"""The numbers of a `PlayerModel` that make a player's choices most likely.

The model is that of `engines/push_your_luck/quantal`. Its parameters are the logarithms of the two
noises, the log odds of `keep_all`, and a caution for each number of dice. A weak normal prior
around `regular` keeps them finite where a log says little. The posterior's mode is found by the
BHHH method, which is Newton's with the outer products of the gradients for a Hessian, damped as
Levenberg and Marquardt do. All players take their steps together.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.jit.arrays import Bools, Floats, Ints, offsets_of, segment_ids
from farkle_sim.core.jit.kernel import kernel, outlined
from farkle_sim.core.people.model import PlayerModel, shipped
from farkle_sim.core.runtime.progress import still_working
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.engines.push_your_luck.quantal import values_at
from farkle_sim.games.farkle.strategies.people import at_risk

from .playtest import Playtest
from .rolls import FARKLED
from .yardsticks import valued_turns

NOISE, KEEP_NOISE, KEEP_ALL, CAUTION = range(4)  # the caution with one die; the others follow
BANKED = -1  # as the choice
LEAST, MOST = (-6, -6, -7, -1), (4, 4, 7, 50)  # by kind of parameter
PRIOR_SD = 1.5, 1.5, 3.0, 0.3
SHARED_CAUTION_SD = 0.5  # moves all the cautions together
MOST_STEPS, SETTLED = 60, 2e-3
NEAR_AN_END = 2  # log odds
RAREST = 1e-200  # chance of a choice


class Choices(NamedTuple):
    """Each decision as the model sees it, in units of an average roll's points."""

    chosen: Ints  # [decision] one of all the keeps, or `BANKED`
    bank: Floats  # the best; minus infinity if there is none
    offsets: Ints  # of its keeps, the richest first; one for each set of dice that it can leave
    rolling: Floats  # [keep]
    stake: Floats  # what caution weighs
    caution: Ints  # its parameter


class Counts(NamedTuple):
    """How often each player made each decision, in order of player."""

    offsets: Ints  # [player]
    decision: Ints
    times: Floats

    @classmethod
    def of(cls, player: Ints, decision: Ints, players: int) -> "Counts":
        width = int(decision.max(initial=0)) + 1
        pairs, times = np.unique(player * width + decision, return_counts=True)
        return cls(
            offsets_of(np.bincount(pairs // width, minlength=players)), pairs % width, times * 1.0
        )


def choices_in(log: Playtest) -> Choices:
    found = log.decisions
    owner = segment_ids(found.keep_offsets)
    rolling, banking, stake = np.zeros((3, len(owner)))
    for group, (turn, values) in enumerate(valued_turns(log)):
        some = np.flatnonzero(found.group[owner] == group)
        scores, nodes = found.keep_score_index[some], found.keep_node[some]
        rolling[some], banking[some], _ = (
            values_at(turn.mdp, values, scores, nodes, 0 * nodes) / turn.roll_points
        )
        slope = values.habits.bank_slope[turn.mdp.bank_ending] * at_risk(turn)
        stake[some] = scores * slope[nodes] / turn.roll_points
    bank = np.full(len(found.chosen), -np.inf)
    np.maximum.at(bank, owner, np.where(found.keep_banks, banking, -np.inf))
    # A poorer keep that leaves the same dice counts as the richest such.
    order = np.lexsort((-rolling, -found.keep_score_index, owner))
    keys = (owner * (found.keep_node.max(initial=0) + 1) + found.keep_node)[order]
    _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
    kept, stands_for = order[np.sort(firsts)], np.zeros(len(owner) + 1, np.int64)
    stands_for[order] = np.argsort(np.argsort(firsts))[same]
    chosen = np.where(
        found.banked | (found.chosen == FARKLED),
        BANKED,
        stands_for[found.keep_offsets[:-1] + found.chosen],
    )
    offsets = offsets_of(np.bincount(owner[kept], minlength=len(bank)))
    caution = CAUTION + found.keep_dice[kept] - 1
    return Choices(chosen, bank, offsets, rolling[kept], stake[kept], caution)


def is_a_choice(choices: Choices) -> Bools:
    """[decision] whether there was more than one thing to do."""
    found: Bools = np.diff(choices.offsets) + np.isfinite(choices.bank) > 1
    return found


def _by_kind(four: tuple[float, ...], dice: int) -> Floats:
    return np.array([*four[:CAUTION], *[four[CAUTION]] * dice], np.float64)


def bounded(parameters: Floats) -> Floats:
    dice = parameters.shape[-1] - CAUTION
    return np.clip(parameters, _by_kind(LEAST, dice), _by_kind(MOST, dice))


def parameters_of(model: PlayerModel, dice: int) -> Floats:
    keep_noise = model.noise if model.keep_noise is None else model.keep_noise
    odds = model.keep_all / (1 - model.keep_all)
    return np.array(
        [*np.log([model.noise, keep_noise, odds]), *model._caution_by_dice()[1 : dice + 1]]
    )


def numbers_of(parameters: Floats) -> dict[str, Any]:
    """For a `PlayerModel`."""
    noise, keep_noise, odds = (float(f"{math.exp(x):.4g}") for x in parameters[:CAUTION])
    caution = parameters[CAUTION:].round(3).tolist()
    return {
        "noise": noise,
        "keep_noise": keep_noise,
        "keep_all": round(odds / (1 + odds), 3),
        "caution": caution,
    }


class Mode(NamedTuple):
    parameters: Floats  # [player, parameter]
    low: Floats  # of a 95% interval, by Laplace's approximation
    high: Floats


def most_likely(choices: Choices, counts: Counts, dice: int, start: Floats | None = None) -> Mode:
    centre, sd = parameters_of(shipped("regular"), dice), _by_kind(PRIOR_SD, dice)
    is_caution, is_keep_all = np.arange(len(centre)) >= CAUTION, np.arange(len(centre)) == KEEP_ALL
    precision = np.linalg.inv(
        np.diag(sd**2) + SHARED_CAUTION_SD**2 * np.outer(is_caution, is_caution)
    )

    def posterior(players: Ints, at: Floats) -> list[Floats]:
        value, slope = np.zeros(len(at)), np.zeros_like(at)
        curvature, pull = np.zeros((*at.shape, len(centre))), (at - centre) @ precision
        _add_up(choices, counts, players, at, value, slope, curvature)
        return [value - (pull * (at - centre)).sum(axis=1) / 2, slope - pull, curvature + precision]

    active = np.arange(len(counts.offsets) - 1)
    best = np.tile(centre, (len(active), 1)) if start is None else start.copy()
    value, slope, curvature = posterior(active, best)
    damping = np.full(len(active), 0.01)
    for _ in range(MOST_STEPS):
        stiffer = curvature[active] * (1 + damping[active, None, None] * np.eye(len(centre)))
        step = np.linalg.solve(stiffer, slope[active, :, None])[..., 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        tried = bounded(best[active] + step)
        there = posterior(active, tried)
        gain = there[0] - value[active]
        for whole, new in zip((best, value, slope, curvature), (tried, *there), strict=True):
            whole[active[gain > 0]] = new[gain > 0]
        damping[active] = np.where(gain > 0, damping[active] / 4, damping[active] * 4 + 0.1)
        active = active[np.abs(gain) > SETTLED]
        still_working()
        if not len(active):
            break
    margin = Z95 * np.sqrt(np.diagonal(np.linalg.inv(curvature), axis1=1, axis2=2))
    low, high = bounded(best - margin), bounded(best + margin)
    least, most = _keep_all_as_a_share(best, curvature - np.diag(is_keep_all / sd**2) * 0.999)
    at_an_end = np.abs(best[:, KEEP_ALL]) > NEAR_AN_END
    low[at_an_end, KEEP_ALL] = np.maximum(low[:, KEEP_ALL], least)[at_an_end]
    high[at_an_end, KEEP_ALL] = np.minimum(high[:, KEEP_ALL], most)[at_an_end]
    return Mode(best, low, high)


def _keep_all_as_a_share(best: Floats, curvature: Floats) -> Floats:
    """[low or high, player] the log odds of an interval that is even about the share itself.

    Near 0% and 100% the likelihood is flat in the log odds, so an even interval of those is far
    too wide. `curvature` leaves out the prior of `keep_all`.
    """
    share = 1 / (1 + np.exp(-best[:, KEEP_ALL]))
    margin = Z95 * share * (1 - share) * np.sqrt(np.linalg.inv(curvature)[:, KEEP_ALL, KEEP_ALL])
    ends = np.clip([share - margin, share + margin], 1e-9, 1 - 1e-9)
    return np.asarray(np.log(ends / (1 - ends)))


SHARE, PICKED, URGE, BANKS = range(4)  # the columns of a workspace, which has a row for each keep


@outlined
def _weigh(choices: Choices, decision: int, parameters: Floats, work: Floats) -> float:
    """Fill the workspace. Returns the mean value of rolling, weighted by `SHARE`."""
    first, count = (
        choices.offsets[decision],
        choices.offsets[decision + 1] - choices.offsets[decision],
    )
    noise, keep_noise = math.exp(parameters[NOISE]), math.exp(parameters[KEEP_NOISE])
    keep_all, top, weight, mean = 1 / (1 + math.exp(-parameters[KEEP_ALL])), -np.inf, 0.0, 0.0
    for keep in range(count):
        top = max(top, choices.rolling[first + keep])
    for keep in range(count):
        work[keep, SHARE] = math.exp((choices.rolling[first + keep] - top) / keep_noise)
        weight += work[keep, SHARE]
    for keep in range(count):
        rolling, feared = choices.rolling[first + keep], parameters[choices.caution[first + keep]]
        urge = (choices.bank[decision] - rolling + feared * choices.stake[first + keep]) / noise
        work[keep, SHARE] /= weight
        work[keep, PICKED] = (1 - keep_all) * work[keep, SHARE] + keep_all * (keep == 0)
        work[keep, URGE] = min(max(urge, -300.0), 300.0)
        work[keep, BANKS] = 1 / (1 + math.exp(-work[keep, URGE]))
        mean += work[keep, SHARE] * rolling
    return mean


@kernel
def _add_up(
    choices: Choices,
    counts: Counts,
    players: Ints,
    parameters: Floats,
    value: Floats,
    slope: Floats,
    curvature: Floats,
) -> None:
    """For each of those players, the log likelihood, its gradient and their outer products."""
    work, gradient = np.empty((_most_keeps(choices), 4)), np.empty(parameters.shape[1])
    for place, player in enumerate(players):
        own = parameters[place]
        noise, keep_noise = math.exp(own[NOISE]), math.exp(own[KEEP_NOISE])
        keep_all = 1 / (1 + math.exp(-own[KEEP_ALL]))
        for row in range(counts.offsets[player], counts.offsets[player + 1]):
            decision, times = counts.decision[row], counts.times[row]
            mean, first = _weigh(choices, decision, own, work), choices.offsets[decision]
            banked, chance = choices.chosen[decision] == BANKED, RAREST
            for i in range(len(gradient)):
                gradient[i] = 0
            for keep in range(first, choices.offsets[decision + 1]):
                if banked or keep == choices.chosen[decision]:
                    share, picked = work[keep - first, SHARE], work[keep - first, PICKED]
                    urge, banks = work[keep - first, URGE], work[keep - first, BANKS]
                    then = banks if banked else banks * math.exp(-urge)
                    by_urge = picked * then * (1 - banks if banked else -banks)
                    chance += picked * then
                    gradient[NOISE] -= by_urge * urge
                    gradient[choices.caution[keep]] += by_urge * choices.stake[keep] / noise
                    gradient[KEEP_NOISE] -= (
                        then * (1 - keep_all) * share * (choices.rolling[keep] - mean) / keep_noise
                    )
                    gradient[KEEP_ALL] += (
                        then * keep_all * (1 - keep_all) * ((keep == first) - share)
                    )
            value[place] += times * math.log(chance)
            for i in range(len(gradient)):
                gradient[i] /= chance
                slope[place, i] += times * gradient[i]
                for j in range(i + 1):
                    curvature[place, i, j] += times * gradient[i] * gradient[j]
        for i in range(len(gradient)):
            for j in range(i):
                curvature[place, j, i] = curvature[place, i, j]


@outlined
def _most_keeps(choices: Choices) -> int:
    most = 0
    for decision in range(len(choices.bank)):
        most = max(most, choices.offsets[decision + 1] - choices.offsets[decision])
    return most


@kernel
def check(choices: Choices, counts: Counts, parameters: Floats) -> Floats:
    """[player, figure] sums over their choices, of what they did and what the model foresaw.

    The figures are the choices that the model and best play get right; and then for the loss, and
    for the banks: the real one, the foreseen one and its variance.
    """
    work, found = np.empty((_most_keeps(choices), 4)), np.zeros((len(parameters), 8))
    for player in range(len(parameters)):
        for row in range(counts.offsets[player], counts.offsets[player + 1]):
            decision, times = counts.decision[row], counts.times[row]
            first, past = choices.offsets[decision], choices.offsets[decision + 1]
            _weigh(choices, decision, parameters[player], work)
            bank, chosen = choices.bank[decision], choices.chosen[decision]
            best, top, banks = BANKED, bank, 0.0
            for keep in range(first, past):
                best, top = (
                    (keep, choices.rolling[keep]) if choices.rolling[keep] > top else (best, top)
                )
                banks += work[keep - first, PICKED] * work[keep - first, BANKS]
            gap = top - bank if bank > -np.inf else 0.0
            likeliest, most, mean, square = BANKED, banks, banks * gap, banks * gap**2
            for keep in range(first, past):
                chance = work[keep - first, PICKED] * (1 - work[keep - first, BANKS])
                likeliest, most = (keep, chance) if chance > most else (likeliest, most)
                mean += chance * (top - choices.rolling[keep])
                square += chance * (top - choices.rolling[keep]) ** 2
            lost = gap if chosen == BANKED else top - choices.rolling[chosen]
            figures = (
                1.0 * (likeliest == chosen),
                1.0 * (best == chosen),
                lost,
                mean,
                square - mean**2,
                1.0 * (chosen == BANKED),
                banks,
                banks * (1 - banks),
            )
            for i in range(len(figures)):
                found[player, i] += times * figures[i]
    return found
