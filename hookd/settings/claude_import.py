"""Claude Code's own hooks and deny rules: taking them over, and spotting a hook that is in both places."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hookd.base.errors import HookdError, Problem
from hookd.formats.syntax import Data, parse, read_source
from hookd.formats.values import as_object
from hookd.hosts.claude_code.adapter import claude_files
from hookd.hosts.facts import HostFacts
from hookd.hosts.install.line import is_hook_line
from hookd.settings.checking import check_core
from hookd.settings.event_names import event_key
from hookd.settings.hooks import MAX_SECONDS, SettingsHook, target_of
from hookd.settings.merged import Settings
from hookd.settings.unsupported import why_unsupported

_SHORT_BY_DEFAULT = ("prompt_submit", "session_end", "messagedisplay", "premodelswitch", "postmodelswitch")


class WrittenHook(NamedTuple):
    event: str
    group: int
    position: int
    matcher: str
    fields: Data
    group_keys: Data  # all that its group holds beside the hooks, the matcher as written too

    def as_settings(self) -> Data:
        return {"hooks": {self.event: [self.as_group()]}}

    def as_group(self) -> Data:
        return {**({"matcher": self.matcher} if self.matcher else {}), "hooks": [self.fields]}

    def with_claude_defaults(self) -> "WrittenHook":
        """With Claude Code's defaults written out, where they are not hookd's."""
        if self.fields.get("type") == "prompt":
            defaults: Data = {"continueOnBlock": False}
        else:
            defaults = {} if event_key(self.event) in _SHORT_BY_DEFAULT else {"timeout": MAX_SECONDS}
        given = set(map(str.lower, self.fields))
        return self._replace(fields=self.fields | {key: it for key, it in defaults.items() if key.lower() not in given})

    @property
    def has_odd_matcher(self) -> bool:
        """One that is no text, and must not pass for none."""
        return any(key.lower() == "matcher" and not isinstance(it, str | None) for key, it in self.group_keys.items())

    @property
    def identity(self) -> tuple[str, str, str, str]:
        """What it runs, and when."""
        return event_key(self.event), self.matcher, target_of(self.fields), _field(self.fields, "if", str)

    @property
    def wording(self) -> tuple[str, Data, Data]:
        """All of it but its place, which moves as the file is edited."""
        return self.event, self.group_keys, self.fields

    @property
    def is_forwarder(self) -> bool:
        return is_hook_line(str(self.fields.get("command", "")))


def _field(holder: Any, key: str, kind: type) -> Any:
    pairs = holder.items() if isinstance(holder, dict) else ()
    return next((value for name, value in pairs if name.lower() == key and isinstance(value, kind)), kind())


def written_hooks(data: Data) -> Iterator[WrittenHook]:
    """The hooks in settings that nothing has checked. What has the wrong shape is passed over."""
    for event, groups in _field(data, "hooks", dict).items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            for position, fields in enumerate(_field(group, "hooks", list)):
                if isinstance(fields, dict):
                    group_keys = {key: value for key, value in group.items() if key.lower() != "hooks"}
                    yield WrittenHook(event, number, position, _field(group, "matcher", str), fields, group_keys)


def misshapen(data: Data) -> Iterator[tuple[str, Any]]:
    """What `written_hooks` passes over, and where each is."""
    if data.get("hooks") and not isinstance(data["hooks"], dict):
        yield "hooks", data["hooks"]
    for event, groups in _field(data, "hooks", dict).items():
        if groups and not isinstance(groups, list):
            yield f"hooks.{event}", groups
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            where, hooks = f"hooks.{event}[{number}]", _field(group, "hooks", list)
            if not hooks and as_object(group).get("hooks") != []:
                yield where, group
            yield from ((where, fields) for fields in hooks if not isinstance(fields, dict))


def why_not_imported(hook: WrittenHook, file: Data, settings: Settings) -> str:
    if file.get("disableAllHooks") is True:
        return "disableAllHooks has switched it off"
    if hook.has_odd_matcher:
        return 'its matcher is not text; write it as in "Edit|Write"'
    if reason := why_unsupported(hook.event, hook.fields):
        return reason
    if not HostFacts("claude-code").can(hook.event, "send"):
        return "hookd does not get this event"
    for problem in check_core(hook.as_settings())[1]:
        return f"{problem.where.rpartition('.')[2]}: {problem.cause}; {problem.fix}"
    if hook.fields.get("type") == "prompt" and not settings.model.is_set:
        return 'a prompt hook needs "model" in hookd\'s settings'
    return ""


def forwarded_events(env: Mapping[str, str], root: Path) -> set[str]:
    """The events that Claude Code passes to hookd."""
    return {event_key(hook.event) for _, hook in _claude_hooks(env, root) if hook.is_forwarder}


def doubled_hooks(hooks: Sequence[SettingsHook], env: Mapping[str, str], root: Path) -> list[Problem]:
    ours = {(hook.event, hook.target.strip()): hook for hook in hooks if not hook.lapsed}
    forwarded = forwarded_events(env, root) if ours else set()
    problems = []
    for file, theirs in _claude_hooks(env, root) if ours else ():
        hook = ours.get((event_key(theirs.event), target_of(theirs.fields).strip()))
        if hook and _overlap(hook.matcher, theirs.matcher):
            now = hook.event in forwarded
            fires = "fires twice in Claude Code" if now else "will fire twice once hookd is installed in Claude Code"
            cause = f"the hook `{hook.label}` {fires}: it is also in {hook.source}"
            fix = "remove it from this file, or run `hookd hooks import`, which moves it"
            problems.append(Problem(cause, fix, f"{file}: hooks.{theirs.event}", warning=not now))
    return problems


def _overlap(one: str, other: str) -> bool:
    """False only for two lists of plain names that share none."""
    first, second = (set(matcher.lower().split("|")) for matcher in (one, other))
    return bool(first & second) or not all(name.isidentifier() for name in first | second)


def _claude_hooks(env: Mapping[str, str], root: Path) -> Iterator[tuple[Path, WrittenHook]]:
    for file in dict.fromkeys(claude_files(env, root).values()):
        try:
            data = parse(read_source(file), file)
        except HookdError:  # missing, or for the installer's own check to report
            continue
        for hook in written_hooks(data):
            yield file, hook
