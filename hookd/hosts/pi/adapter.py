"""pi, through the extension in extension.js."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.lines import read_tail
from hookd.formats.values import Json, as_object, as_text, decode_object
from hookd.hosts.base import Abilities
from hookd.hosts.dialect import CLAUDE_EVENTS, INFORM, INFORM_OR_DENY, KEEP_GOING
from hookd.hosts.folders import named_folders, user_home
from hookd.hosts.pi.tools import PI_TOOLS
from hookd.hosts.script.adapter import ScriptHost
from hookd.protocol.events import Event

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

_INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")  # in each folder, the first that exists


def pi_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "PI_CODING_AGENT_DIR", user_home(env) / ".pi" / "agent")[0]


def session_folders(env: Mapping[str, str]) -> list[Path]:
    return [pi_folder(env) / "sessions", *named_folders(env, "PI_CODING_AGENT_SESSION_DIR")]


class Pi(ScriptHost):
    name = "pi"
    title = "pi"
    program = "pi"
    headless_command = ("pi", "--no-tools", "--no-session", "--no-context-files", "-p")
    folder_variables = ("PI_CODING_AGENT_DIR",)
    event_names: ClassVar[Mapping[str, str]] = {
        theirs: ours for theirs, ours in CLAUDE_EVENTS.items() if not theirs.startswith("Subagent")
    }
    tools = PI_TOOLS
    mcp_spelling = ("mcp__", "__")
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": INFORM,
        "prompt_submit": INFORM_OR_DENY,
        "pre_tool_use": replace(INFORM_OR_DENY, ask=True, rewrite=True),
        "post_tool_use": replace(INFORM_OR_DENY, replace_output=True),
        "tool_failure": replace(INFORM_OR_DENY, replace_output=True),
        "turn_end": KEEP_GOING,
    }

    def translate(self, payload: Json, env: Mapping[str, str], memo: Json) -> Json:
        """pi writes the hyphens in an MCP server's name as underscores."""
        if (tool := as_text(payload.get("tool_name"))).startswith("mcp__"):
            for path in (pi_folder(env) / "mcp.json", Path(as_text(payload.get("cwd")), ".pi", "mcp.json")):
                for server in as_object((decode_object(read_tail(str(path), 2**20)) or {}).get("mcpServers")):
                    if tool.startswith(prefix := f"mcp__{server.replace('-', '_')}__"):
                        return payload | {"tool_name": f"mcp__{server}__{tool.removeprefix(prefix)}"}
        return payload

    def abilities(self, event: Event) -> Abilities:
        able = super().abilities(event)
        return replace(able, ask=False, message=False) if event.headless else able

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [folder / name for folder in (pi_folder(env), root, *root.parents) for name in _INSTRUCTIONS]

    def loaded_instructions(self, path: Path, text: str) -> str:
        preferred = _INSTRUCTIONS[: _INSTRUCTIONS.index(path.name)]
        return "" if any(path.with_name(name).exists() for name in preferred) else text

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--session", session_id]

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        return session_folders(env)

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.pi.transcript import PiReader

        return PiReader

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.pi.usage import PiUsage

        return PiUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.pi.install import PiInstaller

        return PiInstaller(self, target)
