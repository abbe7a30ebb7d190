"""Players who follow no `PlayerModel`, their exact worth, and logs of their play."""

import collections
import functools
import math
import random

import farkle_sim as fs

GAME = fs.Farkle()
HEADER = "player,game,turn,roll,kept,action"


@functools.cache
def rolls(dice):
    """Each roll with its chance and its keeps, the richest first."""
    state = GAME.state()
    while state.dice != dice:
        state = state.step([1, 2, 3, 4, 6, 6][: state.dice])
        state = state.step(next(k for k in state.keeps if k.faces == (1,)).roll())
    return [(roll, chance, GAME.state(roll).keeps) for roll, chance in state.outcomes]


@functools.cache
def best_keep(roll, score):
    choices = GAME.advise(roll, score).choices
    return next(choice.keep for choice in choices if choice.action == "roll")


def habit(thresholds, blur=0.0, keeps="all", whim=0.0):
    """Bank from about these scores, by dice left. With the chance `whim`, keep at random."""

    def chances(roll, score, offered):
        usual = {
            "all": lambda: offered[0],
            "fewest": lambda: (
                offered[0] if offered[0].hot else min(offered, key=lambda k: len(k.faces))
            ),
            "best": lambda: next(k for k in offered if k.faces == best_keep(roll, min(score, 500))),
        }[keeps]()
        for keep in offered:
            picked = (1 - whim) * (keep == usual) + whim / len(offered)
            past = math.log((score + keep.points + 1) / thresholds[keep.dice_left - 1])
            banks = (1 + math.tanh(past / blur / 2)) / 2 if blur else float(past >= 0)
            if picked:
                yield keep, False, picked * (1 - banks)
                yield offered[0], True, picked * banks

    return chances


def worth(player):
    """The exact mean points and farkle rate, by a forward pass."""
    waiting, points, farkle = collections.Counter({(0, 6): 1.0}), 0, 0
    while waiting:
        score, dice = min(waiting)
        reached = waiting.pop((score, dice))
        for roll, chance, offered in rolls(dice) if reached > 1e-6 else ():
            farkle += reached * chance * (not offered)
            for keep, banks, share in player(roll, score, offered) if offered else ():
                if banks:
                    points += reached * chance * share * (score + keep.points)
                else:
                    waiting[score + keep.points, keep.dice_left] += reached * chance * share
    return points, farkle


def log_lines(name, player, turns, seed):
    luck = random.Random(seed)
    for turn in range(1, turns + 1):
        score, dice, banks = 0, 6, False
        while not banks:
            roll = [luck.randint(1, 6) for _ in range(dice)]
            offered, begun = keeps_of(tuple(sorted(roll))), f"{name},1,{turn},{spaced(roll)}"
            if not offered:
                yield f"{begun},,farkle"
                break
            choices = list(player(tuple(sorted(roll)), score, offered))
            ((keep, banks, _),) = luck.choices(choices, [share for *_, share in choices])
            score, dice = score + keep.points, keep.dice_left
            yield f"{begun},{spaced(keep.faces)},{'bank' if banks else 'roll'}"


@functools.cache
def keeps_of(roll):
    return GAME.state(roll).keeps


def spaced(faces):
    return " ".join(map(str, faces))


def write_log(path, *parts):
    path.write_text("\n".join([HEADER, *(line for lines in parts for line in lines)]) + "\n")
    return path


NEVER = 10**9
HABITS = {
    "flat": habit([350] * 6),
    "by dice": habit([200, 250, 400, 900, 2500, NEVER], blur=0.15, keeps="best"),
    "by count": habit([1, 1, NEVER, NEVER, NEVER, NEVER]),
    "greedy": habit([1000] * 5 + [NEVER], blur=0.2),
    "stingy": habit([300, 300, 400, 600, 1500, NEVER], blur=0.1, keeps="fewest"),
    "erratic": habit([400] * 5 + [2000], blur=0.5, whim=0.3),
}


def played_lines(states, name_of):
    """Rows with `me` and `rival` where there are any, from pairs of a state and what came next."""
    for state, what in states:
        totals = f",{state.me},{state.rival}" if isinstance(state, fs.MatchState) else ""
        if isinstance(what, fs.Buy):
            yield from [f"{name_of(state)},,,{what.perk},buy"] if what.perk else []
        elif state.phase == "keep":
            move = f"{spaced(what.keep.faces)},{'bank' if what.bank else 'roll'}"
            yield f"{name_of(state)},,{spaced(state.roll)},{move}{totals}"
        elif state.step(what).phase != "keep":
            yield f"{name_of(state)},,{spaced(what)},,farkle{totals}"


def play(state, choose, luck):
    while not state.done:
        roll = state.phase == "roll"
        what = tuple(luck.randint(1, 6) for _ in range(state.dice)) if roll else choose(state)
        yield state, what
        state = state.step(what)
