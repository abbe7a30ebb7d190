"""The report's section on Lux et Umbra."""

import dataclasses
from collections.abc import Iterator

from ..core.view import number
from ..lux.balance import Balance
from ..lux.game import Lux
from ..lux.selfplay import SelfPlay
from .section import Part, Section, Settings, Topic, listed

# Each level of skill, with its games in the full report.
LEVELS = {"random": 400_000, "greedy": 100_000, "search:depth=1": 10_000, "search": 3000}
QUICK_SHARE = 20


def section(settings: Settings) -> Section:
    game, seeds = Lux(), settings.seeds()
    runs = [
        game.selfplay(
            name, name, _games(settings, games), seed=next(seeds), workers=settings.workers
        )
        for name, games in LEVELS.items()
    ]
    parts = [
        _fairness(runs),
        _endings(runs[0], runs[-1]),
        _skill(game, settings, seeds),
        _switches(game, settings, seeds),
        _pieces(game, settings, seeds),
    ]
    return Section.of("lux", "Lux et Umbra", parts)


def _games(settings: Settings, games: int) -> int:
    return games // (QUICK_SHARE if settings.quick else 1)


def _white(run: SelfPlay) -> str:
    return f"{run.white_wins:.1%} ({run.interval[0]:.1%} to {run.interval[1]:.1%})"


def _fairness(runs: list[SelfPlay]) -> Part:
    *weaker, strong = runs
    low, high = strong.interval
    verdict = "an edge" if low > 0.5 else "a handicap" if high < 0.5 else "no clear edge"
    text = (
        "Each player meets itself. Strong play is the engine's default search, not perfect play, "
        "and the edge depends on the openings that it likes."
    )
    table = Balance(strong.rules, tuple(runs), runs[0].seed)
    others = listed([f"{_white(run)} with {run.white}" for run in weaker])
    finding = (
        f"Under strong play White has {verdict}, and wins {_white(strong)} of {strong.games:,} "
        f"simulated games. White wins {others}."
    )
    return Topic.of("Is the game fair?", "skill", text, table), [finding]


def _endings(random: SelfPlay, strong: SelfPlay) -> Part:
    rolls = sorted(strong.first_turns, key=lambda row: row["white_wins"])
    findings = [
        f"Strong games last {number(strong.turns, 1)} turns, and {strong.endings['no move']:.1%} "
        f"end for want of a move. Random games last {number(random.turns, 1)}, and "
        f"{random.endings['no move']:.1%} end so.",
        f"Under strong play White's best first roll is {rolls[-1]['roll']}, which wins "
        f"{rolls[-1]['white_wins']:.1%} ({rolls[-1]['low']:.1%} to {rolls[-1]['high']:.1%}). The "
        f"worst is {rolls[0]['roll']}, which wins {rolls[0]['white_wins']:.1%} "
        f"({rolls[0]['low']:.1%} to {rolls[0]['high']:.1%}).",
    ]
    return Topic.of("How strong games go", "strong", "", strong, "lengths"), findings


def _skill(game: Lux, settings: Settings, seeds: Iterator[int]) -> Part:
    games = _games(settings, 1000)
    result = game.tournament(games=games, seed=next(seeds), workers=settings.workers)
    places = result.entrants.index("search"), result.entrants.index("greedy")
    won = result._standings.pair(*places)
    finding = (
        f"The search beats a greedy player in {won.value:.1%} of games ({won.low:.1%} to "
        f"{won.high:.1%}), and stands {number(result.elo['search'] - result.elo['random'], 0)} "
        "Elo points above random play."
    )
    return Topic.of("How much skill counts", "tournament", "", result, "ranking"), [finding]


def _switches(game: Lux, settings: Settings, seeds: Iterator[int]) -> Part:
    found = [
        game.balance(
            name, games=_games(settings, games // 2), seed=next(seeds), workers=settings.workers
        )
        for name, games in list(LEVELS.items())[:-1]
    ]
    by_rules = zip(*(each.runs for each in found), strict=True)
    table = dataclasses.replace(found[0], runs=tuple(run for runs in by_rules for run in runs))
    usual, *changed = found[-1].runs
    told = listed([f"{_white(run)} with {run.rules.label}" for run in changed])
    text = "White's king begins on Shadow and Black's on Light, so uneven dice are unfair."
    finding = f"Where both play {usual.white}, White wins {_white(usual)} as written, {told}."
    return Topic.of("The designer's switches", "switches", text, table, "balance"), [finding]


def _pieces(game: Lux, settings: Settings, seeds: Iterator[int]) -> Part:
    found = game.calibrate(games=_games(settings, 1000), seed=next(seeds), workers=settings.workers)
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
    return Topic.of("What the pieces are worth", "evaluation", "", found, "calibration"), [finding]
