"""Pictures of one turn. Each function takes axes, or None for a new figure, and returns them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from farkle_sim.core.plots.style import COLOURS, INK, as_percent, legend, styled
from farkle_sim.core.text import counted
from farkle_sim.engines.push_your_luck.mdp import NEVER

from ..exact.truncated import OptimalPlay
from ..scoring.hands import Hands
from ..scoring.roll_odds import RollOdds


def odds_plot(ax: Axes | None, table: Sequence[RollOdds], title: str) -> Axes:
    dice = [row.dice for row in table]
    with styled(ax, title, "Dice rolled", "Chance") as ax:
        ax.plot(dice, [float(row.farkle) for row in table], "o-", label="farkle", clip_on=False)
        ax.plot(dice, [float(row.hot_dice) for row in table], "s-", label="hot dice", clip_on=False)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        as_percent(ax)
        ax.legend()
    return ax


def banking_plot(ax: Axes | None, best: OptimalPlay, hands: Hands, title: str) -> Axes:
    """What rolling gains over banking. Each line meets zero where banking becomes right."""
    step, bank_index = best.mdp.step, best.bank_index
    # For each number of dice, the hand that is rolled longest.
    boldest = {hands.size(hand): int(hand) for hand in np.argsort(bank_index) if hand}
    sizes = sorted(boldest)
    drawn = [boldest[size] for size in sorted({*sizes[: len(COLOURS) - 1], sizes[-1]})]
    finite = sorted(int(bank_index[hand]) for hand in drawn if bank_index[hand] < NEVER) or [0]
    # The highest threshold is often so far out that it would squash all the others.
    far = len(finite) > 1 and finite[-1] > 4 * finite[-2]
    last_row = max(int(1.25 * finite[-2 if far else -1]), 8)
    rows = np.unique(np.linspace(0, last_row, 400).astype(np.int64)).tolist()
    with styled(ax, title, "Turn score in hand", "Points gained by rolling on") as ax:
        lowest = highest = 0.0
        for hand, colour in zip(drawn, COLOURS, strict=False):
            row, gains = int(bank_index[hand]), [best.gain(hand, row) for row in rows]
            name = hands.label(hand) if len(hands.kinds) > 1 else counted(hand, "die", "dice")
            name = name if len(name) <= 30 else counted(hands.size(hand), "die", "dice")
            advice = "never bank" if row == NEVER else f"bank from {row * step:,}"
            ax.plot(np.multiply(rows, step), gains, color=colour, label=f"{name}: {advice}")
            if row <= last_row:
                ax.plot(row * step, best.gain(hand, row), "o", color=colour, zorder=3)
            lowest, highest = min(lowest, *gains), max(highest, *gains)
        ax.axhline(0, color=INK, linewidth=1)
        ax.set_xlim(0, last_row * step)
        ax.set_ylim(max(lowest, -0.6 * highest) - 1, 1.08 * highest + 1)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def reach_plot(ax: Axes | None, curves: Mapping[str, Any]) -> Axes:
    title = "Best chance of banking a goal in one turn"
    with styled(ax, title, "Goal, in points", "Chance") as ax:
        for name, curve in curves.items():
            few = len(curve["points"]) < 30
            ax.plot(curve["points"], curve["chance"], "o-" if few else "-", label=name)
        as_percent(ax)
        ax.set_xlim(left=0)
        legend(ax, ax.lines, curves)
    return ax


def cost_plot(ax: Axes | None, costs: Mapping[str, float], title: str) -> Axes:
    ranked = sorted(costs, key=costs.__getitem__)
    with styled(ax, title, "Points a turn given up", "") as ax:
        bars = ax.barh(range(len(ranked)), [costs[name] for name in ranked])
        ax.set_yticks(range(len(ranked)), ranked, parse_math=False)
        ax.bar_label(bars, fmt="%.1f", padding=3)
        ax.margins(x=0.1)
        ax.grid(axis="y", visible=False)
    return ax
