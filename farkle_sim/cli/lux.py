"""The commands about Lux et Umbra."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_sim.core.errors import InputError, unknown

from .options import (
    PEOPLE,
    GamesOption,
    RulesOption,
    Seeded,
    SeedOption,
    SetOption,
    WorkersOption,
    ask,
    command,
    count,
    counting,
    named_or_loaded,
    say,
    settings,
)
from .rules import rules_command

if TYPE_CHECKING:
    from farkle_sim.core.config.rulefile import RuleBook
    from farkle_sim.core.output.result import Result
    from farkle_sim.games.lux.game import Lux
    from farkle_sim.games.lux.rules.schema import LuxRules

app = typer.Typer(no_args_is_help=True, help="The dice chess Lux et Umbra.")

_PLAYERS = (
    f"random, greedy, search, search:depth=3,width=12, {PEOPLE}, or your own as FILE.py:FUNCTION."
)
_ROLL = typer.Option(metavar="LL|LS|SS", help="Light and Shadow; or two faces, odd for Light.")
PlayerOption = Annotated[str, typer.Option(metavar="PLAYER", help=_PLAYERS)]
PlayersArgument = Annotated[list[str] | None, typer.Argument(metavar="[PLAYER]...", help=_PLAYERS)]
EvaluationOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="From `lux fit`; by default the shipped one.")
]


def _book() -> "RuleBook[LuxRules]":
    from farkle_sim.games.lux.rules.schema import RULE_BOOK

    return RULE_BOOK


rules_command(app, "Lux et Umbra", _book)


def _game(source: RulesOption = None, changes: SetOption = None) -> "Lux":
    rules = _book().load(source).set(settings(changes))
    from farkle_sim.games.lux.game import Lux

    return Lux(rules)


def _fen(
    position: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POSITION]", help="A FEN, or its first two fields; else the start."
        ),
    ] = None,
) -> str | None:
    return " ".join(position) if position else None


Game = Annotated["Lux", _game]
Fen = Annotated[str | None, _fen]


@command(app)
def turns(game: Game, fen: Fen, roll: Annotated[str, _ROLL]) -> "Result":
    """Every legal turn for a roll."""
    return game.turns(fen, roll)


@command(app)
def perft(
    game: Game,
    fen: Fen,
    depth: Annotated[int, counting("--depth", help="In turns.")] = 2,
    workers: WorkersOption = None,
) -> "Result":
    """Count the leaves of the tree of turns."""
    return game.perft(fen, depth, workers=workers)


@command(app)
def odds(
    game: Game,
    fen: Fen,
    within: Annotated[int, counting("--within", help="Turns, with both sides' counted.")] = 2,
) -> "Result":
    """The exact chance that the side to move can force a win."""
    return game.odds(fen, within)


@command(app)
def analyse(
    game: Game,
    fen: Fen,
    roll: Annotated[str | None, _ROLL] = None,
    depth: Annotated[int | None, counting("--depth", help="Turns ahead; 3 by default.")] = None,
    width: Annotated[str | None, typer.Option(metavar="N|all", help="Turns to search.")] = None,
    nodes: Annotated[int | None, counting("--nodes", help="Boards to evaluate at most.")] = None,
    top: Annotated[int, counting("--top", help="Turns to show for each roll.")] = 5,
    evaluation: EvaluationOption = None,
) -> "Result":
    """Rank the turns of a roll, or of each roll, by win chance."""
    from farkle_sim.games.lux.search.expectiminimax import MOST_LISTED
    from farkle_sim.games.lux.strategies import WIDTH, Search

    depth = 3 if depth is None and nodes is None else depth
    search = Search(
        depth,
        WIDTH if width is None else MOST_LISTED if width == "all" else count(width),
        nodes,
        evaluation,
    )
    return game.analyse(fen, roll, search, top)


@command(app)
def selfplay(
    game: Game,
    how: Seeded,
    white: PlayerOption = "search",
    black: PlayerOption = "search",
    games: GamesOption = None,
    records: Annotated[int, counting("--records", help="Games for --out to save.")] = 10,
) -> "Result":
    """Play many games: wins, endings, lengths and first turns."""
    players = named_or_loaded(white), named_or_loaded(black)
    return game.selfplay(*players, games, records=records, **how)


@command(app)
def tournament(
    game: Game,
    how: Seeded,
    players: PlayersArgument = None,
    games: Annotated[int | None, counting("--games", help="For each pair.")] = None,
) -> "Result":
    """A round robin with colours swapped, and Elo ratings."""
    from farkle_sim.games.lux.results.tournament import USUAL

    return game.tournament(list(map(named_or_loaded, players or USUAL)), games, **how)


@command(app)
def balance(
    game: Game,
    how: Seeded,
    players: PlayersArgument = None,
    tried: Annotated[
        list[str] | None,
        typer.Option("--try", metavar="KEY=VALUE", help="A change to compare; else each switch."),
    ] = None,
    games: GamesOption = None,
) -> "Result":
    """White's edge at each level of skill, and what each switch does to it."""
    from farkle_sim.games.lux.results.balance import LEVELS

    changes = [settings([change]) for change in tried] if tried else None
    return game.balance(list(map(named_or_loaded, players or LEVELS)), changes, games, **how)


@command(app)
def fit(
    game: Game,
    how: Seeded,
    games: Annotated[int, counting("--games", help="For each round.")] = 8000,
    rounds: Annotated[int, counting("--rounds", help="Of self-play and fitting.")] = 5,
) -> "Result":
    """Fit an evaluation by self-play. --out saves it as evaluation.toml."""
    return game.fit(games, rounds, **how)


@command(app)
def calibrate(
    game: Game, how: Seeded, evaluation: EvaluationOption = None, games: GamesOption = 500
) -> "Result":
    """Judge the evaluation on fresh games, and show what it makes of each piece."""
    return game.calibrate(evaluation, games or 0, **how)


@command(app)
def replay(
    file: Annotated[Path, typer.Argument(help="A games.json that --out wrote.")],
    number: Annotated[int, counting("--game", help="Which one, from 1.")] = 1,
) -> "Result":
    """Check and show a saved game."""
    from farkle_sim.games.lux.game import Lux

    return Lux.replay(file, number)


@command(app)
def play(
    game: Game,
    fen: Fen,
    side: Annotated[str, typer.Option(metavar="white|black", help="Yours.")] = "white",
    against: PlayerOption = "search",
    seed: SeedOption = None,
) -> "Result":
    """Play the engine in the terminal. --out saves the game."""
    from farkle_sim.core.runtime.batch import choose_seed
    from farkle_sim.games.lux.rules.notation import SIDES
    from farkle_sim.games.lux.strategies import resolved
    from farkle_sim.games.lux.terminal import play_against

    own = next((each for each in SIDES if side.lower() in (each, each[0])), None)
    if own is None:
        raise InputError(unknown("side", side, SIDES))
    rival = resolved(named_or_loaded(against))
    return play_against(game.state(fen), rival, own, choose_seed(seed), ask, say)
