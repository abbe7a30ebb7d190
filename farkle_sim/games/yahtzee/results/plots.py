"""The plots of reviews and calendars."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from farkle_sim.core.plots.style import COLOURS, INK, styled

from .rows import Decision, Rating


def expected_by_decision(
    ax: Axes | None, start: float, decisions: Sequence[Decision], title: str
) -> Axes:
    """A slope for each roll's luck, and a sheer drop for each mistake."""
    rounds = [decision.round for decision in decisions]
    counts = Counter(rounds)
    x = np.array([r - 1 + (rounds[:n].count(r) + 1) / counts[r] for n, r in enumerate(rounds)])
    after, costs = np.array([(each.expected, each.cost) for each in decisions]).T
    with styled(ax, title, "Rounds played", "Expected final score") as ax:
        line = np.column_stack((after + costs, after)).ravel()
        ax.plot([0, *x.repeat(2)], [start, *line], label="as played")
        if costs.any():
            luck = after + costs.cumsum()
            ax.plot([0, *x], [start, *luck], color=COLOURS[2], linestyle=":", label="luck alone")
            ax.vlines(x, after, after + costs, color=COLOURS[5], lw=3, label="mistakes", zorder=3)
        ax.axhline(start, color=INK, linestyle="--", lw=1, label=f"start {start:,.1f}")
        ax.xaxis.set_major_locator(MaxNLocator(16, integer=True))
        ax.legend()
    return ax


def calendar(ax: Axes | None, days: Sequence[Rating], title: str) -> Axes:
    size = 5 if len(days) < 100 else 2.5
    with styled(ax, title, "", "Final score") as ax:
        for score, mark in (("best_play", "o"), ("foresight", "^"), ("greedy", "s")):
            scores = [getattr(day, score) for day in days]
            ax.plot(scores, mark, markersize=size, label=score.replace("_", " "))
        ticks = range(0, len(days), len(days) // 6 + 1)
        ax.set_xticks(ticks, [days[tick].date for tick in ticks], fontsize=9)
        ax.set_ylim(bottom=0)
        ax.legend(ncols=3, loc="lower center")
    return ax
