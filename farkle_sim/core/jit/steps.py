"""Compiling the steps of a kernel in as little time as numba allows.

numba optimises every function together with all that it calls, and makes machine code for it. For a
step that is wasted: only kernels call it, and each does the same work again on its own copy. A step
deep in a search would be compiled once for every caller above it. So here a step is only
translated, and left for its kernel to optimise.
"""

from collections.abc import Callable
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The kernel will."""

    def _finalize_final_module(self) -> None:
        """Keep the copy that kernels link to, and have LLVM make no machine code for this one."""
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class StepCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., object]) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class Step(CPUDispatcher):  # type: ignore[misc]
    """A compiled function that has no entry from Python."""

    def __init__(self, function: Callable[..., object], options: dict[str, object]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=StepCompiler)

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        """numba would compile another copy for each constant that it is called with."""
        return super().get_call_template(tuple(map(unliteral, args)), kws)
