"""The plots of sweeps and of tuning."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from farkle_sim.core.jit.arrays import Floats
from farkle_sim.core.plots.bars import grouped_bars, ranking
from farkle_sim.core.plots.style import COLOURS, INK, MARKS, THOUSANDS, legend, styled
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.stats.verdicts import LEAST, NEARLY_ALWAYS

from ..audits.items import Item
from ..measures.base import Figure, Measure
from ..points.grid import ParameterGrid, Value
from ..points.targets import Target
from .base import setting_text

MOST_LINES, MOST_LABELS = 7, 12


def _is_scale(values: Sequence[Value]) -> bool:
    return not any(isinstance(value, bool | str) for value in values)


def _line(ax: Axes, values: Sequence[Value], figures: Floats, mark: str) -> object:
    """`figures` is [point, (value, low, high)]."""
    x = np.array(values if _is_scale(values) else range(len(values)), np.float64)
    order = np.argsort(x)
    (line,) = ax.plot(
        x[order], figures[order, 0], marker=(mark if len(x) <= 40 else ""), markersize=4.5
    )
    ax.fill_between(x[order], *figures[order, 1:].T, color=line.get_color(), alpha=0.18, lw=0)
    if not _is_scale(values):
        ax.set_xticks(x, list(map(setting_text, values)), parse_math=False)
    elif all(isinstance(value, int) for value in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    return line


def _table(figures: Sequence[Figure]) -> Floats:
    return np.array([(figure.value, figure.low, figure.high) for figure in figures])


def lines(
    ax: Axes | None, grid: ParameterGrid, measure: Measure, figures: list[Figure], title: str
) -> Axes:
    """Along the setting with the most values, with a line for each of some of the other points."""
    keys = list(grid.axes)
    along = max(keys, key=lambda key: len(grid.axes[key]))
    table = _table(figures).reshape(*map(len, grid.axes.values()), 3)
    table = np.moveaxis(table, keys.index(along), -2).reshape(-1, len(grid.axes[along]), 3)
    others = [key for key in keys if key != along]
    points = itertools.product(*(grid.axes[key] for key in others))
    names = [", ".join(map(setting_text, point)) for point in points]
    some = np.unique(np.linspace(0, len(table) - 1, MOST_LINES).round().astype(int)).tolist()
    with styled(ax, title, along, measure.name) as ax:
        drawn = [
            _line(ax, grid.axes[along], table[n], m) for n, m in zip(some, MARKS, strict=False)
        ]
        if measure.share:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        if others:
            heading = "\n".join(others) + (
                f"\n({len(some)} of {len(table):,})" if len(some) < len(table) else ""
            )
            legend(ax, drawn, [names[n] for n in some], title=heading, title_fontsize=9)
    return ax


def heat_map(
    ax: Axes | None, grid: ParameterGrid, measure: Measure, figures: list[Figure], title: str
) -> Axes:
    (x, across), (y, up) = (axis for axis in grid.axes.items() if len(axis[1]) > 1)
    values = _table(figures)[:, 0].reshape(len(across), len(up)).T
    with styled(ax, title, x, y) as ax:
        image = ax.imshow(values, cmap="viridis", origin="lower", aspect="auto")
        bar = ax.figure.colorbar(
            image, ax=ax, format=PercentFormatter(1) if measure.share else THOUSANDS
        )
        bar.set_label(measure.name, parse_math=False)
        for set_ticks, axis in ((ax.set_xticks, across), (ax.set_yticks, up)):
            ticks = range(0, len(axis), (len(axis) - 1) // MOST_LABELS + 1)
            set_ticks(ticks, [setting_text(axis[tick]) for tick in ticks], parse_math=False)
        ax.grid(visible=False)
        for row, column in np.argwhere(np.isfinite(values) & (max(values.shape) <= 8)):
            value = float(values[row, column])
            ink = "black" if value > np.dot(image.get_clim(), (0.45, 0.55)) else "white"
            text = f"{value:,.0f}" if abs(value) >= 1000 else measure.text(value)
            ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=8.5)
    return ax


def search(
    ax: Axes | None,
    setting: str,
    tried: dict[float, Figure],
    measure: Measure,
    target: tuple[float, float],
    found: float | None,
    title: str,
) -> Axes:
    with styled(ax, title, setting, measure.name) as ax:
        _line(ax, list(tried), _table(list(tried.values())), "o")
        for end in filter(np.isfinite, dict.fromkeys(target)):
            ax.axhline(end, color=INK, linestyle="--", lw=1, label=f"target {measure.text(end)}")
        if found is not None:
            ax.axvline(found, color=COLOURS[1], label=setting_text(found))
        if measure.share:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.legend()
    return ax


def conflict(
    ax: Axes | None,
    points: Sequence[tuple[float, float]],
    targets: tuple[Target, Target],
    title: str,
) -> Axes:
    """Two measures at each point, and the bands they should lie in. The last is the answer."""
    with styled(ax, title, *(target.measure.name for target in targets)) as ax:
        x, y = np.transpose(points)
        tried = ax.scatter(x[:-1], y[:-1], s=12, alpha=0.6)
        best = ax.scatter(x[-1], y[-1], s=110, marker="*", color=COLOURS[5], zorder=3)
        for target, axis in zip(targets, (ax.xaxis, ax.yaxis), strict=True):
            span = ax.axvspan if axis is ax.xaxis else ax.axhspan
            least, most = axis.get_view_interval()
            low, high = target.low - target.tolerance, target.high + target.tolerance
            ends = (least if np.isinf(low) else low), (most if np.isinf(high) else high)
            band = span(*ends, color=COLOURS[2], alpha=0.15, lw=0)
            if target.measure.share:
                axis.set_major_formatter(PercentFormatter(1))
        legend(ax, [tried, best, band], ["tried", "the best", "a target"])
    return ax


def worths(ax: Axes | None, items: Sequence[Item], title: str, unit: str) -> Axes:
    worth, stderr = np.nan_to_num([(item.worth, item.stderr) for item in items], posinf=np.nan).T
    interval = (worth - Z95 * stderr, worth + Z95 * stderr) if stderr.any() else None
    return ranking(ax, [item.name for item in items], worth, title, unit, "{:,.1f}", interval)


def choices(ax: Axes | None, cases: Mapping[str, Sequence[Item]], title: str) -> Axes:
    """The share of its chances in which each item is taken, by each player."""
    names = [item.name for item in next(iter(cases.values()))]
    taken = {case: np.array([item.taken for item in items]) for case, items in cases.items()}
    with styled(ax, title, "Share of its chances", "") as ax:
        marks = grouped_bars(ax, names, taken, "{:.0%}")
        if len(cases) > 1:
            marks.append(ax.axvspan(LEAST, NEARLY_ALWAYS, color="#F0F0F0", zorder=0))
            legend(ax, marks, [*cases, "fair"], loc="upper left", bbox_to_anchor=(1, 1))
        ax.set_xlim(0, 1.1)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax
