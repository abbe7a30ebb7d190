"""The ten-bank game."""

import tempfile
from collections.abc import Iterator

import numpy as np

import farkle_sim as fs

from .measure import Row, command, no_stored_tables, seconds

TINY = "--set", "shop.turn_limit=6", "--set", "shop.banks=3"


def _solve_afresh(label: str, *changes: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        command("shop", "solve", *TINY, cache=cache)  # compile
        first, again = (command("shop", "solve", *changes, cache=cache) for _ in range(2))
    took = f"{first.cpu:.0f} s CPU, {first.wall:.0f} s wall clock, {first.mebibytes:.0f} MiB"
    yield Row(f"`shop solve`, {label}", took, f"again, from the cache: {again.wall:.1f} s")


def shop_commands() -> Iterator[Row]:
    yield from _solve_afresh("the default game")


def eight_extra_dice() -> Iterator[Row]:
    yield from _solve_afresh("eight extra dice", "--set", "shop.max_extra_dice=8")


def shop_solver() -> Iterator[Row]:
    fs.ShopGame().set({"shop.turn_limit": 6, "shop.banks": 3}).solve()
    game = fs.ShopGame()
    with no_stored_tables():
        ours = seconds(lambda: game.solve(workers=1), 1)
    plain = _plain_induction_seconds(game)
    against = f"plain induction: {plain:.0f} s"
    yield Row("solve the default game", f"{ours:.1f} s", against, f"{plain / ours:.0f}")


def _plain_induction_seconds(game: fs.ShopGame) -> float:
    """A backward induction for each state, over every total. Timed on a few, and scaled up."""
    from farkle_sim.engines.push_your_luck.backward import Payoffs, backward_induction

    best, rng, total = game._solver.optimal(), np.random.default_rng(1), 0.0
    totals = max(worth.shape[2] for worth in best.solved.value)
    states = sum(min(left, game.rules.shop.banks) for left in range(1, 21)) * totals
    for solver in best.solvers:
        table = solver.group.mdp
        endings = rng.random((len(solver.group.endings.slopes), solver.horizon[0]))
        payoffs = Payoffs(endings, *rng.random((2, len(table.can_bank))))
        total += states * seconds(
            lambda table=table, payoffs=payoffs: backward_induction(table, payoffs), 20
        )
    return total


def shop_simulation() -> Iterator[Row]:
    game = fs.ShopGame()
    game.simulate(games=1)
    for games in (10**5, 2 * 10**6):
        took = seconds(lambda games=games: game.simulate("optimal", games, seed=1, workers=1))
        yield Row(f"optimal games a CPU second, in a run of {games:,}", f"{games / took:,.0f}")


COMMANDS = [shop_commands, eight_extra_dice]
IN_PROCESS = [shop_solver, shop_simulation]
