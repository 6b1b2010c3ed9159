"""The key bar: the screen's main keys, on its bottom line. Clicking a key presses it."""

from textual.screen import Screen

from lollop_tui.drawing.palette import ACCENT
from lollop_tui.widgets.rows import Banner, Span


class KeyBar(Banner):
    """Replaces Textual's Footer, which is slow: it mounts a widget per key whenever focus moves."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._update)
        self._update(self.screen)

    def _update(self, screen: Screen[object]) -> None:
        local_keys: list[Span] = []
        global_keys: list[Span] = []
        seen = set(getattr(screen, "unlisted_actions", ()))
        for node, binding, _, _ in screen.active_bindings.values():
            if binding.show and binding.action not in seen:
                seen.add(binding.action)
                press = f"app.simulate_key({binding.key!r})"
                spans = global_keys if node is self.app else local_keys
                spans.append(Span(f" {self.app.get_key_display(binding)}", ACCENT, True, press))
                spans.append(Span(f" {binding.description} ", action=press))
        width = self.app.size.width - sum(len(span.text) for span in global_keys)
        while local_keys and sum(len(span.text) for span in local_keys) >= width:
            del local_keys[-2:]
        self.show(local_keys, global_keys)

    def on_resize(self) -> None:
        self._update(self.screen)
