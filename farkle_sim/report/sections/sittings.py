"""The report on the ten-bank game as written, with no turn limit and no cap on dice."""

from farkle_sim.core.dice import MAX_DICE
from farkle_sim.core.people.model import ROLLS_A_MINUTE
from farkle_sim.core.text import counted, listed
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.as_written import AsWritten
from farkle_sim.games.ten_bank.results.runaways import TOLERATED

from ..section import Finding, Settings, Topic, simulated

NOTICED = 0.9  # of the games that run away are left without a perk that speeds it


def sittings(game: ShopGame, settings: Settings) -> Topic:
    found = game.as_written(games=settings.size(300, 2000), **settings.fresh())
    grids = [found._sittings_grid(), found._cures_grid()]
    return Topic(
        [_runaways(found), *_causes(found)],
        [grid for grid in grids if grid.rows],
        {name: ("How soon games run away", plot) for name, plot in found._plots().items()},
        [simulated(found.games, "sittings of each player", found.seed), *found._meaning()],
        found._tables(),
        files={name: text for name, text in found._files().items() if text},
    )


def _runaways(found: AsWritten) -> Finding:
    first, *_, last = found.players
    worst = max(found.players, key=lambda row: row["ran_away"])
    if worst["ran_away"] <= TOLERATED:
        return Finding(
            "As written, games do not run away.",
            f"A {first['name']} scores about {first['median']:,} in a sitting, and an "
            f"{last['name']} {last['median']:,} (simulated).",
            "No cap on dice is needed.",
            leads=True,
        )
    minutes = counted(max(round(worst["runaway_rolls"] / ROLLS_A_MINUTE), 1), "minute")
    evidence = (
        f"{first['ran_away']:.0%} of a {first['name']}'s games and {last['ran_away']:.0%} of an "
        f"{last['name']}'s pass {MAX_DICE} dice, half of them within {minutes} (simulated)."
    )
    cure = next((each["about"] for each in found.cures), None)
    advice = (
        f"The smallest cure: {cure}."
        if cure
        else "No one change cures it; set a turn limit and a cap."
    )
    return Finding("As written, games run away.", evidence, advice, leads=True)


def _causes(found: AsWritten) -> list[Finding]:
    """For the least skilled player whose games run away."""
    player = next((row for row in found.players if row["ran_away"] > TOLERATED), None)
    if not player:
        return []
    title, usual = found.rules.shop.title, player["ran_away"]
    left = {
        title(row["perk"]): row["ran_away"] for row in found.causes if row["name"] == player["name"]
    }
    needed = [name for name, share in left.items() if share <= TOLERATED]
    speeding = [name for name, share in left.items() if TOLERATED < share < NOTICED * usual]
    claim = (
        f"{listed(needed)} {'cause' if needed[1:] else 'causes'} it."
        if needed
        else "No one perk causes it."
    )
    helps = [f"{left[name]:.0%} without {name}" for name in sorted(speeding, key=left.__getitem__)]
    evidence = (
        f"Others speed it up: the {usual:.0%} of a {player['name']}'s games would be "
        f"{listed(helps)}."
        if helps
        else "Taking any other perk out of the shop changes little."
    )
    return [Finding(claim, evidence)]
