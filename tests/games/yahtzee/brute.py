"""Yahtzee from its rule sheet, with the whole card as the state."""

import functools
import itertools

from ...engines.reroll.brute import Turn, met


def points(box, dice, joker=False):
    if "face" in box:
        return box["face"] * dice.count(box["face"])
    if not (joker or met(box, dice)):
        return 0
    if box["points"] != "matched":
        return sum(dice) if box["points"] == "sum" else box["points"]
    size = box.get("alike") or box.get("run") or 2 * box["pairs"]
    return max(sum(some) for some in itertools.combinations(dice, size) if joker or met(box, some))


class Game:
    def __init__(self, rules):
        self.rules, self.boxes = rules, rules["boxes"]
        self.start = (None,) * len(self.boxes)
        self.dice = [dict(enumerate(rules["weights"], 1))] * rules["dice"]
        self.value, self.turn = functools.cache(self.value), functools.cache(self.turn)

    def moves(self, card, dice):
        """(bonus, next card) for each box that the dice may go in."""
        further, boxes = self.rules["further"], self.boxes
        first = [box["name"] for box in boxes].index(further["box"])
        free = [n for n, written in enumerate(card) if written is None]
        again = len(set(dice)) == 1 and card[first] is not None
        own = [n for n in free if boxes[n].get("face") == dice[0]]
        if again and further["joker"] == "forced":
            free = own or [n for n in free if "face" not in boxes[n]] or free
        joker = again and further["joker"] != "none" and not own
        bonus = further["bonus"] if again and card[first] else 0
        return [(bonus, (*card[:n], points(boxes[n], dice, joker), *card[n + 1 :])) for n in free]

    def total(self, card):
        subtotal = sum(p for p, box in zip(card, self.boxes, strict=True) if "face" in box)
        return sum(card) + self.rules["upper"]["bonus"] * (
            subtotal >= self.rules["upper"]["target"]
        )

    def turn(self, card):
        best = functools.cache(
            lambda dice: max(b + self.value(c) for b, c in self.moves(card, dice))
        )
        return Turn(self.dice, lambda dice: best(tuple(sorted(dice))))

    def value(self, card):
        return self.turn(card).expected(self.rules["rolls"]) if None in card else self.total(card)

    def foresight(self, faces, card):
        if None not in card:
            return self.total(card)
        ends = set(itertools.product(*zip(*faces[0], strict=True)))
        moves = {move for dice in ends for move in self.moves(card, dice)}
        return max(bonus + self.foresight(faces[1:], later) for bonus, later in moves)
