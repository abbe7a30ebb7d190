"""The report's section on one turn of Farkle."""

from collections.abc import Iterator
from typing import Any

from ..core.plotting import histogram
from ..core.view import Grid, counted, number, percent
from ..farkle.game import Farkle
from ..farkle.plots import cost_plot, reach_plot
from ..farkle.solution import bank_text
from ..farkle.strategies import Strategy, Thresholds
from .section import Part, Section, Settings, Topic

GOALS = (500, 1000, 2000, 5000)


def section(settings: Settings) -> Section:
    games = {name: Farkle(name) for name in Farkle.presets()}
    lead = next(iter(games.values()))
    seeds = settings.seeds()
    parts = [
        _presets(games, settings, seeds),
        _odds(lead, settings, seeds),
        _banking(games),
        _habits(lead, settings, seeds),
        _goals(games),
        _cards(games),
    ]
    return Section.of("farkle", "One turn of Farkle", parts)


def _turns(settings: Settings) -> int:
    return 10**6 if settings.quick else 5 * 10**7


def _checked(game: Farkle, strategy: Strategy, settings: Settings, seed: int, **how: Any) -> Any:
    run = game.simulate(strategy, _turns(settings), seed=seed, workers=settings.workers, **how)
    figures = {"exact": run.exact, "simulated": run.mean, "stderr": run.stderr}
    return run, figures | {"farkle": run.farkle, "turns": run.turns, "seed": run.seed}


def _beside(row: dict[str, Any]) -> list[str]:
    margin = f"{number(row['simulated'])} ± {number(1.96 * row['stderr'])}"
    return [number(row["exact"]), margin]


def _presets(games: dict[str, Farkle], settings: Settings, seeds: Iterator[int]) -> Part:
    rows, runs = [], []
    for name, game in games.items():
        for long_run in (False, True) if game.rules.turn.third_farkle_penalty else (False,):
            run, figures = _checked(game, "optimal", settings, next(seeds), long_run=long_run)
            rows.append({"preset": name, "long_run": long_run} | figures)
            runs.append(run)
    lead, single = rows[0], [row for row in rows if not row["long_run"]]
    low, high = (pick(single, key=lambda row: row["exact"]) for pick in (min, max))
    worst = max(abs(row["simulated"] - row["exact"]) / row["stderr"] for row in rows)
    best = games[lead["preset"]].solve().distribution
    findings = [
        f"Best play under {lead['preset']} banks {number(lead['exact'])} points a turn, and "
        f"{percent(best.chance(0))} of its turns end in a farkle.",
        f"Across the presets a turn is worth from {number(low['exact'])} ({low['preset']}) to "
        f"{number(high['exact'])} ({high['preset']}). In {len(rows)} simulations of "
        f"{_turns(settings):,} turns, the widest gap from the exact figure is "
        f"{worst:.1f} standard errors.",
    ]
    grid = Grid(
        "Points a turn under best play",
        ["Preset", "Exact", "Simulated", "Farkles (simulated)"],
        [
            [row["preset"] + ", long run" * row["long_run"], *_beside(row), percent(row["farkle"])]
            for row in rows
        ],
    )
    title = f"Points banked in a turn of best play ({lead['preset']})"
    topic = Topic(
        "What a turn is worth",
        "The solver's figure stands beside a simulation of its strategy. In the long run, turns "
        "follow one another and the third-farkle penalty is paid.",
        [grid],
        {"turn-scores": (title, lambda ax: histogram(ax, best, runs[0].distribution, title=title))},
        {"presets": rows, "turn-scores": best.to_frame().query("at_least > 1e-6")},
    )
    return topic, findings


def _odds(game: Farkle, settings: Settings, seeds: Iterator[int]) -> Part:
    rows, samples = [], _turns(settings) // 5
    for dice in range(1, game.rules.dice_count + 3):
        odds = game.odds(dice, samples=samples, seed=next(seeds), workers=settings.workers)
        keys = "dice farkle sampled_farkle stderr hot_dice mean_score samples seed"
        data = odds.to_dict()
        rows.append({key: data[key] for key in keys.split()})
        rows[-1] |= {"farkle": float(odds.farkle), "hot_dice": float(odds.hot_dice)}
    grid = Grid(
        f"One roll ({game.rules.name})",
        ["Dice", "Farkle, exact", "Farkle, simulated", "Hot dice", "Mean score"],
        [
            [
                str(row["dice"]),
                f"{row['farkle']:.3%}",
                f"{row['sampled_farkle']:.3%} ± {1.96 * row['stderr']:.3%}",
                percent(row["hot_dice"]),
                number(row["mean_score"]),
            ]
            for row in rows
        ],
    )
    full = game.odds()
    finding = f"A roll of {game.rules.dice_count} dice farkles with chance {full.farkle}"
    safe = [row["dice"] for row in rows if row["farkle"] == 0]
    topic = Topic(
        "The odds of a roll",
        f"Each simulated figure comes from {samples:,} rolls, put through the scoring core.",
        [grid],
        {"odds": ("Chances of a farkle and of hot dice, by dice rolled", odds.plot)},
        {"odds": rows, "groups": full._tables()["groups"]},
    )
    return topic, [finding + (f"; {safe[0]} dice or more never do." if safe else ".")]


def _banking(games: dict[str, Farkle]) -> Part:
    solutions = {name: game.solve() for name, game in games.items()}
    name, lead = next(iter(solutions.items()))
    dice = range(1, len(lead.bank_at) + 1)
    grid = Grid(
        "Bank from this turn score, with this many dice left to roll",
        ["Preset", *map(str, dice)],
        [[preset, *map(bank_text, solved.bank_at)] for preset, solved in solutions.items()],
    )
    rows = [
        {"preset": preset, "dice": left, "bank_at": "never" if score is None else score}
        for preset, solved in solutions.items()
        for left, score in zip(dice, solved.bank_at, strict=True)
    ]
    steps = ", ".join(
        f"{bank_text(score)} with {counted(left, 'die', 'dice')}"
        for left, score in zip(dice, lead.bank_at, strict=True)
    )
    topic = Topic(
        "When to bank",
        "Rolling on gains less the more there is to lose. Bank once it gains nothing.",
        [grid],
        {"banking": ("What rolling on gains, by turn score and dice left", lead.plot)},
        {"thresholds": rows},
    )
    return topic, [f"Under {name}, bank from {steps} left to roll."]


def _habits(game: Farkle, settings: Settings, seeds: Iterator[int]) -> Part:
    best = game.solve()
    habits: dict[str, Strategy] = {
        "Keep everything, bank perfectly": "keep-everything",
        "Keep well, bank at 300": Thresholds(300, keep="best"),
        "Keep everything, bank at once": Thresholds(0),
        "Keep everything, bank at 300": Thresholds(300),
        "Keep everything, bank at 500": Thresholds(500),
        "Keep everything, bank at 1,000": Thresholds(1000),
        "Keep everything, bank with 3 dice or fewer": Thresholds(
            [0 if left <= 3 else None for left in range(1, len(best.bank_at) + 1)]
        ),
    }
    rows = []
    for habit, strategy in habits.items():
        _, figures = _checked(game, strategy, settings, next(seeds))
        cost = game.evaluate(strategy).cost
        rows.append({"habit": habit, "strategy": str(strategy), "cost": cost} | figures)
    costs = {row["habit"]: row["cost"] for row in rows}
    by_strategy = {row["strategy"]: row["cost"] for row in rows}
    title = f"What a habit costs ({game.rules.name})"
    grid = Grid(
        title,
        ["Habit", "Exact", "Simulated", "Cost a turn"],
        [[row["habit"], *_beside(row), number(row["cost"])] for row in rows],
    )
    topic = Topic(
        "Habits",
        "To keep everything is to take the most points from each roll.",
        [grid],
        {"habits": (title, lambda ax: cost_plot(ax, costs, title))},
        {"habits": rows},
    )
    finding = (
        f"Always keeping the most points costs {number(by_strategy['keep-everything'])} points a "
        f"turn. Banking at 300 as well raises the cost to {number(by_strategy['bank-at-300'])}."
    )
    return topic, [finding]


def _goals(games: dict[str, Farkle]) -> Part:
    curves = {name: game.reach(max(GOALS)).to_frame() for name, game in games.items()}
    chances = {name: [game.reach(goal).chance for goal in GOALS] for name, game in games.items()}
    grid = Grid(
        "Best chance of banking at least",
        ["Preset", *(f"{goal:,}" for goal in GOALS)],
        [[name, *map(percent, row)] for name, row in chances.items()],
    )
    name, goal = next(iter(games)), GOALS[2]
    usual = games[name].solve().distribution.at_least(goal)
    table = {"points": curves[name]["points"]} | {key: c["chance"] for key, c in curves.items()}
    topic = Topic(
        "Playing for a goal",
        "A player who needs a certain score, and nothing less, keeps and banks differently.",
        [grid],
        {"reach": ("Best chance of each goal, by preset", lambda ax: reach_plot(ax, curves))},
        {"reach": table},
    )
    finding = (
        f"A player who needs {goal:,} in one turn of {name} gets there "
        f"{percent(chances[name][2])} of the time, against {percent(usual)} "
        "when playing for points."
    )
    return topic, [finding]


def _cards(games: dict[str, Farkle]) -> Part:
    cards = {f"card-{name}": game.card()._view() for name, game in games.items()}
    return Topic("Cards", "One page for each preset, to print and play with.", cards=cards), []
