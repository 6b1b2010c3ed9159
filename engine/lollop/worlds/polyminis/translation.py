"""The translation table, from a level and a gene to what a cell does."""

import functools
import re

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Bytes
from lollop.text import choose
from lollop.worlds.polyminis.lines import blaming, entries, whole

MAX_LEVEL = 8

# A cell's functions are bits. With none it is structural.
VERTICAL, HORIZONTAL, SPEED, COLOR_SENSOR, TOUCH_SENSOR, COLOR_ACTUATOR = (1 << n for n in range(6))
FUNCTIONS = {
    "vertical": VERTICAL,
    "horizontal": HORIZONTAL,
    "speed": SPEED,
    "color-sensor": COLOR_SENSOR,
    "touch-sensor": TOUCH_SENSOR,
    "color-actuator": COLOR_ACTUATOR,
}


@functools.lru_cache(maxsize=16)
def read_table(text: str, gene_bits: int) -> Bytes:
    """(MAX_LEVEL, genes). An entry takes its factor's worth of genes, from 0 up.

    The last gene, all ones, is the chaining sequence.
    """
    genes = 2**gene_bits
    table, taken = np.zeros((MAX_LEVEL, genes), np.uint8), [0] * MAX_LEVEL
    for row, words in entries(text):
        with blaming("translation.table", row, "translation.gene_bits"):
            if len(words) < 3:
                raise InputError("Write a level, a factor and a function, as in: 1 2 vertical")
            level = whole(words[0], "A level", 1, MAX_LEVEL) - 1
            factor = whole(words[1], "A factor, which counts genes,", 0, 256)
            if (end := taken[level] + factor) >= genes:
                raise InputError(
                    f"The shares of level {level + 1} exceed 1: with the chaining sequence they "
                    f"come to {end + 1}/{genes}. Lower a factor, or raise translation.gene_bits."
                )
            names = re.findall(r"[^+\s]+", " ".join(words[2:]).lower().replace("colour", "color"))
            functions = {FUNCTIONS[choose(name, FUNCTIONS, "function")] for name in names}
            table[level, taken[level] : end], taken[level] = sum(functions), end
    return table


def describe(functions: int) -> str:
    return "+".join(name for name, bit in FUNCTIONS.items() if functions & bit) or "structural"
