"""One individual: its traits, and its genome against its parent's."""

import functools
import re
from typing import ClassVar

from rapidfuzz.distance import Levenshtein
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lollop.run.settings import stored_settings
from lollop.selection.interface import NOBODY
from lollop.worlds.interface import World
from lollop_tui.drawing.palette import GREEN, MUTED, PLAIN, RED
from lollop_tui.lab import lab_of
from lollop_tui.views.view import View
from lollop_tui.widgets.rows import RowList, Span

# Shown to five places. An export has them all.
_LONG_DECIMALS = re.compile(r"(\.\d{5})\d+")


def marked_lines(parent: list[str], child: list[str]) -> list[tuple[str, str, str]]:
    """The child's lines, with the parent's lost ones among them: (mark, place, text)."""
    lines = []
    for tag, a, b, c, d in Levenshtein.opcodes(parent, child).as_list():
        if tag != "equal":
            lines += [("-", "", text) for text in parent[a:b]]
        lines += [
            (" " if tag == "equal" else "+", str(place), child[place]) for place in range(c, d)
        ]
    return lines


class IndividualView(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "parent", "parent", tooltip="Go to the parent"),
        Binding("right,l", "back", "child", tooltip="Go back to the child"),
    ]

    lines: list[tuple[str, str, str]]
    _shown: int | None = None
    _came_from: tuple[int, ...] = ()

    def compose(self) -> ComposeResult:
        yield RowList(classes="panel")
        yield from self.side(with_traits=True)

    @functools.cached_property
    def _world(self) -> World:
        return stored_settings(self.run.reader.header.settings, self.run.path).make_world()

    def update(self) -> None:
        super().update()
        individual, rows = self.run.selected, self.query_one(RowList)
        if individual == self._shown:
            return
        self._shown, parent = individual, int(self.run.ancestry.parents[individual, 0])
        genomes = self.run.history.genomes([individual if parent == NOBODY else parent, individual])
        self.lines = marked_lines(*(self._world.to_text(genome).splitlines() for genome in genomes))
        changes = [row for row, (mark, _, _) in enumerate(self.lines) if mark != " "]
        against = (
            "" if parent == NOBODY else f", {'against' if changes else 'the same as'} its parent's"
        )
        rows.border_title = f"Genome{against}" if self.lines else "Genome: empty"
        rows.show(len(self.lines), self._row, cursor=changes[0] - 1 if changes else 0)

    def _row(self, index: int) -> list[Span]:
        mark, place, text = self.lines[index]
        text = _LONG_DECIMALS.sub(r"\1", text)
        color = {"+": GREEN, "-": RED}.get(mark, PLAIN)
        return [Span(f"{place:>3} ", MUTED), Span(f"{mark} {text}", color)]

    def action_parent(self) -> None:
        parent = int(self.run.ancestry.parents[self.run.selected, 0])
        if parent == NOBODY:
            lab_of(self).say("It has no parent.")
        else:
            self._came_from += (self.run.selected,)
            self.choose(parent)

    def action_back(self) -> None:
        if (
            self._came_from
            and self.run.ancestry.parents[self._came_from[-1], 0] == self.run.selected
        ):
            self.choose(self._came_from[-1])
            self._came_from = self._came_from[:-1]
        else:
            lab_of(self).say(
                "This key retraces steps to a parent. For other children, see the lineage."
            )
