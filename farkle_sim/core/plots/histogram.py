"""The plot of a distribution of scores."""

from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..jit.arrays import Floats, Ints
from .style import COLOURS, INK, as_percent, styled


class Scores(Protocol):
    """What the plot needs of a `Distribution`."""

    @property
    def values(self) -> Ints: ...
    @property
    def chances(self) -> Floats: ...
    @property
    def mean(self) -> float: ...
    def at_least(self, value: float) -> float: ...
    def quantile(self, share: float) -> int: ...


def histogram(
    ax: Axes | None,
    exact: Scores | None,
    simulated: Scores | None = None,
    *,
    title: str = "Distribution of points",
    x: str = "Points",
) -> Axes:
    """Bars for one distribution, or bars for the exact one and dots for the simulated one."""
    lead = exact or simulated
    assert lead is not None
    grain = int(np.gcd.reduce(lead.values)) or 1
    ticks = MaxNLocator(80, steps=[1, 2, 5, 10], integer=True).tick_values(
        lead.quantile(0.001) // grain, lead.quantile(0.995) // grain + 1
    )
    edges = np.asarray(ticks) * grain
    width = edges[1] - edges[0]
    middles = edges[:-1] + (width - grain) / 2

    def binned(distribution: Scores) -> Floats:
        return np.histogram(distribution.values, edges - 0.5, weights=distribution.chances)[0]

    beyond = lead.at_least(edges[-1])
    x += f", in bins of {width:,.0f}" if width > grain else ""
    x += f" ({beyond:.1%} lie further right)" if beyond >= 0.0005 else ""
    with styled(ax, title, x, "Chance") as ax:
        ax.bar(middles, binned(lead), width * 0.85, label="exact" if exact else "simulated")
        if exact and simulated:
            seen = binned(simulated) > 0
            dots = middles[seen], binned(simulated)[seen]
            ax.plot(*dots, "o", color=COLOURS[1], markersize=3.5, label="simulated")
        ax.axvline(lead.mean, color=INK, linestyle="--", lw=1, label=f"mean {lead.mean:,.1f}")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        as_percent(ax)
        ax.legend()
    return ax
