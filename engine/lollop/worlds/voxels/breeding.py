"""Founders, crossover and mutation, for both encodings."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Bools
from lollop.numerics.streams import Stream
from lollop.worlds.offspring import Child, Mutation
from lollop.worlds.voxels import genome as genes
from lollop.worlds.voxels import networks as cppn
from lollop.worlds.voxels.genome import BODY, BRAIN, FULL, PHASE, TISSUE, UNIT, GenomeHeader, Voxels
from lollop.worlds.voxels.settings import VoxelsSettings

MUTATION_KINDS = (
    "crossover",
    "clock",
    *(f"{part}-{change}" for part in genes.PARTS for change in cppn.CHANGES),
    "tissue",
    "control",
)
CLOCK_SHARE = 0.1  # of the brain's mutations
CLOCK_STEP = 0.5  # Hz for a step of 1
# What a direct founder or a mutation puts in a place.
TISSUE_DRAWS = (genes.EMPTY, genes.EMPTY, genes.MUSCLE, *range(genes.MUSCLE, len(genes.TISSUES)))
REFLEX_SCALE = 0.2  # founders' touch, stretch and tilt start weak, so that the clock leads


class VoxelBreeder:
    """Makes one genome, with draws from one stream."""

    def __init__(self, settings: VoxelsSettings, stream: Stream) -> None:
        self._settings, self._stream = settings, stream
        self._parts = [n for n, name in enumerate(genes.PARTS) if name not in settings.freeze]

    def founder(self) -> bytes:
        stream, body = self._stream, self._settings.body
        low, high = self._settings.brain.frequency
        frequency = round(UNIT * (low + (high - low) * stream.uniform()))
        header = GenomeHeader(genes.ENCODINGS.index(body.encoding), *body.lattice, frequency)
        if header.encoding == genes.CPPN:
            return genes.encode_networks(header, cppn.random_networks(stream))
        draws = stream.uniforms(header.places * genes.TOKEN_BYTES).reshape(header.shape)
        voxels = FULL * (2 * draws - 1)
        voxels[..., TISSUE] = np.take(TISSUE_DRAWS, (draws[..., 0] * len(TISSUE_DRAWS)).astype(int))
        voxels[..., PHASE] = FULL * draws[..., PHASE]
        voxels[..., genes.TOUCH :] *= REFLEX_SCALE
        return genes.encode_voxels(header, voxels.astype(np.int8))

    def child(self, parents: Sequence[bytes]) -> Child:
        """Returns a child. A second parent counts only with the first's encoding and lattice."""
        first, header = parents[0], GenomeHeader.of(parents[0])
        if not self._parts:
            return Child(first)
        mate = (
            parents[1]
            if len(parents) > 1 and GenomeHeader.of(parents[1])[:4] == header[:4]
            else None
        )
        mutations = [_mutation("crossover", 0)] if mate else []
        parts = []
        for part in self._draw_parts():
            if part == BRAIN and self._stream.uniform() < CLOCK_SHARE:
                header = self._with_new_clock(header)
                mutations.append(_mutation("clock", 0))
            else:
                parts.append(part)
        vary = self._vary_networks if header.encoding == genes.CPPN else self._vary_voxels
        genome, more = vary(header, first, mate, parts)
        return Child(genome, [*mutations, *more])

    def _draw_parts(self) -> list[int]:
        """Returns a part for each mutation, in a geometric number that is at least one."""
        rates, stream, parts = self._settings.breeding, self._stream, list[int]()
        while not parts or stream.uniform() * rates.mutations >= 1:
            part = BODY if stream.uniform() < rates.body_share else BRAIN
            parts.append(part if part in self._parts else self._parts[0])
        return parts

    def _step(self) -> float:
        return self._settings.breeding.step * cppn.random_step(self._stream)

    def _with_new_clock(self, header: GenomeHeader) -> GenomeHeader:
        low, high = self._settings.brain.frequency
        frequency = header.frequency / UNIT + CLOCK_STEP * self._step()
        return header._replace(frequency=round(UNIT * min(max(frequency, low), high)))

    def _vary_networks(
        self, header: GenomeHeader, first: bytes, mate: bytes | None, parts: list[int]
    ) -> Child:
        networks = genes.decode_networks(first)
        stream, rates = self._stream, self._settings.breeding
        if mate:
            others = genes.decode_networks(mate)
            for part in self._parts:
                cppn.cross(networks[part], others[part], stream)
        changes = [
            (part, *cppn.mutate(networks[part], stream, rates.structure, rates.step))
            for part in parts
        ]
        for part in self._parts:
            cppn.prune(networks[part])
        places = {
            (part, node): place
            for place, (part, _, node, source, _) in enumerate(genes.terms(networks), 1)
            if source == genes.BIAS
        }
        genome = genes.encode_networks(header, networks)
        if len(genome) > (1 + genes.MAX_TERMS) * genes.TOKEN_BYTES:
            return Child(header.encode() + first[genes.TOKEN_BYTES :])
        mutations = [
            _mutation(f"{genes.PARTS[part]}-{change}", places.get((part, node), 0))
            for part, change, node in changes
        ]
        return Child(genome, mutations)

    def _vary_voxels(
        self, header: GenomeHeader, first: bytes, mate: bytes | None, parts: list[int]
    ) -> Child:
        voxels, stream, mutations = genes.decode_voxels(first), self._stream, []
        if mate:
            self._cross_voxels(voxels, genes.decode_voxels(mate))
        rows = voxels.reshape(-1, genes.TOKEN_BYTES)
        for part in parts:
            if part == BODY:
                place = stream.pick(range(len(rows)))
                others = [tissue for tissue in TISSUE_DRAWS if tissue != rows[place, TISSUE]]
                rows[place, TISSUE] = stream.pick(others)
            else:
                muscles = np.flatnonzero(genes.is_muscle(rows[:, TISSUE])).tolist()
                place = stream.pick(muscles or range(len(rows)))
                control = stream.pick(range(PHASE, genes.TOKEN_BYTES))
                # One voxel has far less effect than a CPPN's weight, so its steps are larger.
                change = round(FULL * self._settings.breeding.step * stream.signed())
                value = int(rows[place, control]) + change
                clipped = min(max(value, -FULL), FULL)
                rows[place, control] = value % FULL if control == PHASE else clipped
            mutations.append(_mutation("tissue" if part == BODY else "control", 1 + place))
        return Child(genes.encode_voxels(header, voxels), mutations)

    def _cross_voxels(self, voxels: Voxels, others: Voxels) -> None:
        """Take from the mate all that lies beyond a random plane of the lattice."""
        axis = self._stream.pick(range(3))
        beyond = (slice(None),) * axis + (
            slice(self._stream.pick(range(voxels.shape[axis])), None),
        )
        for part in self._parts:
            columns = slice(TISSUE, PHASE) if part == BODY else slice(PHASE, None)
            voxels[beyond][..., columns] = others[beyond][..., columns]


def _mutation(kind: str, place: int) -> Mutation:
    return Mutation(MUTATION_KINDS.index(kind), place)


def without(genome: bytes, tokens: Bools) -> bytes:
    """Knock out voxels, links, hidden nodes or an output's bias. The header always stays."""
    header = GenomeHeader.of(genome)
    if header.encoding == genes.DIRECT:
        voxels, knocked_out = genes.decode_voxels(genome), tokens[1:].reshape(header.shape[:3])
        voxels[knocked_out] = genes.default_voxels(header)[knocked_out]
        return genes.encode_voxels(header, voxels)
    networks = genes.decode_networks(genome)
    for (part, _, number, source, _), knocked_out in zip(
        list(genes.terms(networks)), tokens[1:], strict=True
    ):
        if not knocked_out or number not in networks[part]:
            continue
        if source != genes.BIAS:
            networks[part][number].weights.pop(source, None)
        elif genes.is_hidden(number):
            genes.remove_node(networks[part], number)
        else:
            networks[part][number].weights[source] = 0
    return genes.encode_networks(header, networks)
