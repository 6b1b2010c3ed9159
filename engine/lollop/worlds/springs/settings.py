"""The springs world's settings. The defaults are the thesis's."""

import math
from typing import Annotated

from msgspec import field

from lollop.errors import InputError, SettingError
from lollop.schema import Table, about
from lollop.tasks.table import Task
from lollop.text import choose
from lollop.worlds.setting_checks import chosen, count_steps
from lollop.worlds.springs.language import DEFAULT_SET, OPS_BY_NAME, Op

# The builder's memory is sized for these limits.
MAX_POINTS = 256
MAX_SPRINGS = 4096
MAX_BUILDER_STEPS = 100_000
MAX_CALL_DEPTH = 100

MUTATION_KINDS = ("insertion", "duplication", "deletion", "replacement", "parameter")
GROUNDS = ("bounce", "coulomb")

_Acceleration = Annotated[float, about("m/s²", ge=-1000, le=1000)]


class Language(Table):
    extended: Annotated[bool, about("Let mutation draw from the extended instruction set.")] = False
    enable: Annotated[tuple[str, ...], about("More instructions for mutation to draw.")] = ()
    disable: Annotated[tuple[str, ...], about("Instructions that mutation never draws.")] = ()
    unit_splits: Annotated[bool, about("Scale a split's parameter to length 1.")] = False
    relative_targets: Annotated[
        bool, about("Read a target as an offset from the current point, not as a position.")
    ] = False
    dilation: Annotated[
        float, about("Scales every split, until a genome sets another.", gt=0, le=1000)
    ] = 1.0
    loop_passes: Annotated[int, about("The most passes of one loop.", ge=1, le=1000)] = 10
    call_depth: Annotated[
        int, about("A jump deeper than this ends the program.", ge=1, le=MAX_CALL_DEPTH)
    ] = 20

    def __post_init__(self) -> None:
        if not self.drawn():
            raise SettingError("No instruction is left. Disable fewer.", "language.disable")

    def drawn(self) -> tuple[Op, ...]:
        """Returns the instructions that mutation may write. The builder runs any instruction."""
        base = set(Op if self.extended else DEFAULT_SET)
        return tuple(sorted((base | self._named("enable")) - self._named("disable")))

    def _named(self, key: str) -> set[Op]:
        try:
            names = [choose(name, OPS_BY_NAME, "instruction") for name in getattr(self, key)]
        except InputError as error:
            raise SettingError(str(error), f"language.{key}") from None
        return {OPS_BY_NAME[name] for name in names}


class MutationRates(Table):
    site_rate: Annotated[float, about("Chance that each instruction mutates.", ge=0, le=1)] = 0.0
    genome_rate: Annotated[
        float, about("Mutations a genome, spread over its instructions.", ge=0, le=1000)
    ] = 1.0
    insertion: Annotated[float, about("Share that add an instruction.", ge=0, le=1)] = 0.05
    duplication: Annotated[float, about("Share that double an instruction.", ge=0, le=1)] = 0.05
    deletion: Annotated[float, about("Share that drop an instruction.", ge=0, le=1)] = 0.1
    replacement: Annotated[float, about("Share that replace an instruction.", ge=0, le=1)] = 0.4
    parameter: Annotated[float, about("Share that change a parameter.", ge=0, le=1)] = 0.4
    vector_chance: Annotated[
        float, about("Chance that a random parameter is a vector, not a name.", ge=0, le=1)
    ] = 0.65
    nudge_chance: Annotated[
        float, about("Chance that a mutating vector is nudged, not redrawn.", ge=0, le=1)
    ] = 0.65
    nudge_factor: Annotated[
        float, about("A nudge scales one component by up to this factor.", ge=1, le=100)
    ] = 1.1
    crossover: Annotated[
        bool, about("Cross the parents of the births to which selection.crossover gives two.")
    ] = False

    def __post_init__(self) -> None:
        total = math.fsum(self.shares())
        if abs(total - 1.0) > 1e-6:
            raise SettingError(
                f"The shares of {', '.join(MUTATION_KINDS)} total {total:g}. Make it 1.",
                *(f"mutation.{kind}" for kind in MUTATION_KINDS),
            )

    def shares(self) -> list[float]:
        return [getattr(self, kind) for kind in MUTATION_KINDS]


class SpringsPhysics(Table):
    seconds: Annotated[float, about("Length of an evaluation, in s.", gt=0, le=100_000)] = 120.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=1)] = 0.01
    half_step: Annotated[
        bool, about("Halve every force, as the original does. Off gives textbook Verlet.")
    ] = True
    mass: Annotated[float, about("Mass of a point, in kg.", ge=1e-3, le=1000)] = 0.2
    gravity: Annotated[
        tuple[_Acceleration, _Acceleration, _Acceleration], about("Gravity, in m/s²; y is up.")
    ] = (0.0, -9.8, 0.0)
    stiffness: Annotated[float, about("Stiffness of a short spring, in N/m.", ge=0, le=1e6)] = 9.8
    softening: Annotated[
        float, about("Stiffness is divided by 1 + this × length, in 1/m.", ge=0, le=1000)
    ] = 0.001
    stroke: Annotated[
        float, about("The most that a rest length swings, as a share of itself.", ge=0, le=1)
    ] = 0.45
    damping: Annotated[
        float, about("A spring's damper over its stiffness, in s. Too much diverges.", ge=0, le=1)
    ] = 0.0
    drag: Annotated[float, about("Air drag over speed squared, in kg/m.", ge=0, le=1000)] = 0.01
    ground: Annotated[str, about("The law of contact: bounce, as in the thesis, or coulomb.")] = (
        "bounce"
    )
    friction: Annotated[
        float, about("The coefficient of friction, if the ground is coulomb.", ge=0, le=10)
    ] = 1.0
    static_friction: Annotated[
        float, about("A resting point holds against this share of its weight.", ge=0, le=100)
    ] = 0.75
    sliding_friction: Annotated[
        float, about("Friction on a moving point, as a share of its weight.", ge=0, le=100)
    ] = 0.5
    bounce: Annotated[float, about("Share of its speed kept on landing.", ge=0, le=1)] = 0.4
    ground_snap: Annotated[
        float, about("A point lower than this is put on the ground, in m.", ge=0, le=1)
    ] = 1e-6
    jitter: Annotated[
        float, about("How far points are shifted before selection's evaluation, in m.", ge=0, le=1)
    ] = 1e-6

    def __post_init__(self) -> None:
        count_steps(self.seconds, self.time_step)
        self.ground = chosen("physics.ground", self.ground, GROUNDS)

    @property
    def is_thesis_model(self) -> bool:
        """Whether the thesis's kernel, which is the fastest, can simulate these settings."""
        return self.ground == "bounce" and not self.damping

    @property
    def steps(self) -> int:
        return round(self.seconds / self.time_step)

    @property
    def gravity_strength(self) -> float:
        x, y, z = self.gravity
        return math.sqrt(x * x + y * y + z * z)


class Upright(Table):
    share: Annotated[
        float, about("Both heights must keep over this share of their start.", ge=0, le=100)
    ] = 1 / 3
    height: Annotated[float, about("The height to exceed, in m.", ge=0, le=1e6)] = 0.0762
    center_height: Annotated[
        float, about("The height of the centre of mass to exceed, in m.", ge=0, le=1e6)
    ] = 0.0254
    check_center_height: Annotated[
        bool, about("To be upright, a body must keep its center_height as well as its height.")
    ] = True


class SpringsLimits(Table):
    diagonal: Annotated[
        float, about("A larger bounding box at the end is out-of-bounds, in m.", gt=0, le=1e6)
    ] = 26.0
    altitude: Annotated[
        float, about("A higher point at the end is out-of-bounds, in m.", gt=0, le=1e6)
    ] = 30.0
    points: Annotated[int, about("A body with more is too-large.", ge=1, le=MAX_POINTS)] = 128
    springs: Annotated[int, about("A body with more is too-large.", ge=0, le=MAX_SPRINGS)] = 2048
    builder_steps: Annotated[
        int, about("A genome that runs for longer is too-large.", ge=1, le=MAX_BUILDER_STEPS)
    ] = 20_000


class SpringsSettings(Table):
    language: Language = field(default_factory=Language)
    mutation: MutationRates = field(default_factory=MutationRates)
    physics: SpringsPhysics = field(default_factory=SpringsPhysics)
    upright: Upright = field(default_factory=Upright)
    limits: SpringsLimits = field(default_factory=SpringsLimits)
    task: Task | None = None
