"""MuJoCo through its C interface.

Its Python classes wrap hundreds of arrays whenever one is made, which takes a tenth of an
evaluation. We need seven, and use those classes only to learn where they are.
"""

import ctypes
import functools
import math
import weakref
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lollop.errors import InputError
from lollop.numerics.arrays import Floats, Records

_POINTER, _INT = ctypes.c_void_p, ctypes.c_int
_SIGNATURES = {
    "mj_parseXMLString": (_POINTER, ctypes.c_char_p, _POINTER, ctypes.c_char_p, _INT),
    "mj_compile": (_POINTER, _POINTER, _POINTER),
    "mjs_getError": (ctypes.c_char_p, _POINTER),
    "mj_makeData": (_POINTER, _POINTER),
    "mj_stateSize": (_INT, _POINTER, _INT),
    **dict.fromkeys(("mj_deleteSpec", "mj_deleteModel", "mj_deleteData"), (None, _POINTER)),
    **dict.fromkeys(("mj_resetData", "mj_kinematics", "mj_step"), (None, _POINTER, _POINTER)),
    **dict.fromkeys(("mj_getState", "mj_setState"), (None, _POINTER, _POINTER, _POINTER, _INT)),
}
_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION)
_ARRAYS = ("qpos", "qvel", "ctrl", "xpos", "xmat", "xfrc_applied")
_SAMPLE = """<mujoco><worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><position joint="j"/></actuator></mujoco>"""


@functools.cache
def library() -> ctypes.CDLL:
    """Loading it also stops its warnings, which would print and make a file."""
    log = mujoco.MjLogConfig.get()
    log.logto_console = log.logto_file = False
    log.set()
    loaded = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco*"))))
    for name, (result, *arguments) in _SIGNATURES.items():
        getattr(loaded, name).restype, getattr(loaded, name).argtypes = result, arguments
    return loaded


@functools.cache
def _layout() -> tuple[dict[str, int], Records]:
    """The offset in mjData of each array's pointer, and of the warnings; and those of a sample."""
    data = mujoco.MjData(mujoco.MjModel.from_xml_string(_SAMPLE))
    offsets, offset = {}, 0
    for name in sorted(_ARRAYS, key=lambda name: getattr(data, name).ctypes.data):
        while (
            _POINTER.from_address(data._address + offset).value != getattr(data, name).ctypes.data
        ):
            offset += ctypes.sizeof(_POINTER)
        offsets[name] = offset
    warnings = data.warning.number
    return offsets | {"warnings": warnings.ctypes.data - data._address}, warnings


class Physics:
    """A model and its data. The arrays that it gives are good only while it lives."""

    def __init__(self, xml: str) -> None:
        c, complaint = library(), ctypes.create_string_buffer(500)
        spec = c.mj_parseXMLString(xml.encode(), None, complaint, len(complaint))
        self.model = spec and c.mj_compile(spec, None)
        cause = c.mjs_getError(spec) if spec else complaint.value
        c.mj_deleteSpec(spec)
        if not self.model:
            raise InputError(f"MuJoCo refuses a body under these settings: {cause.decode()}")
        self.data = c.mj_makeData(self.model)
        self.step = int(ctypes.cast(c.mj_step, _POINTER).value or 0)
        cleanup = weakref.finalize(self, _delete, self.model, self.data)
        cleanup.atexit = False  # a thread may be in it

    def array(self, name: str, *shape: int) -> Floats:
        address = _POINTER.from_address(self.data + _layout()[0][name]).value or 0
        return np.ndarray(shape, float, _memory(address, math.prod(shape) * 8))

    def warnings(self) -> Records:
        offsets, sample = _layout()
        memory = _memory(self.data + offsets["warnings"], len(sample) * sample.strides[0])
        return np.ndarray(sample.shape, sample.dtype, memory, strides=sample.strides)

    def reset(self) -> None:
        library().mj_resetData(self.model, self.data)
        library().mj_kinematics(self.model, self.data)

    def state(self) -> Floats:
        state = np.zeros(library().mj_stateSize(self.model, _STATE))
        library().mj_getState(self.model, self.data, state.ctypes.data, _STATE)
        return state

    def set_state(self, state: Floats) -> None:
        library().mj_setState(self.model, self.data, state.ctypes.data, _STATE)


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))


def _delete(model: int, data: int) -> None:
    library().mj_deleteData(data)
    library().mj_deleteModel(model)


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
