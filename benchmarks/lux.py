"""Lux et Umbra."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

import chess

import farkle_sim as fs
from farkle_sim.core.plots.style import png, styled
from farkle_sim.core.stats.estimate import Estimate, share

from .measure import Row, seconds

GAME = fs.Lux()
PICTURE = Path(__file__).parents[1] / "docs" / "lux-strength.png"
COLOURS = chess.BB_LIGHT_SQUARES, chess.BB_DARK_SQUARES
SETTINGS = {"search:depth=1": 4000, "search:width=3": 4000, "search": 3000, "search:depth=3": 1500}


def _random_game_on_python_chess(rng: random.Random) -> None:
    board = chess.Board()
    board.castling_rights = 0
    while True:
        side, dice = board.turn, rng.choices(COLOURS, k=2)
        for step in range(2):
            moves = list(board.generate_pseudo_legal_moves(dice[0] | dice[-1]))
            if not moves and not step:
                return
            if moves:
                move = rng.choice(moves)
                dice.remove(next(die for die in dice if die >> move.from_square & 1))
                board.push(move)
                board.turn, board.ep_square = side, None
                if board.king(not side) is None or board.occupied_co[not side].bit_count() == 1:
                    return
        board.turn = not side


def lux_random() -> Iterator[Row]:
    rng = random.Random(1)
    GAME.selfplay("random", "random", 1)
    ours = 300_000 / seconds(lambda: GAME.selfplay("random", "random", 300_000, seed=1, workers=1))
    peer = 1000 / seconds(lambda: [_random_game_on_python_chess(rng) for _ in range(1000)])
    against = f"python-chess: {peer:,.0f}"
    yield Row("random games a CPU second", f"{ours:,.0f}", against, f"{ours / peer:,.0f}")


def _wins(player: str, rival: str, games: int) -> Estimate:
    result = GAME.tournament({"own": player, "rival": rival}, games, seed=1)
    return result._standings.overall[result.entrants.index("own")]


def lux_targets() -> Iterator[Row]:
    for rival in ("greedy", "random"):
        yield Row(f"`search` against `{rival}`, 2,000 games", share(_wins("search", rival, 2000)))
    took = seconds(lambda: GAME.selfplay(games=300, seed=1, workers=1), 1)
    yield Row("`search` against itself, games a CPU second", f"{300 / took:,.0f}")


def lux_strength() -> Iterator[Row]:
    """Each setting against the quickest, and the time that it takes against itself."""
    points = []
    for player, games in SETTINGS.items():
        start = time.process_time()
        run = GAME.selfplay(player, player, games // 50, seed=1, workers=1)
        a_turn = 1000 * (time.process_time() - start) / (run.games * run.turns)
        wins = _wins(player, "search:depth=1", games)
        points.append((player, a_turn, wins))
        against = f"{share(wins)} of {games:,} against `search:depth=1`"
        yield Row(f"`{player}`", f"{a_turn:.2g} ms a turn", against)
    PICTURE.write_bytes(png(lambda ax: _plot(ax, points)))


def _plot(ax, points) -> None:
    with styled(ax, "Strength against time", "CPU ms a turn", "Wins against depth 1, %") as ax:
        _, times, wins = zip(*points, strict=True)
        ax.errorbar(times, [100 * w.value for w in wins], [100 * w.margin for w in wins], fmt="o-")
        for player, took, won in points:
            ax.annotate(player, (took, 100 * won.value), (6, -14), textcoords="offset points")
        ax.set_xscale("log")
        ax.margins(x=0.25, y=0.12)


COMMANDS = []
IN_PROCESS = [lux_random, lux_targets, lux_strength]
