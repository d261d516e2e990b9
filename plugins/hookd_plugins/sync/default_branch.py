"""A repository that was made for memories should show them to whoever clones it."""

import contextlib
import os
from pathlib import Path

from hookd import Context, Files, HookdError
from hookd_plugins.sync.clone import Access
from hookd_plugins.sync.target import Target, project_remotes


def offer_default_branch(ctx: Context, target: Target, access: Access) -> None:
    """A hosting service makes an empty repository's first branch its default. On a disk, nobody else would."""
    folder, ref = _folder_of(target.url), f"refs/heads/{target.branch}"
    # One of the project's own remotes may be empty only because the code has not been pushed yet.
    if not folder or folder in map(_folder_of, project_remotes(ctx).values()):
        return

    def git(*args: str) -> str:
        # With the user's environment and umask, so that teammates can still read the file.
        return Files.run_git(folder, "--git-dir=.", *args, user_env=access.env, timeout=access.timeout).decode().strip()

    with contextlib.suppress(HookdError, OSError, UnicodeError):  # the sync itself has worked
        if git("config", "--bool", "core.bare") == "true" and git("for-each-ref", "--format=%(refname)") == ref:
            git("symbolic-ref", "HEAD", ref)


def _folder_of(url: str) -> Path | None:
    path = url.removeprefix("file://")
    return Path(os.path.realpath(path)) if os.path.isabs(path) else None
