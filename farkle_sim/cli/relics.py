"""The commands about relics."""

from typing import TYPE_CHECKING, Annotated

import typer

from .farkle import load_rules
from .match import RivalRelicOption, TargetOption
from .options import GamesOption, RulesOption, Seeded, SetOption, command, counting

if TYPE_CHECKING:
    from farkle_sim.core.output.result import Result
    from farkle_sim.games.farkle.rules.schema import Rules

app = typer.Typer(no_args_is_help=True, help="Relics, and what they are worth.")

NamesArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME]...",
        help="Relics, or the collection own or kcd2. By default those of the rule file.",
    ),
]


def _tavern(
    source: RulesOption = None, changes: SetOption = None, target: TargetOption = None
) -> "Rules":
    from farkle_sim.games.farkle.rules.schema import TAVERN

    rules = load_rules(TAVERN if source is None else source, changes)
    return rules if target is None else rules.set({"match.target": target})


TavernRules = Annotated["Rules", _tavern]


@command(app, "list")
def list_relics(rules: TavernRules, names: NamesArgument = None) -> "Result":
    """The shipped relics, or those of a rule file. Name some to see their effects."""
    from farkle_sim.games.farkle.results.relic_list import RelicList
    from farkle_sim.games.farkle.rules.relics import COLLECTIONS, chosen

    return RelicList(rules, tuple(chosen(names or rules.relics or list(COLLECTIONS), rules.relics)))


@command(app)
def value(
    rules: TavernRules,
    how: Seeded,
    names: NamesArgument = None,
    rival: RivalRelicOption = None,
    pairs: Annotated[int, counting("--pairs", help="Value pairs among this many best.")] = 8,
    games: GamesOption = 100_000,
) -> "Result":
    """Rank relics by points a turn and win chance.

    By default it ranks the collection own, under the rules kcd.
    """
    from farkle_sim.games.loadouts.relics import value_relics

    return value_relics(
        names or None, rules, rival=rival or (), pairs=pairs, games=games or 0, **how
    )
