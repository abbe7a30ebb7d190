"""A `PlayerModel` as the manual describes it, over the brute-force values of best play."""

import collections
import math

from ..games.farkle import brute


class Twin:
    def __init__(self, rules, horizon):
        self.rules, self.horizon = rules, horizon
        self.full, self.offers = brute.offers(rules)
        _, self.rolled = brute.solve(rules, horizon)
        self.a_roll = sum(
            chance * max(moves, default=[0])[0] for moves, chance in self.offers[self.full].items()
        )

    def choices(self, model, score, moves):
        """{(new score, dice to roll or None for a bank): chance}"""
        turn, richest = self.rules.turn, {}
        for points, left in sorted(moves):
            richest[left or self.full] = score + points
        values = {(to, dice): self.rolled[to, dice] for dice, to in richest.items()}
        bank = max(
            (
                score + points
                for points, left in moves
                if score + points >= turn.minimum and (left or not turn.must_roll_hot_dice)
            ),
            default=-math.inf,
        )
        keep_noise, top = (model.keep_noise or model.noise) * self.a_roll, max(values.values())
        weights = {keep: math.exp((value - top) / keep_noise) for keep, value in values.items()}
        usual, found = max(values, key=lambda keep: (keep[0], values[keep])), collections.Counter()
        for (to, dice), value in values.items():
            picked = (1 - model.keep_all) * weights[to, dice] / sum(weights.values())
            picked += model.keep_all * ((to, dice) == usual)
            caution = model._caution_by_dice()[len(dice)]
            urge = (bank - value + caution * to) / (model.noise * self.a_roll)
            banks = (1 + math.tanh(urge / 2)) / 2
            found[to, dice] += picked * (1 - banks)
            found[bank, None] += picked * banks
        return +found

    def worth(self, model):
        """The mean points and the farkle rate."""
        waiting, points, farkle = collections.Counter({(0, self.full): 1.0}), 0, 0
        while waiting:
            score, dice = min(waiting)
            reached = waiting.pop((score, dice))
            for moves, chance in self.offers[dice].items() if reached > 1e-11 else ():
                farkle += reached * chance * (not moves)
                for (to, left), share in self.choices(model, score, moves).items() if moves else ():
                    if left is None:
                        points += reached * chance * share * to
                    else:
                        waiting[to, left] += reached * chance * share
        return points, farkle
