"""A stick creature's genes: some for the whole body, and some for each part and joint axis."""

from lollop.worlds.genes import Genes
from lollop.worlds.sticks.settings import MAX_PARTS

BODY = ("parts", "frequency", "lead")
PLAN = ("segments", "pairs", "joints", "tail", "taper", "lag", "stagger")  # if constrained
PART = ("parent", "length", "thickness", "listens")
# A gene whose name starts with on_ says how much a sense changes that quantity.
AXIS = ("angle", "amplitude", "phase", "on_amplitude", "on_phase", "on_angle")

PARTS, FREQUENCY, LEAD, SEGMENTS, PAIRS, JOINTS, TAIL, TAPER, LAG, STAGGER = range(len(BODY + PLAN))
PARENT, LENGTH, THICKNESS, LISTENS = range(len(PART))
ANGLE, AMPLITUDE, PHASE, ON_AMPLITUDE, ON_PHASE, ON_ANGLE = range(len(AXIS))
FIRST_PART, PART_GENES, FIRST_AXIS = len(BODY + PLAN), len(PART) + 3 * len(AXIS), len(PART)
AXIS_GENES = len(AXIS)

GENES = Genes(
    "sticks",
    {"body": BODY, "plan": PLAN}
    | {
        f"part{part}{axis}": AXIS if axis else PART
        for part in range(MAX_PARTS)
        for axis in ("", ".x", ".y", ".z")
    },
)
