"""A program that follows the manual of 0.1.0 keeps working. Names may be added, never taken."""

import json
from pathlib import Path

import pytest

import farkle_sim as fs

from . import surface

RELEASED = json.loads((Path(__file__).parent / "surface.json").read_text())
# Each is in the changelog.
REMOVED = {"match.poorer_keeps", "proposal.changes.shop.farkle_costs_bank"}


def assert_calls_still_work(old, new):
    by_place = [parameter for parameter in old if "POSITIONAL" in parameter]
    assert new[: len(by_place)] == by_place and set(old) <= set(new)
    assert not [added for added in set(new) - set(old) if added.endswith(" required")]


def assert_members_remain(old, new):
    assert old.keys() <= new.keys()
    for name, signature in old.items():
        assert (signature is None) == (new[name] is None), name
        assert_calls_still_work(signature or [], new[name] or [])


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_public_name(name):
    assert name in fs.__all__
    assert_members_remain(RELEASED["names"][name], surface.public_name(name))


@pytest.mark.parametrize("expression", RELEASED["objects"])
def test_what_a_call_returns(expression):
    assert_members_remain(RELEASED["objects"][expression], surface.returned(expression))


def test_commands_and_their_flags():
    now = surface.flags()
    lost = {command: set(old) - set(now[command]) for command, old in RELEASED["flags"].items()}
    assert len(lost) > 50 and not any(lost.values()), lost


@pytest.mark.parametrize("command", RELEASED["json"])
def test_json_keys(command):
    lost = set(RELEASED["json"][command]) - set(surface.json_keys(command))
    assert {key.removeprefix("settings.") for key in lost} <= REMOVED
