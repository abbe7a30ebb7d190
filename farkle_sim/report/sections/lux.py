"""The report's section on Lux et Umbra."""

import math
from collections.abc import Iterable
from typing import Any

from farkle_sim.core.output.view import Grid
from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.core.text import listed, number
from farkle_sim.games.lux.game import Lux
from farkle_sim.games.lux.results.balance import Balance
from farkle_sim.games.lux.results.selfplay import SelfPlay

from ..section import Finding, Section, Settings, Topic, Writers, against, written

# Each level of skill: its strategy, and its games in the full report.
LEVELS = {
    "Beginners": ("random", 400_000),
    "Greedy players": ("greedy", 100_000),
    "Middling players": ("search:depth=1", 10_000),
    "Strong players": ("search", 3000),
}
CHANGES: dict[str, dict[str, object]] = {
    "Make the dice show Light a third of the time": {"light": "1/3"},
    "Forbid a first move that leaves no second": {"must_leave_second": True},
}
TRIED_BY = ("Greedy players", "Middling players")  # the levels that play each change
QUICK_SHARE = 25
OFTEN = 0.1  # of games

Runs = dict[str, SelfPlay]


def section(settings: Settings) -> Section:
    game = Lux(settings.rules)
    runs = {
        level: game.selfplay(name, name, _games(settings, games), **settings.fresh())
        for level, (name, games) in LEVELS.items()
    }
    writers: Writers = {
        "Is the game fair?": lambda *_: _fairness(game, runs, settings),
        "What did your changes do?": against,
        "How do games end?": lambda *_: _endings(runs),
        "How much does skill count?": _skill,
    }
    assumptions = [
        "Chess in which two dice say whether pieces move from Light or Shadow squares.",
        "Every figure is simulated. Beginners move at random, greedy players take the most that "
        "they can, middling players look one turn ahead and strong ones two.",
    ]
    return written("Lux et Umbra", game, settings, assumptions, writers)


def _games(settings: Settings, games: int) -> int:
    return games // (QUICK_SHARE if settings.quick else 1)


def _share(won: Estimate) -> str:
    return f"{won.value:.1%} ({won.low:.1%} to {won.high:.1%})"


def _fairness(game: Lux, runs: Runs, settings: Settings) -> Topic:
    *_, strong = runs.values()
    white, black = (round(wins * strong.games) for wins in (strong.white_wins, strong.black_wins))
    won = Estimate.of_share(white, white + black)
    favoured = "White" if won.low > 0.5 else "Black" if won.high < 0.5 else ""
    changed = {
        words: {level: _again(game.set(change), runs[level], settings) for level in TRIED_BY}
        for words, change in ({} if settings.rules else CHANGES).items()
    }
    cut_off = f" {strong.unfinished:.1%} are cut off." if strong.unfinished > 0 else ""
    finding = Finding(
        f"{favoured} has an edge." if favoured else "Neither side has a clear edge.",
        f"White wins {_share(strong._estimate)} of simulated games between strong players."
        + cut_off,
        _cure(runs, changed) if favoured else "",
        leads=True,
    )
    by_skill = [[level, _share(run._estimate)] for level, run in runs.items()]
    grids = [Grid("As the rules stand", ["Both sides are", "White wins"], by_skill)]
    tables = {"skill": _table(runs.values())}
    if changed:
        rows = [
            [words, *(_share(r._estimate) for r in some.values())]
            for words, some in changed.items()
        ]
        grids.append(Grid("White's wins under a change", ["Change", *TRIED_BY], rows))
        tables["switches"] = _table(run for some in changed.values() for run in some.values())
    method = [
        f"The players are {listed([run.white for run in runs.values()])}. None is perfect, so the "
        "edge depends on the openings that they like. Their evaluation was fitted to the standard "
        "rules."
    ]
    return Topic([finding], grids, {}, method, tables)


def _again(game: Lux, usual: SelfPlay, settings: Settings) -> SelfPlay:
    return game.selfplay(usual.white, usual.black, usual.games // 2, **settings.fresh())


def _table(runs: Iterable[SelfPlay]) -> Any:
    first, *others = runs
    return Balance(first.rules, (first, *others), first.seed)._tables()["balance"]


def _cure(usual: Runs, changed: dict[str, Runs]) -> str:
    """A change that evens the game for some players may skew it for others."""
    for words, runs in changed.items():
        gains = [
            (abs(usual[level].white_wins - 0.5) - abs(run.white_wins - 0.5)) / run._estimate.margin
            for level, run in runs.items()
        ]
        if max(gains) > 2 and min(gains) > -1:
            return f"{words}."
    tried = ", since no change that was tried is fair at every skill" if changed else ""
    return f"Play games in pairs, with the colours swapped{tried}."


def _endings(runs: Runs) -> Topic | None:
    beginners, *_, strong = runs.values()
    if strong.unfinished == 1:
        return None
    stuck = beginners.endings["no move"]
    finding = Finding(
        "Beginners often lose by getting stuck."
        if stuck >= OFTEN
        else "Few games end with a player stuck.",
        f"Strong players finish in {number(strong.turns, 0)} turns. Beginners take "
        f"{number(beginners.turns, 0)}, and {stuck:.0%} of their games end because someone "
        "cannot move.",
        "Teach them to keep a piece free on each colour." if stuck >= OFTEN else "",
        leads=True,
    )
    grid = Grid(
        "By skill",
        ["Both sides are", "Turns", "King captured", "Bare king", "No move"],
        [
            [level, number(run.turns, 0)]
            + [f"{run.endings[end]:.0%}" for end in ("king captured", "bare king", "no move")]
            for level, run in runs.items()
        ],
    )
    return Topic([finding], [grid])


def _skill(game: Lux, settings: Settings) -> Topic | None:
    games, wins = _games(settings, 1000), {}
    *weaker, (_, (strong, _)) = LEVELS.items()
    for level, (name, _) in weaker[1:]:
        result = game.tournament([strong, name], games=games, **settings.fresh())
        wins[level] = result._standings.pair(0, 1)
    greedy, middling = wins.values()
    if math.isnan(greedy.value + middling.value):  # no game was finished
        return None
    finding = Finding(
        "Skill beats the dice." if greedy.low > 0.75 else "The dice often beat skill.",
        f"A strong player wins {greedy.value:.0%} of games against a greedy one, and "
        f"{middling.value:.0%} against a middling one.",
        "Match players by skill." if greedy.low > 0.75 else "",
    )
    rows = [{"rival": LEVELS[level][0]} | won.row("wins") for level, won in wins.items()]
    method = [f"From {games:,} games against each, with the colours swapped for half."]
    return Topic([finding], method=method, tables={"tournament": rows})
