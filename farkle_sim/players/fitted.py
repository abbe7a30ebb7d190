"""The models that `fit` finds, as a result."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_sim.core.output.folder import Saved
from farkle_sim.core.output.result import Method, Plot, RuledResult
from farkle_sim.core.output.view import Grid, View
from farkle_sim.core.people.files import FILE, players_toml
from farkle_sim.core.people.model import PlayerMix, PlayerModel
from farkle_sim.core.text import counted, listed, number
from farkle_sim.games.farkle.rules.schema import Rules

ONE_TURN_IN = 5  # is held out
SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False)
class PlayerFit(RuledResult[Rules]):
    """From `fit`. `save` writes the models as `players.toml`.

    Attributes:
        players: For each, their `name` and `turns`; the `expected` points and `farkle` rate of a
            turn under their `model`; 95% `intervals` of all those; and the `held_out` check.
            From a ten-bank log, also their `purchases` of each perk beside the model's.
        group: The same for one model of all their turns together.
        models: Each `PlayerModel` by name, the group's included.
        mix: The players together, each with an equal share.
        log: The name of the file.
    """

    log: str
    players: list[dict[str, Any]]
    group: dict[str, Any]
    _remarks: list[str]

    @property
    def method(self) -> Method:
        return "estimated"

    @functools.cached_property
    def models(self) -> dict[str, PlayerModel]:
        rows = *self.players, self.group
        return {row["name"]: PlayerModel.read(row["model"] | {"name": row["name"]}) for row in rows}

    @property
    def mix(self) -> PlayerMix:
        return PlayerMix([(self.models[row["name"]], 1) for row in self.players], self.log)

    def _data(self) -> dict[str, Any]:
        return self._figures("players group log")

    def _tables(self) -> dict[str, Any]:
        return {"fit": list(map(_flat, [*self.players, self.group]))}

    def _files(self) -> dict[str, str | None]:
        shares = [(model, int(name != self.group["name"])) for name, model in self.models.items()]
        return {FILE: Saved(players_toml(shares))}

    @property
    def _shown_rows(self) -> list[dict[str, Any]]:
        return [*self.players[:SHOWN], *([self.group] if self.players[1:] else [])]

    def _plots(self) -> dict[str, Plot]:
        from farkle_sim.core.plots.bars import ranking

        names = [row["name"] for row in self._shown_rows]
        means = np.array([row["expected"] for row in self._shown_rows])
        low, high = np.array([row["intervals"]["expected"] for row in self._shown_rows]).T
        title, unit = self._title(f"The players of {self.log}"), "Points a turn, with 95% intervals"
        return {"fit": lambda ax: ranking(ax, names, means, title, unit, "{:,.0f}", (low, high))}

    def _notes(self) -> list[str]:
        misses = {
            "on held-out turns": [r for r in self.players if r["held_out"]["agrees"] is False],
            "the purchases": [r for r in self.players if not _shops_alike(r)],
        }
        notes = list(self._remarks)
        for what, rows in misses.items():
            names = [row["name"] for row in rows[:8]] + ["others"] * bool(rows[8:])
            notes += [f"The model misses {what} for {listed(names)}."] if rows else []
        hidden = f"{counted(len(self.players) - SHOWN, 'more player')}: see --json or --out."
        return notes + [hidden] * (len(self.players) > SHOWN)

    def _shopping_grid(self) -> Grid:
        rows = [
            [
                "" if place else row["name"],
                self.rules.shop.title(perk),
                "" if place else str(row["model"]["foresight"]),
                f"{_hoarding(row, perk):+.0%}",
                f"{check['seen']:,}, {check['predicted']:,.0f}",
                "yes" if check["agrees"] else "no",
            ]
            for row in self._shown_rows
            for place, (perk, check) in enumerate(row.get("purchases", {}).items())
        ]
        heads = ["Player", "Perk", "Foresight", "Hoarding", "Bought: seen, foreseen", "Agrees"]
        return Grid("In the shop", heads, rows, labels=2)

    def _view(self) -> View:
        def told(row: dict[str, Any], key: str, form: str) -> str:
            low, high = row["intervals"][key]
            spread = "" if math.isnan(low) else f" ({low:{form}} to {high:{form}})"
            return f"{(row | row['model'])[key]:{form}}{spread}"

        worths, numbers, checks = [], [], []
        for row in self._shown_rows:
            name, held = row["name"], row["held_out"]
            worths.append(
                [
                    name,
                    f"{row['turns']:,}",
                    told(row, "expected", ",.0f"),
                    told(row, "farkle", ".0%"),
                ]
            )
            caution = " ".join(number(each, 2) for each in row["model"]["caution"])
            numbers.append([name, told(row, "noise", ".2f"), told(row, "keep_all", ".0%"), caution])
            if held["choices"]:
                checks.append(
                    [
                        name,
                        f"{held['choices']:,}",
                        f"{held['accuracy']:.0%}",
                        f"{held['accuracy_of_best_play']:.0%}",
                        f"{held['bank_rate']:.0%}, {held['predicted_bank_rate']:.0%}",
                        {True: "yes", False: "no", None: "too few"}[held["agrees"]],
                    ]
                )
        heads = [
            "Player",
            "Choices",
            "Model right",
            "Best play right",
            "Banks: seen, foreseen",
            "Agrees",
        ]
        grids = [
            Grid("A turn of each model", ["Player", "Turns", "Points", "Farkles"], worths),
            Grid(
                "Their numbers",
                ["Player", "Noise", "Keeps all", "Caution with 1, 2, ... dice"],
                numbers,
            ),
            Grid(
                f"A check: fitted without every {ONE_TURN_IN}th turn, and tried on those",
                heads,
                checks,
            ),
            self._shopping_grid(),
        ]
        facts = [("Method", "estimated from their choices, with 95% intervals")]
        return View(
            self._title(f"Models fitted to {self.log}"), facts, [g for g in grids if g.rows]
        )


def _shops_alike(row: dict[str, Any]) -> bool:
    return all(check["agrees"] for check in row.get("purchases", {}).values())


def _hoarding(row: dict[str, Any], perk: str) -> float:
    hoarding = row["model"]["hoarding"]
    return float(hoarding[perk] if isinstance(hoarding, dict) else hoarding)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """As columns."""
    flat = {"name": row["name"], "turns": row["turns"]}
    for key, value in ({key: row[key] for key in ("expected", "farkle")} | row["model"]).items():
        if key == "caution":
            flat |= {f"caution_{dice}": each for dice, each in enumerate(value, 1)}
        elif key == "hoarding":
            flat |= {f"hoarding_{perk}": _hoarding(row, perk) for perk in row["purchases"]}
        else:
            ends = zip((f"{key}_low", f"{key}_high"), row["intervals"].get(key, ()), strict=False)
            flat |= {key: value, **dict(ends)}
    return flat | {f"held_out_{key}": value for key, value in row["held_out"].items()}
