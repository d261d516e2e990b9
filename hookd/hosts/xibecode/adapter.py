"""XibeCode, through its HTTP hooks. Written from its source: it has not been run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hookd.formats.values import Json, as_text
from hookd.hosts.base import Abilities, Host
from hookd.hosts.dialect import CLAUDE_EVENTS, NO_REASON, NOTHING, plain_event, repeats_session_end
from hookd.hosts.folders import user_home
from hookd.hosts.own_memory import project_memory_folders
from hookd.hosts.xibecode.tools import XIBECODE_TOOLS, claude_call
from hookd.protocol import events
from hookd.protocol.events import Event
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader

_SENT = ("SessionStart", "PreToolUse", "PostToolUse", "PreCompact", "PostCompact", "SessionEnd")


class XibeCode(Host):
    name = "xibecode"
    title = "XibeCode"
    project_marker = ".xibecode"
    keeps_memories = True
    shared_memory_file = ".xibecode/memory.md"
    event_key = "event"
    tool_key = "toolName"
    event_names: ClassVar[Mapping[str, str]] = {name: CLAUDE_EVENTS[name] for name in _SENT}
    tools = XIBECODE_TOOLS

    def session_id(self, payload: Json) -> str:
        return as_text(payload.get("sessionId"))  # absent from its start and its tool events

    def parse(self, payload: Json, env: Mapping[str, str], memo: Json) -> list[Event]:
        host_name, session_id = as_text(payload.get("event")), self.session_id(payload)
        if host_name not in self.event_names:
            return [plain_event(self.name, host_name, payload, session_id=session_id)]
        kind = events.EVENT_TYPES[self.event_names[host_name]]
        fields: Json = {}
        if issubclass(kind, events.ToolEvent):
            call = claude_call(as_text(payload.get("toolName")), payload.get("toolInput"))
            fields["tool_name"], fields["tool_input"] = call
        event = kind(host=self.name, session_id=session_id, raw=payload, **fields)
        return [] if session_id and repeats_session_end(event, memo) else [event]

    def abilities(self, event: Event) -> Abilities:
        return Abilities(deny=True) if event.name == "pre_tool_use" else NOTHING

    def render(self, event: Event, reply: Reply) -> Json | None:
        if self.abilities(event).deny and reply.decision in ("deny", "ask"):
            return {"decision": "block", "reason": reply.reason or NO_REASON}
        return None

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [root / self.shared_memory_file]

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        return [user_home(env) / ".xibecode" / "projects"]

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.xibecode.transcript import XibeCodeReader

        return XibeCodeReader

    def memory_folders(self, projects: Sequence[Path], env: Mapping[str, str], given: Path | None) -> list[Path]:
        return project_memory_folders(user_home(env) / ".xibecode", 60, projects, given)

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.xibecode.install import XibeCodeInstaller

        return XibeCodeInstaller(self, target)
