"""The report's section on dice combat."""

from farkle_sim.core.errors import InputError
from farkle_sim.core.stats.estimate import share
from farkle_sim.core.text import listed, number, percent
from farkle_sim.games.combat.game import Combat
from farkle_sim.games.combat.results.solution import FightSolution
from farkle_sim.games.combat.rules.parts import Face
from farkle_sim.games.combat.runs.rewards import pool_of

from ..section import Section, Settings, Topic, Writers, against, checks, written


def section(settings: Settings) -> Section:
    game = Combat(settings.rules)
    writers: Writers = {
        "One fight": _fight,
        "What changed": against,
        "Whole runs": _runs,
        "Which face to craft next": _craft,
        "Ways of holding": _strategies,
    }
    assumptions = [
        "In a single fight the hero plays to win. In a run the hero holds dice by 'steady', which "
        "weighs damage against block and heal, and ignores both healths.",
        *(
            ["The tools, relics, faces and enemies are farkle-sim's own."]
            if not settings.rules
            else []
        ),
    ]
    return written("Dice combat", game, settings, assumptions, writers)


def _fight(game: Combat, settings: Settings) -> Topic:
    best = game.solve(**settings.fresh())
    if isinstance(best, FightSolution):
        told = f"to win wins {best.win:.1%} of fights, and playing for damage "
        told += f"{best.win_for_damage:.1%}"
    else:
        told = f"by {best.strategy} wins {share(best._estimate)} of simulated fights"
    finding = f"Against {game.rules.foe}, playing {told}."
    return Topic.of([finding], "fight", "", best, "damage", "differences")


def _strategies(game: Combat, settings: Settings) -> Topic:
    games = settings.size(10_000, 500_000)
    rows = [
        (name, game.evaluate(name).win, game.simulate(name, games, **settings.fresh())._estimate)
        for name in ("optimal", "steady", "damage")
    ]
    grid, table = checks(f"Wins, with {games:,} simulated fights", rows, percent)
    return Topic([], "Each simulation checks the solver.", [grid], {}, {"holds": table})


def _craft(game: Combat, settings: Settings) -> Topic:
    faces = pool_of(game.rules.run_played.faces, "face", Face)[: settings.size(3, None)]
    found = game.craft([face.model_dump(exclude_none=True) for face in faces], **settings.fresh())
    finding = (
        f"Against {game.rules.foe}, the best of {len(faces)} faces to craft is {found.best.face} "
        f"in place of a {found.best.replaces}, which takes the win chance to {found.best.win:.1%}."
    )
    return Topic.of([finding], "crafts", "", found, "crafts")


def _runs(game: Combat, settings: Settings) -> Topic:
    if not game.rules.run:
        raise InputError("the rules have no [run]")
    games, trials = settings.size((60, 400), (1000, 10_000))
    runs = game.run(games=games, trials=trials, **settings.fresh())
    ways = {row["strategy"]: row for row in runs.strategies}
    best, idle = max(ways.values(), key=lambda row: row["win"]), ways["random"]
    fights = (row for row in runs.fights if row["strategy"] == "random")
    deadliest = max(fights, key=lambda row: row["deaths"])
    tops = [
        f"{row['name']} among {kind}s "
        f"({number(100 * row['low'], 0)} to {number(100 * row['high'], 0)})"
        for kind in ("tool", "relic", "face")
        for row in [row for row in runs.rewards if row["kind"] == kind][:1]
        if row["low"] > 0
    ]
    ends = f" {deadliest['enemy']} ends the most random runs: {deadliest['deaths']:.0%}."
    ends *= deadliest["deaths"] > 0
    findings = [
        f"Choosing rewards by {best['strategy']} wins {best['win']:.0%} of {games:,} simulated "
        f"runs ({best['low']:.0%} to {best['high']:.0%}), and choosing at random {idle['win']:.0%} "
        f"({idle['low']:.0%} to {idle['high']:.0%}).{ends}"
    ] + (
        [f"The rewards that added the most percentage points of wins are {listed(tops)}."]
        if tops
        else []
    )
    return Topic.of(findings, "runs", "", runs, "strategies", "fights", "rewards")
