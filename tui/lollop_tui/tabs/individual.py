"""One individual: its traits, and its genome against its parent's."""

import functools
import re
import textwrap
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rapidfuzz.distance import Levenshtein
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from lollop.analysis.knockouts import can_knock_out, condense, lines_that_matter
from lollop.numerics.arrays import Bools
from lollop.replay.gaits import footfalls, gait_in_words
from lollop.replay.subject import Subject
from lollop.selection.interface import NOBODY
from lollop.settings.resolve import stored_settings
from lollop.worlds.interface import World
from lollop_tui.background_tasks import BackgroundTasks
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.palette import GOLD, GREEN, MUTED, PLAIN, RED
from lollop_tui.tabs.base import RunTab, subject_of
from lollop_tui.widgets.footfalls import FootfallDiagram
from lollop_tui.widgets.rows import RowList, Span

MOST_KNOCKOUTS = 500  # each is an evaluation
MARGIN = 8  # columns of the cursor, the marks and the scroll bar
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


def _wrapped(text: str, room: int) -> list[str]:
    if len(text) <= room:
        return [text]
    return textwrap.wrap(text, room, subsequent_indent="  ", break_on_hyphens=False)


class Findings(NamedTuple):
    mattering: set[int] | None
    gait: str
    footfalls: tuple[Bools | None, float]


def examine(subject: Subject) -> Findings:
    world, genome, lines = subject.settings.make_world(), subject.genome, None
    if can_knock_out(world, genome) and len(genome) <= MOST_KNOCKOUTS * world.token_bytes:
        (found,) = condense(
            [genome], subject.settings.make_evaluator(), subject.settings.formula, threads=1
        )
        lines = lines_that_matter(genome, found.matters, world)
    if not world.has_gaits:
        return Findings(lines, "", (None, 0.0))
    return Findings(lines, gait_in_words(subject), footfalls(subject))


class IndividualTab(RunTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "parent", "parent", tooltip="Go to the parent"),
        Binding("right,l", "back", "child", tooltip="Go back to the child"),
    ]

    lines: Sequence[tuple[str, str, str]] = ()
    _pieces: Sequence[tuple[int, str]] = ()  # a row each: its line, and its part of the text
    _shown: int | None = None
    _came_from: tuple[int, ...] = ()
    mattering: set[int] | None = None  # lines of its text, once they are known

    def compose(self) -> ComposeResult:
        with Vertical(id="text"):
            yield RowList(classes="panel")
            if self._world.has_gaits:
                yield FootfallDiagram(classes="panel")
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
        changes = any(mark != " " for mark, _, _ in self.lines)
        against = (
            "" if parent == NOBODY else f", {'against' if changes else 'the same as'} its parent's"
        )
        rows.border_title = f"Genome{against}" if self.lines else "Genome: empty"
        self._lay_out()
        self.mattering, rows.border_subtitle = None, ""
        for steps in self.query(FootfallDiagram):
            steps.touching, steps.border_title = None, "Gait"
            steps.repaint()
        self._errands.run(lambda: examine(subject_of(self.run, individual)), self._show_findings)

    def _lay_out(self) -> None:
        """With the cursor just above the first change."""
        rows = self.query_one(RowList)
        room = max(rows.size.width - MARGIN, 20)
        self._pieces = [
            (line, piece)
            for line, (_, _, text) in enumerate(self.lines)
            for piece in _wrapped(_LONG_DECIMALS.sub(r"\1", text), room)
        ]
        changed = (row for row, (line, _) in enumerate(self._pieces) if self.lines[line][0] != " ")
        rows.show(len(self._pieces), self._row, cursor=next(changed, 0) - 1)

    def on_resize(self) -> None:
        self._lay_out()

    @functools.cached_property
    def _errands(self) -> BackgroundTasks:
        return BackgroundTasks(self)

    def _show_findings(self, found: Findings) -> None:
        rows, self.mattering = self.query_one(RowList), found.mattering
        if found.mattering is not None:
            rows.border_subtitle = "● fitness changes without it"
            rows.refresh()
        for steps in self.query(FootfallDiagram):
            (steps.touching, steps.interval) = found.footfalls
            steps.border_title = f"Gait: {found.gait}"
            steps.repaint()

    def _row(self, index: int) -> list[Span]:
        line, text = self._pieces[index]
        mark, place, _ = self.lines[line]
        color = {"+": GREEN, "-": RED}.get(mark, PLAIN)
        matters = bool(place) and int(place) in (self.mattering or ())
        if self.mattering is not None and not matters and mark == " ":
            color = MUTED
        if index and self._pieces[index - 1][0] == line:
            return [Span(f"      {text}", color)]
        return [
            Span(f"{place:>3}", MUTED),
            Span("●" if matters else " ", GOLD),
            Span(f"{mark} {text}", color),
        ]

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
