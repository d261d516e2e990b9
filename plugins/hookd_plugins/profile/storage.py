"""`profile.jsonl` in the user's own store: a header line, then one fact a line."""

import contextlib
from collections.abc import Iterator

import msgspec

from hookd import Context, HookdError
from hookd_plugins.profile.facts import KINDS, Fact, Profile

FILE = "profile.jsonl"
FORMAT = 1


class _Header(msgspec.Struct):
    format: int


def load(ctx: Context) -> Profile:
    return _parse(ctx, ctx.user.files.read(FILE))


@contextlib.contextmanager
def changing(ctx: Context, message: str) -> Iterator[Profile]:
    """Change the profile under the store's lock, in one commit; in none if it ends as it began."""
    with ctx.user.files.change(message) as change:
        profile = _parse(ctx, change.read(FILE))
        before = _render(profile)
        yield profile
        if (after := _render(profile)) != before:
            change.write(FILE, after)


def history(ctx: Context) -> list[Fact]:
    """Every fact that the profile ever held and that was not erased, oldest first."""
    if not (ctx.user.files.root / FILE).exists():
        return []
    found = []
    for row in ctx.user.files.git("log", "--patch", "--reverse", "--format=", "--", FILE).split("\n"):
        with contextlib.suppress(msgspec.DecodeError):
            found.append(msgspec.json.decode(row[1:], type=Fact))
    return found


def telling_part(fact: Fact) -> str:
    """The start of the fact's line, up to its time and source, which other lines share."""
    return msgspec.json.encode(fact).decode().partition(',"said":')[0]


def _parse(ctx: Context, text: str | None) -> Profile:
    profile = None
    for number, line in enumerate((text or "").split("\n"), start=1):
        where = f"{ctx.user.files.root / FILE}:{number}"
        try:
            if not line.strip():
                continue
            if profile is not None:
                profile.facts.append(fact := msgspec.json.decode(line, type=Fact))
                if fact.kind not in KINDS or not fact.said.tzinfo:
                    raise msgspec.ValidationError("an unknown kind, or a time without a zone")
            elif (found := msgspec.json.decode(line, type=_Header).format) > FORMAT:
                cause = f"the profile has format {found}, and this hookd reads up to format {FORMAT}"
                raise HookdError(cause, "upgrade hookd; the file was left as it is", where)
            else:
                profile = msgspec.json.decode(line, type=Profile)
        except (msgspec.DecodeError, RecursionError) as error:
            fix = f"mend the line, or restore the file with `git checkout {FILE}` in its folder"
            raise HookdError(f"the profile cannot be read: {error}", fix, where) from None
    return profile or Profile()


def _render(profile: Profile) -> str:
    header = {"format": FORMAT, "forgotten": profile.forgotten, "outdated": profile.outdated}
    return msgspec.json.Encoder().encode_lines([header, *profile.facts]).decode()
