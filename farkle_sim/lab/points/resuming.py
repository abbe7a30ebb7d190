"""Finding the journal from which a sweep or a search goes on."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from farkle_sim.core.config.model import tidy
from farkle_sim.core.errors import InputError
from farkle_sim.core.jit.cache import cache_folder, release_hash
from farkle_sim.core.parsing.names import name_of
from farkle_sim.core.people.model import PlayerMix

from ..measures.base import Effort, GameAdapter
from .journal import SOURCE, Journal


def planned(
    adapter: GameAdapter[Any],
    axes: Mapping[str, object],
    measures: list[str],
    seed: int | None,
    journal: Journal | None,
    restart: bool,
) -> tuple[Journal, dict[str, Any], Effort]:
    """With no `journal`, one in the cache. With no `seed`, the effort has the journal's."""
    effort = adapter.effort
    plan = {
        "game": adapter.name,
        "rules": tidy(list(adapter.game.__reduce__()[1])),
        "vary": [{"setting": key, "values": values} for key, values in axes.items()],
        "measures": measures,
        "games": effort.games,
        "strategy": effort.strategy and _name(effort),
        "simulate": effort.simulate,
        SOURCE: adapter.source_hash(),
    }
    plan = json.loads(json.dumps(plan, default=str))
    journal = journal or _spare(plan, seed, effort, restart)
    if seed is None and journal.plan:
        effort = effort._replace(seed=journal.plan.get("seed", effort.seed))
    return journal, plan | {"seed": effort.seed}, effort


def _name(effort: Effort) -> str:
    if effort.has_function or any(isinstance(each, PlayerMix) for each in effort.strategies):
        return ", ".join(map(name_of, effort.strategies))
    return name_of(effort.strategy)


def _spare(plan: dict[str, Any], seed: int | None, effort: Effort, restart: bool) -> Journal:
    """A journal in the cache. A function has none, since it may read anything at all."""
    folder = None if effort.has_function else cache_folder("sweeps", __name__)
    key = hashlib.sha256(json.dumps([plan, seed, release_hash()]).encode()).hexdigest()[:32]
    path = folder and folder / f"{key}.jsonl"
    try:
        return Journal(path, restart)
    except InputError:  # the end of one that a twin of this sweep finished and removed
        assert path
        path.unlink(missing_ok=True)
        return Journal(path, restart)
