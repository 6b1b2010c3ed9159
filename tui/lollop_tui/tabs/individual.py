"""The individual tab: the genome compared with its parent's, the gait, and the traits."""

import contextlib
import functools
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from textual.app import ComposeResult
from textual.containers import Vertical

from lollop.analysis.knockouts import can_knock_out, condense, lines_that_matter
from lollop.errors import LollopError
from lollop.numerics.arrays import Bools
from lollop.replay.gaits import footfalls, gait_in_words
from lollop.replay.subject import Subject
from lollop.selection.interface import NOBODY
from lollop.worlds.interface import World
from lollop_tui.background_tasks import BackgroundTasks
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.palette import GOLD, GREEN, MUTED, PLAIN, RED
from lollop_tui.tabs.base import RunTab
from lollop_tui.widgets.footfalls import FootfallDiagram
from lollop_tui.widgets.rows import RowList, Span

MAX_KNOCKOUTS = 500  # each knockout costs an evaluation
MARGIN = 6  # columns taken by a line's number and marks
# Numbers are shown to five decimal places. An export has all their digits.
_LONG_DECIMALS = re.compile(r"(\.\d{5})\d+")


def diff_lines(parent: list[str], child: list[str]) -> list[tuple[str, str, str]]:
    """Returns (mark, line number, text) for the child's lines and the parent's removed ones."""
    lines = []
    for edit in Levenshtein.opcodes(parent, child):
        if edit.tag != "equal":
            lines += [("-", "", text) for text in parent[edit.src_start : edit.src_end]]
        mark, numbers = " " if edit.tag == "equal" else "+", range(edit.dest_start, edit.dest_end)
        lines += [(mark, str(number), child[number]) for number in numbers]
    return lines


def _wrapped(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False)


class GenomeAnalysis(NamedTuple):
    essential_lines: set[int] | None  # fitness changes if one is knocked out; None if not tested
    gait: str
    footfalls: tuple[Bools | None, float]


def analyse(subject: Subject) -> GenomeAnalysis:
    world, genome, lines = subject.settings.make_world(), subject.genome, None
    can_score = not subject.settings.uses_python_fitness
    if (
        can_score
        and can_knock_out(world, genome)
        and len(genome) <= MAX_KNOCKOUTS * world.token_bytes
    ):
        evaluator = subject.settings.make_evaluator()
        (condensed,) = condense([genome], evaluator, subject.settings.formula, threads=1)
        lines = lines_that_matter(genome, condensed.matters, world)
    if not world.has_gaits:
        return GenomeAnalysis(lines, "", (None, 0.0))
    return GenomeAnalysis(lines, gait_in_words(subject), footfalls(subject))


class IndividualTab(RunTab):
    help_text = (
        "The selected creature's genome: the instructions from which its body and movement are "
        "built. Lines with + are new since its parent, lines with - were lost, and ● marks those "
        "without which its fitness would change. A gait panel, if there is one, has a row for each "
        "part of the body, which is lit while that part touches the ground."
    )
    BINDINGS = [
        bind("left,h", "parent", "Go to the parent", "parent"),
        bind("right,l", "child", "Go back to the child", "child"),
    ]

    lines: Sequence[tuple[str, str, str]] = ()
    _wrapped_rows: Sequence[tuple[int, str]] = ()  # (index in `lines`, text)
    _shown: int | None = None
    _visited_children: tuple[int, ...] = ()
    essential_lines: set[int] | None = None  # None until the analysis is done

    def compose(self) -> ComposeResult:
        with Vertical(id="text"):
            rows = RowList(classes="panel")
            rows.on_new_width = self._lay_out
            yield rows
            with contextlib.suppress(LollopError):  # such as an unknown setting; `update` says so
                if self._world.has_gaits:
                    yield FootfallDiagram(classes="panel")
        yield from self.sidebar(with_traits=True)

    @functools.cached_property
    def _world(self) -> World:
        return self.run.saved.settings(0).make_world()

    def update(self) -> None:
        super().update()
        individual, rows = self.run.selected, self.query_one(RowList)
        if individual == self._shown:
            return
        self._shown, parent = individual, int(self.run.ancestry.parents[individual, 0])
        genomes = self.run.saved.genomes([individual if parent == NOBODY else parent, individual])
        self.lines = diff_lines(*(self._world.to_text(genome).splitlines() for genome in genomes))
        relation = (
            "compared with" if any(mark != " " for mark, _, _ in self.lines) else "the same as"
        )
        against = "" if parent == NOBODY else f", {relation} its parent's"
        rows.border_title = f"Genome{against}" if self.lines else "Genome: empty"
        self._lay_out()
        self.essential_lines, rows.border_subtitle = None, ""
        for diagram in self.query(FootfallDiagram):
            diagram.touching, diagram.border_title = None, "Gait"
            diagram.repaint()
        self._tasks.run(lambda: analyse(self.run.saved.subject(individual)), self._show_analysis)

    def _lay_out(self) -> None:
        """Wrap the lines, and put the cursor just above the first change."""
        rows = self.query_one(RowList)
        if not rows.width:  # until the tab is first shown
            return
        width = max(rows.width - MARGIN, 20)
        texts = [_LONG_DECIMALS.sub(r"\1", text) for _, _, text in self.lines]
        self._wrapped_rows = [
            (line, piece) for line, text in enumerate(texts) for piece in _wrapped(text, width)
        ]
        self._changed_words = {"+": set[str](), "-": set[str]()}
        for (mark, _, _), text in zip(self.lines, texts, strict=True):
            self._changed_words.get(mark, set()).update(text.split())
        marks = [self.lines[line][0] for line, _ in self._wrapped_rows]
        first_change = next((row for row, mark in enumerate(marks) if mark != " "), 0)
        rows.show(len(marks), self._row, cursor=first_change - 1)

    @functools.cached_property
    def _tasks(self) -> BackgroundTasks:
        return BackgroundTasks(self)

    def _show_analysis(self, analysis: GenomeAnalysis) -> None:
        rows, self.essential_lines = self.query_one(RowList), analysis.essential_lines
        if analysis.essential_lines is not None:
            rows.border_subtitle = "● fitness changes without it"
            rows.redraw()
        for diagram in self.query(FootfallDiagram):
            diagram.touching, diagram.interval = analysis.footfalls
            diagram.border_title = f"Gait: {analysis.gait}"
            diagram.repaint()

    def _row(self, index: int) -> list[Span]:
        line, text = self._wrapped_rows[index]
        mark, number, _ = self.lines[line]
        color = {"+": GREEN, "-": RED}.get(mark, PLAIN)
        matters = bool(number) and int(number) in (self.essential_lines or ())
        if self.essential_lines is not None and not matters and mark == " ":
            color = MUTED
        if index and self._wrapped_rows[index - 1][0] == line:
            return [Span("      "), *self._words(text, mark, color)]
        dot = Span("●" if matters else " ", GOLD)
        start = Span(f"{number:>3}", MUTED), dot, Span(f"{mark} ", color)
        return [*start, *self._words(text, mark, color)]

    def _words(self, text: str, mark: str, color: int) -> list[Span]:
        """In a changed line, only the words that the other genome's changes lack are coloured."""
        shared = self._changed_words.get({"+": "-", "-": "+"}.get(mark, ""))
        if not shared or shared.issuperset(text.split()):
            return [Span(text, color)]
        pieces = re.split(r"(\s+)", text)
        return [Span(word) if word in shared else Span(word, color, True) for word in pieces]

    def action_parent(self) -> None:
        parent = int(self.run.ancestry.parents[self.run.selected, 0])
        if parent == NOBODY:
            app_of(self).show_message("It has no parent.")
        else:
            self._visited_children += (self.run.selected,)
            self.choose(parent)

    def action_child(self) -> None:
        visited = self._visited_children
        if visited and self.run.ancestry.parents[visited[-1], 0] == self.run.selected:
            self.choose(visited[-1])
            self._visited_children = visited[:-1]
        else:
            advice = "This key retraces steps to a parent. For other children, see the lineage."
            app_of(self).show_message(advice)
