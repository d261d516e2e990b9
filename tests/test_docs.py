"""The manual's examples run, and what it names exists."""

import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import hookd as package
from hookd.cli.frame import build_cli
from hookd.protocol.events import EVENT_TYPES
from hookd.runtime.plugins.loading import HOOK_NAMES
from hookd.runtime.plugins.sources import installed_sources

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "examples/hooks/README.md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_tutorial_works_from_first_to_last(live):
    *parts, test = blocks("docs/plugins.md", "python")
    plugin = live.write("plugins/sql.py", "\n\n".join(parts))
    live.write("plugins/test_sql.py", test)
    live.wait()
    command, printed = blocks("docs/plugins.md", "console")[0].removeprefix("$ ").splitlines()
    run = {"env": live.env, "cwd": live.project, "capture_output": True, "text": True}

    assert subprocess.run(["sh", "-c", command], **run).stdout.strip() == printed
    tested = subprocess.run([sys.executable, "-m", "pytest", f"--basetemp={live.scratch}/tmp", plugin.parent], **run)
    assert "1 passed" in tested.stdout
    live.configure({"sql": {"mostListed": "ten"}})
    assert "mostListed" in live.cli("config", "check", "--json", check=False).stdout

    plugin.write_text(plugin.read_text().replace("def on_post_tool_use", "def on_post_tool"))
    report = " ".join(live.cli("doctor", check=False).stdout.split())
    assert " ".join(blocks("docs/plugins.md", "text")[0].removeprefix("~/.hookd").split()) in report


def test_the_client_example_is_remembered_and_booked(live):
    live.cli("start")

    subprocess.run(
        [sys.executable, "-c", blocks("docs/api.md", "python")[0]], env=live.env, cwd=live.project, check=True
    )
    live.wait()

    assert "tabs" in live.json("memory", "list")[0]["text"]
    assert live.json("cost")["totalInputTokens"] == 5000


def test_the_reference_names_the_whole_api():
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text()))
    per_event = {f"{lane}_{name}" for lane in ("reply", "on") for name in EVENT_TYPES}
    members = {name for name in dir(package.Context) if not name.startswith("_")}

    assert {*package.__all__, *members, *HOOK_NAMES} - per_event - words == set()


def test_the_readme_settings_are_valid(hookd):
    hookd.load(*(source.name for source in installed_sources()))
    hookd.configure(json.loads(blocks("README.md", "json")[0]))

    assert hookd.run("config", "check").exit_code == 0


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_commands_and_their_options_exist(page):
    root = click.Context(cli := build_cli())
    for line in re.findall(r"`hookd ([a-z][^`]*)`", page.read_text()):
        command, words = cli, line.split()
        if words[0] in ("migrations", "todo"):  # the examples' own
            continue
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z-]+", words[0]) and words[0][0] != "-":
            command = command.get_command(root, words.pop(0))
            assert command, line
        some = [command, *getattr(command, "commands", {}).values()]
        options = {name for one in some for option in one.params for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= options | {"--help"}, line
