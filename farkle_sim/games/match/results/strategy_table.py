"""Best play in a match as tables, with a row for each state."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_sim.core.jit.arrays import Ints
from farkle_sim.core.runtime.progress import progress
from farkle_sim.games.farkle.exact.ranges import ranges_text

from ..exact.bank_maps import banking
from ..exact.equilibrium import Equilibrium

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 2_000_000  # of one table; a spreadsheet takes half as many


def seats_shown(equilibrium: Equilibrium) -> range:
    """Players who are alike play alike."""
    return range(1 if equilibrium.space.mirrored else 2)


def thinning(equilibrium: Equilibrium) -> int:
    """The stride between the totals of the tables: 1, unless all would be too many."""
    space = equilibrium.space
    rows = math.prod(space.count) * math.prod(space.modes) * len(seats_shown(equilibrium))
    return math.ceil(math.sqrt(rows / MOST_ROWS))


def strategy_tables(equilibrium: Equilibrium) -> dict[str, "pd.DataFrame"]:
    """`strategy` has players who have opened and hold all their uses; `other-states`, the rest."""
    import pandas as pd

    space, usual, others = equilibrium.space, [], []
    with progress(
        "Listing every state", len(seats_shown(equilibrium)) * math.prod(space.modes)
    ) as done:
        for p in seats_shown(equilibrium):
            for modes in itertools.product(range(space.modes[p]), range(space.modes[1 - p])):
                rows = _rows(equilibrium, p, modes)
                if modes == (space.levels[p] - 1, space.levels[1 - p] - 1):
                    usual.append(rows)
                else:
                    own, rival = (
                        _mode(equilibrium, p, modes[0]),
                        _mode(equilibrium, 1 - p, modes[1]),
                    )
                    others.append(rows.assign(**own, **{f"rival_{k}": v for k, v in rival.items()}))
                done(1)
    tables = {"strategy": usual, "other-states": others}
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items() if parts}


def _mode(equilibrium: Equilibrium, p: int, mode: int) -> dict[str, Any]:
    player = equilibrium.space.players[p]
    unopened, level = divmod(mode, equilibrium.space.levels[p])
    left = np.unravel_index(level, np.add(player.game_uses, 1)) if player.game_uses else ()
    uses = "; ".join(f"{name} {n}" for name, n in zip(player.effect_set.owners, left, strict=False))
    return {"opened": not unopened, "uses_left": uses}


def _numbers(equilibrium: Equilibrium, p: int, mode: int) -> Ints:
    """Of the totals that the player can have. One who has not opened is still at their start."""
    space = equilibrium.space
    if mode < space.levels[p]:
        return np.arange(0, space.count[p], thinning(equilibrium))
    starts = space.lineup.head_starts
    highest = space.unopened_up_to((max(starts),) * 2 if space.mirrored else starts)[p]
    return np.arange(0, min(highest, equilibrium.unopened_up_to[p]) + 1, thinning(equilibrium))


def _rows(equilibrium: Equilibrium, p: int, modes: tuple[int, int]) -> "pd.DataFrame":
    import pandas as pd

    space = equilibrium.space
    grid = np.meshgrid(
        _numbers(equilibrium, p, modes[0]), _numbers(equilibrium, 1 - p, modes[1]), indexing="ij"
    )
    own, rival = (axis.ravel() for axis in grid)
    totals = space.points(p, own), space.points(1 - p, rival)
    banks = banking(equilibrium, p, *totals, modes)
    columns: dict[str, Any] = {"player": space.players[p].name, "me": totals[0]}
    columns |= {"rival": totals[1], "win_chance": equilibrium.wins[p][modes][own, rival]}
    for dice, least in enumerate(banks.least, 1):
        columns[f"bank_at_{dice}"] = pd.array(np.where(np.isinf(least), np.nan, least), "Int64")
    texts = np.array(list(map(ranges_text, banks.ranges)), object)
    columns |= {f"bank_ranges_{dice}": texts[row] for dice, row in enumerate(banks.place, 1)}
    return pd.DataFrame(columns)
