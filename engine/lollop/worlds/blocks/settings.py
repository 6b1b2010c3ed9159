"""The blocks world's settings. Its sources give no values, so the defaults are lollop's."""

from typing import Annotated

from msgspec import field

from lollop.errors import SettingError
from lollop.schema import Table, about
from lollop.tasks.table import Task
from lollop.worlds.freezing import Freeze, checked_freeze
from lollop.worlds.setting_checks import check_ranges, count_steps

MUJOCO_CONTACT_TIME = 0.02  # s, MuJoCo's default
_Side = Annotated[float, about("m", ge=0.01, le=10)]


class BodyLimits(Table):
    blocks: Annotated[int, about("The most blocks that a body may have.", ge=2, le=40)] = 10
    side: Annotated[tuple[_Side, _Side], about("Range of a block's sides, in m.")] = (0.04, 0.9)
    proportion: Annotated[
        float, about("The largest ratio of a block's longest and shortest side.", ge=1, le=1000)
    ] = 8.0
    span: Annotated[float, about("The greatest length of a body, in m.", ge=0.02, le=100)] = 2.5
    overlap: Annotated[float, about("The most that blocks may overlap, in m.", ge=0, le=100)] = 0.0


class Joints(Table):
    limit: Annotated[float, about("A joint's range to each side, in °.", ge=1, le=80)] = 55.0
    strength: Annotated[
        float, about("Torque for each m³ of the smaller block, in N m.", ge=0, le=1e7)
    ] = 4000.0
    give: Annotated[float, about("Error that draws full torque, in °.", ge=0.1, le=360)] = 25.0
    speed: Annotated[float, about("A joint's top speed, in °/s.", ge=1, le=1e6)] = 300.0
    inertia: Annotated[
        float, about("Seconds that a free joint takes to gather speed.", ge=0.001, le=10)
    ] = 0.03


class BlockBrain(Table):
    interval: Annotated[float, about("Seconds between neuron updates.", ge=1e-4, le=10)] = 0.02
    fastest: Annotated[float, about("Top frequency of an oscillator, in Hz.", ge=0, le=50)] = 1.5
    smoothing: Annotated[float, about("Seconds that a motor takes to follow.", ge=0, le=10)] = 0.08
    warm_up: Annotated[float, about("Seconds until motors have full range.", gt=0, le=100)] = 1.0


class BlockLight(Table):
    distance: Annotated[
        float, about("The light's distance at the start, in m; 0 for no light.", ge=0, le=1e4)
    ] = 0.0
    spread: Annotated[
        float,
        about("The light's bearing in °. Above 0, three trials: ahead, left, right.", ge=0, le=180),
    ] = 0.0


class Cube(Table):
    size: Annotated[float, about("The side of a match's cube, in m.", ge=0.02, le=10)] = 0.25
    distance: Annotated[
        float, about("From the cube's centre to each starting line, in m.", ge=0.02, le=100)
    ] = 0.5
    turn: Annotated[
        float, about("The most that the creatures start turned aside, in °.", ge=0, le=180)
    ] = 15.0
    averaged: Annotated[
        bool, about("Score the mean over the whole match, and not its last moment as Sims did.")
    ] = False
    senses: Annotated[
        bool, about("Breeding may wire neurons to the senses of the cube and the opponent.")
    ] = False


class BlockPhysics(Table):
    seconds: Annotated[float, about("Length of a trial, in s.", gt=0, le=100_000)] = 10.0
    time_step: Annotated[float, about("Length of a step, in s.", ge=1e-5, le=0.1)] = 0.01
    settling: Annotated[
        float, about("Seconds before measuring starts; half the trial at most.", ge=0, le=1000)
    ] = 2.0
    gravity: Annotated[float, about("Gravity, in m/s².", ge=0, le=1000)] = 9.8
    friction: Annotated[float, about("Coulomb's coefficient.", ge=0.01, le=10)] = 1.0
    density: Annotated[float, about("Density of a block, in kg/m³.", ge=1, le=100_000)] = 400.0
    water: Annotated[bool, about("Float in water, with no gravity and no ground.")] = False
    water_density: Annotated[float, about("Density of water, in kg/m³.", ge=0, le=100_000)] = 1000.0
    self_collision: Annotated[bool, about("Blocks that share no joint collide.")] = True
    contact_time: Annotated[
        float,
        about("Seconds for a contact to push back. Less than two steps counts as two.", gt=0, le=1),
    ] = MUJOCO_CONTACT_TIME
    trapezoidal: Annotated[
        bool, about("On land, damp joints by the trapezoidal rule, which suits long steps.")
    ] = False


class GraphBreeding(Table):
    grafting: Annotated[float, about("Share of matings that graft, not cross.", ge=0, le=1)] = 0.5
    tuning: Annotated[float, about("Mean changes of numbers in a child.", ge=0, le=100)] = 3.0
    rewiring: Annotated[float, about("Mean changes of a child's neurons.", ge=0, le=100)] = 0.8
    reshaping: Annotated[float, about("Mean changes of a child's graph.", ge=0, le=100)] = 0.4
    scaling: Annotated[
        float, about("Share of the changes of numbers that resize all blocks.", ge=0, le=1)
    ] = 0.0
    tries: Annotated[
        int, about("Attempts at a birth: a child with an illegal body is bred again.", ge=1, le=100)
    ] = 1


class BlocksSettings(Table):
    freeze: Freeze = ()
    legal: BodyLimits = field(default_factory=BodyLimits)
    joints: Joints = field(default_factory=Joints)
    brain: BlockBrain = field(default_factory=BlockBrain)
    light: BlockLight = field(default_factory=BlockLight)
    cube: Cube = field(default_factory=Cube)
    physics: BlockPhysics = field(default_factory=BlockPhysics)
    breeding: GraphBreeding = field(default_factory=GraphBreeding)
    task: Task | None = None

    def __post_init__(self) -> None:
        self.freeze = checked_freeze(self.freeze)
        count_steps(self.physics.seconds, self.physics.time_step)
        check_ranges({"legal.side": self.legal.side})
        if self.cube.distance < self.cube.size:
            raise SettingError(
                "The creatures could start inside the cube. Keep cube.distance at least cube.size.",
                "cube.distance",
                "cube.size",
            )
        if self.task and self.light.distance:
            raise SettingError(
                "A task has its own targets and trials, so it cannot have a light as well. "
                "Set light.distance = 0.",
                *("light.distance", "task.name"),
            )
        if self.task and self.physics.water and set(self.task.parts) - {"targets"}:
            raise SettingError(
                "In water there is no ground, so a task can have only targets. "
                "Choose another task, or the preset blocks.",
                *("physics.water", "task.name"),
            )
