"""Caches compiled kernels on disk, under a key that covers every source file they depend on."""

import contextlib
import functools
import hashlib
import inspect
import logging
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

# A kernel can reach only what its module imports at the top level.
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)", re.MULTILINE)


@functools.cache
def cpu_features() -> str:
    """Returns the CPU features that code is compiled for, in LLVM form: `+avx2,-avx512f,…`."""
    chosen = numba.config.CPU_FEATURES
    if chosen is not None:
        return str(chosen)
    with contextlib.suppress(RuntimeError):  # LLVM cannot ask every kind of processor
        return str(llvm.get_host_cpu_features().flatten())
    return ""


class _TolerantCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, except that a damaged file or a full disk only causes a recompile."""

    announced = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            cached = self._load_quickly(signature, context)
        except Exception:  # a damaged pickle can raise anything
            cached = None
            with contextlib.suppress(OSError):
                self.flush()
        if cached is None and not _TolerantCache.announced:
            _TolerantCache.announced = True
            logging.getLogger("lollop").info("Compiling for this processor; it is needed once.")
        return cached

    def _load_quickly(self, signature: Any, context: Any) -> Any:
        """Loads without importing numba's compiler, as cached code needs only numba's runtime."""
        if not hasattr(self, "_load_overload"):
            return super().load_overload(signature, context)
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, result)


def open_cache(function: Callable[..., Any]) -> Any:
    users_folder = numba.config.CACHE_DIR
    try:
        folder = _cache_folder(function.__module__)
        folder.mkdir(parents=True, exist_ok=True)
        # Numba would fall back to a folder that ignores our key.
        if not os.access(folder, os.W_OK):
            return NullCache()
        numba.config.CACHE_DIR = str(folder)
        return _TolerantCache(function)
    except (OSError, RuntimeError):
        return NullCache()
    finally:
        numba.config.CACHE_DIR = users_folder


@functools.cache
def _cache_folder(module: str) -> Path:
    """Returns a folder that is named for the CPU and for all of the module's sources.

    Numba misses edits to imported files, and different processors may share a home folder.
    """
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name()
    key = hashlib.sha256(f"{numba.__version__} {cpu} {cpu_features()}".encode())
    for name in sorted(_dependencies(module)):
        key.update(_source(name))
    return cache_root() / str(cpu) / f"{module}-{key.hexdigest()[:16]}"


def _dependencies(module: str) -> set[str]:
    """Returns the module, and all of its project's modules that it imports, directly or not."""
    visited, waiting = set(), {module}
    while waiting:
        visited.add(name := waiting.pop())
        imported = [match.decode() for match in _IMPORT.findall(_source(name))]
        # The statement `from package import module` names only the package. A package's own
        # attributes are skipped, as they include whichever submodules happen to be loaded.
        if not hasattr(sys.modules[name], "__path__"):
            values = vars(sys.modules[name]).values()
            imported += [value.__name__ for value in values if inspect.ismodule(value)]
        waiting |= {other for other in imported if _same_project(module, other)} - visited
    return visited


def _same_project(module: str, other: str) -> bool:
    """Whether `other` is in the module's top-level package, or is a file in the same folder."""
    if module.partition(".")[0] == other.partition(".")[0]:
        return True
    file = getattr(sys.modules.get(other), "__file__", None)
    folder = Path(inspect.getfile(sys.modules[module])).parent
    return file is not None and Path(file).parent == folder


@functools.cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules[module], "__file__", None)  # a namespace package has none
    return Path(file).read_bytes() if file else b""


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lollop"
    return Path(os.environ.get("LOLLOP_CACHE") or default)
