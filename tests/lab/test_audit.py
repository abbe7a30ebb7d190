import pytest

import farkle_sim as fs

SHOP = fs.ShopGame().set({"shop.turn_limit": 6, "shop.banks": 3, "shop.max_extra_dice": 1})
HOW = {"games": 2000, "seed": 1}


def test_planted_faults_in_the_shop_are_named():
    weak = {
        "name": "Weak",
        "price": 700,
        "effects": SHOP.rules.to_dict()["shop"]["perks"]["multiplier"]["effects"],
    }
    weak["effects"][0]["times"] = 1.5
    changes = {
        "shop.perks.weak": weak,
        "shop.prices.insurance": 90_000,
        "shop.prices.multiplier": 50,
    }
    game = SHOP.set(
        changes | {"shop.for_sale": ["weak", "insurance", "multiplier"], "shop.turn_limit": 5}
    )
    found = fs.audit(game, propose=False, **HOW)
    assert "Farkle Insurance" in found.never and found.always == ["2x Multiplier"]
    assert found.beaten["Weak"] == ["2x Multiplier"] and found.proposal is None
    without = game.set({"shop.for_sale": ["weak", "multiplier"]})
    assert without.solve().expected == pytest.approx(game.solve().expected)


def test_under_the_proposal_every_perk_is_bought_and_passed_over(tmp_path):
    found = fs.audit(SHOP, **HOW)
    assert found.always and found.proposal.works
    found.save(tmp_path)
    proposed = fs.ShopGame(tmp_path / "proposal.toml")
    assert proposed.solve().expected == pytest.approx(found.proposal.expected)
    again = fs.audit(proposed, propose=False, games=2000, seed=2)
    assert not (again.never or again.always or again.beaten)
    assert all(loop.items for loop in again.unbounded) and not found.unbounded[0].items
    assert min(proposed.simulate(games=2000, seed=3).purchases.values()) > 0.05


def test_a_loop_in_the_shop_keeps_paying_as_the_turn_limit_rises():
    def late_gain(price):
        changes = {"shop.for_sale": ["extra_bank"], "shop.prices.extra_bank": price}
        game = SHOP.set(
            changes | {"shop.farkle_costs_bank": True, "dice": 5, "shop.turn_limit": 40}
        )
        scores = game.solve().by_turn_limit
        loops = fs.audit(game, propose=False, **HOW).unbounded
        return [loop.items for loop in loops], scores[40] - scores[39] > 1

    assert late_gain(100) == ([("Extra Bank",)], True)
    assert late_gain(1000) == ([], False)


def test_a_perk_that_never_lets_a_turn_end_is_named():
    charm = {"name": "Charm", "price": 100, "effects": [{"on": "farkle", "rescue": True}]}
    found = fs.audit(SHOP.set({"shop.perks.charm": charm}), **HOW)
    assert found.method == "unbounded" and [loop.items for loop in found.unbounded] == [("Charm",)]


def test_planted_faults_among_relics_are_named():
    def relic(name, price, **does):
        return {"name": name, "price": price, "effects": [{"on": "bank", **does}]}

    relics = [relic("Good", 1, add=100), relic("Dear", 2, add=50), relic("Cursed", 3, times=0.5)]
    found = fs.audit(fs.Farkle({"dice": 3, "relics": relics}))
    assert (found.always, found.never, found.beaten["Dear"]) == (["Good"], ["Cursed"], ["Good"])


def test_a_yahtzee_box_is_beaten_by_one_that_always_scores_as_much():
    boxes = [
        {"name": "any", "points": "sum"},
        {"name": "pair", "alike": 2, "points": "sum"},
        {"name": "run", "run": 3, "points": 30},
    ]
    game = fs.Yahtzee({"dice": 3, "boxes": boxes, "upper": {"bonus": 0}, "extends": "yatzy"})
    assert fs.audit(game).beaten == {"pair": ["any"]}


def test_a_combat_tool_is_beaten_by_a_stronger_one():
    tools = [{"name": "Big", "add": 9}, {"name": "Small", "add": 1}]
    enemies = [{"health": 40, "attacks": [10]}] * 2
    run = {"enemies": enemies, "tools": tools, "relics": [], "faces": [], "heal": 0}
    game = fs.Combat({"hero": {"health": 45, "dice": 3}, "run": run})
    assert fs.audit(game, games=50, seed=1).beaten == {"Small": ["Big"]}
