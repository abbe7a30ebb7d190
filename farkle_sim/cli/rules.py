"""The `rules` command, which each game with presets has."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_sim.core.errors import InputError, shown

from .options import JsonOption, RulesOption, SetOption, print_json, print_view, settings

if TYPE_CHECKING:
    from farkle_sim.core.config.rulefile import RuleBook


def rules_command(app: typer.Typer, game: str, open_book: Callable[[], "RuleBook[Any]"]) -> None:
    @app.command("rules")
    def _rules(
        name: Annotated[str | None, typer.Argument(help="A preset, or a TOML rule file.")] = None,
        rules: RulesOption = None,
        changes: SetOption = None,
        as_json: JsonOption = False,
    ) -> None:
        """List the presets, or print one as a rule file."""
        from farkle_sim.core.output.view import Grid, View

        book = open_book()
        if name is not None and rules is not None:
            raise InputError(f"give the rules once, not as both {shown(name)} and {shown(rules)}")
        if name is not None or rules is not None or changes:
            chosen = book.load(rules if name is None else name).set(settings(changes))
            print_json(chosen.to_dict()) if as_json else print(chosen.to_toml(), end="")
            return
        about = {preset: book.about(preset) for preset in book.presets()}
        if as_json:
            print_json({"presets": list(about), "default": book.default, "about": about})
        else:
            grid = Grid("Presets", ["Name", "About"], list(about.items()), labels=2)
            print_view(View(f"{game} rules", [("Default", book.default)], [grid]))
