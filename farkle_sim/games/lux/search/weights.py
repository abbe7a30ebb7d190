"""The weights of the evaluation, and their file."""

import functools
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from farkle_sim.core.config.model import Model, Real, Table
from farkle_sim.core.config.rulefile import read_toml
from farkle_sim.core.config.toml_text import FORMAT, dump_toml
from farkle_sim.core.errors import InputError, shown, unknown
from farkle_sim.core.jit.arrays import Floats, Ints

from .evaluation import FEATURES, UNIT

SHIPPED = Path(__file__).parents[1] / "data" / "evaluation.toml"


class Weights(Model):
    """In log odds. A feature that is left out counts for nothing, so older files still load."""

    about: str = ""
    weights: Annotated[dict[str, Annotated[Real, Field(ge=-100, le=100)]], Table]

    @classmethod
    def of(cls, values: Floats, about: str = "") -> "Weights":
        rounded = np.clip(values, -100, 100).round(5).tolist()
        return cls(about=about, weights=dict(zip(FEATURES, rounded, strict=True)))

    @property
    def values(self) -> Floats:
        return np.array([self.weights.get(feature, 0.0) for feature in FEATURES])

    @property
    def whole(self) -> Ints:
        return np.round(self.values * UNIT).astype(np.int64)

    def to_toml(self) -> str:
        return dump_toml({"format": FORMAT} | self.to_dict())


Evaluation = str | PathLike[str] | Weights | Mapping[str, float] | None


@functools.cache
def _shipped() -> Weights:
    return load_weights(SHIPPED)


def load_weights(source: Evaluation) -> Weights:
    if source is None or isinstance(source, Weights):
        return source or _shipped()
    if not isinstance(source, str | PathLike | Mapping):
        raise InputError(f"an evaluation is a file or a dict of weights, not {shown(source)}")
    data = {"weights": dict(source)} if isinstance(source, Mapping) else read_toml(Path(source))
    found = Weights.read(data)
    for name in found.weights.keys() - set(FEATURES):
        raise InputError(unknown("feature", name, FEATURES))
    return found
