"""The games that the lab knows."""

from collections.abc import Collection, Iterable
from typing import Any

from farkle_sim.core.config.model import one_of
from farkle_sim.core.errors import InputError, shown
from farkle_sim.core.game import Game
from farkle_sim.core.limits import whole
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed

from .measures.base import Effort, Measure, Probe
from .measures.combat import CombatProbe
from .measures.farkle import TurnProbe
from .measures.lux import LuxProbe
from .measures.match import MatchProbe
from .measures.ten_bank import ShopProbe
from .measures.yahtzee import YahtzeeProbe

AnyGame = Game[Any]
Names = str | Iterable[str] | None

PROBES: dict[str, type[Probe[Any]]] = {
    probe.name: probe
    for probe in (TurnProbe, ShopProbe, MatchProbe, LuxProbe, YahtzeeProbe, CombatProbe)
}


def game_named(name: str, rules: Any = None) -> AnyGame:
    return PROBES[one_of("game", name, PROBES)].kind(rules)


def probe_of(game: AnyGame | str, effort: Effort) -> Probe[Any]:
    game = game_named(game) if isinstance(game, str) else game
    for probe in PROBES.values():
        if isinstance(game, probe.kind):
            return probe(game, effort)
    raise InputError(f"a game is one such as fs.ShopGame(), or its name, not {shown(game)}")


def effort_of(games: float | None, seed: int | None, strategy: Any, simulate: bool) -> Effort:
    count = None if games is None else whole("games", games, 2, MAX_SAMPLES)
    return Effort(choose_seed(seed), count, strategy, bool(simulate)).afresh()


def measures_of(probe: Probe[Any], names: Names, varied: Collection[str] = ()) -> list[Measure]:
    """By default the game's main one, and any other that the `varied` settings call for."""
    given = [names] if isinstance(names, str) else list(names or ())
    typed = [name.strip() for some in given for name in str(some).split(",") if name.strip()]
    found = map(probe.measure, typed or probe.usual_measures(varied))
    return list({measure.name: measure for measure in found}.values())
