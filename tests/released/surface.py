"""The public surface of farkle-sim, as plain data.

`python -m tests.released.surface > tests/released/surface.json`, in a checkout of a release with
this folder copied in, records that release's. Only names that its manual shows are recorded.
"""

import contextlib
import inspect
import io
import json
import re
import shlex
from pathlib import Path

import typer

import farkle_sim as fs
from farkle_sim.cli import app, run

FILES = Path(__file__).parent / "files"
SHOP = "--set shop.turn_limit=3 --set shop.banks=2 --set shop.max_extra_dice=1"
MATCH, YAHTZEE, SEED = "--rules kcd --target 1000", "--set dice=3", "--seed 1"
RANDOM = "--white random --black random"
COMMANDS = [
    "rules",
    "rules zilch",
    "score 115",
    f"odds --samples 100 {SEED}",
    "solve --rules zilch",
    "solve --relic Bellows",
    "solve --reach 500",
    "solve --set scoring.singles=[1,1,1,1,1,1]",
    "advise 115234",
    "evaluate --strategy bank-at-300",
    f"simulate --turns 1000 {SEED}",
    "card",
    f"shop solve {SHOP}",
    f"shop evaluate --strategy casual {SHOP}",
    f"shop simulate --games 200 {SHOP} {SEED}",
    f"shop replay {SHOP} {SEED}",
    f"shop advise 115234 {SHOP}",
    f"shop advise --total 2000 {SHOP}",
    f"shop tables {SHOP}",
    f"shop value --games 200 {SHOP} {SEED}",
    f"shop caps --caps 0,1 --games 200 {SHOP} {SEED}",
    f"match solve {MATCH}",
    f"match advise 115234 --me 0 --rival 0 {MATCH}",
    f"match evaluate --strategy points {MATCH}",
    f"match simulate --games 200 {MATCH} {SEED}",
    f"match tournament points bank-at-300 --games 200 {MATCH} {SEED}",
    "relics list",
    f"relics value Bellows 'Tithe Box' --target 500 {SEED}",
    "loadout dice",
    "loadout value lucky:6",
    "loadout best lucky:6 odd",
    "lux rules",
    "lux turns --roll LS",
    "lux perft --depth 1",
    "lux odds --within 1",
    "lux analyse --depth 1",
    f"lux selfplay {RANDOM} --games 20 {SEED}",
    f"lux tournament random greedy --games 20 {SEED}",
    f"lux balance random --games 20 {SEED}",
    f"lux calibrate --games 8 {SEED}",
    f"lux fit --games 40 --rounds 1 {SEED}",
    "lux replay games/games.json",
    "yahtzee rules",
    "yahtzee score 33345",
    f"yahtzee solve --distribution {YAHTZEE}",
    f"yahtzee advise 133 {YAHTZEE}",
    f"yahtzee evaluate --strategy greedy {YAHTZEE}",
    f"yahtzee simulate --games 200 {YAHTZEE} {SEED}",
    f"yahtzee daily --date 2026-03-14 --strategy par {YAHTZEE}",
    f"yahtzee rate 2026-03-14 {YAHTZEE}",
    "yahtzee review log-2026-03-14.txt",
    "combat list",
    "combat rules",
    "combat solve",
    "combat advise 1 4 4 5 6",
    "combat evaluate --strategy steady",
    f"combat simulate --games 200 {SEED}",
    "combat craft --face ember --set enemy.health=30",
    f"combat run --strategy outlook --games 10 {SEED}",
    "sweep farkle --list",
    "sweep farkle --vary dice=2,3",
    f"tune farkle --vary scoring.straight=0:5000 --target expected=590 {SEED}",
    "compare farkle zilch kcd",
    f"audit shop --games 200 {SHOP} {SEED}",
]
OBJECTS = [
    *(f"turn.{call}" for call in ("score('15')", "odds(samples=9)", "solve()", "reach(500)")),
    *(f"turn.{call}" for call in ("advise('15')", "advise('15').best", "evaluate('bank-at-300')")),
    *(f"turn.{call}" for call in ("simulate(turns=9)", "card()", "solve().distribution", "rules")),
    *(f"turn.{call}" for call in ("state('15')", "state('15').keeps[0]", "state('15').actions[0]")),
    *(f"shop.{call}" for call in ("solve()", "simulate(games=9)", "replay()", "advise()")),
    *(f"shop.{call}" for call in ("state()", "tables()", "value(games=99)", "caps([0], games=9)")),
    *(f"match.{call}" for call in ("solve()", "evaluate('points')", "simulate(games=9)")),
    *(
        f"match.{call}"
        for call in ("state()", "advise('15', me=0, rival=0)", "tournament(games=9)")
    ),
    *(f"loadouts.{call}" for call in ("value('lucky:6')", "best('lucky:6')", "dice()")),
    *(f"lux.{call}" for call in ("state()", "turns(roll='LS')", "selfplay('random', 'random', 9)")),
    *(f"lux.{call}" for call in ("replay('games/games.json')", "calibrate(games=8)")),
    *(f"yahtzee.{call}" for call in ("state('133')", "solve()", "advise('133')", "score('133')")),
    *(f"yahtzee.{call}" for call in ("simulate(games=9)", "daily('2026-03-14')")),
    *(f"combat.{call}" for call in ("state('14456')", "solve()", "advise('14456')")),
    *(f"combat.{call}" for call in ("simulate(games=9)", "run('outlook', 5)", "contents()")),
    "fs.best_holds(sum, 2)",
    "fs.value_relics(['Bellows'], {'match': {'target': 500}})",
    "fs.sweep(turn, {'dice': [2]})",
    "fs.tune(turn, {'dice': (2, 3)}, {'expected': 100})",
    "fs.compare(turn, turn)",
    "fs.menu(turn)",
    "fs.audit(yahtzee)",
]


def signature(function):
    """For each parameter: its name, its kind, and its default if that is plain."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, str | int | float | None) else "optional"

    parameters = inspect.signature(function).parameters.values()
    public = (p for p in parameters if p.name[0] != "_" and p.name != "self")
    return [f"{p.name} {p.kind.name} {default(p.default)}" for p in public]


def members(thing):
    """With the signature of each that is a method."""
    names = {*dir(thing), *getattr(thing, "model_fields" if isinstance(thing, type) else "", ())}
    found = {name: inspect.getattr_static(thing, name, None) for name in sorted(names)}
    return {
        name: signature(getattr(thing, name)) if _is_ours(member) else None
        for name, member in found.items()
        if name[0] != "_"
    }


def _is_ours(member):
    function = getattr(member, "__func__", member)
    return inspect.isfunction(function) and function.__module__.startswith("farkle_sim")


def public_name(name):
    thing = getattr(fs, name)
    built_by_users = not re.search("State$|Error$|^(Distribution|Keep|Action|Change|Use)$", name)
    has_fields = hasattr(
        thing, "model_fields"
    )  # which are its arguments, and are among its members
    called = {"()": signature(thing)} if built_by_users and not has_fields else {}
    return called | (members(thing) if isinstance(thing, type) else {})


def returned(expression):
    small = {"shop.turn_limit": 3, "shop.banks": 2, "shop.max_extra_dice": 1}
    games = {"turn": fs.Farkle({"dice": 2}), "shop": fs.ShopGame().set(small), "lux": fs.Lux()}
    games |= {"match": fs.Match({"dice": 2, "match": {"target": 300}}), "loadouts": fs.Loadouts()}
    games |= {"yahtzee": fs.Yahtzee({"dice": 3}), "combat": fs.Combat(), "fs": fs}
    with contextlib.chdir(FILES):
        return members(eval(expression, games))


def flags(group=None, path=""):
    """By command. An argument is named by its place."""
    group = group or typer.main.get_command(app)
    arguments = [p for p in group.params if p.param_type_name == "argument"]
    options = (p for p in group.params if p not in arguments)
    names = [name for option in options for name in (*option.opts, *option.secondary_opts)]
    found = {path.strip(): [*(f"argument {n + 1}" for n in range(len(arguments))), *sorted(names)]}
    for word, command in getattr(group, "commands", {}).items():
        found |= flags(command, f"{path} {word}")
    return found


def json_keys(command):
    def keys(data, prefix):
        if isinstance(data, dict):
            for key, value in data.items():
                yield prefix + key
                yield from keys(value, f"{prefix}{key}.") if "rules" not in key else ()
        for item in data if isinstance(data, list) else ():
            yield from keys(item, prefix)

    out = io.StringIO()
    with contextlib.chdir(FILES), contextlib.redirect_stdout(out), contextlib.suppress(SystemExit):
        run([*shlex.split(command), "--json"])
    return sorted(set(keys(json.loads(out.getvalue()), "")))


def _record():
    root = Path(fs.__file__).parents[1]
    pages = [root / "README.md", *(p for p in root.glob("docs/*.md") if p.stem != "architecture")]
    code = re.findall(r"```.*?```|`[^`]+`", " ".join(p.read_text("utf-8") for p in pages), re.S)
    shown = {"()", *re.findall(r"\w+", " ".join(code).replace("-", "_")), *fs.__all__}
    shown |= {word for command in flags() for word in command.split()}

    def in_manual(found):
        return {name: about for name, about in found.items() if name in shown}

    return {
        "names": {name: in_manual(public_name(name)) for name in fs.__all__},
        "objects": {expression: in_manual(returned(expression)) for expression in OBJECTS},
        "flags": flags(),
        "json": {command: json_keys(command) for command in COMMANDS},
    }


if __name__ == "__main__":
    parts = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
        + "\n}"
        for part, found in _record().items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
