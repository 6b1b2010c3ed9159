"""The Polyminis world's settings. The paper gives few values; the docs say which are ours."""

from typing import Annotated

from msgspec import field

from lollop.errors import SettingError
from lollop.schema import Table, about, lines_about
from lollop.worlds.freezing import Freeze, checked_freeze

# These limits keep a brain's numbers of inputs and outputs within one byte each.
MAX_CELLS, MAX_HIDDEN, MAX_BODY_BYTES = 48, 32, 2000
MAX_SIDE, MAX_STEPS = 256, 100_000
SECONDS_PER_ACTION = 0.1  # for replays only: the grid has no clock

STIMULI = ("x", "y", "orientation", "last-move", "goal-x", "goal-y", "clock")
MUTATION_KINDS = ("splice", "flip", "weight", "hidden", "other_brain")

DEFAULT_TABLE = """\
1 2 vertical
1 2 horizontal
1 2 speed
2 2 horizontal+speed
2 2 vertical+speed"""


class Scenario(Table):
    map: Annotated[
        str,
        lines_about("Drawn with . floor, # wall, S start, G goal, and r g b y c m o w t tiles."),
    ] = ""
    width: Annotated[int, about("Floor width, if there is no map.", ge=1, le=MAX_SIDE)] = 40
    height: Annotated[int, about("Floor height, if there is no map.", ge=1, le=MAX_SIDE)] = 30
    generators: Annotated[
        str, lines_about("What to add, a line each: cage, wall, scatter, maze, tiles, goal, start.")
    ] = ""
    layout_seed: Annotated[int, about("Decides what the generators make.", ge=0, le=2**31)] = 0
    stimuli: Annotated[
        tuple[str, ...], about(f"Inputs that every brain gets, of: {', '.join(STIMULI)}.")
    ] = STIMULI[:4]
    steps: Annotated[int, about("Length of an evaluation.", ge=0, le=MAX_STEPS)] = 100
    stop_after: Annotated[
        int, about("Stop after this many idle steps in a row; 0 is never.", ge=0, le=MAX_STEPS)
    ] = 2


class Translation(Table):
    table: Annotated[
        str, lines_about("A line an entry: level, probability factor, and functions joined by +.")
    ] = DEFAULT_TABLE
    gene_bits: Annotated[int, about("Length of a gene.", ge=1, le=8)] = 4


class PolyminisMotion(Table):
    max_speed: Annotated[int, about("The most actions in a step.", ge=1, le=10)] = 3
    move_threshold: Annotated[float, about("Thrust needed to move a square.", ge=0, le=100)] = 0.3
    turn_threshold: Annotated[float, about("Torque needed to turn by 90°.", ge=0, le=1000)] = 1.0


class PolyminisEnergy(Table):
    cell_cost: Annotated[float, about("Energy per cell and step.", ge=0, le=1000)] = 0.01
    thrust_cost: Annotated[float, about("Energy per unit of thrust.", ge=0, le=1000)] = 0.1
    budget: Annotated[float, about("Energy a creature may use; 0 is no limit.", ge=0, le=1e9)] = 0.0


class PolyminisTarget(Table):
    color: Annotated[str, about("To match: a tile's name, such as green, or #rrggbb.")] = "green"
    error_weight: Annotated[float, about("Cost of a cell's wrong colour.", ge=0, le=100)] = 2.0
    size_decay: Annotated[
        float, about("Each cell earns this share of what the one before did.", ge=0, le=1)
    ] = 0.85
    wrong_tile: Annotated[float, about("Penalty for a step on a wrong tile.", ge=0, le=100)] = 1.0
    streak_gain: Annotated[
        float, about("Growth of a reward or penalty with each step in a row.", ge=0, le=10)
    ] = 0.02
    shape: Annotated[str, lines_about("To match: drawn with # cell, S root cell and . none.")] = ""


class PolyminisFounders(Table):
    cells: Annotated[int, about("The most cells that a founder's bytes hold.", ge=1, le=200)] = 12
    hidden: Annotated[int, about("A founder's most hidden neurons.", ge=1, le=MAX_HIDDEN)] = 6
    weight: Annotated[float, about("A founder's largest weight.", ge=0, le=30)] = 3.0


class PolyminisBreeding(Table):
    grafting: Annotated[
        bool, about("Take a brain's new weights from the other parent, if it has them.")
    ] = True
    new_weight: Annotated[float, about("The largest new random weight.", ge=0, le=30)] = 0.05
    self_splice: Annotated[
        float, about("Chance that a lone parent's body is spliced with itself.", ge=0, le=1)
    ] = 0.0
    flips: Annotated[float, about("Bits flipped in a birth's body, on average.", ge=0, le=100)] = (
        0.5
    )
    weights: Annotated[float, about("Weights changed in a birth, on average.", ge=0, le=100)] = 6.0
    weight_step: Annotated[float, about("The largest change of a weight.", ge=0, le=30)] = 1.5
    step_halvings: Annotated[
        int, about("Each birth halves weight_step at random, up to this many times.", ge=0, le=15)
    ] = 0
    resize: Annotated[float, about("Chance of a hidden neuron more or less.", ge=0, le=1)] = 0.05


class PolyminisLimits(Table):
    cells: Annotated[int, about("A larger body is too-large.", ge=1, le=MAX_CELLS)] = 32
    body_bytes: Annotated[int, about("A longer spliced body is cut.", ge=6, le=MAX_BODY_BYTES)] = (
        160
    )
    hidden: Annotated[int, about("Mutation adds no more neurons.", ge=1, le=MAX_HIDDEN)] = 12


class PolyminisSettings(Table):
    freeze: Freeze = ()
    scenario: Scenario = field(default_factory=Scenario)
    translation: Translation = field(default_factory=Translation)
    motion: PolyminisMotion = field(default_factory=PolyminisMotion)
    energy: PolyminisEnergy = field(default_factory=PolyminisEnergy)
    target: PolyminisTarget = field(default_factory=PolyminisTarget)
    founders: PolyminisFounders = field(default_factory=PolyminisFounders)
    breeding: PolyminisBreeding = field(default_factory=PolyminisBreeding)
    limits: PolyminisLimits = field(default_factory=PolyminisLimits)

    def __post_init__(self) -> None:
        self.freeze = checked_freeze(self.freeze)
        if self.founders.hidden > self.limits.hidden:
            raise SettingError(
                "founders.hidden is above limits.hidden. Lower the one, or raise the other.",
                "founders.hidden",
                "limits.hidden",
            )
