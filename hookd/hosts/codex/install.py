"""Codex, which runs a hook only once the user has approved that very entry."""

import hashlib
import json
import os
import re
from pathlib import Path

from hookd.base.errors import Problem
from hookd.formats.document import Document
from hookd.formats.files import FileEdit, mentions_hookd, open_document, plan_addition, plan_removal
from hookd.hosts.codex.adapter import codex_folder
from hookd.hosts.install.groups import Entry, entries, is_command_hook, our_entries, remove_groups
from hookd.hosts.install.installer import Options, Plan
from hookd.hosts.install.user_settings import UserInstaller

HOW_TO_TRUST = 'run `hookd install codex --trust`, or start Codex and choose "Trust all and continue"'


class CodexInstaller(UserInstaller):
    options = ("trust", "mcp")
    mcp_section = "mcp_servers"

    @property
    def file(self) -> Path:
        folder = codex_folder(self.target.env)
        # Approvals are keyed by this path, and Codex resolves CODEX_HOME but not its default.
        return (Path(os.path.realpath(folder)) if self.target.env.get("CODEX_HOME") else folder) / "hooks.json"

    @property
    def _config(self) -> Path:
        return self.file.with_name("config.toml")

    def trust_question(self) -> str:
        question = "Codex runs a hook, outside its sandbox, only once you approve it. Approve hookd's hooks?"
        untrusted = self._untrusted(self._installed_hooks(), open_document(self._config))
        return question if untrusted and not self._is_approved() else ""

    def _is_approved(self) -> bool:
        """The user has approved this very line and still runs it, so a new event or time-out needs no new approval.

        Codex hashes the time-out too. Without this, adding one slow hook would silently switch off the guards.
        """
        hooks, config = open_document(self.file), open_document(self._config)
        is_in_use = len(self._disabled(hooks, config)) < len(our_entries(hooks))
        return self.installed_lines() == [self.line] and is_in_use and not self._untrusted(hooks, config)

    def events(self, document: Document) -> list[str]:
        """None is dropped: the user's own hooks after it would move up, and lose their approval."""
        installed = [entry.event for entry in our_entries(document) if entry.event in self.host.optional_events]
        return list(dict.fromkeys(super().events(document) + installed))

    def install(self, options: Options) -> Plan:
        plan = Plan(plan_addition(self.file, self.add_hooks, remove_groups))
        hooks = self._installed_hooks()
        trust = options.trust or self._is_approved()

        def add(config: Document) -> None:
            for entry in self._untrusted(hooks, config) if trust else []:
                config.put(("hooks", "state", self._key(entry), "trusted_hash"), _trust_hash(entry))
            if options.mcp:
                self.add_server(config, plan)

        if trust or options.mcp:
            plan.changes += plan_addition(self._config, add, self._remove_from_config)
        if not options.trust and (changed := self._untrusted(hooks, open_document(self._config))):
            events = ", ".join(entry.event for entry in changed)
            plan.notes.append(
                f"You approved this hook line before, so {self._config} now approves it as changed for {events}. "
                "Type /hooks in Codex to review that."
                if trust
                else f"Codex skips these hooks until you approve them: {HOW_TO_TRUST}."
            )
        return plan

    def uninstall(self) -> list[FileEdit]:
        changes = plan_removal(self.file, remove_groups) if mentions_hookd(self.file) else []
        if changes or mentions_hookd(self._config):
            changes += plan_removal(self._config, self._remove_from_config)
        return changes

    def problems(self) -> list[Problem]:
        config = open_document(self._config)
        problems = self.switched_off(config, "features.hooks", False)
        hooks = open_document(self.file)
        if self._untrusted(hooks, config):
            problems.append(Problem("Codex skips hookd's hooks, which are not approved", HOW_TO_TRUST, config.where))
        if self._disabled(hooks, config):
            problems.append(Problem("a hook of hookd's is switched off", "type /hooks in Codex", config.where))
        if any(entry.hook.get("type") == "http" for entry in entries(hooks)):
            problems.append(Problem("one http hook makes Codex ignore this whole file", "remove it", hooks.where))
        return problems

    def _installed_hooks(self) -> Document:
        hooks = open_document(self.file)
        self.add_hooks(hooks)
        return hooks

    def _key(self, entry: Entry) -> str:
        return f"{self.file}:{_snake_case(entry.event)}:{entry.group}:{entry.position}"

    def _untrusted(self, hooks: Document, config: Document) -> list[Entry]:
        return [
            entry
            for entry in our_entries(hooks)
            if config.get("hooks", "state", self._key(entry), "trusted_hash") != _trust_hash(entry)
        ]

    def _disabled(self, hooks: Document, config: Document) -> list[Entry]:
        return [one for one in our_entries(hooks) if config.get("hooks", "state", self._key(one), "enabled") is False]

    def _remove_from_config(self, config: Document) -> None:
        """Drop hookd's approvals. Hooks that stood after hookd's move up, and take their own approvals along."""
        self.remove_server(config)
        hooks = open_document(self.file)
        before = list(entries(hooks))
        remove_groups(hooks)
        theirs = [self._key(entry) for entry in before if not is_command_hook(entry.hook)]
        moves = {old: new for old, new in zip(theirs, map(self._key, entries(hooks)), strict=True) if old != new}
        states = {old: config.get("hooks", "state", old) for old in moves}
        for key in (*(self._key(entry) for entry in before if is_command_hook(entry.hook)), *moves):
            if config.get("hooks", "state", key) is not None:
                config.delete(("hooks", "state", key), prune=True)
        for old, state in states.items():
            if state is not None:
                config.put(("hooks", "state", moves[old]), state)


def _snake_case(event: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", event).lower()


def _trust_hash(entry: Entry) -> str:
    """What Codex records when the user approves a hook that has no matcher."""
    identity = {"event_name": _snake_case(entry.event), "hooks": [{"async": False, **entry.hook}]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode('utf-8', 'surrogateescape')).hexdigest()}"
