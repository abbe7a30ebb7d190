"""Plots with a row for each name: rankings, shares of wins, and maps of pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..jit.arrays import Floats
from ..text import number, percent
from .style import INK, SIZE, THOUSANDS, short_label, styled


def _bars(
    ax: Axes,
    names: Sequence[str],
    values: Floats,
    labels: Sequence[str],
    interval: tuple[Floats, Floats] | None = None,
) -> None:
    """A ranking, from the top down. A figure of the usual size grows to fit it."""
    places, values = np.arange(len(names)), np.nan_to_num(values)
    errors = None if interval is None else np.nan_to_num(np.abs(np.array(interval) - values))
    drawn = ax.barh(places, values, 0.7, xerr=errors, ecolor=INK, error_kw={"lw": 1})
    ax.bar_label(drawn, labels, padding=3, fontsize=8.5)
    _name_bars(ax, names, 1)


def _name_bars(ax: Axes, names: Sequence[str], bars: int) -> None:
    ax.set_yticks(range(len(names)), list(map(short_label, names)), parse_math=False, fontsize=9)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.margins(x=0.13)
    ax.grid(axis="y", visible=False)
    lines = max(bars, *(1 + short_label(name).count("\n") for name in names))
    _grow(ax, min(1.2 + (0.05 + 0.15 * lines) * len(names), 40))


def grouped_bars(
    ax: Axes, names: Sequence[str], series: Mapping[str, Floats], form: str
) -> list[Any]:
    """For each name, from the top down, a bar of each series. Returns their marks."""
    places, height, marks = np.arange(len(names)), 0.8 / len(series), []
    for n, values in enumerate(series.values()):
        offset = (n - (len(series) - 1) / 2) * height
        marks.append(ax.barh(places + offset, np.nan_to_num(values), height))
        labels = [form.format(value) if np.isfinite(value) else "unknown" for value in values]
        ax.bar_label(marks[-1], labels, padding=3, fontsize=8.5)
    _name_bars(ax, names, len(series))
    return marks


def ranking(
    ax: Axes | None,
    names: Sequence[str],
    values: Floats,
    title: str,
    unit: str,
    form: str,
    interval: tuple[Floats, Floats] | None = None,
) -> Axes:
    with styled(ax, title, unit, "") as ax:
        labels = [form.format(round(v, 6) + 0.0) if np.isfinite(v) else "unknown" for v in values]
        _bars(ax, names, values, labels, interval)
    return ax


def share_plot(
    ax: Axes | None,
    names: Sequence[str],
    shares: Sequence[Sequence[float]],
    even: float,
    title: str,
) -> Axes:
    """Each of the `shares` is an `Estimate`."""
    values, _, lows, highs = np.array(shares).T
    with styled(ax, title, "Wins, with 95% intervals", "") as ax:
        _bars(ax, names, values, list(map(percent, values)), (lows, highs))
        ax.axvline(even, color=INK, linestyle="--", lw=1, zorder=0.8)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _grow(ax: Axes, height: float) -> None:
    figure = ax.figure
    if isinstance(figure, Figure) and tuple(figure.get_size_inches()) == SIZE:
        figure.set_figheight(max(SIZE[1], height))


def pair_map(
    ax: Axes | None, names: Sequence[str], values: Floats, middle: float, title: str, unit: str
) -> Axes:
    """A heat map of [row, column] figures: blue above `middle`, red below, blank for NaN."""
    known = np.isfinite(values)
    reach = float(np.abs(values[known] - middle).max(initial=0)) or 1
    with styled(ax, title.replace(" (", "\n("), "", "") as ax:
        scale = Normalize(middle - reach, middle + reach)
        image = ax.imshow(np.where(known, values, np.nan), cmap="RdBu", norm=scale, aspect="auto")
        ax.figure.colorbar(image, ax=ax, format=THOUSANDS).set_label(unit, parse_math=False)
        places, labels = range(len(names)), list(map(short_label, names))
        slanted: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(places, labels, parse_math=False, fontsize=9, **slanted)
        ax.set_yticks(places, labels, parse_math=False, fontsize=9)
        ax.grid(visible=False)
        for row, column in np.argwhere(known & (len(names) <= 12)):
            value = values[row, column]
            ink = "white" if abs(value - middle) > 0.6 * reach else "black"
            text = number(value, 1 if reach < 60 else 0)
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=8.5)
        _grow(ax, 2.2 + 0.3 * len(names))
    return ax
