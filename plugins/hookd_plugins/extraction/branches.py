"""Which branch a fact holds on, while that branch is not merged."""

from hookd import Context, HookdError

_TRUNKS = ("main", "master", "trunk", "develop")


class Branches:
    """Answers from one look at the repository, which it only reads."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._answers: dict[str | None, str] = {}

    def unmerged(self, branch: str | None) -> str:
        """The branch's name if its work is not in the default branch, else "". None means the one checked out."""
        if branch not in self._answers:
            name = self._git("symbolic-ref", "--quiet", "--short", "HEAD") if branch is None else branch
            self._answers[branch] = name if name and name not in (*_TRUNKS, "HEAD") and self._is_unmerged(name) else ""
        return self._answers[branch]

    def _is_unmerged(self, name: str) -> bool:
        refs = self._git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin").split()
        if not refs:
            return not (self._ctx.project.checkout / ".git").exists()  # the transcript's word is all there is
        default = self._git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
        trunks = [
            ref for trunk in (default, *_TRUNKS) for ref in (f"refs/heads/{trunk}", f"refs/remotes/origin/{trunk}")
        ]
        trunks, ref = [trunk for trunk in trunks if trunk in refs], f"refs/heads/{name}"
        if name == default or ref not in refs or not trunks:
            return False
        # A branch with no commit of its own yet is contained in the trunk, but the work in hand is not.
        is_new = len(self._git("rev-list", "--walk-reflogs", "--max-count=2", ref, "--").split()) == 1
        return is_new or bool(self._git("rev-list", "--max-count=1", ref, "--not", *trunks, "--"))

    def _git(self, *arguments: str) -> str:
        try:
            return self._ctx.files.git(*arguments, cwd=self._ctx.project.checkout).strip()
        except (HookdError, OSError):
            return ""
