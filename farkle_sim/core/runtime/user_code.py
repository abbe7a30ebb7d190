"""Users' own functions: loading one from a file, copying it, and sending it to other machines."""

import contextlib
import importlib
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ..errors import InputError, unknown
from ..parsing.files import read_text
from ..parsing.names import name_of
from .fingerprint import fingerprint, is_users, modules_used

_registering = threading.Lock()
_imported_beside: set[str] = set()  # by the last file that was loaded


class LoadedFunction:
    """The function `name` of a Python file, which is run as `python FILE.py` would run it."""

    def __init__(self, path: Path, name: str) -> None:
        self.__name__, self._label = name, f"{path}:{name}"
        self._source = read_text(path)
        module = ModuleType("<strategy>")
        module.__file__ = str(path.resolve())
        try:
            with _importing_afresh(path.resolve().parent, module):
                exec(compile(self._source, module.__file__, "exec"), vars(module))
                found = {key: item for key, item in vars(module).items() if callable(item)}
                self._modules = modules_used(found.get(name))
        except Exception as error:
            raise InputError(f"{path} failed to load: {type(error).__name__}: {error}") from None
        if name not in found:
            raise InputError(f"{path}: {unknown('function', name, found)}")
        self._function: Callable[[object], Any] = found[name]

    def __call__(self, state: object) -> Any:
        try:
            return self._function(state)
        except Exception as error:
            raise InputError(f"{self._label} failed at {state!r}: {error!r}") from None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An import inside the function finds these modules, where their files do not exist."""
        vars(self).update(state)
        sys.modules.update(self._modules)


@contextlib.contextmanager
def _importing_afresh(folder: Path, module: ModuleType) -> Iterator[None]:
    """Let a file import those beside it as they are now, and not as they once were."""
    for name in _imported_beside:
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    sys.path.insert(0, str(folder))
    known, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_bytecode
        del sys.modules[module.__name__]
        _imported_beside.clear()
        _imported_beside.update(n for n in sys.modules.keys() - known if is_users(sys.modules[n]))


class UserFunction:
    """A user's function, which can be had again as it was before it was asked anything.

    Questions that are asked out of turn, to tabulate it, spoil whatever it remembers.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.__name__, self._function = name_of(function), function
        self.fingerprint = fingerprint(function)
        self._packed: Packed | None = None
        with contextlib.suppress(InputError):
            self._packed = pack(function)

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> "UserFunction":
        return function if isinstance(function, cls) else cls(function)

    def __call__(self, state: object) -> Any:
        return self._function(state)

    @property
    def has_changed(self) -> bool:
        """Whether it has stored anything since: notes, a count, or only a cache."""
        return fingerprint(self._function) != self.fingerprint

    def untouched(self) -> Callable[[Any], Any]:
        """The function, or a copy from before if it has changed and can be copied."""
        if self._packed and self.has_changed:
            copy: Callable[[Any], Any] = pickle.loads(self._packed.data)
            return copy
        return self._function


class Packed(NamedTuple):
    data: bytes
    has_user_code: bool


def pack(thing: object) -> Packed:
    """Pickle something with the code of the user's own modules, which no other machine has."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        has_user_code = False

        def reducer_override(self, item: object) -> object:
            self.has_user_code |= isinstance(item, FunctionType) and is_users(item)
            return super().reducer_override(item)

    pickler = Pickler(data := io.BytesIO())
    with _registering, contextlib.ExitStack() as stack:
        registered = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if is_users(module) and name == module.__name__ and name not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickler.dump(thing)
        except Exception as error:  # whatever the user's objects raise
            raise InputError(f"your function cannot be sent to another process: {error}") from None
    return Packed(data.getvalue(), pickler.has_user_code)
