"""`lollop completion`, and what a shell offers for a command's first argument."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem, get_completion_class


def _presets() -> list[str]:
    from lollop.presets import preset_names

    return preset_names()


def _experiments() -> list[str]:
    from lollop.experiments.plan import built_in_names

    return built_in_names()


def _saved() -> list[str]:
    from lollop.store.saves import run_files, saves_folder

    folders = [path.parent.name for path in saves_folder().glob("*/experiment.json")]
    return [*(path.stem for path in run_files()), *folders]


_NAMES = {"run": _presets, "breed": _presets, "presets": _presets, "experiment": _experiments}


def _offering(names: Callable[[], Iterable[str]]) -> Callable[..., list[CompletionItem]]:
    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        # A shell would obey what is special in a name, so those are left to its own file names.
        plain = [
            e
            for e in names()
            if e.startswith(typed) and e.replace("-", "").replace("_", "").isalnum()
        ]
        return list(map(CompletionItem, plain)) or [CompletionItem(typed, "file")]

    return complete


def add_completion(command: click.Command) -> None:
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and parameter.name in ("name", "source"):
            parameter._custom_shell_complete = _offering(_NAMES.get(str(command.name), _saved))


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish"), case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands, presets and runs.

    \b
    bash:  eval "$(lollop completion bash)"   in ~/.bashrc; likewise for zsh
    fish:  lollop completion fish > ~/.config/fish/completions/lollop.fish
    """
    writer = get_completion_class(shell)
    assert writer
    click.echo(writer(context.find_root().command, {}, "lollop", "_LOLLOP_COMPLETE").source())
