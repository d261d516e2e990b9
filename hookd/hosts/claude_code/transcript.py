"""Claude Code's transcript, whose rows other agents copy."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import ClassVar

from msgspec.structs import replace

from hookd.formats.values import Json, as_object, as_objects, as_text, joined_text, text_parts
from hookd.hosts.claude_code.launch import is_headless_entrypoint
from hookd.hosts.tools import Tools, normalise_call
from hookd.hosts.transcript.message import Header, Message, Reader, parse_time
from hookd.hosts.typed import is_generated, without_wrapped

_REFUSALS = ("The user doesn't want to proceed with this tool use.", "Permission for this tool use was denied.")
_USER_SAID = "the user said:\n"
_HOST_NOTE = "\n\nNote: The user's next message may contain"
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "system", "attachment", "progress")


class ClaudeCodeReader(Reader):
    tools: ClassVar[Tools] = {}

    @classmethod
    def read_header(cls, path: str, first_rows: Iterable[Json]) -> Header:
        file = PurePath(path)
        header = Header(is_subagent=file.parent.name == "subagents")
        for row in first_rows:
            header.session_id = as_text(row.get("sessionId")) or header.session_id
            if cwd := as_text(row.get("cwd")):
                header.cwd = cwd
                header.is_subagent = header.is_subagent or row.get("isSidechain") is True
                break
        header.session_id = header.session_id or file.stem
        return header

    def recognises(self, row: Json) -> bool | None:
        if row.get("type") in ("user", "assistant"):
            return "content" in as_object(row.get("message")) or "usage" in as_object(row.get("message"))
        return None if row.get("type") in _BOOKKEEPING or ("type" in row and "sessionId" in row) else False

    def messages(self, row: Json) -> Iterator[Message]:
        kind = row.get("type")
        if kind not in ("user", "assistant", "attachment"):
            return
        if row.get("isSidechain") is True and not self.header.is_subagent:
            return  # older versions write a sub-agent's rows among its parent's
        base = Message(
            role="assistant" if kind == "assistant" else "user",
            id=as_text(row.get("uuid")),
            time=parse_time(row.get("timestamp")),
            cwd=as_text(row.get("cwd")) or self.header.cwd,
            branch=as_text(row.get("gitBranch")),
            headless=is_headless_entrypoint(as_text(row.get("entrypoint"))),
        )
        read = {"user": self._user, "assistant": self._assistant, "attachment": self._attachment}[kind]
        for index, message in enumerate(read(row, base)):
            yield replace(message, id=f"{base.id}:{index}") if index and base.id else message

    def _assistant(self, row: Json, base: Message) -> Iterator[Message]:
        message = as_object(row.get("message"))
        if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if text := joined_text(message.get("content")).strip():
            yield replace(base, text=text)
        for block in as_objects(message.get("content")):
            if block.get("type") == "tool_use":
                name, tool_input = normalise_call(self.tools, as_text(block.get("name")), block.get("input"), base.cwd)
                call_id = as_text(block.get("id"))
                self.note_call(call_id, name)
                yield replace(base, kind="tool_call", tool_name=name, tool_input=tool_input, tool_use_id=call_id)

    def _user(self, row: Json, base: Message) -> Iterator[Message]:
        content = as_object(row.get("message")).get("content")
        if row.get("isCompactSummary"):
            yield replace(base, kind="summary", text=joined_text(content))
            return
        results = [block for block in as_objects(content) if block.get("type") == "tool_result"]
        for block in results:
            call_id, output = as_text(block.get("tool_use_id")), joined_text(block.get("content"))
            call = replace(base, tool_name=self.call_name(call_id), tool_use_id=call_id)
            yield replace(call, kind="tool_result", text=output, failed=block.get("is_error") is True)
            # An MCP server writes its own errors, so only the host's mark proves that the user spoke.
            vouched = "toolDenialKind" in row or not call.tool_name.startswith("mcp__")
            if block.get("is_error") is True and vouched and (said := _refusal_words(output)):
                yield replace(call, text=said, via="refusal")
        if typed := self._typed(row, content):
            yield replace(base, text=typed, via="mid_turn" if results else "prompt")

    def _attachment(self, row: Json, base: Message) -> Iterator[Message]:
        attachment = as_object(row.get("attachment"))
        kind = attachment.get("type")
        if kind == "hook_additional_context":
            yield replace(base, kind="injected", text=joined_text(attachment.get("content")))
        queued = kind == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
        if queued and (typed := self._typed(attachment, attachment.get("prompt"))):
            yield replace(base, text=typed, via="mid_turn")

    def _typed(self, marks: Json, content: object) -> str:
        from_person = as_object(marks.get("origin")).get("kind", "human") == "human"
        if self.header.is_subagent or marks.get("isMeta") or marks.get("promptSource") == "system" or not from_person:
            return ""
        return "\n".join(without_wrapped(part) for part in text_parts(content) if not is_generated(part)).strip()


def _refusal_words(output: str) -> str:
    if not output.startswith(_REFUSALS):
        return ""
    return without_wrapped(output.partition(_USER_SAID)[2].partition(_HOST_NOTE)[0])
