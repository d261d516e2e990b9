"""The profile's settings. `profile.speaker` belongs to the voice plugin."""

import msgspec

from hookd import Context


class ProfileSettings(msgspec.Struct, frozen=True, rename="camel"):
    typed_prompts: bool = False
    inject: bool = True
    use_model: bool = False


def settings_of(ctx: Context) -> ProfileSettings:
    return ctx.settings.read("profile", ProfileSettings)
