import textwrap

import pytest


@pytest.fixture
def plugin(hookd, tmp_path):
    """Write a plugin and load it."""

    def load(name, code):
        path = tmp_path / f"{name}.py"
        path.write_text("from hookd import ContextItem, Reply, hookimpl\n" + textwrap.dedent(code))
        hookd.load(path)

    return load
