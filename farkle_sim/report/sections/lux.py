"""The report's section on Lux et Umbra."""

import dataclasses
import math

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
    "Fair players": ("search:depth=1", 10_000),
    "Strong players": ("search", 3000),
}
CHANGES: dict[str, dict[str, object]] = {
    "Make the dice show Light a third of the time": {"light": "1/3"},
    "Make the dice show Light two thirds of the time": {"light": "2/3"},
    "Make a first move leave a second": {"must_leave_second": True},
}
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
        "they can, fair players look one turn ahead and strong ones two.",
    ]
    return written("Lux et Umbra", game, settings, assumptions, writers)


def _games(settings: Settings, games: int) -> int:
    return games // (QUICK_SHARE if settings.quick else 1)


def _share(won: Estimate) -> str:
    return f"{won.value:.1%} ({won.low:.1%} to {won.high:.1%})"


def _fairness(game: Lux, runs: Runs, settings: Settings) -> Topic:
    *_, fair, strong = runs.values()
    white, black = (round(wins * strong.games) for wins in (strong.white_wins, strong.black_wins))
    won = Estimate.of_share(white, white + black)
    favoured = "White" if won.low > 0.5 else "Black" if won.high < 0.5 else ""
    changed = {} if settings.rules else _changed(game, fair, settings)
    cut_off = f" {strong.unfinished:.1%} are cut off." if strong.unfinished > 0 else ""
    finding = Finding(
        f"{favoured} has an edge." if favoured else "Neither side has a clear edge.",
        f"White wins {_share(strong._estimate)} of simulated games between strong players.{cut_off}",
        _cure(fair, changed) if favoured else "",
        leads=True,
    )
    cases = {"Both sides are": runs, "Between fair players": changed}
    grids = [
        Grid(title, [heading, "White wins"], [[n, _share(r._estimate)] for n, r in some.items()])
        for title, (heading, some) in zip(
            ("By skill", "By change of rule"), cases.items(), strict=True
        )
        if some
    ]
    levels = Balance(game.rules, tuple(runs.values()), strong.seed)
    tables = {"skill": levels._tables()["balance"]}
    if changed:
        switches = dataclasses.replace(levels, runs=(fair, *changed.values()))
        tables["switches"] = switches._tables()["balance"]
    method = [
        f"The players are {listed([run.white for run in runs.values()])}. None is perfect, so the "
        "edge depends on the openings that they like. Their evaluation was fitted to the standard "
        "rules."
    ]
    return Topic([finding], grids, {}, method, tables)


def _changed(game: Lux, usual: SelfPlay, settings: Settings) -> Runs:
    player, games = usual.white, usual.games // 2
    return {
        words: game.set(change).selfplay(player, player, games, **settings.fresh())
        for words, change in CHANGES.items()
    }


def _cure(usual: SelfPlay, changed: Runs) -> str:
    """The change that comes nearest to even, if it is clearly nearer than the rules are."""

    def gap(run: SelfPlay) -> float:
        return abs(run.white_wins - 0.5)

    words = min(changed, key=lambda words: gap(changed[words]), default="")
    if not words or gap(changed[words]) + changed[words]._estimate.margin >= gap(usual):
        return "Play games in pairs, with the colours swapped."
    return (
        f"{words}: between fair players that takes White from {usual.white_wins:.0%} to "
        f"{changed[words].white_wins:.0%}."
    )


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
        f"{number(beginners.turns, 0)}, and {stuck:.0%} of their games end because someone cannot move.",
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
    greedy, fair = wins.values()
    if math.isnan(greedy.value + fair.value):  # no game was finished
        return None
    finding = Finding(
        "Skill beats the dice." if greedy.low > 0.75 else "The dice often beat skill.",
        f"A strong player wins {greedy.value:.0%} of games against a greedy one, and "
        f"{fair.value:.0%} against a fair one.",
        "Match players by skill." if greedy.low > 0.75 else "",
    )
    rows = [{"rival": LEVELS[level][0]} | won.row("wins") for level, won in wins.items()]
    method = [f"From {games:,} games against each, with the colours swapped for half."]
    return Topic([finding], method=method, tables={"tournament": rows})
