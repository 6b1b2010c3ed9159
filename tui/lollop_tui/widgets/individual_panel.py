"""An individual in a few lines."""

from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from lollop.errors import DamagedFileError
from lollop.selection.interface import NOBODY
from lollop.store.generation import outcome
from lollop.worlds.gaits.descriptors import LABEL, gait_name
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.palette import GOLD, GREEN, MUTED, PLAIN, RED
from lollop_tui.models.run import RunModel
from lollop_tui.widgets.rows import Span, strip_of

NAME_WIDTH = 14


def mutations_of(watch: RunModel, individual: int) -> str:
    kinds = watch.reader.header.mutation_kinds
    return ", ".join(
        f"{kinds[kind]}@{place}" for kind, place in watch.history.mutations(individual)
    )


def change_of_fitness(watch: RunModel, individual: int, width: int = 0) -> Span:
    parent, fitness = watch.ancestry.parents[individual, 0], watch.ancestry.fitness
    change = 0.0 if parent == NOBODY else fitness[individual] - fitness[parent]
    text = f"{change:+.3g}" if change and watch.ancestry.ok[individual, 0] else ""
    return Span(text.rjust(width), GREEN if change > 0 else RED)


class IndividualPanel(Widget):
    def __init__(self, with_traits: bool) -> None:
        super().__init__(classes="panel")
        self._with_traits = with_traits
        self._lines: list[list[Span]] = []
        self.border_title = "Individual"

    def show(self, watch: RunModel) -> None:
        individual = watch.selected
        birth, row = watch.history.birth(individual)
        header, fitness = watch.reader.header, watch.ancestry.fitness[individual]
        found = outcome(birth.clean, row, fitness, list(header.traits))
        parents = " and ".join(str(each) for each in birth.parents[row] if each != NOBODY)
        try:
            note = watch.bookmarks.read().get(individual)
        except DamagedFileError as error:
            note = str(error)
        lines = [
            [Span(f"#{individual}", bold=True), Span(f" born in {birth.number}", MUTED)],
            [
                Span("fitness ", MUTED),
                Span(f"{fitness:.5g} "),
                change_of_fitness(watch, individual),
            ],
            [Span("child of ", MUTED), Span(parents)] if parents else [Span("◆ no parent", MUTED)],
            [Span(mutations_of(watch, individual) or "no mutation", MUTED)],
        ]
        if found.status != "ok":
            lines[1] = [Span(found.status, RED)]
        if LABEL.name in found.traits:
            lines[1].append(Span(f" {gait_name(found.traits[LABEL.name])}", GOLD))
        if self._with_traits:
            lines += [
                [
                    Span(f"{name:{NAME_WIDTH}}", MUTED),
                    Span(f"{value:.4g} {header.traits[name]}", PLAIN),
                ]
                for name, value in found.traits.items()
                if not name.startswith(LABEL.name)  # the population's table has them
            ]
        if note is not None:
            lines.append([Span(f"★ {note}", GOLD)])
        resized, self._lines = len(lines) != len(self._lines), lines
        self.refresh(layout=resized)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines)

    def render_line(self, y: int) -> Strip:
        return strip_of(
            self._lines[y] if y < len(self._lines) else (), self.size.width, lab_of(self)
        )
