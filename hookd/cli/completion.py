"""`hookd completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the shell's completion script.

    \b
    bash, zsh:  eval "$(hookd completion bash)"
    fish:       hookd completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(ctx.find_root().command, {}, "hookd", "_HOOKD_COMPLETE").source())


COMMANDS: list[click.Command] = [completion]
