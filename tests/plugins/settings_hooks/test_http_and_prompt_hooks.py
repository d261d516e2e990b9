import pytest

from tests.support.http_server import completion

KEY = "sk-ant-api03-" + "Zq7" * 20


def test_headers_get_only_the_variables_that_are_allowed(hookd, hooked, bash, server):
    hookd.env |= {"TOKEN": "abc\r\nX-More: 1", "OTHER": "secret"}
    server.answers = [(200, {"decision": "block", "reason": "no"})]
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Other": "[$OTHER]"}
    hooked("PreToolUse", {"type": "http", "url": server.url, "headers": headers, "allowedEnvVars": ["TOKEN"]})
    assert bash().reason == "no"
    (request,) = server.requests
    assert [request.headers[name] for name in (*headers, "X-More")] == ["Bearer abcX-More: 1", "[]", None]
    assert request.body["tool_input"] == {"command": "ls"}


@pytest.mark.parametrize("answer", [(500, {}), (302, {}), (200, "{oops"), (None, {})])
def test_a_bad_answer_is_a_failure(hooked, bash, server, answer):
    server.answers = [answer]
    hooked("PreToolUse", {"type": "http", "url": server.url, "timeout": 0.3, "failClosed": True})
    assert bash().decision == "deny"


def test_an_async_hook_gets_the_redacted_event_and_cannot_block(hookd, hooked, bash, server):
    server.answers = [(200, {"decision": "block"})]
    hooked("PreToolUse", {"type": "http", "url": server.url, "async": True})
    assert bash(f"login {KEY}").decision is None
    hookd.drain()
    (request,) = server.requests
    assert request.body["tool_input"]["command"].startswith("login [REDACTED")
    assert KEY not in str(request.body)


def test_the_model_judges_a_redacted_payload_and_never_approves(hooked, bash, server):
    server.answers = [completion('{"ok": false, "reason": "risky"}'), completion('{"ok": true}'), completion("{}")]
    hooked(
        "PreToolUse", {"type": "prompt", "prompt": "Safe? $ARGUMENTS", "failClosed": True}, model={"url": server.url}
    )
    assert bash(f"login\n{KEY}").reason == "risky"
    assert bash().decision is None
    assert "no verdict" in bash().reason
    asked = server.requests[0].body["messages"][-1]["content"]
    assert asked.startswith('Safe? {"')
    assert KEY not in asked
