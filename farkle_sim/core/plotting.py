"""The look that all plots share, and the plots that all games need."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from .arrays import Floats
from .view import number, percent

if TYPE_CHECKING:
    from .distribution import Distribution
    from .estimate import Estimate

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKS = "osD^vP*"  # so that lines differ in more than colour
INK = "#333333"
SIZE = (7.2, 4.2)
TITLE_WIDTH, LABEL_WIDTH = 60, 36
THOUSANDS = FuncFormatter(lambda value, _: f"{value:,.12g}")

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a `$` in a user's name is a dollar sign
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@contextlib.contextmanager
def styled(ax: Axes | None, title: str, x: str, y: str) -> Iterator[Axes]:
    """Titled axes to draw on. The user's own matplotlib settings are left as they were."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=SIZE, layout="constrained").add_subplot()
    with mpl.rc_context(_STYLE):
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#E8E8E8", linewidth=0.8)
        ax.set_axisbelow(True)
        # A long title breaks before its assumptions. `wrap=True` would read `$` as mathematics.
        lines = title.replace(" (", "\n(", len(title) > TITLE_WIDTH).splitlines()
        wrapped = (textwrap.fill(line, TITLE_WIDTH) for line in lines)
        ax.set_title("\n".join(wrapped), parse_math=False)
        ax.set_xlabel(x, parse_math=False)
        ax.set_ylabel(y, parse_math=False)
        ax.xaxis.set_major_formatter(THOUSANDS)
        ax.yaxis.set_major_formatter(THOUSANDS)
        yield ax


def legend(ax: Axes, marks: Iterable[Any], names: Iterable[str], **where: Any) -> None:
    """matplotlib would leave out a name that begins with an underscore."""
    ax.legend(list(marks), [f" {_short(name)}" for name in names], **where)


def as_percent(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(bottom=0)


def _short(name: str) -> str:
    return textwrap.fill(name, LABEL_WIDTH, max_lines=3, placeholder=" ...")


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
    ax.set_yticks(range(len(names)), list(map(_short, names)), parse_math=False, fontsize=9)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.margins(x=0.13)
    ax.grid(axis="y", visible=False)
    lines = max(bars, *(1 + _short(name).count("\n") for name in names))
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
    ax: Axes | None, names: Sequence[str], shares: Sequence["Estimate"], even: float, title: str
) -> Axes:
    values, lows, highs = np.array([(s.value, s.low, s.high) for s in shares]).T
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
        places, labels = range(len(names)), list(map(_short, names))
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


def png(plot: Callable[[Axes], object]) -> bytes:
    """Draw a plot with no window and no pyplot state."""
    figure, image = Figure(figsize=SIZE, layout="constrained"), io.BytesIO()
    plot(figure.add_subplot())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return image.getvalue()


def histogram(
    ax: Axes | None,
    exact: "Distribution | None",
    simulated: "Distribution | None" = None,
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

    def binned(distribution: "Distribution") -> Floats:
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
