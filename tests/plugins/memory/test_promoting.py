import pytest

from hookd import Draft
from tests.support.stores import put


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "blog").mkdir()
    return tmp_path / "blog"


def test_a_rule_in_two_projects_is_suggested_until_it_is_global(hookd, run, add, listed, blog, tmp_path):
    add("Never add comments", "--project", blog)
    add("Always use tabs", "--project", blog)
    add("Always use spaces")
    id = add("never add comments.")
    hookd.tick()
    assert f"promote {id} --global" in hookd.send("prompt_submit", prompt="hello").message
    assert len(run("promote").stdout.splitlines()) == 1
    for _ in range(2):
        run("promote", id, "--global")
    assert listed() == ["Always use spaces", "never add comments."]
    assert listed("--project", tmp_path) == ["never add comments."]
    assert "No other project" in run("promote", "--project", blog).stdout


def test_promote_alone_makes_a_candidate_active(hookd, run):
    id = hookd.ctx.memory.add(Draft("Use tabs", status="candidate")).id
    run("promote", id)
    assert hookd.ctx.memory.get(id).status == "active"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_to_a_file_adds_one_bullet_in_the_files_own_style(hookd, run, add, encoding):
    path = put(hookd.project, "AGENTS.md", "# Rules\r\nBe brief.".encode(encoding))
    id = add("Use tabs\nin Makefiles")
    for _ in range(2):
        run("promote", id, "--to", "AGENTS.md")
    assert path.read_bytes() == "# Rules\r\nBe brief.\r\n\r\n- Use tabs\r\n  in Makefiles\r\n".encode(encoding)


def test_to_a_new_file(hookd, run, add):
    run("promote", add("Use tabs"), "--to", "memory/MEMORY.md")
    assert (hookd.project / "memory/MEMORY.md").read_text() == "- Use tabs\n"
