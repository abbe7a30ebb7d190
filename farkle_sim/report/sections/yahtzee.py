"""The report's section on Yahtzee."""

import datetime

from farkle_sim.core.output.view import Grid
from farkle_sim.core.text import listed, number
from farkle_sim.games.yahtzee.game import Yahtzee
from farkle_sim.games.yahtzee.solver import STRATEGIES

from ..section import Section, Settings, Topic, Writers, against, checks, written

FIRST_DATE = datetime.date(2027, 1, 1)


def section(settings: Settings) -> Section:
    writers: Writers = {
        "Best play": _best,
        "What changed": against,
        "What habits cost": _habits,
        "The daily game": _daily,
        "Luck and mistakes in one game": _review,
        "The presets": _presets,
    }
    game = Yahtzee(settings.rules)
    assumptions = [f"One player plays for the highest mean score, under {game.rules.label}."]
    return written("Yahtzee", game, settings, assumptions, writers)


def _best(game: Yahtzee, settings: Settings) -> Topic:
    best = game.solve(distribution=True, workers=settings.workers)
    scores, missed = best.distribution, max(best.boxes, key=lambda box: box["zero"])
    finding = (
        f"Best play scores {number(best.expected)} on average, with a median of "
        f"{scores.quantile(0.5)}. A tenth of its games reach {scores.quantile(0.9)}, and it "
        f"leaves 0 most often in {missed['box']}: {missed['zero']:.1%} of the time."
    )
    return Topic.of([finding], "scores", "", best, "final-scores")


def _presets(game: Yahtzee, settings: Settings) -> Topic | None:
    if settings.rules:
        return None
    names = ["yahtzee", "yahtzee-plain"] if settings.quick else Yahtzee.presets()
    best = {name: Yahtzee(name).solve(workers=settings.workers).expected for name in names}
    grid = Grid("Best play", ["Preset", "Expected"], [[n, number(e, 4)] for n, e in best.items()])
    table = {"preset": list(best), "expected": list(best.values())}
    finding = (
        "The bonus and the joker for further Yahtzees are together worth "
        f"{number(best['yahtzee'] - best['yahtzee-plain'])} points a game."
    )
    return Topic([finding], "Each is solved exactly.", [grid], {}, {"presets": table})


def _habits(game: Yahtzee, settings: Settings) -> Topic:
    names, games = settings.size((STRATEGIES[:2], 20_000), (STRATEGIES, 500_000))
    rows = [
        (
            name,
            game.evaluate(name).expected,
            game.simulate(name, games, **settings.fresh())._estimate,
        )
        for name in names
    ]
    grid, table = checks(f"Mean scores, with {games:,} simulated games", rows, number)
    text = (
        "Par plays each turn for the most points above what a box usually brings, and greedy for "
        "the most points. Most-alike holds the commonest face."
    )
    costs = [
        f"{row['strategy']} {number(table[0]['exact'] - row['exact'], 1)}" for row in table[1:]
    ]
    finding = f"Simpler play gives up these points a game: {listed(costs)}."
    return Topic([finding], text, [grid], {}, {"habits": table})


def _daily(game: Yahtzee, settings: Settings) -> Topic:
    calendar = game.rate(FIRST_DATE, FIRST_DATE + datetime.timedelta(13 if settings.quick else 364))
    days = calendar.days
    hardest, *_, easiest = sorted(days, key=lambda day: day.best_play)
    foresight = sum(day.foresight - day.best_play for day in days) / len(days)
    upsets = sum(day.greedy > day.best_play for day in days) / len(days)
    finding = (
        f"Over {len(days)} daily games from {FIRST_DATE}, best play scores from "
        f"{hardest.best_play} ({hardest.date}) to {easiest.best_play} ({easiest.date}). Foresight "
        f"would add {number(foresight, 0)} points on average, and greedy play beats best play "
        f"on {upsets:.0%} of the dates."
    )
    return Topic.of([finding], "dates", "", calendar, "days")


def _review(game: Yahtzee, settings: Settings) -> Topic:
    told = "Greedy play, with each decision priced in expected points."
    return Topic.of([], "review", told, game.daily(FIRST_DATE, "greedy"), "course")
