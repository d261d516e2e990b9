import shutil
import subprocess

from tests.support.usage import append, claude_reply, now


def projects(report):
    return {row["key"]: row["requests"] for row in report("project")["rows"]}


def traces(home, text):
    return [path for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_projects_are_told_apart_by_their_repository_and_not_by_the_transcripts_folder(report, transcript, tmp_path):
    for name in ("shop/api", "blog/api"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
    folders = ["shop/api", "shop/api/src", "blog/api", "地图", "商店"]
    append(transcript, *(claude_reply(cwd=str(tmp_path / folder)) for folder in folders))

    expected = {"shop/api": 2, "blog/api": 1, "地图": 1, "商店": 1}
    assert projects(report) == {str(tmp_path.resolve() / name): count for name, count in expected.items()}
    assert report("--project", str(tmp_path / "shop/api"))["totalRequests"] == 2


def test_a_forgotten_project_does_not_come_back_but_its_new_work_counts(hookd, claude, report, transcript, user_home):
    meta = {"timestamp": now(), "type": "session_meta", "payload": {"id": "c", "cwd": str(hookd.project)}}
    append(user_home / ".codex/sessions/c.jsonl", meta)
    append(transcript, claude_reply(cwd=str(hookd.project)))
    append(transcript.with_name("other.jsonl"), claude_reply(cwd="/srv/other", sessionId="s2"))
    claude("turn_end")
    assert len(projects(report)) == 2

    assert hookd.run("project", "forget", "--yes").exit_code == 0
    shutil.copy2(transcript, transcript.with_name("restored.jsonl"))

    assert projects(report) == {"/srv/other": 1}
    assert [path for path in traces(hookd.home, str(hookd.project)) if "ledger" in path.name] == []
    append(transcript, claude_reply(cwd=str(hookd.project)))
    assert projects(report) == {"/srv/other": 1, str(hookd.project): 1}


def test_an_excluded_project_leaves_no_trace_until_it_is_let_in(hookd, report, user_home):
    hookd.configure({"projects": {"exclude": ["/srv/clients/**"]}})
    folder = user_home / ".claude/projects"
    append(folder / "-srv-clients-secretco/s.jsonl", claude_reply(cwd="/srv/clients/secretco", sessionId="secretco"))
    append(folder / "-srv-own/s.jsonl", claude_reply(cwd="/srv/own"))

    assert projects(report) == {"/srv/own": 1}
    assert traces(hookd.home, "secretco") == []

    hookd.configure({"projects": {"exclude": []}})
    assert projects(report) == {"/srv/own": 1, "/srv/clients/secretco": 1}


def test_what_is_spent_during_a_pause_is_never_booked(hookd, report, transcript):
    append(transcript, claude_reply(output=1))
    hookd.run("pause")
    append(transcript, claude_reply(output=20))
    paused = hookd.run("cost", "--json")
    assert paused.json["totalRequests"] == 0 and "hookd resume" in paused.stderr

    hookd.run("resume")
    append(transcript, claude_reply(output=300))

    assert report()["totalOutputTokens"] == 301
