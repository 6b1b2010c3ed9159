"""Keeping compiled kernels on disk, under a key that covers every source they depend on."""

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


def open_cache(function: Callable[..., Any]) -> Any:
    users_own = numba.config.CACHE_DIR
    try:
        folder = _cache_folder(function.__module__)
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
def _cache_folder(module: str) -> Path:
    """Numba misses edits to imported files, and different processors may share a home folder."""
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name()
    key = hashlib.sha256(f"{numba.__version__} {cpu} {cpu_features()}".encode())
    for name in sorted(_dependencies(module)):
        key.update(_source(name))
    return cache_root() / str(cpu) / f"{module}-{key.hexdigest()[:16]}"


def _dependencies(module: str) -> set[str]:
    """The module, and all in its top-level package that it imports, directly or not."""
    package, found, waiting = module.partition(".")[0], set(), {module}
    while waiting:
        found.add(name := waiting.pop())
        imported = [each.decode() for each in _IMPORT.findall(_source(name))]
        # The statement `from package import module` names only the package. A package's own
        # attributes are skipped, as they include whichever submodules happen to be loaded.
        if not hasattr(sys.modules[name], "__path__"):
            values = vars(sys.modules[name]).values()
            imported += [each.__name__ for each in values if inspect.ismodule(each)]
        waiting |= {each for each in imported if each.partition(".")[0] == package} - found
    return found


@functools.cache
def _source(module: str) -> bytes:
    return Path(inspect.getfile(sys.modules[module])).read_bytes()


def cache_root() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lollop"
    return Path(os.environ.get("LOLLOP_CACHE") or usual)
