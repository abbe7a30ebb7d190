"""The commands about the ten-bank game."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import InputError
from .farkle import TurnScoreOption, load_rules
from .options import (
    JsonOption,
    OutOption,
    PrecisionOption,
    RulesOption,
    SeedOption,
    SetOption,
    WorkersOption,
    count,
    counting,
    deliver,
    named_or_loaded,
)

if TYPE_CHECKING:
    from ..farkle.shop_game import ShopGame

app = typer.Typer(no_args_is_help=True, help="The ten-bank game, and what its perks are worth.")

StrategyOption = Annotated[
    str,
    typer.Option(
        "--strategy",
        metavar="NAME",
        help="best (optimal if it can be solved, else strong), optimal, strong, casual, "
        "bank-at-500, or your own as FILE.py:FUNCTION.",
    ),
]
BuyOption = Annotated[
    list[str] | None,
    typer.Option("--buy", metavar="PERK,...", help="A shopping list for a bank-at strategy."),
]
HeldOption = Annotated[
    list[str] | None,
    typer.Option("--held", metavar="PERK,...", help="Perks in hand, as in multiplier,extra_die:2."),
]
TotalOption = Annotated[int, counting("--total", metavar="POINTS", help="Banked, less spent.")]
GamesOption = Annotated[int | None, counting("--games", help="Games to play.")]


def _game(source: str | None, changes: list[str] | None) -> "ShopGame":
    rules = load_rules(source, changes)  # a typo should not wait for numba
    from ..farkle.shop_game import ShopGame

    return ShopGame(rules)


def _strategy(game: "ShopGame", name: str, buy: list[str] | None) -> Any:
    from ..farkle.shop.shopper import Shopper

    strategy = game._solver.resolve(named_or_loaded(name))
    if buy and not isinstance(strategy, Shopper):
        raise InputError("--buy goes with fixed thresholds, such as --strategy bank-at-500")
    return Shopper(strategy.bank_at, buy or ()) if isinstance(strategy, Shopper) else strategy


@app.command()
def solve(
    rules: RulesOption = None,
    changes: SetOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """The expected final total under best play."""
    game = _game(rules, changes)
    deliver(lambda: game.solve(workers=workers), as_json, out)


@app.command()
def evaluate(
    strategy: StrategyOption = "casual",
    buy: BuyOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """The exact worth of fixed thresholds and a shopping list."""
    game = _game(rules, changes)
    deliver(lambda: game.evaluate(_strategy(game, strategy, buy)), as_json, out)


@app.command()
def simulate(
    strategy: StrategyOption = "best",
    buy: BuyOption = None,
    games: GamesOption = None,
    precision: PrecisionOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """Play many whole games, for the spread of final scores."""
    game = _game(rules, changes)
    how: dict[str, Any] = {"seed": seed, "workers": workers, "precision": precision}
    deliver(lambda: game.simulate(_strategy(game, strategy, buy), games, **how), as_json, out)


@app.command()
def replay(
    strategy: StrategyOption = "best",
    buy: BuyOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """One seeded game, roll by roll."""
    game = _game(rules, changes)
    deliver(lambda: game.replay(_strategy(game, strategy, buy), seed=seed), as_json, out)


@app.command()
def advise(
    roll: Annotated[
        list[str] | None, typer.Argument(metavar="[DICE]", help="The roll; none in the shop.")
    ] = None,
    total: TotalOption = 0,
    banks: Annotated[int | None, counting("--banks", help="Banks left.")] = None,
    turns_left: Annotated[
        int | None, counting("--turns-left", help="Counting the turn under way.")
    ] = None,
    held: HeldOption = None,
    used: Annotated[
        list[str] | None,
        typer.Option("--used", metavar="PERK,...", help="Uses already spent from perks held."),
    ] = None,
    turn_score: TurnScoreOption = 0,
    rules: RulesOption = None,
    changes: SetOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """What to keep from a roll, or with no dice, what to buy."""
    game = _game(rules, changes)
    where: dict[str, Any] = {"total": total, "banks": banks, "turns_left": turns_left}
    where |= {"held": held or (), "used": used or (), "workers": workers}
    deliver(lambda: game.advise(roll or None, turn_score, **where), as_json, out)


@app.command()
def tables(
    held: HeldOption = None,
    total: TotalOption = 0,
    rules: RulesOption = None,
    changes: SetOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """When to bank and what to buy. --out writes every state."""
    game = _game(rules, changes)
    deliver(lambda: game.tables(held or (), total, workers=workers), as_json, out)


@app.command()
def value(
    games: GamesOption = 20_000,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """What each perk is worth, beside its price."""
    game = _game(rules, changes)
    deliver(lambda: game.value(games=games or 0, seed=seed, workers=workers), as_json, out)


@app.command()
def caps(
    chosen: Annotated[
        str | None, typer.Option("--caps", metavar="N,...", help="0,2,4 and so on by default.")
    ] = None,
    games: GamesOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """The score under each cap on extra dice."""
    game = _game(rules, changes)
    some = None if chosen is None else list(map(count, chosen.replace(",", " ").split()))
    deliver(lambda: game.caps(some, games=games, seed=seed, workers=workers), as_json, out)
