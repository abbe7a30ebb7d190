"""The commands about one turn of Farkle."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError, shown
from .options import (
    JsonOption,
    OutOption,
    PrecisionOption,
    RulesOption,
    SeedOption,
    SetOption,
    WorkersOption,
    counting,
    deliver,
    named_or_loaded,
    print_json,
    print_view,
    settings,
)

if TYPE_CHECKING:
    from ..farkle.game import Farkle
    from ..farkle.rules import Rules

app = typer.Typer()

RollArgument = Annotated[
    list[str], typer.Argument(metavar="DICE", help="The roll, as 1 1 5, 1,1,5 or 115.")
]
DiceOption = Annotated[int | None, counting("--dice", help="Dice in the set, from 1 to 20.")]
WeightsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--weights",
        metavar="W1,...,W6",
        help="Weights of the faces: once for all the dice, or once for each die.",
    ),
]
StrategyOption = Annotated[
    str,
    typer.Option(
        "--strategy",
        metavar="NAME",
        help="optimal, keep-everything, bank-at-300, bank-at-350,300,450,1050,3100,never, "
        "bank-at-300+best-keep, reach-2000, or your own as FILE.py:FUNCTION.",
    ),
]
TurnScoreOption = Annotated[
    int, counting("--turn-score", metavar="POINTS", help="In hand before this roll.")
]
ReachOption = Annotated[
    int | None, counting("--reach", metavar="POINTS", help="Play to bank at least this much.")
]


def load_rules(
    source: str | None,
    changes: list[str] | None,
    dice: int | None = None,
    weights: list[str] | None = None,
) -> "Rules":
    from ..farkle.rules import RULE_BOOK

    rules = RULE_BOOK.load(RULE_BOOK.default if source is None else source).set(settings(changes))
    if weights:
        each = [{"weights": text.replace(",", " ").split()} for text in weights]
        alike = [each[0] | {"count": rules.dice_count}]
        rules = rules.set({"dice": each if len(each) > 1 else alike})
    return rules if dice is None else rules.with_dice(dice)


def _game(
    source: str | None,
    changes: list[str] | None,
    dice: int | None = None,
    weights: list[str] | None = None,
) -> "Farkle":
    rules = load_rules(source, changes, dice, weights)  # a typo should not wait for numba
    from ..farkle.game import Farkle

    return Farkle(rules)


@app.command("rules")
def rules_command(
    name: Annotated[str | None, typer.Argument(help="A preset, or a TOML rule file.")] = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the presets, or print one as a rule file."""
    if name is not None and rules is not None:
        raise InputError(f"give the rules once, not as both {shown(name)} and {shown(rules)}")
    if name is not None or rules is not None or changes:
        chosen = load_rules(rules if name is None else name, changes)
        print_json(chosen.to_dict()) if as_json else print(chosen.to_toml(), end="")
        return

    from ..core.view import Grid, View
    from ..farkle.rules import RULE_BOOK

    about = {preset: RULE_BOOK.about(preset) for preset in RULE_BOOK.presets()}
    if as_json:
        print_json({"presets": list(about), "default": RULE_BOOK.default, "about": about})
    else:
        grid = Grid("Presets", ["Name", "About"], list(about.items()), labels=2)
        print_view(View("Farkle rules", [("Default", RULE_BOOK.default)], [grid]))


@app.command()
def score(
    roll: RollArgument,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """Score a roll, and list every legal keep."""
    deliver(lambda: _game(rules, changes).score(roll), as_json, out)


@app.command()
def odds(
    dice: DiceOption = None,
    samples: Annotated[int | None, counting("--samples", help="Also roll this many times.")] = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """Exact odds of a roll: farkle, hot dice, groups, scores."""
    game = _game(rules, changes, dice, weights)
    deliver(lambda: game.odds(samples=samples, seed=seed, workers=workers), as_json, out)


@app.command()
def solve(
    dice: DiceOption = None,
    reach: ReachOption = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """Best play in one turn: its expected score, and when to bank."""
    game = _game(rules, changes, dice, weights)
    deliver(lambda: game.solve() if reach is None else game.reach(reach), as_json, out)


@app.command()
def advise(
    roll: RollArgument,
    turn_score: TurnScoreOption = 0,
    reach: ReachOption = None,
    farkles: Annotated[
        int | None, counting("--farkles", help="Farkles in a row so far; plays for the long run.")
    ] = None,
    dice: DiceOption = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """The best keep for a roll, and what each other choice costs."""
    game = _game(rules, changes, dice, weights)
    deliver(lambda: game.advise(roll, turn_score, reach=reach, farkles=farkles), as_json, out)


@app.command()
def evaluate(
    strategy: StrategyOption,
    dice: DiceOption = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """The exact worth of a strategy, and what it costs a turn."""
    game = _game(rules, changes, dice, weights)
    deliver(lambda: game.evaluate(named_or_loaded(strategy)), as_json, out)


@app.command()
def simulate(
    strategy: StrategyOption = "optimal",
    turns: Annotated[int | None, counting("--turns", help="Turns to play; 1e6 by default.")] = None,
    precision: PrecisionOption = None,
    long_run: Annotated[
        bool, typer.Option("--long-run", help="Play turns in a row, with the farkle penalty.")
    ] = False,
    impure: Annotated[
        bool, typer.Option("--impure", help="Ask your function at every roll; it may be random.")
    ] = False,
    dice: DiceOption = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """Play many turns on all cores."""
    game = _game(rules, changes, dice, weights)
    deliver(
        lambda: game.simulate(
            named_or_loaded(strategy),
            turns,
            seed=seed,
            workers=workers,
            precision=precision,
            long_run=long_run,
            pure=not impure,
        ),
        as_json,
        out,
    )


@app.command()
def card(
    dice: DiceOption = None,
    weights: WeightsOption = None,
    rules: RulesOption = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
    out: OutOption = None,
) -> None:
    """One page: scoring, odds, what to keep, when to bank.

    With --out, card.html is laid out for printing.
    """
    deliver(_game(rules, changes, dice, weights).card, as_json, out)
