"""The `sync` section of the settings."""

from typing import Annotated, Literal

import msgspec

Personal = Literal["candidates", "preferences", "mood", "journal", "photos", "profile", "tasks", "transcripts"]


class SyncSettings(msgspec.Struct, frozen=True, rename="camel"):
    """Sharing memory through a git remote."""

    remote: str = ""
    branch: str = ""
    interval: Annotated[float, msgspec.Meta(ge=0)] = 0  # seconds between syncs in the background; 0 for none
    # These two count in the user's own settings only: no project, trusted or not, can send personal things away.
    own_remotes: list[str] = []
    personal: tuple[Personal, ...] = ("candidates", "preferences", "mood", "journal", "photos", "profile", "tasks")
