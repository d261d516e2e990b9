"""Real coding agents, run offline against a scripted model, with the hooks that `hookd install` put in.

    @pytest.mark.real_host
    def test_a_rule_reaches_the_model(agents):
        agents.live.configure({"memory": {"headless": "active"}})  # these runs are all headless
        agents.run("codex", "Always use tabs in this repository.")
        agents.live.wait()

        run = agents.run("claude-code", "Tidy up.", script=[shell("claude-code", "ls"), {"text": "Done."}])

        assert "Always use tabs" in run.model_saw

`agents.run` installs the host's hooks the first time, then runs it in `live.project` with `live`'s scratch HOME and
HOOKD_HOME. A script is a list of model replies, described in rig/mock_model.py. To go on with a session, pass
`resume=run.session_id`; with the prompt "/compact", Claude Code then compacts it.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from hookd.protocol import control

RIG = Path(__file__).with_name("rig") / "run_host.py"
PROGRAMS = {"claude-code": "claude", "codex": "codex", "gemini": "gemini", "gitagent": "gitagent"}
PROGRAMS |= {name: name for name in ("opencode", "copilot", "pi", "qwen")}
_FOLDERS = {"gitagent": "gitagent", "opencode": "more", "copilot": "more", "pi": "more", "qwen": "more"}
_NEED_NODE_22 = ("pi", "qwen")
_SHELL_TOOLS = {
    "claude-code": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "gitagent": ("cli", "command"),
    "opencode": ("bash", "command"),
    "copilot": ("bash", "command"),
    "pi": ("bash", "command"),
    "qwen": ("run_shell_command", "command"),
}


def shell(host, command, **more):
    """A script entry in which the model runs a shell command, through that host's own tool."""
    tool, key = _SHELL_TOOLS[host]
    described = {"description": "Run it"} if host == "copilot" else {}
    return {"tool": tool, "input": {key: command, **described}, **more}


def program_path(prefix, host):
    return Path(prefix, _FOLDERS.get(host, ""), "node_modules", ".bin", PROGRAMS[host])


def skip_or_fail(cause):
    """In CI no test with a real agent may be skipped."""
    (pytest.fail if os.environ.get("HOOKD_TEST_REQUIRE") == "1" else pytest.skip)(cause)


@dataclass
class Run:
    stdout: str
    stderr: str
    requests: list  # the body of each model request, in order
    session_id: str

    @property
    def model_saw(self):
        """Every string in every request, as plain text."""
        return "\n".join(strings(self.requests))

    @property
    def last_request(self):
        return "\n".join(strings(self.requests[-1]))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Agents:
    def __init__(self, prefix, live, scratch):
        self.live = live
        self._prefix = prefix
        self._scratch = scratch
        self._installed = set()
        self._runs = 0

    def install(self, host, *flags, cwd=None):
        self.live.cli("install", host, "--trust", *flags, cwd=cwd)
        self._installed.add(host)

    def run(self, host, prompt, script=None, *, resume=None, cwd=None, model=None, env=None, args=(), check=True):
        if host not in self._installed:
            self.install(host, cwd=cwd)
        # Started here, so that it is not inside the agent's network namespace, and is up however slow the machine.
        if not control.ping(self.live.home):
            self.live.cli("start")
        self._runs += 1
        script_file, log = (self._scratch / f"{name}-{self._runs}.json" for name in ("script", "requests"))
        script_file.write_text(json.dumps(script or [{"text": "Understood."}]))
        command = [sys.executable, RIG, PROGRAMS[host], "--bin", program_path(self._prefix, host).parent]
        command += ["--home", self.live.user_home, "--cwd", cwd or self.live.project]
        if host in _NEED_NODE_22:
            if not (node := Path(self._prefix, "node", "bin", "node")).exists():
                skip_or_fail(f"{host} needs Node 22.19: install it or micromamba, and run `make hosts`")
            command += ["--node", node]
        command += ["--script", script_file, "--requests", log]
        command += [f"--env={key}={value}" for key, value in (env or {}).items()]
        command += [f"--arg={arg}" for arg in args]
        command += [f"--{flag}={value}" for flag, value in (("resume", resume), ("model", model)) if value]
        done = subprocess.run([*command, "--", prompt], capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert not check or done.returncode == 0, f"{host} exited {done.returncode}:\n{done.stdout}\n{done.stderr}"
        requests = [json.loads(line)["body"] for line in log.read_text().splitlines()]
        sessions = [event["session_id"] for event in self.events(host)]
        return Run(done.stdout, done.stderr, requests, sessions[-1] if sessions else "")

    def events(self, host):
        """What hookd has logged from a host, as `hookd events --json` prints it."""
        return [event for event in self.live.events() if event["host"] == host]
