import pytest

import farkle_sim as fs


@pytest.mark.parametrize(
    ("game", "key", "name"),
    [
        (fs.Yahtzee, "boxes.chance.points", "chance"),
        (fs.Yahtzee, "boxes.2.colour", "twos"),
        (fs.Combat, "hero.tools.1.times", "Twin Daggers"),
    ],
)
def test_a_fault_in_a_list_names_its_item(game, key, name):
    with pytest.raises(fs.InputError, match=f"^in {name!r}, "):
        game().set({key: -4})
