"""`memory/photos/` and its INDEX.md."""

import itertools
import re
import stat
import unicodedata
from datetime import datetime
from pathlib import Path

from hookd import Context, HookdError, printable, redact

FOLDER = "memory/photos"
INDEX = f"{FOLDER}/INDEX.md"
MAX_BYTES = 20 * 2**20
_MAX_CAPTION = 300
_SUFFIXES = {rb"\xff\xd8\xff": ".jpg", rb"\x89PNG\r\n": ".png", rb"GIF8[79]a": ".gif", rb"RIFF....WEBP": ".webp"}
_ENTRY = re.compile(
    r"[-*] (?P<date>\d{4}-\d\d-\d\d) (?P<time>\d\d:\d\d:\d\d) "
    r"\[(?P<file>\w[\w.-]*)\]\((?P=file)\)(?:: (?P<caption>.*))?"
)


def read_image(path: Path) -> tuple[bytes, str]:
    """The file's bytes, and the suffix of the format that they really have."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise HookdError("this is not a file", "name an image file", str(path))
        if status.st_size > MAX_BYTES:
            raise HookdError(f"the image is over the limit of {MAX_BYTES // 2**20} MB", "scale it down", str(path))
        image = path.read_bytes()
    except OSError as error:
        raise HookdError(
            f"cannot read the file: {error.strerror}", "check its name and permissions", str(path)
        ) from None
    for signature, suffix in _SUFFIXES.items():
        if re.match(signature, image, re.DOTALL):
            return image, suffix
    raise HookdError("this is not a JPEG, PNG, GIF or WebP image", "convert it to JPEG", str(path))


def add_photo(ctx: Context, image: bytes, suffix: str, caption: str, taken: datetime, slug: str = "") -> Path:
    """Save the image and its line of the index in one commit. The same image with the same caption is saved once."""
    caption = " ".join(printable(redact(caption)).split())[:_MAX_CAPTION].strip()
    local = taken.astimezone()
    stem = f"{local:%Y-%m-%d_%H%M%S}_{slug or _slug(caption)}"
    with ctx.files.change("Add a photo") as change:
        index = change.read(INDEX) or "# Photos\n\n"
        for entry in _entries(index):
            if entry["caption"] == caption and change.read_bytes(f"{FOLDER}/{entry['file']}") == image:
                return ctx.files.root / FOLDER / entry["file"]
        names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
        name = next(name for name in names if change.read_bytes(f"{FOLDER}/{name}") is None)
        shown = re.sub(r"([\\`*\[\]<>])", r"\\\1", caption)  # it stays text in a Markdown viewer
        line = f"- {local:%Y-%m-%d %H:%M:%S} [{name}]({name}){shown and f': {shown}'}"
        change.write(f"{FOLDER}/{name}", image)
        change.write(INDEX, "\n".join([*index.splitlines(), line, ""]))
    return ctx.files.root / FOLDER / name


def list_photos(ctx: Context) -> list[dict[str, str]]:
    """The photos of the index whose files are there, newest first."""
    entries = _entries(ctx.files.read(INDEX) or "")
    paths = ((entry, ctx.files.root / FOLDER / entry["file"]) for entry in reversed(entries))
    return [{**entry, "path": str(path)} for entry, path in paths if path.is_file()]


def _entries(index: str) -> list[dict[str, str]]:
    found = filter(None, (_ENTRY.fullmatch(line.strip()) for line in index.splitlines()))
    return [{**line.groupdict(), "caption": re.sub(r"\\(.)", r"\1", line["caption"] or "")} for line in found]


def _slug(caption: str) -> str:
    plain = unicodedata.normalize("NFKD", caption.lower().replace("'", "")).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain))[:40].strip("-") or "photo"
