"""Which hooks are installed, and what would keep them from working: for `hookd doctor`."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hookd.base.errors import HookdError, Problem
from hookd.base.home import find_home
from hookd.formats.values import Json
from hookd.hosts import HOSTS
from hookd.hosts.install.installer import Installer, InstallTarget


class InstalledHook(NamedTuple):
    host: str
    file: Path
    line: str
    probe: Json  # a payload that is safe to send through the line
    is_current: bool  # it runs this copy of hookd, with this home


def installers(target: InstallTarget) -> list[Installer]:
    return [installer for host in HOSTS.values() if (installer := host.installer(target))]


def present_hosts(target: InstallTarget) -> list[str]:
    """The agents that this user has. One with no installer counts, since its package was installed."""
    return [name for name, host in HOSTS.items() if not (installer := host.installer(target)) or installer.is_found()]


def installed_hooks(env: Mapping[str, str], root: Path) -> list[InstalledHook]:
    """Each distinct hook line. A file that cannot be read is left to `install_problems`."""
    hooks: list[InstalledHook] = []
    for installer in installers(InstallTarget(find_home(env), env, root)):
        with contextlib.suppress(HookdError):
            hooks += [
                InstalledHook(installer.host.name, installer.file, line, installer.probe(), installer.is_current(line))
                for line in installer.installed_lines()
            ]
    return hooks


def install_problems(target: InstallTarget) -> list[Problem]:
    problems = HOSTS.problems()
    for installer in installers(target):
        try:
            problems += _problems(installer)
        except HookdError as error:
            if installer.is_found():
                problems.append(error.problem)
    return problems


def unmet_problems(installer: Installer) -> list[Problem]:
    if not (installer.installed_events() and (unmet := installer.unmet_needs())):
        return []
    cause = f"{installer.host.title} does not yet send {', '.join(unmet)} as your hooks need, or wait long enough"
    return [Problem(cause, f"run `hookd install {installer.host.name}`", str(installer.file))]


def _problems(installer: Installer) -> list[Problem]:
    title, where, fix = installer.host.title, str(installer.file), f"run `hookd install {installer.host.name}`"
    if not (events := installer.installed_events()):
        return [Problem(f"{title} has no hookd hooks", fix, where, warning=True)] if installer.is_found() else []
    problems = installer.problems()
    if missing := [event for event in installer.host.event_names if event not in events]:
        problems.append(Problem(f"hookd has no hook on {', '.join(missing)}", fix, where))
    problems += unmet_problems(installer)
    if not all(map(installer.is_current, installer.installed_lines())):
        cause = f"{title}'s hooks run another copy of hookd, or one with another HOOKD_HOME"
        problems.append(Problem(cause, fix, where, warning=True))  # the probe tells whether that one works
    return problems
