"""The decorators that compile code with numba: exact arithmetic, no GIL, and a cache on disk."""

import gc
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from lollop.numerics import portable
from lollop.numerics.kernel_cache import open_cache

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: it lets the compiler reorder sums differently for each processor.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

for _, _function in inspect.getmembers(portable, inspect.isfunction):
    register_jitable(error_model="numpy")(_function)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    """Like `numba.njit`, but does not recompile for each constant that the function is passed."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    if call_template := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda kinds, named: call_template(
            tuple(map(numba.types.unliteral, kinds)), named
        )
    return dispatcher


class _PauseGarbageCollection(event.Listener):  # type: ignore[misc]
    """Pauses garbage collection while numba compiles, which saves a tenth of the time."""

    depth, was_enabled = 0, False

    def on_start(self, _: object) -> None:
        if not self.depth:
            self.was_enabled = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth and self.was_enabled:
            gc.enable()


event.register("numba:compile", _PauseGarbageCollection())


def kernel(function: F, **options: Any) -> F:
    """Compiles a function that Python calls, and caches the machine code on disk."""
    dispatcher = _dispatcher(function, **options)
    dispatcher._cache = open_cache(function)
    return cast(F, dispatcher)


def no_alloc_kernel(function: F) -> F:
    """Like `kernel`, for a function that allocates nothing. It runs without reference counting."""
    return kernel(function, _nrt=False)


def compiled(function: F) -> F:
    """Compiles a function that only kernels call, and that allocates nothing.

    It counts no references, so it may return an array only to a caller that counts none either.
    """
    return cast(F, _dispatcher(function, no_cpython_wrapper=True, _nrt=False))


def inlined(function: F) -> F:
    """Like `compiled`, but the function is always inlined into its callers."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, _dispatcher(function, **options))
