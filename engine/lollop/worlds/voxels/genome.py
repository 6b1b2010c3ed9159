"""The two encodings as bytes. A genome is a header and then tokens, all of eight bytes.

A direct genome has a token for each place of its lattice. A CPPN genome has a `TERM` for each
bias and each link of two networks, and develops into the voxels of a direct genome.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lollop.errors import DamagedFileError
from lollop.numerics.arrays import Bools

TOKEN_BYTES = 8
ENCODINGS, PARTS = ("cppn", "direct"), ("body", "brain")
CPPN, DIRECT = range(2)
BODY, BRAIN = range(2)
DEFAULT_LATTICE = (5, 4, 4)
MAX_SIDE, MAX_FREQUENCY, MAX_TERMS = 20, 10, 2000

# A voxel is a tissue and then its controls, a signed byte each, in hundredths.
TISSUES, LETTERS = ("empty", "muscle", "horizontal", "vertical", "soft", "bone"), ".mhvsb"
EMPTY, MUSCLE, HORIZONTAL, VERTICAL, SOFT, BONE = range(len(TISSUES))
CONTROLS = ("phase", "stroke", "steer", "bend", "touch", "stretch", "tilt")
TISSUE, PHASE, STROKE, STEER, BEND, TOUCH, STRETCH, TILT = range(TOKEN_BYTES)
FULL = 100  # a control of 1, or a phase of one whole cycle
Voxels: TypeAlias = NDArray[np.int8]  # (height, length, width, 8), with the bottom layer first

# A node reads only nodes with lower numbers, so a network has no cycles. A node keeps its number
# for good, which lets crossover line up two networks.
BIAS, INPUTS = 0, ("x", "y", "z", "r")  # the inputs are numbered from 1
FIRST_HIDDEN, FIRST_OUTPUT = 10, 10_000
OUTPUTS = (("presence", *TISSUES[1:]), CONTROLS)  # of the body's network, and of the brain's
FUNCTIONS = ("linear", "sin", "bump", "sigmoid", "abs")
LINEAR, SIN, BUMP, SIGMOID, ABS = range(len(FUNCTIONS))
UNIT, MAX_WEIGHT = 1000, 30_000  # weights and frequencies are kept in thousandths
TERM = np.dtype(
    [("part", "u1"), ("function", "u1"), ("node", "<u2"), ("source", "<u2"), ("weight", "<i2")]
)

_HEADER, _TERM = struct.Struct("<4BH2x"), struct.Struct("<BBHHh")


class GenomeHeader(NamedTuple):
    encoding: int
    length: int  # voxels along x, which is forwards
    height: int  # along y, upwards
    width: int  # along z, to the right
    frequency: int  # of the brain's clock, in mHz

    @classmethod
    def of(cls, genome: bytes) -> "GenomeHeader":
        """Read a genome's header, and check that the rest has a size that fits it."""
        tokens, rest = divmod(len(genome), TOKEN_BYTES)
        if tokens and not rest:
            header = cls(*_HEADER.unpack_from(genome))
            sides = header.shape[:3]
            fits = {CPPN: tokens - 1 <= MAX_TERMS, DIRECT: tokens - 1 == header.places}
            if fits.get(header.encoding) and min(sides) >= 1 and max(sides) <= MAX_SIDE:
                return header
        raise DamagedFileError("A stored genome does not fit its lattice. Use another copy.")

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """The shape of the genome's `Voxels`."""
        return self.height, self.length, self.width, TOKEN_BYTES

    @property
    def places(self) -> int:
        return self.height * self.length * self.width

    def encode(self) -> bytes:
        return _HEADER.pack(*self)


def decode_voxels(genome: bytes) -> Voxels:
    """Returns a copy of a direct genome's voxels."""
    voxels = np.frombuffer(genome, np.int8, offset=TOKEN_BYTES).reshape(
        GenomeHeader.of(genome).shape
    )
    if voxels[..., TISSUE].view(np.uint8).max() >= len(TISSUES):
        raise DamagedFileError("A stored genome has an unknown tissue. Use another copy.")
    return voxels.copy()


def encode_voxels(header: GenomeHeader, voxels: Voxels) -> bytes:
    return header._replace(encoding=DIRECT).encode() + voxels.tobytes()


def is_muscle(tissues: NDArray[np.int8]) -> Bools:
    return (tissues >= MUSCLE) & (tissues <= VERTICAL)


def default_voxels(header: GenomeHeader) -> Voxels:
    """Returns an empty lattice with a drawn muscle's controls: a wave from tail to head."""
    voxels = np.zeros(header.shape, np.int8)
    voxels[..., STROKE] = FULL
    voxels[..., PHASE] = (np.arange(header.length) * FULL // (2 * header.length))[:, None]
    return voxels


@dataclass(slots=True)
class CppnNode:
    function: int
    weights: dict[int, int]  # by source, with BIAS always among them


Cppn: TypeAlias = dict[int, CppnNode]  # by number; every output is there


def blank_network(part: int) -> Cppn:
    return {FIRST_OUTPUT + n: CppnNode(LINEAR, {BIAS: 0}) for n in range(len(OUTPUTS[part]))}


def decode_networks(genome: bytes) -> list[Cppn]:
    """Returns the body's network and the brain's."""
    networks = [blank_network(BODY), blank_network(BRAIN)]
    for part, function, node, source, weight in _TERM.iter_unpack(genome[TOKEN_BYTES:]):
        known = part < len(PARTS) and function < len(FUNCTIONS)
        if known and source == BIAS and (node in networks[part] or is_hidden(node)):
            networks[part][node] = CppnNode(function, {BIAS: weight})
        elif known and node in networks[part] and can_read(networks[part], node, source):
            networks[part][node].weights[source] = weight
        else:
            raise DamagedFileError("A stored genome has a broken network. Use another copy.")
    return networks


def encode_networks(header: GenomeHeader, networks: list[Cppn]) -> bytes:
    return header.encode() + b"".join([_TERM.pack(*term) for term in terms(networks)])


def terms(networks: list[Cppn]) -> Iterator[tuple[int, int, int, int, int]]:
    """Yields the fields of each `TERM`, in the genome's order. Only a bias carries the function."""
    for part, network in enumerate(networks):
        for number, node in sorted(network.items()):
            for source, weight in sorted(node.weights.items()):
                yield part, node.function if source == BIAS else LINEAR, number, source, weight


def is_hidden(number: int) -> bool:
    return FIRST_HIDDEN <= number < FIRST_OUTPUT


def can_read(network: Cppn, node: int, source: int) -> bool:
    return 0 < source <= len(INPUTS) or (is_hidden(source) and source < node and source in network)


def remove_node(network: Cppn, number: int) -> None:
    """Remove a hidden node and the links that read it."""
    del network[number]
    for node in network.values():
        node.weights.pop(number, None)
