import pytest

import farkle_sim as fs
from farkle_sim.games.combat.runs.rewards import Build, Rewards

from .test_fights import fight


def with_reward(dice, face):
    run = {"enemies": [{"health": 9, "attacks": 1}] * 2, "tools": [], "relics": [], "faces": [face]}
    return fs.Combat({"hero": {"health": 9, "dice": dice, "rolls": 1}, "run": run})


def mean_pips(game, crafted):
    arms = Rewards(game.rules).roll_outcomes(Build(faces=(0,) * crafted), game.rules.foe)
    return arms.for_damage[0].expected


@pytest.mark.parametrize("scale", [1, 0.01, 50])
@pytest.mark.parametrize(("face", "mean"), [(9, 32 / 5), ({"pips": 9, "weight": 6}, 59 / 8)])
def test_a_crafted_face_has_the_weight_of_its_side_or_its_own_to_scale(scale, face, mean):
    game = with_reward([{"faces": [1, 2, 3], "weights": [3 * scale, scale, scale]}], face)
    craft = next(craft for craft in game.craft().crafts if craft.replaces == "1")
    assert (craft.damage, mean_pips(game, 1)) == pytest.approx((mean, mean))


def test_rewards_go_on_sides_that_can_show_and_on_one_die_after_another():
    assert mean_pips(with_reward([{"faces": [1, 2, 4], "weights": [0, 1, 1]}], 8), 1) == 6
    twins = with_reward([{"faces": [1, 1], "count": 2}], {"pips": 5, "weight": 3})
    assert mean_pips(twins, 2) == pytest.approx(8)


@pytest.mark.parametrize(("weight", "message"), [(0, "never show"), (1e308, "within a factor")])
def test_a_face_that_cannot_be_crafted(weight, message):
    with pytest.raises(fs.InputError, match=f"run.faces.1: .*{message}"):
        with_reward([[1]], {"pips": 3, "weight": weight})
    with pytest.raises(fs.InputError, match=message):
        fight().craft([{"pips": 3, "weight": weight}])


def test_dice_with_which_the_fight_cannot_end_score_nothing():
    found = fight({"dice": [[0, 1]]}, {"attacks": 0}).craft([0])
    wins = {craft.replaces: craft.win for craft in found.crafts}
    assert wins == {"0": pytest.approx(1), "1": 0}
    assert "with 0 for 1 on die 1" in found.to_dict()["notes"][0]
    stuck = fight({"dice": [[0]]}, {"attacks": 0})
    assert stuck.craft([3]).best.gain == pytest.approx(1)
    with pytest.raises(fs.InputError, match="cannot end"):
        stuck.craft([0])
