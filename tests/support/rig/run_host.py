#!/usr/bin/env python3
"""Run one real coding agent, once, against the scripted mock model.

The host gets a clean environment, the given HOME and a made-up API key. Everything
the rig needs is passed by environment or command line, or added to the settings only
where absent, so hooks already installed in HOME are left as they are. The host's
stdout, stderr and exit status are passed through (124: timed out).

By default the mock and the host run in a new network namespace that has only loopback.
Unix sockets on disk stay reachable from it; the caller's TCP ports do not. To let hooks
reach a TCP server, start both in one namespace yourself and pass --no-unshare.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True
from mock_model import MockModel  # noqa: E402

API_KEY = "made-up-key-for-the-mock"
Launch = tuple[list[str], dict[str, str]]


def resuming(args: argparse.Namespace, flag: str) -> list[str]:
    return [flag, args.resume] if args.resume else []


def claude(args: argparse.Namespace, url: str) -> Launch:
    """Claude Code in print mode, with the shell and file tools allowed."""
    argv = ["claude", *([] if args.converse else ["--allowedTools", "Bash,Read,Edit,Write"])]
    argv += ["--model", args.model or "claude-sonnet-4-5"]
    if args.resume:
        argv += ["--resume", args.resume]
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": API_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_TMPDIR": str(args.home / "tmp"),
        "DISABLE_AUTOUPDATER": "1",
    }
    talk = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"]
    return [*argv, *args.arg, "--print", *(talk if args.converse else ["--", args.prompt])], env


def codex(args: argparse.Namespace, url: str) -> Launch:
    """Codex `exec`, unsandboxed. Hook trust is enforced as it is for a user."""
    provider = f'{{name="mock",base_url="{url}/v1",env_key="MOCK_API_KEY",wire_api="responses",'
    provider += "request_max_retries=0,stream_max_retries=0}"
    argv = ["codex", "exec", "--skip-git-repo-check", "--model", args.model or "gpt-5.5"]
    for setting in (
        'model_provider="mock"',
        f"model_providers.mock={provider}",
        'sandbox_mode="danger-full-access"',
        "analytics.enabled=false",
        "features.plugins=false",
    ):
        argv += ["-c", setting]
    argv += args.arg
    if args.resume:
        argv += ["resume", args.resume]
    return [*argv, "--", args.prompt], {"MOCK_API_KEY": API_KEY}


def gemini(args: argparse.Namespace, url: str) -> Launch:
    """Gemini CLI in prompt mode, with the project trusted and tools approved."""
    file = args.home / ".gemini" / "settings.json"
    settings = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    before = json.dumps(settings)
    settings.setdefault("security", {}).setdefault("auth", {}).setdefault("selectedType", "gemini-api-key")
    settings.setdefault("privacy", {}).setdefault("usageStatisticsEnabled", False)
    if json.dumps(settings) != before:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
    argv = ["gemini", "--approval-mode", "yolo", "--model", args.model or "gemini-2.5-pro"]
    if args.resume:
        argv += ["--resume", args.resume]
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": API_KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return [*argv, *args.arg, f"--prompt={args.prompt}"], env


def gitagent(args: argparse.Namespace, url: str) -> Launch:
    """gitagent, single prompt. --cwd is the agent's own repository; hooks live there."""
    if args.resume:
        sys.exit("run_host: gitagent cannot resume a local session")
    argv = ["gitagent", "--dir", str(args.cwd), "--model", args.model or "openai:gpt-4o"]
    env = {"GITAGENT_MODEL_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": API_KEY}
    for role in ("AUTHOR", "COMMITTER"):  # it commits the files it creates
        env |= {f"GIT_{role}_NAME": "Dev", f"GIT_{role}_EMAIL": "dev@example.com"}
    return [*argv, *args.arg, "--prompt", args.prompt], env


def opencode(args: argparse.Namespace, url: str) -> Launch:
    """OpenCode `run`."""
    # Offline, a run can end inside OpenCode's own npm install. The next would wait a minute for that lock.
    shutil.rmtree(args.home / ".local/state/opencode/locks", ignore_errors=True)
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": API_KEY}}}
    config = json.dumps({"provider": provider, "autoupdate": False, "share": "disabled"})
    env = {"OPENCODE_CONFIG_CONTENT": config, "OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    argv = ["opencode", "run", "--model", args.model or "anthropic/claude-sonnet-4-5", *args.arg]
    return [*argv, *resuming(args, "--session"), args.prompt], env


def copilot(args: argparse.Namespace, url: str) -> Launch:
    """Copilot CLI in prompt mode, with no login."""
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": API_KEY,
        "COPILOT_MODEL": args.model or "claude-sonnet-4-5",
        "COPILOT_AUTO_UPDATE": "false",
    }
    return ["copilot", "--allow-all-tools", *args.arg, *resuming(args, "--resume"), "-p", args.prompt], env


def qwen(args: argparse.Namespace, url: str) -> Launch:
    """Qwen Code in prompt mode, with tools approved."""
    file = args.home / ".qwen" / "settings.json"
    settings = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    if "privacy" not in settings:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(settings | {"privacy": {"usageStatisticsEnabled": False}}), encoding="utf-8")
    env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": API_KEY, "OPENAI_MODEL": args.model or "qwen3-coder-plus"}
    argv = ["qwen", "--auth-type", "openai", "--approval-mode", "yolo", *args.arg]
    return [*argv, *resuming(args, "--resume"), "-p", args.prompt], env


def pi(args: argparse.Namespace, url: str) -> Launch:
    """pi in print mode."""
    file = args.home / ".pi" / "agent" / "models.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"providers": {"anthropic": {"baseUrl": url, "apiKey": API_KEY}}}), encoding="utf-8")
    argv = ["pi", "--provider", "anthropic", "--model", args.model or "claude-sonnet-4-5", *args.arg]
    return [*argv, *resuming(args, "--session"), "-p", args.prompt], {"PI_OFFLINE": "1"}


HOSTS: dict[str, Callable[[argparse.Namespace, str], Launch]] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "gitagent": gitagent,
    "opencode": opencode,
    "copilot": copilot,
    "qwen": qwen,
    "pi": pi,
}


def unshare_prefix() -> list[str]:
    """Return a command prefix that enters a new network namespace, or [] if none works."""
    if unshare := shutil.which("unshare"):
        for flags in (["-n"], ["-r", "-n"]):
            if subprocess.run([unshare, *flags, "true"], capture_output=True).returncode == 0:
                return [unshare, *flags]
    return []


def loopback_up() -> None:
    """Do what `ip link set lo up` does, without needing iproute2."""
    siocsifflags, iff_up = 0x8914, 0x1
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))


def clean_env(args: argparse.Namespace) -> dict[str, str]:
    """Build an environment that inherits nothing but the location of node."""
    path = [str(args.bin), "/usr/local/bin", "/usr/bin", "/bin"]
    if node := args.node or shutil.which("node"):
        path.insert(1, str(Path(node).parent))
    return {
        "HOME": str(args.home),
        "TMPDIR": str(args.home / "tmp"),
        "PATH": os.pathsep.join(dict.fromkeys(path)),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "dumb",
    }


def run(args: argparse.Namespace) -> int:
    """Start the mock, run the host to completion and return its exit status."""
    (args.home / "tmp").mkdir(parents=True, exist_ok=True)
    args.requests.touch()
    with MockModel(json.loads(args.script.read_text(encoding="utf-8")), args.requests) as mock:
        argv, host_env = HOSTS[args.host](args, mock.url)
        program = args.bin / argv[0]
        if not program.exists():
            sys.exit(f"run_host: {program} not found")
        env = {**clean_env(args), **host_env, **dict(pair.split("=", 1) for pair in args.env)}
        if args.piped:
            argv = [argv[0], *args.arg, *(f"--config={word}" for word in argv if word.startswith("model_provider"))]
            env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)
        stdin = None if args.converse or args.piped else subprocess.DEVNULL
        host = subprocess.Popen([program, *argv[1:]], cwd=args.cwd, env=env, stdin=stdin, start_new_session=True)
        try:
            return host.wait(args.timeout)
        except subprocess.TimeoutExpired:
            print(f"run_host: {args.host} timed out", file=sys.stderr)
            return 124
        finally:
            if host.poll() is None:
                os.killpg(host.pid, signal.SIGKILL)


def parse_args() -> argparse.Namespace:
    """Read the command line."""

    def path(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("prompt")
    parser.add_argument("--bin", type=path, required=True, help="the npm prefix, or its node_modules/.bin")
    parser.add_argument("--node", type=path, help="the node to run it with (default: the one on PATH)")
    parser.add_argument("--home", type=path, required=True, help="scratch HOME")
    parser.add_argument("--cwd", type=path, required=True, help="project directory")
    parser.add_argument("--script", type=path, required=True, help="JSON list of model replies")
    parser.add_argument("--requests", type=path, required=True, help="JSONL log of model requests (appended)")
    parser.add_argument("--env", action="append", default=[], metavar="K=V", help="extra variable for the host")
    parser.add_argument("--arg", action="append", default=[], help="extra host argument, as --arg=--flag")
    parser.add_argument("--resume", metavar="ID", help="session id to continue")
    parser.add_argument("--model", help="model name to ask for")
    parser.add_argument("--timeout", type=float, default=120, help="seconds (default 120)")
    parser.add_argument("--converse", action="store_true", help="claude: JSON lines in and out, no tool allowed")
    parser.add_argument("--piped", action="store_true", help="run with the --arg arguments alone, and pass stdin on")
    parser.add_argument("--no-unshare", action="store_true", help="the caller has isolated the network")
    parser.add_argument("--in-new-namespace", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if any("=" not in pair for pair in args.env):
        parser.error("--env takes K=V")
    if (args.bin / "node_modules" / ".bin").is_dir():
        args.bin = args.bin / "node_modules" / ".bin"
    return args


def main() -> int:
    """Re-execute inside a network namespace when possible, then run the host."""
    args = parse_args()
    if args.in_new_namespace:
        loopback_up()
    elif not args.no_unshare:
        if prefix := unshare_prefix():
            os.execv(prefix[0], [*prefix, sys.executable, __file__, "--in-new-namespace", *sys.argv[1:]])
        print("run_host: unshare is unavailable; the network is NOT isolated", file=sys.stderr)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    return run(args)


if __name__ == "__main__":
    sys.exit(main())
