import click
import pytest

from hookd import Draft
from hookd_plugins.memory import reviewing


@pytest.fixture
def candidates(hookd, run):
    texts = ("Alpha is blue", "Beta ships on Fridays", "Delta has no tests", "Gamma needs a VPN")
    return [memory.id for memory in hookd.ctx.memory.add_many(Draft(text, status="candidate") for text in texts)]


def statuses(run):
    return {memory["text"].split()[0]: memory["status"] for memory in run("list", "--json").json}


def test_a_key_decides_each_candidate(run, candidates, monkeypatch):
    keys = iter("xAdsq")
    monkeypatch.setattr(reviewing, "is_interactive", lambda: True)
    monkeypatch.setattr(click, "getchar", lambda: next(keys))
    run("review")
    assert statuses(run) == {"Alpha": "active", "Delta": "candidate", "Gamma": "candidate"}


def test_without_a_terminal_nothing_is_asked(run, candidates):
    assert "Gamma needs a VPN" in run("review", input="a\n").stdout
    assert set(statuses(run).values()) == {"candidate"}
    run("review", "--drop", candidates[0], "--approve-all")
    assert statuses(run) == dict.fromkeys(("Beta", "Gamma", "Delta"), "active")
