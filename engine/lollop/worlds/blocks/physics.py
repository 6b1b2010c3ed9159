"""A body in MuJoCo, and the means for a kernel to step it without returning to Python.

Bodies are made through MuJoCo's C interface. Its Python classes wrap hundreds of arrays for each
body, holding the GIL, which made runs of `blocks-swim` take about a fifth longer on two threads.
"""

import ctypes
import functools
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
from lollop.worlds.blocks.state import MujocoViews

_POINTER, _INT, _STATE = ctypes.c_void_p, ctypes.c_int, mujoco.mjtState
_SIGNATURES = {  # each function's result, and then its arguments
    "mj_parseXMLString": (_POINTER, ctypes.c_char_p, _POINTER, ctypes.c_char_p, _INT),
    "mj_compile": (_POINTER, _POINTER, _POINTER),
    "mjs_getError": (ctypes.c_char_p, _POINTER),
    "mj_makeData": (_POINTER, _POINTER),
    "mj_stateSize": (_INT, _POINTER, _INT),
    **dict.fromkeys(("mj_deleteSpec", "mj_deleteModel", "mj_deleteData"), (None, _POINTER)),
    **dict.fromkeys(("mj_resetData", "mj_kinematics", "mj_step"), (None, _POINTER, _POINTER)),
    **dict.fromkeys(("mj_getState", "mj_setState"), (None, _POINTER, _POINTER, _POINTER, _INT)),
}
_WHOLE_STATE = int(_STATE.mjSTATE_INTEGRATION)
_ARRAYS = ("qpos", "qvel", "ctrl", "xpos", "xmat", "xfrc_applied", "sensordata")
_SAMPLE = """<mujoco><worldbody><body><joint name="j"/><geom size="1"/></body></worldbody>
<actuator><position joint="j"/></actuator><sensor><clock/></sensor></mujoco>"""


@functools.cache
def _library() -> ctypes.CDLL:
    """Loads MuJoCo's C library, and stops its warnings, which would print and make a file."""
    log = mujoco.MjLogConfig.get()
    log.logto_console = log.logto_file = False
    log.set()
    library = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco*"))))
    for name, (result, *arguments) in _SIGNATURES.items():
        getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
    return library


@functools.cache
def _data_layout() -> tuple[dict[str, int], Records]:
    """Returns where the struct mjData has each array's pointer, and a sample of its warnings.

    The layout differs between versions, so it is learnt from a sample made by the Python classes.
    """
    data = mujoco.MjData(mujoco.MjModel.from_xml_string(_SAMPLE))
    names = {getattr(data, name).ctypes.data: name for name in _ARRAYS}  # by address
    offsets, offset = {"warnings": data.warning.number.ctypes.data - data._address}, 0
    for address, name in sorted(names.items()):
        while _POINTER.from_address(data._address + offset).value != address:
            offset += ctypes.sizeof(_POINTER)
        offsets[name] = offset
    return offsets, data.warning.number


class MujocoBody:
    """A model and its data. The addresses in `views` are valid only while this object exists."""

    def __init__(self, xml: str, mass: float, sensors: int = 0) -> None:
        """`sensors` is the number of values that the sensors in `xml` give."""
        c, error = _library(), ctypes.create_string_buffer(500)
        spec = c.mj_parseXMLString(xml.encode(), None, error, len(error))
        self._model = model = spec and c.mj_compile(spec, None)
        cause = c.mjs_getError(spec) if spec else error.value
        c.mj_deleteSpec(spec)
        if not model:
            raise InputError(f"MuJoCo refuses a body under these settings: {cause.decode()}")
        self._data = data = c.mj_makeData(model)
        weakref.finalize(self, _delete, model, data).atexit = False  # a thread may still use it

        bodies = c.mj_stateSize(model, int(_STATE.mjSTATE_XFRC_APPLIED)) // 6
        offsets, sample = _data_layout()
        warnings = _memory(data + offsets["warnings"], len(sample) * sample.strides[0])
        self.views = MujocoViews(
            mj_step=ctypes.cast(c.mj_step, _POINTER).value or 0,
            model=model,
            data=data,
            mass=mass,
            qpos=self._view("qpos", c.mj_stateSize(model, int(_STATE.mjSTATE_QPOS))),
            qvel=self._view("qvel", c.mj_stateSize(model, int(_STATE.mjSTATE_QVEL))),
            ctrl=self._view("ctrl", c.mj_stateSize(model, int(_STATE.mjSTATE_CTRL))),
            xpos=self._view("xpos", 3 * bodies).reshape(-1, 3)[1:],  # body 0 is the world
            xmat=self._view("xmat", 9 * bodies).reshape(-1, 9)[1:],
            forces=self._view("xfrc_applied", 6 * bodies).reshape(-1, 6)[1:],
            warnings=np.ndarray(sample.shape, sample.dtype, warnings, strides=sample.strides),
            sensors=self._view("sensordata", sensors),
        )

    def _view(self, name: str, size: int) -> Floats:
        address = _POINTER.from_address(self._data + _data_layout()[0][name]).value or 0
        return np.ndarray(size, float, _memory(address, 8 * size))

    def reset(self) -> None:
        _library().mj_resetData(self._model, self._data)
        _library().mj_kinematics(self._model, self._data)

    def state(self) -> Floats:
        state = np.zeros(_library().mj_stateSize(self._model, _WHOLE_STATE))
        _library().mj_getState(self._model, self._data, state.ctypes.data, _WHOLE_STATE)
        return state

    def set_state(self, state: Floats) -> None:
        _library().mj_setState(self._model, self._data, state.ctypes.data, _WHOLE_STATE)


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))


def _delete(model: int, data: int) -> None:
    _library().mj_deleteData(data)
    _library().mj_deleteModel(model)


@intrinsic  # type: ignore[untyped-decorator]
def call_c(_: Any, function: Any, model: Any, data: Any) -> Any:
    """Calls a C function of two pointers. As arguments, addresses stay out of the kernel cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, pointer]).as_pointer()
        arguments = [builder.inttoptr(address, pointer) for address in values[1:]]
        builder.call(builder.inttoptr(values[0], kind), arguments)
        return context.get_dummy_value()

    return types.none(function, model, data), generate
