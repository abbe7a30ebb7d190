"""The audit of a Yahtzee scorecard."""

from farkle_sim.games.yahtzee.game import Yahtzee

from ..measures.base import Effort
from .items import Findings, Item, with_betters

RARE = 0.01

MEANING = (
    "Every box must be filled, so one counts as taken in a game of best play if it holds more than "
    f"0. It is never worth taking if that is so in under {RARE:.0%} of games, and always taken in "
    f"over {1 - RARE:.0%}. A lower box is beaten by one that scores as much with every roll."
)


def audit_boxes(game: Yahtzee, effort: Effort) -> Findings:
    boxes, points = game.rules.boxes, game._solver.card.scores.points
    items = []
    for row in game.solve(workers=effort.workers).boxes:
        taken = 1 - row["zero"]
        verdict = taken, taken < RARE, taken > 1 - RARE
        items.append(Item(row["box"], "box", row["mean"], 0.0, None, *verdict))

    def as_good(a: int, b: int) -> bool:
        bonus = boxes[b].face or boxes[b].name == game.rules.further.box
        return not bonus and bool((points[..., a] >= points[..., b]).all())

    return Findings(with_betters(items, as_good), (), "Mean score", "exact", [MEANING])
