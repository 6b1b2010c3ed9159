"""The panel that sums up the selected individual: fitness, parents, mutations and traits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.segment import Segment
from textual.geometry import Size

from lollop.errors import DamagedFileError
from lollop.selection.interface import NOBODY
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop_tui.base_app import app_of
from lollop_tui.drawing.palette import GOLD, GREEN, MUTED, RED
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.panel import Panel
from lollop_tui.widgets.rows import Span, render_spans

NAME_WIDTH = 14


def mutations_text(run: RunModel, individual: int) -> str:
    """The kinds of mutation that made an individual, as in "deletion, insertion (2 times)"."""
    counts = Counter(mutation.kind for mutation in run.saved.mutations(individual))
    return ", ".join(f"{kind} ({n} times)" if n > 1 else kind for kind, n in counts.items())


def fitness_change(run: RunModel, individual: int, width: int = 0) -> Span:
    """The difference from the first parent's fitness, in green or red."""
    parent, fitness = run.ancestry.parents[individual, 0], run.ancestry.fitness
    change = 0.0 if parent == NOBODY else fitness[individual] - fitness[parent]
    # A failure has no score, and in a contest the two met different opponents.
    comparable = run.ancestry.ok[[individual, parent], 0].all() and not run.saved.species
    text = f"{change:+.3g}" if change and comparable else ""
    return Span(text.rjust(width), GREEN if change > 0 else RED)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


class IndividualPanel(Panel):
    def __init__(self, with_traits: bool) -> None:
        super().__init__(classes="panel")
        self._with_traits = with_traits
        self._lines: list[list[Span]] = []
        self.border_title = "Individual"

    def show(self, run: RunModel) -> None:
        individual = run.saved.individual(run.selected)
        outcome, units = individual.clean, run.saved.info.traits
        fitness = [Span(outcome.status, RED)]
        if outcome.status == "ok":
            value = Span(f"{run.ancestry.fitness[individual.id]:.4g} ")
            fitness = [Span("fitness ", MUTED), value, fitness_change(run, individual.id)]
        if LABEL.name in outcome.traits:
            fitness.append(Span(f" {gait_name(outcome.traits[LABEL.name])}", GOLD))
        parents = " and ".join(f"#{parent}" for parent in dict.fromkeys(individual.parents))
        mutations = mutations_text(run, individual.id)
        unmutated = "from an outside optimiser" if run.is_recording else "no mutation"
        lines = [
            [Span("generation ", MUTED), Span(str(individual.generation))],
            fitness,
            [Span("child of ", MUTED), Span(parents)] if parents else [Span("◆ no parent", MUTED)],
            [Span("mutated: ", MUTED), Span(mutations)] if mutations else [Span(unmutated, MUTED)],
        ]
        if self._with_traits:
            lines += [
                [Span(f"{name} ".ljust(NAME_WIDTH), MUTED), Span(f"{_number(value)} {units[name]}")]
                for name, value in outcome.traits.items()
                if not name.startswith(LABEL.name)  # gait traits are in the population's table
            ]
        try:
            note = run.bookmarks.read().get(individual.id)
        except DamagedFileError as error:
            note = str(error)
        if note is not None:
            lines.append([Span(f"★ {note}", GOLD)])
        if self.border_title != (title := f"Individual #{individual.id}"):
            self.border_title = title
        if lines != self._lines:
            resized, self._lines = len(lines) != len(self._lines), lines
            self.forget()
            self.refresh(layout=resized)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines)

    def draw_lines(self, lines: Sequence[int], width: int) -> Iterator[list[Segment]]:
        for number in lines:
            line = self._lines[number] if number < len(self._lines) else []
            if sum(len(span.text) for span in line) > width:  # give up the alignment first
                line = [line[0]._replace(text=f"{line[0].text.rstrip()} "), *line[1:]]
            yield render_spans(app_of(self), line, width)
