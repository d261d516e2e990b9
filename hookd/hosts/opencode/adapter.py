"""OpenCode, through the plugin in plugin.js."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.values import Json, as_text
from hookd.hosts.base import CONTEXT_LIMIT, Abilities
from hookd.hosts.dialect import CLAUDE_EVENTS, INFORM, INFORM_OR_DENY, NOTHING, failed_command
from hookd.hosts.folders import config_home, user_home
from hookd.hosts.opencode.database import live_database, session_paths
from hookd.hosts.opencode.tools import OPENCODE_TOOLS
from hookd.hosts.script.adapter import ScriptHost
from hookd.hosts.translated import mcp_name
from hookd.protocol.events import Event, PostToolUse, PromptSubmit

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

_QUOTED = re.compile(r'"((?:[^"]|(?<=\\)")*)"')


def opencode_folder(env: Mapping[str, str]) -> Path:
    return config_home(env) / "opencode"


def unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has a space in it."""
    found = _QUOTED.fullmatch(prompt)
    return found[1].replace('\\"', '"') if found else prompt


class OpenCode(ScriptHost):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    headless_command = ("env", 'OPENCODE_PERMISSION={"*":"deny"}', "opencode", "run", "--title", "hookd")
    folder_variables = ("XDG_CONFIG_HOME",)
    event_names = CLAUDE_EVENTS
    tools = OPENCODE_TOOLS
    mcp_spelling = ("", "_")
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": INFORM,
        "prompt_submit": INFORM_OR_DENY,
        "pre_tool_use": replace(INFORM_OR_DENY, rewrite=True),
        "post_tool_use": replace(INFORM_OR_DENY, replace_output=True),
        "tool_failure": replace(INFORM_OR_DENY, replace_output=True),
        "turn_end": Abilities(message=True),
        "subagent_start": Abilities(context_limit=CONTEXT_LIMIT),
    }

    def translate(self, payload: Json, env: Mapping[str, str], memo: Json) -> Json:
        database, translated = live_database(env), dict(payload)
        for key, id_key in (("transcript_path", "session_id"), ("agent_transcript_path", "agent_id")):
            if session := as_text(payload.get(id_key)):
                translated[key] = f"{database}/{session}"
        if payload.get("headless") is True and (prompt := as_text(payload.get("prompt"))):
            translated["prompt"] = unquoted(prompt)
        tool, servers = as_text(payload.get("tool_name")), payload.get("mcp_servers")
        if tool not in self.tools and isinstance(servers, list):
            translated["tool_name"] = mcp_name(tool, (re.sub(r"[^\w-]", "_", str(name)) for name in servers), "_")
        return translated

    def refine(self, event: Event, memo: Json) -> list[Event]:
        if isinstance(event, PostToolUse) and isinstance(code := event.raw.get("exit_code"), int) and code:
            return [failed_command(event, code, event.tool_output)]
        if isinstance(event, PromptSubmit) and (command := as_text(event.raw.get("typed_command"))):
            event = replace(event, data={"typed_command": command})
        return super().refine(event, memo)

    def abilities(self, event: Event) -> Abilities:
        if event.raw.get(self.event_key) == "PostToolUseFailure":
            return NOTHING  # a tool that threw is only heard of afterwards
        able = super().abilities(event)
        return replace(able, message=False) if event.headless else able

    def command_folders(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [
            folder / name for folder in (opencode_folder(env), root / ".opencode") for name in ("command", "commands")
        ]

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        own, claudes = opencode_folder(env) / "AGENTS.md", user_home(env) / ".claude" / "CLAUDE.md"
        return [own if own.exists() else claudes, root / "AGENTS.md", root / "CLAUDE.md"]

    def loaded_instructions(self, path: Path, text: str) -> str:
        return "" if path.name == "CLAUDE.md" and path.with_name("AGENTS.md").exists() else text

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--session", session_id]

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        return session_paths(env)

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.opencode.transcript import OpenCodeReader

        return OpenCodeReader

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.opencode.usage import OpenCodeUsage

        return OpenCodeUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.opencode.install import OpenCodeInstaller

        return OpenCodeInstaller(self, target)
