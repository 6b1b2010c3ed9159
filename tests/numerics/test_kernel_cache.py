import os
import subprocess
import sys
from pathlib import Path

KERNEL = """
from lollop.numerics.jit import kernel
from toy.shared.helper import double

@kernel
def answer(x):
    return double(x)
"""
HELPER = """
from lollop.numerics.jit import inlined
from toy import constants

@inlined
def double(x):
    return constants.FACTOR * x
"""
CALL = """
from toy.world.kernel import answer
print(answer(1), "compiled" if answer.stats.cache_misses else "cached")
"""


def test_an_edit_to_anything_that_a_kernel_imports_recompiles_it():
    def write(name, text):
        Path("toy", name).parent.mkdir(parents=True, exist_ok=True)
        Path("toy", name).write_text(text)

    def call():
        env = os.environ | {"LOLLOP_CACHE": "cache", "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", CALL], env=env, text=True).strip()

    for name in ("shared/__init__", "world/__init__"):  # toy itself is a namespace package
        write(f"{name}.py", "")
    write("world/kernel.py", KERNEL)
    write("shared/helper.py", HELPER)
    write("constants.py", "FACTOR = 2")
    assert call() == "2 compiled"
    write("world/unrelated.py", "x = 1")
    assert call() == "2 cached"
    write("shared/helper.py", HELPER.replace("* x", "* x + 1"))
    assert call() == "3 compiled"
    write("constants.py", "FACTOR = 5")
    assert call() == "6 compiled"
