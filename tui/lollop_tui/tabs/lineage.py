"""The lineage tab: the family tree of a generation, with keys to move through it."""

import numpy as np
from textual import events
from textual.app import ComposeResult

from lollop.analysis.family_tree import FamilyTree
from lollop.numerics.arrays import Floats, Ints
from lollop.reading.gaits import gaits_of, has_gaits
from lollop.selection.interface import NOBODY
from lollop.worlds.gaits.descriptors import Gait
from lollop_tui.background_tasks import BackgroundTasks
from lollop_tui.base_app import app_of
from lollop_tui.bindings import bind
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.tree import draw_tree, tree_positions
from lollop_tui.models.run import RunModel
from lollop_tui.tabs.base import RunTab
from lollop_tui.widgets.picture import Picture

MAX_ZOOM = 256


class TreePicture(Picture, can_focus=True):
    def __init__(self, tab: "LineageTab") -> None:
        super().__init__(classes="panel")
        self._tab = tab
        self._positions: Floats = np.zeros((0, 2))

    def paint(self, canvas: Canvas) -> None:
        tab = self._tab
        tree, node = tab.tree_and_node()
        self._positions = tree_positions(canvas, tree, node, tab.zoom)
        mate = tree.node(tab.run.ancestry.parents[tab.run.selected, 1])
        draw_tree(canvas, tree, self._positions, node, mate, tab.gaits_in(tree))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and len(self._positions):
            nearest = np.hypot(*(self._positions - (2 * offset.x + 1, 4 * offset.y + 2)).T).argmin()
            self._tab.choose(int(self._tab.tree_and_node()[0].ids[nearest]))


class LineageTab(RunTab):
    help_text = (
        "The family tree of this generation, with time running from left to right and fitness as "
        "colour. Families that died out are not drawn, so the branches lead back to a common "
        "ancestor. ● is the selected creature, ○ its second parent, and ◆ a creature with no "
        "parent."
    )
    BINDINGS = [
        bind("left,h", "step(-1)", "Go to the parent", "parent"),
        bind("right,l", "step(1)", "Go to a child", "child"),
        bind("up,k", "sibling(-1)", "Sibling or cousin above", "sibling", "↑↓"),
        bind("down,j", "sibling(1)", "Sibling or cousin below"),
        bind("shift+left,pageup", "branch(-1)", "Skip back to where the line branches"),
        bind("shift+right,pagedown", "branch(1)", "Skip on to where the line branches"),
        bind("comma", "change(-1)", "Previous change of fitness"),
        bind("full_stop", "change(1)", "Next change of fitness"),
        bind("m", "mrca", "Go to the most recent common ancestor", "common ancestor"),
        bind("a", "gaits", "Colour the tree by gait, or by fitness", "gaits"),
        bind("o", "other_parent", "Go to the second parent"),
        bind("plus,equals_sign", "zoom(2)", "Zoom in on the tree", "zoom", "+-"),
        bind("minus", "zoom(0.5)", "Zoom out"),
        bind("enter", "open", "Open this individual"),
    ]

    def __init__(self, run: RunModel) -> None:
        super().__init__(run)
        self.zoom = 1
        self._tree: FamilyTree | None = None
        self._tree_generation = -1
        self._by_gait, self._tasks = False, BackgroundTasks(self)
        self._gaits: dict[int, int] = {}  # by id
        self._measuring: FamilyTree | None = None
        self._line: Ints = np.zeros(0, np.int64)  # the line of descent being walked

    def compose(self) -> ComposeResult:
        yield TreePicture(self)
        yield from self.sidebar()

    def prepare(self) -> None:
        self.tree_and_node()

    def update(self) -> None:
        super().update()
        picture = self.query_one(TreePicture)
        title = f"Family tree of generation {self.run.generation}"
        if picture.border_title != title:
            picture.border_title = title
        picture.repaint()

    def tree_and_node(self) -> tuple[FamilyTree, int]:
        """The tree and the selected node. The tree also holds that individual's second parent."""
        run, tree = self.run, self._tree
        mate = run.ancestry.parents[run.selected, 1]
        wanted = [run.selected] if mate == NOBODY else [run.selected, mate]
        outdated = self._tree_generation != run.generation
        if tree is None or outdated or None in map(tree.node, wanted):
            living = run.saved.living(run.generation).ids
            tree = self._tree = FamilyTree(run.ancestry, np.append(living, wanted))
            self._tree_generation = run.generation
        return tree, tree.node(run.selected) or 0

    def gaits_in(self, tree: FamilyTree) -> Ints | None:
        """Each node's gait, if the tree is coloured by gait. None while they are being measured."""
        if not self._by_gait:
            return None
        ids = tree.ids.tolist()
        unknown = np.array([node_id for node_id in ids if node_id not in self._gaits], np.int64)
        if not len(unknown):
            return np.array([self._gaits[node_id] for node_id in ids]).clip(0, len(Gait) - 1)

        def store(rows: Floats) -> None:
            self._gaits |= zip(unknown.tolist(), rows[:, -1].astype(int).tolist(), strict=True)
            self.query_one(TreePicture).border_subtitle = ""
            self.query_one(TreePicture).repaint()

        if self._measuring is not tree:
            self._measuring, self.query_one(TreePicture).border_subtitle = tree, "measuring gaits…"
            self._tasks.run(lambda: gaits_of(self.run.saved, unknown), store)
        return None

    def action_gaits(self) -> None:
        if has_gaits(self.run.saved):
            self._by_gait = not self._by_gait
            self.query_one(TreePicture).repaint()
        else:
            what = "a contest" if self.run.saved.species else "this world"
            app_of(self).show_message(f"Creatures of {what} have no gaits.")

    def _walked_line(self) -> Ints:
        """A line from founder to leaf, kept while the selection is on it so that steps retrace."""
        selected = self.run.selected
        tree, node = self.tree_and_node()
        if selected not in self._line[:-1] or tree.node(self._line[-1]) is None:
            leaf = tree.ids[np.flatnonzero(tree.line == tree.line[node])[-1]]
            self._line = self.run.ancestry.line_of_descent(int(leaf))
        return self._line

    def _go_to_next(self, stops: Ints, direction: int, message_if_none: str) -> None:
        ahead = stops[(stops - self.run.selected) * direction > 0]
        if len(ahead):
            self.choose(int(ahead[0 if direction > 0 else -1]))
        else:
            app_of(self).show_message(message_if_none)

    def action_step(self, direction: int) -> None:
        missing = "It has no child in this tree." if direction > 0 else "It has no parent."
        self._go_to_next(self._walked_line(), direction, missing)

    def action_branch(self, direction: int) -> None:
        tree, line = self.tree_and_node()[0], self._walked_line()
        stops = np.intersect1d(line, tree.ids[tree.child_count != 1])
        self._go_to_next(stops, direction, "The line has no further branch.")

    def action_change(self, direction: int) -> None:
        stops = self.run.ancestry.changes_of_fitness(self._walked_line())
        self._go_to_next(stops, direction, "There is no further change of fitness along this line.")

    def action_sibling(self, direction: int) -> None:
        tree, node = self.tree_and_node()
        if (other := tree.beside(node, direction)) is not None:
            self.choose(int(tree.ids[other]))

    def action_mrca(self) -> None:
        self._walked_line()  # so that the way back is remembered
        self.choose(self.run.saved.find(f"mrca@{self.run.generation}")[0])

    def action_other_parent(self) -> None:
        mate = int(self.run.ancestry.parents[self.run.selected, 1])
        if mate == NOBODY:
            app_of(self).show_message("It has no second parent.")
        else:
            self.choose(mate)

    def action_zoom(self, factor: float) -> None:
        self.zoom = max(1, min(int(self.zoom * factor), MAX_ZOOM))
        self.query_one(TreePicture).repaint()
