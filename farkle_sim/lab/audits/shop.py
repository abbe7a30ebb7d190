"""The audit of the ten-bank game."""

from farkle_sim.core.people.model import ASSUMED, SHIPPED
from farkle_sim.core.runtime.processes import on_processes
from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.asymptote import EndlessError
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.base import limits
from farkle_sim.games.ten_bank.simulate.perk_choices import MEANING

from ..measures.base import Effort
from . import proposal
from .items import Findings, people_of
from .loops import endless_games, endless_turns, one_turn
from .perks import BEATEN, fitted, shopping

MOST_SECONDS = 40  # of CPU time to solve the game as it stands
SECONDS_A_TURN = 0.008  # of the limit, at each point of a search
AUDIT_POINTS = 10  # that the first part takes as long as


def audit_shop(game: ShopGame, effort: Effort) -> Findings:
    given, people = game.rules, people_of(effort)
    points = 2 * proposal.Proposer.points(given) * effort.propose
    with progress("Auditing", AUDIT_POINTS + points) as advance:
        try:
            rules = fitted(given, MOST_SECONDS)
            loops = endless_games(one_turn(rules, effort.workers))
            now = shopping(rules, people, effort)
        except EndlessError as endless:
            loops = endless_turns(given, str(endless), effort.workers)
            note = "No perk can be valued while a single turn has no bound."
            return Findings(loops=loops, method="unbounded", notes=[note])
        advance(AUDIT_POINTS)
        is_sound = all(proposal.is_fair(item, people) for item in now.items) and all(
            score.expected >= score.without_shop for score in now.players
        )
        first = second = None
        if effort.propose and not is_sound:
            proposer = proposal.Proposer(given, rules, people, effort, advance)
            with on_processes(effort.workers, points * SECONDS_A_TURN * (rules.shop.turns or 0)):
                first = proposer.by_prices({})
                second = None if first and first.works else proposer.by_a_rule()
    if first and second and len(second.unfair) >= len(first.unfair):
        second = None
    if second and effort.change_rules:
        first, second = second, None
    notes = [MEANING, BEATEN, f"Visits to the shop are from {now.games:,} simulated games."]
    notes += [ASSUMED] if people.keys() & SHIPPED.keys() else []
    if rules != given:
        notes.append(f"To be solved quickly, the game was cut down to {limits(rules)}.")
    if effort.propose and now.items:
        sound = "Every perk is fair to ordinary players already, so nothing is proposed."
        notes.append(sound if is_sound else proposal.MEANING)
        if not (is_sound or first):
            notes.append("No safe prices that were tried do better than these.")
    return Findings(
        now.items, loops, "Break-even price", "simulated", notes, first, second, now.players
    )
