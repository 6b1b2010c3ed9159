"""A body in MuJoCo, and the means for a kernel to step it without returning to Python."""

import ctypes
import functools
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop.worlds.blocks.state import MujocoViews

_WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


@functools.cache
def _prepare_mujoco() -> int:
    """Stops MuJoCo's warnings, which would print and make a file. Returns `mj_step`'s address."""
    log = mujoco.MjLogConfig.get()
    log.logto_console = log.logto_file = False
    log.set()
    library = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco*"))))
    return ctypes.cast(library.mj_step, ctypes.c_void_p).value or 0


class MujocoBody:
    """A model and its data. The addresses in `views` are valid only while this object exists."""

    def __init__(self, xml: str, mass: float) -> None:
        step = _prepare_mujoco()
        try:
            self._model = mujoco.MjModel.from_xml_string(xml)
        except ValueError as error:
            raise InputError(f"MuJoCo refuses a body under these settings: {error}") from None
        self._data = data = mujoco.MjData(self._model)
        self.views = MujocoViews(
            *(step, self._model._address, data._address, mass, data.qpos, data.qvel, data.ctrl),
            *(data.xpos[1:], data.xmat[1:], data.xfrc_applied[1:], data.warning.number),
            data.sensordata,
        )

    def reset(self) -> None:
        mujoco.mj_resetData(self._model, self._data)
        mujoco.mj_kinematics(self._model, self._data)

    def state(self) -> Floats:
        state = np.zeros(mujoco.mj_stateSize(self._model, _WHOLE_STATE))
        mujoco.mj_getState(self._model, self._data, state, _WHOLE_STATE)
        return state

    def set_state(self, state: Floats) -> None:
        mujoco.mj_setState(self._model, self._data, state, _WHOLE_STATE)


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
