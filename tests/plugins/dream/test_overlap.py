import pytest

from hookd_plugins.dream.overlap import unite


@pytest.mark.parametrize(
    ("kept", "other", "added"),
    [
        ("Always run the tests before committing.", "run tests before you commit", ""),
        ("Use pnpm because the lockfile is pnpm's", "Always use pnpm", ""),
        ("The API uses JWT for auth, with refresh tokens.", "The API uses JWT for authentication.", ""),
        ("Deploy with make ship. It takes an hour.", "Deploy with make ship.", ""),
        ("Deploy with make. It takes an hour.", "Deploy with make. Dana holds the key.", " Dana holds the key."),
        ("We use Redis for the session cache.", "We use Redis for the cache", " We use Redis for the cache"),
    ],
)
def test_texts_that_overlap_become_one_that_says_both(kept, other, added):
    assert unite(kept, other).text == kept + added


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API listens on port 8080", "The API listens on port 8081"),
        ("Dana reviews billing changes", "Omar reviews billing changes"),
        ("Squash commits before merging", "Never squash commits before merging"),
        ("We deploy the site from main", "We never deploy the site from main"),
        ("The staging database is small", "The production database is small"),
        ("Run the linter on every file", "Run the linter on every Python file"),
        ("Never deploy", "Never deploy with failing tests"),
        ("Use tabs", "Use tabs, but only in Makefiles"),
        ("Use tabs", "Use tabs, in Makefiles"),
        ("Deploy with make. The port is 80.", "Deploy with make. The port is 81."),
        ("Billing uses Redis. Restart it daily.", "Search uses Redis. Restart it daily."),
    ],
)
def test_look_alikes_stay_apart(one, other):
    assert (unite(one, other), unite(other, one)) == (None, None)
