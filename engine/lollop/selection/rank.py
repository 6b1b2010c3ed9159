"""Linear ranking: the chance of being a parent rises evenly from the worst to the best."""

from typing import Annotated

from lollop.numerics.arrays import Ints
from lollop.numerics.ranks import scaled_ranks
from lollop.numerics.streams import Stream
from lollop.schema import about
from lollop.selection.generational import Generational, GenerationalSettings, spin_wheel
from lollop.selection.interface import Candidates, scores


class RankSettings(GenerationalSettings):
    pressure: Annotated[
        float, about("Offspring that the best expects; 1 is no selection.", ge=1, le=2)
    ] = 1.8


class Rank(Generational):
    settings_type = RankSettings

    def draw(self, living: Candidates, count: int, stream: Stream) -> Ints:
        ranks = scaled_ranks(scores(living))
        pressure = self.settings.pressure
        return spin_wheel(2.0 - pressure + 2.0 * (pressure - 1.0) * ranks, count, stream)
