import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from hookd import UsageReader
from tests.support.usage import append, claude_reply, generate

RECORDED = Path(__file__).parents[2] / "support" / "recorded"


def read(host, *paths):
    reader = UsageReader()
    sources = [(source, b"") for path in paths for source in reader.of_session(host, str(path))]
    requests = {request.key: request for _, batch in reader.read(sources) for request in batch.requests}
    assert not reader.problems
    return list(requests.values())


def sums(requests):
    return len(requests), sum(each.input for each in requests), sum(each.output for each in requests)


@pytest.mark.parametrize(
    ("host", "scenario", "expected"),
    [
        ("claude-code", "basic", (7, 1530, 225)),
        ("claude-code", "subagent", (4, 1250, 65)),
        ("claude-code", "subagent_background", (5, 1350, 85)),
        ("claude-code", "compact_auto", (5, 150_400, 110)),  # the compaction's own call has no row
        ("claude-code", "api_error", (0, 0, 0)),
        ("codex", "compact_auto", (4, 265_300, 90)),
        ("codex", "subagent", (5, 1350, 85)),
        ("gemini", "subagent", (4, 1250, 65)),
    ],
)
def test_recordings(host, scenario, expected):
    requests = read(host, *(RECORDED / host / scenario / "transcripts").rglob("*.jsonl"))

    assert sums(requests) == expected
    assert len({request.session for request in requests}) <= 1


def test_a_claude_forks_running_total_holds_its_parents_and_is_not_booked(tmp_path):
    copied = claude_reply("a", requestedModel="claude-sonnet-4-6", requestSessionId="parent")
    total = {"type": "cost-state", "modelUsage": {"claude-sonnet-4-6": {"inputTokens": 9000, "outputTokens": 900}}}

    (request,) = read("claude-code", append(tmp_path / "fork.jsonl", copied, total))

    assert (request.input, request.session) == (100, "parent")


def test_text_that_is_not_valid_unicode_hides_no_usage(tmp_path):
    path = append(tmp_path / "s.jsonl", claude_reply(text="cut \ud83d"), claude_reply(text="BYTES"))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"BYTES", b"\xff\xfe").replace(b"\n", b"\r\n"))

    assert sums(read("claude-code", path)) == (2, 200, 20)


def test_claude_lines_with_no_message_id_are_never_merged(tmp_path):
    row = claude_reply()
    del row["message"]["id"]
    assert sums(read("claude-code", append(tmp_path / "s.jsonl", row, row))) == (2, 200, 20)


def codex_row(second, kind, **payload):
    return {"timestamp": f"2026-06-01T10:00:{second:06.3f}Z", "type": kind, "payload": payload}


def codex_count(second, total, last=100):
    usage = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return codex_row(second, "event_msg", type="token_count", info=usage)


@pytest.mark.parametrize(
    ("parent_exists", "seconds"), [(True, (20, 23, 23.2)), (False, (20.3, 20.6, 30))], ids=["parent", "orphan"]
)
def test_a_codex_fork_skips_its_parents_history(tmp_path, parent_exists, seconds):
    if parent_exists:
        parent = codex_row(0, "session_meta", id="p"), codex_count(5, 100), codex_count(9, 200)
        append(tmp_path / "archived_sessions/rollout-p.jsonl", *parent)
    counts = codex_count(seconds[0], 100), codex_count(seconds[1], 200), codex_count(seconds[2], 207, last=7)
    fork = append(
        tmp_path / "sessions/rollout-f.jsonl", codex_row(20, "session_meta", id="f", forked_from_id="p"), *counts
    )

    assert sums(read("codex", fork)) == (1, 7, 0)


def test_unmarked_codex_usage_follows_the_configured_tier(tmp_path):
    (tmp_path / "config.toml").write_text('service_tier = "fast"\n')
    marked = codex_row(2, "event_msg", type="thread_settings_applied", thread_settings={"service_tier": "default"})
    path = append(tmp_path / "sessions/r.jsonl", codex_count(1, 100), marked, codex_count(3, 200))

    assert [request.tier for request in read("codex", path)] == ["priority", ""]


def test_compressed_codex_rollouts_count_unless_a_plain_twin_exists(tmp_path):
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    append(tmp_path / "sessions/twin.jsonl", codex_count(1, 100))
    for name in ("twin", "alone"):
        (tmp_path / f"sessions/{name}.jsonl.zst").write_bytes(zstd.compress(json.dumps(codex_count(2, 7, 7)).encode()))
    (tmp_path / "sessions/broken.jsonl.zst").write_bytes(b"no frame")
    reader = UsageReader()

    batches = reader.read([(source, b"") for source in reader.find({"HOME": "/nowhere", "CODEX_HOME": str(tmp_path)})])

    assert sums([request for _, batch in batches for request in batch.requests]) == (2, 107, 0)
    assert list(reader.problems) == [str(tmp_path / "sessions/broken.jsonl.zst")]


def test_saved_output_of_codex_exec(tmp_path):
    turn = {"type": "turn.completed", "usage": {"input_tokens": 50, "cached_input_tokens": 20, "output_tokens": 5}}
    path = append(tmp_path / "run.jsonl", {"type": "thread.started", "thread_id": "t"}, turn, turn)

    assert sums(read("codex", path)) == (2, 60, 10)


def gemini_reply(id, **tokens):
    return {"id": id, "type": "gemini", "model": "gemini-2.5-pro", "content": "x" * 5000, "tokens": tokens}


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_gemini_counts_in_both_forms(tmp_path, form):
    messages = [
        gemini_reply("inside", input=9999, output=1),
        gemini_reply("inside", input=100, cached=40, output=10, thoughts=5, tool=3, total=118),
        gemini_reply("outside", input=100, cached=40, output=10, total=150),
    ]
    path = tmp_path / f"shop/chats/session.{form}"
    append(path, {"sessionId": "g", "projectHash": "0"}, *messages)
    (tmp_path / "shop/.project_root").write_text("/srv/shop")
    if form == "json":
        path.write_text(json.dumps({"sessionId": "g", "messages": messages}, indent=2))

    found = [(each.input, each.cache_read, each.output, each.cwd) for each in read("gemini", path)]

    assert found == [(63, 40, 15, "/srv/shop"), (100, 40, 10, "/srv/shop")]


def test_gemini_headless_statistics(tmp_path):
    stats = {"models": {"gemini-2.5-pro": {"tokens": {"prompt": 100, "candidates": 10, "cached": 40, "total": 150}}}}
    assert sums(read("gemini", append(tmp_path / "run.json", {"response": "ok", "stats": stats}))) == (1, 60, 10)


def test_variables_replace_the_usual_folders_and_may_list_several(tmp_path):
    usual = [tmp_path / name for name in (".claude/projects/p/a.jsonl", ".config/claude/projects/p/b.jsonl")]
    named = [tmp_path / name for name in ("one/projects/p/c.jsonl", "two/projects/p/d.jsonl")]
    for path in (*usual, *named):
        append(path)
    (tmp_path / ".claude/projects/p/loop").symlink_to(tmp_path / ".claude/projects/p/loop")

    def found(**env):
        return {Path(source.path) for source in UsageReader().find({"HOME": str(tmp_path), **env})}

    assert found() == {*usual}
    assert found(CLAUDE_CONFIG_DIR=f"~/one, {tmp_path}/two/projects") == {*named}


def test_a_file_that_was_replaced_by_a_longer_one_is_read_from_its_start(tmp_path):
    path = append(tmp_path / "s.jsonl", claude_reply("old"))
    reader = UsageReader()
    ((_, first),) = reader.read([(reader.of_session("claude-code", str(path))[0], b"")])
    path.unlink()
    append(path, claude_reply("new"), claude_reply("newer"))

    ((_, second),) = reader.read([(reader.of_session("claude-code", str(path))[0], first.cursor)])

    assert [request.key for request in second.requests] == ["new", "newer"]


def mutated(value, path, replacement):
    if not path or not isinstance(value, dict) or not value:
        return replacement
    key = list(value)[path[0] % len(value)]
    return {**value, key: mutated(value[key], path[1:], replacement)}


ROWS = [
    (host, row)
    for host in ("claude-code", "codex", "gemini")
    for path in sorted((RECORDED / host / "subagent").rglob("transcripts/**/*.jsonl"))
    for row in map(json.loads, path.read_bytes().splitlines())
    if "okens" in str(row) or "session_meta" in str(row)
]
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@seed(5)
@settings(max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(ROWS), st.lists(st.integers(0, 30), max_size=4), anything, st.binary(max_size=20))
def test_no_row_however_odd_stops_the_reader_or_gives_a_negative_count(tmp_path, sample, path, replacement, noise):
    host, row = sample
    file = append(tmp_path / f"{os.urandom(6).hex()}.jsonl", mutated(row, path, replacement), row)
    file.write_bytes(noise + b"\n" + file.read_bytes() + noise)

    for request in read(host, file):
        assert min(request.input, request.output, request.cache_read, request.cache_write) >= 0
        assert request.time > 0


@pytest.mark.parametrize("python", [sys.executable, "false"], ids=["working", "dying"])
def test_helper_processes_give_what_one_process_does(tmp_path, monkeypatch, python):
    generate(tmp_path)
    append(tmp_path / ".claude/projects/p/odd.jsonl", {"speaker": "me"})

    def everything():
        reader = UsageReader()
        return list(reader.read([(source, b"") for source in reader.find({"HOME": str(tmp_path)})])), reader.problems

    alone = everything()
    monkeypatch.setattr("hookd.hosts.usage.reader._WORTH_HELPERS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(sys, "executable", python)
    if python != "false":
        monkeypatch.delattr(UsageReader, "_read_one")

    assert everything() == alone and len(alone[1]) == 1
