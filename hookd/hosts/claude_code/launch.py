"""How Claude Code was started."""


def is_headless_entrypoint(entrypoint: str) -> bool:
    """Claude Code says `sdk-cli` for `claude -p`, `sdk-py` and `sdk-ts` for programs, and `cli` for its terminal."""
    return entrypoint.startswith("sdk") or entrypoint == "claude-code-github-action"
