"""The report's section on dice combat."""

from ..combat.game import Combat
from ..core.view import Grid, number, percent, share
from .section import Part, Section, Settings, Topic, listed


def section(settings: Settings) -> Section:
    game = Combat()
    parts = [
        _fight(game),
        _strategies(game, settings),
        _craft(game, settings),
        _runs(game, settings),
    ]
    return Section.of("combat", "Dice combat", parts)


def _fight(game: Combat) -> Part:
    best = game.evaluate("optimal")
    finding = (
        f"Against {game.rules.foe}, playing to win wins {best.win:.1%} of fights, and playing for "
        f"damage {best.win_for_damage:.1%}."
    )
    text = "The tools, relics, faces and enemies are farkle-sim's own."
    return Topic.of("One fight", "fight", text, best, "damage", "differences"), [finding]


def _strategies(game: Combat, settings: Settings) -> Part:
    games, rows, table = 10_000 if settings.quick else 1_000_000, [], []
    for name, seed in zip(("optimal", "steady", "damage"), settings.seeds(), strict=False):
        exact = game.evaluate(name).win
        played = game.simulate(name, games, seed=seed, workers=settings.workers)._estimate
        rows.append([name, percent(exact), share(played)])
        table.append({"strategy": name, "exact": exact, **played.row("simulated")})
    grid = Grid("Wins", ["Strategy", "Exact", f"In {games:,} simulated fights"], rows)
    text = (
        "Steady, which plays the runs, weighs damage against block and heal, and ignores healths."
    )
    return Topic("Ways of holding", text, [grid], {}, {"holds": table}), []


def _craft(game: Combat, settings: Settings) -> Part:
    faces = ["Ember", "Shield", "Twelve"] if settings.quick else None
    found = game.craft(faces, seed=settings.seed, workers=settings.workers)
    finding = (
        f"For that fight, the best face to craft is {found.best.face} in place of a "
        f"{found.best.replaces}, which takes the win chance to {found.best.win:.1%}."
    )
    return Topic.of("Which face to craft next", "crafts", "", found, "crafts"), [finding]


def _runs(game: Combat, settings: Settings) -> Part:
    games, trials = (60, 400) if settings.quick else (1500, 20_000)
    runs = game.run(games=games, trials=trials, seed=settings.seed)
    ways = {row["strategy"]: row for row in runs.strategies}
    best, idle = max(ways.values(), key=lambda row: row["win"]), ways["random"]
    fights = (row for row in runs.fights if row["strategy"] == "random")
    deadliest = max(fights, key=lambda row: row["deaths"])
    tops = [
        f"{row['name']} among {kind}s "
        f"({number(100 * row['low'], 0)} to {number(100 * row['high'], 0)})"
        for kind in ("tool", "relic", "face")
        for row in [row for row in runs.rewards if row["kind"] == kind][:1]
    ]
    findings = [
        f"Choosing rewards by {best['strategy']} wins {best['win']:.0%} of {games:,} simulated "
        f"runs ({best['low']:.0%} to {best['high']:.0%}), and choosing at random {idle['win']:.0%} "
        f"({idle['low']:.0%} to {idle['high']:.0%}). {deadliest['enemy']} ends the most random "
        f"runs: {deadliest['deaths']:.0%}.",
        f"The rewards that added the most percentage points of wins are {listed(tops)}.",
    ]
    return Topic.of("Whole runs", "runs", "", runs, "strategies", "fights", "rewards"), findings
