"""Which events the user's hooks and plugins need the agents to send, and how long the agents must wait."""

from collections.abc import Iterable, Mapping

from hookd.base.errors import Problem
from hookd.base.projects import Project
from hookd.hosts.base import WAIT_SECONDS, Host
from hookd.hosts.install.inspection import unmet_problems
from hookd.hosts.install.installer import EventNeeds, InstallTarget
from hookd.runtime.runtime import Runtime
from hookd.settings.event_names import known_event

_FITS_USUAL_WAIT = WAIT_SECONDS - 5  # the answer needs time to travel


def all_needs(runtime: Runtime, current: Project) -> dict[str, EventNeeds]:
    """An agent has one set of subscriptions, for all projects."""
    own_settings = [project for project in runtime.projects.all() if (project.root / ".hookd").is_dir()]
    projects = [runtime.projects.user, current, *own_settings]
    runtime.plugins.probe(list(dict.fromkeys(source for one in projects for source in runtime.plugins.enabled(one))))
    return _needs(runtime, projects)


def unmet_in(runtime: Runtime, project: Project, host: Host, env: Mapping[str, str]) -> list[Problem]:
    """What a change made by hand asks of this agent, and no command has seen to yet."""
    needs = _needs(runtime, [project])
    if not any(need.slow or name in host.optional_events for name, need in needs.items()):
        return []
    installer = host.installer(InstallTarget(runtime.home, env, project.checkout, needs=needs))
    return unmet_problems(installer) if installer else []


def _needs(runtime: Runtime, projects: Iterable[Project]) -> dict[str, EventNeeds]:
    uses: list[tuple[str, str, bool]] = []
    for project in projects:
        hooks = runtime.settings_of(project).hooks
        uses += [(hook.event, hook.matcher, hook.timeout > _FITS_USUAL_WAIT and not hook.background) for hook in hooks]
        manifests = (runtime.plugins.known_status(source).manifest for source in runtime.plugins.enabled(project))
        uses += [(event, "", False) for manifest in manifests if manifest for event in manifest.events]
    needs: dict[str, EventNeeds] = {}
    for event, matcher, slow in dict.fromkeys(uses):
        if name := known_event(event):
            known = needs.get(name, EventNeeds())
            needs[name] = EventNeeds(known.slow or slow, (*known.matchers, matcher))
    return needs
