"""A board drawn for the terminal and for a page. Both show the colour of every square."""

from farkle_sim.core.output.view import Diagram

from ..rules.notation import EMPTY, is_light

_GLYPHS = dict(zip("kqrbnp", map(chr, range(0x265A, 0x2660)), strict=True))
_AS_TEXT = "\N{VARIATION SELECTOR-15}"  # or a pawn may be drawn as an emoji
_CELL = 40


def diagram(cells: str, caption: str) -> Diagram:
    """`caption` is the game's own text, never a user's."""
    ranks = [
        f"{rank + 1} " + "".join(_typed(cells[n], n) for n in range(8 * rank, 8 * rank + 8))
        for rank in range(7, -1, -1)
    ]
    legend = f"{caption}. White has the capitals, and Shadow squares are dotted."
    text = "\n".join([*ranks, "   " + "  ".join("abcdefgh"), legend])
    marks = [_drawn(cell, square) for square, cell in enumerate(cells)]
    for n in range(8):
        marks += [_label(0.25, 7.6 - n, str(n + 1)), _label(n + 1, 8.4, "abcdefgh"[n])]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8.5 9" width="{8.5 * _CELL}" '
        f'role="img" aria-label="{caption}" text-anchor="middle" style="max-width:100%">'
        f"{''.join(marks)}{_label(4.5, 8.9, caption)}</svg>"
    )
    return Diagram(text, svg)


def _typed(cell: str, square: int) -> str:
    around = " " if is_light(square) else ":"
    return around + (around if cell == EMPTY else cell) + around


def _drawn(cell: str, square: int) -> str:
    x, y = square % 8 + 0.5, 7 - square // 8
    fill, ink = "#f2ead3" if is_light(square) else "#8b90a8", "#fff" if cell.isupper() else "#000"
    tile = f'<rect x="{x}" y="{y}" width="1" height="1" fill="{fill}"/>'
    if cell == EMPTY:
        return tile
    return (
        f'{tile}<text x="{x + 0.5}" y="{y + 0.8}" font-size="0.9" fill="{ink}" stroke="#000" '
        f'stroke-width="0.05" paint-order="stroke">{_GLYPHS[cell.lower()]}{_AS_TEXT}</text>'
    )


def _label(x: float, y: float, text: str) -> str:
    style = 'font-size="0.34" font-family="sans-serif" fill="currentColor"'
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'
