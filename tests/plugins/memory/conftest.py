import pytest


@pytest.fixture
def run(hookd):
    """Run a `hookd memory` command that must succeed."""
    hookd.load("memory")

    def run(*args, input=None):
        result = hookd.run("memory", *map(str, args), input=input)
        assert result.exit_code == 0, result.stderr
        return result

    return run


@pytest.fixture
def add(run):
    return lambda *args: run("add", *args, "--json").json["id"]


@pytest.fixture
def listed(run):
    return lambda *args: sorted(memory["text"] for memory in run("list", "--json", *args).json)
