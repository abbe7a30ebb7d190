"""Finding a game in the registry, with its measures."""

from collections.abc import Collection, Iterable
from typing import Any

from farkle_sim.core.config.model import one_of
from farkle_sim.core.game import Game
from farkle_sim.core.limits import whole
from farkle_sim.core.registry import GAMES, entry_of, load_part
from farkle_sim.core.runtime.batch import MAX_SAMPLES, choose_seed

from .measures.base import Effort, GameAdapter, Measure

AnyGame = Game[Any]
Names = str | Iterable[str] | None


def game_named(name: str, rules: Any = None) -> AnyGame:
    game: AnyGame = load_part(GAMES[one_of("game", name, GAMES)].game)(rules)
    return game


def adapter_of(game: AnyGame | str, effort: Effort) -> GameAdapter[Any]:
    game = game_named(game) if isinstance(game, str) else game
    adapter: GameAdapter[Any] = load_part(entry_of(game).measures)(game, effort)
    return adapter


def effort_of(games: float | None, seed: int | None, strategy: Any, simulate: bool) -> Effort:
    count = None if games is None else whole("games", games, 2, MAX_SAMPLES)
    return Effort(choose_seed(seed), count, strategy, bool(simulate)).afresh()


def measures_of(
    adapter: GameAdapter[Any], names: Names, varied: Collection[str] = ()
) -> list[Measure]:
    """By default the game's main one, and any other that the `varied` settings call for."""
    given = [names] if isinstance(names, str) else list(names or ())
    typed = [name.strip() for some in given for name in str(some).split(",") if name.strip()]
    found = map(adapter.measure, typed or adapter.usual_measures(varied))
    return list({measure.name: measure for measure in found}.values())
