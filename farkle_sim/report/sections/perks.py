"""The report's verdict on the perks of the ten-bank game."""

import math

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Grid
from farkle_sim.core.text import listed, number
from farkle_sim.games.farkle.rules.describe import describe_perk
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.perks import PerkValues
from farkle_sim.games.ten_bank.simulate.perk_choices import MEANING
from farkle_sim.lab.audit import Audit, audit
from farkle_sim.lab.audits.items import Item

from ..section import Finding, Settings, Topic, simulated, tables_of

NOTICED = 0.05  # of a score


def best_score(game: ShopGame, settings: Settings) -> float:
    solved = game.solve(workers=settings.workers)
    if solved.expected is None:
        raise InputError(f"the score has no bound: {solved.reason}")
    return solved.expected


def prices(game: ShopGame, settings: Settings) -> Topic | None:
    if not game.rules.shop.stocked:
        return None
    # With one seed, both see the same games, and so give the same figures.
    games, how = settings.size(2000, None), settings.fresh()
    found = audit(game, games=games, **how)
    if not found.items:
        return Topic([_endless(found)], tables=tables_of(found, "audit"))
    values = game.value(**how, **({"games": games} if games else {}))
    plots = found._plots()
    return Topic(
        [_verdict(found), *_proposal(game, found), *_casual_losses(values)],
        [_grid(found, values)],
        {"audit-taken": ("How often each perk is taken", plots["taken"])}
        if "taken" in plots
        else {},
        [MEANING, f"Losses are exact. {simulated(values.games, 'games', values.seed)}"],
        tables_of(found, "audit") | values._tables(),
        files={name: text for name, text in found._files().items() if text},
    )


def _endless(found: Audit) -> Finding:
    loop = found.unbounded[0]
    return Finding(
        f"{listed(loop.items) or 'The rules alone'} can score for ever.",
        f"The cause: {loop.reason}.",
        "Cure that before you set prices.",
        leads=True,
    )


def _verdict(found: Audit) -> Finding:
    cheap = [item for item in found.items if item.grade == "bargain"]
    dear = [item for item in found.items if item.grade == "trap"]
    if not (cheap or dear):
        evidence = "Best play sometimes buys each one, and sometimes passes it over (simulated)."
        return Finding("No perk is a bargain or a trap.", evidence, "Keep the prices.", leads=True)
    claims = [f"{_are(some)} too {how}" for some, how in ((cheap, "cheap"), (dear, "dear")) if some]
    least = min((item.taken for item in cheap), default=0)
    habits = [
        *([f"buys {_them(cheap)} {math.floor(100 * least)}% of the time or more"] if cheap else []),
        *([f"hardly ever buys {listed([item.name for item in dear])}"] if dear else []),
    ]
    return Finding(
        f"{'; '.join(claims)}.",
        f"Best play {listed(habits)} (simulated).",
        _cure(found),
        leads=True,
    )


def _are(items: list[Item]) -> str:
    return f"{listed([item.name for item in items])} {'are' if items[1:] else 'is'}"


def _them(items: list[Item]) -> str:
    return "each" if items[1:] else items[0].name


def _cure(found: Audit) -> str:
    if not (proposal := found.proposal):
        return "Move each price towards the perk's worth."
    charges = listed([f"{item.price:,} for {item.name}" for item in proposal.items])
    if "shop.farkle_costs_bank" in proposal.changes:
        return f"For skilled players, let a farkle spend a bank, and charge {charges}."
    return f"For skilled players, charge {charges}."


def _proposal(game: ShopGame, found: Audit) -> list[Finding]:
    """What the change does, also to a player who does not adapt to it."""
    if not (proposal := found.proposal):
        return []
    taken = sorted(item.taken for item in proposal.items if item.taken >= 0) or [0]
    now, then = (
        each.evaluate("casual").expected or 0 for each in (game, game.set(proposal.changes))
    )
    claim = "make each perk a real choice" if proposal.works else "come nearest to balance"
    evidence = f"Best play then takes each {taken[0]:.0%} to {taken[-1]:.0%} of the time."
    if then >= (1 - NOTICED) * now:
        return [Finding(f"The proposed prices {claim}.", evidence, "They are in proposal.toml.")]
    return [
        Finding(
            f"The proposed prices {claim}, but are hard on casual players.",
            f"{evidence} A player who still buys one of everything falls from {number(now, 0)} "
            f"points to {number(then, 0)}.",
            "Keep today's prices and rules as an easy mode.",
        )
    ]


def _casual_losses(values: PerkValues) -> list[Finding]:
    worst = min(values._of("casual"), key=lambda row: row.loss_without)
    if worst.loss_without >= -NOTICED * worst.score:
        return []
    return [
        Finding(
            f"Buying {values.rules.shop.title(worst.perk)} by habit loses points.",
            f"A casual player would score {number(-worst.loss_without, 0)} more if it were not sold.",
            "Tell players when it pays.",
        )
    ]


def _grid(found: Audit, values: PerkValues) -> Grid:
    perks, rows = values.rules.shop.perks, values._of("optimal")
    columns = {
        "Perk": [
            f"{item.name} ({describe_perk(perks[row.perk])})"
            for item, row in zip(found.items, rows, strict=True)
        ],
        "Verdict": [row.verdict for row in rows],
        "Price": [f"{row.price:,}" for row in rows],
        "Worth": [number(row.break_even, 0) for row in rows],
        "Taken": [
            f"{row.worth_its_price:.0%}" if row.worth_its_price >= 0 else "-" for row in rows
        ],
        "Loss if not sold": [number(row.loss_without, 0) for row in rows],
    }
    title = "Each perk under best play. Worth is the most that it pays to spend on one"
    return Grid(title, list(columns), list(zip(*columns.values(), strict=True)), labels=2)
