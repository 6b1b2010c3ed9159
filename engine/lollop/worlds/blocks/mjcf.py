"""Writes a body as MJCF, MuJoCo's XML. Bodies, joints and actuators keep the blocks' order."""

import functools
import math

from lollop.tasks.course import Course
from lollop.tasks.mjcf import course_mjcf
from lollop.worlds.blocks.body import (
    Block,
    X,
    Y,
    Z,
    birth_shift,
    child_axes,
    gap_to_parent,
    lowest_point,
)
from lollop.worlds.blocks.settings import MUJOCO_CONTACT_TIME, BlocksSettings

COLORS = (  # by description
    (0.98, 0.62, 0.25),
    (0.45, 0.80, 0.72),
    (0.45, 0.64, 0.97),
    (0.96, 0.82, 0.42),
    (0.95, 0.45, 0.50),
    (0.72, 0.58, 0.95),
)
SWIMMING_DEPTH = 1.2  # m above the floor that a picture shows
CLEARANCE = 0.01  # m above the ground at birth
COURSE_MEMORY = 32  # MB for contacts with a course, whose ground may have many small pieces
GROUND = '    <geom name="ground" type="plane" size="0 0 1" conaffinity="1"/>'


def color_of(block: Block) -> tuple[float, float, float]:
    return COLORS[block.number % len(COLORS)]


def birth_height(settings: BlocksSettings) -> float:
    """Returns the height of a newborn body's lowest point, in m."""
    return SWIMMING_DEPTH if settings.physics.water else CLEARANCE


def mjcf(blocks: list[Block], settings: BlocksSettings, course: Course | None = None) -> str:
    physics, height = settings.physics, birth_height(settings) - lowest_point(blocks)
    actuators: list[str] = []
    x, y = birth_shift(blocks, course) if course else (0, 0)
    tree = body_lines(blocks, 0, f'pos="{x} {y} {height}"', settings, actuators)
    sections = [
        "  <worldbody>",
        *([] if physics.water or course else [GROUND]),
        *(f"    {line}" for line in tree),
        "  </worldbody>",
        *([course_mjcf(course, physics.density)] if course and not physics.water else []),
        "  <actuator>",
        *actuators,
        "  </actuator>",
        *(_sensors(blocks) if course else []),
    ]
    # The midphase finds the few pieces of a course that are near a block. Otherwise it only costs.
    has_pieces = bool(course and (len(course.ground) > 2 or len(course.obstacles)))
    megabytes = 1 + len(blocks) ** 2 // 8 + (COURSE_MEMORY if course else 0)
    return model_text(settings, sections, megabytes, has_pieces)


def model_text(
    settings: BlocksSettings,
    sections: list[str],
    megabytes: int,
    midphase: bool = False,
    classes: str = "",
) -> str:
    """Puts the options and defaults before `sections`. `classes` are further defaults.

    Give ample memory, since running out is fatal. Unused pages cost nothing.
    """
    physics = settings.physics
    medium, flags = f'integrator="implicitfast" gravity="0 0 {-physics.gravity}"', ""
    if physics.water:
        # A first-order step lets momentum drift, and swimmers evolve to ride on that.
        medium = f'integrator="RK4" gravity="0 0 0" density="{physics.water_density}"'
    elif physics.trapezoidal:  # see `_joint_inertia`
        medium = f'integrator="Euler" gravity="0 0 {-physics.gravity}"'
        flags = 'eulerdamp="disable" '
    contacts = limits = ""
    if physics.contact_time != MUJOCO_CONTACT_TIME:
        contacts = f'solref="{physics.contact_time} 1" '
        limits = f'<joint solreflimit="{physics.contact_time} 1"/>'
    lines = [
        '<mujoco model="lollop">',
        '  <compiler angle="radian"/>',
        f'  <size memory="{megabytes}M"/>',
        f'  <option timestep="{physics.time_step}" {medium} tolerance="1e-6">'
        f'<flag {flags}island="disable" midphase="{"enable" if midphase else "disable"}"/>'
        "</option>",
        f'  <default>{limits}<geom type="box" {contacts}density="{physics.density}" '
        f'friction="{physics.friction}" '
        f'conaffinity="{int(physics.self_collision)}"/>{classes}</default>',
        *sections,
        "</mujoco>\n",
    ]
    return "\n".join(lines)


def _sensors(blocks: list[Block]) -> list[str]:
    """Each block's count of all contacts, and of those with blocks; then each motor's torque."""
    contacts = [
        f'    <contact body1="block{index}"{other} data="found"/>'
        for index in range(len(blocks))
        for other in ("", ' subtree2="block0"')
    ]
    torques = [
        f'    <jointactuatorfrc joint="{name}{index}"/>'
        for index, block in enumerate(blocks)
        for name in block.joint_axes
    ]
    return ["  <sensor>", *contacts, *torques, "  </sensor>"]


def _joint_inertia(settings: BlocksSettings) -> float:
    """Returns a joint's armature for each unit of its damping, in s.

    With mass M and damping D, the trapezoidal rule is (M + D Δt / 2) Δv = (f − D v) Δt. That is an
    explicit step with more armature. Unlike implicit damping, the contact solver sees all of it.
    """
    physics = settings.physics
    is_trapezoidal = physics.trapezoidal and not physics.water
    return settings.joints.inertia + is_trapezoidal * physics.time_step / 2


@functools.lru_cache(maxsize=4096)
def _numbers(*values: float) -> str:
    return " ".join([f"{value + 0.0:.6g}" for value in values])


def body_lines(
    blocks: list[Block],
    index: int,
    place: str,
    settings: BlocksSettings,
    actuators: list[str],
    prefix: str = "",
) -> list[str]:
    """Returns the lines of a block and its descendants, and appends their `actuators`.

    Every name begins with `prefix`.
    """
    block, joints = blocks[index], settings.joints
    color = _numbers(*color_of(block), 1)
    inside = ["<freejoint/>"] if index == 0 else []
    for name in block.joint_axes:
        # A mirror reverses turns about x and z.
        sign = -1 if block.mirrored and name != "y" else 1
        axis = _numbers(*(sign if name == letter else 0 for letter in "xyz"))
        torque = joints.strength * min(block.volume, blocks[block.parent].volume) + 1e-9
        limit, damping = math.radians(joints.limit), torque / math.radians(joints.speed)
        inside.append(
            f'<joint name="{prefix}{name}{index}" pos="{-block.half_sizes[0]:.6g} 0 0" '
            f'axis="{axis}" range="{_numbers(-limit, limit)}" damping="{damping:.6g}" '
            f'armature="{damping * _joint_inertia(settings):.6g}"/>'
        )
        actuators.append(
            f'    <position joint="{prefix}{name}{index}" '
            f'kp="{torque / math.radians(joints.give):.6g}" '
            f'inheritrange="1" forcerange="{_numbers(-torque, torque)}"/>'
        )
    inside.append(f'<geom size="{_numbers(*block.half_sizes)}" rgba="{color}"/>')
    for child in block.children.values():
        x, y, _ = child_axes((X, Y, Z), blocks[child].face)
        gap = gap_to_parent(blocks[child], block)
        pose = f'pos="{_numbers(*(unit * gap for unit in x))}" xyaxes="{_numbers(*x, *y)}"'
        inside += body_lines(blocks, child, pose, settings, actuators, prefix)
    opening = f'<body name="{prefix}block{index}" {place}>'
    return [opening, *(f"  {line}" for line in inside), "</body>"]
