import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.live import Live
from tests.support.models import fetch_models

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (os.cpu_count() or 1) + 1  # one is mostly waiting for a deadline to pass


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """No test can reach the real home, or an agent's real settings."""
    home = tmp_path_factory.getbasetemp() / "default-home"
    home.mkdir(exist_ok=True)
    monkeypatch.setenv("HOME", str(home))
    for name in list(os.environ):
        if name.startswith(("HOOKD_", "CLAUDE", "CODEX_", "GEMINI_", "XDG_")) and not name.startswith("HOOKD_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture
def live(tmp_path_factory):
    """The installed command and real processes, in a scratch home."""
    with Live(tmp_path_factory.mktemp("live")) as running:
        yield running


@pytest.fixture(scope="session")
def models():
    """A folder with MiniLM, to name in HOOKD_MODELS."""
    return fetch_models()


@pytest.fixture
def minilm(hookd, models):
    """Give the `hookd` fixture MiniLM."""
    hookd.env["HOOKD_MODELS"] = str(models)
