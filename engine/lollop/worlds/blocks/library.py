"""MuJoCo, loaded and silenced, and a way for a kernel to call it."""

import ctypes
import functools
from pathlib import Path
from typing import Any

import mujoco
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@functools.cache
def step_address() -> int:
    """Where `mj_step` is. Asking also stops MuJoCo's warnings, which print and make a file."""
    log = mujoco.MjLogConfig.get()
    log.logto_console = log.logto_file = False
    log.set()
    library = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco*"))))
    return int(ctypes.cast(library.mj_step, ctypes.c_void_p).value or 0)


@intrinsic  # type: ignore[untyped-decorator]
def call(_: Any, function: Any, model: Any, data: Any) -> Any:
    """A C function of two pointers. Passing addresses keeps them out of the compiler's cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, pointer]).as_pointer()
        builder.call(
            builder.inttoptr(values[0], kind), [builder.inttoptr(e, pointer) for e in values[1:]]
        )
        return context.get_dummy_value()

    return types.none(function, model, data), generate
