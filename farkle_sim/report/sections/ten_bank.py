"""The report's section on the ten-bank game."""

import contextlib
import functools
from typing import Any

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Grid
from farkle_sim.core.plots.histogram import histogram
from farkle_sim.core.text import counted, listed, number, plus_minus
from farkle_sim.games.farkle.rules.shop import MAX_TURNS
from farkle_sim.games.ten_bank.exact.optimal import reaches_hot_dice
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.base import limits
from farkle_sim.games.ten_bank.results.plots import limit_plot
from farkle_sim.games.ten_bank.tables.shared_turns import dice_mdp
from farkle_sim.lab.audits.perks import fitted

from ..section import Finding, Section, Settings, Topic, Writers, against, agreement, written
from .perks import best_score, prices

QUICK = {"shop.turn_limit": 8, "shop.banks": 4, "shop.max_extra_dice": 1}
QUICK_SECONDS, FULL_SECONDS = 3, 10  # of CPU time for one solve; a section makes dozens
PLAYERS = {"optimal": "Best play", "casual": "Casual play"}

SWITCHES = {
    "dice_expire": "extra dice last only one turn",
    "insured_must_roll": "an insured farkle must be rolled again",
    "farkle_costs_bank": "a farkle spends a bank",
    "hot_dice_returns_six": "hot dice bring back only six dice",
}


def section(settings: Settings) -> Section:
    given = ShopGame(settings.rules)
    game = _smaller(given, settings)
    assumptions = [
        "One player banks points, and spends some of them on perks between turns.",
        f"Figures assume {limits(game.rules)}.",
    ]
    cut = settings.quick or game.rules != given.rules
    if game.rules != given.rules:
        assumptions.append(f"That is cut down from {limits(given.rules)}, to be solved quickly.")
    # The rule sheet of the default game has no turn limit. The one in its preset is ours.
    has_limit = settings.rules is not None and given.rules.shop.turns is not None
    writers: Writers = {
        "Does the score have a bound?": functools.partial(_bound, has_limit=has_limit),
        "What did your changes do?": functools.partial(
            against, limits=_limits(game) if cut else None
        ),
        "Are the perks priced well?": prices,
        "How many extra dice are safe?": _caps,
        "What do players score?": _scores,
        "Which open rules matter most?": _switches,
        "When should a player bank?": _how_to_play,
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


def _bound(game: ShopGame, settings: Settings, has_limit: bool) -> Topic | None:
    if game.rules.shop.farkle_costs_bank or not reaches_hot_dice(dice_mdp(game._solver.economy, 0)):
        return None
    expected, turns = best_score(game, settings), game.rules.shop.turns or 0
    longest = min(2 * turns, MAX_TURNS)
    long = game.set({"shop.turn_limit": longest})
    curves = {
        "best play": long.solve(workers=settings.workers).by_turn_limit,
        "casual play": long.evaluate("casual").by_turn_limit,
        "best play, no shop": long.set({"shop.for_sale": []}).solve().by_turn_limit,
    }
    best = curves["best play"]
    longer = f" and {number(best[longest], 0)} in {longest}" if longest > turns else ""
    finding = Finding(
        "Only the turn limit bounds the score."
        if has_limit
        else "As written, the score has no bound.",
        "A farkle spends no bank, so patience always pays: best play scores "
        f"{number(expected, 0)} in {counted(turns, 'turn')}{longer}.",
        "Keep that limit." if has_limit else f"Add a turn limit; this report assumes {turns}.",
        leads=True,
    )
    title = "Score against the turn limit"
    table = {"turn_limit": list(best)} | {name: list(c.values()) for name, c in curves.items()}
    return Topic(
        [finding],
        plots={"turn-limit": (title, lambda ax: limit_plot(ax, curves, title))},
        method=["Exact, for each turn limit."],
        tables={"turn-limit": table},
    )


def _caps(game: ShopGame, settings: Settings) -> Topic | None:
    """A user's file has settled on a cap."""
    if settings.rules:
        return None
    usual = game.rules.shop.max_extra_dice
    caps = game.caps(
        settings.size((0, usual, 3), (0, usual, 8)),
        games=settings.size(5000, None),
        **settings.fresh(),
    )
    _, capped, *_, top = caps.rows
    finding = Finding(
        "Extra dice run away without a cap.",
        f"With up to {top['cap']}, a strong player scores {top['strong'] / capped['strong']:.0f} "
        f"times as much as with {usual} (simulated).",
        f"Cap them; this report assumes {usual}.",
        leads=True,
    )
    rows = [
        [str(row["cap"]), plus_minus(row["strong"], row["high"] - row["strong"], 0)]
        for row in caps.rows
    ]
    method = (
        f"The strategy 'strong', simulated with seed {caps.seed}. At a cap of {usual} it gets "
        f"{capped['strong'] / best_score(game, settings):.0%} of best play's score."
    )
    grid = Grid("A strong player's score", ["Most extra dice", "Mean score"], rows)
    return Topic([finding], [grid], method=[method], tables=caps._tables())


def _scores(game: ShopGame, settings: Settings) -> Topic:
    games, expected = settings.size(20_000, 500_000), best_score(game, settings)
    best, casual = runs = [game.simulate(name, games, **settings.fresh()) for name in PLAYERS]
    rows: list[dict[str, Any]] = [
        {"strategy": run.strategy, "exact": run.exact, "simulated": run.mean, "stderr": run.stderr}
        | {f"p{share}": run.distribution.quantile(share / 100) for share in (5, 50, 95)}
        | {"games": run.games, "seed": run.seed}
        for run in runs
    ]
    grid = Grid(
        "Final totals",
        ["Player", "Mean", "Worst 5%", "Median", "Best 5%"],
        [
            [name, *(number(row[key], 0) for key in ("exact", "p5", "p50", "p95"))]
            for name, row in zip(PLAYERS.values(), rows, strict=True)
        ],
    )
    finding = Finding(
        f"Best play scores {number(expected, 0)}, and casual play {number(rows[1]['exact'], 0)}.",
        "A casual player keeps the most points, banks at 500 and buys one of each perk.",
        f"For a goal that half of casual games reach, use {casual.distribution.quantile(0.5):,}; "
        f"for experts, {best.distribution.quantile(0.5):,}.",
    )
    title = "Final totals of best play"
    return Topic(
        [finding],
        [grid],
        {"final-scores": (title, lambda ax: histogram(ax, None, best.distribution, title=title))},
        [f"Means: {agreement(rows, games).lower()} The other figures are from those."],
        {"scores": rows},
    )


def _switches(game: ShopGame, settings: Settings) -> Topic | None:
    usual = best_score(game, settings)
    unused = [key for key in SWITCHES if not getattr(game.rules.shop, key)]
    scores = {key: best_score(game.set({f"shop.{key}": True}), settings) for key in unused}
    moved = sorted(
        (key for key in scores if abs(scores[key] - usual) >= 0.5),
        key=lambda key: -abs(scores[key] - usual),
    )
    if not (moved and usual):
        return None
    grid = Grid(
        "Best play under the other reading of each rule",
        ["If", "Score", "Change"],
        [[SWITCHES[k], number(scores[k], 0), f"{scores[k] / usual - 1:+.0%}"] for k in moved],
    )
    change = scores[moved[0]] / usual - 1
    finding = Finding(
        f"The rules leave {counted(len(moved), 'question')} open.",
        f"If {SWITCHES[moved[0]]}, the best score {'rises' if change > 0 else 'falls'} by {abs(change):.0%}.",
        "Settle that before you set prices.",
    )
    rows = [{"switch": k, "expected": scores[k], "change": scores[k] - usual} for k in moved]
    method = f"Exact. In order, the settings are {listed([f'shop.{key}' for key in moved])}."
    return Topic([finding], [grid], method=[method], tables={"switches": rows})


def _how_to_play(game: ShopGame, settings: Settings) -> Topic:
    best_score(game, settings)
    tables = game.tables()
    turns, least = game.rules.shop.turns or 0, tables._least_to_bank()
    many, last = (least.get((banks, turns)) for banks in (min(game.rules.shop.banks, turns), 1))
    findings = []
    if many and last and last > many:
        evidence = (
            f"With {turns} turns to go and {tables._mapped_dice} dice to roll, best play banks from "
            f"{many:,}, but with one bank left from {last:,}."
        )
        findings.append(Finding("Hold out with the last bank.", evidence, "Teach that as a tip."))
    return Topic(
        findings,
        plots={
            n: ("The turn score to bank, by banks and turns left", p)
            for n, p in tables._plots().items()
        },
        cards={"holding-nothing": ("when to bank, and what to buy", tables._view())},
    )
