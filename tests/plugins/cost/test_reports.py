import csv
import io
import json
import re
import time
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.support.usage import append, claude_reply, generate

GROUPS = ["daily", "weekly", "monthly", "session", "project", "model", "host", "blocks"]
ROOT = Path(__file__).parents[3]


def at(transcript, *times):
    append(transcript, *(claude_reply(timestamp=f"2026-{each}:00Z") for each in times))


def rows(report):
    return {row["key"]: row["requests"] for row in report["rows"]}


def test_every_table_fits_80_columns_has_bars_and_adds_up(hookd, report, user_home):
    generate(user_home, megabytes=6)
    for group in GROUPS:
        table, data = hookd.run("cost", group).stdout, report(group)

        assert max(map(cell_len, table.splitlines())) <= 80
        assert table.count("█\n") == sum(bool(row["costUsd"]) for row in data["rows"])
        assert "API prices" in table and "acme-unlisted-1" in table and "injected" in table
        assert sum(rows(data).values()) == data["totalRequests"]
        assert len(hookd.run("cost", group, "--csv").stdout.splitlines()) == len(data["rows"]) + 1


def test_days_begin_in_the_time_zone_and_both_bounds_are_included(report, transcript):
    at(transcript, "05-31T18:14", "05-31T18:15", "06-01T12:00", "06-02T18:14", "06-02T18:15")
    zone = ("--timezone", "Asia/Kathmandu")  # UTC+5:45

    assert rows(report(*zone, "--since", "20260601", "--until", "2026-06-02")) == {"2026-06-01": 2, "2026-06-02": 1}
    assert rows(report("weekly", *zone)) == {"2026-05-25": 1, "2026-06-01": 4}
    assert rows(report("monthly", "--timezone", "utc")) == {"2026-05": 2, "2026-06": 3}
    assert report("--since", "0001-01-01", "--until", "9999-12-31")["totalRequests"] == 5


def test_a_block_begins_on_the_hour_of_its_first_request_and_lasts_five_hours(report, transcript):
    at(transcript, "06-01T09:40", "06-01T13:59", "06-01T14:00", "06-02T01:30")
    append(transcript, claude_reply())

    *past, current = report("blocks", "--timezone", "UTC")["rows"]

    found = [(row["key"][8:16], row["requests"], row["active"]) for row in past]
    assert found == [("01T09:00", 2, False), ("01T14:00", 1, False), ("02T01:00", 1, False)]
    assert current["active"] and current["projectedCostUsd"] > current["costUsd"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--since", "01/02/2026"], "YYYY-MM-DD"),
        (["--until", "2026-02-30"], "--until"),
        (["--since", "20260602", "--until", "20260601"], "swap"),
        (["--timezone", "../Mars"], "IANA"),
        (["--host", "codx"], "codex"),
        (["--json", "--csv"], "one of them"),
    ],
)
def test_a_mistake_is_named(hookd, arguments, named):
    result = hookd.run("cost", *arguments)
    assert result.exit_code and named in result.stderr and not result.stdout


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", 'a;=1,"b"', "\x1b[2J=1"])
def test_names_stay_text_in_a_spreadsheet_and_a_terminal(hookd, transcript, name):
    append(transcript, claude_reply(sessionId=name, model=name))

    for group in ("session", "model"):
        _, row = csv.reader(io.StringIO(hookd.run("cost", group, "--csv").stdout))
        assert not any(part.strip().startswith(tuple("=+-@")) for cell in row for part in cell.split(";"))
        assert not set(hookd.run("cost", group).stdout) & set("\x1b\r\t")


def test_injected_tokens_are_reported(hookd, report, tmp_path):
    plugin = tmp_path / "hint.py"
    plugin.write_text("import hookd\n@hookd.hookimpl\ndef reply_prompt_submit(): return hookd.Reply(context='a' * 400)")
    hookd.load(str(plugin))
    hookd.send("prompt_submit", prompt="Hello")

    assert report()["totalInjectedTokens"] >= 100
    assert report("--until", "2020-01-01")["totalInjectedTokens"] == 0


def test_queries_catch_up_first(hookd, claude, transcript):
    claude("session_start")
    append(transcript, claude_reply(input=5000, output=2000, cwd=str(hookd.project)))

    session = hookd.ctx.ask("cost.session", session_id="s1")

    assert (session["costUsd"], session["tokens"], session["contextWindow"]) == (0.045, 7000, 200_000)
    assert hookd.ctx.ask("cost.report", group="model", project=hookd.ctx.project.key)["totalCostUsd"] == 0.045


def test_the_status_line(hookd, transcript):
    append(transcript, claude_reply(input=100_000, output=0), claude_reply(sessionId="s0", input=10**6, output=0))
    status = {
        "session_id": "s1",
        "transcript_path": str(transcript),
        "model": {"display_name": "Sonnet\x1b[2J 4.6"},
        "context_window": {"used_percentage": 41.6},
        "rate_limits": {"five_hour": {"used_percentage": 23.2, "resets_at": time.time() + 7830}, "seven_day": {}},
    }

    line = hookd.run("statusline", input=json.dumps(status)).stdout

    assert re.fullmatch(
        r"Sonnet.* 4.6 \| session \$0.30 \| today \$3.30 \| context 42% \| 5h limit 23% \(2h..m left\)\n", line
    )
    assert "\x1b" not in line


@pytest.mark.parametrize(
    "given", ["", "not json", "[]", '{"session_id": 1, "model": [], "rate_limits": 3}', "[" * 9999]
)
def test_the_status_line_survives_any_input(hookd, given):
    result = hookd.run("statusline", input=given)
    assert (result.exit_code, result.stdout) == (0, "today $0.00\n")


def test_the_documented_examples(hookd, capsys):
    page = (ROOT / "docs/cost.md").read_text()
    for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL):
        hookd.configure(json.loads(block))
        assert hookd.ctx.settings.problems == []
    for command in re.findall(r"^hookd (cost[^#\n]*)", page, re.MULTILINE):
        assert hookd.run(*command.split()).exit_code == 0
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0])
    assert capsys.readouterr().out == "0.045\n"
