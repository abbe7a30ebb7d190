"""The look that all plots share."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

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
    ax.legend(list(marks), [f" {short_label(name)}" for name in names], **where)


def as_percent(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(bottom=0)


def short_label(name: str) -> str:
    return textwrap.fill(name, LABEL_WIDTH, max_lines=3, placeholder=" ...")


def png(plot: Callable[[Axes], object]) -> bytes:
    """Draw a plot with no window and no pyplot state."""
    figure, image = Figure(figsize=SIZE, layout="constrained"), io.BytesIO()
    plot(figure.add_subplot())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return image.getvalue()
