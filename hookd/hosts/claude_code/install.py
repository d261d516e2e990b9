"""hookd in Claude Code's settings: hooks and, on request, the status line, /memory and the MCP server."""

import shlex
from pathlib import Path

from hookd.base.errors import HookdError, Problem
from hookd.formats.document import Document
from hookd.formats.files import (
    MARK,
    FileEdit,
    decode,
    is_foreign,
    mentions_hookd,
    open_document,
    plan_addition,
    plan_own_file,
    plan_removal,
    read_bytes,
)
from hookd.formats.values import Json, as_object, as_text
from hookd.hosts.base import Host
from hookd.hosts.claude_code.adapter import claude_folder
from hookd.hosts.folders import user_home
from hookd.hosts.install.groups import remove_groups
from hookd.hosts.install.installer import InstallTarget, Options, Plan, hookd_command
from hookd.hosts.install.line import LAUNCHER_NAME, short_line
from hookd.hosts.install.user_settings import UserInstaller, runs_hookd

_MEMORY_COMMAND = f"""\
---
description: List, search or forget what hookd remembers about this project
argument-hint: list | search WORDS | forget ID
disable-model-invocation: true
---
<!-- {MARK} -->
The user typed `/memory $ARGUMENTS`, which hookd did not answer. Do nothing but tell them that it takes `list`,
`search WORDS` or `forget ID`, and that `hookd doctor` says why if one of those got no answer.
"""


class ClaudeCodeInstaller(UserInstaller):
    options = ("chat_commands", "mcp", "statusline")

    def __init__(self, host: Host, target: InstallTarget) -> None:
        super().__init__(host, target)
        # Claude Code prints a hook's line after /compact, for the model too, so the long one is kept in a file.
        self._launcher, self._long_line = self.file.with_name(LAUNCHER_NAME), self.line
        self._launcher_text = f"# {MARK}\n{self._long_line}\n"
        self.line = short_line(self._launcher)

    @property
    def file(self) -> Path:
        return claude_folder(self.target.env) / "settings.json"

    @property
    def _servers_file(self) -> Path:
        env = self.target.env
        return (claude_folder(env) if env.get("CLAUDE_CONFIG_DIR") else user_home(env)) / ".claude.json"

    @property
    def _command_file(self) -> Path:
        return self.file.parent / "commands" / "memory.md"

    def group(self, event: str) -> Json:
        if event != "FileChanged":
            return super().group(event)
        # This matcher also names the files to watch.
        matchers = [".*" if matcher in ("", "*") else matcher for matcher in self.target.needs[event].matchers]
        names = dict.fromkeys("|".join(matchers).split("|"))
        return {"matcher": "|".join(names), **super().group(event)}

    def is_current(self, line: str) -> bool:
        launcher = decode(read_bytes(self._launcher) or b"")
        return line == self._long_line or (line == self.line and launcher == self._launcher_text)

    def install(self, options: Options) -> Plan:
        if is_foreign(self._launcher):
            raise HookdError("hookd needs this name for a file of its own", "move the file away", str(self._launcher))
        plan = Plan(plan_own_file(self._launcher, self._launcher_text))

        def add(document: Document) -> None:
            self.add_hooks(document)
            if options.statusline or _is_our_status_line(document.get("statusLine")):
                self._add_status_line(document, plan)

        plan.changes += plan_addition(self.file, add, self._remove)
        if options.mcp:
            plan.changes += plan_addition(
                self._servers_file, lambda doc: self.add_server(doc, plan), self.remove_server
            )
        if options.chat_commands:
            plan.changes += plan_own_file(self._command_file, _MEMORY_COMMAND)
            if is_foreign(self._command_file):
                plan.notes.append(f"{self._command_file} is your own, and stays as it is.")
        return plan

    def uninstall(self) -> list[FileEdit]:
        edits = ((self.file, self._remove), (self._servers_file, self.remove_server))
        changes = [change for path, remove in edits if mentions_hookd(path) for change in plan_removal(path, remove)]
        return changes + plan_own_file(self._command_file, None) + plan_own_file(self._launcher, None)

    def problems(self) -> list[Problem]:
        return self.switched_off(open_document(self.file), "disableAllHooks", True)

    def _add_status_line(self, document: Document, plan: Plan) -> None:
        command = f"HOOKD_HOME={shlex.quote(str(self.target.home))} {shlex.join(hookd_command('statusline'))}"
        known = document.get("statusLine")
        if known is None or _is_our_status_line(known):
            document.put(("statusLine",), as_object(known) | {"type": "command", "command": command})
        else:
            plan.notes.append(f"Your status line stays as it is. To add hookd's, pipe its input to: {command}")

    def _remove(self, document: Document) -> None:
        if _is_our_status_line(document.get("statusLine")):
            document.delete(("statusLine",))
        remove_groups(document)


def _is_our_status_line(setting: object) -> bool:
    try:
        words = shlex.split(as_text(as_object(setting).get("command")))
    except ValueError:
        return False
    whole = len(words) == 3 or words[2:4] == ["-P", "-m"]  # not a line of the user's that ends in hookd's
    return whole and words[0].startswith("HOOKD_HOME=") and runs_hookd(words, "statusline")
