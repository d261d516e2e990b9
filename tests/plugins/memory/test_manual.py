"""The examples in docs/memory.md."""

import re
import subprocess
from pathlib import Path

from hookd import Memories
from tests.support.stores import put

PAGE = (Path(__file__).parents[3] / "docs/memory.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_commands_run(live):
    subprocess.run(["sh", "-ec", "".join(examples("sh"))], cwd=live.project, env=live.env, check=True)
    assert [memory["text"] for memory in live.json("memory", "list")] == [
        "The API is on port 8080",
        "Use pnpm, not npm",
    ]


def test_the_file_is_as_hookd_writes_it():
    (content,) = examples("markdown")
    assert Memories.render(Memories.parse(content, strict=True)) == content


def test_the_layers_can_be_added_to(hookd, run):
    put(hookd.ctx.files.root, "memory/memory.yaml", *examples("yaml"))
    assert run("add", "Restart nginx", "--layer", "ops", "--json").json["path"].endswith("memory/ops.md")
