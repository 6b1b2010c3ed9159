"""From voxels to the arrays of a body that stands at rest on the ground."""

import numpy as np

from lollop.numerics.arrays import Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lanes import aligned_zeros
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import (
    ZERO,
    Vector,
    add_scaled,
    dot,
    scale,
    set_vector,
    sub,
    symmetric_inverse,
)
from lollop.worlds.status import Status
from lollop.worlds.voxels import genome as genes
from lollop.worlds.voxels import state
from lollop.worlds.voxels.brain import SUMS
from lollop.worlds.voxels.genome import FULL, TISSUE, GenomeHeader, Voxels
from lollop.worlds.voxels.state import MAX_LANES, VoxelCreature, VoxelParams

FLOAT = np.dtype(np.float32)
PARKED = 10.0  # voxel sizes above the ground, for points that the body lacks
STEERING = 2.0  # so that a full `steer` can reverse a stroke
# Rows of the fields of `BlockTypes`, when its records are seen as plain float32.
INVERSE_MASS, PRESENT = 0, 1
EDGE_STIFFNESS, EDGE_PUSH, _, EDGE_SQUARE, _ = range(5)
DIAGONAL_STIFFNESS, DIAGONAL_PUSH, _, MAIN_SQUARE, _, CROSS_SQUARE, _ = range(5, 12)


def cropped(voxels: Voxels) -> Voxels:
    """Returns the voxels of the body's bounding box, or one empty voxel if there is no body."""
    bounds = np.zeros((2, 3), np.int64)
    _find_bounds(voxels, bounds)
    return np.ascontiguousarray(voxels[tuple(map(slice, *bounds.tolist()))])


def build(header: GenomeHeader, voxels: Voxels, params: VoxelParams, width: int) -> VoxelCreature:
    """Returns a creature at rest. `voxels` are cropped, and `width` is the number of lanes."""
    x_stride, y_stride, count, margin = _extent(*voxels.shape[:3])
    blocks, types = count // width, state.block_types(width)
    table = aligned_zeros(1, state.table_type(_row_length(header)))
    points, springs = (
        aligned_zeros(blocks, types.points),
        aligned_zeros(3 * blocks, types.springs),
    )
    progress, vectors = np.zeros(1, state.PROGRESS), np.zeros((4, 3))
    record = progress[0]
    record["first"], record["last"] = margin, margin + count
    record["x_stride"], record["y_stride"] = x_stride, y_stride
    record["frequency"] = header.frequency / genes.UNIT
    record["lattice_length"] = max(header.shape[:3]) * params.voxel_size
    record["rising"] = -(-y_stride * voxels.shape[0] // width)
    _fill(
        voxels,
        params,
        table["rows"][0],
        points.view(FLOAT).reshape(blocks, -1, width),
        springs.view(FLOAT).reshape(blocks, 3, -1, width),
        vectors,
        progress,
    )
    if not record["voxels"]:
        record["status"] = Status.NOT_VIABLE
    return VoxelCreature(
        table=table,
        points=points,
        springs=springs.reshape(blocks, 3),
        sums=np.zeros((SUMS, MAX_LANES), FLOAT),
        signals=np.zeros(state.SIGNALS, FLOAT),
        vectors=vectors,
        progress=progress,
        stream=np.zeros(1, np.uint64),
    )


def _extent(height: int, length: int, width: int) -> tuple[int, int, int, int]:
    """Returns the strides along x and y, the point count, and the margin that loads can reach."""
    x_stride, y_stride = width + 1, (width + 1) * (length + 1)
    sizes = y_stride * (height + 1), y_stride + x_stride + 1
    count, margin = (-(-size // MAX_LANES) * MAX_LANES for size in sizes)
    return x_stride, y_stride, count, margin


def _row_length(header: GenomeHeader) -> int:
    """Returns a length that fits the whole lattice, so that a run needs only one kernel."""
    _, _, count, margin = _extent(*header.shape[:3])
    return next(length for length in state.ROW_LENGTHS if length >= count + 2 * margin)


@no_alloc_kernel
def _find_bounds(voxels: Voxels, bounds: Ints) -> None:
    is_first = True
    for axis in range(3):
        bounds[1, axis] = 1
    for y in range(voxels.shape[0]):
        for x in range(voxels.shape[1]):
            for z in range(voxels.shape[2]):
                if voxels[y, x, z, TISSUE] != genes.EMPTY:
                    for axis in range(3):
                        index = (y, x, z)[axis]
                        bounds[0, axis] = index if is_first else min(bounds[0, axis], index)
                        bounds[1, axis] = max(bounds[1, axis], index + 1)
                    is_first = False


@no_alloc_kernel
def _fill(
    voxels: Voxels,
    params: VoxelParams,
    table: Records,
    points: Records,
    springs: Records,
    vectors: Records,
    progress: Records,
) -> None:
    record, size, width = progress[0], params.voxel_size, points.shape[2]
    height, length, breadth, _ = voxels.shape
    x, y = record.x_stride, record.y_stride
    for place in range(height * length * breadth):
        up, ahead, right = place // (length * breadth), place // breadth % length, place % breadth
        voxel, at = voxels[up, ahead, right], record.first + up * y + ahead * x + right
        if voxel[TISSUE] != genes.EMPTY:
            record.voxels += 1
            record.muscles += voxel[TISSUE] < genes.SOFT
            _add_voxel(voxel, params, table, at, 2 * ahead + 1 - length)
            for corner in range(8):
                table[state.MASS, at + corner % 2 + corner // 2 % 2 * x + corner // 4 * y] += 0.125

    record.arch = _arch(voxels)

    for point in range(record.last - record.first):
        at, block, lane = record.first + point, point // width, point % width
        mass = table[state.MASS, at]
        table[state.POSITION + 1, at] = PARKED * size
        if mass > 0:
            table[state.POSITION, at] = (point % y // x - length / 2) * size
            table[state.POSITION + 1, at] = point // y * size
            table[state.POSITION + 2, at] = (point % x - breadth / 2) * size
            table[state.MASS, at] = mass / record.voxels
            points[block, INVERSE_MASS, lane], points[block, PRESENT, lane] = 1 / mass, 1
        for plane in range(3):
            along_b, across = (x, y, 1)[plane], (y, 1, x)[plane]
            sides = table[state.STIFFNESS, at] + table[state.STIFFNESS, at - across]
            edge = sides + (
                table[state.STIFFNESS, at - along_b] + table[state.STIFFNESS, at - along_b - across]
            )
            square = springs[block, plane]
            square[EDGE_SQUARE, lane] = size * size
            square[MAIN_SQUARE, lane] = square[CROSS_SQUARE, lane] = 2 * size * size
            square[EDGE_STIFFNESS, lane], square[EDGE_PUSH, lane] = edge, edge * size * size
            square[DIAGONAL_STIFFNESS, lane] = 2 * sides
            square[DIAGONAL_PUSH, lane] = 4 * sides * size * size
    if record.voxels:
        set_vector(vectors, state.CENTER, _fit_axes(table, record.first, record.last))
    vectors[state.TO_TARGET, 0] = 1.0


@compiled
def _arch(voxels: Voxels) -> int:
    """Returns the area of the gap between the first and last feet, seen from the side."""
    area = since_foot = feet = 0
    for x in range(voxels.shape[1]):
        lowest = voxels.shape[0]
        for y in range(voxels.shape[0]):
            for z in range(voxels.shape[2]):
                if voxels[y, x, z, TISSUE] != genes.EMPTY:
                    lowest = min(lowest, y)
        since_foot += lowest
        if lowest == 0:
            area, since_foot, feet = area + since_foot * (feet > 0), 0, feet + 1
    return area


@compiled
def _add_voxel(voxel: Voxels, params: VoxelParams, table: Records, at: int, ahead: int) -> None:
    """`ahead` is above 0 in the front half of the body, and below 0 in the hind half."""
    tissue = voxel[TISSUE]
    if tissue >= genes.SOFT:
        table[state.STIFFNESS, at] = params.soft if tissue == genes.SOFT else params.bone
        return
    table[state.STIFFNESS, at] = params.muscle
    table[state.CONTRACTION, at] = params.contraction * (tissue != genes.VERTICAL)
    table[state.CONTRACTION + 1, at] = params.contraction * (tissue != genes.HORIZONTAL)
    table[state.CONTRACTION + 2, at] = params.contraction * (tissue == genes.MUSCLE)
    # sin(clock − phase) = sin(clock) cos(phase) − cos(clock) sin(phase)
    sine, cosine = quick_sin_cos(voxel[genes.PHASE] / FULL)
    stroke, steer = voxel[genes.STROKE] / FULL, STEERING * voxel[genes.STEER] / FULL
    touch, front = voxel[genes.TOUCH] / FULL, 0.5 if ahead == 0 else np.float64(ahead > 0)
    gains = (
        stroke * cosine,
        -stroke * sine,
        steer * stroke * cosine,
        -steer * stroke * sine,
        voxel[genes.BEND] / FULL,
        touch * front,
        touch * (1 - front),
        voxel[genes.STRETCH] / FULL,
        voxel[genes.TILT] / FULL,
    )
    for signal in range(state.SIGNALS):
        table[state.GAINS + signal, at] = gains[signal]


@compiled
def _fit_axes(table: Records, first: int, last: int) -> Vector:
    """Fill in the weights whose sums over the positions are the body's axes. Returns its centre."""
    center = spread_x = spread_y = spread_z = ZERO
    for at in range(first, last):
        center = add_scaled(center, _position(table, at), np.float64(table[state.MASS, at]))
    for at in range(first, last):
        arm = sub(_position(table, at), center)
        weighted = scale(arm, np.float64(table[state.MASS, at]))
        spread_x = add_scaled(spread_x, weighted, arm[0])
        spread_y = add_scaled(spread_y, weighted, arm[1])
        spread_z = add_scaled(spread_z, weighted, arm[2])
    inverse = symmetric_inverse((spread_x, spread_y, spread_z))
    for at in range(first, last):
        weighted = scale(sub(_position(table, at), center), np.float64(table[state.MASS, at]))
        table[state.FORWARD, at] = dot(inverse[0], weighted)
        table[state.RIGHT, at] = dot(inverse[2], weighted)
    return center


@inlined
def _position(table: Records, at: int) -> Vector:
    x, y, z = (
        table[state.POSITION, at],
        table[state.POSITION + 1, at],
        table[state.POSITION + 2, at],
    )
    return np.float64(x), np.float64(y), np.float64(z)
