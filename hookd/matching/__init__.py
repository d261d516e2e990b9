"""Patterns for tool calls, such as `Bash(git *)` and `Edit(src/**)`."""

from hookd.matching.pattern import ToolPattern
from hookd.matching.shell import shell_commands

__all__ = ["ToolPattern", "shell_commands"]
