"""The report's section on Yahtzee."""

import datetime

from farkle_sim.core.output.view import Grid
from farkle_sim.core.text import listed, number
from farkle_sim.games.yahtzee.game import Yahtzee

from ..section import Finding, Section, Settings, Topic, Writers, against, tables_of, written

FIRST_DATE = datetime.date(2027, 1, 1)
HABITS = {
    "optimal": "Best play",
    "par": "Aims to beat each box's usual score",
    "greedy": "Takes the most points each turn",
    "most-alike": "Holds the commonest face",
    "no-rerolls": "Never rerolls",
}


def section(settings: Settings) -> Section:
    writers: Writers = {
        "Are daily games alike?": _daily,
        "What did your changes do?": against,
        "What does best play score?": _best,
        "Which habits cost most?": _habits,
        "Do the house rules matter?": _presets,
    }
    game = Yahtzee(settings.rules)
    assumptions = [
        f"One player plays for the highest mean score, under the rules {game.rules.label}."
    ]
    return written("Yahtzee", game, settings, assumptions, writers)


def _daily(game: Yahtzee, settings: Settings) -> Topic:
    calendar = game.rate(FIRST_DATE, FIRST_DATE + datetime.timedelta(13 if settings.quick else 364))
    days = calendar.days
    hardest, *_, easiest = sorted(day.best_play for day in days)
    upsets = sum(day.greedy > day.best_play for day in days) / len(days)
    finding = Finding(
        f"With each day's dice, best play scores from {hardest:,} to {easiest:,}.",
        f"On {upsets:.0%} of {len(days)} days it even loses to a greedy player, who takes the most "
        "points each turn.",
        "Rank players by their place on each day, over many days.",
        leads=True,
    )
    return Topic(
        [finding] if easiest > hardest else [],
        method=[f"Each date from {FIRST_DATE} has its own fixed dice, which are played out."],
        tables=tables_of(calendar, "dates"),
    )


def _best(game: Yahtzee, settings: Settings) -> Topic:
    best = game.solve(distribution=True, workers=settings.workers)
    scores = best.distribution
    finding = Finding(
        f"Best play scores {number(best.expected)} on average.",
        f"Half of its games reach {scores.quantile(0.5):,}, and a tenth reach "
        f"{scores.quantile(0.9):,}.",
        "Give awards at those two scores.",
        leads=True,
    )
    plots = {"scores": ("Final scores of best play", best._plots()["final-scores"])}
    return Topic([finding], plots=plots, method=["Exact."], tables=tables_of(best, "scores"))


def _habits(game: Yahtzee, settings: Settings) -> Topic:
    names = list(HABITS)[: settings.size(3, None)]
    scores = {name: game.evaluate(name).expected for name in names}
    costs = {name: scores["optimal"] - score for name, score in scores.items()}
    finding = Finding(
        f"Greedy play gives up {number(costs['greedy'], 0)} points a game.",
        f"Aiming to beat each box's usual score gives up {number(costs['par'], 0)}.",
        "Show each box's usual score as a hint." if costs["par"] < costs["greedy"] else "",
        leads=True,
    )
    grid = Grid(
        "Mean scores",
        ["The player", "Score", "Points lost"],
        [[HABITS[name], number(scores[name], 1), number(costs[name], 1)] for name in names],
    )
    return Topic(
        [finding],
        [grid],
        {},
        [f"Exact. The strategies are {listed(names)}."],
        {"habits": {"strategy": names, "exact": list(scores.values())}},
    )


def _presets(game: Yahtzee, settings: Settings) -> Topic | None:
    if settings.rules:
        return None
    names = ["yahtzee", "yahtzee-plain"] if settings.quick else Yahtzee.presets()
    best = {name: Yahtzee(name).solve(workers=settings.workers).expected for name in names}
    bonus = best["yahtzee"] - best["yahtzee-plain"]
    finding = Finding(
        f"The rules for further Yahtzees add {number(bonus, 1)} points a game.",
        f"That is {bonus / best['yahtzee']:.0%} of the score, for the bonus and joker together.",
        "Keep separate high scores for games with and without them.",
    )
    table = {"preset": list(best), "expected": list(best.values())}
    return Topic([finding], method=["Exact, for each preset."], tables={"presets": table})
