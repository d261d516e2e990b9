"""Where a store syncs to, and what may go there."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from hookd import Context, HookdError, redact
from hookd_plugins.sync.record import Record
from hookd_plugins.sync.settings import SyncSettings

PROJECT_BRANCH, GLOBAL_BRANCH = "hookd-memory", "hookd-global"

_BRANCH = re.compile(r"(?!.*(?:\.\.|\.lock(?:/|$)|\.$))\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
_PASSWORD = re.compile(r"://[^/@:]*+:[^/@]*+@")
_NOT_A_PATH = re.compile(r"[^/]*:")  # git's own rule: a colon before the first slash


class Target(NamedTuple):
    url: str
    branch: str
    is_own: bool  # only this user writes to it, and reads it
    personal: frozenset[str]


def find_target(ctx: Context, record: Record, url: str = "", branch: str = "") -> Target | None:
    """The arguments, else what the command was given last, else the settings."""
    settings, users = (each.settings.read("sync", SyncSettings) for each in (ctx, ctx.user))
    if url:
        url = _resolved(ctx, url, Path.cwd(), "--remote")
    elif record.url:
        url = record.url
    elif source := _set_for_this_store(ctx, "remote"):
        url = _resolved(ctx, settings.remote, ctx.project.root, f"{source}: sync.remote")
    else:
        return None
    if url == record.url:  # also when it is given again: the usual branch may be another project's
        branch = branch or record.branch
    branch = branch or (settings.branch if _set_for_this_store(ctx, "branch") else "")
    if branch and not (len(branch) <= 200 and _BRANCH.fullmatch(branch)):
        raise HookdError(f"{branch[:60]!r} is not a name for a branch", "use letters, digits, dots, dashes and slashes")
    is_own = any(_is_match(url, pattern) for pattern in users.own_remotes)
    if ctx.project.is_user and not is_own:
        cause = "global memories and the profile go only to a remote that is yours alone"
        raise HookdError(cause, f"if {url} is, add it to sync.ownRemotes; a team's belongs in the project's settings")
    usual = GLOBAL_BRANCH if ctx.project.is_user else PROJECT_BRANCH
    return Target(url, branch or usual, is_own, frozenset(users.personal if is_own else ()))


def project_remotes(ctx: Context) -> dict[str, str]:
    """The addresses of the code repository's remotes, by name."""
    root = ctx.project.root
    try:
        listed = ctx.files.git("config", "--null", "--get-regexp", r"^remote\..*\.url$", cwd=root)
    except (HookdError, OSError):  # no repository, or no remote
        return {}
    settings = (entry.partition("\n") for entry in listed.split("\0") if entry)
    return {key.removeprefix("remote.").removesuffix(".url"): _absolute(url, root) for key, _, url in settings}


def _set_for_this_store(ctx: Context, key: str) -> str | None:
    """The user's own settings name the global memories' remote. For every project, it would mix them all up."""
    source = ctx.settings.origin("sync", key)
    is_inherited = not ctx.project.is_user and source == ctx.user.settings.origin("sync", key)
    return source if source and not is_inherited and ctx.settings["sync"][key] else None


def _is_match(url: str, pattern: str) -> bool:
    pattern = os.path.expanduser(pattern).rstrip("/")
    spellings = [pattern, os.path.realpath(pattern)] if os.path.isabs(pattern) else [pattern]
    return any(url.rstrip("/") == spelt or fnmatchcase(url.rstrip("/"), spelt) for spelt in spellings)


def _resolved(ctx: Context, given: str, folder: Path, where: str) -> str:
    url = given.strip()
    if re.fullmatch(r"\w[\w.-]*", url):  # perhaps the name of one of the project's remotes, such as origin
        url = project_remotes(ctx).get(url, url)
    if not url or url.startswith(("-", "ext::", "fd::")) or not url.isprintable() or len(url) > 2000:
        raise HookdError("this is not the address of a git repository", "give its URL or its path", where)
    if _NOT_A_PATH.match(url) and (_PASSWORD.search(url) or redact(url) != url):
        fix = "take it out, and let a git credential helper or an SSH key supply it"
        raise HookdError("the URL holds a password or a token, which hookd would have to store", fix, where)
    return _absolute(url, folder)


def _absolute(url: str, folder: Path) -> str:
    return url if _NOT_A_PATH.match(url) else os.path.realpath(folder / os.path.expanduser(url))
