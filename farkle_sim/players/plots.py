"""Pictures of a playtest. Each function takes axes, or None, and returns them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from farkle_sim.core.plots.bars import grouped_bars
from farkle_sim.core.plots.style import INK, legend, styled


def skill_and_luck(ax: Axes | None, players: Sequence[Mapping[str, Any]], title: str) -> Axes:
    series = {
        "their choices": -np.array([row["loss_per_turn"] for row in players]),
        "their dice": np.array([row["luck_per_turn"] for row in players]),
    }
    with styled(ax, title, "Points a turn, against best play with average dice", "") as ax:
        marks = grouped_bars(ax, [row["name"] for row in players], series, "{:+,.0f}")
        ax.axvline(0, color=INK, lw=1)
        legend(ax, marks, series, loc="upper left", bbox_to_anchor=(1, 1))
    return ax
