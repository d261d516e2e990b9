"""Where each host keeps its own files, by the agent's environment."""

import os
from collections.abc import Mapping
from pathlib import Path

FOLDER_VARIABLES = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def config_home(env: Mapping[str, str]) -> Path:
    return named_folders(env, "XDG_CONFIG_HOME", user_home(env) / ".config")[0]


def named_folders(env: Mapping[str, str], variable: str, *defaults: Path) -> list[Path]:
    """The folders that a variable names. As in ccusage, it may list several, with commas between them."""
    value = env.get(variable, "").strip()
    names = [value] if "," not in value or os.path.isdir(value) else [name.strip() for name in value.split(",")]
    expanded = [user_home(env) / name[2:] if name == "~" or name.startswith("~/") else name for name in names if name]
    return [Path(os.path.abspath(name)) for name in expanded] or list(defaults)


def claude_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "CLAUDE_CONFIG_DIR", user_home(env) / ".claude")[0]


def codex_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "CODEX_HOME", user_home(env) / ".codex")[0]


def gemini_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "GEMINI_CLI_HOME", user_home(env))[0] / ".gemini"
