"""The audit of the ten-bank game."""

from farkle_sim.core.runtime.progress import progress
from farkle_sim.engines.push_your_luck.asymptote import EndlessError
from farkle_sim.games.ten_bank.game import ShopGame
from farkle_sim.games.ten_bank.results.base import limits
from farkle_sim.games.ten_bank.simulate.perk_choices import MEANING

from ..measures.base import Effort
from .items import Findings
from .loops import endless_games, endless_turns, one_turn
from .perks import BEATEN, fitted, shopping
from .proposal import ROUNDS, is_a_choice, propose

MOST_SECONDS = 40  # of CPU time to solve the game as it stands; a search solves it several times


def audit_shop(game: ShopGame, effort: Effort) -> Findings:
    given, proposing = game.rules, effort.propose
    with progress("Auditing", 1 + ROUNDS * proposing) as advance:
        try:
            rules = fitted(given, MOST_SECONDS)
            loops = endless_games(one_turn(rules, effort.workers))
            now = shopping(rules, effort)
        except EndlessError as endless:
            loops = endless_turns(given, str(endless), effort.workers)
            note = "No perk can be valued while a single turn has no bound."
            return Findings(loops=loops, method="unbounded", notes=[note])
        advance(1)
        needed = proposing and not all(map(is_a_choice, now.items))
        proposal = propose(given, now, effort, lambda: advance(1)) if needed else None
    notes = [
        MEANING,
        BEATEN,
        f"Play is best play, and its visits are from {now.games:,} simulated games.",
    ]
    if rules != given:
        notes.append(f"To be solved quickly, the game was cut down to {limits(rules)}.")
    if proposing and now.items and not needed:
        notes.append("Every perk is a real choice already, so nothing is proposed.")
    return Findings(now.items, loops, "Break-even price", "simulated", notes, proposal)
