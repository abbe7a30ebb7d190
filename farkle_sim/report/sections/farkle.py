"""The report's section on one turn of Farkle."""

from typing import Any

from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Grid
from farkle_sim.core.plots.histogram import histogram
from farkle_sim.core.stats.estimate import Z95
from farkle_sim.core.text import counted, listed, number, percent, plus_minus
from farkle_sim.games.farkle.game import Farkle
from farkle_sim.games.farkle.results.plots import cost_plot, reach_plot
from farkle_sim.games.farkle.results.solution import TurnSolution, bank_text
from farkle_sim.games.farkle.strategies.named import Strategy, Thresholds

from ..section import Section, Settings, Topic, Writers, against, written

GOALS = (500, 1000, 2000, 5000)


def section(settings: Settings) -> Section:
    lead = Farkle(settings.rules)
    presets = [] if settings.rules else Farkle.presets()[1:]
    games = {lead.rules.label: lead} | {name: Farkle(name) for name in presets}
    writers: Writers = {
        "What a turn is worth": lambda *_: _presets(games, settings),
        "What changed": against,
        "When to bank": lambda *_: _banking(games),
        "Habits": _habits,
        "The odds of a roll": _odds,
        "Playing for a goal": lambda *_: _goals(games),
        "Cards": lambda *_: _cards(games),
    }
    assumptions = [f"One player plays a single turn for points, under {listed(list(games))}."]
    return written("One turn of Farkle", lead, settings, assumptions, writers)


def _solved(game: Farkle) -> TurnSolution:
    solution = game.solve()
    if solution.expected is None:
        raise InputError(f"a turn's score has no bound: {game._solver.why_unbounded}")
    return solution


def _turns(settings: Settings) -> int:
    return settings.size(10**6, 2 * 10**7)


def _checked(game: Farkle, strategy: Strategy, settings: Settings, **how: Any) -> Any:
    run = game.simulate(strategy, _turns(settings), **settings.fresh(), **how)
    figures = {"exact": run.exact, "simulated": run.mean, "stderr": run.stderr}
    interval = dict(zip(("low", "high"), run.interval, strict=True))
    return run, figures | {"farkle": run.farkle, "turns": run.turns, "seed": run.seed} | interval


def _beside(row: dict[str, Any]) -> list[str]:
    return [number(row["exact"]), plus_minus(row["simulated"], row["high"] - row["simulated"])]


def _presets(games: dict[str, Farkle], settings: Settings) -> Topic:
    rows, runs, best = [], [], _solved(next(iter(games.values()))).distribution
    for name, game in games.items():
        for long_run in (False, True) if game.rules.turn.third_farkle_penalty else (False,):
            run, figures = _checked(game, "optimal", settings, long_run=long_run)
            rows.append({"preset": name, "long_run": long_run} | figures)
            runs.append(run)
    lead, single = rows[0], [row for row in rows if not row["long_run"]]
    low, high = (pick(single, key=lambda row: row["exact"]) for pick in (min, max))
    worst = max(abs(row["simulated"] - row["exact"]) / (row["stderr"] or 1) for row in rows)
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
        ["Rules", "Exact", "Simulated", "Farkles (simulated)"],
        [
            [
                row["preset"] + (", long run" if row["long_run"] else ""),
                *_beside(row),
                percent(row["farkle"]),
            ]
            for row in rows
        ],
    )
    title = f"Points banked in a turn of best play ({lead['preset']})"
    return Topic(
        findings[: len(games)],
        "The solver's figure stands beside a simulation of its strategy. In the long run, turns "
        "follow one another and the third-farkle penalty is paid.",
        [grid],
        {"turn-scores": (title, lambda ax: histogram(ax, best, runs[0].distribution, title=title))},
        {"presets": rows, "turn-scores": best.to_frame().query("at_least > 1e-6")},
    )


def _odds(game: Farkle, settings: Settings) -> Topic:
    rows, samples = [], _turns(settings) // 5
    like = isinstance(game.rules.dice, int)  # else there is no telling which dice are left
    for dice in range(1, min(game.rules.dice_count + 2, MAX_DICE) + 1) if like else [None]:
        odds = game.odds(dice, samples=samples, **settings.fresh())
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
                f"{row['sampled_farkle']:.3%} ± {Z95 * row['stderr']:.3%}",
                percent(row["hot_dice"]),
                number(row["mean_score"]),
            ]
            for row in rows
        ],
    )
    full = game.odds()
    finding = f"A roll of {game.rules.dice_count} dice farkles with chance {full.farkle}"
    safe = [row["dice"] for row in rows if row["farkle"] == 0]
    return Topic(
        [finding + (f"; {safe[0]} dice or more never do." if safe else ".")],
        f"Each simulated figure comes from {samples:,} rolls, put through the scoring core.",
        [grid],
        {"odds": ("Chances of a farkle and of hot dice, by dice rolled", odds.plot)},
        {"odds": rows, "groups": full._tables()["groups"]},
    )


def _banking(games: dict[str, Farkle]) -> Topic:
    solutions = {name: _solved(game) for name, game in games.items()}
    name, lead = next(iter(solutions.items()))
    dice = range(1, len(lead.bank_at) + 1)
    grid = Grid(
        "Bank from this turn score, with this many dice left to roll",
        ["Rules", *map(str, dice)],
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
    return Topic(
        [f"Under {name}, bank from {steps} left to roll."],
        "Rolling on gains less the more there is to lose. Bank once it gains nothing.",
        [grid],
        {"banking": ("What rolling on gains, by turn score and dice left", lead.plot)},
        {"thresholds": rows},
    )


def _habits(game: Farkle, settings: Settings) -> Topic:
    best = _solved(game)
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
        _, figures = _checked(game, strategy, settings)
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
    finding = (
        f"Always keeping the most points costs {number(by_strategy['keep-everything'])} points a "
        f"turn. Banking at 300 as well raises the cost to {number(by_strategy['bank-at-300'])}."
    )
    return Topic(
        [finding],
        "To keep everything is to take the most points from each roll.",
        [grid],
        {"habits": (title, lambda ax: cost_plot(ax, costs, title))},
        {"habits": rows},
    )


def _goals(games: dict[str, Farkle]) -> Topic:
    name, goal = next(iter(games)), GOALS[2]
    usual = _solved(games[name]).distribution.at_least(goal)
    curves = {name: game.reach(max(GOALS)).to_frame() for name, game in games.items()}
    chances = {name: [game.reach(goal).chance for goal in GOALS] for name, game in games.items()}
    grid = Grid(
        "Best chance of banking at least",
        ["Rules", *(f"{goal:,}" for goal in GOALS)],
        [[name, *map(percent, row)] for name, row in chances.items()],
    )
    table = {"points": curves[name]["points"]} | {key: c["chance"] for key, c in curves.items()}
    finding = (
        f"A player who needs {goal:,} in one turn of {name} gets there "
        f"{percent(chances[name][2])} of the time, against {percent(usual)} "
        "when playing for points."
    )
    return Topic(
        [finding],
        "A player who needs a certain score, and nothing less, keeps and banks differently.",
        [grid],
        {"reach": ("Best chance of each goal", lambda ax: reach_plot(ax, curves))},
        {"reach": table},
    )


def _cards(games: dict[str, Farkle]) -> Topic:
    cards = {
        f"card-{name}" if len(games) > 1 else "card": game.card()._view()
        for name, game in games.items()
    }
    return Topic([], "One page for each set of rules, to print and play with.", cards=cards)
