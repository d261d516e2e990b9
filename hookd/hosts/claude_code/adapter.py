"""Claude Code."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.values import Json, as_object, joined_text
from hookd.hosts.claude_code.abilities import ABLE, OPTIONAL
from hookd.hosts.claude_code.launch import is_headless_entrypoint
from hookd.hosts.dialect import CLAUDE_EVENTS, DialectHost
from hookd.hosts.folders import config_home, named_folders, user_home
from hookd.hosts.own_memory import folder_name, project_memory_folders
from hookd.hosts.typed import is_generated
from hookd.protocol.events import Event, PromptSubmit, SubagentEnd
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.usage.records import Format


_SCOPED_RULE = re.compile(r"---\n(?:(?!---).*+\n)*?paths:")
_LONGEST_NAME = 200  # of its folder for a project
_OWN_MEMORY_LINES = 200  # all that it loads of its MEMORY.md
_BESIDE_A_DECISION = {"updatedPermissions": "allow", "interrupt": "deny"}


def claude_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "CLAUDE_CONFIG_DIR", user_home(env) / ".claude")[0]


def claude_files(env: Mapping[str, str], root: Path) -> dict[str, Path]:
    """Its settings files, by level."""
    return {
        "user": claude_folder(env) / "settings.json",
        "project": root / ".claude" / "settings.json",
        "local": root / ".claude" / "settings.local.json",
    }


class ClaudeCode(DialectHost):
    name = "claude-code"
    title = "Claude Code"
    aliases = ("claude",)
    program = "claude"
    provider = "anthropic"
    headless_command = ("claude", "-p", "--no-session-persistence", "--strict-mcp-config", "--tools", "")
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    sends_claude_payloads = True
    start_folder_variable = "CLAUDE_PROJECT_DIR"
    only_exit_2_blocks = True
    follows_imports = True
    keeps_memories = True
    event_names: ClassVar[Mapping[str, str]] = {
        **CLAUDE_EVENTS,
        "Notification": "Notification",
        "PermissionRequest": "PermissionRequest",
    }
    optional_events = tuple(OPTIONAL)
    able = ABLE

    def is_headless(self, payload: Json, env: Mapping[str, str], memo: Json) -> bool:
        return is_headless_entrypoint(env.get("CLAUDE_CODE_ENTRYPOINT", ""))

    def refine(self, event: Event, memo: Json) -> list[Event]:
        if isinstance(event, SubagentEnd) and event.raw.get("agent_type") == "":
            return []  # the host's own summariser, which had no start
        if isinstance(event, PromptSubmit) and (event.agent_id or is_generated(event.prompt)):
            return [replace(event, from_user=False)]
        return [event]

    def render(self, event: Event, reply: Reply) -> Json | str | None:
        if event.name != "pre_compact":
            return super().render(event, reply)
        # Whatever else is printed here, JSON too, is added to the instructions for the summary.
        return (
            self.block(event, reply.stop) if reply.stop else joined_text(reply.extra.get("compactInstructions")) or None
        )

    def replace_output(self, event: Event, output: Any, context: str, answer: Json, specific: Json) -> str:
        if isinstance(output, str) and "stdout" in (result := as_object(event.raw.get("tool_response"))):
            output = {**result, "stdout": output, "stderr": ""}  # any other shape is ignored, and the result shown
        specific["updatedToolOutput"] = output
        return context

    def add_extra(self, event: Event, reply: Reply, answer: Json, specific: Json) -> None:
        if event.name == "PreModelSwitch" and reply.decision in ("allow", "ask"):
            specific |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
        for key, value in reply.extra.items():
            if key == "terminalSequence":
                answer[key] = value
            elif key not in _BESIDE_A_DECISION:
                specific[key] = value
            elif reply.decision == _BESIDE_A_DECISION[key]:
                specific["decision"][key] = value

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        folder = claude_folder(env)
        own_memory = folder / "projects" / folder_name(root, _LONGEST_NAME) / "memory" / "MEMORY.md"
        inherited = [parent / name for parent in (root, *root.parents) for name in ("CLAUDE.md", "CLAUDE.local.md")]
        local = root / ".claude"
        return [folder / "CLAUDE.md", folder / "rules", *inherited, local / "CLAUDE.md", local / "rules", own_memory]

    def loaded_instructions(self, path: Path, text: str) -> str:
        if path.name == "MEMORY.md":
            return "\n".join(text.split("\n")[:_OWN_MEMORY_LINES])
        return "" if "rules" in path.parts and _SCOPED_RULE.match(text) else text  # loaded only beside its own files

    def memory_folders(self, projects: Sequence[Path], env: Mapping[str, str], given: Path | None) -> list[Path]:
        return project_memory_folders(claude_folder(env), _LONGEST_NAME, projects, given)

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--resume", session_id]

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        roots = named_folders(env, "CLAUDE_CONFIG_DIR", user_home(env) / ".claude", config_home(env) / "claude")
        return [root if root.name == "projects" else root / "projects" for root in roots]

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.claude_code.usage import ClaudeCodeUsage

        return ClaudeCodeUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.claude_code.install import ClaudeCodeInstaller

        return ClaudeCodeInstaller(self, target)
