"""A Claude Code session for the `hookd` fixture, with both its hooks and its transcript."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

_REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


class Chat:
    def __init__(self, hookd, session_id="one", cwd=None, **row):
        self._hookd, self.id, self._row = hookd, session_id, row
        self.cwd = str(cwd or hookd.project)
        self.path = Path(hookd.env["HOME"], ".claude/projects/any", f"{session_id}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def hook(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.id, "cwd": self.cwd, "transcript_path": str(self.path)}
        answer = self._hookd.send_payload("claude-code", payload | fields)
        self._hookd.drain()
        return answer or {}

    def write(self, role, content, **row):
        self._append({"type": role, "message": {"role": role, "content": content}, **row})

    def begins(self, prompt):
        answer = self.hook("UserPromptSubmit", prompt=prompt)
        self.write("user", prompt)
        return answer

    def ends(self, response="Done."):
        self.write("assistant", [{"type": "text", "text": response}])
        return self.hook("Stop", last_assistant_message=response)

    def turn(self, prompt, response="Done."):
        self.begins(prompt)
        self.ends(response)

    def interjects(self, text):
        self._append({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}})

    def tool(self, command, output, failed=False):
        call = {"type": "tool_use", "id": uuid.uuid4().hex, "name": "Bash", "input": {"command": command}}
        self.write("assistant", [call])
        self.write("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": failed}])

    def refuses(self, command, words):
        self.tool(command, _REFUSAL + words, failed=True)

    def _append(self, row):
        base = {"uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.cwd, "entrypoint": "cli"}
        with self.path.open("a") as file:
            file.write(json.dumps({**base, "timestamp": datetime.now(UTC).isoformat(), **self._row, **row}) + "\n")


def stored(hookd, *fields):
    """The project's memories, sorted: their texts, or tuples of the text and these fields."""
    memories = sorted(hookd.ctx.memory.list(), key=lambda memory: memory.text)
    return [(m.text, *(getattr(m, field) for field in fields)) if fields else m.text for m in memories]
