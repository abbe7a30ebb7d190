"""Pictures of the ten-bank game. Each function takes axes, or None, and returns them."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from farkle_sim.core.plots.bars import grouped_bars
from farkle_sim.core.plots.style import COLOURS, INK, MARKS, THOUSANDS, as_percent, legend, styled
from farkle_sim.core.stats.distribution import Distribution


def limit_plot(ax: Axes | None, curves: Mapping[str, Mapping[int, float]], title: str) -> Axes:
    with styled(ax, title, "Turn limit", "Expected final total") as ax:
        for curve in curves.values():
            ax.plot(list(curve), list(curve.values()), "o-" if len(curve) <= 40 else "-", ms=3.5)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.set_xlim(left=0)
        ax.set_ylim(bottom=0)
        legend(ax, ax.lines, list(curves))
    return ax


def cap_plot(ax: Axes | None, rows: Sequence[Mapping[str, float]], title: str) -> Axes:
    """Simulated scores with their intervals, and exact ones where there are any."""
    caps, means = [row["cap"] for row in rows], [row["strong"] for row in rows]
    exact = [row for row in rows if row["optimal"] is not None]
    with styled(ax, title, "Most extra dice held", "Final total") as ax:
        margins = [np.nan_to_num(row["high"] - row["strong"]) for row in rows]
        ax.errorbar(caps, means, margins, fmt="o-", color=COLOURS[1], label="strong, simulated")
        best = [row["cap"] for row in exact], [row["optimal"] for row in exact]
        ax.plot(*best, "s", color=COLOURS[0], mfc="none", ms=9, label="optimal, exact")
        if min(means) > 0 and max(means) > 20 * min(means):
            ax.set_yscale("log")
            ax.yaxis.set_major_formatter(THOUSANDS)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.legend()
    return ax


def state_map(
    ax: Axes | None, cells: Mapping[tuple[int, int], float], title: str, unit: str
) -> Axes:
    """A heat map of a figure for each (banks left, turns left)."""
    banks, turns = np.max(list(cells), axis=0)
    grid = np.full((banks, turns), np.nan)
    for (bank, turn), value in cells.items():
        grid[bank - 1, turn - 1] = value
    with styled(ax, title, "Turns left", "Banks left") as ax:
        edges = np.arange(turns + 1) + 0.5, np.arange(banks + 1) + 0.5
        # A last bank can be worth so much that an even scale would show nothing else.
        lopsided = np.nanmax(grid) > 5 * np.nanmedian(grid) > 0
        mesh = ax.pcolormesh(*edges, grid, cmap="viridis", norm=PowerNorm(0.3 if lopsided else 1))
        ticks = np.array(MaxNLocator(6).tick_values(np.nanmin(grid), np.nanmax(grid)))
        ticks = np.append(ticks, float(f"{np.nanmedian(grid):.1g}")) if lopsided else ticks
        bar = ax.figure.colorbar(mesh, ax=ax, format=THOUSANDS, ticks=ticks)
        bar.set_label(unit, parse_math=False)
        ax.grid(visible=False)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return ax


def worth_plot(
    ax: Axes | None,
    worths: Mapping[str, Mapping[str, float]],
    prices: Mapping[str, int],
    title: str,
) -> Axes:
    """Bars for each perk, one for each way of playing, with a mark at its price."""
    places = np.arange(len(prices))
    series = {name: np.array(list(by_perk.values())) for name, by_perk in worths.items()}
    with styled(ax, title, "Points", "") as ax:
        marks = grouped_bars(ax, list(prices), series, "{:,.0f}")
        price = ax.vlines(list(prices.values()), places - 0.48, places + 0.48, color=INK, ls=":")
        legend(ax, [*marks, price], [*worths, "price"], loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def purchase_plot(ax: Axes | None, rates: Mapping[str, Sequence[float]], title: str) -> Axes:
    with styled(ax, title, "After turn", "Copies bought, a game") as ax:
        for rate in rates.values():
            ax.plot(np.arange(len(rate)) + 1, rate, "o-", ms=3.5)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.set_ylim(bottom=0)
        legend(ax, ax.lines, list(rates))
    return ax


def runaway_plot(
    ax: Axes | None, turns: Mapping[str, Distribution], games: int, title: str
) -> Axes:
    """For each player, the share of games that have run away by each turn."""
    last = max(when.quantile(0.99) for when in turns.values() if len(when.values))
    with styled(ax, title, "Turn", "Games that have run away") as ax:
        for when, mark in zip(turns.values(), itertools.cycle(MARKS)):
            by_turn = np.bincount(when.values, when.weights, last + 1).cumsum()[: last + 1] / games
            ax.plot(by_turn, marker=mark, ms=4, markevery=last // 40 + 1)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        as_percent(ax)
        legend(ax, ax.lines, list(turns))
    return ax
