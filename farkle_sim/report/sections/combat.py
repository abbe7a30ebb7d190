"""The report's section on dice combat."""

import functools
import itertools
from typing import Any

from farkle_sim.core.errors import InputError
from farkle_sim.core.output.view import Grid
from farkle_sim.core.stats.estimate import share
from farkle_sim.core.text import counted, listed, plus_minus
from farkle_sim.games.combat.game import Combat
from farkle_sim.games.combat.results.runs import Runs
from farkle_sim.games.combat.results.solution import FightSolution
from farkle_sim.games.combat.rules.parts import Face
from farkle_sim.games.combat.runs.rewards import pool_of

from ..section import Finding, Section, Settings, Topic, Writers, against, simulated, written

HARMLESS = 0.01  # of runs, that a fight ends
NOTICED = 0.02  # of a chance of winning
SHOWN_REWARDS = 4  # of the best, and of the worst


def section(settings: Settings) -> Section:
    game = Combat(settings.rules)
    runs = functools.cache(lambda: _runs(game, settings))
    writers: Writers = {
        "What did your changes do?": against,
        "Where do runs die?": lambda *_: _deaths(runs()),
        "Which rewards are out of line?": lambda *_: _rewards(runs()),
        "Does it matter what one holds?": _fight,
        "Which face is best to craft?": _craft,
    }
    assumptions = [
        "A hero holds and rerolls dice to fight. A run is a series of fights, each with a reward.",
        *([] if settings.rules else ["The rewards and enemies are farkle-sim's own."]),
    ]
    return written("Dice combat", game, settings, assumptions, writers)


def _runs(game: Combat, settings: Settings) -> Runs:
    if not game.rules.run:
        raise InputError("the rules have no [run]")
    games, trials = settings.size((60, 400), (1000, 10_000))
    return game.run(games=games, trials=trials, **settings.fresh())


def _deaths(runs: Runs) -> Topic:
    fights = [row for row in runs.fights if row["strategy"] == "random"]
    easy = list(itertools.takewhile(lambda row: row["deaths"] < HARMLESS, fights))
    worst, findings = max(fights, key=lambda row: row["deaths"]), []
    if worst["deaths"] > 0:
        findings.append(
            Finding(
                f"The first {len(easy)} fights are no threat."
                if easy[1:]
                else f"{worst['enemy']} is the hardest fight.",
                (f"Each ends under {HARMLESS:.0%} of simulated runs, while " if easy[1:] else "")
                + f"{worst['enemy']} ends {worst['deaths']:.0%} when rewards are picked at random.",
                f"Make {easy[-1]['enemy']} harder, to smooth the climb." if easy[1:] else "",
                leads=True,
            )
        )
    wins = {row["strategy"]: row for row in runs.strategies}
    careful, idle = wins["outlook"], wins["random"]
    matters = careful["low"] > idle["high"]
    findings.append(
        Finding(
            f"The choice of rewards {'matters' if matters else 'hardly matters'}.",
            f"A player who thinks ahead wins {careful['win']:.0%} of simulated runs, and one who "
            f"picks at random {idle['win']:.0%}.",
            "Show what each reward will do before it is picked."
            if matters
            else "Make the rewards differ more.",
        )
    )
    method = [
        f"{simulated(runs.games, 'runs for each way of choosing', runs.seed)} 'outlook' thinks "
        "ahead, and the others favour one kind of reward. The hero holds dice by 'steady'."
    ]
    plots = {"runs-fights": ("The runs still alive after each fight", runs._plots()["fights"])}
    return Topic(findings, (), plots, method, {"runs": runs.strategies, "runs-fights": runs.fights})


def _named(reward: dict[str, Any]) -> str:
    same = reward["name"].lower() in reward["about"].lower()
    return str(reward["about"] if same else f"{reward['name']} ({reward['about']})")


def _rewards(runs: Runs) -> Topic | None:
    known = [row for row in runs.rewards if row["stderr"] > 0]
    if not known:
        return None
    best, worst, findings = known[0], known[-1], []
    if best["low"] > 0:
        middle = known[len(known) // 2]
        stands_out = best["low"] > middle["high"]
        findings.append(
            Finding(
                f"{_named(best)} is the strongest reward.",
                f"It adds {100 * best['worth']:.0f} percentage points of simulated wins, against "
                f"{100 * middle['worth']:.0f} for a middling one.",
                "Weaken it, or offer it less often." if stands_out else "",
                leads=True,
            )
        )
    if harmful := [row for row in known if row["high"] < 0]:
        named = listed([_named(row) for row in harmful[-3:]])
        findings.append(
            Finding(
                f"{named} {'are' if harmful[1:] else 'is'} worse than nothing.",
                f"Taking {worst['name']} costs {-100 * worst['worth']:.0f} percentage points of "
                "simulated wins.",
                f"Strengthen {'them' if harmful[1:] else 'it'}.",
                leads=True,
            )
        )
    if len(known) > 2 * SHOWN_REWARDS:
        del known[SHOWN_REWARDS:-SHOWN_REWARDS]
    grid = Grid(
        "The best and worst rewards",
        ["Reward", "Kind", "Percentage points of wins"],
        [
            [_named(r), r["kind"], plus_minus(100 * r["worth"], 100 * (r["high"] - r["worth"]), 0)]
            for r in known
        ],
        labels=2,
    )
    method = [
        f"{simulated(runs.trials, 'runs', runs.seed)} They pick at random, and each reward is "
        "compared with taking nothing."
    ]
    return Topic(findings, [grid], {}, method, {"runs-rewards": runs.rewards})


def _fight(game: Combat, settings: Settings) -> Topic:
    best, foe = game.solve(**settings.fresh()), game.rules.foe
    if not isinstance(best, FightSolution):
        claim = f"The hero wins {share(best._estimate)} of simulated fights against {foe}."
        return Topic([Finding(claim, "The fight is too large to solve for the best holds.")])
    matters = best.win - best.win_for_damage > NOTICED
    finding = Finding(
        "Holding for the most damage loses fights."
        if matters
        else "Holding for the most damage is enough.",
        f"Against {foe}, playing to win wins {best.win:.1%} of fights, and playing for damage "
        f"{best.win_for_damage:.1%}.",
        "Show both healths beside the dice, since the best hold depends on them."
        if matters
        else "For harder choices, add faces that block or heal.",
    )
    tables = {"fight-differences": best._tables()["differences"]}
    return Topic([finding], method=["Exact."], tables=tables)


def _craft(game: Combat, settings: Settings) -> Topic:
    faces = pool_of(game.rules.run_played.faces, "face", Face)[: settings.size(3, None)]
    found = game.craft([face.model_dump(exclude_none=True) for face in faces], **settings.fresh())
    effects = {face.name or face.about: face.about for face in faces}
    names = {name: _named({"name": name, "about": about}) for name, about in effects.items()}
    best, helps = found.best, found.best.gain > NOTICED
    finding = Finding(
        f"{names[best.face]} is the best of {counted(len(faces), 'face')}."
        if helps
        else "No crafted face changes this fight much.",
        f"In place of a {best.replaces}, {best.face} takes the hero's wins against "
        f"{game.rules.foe} from {found.win:.0%} to {best.win:.0%}.",
        "Price the faces in the order of this table." if helps else "",
    )
    grid = Grid(
        "With one crafted face",
        ["Face", "Hero wins"],
        [[names[craft.face], f"{craft.win:.0%}"] for craft in found.by_face],
    )
    method = [f"{found.method.capitalize()}, with each face in its best place.", *found._notes()]
    return Topic([finding], [grid], {}, method, found._tables())
