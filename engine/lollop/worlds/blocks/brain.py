"""The kernel that updates all neurons at once, so that a signal crosses one neuron per update."""

import numpy as np

from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.worlds.blocks.genome import FUNCTIONS
from lollop.worlds.blocks.wiring import Activity, Wiring

MAX_OUTPUT = 4.0  # outputs are clamped to ± this
(
    WAVE, SAW, OSCILLATOR, SUM, PRODUCT, DIVIDE, THRESHOLD, GREATER, SIGN, MIN, MAX, ABS, IF,
    INTERPOLATE, SIN, SQUASH, INTEGRATE, DIFFERENTIATE, SMOOTH, MEMORY,
) = range(len(FUNCTIONS))  # fmt: skip


@no_alloc_kernel
def update_neurons(wiring: Wiring, brain: Activity, seconds: float, interval: float) -> None:
    signals, count = brain.signals, len(wiring.neurons)
    brain.drives[:] = 0.0
    for index in range(count):
        neuron = wiring.neurons[index]
        a = signals[neuron.sources[0]] * neuron.weights[0]
        b = signals[neuron.sources[1]] * neuron.weights[1]
        c = signals[neuron.sources[2]] * neuron.weights[2]
        if neuron.function <= OSCILLATOR:
            turns = wiring.frequency * seconds - neuron.lag + b / 2
            if neuron.function == OSCILLATOR:  # b sets its frequency, up to the body's tempo
                brain.memories[index] += wiring.frequency * interval * clamp(b, 1.0)
                turns = brain.memories[index] - neuron.lag
            saw = 2 * (turns - np.floor(turns + 0.5))
            output = a * (saw if neuron.function == SAW else quick_sin_cos(turns)[0]) + c
        elif neuron.function >= INTEGRATE:
            memory = brain.memories[index]
            output, brain.memories[index] = stateful(neuron.function, a, b, memory, interval)
        else:
            output = stateless(neuron.function, a, b, c)
        brain.outputs[index] = clamp(output, MAX_OUTPUT)
        if neuron.motor >= 0:
            brain.drives[neuron.motor] += brain.outputs[index]
    for index in range(count):
        signals[len(signals) - count + index] = brain.outputs[index]


@inlined
def clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@inlined
def stateless(function: int, a: float, b: float, c: float) -> float:
    total = a + b + c
    if function <= SIGN:
        quotient = a / b if abs(b) > 1e-6 else 0.0
        options = total, a * b + c, quotient + c, 1.0 * (total > 0), c * (a > b), c * np.sign(a + b)
        return options[function - SUM]
    if function == SIN:
        return quick_sin_cos(total / 4)[0]
    if function == SQUASH:
        return total / (1 + abs(total))
    between = b + (c - b) * (clamp(a, 1.0) + 1) / 2
    others = min(a, b) + c, max(a, b) + c, abs(a + b) + c, b if a > 0 else c, between
    return others[function - MIN]


@inlined
def stateful(
    function: int, a: float, b: float, memory: float, interval: float
) -> tuple[float, float]:
    """Returns the output and the new memory of a neuron that has a memory."""
    if function == DIFFERENTIATE:
        return (a + b - memory) / (10 * interval), a + b  # the change in a tenth of a second
    if function == INTEGRATE:
        memory = clamp(memory + (a + b) * interval, MAX_OUTPUT)
    elif function == SMOOTH:
        memory += (a + b - memory) * min(interval / 0.3, 1.0)
    elif b > 0:
        memory = a
    return memory, memory
