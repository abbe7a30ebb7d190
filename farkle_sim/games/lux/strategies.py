"""Who can play, and the engine that each compiles to."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from farkle_sim.core.arithmetic import ceil_div
from farkle_sim.core.errors import InputError, shown, unknown
from farkle_sim.core.limits import whole
from farkle_sim.core.people.files import people_named
from farkle_sim.core.people.model import SHIPPED, People

from .search.expectiminimax import MOST_DEPTH, MOST_LISTED
from .search.weights import Evaluation, Weights, load_weights
from .state.position import Position

NAMES = ("random", "greedy", "search")
DEPTH, WIDTH = 2, 24
NARROWING = 3
NO_LIMIT = 2**62

# For estimates only.
SECONDS_A_NODE = 2.5e-7
BOARDS_A_ROLL = 400


@dataclass(frozen=True)
class Search:
    """A player who looks ahead, by expectiminimax.

    Args:
        depth: Turns ahead, its own included; 2 by default.
        width: Only so many turns, those that the evaluation likes best, are followed to the
            replies. A third as many go any further.
        nodes: Go ever deeper until so many boards have been evaluated.
        evaluation: A fit's `evaluation`, or its file; by default the shipped one.

    Example:
        >>> fs.Lux().selfplay(fs.Search(depth=1), "random", games=10, seed=1).white_wins
        1.0
    """

    depth: int | None = None
    width: int = WIDTH
    nodes: int | None = None
    evaluation: Evaluation = None

    def __post_init__(self) -> None:
        depth = (MOST_DEPTH if self.nodes else DEPTH) if self.depth is None else self.depth
        checked = {
            "depth": whole("the depth", depth, 1, MOST_DEPTH),
            "width": whole("the width", self.width, 1, MOST_LISTED),
            "nodes": None if self.nodes is None else whole("nodes", self.nodes, 1, 10**12),
            "evaluation": None if self.evaluation is None else load_weights(self.evaluation),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def _depth(self) -> int:
        return self.depth or DEPTH

    @property
    def _later_width(self) -> int:
        return self.width if self.width == MOST_LISTED else ceil_div(self.width, NARROWING)

    @property
    def _weights(self) -> Weights:
        return load_weights(self.evaluation)

    def _seconds(self) -> float:
        """A rough cost of one turn."""
        first, later = (min(width, BOARDS_A_ROLL) for width in (self.width, self._later_width))
        deeper = 2.5 * first**0.6 * (2.2 * later**0.7) ** (self._depth - 2) * (self._depth > 1)
        nodes = min(BOARDS_A_ROLL * (1 + deeper), max(self.nodes or NO_LIMIT, BOARDS_A_ROLL))
        return float(SECONDS_A_NODE * nodes)

    def __str__(self) -> str:
        usual = Search(nodes=self.nodes)
        changed = [f"depth={self.depth}"] if self.depth != usual.depth else []
        if self.width != WIDTH:
            changed.append(f"width={self.width}")
        if self.nodes:
            changed.append(f"nodes={self.nodes}")
        if self.evaluation is not None:
            changed.append("evaluation=own")
        return "search" + (":" if changed else "") + ",".join(changed)


Function = Callable[[Position], str]
Player = str | Search | People | Function


def resolved(player: Player) -> Player:
    """`random` and `greedy` stay text. `search:depth=3,width=8` is a `Search`."""
    if isinstance(player, Search) or callable(player):
        return player
    if people := people_named(player):
        people._require_few()
        return people
    if not isinstance(player, str):
        raise InputError(
            f"a player is a name, a Search, a PlayerModel or a function, not {shown(player)}"
        )
    name, _, rest = player.strip().partition(":")
    if name.lower() not in NAMES:
        raise InputError(unknown("player", name, (*NAMES, *SHIPPED)))
    if name.lower() != "search":
        if rest:
            raise InputError(f"the player {name} has no settings")
        return name.lower()
    settings: dict[str, object] = {}
    for setting in filter(str.strip, re.split(r"[,:](?=\s*\w+\s*=)", rest)):
        key, _, value = map(str.strip, setting.rpartition("="))
        key = key.lower() or "depth"
        if key not in Search.__dataclass_fields__:
            raise InputError(unknown("setting of search", key, Search.__dataclass_fields__))
        numeric = key != "evaluation" and re.fullmatch(r"-?\d[\d_]{0,20}(\.\d+)?(e\d\d?)?", value)
        settings[key] = float(value.replace("_", "")) if numeric else value
    if settings.get("width") == "all":
        settings["width"] = MOST_LISTED
    return Search(**settings)  # type: ignore[arg-type]


def seconds_a_turn(player: Player) -> float:
    if isinstance(player, Search):
        return player._seconds()
    if isinstance(player, People):
        return 2 * SECONDS_A_NODE * BOARDS_A_ROLL
    return 1e-3 if callable(player) else 1e-5 if player == "greedy" else 2e-7
