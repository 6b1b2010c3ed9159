"""The tree of the living, and walking about in it."""

from typing import ClassVar

import numpy as np
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from lollop.analysis.family_tree import FamilyTree
from lollop.numerics.arrays import Floats, Ints
from lollop.replay.gaits import gaits_of, has_gaits
from lollop.selection.interface import NOBODY
from lollop.worlds.gaits.descriptors import Gait
from lollop_tui.background_tasks import BackgroundTasks
from lollop_tui.base_app import lab_of
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.tree import draw_tree, tree_positions
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab, SelectionChanged
from lollop_tui.widgets.picture import Picture

MOST_ZOOM = 256


class TreePicture(Picture, can_focus=True):
    def __init__(self, view: "LineageTab") -> None:
        super().__init__(classes="panel")
        self._view = view
        self._spots: Floats = np.zeros((0, 2))

    def paint(self, canvas: Canvas) -> None:
        view = self._view
        tree, node = view.tree_and_node()
        self._spots = tree_positions(canvas, tree, node, view.zoom)
        mate = tree.node(view.run.ancestry.parents[view.run.selected, 1])
        draw_tree(canvas, tree, self._spots, node, mate, view.gaits_in(tree))

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) and len(self._spots):
            nearest = np.hypot(*(self._spots - (2 * place.x + 1, 4 * place.y + 2)).T).argmin()
            self._view.choose(int(self._view.tree_and_node()[0].ids[nearest]))


class LineageTab(RunTab):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "along(-1)", "parent", tooltip="Go to the parent"),
        Binding("right,l", "along(1)", "child", tooltip="Go to a child"),
        Binding(
            "up,k", "beside(-1)", "sibling", key_display="↑↓", tooltip="Sibling or cousin above"
        ),
        Binding("down,j", "beside(1)", "Sibling or cousin below", show=False),
        Binding(
            "shift+left,pageup",
            "fork_point(-1)",
            "Skip back to where the line branches",
            show=False,
        ),
        Binding(
            "shift+right,pagedown",
            "fork_point(1)",
            "Skip on to where the line branches",
            show=False,
        ),
        Binding(
            "comma", "change(-1)", "change", key_display=",.", tooltip="Previous change of fitness"
        ),
        Binding("full_stop", "change(1)", "Next change of fitness", show=False),
        Binding("m", "mrca", "MRCA", tooltip="Go to the most recent common ancestor"),
        Binding("a", "gaits", "gaits", tooltip="Colour the tree by gait, or by fitness"),
        Binding("o", "other_parent", "Go to the second parent", show=False),
        Binding(
            "plus,equals_sign",
            "zoom(2)",
            "zoom",
            key_display="+-",
            tooltip="Spread the tree's lines",
        ),
        Binding("minus", "zoom(0.5)", "Gather the tree's lines", show=False),
        Binding("enter", "open", "Open this individual", show=False),
    ]

    def __init__(self, watch: RunModel) -> None:
        super().__init__(watch)
        self.zoom = 1
        self._tree: FamilyTree | None = None
        self._tree_generation = -1
        self._by_gait, self._gaits, self._errands = False, dict[int, int](), BackgroundTasks(self)
        self._asked_for: FamilyTree | None = None
        self._line: Ints = np.zeros(0, np.int64)  # the line of descent being walked

    def compose(self) -> ComposeResult:
        yield TreePicture(self)
        yield from self.side()

    def update(self) -> None:
        super().update()
        picture = self.query_one(TreePicture)
        title = f"Ancestors of generation {self.run.generation}"
        if picture.border_title != title:
            picture.border_title = title
        picture.repaint()

    def tree_and_node(self) -> tuple[FamilyTree, int]:
        """The tree holds the living, the selected individual, and any second parent of it."""
        run, tree = self.run, self._tree
        wanted = [run.selected, *(p for p in run.ancestry.parents[run.selected, 1:] if p != NOBODY)]
        if (
            tree is None
            or self._tree_generation != run.generation
            or None in map(tree.node, wanted)
        ):
            living = run.history.generation(run.generation).living
            tree = self._tree = FamilyTree(run.ancestry, np.append(living, wanted))
            self._tree_generation = run.generation
        return tree, tree.node(run.selected) or 0

    def gaits_in(self, tree: FamilyTree) -> Ints | None:
        """None unless they are wanted, and until they are measured."""
        if not self._by_gait:
            return None
        unknown = np.array(
            [each for each in tree.ids.tolist() if each not in self._gaits], np.int64
        )
        if not len(unknown):
            return np.array([self._gaits[each] for each in tree.ids.tolist()]).clip(
                0, len(Gait) - 1
            )

        def learn(rows: Floats) -> None:
            self._gaits |= zip(unknown.tolist(), rows[:, -1].astype(int).tolist(), strict=True)
            self.query_one(TreePicture).border_subtitle = ""
            self.query_one(TreePicture).repaint()

        if self._asked_for is not tree:
            self._asked_for, self.query_one(TreePicture).border_subtitle = tree, "measuring gaits…"
            self._errands.run(lambda: gaits_of(self.run.history, unknown), learn)
        return None

    def action_gaits(self) -> None:
        if has_gaits(self.run.history):
            self._by_gait = not self._by_gait
            self.query_one(TreePicture).repaint()
        else:
            lab_of(self).say("Creatures of this world have no gaits.")

    def _walked_line(self) -> Ints:
        """From a founder to a leaf. It is kept while the selection is on it, so steps retrace."""
        selected = self.run.selected
        tree, node = self.tree_and_node()
        if (
            selected not in self._line
            or tree.node(self._line[-1]) is None
            or self._line[-1] == selected
        ):
            leaf = tree.ids[np.flatnonzero(tree.line == tree.line[node])[-1]]
            self._line = self.run.ancestry.line_of_descent(int(leaf))
        return self._line

    def _go(self, stops: Ints, direction: int, otherwise: str) -> None:
        ahead = stops[(stops - self.run.selected) * direction > 0]
        if len(ahead):
            self.choose(int(ahead[0 if direction > 0 else -1]))
        else:
            lab_of(self).say(otherwise)

    def action_along(self, direction: int) -> None:
        missing = "It has no child in this tree." if direction > 0 else "It has no parent."
        self._go(self._walked_line(), direction, missing)

    def action_fork_point(self, direction: int) -> None:
        tree, line = self.tree_and_node()[0], self._walked_line()
        self._go(
            np.intersect1d(line, tree.ids[tree.child_count != 1]),
            direction,
            "The line branches no more.",
        )

    def action_change(self, direction: int) -> None:
        stops = self.run.ancestry.changes_of_fitness(self._walked_line())
        self._go(stops, direction, "Fitness changes no more along this line.")

    def action_beside(self, direction: int) -> None:
        tree, node = self.tree_and_node()
        if (other := tree.beside(node, direction)) is not None:
            self.choose(int(tree.ids[other]))

    def action_mrca(self) -> None:
        self._walked_line()  # so that the way back is remembered
        self.choose(self.run.history.find(f"mrca@{self.run.generation}")[0])

    def action_other_parent(self) -> None:
        mate = int(self.run.ancestry.parents[self.run.selected, 1])
        if mate == NOBODY:
            lab_of(self).say("It has no second parent.")
        else:
            self.choose(mate)

    def action_zoom(self, factor: float) -> None:
        self.zoom = max(1, min(int(self.zoom * factor), MOST_ZOOM))
        self.query_one(TreePicture).repaint()

    def action_open(self) -> None:
        self.post_message(SelectionChanged("individual"))
