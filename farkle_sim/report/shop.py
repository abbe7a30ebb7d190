"""The report's section on the ten-bank game."""

from collections.abc import Iterator

from ..core.plotting import histogram
from ..core.view import Grid, number
from ..farkle.shop.optimal import NO_LIMIT
from ..farkle.shop.plots import limit_plot
from ..farkle.shop.result import limits
from ..farkle.shop_game import ShopGame
from ..farkle.valuation.perks import STRATEGIES, VERDICTS, PerkValue
from .section import Part, Section, Settings, Topic, listed

QUICK = {"shop.turn_limit": 8, "shop.banks": 4, "shop.max_extra_dice": 1}

SWITCHES = {
    "dice_expire": "extra dice last only one turn",
    "insured_must_roll": "an insured farkle must be rolled again",
    "farkle_costs_bank": "a farkle spends a bank",
    "hot_dice_returns_six": "hot dice bring back only six dice",
}


def section(settings: Settings) -> Section:
    game, seeds = ShopGame().set(QUICK if settings.quick else {}), settings.seeds()
    parts = [
        _scores(game, settings, seeds),
        _perks(game, settings, seeds),
        _no_best_score(game, settings),
        _caps(game, settings, seeds),
        _switches(game, settings),
        _how_to_play(game),
    ]
    return Section.of("shop", "The ten-bank game", parts)


def _points(value: float | None) -> str:
    return "unbounded" if value is None else number(value, 0)


def _scores(game: ShopGame, settings: Settings, seeds: Iterator[int]) -> Part:
    games = 10**5 if settings.quick else 10**6
    runs = [game.simulate(s, games, seed=next(seeds), workers=settings.workers) for s in STRATEGIES]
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
            [run.strategy, _points(run.exact), f"{run.mean:,.0f} ± {1.96 * run.stderr:,.0f}"]
            + [f"{run.distribution.quantile(share):,}" for share in (0.05, 0.5, 0.95)]
            for run in runs
        ],
    )
    title = f"Final totals of best play ({limits(game.rules)})"
    topic = Topic(
        "What a game is worth",
        "Best play chooses keeps, banks and purchases together. Casual play keeps the most points, "
        "banks at 500 unless it has six dice or more, and holds one of each perk when it can.",
        [grid],
        {"final-scores": (title, lambda ax: histogram(ax, None, best.distribution, title=title))},
        {"scores": rows},
    )
    finding = (
        f"Best play ({limits(game.rules)}) ends with {_points(best.exact)} points on average. "
        f"Casual play ends with {_points(casual.exact)}."
    )
    return topic, [finding]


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


def _perks(game: ShopGame, settings: Settings, seeds: Iterator[int]) -> Part:
    values = game.value(seed=next(seeds), workers=settings.workers)
    title, best = game.rules.shop.title, values._of("optimal")
    ranked = sorted(best, key=lambda row: -row.loss_without)
    findings = [_perk_finding(row, title(row.perk)) for row in ranked]
    short = min(row.turn_limit for row in values.rows)
    for who, rows in {
        "For best play": best,
        f"For best play in {short} turns": values._of("optimal", short),
        "For casual play": values._of("casual"),
    }.items():
        traps = [title(row.perk) for row in rows if row.verdict == "trap"] or ["no perk"]
        findings.append(f"{who}, {listed(traps)} {'are traps' if traps[1:] else 'is a trap'}.")
    bare = game.set({"shop.for_sale": []}).solve().expected or 0
    findings.append(
        f"Stocked alone, the perks' gains add up to {_points(sum(r.gain_alone for r in best))}; "
        f"together they gain {_points(best[0].score - bare)}."
    )
    view = values._view()
    plots = {name: (name.replace("-", " "), plot) for name, plot in values._plots().items()}
    text = " ".join([*view.notes[:-1], VERDICTS, f"Method: {view.facts[0][1]}."])
    return Topic("What each perk is worth", text, view.grids, plots, values._tables()), findings


def _no_best_score(game: ShopGame, settings: Settings) -> Part:
    longest = 2 * (game.rules.shop.turns or 0)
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
    topic = Topic(
        "The game as written has no best score",
        f"The rules set no turn limit, and {NO_LIMIT}. So every figure here assumes a limit.",
        plots={"turn-limit": (title, lambda ax: limit_plot(ax, curves, title))},
        tables={"turn-limit": table},
    )
    finding = (
        "The game as written has no best score, because a farkle spends no bank. With no shop, "
        f"best play scores {listed([_points(patient[n]) for n in doublings])} in "
        f"{listed(list(map(str, doublings)))} turns. With the shop, turn {longest} still adds "
        f"{_points(full[longest] - full[longest - 1])}."
    )
    return topic, [finding]


def _caps(game: ShopGame, settings: Settings, seeds: Iterator[int]) -> Part:
    chosen = (0, 1, 4) if settings.quick else (0, 2, 4, 6, 10, 14)
    caps = game.caps(chosen, seed=next(seeds), workers=settings.workers)
    top, solved = caps.rows[-1], [row for row in caps.rows if row["optimal"]][-1]
    topic = Topic(
        "More extra dice",
        "The rules set no cap on extra dice either. Large caps cannot be solved exactly, so the "
        "strategy 'strong' is simulated; best play scores at least as much.",
        caps._view().grids,
        {"caps": ("Final total against the cap on extra dice", caps.plot)},
        caps._tables(),
    )
    finding = (
        f"With up to {top['cap']} extra dice, a strong strategy scores {_points(top['strong'])} "
        f"± {_points(1.96 * top['stderr'])} (simulated). At a cap of {solved['cap']} it gets "
        f"{solved['strong'] / solved['optimal']:.0%} of best play's score."
    )
    return topic, [finding]


def _switches(game: ShopGame, settings: Settings) -> Part:
    usual = game.solve().expected or 0
    scores = {
        key: game.set({f"shop.{key}": True}).solve(workers=settings.workers).expected or 0
        for key in SWITCHES
    }
    grid = Grid(
        f"Best play under each switch ({limits(game.rules)})",
        ["Switch", "Meaning", "Expected", "Change"],
        [[k, SWITCHES[k], _points(s), f"{s / usual - 1:+.1%}"] for k, s in scores.items()],
        labels=2,
    )
    rows = [{"switch": k, "expected": s, "change": s - usual} for k, s in scores.items()]
    topic = Topic(
        "Other readings of the rules",
        "The rule sheet leaves four questions open. Each switch takes the other reading of one.",
        [grid],
        tables={"switches": rows},
    )
    return topic, [
        f"If {SWITCHES[key]}, best play scores {_points(score)} ({score / usual - 1:+.0%})."
        for key, score in scores.items()
    ]


def _how_to_play(game: ShopGame) -> Part:
    dice = ["extra_die"] * game.rules.shop.max_extra_dice
    kits = {"nothing": [], "all": ["insurance", "multiplier", *dice]}
    tables = {name: game.tables(held) for name, held in kits.items()}
    cards = {f"holding-{name}": table._view() for name, table in tables.items()}
    name, plot = next(iter(tables["nothing"]._plots().items()))
    topic = Topic(
        "How to play",
        "When to bank, and what to buy. 'farkle-sim shop tables --out DIR' writes every state, "
        "and 'farkle-sim shop advise' answers for one.",
        plots={name: ("The turn score to bank with three dice, by banks and turns left", plot)},
        cards=cards,
    )
    return topic, []
