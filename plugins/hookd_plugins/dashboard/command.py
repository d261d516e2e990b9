"""`hookd ui`."""

import sys
from collections.abc import Mapping

import click

from hookd import Context, HookdError, Problem, print_json, printable, with_context


@click.command()
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--json", "as_json", is_flag=True, help='Print {"url": ...}, and open no browser.')
@with_context
def ui(ctx: Context, no_open: bool, as_json: bool) -> None:
    """Open the dashboard in a browser. It is served until the daemon stops."""
    if "dashboard" in ctx.user.settings.plugins.disabled:
        raise HookdError("the dashboard is switched off", 'take "dashboard" out of plugins.disabled in the settings')
    port = ctx.ask("hookd.web")
    for problem in port["problems"]:
        click.echo(printable(str(Problem(**problem))), err=True)
    if as_json:
        print_json({"url": port["url"]})
    else:
        click.echo(port["url"])
    if not (no_open or as_json) and sys.stdout.isatty() and has_display(ctx.env):
        import webbrowser

        webbrowser.open(port["url"])
    _catch_up_on_cost(ctx)


def has_display(env: Mapping[str, str]) -> bool:
    """Without one, `webbrowser` would start a text browser, which cannot run the page."""
    on_a_mac = sys.platform == "darwin" and not env.get("SSH_CONNECTION")
    return on_a_mac or any(env.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))


def _catch_up_on_cost(ctx: Context) -> None:
    """Only a command has the user's environment, which says where the agents keep their transcripts."""
    try:
        ctx.ask("cost.report", group="monthly")
    except HookdError as error:
        click.echo(printable(f"The cost page may be behind. {error}"), err=True)
