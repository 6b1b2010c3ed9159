"""What is measured of a trial, from the end of settling until the trial ends."""

from lollop.worlds.interface import Trait

TRAITS = (
    Trait("speed", "lengths/s", "its speed towards the target, in lengths of the lattice"),
    Trait("completed", "", "share of the trial that it lasted, before it fell below trial.pace"),
    Trait("distance", "m", "level travel of the centre of mass, in a straight line"),
    Trait("airborne", "", "share of the time with nothing on the ground"),
    Trait("upright", "", "from 1 as it stood at birth to -1 upside down; the mean"),
    Trait("lean", "", "the sine of its tilt to either side; the root mean square"),
    Trait("work", "J", "done by the muscles, after settling; braking is free"),
    Trait("cost_of_transport", "", "work over weight and travel towards the target"),
    Trait("frequency", "Hz", "of the brain's clock"),
    Trait("arch", "voxels", "area of the gap between fore and hind feet, seen from the side"),
    Trait("voxels", "", "in the body"),
    Trait("muscles", "", "voxels of muscle in the body"),
    Trait("genome_length", "", "in tokens: the voxels of a lattice, or a CPPN's biases and links"),
)
