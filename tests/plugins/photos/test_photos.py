import os
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from hookd_plugins.photos.moments import memorable_moment

JPEG = b"\xff\xd8\xff\xe0\0\x10JFIF\0"


@pytest.fixture
def hookd(hookd):
    hookd.load("voice", "photos")
    return hookd


def frame(hookd, content=JPEG, age=-3600, name="memory/.latest-frame.jpg"):
    """By default the frame stays fresh however slowly the test runs."""
    path = hookd.project / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (time.time() - age,) * 2)
    return path


def photos_after(hookd, text, **fields):
    hookd.send("voice_transcript", text=text, **fields)
    hookd.drain()
    return hookd.run("photo", "list", "--json").json


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("hahaha that is a good one", "laughter"),
        ("[Laughter]", "laughter"),
        ("yes we finally shipped it", "celebration"),
        ("Let’s go!", "celebration"),
        ("let's go to the next file", None),
        ("i did it wrong", None),
        ("we won't merge that", None),
        ("there is nothing to celebrate", None),
        ("i would love it if the tests passed", None),
    ],
)
def test_moments(text, moment):
    assert memorable_moment(text) == moment


def test_add_saves_the_photo_and_its_line_once_in_one_commit(hookd):
    path, caption = frame(hookd), "../Café <b>[launch](x)\nparty"
    first, again = (hookd.run("photo", "add", path, "--caption", caption).stdout for _ in range(2))
    assert re.search(r"/memory/photos/\d{4}-\d\d-\d\d_\d{6}_cafe-b-launch-x-party\.jpg\n", first) and again == first
    assert r"\<b\>\[launch\](x) party" in hookd.ctx.files.read("memory/photos/INDEX.md")
    assert [photo["caption"] for photo in hookd.ctx.ask("photos.list")] == ["../Café <b>[launch](x) party"]
    assert hookd.ctx.files.git("rev-list", "--count", "HEAD").strip() == "1"


def test_photos_of_one_second_keep_apart(hookd):
    from hookd_plugins.photos.album import add_photo

    now = datetime.now(UTC)
    paths = [add_photo(hookd.ctx, JPEG + bytes([number]), ".jpg", "同じ", now) for number in range(2)]
    assert [path.read_bytes()[-1] for path in paths] == [0, 1]


def test_what_is_no_image_is_refused(hookd):
    assert "not a JPEG" in hookd.run("photo", "add", frame(hookd, b"words")).stderr
    assert "cannot read" in hookd.run("photo", "add", "missing.jpg").stderr


def test_a_moment_with_a_fresh_frame_is_kept_at_most_once_a_minute(hookd):
    now = datetime.now(UTC)
    frame(hookd)
    assert not photos_after(hookd, "open the file")
    assert not photos_after(hookd, "we did it", role="assistant")
    assert [photo["caption"] for photo in photos_after(hookd, "we did it", time=now)] == ["we did it"]
    hookd.restart()
    assert len(photos_after(hookd, "hahaha", time=now + timedelta(seconds=59))) == 1
    assert len(photos_after(hookd, "hahaha", time=now + timedelta(seconds=61))) == 2


def test_no_photo_without_a_fresh_frame_and_a_fresh_moment(hookd, tmp_path):
    assert not photos_after(hookd, "we did it")
    frame(hookd, age=6)
    assert not photos_after(hookd, "we did it")
    frame(hookd, b"half written")
    assert not photos_after(hookd, "we did it")
    path = frame(hookd)
    assert not photos_after(hookd, "we did it", time=datetime.now(UTC) - timedelta(days=1))
    path.symlink_to(path.rename(tmp_path / "private.jpg"))
    assert not photos_after(hookd, "we did it")
    hookd.configure({"photos": {"frameFile": str(tmp_path / "private.jpg")}})
    assert photos_after(hookd, "we did it")
