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


@pytest.fixture(scope="module")
def audited():
    return fs.audit(SHOP, **HOW)


def test_under_each_proposal_the_shop_pays_for_everyone(audited, tmp_path):
    audited.save(tmp_path)
    proposals = {"proposal": audited.proposal, "second-proposal": audited.second_proposal}
    for name, proposal in proposals.items():
        proposed = fs.ShopGame(tmp_path / f"{name}.toml")
        assert proposed.solve().expected == pytest.approx(proposal.expected)
        for player in ("novice", "regular", "expert", "casual"):
            bare = proposed.set({"shop.for_sale": []})
            assert proposed.evaluate(player).expected >= bare.evaluate(player).expected


def test_only_the_second_proposal_changes_a_rule_and_it_does_better(audited):
    first, second = audited.proposal, audited.second_proposal
    rules = [[key for key in p.changes if ".prices." not in key] for p in (first, second)]
    assert list(map(len, rules)) == [0, 1] and len(second.unfair) < len(first.unfair)
    again = fs.audit(fs.ShopGame(second.rules), propose=False, games=4000, seed=2)
    for item in (item for item in again.items if item.name not in second.unfair):
        assert all(0.22 < item.by_skill[name].taken < 0.92 for name in ("novice", "regular"))


@pytest.mark.slow
def test_the_main_proposal_changes_a_rule_once_it_may(audited):
    allowed = fs.audit(SHOP, change_rules=True, **HOW)
    assert allowed.proposal.changes == audited.second_proposal.changes
    assert allowed.second_proposal is None


def test_a_perk_that_traps_only_one_kind_of_player_shows_as_such():
    game = SHOP.set({"shop.for_sale": ["multiplier"], "shop.prices.multiplier": 700})
    hasty = fs.PlayerModel(name="hasty", caution=20, noise=2, hoarding=-0.8)
    (item,) = fs.audit(game, propose=False, strategy=[hasty, "expert"], **HOW).items
    assert item.by_skill["hasty"].verdict == "trap" != item.by_skill["expert"].verdict
    assert game.evaluate(hasty).expected < game.set({"shop.for_sale": []}).evaluate(hasty).expected


def test_a_farkle_that_costs_nothing_lets_the_rules_alone_score_for_ever(audited):
    assert not audited.unbounded[0].items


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


@pytest.mark.slow
def test_a_perk_that_cannot_be_held_is_not_repriced():
    found = fs.audit(SHOP.set({"shop.max_extra_dice": 0, "shop.prices.multiplier": 100}), **HOW)
    assert "shop.prices.extra_die" not in found.proposal.changes
    assert "Extra Die" not in found.proposal.unfair
