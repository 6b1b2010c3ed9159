"""The bottom line: the main keys, from the real bindings. A click on one presses it."""

from textual.screen import Screen

from lollop_tui.drawing.palette import ACCENT
from lollop_tui.widgets.rows import Banner, Span


class KeyBar(Banner):
    """Textual's own footer mounts a widget a key at every change of focus, which is slow."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._update)
        self._update(self.screen)

    def _update(self, screen: Screen[object]) -> None:
        own: list[Span] = []
        always: list[Span] = []
        seen = set()
        for node, binding, _, _ in screen.active_bindings.values():
            if binding.show and binding.action not in seen:
                seen.add(binding.action)
                press = f"app.simulate_key({binding.key!r})"
                (always if node is self.app else own).extend(
                    [
                        Span(f" {self.app.get_key_display(binding)}", ACCENT, True, press),
                        Span(f" {binding.description} ", action=press),
                    ]
                )
        while own and sum(len(span.text) for span in own + always) >= self.app.size.width:
            del own[-2:]
        self.show(own, always)

    def on_resize(self) -> None:
        self._update(self.screen)
