"""The report's section on matches, relics and crafted dice."""

from collections.abc import Iterator
from typing import Any

from ..core.view import Grid, number, percent
from ..farkle.catalog import CREDIT
from ..farkle.match.game import Match
from ..farkle.match.solution import MatchSolution
from ..farkle.rules import RULE_BOOK, TAVERN, Rules
from ..farkle.valuation.loadouts import Loadouts
from ..farkle.valuation.relics import value_relics
from .section import Part, Section, Settings, Topic, listed

QUICK = {"match.target": 1500}


def section(settings: Settings) -> Section:
    rules, seeds = RULE_BOOK.load(TAVERN).set(QUICK if settings.quick else {}), settings.seeds()
    parts = [
        _relics(rules, settings, seeds),
        *([] if settings.quick else [_badges(rules, settings, seeds)]),
        _dice(rules, settings),
        _going_first(rules, settings, seeds),
        _strategies(rules, settings, seeds),
    ]
    return Section.of("tavern", "Matches, relics and crafted dice", parts)


def _relics(rules: Rules, settings: Settings, seeds: Iterator[int]) -> Part:
    pairs, games = (4, 10_000) if settings.quick else (8, 100_000)
    values = value_relics(
        "own", rules, pairs=pairs, games=games, seed=next(seeds), workers=settings.workers
    )
    best = [f"{row.name} ({100 * row.win_gain:+.1f})" for row in values.rows[:3]]
    by_synergy = sorted(values.pairs, key=lambda pair: pair.synergy)
    most, least = (
        f"{listed(pair.names)} ({100 * pair.synergy:+.1f}, {pair.method})"
        for pair in (by_synergy[-1], by_synergy[0])
    )
    findings = [
        f"Of {len(values.rows)} relics, {listed(best)} add most to the chance of winning a match "
        f"to {rules.match.target:,}, in percentage points. The first equals a head start of "
        f"{number(values.rows[0].head_start, 0)}.",
        f"Among the best {pairs} relics, {most} help each other most, and {least} least.",
    ]
    return Topic.of("What each relic is worth", "relics", "", values, "relics", "pairs"), findings


def _badges(rules: Rules, settings: Settings, seeds: Iterator[int]) -> Part:
    values = value_relics("kcd2", rules, pairs=0, seed=next(seeds), workers=settings.workers)
    best = {row.relic.tier: row for row in reversed(values.rows)}
    told = [
        f"{row.name} ({100 * row.win_gain:+.1f})"
        for _, row in sorted(best.items(), key=lambda pair: -pair[1].win_gain)
    ]
    topic = Topic.of("What each badge is worth", "badges", CREDIT, values, "relics")
    return topic, [f"The best badges of their tiers are {listed(told)}."]


def _dice(rules: Rules, settings: Settings) -> Part:
    loadouts = Loadouts(rules)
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
    topic = Topic(
        "What each die is worth",
        text,
        [*best._view().grids, *ranking._view().grids],
        {"one-die": ("The gain from one of each die", ranking._plots()["one-die"])},
        ranking._tables() | best._tables(),
    )
    findings = [
        f"One {one.name} adds {number(one.gain_of_one, 0)} points a turn to the "
        f"{number(ranking.ordinary, 0)} of ordinary dice, and one {worst.name} changes them by "
        f"{number(worst.gain_of_one, 0)}. The best set of like dice, {ranking.rows[0].name}, makes "
        f"{number(ranking.rows[0].expected, 0)}.",
        f"With one each of the best {len(owned)} dice, bring {best.rows[0]}: "
        f"{number(best.expected, 0)} points a turn.",
    ]
    return topic, findings


def _going_first(rules: Rules, settings: Settings, seeds: Iterator[int]) -> Part:
    games, rows = 10_000 if settings.quick else 100_000, list[dict[str, Any]]()
    for preset in [TAVERN] if settings.quick else RULE_BOOK.presets():
        match = Match(rules if preset == TAVERN else preset)
        found = match.solve(games=games, seed=next(seeds), workers=settings.workers).to_dict()
        row = {"rules": str(match._solver.lineup), "first_player": found["first_player"]}
        rows.append(row | {key: found.get(key) for key in ("method", "stderr", "fair_head_start")})
    grid = Grid(
        "Two players, with best play",
        ["Rules", "Method", "First player wins", "Fair head start"],
        [
            [
                row["rules"],
                row["method"] if row["stderr"] is None else "strong play, simulated",
                percent(row["first_player"])
                + (f" ± {196 * row['stderr']:.2f}" if row["stderr"] else ""),
                "" if row["fair_head_start"] is None else f"{row['fair_head_start']:,}",
            ]
            for row in rows
        ],
        labels=2,
    )
    solution = Match(rules).solve()
    assert isinstance(solution, MatchSolution)
    crowd = Match(rules, 4).simulate(games=games, seed=next(seeds), workers=settings.workers)
    plots = solution._plots()
    topic = Topic(
        "Going first, and when to bank",
        "The fair head start is the second player's. A player who trails banks later, and one "
        "whose rival is about to win rolls for the target.",
        [grid],
        {
            "bank-map": ("When to bank with three dice, by both totals", plots["bank-map-3"]),
            "win-chance": ("The chance of winning, by both totals", plots["win-chance"]),
        },
        {"first-player": rows} | solution._tables(),
    )
    finding = (
        f"Under {solution._lineup} the first of two players wins {solution.first_player:.1%}, and "
        f"a head start of {solution.fair_head_start:,} for the second evens it. Of four strong "
        f"players the first wins {crowd.wins[0]:.1%} and the last {crowd.wins[-1]:.1%} (simulated)."
    )
    return topic, [finding]


def _strategies(rules: Rules, settings: Settings, seeds: Iterator[int]) -> Part:
    match, games = Match(rules), 10_000 if settings.quick else 100_000
    result = match.tournament(games=games, seed=next(seeds), workers=settings.workers)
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
    topic = Topic.of("Playing to win", "tournament", text, result, "pairs")
    return topic, [f"Over both seats, a player who plays to win takes {listed(findings)}."]
