"""How the score grows with the cap on extra dice."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.errors import InputError, TooLargeError
from farkle_sim.core.limits import whole
from farkle_sim.core.output.result import Method, Plot
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.runtime.batch import choose_seed
from farkle_sim.core.runtime.progress import progress
from farkle_sim.core.text import number, plus_minus
from farkle_sim.games.farkle.rules.schema import Rules
from farkle_sim.games.farkle.scoring.turn_config import TurnConfig

from ..exact.optimal import solve_seconds
from ..solver import ShopSolver
from .base import ShopResult
from .simulation import simulate

EXACT_SECONDS = 20
ROLLS_A_CAP = 1e7


@dataclass(frozen=True, eq=False, repr=False)
class Caps(ShopResult):
    """From `ShopGame.caps`.

    Attributes:
        rows: One for each cap.
    """

    rows: tuple[dict[str, Any], ...]
    seed: int

    @property
    def method(self) -> Method:
        return "simulated"

    def _data(self) -> dict[str, Any]:
        return {"rows": self.rows, "seed": self.seed}

    def _tables(self) -> dict[str, Any]:
        return {"caps": list(self.rows)}

    def _heading(self) -> str:
        shop = self.rules.shop
        return f"Score against the cap ({self.rules.label}: {shop.turns} turns, {shop.banks} banks)"

    def _plots(self) -> dict[str, Plot]:
        from .plots import cap_plot

        return {"caps": lambda ax: cap_plot(ax, self.rows, self._heading())}

    def _view(self) -> View:
        rows = [
            [
                str(row["cap"]),
                "" if row["optimal"] is None else number(row["optimal"], 0),
                plus_minus(row["strong"], row["high"] - row["strong"], 0),
                f"{row['games']:,}",
            ]
            for row in self.rows
        ]
        columns = ["Extra dice", "Optimal, exact", "Strong, simulated", "Games"]
        facts = [("Method", f"simulated with 95% intervals, seed {self.seed}")]
        return View(self._heading(), facts, [Grid("Final total", columns, rows, labels=0)])


def by_cap(
    rules: Rules,
    caps: Iterable[int] | None,
    games: float | None,
    seed: int | None,
    workers: int | None,
) -> Caps:
    most, seed, rows = MAX_DICE - len(TurnConfig.of(rules).every_die), choose_seed(seed), []
    chosen = [
        whole("a cap", cap, 0, most) for cap in (range(0, most + 1, 2) if caps is None else caps)
    ]
    if not chosen or rules.shop.turns is None:
        raise InputError("give at least one cap, and a turn limit")
    with progress("Playing each cap", len(chosen)) as advance:
        for cap in sorted(set(chosen)):
            solver = ShopSolver(rules.set({"shop.max_extra_dice": cap}))
            rolls = solver.strong.holding_groups.all[-1].rolls_a_turn * rules.shop.turns
            count = games or min(max(int(float(f"{ROLLS_A_CAP / rolls:.0e}")), 100), 50_000)
            run = simulate(solver, "strong", count, seed, workers)
            figures = {"strong": run.mean, "stderr": run.stderr, "games": run.games}
            figures |= dict(zip(("low", "high"), run.interval, strict=True))
            rows.append({"cap": cap, "optimal": _optimal(solver, workers)} | figures)
            advance(1)
    return Caps(rules, tuple(rows), seed)


def _optimal(solver: ShopSolver, workers: int | None) -> float | None:
    try:
        quick = solve_seconds(solver.economy) <= EXACT_SECONDS
    except TooLargeError:
        return None
    best = solver.optimal(workers) if quick else None
    return best.start(solver.economy.turns or 0) if best and best.exact else None
