"""A person against the engine, a line at a time."""

from collections.abc import Callable

import numpy as np

from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.streams import stream
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.text import percent

from .results.analysis import analyse
from .results.counting import list_of_turns
from .results.records import LuxReplay, Record
from .rules.notation import Side, write_turn
from .simulate.games import asking, engine, legal_turn, seconds_a_game
from .simulate.rollout import roll_dice
from .state.position import Position, workspace_for
from .strategies import Player, Search

HELP = "Type a turn such as e2e4 g1f3, or one of: turns, hint, quit."


def play_against(
    start: Position,
    rival: Player,
    side: Side,
    seed: int,
    ask: Callable[[str], str],
    say: Callable[[str], None],
) -> LuxReplay:
    """`ask` may raise `EOFError` or `KeyboardInterrupt`, which leaves the game unfinished."""
    seconds_a_game([rival])
    dice, workspace = stream(seed, 0), workspace_for(start.rules)
    answer = (
        rival
        if callable(rival)
        else asking(engine(rival, workspace, np.zeros(1, np.int64)), stream(seed, 1))
    )
    position, turns = start, list[str]()
    say(f"You are {side.title()}, against {name_of(rival)}, with seed {seed}. {HELP}")
    while not position.done and len(turns) < start.rules.max_turns:
        rolled = position._rolled(roll_dice(workspace, dice))
        try:
            player = (lambda now: _typed(now, ask, say)) if rolled.side == side else answer
            turn = "" if rolled.done else write_turn(legal_turn(player, rolled), rolled.side)
        except (EOFError, KeyboardInterrupt):
            break
        position = rolled.step(turn) if turn else rolled
        turns.append(f"{rolled.roll} {turn}".strip())
        say(f"{rolled.side.title()} rolls {rolled.roll}: {turn or 'no move'}")
    names = ["you", name_of(rival)[:200]][:: 1 if side == "white" else -1]
    rules = start.rules.set({"start": start.fen})
    return LuxReplay.of(rules, Record(white=names[0], black=names[1], turns=tuple(turns)))


def _typed(rolled: Position, ask: Callable[[str], str], say: Callable[[str], None]) -> str:
    say(f"\n{rolled}")
    while True:
        line = ask(f"{rolled.roll}> ").strip().lower()
        if line in ("quit", "q", "exit"):
            raise EOFError
        if line in ("", "help", "?"):
            say(HELP)
        elif line in ("turns", "moves"):
            say("\n".join(": ".join(row) for row in list_of_turns(rolled)._view().grids[0].rows))
        elif line == "hint":
            say(
                "\n".join(f"{t.turn}  {percent(t.win)}" for t in analyse(rolled, Search(), 3).turns)
            )
        else:
            try:
                return write_turn(rolled._checked(line)[0], rolled.side)
            except InputError as error:
                say(f"{error}.")
