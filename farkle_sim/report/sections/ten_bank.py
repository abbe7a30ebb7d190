"""The report's section on the ten-bank game."""

import contextlib
import functools
from typing import Any

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Grid
from farkle_sim.core.plots.histogram import histogram
from farkle_sim.core.text import listed, number, plus_minus
from farkle_sim.games.farkle.rules.shop import MAX_TURNS
from farkle_sim.games.ten_bank.exact.optimal import NO_LIMIT, reaches_hot_dice
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.base import limits
from farkle_sim.games.ten_bank.results.perks import STRATEGIES, PerkValue
from farkle_sim.games.ten_bank.results.plots import limit_plot
from farkle_sim.games.ten_bank.tables.shared_turns import dice_mdp
from farkle_sim.lab.audit import audit
from farkle_sim.lab.audits.perks import fitted

from ..section import Section, Settings, Topic, Writers, against, written

QUICK = {"shop.turn_limit": 8, "shop.banks": 4, "shop.max_extra_dice": 1}
QUICK_SECONDS, FULL_SECONDS = 3, 30  # of CPU time for one solve; a section makes dozens

SWITCHES = {
    "dice_expire": "extra dice last only one turn",
    "insured_must_roll": "an insured farkle must be rolled again",
    "farkle_costs_bank": "a farkle spends a bank",
    "hot_dice_returns_six": "hot dice bring back only six dice",
}


def section(settings: Settings) -> Section:
    given = ShopGame(settings.rules)
    game = _smaller(given, settings)
    assumptions = [f"A game has {limits(game.rules)}. A turn limit is what gives it a best score."]
    cut = settings.quick or game.rules != given.rules
    if game.rules != given.rules:
        assumptions.append(f"That is cut down from {limits(given.rules)}, to be solved quickly.")
    writers: Writers = {
        "What a game is worth": _scores,
        "What changed": functools.partial(against, limits=_limits(game) if cut else None),
        "Which perks are real choices": _audit,
        "What each perk is worth": _perks,
        "The score has no bound without a turn limit": _no_best_score,
        "More extra dice": _caps,
        "Other readings of the rules": _switches,
        "How to play": _how_to_play,
    }
    return written("The ten-bank game", game, settings, assumptions, writers)


def _limits(game: ShopGame) -> dict[str, Any]:
    return {key: getattr(game.rules.shop, key.removeprefix("shop.")) for key in QUICK}


def _smaller(game: ShopGame, settings: Settings) -> ShopGame:
    """One that cannot be sized is left as it is, and each topic says why."""
    now = _limits(game) if settings.quick else {}
    cuts = {key: QUICK[key] for key, value in now.items() if value == "none" or value > QUICK[key]}
    with contextlib.suppress(InputError):
        game = ShopGame(fitted(game.rules.set(cuts), settings.size(QUICK_SECONDS, FULL_SECONDS)))
    return game


def _best(game: ShopGame, settings: Settings) -> float:
    solved = game.solve(workers=settings.workers)
    if solved.expected is None:
        raise InputError(f"the score has no bound: {solved.reason}")
    return solved.expected


def _points(value: float | None) -> str:
    return "unbounded" if value is None else number(value, 0)


def _scores(game: ShopGame, settings: Settings) -> Topic:
    games, expected = settings.size(20_000, 500_000), _best(game, settings)
    runs = [game.simulate(s, games, **settings.fresh()) for s in STRATEGIES]
    best, casual = runs
    rows = [
        {"strategy": run.strategy, "exact": run.exact, "simulated": run.mean, "stderr": run.stderr}
        | {f"p{share}": run.distribution.quantile(share / 100) for share in (5, 50, 95)}
        | {"games": run.games, "seed": run.seed}
        for run in runs
    ]
    grid = Grid(
        f"Final totals ({limits(game.rules)})",
        ["Play", "Exact", "Simulated", "5% below", "Median", "5% above"],
        [
            [run.strategy, _points(run.exact), plus_minus(run.mean, run._estimate.margin, 0)]
            + [f"{run.distribution.quantile(share):,}" for share in (0.05, 0.5, 0.95)]
            for run in runs
        ],
    )
    title = f"Final totals of best play ({limits(game.rules)})"
    finding = (
        f"Best play ({limits(game.rules)}) ends with {_points(expected)} points on average. "
        f"Casual play ends with {_points(casual.exact)}."
    )
    return Topic(
        [finding],
        "Best play chooses keeps, banks and purchases together. Casual play keeps the most points, "
        "banks at 500 unless it has six dice or more, and holds one of each perk when it can.",
        [grid],
        {"final-scores": (title, lambda ax: histogram(ax, None, best.distribution, title=title))},
        {"scores": rows},
    )


def _audit(game: ShopGame, settings: Settings) -> Topic | None:
    if not game.rules.shop.stocked:
        return None
    found = audit(game, games=settings.size(2000, None), **settings.fresh())
    faults = [f"{i.name} is {i.verdict}" for i in found.items if i.never or i.always or i.beaten_by]
    findings = [f"{listed(faults)}."] if faults else []
    if proposal := found.proposal:
        prices = listed([f"{item.name} at {item.price:,}" for item in proposal.items])
        rule = (
            "a farkle spends a bank, with " if "shop.farkle_costs_bank" in proposal.changes else ""
        )
        taken = sorted(item.taken for item in proposal.items if item.taken >= 0) or [0]
        outcome = "makes each perk a real choice" if proposal.works else "comes nearest to balance"
        findings.append(
            f"The proposal that {outcome}: {rule}{prices}. Best play then takes each in "
            f"{taken[0]:.0%} to {taken[-1]:.0%} of its chances (simulated)."
        )
    elif found.items:
        findings.append("At its price, each perk is sometimes taken and sometimes passed over.")
    loops = [" + ".join(loop.items) for loop in found.unbounded if loop.items]
    bound = "Only the turn limit bounds" if found.items else "Nothing bounds"
    endless = [f"{bound} the score of {listed(loops)}."] if loops else []
    return Topic.of([*filter(None, [" ".join(findings)]), *endless], "audit", "", found, "taken")


def _perk_finding(row: PerkValue, name: str) -> str:
    verdict = {"bargain": "a bargain", "trap": "a trap"}.get(row.verdict, row.verdict)
    slight = row.gain_alone < row.score / 1000
    alone = "adds next to nothing" if slight else f"adds {_points(row.gain_alone)}"
    return (
        f"{name} is {verdict} at {row.price:,}. Without it best play loses "
        f"{_points(row.loss_without)} points. One copy breaks even at {_points(row.break_even)} on "
        f"average, and is worth its price in {row.worth_its_price:.0%} of simulated visits. "
        f"Stocked alone it {alone}."
    )


def _perks(game: ShopGame, settings: Settings) -> Topic | None:
    if not game.rules.shop.stocked:
        return None
    together = _best(game, settings) - _best(game.set({"shop.for_sale": []}), settings)
    values = game.value(games=settings.size(5000, 20_000), **settings.fresh())
    title, best = game.rules.shop.title, values._of("optimal")
    ranked = sorted(best, key=lambda row: -row.loss_without)
    findings = [_perk_finding(row, title(row.perk)) for row in ranked if row.break_even >= 0]
    short = min(row.turn_limit for row in values.rows)
    for who, rows in {
        "For best play": best,
        f"For best play in {short} turns": values._of("optimal", short),
        "For casual play": values._of("casual"),
    }.items():
        traps = [title(row.perk) for row in rows if row.verdict == "trap"] or ["no perk"]
        findings.append(f"{who}, {listed(traps)} {'are traps' if traps[1:] else 'is a trap'}.")
    findings.append(
        f"Stocked alone, the perks' gains add up to {_points(sum(r.gain_alone for r in best))}; "
        f"together they gain {_points(together)}."
    )
    view = values._view()
    plots = {name: (name.replace("-", " "), plot) for name, plot in values._plots().items()}
    tables = values._tables()
    return Topic(findings, "", view.grids, plots, tables, facts=view.facts, notes=view.notes)


def _no_best_score(game: ShopGame, settings: Settings) -> Topic | None:
    if game.rules.shop.farkle_costs_bank or not reaches_hot_dice(dice_mdp(game._solver.economy, 0)):
        return None
    _best(game, settings)
    longest = min(2 * (game.rules.shop.turns or 0), MAX_TURNS // 4)
    long, bare = game.set({"shop.turn_limit": longest}), game.set({"shop.for_sale": []})
    patient = bare.set({"shop.turn_limit": 4 * longest}).solve().by_turn_limit
    curves = {
        "best play": long.solve(workers=settings.workers).by_turn_limit,
        "casual play": long.evaluate("casual").by_turn_limit,
        "best play, no shop": {limit: patient[limit] for limit in range(1, longest + 1)},
    }
    doublings = [longest // 2, longest, 2 * longest, 4 * longest]
    full = curves["best play"]
    title = f"Score against the turn limit (up to {game.rules.shop.max_extra_dice} extra dice)"
    table = {"turn_limit": list(full)} | {name: list(c.values()) for name, c in curves.items()}
    finding = (
        "Without a turn limit the game has no best score, because a farkle spends no bank. With no "
        f"shop, best play scores {listed([_points(patient[n]) for n in doublings])} in "
        f"{listed(list(map(str, doublings)))} turns."
    )
    if game.rules.shop.stocked:
        late = _points(full[longest] - full[longest - 1])
        finding += f" With the shop, turn {longest} still adds {late}."
    return Topic(
        [finding],
        f"The rule sheet sets no turn limit, and {NO_LIMIT}. So every figure here assumes one.",
        plots={"turn-limit": (title, lambda ax: limit_plot(ax, curves, title))},
        tables={"turn-limit": table},
    )


def _caps(game: ShopGame, settings: Settings) -> Topic | None:
    """A user's file has settled on a cap."""
    if settings.rules:
        return None
    caps = game.caps(
        settings.size((0, 1), (0, 2, 4, 8, 14)), games=settings.size(5000, None), **settings.fresh()
    )
    top, solved = caps.rows[-1], [row for row in caps.rows if row["optimal"]][-1]
    finding = (
        f"With up to {top['cap']} extra dice, a strong strategy scores "
        f"{plus_minus(top['strong'], top['high'] - top['strong'], 0)} in simulation. "
        f"At a cap of {solved['cap']} it gets "
        f"{solved['strong'] / solved['optimal']:.0%} of best play's score."
    )
    text = (
        "The rule sheet sets no cap on extra dice either. Large caps cannot be solved exactly, so "
        "the strategy 'strong' is simulated; best play scores at least as much."
    )
    return Topic.of([finding], "caps", text, caps, "caps")


def _switches(game: ShopGame, settings: Settings) -> Topic | None:
    usual, unused = _best(game, settings), [k for k in SWITCHES if not getattr(game.rules.shop, k)]
    scores = {key: _best(game.set({f"shop.{key}": True}), settings) for key in unused}
    scores = {key: score for key, score in scores.items() if abs(score - usual) >= 0.5}
    if not (scores and usual):
        return None
    grid = Grid(
        f"Best play under each switch ({limits(game.rules)})",
        ["Switch", "Meaning", "Expected", "Change"],
        [[k, SWITCHES[k], _points(s), f"{s / usual - 1:+.1%}"] for k, s in scores.items()],
        labels=2,
    )
    rows = [{"switch": k, "expected": s, "change": s - usual} for k, s in scores.items()]
    findings = [
        f"If {SWITCHES[key]}, best play scores {_points(score)} ({score / usual - 1:+.0%})."
        for key, score in scores.items()
    ]
    text = "The rule sheet leaves some questions open. Each switch takes the other reading of one."
    return Topic(findings, text, [grid], tables={"switches": rows})


def _how_to_play(game: ShopGame, settings: Settings) -> Topic:
    _best(game, settings)
    economy, holding, held = game._solver.economy, game._solver.economy.empty, []
    for ware in (ware for ware in economy.wares if not ware.banks):
        while (more := economy.bought(holding, ware)) and more != holding:
            holding = more
            held.append(ware.key)
    tables = {"nothing": game.tables()} | ({"all": game.tables(held)} if held else {})
    plots = list(tables["nothing"]._plots().items())[:1]
    return Topic(
        [],
        "When to bank, and what to buy. 'farkle-sim shop tables --out DIR' writes every state, "
        "and 'farkle-sim shop advise' answers for one.",
        plots={n: ("The turn score to bank, by banks and turns left", plot) for n, plot in plots},
        cards={f"holding-{name}": table._view() for name, table in tables.items()},
    )
