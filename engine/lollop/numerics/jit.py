"""The one policy for compiled code: exact arithmetic, no GIL, and a cache that cannot go stale."""

import contextlib
import functools
import gc
import hashlib
import inspect
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import event
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from lollop.numerics import portable

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: it lets the compiler reorder sums differently for each processor.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

for _, _function in inspect.getmembers(portable, inspect.isfunction):
    register_jitable(error_model="numpy")(_function)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    """Left to itself, numba compiles a function anew for each constant that it is called with."""
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    if usual := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda kinds, named: usual(
            tuple(map(numba.types.unliteral, kinds)), named
        )
    return dispatcher


class _CollectorPause(event.Listener):  # type: ignore[misc]
    """The compiler makes millions of objects. Sifting them takes a tenth of its time."""

    depth, was_on = 0, False

    def on_start(self, _: object) -> None:
        if not self.depth:
            self.was_on = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth and self.was_on:
            gc.enable()


event.register("numba:compile", _CollectorPause())


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    dispatcher = _dispatcher(function, **options)
    dispatcher._cache = _open_cache(function)
    return cast(F, dispatcher)


def hot_loop(function: F) -> F:
    """A kernel that allocates nothing, and so needs no reference counts in its loops."""
    return kernel(function, _nrt=False)


def compiled(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing.

    It counts no references, so it may return an array only to a caller that counts none either.
    """
    return cast(F, _dispatcher(function, no_cpython_wrapper=True, _nrt=False))


def inlined(function: F) -> F:
    """The same, and always copied into its callers."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, _dispatcher(function, **options))


@functools.cache
def cpu_features() -> str:
    """The features that code is compiled for, as LLVM writes them: `+avx2,-avx512f,…`."""
    chosen = numba.config.CPU_FEATURES
    if chosen is not None:
        return str(chosen)
    with contextlib.suppress(RuntimeError):  # LLVM cannot ask every kind of processor
        return str(llvm.get_host_cpu_features().flatten())
    return ""


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache that costs only a compile when it is damaged or its disk is full."""

    announced = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = self._load_quickly(signature, context)
        except Exception:  # a damaged pickle can raise anything
            found = None
            with contextlib.suppress(OSError):
                self.flush()
        if found is None and not _ForgivingCache.announced:
            _ForgivingCache.announced = True
            logging.getLogger("lollop").info("Compiling for this processor; it is needed once.")
        return found

    def _load_quickly(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile. Loading needs only its runtime."""
        if not hasattr(self, "_load_overload"):
            return super().load_overload(signature, context)
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)


def _open_cache(function: Callable[..., Any]) -> Any:
    users_own = numba.config.CACHE_DIR
    try:
        folder = _cache_folder(Path(inspect.getfile(function)).parent)
        folder.mkdir(parents=True, exist_ok=True)
        # Numba would fall back to a folder that ignores our key.
        if not os.access(folder, os.W_OK):
            return NullCache()
        numba.config.CACHE_DIR = str(folder)
        return _ForgivingCache(function)
    except (OSError, RuntimeError):
        return NullCache()
    finally:
        numba.config.CACHE_DIR = users_own


@functools.cache
def _cache_folder(package: Path) -> Path:
    """Numba misses edits to other files, and processors may share a home: the name covers both."""
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name()
    key = hashlib.sha256(f"{numba.__version__} {cpu} {cpu_features()}".encode())
    for folder in (Path(__file__).parent, package):
        for source in sorted(folder.glob("*.py")):
            key.update(source.read_bytes())
    return cache_root() / f"{package.name}-{cpu}-{key.hexdigest()[:16]}"


def cache_root() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lollop"
    return Path(os.environ.get("LOLLOP_CACHE") or usual)
