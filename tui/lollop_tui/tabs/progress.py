"""The progress tab of a contest: the CIAO plot, the master tournament, and the chosen match."""

import functools
import time

import numpy as np
from textual import events
from textual.app import ComposeResult

from lollop.numerics.arrays import Floats
from lollop.replay.subject import Subject
from lollop.worlds.matches import DRAW
from lollop_tui.base_app import UpdatePace, app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import FAINT, MUTED, PLAIN, RED, SIDE_COLORS
from lollop_tui.models.run import RunModel
from lollop_tui.models.tournament import TournamentModel
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.widgets.picture import Picture
from lollop_tui.widgets.replay import Replay

MAX_GENERATIONS = 24  # the number of matches is its square
SHADES = "░▒▓█"  # from a bad loss to a clear win, readable without colour
LEFT, TOP, BOTTOM, MEAN_WIDTH = 6, 1, 4, 12  # the columns and rows around the cells
REPAINT_SECONDS = 0.5


class CiaoPlot(Picture, can_focus=True):
    """A row for each champion, with the latest on top, and a column for each opponent."""

    def __init__(self, tab: "ProgressTab") -> None:
        super().__init__(classes="panel")
        self._tab, self._cell = tab, (2, 1)

    @property
    def capacity(self) -> int:
        """The number of generations to show. A large screen takes cells of twice the size."""
        width, height = self.size
        fitting = min((width - LEFT - MEAN_WIDTH) // 2, height - TOP - BOTTOM)
        return max(min(fitting // 2 if fitting > 30 else fitting, MAX_GENERATIONS), 2)

    def on_resize(self) -> None:
        self.post_message(SelectionChanged())

    def paint(self, canvas: Canvas) -> None:
        tab, generations = self._tab, self._tab.model.generations
        if tab.model.problem or not (count := len(generations)):
            canvas.paragraph(tab.model.problem, RED)
            return
        room = canvas.columns - LEFT - MEAN_WIDTH, canvas.rows - TOP - BOTTOM
        height = max(min(room[1] // count, room[0] // (2 * count), 3), 1)
        width = 2 * height
        self._cell, right, scores = (width, height), LEFT + count * width, tab.scores()
        own, other = tab.names
        canvas.text(1, 0, f"↑ {own}", SIDE_COLORS[tab.side])
        canvas.text(right + 1, 0, "mean score", MUTED)
        for row, generation in enumerate(generations):
            top = TOP + (count - 1 - row) * height
            middle, is_chosen = top + (height - 1) // 2, row == tab.cursor[0]
            canvas.text(0, middle, str(generation).rjust(LEFT - 1), PLAIN if is_chosen else MUTED)
            for column in range(row + 1 if tab.is_triangle else count):
                self._draw_cell(canvas, LEFT + column * width, top, scores[row, column])
            self._draw_mean(canvas, right + 1, middle, scores[row])
        row, column = tab.cursor
        place = LEFT + column * width, TOP + (count - 1 - row) * height + (height - 1) // 2
        canvas.text(*place, "◀▶".center(width), PLAIN)
        bottom = TOP + count * height
        self._label_columns(canvas, bottom)
        canvas.text(right - len(other) - 2, bottom + 1, f"{other} →", SIDE_COLORS[1 - tab.side])
        self._draw_legend(canvas, bottom + 2)
        if not np.isnan(score := scores[row, column]):
            canvas.text(1, bottom + 3, f"◀▶ {own} scores {score:.2f}")

    def _draw_cell(self, canvas: Canvas, left: int, top: int, score: float) -> None:
        (width, height), side = self._cell, self._tab.side
        if np.isnan(score):
            canvas.text(left + (width - 1) // 2, top + (height - 1) // 2, "·", FAINT)
            return
        shade = SHADES[int(np.clip(score * len(SHADES), 0, len(SHADES) - 1))]
        color = SIDE_COLORS[side if score > DRAW else 1 - side]
        for line in range(top, top + height):
            canvas.text(
                left, line, *(("-" * width, MUTED) if score == DRAW else (shade * width, color))
            )

    def _draw_mean(self, canvas: Canvas, left: int, row: int, scores: Floats) -> None:
        if not np.isnan(mean := scores.mean()):
            left = canvas.text(left, row, f"{mean:.2f} ")
            length = min(canvas.columns - left - 1, 24)
            filled = int(np.clip(round(mean * length), 0, length))
            left = canvas.text(left, row, "━" * filled, SIDE_COLORS[self._tab.side])
            canvas.text(left, row, "─" * (length - filled), FAINT)

    def _label_columns(self, canvas: Canvas, row: int) -> None:
        generations, chosen = self._tab.model.generations, self._tab.cursor[1]
        taken: list[range] = []
        for column in (chosen, *range(len(generations))):
            text, left = str(generations[column]), LEFT + column * self._cell[0]
            left += max(self._cell[0] - len(text), 0) // 2
            if all(left + len(text) < used.start or left > used.stop for used in taken):
                color = PLAIN if column == chosen else MUTED
                taken.append(range(left, canvas.text(left, row, text, color)))

    def _draw_legend(self, canvas: Canvas, row: int) -> None:
        column, side = 1, self._tab.side
        for name, shades, winner in zip(
            self._tab.names, ("█▓", "▒░"), (side, 1 - side), strict=True
        ):
            column = canvas.text(column, row, shades, SIDE_COLORS[winner])
            column = canvas.text(column, row, f" {name} wins  ", MUTED)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            count, (width, height) = len(self._tab.model.generations), self._cell
            self._tab.point_at(count - 1 - (offset.y - TOP) // height, (offset.x - LEFT) // width)


class ProgressTab(RunTab):
    help_text = (
        "Scores in a contest cannot show progress, because the opponents improve too. So here "
        "the champions of different generations meet: each cell is one match, in its winner's "
        "colour. If evolution is getting anywhere, later champions beat earlier ones, and their "
        "mean score rises towards the top."
    )
    BINDINGS = [
        bind("left,h", "move(0, -1)", "An earlier opponent", "match", "←→↑↓"),
        bind("right,l", "move(0, 1)", "A later opponent"),
        bind("up,k", "move(1, 0)", "A later champion"),
        bind("down,j", "move(-1, 0)", "An earlier champion"),
        bind("enter", "open_champion", "Open this row's champion"),
    ]

    def __init__(self, run: RunModel) -> None:
        super().__init__(run)
        self.side, species = run.saved.side, run.saved.species
        self.is_triangle = len(species) == 1  # the other half would repeat the same matches
        self.names = (
            ("champion", "opponent") if self.is_triangle else tuple(species[:: 1 - 2 * self.side])
        )
        self._opponent = 0  # its generation; the champion's is that of all tabs
        self._is_unfinished, self._seen_at, self._pace = False, 0.0, UpdatePace(app_of(self))

    @classmethod
    def is_offered(cls, run: RunModel) -> bool:
        return bool(run.saved.species)

    @functools.cached_property
    def model(self) -> TournamentModel:
        return TournamentModel(self.run, lambda: time.monotonic() - self._seen_at < 1)

    @property
    def pairing(self) -> tuple[int, int]:
        """The generations of the chosen match: the nearest that the plot has."""
        generations = np.array(self.model.generations or [self.run.generations - 1])
        wanted = [self.run.generation, self._opponent]
        if self.is_triangle:
            wanted[1] = min(wanted)
        own, other = (int(generations[np.abs(generations - one).argmin()]) for one in wanted)
        return own, other

    @property
    def cursor(self) -> tuple[int, int]:
        """The row and the column of the chosen match."""
        row, column = map(self.model.generations.index, self.pairing)
        return row, column

    def scores(self) -> Floats:
        return self.model.tournament.table(self.side, self.model.generations)

    def compose(self) -> ComposeResult:
        yield CiaoPlot(self)
        yield Replay()

    def on_mount(self) -> None:
        self.set_interval(REPAINT_SECONDS, self._show_new_scores)

    def _show_new_scores(self) -> None:
        if not (self.display and self.screen.is_active):
            return
        self._seen_at = time.monotonic()
        if self._is_unfinished and (self._pace.is_due or not app_of(self).low_bandwidth):
            with app_of(self).explaining_errors():
                self.update()

    def update(self) -> None:
        plot, model = self.query_one(CiaoPlot), self.model
        self._seen_at = time.monotonic()
        self._pace.note_update()
        if not plot.size:  # it is updated again once it has a size
            return
        model.update(plot.capacity)
        left = 0 if model.problem else len(model.tournament.unplayed(model.generations))
        self._is_unfinished = left > 0
        titles = "Champions against champions", f"{left} matches to play" if left else ""
        if titles != (plot.border_title, plot.border_subtitle or ""):
            plot.border_title, plot.border_subtitle = titles
        plot.repaint()
        title = "Generation {} against {}".format(*self.pairing)
        self.query_one(Replay).play(self.pairing, self.subject, title)

    def subject(self) -> Subject:
        """The chosen match."""
        return self.model.tournament.subject(self.side, *self.pairing)

    def point_at(self, row: int, column: int) -> None:
        generations = self.model.generations
        row = min(max(row, 0), len(generations) - 1)
        column = min(max(column, 0), row if self.is_triangle else len(generations) - 1)
        self.run.go_to(generations[row])
        self._opponent = generations[column]
        self.post_message(SelectionChanged())

    def action_move(self, rows: int, columns: int) -> None:
        if self.model.generations:
            self.point_at(self.cursor[0] + rows, self.cursor[1] + columns)

    def action_open_champion(self) -> None:
        if self.model.generations:
            self.run.go_to(self.model.generations[self.cursor[0]])
            self.action_open()
