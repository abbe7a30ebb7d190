"""The report's section on Yahtzee."""

import datetime
from typing import Any

from ..core.view import Grid, number
from ..yahtzee.game import Yahtzee
from ..yahtzee.solver import STRATEGIES
from .section import Part, Section, Settings, Topic, listed

FIRST_DATE = datetime.date(2027, 1, 1)


def section(settings: Settings) -> Section:
    game = Yahtzee()
    parts = [_best(game), _presets(settings), _habits(game, settings), *_daily(game, settings)]
    return Section.of("yahtzee", "Yahtzee", parts)


def _best(game: Yahtzee) -> Part:
    best = game.solve(distribution=True)
    scores, missed = best.distribution, max(best.boxes, key=lambda box: box["zero"])
    finding = (
        f"Best play scores {number(best.expected)} on average, with a median of "
        f"{scores.quantile(0.5)}. It reaches 300 in {scores.at_least(300):.1%} of games, and "
        f"leaves 0 most often in {missed['box']}: {missed['zero']:.1%} of the time."
    )
    return Topic.of("Best play", "scores", "", best, "final-scores"), [finding]


def _presets(settings: Settings) -> Part:
    names = ["yahtzee", "yahtzee-plain"] if settings.quick else Yahtzee.presets()
    best = {name: Yahtzee(name).solve(workers=settings.workers).expected for name in names}
    grid = Grid("Best play", ["Preset", "Expected"], [[n, number(e, 4)] for n, e in best.items()])
    table = {"preset": list(best), "expected": list(best.values())}
    finding = (
        "The bonus and the joker for further Yahtzees are together worth "
        f"{number(best['yahtzee'] - best['yahtzee-plain'])} points a game."
    )
    return Topic("The presets", "Each is solved exactly.", [grid], {}, {"presets": table}), [
        finding
    ]


def _habits(game: Yahtzee, settings: Settings) -> Part:
    names, games = (STRATEGIES[:2], 20_000) if settings.quick else (STRATEGIES, 1_000_000)
    rows, table = [], list[dict[str, Any]]()
    for name, seed in zip(names, settings.seeds(), strict=False):
        exact = game.evaluate(name).expected
        played = game.simulate(name, games, seed=seed, workers=settings.workers)
        rows.append([name, number(exact), " to ".join(map(number, played.interval))])
        table.append({"strategy": name, "exact": exact, **played._estimate.row("simulated")})
    grid = Grid("Mean scores", ["Strategy", "Exact", f"In {games:,} simulated games"], rows)
    text = (
        "Par plays each turn for the most points above what a box usually brings, and greedy for "
        "the most points. Most-alike holds the commonest face."
    )
    costs = [
        f"{row['strategy']} {number(table[0]['exact'] - row['exact'], 1)}" for row in table[1:]
    ]
    finding = f"Simpler play gives up these points a game: {listed(costs)}."
    return Topic("What habits cost", text, [grid], {}, {"habits": table}), [finding]


def _daily(game: Yahtzee, settings: Settings) -> list[Part]:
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
    review = game.daily(FIRST_DATE, "greedy")
    told = "Greedy play, with each decision priced in expected points."
    return [
        (Topic.of("The daily game", "dates", "", calendar, "days"), [finding]),
        (Topic.of("Luck and mistakes in one game", "review", told, review, "course"), []),
    ]
