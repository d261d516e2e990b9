import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hookd import ToolPattern
from hookd_plugins.reminders.ruled_out import ruled_out

OUTRIGHT = {
    "use pnpm, not npm": ["Bash(npm *)"],
    "Use pnpm instead of NPM in this repo.": ["Bash(npm *)"],
    "Use pnpm, not npm or yarn, to install packages": ["Bash(npm *)", "Bash(yarn *)"],
    "Don't use npm, use pnpm": ["Bash(npm *)"],
    "Don’t use npm, yarn or bun.": ["Bash(npm *)", "Bash(yarn *)", "Bash(bun *)"],
    "I prefer rg over grep": ["Bash(grep *)"],
    "We switched from black to ruff": ["Bash(black *)"],
    "Never run `terraform apply`; CI does it": ["Bash(terraform apply *)"],
    "never run git reset --hard.": ["Bash(git reset --hard *)"],
    "Use docker compose rather than docker-compose": ["Bash(docker-compose *)"],
    "Do not use git add . here": ["Bash(git add . *)"],
    "Never force-push.": ["Bash(git push --force *)", "Bash(git push -f *)"],
    "Never pass --no-verify": ["Bash(* --no-verify *)"],
    "Run the tests with make test, not with pytest": ["Bash(pytest *)"],
    "Do not edit files in generated/": ["Edit(generated/**)"],
    "Never modify the vendor folder": ["Edit(vendor/**)"],
    "Never read .env": ["Read(.env)"],
}


@pytest.mark.parametrize(("text", "patterns"), OUTRIGHT.items())
def test_what_is_ruled_out(text, patterns):
    assert ruled_out(text) == [(pattern, True) for pattern in patterns]


@pytest.mark.parametrize(
    "text",
    ["Never push to main", "Don't commit secrets", "Never run make deploy without asking", "Never use npm in web/"],
)
def test_a_ban_with_a_condition_is_not_outright(text):
    assert {ban.outright for ban in ruled_out(text)} == {False}


@pytest.mark.parametrize(
    "text", ["Always use pnpm", "Don't make assumptions", "The bug is not git", "Don't forget to run make", "Never"]
)
def test_other_memories_rule_out_nothing(text):
    assert ruled_out(text) == []


WORDS = sorted({word for text in OUTRIGHT for word in text.split()})


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS) | st.text("`'\"()[]*|./ -\\a\n", max_size=6), max_size=8))
def test_every_ban_is_a_valid_rule(words):
    for ban in ruled_out(" ".join(words)):
        ToolPattern(ban.pattern)
