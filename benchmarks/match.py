"""Matches and loadouts."""

import tempfile
from collections.abc import Iterator

import numba
import numpy as np

import farkle_sim as fs

from .measure import Row, command, no_stored_tables, seconds

TINY = "--target", "500"


def match_command() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        command("match", "solve", *TINY, cache=cache)  # compile
        used = command("match", "solve", "--rules", "plain", cache=cache)
    took = f"{used.cpu:.1f} s CPU, {used.wall:.1f} s wall clock, {used.mebibytes:.0f} MiB"
    yield Row("`match solve --rules plain`", took)


@numba.njit
def _plain_turn(table, wins, me, rival, farkle, rolled):
    need, worth = len(wins) - me, np.empty(len(table.move_steps))
    choice_offsets, choice, chance = table.choice_offsets, table.choice, table.chance
    for row in range(need - 1, -1, -1):
        for move in range(len(worth)):
            to, left = row + table.move_steps[move], table.move_node[move]
            worth[move] = 1 if to >= need else max(1 - wins[rival, me + to], rolled[to, left])
        for hand in range(1, len(table.can_bank)):
            mean = 0.0
            for roll in range(table.class_offsets[hand], table.class_offsets[hand + 1]):
                first, end = choice_offsets[roll], choice_offsets[roll + 1]
                best = farkle if first == end else 0.0
                for place in range(np.uintp(first), np.uintp(end)):
                    best = max(best, worth[np.uintp(choice[place])])
                mean += chance[roll] * best
            rolled[row, hand] = mean
    return rolled[0, -1]


@numba.njit
def _plain_iteration(table, totals):
    """For each pair of totals, both players' turns in turn until they settle."""
    wins, rolled = np.full((totals, totals), 0.5), np.zeros((totals, len(table.can_bank)))
    for high in range(totals - 1, -1, -1):
        for low in range(high, -1, -1):
            change, wins[high, low] = 1.0, wins[high, min(low + 1, totals - 1)]
            while change > 1e-9:
                before = wins[high, low]
                wins[low, high] = _plain_turn(table, wins, low, high, 1 - before, rolled)
                wins[high, low] = _plain_turn(table, wins, high, low, 1 - wins[low, high], rolled)
                change = abs(wins[high, low] - before)
    return wins[0, 0]


def match_solver() -> Iterator[Row]:
    table, found = fs.Farkle("plain")._solver.mdp, []
    fs.Match("plain").set({"match.target": 500}).solve()
    _plain_iteration(table, 2)

    def ours() -> None:
        with no_stored_tables():
            found.append(fs.Match("plain").solve(workers=1).first_player)

    fast, plain = seconds(ours), seconds(lambda: found.append(_plain_iteration(table, 200)), 1)
    assert np.ptp(found) < 1e-7
    against = f"plain iteration: {plain:.0f} s"
    yield Row("solve `plain` to 10,000", f"{fast:.1f} s", against, f"{plain / fast:.0f}")


def match_simulation() -> Iterator[Row]:
    match = fs.Match("plain")
    for strategy, games in [
        ("optimal", 10**6),
        ("optimal", 10**7),
        ("points", 10**6),
        ("strong", 10**6),
    ]:
        match.simulate(strategy, 1)
        took = seconds(lambda s=strategy, n=games: match.simulate(s, n, seed=1, workers=1), 2)
        job = f"`{strategy}` matches to 10,000 a CPU second, in a run of {games:,}"
        yield Row(job, f"{games / took:,.0f}")


def loadouts() -> Iterator[Row]:
    kinds = list({die.sides: name for name, die in fs.Catalog().items()}.values())
    fs.Loadouts().best(kinds[:7])
    ours = seconds(lambda: fs.Loadouts().best(kinds[:15], workers=1), 1)
    sets = [kinds[first : first + 6] for first in range(10)]
    each = seconds(lambda: [fs.Loadouts().value(dice) for dice in sets], 1) / len(sets)
    against = f"one at a time: {5005 * each:,.0f} s"
    yield Row("the best six of 15 dice", f"{ours:.1f} s", against, f"{5005 * each / ours:.0f}")
    search = seconds(lambda: fs.Loadouts().best(workers=1), 1)
    yield Row("search the whole catalog", f"{search:.1f} s")


COMMANDS = [match_command]
IN_PROCESS = [match_solver, match_simulation, loadouts]
