"""Play the events of a session into the `hookd` fixture."""

import subprocess


class Session:
    def __init__(self, hookd, session_id="one", **fields):
        self._hookd = hookd
        self.fields = {"session_id": session_id, **fields}
        self.sent = []

    def send(self, name, **fields):
        self.sent.append((name, {**self.fields, **fields}))
        return self._hookd.send(name, **self.fields | fields)

    def ask(self, prompt):
        """Send a prompt and return the context that it got."""
        return self.send("prompt_submit", prompt=prompt).context

    def passes(self, command, output=""):
        return self._tool("post_tool_use", "Bash", {"command": command}, tool_output=output)

    def fails(self, command, error="Exit code 1"):
        return self._tool("tool_failure", "Bash", {"command": command}, error=error)

    def edits(self, path):
        return self._tool("post_tool_use", "Edit", {"file_path": str(self._hookd.project / path)})

    def answers(self, response="Done."):
        self.send("turn_end", response=response)
        self._hookd.drain()

    def ends(self):
        self.send("session_end")
        self._hookd.drain()

    def _tool(self, name, tool, tool_input, **fields):
        return self.send(name, tool_name=tool, tool_input=tool_input, tool_use_id=f"call{len(self.sent)}", **fields)


def commits(hookd):
    """The subjects of the store's commits, once it is known that nothing is left uncommitted."""
    store = hookd.ctx.project.store
    if not (store / ".git").exists():
        return []

    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=store, capture_output=True, text=True, check=True).stdout

    assert git("status", "--porcelain") == ""
    return git("log", "--format=%s").splitlines()
