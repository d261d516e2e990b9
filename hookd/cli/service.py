"""A systemd user unit or a launchd agent that keeps the daemon running from login on."""

import os
import plistlib
import sys
from pathlib import Path

from hookd.base.errors import HookdError
from hookd.base.home import find_models
from hookd.formats.files import MARK, FileEdit, is_foreign, plan_own_file
from hookd.hosts.folders import config_home, user_home
from hookd.hosts.install.installer import InstallTarget, Plan, hookd_command

UNIT = "hookd.service"
LABEL = "dev.hookd.daemon"
_STOP_SECONDS = 30  # for the worker to drain


def systemd_unit(home: Path, command: list[str], models: Path | None = None) -> str:
    # systemd refuses some characters in a program's path, but none in an argument.
    start = " ".join(_quoted(word).replace("$", "$$") for word in command)
    plain = not set(command[0]) & set("\"'\\$") and command[0].isprintable()
    return f"""\
# {MARK}
[Unit]
Description=hookd, the daemon beside coding agents

[Service]
Environment={" ".join(_quoted(f"{name}={value}") for name, value in _variables(home, models).items())}
ExecStart={start if plain else f'''/bin/sh -c 'exec "$$@"' sh {start}'''}
# Not after a clean exit, which is `hookd stop` or a newer hookd taking over.
Restart=on-failure
RestartSec=2
# SIGTERM goes to the daemon alone, which lets its worker finish.
KillMode=mixed
TimeoutStopSec={_STOP_SECONDS}

[Install]
WantedBy=default.target
"""


def _variables(home: Path, models: Path | None) -> dict[str, str]:
    return {"HOOKD_HOME": str(home)} | ({"HOOKD_MODELS": str(models)} if models else {})


def _quoted(word: str) -> str:
    for character, escape in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(character, escape)
    return f'"{word}"'


def launchd_agent(home: Path, command: list[str], models: Path | None = None) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": _variables(home, models),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": _STOP_SECONDS,
        "ProcessType": "Interactive",  # agents wait on it, so it must not be throttled
    }
    return plistlib.dumps(agent).decode().replace("<plist", f"<!-- {MARK} -->\n<plist", 1)


def _service_file(target: InstallTarget, platform: str) -> Path:
    if platform == "darwin":
        return user_home(target.env) / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    return config_home(target.env) / "systemd" / "user" / UNIT


def _login_link(unit: Path) -> Path:
    """What `systemctl --user enable` would make, though it needs a session that is running."""
    return unit.parent / "default.target.wants" / UNIT


def install_service(target: InstallTarget, platform: str = sys.platform) -> Plan:
    path, command = _service_file(target, platform), hookd_command("run")
    if is_foreign(path):
        raise HookdError("hookd did not write this service", "move it away, or leave out --service", str(path))
    models = find_models(target.home, target.env) if target.env.get("HOOKD_MODELS") else None
    if platform == "darwin":
        changes = plan_own_file(path, launchd_agent(target.home, command, models))
        start = f"launchctl bootstrap gui/{os.getuid()} ~/Library/LaunchAgents/{path.name}"
    else:
        changes = plan_own_file(path, systemd_unit(target.home, command, models))
        if not os.path.lexists(_login_link(path)):
            changes.append(FileEdit(_login_link(path), None, f"link to {path}".encode(), link=str(path)))
        start = "systemctl --user daemon-reload && systemctl --user start hookd"
    return Plan(changes, [f"The service starts at your next login. To start it now: {start}"])


def uninstall_service(target: InstallTarget, platform: str = sys.platform) -> Plan:
    path = _service_file(target, platform)
    if not (changes := plan_own_file(path, None)):
        return Plan()
    if _login_link(path).is_symlink():
        changes.insert(0, FileEdit(_login_link(path), f"link to {path}".encode(), None, link=str(path)))
    unload = (
        f"launchctl bootout gui/{os.getuid()}/{LABEL}" if platform == "darwin" else "systemctl --user daemon-reload"
    )
    return Plan(changes, [f"To unload the service before your next login: {unload}"])
