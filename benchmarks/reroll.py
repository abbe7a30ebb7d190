"""Yahtzee and dice combat."""

import json
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import farkle_sim as fs
from farkle_sim.games.yahtzee.exact.forward import final_scores
from farkle_sim.games.yahtzee.solver import YahtzeeSolver
from farkle_sim.games.yahtzee.tables.card import card_for

from .measure import Row, command, seconds

GAME = fs.Yahtzee()
FIGHTS = Path(__file__).parents[1] / "tests" / "cases" / "fights.json"


def yahtzee_command() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        for options in ([], ["--distribution"]):
            command("yahtzee", "solve", *options, cache=cache)  # compiles
            shutil.rmtree(Path(cache, "tables"))
            used = command("yahtzee", "solve", *options, cache=cache)
            job = " ".join(["yahtzee solve", *options])
            yield Row(f"`{job}`", f"{used.cpu:.1f} s CPU, {used.mebibytes:.0f} MiB")


def yahtzee_solve() -> Iterator[Row]:
    import yatzy_solver

    def solve() -> None:
        card_for.cache_clear()
        YahtzeeSolver(GAME.rules)._solve(1)

    ours = seconds(solve)
    peer = seconds(lambda: yatzy_solver.Solver.build(yatzy_solver.Variant("american")), 2)
    against = f"`yatzy-solver`: {peer:.1f} s"
    yield Row("solve Yahtzee, tables included", f"{ours:.2f} s", against, f"{peer / ours:.0f}")
    solver = GAME._solver
    took = seconds(lambda: final_scores(solver.card, solver.tables()), 2)
    yield Row("its exact distribution", f"{took:.1f} s")


def yahtzee_play() -> Iterator[Row]:
    rng = random.Random(1)
    asked = [(rng.choices(range(1, 7), k=5), {"ones": n % 6, "chance": 20}) for n in range(1000)]
    took = seconds(lambda: [GAME.advise(*question) for question in asked])
    yield Row("one piece of advice, from Python", f"{1000 * took / len(asked):.2f} ms")
    for games in (100_000, 2_000_000):
        took = seconds(lambda n=games: GAME.simulate(games=n, seed=1, workers=1), 2)
        yield Row(f"optimal games a CPU second, in a run of {games:,}", f"{games / took:,.0f}")


def combat() -> Iterator[Row]:
    cases = json.loads(FIGHTS.read_text())["fight"]
    fights = [{key: case[key] for key in ("hero", "enemy")} for case in cases]
    for job, work in (
        ("the win chances", lambda rules: fs.Combat(rules).solve().win),
        ("all that `combat solve` prints", lambda rules: fs.Combat(rules).solve().to_dict()),
    ):
        took = seconds(lambda work=work: list(map(work, fights)))
        yield Row(f"the three reference fights together: {job}", f"{1000 * took:.0f} ms")
    took = seconds(lambda: fs.Combat().simulate(games=500_000, seed=1, workers=1), 2)
    yield Row("optimal fights of `delve` a CPU second", f"{500_000 / took:,.0f}")
    took = seconds(lambda: fs.Combat().run("random", 2000, seed=1, workers=1), 2)
    yield Row("runs of `delve` a CPU second", f"{2000 / took:,.0f}")


COMMANDS = [yahtzee_command]
IN_PROCESS = [yahtzee_solve, yahtzee_play, combat]
