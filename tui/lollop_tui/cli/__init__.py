"""The `lollop` command's entry point. It imports nothing until Ctrl-C can be handled."""

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    """Returns the exit status. Without `arguments` it uses the process's, and handles Ctrl-C."""
    interrupted = None
    try:
        from lollop_tui.signals import exit_promptly_on_ctrl_c

        if arguments is None:
            interrupted = exit_promptly_on_ctrl_c()
        from lollop_tui.cli.dispatch import dispatch

        status = dispatch(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # An interrupted import of a compiled library can raise anything.
        if not (interrupted and interrupted.is_set()):
            raise
    return INTERRUPTED if interrupted and interrupted.is_set() else status
