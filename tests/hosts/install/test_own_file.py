from pathlib import Path

import pytest

from hookd.hosts.install import install_problems
from hookd.hosts.install.installer import InstallTarget


@pytest.mark.parametrize("host", ["opencode", "copilot", "pi"])
def test_a_file_of_the_users_is_never_replaced_and_an_edited_one_is_noticed(hookd, host):
    file = Path(hookd.run("install", host).stdout.split("created ")[1].split("\n")[0])
    file.write_text(file.read_text() + "\n")
    problems = install_problems(InstallTarget(hookd.home, {**hookd.env, "PATH": ""}, hookd.project))
    assert ["was edited" in problem.cause for problem in problems] == [True]

    file.write_text("// mine")
    assert "hookd did not write this file" in hookd.run("install", host).stderr
    hookd.run("uninstall", host)
    assert file.read_text() == "// mine"
