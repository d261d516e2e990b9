"""gitagent. Its hooks can refuse or rewrite a call, but take no context, and it keeps no transcript."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hookd.formats.values import Json, as_text
from hookd.hosts.base import Abilities, Host
from hookd.hosts.dialect import NO_REASON, NOTHING, plain_event
from hookd.hosts.gitagent.tools import GITAGENT_TOOLS
from hookd.hosts.tools import host_input, normalise_call
from hookd.protocol import events
from hookd.protocol.events import Event
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget

_ABLE = {"prompt_submit": Abilities(deny=True), "pre_tool_use": Abilities(deny=True, rewrite=True)}


class Gitagent(Host):
    name = "gitagent"
    title = "gitagent"
    project_marker = "agent.yaml"
    wait_seconds = 10  # fixed; after that it runs the call
    keeps_memories = True
    event_key = "event"
    tool_key = "tool"
    event_names: ClassVar[Mapping[str, str]] = {
        "on_session_start": "session_start",
        "pre_query": "prompt_submit",
        "pre_tool_use": "pre_tool_use",
        "file_changed": "post_tool_use",
        "post_tool_failure": "tool_failure",
        "on_error": "turn_failure",
    }
    tools = GITAGENT_TOOLS

    def parse(self, payload: Json, env: Mapping[str, str], memo: Json) -> list[Event]:
        host_name = as_text(payload.get("event"))
        if host_name == "post_response":
            return []  # sent after every message, with nothing in it
        if host_name not in self.event_names:
            return [plain_event(self.name, host_name, payload, session_id=self.session_id(payload))]
        kind = events.EVENT_TYPES[self.event_names[host_name]]
        fields: Json = {key: as_text(payload.get(key)) for key in ("prompt", "error") if key in kind.__struct_fields__}
        if issubclass(kind, events.ToolEvent):
            given = {"path": payload.get("file_path")} if host_name == "file_changed" else payload.get("args")
            call = normalise_call(GITAGENT_TOOLS, as_text(payload.get("tool")), given)
            fields["tool_name"], fields["tool_input"] = call
        return [kind(host=self.name, session_id=self.session_id(payload), raw=payload, **fields)]

    def abilities(self, event: Event) -> Abilities:
        return _ABLE.get(event.name, NOTHING)

    def render(self, event: Event, reply: Reply) -> Json | None:
        able = self.abilities(event)
        if able.deny and reply.decision in ("deny", "ask"):
            return {"action": "block", "reason": reply.reason or NO_REASON}
        if able.rewrite and reply.updated_input is not None:
            call = as_text(event.raw.get("tool")), event.raw.get("args")
            return {"action": "modify", "args": host_input(GITAGENT_TOOLS, *call, reply.updated_input)}
        return None

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [root / name for name in ("SOUL.md", "RULES.md", "DUTIES.md", "AGENTS.md")]

    def memory_folders(self, projects: Sequence[Path], env: Mapping[str, str], given: Path | None) -> list[Path]:
        return [given if given and not (given / "memory").is_dir() else (given or projects[0]) / "memory"]

    def memory_files(self, folder: Path) -> list[Path]:
        from hookd.hosts.gitagent.memory import memory_files

        return memory_files(folder)

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.gitagent.install import GitagentInstaller

        return GitagentInstaller(self, target)
