"""One turn of Farkle."""

import contextlib
import functools
import itertools
import statistics
import sys
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from unittest import mock

import farkle_sim as fs

from .measure import Row, command, seconds


def commands() -> Iterator[Row]:
    command("simulate", "--turns", "1")  # compile
    for arguments in ("--help", "solve"):
        wall = min(command(arguments).wall for _ in range(5))
        yield Row(f"`farkle-sim {arguments}`, wall clock", f"{wall:.2f} s")
    small, large = (command("simulate", "--turns", turns).mebibytes for turns in ("1e6", "1e9"))
    against = f"a million turns: {small:.0f} MiB"
    yield Row("peak memory of a billion turns", f"{large:.0f} MiB", against, f"{large / small:.2f}")


def simulation() -> Iterator[Row]:
    game, turns = fs.Farkle(), 10**8
    game.simulate(turns=1)
    ours = turns / seconds(lambda: game.simulate(turns=turns, seed=1, workers=1))
    theirs = _peer_turns_a_second()
    against = f"`farkle-simulation`: {theirs:,.0f}"
    yield Row("optimal turns a CPU second", f"{ours:,.0f}", against, f"{ours / theirs:,.0f}")
    # Two cores are lucky at once less often than one is, so alternate, and take medians.
    runs = [functools.partial(game.simulate, turns=turns, workers=n) for n in (1, 2)]
    pairs = [[seconds(run, 1, time.perf_counter) for run in runs] for _ in range(11)]
    one, two = map(statistics.median, zip(*pairs, strict=True))
    against = f"one worker: {one:.2f} s"
    yield Row("1e8 turns on two workers, wall clock", f"{two:.2f} s", against, f"{one / two:.2f}")


def _peer_turns_a_second() -> float:
    """The peer at its fastest: its simplest strategy, its score table loaded, and no printing."""
    from farkle_simulation import components

    with contextlib.chdir(Path(components.__file__).parent):  # it reads the table from here
        from farkle_simulation.components import strategy

    player, turns = strategy.NaiveStrategy(train=True), 100_000
    with mock.patch("builtins.print", lambda *words: None):
        return turns / seconds(lambda: [player.turn(0, 0) for _ in range(turns)])


_CACHED = type(functools.cache(len))
_NOT_TABLES = "farkle_sim.core.jit", "farkle_sim.core.config", "farkle_sim.core.output"


def _forget() -> None:
    """Drop every table that the package remembers in this process, but not the presets."""
    for name, module in list(sys.modules.items()):
        if name.startswith("farkle_sim.") and not name.startswith(_NOT_TABLES):
            for item in vars(module).values():
                if isinstance(item, _CACHED):
                    item.cache_clear()


def odds() -> Iterator[Row]:
    import icepool

    weights = [
        [1 + (die + 2 * side) % 5 + die * (side == 0) for side in range(6)] for die in range(12)
    ]
    game = fs.Farkle({"dice": [{"weights": die} for die in weights]})
    scores = game.odds().distribution
    ours = seconds(lambda: (_forget(), game.odds()))

    # The peer is only asked to walk the rolls. Their scores are ready in a dict, off the clock.
    rolls = list(itertools.combinations_with_replacement(range(1, 7), len(weights)))
    points = dict(zip(rolls, game.score_many(rolls).tolist(), strict=True))
    start = time.process_time()
    pool = icepool.Pool([icepool.Die(dict(enumerate(die, 1))) for die in weights])
    peer = pool.expand().map(points.__getitem__, star=False)
    theirs = time.process_time() - start
    for value in peer:
        assert Fraction(peer.quantity(value), peer.denominator()) == scores.fraction(value)
    yield Row(
        "exact scores of 12 unlike weighted dice",
        f"{ours * 1000:.0f} ms",
        f"`icepool`: {theirs:.1f} s",
        f"{theirs / ours:,.0f}",
    )


def solving() -> Iterator[Row]:
    import numpy as np

    fs.Farkle().solve()
    for dice in (6, 12):
        rules = fs.Farkle({"dice": dice}).rules
        took = seconds(lambda rules=rules: (_forget(), fs.Farkle(rules).solve().bank_at))
        yield Row(f"solve {dice} dice, tables included", f"{took * 1000:.0f} ms")
    rolls = np.random.default_rng(1).integers(1, 7, (10**7, 6), np.int8)
    rate = len(rolls) / seconds(lambda: fs.Farkle().score_many(rolls))
    yield Row("six-dice rolls scored a CPU second", f"{rate:,.0f}")


COMMANDS = [commands]
IN_PROCESS = [solving, simulation, odds]
