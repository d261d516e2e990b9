"""Refuse commits on main. A rule cannot say this, since it depends on the branch that is checked out."""

import subprocess

from hookd import Context, PreToolUse, Reply, ToolPattern, hookimpl

PROTECTED = ("main", "master")
COMMIT = ToolPattern("Bash(git commit *)")


@hookimpl
def reply_pre_tool_use(event: PreToolUse, ctx: Context) -> Reply | None:
    if not COMMIT.matches(event, ctx.project.root):
        return None
    git = ["git", "-C", str(ctx.project.checkout), "branch", "--show-current"]
    branch = subprocess.run(git, env=ctx.env, capture_output=True, text=True).stdout.strip()
    ctx.explain("a commit", branch=branch)
    if branch in PROTECTED:
        return Reply(decision="deny", reason=f"Do not commit on {branch}. Make a branch first, in a call of its own.")
    return None
