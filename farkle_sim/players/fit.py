"""Fitting a model to each player of a playtest, and to the whole group."""

import itertools
import math
from collections.abc import Callable
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.arrays import Floats, Ints, segment_ids, sums
from farkle_sim.core.parsing.names import plain_name
from farkle_sim.core.runtime.batch import choose_workers, in_order
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.stats.estimate import Estimate

from . import likelihood
from .calibration import Seen, TurnsSeen, calibrated, worth
from .fitted import ONE_TURN_IN, PlayerFit
from .likelihood import Choices, Counts, choices_in, is_a_choice, most_likely, numbers_of
from .per_turn import SLIP
from .playtest import Playtest, Source, read_playtest
from .shopping import fit_shopping
from .yardsticks import not_for_points

MOST_FITTED = 1000  # players with a model of their own
AGREES = 3  # standard errors
CLOSE = 0.05  # a miss of this share is no fault, however long the log
FEWEST_TRIED, FEWEST_TURNS = 20, 30
GROUP = "everyone"


def fit(log: str | PathLike[str], rules: Source = None, *, workers: int | None = None) -> PlayerFit:
    """Fit a `PlayerModel` to each player of a Farkle log, and one to the whole group.

    Args:
        log: As for `review`.
        rules: As for `review`.
        workers: How many cores to use; by default all. It never changes the result.

    Example:
        >>> fitted = fs.fit(fs.sample_log())
        >>> round(fs.Farkle().evaluate(fitted.models["timid"]).expected)
        512
    """
    played, cores = read_playtest(log, rules), choose_workers(workers)
    choices, turns = choices_in(played), np.bincount(played.turns.player)
    if not is_a_choice(choices).any():
        raise InputError(
            f"{played.name} has no roll with a choice to make, so there is nothing to fit"
        )
    fitted = np.sort(np.argsort(-turns, kind="stable")[:MOST_FITTED])
    number_of = np.full(len(turns), -1)
    number_of[fitted] = range(len(fitted))
    *names, group_name = _distinct([*(played.players[player] for player in fitted), GROUP])
    with progress("Fitting", len(names) + 1) as advance:
        fitter = _Fitter(played, choices, TurnsSeen.of(played), cores, advance)
        players = fitter.rows(names, number_of[played.turns.player])
        (group,) = fitter.rows([group_name], 0 * played.turns.player)
    notes = list(played.notes)
    if len(fitted) < len(turns):
        notes.append(
            f"Only the {MOST_FITTED:,} players with the most turns have a model of their own."
        )
    unseen = "`sitting`" if played.shop else "`foresight`, `hoarding` or `sitting`"
    notes.append(f"This log cannot show {unseen}. There the models follow regular.")
    if few := sum(row["turns"] < FEWEST_TURNS for row in players):
        notes.append(
            f"A model of under {FEWEST_TURNS} turns leans on regular, an assumed player. That "
            f"holds for {few:,} of these."
        )
    if played.rules.turn.third_farkle_penalty:
        notes.append("Points are those of one turn, before any third-farkle penalty.")
    return PlayerFit(played.rules, played.name, players, group, notes)


def _distinct(names: list[str]) -> list[str]:
    """As a file of players needs them: one line each, and none alike but for its spelling."""
    found: dict[str, str] = {}
    for name in (
        " ".join("".join(filter(str.isprintable, n.replace("\n", " "))).split())[:190] or "player"
        for n in names
    ):
        numbered = itertools.chain([name], (f"{name} {n}" for n in itertools.count(2)))
        free = next(each for each in numbered if plain_name(each) not in found)
        found[plain_name(free)] = free
    return list(found.values())


class _Fitter(NamedTuple):
    log: Playtest
    choices: Choices
    seen: TurnsSeen
    workers: int
    advance: Callable[[float], object]

    def rows(self, names: list[str], owner: Ints) -> list[dict[str, Any]]:
        """`owner` says whose each turn is, or -1 for nobody's."""
        log, choices, count, dice = self.log, self.choices, len(names), self.log.most_dice
        telling = is_a_choice(choices)[log.decision] & ~not_for_points(log) & (owner[log.turn] >= 0)
        held = _place_among_own(owner)[log.turn] % ONE_TURN_IN == ONE_TURN_IN - 1
        every, trained, tried = (
            Counts.of(owner[log.turn[rolls]], log.decision[rolls], count)
            for rolls in (telling, telling & ~held, telling & held)
        )
        trial = most_likely(choices, trained, dice).parameters
        mode, checks = (
            most_likely(choices, every, dice, trial),
            likelihood.check(choices, tried, trial),
        )
        n_turns, n_tried = (
            np.bincount(owner[owner >= 0]),
            sums(segment_ids(tried.offsets), tried.times, count),
        )
        rows, jobs = [], zip(*mode, self.seen.by_player(owner, count), strict=True)
        for n, figures in enumerate(in_order(self._figures, jobs, self.workers)):
            held_out = _held_out(checks[n], int(n_tried[n]))
            rows.append(
                {"name": names[n], "turns": int(n_turns[n]), **figures, "held_out": held_out}
            )
            self.advance(1)
        if log.shop:
            shopping = fit_shopping(log, [row["model"] for row in rows], owner)
            return [row | own for row, own in zip(rows, shopping, strict=True)]
        return rows

    def _figures(self, likeliest: Floats, low: Floats, high: Floats, seen: Seen) -> dict[str, Any]:
        """A ten-bank log has too few plain turns to calibrate by."""
        valued = self.log.solver.valued
        if self.log.shop:
            parameters, figures = likeliest, worth(valued, likeliest)
        else:
            parameters, figures = calibrated(valued, likeliest, seen)
        found = dict(zip(Seen._fields, figures.tolist(), strict=True))
        intervals: dict[str, Any] = {
            key: _spanning(getattr(seen, key), found[key]) for key in found
        }
        least, most = (
            numbers_of(np.minimum(low, parameters)),
            numbers_of(np.maximum(high, parameters)),
        )
        intervals |= {key: (least[key], most[key]) for key in least}
        intervals["caution"] = list(zip(least["caution"], most["caution"], strict=True))
        return found | {"model": numbers_of(parameters), "intervals": intervals}


def _place_among_own(owner: Ints) -> Ints:
    """[turn] counted from 0 for each player."""
    order, places = np.argsort(owner, kind="stable"), np.zeros_like(owner)
    places[order] = np.arange(len(owner)) - np.searchsorted(owner[order], owner[order])
    return places


def _spanning(seen: Estimate, fitted: float) -> tuple[float, float]:
    """An interval that needs no model, stretched to hold the model's figure."""
    return float(np.clip(seen.low, 0, fitted)), float(np.maximum(seen.high, fitted))


def _held_out(found: Floats, choices: int) -> dict[str, Any]:
    """The model agrees if it foresaw how often they banked, and how much they lost."""
    hits, best_hits, loss, loss_foreseen, loss_variance, banks, banks_foreseen, banks_variance = (
        found.tolist()
    )
    room = choices or math.nan
    close = (
        abs(banks - banks_foreseen) <= AGREES * math.sqrt(banks_variance + 1) + CLOSE * banks
        and abs(loss - loss_foreseen)
        <= AGREES * math.sqrt(max(loss_variance, 0) + SLIP) + CLOSE * loss
    )
    return {
        "choices": choices,
        "accuracy": hits / room,
        "accuracy_of_best_play": best_hits / room,
        "bank_rate": banks / room,
        "predicted_bank_rate": banks_foreseen / room,
        "agrees": close if choices >= FEWEST_TRIED else None,
    }
