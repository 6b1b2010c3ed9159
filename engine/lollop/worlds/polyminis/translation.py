"""The translation table, which maps a gene and its level to the functions of a cell."""

import functools
import re

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Bytes
from lollop.text import choose
from lollop.worlds.polyminis.setting_lines import read_integer, setting_errors, setting_lines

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
    """Returns the functions for each level and gene, as an array (MAX_LEVEL, genes).

    Each entry of the text is given as many genes as its factor, counting up from gene 0. The last
    gene, all ones, is the chaining sequence: it means that the next gene is read a level higher.
    """
    genes = 2**gene_bits
    table, taken = np.zeros((MAX_LEVEL, genes), np.uint8), [0] * MAX_LEVEL
    for row, words in setting_lines(text):
        with setting_errors("translation.table", row, "translation.gene_bits"):
            if len(words) < 3:
                raise InputError("Write a level, a factor and a function, as in: 1 2 vertical")
            level = read_integer(words[0], "A level", 1, MAX_LEVEL) - 1
            factor = read_integer(words[1], "A factor, which counts genes,", 0, 256)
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
