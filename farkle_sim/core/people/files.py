"""Players by name, and the files that hold them."""

import re
from collections.abc import Collection, Iterable
from os import PathLike, fspath
from pathlib import Path

from ..config.model import one_of, spelling, tidy
from ..config.rulefile import read_toml
from ..config.toml_text import FORMAT, dump_toml, parse_setting
from ..errors import InputError, prefixed, shown, unknown
from ..parsing.names import look_up, plain_name
from .model import SHIPPED, PlayerMix, PlayerModel, Share

FILE = "players.toml"


def people_named(strategy: object) -> PlayerMix | None:
    """The people that a strategy stands for, if any. One player is a mix of one.

    It reads `regular`, `regular:noise=0.2,keep_all=1`, `players.toml` and `players.toml:NAME`.
    """
    if isinstance(strategy, PlayerMix):
        return strategy
    if isinstance(strategy, PlayerModel):
        return PlayerMix([(strategy, 1)], strategy.name)
    if not isinstance(strategy, str | PathLike):
        return None
    text = str(fspath(strategy)).strip()
    name, _, settings = text.partition(":")
    if spelling(name) in SHIPPED:
        return people_named(_changed(str(spelling(name)), settings))
    found = re.fullmatch(r"(?is)(.+?\.toml)(?::(.*))?", text)
    if not found or re.match(r"\w{2,}:\s*\w+\s*=", text):  # such as search:evaluation=FILE
        return None
    return _from_file(Path(found[1]), found[2])


def people_or_one_of(strategy: object, names: Collection[str]) -> PlayerMix | str:
    """For a game that makes tables for each player, and whose other strategies are `names`."""
    if people := people_named(strategy):
        people._require_few()
        return people
    return one_of("strategy", strategy, (*names, *SHIPPED))


def _changed(name: str, settings: str) -> PlayerModel:
    typed = filter(str.strip, re.split(r"[,:](?=\s*[\w-]+\s*=)", settings))
    label = f"{name}:{settings.strip()}"[:200] if settings.strip() else name
    with prefixed(shown(label)):
        changes = tidy(dict(map(parse_setting, typed)))
        return PlayerModel.read({"name": label, "like": name} | changes)


def _from_file(path: Path, name: str | None) -> PlayerMix | None:
    data = read_toml(path)
    with prefixed(path):
        players = _players_in(data)
        if name is None:
            return PlayerMix(players, path.name)
        by_name = {model.name: model for model, _ in players}
        return people_named(by_name.get(name) or by_name[look_up("player", name, by_name)])


def _players_in(data: dict[str, object]) -> list[tuple[PlayerModel, float]]:
    for key in data.keys() - {"players"}:
        raise InputError(f"{unknown('key', key, ['players'])}. Begin each player with [[players]]")
    tables = data.get("players")
    if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
        raise InputError("it lists no players; begin each one with a line [[players]]")
    players: dict[str, tuple[PlayerModel, float]] = {}
    for place, table in enumerate(tables, 1):
        name = str(table.pop("name", table.get("like", f"player {place}")))
        with prefixed(f"the player {shown(name)}"):
            share = Share.read({"share": table.pop("share", 1)}).share
            if plain_name(name) in players:
                raise InputError("another has the same name")
            like = {"like": name} if spelling(name) in SHIPPED else {}
            players[plain_name(name)] = PlayerModel.read(like | table | {"name": name}), share
    return list(players.values())


def players_toml(players: Iterable[tuple[PlayerModel, float]]) -> str:
    """Each with its share of the mix. One whose share is 0 is only played by name."""
    tables = [{"name": model.name, "share": share} | model.to_dict() for model, share in players]
    texts = (dump_toml({"players": table}).strip() + "\n" for table in tables)
    return "\n".join(
        [dump_toml({"format": FORMAT}), *(t.replace("[players]", "[[players]]", 1) for t in texts)]
    )
