"""The rule file of Lux et Umbra."""

import contextlib
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from farkle_sim.core.config.model import Labelled, Real, Whole
from farkle_sim.core.config.rulefile import RuleBook
from farkle_sim.core.parsing.sheet import read_number
from farkle_sim.core.text import counted

from .notation import read_fen, write_fen

MAX_TURNS = 100_000


def _as_typed(value: object) -> object:
    """`2/3` and `60%` too."""
    with contextlib.suppress(OverflowError):
        return float(read_number(value, None)) if isinstance(value, str) else value
    return value


class LuxRules(Labelled):
    light: Annotated[Real, BeforeValidator(_as_typed), Field(ge=0, le=1)]  # each die's chance
    must_leave_second: bool
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)]
    start: Annotated[str, AfterValidator(lambda fen: write_fen(*read_fen(fen)))]

    @property
    def chances(self) -> tuple[Fraction, ...]:
        """Of LL, LS and SS. A `light` of 0.3333333333 is a third."""
        light = Fraction(str(self.light))
        simple = light.limit_denominator(1000)
        light = simple if abs(simple - light) < 1e-9 else light
        return light**2, 2 * light * (1 - light), (1 - light) ** 2

    @property
    def label(self) -> str:
        """The switches that are not as usual."""
        usual = RULE_BOOK.load(RULE_BOOK.default)
        changes = [f"Light {100 * self.light:.4g}%"] if self.light != usual.light else []
        if self.must_leave_second:
            changes.append("must leave a second move")
        if self.max_turns != usual.max_turns:
            changes.append(f"at most {counted(self.max_turns, 'turn')}")
        if self.start != usual.start:
            changes.append(f"from {self.start}")
        return (
            ", ".join(([self.name] if self.name != usual.name else []) + changes)
            or "standard rules"
        )


RULE_BOOK = RuleBook(LuxRules, Path(__file__).parents[1] / "presets", default="standard")
