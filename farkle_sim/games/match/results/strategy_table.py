"""Best play in a match as tables, with a row for each state."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.runtime.progress import progress
from farkle_sim.games.farkle.exact.ranges import ranges_text

from ..exact.bank_maps import banking
from ..exact.equilibrium import Duel

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 2_000_000  # of one table; a spreadsheet takes half as many


def seats_shown(duel: Duel) -> range:
    """Players who are alike play alike."""
    return range(1 if duel.course.mirrored else 2)


def thinning(duel: Duel) -> int:
    """1, or else the tables take only each so-manieth total, since all would be too many."""
    course = duel.course
    rows = math.prod(course.count) * math.prod(course.modes) * len(seats_shown(duel))
    return math.ceil(math.sqrt(rows / MOST_ROWS))


def strategy_tables(duel: Duel) -> dict[str, "pd.DataFrame"]:
    """`strategy` has players who have opened and hold all their uses; `other-states`, the rest."""
    import pandas as pd

    course, usual, others = duel.course, [], []
    with progress("Listing every state", len(seats_shown(duel)) * math.prod(course.modes)) as done:
        for p in seats_shown(duel):
            for modes in itertools.product(range(course.modes[p]), range(course.modes[1 - p])):
                rows = _rows(duel, p, modes)
                if modes == (course.levels[p] - 1, course.levels[1 - p] - 1):
                    usual.append(rows)
                else:
                    own, rival = _mode(duel, p, modes[0]), _mode(duel, 1 - p, modes[1])
                    others.append(rows.assign(**own, **{f"rival_{k}": v for k, v in rival.items()}))
                done(1)
    tables = {"strategy": usual, "other-states": others}
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items() if parts}


def _mode(duel: Duel, p: int, mode: int) -> dict[str, Any]:
    player = duel.course.players[p]
    closed, level = divmod(mode, duel.course.levels[p])
    left = np.unravel_index(level, np.add(player.game_uses, 1)) if player.game_uses else ()
    uses = "; ".join(f"{name} {n}" for name, n in zip(player.kit.owners, left, strict=False))
    return {"opened": not closed, "uses_left": uses}


def _numbers(duel: Duel, p: int, mode: int) -> Ints:
    """Of the totals that the player can have. One who has not opened is still at their start."""
    course = duel.course
    if mode < course.levels[p]:
        return np.arange(0, course.count[p], thinning(duel))
    starts = course.lineup.head_starts
    highest = course.closed_up_to((max(starts),) * 2 if course.mirrored else starts)[p]
    return np.arange(0, min(highest, duel.closed_up_to[p]) + 1, thinning(duel))


def _rows(duel: Duel, p: int, modes: tuple[int, int]) -> "pd.DataFrame":
    import pandas as pd

    course = duel.course
    grid = np.meshgrid(_numbers(duel, p, modes[0]), _numbers(duel, 1 - p, modes[1]), indexing="ij")
    own, rival = (axis.ravel() for axis in grid)
    totals = course.points(p, own), course.points(1 - p, rival)
    banks = banking(duel, p, *totals, modes)
    columns: dict[str, Any] = {"player": course.players[p].name, "me": totals[0]}
    columns |= {"rival": totals[1], "win_chance": duel.wins[p][modes][own, rival]}
    for dice, least in enumerate(banks.least, 1):
        columns[f"bank_at_{dice}"] = pd.array(np.where(np.isinf(least), np.nan, least), "Int64")
    texts = np.array(list(map(ranges_text, banks.ranges)), object)
    columns |= {f"bank_ranges_{dice}": texts[row] for dice, row in enumerate(banks.place, 1)}
    return pd.DataFrame(columns)
