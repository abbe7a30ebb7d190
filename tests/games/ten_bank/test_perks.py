import numpy as np
import pytest

from farkle_sim import ShopGame, audit
from farkle_sim.games.ten_bank.simulate.break_even import break_even

SHOP = {"turn_limit": 6, "banks": 3, "max_extra_dice": 1}
LUCKY = """
[shop]
turn_limit = 6
banks = 3
for_sale = ["multiplier", "Lucky Streak", "insurance"]
[shop.perks.lucky-streak]
name = "Lucky $treak$"
price = 50
effects = [{ on = "hot dice", add = 500, uses_per_game = 1, forced = true }]
"""


@pytest.fixture(scope="module")
def values():
    return ShopGame({"shop": SHOP}).value(games=5000, seed=1)


def test_losses_and_gains_are_differences_of_solved_games(values):
    assert len(values.rows) == 4 * 2 * 2
    for row in values.rows:

        def score(for_sale, row=row):
            shop = SHOP | {"for_sale": for_sale, "turn_limit": row.turn_limit}
            return ShopGame({"shop": shop}).evaluate(row.strategy).expected

        others = [key for key in values.verdicts if key != row.perk]
        assert row.loss_without == pytest.approx(score(None) - score(others), abs=0.01)
        assert row.gain_alone == pytest.approx(score([row.perk]) - score([]), abs=0.01)


def test_purchases_are_those_of_the_simulator(values):
    run = ShopGame({"shop": SHOP}).simulate("optimal", 5000, seed=1)
    assert {row.perk: row.bought for row in values.rows[:4]} == pytest.approx(run.purchases)


@pytest.mark.parametrize("total", [0, 300, 700, 1450, 2500, 9000])
def test_break_even_is_the_most_that_a_player_would_pay(total):
    game = ShopGame({"shop": SHOP})

    def best_without_buying_it(total, held):
        advice = game.advise(total=total, banks=2, turns_left=4, held=held)
        return max(c.value for c in (advice, *advice.alternatives) if "multiplier" not in c.buy)

    (price,) = break_even(game._solver.optimal(), 4, 2, np.array([[total, 2, 0, 0]]))
    none = best_without_buying_it(total, ())
    assert best_without_buying_it(total - int(price), "multiplier") >= none - 0.01
    assert price == total or best_without_buying_it(total - int(price) - 1, "multiplier") < none


@pytest.mark.slow
def test_a_fifth_perk_from_a_rule_file_gets_a_value(tmp_path):
    (tmp_path / "lucky.toml").write_text(LUCKY)
    game = ShopGame(tmp_path / "lucky.toml")
    values = game.value(games=2000, seed=1)
    lucky = values.to_dict()["perks"]["lucky_streak"]
    assert lucky["loss_without"] > 100 and 50 < lucky["break_even"] < 1000
    assert values.verdicts["lucky_streak"] == "bargain" != values.verdicts["insurance"]
    assert tmp_path / "out" / "worth-lucky_streak.png" in values.save(tmp_path / "out")
    (tmp_path / "again.toml").write_text(game.rules.to_toml())
    assert ShopGame(tmp_path / "again.toml").rules == game.rules
    dearer = game.set({"shop.prices.lucky_streak": 5000})
    assert dearer.value(games=10).verdicts["lucky_streak"] == "trap"


def test_a_perk_that_cannot_be_held_is_no_trap():
    game = ShopGame({"shop": SHOP | {"max_extra_dice": 0}})
    assert game.value(games=10).verdicts["extra_die"] == "over the cap"


def test_more_dice_score_more():
    rows = ShopGame({"shop": SHOP}).caps([0, 2], games=20_000, seed=1).rows
    assert rows[1]["optimal"] == pytest.approx(6719.083773)
    assert rows[0]["strong"] < 0.8 * rows[1]["strong"] < rows[1]["optimal"]


def test_value_and_audit_give_a_perk_the_same_worth_and_verdict():
    game = ShopGame({"dice": 4, "shop": {"turn_limit": 6, "banks": 2, "max_extra_dice": 1}})
    values, audited = game.value(seed=1), audit(game, propose=False, seed=1)
    for row, item in zip(values._of("optimal"), audited.items, strict=True):
        assert (row.break_even, row.taken) == pytest.approx((item.worth, item.taken), nan_ok=True)
        assert item.verdict.startswith(row.verdict)
    assert repr(values).count("Verdict") == 2  # one for each player
