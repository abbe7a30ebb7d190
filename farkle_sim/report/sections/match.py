"""The report's section on matches, relics and crafted dice."""

import functools
import math
import statistics
from collections.abc import Sequence
from typing import Any

from farkle_sim.core.output.view import Grid
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.text import listed, number
from farkle_sim.games.farkle.rules.catalog import CREDIT
from farkle_sim.games.farkle.rules.describe import describe_relic
from farkle_sim.games.farkle.rules.schema import TAVERN
from farkle_sim.games.loadouts.game import Loadouts
from farkle_sim.games.loadouts.relics import value_relics
from farkle_sim.games.loadouts.results.loadouts import DieValue
from farkle_sim.games.loadouts.results.relics import RelicValue, RelicValues
from farkle_sim.games.match.game import Match
from farkle_sim.games.match.results.solution import MatchSolution

from ..section import Finding, Section, Settings, Topic, Writers, against, simulated, written

QUICK_TARGET = 1500
FAIR = 0.01  # a seat that wins within this of an even share
TOO_STRONG, FAR_TOO_STRONG, TOO_WEAK = 0.75, 0.9, 0.52  # how often a relic's owner wins
SHOWN_DICE = 3  # of the best, and of the worst
HABITS = {
    "points": "plays each turn for points",
    "keep-everything": "always keeps the most points",
    "bank-at-300": "also banks at 300",
}


def section(settings: Settings) -> Section:
    given = Match(settings.rules or TAVERN)
    too_long = settings.quick and given.rules.match.target > QUICK_TARGET
    limits = {"match.target": min(given.rules.match.target, QUICK_TARGET)} if settings.quick else {}
    match = given.set(limits) if too_long else given
    assumptions = [
        f"Two players race to {match.rules.match.target:,} under the rules {match.rules.label}, "
        "and both play to win."
    ]
    if too_long:
        assumptions.append(f"The target is cut from {given.rules.match.target:,}, to be quick.")
    writers: Writers = {
        "What did your changes do?": functools.partial(against, limits=limits),
        "Does going first matter?": _going_first,
        "Which relics are out of line?": _relics,
        "Which dice are out of line?": _dice,
        "Are the badges' tiers in order?": _badges,
        "How much does skill count?": _skill,
    }
    return written("Matches, relics and dice", match, settings, assumptions, writers)


def _going_first(match: Match, settings: Settings) -> Topic:
    games = settings.size(10_000, 100_000)
    others = [] if settings.quick or settings.rules else Match.presets()
    rows = [
        _first_player(each, games, settings)
        for each in [match, *(Match(name) for name in others if name != TAVERN)]
    ]
    grid = Grid(
        "Under each set of rules",
        ["Rules", "First player wins", "Fair head start"],
        [
            [
                row["rules"],
                _share(row["first_player"], row["stderr"] or 0),
                "" if row["fair_head_start"] is None else f"{row['fair_head_start']:,}",
            ]
            for row in rows
        ],
    )
    four = Match(match.rules, 4).simulate(games=games, **settings.fresh())
    wins, start, error = (rows[0][key] for key in ("first_player", "fair_head_start", "stderr"))
    if abs(wins - 0.5) <= FAIR + Z95 * (error or 0):
        claim, advice = "The seats are even.", "No head start is needed."
    else:
        claim = f"Going {'first' if wins > 0.5 else 'second'} is an edge."
        advice = (
            f"Give the second player a head start of {start:,}."
            if start
            else "Let the players take turns to go first."
        )
    findings = [
        Finding(
            claim,
            f"The first player wins {wins:.1%} of matches{' (simulated)' if error else ''}.",
            advice,
            leads=True,
        ),
        Finding(
            f"Of four players, the first wins {four.wins[0]:.0%} and the last {four.wins[-1]:.0%}.",
            "That is simulated, with strong play.",
            "Rotate the seats." if abs(four.wins[0] - four.wins[-1]) > 2 * FAIR else "",
        ),
    ]
    method = [f"A figure with ± is simulated, with strong play, in {games:,} matches."]
    return Topic(findings, [grid] if others else [], {}, method, {"first-player": rows})


def _first_player(match: Match, games: int, settings: Settings) -> dict[str, Any]:
    found = match.solve(games=games, **settings.fresh()).to_dict()
    keys = "first_player", "method", "stderr", "fair_head_start"
    return {"rules": str(match._solver.lineup)} | {key: found.get(key) for key in keys}


def _share(wins: float, stderr: float) -> str:
    margin = f" ± {100 * Z95 * stderr:.1f}" if stderr > 0 else ""
    return "unknown" if math.isnan(wins) else f"{wins:.1%}{margin}"


def _owner_wins(row: RelicValue) -> float:
    """With no relic on either side, the two seats together are even."""
    return 0.5 + row.win_gain


def _named(row: RelicValue) -> str:
    return f"{row.name} ({describe_relic(row.relic)})"


def _how_relics_are_valued(values: RelicValues) -> list[str]:
    sampled = f" Figures with ±: {simulated(values.games, 'matches', values.seed).lower()}"
    told = "Against a rival with no relic, over both seats."
    return [told + (sampled if values.method == "simulated" else ""), *values._notes()]


def _relics(match: Match, settings: Settings) -> Topic | None:
    """Those that a user's file holds, or in the usual report the shipped ones."""
    if settings.rules and not match.rules.relics:
        return None
    relics, bare = match.rules.relics or "own", match.rules.set({"relics": []})
    values = value_relics(
        relics, bare, pairs=0, games=settings.size(5000, 50_000), **settings.fresh()
    )
    known = [row for row in values.rows if not math.isnan(row.win_gain)]
    grid = Grid(
        "Each relic, against a rival who has none",
        ["Relic", "Owner wins", "Equal head start"],
        [
            [_named(row), _share(_owner_wins(row), row.stderr), number(row.head_start, 0)]
            for row in values.rows
        ],
    )
    findings = [_strongest(known), *_weakest(known)] if known else []
    return Topic(findings, [grid], {}, _how_relics_are_valued(values), values._tables())


def _strongest(rows: Sequence[RelicValue]) -> Finding:
    best, wins = rows[0], _owner_wins(rows[0])
    how = " (simulated)" if best.method == "simulated" else ""
    evidence = f"Its owner wins {wins:.0%} of matches{how}"
    if len(rows) > 2:
        evidence += (
            f", against {statistics.median(map(_owner_wins, rows)):.0%} for a middling relic"
        )
    if wins < TOO_STRONG:
        claim = f"No relic is too strong. The best is {_named(best)}."
        return Finding(claim, f"{evidence}.", "None needs weakening.", leads=True)
    claim = f"{_named(best)} is {'far ' if wins >= FAR_TOO_STRONG else ''}too strong."
    return Finding(claim, f"{evidence}.", "Limit its uses, or remove it.", leads=True)


def _weakest(rows: Sequence[RelicValue]) -> list[Finding]:
    """A relic for another game, or against a rival's relics, cannot show its worth here."""
    weak = [
        row
        for row in rows
        if _owner_wins(row) + Z95 * row.stderr < TOO_WEAK
        and not any(e.meaning.banks or e.meaning.switches_off for e in row.relic.effects)
    ]
    if not weak:
        return []
    them = "them" if weak[1:] else "it"
    return [
        Finding(
            f"{listed([_named(row) for row in weak[-3:]])} {'are' if weak[1:] else 'is'} too weak.",
            f"An owner wins under {TOO_WEAK:.0%} of matches.",
            f"Strengthen {them}, or give {them} away.",
        )
    ]


def _dice(match: Match, settings: Settings) -> Topic | None:
    if settings.rules:
        return None
    loadouts = Loadouts(match.rules)
    ranking = loadouts.dice()
    ranked = sorted(ranking.rows, key=lambda row: -row.gain_of_one)
    top, harmful = ranking.rows[0], [row for row in ranked if row.gain_of_one < -0.5]
    findings = [
        Finding(
            "Copies of one die swamp the game.",
            f"Six of the {top.name} ({_leaning(top)}) bank {number(top.expected, 0)} points a turn, "
            f"against {number(ranking.ordinary, 0)} for ordinary dice.",
            "Allow only one of each.",
            leads=True,
        ),
        Finding(
            f"{len(harmful)} of the {len(ranked)} dice are worse than an ordinary one.",
            f"The worst, {ranked[-1].name}, costs {number(-ranked[-1].gain_of_one, 0)} points a turn.",
            "Do not price those as upgrades.",
        ),
    ]
    grid = Grid(
        "The best and worst dice, in points a turn",
        ["Die", "One adds", "Six bank"],
        [
            [f"{row.name} ({_leaning(row)})", f"{row.gain_of_one:+,.0f}", number(row.expected, 0)]
            for row in (*ranked[:SHOWN_DICE], *ranked[-SHOWN_DICE:])
        ],
    )
    method = [f"Exact. A turn counts for at most {loadouts.cap:,} points. {CREDIT}"]
    return Topic(findings, [grid], {}, method, ranking._tables())


def _leaning(row: DieValue) -> str:
    """Such as `shows 1 in 67% of rolls`."""
    weights = row.die.weights
    faces = [face for face, weight in enumerate(weights, 1) if weight == max(weights)]
    names = ["a joker" if face == row.die.joker else str(face) for face in faces]
    return f"shows {' or '.join(names)} in {len(faces) * max(weights) / sum(weights):.0%} of rolls"


def _badges(match: Match, settings: Settings) -> Topic | None:
    if settings.rules or settings.quick:
        return None
    values = value_relics("kcd2", match.rules, pairs=0, games=50_000, **settings.fresh())
    tiers: dict[str, list[RelicValue]] = {}
    for row in values.rows:
        if row.relic.tier and not any(e.meaning.switches_off for e in row.relic.effects):
            tiers.setdefault(row.relic.tier, []).append(row)
    by_median = sorted(tiers, key=lambda t: -statistics.median(map(_owner_wins, tiers[t])))
    top, upstart = by_median[0], tiers[by_median[-1]][0]
    beaten = sum(row.win_gain < upstart.win_gain for row in tiers[top])
    finding = Finding(
        "A badge's tier does not tell its strength." if beaten else "The tiers are in order.",
        f"{_named(upstart)} beats {beaten} of the {len(tiers[top])} {top} badges.",
        "Set tiers by how often the owner wins." if beaten else "",
    )
    grid = Grid(
        "The best and worst badge of each tier",
        ["Badge", "Owner wins"],
        [
            [_named(row), _share(_owner_wins(row), row.stderr)]
            for tier in by_median
            for row in (tiers[tier][0], tiers[tier][-1])
        ],
    )
    method = [
        _how_relics_are_valued(values)[0],
        "The badges are from the same sources as the dice.",
    ]
    return Topic([finding], [grid], {}, method, {"badges": values._tables()["relics"]})


def _skill(match: Match, settings: Settings) -> Topic | None:
    if match._solver.why_not_exact:
        return None
    wins = {}
    for name in HABITS:
        first, second = (
            match.evaluate(pair).wins for pair in (["optimal", name], [name, "optimal"])
        )
        wins[name] = (first[0] + second[1]) / 2
    finding = Finding(
        f"Best play beats a casual player in {wins['bank-at-300']:.0%} of matches.",
        f"Against one who ignores the totals but otherwise plays perfectly, it wins {wins['points']:.0%}.",
        "For an easy, a middling and a hard opponent, use the habits in the table.",
    )
    grid = Grid(
        "Best play against each habit",
        ["The rival", "Best play wins"],
        [[words, f"{wins[name]:.1%}"] for name, words in HABITS.items()],
    )
    solution = match.solve(workers=settings.workers)
    drawn = solution._plots() if isinstance(solution, MatchSolution) else {}
    alt = "When to bank with three dice, by both totals"
    return Topic(
        [finding],
        [grid],
        {"bank-map": (alt, drawn["bank-map-3"])} if "bank-map-3" in drawn else {},
        [f"Exact, over both seats. The strategies are {listed(list(HABITS))}."],
        {"habits": {"rival": list(wins), "best_play_wins": list(wins.values())}},
    )
