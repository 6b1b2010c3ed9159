"""Shell completion: the `completion` command, and the names offered for a first argument."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem, get_completion_class

from lollop.presets import preset_names
from lollop.tasks import BUILT_IN


def _experiments() -> list[str]:
    from lollop.experiments.plan import built_in_names

    return built_in_names()


def _saved() -> list[str]:
    from lollop.reading import experiment_folders, run_files

    return [path.stem for path in run_files()] + [path.name for path in experiment_folders()]


_NAMES_BY_COMMAND = dict.fromkeys(("run", "breed", "presets"), preset_names)
_NAMES_BY_COMMAND["experiment"] = _experiments
_NAMES_BY_COMMAND["tasks"] = lambda: list(BUILT_IN)


def _completer(names: Callable[[], Iterable[str]]) -> Callable[..., list[CompletionItem]]:
    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        # A shell would interpret special characters, so such names are left to file completion.
        plain = [name for name in names() if name.replace("-", "").replace("_", "").isalnum()]
        matches = [name for name in plain if name.startswith(typed)]
        return list(map(CompletionItem, matches)) or [CompletionItem(typed, "file")]

    return complete


def add_completion(command: click.Command) -> None:
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and parameter.name in ("name", "source"):
            parameter._custom_shell_complete = _completer(
                _NAMES_BY_COMMAND.get(str(command.name), _saved)
            )


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish"), case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell's completion script. It completes commands, presets and runs.

    \b
    bash:  eval "$(lollop completion bash)"   in ~/.bashrc; likewise for zsh
    fish:  lollop completion fish > ~/.config/fish/completions/lollop.fish
    """
    writer = get_completion_class(shell)
    assert writer
    click.echo(writer(context.find_root().command, {}, "lollop", "_LOLLOP_COMPLETE").source())
