"""format-1.tar.gz is a home as the first release left it, without its logs and caches. It must never be made again."""

import gzip
import json
import tarfile
from pathlib import Path

SHOP = "/tmp/format-1/shop"  # where its project was; it need not exist


def test_a_format_1_home_opens_whole(live):
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(live.scratch, filter="data")
    (live.home / "settings.json").write_text(
        '{"events": {"retentionDays": 36500}, "archive": {"retentionDays": 36500}}'
    )
    [store] = (live.home / "projects").iterdir()

    def shown(*arguments):
        return live.cli(*arguments, "--project", SHOP).stdout

    memories = json.loads(shown("memory", "list", "--json"))
    assert {(memory["type"], memory["text"]) for memory in memories} == {
        ("preference", "Always use pnpm in this repo."),
        ("preference", "Answer briefly."),
        ("fact", "The API listens on port 8080."),
        ("fact", "Deploys happen on Tuesdays."),
    }
    assert "Run the tests." in shown("journal", "2026-12-25")
    assert "2026-12-25" in shown("mood", "--json")
    assert "PYTHONPATH=src pytest" in shown("learning")
    assert "First release" in shown("photo", "list")
    assert "lisbon" in shown("profile", "show")
    assert json.loads(shown("cost", "--json"))["totalInputTokens"] == 3000
    assert any(b"Run the tests." in gzip.decompress(path.read_bytes()) for path in store.glob("transcripts/*.gz"))
    shown("memory", "undo")
    assert "Memcached" in shown("memory", "list")

    live.wait()

    assert [live.events()[at]["prompt"] for at in (1, -1)] == ["Always use pnpm in this repo.", "Still in the spool."]
    assert live.json("status")["failed"] == 1
    assert "The last words." in live.emit("session_start", cwd=SHOP)["context"]
    problems = json.loads(live.cli("doctor", "--json", "--project", SHOP, check=False).stdout)["problems"]
    assert [problem["cause"] for problem in problems] == ["the plugin notes failed on 1 event(s), which are parked"]
