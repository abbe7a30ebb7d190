"""What every game does with its rules."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, ClassVar, Generic, Self

from .config.rulefile import M, RuleBook


class Game(Generic[M]):
    """A game never changes. It remembers what it has solved, so keep it to ask more."""

    _book: ClassVar[RuleBook[Any]]

    def __init__(self, rules: str | PathLike[str] | Mapping[str, object] | M | None = None) -> None:
        self._rules: M = self._book.load(rules)

    @classmethod
    def presets(cls) -> list[str]:
        """Their names, the default first."""
        return cls._book.presets()

    @property
    def rules(self) -> M:
        return self._rules

    def set(self, changes: Mapping[str, object]) -> Self:
        """The game with settings changed. Keys are dotted, as after `--set`."""
        return type(self)(self.rules.set(changes))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what it has solved."""
        return type(self), (self.rules,)
