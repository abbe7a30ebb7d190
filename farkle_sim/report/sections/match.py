"""The report's section on matches, relics and crafted dice."""

import functools
from typing import Any

from farkle_sim.core.output.view import Grid
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.text import counted, listed, number, percent
from farkle_sim.games.farkle.rules.catalog import CREDIT
from farkle_sim.games.farkle.rules.schema import TAVERN
from farkle_sim.games.loadouts.game import Loadouts
from farkle_sim.games.loadouts.relics import value_relics
from farkle_sim.games.match.game import Match
from farkle_sim.games.match.results.solution import MatchSolution

from ..section import Section, Settings, Topic, Writers, against, written

QUICK_TARGET = 1500


def section(settings: Settings) -> Section:
    given = Match(settings.rules or TAVERN)
    too_long = settings.quick and given.rules.match.target > QUICK_TARGET
    limits = {"match.target": min(given.rules.match.target, QUICK_TARGET)} if settings.quick else {}
    match = given.set(limits) if too_long else given
    assumptions = [f"Two players race under {match._solver.lineup}. Both play to win, unless told."]
    if too_long:
        assumptions.append(f"The target is cut from {given.rules.match.target:,}, to be quick.")
    writers: Writers = {
        "What changed": functools.partial(against, limits=limits),
        "Going first, and when to bank": _going_first,
        "What each relic is worth": _relics,
        "What each die is worth": _dice,
        "What each badge is worth": _badges,
        "Playing to win": _strategies,
    }
    return written("Matches, relics and crafted dice", match, settings, assumptions, writers)


def _relics(match: Match, settings: Settings) -> Topic | None:
    """Those that a user's file holds, or in the usual report the shipped ones."""
    if settings.rules and not match.rules.relics:
        return None
    pairs, games = settings.size((3, 5000), (6, 50_000))
    relics, bare = match.rules.relics or "own", match.rules.set({"relics": []})
    values = value_relics(relics, bare, pairs=pairs, games=games, **settings.fresh())
    best = [f"{row.name} ({100 * row.win_gain:+.1f})" for row in values.rows[:3]]
    findings = [
        f"Of {counted(len(values.rows), 'relic')}, the most percentage points of wins in a match "
        f"to {bare.match.target:,} come from {listed(best)}. The first equals a head start of "
        f"{number(values.rows[0].head_start, 0)}."
    ]
    if len(values.pairs) > 1:
        by_synergy = sorted(values.pairs, key=lambda pair: pair.synergy)
        most, least = (
            f"{listed(pair.names)} ({100 * pair.synergy:+.1f}, {pair.method})"
            for pair in (by_synergy[-1], by_synergy[0])
        )
        findings.append(f"Among the best relics, {most} help each other most, and {least} least.")
    return Topic.of(findings, "relics", "", values, "relics", "pairs")


def _badges(match: Match, settings: Settings) -> Topic | None:
    if settings.rules or settings.quick:
        return None
    values = value_relics("kcd2", match.rules, pairs=0, games=50_000, **settings.fresh())
    best = {row.relic.tier: row for row in reversed(values.rows)}
    told = [
        f"{row.name} ({100 * row.win_gain:+.1f})"
        for _, row in sorted(best.items(), key=lambda pair: -pair[1].win_gain)
    ]
    finding = f"The best badges of their tiers are {listed(told)}."
    return Topic.of([finding], "badges", CREDIT, values, "relics")


def _dice(match: Match, settings: Settings) -> Topic | None:
    if settings.rules:
        return None
    loadouts = Loadouts(match.rules)
    ranking = loadouts.dice()
    one = max(ranking.rows, key=lambda row: row.gain_of_one)
    worst = min(ranking.rows, key=lambda row: row.gain_of_one)
    bag = [row.name for row in sorted(ranking.rows, key=lambda row: -row.gain_of_one)]
    owned = bag[: 8 if settings.quick else 15]
    rival = None if settings.quick else "ordinary:6"
    best = loadouts.best(owned, top=3, rival=rival, workers=settings.workers)
    text = (
        f"A turn counts for at most {loadouts.cap:,} points. The loadouts are the best of all "
        f"{best.choices:,} that can be made from one each of the {len(owned)} dice that gain most. "
        f"All figures are exact. {CREDIT}"
    )
    findings = [
        f"One {one.name} adds {number(one.gain_of_one, 0)} points a turn to the "
        f"{number(ranking.ordinary, 0)} of ordinary dice, and one {worst.name} changes them by "
        f"{number(worst.gain_of_one, 0)}. The best set of identical dice, "
        f"{ranking.rows[0].name}, makes {number(ranking.rows[0].expected, 0)}.",
        f"With one each of the best {len(owned)} dice, bring {best.rows[0]}: "
        f"{number(best.expected, 0)} points a turn.",
    ]
    grids = [*best._view().grids, *ranking._view().grids]
    plots = {"one-die": ("The gain from one of each die", ranking._plots()["one-die"])}
    return Topic(findings, text, grids, plots, ranking._tables() | best._tables())


def _going_first(match: Match, settings: Settings) -> Topic:
    games, rows = settings.size(10_000, 100_000), list[dict[str, Any]]()
    others = [] if settings.quick or settings.rules else Match.presets()
    solution = match.solve(games=games, **settings.fresh())
    for each in [match, *(Match(name) for name in others if name != TAVERN)]:
        found = (
            solution if each is match else each.solve(games=games, **settings.fresh())
        ).to_dict()
        row = {"rules": str(each._solver.lineup), "first_player": found["first_player"]}
        rows.append(row | {key: found.get(key) for key in ("method", "stderr", "fair_head_start")})
    grid = Grid(
        "Two players, with best play",
        ["Rules", "Method", "First player wins", "Fair head start"],
        [
            [
                row["rules"],
                row["method"] if row["stderr"] is None else "strong play, simulated",
                percent(row["first_player"])
                + (f" ± {100 * Z95 * row['stderr']:.2f}" if row["stderr"] else ""),
                "" if row["fair_head_start"] is None else f"{row['fair_head_start']:,}",
            ]
            for row in rows
        ],
        labels=2,
    )
    distribution = Match(match.rules, 4).simulate(games=games, **settings.fresh())
    start, exact = rows[0]["fair_head_start"], isinstance(solution, MatchSolution)
    evens = f", and a head start of {start:,} for the second evens it" if start else ""
    finding = (
        f"Under {rows[0]['rules']} the first of two players wins {solution.first_player:.1%}"
        f"{'' if exact else ' (simulated)'}{evens}. Of four strong players the first wins "
        f"{distribution.wins[0]:.1%} and the last {distribution.wins[-1]:.1%} (simulated)."
    )
    drawn = solution._plots() if exact else {}
    pictures = {
        "bank-map": ("When to bank with three dice, by both totals", "bank-map-3"),
        "win-chance": ("The chance of winning, by both totals", "win-chance"),
    }
    return Topic(
        [finding],
        "The fair head start is the second player's. A player who trails banks later, and one "
        "whose rival is about to win rolls for the target.",
        [grid],
        {file: (alt, drawn[name]) for file, (alt, name) in pictures.items() if name in drawn},
        {"first-player": rows} | (solution._tables() if exact else {}),
    )


def _strategies(match: Match, settings: Settings) -> Topic | None:
    if match._solver.why_not_exact:
        return None
    result = match.tournament(games=settings.size(10_000, 100_000), **settings.fresh())
    findings = []
    for name, words in {
        "points": "plays each turn for points",
        "bank-at-300": "banks at 300",
    }.items():
        first, second = (
            match.evaluate(pair).wins for pair in (["optimal", name], [name, "optimal"])
        )
        findings.append(f"{(first[0] + second[1]) / 2:.1%} against one who {words}")
    text = "Only optimal looks at the totals. The others bank as soon as that wins."
    finding = f"Over both seats, a player who plays to win takes {listed(findings)}."
    return Topic.of([finding], "tournament", text, result, "pairs")
