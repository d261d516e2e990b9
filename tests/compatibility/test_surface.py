from pathlib import Path

from tests.support.surface import surface


def test_the_public_surface_is_the_pinned_one(hookd):
    pinned, found = set(Path(__file__).with_name("surface.txt").read_text().splitlines()), set(surface(hookd))

    assert pinned - found == set(), "a promise is broken"
    assert found - pinned == set(), "these would become promises; see docs/compatibility.md"
