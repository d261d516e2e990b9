"""A host, made from a `HostPlugin`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.values import Json, as_object
from hookd.hosts.base import CONTEXT_LIMIT, PROBE, Abilities, Host
from hookd.hosts.plugin.public import HostPlugin
from hookd.hosts.process import runs_headless
from hookd.hosts.tools import Tool
from hookd.hosts.translated import TranslatedHost
from hookd.protocol.events import EVENT_TYPES, Event
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

_ABILITIES = ("context", "message", "deny", "ask", "allow", "rewrite", "keep_going")


def adapt(name: str, plugin: object) -> Host:
    """Raises for a plugin that is described wrongly."""
    if not isinstance(plugin, HostPlugin):
        raise TypeError("the entry point must name a subclass of hookd.HostPlugin")
    if unknown := {*plugin.events.values(), *plugin.abilities} - EVENT_TYPES.keys():
        raise ValueError(f"no event is named {min(unknown)}; they are {', '.join(EVENT_TYPES)}")
    # These are asked of all hosts in a row, where a fault in one would stop the others.
    nowhere = {"HOME": os.devnull}
    plugin.settings_file(nowhere)
    list(plugin.transcripts(nowhere))
    facts = {
        "plugin": plugin,
        "name": name,
        "title": plugin.title or name,
        "program": plugin.program,
        "event_names": dict(plugin.events),
        "able": {event: _abilities(names) for event, names in plugin.abilities.items()},
        "tools": {theirs: Tool(ours, plugin.input_keys) for theirs, ours in plugin.tools.items()},
    }
    host: Host = type(type(plugin).__name__, (PluginHost,), facts)()
    return host


def _abilities(given: Iterable[str]) -> Abilities:
    names = {given} if isinstance(given, str) else set(given)
    if unknown := names - set(_ABILITIES):
        raise ValueError(f"no ability is named {min(unknown)}; they are {', '.join(_ABILITIES)}")
    flags: dict[str, Any] = dict.fromkeys(names - {"context"}, True)
    return Abilities(context_limit=CONTEXT_LIMIT * ("context" in names), **flags)


class PluginHost(TranslatedHost):
    plugin: ClassVar[HostPlugin]

    def session_id(self, payload: Json) -> str:
        return super().session_id(payload) or super().session_id(self.plugin.read_payload(dict(payload)) or {})

    def translate(self, payload: Json, env: Mapping[str, str], memo: Json) -> Json | None:
        if payload.get(self.event_key) == PROBE:
            return payload
        if (translated := self.plugin.read_payload(dict(payload))) is None:
            return None
        starting = self.event_names.get(str(translated.get(self.event_key))) == "session_start"
        return {"headless": bool(self.program) and runs_headless(env, self.program, memo, starting), **translated}

    def own_input(self, event: Event, updated: Json) -> Json:
        return super().own_input(replace(event, raw=self.plugin.read_payload(dict(event.raw)) or {}), updated)

    def render(self, event: Event, reply: Reply) -> Json | None:
        answer = as_object(super().render(event, reply))
        try:
            return self.plugin.write_answer(event, answer) if answer else None
        except Exception:
            if reply.decision != "deny":
                raise
            return answer  # every host's refusals are made together, for when the daemon is away

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return list(self.plugin.instruction_files(root, env))

    def resume_command(self, session_id: str) -> list[str]:
        return self.plugin.resume_command(session_id)

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        return map(str, self.plugin.transcripts(env))

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.plugin.rows import PluginReader, bound

        return bound(PluginReader, self)

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.plugin.rows import PluginUsage, bound

        return bound(PluginUsage, self)

    def installer(self, target: "InstallTarget") -> "Installer | None":
        from hookd.hosts.plugin.install import PluginInstaller

        file = self.plugin.settings_file(target.env)
        return PluginInstaller(self, target, Path(file)) if file else None
