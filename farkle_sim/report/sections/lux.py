"""The report's section on Lux et Umbra."""

import dataclasses
import itertools
import math

from farkle_sim.core.stats.estimate import Estimate
from farkle_sim.core.text import listed, number
from farkle_sim.games.lux.game import Lux
from farkle_sim.games.lux.results.balance import Balance
from farkle_sim.games.lux.results.selfplay import SelfPlay

from ..section import Section, Settings, Topic, Writers, against, written

# Each level of skill, with its games in the full report.
LEVELS = {"random": 400_000, "greedy": 100_000, "search:depth=1": 10_000, "search": 3000}
QUICK_SHARE = 25


def section(settings: Settings) -> Section:
    game = Lux(settings.rules)
    runs = [
        game.selfplay(name, name, _games(settings, games), **settings.fresh())
        for name, games in LEVELS.items()
    ]
    writers: Writers = {
        "Is the game fair?": lambda *_: _fairness(runs),
        "What changed": against,
        "How strong games go": lambda *_: _endings(runs[0], runs[-1]),
        "How much skill counts": _skill,
        "The designer's switches": _switches,
        "What the pieces are worth": _pieces,
    }
    assumptions = [
        "Every figure is simulated. Strong play is the engine's default search, not perfect play.",
        "The engine's evaluation was fitted to games under the standard rules.",
    ]
    return written("Lux et Umbra", game, settings, assumptions, writers)


def _games(settings: Settings, games: int) -> int:
    return games // (QUICK_SHARE if settings.quick else 1)


def _white(run: SelfPlay) -> str:
    return f"{run.white_wins:.1%} ({run.interval[0]:.1%} to {run.interval[1]:.1%})"


def _fairness(runs: list[SelfPlay]) -> Topic:
    *weaker, strong = runs
    white, black = (round(wins * strong.games) for wins in (strong.white_wins, strong.black_wins))
    won = Estimate.of_share(white, white + black)
    verdict = "an edge" if won.low > 0.5 else "a handicap" if won.high < 0.5 else "no clear edge"
    unfinished = (
        f" Of the strong games, {strong.unfinished:.1%} are cut off."
        if strong.unfinished > 0
        else ""
    )
    text = "Each player meets itself. The edge depends on the openings that the engine likes."
    table = Balance(strong.rules, tuple(runs), runs[0].seed)
    others = listed([f"{_white(run)} with {run.white}" for run in weaker])
    finding = (
        f"Under strong play White has {verdict}, and wins {_white(strong)} of {strong.games:,} "
        f"simulated games. White wins {others}.{unfinished}"
    )
    return Topic.of([finding], "skill", text, table)


def _endings(random: SelfPlay, strong: SelfPlay) -> Topic:
    rolls = sorted(
        (row for row in strong.first_turns if row["games"]), key=lambda row: row["white_wins"]
    )
    findings = [
        f"Strong games last {number(strong.turns, 1)} turns, and {strong.endings['no move']:.1%} "
        f"end for want of a move. Random games last {number(random.turns, 1)}, and "
        f"{random.endings['no move']:.1%} end so.",
        f"Under strong play the best first roll for White is {rolls[-1]['roll']}, with wins in "
        f"{rolls[-1]['white_wins']:.1%} ({rolls[-1]['low']:.1%} to {rolls[-1]['high']:.1%}). The "
        f"worst is {rolls[0]['roll']}, with {rolls[0]['white_wins']:.1%} "
        f"({rolls[0]['low']:.1%} to {rolls[0]['high']:.1%}).",
    ]
    known = not math.isnan(strong.turns + random.turns), rolls[0] is not rolls[-1]
    return Topic.of(list(itertools.compress(findings, known)), "strong", "", strong, "lengths")


def _skill(game: Lux, settings: Settings) -> Topic:
    games = _games(settings, 1000)
    result = game.tournament(games=games, **settings.fresh())
    places = result.entrants.index("search"), result.entrants.index("greedy")
    won = result._standings.pair(*places)
    gap = result.elo["search"] - result.elo["random"]
    finding = (
        f"The search beats a greedy player in {won.value:.1%} of games ({won.low:.1%} to "
        f"{won.high:.1%}), and stands {number(gap, 0)} "
        "Elo points above random play."
    )
    findings = [] if math.isnan(won.value + gap) else [finding]  # no game was finished
    return Topic.of(findings, "tournament", "", result, "ranking")


def _switches(game: Lux, settings: Settings) -> Topic | None:
    if settings.rules:
        return None
    found = [
        game.balance(name, games=_games(settings, games // 2), **settings.fresh())
        for name, games in list(LEVELS.items())[:-1]
    ]
    by_rules = zip(*(each.runs for each in found), strict=True)
    table = dataclasses.replace(found[0], runs=tuple(run for runs in by_rules for run in runs))
    usual, *changed = found[-1].runs
    told = listed([f"{_white(run)} with {run.rules.label}" for run in changed])
    text = "White's king begins on Shadow and Black's on Light, so uneven dice are unfair."
    finding = f"Where both play {usual.white}, White wins {_white(usual)} as written, {told}."
    return Topic.of([finding], "switches", text, table, "balance")


def _pieces(game: Lux, settings: Settings) -> Topic:
    found = game.calibrate(games=_games(settings, 1000), **settings.fresh())
    worths = listed(
        [
            f"a {row['piece']} {row['win']:.0%} ({number(row['pawns'], 0)} pawns)"
            for row in found.pieces[1:]
        ]
    )
    finding = (
        "By the fitted evaluation, an even game with a pawn more is won "
        f"{found.pieces[0]['win']:.0%} of the time; with {worths}. On fresh games its win chances "
        f"are off by {100 * found.error:.1f} percentage points on average."
    )
    known = not math.isnan(found.error + sum(row["win"] for row in found.pieces))
    return Topic.of(([finding] if known else []), "evaluation", "", found, "calibration")
