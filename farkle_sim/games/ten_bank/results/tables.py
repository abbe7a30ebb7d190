"""Best play as tables for a person: when to bank, and what to buy."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.jit.lanes import LANES
from farkle_sim.core.output.result import Plot
from farkle_sim.core.output.view import Grid, View, card_page
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.policy import TIE
from farkle_sim.games.farkle.exact.ranges import bank_ranges, ranges_text

from ..exact.optimal import OptimalPlanner
from ..rules import Holding
from ..tables.values import LEAVE
from .base import ShopResult

Row = dict[str, Any]


def thresholds(best: OptimalPlanner, total: int) -> list[Row]:
    """A row for each number of turns, banks and dice left, and each holding."""
    economy, rows = best.economy, []
    turns = len(best.solved.value) - 1
    with progress("Reading thresholds", turns) as advance:
        for left, solver in itertools.product(range(turns, 0, -1), best.solvers):
            group, horizon = solver.group, solver.horizon[0]
            for first in range(0, min(left, economy.banks), LANES):
                banks = np.arange(first, min(left, economy.banks, first + LANES)) + 1
                totals = np.array([total])
                # Scores near the horizon lean on the estimate past it, so solve well past what is
                # read.
                policy = solver.policy(best.continuation(left - 1), banks, totals, 2 * horizon)
                banked = policy.ending[group.mdp.bank_ending, : 2 * horizon]
                roll_value = policy.roll_value[: 2 * horizon].swapaxes(0, 1)
                wins = banked >= roll_value - TIE * np.abs(np.nan_to_num(roll_value, neginf=0))
                for holding, dice in itertools.product(group.members, range(1, group.dice + 1)):
                    hand = group.nodes(holding.charges, dice)
                    barred = dice == group.dice and economy.rules.turn.must_roll_hot_dice
                    rows += [
                        {"held": holding, "turns_left": left, "banks": n, "dice": dice}
                        | {
                            "bank": ()
                            if barred
                            else bank_ranges(wins[hand, :, k].min(axis=0), group.mdp.step)
                        }
                        for k, n in enumerate(banks.tolist())
                    ]
            advance(1 / len(best.solvers))
    return rows


def purchases(best: OptimalPlanner) -> list[Row]:
    """For each state in the shop, the basket to buy from each total up."""
    economy, rows = best.economy, []
    for left in range(len(best.solved.value) - 2, 0, -1):
        buy, offers = best.continuation(left).buy, best.offers(left)
        price = ceil_div(offers.price, best.axis.grain)
        for banks, holding in itertools.product(
            range(1, min(left, economy.banks) + 1), range(len(economy.holdings))
        ):
            column = np.arange(buy.shape[2])
            now, held = np.full_like(column, banks), np.full_like(column, holding)
            counts = np.zeros((len(column), len(economy.wares)), np.int64)
            while len(on := np.flatnonzero((offer := buy[now, held, column]) != LEAVE)):
                counts[on, offers.ware[offer[on]]] += 1
                now[on] = np.minimum(now[on] + offers.banks[offer[on]], len(buy) - 1)
                held[on] = offers.holding[offer[on], held[on]]
                column[on] -= price[offer[on]] * (on < len(column) - 1)
            for start in np.flatnonzero(np.diff(counts, axis=0, prepend=-1).any(axis=1)).tolist():
                basket = np.repeat([ware.key for ware in economy.wares], counts[start]).tolist()
                where = {"held": economy.holdings[holding], "turns_left": left, "banks": banks}
                rows.append(where | {"from_total": start * best.axis.grain, "buy": tuple(basket)})
    return rows


@dataclass(frozen=True, eq=False, repr=False)
class ShopTables(ShopResult):
    """From `ShopGame.tables`. `save` writes the tables for every set of perks."""

    total: int  # that the thresholds assume
    _best: OptimalPlanner
    _holding: Holding
    _thresholds: list[Row]
    _purchases: list[Row]

    @property
    def _is_exact(self) -> bool:
        return self._best.exact

    def _own(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["held"] == self._holding]

    def _data(self) -> dict[str, Any]:
        def bare(rows: list[Row]) -> list[Row]:
            return [{k: v for k, v in row.items() if k != "held"} for row in self._own(rows)]

        held = self._best.economy.held(self._holding)
        tables = {"thresholds": bare(self._thresholds), "purchases": bare(self._purchases)}
        return {"held": held, "total": self.total} | tables

    def _tables(self) -> dict[str, Any]:
        economy = self._best.economy
        names = {holding: economy.label(holding) for holding in economy.holdings}
        return {
            "shop-thresholds": [
                row | {"held": names[row["held"]], "bank": ranges_text(row["bank"])}
                for row in self._thresholds
            ],
            "shop-purchases": [
                row | {"held": names[row["held"]], "buy": " ".join(row["buy"]) or "nothing"}
                for row in self._purchases
            ],
        }

    def _files(self) -> dict[str, str | None]:
        return {"shop-card.html": card_page(self._view())}

    @property
    def _mapped_dice(self) -> int:
        return min(3, self.rules.dice_count)

    def _least_to_bank(self) -> dict[tuple[int, int], int]:
        """By banks and turns left."""
        return {
            (row["banks"], row["turns_left"]): row["bank"][0][0]
            for row in self._own(self._thresholds)
            if row["dice"] == self._mapped_dice and row["bank"]
        }

    def _plots(self) -> dict[str, Plot]:
        from .plots import state_map

        dice, first = self._mapped_dice, self._least_to_bank()
        title = self._title(f"Least score to bank with {dice} dice, holding {self._held()}")
        plot: dict[str, Plot] = {
            "shop-thresholds": lambda ax: state_map(ax, first, title, "Turn score")
        }
        return plot if first else {}

    def _held(self) -> str:
        return self._basket(self._best.economy.held(self._holding))

    def _basket(self, keys: tuple[str, ...]) -> str:
        copies = {key: keys.count(key) for key in keys}
        names = (
            self.rules.shop.title(key) + (f" x{n}" if n > 1 else "") for key, n in copies.items()
        )
        return ", ".join(names) or "nothing"

    def _view(self) -> View:
        turns, banks = len(self._best.solved.value) - 1, self._best.economy.banks
        some_turns = {max(turns - 1, 1), ceil_div(turns, 2), min(5, turns), min(2, turns), 1}
        group = self._best.holding_groups.group_of[self._best.economy.number[self._holding]]
        solver = self._best.solvers[group]
        highest = 2 * solver.horizon[0] * solver.group.mdp.step

        def shown(row: Row) -> bool:
            most = min(row["turns_left"], banks)
            return row["turns_left"] in some_turns and row["banks"] in (most, ceil_div(most, 2), 1)

        def by_state(rows: list[Row]) -> list[tuple[list[str], list[Row]]]:
            groups: dict[tuple[int, int], list[Row]] = {}
            for row in filter(shown, self._own(rows)):
                groups.setdefault((row["turns_left"], row["banks"]), []).append(row)
            return [(list(map(str, key)), groups[key]) for key in sorted(groups, reverse=True)]

        banking = by_state(self._thresholds)
        dice = [row["dice"] for row in banking[0][1]]
        dice = [n for n in dice if n == 1 or any(rows[n - 1]["bank"] for _, rows in banking)]
        cells = [[*at, *(ranges_text(rows[n - 1]["bank"]) for n in dice)] for at, rows in banking]
        buying = [
            [*at, "; ".join(map(self._step, rows[not rows[0]["buy"] :])) or "nothing"]
            for at, rows in by_state(self._purchases)
        ]
        return View(
            self._title(f"How to play, holding {self._held()}"),
            [("Total", f"{self.total:,}, for the thresholds"), ("Method", self.method)],
            [
                Grid(
                    "Bank at these turn scores, by dice left",
                    ["Turns", "Banks", *map(str, dice)],
                    cells,
                    0,
                ),
                Grid("What to buy, from each total up", ["Turns", "Banks", "Buy"], buying, 3),
            ],
            [
                "Turns and banks are those left. With more dice than are shown, never bank. "
                f"Turn scores are checked up to {highest:,}."
            ],
        )

    def _step(self, row: Row) -> str:
        return f"{row['from_total']:,}: {self._basket(row['buy'])}"
