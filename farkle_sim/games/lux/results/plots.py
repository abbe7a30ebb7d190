"""Pictures of Lux et Umbra. Each function takes axes, or None, and returns them."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from farkle_sim.core.plots.style import INK, legend, styled
from farkle_sim.core.stats.estimate import Estimate

_MARKERS = "osD^v<>"


def _margins(
    values: Sequence[float], lows: Sequence[float], highs: Sequence[float]
) -> list[list[float]]:
    found: list[list[float]] = np.nan_to_num(np.abs(np.array([lows, highs]) - values)).tolist()
    return found


def balance_plot(ax: Axes | None, wins: Mapping[str, Mapping[str, Estimate]]) -> Axes:
    """For each player, White's wins under each set of rules."""
    with styled(ax, "White's wins in self-play, with 95% intervals", "", "White wins") as ax:
        marks = []
        for n, by_rules in enumerate(wins.values()):
            values, _, lows, highs = zip(*by_rules.values(), strict=True)
            places = np.arange(len(values)) + (n - (len(wins) - 1) / 2) * 0.5 / len(wins)
            form = _MARKERS[n % len(_MARKERS)]
            marks.append(ax.errorbar(places, values, _margins(values, lows, highs), fmt=form, ms=5))
        labels = [textwrap.fill(label, 16, max_lines=4) for label in by_rules]
        ax.set_xticks(range(len(labels)), labels, parse_math=False)
        ax.axhline(0.5, color=INK, linestyle="--", lw=1)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.grid(axis="x", visible=False)
        legend(ax, marks, wins, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def calibration_plot(ax: Axes | None, bins: Sequence[Mapping[str, float]], title: str) -> Axes:
    predicted, won, low, high = (
        [row[key] for row in bins] for key in ("predicted", "won", "low", "high")
    )
    with styled(ax, title, "Chance given to the side to move", "Share won") as ax:
        ax.plot([0, 1], [0, 1], color=INK, linestyle="--", lw=1, label="perfect")
        ax.errorbar(predicted, won, _margins(won, low, high), fmt="o", label="with 95% intervals")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        ax.legend()
    return ax
