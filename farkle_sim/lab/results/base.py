"""What the lab's results share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from farkle_sim.core.config.model import Labelled
from farkle_sim.core.output.result import Method, RuledResult

from ..measures.base import Figure


@dataclass(frozen=True, eq=False, repr=False)
class LabResult(RuledResult[Labelled]):
    game: str
    seed: int

    def _method_fact(self) -> tuple[str, str]:
        simulated = f"simulated where a 95% interval is given, seed {self.seed}"
        return "Method", simulated if self.method == "simulated" else self.method


def method_of(figures: Iterable[Figure]) -> Method:
    """The least certain."""
    found = {figure.method for figure in figures}
    order: tuple[Method, ...] = "simulated", "bounded", "exact"
    return next((method for method in order if method in found), "unbounded")


def setting_text(value: object) -> str:
    if isinstance(value, bool | None):
        return {True: "on", False: "off", None: "-"}[value]
    return f"{value:,.10g}" if isinstance(value, int | float) else str(value)


def file_name(name: str, place: int) -> str:
    return (
        name.replace(".", "-")
        if re.fullmatch(r"[\w.]+", name, re.ASCII)
        else f"measure-{place + 1}"
    )
