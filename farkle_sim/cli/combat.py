"""The commands about dice combat."""

from typing import TYPE_CHECKING, Annotated

import typer

from farkle_sim.core.errors import InputError, shown

from .options import (
    PEOPLE,
    GamesOption,
    RulesOption,
    Seeded,
    SetOption,
    command,
    counting,
    named_or_loaded,
    settings,
)
from .rules import rules_command

if TYPE_CHECKING:
    from farkle_sim.core.config.rulefile import RuleBook
    from farkle_sim.core.output.result import Result
    from farkle_sim.games.combat.game import Combat
    from farkle_sim.games.combat.rules.schema import CombatRules

app = typer.Typer(no_args_is_help=True, help="Hold-and-reroll dice combat: fights and runs.")

FileArgument = Annotated[
    str | None, typer.Argument(metavar="[FILE]", help="A fight file, as --rules takes.")
]
EnemyOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Fight a shipped enemy; see `combat list`.")
]


def _book() -> "RuleBook[CombatRules]":
    from farkle_sim.games.combat.rules.schema import RULE_BOOK

    return RULE_BOOK


def _load(
    file: str | None, source: str | None, changes: list[str] | None, enemy: str | None
) -> "Combat":
    if file is not None and source is not None:
        raise InputError(f"give the rules once, not as both {shown(file)} and {shown(source)}")
    rules = _book().load(source if file is None else file)
    rules = rules.set(({"enemy": enemy} if enemy else {}) | settings(changes))
    from farkle_sim.games.combat.game import Combat

    return Combat(rules)


def _game(
    file: FileArgument = None,
    source: RulesOption = None,
    changes: SetOption = None,
    enemy: EnemyOption = None,
) -> "Combat":
    return _load(file, source, changes, enemy)


Game = Annotated["Combat", _game]

rules_command(app, "Combat", _book)


@command(app, "list")
def contents() -> "Result":
    """The shipped tools, relics, faces and enemies."""
    from farkle_sim.games.combat.game import Combat

    return Combat.contents()


@command(app)
def solve(
    game: Game,
    how: Seeded,
    seconds: Annotated[
        int | None,
        counting("--seconds", help="Simulate a fight that would take longer; 60 by default."),
    ] = None,
) -> "Result":
    """The exact win chance and damage, and where winning parts from damage."""
    return game.solve(seconds=seconds, **how)


@command(app)
def evaluate(
    game: Game,
    strategy: Annotated[str, typer.Option(metavar="NAME", help=f"steady, damage, {PEOPLE}.")],
) -> "Result":
    """The exact outcome of a built-in strategy."""
    return game.evaluate(strategy)


@command(app)
def advise(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[FILE] DICE", help="A face for each die in order, as 1 3 3 5 ember."
        ),
    ],
    rolls_left: Annotated[
        int | None, counting("--rolls-left", help="After this one; by default it is the first.")
    ] = None,
    turn: Annotated[int, counting("--turn", help="From 1.")] = 1,
    health: Annotated[int | None, counting("--health", help="The hero's, now.")] = None,
    enemy_health: Annotated[int | None, counting("--enemy-health", help="Now.")] = None,
    poison: Annotated[int, counting("--poison", help="On the enemy.")] = 0,
    tool: Annotated[
        str | None, typer.Option(metavar="NAME|N", help="The one that was drawn for this turn.")
    ] = None,
    used: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Tools drawn since the shuffle.")
    ] = None,
    source: RulesOption = None,
    changes: SetOption = None,
    enemy: EnemyOption = None,
) -> "Result":
    """Rank the holds by the chance of winning."""
    file = words[0] if words[0].lower().endswith(".toml") else None
    game = _load(file, source, changes, enemy)
    state = game.state(
        " ".join(words[bool(file) :]),
        rolls_left=rolls_left,
        turn=turn,
        health=health,
        enemy_health=enemy_health,
        poison=poison,
        tool=tool,
        used=[name.strip() for names in used or [] for name in names.split(",")],
    )
    return game.advise(state)


@command(app)
def simulate(
    game: Game,
    how: Seeded,
    strategy: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help=f"best, optimal, steady, damage, high, {PEOPLE}, or your own as FILE.py:FUNCTION.",
        ),
    ] = "best",
    games: GamesOption = None,
) -> "Result":
    """Play many fights with real dice."""
    return game.simulate(named_or_loaded(strategy), games, **how)


@command(app)
def craft(
    game: Game,
    how: Seeded,
    faces: Annotated[
        list[str] | None,
        typer.Option("--face", metavar="NAME|PIPS", help="A face to try; else those of the run."),
    ] = None,
) -> "Result":
    """Which face to craft next for this fight, and in place of which."""
    return game.craft([int(face[:12]) if face.isdecimal() else face for face in faces or []], **how)


@command(app)
def run(
    game: Game,
    how: Seeded,
    strategies: Annotated[
        list[str] | None,
        typer.Option(
            "--strategy",
            metavar="NAME",
            help="outlook, tools, relics, faces, heal, random, or FILE.py:FUNCTION; else all.",
        ),
    ] = None,
    games: Annotated[int | None, counting("--games", help="Runs for each strategy.")] = None,
    trials: Annotated[int | None, counting("--trials", help="Runs that measure rewards.")] = None,
) -> "Result":
    """Whole runs: the win rate, where runs die, and the worth of each reward."""
    return game.run(list(map(named_or_loaded, strategies or [])), games, trials=trials, **how)
